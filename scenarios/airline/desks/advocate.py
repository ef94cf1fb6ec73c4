"""The Passenger-Advocate wants no protected party failed or stranded. It alone knows needs and deadlines."""

from scenarios.airline.desks.extras import ExtrasPlan
from scenarios.airline.desks.rebooking import MOST_ROUTES
from scenarios.airline.domain.case import Journey
from scenarios.airline.domain.measures import MOVED
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route
from scenarios.airline.ledger import names
from scenarios.airline.ledger.seats import Spare
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.claims import Bid, Score
from society.negotiation.desk import Desk, View

STAKES = (8, 6, 5, 3)  # By class, in the rulebook's order.


def harm(world: AirlineWorld, party: str, view: View) -> Score:
    """The party's share of the measures that protect, as the ledger stands."""
    return world.cost(party, view.held.get(party))[:MOVED]


def helpful_routes(world: AirlineWorld, party: str, view: View) -> tuple[list[Route], list[Route]]:
    """Those that would serve the party in full, and those that would only lessen its harm. The best come first."""
    trip, routes, standing = world.trips[party], world.routes(party, view.barred), harm(world, party, view)
    serving: list[Route] = []
    lesser: list[Route] = []
    for left, group in world.scoring.by_harm(trip, routes):
        if not any(left):
            # The latest that meets a deadline leaves the earlier seats to tighter ones.
            serving = group[:MOST_ROUTES] if trip.deadline is None else group[: -MOST_ROUTES - 1 : -1]
        elif left < standing:
            lesser += group[:MOST_ROUTES]
    return serving, lesser


def contestable_seats(world: AirlineWorld, view: View) -> dict[str, int]:
    """Every seat but those on which late parties stay, which nobody can take from them."""
    seats = dict(world.capacity)
    for party, own in world.fallbacks.items():
        if own.asks_the_same(view.held[party]):
            for seat, passengers in own.wants.items():
                seats[seat] -= passengers
    return seats


def own_seats(world: AirlineWorld, party: str, view: View) -> Journey:
    """Those of a late party that has not moved, which it can use again on a new journey."""
    own = world.trips[party].own
    return own if own and world.journey(party, view.held.get(party)) == own else ()


class Advocate(Desk):
    name = names.ADVOCATE

    def __init__(self, world: AirlineWorld) -> None:
        self._world = world

    def bid(self, view: View) -> Bid:
        world, costs = self._world, self._world.rulebook.costs
        extras, contestable = ExtrasPlan(world, view, self.name), contestable_seats(world, view)
        free = Spare(view.free, costs)
        # What would be left if only protected parties flew, each class before the next.
        rightful, empty = (Spare(lambda seat: contestable.get(seat, 0), costs) for _ in range(2))
        claims, yields, balance, seated = [], [], view.balance, set(view.held)
        for party in filter(view.is_in_play, world.protected):
            trip, standing, contest = world.trips[party], view.held.get(party), view.contests.get(party)
            if not any(harm(world, party, view)):
                if standing and not standing.asks_the_same(world.fallbacks.get(party)):
                    rightful.take(world.journey(party, standing), trip.passengers)
                if contest and contest.claim.desk == self.name:
                    yields.append(party)
            elif contest:
                rightful.take(world.journey(party, contest.claim), trip.passengers)
            elif self._should_ask(party, trip, view) and not world.waits_for(party, seated):
                # A party that has lost its contest still takes a seat that comes free.
                stake = 0 if party in view.lost else min(STAKES[world.rank(party)], view.stake_cap, balance)
                pools = (free, rightful, empty) if stake else (free,)
                if (journey := self._choose(party, view, extras, pools, stake)) is not None:
                    free.take(journey, trip.passengers)
                    rightful.take(journey, trip.passengers)
                    claims.append(names.journey_claim(self.name, party, journey, trip.passengers, stake))
                    seated.add(party)
                    balance -= stake
        return Bid(claims=(*extras.claims.values(), *claims), yields=tuple(yields))

    def _should_ask(self, party: str, trip: Trip, view: View) -> bool:
        # Where any seat will do, it first sees what Rebooking finds.
        is_particular = trip.deadline is not None or trip.is_minor
        return party not in view.pinned and (is_particular or view.round > 1)

    def _choose(
        self, party: str, view: View, extras: ExtrasPlan, pools: tuple[Spare, ...], stake: int
    ) -> Journey | None:
        """Of the routes that serve it: free seats, else seats to contest, else an extra.

        The last pool holds seats that others of its own parties have, since a ruling may find a way to serve them all.
        """
        world, trip = self._world, self._world.trips[party]
        serving, lesser = helpful_routes(world, party, view)
        own = own_seats(world, party, view)
        flying = extras.flying(serving)
        for pool in pools[:2]:
            if (journey := pool.first_fit(trip, flying, own)) is not None:
                return journey
        for route in serving if world.extras else ():
            if (journey := pools[0].fit(trip, route.legs, own)) and extras.staff(route.legs, stake):
                return journey
        if stake and (journey := pools[2].first_fit(trip, flying, own)) is not None:
            return journey
        # Nothing serves it in full, but a late journey is better than being stranded.
        lesser = extras.flying(lesser)
        found = (pool.first_fit(trip, lesser, own) for pool in pools[:2])
        return next((journey for journey in found if journey is not None), None)
