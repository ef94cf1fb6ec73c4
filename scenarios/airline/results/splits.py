"""How an unseated party would have to split to fit into the seats that nobody holds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS, Journey
from scenarios.airline.domain.measures import Measures
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route
from scenarios.airline.domain.timetable import Timetable
from scenarios.airline.ledger import names
from scenarios.airline.ledger.seats import Spare
from scenarios.airline.results.plan import Plan
from society.ledger.claims import Score

Seated = tuple[int, Journey]  # So many of the party, and their seats.
_Part = tuple[int, Journey, Route]


class Parts(NamedTuple):
    sizes: tuple[int, ...]  # They add up to the party. Any part that would stay unseated comes last.
    seated: int

    def __str__(self) -> str:
        """As `tarmac booking --split` takes them."""
        return ",".join(map(str, self.sizes))


class Splits:
    def __init__(self, plan: Plan) -> None:
        self._world, self._holdings = plan.world, plan.holdings
        self._seated: dict[tuple[int, Trip], list[int]] = {}

    @cached_property
    def _timetable(self) -> Timetable:
        """Of the flights that still have a seat. When parties are unseated those are few, so searching is quick."""
        world, holdings = self._world, self._holdings
        flying = (f for f in world.flights.values() if max(f.free) > 0 and world.flies((f,), holdings.held))
        flights = {f.id: replace(f, free=tuple([holdings.free(names.seat(f.id, c)) for c in CABINS])) for f in flying}
        full = (replace(f, free=(0,)) for f in world.flights.values() if f.id not in flights)
        return Timetable([*flights.values(), *full], world.rules)

    def among(self, equals: Sequence[str]) -> Mapping[Parts | None, Sequence[str]]:
        """Equal parties by how they would split. None if no part would fly."""
        world, holdings = self._world, self._holdings
        if (trip := world.trips.get(equals[0])) is None or trip.passengers == 1:
            return {None: equals}
        if world.earlier_trips.keys().isdisjoint(equals) and holdings.barred.keys().isdisjoint(equals):
            return {self._parts(equals[0], trip): equals}
        found: dict[Parts | None, list[str]] = {}
        for party in equals:
            found.setdefault(None if world.waits_for(party, holdings.held) else self._parts(party, trip), []).append(
                party
            )
        return found

    def _parts(self, party: str, trip: Trip) -> Parts | None:
        if not (routes := self._timetable.routes(trip, self._world.barred_flights(party, self._holdings.barred))):
            return None
        if (parts := self._seated.get(key := (id(routes), trip))) is None:
            spare = partial(Spare, self._holdings.free, self._world.rulebook.costs)
            parts = self._seated[key] = [size for size, _ in best_parts(trip, routes, spare, self._world.scoring)]
        rest = trip.passengers - sum(parts)
        sizes = (*parts, rest) if rest else tuple(parts)
        return Parts(sizes, sum(parts)) if len(sizes) > 1 else None


def best_parts(trip: Trip, routes: Sequence[Route], spare: Callable[[], Spare], measures: Measures) -> list[Seated]:
    """The parts that would fly, the best served first. Of two ways that the measures tie on, it has the fewer parts.

    Filling the best journeys first can take a seat that two others need, so the largest parts are tried too.
    """
    if not (largest := list(_largest_first(trip, routes, spare()))):
        return []
    one = replace(trip, passengers=1)

    def score(parts: list[_Part]) -> tuple[Score, int]:
        shares = [measures.score(replace(trip, passengers=size), journey, route) for size, journey, route in parts]
        shares.append(measures.score(replace(trip, passengers=trip.passengers - sum(p[0] for p in parts)), None, None))
        return tuple(map(sum, zip(*shares, strict=True))), len(parts)

    best = min(largest, list(_best_first(trip, routes, spare(), measures)), key=score)
    return [(size, journey) for size, journey, _ in sorted(best, key=lambda part: measures.score(one, *part[1:]))]


def _largest_first(trip: Trip, routes: Sequence[Route], spare: Spare) -> Iterator[_Part]:
    left = trip.passengers
    for size in range(trip.passengers, 0, -1):
        part = replace(trip, passengers=size)
        while size <= left and (journey := spare.first_fit(part, routes)) is not None:
            yield size, journey, next(route for route in routes if spare.fit(part, route.legs) == journey)
            spare.take(journey, size)
            left -= size


def _best_first(trip: Trip, routes: Sequence[Route], spare: Spare, measures: Measures) -> Iterator[_Part]:
    one, left = replace(trip, passengers=1), trip.passengers
    while left and (open_to_one := [(fit, r) for r in routes if (fit := spare.fit(one, r.legs)) is not None]):
        journey, route = min(open_to_one, key=lambda each: measures.score(one, *each))
        size = min([left, *(spare.on(flight)[cabin] for flight, cabin in journey)])
        yield size, journey, route
        spare.take(journey, size)
        left -= size
