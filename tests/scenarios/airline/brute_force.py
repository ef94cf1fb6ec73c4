"""Small random cases with every rule in play, and their optimum found by trying everything."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, pairwise, permutations, product
from random import Random

from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS, DAY, Booking, Case, Crew, Flight, Gate, Hotel, Journey, Network, Terms
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route
from scenarios.airline.domain.timetable import Timetable
from scenarios.airline.ledger.facts import disruption_of
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.rulebooks.rulebook import built_in
from scenarios.airline.solver.allocation import problem_of
from scenarios.airline.solver.problem import Demand, Problem, Staffing
from society.ledger.holdings import Holdings, total
from society.log.keys import Keys

NOW = 20_000 * DAY + 14 * 60
AIRPORTS = ("AAA", "BBB", "CCC", "DDD")
ITINERARIES = (
    *("X1", "X1", "X2", "IN X2"),
    *("SLOW", "SLOW", "FULL", "FULL", "AWAY", "X1 BACK", "X1 LOST", "SLOW LOST", "IN TIGHT X3"),
)


def random_case(seed: int) -> Case:
    """Up to seven bookings whose displaced trips compete for a few seats, crews and gates."""
    random = Random(seed)
    rulebook = built_in(random.choice(("us", "eu261")))
    if random.random() < 0.3:
        rulebook = replace(rulebook, class_order=tuple(random.sample(rulebook.class_order, 4)))
    terms = Terms(
        f"random-{seed}",
        NOW,
        max_delay=random.choice((8, 24)) * 60,
        max_legs=random.choice((1, 2, 2, 3, 3)),
        max_connection=random.choice((3, 24)) * 60,
        notice=random.choice((0, 60, 180)),
    )
    flights = [_random_flight(random, f"F{number}", "scheduled") for number in range(random.randint(4, 7))]
    flights += [_random_flight(random, f"E{number}", "extra") for number in range(random.choice((0, 1, 2, 3)))]
    flights.append(_flight("HOME", "DDD-AAA", random.choice((1000, 1200)), 100, random.randint(0, 4)))
    bookings = [_random_booking(random, f"B{number}") for number in range(random.randint(3, 6))]
    bookings.append(replace(bookings[0], id="TWIN"))
    crews = [
        Crew(f"C{number}", "AAA", NOW + random.choice((-720, -400, 0, 0, 60)), 0, random.randint(0, 4))
        for number in range(random.randint(1, 3))
    ]
    gates = [
        Gate(f"G{number}", "AAA", NOW + random.choice((0, 0, 70)), NOW + random.choice((130, 400)))
        for number in range(random.randint(1, 2))
    ]
    hotels = (Hotel("H0", "AAA", random.randint(0, 3), 9_000),)
    links = [pair for pair in (("CCC", "DDD"), ("AAA", "BBB")) if random.random() < 0.4]
    ground = {a: {b: random.choice((40, 150))} for pair in links for a, b in (pair, pair[::-1])}
    network = Network({"BBB": 20} if random.random() < 0.3 else {}, ground)
    flights = (*_booked_flights(random), *flights)
    if random.random() < 0.4:
        barred = random.choice((["per_upgrade"], ["per_downgrade"], ["per_upgrade", "per_downgrade"]))
        costs = replace(rulebook.costs, **dict.fromkeys(barred, "forbidden"))
        weights = replace(rulebook.weights, by_cabin={"J": 2}, by_code={"VIP": 3})
        rulebook = replace(rulebook, costs=costs, weights=weights)
        bookings[1] = replace(bookings[1], codes=("VIP",))
    return Case(terms, rulebook, flights, tuple(bookings), tuple(crews), tuple(gates), hotels, network)


def _flight(name, route, leaves, minutes, seats=0, status="scheduled", delay=0, **more) -> Flight:
    departs = NOW + leaves + delay
    return Flight(name, *route.split("-"), departs, departs + minutes, 0, 0, (0, 0, 0, seats), status, delay, **more)


def _booked_flights(random: Random) -> tuple[Flight, ...]:
    inbound = random.choice((-90, 20, 40))
    return (
        _flight("X1", "AAA-DDD", random.choice((30, 30, 200)), 120, status="cancelled"),
        _flight("X2", "BBB-DDD", 200, 60, status="cancelled"),
        _flight("X3", "CCC-DDD", 260, 60, status="cancelled"),
        _flight("IN", "AAA-BBB", inbound, 100 - inbound, random.randint(-3, 1)),
        _flight("TIGHT", "BBB-CCC", 125, 60),
        _flight("SLOW", "AAA-DDD", 40, 100, random.randint(0, 1), delay=random.choice((100, 200, 400, 800))),
        _flight("FULL", "AAA-DDD", 90, 100, random.randint(-4, 0)),
        _flight("AWAY", "AAA-DDD", -60, 100, status="diverted", diverted_to=random.choice(("BBB", "CCC"))),
        _flight("BACK", "DDD-AAA", random.choice((420, 900)), 100),
        _flight("LOST", "DDD-AAA", 1100, 100, status="cancelled"),
    )


def _random_flight(random: Random, name: str, status: str) -> Flight:
    if status == "extra":
        start, end, departs = 0, random.choice((1, 3, 3)), NOW + random.randrange(80, 180, 20)
    else:
        start, end = random.choice(((0, 3), (0, 3), (0, 1), (1, 3), (1, 3), (1, 2), (2, 3), (0, 2), (1, 0)))
        departs = NOW + 140 * start + random.choice((0, 0, 0, 400, 900)) + random.randrange(20, 160, 5)
    free = (random.choice((0, 0, 0, 1)), random.choice((-1, 0, 0, 2, 3)), 0, random.randint(-1, 5))
    arrives, stops = departs + random.randrange(40, 100, 5), int(random.random() < 0.15)
    route, cost = (AIRPORTS[start], AIRPORTS[end]), random.choice((0, 0, 0, 300))
    return Flight(name, *route, departs, arrives, 0, 0, free, status, stops=stops, seat_cost=cost)


def _random_booking(random: Random, name: str) -> Booking:
    flights = tuple(random.choice(ITINERARIES).split())
    return Booking(
        name,
        flights,
        tuple(random.choice("JYYY") for _ in flights),
        passengers=random.choice((1, 1, 2, 2, 3, 4)),
        is_medical=random.random() < 0.15,
        is_minor=random.random() < 0.15,
        is_assisted=random.random() < 0.2,
        deadline=NOW + random.randrange(180, 600, 10) if random.random() < 0.3 else None,
        max_delay=240 if random.random() < 0.1 else None,
        tier=random.choice((0, 0, 1, 5)),
        is_volunteer=random.random() < 0.2,
        ready=NOW + 100 if random.random() < 0.1 else None,
    )


def world_of(case: Case) -> AirlineWorld:
    return AirlineWorld(disruption_of(case, Keys(bytes(32)))[0])


def whole_problem(case: Case) -> Problem:
    """Every party that could be moved, with nobody given anything yet."""
    world = world_of(case)
    return problem_of(world, Holdings(world), world.trips)[0]


def best_score(case: Case) -> tuple[int, ...]:
    """In the order of `case.rulebook.measures`. Every party is tried alone, so nothing rests on how they are merged."""
    world = world_of(case)
    places = {party: place for place, party in enumerate(world.trips)}
    demands = [
        Demand(trip, [trip.own or None], earlier=tuple(places[each] for each in world.earlier_trips.get(party, ())))
        for party, trip in world.trips.items()
    ]
    seats = {(f.id, c): free for f in world.flights.values() for c, free in zip(CABINS, f.free, strict=True)}
    return optimum(Problem(world.timetable, world.scoring, demands, seats, case.crews, case.gates))


def optimum(problem: Problem) -> tuple[int, ...]:
    flyable = {frozenset(staffing.flight for staffing in roster) for roster in legal_rosters(problem)}
    scores = (_optimum_with(problem, extras) for extras in flyable if not any(extras < more for more in flyable))
    # Some extras give no plan: a late party may depend on another one, once a person has given away its own seats.
    return min(score for score in scores if score is not None)


def legal_routes(timetable: Timetable, trip: Trip) -> list[Route]:
    rules, flights = timetable.rules, [flight for flight in timetable.flights.values() if flight.takes_passengers]
    routes = (
        rules.route(trip, legs)
        for count in range(max(rules.terms.max_legs, len(trip.long_booking)) + 1)
        for legs in permutations(flights, count)
        if all(first.destination == second.origin for first, second in pairwise(legs))
    )
    return [route for route in routes if not rules.journey_breach(trip, route)]


def options(problem: Problem, demand: Demand) -> list[Journey | None]:
    """Every journey that one of the demand's parties could have if it were alone, and having nothing."""
    costs, booked = problem.timetable.rules.rulebook.costs, CABINS.index(demand.trip.cabin)
    best = booked if costs.per_upgrade == "forbidden" else 0
    cabins = CABINS[best : booked + 1 if costs.per_downgrade == "forbidden" else None]
    journeys = [
        journey
        for route in legal_routes(problem.timetable, demand.trip)
        if demand.barred.isdisjoint([leg.id for leg in route.legs] or [""])
        for journey in product(*[[(leg.id, cabin) for cabin in cabins] for leg in route.legs])
    ]
    promised = [] if demand.promised is None else [demand.promised]
    return [
        journey
        for journey in dict.fromkeys([demand.trip.own or None, *promised, *journeys])
        if all(problem.seats.get(seat, 0) >= demand.trip.passengers for seat in journey or ())
    ]


def score_of(problem: Problem, demand: Demand, journey: Journey | None) -> tuple[int, ...]:
    route, promised = (problem.timetable.route(demand.trip, each) for each in (journey, demand.promised))
    is_moved = demand.promised not in (None, journey) and not (route and is_better(route, promised, demand.trip))
    return problem.scoring.score(demand.trip, journey, route, is_moved=is_moved)


def is_new(demand: Demand, journey: Journey | None) -> bool:
    return journey != (demand.trip.own or None)


def extras_of(problem: Problem) -> list[str]:
    return [flight.id for flight in problem.timetable.flights.values() if flight.status == "extra"]


def legal_rosters(problem: Problem) -> Iterator[list[Staffing]]:
    flights, rules = problem.timetable.flights, problem.timetable.rules
    choices = [
        [None] + [Staffing(extra, *pair) for pair in rules.legal_staffing(flights[extra], problem.crews, problem.gates)]
        for extra in extras_of(problem)
    ]
    kept = {staffing.flight: [staffing] for staffing in problem.staffed if staffing.flight in problem.fixed}
    choices = [kept.get(extra, each) for extra, each in zip(extras_of(problem), choices, strict=True)]
    for choice in product(*choices):
        roster = [staffing for staffing in choice if staffing]
        clashes = any(
            a.crew == b.crew or (a.gate == b.gate and rules.turns_overlap(flights[a.flight], flights[b.flight]))
            for a, b in combinations(roster, 2)
        )
        if not clashes and problem.must_fly <= {staffing.flight for staffing in roster}:
            yield roster


def _optimum_with(problem: Problem, flying: frozenset[str]) -> tuple[int, ...] | None:
    grounded, width = set(extras_of(problem)) - flying, len(problem.scoring.names)
    seats = [seat for seat, free in problem.seats.items() if free > 0 and seat[0] not in grounded]
    awaited = {earlier for demand in problem.demands for earlier in demand.earlier}
    parties = []
    for place, demand in sorted(enumerate(problem.demands), key=lambda each: len(each[1].earlier)):
        choices = [
            (
                journey,
                [demand.trip.passengers * (seat in (journey or ())) for seat in seats],
                score_of(problem, demand, journey),
            )
            for journey in options(problem, demand)
            if set(journey or ()) <= set(seats)
        ]
        parties += [(place, demand, choices)] * len(demand.standing)

    @cache
    def best_from(party: int, free: tuple[int, ...], unseated: frozenset[int]) -> tuple[int, ...] | None:
        if party == len(parties):
            return (0,) * width
        totals, (place, demand, choices) = [], parties[party]
        for journey, taken, score in choices:
            left = tuple(map(int.__sub__, free, taken))
            if min(left, default=0) >= 0 and not (is_new(demand, journey) and unseated.intersection(demand.earlier)):
                stranded = unseated | {place} if journey is None and place in awaited else unseated
                if (rest := best_from(party + 1, left, stranded)) is not None:
                    totals.append(total((score, rest), width))
        return min(totals, default=None)

    return best_from(0, tuple(problem.seats[seat] for seat in seats), frozenset())


def is_better(route, promised, trip):
    """By the margin of hard rule 8."""
    rescues = trip.deadline is not None and route.arrives <= trip.deadline < promised.arrives
    return rescues or route.arrives <= promised.arrives - 60
