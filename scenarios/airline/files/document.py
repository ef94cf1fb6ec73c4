"""A TOML file, with the line of each key for messages."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import tomli

from scenarios.airline.files import limits
from scenarios.airline.files.faults import BadCell, Fault, quote
from scenarios.airline.files.folder import read_text

_SYNTAX = 'Write each setting once, as key = value, with text between straight "quotes" and a point for decimals.'


class Document:
    def __init__(self, path: Path, faults: list[Fault], parse_float: Callable[[str], object] = float) -> None:
        self.file = path.name
        self.faults = faults
        text = re.sub(r"\r\n?", "\n", read_text(path, limits.TOML_BYTES)).replace("\N{NO-BREAK SPACE}", " ")
        text = re.sub(r"\A```.*|```\s*\Z", "", text)  # The fence around an example copied from a page.
        self._lines = text.split("\n")
        try:
            self.values: dict[str, Any] = tomli.loads(text, parse_float=parse_float)
        except tomli.TOMLDecodeError as error:
            cause = f"{quote(self._lines[error.lineno - 1].strip())} is not TOML ({error.msg.lower()})"
            raise BadCell(cause, _SYNTAX, error.lineno) from None
        except (ValueError, ArithmeticError, RecursionError):
            raise BadCell("a value is too large or too deeply nested", _SYNTAX) from None

    def fault(self, keys: Sequence[str], cause: str, suggestion: str) -> None:
        """Record a fault at a key, given with the tables that hold it."""
        self.faults.append(Fault(self.file, self._line(keys), ".".join(keys)[: limits.ID_LENGTH], cause, suggestion))

    def comment(self, keys: Sequence[str]) -> str:
        """What the key's line, or else the lines just above it, remark."""
        line = self._line(keys) or 1
        if beside := re.search(r'"\s*#(.*)', self._lines[line - 1]):
            return beside[1].strip()
        above = takewhile(lambda text: text.startswith("#"), reversed(self._lines[: line - 1]))
        return " ".join(text.lstrip("# ") for text in reversed(list(above)))

    def _line(self, keys: Sequence[str]) -> int | None:
        """The line that sets the key or, failing that, opens the nearest table around it."""
        found = None
        for key in keys:
            pattern = re.compile(rf"""[^#=]*?(?<![\w-]){re.escape(key)}["']?\s*[=.\]]""")
            start = found or 1
            matches = (number for number, line in enumerate(self._lines[start - 1 :], start) if pattern.match(line))
            found = next(matches, found)
        return found
