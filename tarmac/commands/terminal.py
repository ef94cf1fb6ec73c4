"""Printing. Results go to standard output, progress to standard error, and a user's text stays text."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

# Control characters, and those that reorder text, would let a cell of a file drive the terminal.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match.group())[1:-1], text)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def show(text: str) -> None:
    print(printable(text), flush=True)


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2), flush=True)


def show_table(rows: Iterable[Sequence[object]]) -> None:
    cells = [[printable(str(cell)).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        show("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
