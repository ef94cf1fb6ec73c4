"""The displaced parties and the resources of one disruption, and what each claim means for its party."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS, Flight, Hotel, Journey
from scenarios.airline.domain.measures import Measures
from scenarios.airline.domain.parties import Party, Trip, booking_of, is_later_trip, trip_number
from scenarios.airline.domain.rules import Night, Route, Rules
from scenarios.airline.domain.timetable import MOST_ROUTES, Timetable
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Cohort, Disruption, Update, check_sense
from scenarios.airline.ledger.lodging import Lodging
from society.ledger.claims import Claim, Score
from society.ledger.world import HoldingsView, World


class Itinerary(NamedTuple):
    """How a party travels. Both are None if it is unseated."""

    journey: Journey | None
    route: Route | None

    @property
    def legs(self) -> tuple[Flight, ...]:
        return self.route.legs if self.route else ()

    @property
    def cabins(self) -> tuple[str, ...]:
        return tuple([cabin for _, cabin in self.journey or ()])


UNSEATED = Itinerary(None, None)
ROUTES_IN_ALL = 500_000
NO_FLIGHTS: frozenset[str] = frozenset()


class Itineraries(World):
    def __init__(
        self,
        facts: Disruption,
        standing: Mapping[str, Claim] | None = None,
        amends: "tuple[Itineraries, Update] | None" = None,
    ) -> None:
        """`standing` are the claims that stood when the last amendment was made. What it `amends` saves work."""
        before = amends[0] if amends else None
        self.last_update = amends[1] if amends else None
        check_sense(replace(facts, cohorts=self.last_update.cohorts) if self.last_update else facts)
        self.facts = facts
        self.terms, self.rulebook = facts.terms, facts.rulebook
        self.rules = Rules(facts.terms, facts.rulebook, facts.network)
        self.measures = facts.rulebook.measures
        last_due = max((cohort.party.trip.due for cohort in facts.cohorts), default=0)
        self.horizon = last_due + facts.terms.max_delay
        self.flights = {flight.id: flight for flight in facts.flights}
        self.extras = {flight.id: flight for flight in facts.flights if flight.status == "extra"}
        self.crews = {crew.id: crew for crew in facts.crews}
        self.gates = {gate.id: gate for gate in facts.gates}
        self.lodging = Lodging(facts, self.rules)
        self.hotels = self.lodging.hotels
        self.parties: dict[str, Party] = {name: each.party for each in facts.cohorts for name in each.members}
        movable = [each for each in facts.cohorts if each.party.status == "open"]
        is_same_time = before and (before.terms, before.rulebook) == (facts.terms, facts.rulebook)
        # Of the parties that may be moved, as each could start a new journey now.
        self.trips: dict[str, Trip] = self._from_now(movable, before if is_same_time else None)
        self.fallbacks: dict[str, Claim] = {
            name: names.journey_claim(names.AS_BOOKED, name, trip.own, trip.passengers)
            for each in movable
            if (trip := each.party.trip).own
            for name in each.members
        }
        self.subjects = self.parties
        self.earlier_trips, self.later_trips = _trips_that_depend(self.trips)
        # Nobody promised a late party its own flights, so it may always be offered better.
        self.promised = {s: c for s, c in (standing or {}).items() if not c.asks_the_same(self.fallbacks.get(s))}
        self.capacity = self._capacity()
        self._free_of_cost = (0,) * len(self.measures)
        self._forget()

    def _forget(self) -> None:
        self.scoring = Measures(self.rules, self.horizon)
        self._journeys: dict[tuple[str, ...], Journey] = {(names.BY_GROUND,): ()}
        self._as_promised: dict[Trip, Trip] = {}
        self._itineraries: dict[tuple[Trip, Journey], Itinerary] = {}
        self._costs: dict[tuple[Trip, tuple[str, ...] | None, bool], Score] = {}
        self._breaches: dict[tuple[Trip, tuple[str, ...], bool], str | None] = {}

    def __getstate__(self) -> dict[str, object]:
        """Without its caches, some of which go by the identity of objects."""
        bare = object.__new__(type(self))
        vars(bare).update({name: value for name, value in vars(self).items() if name != "timetable"})
        bare._forget()
        return vars(bare)

    def _from_now(self, cohorts: Sequence[Cohort], before: "Itineraries | None") -> dict[str, Trip]:
        parties, known = (before.parties, before.trips) if before else ({}, {})
        trips = [
            known[each.members[0]]
            if parties.get(each.members[0]) is each.party and not each.party.trip.onward
            else self.rules.from_now(each.party.trip, self.flights)
            for each in cohorts
        ]
        return {name: trip for each, trip in zip(cohorts, trips, strict=True) for name in each.members}

    def _capacity(self) -> dict[str, int]:
        capacity = {
            names.seat(flight.id, cabin): seats
            for flight in self.flights.values()
            if flight.takes_passengers
            for cabin, seats in zip(CABINS, flight.free, strict=True)
            if seats > 0
        }
        if self.facts.network.ground:
            capacity[names.BY_GROUND] = sum(trip.passengers for trip in self.trips.values())  # Any number can take it.
        capacity |= {names.crew(crew): 1 for crew in self.crews}
        # A gate is shared in time, which is a hard rule and not a count.
        capacity |= {names.gate(gate): len(self.extras) for gate in self.gates}
        return capacity | self.lodging.capacity(cohort.party.trip for cohort in self.facts.cohorts)

    # Parties and their journeys

    @cached_property
    def timetable(self) -> Timetable:
        questions = len({(trip.start, trip.destination, trip.ready, trip.latest) for trip in set(self.trips.values())})
        return Timetable(self.flights.values(), self.rules, min(MOST_ROUTES, 100 + ROUTES_IN_ALL // max(1, questions)))

    @cached_property
    def protected(self) -> list[str]:
        """The protected parties that may be moved: in class order, and then the earliest deadline first."""
        found = [party for party, trip in self.trips.items() if trip.category != "general"]
        return sorted(
            found, key=lambda party: (self.rank(party), self.trips[party].deadline or self.trips[party].latest)
        )

    def rank(self, party: str) -> int:
        return self.rulebook.rank(self.parties[party].trip.category)

    def precedence(self, party: str) -> tuple[int, int, int]:
        """Lower comes first, when something must be given out without a solver."""
        return self.rank(party), -self.parties[party].trip.weight, -self.parties[party].tier

    def routes(self, party: str, barred: Mapping[str, Collection[str]], trip: Trip | None = None) -> list[Route]:
        """The new routes that are open to the party, or would be if its trip were `trip`."""
        return self.timetable.routes(trip or self.trips[party], self.barred_flights(party, barred))

    def barred_flights(self, party: str, barred: Mapping[str, Collection[str]]) -> frozenset[str]:
        if party not in barred:
            return NO_FLIGHTS
        return frozenset(names.seat_named(resource)[0] for resource in barred[party])

    def waits_for(self, party: str, seated: Container[str]) -> str | None:
        """An earlier trip of its booking that is not among `seated`, which keeps the party from any new journey."""
        return next((earlier for earlier in self.earlier_trips.get(party, ()) if earlier not in seated), None)

    def trip_on(self, party: str, claim: Claim | None) -> Trip:
        """The party's trip as the rules judge this claim. A promise needs no more time to board, and no notice."""
        trip = self.trips.get(party)
        if trip is None:
            return self.parties[party].trip
        if claim is None or party not in self.promised or not self.is_promised(claim):
            return trip
        as_booked = self.parties[party].trip
        if as_booked not in self._as_promised:
            self._as_promised[as_booked] = self.rules.from_now(as_booked, self.flights, is_promised=True)
        return self._as_promised[as_booked]

    def journey(self, party: str, claim: Claim | None) -> Journey | None:
        """The party's seats if it holds this claim. Raises KeyError for a flight that does not exist."""
        if claim is None:
            return self.parties[party].fixed
        if (journey := self._journeys.get(resources := tuple(claim.wants))) is None:
            seats = sorted(map(names.seat_named, resources), key=lambda seat: self.flights[seat[0]].departs)
            journey = self._journeys[resources] = tuple(seats)
        return journey

    def itinerary(self, party: str, claim: Claim | None) -> Itinerary:
        if (journey := self.journey(party, claim)) is None:
            return UNSEATED
        trip = self.trip_on(party, claim)
        if (found := self._itineraries.get((trip, journey))) is None:
            route = self.rules.route(trip, tuple([self.flights[flight] for flight, _ in journey]))
            found = self._itineraries[trip, journey] = Itinerary(journey, route)
        return found

    def aboard(self, flight: str, holdings: HoldingsView) -> list[str]:
        return [party for cabin in CABINS for party in holdings.holders(names.seat(flight, cabin))]

    def flies(self, legs: Iterable[Flight], held: Container[str]) -> bool:
        return not self.extras or all(leg.status != "extra" or names.extra(leg.id) in held for leg in legs)

    def staffed(self, held: Mapping[str, Claim]) -> dict[str, Claim]:
        """The claim of each extra that flies."""
        return {flight: claim for flight in self.extras if (claim := held.get(names.extra(flight)))}

    # Nights and rooms

    def nights(self, name: str, claim: Claim | None) -> list[Night]:
        """Those of the party's waits that are not over, from when each began."""
        party, route = self.parties[name], self.itinerary(name, claim).route
        if route is None:
            return self.rules.nights(self.trip_on(name, None), None)
        trip = party.trip
        # Its wait began when it landed, as it did when it was planned.
        if party.flown and not (party.came_by_ground or party.is_placed):
            trip = replace(trip, waits_from=min(trip.waits_from, self.flights[party.flown[-1][0]].arrives))
        left = [leg.origin for leg in route.legs if leg.has_left(self.terms.now)]
        return [night for night in self.rules.nights(trip, route) if night.airport not in left]

    def stays(self, party: str, claim: Claim | None) -> dict[str, tuple[str, ...]]:
        """The nights for which the party may have rooms, each with the airports where it may."""
        return self.lodging.stays(self.nights(party, claim))

    def room_claim(self, desk: str, party: str, night: str, hotel: Hotel, stake: int = 0) -> Claim:
        return self.lodging.claim(desk, party, self.parties[party].trip, night, hotel, stake)

    def rooms_of(self, party: str, held: Mapping[str, Claim]) -> list[Claim]:
        nights = self.lodging.possible_nights(self.parties[party].trip)
        return [claim for night in nights if (claim := held.get(names.room_for(party, night)))]

    # What each claim costs

    def cost(self, subject: str, claim: Claim | None) -> Score:
        if (trip := self.trips.get(subject)) is None:
            party = self.parties.get(subject)
            return self.scoring.score(party.trip, *self.itinerary(subject, None)) if party else self._free_of_cost
        is_moved = False
        if subject in self.promised:
            trip, is_moved = self.trip_on(subject, claim), self.breaks_promise(subject, claim)
        key = trip, tuple(claim.wants) if claim else None, is_moved
        if (cost := self._costs.get(key)) is None:
            cost = self._costs[key] = self.scoring.score(trip, *self.itinerary(subject, claim), is_moved=is_moved)
        return cost

    def breaks_promise(self, party: str, claim: Claim | None) -> bool:
        if (promise := self.promised.get(party)) is None or promise.asks_the_same(claim):
            return False
        routes = (self.itinerary(party, each).route for each in (promise, claim))
        return self.scoring.is_moved(self.trips[party], *routes)

    def is_promised(self, claim: Claim) -> bool:
        return claim.subject in self.promised and claim.asks_the_same(self.promised[claim.subject])


def _trips_that_depend(trips: Mapping[str, Trip]) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """For each party, the earlier trips of its booking that could be unseated; and the same the other way round."""
    earlier: dict[str, list[str]] = defaultdict(list)
    later: dict[str, list[str]] = defaultdict(list)
    by_booking: dict[str, list[str]] = {}
    for party in sorted([party for party in trips if is_later_trip(party)], key=trip_number):
        booking = booking_of(party)
        siblings = by_booking.setdefault(booking, [booking] if booking in trips else [])
        for sibling in (sibling for sibling in siblings if not trips[sibling].own):
            earlier[party].append(sibling)
            later[sibling].append(party)
        siblings.append(party)
    return dict(earlier), dict(later)
