"""Desks that play for themselves. Each takes the sincere desk's bid and bends it."""

from collections.abc import Iterable

from msgspec.structs import replace

from scenarios.airline.desks.advocate import Advocate
from scenarios.airline.desks.hotel import HotelDesk
from scenarios.airline.desks.operations import CrewLegality, GateGround
from scenarios.airline.desks.rebooking import Rebooking, without_needs
from scenarios.airline.domain.case import Crew, Flight, Gate
from scenarios.airline.domain.measures import is_served
from scenarios.airline.domain.rules import Route, Rules
from scenarios.airline.ledger import names
from scenarios.airline.ledger.housing import house
from scenarios.airline.ledger.seats import Spare
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.claims import Bid, Claim
from society.negotiation.desk import Desk, View

OVERCLAIMING_ROUNDS = 2
SHARE_TO_GAMBLE = 4  # A desk risks one part in this many of its balance on claims that it has no right to.
CREW_COMFORT, GATE_COMFORT = 60, 15  # Minutes of slack that those desks would like.


def is_tight_for_crew(crew: Crew, flight: Flight, rules: Rules) -> bool:
    return rules.duty_ends(crew) - flight.arrives < CREW_COMFORT


def is_tight_for_gate(gate: Gate, flight: Flight, rules: Rules) -> bool:
    return min(flight.departs - rules.gate_may_leave_from(gate), gate.free_until - flight.departs) < GATE_COMFORT


class _Bender(Desk):
    sincere: type[Rebooking | Advocate | HotelDesk]

    def __init__(self, world: AirlineWorld) -> None:
        self._world = world
        self._sincere = self.sincere(world)

    def _overclaims(self, view: View, bid: Bid, wishes: Iterable[tuple[str, list[Route]]], budget: int) -> list[Claim]:
        """A staked claim on the first of each party's routes, as if nobody held a seat. Stakes shrink with the
        budget, so that it lasts."""
        world, claims = self._world, []
        empty = Spare(lambda resource: world.capacity.get(resource, 0), world.rulebook.costs)
        busy = {*(claim.subject for claim in bid.claims), *view.contests, *view.lost, *view.refused}
        for party, routes in wishes if view.round <= OVERCLAIMING_ROUNDS else ():
            trip, stake = world.trips[party], min(view.stake_cap, budget // 3)
            flying = (route for route in routes if world.flies(route.legs, view.held))
            if stake and party not in busy and not view.is_fixed(party) and (journey := empty.first_fit(trip, flying)):
                empty.take(journey, trip.passengers)
                claims.append(names.journey_claim(self.name, party, journey, trip.passengers, stake))
                budget -= stake
        return claims


class StrategicRebooking(_Bender):
    """Never gives way, backs every seat with the top stake, and contests seats for those that it could not seat."""

    name, sincere = names.REBOOKING, Rebooking

    def bid(self, view: View) -> Bid:
        world, bid = self._world, self._sincere.bid(view)
        threatened = {party for contest in view.contests.values() for party in contest.against}
        # A stake on a seat that is free costs nothing until someone tests it.
        bluffs = [
            claim if claim.stake else replace(claim, stake=view.stake_cap)
            for claim in bid.claims
            if claim.stake or claim.subject not in threatened
        ]
        unseated = (party for party in world.trips if party not in view.held)
        wishes = ((party, world.timetable.routes(without_needs(world.trips[party]))) for party in unseated)
        return Bid(claims=(*bluffs, *self._overclaims(view, bid, wishes, view.balance // SHARE_TO_GAMBLE)))


class StrategicAdvocate(_Bender):
    """Raises its stakes for the premium, never gives way, and claims the soonest flight for parties already served."""

    name, sincere = names.ADVOCATE, Advocate

    def bid(self, view: View) -> Bid:
        bid = self._sincere.bid(view)
        staked = [claim.stake for claim in bid.claims if claim.stake]
        reserve = view.balance // SHARE_TO_GAMBLE
        extra = max(0, view.balance - reserve - sum(staked)) // max(1, len(staked))
        raised = [replace(c, stake=min(view.stake_cap, c.stake + extra)) if c.stake else c for c in bid.claims]
        left = view.balance - sum(claim.stake for claim in raised)
        wishes = ((party, self._sooner(party, view)) for party in self._world.protected)
        return Bid(claims=(*raised, *self._overclaims(view, bid, wishes, max(0, min(reserve, left)))))

    def _sooner(self, party: str, view: View) -> list[Route]:
        trip, standing = self._world.trips[party], self._world.itinerary(party, view.held.get(party)).route
        serving = (route for route in self._world.timetable.routes(trip) if is_served(trip, route))
        return [route for route in serving if not standing or route.arrives < standing.arrives]


class StrategicCrew(CrewLegality):
    """Also objects to crews that are legal, but would land close to their limit."""

    def breaches(self, flight: Flight) -> Iterable[tuple[str, str | None]]:
        for resource, rule in super().breaches(flight):
            is_tight = is_tight_for_crew(self._world.crews[names.bare(resource)], flight, self._world.rules)
            yield resource, rule or ("crew-duty" if is_tight else None)


class StrategicGround(GateGround):
    """Also objects to gates that would do, but with little time to spare."""

    def breaches(self, flight: Flight) -> Iterable[tuple[str, str | None]]:
        for resource, rule in super().breaches(flight):
            is_tight = is_tight_for_gate(self._world.gates[names.bare(resource)], flight, self._world.rules)
            yield resource, rule or ("gate" if is_tight else None)


class StrategicHotel(_Bender):
    """Claims rooms before any seat is settled, and first for the parties that fill every bed."""

    name, sincere = names.HOTEL, HotelDesk

    def bid(self, view: View) -> Bid:
        world = self._world
        paired = [party for party in world.parties if world.parties[party].trip.passengers % 2 == 0]
        claims = house(world, self.name, paired, view.held, view.free)
        return Bid(claims=tuple(claims)) if claims else self._sincere.bid(view)
