"""One planner that knows every fact, hard rule and class, and never takes back a seat that it has given."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product

from scenarios.airline.desks.extras import ExtrasPlan
from scenarios.airline.desks.operations import CrewLegality, GateGround
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route
from scenarios.airline.ledger import names
from scenarios.airline.ledger.housing import house
from scenarios.airline.ledger.seats import Spare
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.claims import Bid, Claim, Score
from society.ledger.holdings import total
from society.negotiation.desk import Desk, View

PLANNER = "planner"

# Who goes first within a class, given a trip and the number of routes that would serve it.
Queue = Callable[[Trip, int], tuple[int, ...]]
QUEUES: tuple[Queue, ...] = (
    lambda trip, routes: (routes, -trip.passengers),
    lambda trip, routes: (-trip.passengers, routes),
    lambda trip, routes: (trip.deadline or trip.latest, -trip.passengers),
    lambda trip, routes: (-trip.weight, routes, -trip.passengers),
)


class GreedyPlanner(Desk):
    """No one rule of thumb suits every case, so it makes a pass with each and keeps the best by the rulebook."""

    name = PLANNER

    def __init__(self, world: AirlineWorld) -> None:
        self._world = world

    def bid(self, view: View) -> Bid:
        world = self._world
        objections = [each for desk in (CrewLegality, GateGround) for each in desk(world).bid(view).objections]
        informed = replace(view, round=2, objections=objections)  # What Rebooking must wait a round to hear.
        passes = [_Pass(world, informed, queue, thrifty) for queue, thrifty in product(QUEUES, (False, True))]
        claims = min(passes, key=_Pass.score).claims()
        rooms = house(world, self.name, world.parties, {**view.held, **claims}, view.free)
        return Bid(claims=(*claims.values(), *rooms))


class _Pass:
    """A thrifty pass gives a protected party the seat that others need least. Otherwise it gets the soonest."""

    def __init__(self, world: AirlineWorld, view: View, queue: Queue, is_thrifty: bool) -> None:
        self._world = world
        self._spare = Spare(view.free, world.rulebook.costs)
        self._extras = ExtrasPlan(world, view, PLANNER)
        self._journeys: dict[str, Claim] = {}
        self._seated = set(view.held)
        self._standing = {p: view.held[p] for p, own in world.fallbacks.items() if own.asks_the_same(view.held[p])}
        trips = {
            party: trip for party, trip in world.trips.items() if party not in view.held or party in self._standing
        }
        self._serving = {trip: self._serving_routes(trip) for trip in set(trips.values())}
        self._queue = sorted(
            trips, key=lambda p: (world.rank(p), queue(trips[p], len(self._serving[trips[p]])), world.precedence(p))
        )
        protected = [party for party in self._queue if trips[party].category != "general"]
        need = self._need(protected) if is_thrifty else Counter[str]()
        for party in protected:
            routes = sorted(self._serving[trips[party]], key=lambda route: sum(need[leg.id] for leg in route.legs))
            if not self._seat(party, self._flying(routes)):
                self._seat(party, routes)
        self._seat_the_rest()

    def _routes(self, trip: Trip) -> list[Route]:
        return self._world.scoring.least_trouble_first(trip, self._world.timetable.routes(trip))

    def _serving_routes(self, trip: Trip) -> list[Route]:
        groups = self._world.scoring.by_harm(trip, self._world.timetable.routes(trip))
        harmless = {id(route) for harm, routes in groups if not any(harm) for route in routes}
        return [route for route in self._routes(trip) if id(route) in harmless]

    def _need(self, parties: Iterable[str]) -> Counter[str]:
        """For each flight, how much these parties depend on it: each spreads its passengers over its routes."""
        need = Counter[str]()
        for trip in (self._world.trips[party] for party in parties):
            for leg in (leg for route in self._serving[trip] for leg in route.legs):
                need[leg.id] += 1000 * trip.passengers // len(self._serving[trip])
        return need

    def _seat_the_rest(self) -> None:
        """Fills what flies, then adds the extra that would seat the most, until none would seat anyone."""
        routes, trips = self._routes, self._world.trips
        while True:
            # Those who have no journey at all come before those who are only late.
            waiting = sorted((p for p in self._queue if p not in self._journeys), key=self._standing.__contains__)
            waiting = [party for party in waiting if not self._seat(party, self._flying(routes(trips[party])))]
            demand = Counter[str]()
            for trip in (trips[party] for party in waiting if self._world.extras):
                open_routes = (route for route in routes(trip) if self._spare.fit(trip, route.legs))
                wanted = (leg.id for route in open_routes for leg in route.legs if not self._extras.flies((leg,)))
                demand.update(dict.fromkeys(wanted, trip.passengers))
            fullest = sorted(demand, key=lambda flight: -min(demand[flight], sum(self._spare.on(flight).values())))
            if not any(self._extras.staff([self._world.extras[flight]]) for flight in fullest):
                return

    def _flying(self, routes: Iterable[Route]) -> Iterable[Route]:
        return (route for route in routes if self._extras.flies(route.legs))

    def _seat(self, party: str, routes: Iterable[Route]) -> bool:
        world, trip, standing = self._world, self._world.trips[party], self._standing.get(party)
        for route in () if world.waits_for(party, self._seated) else routes:
            if (journey := self._spare.fit(trip, route.legs, trip.own)) is None:
                continue
            is_gain = standing is None or world.scoring.score(trip, journey, route) < world.cost(party, standing)
            if is_gain and self._extras.staff(route.legs):
                self._spare.take(journey, trip.passengers)
                self._spare.give_back(trip.own, trip.passengers)
                self._journeys[party] = names.journey_claim(PLANNER, party, journey, trip.passengers)
                self._seated.add(party)
                return True
        return False

    def score(self) -> Score:
        costs = (
            self._world.cost(party, self._journeys.get(party) or self._standing.get(party)) for party in self._queue
        )
        return total(costs, len(self._world.measures))

    def claims(self) -> dict[str, Claim]:
        """By subject, with the extras before the journeys that need them."""
        used = {names.seat_named(seat)[0] for claim in self._journeys.values() for seat in claim.wants}
        extras = {claim.subject: claim for flight, claim in self._extras.claims.items() if flight in used}
        return extras | self._journeys
