"""The columns that a file may have, and which of them a header names."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from scenarios.airline.files import limits
from scenarios.airline.files.spelling import fold, near_miss, visible

Row = list[str]

OPEN = "?"  # In a description, a choice that its user has still to make.
_TITLES_LISTED = 40
NO_OTHER_NAME = "(?!)"

# Words in their own right. Beside the column that they resemble, they are the user's.
_ORDINARY_WORDS = frozenset({"date", "flight", "passenger", "pier", "room", "booked", "reported", "arrived", "read"})


class Source(Struct, frozen=True):
    """What case.toml says of one table."""

    file: Sequence[str] = ()  # Patterns.
    sheet: Sequence[str] = ()
    columns: Mapping[str, Sequence[str]] = {}  # The titles that each column comes from.
    own: Sequence[str] = ()
    remarks: Sequence[str] = ()  # These are the user's own too.
    times: str = "local"
    dates: str = ""
    twins: str = ""
    values: Mapping[str, Mapping[str, str]] = {}
    may_be_clean: bool = False  # The patterns match no file, so this is the table's usual one.

    def is_remark(self, title: str) -> bool:
        return fold(title) in map(fold, self.remarks)

    def is_own(self, title: str) -> bool:
        return self.is_remark(title) or any(
            fnmatchcase(title.strip().casefold(), own.casefold()) or fold(title) == fold(own) for own in self.own
        )


class Layout(Struct, frozen=True):
    name: str
    required: tuple[str, ...]  # The first is the id, if the file has one.
    # A missing optional column falls back on a default in silence. So each comes with a pattern of other names
    # for it, as they fold, which are faults while the column itself is missing.
    optional: Mapping[str, str]
    most_rows: int
    is_required: bool = False
    # Most cases have no use for these optional columns, so a title that is like one is more often the user's own.
    # Each comes with a pattern that some cell must match before another name is taken for it.
    rare: Mapping[str, str] = {}
    has_ids: bool = True
    has_common_name: bool = False  # Then the names of the user's other files may well contain it.
    # Columns of exports. Each of the first comes with a pattern of titles by which it is known with no description.
    recognised: Mapping[str, str] = {}
    mappable: tuple[str, ...] = ()
    joinable: Mapping[str, str] = {}  # Those that may come from several columns, and what goes between the parts.
    source: Source = Source()
    is_partial: bool = False  # Then a row needs only its id.

    def for_changes(self) -> "Layout":
        return replace(self, is_required=False, is_partial=self.has_ids)

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.required, *self.optional)

    def names(self, header: Sequence[str]) -> list[str | None]:
        """The column that each cell names, or None."""
        known = {fold(column): column for column in self.columns}
        typed = list(map(fold, header))
        if "flights" in known and "flights" not in typed:
            known["flight"] = "flights"  # As a table of segments calls it.
        known |= {fold(title): column for column, titles in self.source.columns.items() for title in titles}
        known.pop("", None)
        mapped = {fold(title) for titles in self.source.columns.values() for title in titles}
        is_own = self.source.is_own
        return [
            None if name not in mapped and is_own(cell) else known.get(name)
            for cell, name in zip(header, typed, strict=True)
        ]

    def find_header(self, rows: Sequence[Row]) -> tuple[int, int]:
        """How many columns the likeliest header names, and its place among the rows."""
        best = (0, 0)
        for index, row in enumerate(islice(rows, limits.TITLE_ROWS + 1)):
            named = set(self.names(row[: limits.COLUMNS])) - {None}
            if len(named) > best[0]:
                best = (len(named), index)
            if named.issuperset(self.required):
                break
        return best

    def probably_meant(self, title: str, present: Sequence[str], cells: Sequence[str]) -> str | None:
        """The column that an unknown title is a misspelling of, or another name for."""
        typed = fold(title)
        missing = [column for column in self.columns if column not in present]
        # `passenger` and `pax` head names as often as counts.
        if typed.startswith(("pa", "seats", "travel")) and not any(cell.strip().isdigit() for cell in cells):
            missing = [column for column in missing if column != "passengers"]
        is_word = typed in _ORDINARY_WORDS
        # Every short title is one slip from `to`.
        beside = [column for column in present if not is_word and len(column) > 2]
        for candidates, most_slips in (
            ([column for column in missing if column not in self.rare], 2),
            ([column for column in beside if column not in self.rare], 2),
            (() if is_word else self.rare, 1),
        ):
            folded = {fold(column): column for column in candidates}
            if found := near_miss(typed, folded, most_slips):
                return folded[found]
        return next((column for column in missing if self._is_other_name(typed, cells, column)), None)

    def _is_other_name(self, typed: str, cells: Sequence[str], column: str) -> bool:
        if column not in self.optional or not re.search(self.optional[column], typed):
            return False
        return column not in self.rare or any(re.search(self.rare[column], fold(cell)) for cell in set(cells))


def foreign_header(rows: Sequence[Row]) -> tuple[int, int]:
    """How many titles the likeliest header has, whatever they are, and its place among the rows."""
    best = (0, 0)
    for index, row in enumerate(islice(rows, limits.TITLE_ROWS + 1)):
        titles = [cell.strip() for cell in row if cell.strip()]
        if len(titles) > max(1, best[0]):
            if any(not re.search(r"[^\W\d]", title) or re.match(r"\d+[-/:.]", title) for title in titles):
                if best[0]:
                    break
            else:
                best = (len(titles), index)
    return best


def how_to_map(layout: Layout, column: str, title: str) -> str:
    return f'map it in case.toml: [{layout.name}] columns = {{ {column} = "{visible(title)}" }}'


def listed_titles(header: Row) -> str:
    titles = [visible(title)[: limits.ID_LENGTH] for title in header if visible(title)]
    return ", ".join(titles[:_TITLES_LISTED]) + ", ..." * (len(titles) > _TITLES_LISTED)
