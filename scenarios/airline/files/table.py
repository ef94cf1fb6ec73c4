"""A file as named columns of text, converted a column at a time with each distinct value read once."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, compress
from pathlib import Path
from typing import TypeVar

from scenarios.airline.files import limits
from scenarios.airline.files.cells import identifier
from scenarios.airline.files.faults import BadCell, Fault, quote
from scenarios.airline.files.folder import too_large
from scenarios.airline.files.layout import Layout, Row
from scenarios.airline.files.sheets import read_rows
from scenarios.airline.files.spelling import fold, visible

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

_TOTALS = ("total", "totals", "grandtotal")


class Table:
    """A cell at fault converts to None, and later checks pass over None, so that one mistake makes one fault."""

    def __init__(self, path: Path, layout: Layout, faults: list[Fault]) -> None:
        self.file = path.name
        self.layout = layout
        self.faults = faults
        self.columns: dict[str, Sequence[str]] = {}
        self.others: list[tuple[str, Sequence[str]]] = []  # The user's own columns, each under its title.
        self.misnamed: set[str] = set()  # The columns that a title at fault was probably meant to be.
        self.misshapen: list[Row] = []  # Rows left out because their cells do not line up with the header.
        self.uneven: list[int] = []  # Rows that are kept, though they have more or fewer cells than most.

        rows, lines = read_rows(path, layout)
        named, top = layout.find_header(rows)
        if not named:
            is_empty = not any(visible("".join(row)) for row in rows)
            cause = "the file is empty" if is_empty else "no row near the top names the columns"
            raise BadCell(cause, f"Save it as UTF-8 CSV, with a header such as: {','.join(layout.columns)}")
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
        self._name_columns(header, [cells[index::width] for index in range(width)])
        self._check_titles(rows[:top], lines, places, width)

    def fault(self, row: int | None, column: str | None, cause: str, suggestion: str) -> None:
        """Record a fault in a row, or in the header if `row` is None."""
        line = self.header_line if row is None else self.lines[row]
        self.faults.append(Fault(self.file, line, column, cause, suggestion))

    def keep(self, rows: Sequence[int]) -> None:
        """Leave only these rows, in this order."""
        self.lines = [self.lines[row] for row in rows]
        self.columns = {column: [cells[row] for row in rows] for column, cells in self.columns.items()}
        self.others = [(title, [cells[row] for row in rows]) for title, cells in self.others]
        self.uneven = []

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
            rows = zip(self.lines, keys, strict=True)
            self.faults += [problems[key].at(self.file, line, column) for line, key in rows if key in problems]
        return values

    def ids(self) -> Sequence[str | None]:
        column = self.layout.required[0]
        cells = self.cells(column)
        # Ids never repeat, so checking them as one text is far quicker than converting each.
        joined = "".join(cells)
        is_clean = joined.isascii() and joined.isprintable() and " " not in joined and "#" not in joined
        fits = all(cells) and max(map(len, cells), default=0) <= limits.ID_LENGTH
        ids: Sequence[str | None] = cells if is_clean and fits else self.read(column, identifier)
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

    def _name_columns(self, header: Row, columns: list[list[str]]) -> None:
        unknown = []
        for title, name, cells in zip(header, self.layout.names(header), columns, strict=True):
            if name in self.columns:
                self.fault(None, name, "two columns have this name", "Merge them, or rename one.")
            elif name:
                self.columns[name] = cells
            elif visible(title) or any(map(visible, cells)):
                unknown.append((title, cells))
        for title, cells in unknown:
            if meant := self.layout.probably_meant(title, list(self.columns), cells):
                self.misnamed.add(meant)
                suggestion = f"Rename it to {meant}, or, if it is a column of your own, to something less like that."
                if meant in self.columns:
                    suggestion = f"Move its values to {meant}, or rename it to something less like that."
                cause = f"{quote(title)} is not a known column, but looks like {meant}"
                self.fault(None, visible(title)[: limits.ID_LENGTH], cause, suggestion)
            else:
                self.others.append((title, cells))
        for name in self.layout.required[: 1 if self.layout.is_partial else None]:
            if name not in self.columns and name not in self.misnamed:
                self.fault(None, name, "the column is missing", "Add it, or rename the column that holds it.")

    def _check_titles(self, titles: list[Row], lines: Sequence[int], places: list[int], width: int) -> None:
        """Sorting a sheet can carry its header down among the data, and the rows above must not pass for titles."""
        for row, line in zip(titles, lines, strict=False):
            cells = _filled(row, places)
            if len(cells) == len(self.layout.required) and len(row) >= width and any(map(str.isdigit, cells[-1])):
                cause = f"this looks like a row of {self.layout.name}, but the header is on line {self.header_line}"
                self.faults.append(Fault(self.file, line, None, cause, "Move it below the header, or delete it."))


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
