"""The measures that plans compare on. The ledger and the solver both score by this one definition."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from scenarios.airline.domain.case import CABINS, Journey
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route, Rules
from scenarios.airline.rulebooks.rulebook import FORBIDDEN, STRANDED, VULNERABLE, Costs
from society.ledger.claims import Score

# The keys under which a plan's score is reported, whatever the order of classes.
REPORTED = (
    *("medical_failed", "minor_failed", "assistance_failed", STRANDED, "connection_failed"),
    *("unseated", "inconvenience"),
)
MOVED, UNSEATED, INCONVENIENCE = -3, -2, -1  # Their places in a score, after the measures that protect.
NO_DEADLINE = 2**52

# A whole number for the ledger, or an array of them for the solver. So a formula may use arithmetic and nothing else.
Figure = Any


class Traveller(NamedTuple):
    """What the measures need to know of a party."""

    passengers: Figure
    weight: Figure
    rank: Figure
    deadline: Figure
    is_vulnerable: Figure
    is_minor: Figure


class Toll(NamedTuple):
    """What a way to travel, or having none, does to one passenger of any class, in any cabins."""

    is_seated: Figure
    arrives: Figure
    nights: Figure
    minutes: Figure
    seat_cost: Figure = 0


def is_served(trip: Trip, route: Route | None) -> bool:
    return route is not None and (trip.deadline is None or route.arrives <= trip.deadline)


def cabin_cost(booked: str, cabin: str, costs: Costs) -> int:
    """For one passenger on one leg. A forbidden change has no price: it breaks a hard rule."""
    return 0 if isinstance(cost := _change_of_cabin(booked, cabin, costs), str) else cost


def may_sit_in(booked: str, cabin: str, costs: Costs) -> bool:
    """The hard rule `cabin`, for a flight of a new journey."""
    return _change_of_cabin(booked, cabin, costs) != FORBIDDEN


def _change_of_cabin(booked: str, cabin: str, costs: Costs) -> int | str:
    if cabin == booked:
        return 0
    return costs.per_downgrade if CABINS.index(cabin) > CABINS.index(booked) else costs.per_upgrade


def inconvenience(passengers: Figure, weight: Figure, minutes: Figure, seat_cost: Figure = 0) -> Figure:
    return passengers * (weight * minutes + seat_cost)


class Measures:
    def __init__(self, rules: Rules, horizon: int) -> None:
        """An unseated passenger's wait counts up to `horizon`."""
        self.rules, self.horizon = rules, horizon
        self.names = rules.rulebook.measures
        self._rulebook, self._costs = rules.rulebook, rules.rulebook.costs
        self._stranded_at = self.names.index(STRANDED) if STRANDED in self.names else None
        self.forget_routes()

    def forget_routes(self) -> None:
        """What it has worked out of lists of routes is much of a large case's memory."""
        self._tolls: dict[tuple[int, int, int, int], tuple[Sequence[Route], list[Toll]]] = {}
        self._ranked: dict[int, list[Route]] = {}
        self._by_harm: dict[tuple[int, Traveller], list[tuple[Score, list[Route]]]] = {}

    def traveller(self, trip: Trip) -> Traveller:
        rank, deadline = self._rulebook.rank(trip.category), NO_DEADLINE if trip.deadline is None else trip.deadline
        return Traveller(trip.passengers, trip.weight, rank, deadline, trip.category in VULNERABLE, trip.is_minor)

    def toll(self, trip: Trip, route: Route | None, *, is_own: bool = False) -> Toll:
        costs = self._costs
        if route is None:
            return Toll(False, 0, 1, costs.per_minute_unseated * (self.horizon - trip.due))
        nights = len(self.rules.nights(trip, route))
        minutes = max(0, route.arrives - trip.due) + costs.per_leg * len(route.legs) + costs.per_night * nights
        if is_own:
            return Toll(True, route.arrives, nights, minutes)
        early = max(0, trip.waits_from - route.starts) if route.legs else 0
        minutes += costs.per_minute_early * early + costs.per_ground_transfer * route.transfers
        return Toll(True, route.arrives, nights, minutes, sum([leg.seat_cost for leg in route.legs]))

    def tolls(self, trip: Trip, routes: Sequence[Route]) -> list[Toll]:
        """Of each route in a list that many trips share, and that never changes."""
        key = id(routes), trip.waits_from, trip.due, trip.offset
        if (known := self._tolls.get(key)) is None:
            known = self._tolls[key] = routes, [self.toll(trip, route) for route in routes]  # Keeps the id in use.
        return known[1]

    def least_trouble_first(self, trip: Trip, routes: Sequence[Route]) -> list[Route]:
        """The same kind of list, in the order that a party with no needs would choose."""
        tolls = self.tolls(trip, routes)
        if (ranked := self._ranked.get(id(tolls))) is None:
            places = sorted(range(len(routes)), key=lambda place: tolls[place].minutes + tolls[place].seat_cost)
            ranked = self._ranked[id(tolls)] = [routes[place] for place in places]
        return ranked

    def by_harm(self, trip: Trip, routes: Sequence[Route]) -> list[tuple[Score, list[Route]]]:
        """Such a list, soonest first, in groups by the party's share of the measures that protect, the least first."""
        tolls, traveller = self.tolls(trip, routes), self.traveller(trip)
        in_time = bisect_right(routes, traveller.deadline, key=attrgetter("arrives"))
        if (found := self._by_harm.get(key := (id(tolls), traveller._replace(deadline=in_time)))) is None:
            groups: dict[Score, list[Route]] = {}
            # Only a deadline and, for a minor, a night set one route apart from another.
            for start, end in pairwise(range(len(routes) + 1) if trip.is_minor else sorted({0, in_time, len(routes)})):
                groups.setdefault(tuple(self.shares(traveller, tolls[start])[:MOVED]), []).extend(routes[start:end])
            found = self._by_harm[key] = sorted(groups.items())
        return found

    def floor(self, trip: Trip, promised: Route | None) -> int:
        """A party that is given anything but its promise counts as `moved`, unless it then arrives by this time."""
        if promised is None:
            return NO_DEADLINE
        return (
            self.rules.worth_moving_by(promised.arrives, trip.deadline) if self._rulebook.trips.promises_improve else 0
        )

    def is_moved(self, trip: Trip, promised: Route | None, other: Route | None) -> bool:
        return promised is not None and (other is None or other.arrives > self.floor(trip, promised))

    def shares(self, traveller: Traveller, toll: Toll, is_moved: Figure = False) -> list[Figure]:
        """The party's share of each measure, in order."""
        passengers, is_unseated = traveller.passengers, toll.is_seated == 0
        failed = passengers * (is_unseated | (toll.arrives > traveller.deadline))
        shares = [failed * (traveller.rank == rank) for rank in range(len(self._rulebook.class_order))]
        if self._stranded_at is not None:
            is_stranded = (is_unseated & (traveller.is_vulnerable > 0)) | ((traveller.is_minor > 0) & (toll.nights > 0))
            shares.insert(self._stranded_at, passengers * is_stranded)
        trouble = inconvenience(passengers, traveller.weight, toll.minutes, toll.seat_cost)
        return [*shares, passengers * is_moved, passengers * is_unseated, trouble]

    def score(self, trip: Trip, journey: Journey | None, route: Route | None, *, is_moved: bool = False) -> Score:
        """`route` is that of `journey`."""
        is_own = bool(journey) and journey == trip.own
        shares = self.shares(self.traveller(trip), self.toll(trip, route, is_own=is_own), is_moved)
        if journey and not is_own:
            minutes = sum([cabin_cost(trip.cabin, cabin, self._costs) for _, cabin in journey])
            shares[INCONVENIENCE] += inconvenience(trip.passengers, trip.weight, minutes)
        return tuple(shares)
