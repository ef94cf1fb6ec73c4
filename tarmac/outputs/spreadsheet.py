"""CSV that a spreadsheet opens as text, whatever a user typed."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice

FORMULA_STARTS = frozenset("=+-@\t\r\n＝＋－＠")  # noqa: RUF001
LINE_END = "\r\n"
ROWS_AT_A_TIME = 1000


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


def read_csv(content: bytes) -> list[list[str]]:
    """A file of ours, without the apostrophes that `as_text` added."""
    text = content.decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(text, newline="")))
    if re.search(f"'[ {re.escape(''.join(FORMULA_STARTS))}]", text):
        return [[cell[1:] if cell[:1] == "'" and as_text(cell[1:]) == cell else cell for cell in row] for row in rows]
    return rows
