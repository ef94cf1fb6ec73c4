"""The only module that talks to HiGHS."""

import math
import time
from dataclasses import dataclass

import numpy as np
from highspy import Highs, HighsModelStatus, MatrixFormat, ObjSense, SolutionStatus

from scenarios.airline.solver.program import Floats, Ints, Program

SIMPLEX_ITERATIONS = 2_000_000
STEEPEST_EDGE = 2
PRIMAL_SIMPLEX = 4


class OutOfTimeError(Exception):
    pass


@dataclass(frozen=True)
class SolverClock:
    ends: float = math.inf  # On `time.monotonic`.

    def left(self) -> float:
        if (seconds := self.ends - time.monotonic()) <= 0:
            raise OutOfTimeError
        return seconds

    def share(self, fraction: float) -> "SolverClock":
        """A clock that ends when this fraction of the time left is used."""
        now = time.monotonic()
        return SolverClock(now + (self.ends - now) * min(1.0, fraction))


class HighsModel:
    """A programme loaded into HiGHS. Values and limits of measures include the programme's base."""

    def __init__(self, program: Program, clock: SolverClock, iterations: int = SIMPLEX_ITERATIONS) -> None:
        """`iterations` bounds all calls of `relax` together."""
        self._program, self._clock, self._iterations_left = program, clock, iterations
        self._every = np.arange(len(program.upper), dtype=np.int32)
        self._base = 0.0
        self._highs = Highs()  # type: ignore[no-untyped-call]
        self._set(output_flag=False, threads=1, presolve="off")
        # These programmes are so degenerate that the cheaper pricing rules, which HiGHS may switch to, stall.
        self._set(simplex_dual_edge_weight_strategy=STEEPEST_EDGE)
        width, zeros = len(program.upper), np.zeros(len(program.upper))
        self._highs.passModel(
            width,
            len(program.row_upper),
            len(program.rows),
            int(MatrixFormat.kColwise),
            int(ObjSense.kMinimize),
            0.0,
            zeros,
            zeros,
            program.upper,
            program.row_lower,
            program.row_upper,
            np.searchsorted(program.columns, self._every).astype(np.int32),
            program.rows.astype(np.int32),
            program.values,
            np.zeros(width, np.int32),
        )

    @property
    def width(self) -> int:
        """The programme's columns, then one for the excess over each fined limit."""
        return self._highs.getNumCol()

    def aim(self, measure: int) -> None:
        self._highs.changeColsCost(len(self._every), self._every, self._program.costs[measure])
        self._base = float(self._program.base[measure])

    def warm_up(self, costs: Floats) -> None:
        """Move to the optimum of other costs, and from now on improve on that point instead of starting afresh."""
        self._highs.changeColsCost(len(self._every), self._every, costs)
        self.relax()
        self._set(simplex_strategy=PRIMAL_SIMPLEX)

    def limit(self, measure: int, most: float, fine: float | None = None) -> None:
        """Keep a measure at or below `most`; or, given a `fine`, charge that for each unit above."""
        costs = self._program.costs[measure]
        if not len(used := np.flatnonzero(costs).astype(np.int32)):
            return
        self._highs.addRow(-np.inf, float(most - self._program.base[measure]), len(used), used, costs[used])
        if fine is not None:
            self._highs.addCol(fine, 0, np.inf, 1, np.array([self._highs.getNumRow() - 1], np.int32), -np.ones(1))

    def confine(self, columns: Ints, lower: Floats, upper: Floats) -> None:
        self._highs.changeColsBounds(len(columns), columns.astype(np.int32), lower[columns], upper[columns])

    def relax(self) -> float:
        """The optimum in fractions, or infinity if none is found."""
        if self._iterations_left <= 0:
            return math.inf
        self._set(simplex_iteration_limit=self._iterations_left)
        if (status := self._run()) in (HighsModelStatus.kUnknown, HighsModelStatus.kSolveError):
            self._highs.clearSolver()  # Numerical trouble comes from the basis that earlier runs left.
            status = self._run()
        self._iterations_left -= 1 + max(0, int(self._highs.getInfoValue("simplex_iteration_count")[1]))
        if status == HighsModelStatus.kTimeLimit:
            raise OutOfTimeError
        return self._base + self._highs.getObjectiveValue() if status == HighsModelStatus.kOptimal else math.inf

    def point(self) -> Floats:
        return np.array(self._highs.getSolution().col_value)

    def reduced_costs(self) -> Floats:
        return np.array(self._highs.getSolution().col_dual)

    def branch(self, nodes: int, slack: float, below: float) -> tuple[Floats | None, float]:
        """Look for a whole plan `below` a value, to within `slack` of the best. Returns it and a lower bound."""
        highs, width = self._highs, len(self._every)
        highs.changeColsIntegrality(width, self._every, np.ones(width, np.uint8))
        self._set(presolve="on", mip_max_nodes=nodes, mip_rel_gap=0.0, mip_abs_gap=slack + 0.99)
        self._set(mip_heuristic_run_feasibility_jump=False)  # Its fixed cost exceeds that of most searches here.
        self._set(objective_bound=below - self._base - 0.5)
        status = self._run()
        if status == HighsModelStatus.kInfeasible:
            return None, below
        info = highs.getInfo()
        has_plan = info.primal_solution_status == SolutionStatus.kSolutionStatusFeasible
        is_sound = status in (HighsModelStatus.kOptimal, HighsModelStatus.kSolutionLimit, HighsModelStatus.kTimeLimit)
        bound = min(below, self._base + info.mip_dual_bound) if is_sound else -math.inf
        return np.rint(self.point()) if has_plan else None, bound

    def _run(self) -> HighsModelStatus:
        if self._clock.ends < math.inf:
            # HiGHS holds the limit against the time of all its runs together.
            self._set(time_limit=self._highs.getRunTime() + self._clock.left())
        self._highs.run()
        return self._highs.getModelStatus()

    def _set(self, **options: bool | float | str) -> None:
        for name, value in options.items():
            self._highs.setOptionValue(name, value)
