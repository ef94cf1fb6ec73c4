"""From a text file or a workbook to rows of text."""

import csv
import io
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import islice
from pathlib import Path

from scenarios.airline.files import limits
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.folder import WORKBOOK_SUFFIXES, read_bytes, read_text, too_large
from scenarios.airline.files.layout import Layout, Row, foreign_header
from scenarios.airline.files.spelling import fold

_DELIMITERS = ",;\t|"
_HEAD = 100_000  # Characters in which to look for the header.


def read_rows(path: Path, layout: Layout) -> tuple[list[Row], Sequence[int]]:
    """The rows, and the line on which each starts."""
    if path.suffix.casefold() in WORKBOOK_SUFFIXES:
        rows = _workbook_rows(path, layout)
        return rows, range(1, len(rows) + 1)
    return _text_rows(read_text(path, limits.TABLE_BYTES), layout)


def _text_rows(text: str, layout: Layout) -> tuple[list[Row], Sequence[int]]:
    delimiter, is_spaced = _punctuation(text[:_HEAD], layout)
    # Strict, because a quote that is left open would swallow the rows after it.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=is_spaced, strict=True)
    rows: list[Row] = []
    lines = [1]
    try:
        if '"' not in text:  # Then each line is one row, and counting them is wasted time.
            rows = list(reader)
            return rows, range(1, len(rows) + 1)
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        cause = f"a cell has an unmatched quotation mark, or is too long ({error})"
        suggestion = 'Put the whole cell between two " marks, and double any " inside it.'
        raise BadCell(cause, suggestion, lines[-1] if '"' in text else reader.line_num) from None
    return rows, lines[:-1]


def _punctuation(head: str, layout: Layout) -> tuple[str, bool]:
    """The delimiter that gives the best header, and whether a space follows it there."""
    best = ((0, 0), _DELIMITERS[0], False)
    for delimiter in filter(head.__contains__, _DELIMITERS):
        rows = list(islice(csv.reader(io.StringIO(head, newline=""), delimiter=delimiter), limits.TITLE_ROWS + 1))
        named, index = layout.find_header(rows)
        width, index = (0, index) if named else foreign_header(rows)
        if (named, width) > best[0]:
            best = ((named, width), delimiter, any(cell.startswith(" ") for cell in rows[index][1:]))
    return best[1:]


def read_sheets(path: Path, layout: Layout) -> dict[str, list[Row]]:
    """The one that is described or has the table's name, or else all."""
    # Imported here because most cases hold no workbook.
    from zipfile import BadZipFile, ZipFile

    from python_calamine import CalamineWorkbook

    data = read_bytes(path, limits.TABLE_BYTES)
    tells_merges = path.suffix.casefold() != ".ods"
    try:
        with suppress(BadZipFile), ZipFile(io.BytesIO(data)) as archive:  # An .xls is no archive.
            if (size := sum(part.file_size for part in archive.infolist())) > limits.UNPACKED_WORKBOOK_BYTES:
                raise too_large(f"the workbook unpacks to {size:,} bytes", limits.UNPACKED_WORKBOOK_BYTES)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        wanted = list(map(fold, layout.source.sheet or [layout.name]))
        names = [name for name in workbook.sheet_names if fold(name) in wanted]
        if layout.source.sheet and not names:
            raise BadCell(f"the workbook has no sheet {quote(layout.source.sheet[0])}", "Correct sheet in case.toml.")
        names = names or workbook.sheet_names
        sheets = {}
        for name in names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=tells_merges)
            sheets[name] = _as_text(sheet.to_python(skip_empty_area=False, preserve_errors=True))
            for (top, left), (bottom, _) in sheet.merged_cell_ranges if tells_merges else ():
                _fill_down(sheets[name][top : bottom + 1], left, layout)
    except (BadCell, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in the library's Rust is no Exception.
        cause = f"the file cannot be opened as a workbook ({quote(str(error))})"
        raise BadCell(cause, "Save it again without a password, or as CSV.") from None
    return sheets


def _workbook_rows(path: Path, layout: Layout) -> list[Row]:
    sheets = read_sheets(path, layout)
    named = {name: layout.find_header(rows)[0] for name, rows in sheets.items()}
    tables = [
        name
        for name in sheets
        if named[name] >= max(len(layout.required), *named.values()) or named[name] >= len(layout.required) > 2
    ]
    if len(tables) > 1:
        cause = f"the sheets {quote(tables[0])} and {quote(tables[1])} both hold {layout.name}"
        raise BadCell(cause, f"Put them on one sheet called {layout.name}, or name the sheet in case.toml.")
    return sheets[max(named, key=named.__getitem__)] if sheets else []


def _fill_down(rows: list[Row], column: int, layout: Layout) -> None:
    """A cell merged over several rows shows in them all, but is stored in the first alone."""
    if rows and column < len(rows[0]) and not any(layout.names([rows[0][column]])):
        for row in rows[1:]:
            row[column] = rows[0][column]


def _as_text(rows: Sequence[Sequence[object]]) -> list[Row]:
    # A workbook stores midnight as a bare date. Among times of day, it is one too.
    has_times = [datetime in set(map(type, column)) for column in zip(*rows, strict=True)]
    return [list(map(_cell_text, row, has_times)) for row in rows]


def _cell_text(cell: object, is_among_times: bool) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime):
        # Spreadsheet arithmetic leaves 15:00 as 14:59:59.999.
        return (cell + (datetime.resolution * 500_000)).isoformat(" ", "seconds").removesuffix(":00")
    if isinstance(cell, date) and is_among_times:
        return f"{cell} 00:00"
    return str(getattr(cell, "value", cell))  # An error, such as #N/A, has its text in `value`.
