import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace as changed

from scenarios.airline.solver import deadlines, dive, effort, model, relaxation, search
from scenarios.airline.solver.problem import Demand
from scenarios.airline.solver.solve import solve
from tests.scenarios.airline.brute_force import optimum, random_case, whole_problem
from tests.scenarios.airline.solver.problems import (
    checked_total,
    midway_problem,
    shuttle_problem,
    standing_solution,
    total,
)

PROVEN = [0] * 8
MIXED, NO_SINGLES = (1, 1, 1, 2, 2, 3, 4), (2, 2, 3, 4, 5)


def tight_problem(seed):
    return shuttle_problem(seed, markets=1, flights=3, parties=8, sizes=NO_SINGLES)


def large_problem():
    return shuttle_problem(1, markets=6, flights=10, parties=120, sizes=MIXED)


def run_python(code, **environment):
    root = Path(__file__).parents[4]
    return subprocess.check_output([sys.executable, "-c", code], cwd=root, env=os.environ | environment, text=True)


@pytest.mark.parametrize("seed", range(120))
def test_a_random_case_gets_the_optimum(seed):
    problem = whole_problem(random_case(seed))
    solution = solve(problem, thorough=seed % 2 == 0)
    assert checked_total(problem, solution) == optimum(problem)
    assert solution.gaps == PROVEN


@pytest.mark.parametrize("seed", range(120))
def test_promises_bars_and_committed_extras_get_the_optimum(seed):
    problem = midway_problem(seed)
    solution = solve(problem, thorough=seed % 2 == 0)
    assert checked_total(problem, solution) == optimum(problem)
    assert solution.gaps == PROVEN


@pytest.mark.slow
def test_branching_closes_the_gaps_that_the_relaxation_leaves(monkeypatch):
    searches, branch = [], search.branch
    monkeypatch.setattr(search, "branch", lambda *given, **named: searches.append(1) or branch(*given, **named))
    for problem in map(tight_problem, range(25)):
        solution = solve(problem)
        assert checked_total(problem, solution) == optimum(problem)
        assert solution.gaps == PROVEN
    assert len(searches) >= 10


@pytest.mark.parametrize("seed", range(40))
def test_the_proof_needs_no_luck_in_the_dive(seed, monkeypatch):
    monkeypatch.setattr(search, "dive", lambda *_: None)
    problem = midway_problem(seed) if seed % 2 else tight_problem(seed)
    solution = solve(problem)
    assert checked_total(problem, solution) == optimum(problem)
    assert solution.gaps == PROVEN


@pytest.mark.slow
def test_repairs_alone_take_a_rough_plan_to_the_same_head_counts(monkeypatch):
    problem = shuttle_problem(3, markets=1, flights=40, parties=150, sizes=MIXED)
    expected = checked_total(problem, solve(problem))
    monkeypatch.setattr(search, "dive", lambda relaxation, *_: 0 * relaxation.point)
    monkeypatch.setattr(search.Search, "_offer", offering_the_empty_plan_too(search.Search._offer))
    monkeypatch.setattr(search.Search, "_search", lambda *_: None)
    assert checked_total(problem, solve(problem))[:-1] == expected[:-1]


def offering_the_empty_plan_too(offer):
    def take(self, plan):
        self.plan = plan if self.plan is None else self.plan
        return offer(self, plan)

    return take


@pytest.mark.parametrize("seed", range(60))
def test_the_ways_of_large_problems_give_small_ones_their_optimum(seed, monkeypatch):
    monkeypatch.setattr(relaxation, "MANY", 0)
    monkeypatch.setattr(deadlines, "FEWEST_COHORTS", 1)
    monkeypatch.setattr(search, "SMALL", 0)
    monkeypatch.setattr(search, "FEW_COLUMNS", 0)
    monkeypatch.setattr(dive, "SHARE_OF_WORK", 0.3 * (seed % 3 > 0))
    problem = midway_problem(seed) if seed % 2 else whole_problem(random_case(seed))
    solution = solve(problem)
    assert checked_total(problem, solution) == optimum(problem)
    assert solution.gaps == PROVEN


@pytest.mark.parametrize("seed", range(10))
def test_parties_with_many_deadlines_share_columns_and_get_the_same_plan(seed, monkeypatch):
    problem, random = shuttle_problem(seed, markets=1, flights=6, parties=30, sizes=(1, 2)), Random(seed)
    arrivals = [flight.arrives for flight in problem.timetable.flights.values()]
    trips = (changed(each.trip, category="connection", weight=1, cabin="Y") for each in problem.demands)
    demands = [Demand(changed(trip, deadline=random.choice(arrivals)), [None]) for trip in trips for _ in range(3)]
    problem, chains, add_chain = replace(problem, demands=demands), [], model.add_chain
    monkeypatch.setattr(model, "add_chain", lambda *given: chains.append(1) or add_chain(*given))
    shared = checked_total(problem, solve(problem))
    monkeypatch.setattr(deadlines, "FEWEST_COHORTS", 1000)
    assert chains
    assert shared == checked_total(problem, solve(problem))


def test_a_search_that_runs_out_of_work_still_seats_people_and_says_what_is_unproven(monkeypatch):
    monkeypatch.setattr(effort.Effort, "allowance", lambda *_: 0.001)
    problem = large_problem()
    solution = solve(problem)
    assert checked_total(problem, solution) < total(problem, standing_solution(problem))
    assert solution.gaps != PROVEN
    assert solution == solve(large_problem())


def test_a_search_that_is_told_to_stop_gives_a_legal_plan():
    problem = large_problem()
    solution = solve(problem, should_stop=lambda: True)
    assert checked_total(problem, solution) < total(problem, standing_solution(problem))
    assert solution.gaps != PROVEN


@pytest.mark.slow
def test_a_program_that_has_used_highs_with_two_threads_keeps_the_proof():
    code = (
        "import highspy; own = highspy.Highs(); own.silent(); own.setOptionValue('threads', 2)\n"
        "own.addVar(0, 1); own.run()\n"
        "from tests.scenarios.airline.solver.test_solve import solve, tight_problem\n"
        "print(solve(tight_problem(0)).gaps)"
    )
    assert run_python(code) == f"{PROVEN}\n"


@pytest.mark.slow
def test_gaps_cover_the_distance_to_the_optimum_when_effort_runs_out(monkeypatch):
    monkeypatch.setattr(effort, "EXACT", effort.Effort(0, 0, (), small=0))
    monkeypatch.setattr(search.Search, "_repair", lambda *_: 0)
    unproven = 0
    for problem in map(tight_problem, range(25)):
        solution = solve(problem)
        unproven += solution.gaps != PROVEN
        for value, best, gap in zip(checked_total(problem, solution), optimum(problem), solution.gaps, strict=True):
            assert gap is None or value - best <= gap
    assert unproven >= 5


@pytest.mark.parametrize("seed", range(30))
def test_a_standing_plan_that_is_already_best_comes_back_unchanged(seed):
    problem = midway_problem(seed)
    best = solve(problem)
    demands = [replace(d, standing=held[::-1]) for d, held in zip(problem.demands, best.journeys, strict=True)]
    problem = replace(problem, demands=demands, staffed=best.staffed, crews=problem.crews[::-1])
    again = solve(problem)
    assert again.journeys == [demand.standing for demand in demands]
    assert set(again.staffed) == set(best.staffed)


def test_a_problem_without_parties_or_without_seats_is_solved():
    problem = tight_problem(0)
    assert solve(replace(problem, demands=[])).gaps == PROVEN
    solution = solve(replace(problem, seats={}))
    assert solution.journeys == [demand.standing for demand in problem.demands]
    assert solution.gaps == PROVEN


def test_a_large_problem_has_its_head_counts_proven_and_its_inconvenience_nearly():
    problem = large_problem()
    solution = solve(problem)
    assert solution.gaps[:-1] == PROVEN[:-1]
    assert solution.gaps[-1] <= 0.003 * checked_total(problem, solution)[-1]


def test_the_quick_search_serves_the_protected_as_well_as_the_thorough_one():
    problem = large_problem()
    assert checked_total(problem, solve(problem, thorough=False))[:5] == total(problem, solve(problem))[:5]


def test_threads_and_cores_do_not_change_the_solution(monkeypatch):
    problem = large_problem()
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    alone = solve(problem)
    monkeypatch.setattr(os, "cpu_count", lambda: 4)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(solve, [large_problem(), problem])) == [alone, alone]


@pytest.mark.slow
def test_the_hash_seed_does_not_change_the_solution():
    code = (
        "from scenarios.airline.solver.solve import solve\n"
        "from tests.scenarios.airline.solver.problems import midway_problem, shuttle_problem\n"
        "print([solve(midway_problem(seed)) for seed in range(20)], solve(shuttle_problem(0, 3, 8, 60, (1, 2, 3))))"
    )
    assert run_python(code, PYTHONHASHSEED="1") == run_python(code, PYTHONHASHSEED="2")


@pytest.mark.parametrize("seed", range(30))
def test_with_no_time_the_plan_is_legal_and_no_worse(seed):
    problem = midway_problem(seed)
    assert checked_total(problem, solve(problem, seconds=0)) <= total(problem, standing_solution(problem))


def test_a_time_limit_ends_a_long_search_with_seats_in_every_market():
    problem = shuttle_problem(2, markets=40, flights=20, parties=200, sizes=NO_SINGLES)
    started = time.process_time()
    solution = solve(problem, seconds=0.3)
    assert time.process_time() - started < 1.5 + 0.3 * effort.MOST_THREADS
    checked_total(problem, solution)
    assert None in solution.gaps
    served = {d.trip.destination for d, held in zip(problem.demands, solution.journeys, strict=True) if any(held)}
    assert len(served) == 40


def test_a_generous_time_limit_still_proves_the_optimum():
    problem = tight_problem(0)
    solution = solve(problem, seconds=60)
    assert checked_total(problem, solution) == optimum(problem)
    assert solution.gaps == PROVEN


def test_stating_a_problem_loads_no_numerical_library():
    code = "import sys, scenarios.airline.solver.problem; print({'numpy', 'highspy'} & set(sys.modules))"
    assert run_python(code) == "set()\n"
