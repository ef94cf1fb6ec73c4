"""Turns a relaxed optimum into a whole plan, by rounding some columns at a time and solving again."""

import math

import numpy as np

from scenarios.airline.domain.measures import INCONVENIENCE, MOVED, UNSEATED
from scenarios.airline.solver.highs import LinearProgram, branch
from scenarios.airline.solver.meter import Meter
from scenarios.airline.solver.program import WHOLE, Floats, Ints, Program, Score
from scenarios.airline.solver.relaxation import Relaxation

HARMLESS = 2e-3  # A rounding that adds less than this share of the inconvenience is taken without comparing.
PRICING_ROUNDS = 3  # For a rounding that does harm.
SHARE_OF_WORK = 0.3  # After that it rounds all at once: a rough plan can be repaired, and half of one cannot.
FEW_FRACTIONS = 24  # So few are rounded one by one.
GROWTH = 1.05
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2  # The fractions of its multiples are evenly scattered.


def dive(relaxation: Relaxation, attempt: int, meter: Meter, kept: Floats | None = None) -> Floats | None:
    """A plan near the relaxed optimum of inconvenience, with at least the columns `kept`.

    Each attempt takes other turns. It may exceed the relaxation's limits.
    """
    if kept is None and not len(_fractional(relaxation.point)):
        return np.rint(relaxation.point)
    lower = relaxation.lower if kept is None else np.maximum(relaxation.lower, kept)
    part = relaxation.program.within(lower, np.maximum(lower, relaxation.upper))
    if not len(part.free):
        return lower
    first = np.flatnonzero(relaxation.promising(1)[part.free])
    plan = _Dive(
        part.program,
        first,
        meter,
        relaxation.limits,
        HARMLESS * relaxation.value / max(100, len(_fractional(relaxation.point))),
    ).run(attempt)
    return None if plan is None else part.lift(plan)


def _fractional(point: Floats) -> Ints:
    used = np.flatnonzero(point)
    return used[abs(point[used] - np.rint(point[used])) > WHOLE]


class _Dive:
    def __init__(self, program: Program, first: Ints, meter: Meter, limits: Score, harmless: float) -> None:
        self._program, self._harmless = program, harmless
        self._meter, self._hurry_after = meter, meter.work_done + SHARE_OF_WORK * min(meter.work_left, meter.usual)
        self._lp = LinearProgram(program, meter, first)
        self._rounded: list[int] = []
        self._failed = np.zeros(len(program.upper), np.int64)  # 1 if rounding down has done harm, plus 2 if up has.
        self._lp.aim(program.costs[INCONVENIENCE], program.base[INCONVENIENCE])
        # With fines in place of hard limits, an unlucky rounding leads to a worse plan and not to a dead end.
        for measure, limit in enumerate(limits):
            self._lp.limit(measure, limit, program.weights[measure])
        self._most_harmless = max(harmless, program.weights[UNSEATED] / 200)
        # As in packing a trunk, what must go in comes first, and then the bulky: extras, the protected, large parties.
        self._bulk = 100 * program.party_sizes
        np.add.at(self._bulk, program.columns, abs(program.values))
        self._bulk[program.costs[:MOVED].any(axis=0)] += 1e6
        self._bulk[program.openers] += 2e6

    def run(self, attempt: int) -> Floats | None:
        value, batch = self._lp.solve(), 16
        while value < math.inf:
            point, excess = self._lp.point()
            if not len(columns := _fractional(point)):
                return np.rint(point)
            if len(over := _fractional(excess)):
                # Part of a passenger over a limit will be a whole one in the end, so the room may as well be used.
                self._lp.concede(over.item(0), math.ceil(excess[over[0]]))
                value = self._lp.solve(rounds=PRICING_ROUNDS)
                continue
            if self._meter.work_done > self._hurry_after:
                return self._round_all(point)
            preference = (point[columns] + columns * attempt * GOLDEN_RATIO) % 1
            columns = columns[np.argsort(-self._bulk[columns] - preference, kind="stable")]
            untried = columns[self._failed[columns] < 3]
            if (
                len(columns) > FEW_FRACTIONS
                and self._failed[columns[0]] < 3
                and len(chosen := self._apart(untried, batch)) > 1
            ):
                value, kept = self._round_together(chosen, point[chosen], value)
                batch = max(4, 2 * kept)
            else:
                value = self._round(columns[:1], point[columns[:1]], value)
        return None

    def _round_together(self, columns: Ints, values: Floats, value: float) -> tuple[float, int]:
        """Rounds each up, or else down, and takes back those that reduced costs blame. Also gives how many stay."""
        lp, failed = self._lp, self._failed[columns]
        is_up = failed < 2
        lower, upper, distance = lp.lower[columns], lp.upper[columns], abs(values % 1 - is_up)
        lp.confine(columns, np.where(is_up, np.ceil(values), lower), np.where(is_up, upper, np.floor(values)))
        stays = np.ones(len(columns), bool)
        while True:
            enough = value + self._harmless * stays.sum()
            if (reached := lp.solve(enough, 1)) <= enough or not stays.any():
                self._rounded += columns[stays].tolist()
                return reached, int(stays.sum())
            blame = stays * (abs(lp.reduced_costs(columns)) * distance if reached < math.inf else distance)
            too_much = self._harmless if reached < math.inf else np.median(blame[stays])
            too_much = self._harmless if reached < math.inf else np.median(blame[stays])
            harmful = stays & (blame >= min(blame.max(), too_much))
            self._failed[columns[harmful]] |= 1 + is_up[harmful]
            lp.confine(columns[harmful], lower[harmful], upper[harmful])
            stays &= ~harmful

    def _round_all(self, point: Floats) -> Floats | None:
        program, is_journey = self._program, self._program.party_sizes > 0
        upper = program.without_idle_cabins(np.where(is_journey, np.ceil(point - WHOLE), program.upper))
        for lower in (np.floor(point + WHOLE) * is_journey, 0 * point):  # Whole parties may not fit the cabins.
            part = program.within(lower, upper)
            slack = 2 * part.program.weights[UNSEATED]
            plan, _ = branch(part.program.summed_from(0), self._meter, (), math.inf, slack, 1, is_nearby=True)
            if plan is not None:
                return part.lift(plan)
        return None

    def _apart(self, columns: Ints, count: int) -> Ints:
        """The first few that share no row, so that one's rounding does not decide another's."""
        program, seen, chosen = self._program, set[int](), []
        for column in columns[: 3 * count].tolist():
            if seen.isdisjoint(rows := program.rows[program.starts[column] : program.starts[column + 1]].tolist()):
                seen.update(rows)
                chosen.append(column)
        return np.array(chosen[:count])

    def _round(self, column: Ints, fraction: Floats, value: float) -> float:
        """Round up if that is harmless, or else in the better direction."""
        up, down = (np.ceil(fraction), self._lp.upper[column]), (self._lp.lower[column], np.floor(fraction))
        self._rounded.append(column.item())
        enough = value + self._harmless
        if (raised := self._confine(column, *up, enough, 0)) <= enough:
            return raised
        lowered = self._confine(column, *down, enough, PRICING_ROUNDS)
        if min(raised, lowered) > enough:  # Where whole numbers cost this much, to be fussy only takes longer.
            self._harmless = min(GROWTH * self._harmless, self._most_harmless)
        if raised < lowered:
            return self._confine(column, *up, enough, PRICING_ROUNDS)
        # If neither fits, take back ever more of the latest roundings.
        count = 2
        while lowered == math.inf and self._rounded:
            latest = np.unique(self._rounded[-count:])
            del self._rounded[-count:]
            lowered, count = self._confine(latest, np.zeros(len(latest)), self._lp.upper[latest], enough, 1), 2 * count
        return lowered

    def _confine(self, columns: Ints, lower: Floats, upper: Floats, enough: float, rounds: int) -> float:
        self._lp.confine(columns, lower, upper)
        return self._lp.solve(enough, rounds)
