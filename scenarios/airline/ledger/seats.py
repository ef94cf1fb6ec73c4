"""Which cabin a party fits in: a scratch count of seats, for planning many journeys before any is granted."""

from collections.abc import Callable, Iterable
from functools import cache

from scenarios.airline.domain.case import CABINS, Flight, Journey
from scenarios.airline.domain.measures import cabin_cost, may_sit_in
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route
from scenarios.airline.ledger import names
from scenarios.airline.rulebooks.rulebook import Costs


@cache
def cabins_by_preference(booked: str, costs: Costs) -> tuple[str, ...]:
    def reluctance(cabin: str) -> tuple[int, int]:
        return cabin_cost(booked, cabin, costs), abs(CABINS.index(cabin) - CABINS.index(booked))

    return tuple(sorted((cabin for cabin in CABINS if may_sit_in(booked, cabin, costs)), key=reluctance))


class Spare:
    def __init__(self, units: Callable[[str], int], costs: Costs) -> None:
        """`units` gives the seats to start from, by resource."""
        self._units = units
        self._preferences = {booked: cabins_by_preference(booked, costs) for booked in CABINS}
        self._left: dict[str, dict[str, int]] = {}
        self._full: dict[tuple[int, str], dict[int, Route]] = {}  # The routes that had no room, by size and cabin.

    def on(self, flight: str) -> dict[str, int]:
        if (left := self._left.get(flight)) is None:
            left = self._left[flight] = {cabin: self._units(names.seat(flight, cabin)) for cabin in CABINS}
        return left

    def fit(self, trip: Trip, legs: Iterable[Flight], held: Journey | None = None) -> Journey | None:
        """The flights, in the best cabins that have room for the party. None if one of them has none.

        The seats of `held` are the party's already, so it can keep them.
        """
        journey = []
        for leg in legs:
            left = self.on(leg.id)
            for cabin in self._preferences[trip.cabin]:
                if left[cabin] >= trip.passengers or (held and (leg.id, cabin) in held):
                    journey.append((leg.id, cabin))
                    break
            else:
                return None
        return tuple(journey)

    def first_fit(self, trip: Trip, routes: Iterable[Route], held: Journey | None = None) -> Journey | None:
        full = {} if held else self._full.setdefault((trip.passengers, trip.cabin), {})
        for route in routes:
            if id(route) not in full:
                if (journey := self.fit(trip, route.legs, held)) is not None:
                    return journey
                full[id(route)] = route  # Which keeps the id in use.
        return None

    def take(self, journey: Journey | None, passengers: int) -> None:
        for flight, cabin in journey or ():
            self.on(flight)[cabin] -= passengers

    def give_back(self, journey: Journey | None, passengers: int) -> None:
        self.take(journey, -passengers)
        self._full.clear()
