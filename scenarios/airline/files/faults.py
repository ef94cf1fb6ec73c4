"""What is wrong with a case folder, gathered so that one run reports all of it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from society.errors import BadInput

LISTED_IN_FULL = 200
SHOWN_FOR_EACH_COLUMN = 20
SHOWN_FOR_EACH_CAUSE = 3
LONGEST_QUOTE = 60


class Fault(Struct, frozen=True, gc=False):
    """`line` is None for a whole file. `column` is a column's name or a TOML key, and None for a whole line."""

    file: str
    line: int | None
    column: str | None
    cause: str
    suggestion: str

    def __str__(self) -> str:
        return _printable(f"{_place(self.file, self.line, self.column)}: {self.cause}. {self.suggestion}")


class CaseError(BadInput):
    """A case folder cannot be used. `faults` holds every fault found, and the message lists them one a line."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        super().__init__(faults)
        self.faults = tuple(faults)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults) if len(self.faults) <= LISTED_IN_FULL else _abridged(self.faults))


class BadCell(Exception):
    """A value or a file cannot be used. Whoever knows its place turns this into a Fault."""

    def __init__(self, cause: str, suggestion: str, line: int | None = None) -> None:
        super().__init__(cause, suggestion, line)
        self.cause = cause
        self.suggestion = suggestion
        self.line = line

    def at(self, file: str, line: int | None = None, column: str | None = None) -> Fault:
        return Fault(file, line or self.line, column, self.cause, self.suggestion)


def quote(text: str) -> str:
    """The user's text, short enough for a message."""
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "...")


def _place(file: str, line: int | None, column: str | None) -> str:
    kind = "key" if file.lower().endswith(".toml") else "column"
    return file + (f" line {line}" if line else "") + (f", {kind} {column}" if column else "")


def _printable(text: str) -> str:
    # File names and headers are the user's text too, and must not steer the terminal or break the line.
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def _abridged(faults: Sequence[Fault]) -> Iterator[str]:
    """A few faults of each kind, so that one repeated mistake hides no other."""
    shown: Counter[tuple[str, str | None]] = Counter()
    hidden: Counter[tuple[str, str | None]] = Counter()
    causes: Counter[tuple[str, str | None, str]] = Counter()
    for fault in faults:
        column = (fault.file, fault.column)
        causes[*column, fault.cause] += 1
        if shown[column] < SHOWN_FOR_EACH_COLUMN and causes[*column, fault.cause] <= SHOWN_FOR_EACH_CAUSE:
            shown[column] += 1
            yield str(fault)
        else:
            hidden[column] += 1
    for (file, name), count in hidden.items():
        yield _printable(f"{_place(file, None, name)}: {count:,} more not shown.")
