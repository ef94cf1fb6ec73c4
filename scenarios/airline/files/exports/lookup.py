"""The flights that a row of another table means by a number, a date and its airports."""

from collections.abc import Sequence
from typing import NamedTuple

from scenarios.airline.files import limits
from scenarios.airline.files.directory import Day, Directory, day_label
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.spelling import plain
from scenarios.airline.files.table import Table


class Reference(NamedTuple):
    text: str
    day: Day | None = None
    origin: str = ""
    destination: str = ""


def references(table: Table, column: str, days: Sequence[Day | None]) -> list[tuple[str, Day | None, str, str]]:
    return list(zip(table.cells(column), days, table.cells("origin"), table.cells("destination"), strict=True))


def find_legs(directory: Directory, reference: Reference, *, is_strict: bool, or_all: bool = False) -> list[str]:
    """The ids of one leg, or of several where a party stays aboard.

    Unless `is_strict`, the airports may be those of a whole trip, and serve only to choose among legs.
    With `or_all`, a through flight that is named with no airport means all its legs.
    """
    text, day = plain(reference.text), reference.day
    origin, destination = plain(reference.origin).upper(), plain(reference.destination).upper()
    legs, numbered = directory.legs, directory.named(text, is_dated=day is not None)
    if not numbered:
        raise BadCell(f"the flights file has no flight {quote(text)}", "Add the flight, or correct its number.")
    if day is None and text in legs and not (origin and len(numbered) > 1):
        names = [text]
    elif not (names := [name for name in numbered if day is None or day.has(legs[name])]):
        assert day
        flown = ", ".join(dict.fromkeys(day_label(on) for name in numbered[:5] if (on := legs[name].day) is not None))
        cause = f"the flights file has no flight {quote(text)} on {day_label(day.number)}, but only on {flown}"
        raise BadCell(cause, "Add the flight, or correct the date.")
    if origin:
        leaving = [name for name in names if legs[name].origin in (origin, None)]
        if is_strict and not leaving:
            raise BadCell(
                f"{quote(text)} leaves from {legs[names[0]].origin}, not from {quote(origin)}",
                "Correct one of the two.",
            )
        names = leaving or names
    elif or_all:
        firsts = [
            name
            for name in numbered
            if not any(
                directory.onward(other, numbered) == name and _goes_on(directory, other, name) for other in numbered
            )
        ]
        names = [name for name in names if name in firsts] or names
    chain = [directory.one_of(text, names)]
    while (destination or (or_all and not origin)) and len(chain) < limits.BOOKED_LEGS:
        if legs[chain[-1]].destination in (destination, None):
            return chain
        if (following := directory.onward(chain[-1], numbered)) is None or not _goes_on(directory, chain[0], following):
            break
        chain.append(following)
    if destination and is_strict:
        raise BadCell(f"{quote(text)} does not fly on to {quote(destination)}", "Correct the airport, or add the leg.")
    return chain[:1] if destination else chain


def _goes_on(directory: Directory, first: str, later: str) -> bool:
    """A number that flies there and back is no through flight."""
    return directory.legs[later].destination != directory.legs[first].origin
