"""CSV that a spreadsheet opens as text, whatever a user typed."""

import csv
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice

FORMULA_STARTS = frozenset("=+-@\t\r\n＝＋－＠")  # noqa: RUF001
LINE_END = "\r\n"
ROWS_AT_A_TIME = 1000
_ROW = re.compile(rb'((?:[^"\r]++|"[^"]*+")*+)\r\n')


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if cell.lstrip(" ")[:1] in FORMULA_STARTS else cell


def encode_text(cell: str) -> str:
    if not cell or cell.isalnum():
        return cell
    cell = as_text(cell)
    # By hand, since the csv module takes ten times as long over a sentence.
    if '"' in cell:
        return '"' + cell.replace('"', '""') + '"'
    return f'"{cell}"' if "," in cell or "\n" in cell or "\r" in cell else cell


@lru_cache(1 << 14, typed=True)
def encode_cell(cell: object) -> str:
    return encode_text(cell) if isinstance(cell, str) else "" if cell is None else str(cell)


def encode_cells(cells: Iterable[object]) -> str:
    """A row, or a part that many rows share and that a comma joins to the rest."""
    return ",".join(map(encode_cell, cells))


def join_rows(header: Sequence[str], rows: Iterable[str]) -> bytes:
    # A few rows at a time, so that a large table is never in memory three times over.
    lines, parts = chain([encode_cells(header)], rows), []
    while some := list(islice(lines, ROWS_AT_A_TIME)):
        parts.append(LINE_END.join([*some, ""]).encode())
    # Without a byte-order mark Excel garbles anything but ASCII.
    return b"".join(parts if all(map(bytes.isascii, parts)) else [BOM_UTF8, *parts])


def to_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    return join_rows(header, map(encode_cells, rows))


class Rereader:
    """Reads one of our files each time that it has changed a little, and parses only the rows that are new."""

    def __init__(self) -> None:
        self._known: dict[bytes, list[str]] = {}

    def rows(self, content: bytes) -> list[list[str]]:
        """The header first, and without the apostrophes that `as_text` added."""
        lines, known = content.removeprefix(BOM_UTF8).split(LINE_END.encode())[:-1], self._known
        new = [line for line in lines if line not in known]
        if any(line.count(b'"') % 2 for line in new):  # A cell has a line's end in it.
            lines = _ROW.findall(content.removeprefix(BOM_UTF8))
            new = [line for line in lines if line not in known]
        parsed = {
            line: list(map(_as_typed, row)) if b"'" in line else row
            for line, row in zip(new, csv.reader(map(bytes.decode, new)), strict=True)
        }
        rows = [known.get(line) or parsed[line] for line in lines]
        self._known = dict(zip(lines, rows, strict=True))
        return rows


def _as_typed(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and as_text(cell[1:]) == cell else cell
