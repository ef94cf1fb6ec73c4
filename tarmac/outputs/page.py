"""HTML pages that are one file each, need no network, and share one look."""

from collections.abc import Callable
from pathlib import Path

# MiniJinja reads Jinja's language, and loads a page some thirty times faster than Jinja compiles it.
from minijinja import Environment

TEMPLATES = Path(__file__).parent / "templates"
FILTERS: dict[str, Callable[..., str]] = {
    "number": "{:,}".format,
    "money": "{:,.2f}".format,
    "count": lambda number, noun: f"{number:,} {noun}{'s' * (number != 1)}",
    "share": lambda part, whole: f"{100 * part / whole if whole else 0:.2f}%",  # As a CSS width.
    "shorten": lambda text, most: text if len(text) <= most else f"{text[: most - 1]}…",
    "words": lambda name: name.replace("_", " "),
}


def render_page(template: Path, /, *folders: Path, **context: object) -> bytes:
    """The template extends "base.html", and may include the files beside it or in `folders`. Every value is escaped.

    Give it dicts, dataclasses and lists: the fields of a named tuple have no names there.
    """

    def load(name: str) -> str:
        paths = (folder / name for folder in (template.parent, *folders))
        return next(filter(Path.exists, paths), TEMPLATES / name).read_text("utf-8")

    environment = Environment(
        loader=load,
        filters=FILTERS,
        auto_escape_callback=lambda name: "html",
        undefined_behavior="strict",
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.render_template(template.name, **context).encode()
