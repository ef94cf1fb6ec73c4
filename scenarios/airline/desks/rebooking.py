"""Rebooking wants the most people seated, soonest, and extras flown. It knows journeys and tiers, but no needs."""

from collections.abc import Iterable

from msgspec.structs import replace

from scenarios.airline.desks.extras import ExtrasPlan
from scenarios.airline.domain.case import Journey
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Cohort
from scenarios.airline.ledger.seats import Spare
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.claims import Bid, Claim, Contest
from society.negotiation.desk import Desk, View

SWAP_STAKE = 1
MOST_ROUTES = 300  # That a desk weighs to better one party. The solver weighs them all.


def without_needs(trip: Trip) -> Trip:
    if trip.category == "general" and trip.weight == 1:
        return trip
    return replace(trip, deadline=None, category="general", weight=1, is_minor=False, is_assisted=False, stops=0)


def is_refused(view: View, party: str) -> bool:
    """For a reason that this desk cannot see, so that it leaves the party to the Advocate."""
    return view.refused.get(party, "earlier-trip") != "earlier-trip"


class Rebooking(Desk):
    name = names.REBOOKING

    def __init__(self, world: AirlineWorld) -> None:
        self._world = world

    def bid(self, view: View) -> Bid:
        plan = _Plan(self._world, view)
        for contest in view.contests.values():
            plan.answer(contest)
        movable = (each for each in self._world.facts.cohorts if each.party.status == "open")
        cohorts = sorted((each for each in movable if view.is_in_play(each.members[0])), key=_urgency)
        for cohort in cohorts:
            plan.seat(cohort)
        for cohort in cohorts:
            if cohort.party.trip.own or self._world.extras:
                plan.hasten(cohort)
        return Bid(claims=(*plan.extras.claims.values(), *plan.claims.values()), yields=tuple(plan.yields))


def _urgency(cohort: Cohort) -> tuple[int, ...]:
    """Those whose time runs out first, and big parties while there is still room for them."""
    return cohort.party.trip.latest, -cohort.party.trip.passengers, -cohort.party.tier


class _Plan:
    def __init__(self, world: AirlineWorld, view: View) -> None:
        self.world, self.view = world, view
        self.spare = Spare(view.free, world.rulebook.costs)
        self.extras = ExtrasPlan(world, view, names.REBOOKING)
        self.claims: dict[str, Claim] = {}
        self.yields: list[str] = []
        self._balance = view.balance
        self._in_play = {subject for contest in view.contests.values() for subject in contest.against}
        self._seated = set(view.held)
        self._with_room: dict[tuple[int, int], list[Route]] = {}

    def answer(self, contest: Contest) -> None:
        """Yields if that leaves nobody unseated. Failing that, it asks for the challenger's seats in exchange."""
        challenger = contest.claim.subject
        if contest.claim.desk == names.REBOOKING:
            if not any(challenger in other.against for other in self.view.contests.values()):
                self.yields.append(challenger)  # The party is no longer threatened.
            return
        # Giving up a party's seats for a moment would send a late one back, and unseat the later trips of another.
        is_tied = any(party in self.world.fallbacks or party in self.world.later_trips for party in contest.against)
        if contest.claim.kind != names.JOURNEY or is_tied or not all(map(self._may_move, contest.against)):
            return
        bumped = [party for party in contest.against if party != challenger]
        wanted = {names.seat_named(resource)[0] for resource in contest.claim.wants}
        if self._reseat(bumped, wanted):
            self.yields.append(challenger)
        elif challenger in self.view.held:
            self._offer_swap(bumped, challenger)

    def _reseat(self, parties: list[str], avoiding: set[str]) -> bool:
        found: dict[str, Journey] = {}
        for party in parties:
            trip = self._trip(party)
            with_room = self.extras.flying(self._routes_with_room(party, trip)[:MOST_ROUTES])
            routes = (route for route in with_room if avoiding.isdisjoint([leg.id for leg in route.legs]))
            if (journey := self.spare.first_fit(trip, routes)) is None:
                for other, taken in found.items():
                    self.spare.give_back(taken, self._trip(other).passengers)
                    self._with_room.clear()
                return False
            found[party] = journey
            self.spare.take(journey, trip.passengers)
        for party, journey in found.items():
            self._claim(party, journey)
        return True

    def _offer_swap(self, parties: list[str], challenger: str) -> None:
        vacated = self.world.itinerary(challenger, self.view.held[challenger])
        seats = self._trip(challenger).passengers
        for party in parties if vacated.journey else ():
            trip = self._trip(party)
            is_willing = party not in self.view.lost and party not in self.view.contests and self._balance >= SWAP_STAKE
            if (
                is_willing
                and trip.passengers <= seats
                and any(r.legs == vacated.legs for r in self._routes(party, trip))
            ):
                seats -= trip.passengers
                self._balance -= SWAP_STAKE
                self._claim(party, vacated.journey or (), SWAP_STAKE)

    def seat(self, cohort: Cohort) -> None:
        view = self.view
        if not (waiting := [party for party in cohort.members if party not in self._seated]):
            return
        trip = self._trip(waiting[0])
        for party in waiting:
            if is_refused(self.view, party) or party in view.contests or self.world.waits_for(party, self._seated):
                continue
            if (journey := self._find(trip, self._routes_with_room(party, trip))) is not None:
                self._claim(party, journey)
            elif party not in view.barred:
                return  # The rest of the cohort would fare no better.

    def hasten(self, cohort: Cohort) -> None:
        """Moves a late party off its own flights, and any party to an extra, where that does it good."""
        world, trip = self.world, self._trip(cohort.members[0])
        for party in cohort.members:
            is_on_own = bool(trip.own) and world.fallbacks[party].asks_the_same(self.view.held[party])
            is_free = self._is_open(party) if is_on_own else self._may_move(party)
            if not is_free or party in self._in_play or world.waits_for(party, self._seated):
                continue
            # A full flight is no obstacle to a party that has seats on it, and changes only another leg.
            routes = self._routes(party, trip) if len(trip.own) > 1 else self._routes_with_room(party, trip)
            if not is_on_own:
                routes = [route for route in routes if any(leg.status == "extra" for leg in route.legs)]
            if not routes:
                continue
            standing = world.itinerary(party, self.view.held[party])
            as_it_stands = world.scoring.score(trip, *standing)
            for route in routes:
                if (journey := self.spare.fit(trip, route.legs, standing.journey)) is None:
                    continue
                if world.scoring.score(trip, journey, route) >= as_it_stands:
                    break
                if self.extras.staff(route.legs):
                    self.spare.take(journey, trip.passengers)
                    self.spare.give_back(standing.journey, trip.passengers)
                    self._claim(party, journey)
                    break

    def _find(self, trip: Trip, routes: Iterable[Route]) -> Journey | None:
        for route in routes:
            if (journey := self.spare.fit(trip, route.legs)) is not None and self.extras.staff(route.legs):
                self.spare.take(journey, trip.passengers)
                return journey
        return None

    def _routes_with_room(self, party: str, trip: Trip) -> list[Route]:
        """The routes, less the leading ones that have filled up for parties of this size."""
        ranked = self._routes(party, trip)
        if (routes := self._with_room.get(key := (id(ranked), trip.passengers))) is None:
            routes = self._with_room[key] = list(ranked)
        while routes and self.spare.fit(trip, routes[0].legs) is None:
            del routes[0]
        return routes

    def _routes(self, party: str, trip: Trip) -> list[Route]:
        return self.world.scoring.least_trouble_first(trip, self.world.routes(party, self.view.barred, trip))

    def _trip(self, party: str) -> Trip:
        return without_needs(self.world.trips[party])

    def _is_open(self, party: str) -> bool:
        is_spoken_for = party in self.claims or party in self.view.contests or self.view.is_fixed(party)
        return not (is_spoken_for or is_refused(self.view, party))

    def _may_move(self, party: str) -> bool:
        claim = self.view.held.get(party)
        is_own = claim is not None and claim.desk == names.REBOOKING and claim.kind == names.JOURNEY
        return (
            is_own and party not in self.claims and not is_refused(self.view, party) and not self.view.is_fixed(party)
        )

    def _claim(self, party: str, journey: Journey, stake: int = 0) -> None:
        passengers = self.world.trips[party].passengers
        self.claims[party] = names.journey_claim(names.REBOOKING, party, journey, passengers, stake)
        self._seated.add(party)
