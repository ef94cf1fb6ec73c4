"""The solver's entry point."""

import time
from collections.abc import Sequence

from scenarios.airline.domain.case import Journey
from scenarios.airline.solver.components import Component, split
from scenarios.airline.solver.effort import QUICK, THOROUGH, pursue
from scenarios.airline.solver.highs import SolverClock
from scenarios.airline.solver.model import Model
from scenarios.airline.solver.plans import deal, standing_allotment, top_up, total_score
from scenarios.airline.solver.problem import Problem, Solution, Staffing
from scenarios.airline.solver.search import Search


def solve(problem: Problem, *, thorough: bool = True, seconds: float | None = None) -> Solution:
    """The best legal plan by the rulebook's measures, and never one worse than the standing plan.

    Without `seconds`, effort is bounded by work, and the same problem always gets the same solution.
    """
    clock = SolverClock() if seconds is None else SolverClock(time.monotonic() + seconds)
    jobs = [_Job(problem, component, has_time_limit=seconds is not None) for component in split(problem)]
    searches = [job.search for job in jobs]
    pursue(searches, THOROUGH if thorough else QUICK, clock)

    journeys = [demand.standing for demand in problem.demands]
    staffed = [staffing for job in jobs for staffing in job.conclude(journeys)]
    gaps = _gaps(searches, len(problem.scoring.names))
    return Solution(journeys, staffed, gaps)


class _Job:
    """One component, from its standing plan to its share of the solution."""

    def __init__(self, problem: Problem, component: Component, has_time_limit: bool) -> None:
        self._problem, self._component = problem, component
        self._allotment = standing_allotment(problem, component)
        if has_time_limit:
            top_up(problem, component, self._allotment)
        self._model = Model(problem, component)
        standing = total_score(problem, component, self._allotment)
        self.search = Search(self._model.program, standing, self._model.ideal())

    def conclude(self, journeys: list[Sequence[Journey | None]]) -> list[Staffing]:
        """Write this component's journeys into the list, and return the extras that it needs."""
        problem, component = self._problem, self._component
        allotment, chosen = (self._allotment, []) if self.search.plan is None else self._model.read(self.search.plan)
        for cohort, allotted in zip(component.cohorts, allotment, strict=True):
            for index, dealt in deal(problem, cohort, allotted).items():
                journeys[index] = dealt
        if not component.extras:
            return []
        flown = {flight for allotted in allotment for journey in +allotted for flight, _ in journey or ()}
        needed = {extra.flight.id for extra in component.extras if extra.must_fly or extra.flight.id in flown}
        standing = [staffing for staffing in problem.staffed if staffing.flight in needed]
        return standing if len(standing) == len(needed) else [each for each in chosen if each.flight in needed]


def _gaps(searches: list[Search], measures: int) -> list[int | None]:
    """A bound supposes that the measures before it are optimal, so after the first gap only a zero is certain."""
    gaps: list[int | None] = []
    for measure in range(measures):
        if any(gaps) and any(search.score[measure] for search in searches):
            gaps.append(None)
        else:
            gaps.append(sum(max(0, search.score[measure] - search.bounds[measure]) for search in searches))
    return gaps
