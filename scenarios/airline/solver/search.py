"""The search for one programme's best plan: relax for bounds, dive for a plan, and repair or branch if they differ."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from scenarios.airline.domain.measures import INCONVENIENCE, MOVED, UNSEATED
from scenarios.airline.solver.dive import SHARE_OF_WORK, dive
from scenarios.airline.solver.highs import branch
from scenarios.airline.solver.meter import Meter
from scenarios.airline.solver.program import Floats, Part, Program, Score
from scenarios.airline.solver.relaxation import Relaxation, relax, round_up
from scenarios.airline.solver.repair import Neighbourhoods

NEARBY_NODES = 50
FEW_COLUMNS = 400  # Branching on so few costs no more than a few repairs.
FEW_FOR_THE_PROTECTED = 5_000  # They seldom compete with each other, so their search is quicker.
CHEAP_DIVE = 0.03  # In work. It is less than that of a few repairs.
SMALL = 1_000  # Columns.
WORK_PER_COLUMN = 3e-4  # What a search of every column may take at its first node, where nothing can stop it.
REPAIR_SIZES = (12, 50, 120)  # In journeys.
FRUITLESS_REPAIRS = 6  # In a row, before the next size is tried.
COLUMNS_PER_FURTHER_REPAIR = 6_000  # A large programme has more places to try, and may be too large to search.
REPAIR_GAP = 0.002  # Of what an unseated passenger weighs.


class Finding(NamedTuple):
    plan: Floats | None
    score: Score
    bounds: list[int]


class Search:
    """Holds the best plan so far and its lower bounds, both valid whenever the meter interrupts."""

    def __init__(self, program: Program, standing: Score, ideal: Score, meter: Meter) -> None:
        self.program, self.meter = program, meter
        self.score = standing
        self.plan: Floats | None = None  # None while the score is that of the standing plan.
        # Each holds given the measures before it: at their score if `_settled`, else at their bound.
        self.bounds = list(ideal)
        self._settled = 0
        self._relaxations: list[Relaxation] = []
        self._dives, self._dive_work = 0, 0.0

    @property
    def finding(self) -> Finding:
        return Finding(self.plan, self.score, list(self.bounds))

    @property
    def open_measure(self) -> int | None:
        """The first measure on which more work could gain something."""
        if len(self._relaxations) < len(self.score):
            return None
        return next((m for m in range(self._settled, len(self.score)) if self.score[m] > self.bounds[m]), None)

    @property
    def excess(self) -> int:
        """How far the inconvenience may be above its optimum, once the head counts are settled."""
        is_open = self.open_measure == len(self.score) - 1
        return self.score[INCONVENIENCE] - self.bounds[INCONVENIENCE] if is_open else 0

    def explore(self) -> None:
        if list(self.score) > self.bounds:
            self._relax()
            if self.open_measure is not None:
                self._dive()
            if self.open_measure is None or self.excess:  # Only the last will be needed, and they are large.
                self._relaxations[:] = self._relaxations[-1:] * len(self._relaxations)

    def _relax(self) -> None:
        self._relaxations, self._dives = [], 0
        for relaxation in relax(self.program, self.score[: self._settled], self.meter):
            self._relaxations.append(relaxation)
            if (measure := len(relaxation.limits)) >= self._settled:
                self._raise_bound(measure, relaxation.bound)

    def settle(self, measure: int, nodes: int, dives: int) -> None:
        """Do what `nodes` allow for the open head count, then take it as it is."""
        is_wrecked = self.improve(measure, 0, nodes, dives)
        self._settled = measure + 1
        if self.score[measure] > self._relaxations[measure].bound:
            self.bounds[self._settled :] = [0] * (len(self.bounds) - self._settled)
            self._relax()
        if self.open_measure is not None and (is_wrecked or self.plan is None):
            self._dive(None if self.plan is None else self.plan * self.program.costs[:MOVED].any(axis=0))

    def improve(self, measure: int, slack: int, nodes: int, dives: int) -> bool:
        """Bring the open measure within `slack` of its bound. With no `nodes`, only look near the plan.

        True if the plan now comes from a search that paid no heed to the later measures.
        """

        def is_done() -> bool:
            return self.score[measure] - self.bounds[measure] <= slack

        while self._dives < dives and self._dive_work < CHEAP_DIVE and not is_done():
            self._dive()
        found: Floats | None = None
        is_searched, few = not nodes, FEW_FOR_THE_PROTECTED if measure < len(self.score) + MOVED else FEW_COLUMNS
        tries = FRUITLESS_REPAIRS + bool(nodes) * len(self.program.upper) // COLUMNS_PER_FURTHER_REPAIR
        for turn, size in enumerate((*REPAIR_SIZES, 0)):
            most = few * 2**turn if size else self.meter.work_left / WORK_PER_COLUMN
            if not (is_searched or is_done()) and len((part := self._all_that_could_gain(measure, slack)).free) <= most:
                found, is_searched = self._search(part, measure, slack, nodes), True
                if measure == len(self.score) - 1 or len(self.program.upper) <= SMALL:
                    break
            fruitless = 0
            while size and fruitless < tries and self.plan is not None and not is_done():
                fruitless = 0 if self._repair(measure, size) > slack // 50 else fruitless + 1
            if not nodes and turn:
                break
            # A dive finds long chains of exchanges that no repair sees.
            can_afford = self._dives < dives and self._dive_work < SHARE_OF_WORK * self.meter.work_left
            if nodes and can_afford and not is_done():
                self._dive()
        return self._offer(found)

    def _all_that_could_gain(self, measure: int, slack: int) -> Part:
        lower, upper = self._relaxations[measure].box(self.score[measure] - slack - 1)
        upper = np.maximum(lower, upper * self.program.bears_on(measure))
        return self.program.within(lower, np.maximum(lower, self.program.without_idle_cabins(upper)))

    def _search(self, part: Part, measure: int, slack: int, nodes: int) -> Floats | None:
        """Raises the measure's bound as far as it can, and gives any plan that is better by more than `slack`."""
        below, limits = self.score[measure] - slack, self._relaxations[measure].limits
        if len(part.free):
            plan, bound = branch(part.program, self.meter, limits, below, slack, nodes)
        else:
            plan, bound = np.zeros(0), min(below, part.program.base[measure])
        self._raise_bound(measure, round_up(max(bound, self.bounds[measure])))
        return None if plan is None else part.lift(plan)

    def _raise_bound(self, measure: int, bound: int) -> None:
        if bound > self.bounds[measure]:
            # The later bounds supposed the old one.
            self.bounds[measure:] = [bound] + [0] * (len(self.bounds) - measure - 1)

    def _dive(self, kept: Floats | None = None) -> None:
        before = self.meter.work_done
        plan = dive(self._relaxations[INCONVENIENCE], self._dives, self.meter, kept)
        if (
            not self._offer(plan)
            and self.plan is None
            and plan is not None
            and not self.excess
            and self.program.allows(plan)
        ):
            self.plan, self.score = (
                plan,
                self.program.score(plan),
            )  # Worse than the standing plan, but it can be repaired.
        self._dives, self._dive_work = self._dives + 1, self.meter.work_done - before

    def _repair(self, measure: int, size: int) -> int:
        """Gives what the measure has gained. The later measures count too, as far as their weights say."""
        assert self.plan is not None
        self.meter.spend(0.002 + 5e-8 * len(self.program.values))
        before, relaxations = self.score, self._relaxations
        part = self.program.within(*self._neighbourhoods.around(self.plan, relaxations[measure], relaxations[-1], size))
        if len(part.free):
            summed, weights = part.program.summed_from(measure), part.program.weights[measure:]
            slack = REPAIR_GAP * weights[UNSEATED] if len(weights) > 1 else 0
            below = float(weights @ before[measure:]) - slack
            plan, _ = branch(summed, self.meter, before[:measure], below, slack, NEARBY_NODES, is_nearby=True)
            self._offer(None if plan is None else part.lift(plan))
        return before[measure] - self.score[measure]

    @cached_property
    def _neighbourhoods(self) -> Neighbourhoods:
        return Neighbourhoods(self.program)

    def _offer(self, plan: Floats | None) -> bool:
        # Checked in whole numbers, so that no tolerance of HiGHS can overfill a cabin.
        if plan is not None and self.program.allows(plan) and (score := self.program.score(plan)) < self.score:
            self.plan, self.score = plan, score
            return True
        return False
