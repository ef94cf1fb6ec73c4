"""Turns a relaxed optimum into a whole plan, by rounding one column at a time and solving again."""

import math

import numpy as np

from scenarios.airline.domain.measures import INCONVENIENCE
from scenarios.airline.solver.highs import HighsModel, SolverClock
from scenarios.airline.solver.program import Floats, Ints, Program, Score
from scenarios.airline.solver.relaxation import WHOLE, Relaxation

BREADTH = 4  # Unused journeys that a dive may turn to, for each one in use.
ITERATIONS_PER_ROW = 3  # What the first dive gets on top of RETRY_ITERATIONS.
RETRY_ITERATIONS = 3_000  # On a large programme, a search near the plan costs less than another dive.
HARMLESS = 2e-5  # A rounding that adds less than this share of the inconvenience is taken without comparing.
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2  # The fractions of its multiples are evenly scattered.


def dive(relaxation: Relaxation, attempt: int, clock: SolverClock) -> Floats | None:
    """A plan near the relaxed optimum of inconvenience.

    The first attempt may exceed the relaxation's limits. Later ones take other turns, and give up instead.
    """
    if not len(_fractional(relaxation.point)):
        return np.rint(relaxation.point)
    part = relaxation.program.within(relaxation.lower, relaxation.promising(BREADTH * (1 + attempt)))
    if attempt and len(part.program.row_upper) > RETRY_ITERATIONS:
        return None
    iterations = RETRY_ITERATIONS + (0 if attempt else ITERATIONS_PER_ROW * len(part.program.row_upper))
    engine = HighsModel(part.program, clock, iterations)
    plan = _Dive(part.program, engine, relaxation.limits, HARMLESS * relaxation.value).run(attempt)
    return None if plan is None else part.lift(plan)


def _fractional(point: Floats) -> Ints:
    return np.flatnonzero(abs(point - np.rint(point)) > WHOLE)


class _Dive:
    def __init__(self, program: Program, engine: HighsModel, limits: Score, harmless: float) -> None:
        self._width, self._harmless = len(program.upper), harmless
        self._engine = engine
        self._rounded: list[int] = []
        self._engine.aim(INCONVENIENCE)
        # With fines in place of hard limits, an unlucky rounding leads to a worse plan and not to a dead end.
        fine = 10 * max(1.0, abs(program.costs[INCONVENIENCE]).max())
        for measure in reversed(range(len(limits))):
            self._engine.limit(measure, limits[measure], fine)
            fine *= 3
        self._upper = np.append(program.upper, np.full(self._engine.width - self._width, np.inf))
        self._lower = np.zeros(len(self._upper))
        # As in packing a trunk, the bulky things go first: extras, then the cabins of large parties, then routes.
        largest_cell = np.zeros(self._width)
        np.maximum.at(largest_cell, program.columns, abs(program.values))
        self._bulk = 10 * largest_cell + program.party_sizes

    def run(self, attempt: int) -> Floats | None:
        value = self._engine.relax()
        while value < math.inf:
            point = self._engine.point()
            if not len(columns := _fractional(point)):
                return np.rint(point[: self._width])
            if columns[-1] < self._width:
                preference = (point[columns] + columns * attempt * GOLDEN_RATIO) % 1
                column = columns[[(self._bulk[columns] + preference).argmax()]]
                value = self._round(column, point[column], value)
            elif attempt:
                break
            else:
                # Part of a passenger over a limit will be a whole one in the end, so the room may as well be used.
                excess = columns[-1:]
                value = self._confine(excess, np.ceil(point[excess]), self._upper[excess])
        return None

    def _round(self, column: Ints, fraction: Floats, value: float) -> float:
        """Round up if that is harmless, or else in the better direction."""
        up, down = (np.ceil(fraction), self._upper[column]), (self._lower[column], np.floor(fraction))
        self._rounded.append(column.item())
        raised = self._confine(column, *up)
        if raised <= value + self._harmless:
            return raised
        lowered = self._confine(column, *down)
        if raised < lowered:
            return self._confine(column, *up)
        # If neither fits, take back ever more of the latest roundings.
        count = 2
        while lowered == math.inf and self._rounded:
            latest = np.unique(self._rounded[-count:])
            del self._rounded[-count:]
            lowered, count = self._confine(latest, np.zeros(len(latest)), self._upper[latest]), 2 * count
        return lowered

    def _confine(self, columns: Ints, lower: Floats, upper: Floats) -> float:
        self._lower[columns], self._upper[columns] = lower, upper
        self._engine.confine(columns, self._lower, self._upper)
        return self._engine.relax()
