"""A file as named columns of text, converted a column at a time with each distinct value read once."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from copy import copy
from itertools import chain, compress
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from scenarios.airline.domain.wording import listed
from scenarios.airline.files import limits
from scenarios.airline.files.cells import MANGLED_ID, identifier
from scenarios.airline.files.faults import BadCell, Fault, quote
from scenarios.airline.files.folder import too_large
from scenarios.airline.files.layout import Layout, Row, Source, foreign_header, how_to_map, listed_titles
from scenarios.airline.files.spelling import fold, visible

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

AT_FAULT = "\udfff"  # Stands for a cell whose fault is already recorded. No file can hold this character.

_TOTALS = ("total", "totals", "grandtotal")
_EXAMPLES = 5


class Findings(NamedTuple):
    """What reading a folder turns up, over all its files."""

    faults: list[Fault]
    assumed: list[str]


class Table:
    """A cell at fault converts to None, and later checks pass over None, so that one mistake makes one fault."""

    def __init__(self, file: str, rows: list[Row], lines: Sequence[int], layout: Layout, findings: Findings) -> None:
        self.file = file
        self.files: Sequence[str] = ()  # Of each row, if there are several.
        self.faults, self.assumed = findings
        self.columns: dict[str, Sequence[str]] = {}
        self.titles: dict[str, str] = {}  # Of those columns that the file calls something else.
        self.guessed: set[str] = set()  # Those that are known only by a title which could be the user's own.
        self.invented: set[str] = set()  # Those that a reader has made up for a file with no header.
        self.others: list[tuple[str, Sequence[str]]] = []  # The user's own columns, each under its title.
        self.misnamed: set[str] = set()  # The columns that a title at fault was probably meant to be.
        self.misshapen: list[Row] = []  # Rows left out because their cells do not line up with the header.
        self.uneven: list[int] = []  # Rows that are kept, though they have more or fewer cells than most.
        self.repeating: set[str] = set()  # Flight numbers that the file has on days which the table leaves out.
        self.date_orders: set[str] = set()  # What its dates have proved about the order of day and month.
        self.is_tidy = False

        named, top = layout.find_header(rows)
        if not named:
            raise _no_header(rows, layout)
        if layout.source.may_be_clean and not _has_described_titles(rows[top], layout):
            was = layout.source
            source = Source(own=was.own, remarks=was.remarks, twins=was.twins, values=was.values)
            layout = replace(layout, source=source)
        self.layout = layout
        header = rows[top]
        while not visible(header[-1]):
            header.pop()
        if len(header) > limits.COLUMNS:
            raise too_large(f"the header has {len(header):,} columns", limits.COLUMNS)
        self.header_line = lines[top]
        names = layout.names(header)
        places = [names.index(name) for name in layout.required if name in names]
        end = len(rows)
        while end > top + 1 and _is_footer(rows[end - 1], places, layout):
            end -= 1
        body, self.lines = self._line_up(rows[top + 1 : end], lines[top + 1 : end], len(header))
        if len(body) > layout.most_rows:
            raise too_large(f"the file has {len(body):,} {layout.name}", layout.most_rows)
        cells, width = list(chain.from_iterable(body)), len(header)
        self.others = [(title, cells[index::width]) for index, title in enumerate(header)]
        self._check_titles(rows[:top], lines, places, width)

    def fault(self, row: int | None, column: str | None, cause: str, suggestion: str) -> None:
        """Record a fault in a row, or in the header if `row` is None."""
        file = self.file if row is None or not self.files else self.files[row]
        line = self.header_line if row is None else self.lines[row]
        self.faults.append(Fault(file, line, self.titles.get(column or "", column), cause, suggestion))

    def assume(self, what: str, cases: Iterable[object] | None = None) -> None:
        """Record what the file left to be assumed. With `cases`, only if there are any."""
        names = [] if cases is None else list(map(str, cases))
        text = f"{self.file}: {what}" + (f" ({listed(names, _EXAMPLES)})" if names else "")
        if (names or cases is None) and text not in self.assumed:
            self.assumed.append(text)

    def keep(self, rows: Sequence[int]) -> None:
        """Leave only these rows, in this order."""

        def kept(cells: Sequence[Value]) -> list[Value]:
            return list(map(cells.__getitem__, rows))

        self.lines, self.files = kept(self.lines), self.files and kept(self.files)
        self.columns = {column: kept(cells) for column, cells in self.columns.items()}
        self.others = [(title, kept(cells)) for title, cells in self.others]
        uneven = set(self.uneven)
        self.uneven = [place for place, row in enumerate(rows) if row in uneven] if uneven else []

    def part(self, rows: Sequence[int]) -> "Table":
        table = copy(self)
        table.keep(rows)
        return table

    def extend(self, more: "Table") -> None:
        """Add another file's rows. A column that only one of the two has is empty in the other."""
        tables = (self, more)
        self.uneven = [*self.uneven, *(len(self.lines) + row for row in more.uneven)]
        self.files = [file for table in tables for file in table.files or [table.file] * len(table.lines)]
        self.columns = {name: [*self.cells(name), *more.cells(name)] for name in self.columns | more.columns}
        own = [dict(table.others) for table in tables]
        self.others = [
            (
                title,
                [
                    cell
                    for table, cells in zip(tables, own, strict=True)
                    for cell in cells.get(title) or table.cells("")
                ],
            )
            for title in own[0] | own[1]
        ]
        self.lines = [*self.lines, *more.lines]
        self.misshapen, self.repeating = self.misshapen + more.misshapen, self.repeating | more.repeating

    def cells(self, column: str) -> Sequence[str]:
        return self.columns.get(column) or [""] * len(self.lines)

    def read(self, column: str, parse: Callable[[str], Value], default: Value | None = None) -> list[Value | None]:
        """A column's values. An empty cell gives the default, or a fault in a required column."""
        if column not in self.columns:
            return [default] * len(self.lines)
        return list(map(self.read_distinct(column, parse, default).get, self.columns[column]))

    def read_distinct(
        self, column: str, parse: Callable[[str], Value], default: Value | None = None
    ) -> dict[str, Value | None]:
        """As `read`, by the text of the cell."""

        def convert(cell: str) -> Value | None:
            if cell == AT_FAULT:
                return None
            if text := visible(cell):
                return parse(text)
            if column in self.layout.required:
                raise BadCell("the cell is empty", "Fill it in, or delete the row.")
            return default

        return self._convert_distinct(column, self.columns[column], convert)

    def derive(self, column: str, keys: Sequence[Key], convert: Callable[[Key], Value]) -> list[Value | None]:
        """`convert` of each row's key. What it cannot use is a fault in `column`, on every row with that key."""
        return list(map(self._convert_distinct(column, keys, convert).get, keys))

    def _convert_distinct(self, column: str, keys: Sequence[Key], convert: Callable[[Key], Value]) -> dict[Key, Value]:
        values: dict[Key, Value] = {}
        problems: dict[Key, BadCell] = {}
        for key in dict.fromkeys(keys):
            try:
                values[key] = convert(key)
            except BadCell as problem:
                problems[key] = problem
                if len(problems) == limits.BAD_VALUES:
                    cause = f"checking stopped after {limits.BAD_VALUES:,} different values at fault"
                    self.fault(None, column, cause, "Check that the column holds what its name says.")
                    break
        if problems:
            for row, key in enumerate(keys):
                if found := problems.get(key):
                    self.fault(row, column, found.cause, found.suggestion)
        return values

    def names(self) -> Sequence[str | None]:
        """The first column, whose values may repeat."""
        column = self.layout.required[0]
        cells = self.cells(column)
        # Ids seldom repeat, so checking them as one text is far quicker than converting each.
        joined = "".join(cells)
        is_clean = joined.isascii() and joined.isprintable() and " " not in joined and "#" not in joined
        is_whole = not any(map(joined.__contains__, "+-.,")) or not MANGLED_ID.search("\n".join(cells))
        if (
            column not in self.columns
            or not (is_clean and is_whole and all(cells))
            or max(map(len, cells), default=0) > limits.ID_LENGTH
        ):
            names = self.read(column, identifier)
            if column in self.columns:
                self.columns[column] = [AT_FAULT if name is None else name for name in names]
            return names
        return cells

    def ids(self) -> Sequence[str | None]:
        ids, column = self.names(), self.layout.required[0]
        for row, first_line in self.repeats(ids):
            cause = f"{quote(ids[row] or '')} is already the id on line {first_line}"
            self.fault(row, column, cause, f"Give each {column} one row and an id of its own.")
        return ids

    def repeats(self, keys: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
        """Each row that has the key of an earlier one, and the line of that one."""
        if len(set(keys)) < len(keys):
            first_rows: dict[Hashable, int] = {}
            for row, key in enumerate(keys):
                if key is not None and (first := first_rows.setdefault(key, row)) != row:
                    yield row, self.lines[first]

    def build(self, make: Callable[..., Value], *columns: Iterable[object]) -> tuple[Value, ...]:
        """One value for each row, or none once the case has a fault."""
        return () if self.faults else tuple(map(make, *columns))

    def _line_up(self, rows: list[Row], lines: Sequence[int], width: int) -> tuple[list[Row], Sequence[int]]:
        """The rows that hold anything, each as wide as the header."""
        keep = list(map(str.strip, map("".join, rows)))
        lengths = list(map(len, rows))
        if set(lengths) != {width}:
            for index, row in enumerate(rows):
                if keep[index] and (problem := _misfit(row, width)):
                    self.faults.append(problem.at(self.file, lines[index]))
                    self.misshapen.append(row)
                    keep[index] = ""
                elif len(row) != width:
                    row[width:] = []
                    row += [""] * (width - len(row))
            lengths = list(compress(lengths, keep))
            [(usual, _)] = Counter([width, *lengths]).most_common(1)
            self.uneven = [row for row, length in enumerate(lengths) if length not in (width, usual)]
        return (rows, lines) if all(keep) else (list(compress(rows, keep)), list(compress(lines, keep)))

    def _check_titles(self, titles: list[Row], lines: Sequence[int], places: list[int], width: int) -> None:
        """Sorting a sheet can carry its header down among the data, and the rows above must not pass for titles."""
        for row, line in zip(titles, lines, strict=False):
            cells = _filled(row, places)
            if len(cells) == len(self.layout.required) and len(row) >= width and any(map(str.isdigit, cells[-1])):
                cause = f"this looks like a row of {self.layout.name}, but the header is on line {self.header_line}"
                self.faults.append(Fault(self.file, line, None, cause, "Move it below the header, or delete it."))


def _no_header(rows: Sequence[Row], layout: Layout) -> BadCell:
    width, top = foreign_header(rows)
    if width:
        cause = f"the header has {listed_titles(rows[top])}, and lacks {', '.join(layout.required)}"
        suggestion = (
            f"`tarmac init FOLDER --from FILES` describes such exports. Or, for each, "
            f"{how_to_map(layout, layout.required[0], 'ITS_TITLE')}."
        )
        return BadCell(cause, suggestion, top + 1)
    is_empty = not any(visible("".join(row)) for row in rows)
    cause = "the file is empty" if is_empty else "no row near the top names the columns"
    return BadCell(cause, f"Start it with a header such as: {','.join(layout.columns)}")


def _has_described_titles(header: Row, layout: Layout) -> bool:
    foreign = {fold(title) for titles in layout.source.columns.values() for title in titles}
    return not (foreign - set(map(fold, (*layout.columns, *layout.recognised)))).isdisjoint(map(fold, header))


def _misfit(row: Row, width: int) -> BadCell | None:
    if len(row) == 1 < width:
        cause = f"{quote(row[0])} is one cell, and the header has {width}"
        return BadCell(cause, "Use the header's separator between the cells, or delete the line.")
    if len(row) > width and (stray := next(filter(visible, row[width:]), None)):
        cause = f"{quote(stray)} lies beyond the header's {width} columns"
        return BadCell(cause, "Put quotation marks around a cell that holds the separator, or name the extra column.")
    return None


def _filled(row: Row, places: list[int]) -> list[str]:
    return [row[place] for place in places if place < len(row) and visible(row[place])]


def _is_footer(row: Row, places: list[int], layout: Layout) -> bool:
    """Whether a last row is a sheet's totals or a bare rule. In a row with all its required cells, `Total` is an id."""
    label = next(filter(None, map(fold, row)), "")
    if len(_filled(row, places)) < len(places):
        return label in ("", "sum", *_TOTALS)
    return label in _TOTALS and not layout.has_ids
