"""The only module that talks to HiGHS. Values and limits of measures include the programme's base."""

import math
from typing import Any

import numpy as np
from highspy import Highs, HighsModelStatus, SolutionStatus

from scenarios.airline.solver.meter import Meter
from scenarios.airline.solver.program import Floats, Ints, Program, Score

ITERATIONS_PER_RUN = 4_000  # Between runs the meter is read.
STEEPEST_EDGE = 2
CHOOSE_SIMPLEX = 0
ATTRACTIVE = -1e-7  # HiGHS's own tolerance for a reduced cost.
LEAST_PER_ROUND = 300


def _new_highs(**options: Any) -> Highs:
    highs = Highs()  # type: ignore[no-untyped-call]
    for name, value in {"output_flag": False, "threads": 1, **options}.items():
        highs.setOptionValue(name, value)
    return highs


def _run(highs: Highs, meter: Meter) -> HighsModelStatus:
    meter.spend()
    if meter.clock.ends < math.inf:  # HiGHS holds the limit against the time of all its runs together.
        highs.setOptionValue("time_limit", highs.getRunTime() + meter.clock.left())
    highs.run()
    return highs.getModelStatus()


def _int32(values: Any) -> Any:
    return np.asarray(values, np.int32)


class LinearProgram:
    """A programme in fractions. HiGHS holds only the columns that pricing has found to pay, and their rows.

    It has first a row for each head count, which a limit makes binding, and a column for the excess over each limit.
    """

    def __init__(self, program: Program, meter: Meter, first: Ints | None = None) -> None:
        self._program, self._meter, self._counts = program, meter, len(program.costs) - 1
        width, counts = len(program.upper), self._counts
        self.lower, self.upper = np.zeros(width), program.upper.copy()
        self._costs, self._base = np.zeros(width), 0.0
        self._loaded, self._place = np.zeros(0, np.int64), np.full(width, -1)
        self._rows, self._row_place = np.zeros(0, np.int64), np.full(len(program.row_upper), -1)
        self._work_per_iteration = 1.2e-5 * max(1, len(program.values) / max(1, width) - 1) ** 2  # Bases fill in.
        # These programmes are so degenerate that the cheaper pricing rules, which HiGHS may switch to, stall.
        self.highs = _new_highs(
            presolve="off",
            simplex_scale_strategy=0,
            simplex_dual_edge_weight_strategy=STEEPEST_EDGE,
            simplex_iteration_limit=ITERATIONS_PER_RUN,
        )
        self._add_rows(np.full(counts, -np.inf), np.full(counts, np.inf))
        zeros, each = np.zeros(counts), _int32(range(counts))
        self.highs.addCols(counts, zeros, zeros, zeros, counts, each, each, zeros - 1)
        self._load(np.arange(width) if first is None else np.union1d(first, program.indispensable))

    def aim(self, costs: Floats, base: float = 0) -> None:
        self._costs, self._base = costs, float(base)
        self.highs.changeColsCost(len(self._loaded), _int32(self._place[self._loaded]), costs[self._loaded])

    def prefer_primal(self) -> None:
        """From now on, improve on the present point where it is still feasible, instead of starting afresh."""
        self.highs.setOptionValue("simplex_strategy", CHOOSE_SIMPLEX)

    def limit(self, measure: int, most: float, fine: float | None = None) -> None:
        """Keep a head count at or below `most`; or, given a `fine`, charge that for each unit above."""
        self.highs.changeRowBounds(measure, -np.inf, float(most - self._program.base[measure]))
        if fine is not None:
            self.highs.changeColCost(measure, fine)
            self.highs.changeColBounds(measure, 0, np.inf)

    def concede(self, measure: int, excess: float) -> None:
        """Pays the fine for this much, used or not."""
        self.highs.changeColBounds(measure, excess, np.inf)

    def confine(self, columns: Ints, lower: Floats, upper: Floats) -> None:
        self.lower[columns], self.upper[columns] = lower, upper
        self._load(columns[lower > 0])
        loaded = columns[self._place[columns] >= 0]
        self.highs.changeColsBounds(len(loaded), _int32(self._place[loaded]), self.lower[loaded], self.upper[loaded])

    def solve(self, enough: float = -math.inf, rounds: float = math.inf) -> float:
        """The optimum, or infinity if there is none. Pricing stops at a value that is `enough`, or after `rounds`."""
        while enough < (value := self._solve_loaded()) < math.inf and rounds and len(self._loaded) < len(self.upper):
            if not len(entering := self._entering()):
                break
            self._load(entering)
            rounds -= 1
        if value == rounds == math.inf and len(self._loaded) < len(self.upper):
            self._load(np.arange(len(self.upper)))
            return self._solve_loaded()
        return value

    def point(self) -> tuple[Floats, Floats]:
        """The columns' values, and the excess over each limit."""
        values, point = np.array(self.highs.getSolution().col_value), np.zeros(len(self.upper))
        point[self._loaded] = values[self._counts :]
        return point, values[: self._counts]

    def reduced_costs(self, loaded: Ints) -> Floats:
        found = self.highs.getSolution().col_dual
        return np.array([found[place] for place in self._place[loaded].tolist()])

    def prices(self) -> tuple[Floats, Floats]:
        """The reduced cost of every column, and the dual of every row."""
        program, found = self._program, np.array(self.highs.getSolution().row_dual)
        duals = np.zeros(len(program.row_upper))
        duals[self._rows] = found[self._counts :]
        reduced = self._costs - np.bincount(program.columns, program.values * duals[program.rows], len(self.upper))
        for measure in np.flatnonzero(found[: self._counts]):
            reduced -= found[measure] * program.costs[measure]
        self._meter.spend(2e-8 * len(program.values))
        return program.with_cabin_prices(reduced, self.point()[0], self.upper), duals

    def _entering(self) -> Ints:
        """The most attractive columns, and at most two for a cohort, whose others would only compete with them."""
        program, reduced = self._program, self.prices()[0]
        found = np.flatnonzero(
            (reduced < ATTRACTIVE) & (self._place < 0) & (self.upper > 0) & (program.party_sizes > 0)
        )
        cohorts = program.rows[program.starts[found]]
        order = np.lexsort((reduced[found], cohorts))
        found, cohorts = found[order], cohorts[order]
        rank = np.arange(len(found)) - np.searchsorted(cohorts, cohorts)
        return found[rank < max(2, LEAST_PER_ROUND // max(1, int((rank == 0).sum())))]

    def _solve_loaded(self) -> float:
        is_fresh = False
        while True:
            status = _run(self.highs, self._meter)
            iterations = max(0, int(self.highs.getInfoValue("simplex_iteration_count")[1]))
            size = len(self._rows) + len(self._loaded)
            self._meter.spend(2e-4 + 1.5e-7 * size + iterations * self._work_per_iteration)
            if status in (HighsModelStatus.kUnknown, HighsModelStatus.kSolveError) and not is_fresh:
                self.highs.clearSolver()  # Numerical trouble comes from the basis that earlier runs left.
                is_fresh = True
            elif status not in (HighsModelStatus.kIterationLimit, HighsModelStatus.kTimeLimit):
                return self._base + self.highs.getObjectiveValue() if status == HighsModelStatus.kOptimal else math.inf

    def _load(self, columns: Ints) -> None:
        """With a journey come the cabins of its pools."""
        program = self._program
        if not len(columns := columns[self._place[columns] < 0]):
            return
        if len(columns) < len(self.upper):
            columns = program.with_cabins(columns)
            columns = columns[self._place[columns] < 0]
        owners, cells = program.cells_of(columns)
        new_rows = np.unique(program.rows[cells]) if len(self._rows) or len(columns) < len(self.upper) else None
        new_rows = np.arange(len(program.row_upper)) if new_rows is None else new_rows[self._row_place[new_rows] < 0]
        self._row_place[new_rows] = self.highs.getNumRow() + np.arange(len(new_rows))
        self._place[columns] = self.highs.getNumCol() + np.arange(len(columns))
        self._rows, self._loaded = np.append(self._rows, new_rows), np.append(self._loaded, columns)
        self._add_rows(program.row_lower[new_rows], program.row_upper[new_rows])
        counted = program.costs[: self._counts, columns]
        measures, counters = np.nonzero(counted)
        owners, rows = np.append(counters, owners), np.append(measures, self._row_place[program.rows[cells]])
        values, order = np.append(counted[measures, counters], program.values[cells]), owners.argsort(kind="stable")
        starts = _int32(np.searchsorted(owners[order], np.arange(len(columns))))
        bounds = self._costs[columns], self.lower[columns], self.upper[columns]
        self.highs.addCols(len(columns), *bounds, len(order), starts, _int32(rows[order]), values[order])

    def _add_rows(self, lower: Floats, upper: Floats) -> None:
        self.highs.addRows(len(lower), lower, upper, 0, _int32(np.zeros(len(lower))), _int32([]), np.zeros(0))


def branch(
    program: Program, meter: Meter, limits: Score, below: float, slack: float, nodes: int, *, is_nearby: bool = False
) -> tuple[Floats | None, float]:
    """Looks for a whole plan whose first measure without a limit is `below` a value, and within `slack` of the best.

    Returns it, and a lower bound.
    """
    width, measure, base = len(program.upper), len(limits), program.base[len(limits)]
    meter.spend(0.002 + 5e-5 * width)
    loaded = LinearProgram(program, meter)
    loaded.aim(program.costs[measure])
    for earlier, limit in enumerate(limits):
        loaded.limit(earlier, limit)
    highs = loaded.highs
    highs.resetOptions()
    options: dict[str, Any] = {"output_flag": False, "threads": 1, "mip_max_nodes": nodes, "mip_rel_gap": 0.0}
    options |= {"mip_abs_gap": slack + 0.99, "objective_bound": below - base - 0.5}
    options["mip_heuristic_run_feasibility_jump"] = False  # Its fixed cost exceeds that of most searches here.
    if is_nearby:
        options |= {"mip_detect_symmetry": False, "mip_pscost_minreliable": 0, "mip_allow_restart": False}
    for name, value in options.items():
        highs.setOptionValue(name, value)
    highs.changeColsIntegrality(width, _int32(np.arange(width) + len(program.costs) - 1), np.ones(width, np.uint8))

    def read_meter(event: Any) -> None:
        """HiGHS asks at the same points of its search on any machine: after each round of cuts, and each node."""
        meter.work_done += 1e-3 + 6e-6 * width
        event.interrupt(meter.work_left < 0 or not meter.clock.left())

    highs.cbMipInterrupt.subscribe(read_meter)
    status = _run(highs, meter)
    highs.cbMipInterrupt.unsubscribe(read_meter)
    if status == HighsModelStatus.kInfeasible:
        return None, below
    info = highs.getInfo()
    has_plan = info.primal_solution_status == SolutionStatus.kSolutionStatusFeasible
    stops = HighsModelStatus.kSolutionLimit, HighsModelStatus.kTimeLimit, HighsModelStatus.kInterrupt
    bound = min(below, base + info.mip_dual_bound) if status in (HighsModelStatus.kOptimal, *stops) else -math.inf
    return np.rint(loaded.point()[0]) if has_plan else None, bound
