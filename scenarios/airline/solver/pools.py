"""Cabins, which are chosen apart from routes so that a programme does not grow with their combinations.

All parties of one size, weight and booked cabin on one flight form a pool, which columns share out among the cabins.
Where a party has no choice of cabin, its route bears that cabin's cost, and it pools with all others of its size.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from scenarios.airline.domain.case import CABINS
from scenarios.airline.domain.measures import INCONVENIENCE, Measures, cabin_cost, inconvenience, may_sit_in
from scenarios.airline.domain.parties import Trip
from scenarios.airline.solver.program import Builder, Floats, Ints


class Pools:
    def __init__(self, scoring: Measures, trips: Sequence[Trip], seats: Ints) -> None:
        """`trips` has one for each cohort, and `seats` a row for each flight."""
        self._measures, self._seats, rates = len(scoring.names), seats, scoring.rules.rulebook.costs
        kinds: dict[tuple[int, int, str], int] = {}
        self._kinds = np.array([kinds.setdefault((t.passengers, t.weight, t.cabin), len(kinds)) for t in trips], int)
        self._sizes = np.array([size for size, *_ in kinds], int)
        prices = [
            [inconvenience(n, weight, cabin_cost(own, each, rates)) for each in CABINS] for n, weight, own in kinds
        ]
        shape = len(kinds), len(CABINS)
        is_allowed = np.array([[may_sit_in(own, each, rates) for each in CABINS] for *_, own in kinds], bool).reshape(
            shape
        )
        self._prices = np.array(prices, int).reshape(shape)
        self._fits = (seats >= self._sizes[:, None, None]) & is_allowed[:, None]  # By kind, flight and cabin.
        # A pool is numbered by its flight and its first kind or, with no choice, its cabin and first kind of its size.
        first_of_size = np.array([self._sizes.tolist().index(size) for size in self._sizes], int)[:, None]
        self._has_choice = self._fits.sum(axis=2) != 1
        shared = len(kinds) * (1 + self._fits.argmax(axis=2)) + first_of_size
        groups = np.where(self._has_choice, np.arange(len(kinds))[:, None], shared)
        self._numbers = groups * len(seats) + np.arange(len(seats))

    def join(self, cohorts: Ints, flights: Ints) -> tuple[Ints, Floats]:
        """For each leg of each route column: the place of its pool, and the cost of a cabin that it cannot choose."""
        kinds = self._kinds[cohorts]
        is_used = np.zeros(self._numbers.shape, bool)
        is_used[kinds, flights] = True
        _, first, places = np.unique(self._numbers[is_used], return_index=True, return_inverse=True)
        self._places = np.zeros_like(self._numbers)
        self._places[is_used] = places
        self._members = np.argwhere(is_used)[first].T  # A kind and the flight of each pool.
        forced = (self._fits * self._prices[:, None]).sum(axis=2) * ~self._has_choice
        return self._places[kinds, flights], forced[kinds, flights]

    def add_to(self, builder: Builder, seat_rows: Ints) -> Ints:
        """Gives the row of each pool."""
        kind, flight = self._members
        rows = builder.add_rows(len(kind), 0, 0, flight)
        pool, cabin = np.nonzero(self._fits[kind, flight])
        kind, flight = kind[pool], flight[pool]
        costs = np.zeros((self._measures, len(pool)))
        costs[INCONVENIENCE] = self._prices[kind, cabin] * self._has_choice[kind, flight]
        shares = builder.add_columns(self._seats[flight, cabin] // self._sizes[kind], costs)
        builder.put(rows[pool], shares, -1)
        builder.put(seat_rows[flight, cabin], shares, self._sizes[kind])
        self._shares = np.column_stack((shares, pool, cabin))
        return rows

    def pool_of(self, cohort: int, flight: int) -> int:
        return int(self._places.item(self._kinds.item(cohort), flight))

    def read(self, plan: Ints) -> dict[int, list[str]]:
        """By pool, a cabin for each of its parties."""
        cabins: dict[int, list[str]] = defaultdict(list)
        for column, pool, cabin in self._shares[plan[self._shares[:, 0]] > 0].tolist():
            cabins[pool] += [CABINS[cabin]] * plan.item(column)
        return cabins
