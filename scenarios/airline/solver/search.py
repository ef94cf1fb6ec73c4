"""The search for one programme's best plan: relax for bounds, dive for a plan, and branch only where they differ."""

from collections.abc import Iterator

import numpy as np

from scenarios.airline.domain.measures import INCONVENIENCE
from scenarios.airline.solver.dive import dive
from scenarios.airline.solver.highs import HighsModel, SolverClock
from scenarios.airline.solver.program import Floats, Program, Score
from scenarios.airline.solver.relaxation import WHOLE, Relaxation, relax, round_up

NEARBY_NODES = 50
BREADTHS = (1, 4, 16)


class Search:
    """Holds the best plan so far and its lower bounds, both valid whenever the clock interrupts."""

    def __init__(self, program: Program, standing: Score, ideal: Score) -> None:
        self.program = program
        self.score = standing
        self.plan: Floats | None = None  # Until one beats the standing plan.
        # Each holds given the measures before it: at their score if `_settled`, else at their bound.
        self.bounds = list(ideal)
        self._settled = 0
        self._relaxations: list[Relaxation] = []
        self._dives = 0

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

    def explore(self, clock: SolverClock) -> None:
        if list(self.score) > self.bounds:
            self._relax_and_dive(clock)

    def _relax_and_dive(self, clock: SolverClock) -> None:
        """Bound every measure that is not settled, and try for one plan that meets all those bounds."""
        self._relaxations, self._dives = [], 0
        for relaxation in relax(self.program, self.score[: self._settled], clock):
            self._relaxations.append(relaxation)
            if (measure := len(relaxation.limits)) >= self._settled:
                self._raise_bound(measure, relaxation.bound)
        if self.open_measure is not None:
            self._dive(clock)

    def settle(self, measure: int, nodes: int, dives: int, clock: SolverClock) -> None:
        """Do what `nodes` allow for the open head count, then take it as it is."""
        self.improve(measure, 0, nodes, dives, clock)
        self._settled = measure + 1
        if self.score[measure] > self._relaxations[measure].bound:
            self.bounds[self._settled :] = [0] * (len(self.bounds) - self._settled)
            self._relax_and_dive(clock)

    def improve(self, measure: int, slack: int, nodes: int, dives: int, clock: SolverClock) -> None:
        """Bring the open measure within `slack` of its bound. With no `nodes`, only look near the plan."""

        def is_done() -> bool:
            return self.score[measure] - self.bounds[measure] <= slack

        while self._dives < dives and not is_done():
            self._dive(clock)
        relaxation = self._relaxations[measure]
        for lower, upper in self._neighbourhoods(BREADTHS if nodes else ()):
            if is_done():
                return
            # Too like the whole search to be worth doing first.
            if nodes and 2 * _count_free(lower, upper) > _count_free(*relaxation.box(self.score[measure] - slack - 1)):
                break
            self._branch(relaxation, lower, upper, slack, NEARBY_NODES, clock)
        if nodes and not is_done():
            bound = self._branch(relaxation, *relaxation.box(self.score[measure] - slack - 1), slack, nodes, clock)
            self._raise_bound(measure, round_up(max(bound, self.bounds[measure])))

    def _raise_bound(self, measure: int, bound: int) -> None:
        if bound > self.bounds[measure]:
            # The later bounds supposed the old one.
            self.bounds[measure:] = [bound] + [0] * (len(self.bounds) - measure - 1)

    def _dive(self, clock: SolverClock) -> None:
        self._offer(dive(self._relaxations[INCONVENIENCE], self._dives, clock))
        self._dives += 1

    def _neighbourhoods(self, breadths: tuple[int, ...]) -> Iterator[tuple[Floats, Floats]]:
        """Ever wider bounds on the columns, each around both the plan and the relaxed optimum."""
        relaxation = self._relaxations[INCONVENIENCE]
        lower, upper = np.floor(relaxation.point + WHOLE), np.ceil(relaxation.point - WHOLE)
        if self.plan is not None:
            lower, upper = np.minimum(self.plan, lower), np.maximum(self.plan, upper)
        may_grow = (upper > 0) | ((self.program.party_sizes == 0) & (relaxation.promising(0) > 0))
        yield np.maximum(0, lower - 1), np.minimum(self.program.upper, upper + may_grow)
        for breadth in breadths:
            upper = relaxation.promising(breadth)
            yield np.zeros(len(upper)), upper if self.plan is None else np.maximum(upper, self.plan)

    def _branch(
        self, relaxation: Relaxation, lower: Floats, upper: Floats, slack: int, nodes: int, clock: SolverClock
    ) -> float:
        """Look within these bounds for a plan that is better by more than `slack`. Returns a bound on all there."""
        measure = len(relaxation.limits)
        below = self.score[measure] - slack
        part = self.program.within(lower, upper)
        if not len(part.free):
            self._offer(lower)
            return min(below, self.score[measure])
        engine = HighsModel(part.program, clock)
        engine.aim(measure)
        for earlier, limit in enumerate(relaxation.limits):
            engine.limit(earlier, limit)
        plan, bound = engine.branch(nodes, slack, below)
        self._offer(None if plan is None else part.lift(plan))
        return bound

    def _offer(self, plan: Floats | None) -> None:
        # Checked in whole numbers, so that no tolerance of HiGHS can overfill a cabin.
        if plan is not None and self.program.allows(plan) and (score := self.program.score(plan)) < self.score:
            self.plan, self.score = plan, score


def _count_free(lower: Floats, upper: Floats) -> int:
    return int((lower < upper).sum())
