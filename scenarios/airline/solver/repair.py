"""Improving a whole plan piece by piece: empty a few flights where it wastes something, and fill them again exactly."""

from random import Random

import numpy as np

from scenarios.airline.solver.program import WHOLE, Floats, Ints, Mask, Program
from scenarios.airline.solver.relaxation import Relaxation

CANDIDATES_PER_JOURNEY = 6  # For each journey that is taken out, how many others may come in.
SEEDING = 0.2  # The chance that more flights come from another seed, and not from a link.


class Neighbourhoods:
    def __init__(self, program: Program) -> None:
        self._program, self._random = program, Random(0)
        self._is_journey = program.party_sizes > 0
        flights = program.row_flights[program.rows]
        is_leg = (flights >= 0) & (program.values > 0) & self._is_journey[program.columns]
        self._travellers, self._legs = program.columns[is_leg], flights[is_leg]  # An entry for each leg of a journey.
        self._cohorts = program.rows[np.minimum(program.starts[:-1], len(program.rows) - 1)]
        self._is_seat_row = (program.row_flights >= 0) & (program.row_lower < 0)
        self._flights = int(program.row_flights.max(initial=0)) + 1

    def around(self, plan: Floats, relaxation: Relaxation, guide: Relaxation, size: int) -> tuple[Floats, Floats]:
        """Bounds that free about `size` of the plan's journeys, and the cheapest that could take their places.

        `relaxation` is that of the measure to improve, and `guide` that of the inconvenience.
        """
        program, noise = self._program, np.random.default_rng(self._random.getrandbits(32))
        spare = program.row_upper - program.activity(plan)
        price = np.maximum(0, relaxation.reduced_costs) * program.weights[len(relaxation.limits)]
        price += (np.maximum(0, guide.reduced_costs) + 1) * noise.random(len(plan))
        is_ruined = self._ruin(plan, self._seeds(plan, relaxation, guide, spare), price, size)
        released = np.unique(self._travellers[is_ruined[self._legs] & (plan[self._travellers] > 0)])
        lower = plan * self._is_journey
        lower[released] = 0

        freed = (plan - lower) * self._is_journey
        room = self._by_flight(spare) + np.bincount(
            self._legs, (freed * program.party_sizes)[self._travellers], self._flights
        )
        waiting = spare + np.bincount(self._cohorts, freed, len(spare))
        fits = self._is_journey & (waiting[self._cohorts] > 0) & (relaxation.upper > 0)
        fits[self._travellers[room[self._legs] < program.party_sizes[self._travellers]]] = False
        touches = np.zeros(len(plan), bool)
        touches[self._travellers[is_ruined[self._legs]]] = True
        touches[np.isin(self._cohorts, self._cohorts[released])] = True
        found = np.flatnonzero(fits & touches)
        found = found[price[found].argsort(kind="stable")[: CANDIDATES_PER_JOURNEY * size]]
        free = program.with_cabins(np.union1d(found, released))
        upper = plan.copy()
        upper[free] = program.upper[free]
        lower[~self._is_journey] = plan[~self._is_journey]
        lower[free[~self._is_journey[free]]] = 0
        lower[program.indispensable], upper[program.indispensable] = 0, program.upper[program.indispensable]
        return lower, upper

    def _by_flight(self, by_row: Floats) -> Floats:
        rows = self._is_seat_row
        return np.bincount(self._program.row_flights[rows], by_row[rows], self._flights).astype(float)

    def _seeds(self, plan: Floats, relaxation: Relaxation, guide: Relaxation, spare: Floats) -> Floats:
        """For each journey that only the relaxed plan has: what this plan wastes on its party and its flights."""
        travellers, legs, size = self._travellers, self._legs, len(plan)
        idle = np.where(np.isfinite(spare), spare, 0) * -relaxation.duals
        dear = np.maximum(0, relaxation.reduced_costs) * plan * self._is_journey
        on_flights = self._by_flight(idle) + np.bincount(legs, dear[travellers], self._flights)
        of_parties = idle + np.bincount(self._cohorts, dear, len(idle))
        waste = np.maximum(0, of_parties[self._cohorts] + np.bincount(travellers, on_flights[legs], size))
        waste *= (is_lacking := self._is_journey & (guide.point > plan + WHOLE))
        seeds: Floats = waste + is_lacking * (1e-9 + 0.05 * waste.sum() / max(1, is_lacking.sum())) + 1e-15
        return seeds

    def _ruin(self, plan: Floats, seeds: Floats, price: Floats, size: int) -> Mask:
        """Some flights: those of a seed, and those that cheap changes link to them."""
        travellers, legs, random = self._travellers, self._legs, self._random
        journeys_on, chances = np.bincount(legs[plan[travellers] > 0], minlength=self._flights), seeds.cumsum()
        is_ruined = np.zeros(self._flights, bool)
        for turn in range(size):
            if turn and random.random() > SEEDING:
                is_ruined[self._linked(is_ruined, plan, price)] = True
            else:
                is_ruined[legs[travellers == chances.searchsorted(random.random() * chances[-1])]] = True
            if journeys_on[is_ruined].sum() >= size:
                break
        return is_ruined

    def _linked(self, is_ruined: Mask, plan: Floats, price: Floats) -> Ints:
        """The flights of a cheap journey that would come aboard or leave, and those that its party has now."""
        travellers, legs, random = self._travellers, self._legs, self._random
        near: Ints = travellers[is_ruined[legs]]
        if random.random() < 0.5:
            near = np.flatnonzero(np.isin(self._cohorts, self._cohorts[near[plan[near] > 0]]) & self._is_journey)
        near = near[plan[near] == 0]
        if not len(near):
            return np.zeros(0, np.int64)
        cheapest = near[np.argsort(price[near], kind="stable")[:30]]
        journey = random.choice(cheapest.tolist())
        own = np.flatnonzero((self._cohorts == self._cohorts[journey]) & (plan > 0) & self._is_journey).tolist()
        flights: Ints = legs[np.isin(travellers, [journey, *random.sample(own, min(1, len(own)))])]
        return flights
