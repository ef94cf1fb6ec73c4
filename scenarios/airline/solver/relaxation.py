"""Lower bounds from the linear relaxation, one measure after another."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scenarios.airline.domain.measures import INCONVENIENCE, UNSEATED
from scenarios.airline.solver.highs import LinearProgram
from scenarios.airline.solver.meter import Meter
from scenarios.airline.solver.program import WHOLE, Floats, Program, Score

NOISE = 1e-3  # Far above the error of a linear programme's value, and always allowed for on the safe side.
MANY = 6_000  # Columns. A programme with more starts with none, and takes them in as they pay.


def round_up(bound: float) -> int:
    """Measures are whole numbers, so a fractional bound proves the next one."""
    return math.ceil(bound - NOISE)


@dataclass(frozen=True)
class Relaxation:
    """The optimum in fractions of one measure, given limits on the measures before it."""

    program: Program
    limits: Score
    value: float
    point: Floats
    reduced_costs: Floats
    duals: Floats
    lower: Floats
    upper: Floats

    @property
    def bound(self) -> int:
        return round_up(self.value)

    def box(self, most: float) -> tuple[Floats, Floats]:
        """Bounds on the columns that hold for every plan within the limits whose measure is at most `most`.

        Each step that a column takes away from the relaxed optimum adds at least its reduced cost.
        """
        steps = np.floor((max(0.0, most - self.value) + NOISE) / np.maximum(abs(self.reduced_costs), 1e-12))
        lower = np.where(self.reduced_costs < 0, np.maximum(self.lower, self.upper - steps), self.lower)
        upper = np.where(self.reduced_costs > 0, np.minimum(self.upper, self.lower + steps), self.upper)
        return lower, upper

    def promising(self, breadth: int) -> Floats:
        """Upper bounds that leave the journeys in use, `breadth` times as many cheap ones, and what those need."""
        is_journey, is_used = self.program.party_sizes > 0, self.point > WHOLE
        others = np.flatnonzero(is_journey & ~is_used & (self.upper > 0))
        cheapest_first = others[self.reduced_costs[others].round(3).argsort(kind="stable")]
        upper = self.upper.copy()
        upper[cheapest_first[breadth * (int(is_used.sum()) + 25) :]] = 0
        return self.program.without_idle_cabins(upper)


def relax(program: Program, settled: Score, meter: Meter) -> Iterator[Relaxation]:
    """A relaxation for each measure. Each supposes that the earlier ones are as `settled`, or else at their bounds."""
    limits: Score = ()
    point, is_small, is_warm = np.zeros(len(program.upper)), len(program.upper) <= MANY, False
    lp = LinearProgram(program, meter, None if is_small else np.zeros(0, np.int64))
    known = program.least_of_each() if is_small else []  # A point that meets one of these needs no solving.
    for measure, costs in enumerate(program.costs):
        is_last, value, prices = measure == len(program.costs) - 1, float(program.base[measure]), None
        is_broad = is_small or measure == len(program.costs) + UNSEATED or np.count_nonzero(costs) > MANY
        if costs.any() and is_broad and not (is_last or (is_small and is_warm)):
            # Countless plans serve equally many, and the simplex wanders among them unless their ties are broken.
            ties = program.weights[measure:] @ program.costs[measure:] / program.weights[UNSEATED]
            inconvenience = program.costs[INCONVENIENCE]
            lp.aim(ties if is_small else costs + inconvenience / (1 + 2 * abs(inconvenience).max()))
            if lp.solve() == math.inf:
                return
            lp.prefer_primal()
            point, is_warm = lp.point()[0], True
        if is_small and is_warm and not is_last and value + costs @ point <= known[measure] + WHOLE:
            value = known[measure]
        elif costs.any() or is_last:
            lp.aim(costs, program.base[measure])
            if (value := lp.solve()) == math.inf:
                return
            point, prices = lp.point()[0], lp.prices()
        reduced_costs, duals = prices or (np.zeros(len(point)), np.zeros(len(program.row_upper)))
        relaxation = Relaxation(program, limits, value, point, reduced_costs, duals, lp.lower.copy(), lp.upper.copy())
        yield relaxation
        limits = (*limits, settled[measure] if measure < len(settled) else relaxation.bound)
        if prices and not is_last:
            lower, upper = relaxation.box(limits[-1])
            tighter = np.flatnonzero((lower > relaxation.lower) | (upper < relaxation.upper))
            lp.confine(tighter, lower[tighter], upper[tighter])
        if costs.any() and not is_last:
            lp.limit(measure, max(limits[-1], relaxation.value))  # Allowing for noise may round the value down.
