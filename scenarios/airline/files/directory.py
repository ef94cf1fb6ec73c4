"""Finding a flight by its number, where the date and the origin tell apart the flights that share one."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from scenarios.airline.domain.case import DAY, Flight
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.spelling import plain
from scenarios.airline.files.times import Moment

MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
DATED_ID = re.compile(rf"(?P<number>.+)-(?P<day>\d\d(?:{'|'.join(MONTHS)}))(?:-(?P<origin>[A-Z0-9]+))?")
# A code with a digit is padded only in full, so that an id such as F101 is not taken for F11.
_DESIGNATOR = re.compile(
    r"(?:([A-Z]{2,3}|)[ -]?0*|([A-Z]\d|\d[A-Z])(?:[ -]0*|(?=\d{4}|0\d\d)0*)?)([1-9]\d{0,3}[A-Z]?)(?:\.0+)?", re.ASCII
)
_EPOCH = date(1970, 1, 1).toordinal()


class Leg(NamedTuple):
    """What other tables are checked against. A part that is at fault in the flights table is None."""

    origin: str | None = None
    destination: str | None = None
    departure: Moment | None = None  # As scheduled, on the origin's clock.
    arrival: int | None = None
    number: str = ""  # As typed. Its id, unless the number repeats.
    stated_day: int | None = None  # In a column of dates, where 2400 still belongs to the day before.

    @property
    def day(self) -> int | None:
        """Of its departure, in days since the epoch."""
        if self.stated_day is not None or self.departure is None:
            return self.stated_day
        return sum(self.departure) // DAY


class Day(NamedTuple):
    number: int  # Since the epoch.
    is_utc: bool = False

    def has(self, leg: Leg) -> bool:
        return leg.departure is None or self.number == (leg.departure.minute // DAY if self.is_utc else leg.day)


def designator(text: str) -> tuple[str, str] | None:
    """The airline's code, which may be empty, and the number with no padding."""
    found = _DESIGNATOR.fullmatch(plain(text).upper())
    return (found[1] or found[2] or "", found[3]) if found else None


def flight_number(text: str) -> str:
    """One spelling for `ZZ0010`, `zz 10` and `ZZ10`."""
    return "".join(designator(text) or plain(text).upper())


def day_label(day: int) -> str:
    when = date.fromordinal(_EPOCH + day)
    return f"{when.day:02}{MONTHS[when.month - 1]}"


def leg_of(flight: Flight) -> Leg:
    dated = DATED_ID.fullmatch(flight.id)
    departure = Moment(flight.scheduled_departure, flight.origin_offset)
    leg = Leg(
        flight.origin, flight.destination, departure, flight.scheduled_arrival, dated["number"] if dated else flight.id
    )
    # It has kept the date in its id, though it now leaves just after midnight.
    eve = sum(departure) // DAY - 1
    return leg._replace(stated_day=eve) if dated and dated["day"] == day_label(eve) else leg


class Directory:
    def __init__(self, legs: Mapping[str, Leg], codeshares: Mapping[str, Sequence[str]] = {}) -> None:
        """`legs` are by id. `codeshares` has the ids of the flights that are also sold under each number."""
        self.legs, self.codeshares = legs, codeshares

    @cached_property
    def _by_number(self) -> dict[str, list[str]]:
        ids = defaultdict(
            list, {number: [name for name in names if name in self.legs] for number, names in self.codeshares.items()}
        )
        for name, leg in self.legs.items():
            ids[flight_number(leg.number or name)].append(name)
        return dict(ids)

    @cached_property
    def _by_digits(self) -> dict[str, list[str]]:
        numbers = defaultdict(list)
        for number in self._by_number:
            if parts := designator(number):
                numbers[parts[1]].append(number)
        return dict(numbers)

    def named(self, text: str, *, is_dated: bool = False) -> list[str]:
        """The ids of the flights that a text could mean. Only with a date may it name an airline that they do not."""
        if found := self._by_number.get(flight_number(text)):
            return found
        if text in self.legs:
            return [text]
        if dated := DATED_ID.fullmatch(plain(text).upper()):
            return [
                name
                for name in self._by_number.get(flight_number(dated["number"]), ())
                if (day := self.legs[name].day) is not None
                and (day_label(day), dated["origin"] or self.legs[name].origin)
                == (dated["day"], self.legs[name].origin)
            ]
        airline, digits = designator(text) or ("", "")
        if airline:
            return self._by_number.get(digits, []) if is_dated else []
        return [name for number in self._by_digits.get(digits, ()) for name in self._by_number[number]]

    def one_of(self, text: str, names: Sequence[str]) -> str:
        if len(names) > 1:
            choices = " or ".join(names[:3]) + " and others" * (len(names) > 3)
            cause = f"{quote(text)} is the number of {len(names)} flights: {choices}"
            lacking = "origin" if len({self.legs[name].day for name in names}) == 1 else "date"
            raise BadCell(cause, f"Write the id of the one that is meant, or give its {lacking} in a column.")
        return names[0]

    def onward(self, name: str, among: Sequence[str]) -> str | None:
        """The first of these flights to leave where that one lands, if it does so within a day."""
        leg, waits = self.legs[name], []
        for other in among:
            departure = self.legs[other].departure
            if departure and leg.arrival is not None and self.legs[other].origin == leg.destination:
                waits.append((departure.minute - leg.arrival, other))
        return min((each for each in waits if 0 <= each[0] < DAY), default=(0, None))[1]
