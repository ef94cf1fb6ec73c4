import pytest

from scenarios.airline.domain.case import Flight, Network, Terms
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Rules
from scenarios.airline.domain.timetable import Timetable
from scenarios.airline.rulebooks.rulebook import built_in
from tests.scenarios.airline.brute_force import legal_routes, random_case, whole_problem


@pytest.mark.parametrize("seed", range(60))
def test_routes_are_all_the_legal_ones_with_seats_soonest_first(seed):
    problem = whole_problem(random_case(seed))
    for demand in problem.demands:
        routes = problem.timetable.routes(demand.trip)
        legal = [r for r in legal_routes(problem.timetable, demand.trip) if all(max(leg.free) > 0 for leg in r.legs)]
        assert len(routes) == len(legal) and set(routes) == set(legal)
        assert routes == sorted(routes, key=lambda route: (route.arrives, len(route.legs)))


@pytest.mark.timeout(20)
def test_a_dense_network_that_leads_nowhere_is_not_walked():
    def flight(origin, destination, hour):
        return Flight(
            f"{origin}-{destination}-{hour}", origin, destination, 60 * hour, 60 * hour + 10, 0, 0, (0, 0, 0, 9)
        )

    towns = [f"T{number}" for number in range(20)]
    mesh = [flight(a, b, hour) for a in towns for b in towns if a != b for hour in range(1, 13)]
    missed = [flight(town, "END", 0) for town in towns]
    timetable = Timetable([*mesh, *missed], Rules(Terms("mesh", now=0, max_legs=5), built_in("us"), Network()))
    routes = timetable.routes(Trip(1, "Y", "T0", "END", ready=0, due=0, latest=2_000, waits_from=0))
    assert [route.legs for route in routes] == [(missed[0],)]
