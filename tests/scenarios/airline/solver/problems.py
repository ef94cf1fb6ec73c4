"""Problems to test the solver on, and the check of its solutions."""

from collections import Counter
from dataclasses import replace
from random import Random

from scenarios.airline.domain.case import Booking, Case, Flight, Terms
from scenarios.airline.rulebooks.rulebook import built_in
from scenarios.airline.solver.problem import Problem, Solution
from tests.scenarios.airline.brute_force import (
    NOW,
    extras_of,
    is_new,
    legal_rosters,
    options,
    random_case,
    score_of,
    whole_problem,
)


def midway_problem(seed: int) -> Problem:
    """A random case with a random legal plan standing, and with promises, bars and extras that must fly."""
    random = Random(seed)
    problem = whole_problem(random_case(seed))
    roster = max(random.choices(list(legal_rosters(problem)), k=3), key=len)
    flying = [staffing.flight for staffing in roster]
    grounded = set(extras_of(problem)) - set(flying)
    free = {seat: count for seat, count in problem.seats.items() if seat[0] not in grounded}
    for demand in problem.demands:
        for seat in demand.trip.own:
            free[seat] -= demand.trip.passengers * len(demand.standing)
    demands = list(problem.demands)
    for place, demand in sorted(enumerate(problem.demands), key=lambda each: len(each[1].earlier)):
        size, own = demand.trip.passengers, demand.trip.own
        barred = frozenset(flight for flight in problem.timetable.flights if random.random() < 0.1)
        journeys = options(problem, replace(demand, barred=barred))
        if any(demands[earlier].standing == [None] for earlier in demand.earlier):
            journeys = journeys[:1]
        standing = []
        for _ in demand.standing:
            free.update({seat: free[seat] + size for seat in own})
            standing.append(random.choice([j for j in journeys if all(free.get(s, 0) >= size for s in j or ())]))
            free.update({seat: free[seat] - size for seat in standing[-1] or ()})
        promised = random.choice((None, standing[0], standing[0], random.choice(options(problem, demand))))
        promised = promised if is_new(demand, promised) else None
        demands[place] = replace(demand, standing=standing, promised=promised, barred=barred)
    must_fly = [flight for flight in flying if random.random() < 0.5]
    fixed = frozenset(flight for flight in must_fly if random.random() < 0.5)
    return replace(problem, demands=demands, staffed=roster, must_fly=frozenset(must_fly), fixed=fixed)


def shuttle_problem(seed: int, markets: int, flights: int, parties: int, sizes: tuple[int, ...]) -> Problem:
    """Independent nonstop markets, each short of seats. Without lone travellers they are hard to pack."""
    random = Random(seed)
    timetable, bookings = [], []
    for market in range(markets):
        for number in range(3 + flights):
            departs = NOW + (90 * number if number < 3 else random.randrange(60, 900, 5))
            free = (0, random.randint(0, 4), 0, random.randint(3, 2 * parties * sum(sizes) // len(sizes) // flights))
            status = "cancelled" if number < 3 else "scheduled"
            name = f"M{market}F{number}"
            timetable.append(Flight(name, "HUB", f"M{market}", departs, departs + 100, 0, 0, free, status))
        for number in range(parties):
            flight, cabin = f"M{market}F{random.randrange(3)}", random.choice("JYYY")
            deadline = NOW + random.randrange(200, 900) if random.random() < 0.25 else None
            bookings.append(
                Booking(f"M{market}B{number}", (flight,), (cabin,), random.choice(sizes), deadline=deadline)
            )
    return whole_problem(Case(Terms("shuttle", NOW), built_in("us"), tuple(timetable), tuple(bookings)))


def standing_solution(problem: Problem) -> Solution:
    return Solution([demand.standing for demand in problem.demands], problem.staffed, ())


def total(problem: Problem, solution: Solution) -> tuple[int, ...]:
    scores = [
        score_of(problem, demand, journey)
        for demand, journeys in zip(problem.demands, solution.journeys, strict=True)
        for journey in journeys
    ]
    return tuple(map(sum, zip((0,) * len(problem.scoring.names), *scores, strict=True)))


def checked_total(problem: Problem, solution: Solution) -> tuple[int, ...]:
    """The solution's score, once it is shown to break no hard rule."""
    timetable, taken = problem.timetable, Counter()
    for demand, journeys in zip(problem.demands, solution.journeys, strict=True):
        assert len(journeys) == len(demand.standing)
        for journey in journeys:
            taken.update(dict.fromkeys(journey or (), demand.trip.passengers))
            if is_new(demand, journey):
                assert journey is not None
                assert all(solution.journeys[earlier] != [None] for earlier in demand.earlier)
            if is_new(demand, journey) and journey != demand.promised:
                assert timetable.rules.journey_breach(demand.trip, timetable.route(demand.trip, journey)) is None
                assert demand.barred.isdisjoint(dict(journey))
    assert all(count <= problem.seats[seat] for seat, count in taken.items())
    needed = problem.must_fly | ({flight for flight, _ in taken} & set(extras_of(problem)))
    assert sorted(staffing.flight for staffing in solution.staffed) == sorted(needed)
    assert set(solution.staffed) in map(set, legal_rosters(problem))
    return total(problem, solution)
