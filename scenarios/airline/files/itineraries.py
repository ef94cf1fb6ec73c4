"""The `flights` and `cabin` cells of a booking."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise

from msgspec import Struct

from scenarios.airline.domain.case import CABINS
from scenarios.airline.files import limits
from scenarios.airline.files.cells import identifier
from scenarios.airline.files.directory import Directory
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.spelling import near_miss, plain

TRIP_MARK = "/"

_PUNCTUATION = re.compile(r"->|[,;|+>→]")
_MOST_WORDS_IN_ID = 8
_CABIN_NAMES = {
    "FIRST": "F",
    "BUSINESS|C": "J",
    "PREMIUM([ _-]?(ECONOMY|ECON|ECO))?": "W",
    "ECONOMY|ECON|ECO|COACH|MAIN": "Y",
    "CLASS|CABIN": "",
}


class BookedFlights(Struct, frozen=True, gc=False):
    flights: tuple[str, ...]
    trip_starts: tuple[int, ...]  # The place of each flight that follows a mark.
    sizes: tuple[int, ...]  # The number of flights in each marked part.


class Itineraries:
    """Reads a booking's flights against those of flights.csv."""

    def __init__(self, directory: Directory) -> None:
        self._directory, self._legs = directory, directory.legs

    def parse(self, text: str) -> BookedFlights:
        names = tuple(text.split())
        if all(map(self._legs.__contains__, names)):
            itinerary = BookedFlights(names, (), (len(names),))
        else:
            itinerary = self._divide(text, self._resolve(text))
        if len(itinerary.flights) > limits.BOOKED_LEGS:
            raise BadCell(f"the booking has more than {limits.BOOKED_LEGS} flights", "Split it into its trips.")
        for first, second in pairwise(itinerary.flights):
            self._check_order(first, second)
        for part in marked_parts(itinerary.flights, itinerary.trip_starts) if itinerary.trip_starts else ():
            self._check_goes_somewhere(part)
        return itinerary

    @cached_property
    def _by_loose_id(self) -> dict[str, str | None]:
        """None stands where two ids differ only in letter case, so that neither is guessed."""
        ids: dict[str, str | None] = {}
        for name in self._legs:
            ids[_loose(name)] = None if _loose(name) in ids else name
        return ids

    def _find(self, word: str) -> str | None:
        if word in self._legs:
            return word
        if _loose(word) in self._by_loose_id:
            return self._by_loose_id[_loose(word)]
        names = self._directory.named(word)
        return self._directory.one_of(word, names) if names else None

    def _resolve(self, text: str) -> list[str]:
        """The ids and marks in a cell, where an id may be in another letter case, spaced inside, or punctuated."""
        words = []
        for word in map(identifier, text.split()):
            # An id may hold a mark of its own, which is put back below.
            words += [word] if self._find(word) else _PUNCTUATION.sub(" ", word).replace(TRIP_MARK, " / ").split()
        names, unknown, place = [], [], 0
        while place < len(words):
            name, length = self._find_first(words[place : place + _MOST_WORDS_IN_ID])
            if name:
                names.append(name)
            elif words[place] != "-":
                unknown.append(words[place])
            place += length
        if unknown or not names:
            unknown = unknown or [text]
            close = self._by_loose_id.get(near_miss(_loose(unknown[0]), self._by_loose_id) or "")
            suggestion = "Add the flight, or correct its id." + (f" The nearest is {quote(close)}." if close else "")
            raise BadCell(f"the flights file has no flight {' or '.join(map(quote, unknown[:3]))}", suggestion)
        return names

    def _find_first(self, words: Sequence[str]) -> tuple[str | None, int]:
        """The mark or the id that the words start with, and how many of them it takes."""
        for length, joined in enumerate(accumulate(words), 1):
            if name := TRIP_MARK if joined == TRIP_MARK else self._find(joined):
                return name, length
        return None, 1

    def _divide(self, text: str, names: Sequence[str]) -> BookedFlights:
        marks = [place for place, name in enumerate(names) if name == TRIP_MARK]
        flights = tuple(name for name in names if name != TRIP_MARK)
        starts = tuple(place - earlier for earlier, place in enumerate(marks))
        sizes = tuple(map(len, marked_parts(flights, starts)))
        if 0 in sizes:
            cause = f"{quote(text)} has a trip with no flights"
            raise BadCell(cause, "Put a / only between two flights, where one trip ends and the next starts.")
        return BookedFlights(flights, starts, sizes)

    def _check_order(self, first: str, second: str) -> None:
        earlier, later = self._legs[first].departure, self._legs[second].departure
        if earlier and later and later.minute <= earlier.minute:
            suggestion = "List the booked flights in the order in which they are flown."
            raise BadCell(f"{quote(second)} is not scheduled to leave after {quote(first)}", suggestion)

    def _check_goes_somewhere(self, part: Sequence[str]) -> None:
        origin = self._legs[part[0]].origin
        if len(part) > 1 and origin and origin == self._legs[part[-1]].destination:
            cause = f"the trip {quote(' '.join(part))} starts and ends at {origin}"
            raise BadCell(cause, "Put a / where it turns back. With one / in the cell, every trip needs its own.")


def marked_parts(flights: Sequence[str], trip_starts: Sequence[int]) -> list[Sequence[str]]:
    return [flights[start:end] for start, end in pairwise((0, *trip_starts, len(flights)))]


def parse_cabins(text: str, sizes: Sequence[int]) -> tuple[str, ...]:
    """One for each flight, from a cell that has one for the booking, for each flight, or for each marked trip.

    `sizes` counts the flights of each marked trip, and is empty when the booking's flights are at fault.
    """
    groups = _cabin_groups(text)
    cabins, flights = tuple(chain.from_iterable(groups)), sum(sizes)
    if not flights or len(cabins) in (1, flights):
        return cabins * (flights // len(cabins))
    if len(groups) == len(sizes) and all(len(group) in (1, size) for group, size in zip(groups, sizes, strict=True)):
        return tuple("".join(group * (size // len(group)) for group, size in zip(groups, sizes, strict=True)))
    cause = f"there are {len(cabins)} cabins for {flights} flight{'s' * (flights > 1)}"
    raise BadCell(cause, "Give one cabin for the whole booking, or one for each flight.")


def _cabin_groups(text: str) -> tuple[str, ...]:
    """The letters between each two marks."""
    typed = plain(text).upper()
    for name, letter in _CABIN_NAMES.items():
        typed = re.sub(rf"\b({name})(_?(CLASS|CABIN))?\b", letter, typed)
    letters = re.sub(r"[\s,;|+.>-]", "", typed)
    if not letters.strip(TRIP_MARK) or not set(letters) <= {*CABINS, TRIP_MARK}:
        suggestion = "Use F (first), J (business), W (premium economy) or Y (economy), or map it under [values] cabin."
        raise BadCell(f"{quote(text)} is not a cabin", suggestion)
    return tuple(letters.split(TRIP_MARK))


def _loose(name: str) -> str:
    return plain(name).casefold()
