"""What the generators share."""

import random
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, tzinfo
from typing import Any, NamedTuple

from msgspec.structs import replace

from scenarios.airline.domain.airports import EPOCH, MINUTE, find_zone, zone_offset
from scenarios.airline.domain.case import Booking, Crew, Flight

PARTY_SIZES = (1, 1, 1, 1, 1, 2, 2, 2, 3, 4)
TIERS = (0, 0, 0, 0, 0, 0, 1, 1, 2, 3)


class Day(NamedTuple):
    """The day of a disruption, on the clock of the airport where it happens."""

    airport: str
    date: date

    def at(self, clock: str) -> int:
        """Hours past 23 are on the days that follow."""
        hours, minutes = clock.split(":")
        midnight = (datetime.combine(self.date, time(), _zone(self.airport)) - EPOCH) // MINUTE
        return midnight + 60 * int(hours) + int(minutes)

    def flight(self, name: str, route: str, leaves: str, minutes: int, economy: int = 0, **more: Any) -> Flight:
        """`route` is written `ORD-SEA`, and `leaves` is as scheduled. `more` are other fields of a flight."""
        origin, destination = route.split("-")
        departs = self.at(leaves) + more.get("delay", 0)
        arrives = departs + minutes
        offsets = _offset(origin, departs), _offset(destination, arrives)
        if "diverted_to" in more:
            more |= {"status": "diverted", "diverted_offset": _offset(more["diverted_to"], arrives)}
        return replace(Flight(name, origin, destination, departs, arrives, *offsets, (0, 0, 0, economy)), **more)

    def crew(self, name: str, report: int, segments: int) -> Crew:
        return Crew(name, self.airport, report, _offset(self.airport, report), segments)


def _zone(airport: str) -> tzinfo:
    zone = find_zone(airport)
    assert zone, airport
    return zone


def _offset(airport: str, minute: int) -> int:
    return zone_offset(_zone(airport), minute)


def booking_on(
    rng: random.Random, flights: Sequence[Flight], passengers: int = 1, cabin: str = "Y", **more: Any
) -> Booking:
    """It has no reference until `with_references` gives it one."""
    ids = tuple(flight.id for flight in flights)
    return Booking("", ids, (cabin,) * len(ids), passengers, tier=rng.choice(TIERS), **more)


def party_sizes(rng: random.Random, passengers: int, sizes: Sequence[int] = PARTY_SIZES) -> list[int]:
    drawn: list[int] = []
    while (left := passengers - sum(drawn)) > 0:
        drawn.append(min(rng.choice(sizes), left))
    return drawn


def scatter(rng: random.Random, total: int, least: Sequence[int]) -> list[int]:
    """`total` split unevenly into shares, each at least its entry in `least`."""
    spare = total - sum(least)
    cuts = sorted(rng.randint(0, spare) for _ in least[1:])
    return [floor + end - start for floor, start, end in zip(least, [0, *cuts], [*cuts, spare], strict=True)]


def with_references(rng: random.Random, bookings: Iterable[Booking]) -> tuple[Booking, ...]:
    """The bookings in the order of a check-in queue, with references that say nothing of their needs."""
    queue = list(bookings)
    rng.shuffle(queue)
    return tuple(replace(booking, id=f"TM{number:04}") for number, booking in enumerate(queue, 1))
