"""Plans as journeys: what they score, who gets which, and a stopgap for when the search has no time."""

from collections import Counter
from collections.abc import Sequence

from scenarios.airline.domain.case import Journey
from scenarios.airline.ledger import names
from scenarios.airline.ledger.seats import Spare
from scenarios.airline.solver.components import Component, TripGroup
from scenarios.airline.solver.problem import Problem
from scenarios.airline.solver.program import Score

Allotment = list[Counter[Journey | None]]  # For each of a component's cohorts, how many parties have each journey.


def journey_score(problem: Problem, cohort: TripGroup, journey: Journey | None) -> Score:
    route, promised = (problem.timetable.route(cohort.trip, each) for each in (journey, cohort.promised))
    is_moved = journey != cohort.promised and problem.scoring.is_moved(cohort.trip, promised, route)
    return problem.scoring.score(cohort.trip, journey, route, is_moved=is_moved)


def total_score(problem: Problem, component: Component, allotment: Allotment) -> Score:
    shares = [(0,) * len(problem.scoring.names)]
    for cohort, held in zip(component.cohorts, allotment, strict=True):
        for journey, count in held.items():
            shares += [journey_score(problem, cohort, journey)] * count
    return tuple(map(sum, zip(*shares, strict=True)))


def standing_allotment(problem: Problem, component: Component) -> Allotment:
    return [
        Counter([journey for index in cohort.demands for journey in problem.demands[index].standing])
        for cohort in component.cohorts
    ]


def deal(problem: Problem, cohort: TripGroup, allotted: Counter[Journey | None]) -> dict[int, Sequence[Journey | None]]:
    """Share out a cohort's journeys among its demands, so that as many parties as possible keep what they have."""
    left = dict(allotted)
    dealt: dict[int, list[Journey | None]] = {}
    changing = []
    for index in cohort.demands:
        dealt[index] = list(problem.demands[index].standing)
        for party, journey in enumerate(dealt[index]):
            if left.get(journey):
                left[journey] -= 1
            else:
                changing.append((index, party))
    unclaimed = [journey for journey, count in left.items() for _ in range(count)]
    for (index, party), journey in zip(changing, unclaimed, strict=True):
        dealt[index][party] = journey
    return dict(dealt)


def top_up(problem: Problem, component: Component, allotment: Allotment) -> None:
    """Give the unseated, in class order, the soonest of the seats that the standing plan leaves free."""
    rulebook = problem.timetable.rules.rulebook
    grounded = {extra.flight.id for extra in component.extras} - {staffing.flight for staffing in problem.staffed}

    def seats(resource: str) -> int:
        seat = names.seat_named(resource)
        return 0 if seat[0] in grounded else problem.seats.get(seat, 0)

    spare, held_by = Spare(seats, rulebook.costs), dict(zip(component.cohorts, allotment, strict=True))
    for cohort, held in held_by.items():
        for journey, count in held.items():
            spare.take(journey, count * cohort.trip.passengers)
    for cohort in sorted(held_by, key=lambda cohort: (len(cohort.earlier), rulebook.rank(cohort.trip.category))):
        held = held_by[cohort]
        for route in () if any(held_by[earlier][None] for earlier in cohort.earlier) else cohort.menu.routes:
            while held[None] and (journey := spare.fit(cohort.trip, route.legs)) is not None:
                held[None] -= 1
                held[journey] += 1
                spare.take(journey, cohort.trip.passengers)
