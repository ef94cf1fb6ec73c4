"""A file as the guesser sees it: each column's title, and the kind of value that it holds."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from scenarios.airline.domain.airports import find_airport
from scenarios.airline.files.dates import parse_time
from scenarios.airline.files.directory import designator
from scenarios.airline.files.exports.days import parse_day
from scenarios.airline.files.exports.flight_times import parse_clock
from scenarios.airline.files.faults import BadCell
from scenarios.airline.files.folder import WORKBOOK_SUFFIXES
from scenarios.airline.files.layout import Layout, foreign_header
from scenarios.airline.files.sheets import read_rows, read_sheets
from scenarios.airline.files.spelling import fold, visible
from scenarios.airline.files.vocabulary import filled, readable, whole_numbers

_ANY = Layout("", (), {}, 0)
_SAMPLE = 40
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*|\d+")


@dataclass(eq=False)
class Column:
    title: str
    cells: Sequence[str]

    @cached_property
    def values(self) -> list[str]:
        return filled(self.cells)

    @cached_property
    def numbers(self) -> list[int]:
        return whole_numbers(self.values)

    def says(self, pattern: str) -> bool:
        """Whether the pattern is in the title, in lower case, either with spaces between its words or with none."""
        words = " ".join(_WORD.findall(self.title)).casefold()
        return bool(re.search(pattern, words) or re.search(pattern, fold(self.title)))

    def mostly(self, test: Callable[[str], object], share: float = 0.8) -> bool:
        sample = self.values[:_SAMPLE]
        return bool(sample) and sum(map(bool, readable(sample, test))) >= share * len(sample)

    def shares(self, other: "Column") -> float:
        """How many of its values the other has."""
        return len(set(self.values).intersection(other.values)) / max(1, len(self.values))

    @cached_property
    def holds_airports(self) -> bool:
        is_code = self.mostly(lambda text: re.fullmatch("[A-Za-z]{3,4}", text), 0.9)
        is_named = self.says(r"orig|dest|airport|station|\b(apt|stn|from|to|dep|arr)\b")
        is_other = self.says("type|name|country|nation|curr|status|ssr|tier|title|carrier|equip|aircraft|class|cabin")
        return is_code and (is_named or self.mostly(lambda text: find_airport(text), 0.7)) and not is_other

    @cached_property
    def holds_flights(self) -> bool:
        """Numbers with their airline, perhaps several in a cell."""

        def is_flight(text: str) -> bool:
            words = [text] if designator(text) else re.split(r"[\s,;/|]+", text)
            return all((designator(word) or ("",))[0] for word in words)

        return self.mostly(is_flight) and not self.says(
            "equip|aircraft|tail|reg|gate|seat|type|status|action|ssr|stand"
        )

    @cached_property
    def holds_moments(self) -> bool:
        return self.mostly(
            lambda text: (
                (time.date if (time := parse_clock(text)) else parse_time(text))
                and re.search(r"\d:\d|[ T]\d{3,4}", text[6:])
            )
        )

    @cached_property
    def holds_dates(self) -> bool:
        return self.mostly(lambda text: len(text) > 4 and parse_day(text, 0))

    @cached_property
    def holds_clocks(self) -> bool:
        return (
            self.mostly(lambda text: (time := parse_clock(text)) and not time.date, 0.95)
            and max(map(len, self.values)) > 2
        )

    @property
    def examples(self) -> str:
        if self.numbers and not self.says("fl|time|dep|arr|st[ad]"):
            low, high = min(self.numbers), max(self.numbers)
            return f"{low} to {high}" if low < high else f"always {low}"
        return ", ".join(value[:30] for value in self.values[:3]) or "empty"


@dataclass(eq=False)
class Export:
    """One table, in one file or in several with the same header."""

    paths: list[Path]
    columns: list[Column] = field(default_factory=list)  # None for SSIM.
    sheet: str = ""

    def where(self, test: Callable[[Column], object]) -> list[Column]:
        return [column for column in self.columns if test(column)]


def profile(path: Path) -> Iterator[Export]:
    """Raises BadCell if the file holds no table."""
    is_workbook = path.suffix.casefold() in WORKBOOK_SUFFIXES
    sheets = read_sheets(path, _ANY) if is_workbook else {"": read_rows(path, _ANY)[0]}
    tables = {name: rows for name, rows in sheets.items() if foreign_header(rows)[0]}
    if not tables:
        raise BadCell("no row near the top names the columns", "Export it with a header, or leave it out.")
    for name, rows in tables.items():
        header, *body = rows[foreign_header(rows)[1] :]
        body = [row for row in body if sum(map(bool, row)) > 1]
        columns = [
            Column(visible(title), [row[place] if place < len(row) else "" for row in body])
            for place, title in enumerate(header)
            if visible(title)
        ]
        yield Export([path], columns, name if len(tables) > 1 else "")
