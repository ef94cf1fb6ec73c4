"""One trip's new journey, set against the one that was bought."""

from collections.abc import Iterator
from typing import NamedTuple

from scenarios.airline.domain.booked_trips import is_beside
from scenarios.airline.domain.case import CABINS, Flight
from scenarios.airline.results.seating import Placement, Seating

UNKNOWN = "unknown"  # The law may apply, and the case lacks a fact.
NOT_ASSESSED = "not assessed"  # The trip is outside the rulebook's law, and another may well give it rights.


class Entitlements(NamedTuple):
    cells: tuple[object, ...]  # One for each of the law's columns.
    grounds: str  # Sentences, each with its article.


class Rebooked(NamedTuple):
    booked: tuple[Flight, ...]
    booked_cabins: tuple[str, ...]
    kept: int  # How many of the booked flights it flew before it was displaced.
    legs: tuple[Flight, ...]  # What it flies in place of the rest. Empty if it has no flight.
    cabins: tuple[str, ...]
    times: tuple[int, int] | None  # When it sets out and arrives, with any ground transfer. None if it is unseated.
    told: int  # When the case first shows it displaced. No case says when the passengers heard.
    is_assisted: bool = False
    is_minor: bool = False
    is_overnight: bool = False
    oversold: Flight | None = None  # The flight on which it gave way.
    is_volunteer: bool = False
    is_diverted_afar: bool = False  # To an airport that does not serve the place where the flight was bound.
    has_transfer: bool = False

    @property
    def is_seated(self) -> bool:
        return self.times is not None

    @property
    def lost(self) -> tuple[Flight, ...]:
        return self.booked[self.kept :]

    @property
    def flights(self) -> tuple[Flight, ...]:
        """All that it flies, from the trip's start."""
        return self.booked[: self.kept] + self.legs

    @property
    def cancelled(self) -> Flight | None:
        return next((flight for flight in self.lost if flight.status == "cancelled"), None)

    @property
    def is_off_its_flight(self) -> bool:
        """Whether an oversale cost it a flight. One that only changes cabin is not denied boarding."""
        return self.oversold is not None and not set(self.lost) <= set(self.legs)

    @property
    def other_origin(self) -> str:
        """The airport that it first flies from, if that is not the one that it booked."""
        origin = self.flights[0].origin if self.flights else ""
        return origin if origin != self.booked[0].origin else ""

    @property
    def other_destination(self) -> str:
        """The airport where a seated party last lands, if that is not the one that it booked."""
        landing = self.flights[-1].lands_at if self.flights and self.is_seated else ""
        return landing if landing != self.booked[-1].destination else ""

    @property
    def minutes_late(self) -> int:
        """For an unseated party, the least that it can be. So too with `minutes_held`."""
        return (self.times[1] if self.times else self.told) - self.booked[-1].scheduled_arrival

    @property
    def minutes_early(self) -> int:
        return max(0, -self._minutes_to_leave) if self.is_seated else 0

    @property
    def minutes_held(self) -> int:
        """The longest that it is kept past a scheduled departure."""
        return max([self._minutes_to_leave, *(leg.delay for leg in self.legs if leg in self.lost)])

    @property
    def _minutes_to_leave(self) -> int:
        since = self._diverted.arrives if self._diverted else self.lost[0].scheduled_departure
        return (self.times[0] if self.times else self.told) - since

    @property
    def _diverted(self) -> Flight | None:
        inbound = self.booked[self.kept - 1] if self.kept else None
        return inbound if inbound and (inbound.diverted_to or not self.lost) else None

    def downgrades(self) -> Iterator[bool | None]:
        """For each new flight, whether its cabin is lower. None if it stands in for flights in different cabins."""
        first = self.kept - bool(self._diverted)
        bought = list(zip(self.booked[first:], self.booked_cabins[first:], strict=True))
        for leg, cabin in zip(self.legs, self.cabins, strict=True):
            same = [c for old, c in bought if (old.origin, old.destination) == (leg.origin, leg.destination)]
            answers = {CABINS.index(cabin) > CABINS.index(c) for c in same or [c for _, c in bought]}
            yield answers.pop() if len(answers) == 1 else None


def rebooked(placement: Placement, plan: Seating) -> Rebooked:
    first, party, booked = placement.original.party, placement.party, tuple(plan.booked(placement))
    itinerary, route = placement.way.itinerary, placement.way.itinerary.route
    flown = tuple([plan.world.flights[flight] for flight, _ in party.flown])
    diverted = [flight for flight in (*booked[: first.kept], *flown) if flight.diverted_to]
    return Rebooked(
        booked,
        first.booked_cabins,
        first.kept,
        flown + itinerary.legs,
        (*(cabin for _, cabin in party.flown), *itinerary.cabins),
        (flown[0].departs if flown else route.starts, route.arrives) if route else None,
        placement.original.seen,
        is_assisted=party.trip.is_assisted,
        is_minor=party.trip.is_minor,
        is_overnight=bool(placement.way.nights or placement.rooms),
        oversold=plan.world.flights.get(first.oversold_flight or party.oversold_flight),
        is_volunteer=first.is_volunteer or party.is_volunteer,
        is_diverted_afar=any(not is_beside(f.diverted_to, f.destination, plan.world.rules) for f in diverted),
        has_transfer=party.came_by_ground or bool(route and route.transfers),
    )
