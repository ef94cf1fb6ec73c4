"""How an unseated party would have to split to fit into the seats that nobody holds."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route
from scenarios.airline.domain.timetable import Timetable
from scenarios.airline.ledger import names
from scenarios.airline.ledger.seats import Spare
from scenarios.airline.results.plan import Plan


class Parts(NamedTuple):
    sizes: tuple[int, ...]  # They add up to the party. Any part that would stay unseated comes last.
    seated: int

    def __str__(self) -> str:
        """As `tarmac booking --split` takes them."""
        return ",".join(map(str, self.sizes))


class Splits:
    def __init__(self, plan: Plan) -> None:
        self._world, self._holdings = plan.world, plan.holdings
        self._seated: dict[tuple[int, int, str], tuple[int, ...]] = {}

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
        if (parts := self._seated.get(key := (id(routes), trip.passengers, trip.cabin))) is None:
            parts = self._seated[key] = tuple(self._largest_first(trip, routes))
        rest = trip.passengers - sum(parts)
        sizes = (*parts, rest) if rest else parts
        return Parts(sizes, sum(parts)) if len(sizes) > 1 else None

    def _largest_first(self, trip: Trip, routes: list[Route]) -> Iterator[int]:
        spare, left = Spare(self._holdings.free, self._world.rulebook.costs), trip.passengers
        for size in range(trip.passengers, 0, -1):
            while size <= left and (journey := spare.first_fit(replace(trip, passengers=size), routes)) is not None:
                spare.take(journey, size)
                left -= size
                yield size
