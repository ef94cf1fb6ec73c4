"""The solver's entry point."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from scenarios.airline.domain.case import Journey
from scenarios.airline.domain.measures import INCONVENIENCE
from scenarios.airline.solver.components import Component, split
from scenarios.airline.solver.effort import QUICK, ROUGH, THOROUGH, Effort, pursue
from scenarios.airline.solver.head_start import HeadStart
from scenarios.airline.solver.meter import Meter, SolverClock
from scenarios.airline.solver.model import Model
from scenarios.airline.solver.plans import deal, standing_allotment, top_up, total_score
from scenarios.airline.solver.problem import Problem, Solution, Staffing
from scenarios.airline.solver.search import Finding, Search
from society.ledger.claims import Score
from society.ledger.holdings import total


def solve(
    problem: Problem,
    *,
    thorough: bool = True,
    seconds: float | None = None,
    should_stop: Callable[[], bool] = lambda: False,
    on_progress: Callable[[Score, Sequence[int | None]], None] = lambda score, gaps: None,
    afresh: bool = False,
    is_one_of_many: bool = False,
    solver: "Solver | None" = None,
) -> Solution:
    """The best legal plan by the rulebook's measures, and never one worse than the standing plan.

    Without `seconds`, effort is bounded by work, and the same problem always gets the same solution.
    With `afresh`, the standing plan is used only where the search finds none as good. `solver` has a head start.
    """
    clock = SolverClock(math.inf if seconds is None else time.monotonic() + seconds, should_stop)
    if solver is None:
        effort = THOROUGH if thorough else ROUGH if is_one_of_many else QUICK
        solver = Solver(problem, effort, afresh=afresh, is_timed=thorough and seconds is not None)
    solver.search(clock, on_progress)
    return solver.conclude(problem)


class Solver:
    """The searches for one problem. They touch nothing but their own arrays, so they can start early, elsewhere."""

    def __init__(self, problem: Problem, effort: Effort = THOROUGH, *, afresh: bool, is_timed: bool = False) -> None:
        self._start, self._effort = _emptied(problem) if afresh else problem, effort
        self._jobs = [_Job(self._start, component) for component in split(self._start)]
        self._searches, self._width = [job.search for job in self._jobs], len(problem.scoring.names)
        self._head_start: HeadStart | None = None
        for job in self._jobs:
            meter = job.search.meter
            meter.usual = effort.allowance(len(job.search.program.upper), job.parties)
            meter.most = math.inf if is_timed else meter.usual

    def start_searching(self) -> None:
        self._head_start = HeadStart(self._searches, self._effort)

    def search(self, clock: SolverClock, on_progress: Callable[[Score, Sequence[int | None]], None]) -> None:
        def tell_progress(findings: Sequence[Finding]) -> None:
            has_plans = all(each.plan is not None or list(each.score) <= each.bounds for each in findings)
            score = total((each.score for each in findings), self._width)
            on_progress(score, _gaps(findings, self._width) if has_plans else ())

        if self._head_start and (findings := self._head_start.findings(clock, tell_progress)):
            for search, finding in zip(self._searches, findings, strict=True):
                search.plan, search.score, search.bounds = finding
        else:
            pursue(self._searches, self._effort, clock, lambda: tell_progress([s.finding for s in self._searches]))

    def conclude(self, problem: Problem) -> Solution:
        """`problem` is the one that it began with, though the standing plan may have changed if it began afresh."""
        journeys = [demand.standing for demand in problem.demands]
        staffed = [staffing for job in self._jobs for staffing in job.conclude(problem, journeys)]
        return Solution(journeys, staffed, _gaps([search.finding for search in self._searches], self._width))


def _emptied(problem: Problem) -> Problem:
    demands = [replace(each, standing=[each.trip.own or None] * len(each.standing)) for each in problem.demands]
    return replace(problem, demands=demands, staffed=())


class _Job:
    """One component, from the plan that its search starts with to its share of the solution."""

    def __init__(self, start: Problem, component: Component) -> None:
        self._start, self._component = start, component
        self._model, self._allotment = Model(start, component), standing_allotment(start, component)
        self.parties = sum(cohort.parties for cohort in component.cohorts)
        standing = total_score(start, component, self._allotment)
        self.search = Search(self._model.program, standing, self._model.ideal(), Meter())

    def conclude(self, present: Problem, journeys: list[Sequence[Journey | None]]) -> list[Staffing]:
        """Write this component's journeys into the list, and return the extras that it needs."""
        problem, component, search = self._start, self._component, self.search
        allotment, chosen = (self._allotment, []) if search.plan is None else self._model.read(search.plan)
        if list(search.score) > search.bounds:
            standing = standing_allotment(present, component)
            if list(search.score[:INCONVENIENCE]) > search.bounds[:INCONVENIENCE]:
                top_up(present, component, standing)
            score = total_score(problem, component, standing)
            if score < search.score or (score == search.score and self._start is present):
                problem, allotment, search.score = present, standing, score
        if not all(cohort.menu.is_whole for cohort in component.cohorts):
            search.bounds = [0] * len(search.bounds)
        for cohort, allotted in zip(component.cohorts, allotment, strict=True):
            for index, dealt in deal(problem, cohort, allotted).items():
                journeys[index] = dealt
        if not component.extras:
            return []
        flown = {flight for allotted in allotment for journey in +allotted for flight, _ in journey or ()}
        needed = {extra.flight.id for extra in component.extras if extra.must_fly or extra.flight.id in flown}
        flying = [staffing for staffing in problem.staffed if staffing.flight in needed]
        return flying if len(flying) == len(needed) else [each for each in chosen if each.flight in needed]


def _gaps(searches: Sequence[Finding], measures: int) -> list[int | None]:
    """A bound supposes that the measures before it are optimal, so after the first gap only a zero is certain."""
    gaps: list[int | None] = []
    for measure in range(measures):
        if any(gaps) and any(search.score[measure] for search in searches):
            gaps.append(None)
        else:
            gaps.append(sum(max(0, search.score[measure] - search.bounds[measure]) for search in searches))
    return gaps
