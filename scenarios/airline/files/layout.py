"""The columns that a file may have, and which of them a header names."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from scenarios.airline.files import limits
from scenarios.airline.files.spelling import fold, near_miss

Row = list[str]

# Words in their own right. Beside the column that they resemble, they are the user's.
_ORDINARY_WORDS = frozenset({"date", "flight", "passenger", "pier", "room", "booked", "reported", "arrived", "read"})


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
    is_partial: bool = False  # Then a row needs only its id.

    def for_changes(self) -> "Layout":
        return replace(self, is_required=False, is_partial=self.has_ids)

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.required, *self.optional)

    def names(self, header: Sequence[str]) -> list[str | None]:
        """The column that each cell names, or None."""
        known = {fold(column): column for column in self.columns}
        return [known.get(fold(cell)) for cell in header]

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
