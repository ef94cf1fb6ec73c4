"""A report as plain values, and its two forms."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tarmac.outputs.page import render_page

TITLE = "Ablation"


@dataclass(frozen=True)
class ReportTable:
    header: list[str]
    rows: list[list[str]]
    words: int = 1  # How many leading columns hold words. The rest hold numbers.


@dataclass(frozen=True)
class Plot:
    name: str
    description: str
    svg: str

    @property
    def path(self) -> str:
        return f"plots/{self.name}.svg"


@dataclass(frozen=True)
class ReportSection:
    title: str
    text: list[str] = field(default_factory=list)
    table: ReportTable | None = None
    plots: list[Plot] = field(default_factory=list)
    terms: dict[str, str] = field(default_factory=dict)  # Those that it is the first to use, with their meanings.

    @property
    def words(self) -> str:
        rows = [self.table.header, *self.table.rows] if self.table else []
        return "\n".join([self.title, *self.text, *(cell for row in rows for cell in row)])


@dataclass(frozen=True)
class Chapter:
    title: str
    sections: list[ReportSection]


def files_of(subtitle: str, chapters: Sequence[Chapter]) -> dict[str, bytes]:
    plots = [plot for chapter in chapters for section in chapter.sections for plot in section.plots]
    images = {plot.name: base64.b64encode(plot.svg.encode()).decode() for plot in plots}
    page = render_page(
        Path(__file__).with_name("report.html"), title=TITLE, subtitle=subtitle, chapters=chapters, images=images
    )
    markdown = _markdown(subtitle, chapters).encode()
    return {plot.path: plot.svg.encode() for plot in plots} | {"report.md": markdown, "report.html": page}


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$!]", r"\\\g<0>", " ".join(text.split()))


def _markdown(subtitle: str, chapters: Sequence[Chapter]) -> str:
    blocks = [f"# {TITLE}", _escaped(subtitle)]
    for chapter in chapters:
        blocks.append(f"## {_escaped(chapter.title)}")
        for section in chapter.sections:
            blocks += [f"### {_escaped(section.title)}", *map(_escaped, section.text)]
            blocks.append("\n".join(f"![{_escaped(plot.description)}]({plot.path})" for plot in section.plots))
            if table := section.table:
                rule = ["---" if column < table.words else "--:" for column in range(len(table.header))]
                blocks.append(
                    "\n".join(f"| {' | '.join(map(_escaped, r))} |" for r in (table.header, rule, *table.rows))
                )
            blocks.append(
                "\n".join(f"- **{_escaped(term)}**: {_escaped(text)}" for term, text in section.terms.items())
            )
    return "\n\n".join(filter(None, blocks)) + "\n"
