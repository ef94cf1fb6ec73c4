"""A booking's free text, in the passages that are read one at a time."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from scenarios.airline.files.spelling import fold

LONGEST_PASSAGE = 240  # A small model misses a need in a longer one, and a person wants the words that matter.
_BREAKS = (re.compile(r"(?<=[.;!?|])\s|[\n\r\u3002]"), re.compile(r"\s"))


class Remark(NamedTuple):
    booking: str
    column: str
    words: str  # Exactly as they stand in the cell.

    def mark(self, pseudonyms: Callable[[list[str]], Mapping[str, str]]) -> str:
        """By which the log says that a person has answered it. Without the key it tells nothing of the words."""
        [pseudonym] = pseudonyms([f"{self.booking.casefold()}\n{self.words}"]).values()
        return pseudonym[1:]


def remarks_in(
    bookings: Iterable[str], notes_on: Callable[[str], Sequence[str]], columns: Sequence[str], named: Sequence[str]
) -> list[Remark]:
    """`notes_on` gives a booking's cells under `columns`. Only those that are `named` are remarks."""
    wanted = set(map(fold, named))
    places = [place for place, title in enumerate(columns) if fold(title) in wanted]
    found = (
        Remark(booking, columns[place].strip(), words)
        for booking in (bookings if places else ())
        for place in places
        for cell in notes_on(booking)[place : place + 1]
        for words in passages(cell)
    )
    return list(dict.fromkeys(found))


def passages(cell: str) -> Iterator[str]:
    """The whole cell if it is short. If not, it is cut after sentences where that can be done."""
    start = 0
    while start < len(cell):
        end = start + LONGEST_PASSAGE
        if end < len(cell):
            cuts = ([found.end() for found in pattern.finditer(cell, start, end)] for pattern in _BREAKS)
            end = next(filter(None, cuts), [end])[-1]
        if any(map(str.isalpha, words := cell[start:end].strip())):
            yield words
        start = end
