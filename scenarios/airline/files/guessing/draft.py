"""A description in the making, and its text: every guess with its evidence, and every doubt left open."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from glob import escape
from typing import NamedTuple

from scenarios.airline.files.description import LAYOUTS
from scenarios.airline.files.guessing.profiles import Column, Export
from scenarios.airline.files.layout import OPEN


class Guess(NamedTuple):
    value: str | int | Sequence[str]
    evidence: str = ""


@dataclass
class Draft:
    """Of one table."""

    export: Export
    columns: dict[str, Guess] = field(default_factory=dict)
    settings: dict[str, Guess] = field(default_factory=dict)
    taken: dict[str, Column] = field(default_factory=dict)  # The column, or the last of those, behind each guess.
    used: list[Column] = field(default_factory=list)

    def take(self, name: str, *columns: Column, why: str = "") -> None:
        titles = [column.title for column in columns]
        evidence = "; ".join(column.examples for column in columns) + (f" ({why})" if why else "")
        self.columns[name] = Guess(titles if len(titles) > 1 else titles[0], evidence)
        self.taken[name] = columns[-1]
        self.used += columns

    def choose(self, name: str, candidates: Sequence[Column], *preferences: str, is_required: bool = False) -> None:
        """The one candidate that is left once titles with each preference have gone before the others."""
        left = [column for column in candidates if column not in self.used]
        for preference in preferences:
            wanted = not preference.startswith("!")
            left = [column for column in left if column.says(preference.removeprefix("!")) == wanted] or left
        if left and all(column.cells == left[0].cells for column in left):
            self.take(name, left[0])
        elif left:
            self.leave_open(name, choices_of(left))
        elif is_required:
            self.columns[name] = Guess(OPEN, "No column looks like it.")

    def leave_open(self, name: str, choices: str) -> None:
        self.columns[name] = Guess(OPEN, f"It may be {choices}.")


def write_description(
    now: Guess,
    drafts: Mapping[str, Draft],
    values: Mapping[str, Mapping[str, Guess]],
    unused: Sequence[Export],
    names: Sequence[str],
) -> str:
    """`names` are those of all the files in the folder."""
    lines = [
        f'# Guessed from your exports. Answer each "{OPEN}", and read the rest. A comment shows what a guess rests on.',
        f"now = {now.value if now.value != OPEN else as_toml(OPEN)}  # {now.evidence}",
        'rules = "us"  # Or "eu261", or the path of your own rulebook.',
    ]
    for export in unused:
        lines.append(_comment(f"Not used: {' '.join([*(path.name for path in export.paths), export.sheet])}"))
    for name, draft in drafts.items():
        patterns = list(dict.fromkeys(_pattern(path.name, draft.export, names) for path in draft.export.paths))
        place = {"file": Guess(patterns if len(patterns) > 1 else patterns[0])}
        place |= {"sheet": Guess(draft.export.sheet)} if draft.export.sheet else {}
        lines += _section(name, place | draft.settings)
        lines += _section(f"{name}.columns", draft.columns)
        left = [column.title for column in draft.export.columns if column not in draft.used]
        own = dict(zip(left, LAYOUTS[name].names(left), strict=True))
        if read := [title for title in left if own[title] and own[title] not in draft.columns]:
            lines.append(_comment(f"Read by its own title: {', '.join(read)}"))
        if others := [title for title in left if title not in read]:
            lines.append(_comment(f"Not mapped: {', '.join(others)}"))
    for column, guesses in values.items():
        lines += _section(f"values.{column}", guesses)
    return "\n".join(lines) + "\n"


def choices_of(columns: Sequence[Column]) -> str:
    return " or ".join(f"{as_toml(each.title)} ({each.examples})" for each in columns)


def as_toml(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(r"[\x7f-\xa0\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", text)


def _section(heading: str, guesses: Mapping[str, Guess]) -> Iterator[str]:
    if guesses:
        yield f"\n[{heading}]"
    for key, (value, evidence) in guesses.items():
        line = f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else as_toml(key)} = {as_toml(value)}"
        yield f"{line}  {_comment(evidence)}" if evidence else line


def _comment(text: str) -> str:
    return "# " + "".join(character if character.isprintable() else " " for character in text).strip()


def _pattern(name: str, export: Export, names: Sequence[str]) -> str:
    """With a `*` for a stamp of date and time, so that the next snapshot's files match too."""
    pattern = re.sub(r"\d{4}[\d_T:.-]*\d|\d{4}", "*", escape(name))
    own = [path.name for path in export.paths]
    return (
        pattern
        if all(other in own for other in names if fnmatchcase(other.casefold(), pattern.casefold()))
        else escape(name)
    )
