"""What the clocks read at the airports of a case, and when they change."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from itertools import pairwise

from scenarios.airline.domain.airports import find_zone, zone_offset
from scenarios.airline.domain.case import DAY, ClockChange, Flight

_DAYS_BEFORE, _DAYS_AFTER = 1, 3  # Around the case, in which a change of clocks can matter to a night.


class Clocks:
    """An airport keeps its zone's clock or, if that is unknown or overridden, the one that its flights give it."""

    def __init__(self, flights: Sequence[Flight], *, may_override: bool) -> None:
        self._flights = flights
        self._given: dict[str, dict[int, int]] = defaultdict(dict)
        for airport, minute, offset in readings(flights):
            self._given[airport][minute] = offset
        self._overridden = {airport for airport in self._given if may_override and self._contradicts_zone(airport)}

    def offset(self, airport: str, minute: int) -> int | None:
        if airport not in self._overridden and (zone := find_zone(airport)):
            return zone_offset(zone, minute)
        if given := self._given.get(airport):
            return given[min(given, key=lambda time: (abs(time - minute), time))]
        return None

    def diverted_offset(self, flight: Flight) -> int:
        # Where the case sets the destination's zone aside, a zone says nothing of an airport with no flights either.
        if flight.destination in self._overridden and flight.diverted_to not in self._given:
            return flight.destination_offset
        offset = self.offset(flight.diverted_to, flight.arrives)
        return flight.destination_offset if offset is None else offset

    def changes(self, now: int) -> dict[str, tuple[ClockChange, ...]]:
        """For each airport where a party can wait, if its clocks change while the case lasts."""
        start = min([now, *(flight.scheduled_departure for flight in self._flights)])
        end = max([now, *(flight.arrives for flight in self._flights)])
        airports = self._given.keys() - self._overridden
        airports |= {
            flight.diverted_to
            for flight in self._flights
            if flight.diverted_to and flight.diverted_to not in self._given and flight.destination in airports
        }
        zones = {airport: zone for airport in sorted(airports) if (zone := find_zone(airport))}
        window = (start - _DAYS_BEFORE * DAY, end + _DAYS_AFTER * DAY)
        by_zone = {zone: _changes(zone, *window) for zone in set(zones.values())}
        return {airport: by_zone[zone] for airport, zone in zones.items() if by_zone[zone]}

    def _contradicts_zone(self, airport: str) -> bool:
        zone = find_zone(airport)
        return zone is not None and any(zone_offset(zone, at) != offset for at, offset in self._given[airport].items())


def readings(flights: Sequence[Flight]) -> Iterator[tuple[str, int, int]]:
    """Each airport, instant and offset that the flights give."""
    for flight in flights:
        yield flight.origin, flight.departs, flight.origin_offset
        yield flight.destination, flight.arrives, flight.destination_offset


def _changes(zone: tzinfo, start: int, end: int) -> tuple[ClockChange, ...]:
    """`zoneinfo` lists no transitions, so compare one day with the next, and bisect where they differ."""
    days = [(minute, zone_offset(zone, minute)) for minute in (*range(start, end, DAY), end)]
    return tuple(
        ClockChange(_first_minute_on(after, zone, range(first, last + 1)), before, after)
        for (first, before), (last, after) in pairwise(days)
        if before != after
    )


def _first_minute_on(offset: int, zone: tzinfo, span: range) -> int:
    return span[bisect_left(span, True, key=lambda minute: zone_offset(zone, minute) == offset)]
