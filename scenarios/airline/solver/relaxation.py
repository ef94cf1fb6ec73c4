"""Lower bounds from the linear relaxation, one measure after another."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scenarios.airline.domain.measures import INCONVENIENCE, UNSEATED
from scenarios.airline.solver.highs import HighsModel, SolverClock
from scenarios.airline.solver.program import Floats, Program, Score

NOISE = 1e-3  # Far above the error of a linear programme's value, and always allowed for on the safe side.
WHOLE = 1e-6  # A column this close to a whole number is one.
PROHIBITIVE = 1e12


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
        columns, rows, values = self.program.balances
        is_wanted = np.bincount(rows, upper[columns] * (values > 0), len(self.program.row_upper)) > 0
        upper[columns[~is_wanted[rows]]] = 0
        return upper


def relax(program: Program, settled: Score, clock: SolverClock) -> Iterator[Relaxation]:
    """A relaxation for each measure. Each supposes that the earlier ones are as `settled`, or else at their bounds."""
    engine = HighsModel(program, clock)
    lower = point = zeros = np.zeros(len(program.upper))
    upper = program.upper
    limits: Score = ()
    for measure, costs in enumerate(program.costs):
        if not costs.any() and measure < len(program.costs) - 1:
            relaxation = Relaxation(program, limits, float(program.base[measure]), point, zeros, lower, upper)
        else:
            if measure == len(program.costs) + UNSEATED:
                # Countless plans seat equally many, and the simplex wanders among them unless their ties are broken.
                inconvenience = program.costs[INCONVENIENCE]
                engine.warm_up(costs + inconvenience / (1 + 2 * abs(inconvenience).max()))
            engine.aim(measure)
            if (value := engine.relax()) == math.inf:
                return
            point = engine.point()
            reduced_costs = _pass_on(program, engine.reduced_costs(), point, upper)
            relaxation = Relaxation(program, limits, value, point, reduced_costs, lower, upper)
        yield relaxation
        limits = (*limits, settled[measure] if measure < len(settled) else relaxation.bound)
        if costs.any() and measure < len(program.costs) - 1:
            lower, upper = relaxation.box(limits[-1])
            engine.confine(np.flatnonzero((lower > relaxation.lower) | (upper < relaxation.upper)), lower, upper)
            engine.limit(measure, max(limits[-1], relaxation.value))  # Allowing for noise may round the value down.


def _pass_on(program: Program, reduced_costs: Floats, point: Floats, upper: Floats) -> Floats:
    """Equally valid reduced costs, in which a route through an empty pool bears the cost of the pool's best cabin.

    Otherwise many dear routes look free, and none of them could be ruled out.
    """
    columns, rows, values = program.balances
    supplies = (values < 0) & (upper[columns] > 0)
    rows_supplied = np.bincount(columns[supplies], minlength=len(point))[columns[supplies]]
    least = np.full(len(program.row_upper), PROHIBITIVE)
    np.minimum.at(least, rows[supplies], np.maximum(0, reduced_costs[columns[supplies]]) / rows_supplied)
    least[rows[point[columns] > 0]] = 0
    return reduced_costs + np.bincount(columns, least[rows] * values, len(point))
