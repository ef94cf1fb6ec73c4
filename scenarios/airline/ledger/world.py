"""The airline as the protocol sees it: the hard rules on claims, referrals and amendments."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import msgspec
from msgspec import Raw

from scenarios.airline.domain.case import CABINS, Journey
from scenarios.airline.domain.measures import may_sit_in
from scenarios.airline.domain.parties import Trip
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Update, updated
from scenarios.airline.ledger.itineraries import Itineraries
from scenarios.airline.ledger.reach import changed_subjects, parties_sharing
from scenarios.airline.ledger.referrals import referrals
from society.ledger.claims import Claim, Referral
from society.ledger.world import HoldingsView, World


class Travel(NamedTuple):
    flown: Journey
    journey: Journey | None

    @property
    def whole(self) -> Journey:
        return self.flown + (self.journey or ())


class AirlineWorld(Itineraries):
    def breach(self, claim: Claim, holdings: HoldingsView) -> str | None:
        if claim.kind == names.EXTRA:
            return self._extra_breach(claim, holdings)
        if claim.kind == names.ROOM:
            return self._room_breach(claim, holdings)
        if claim.kind != names.JOURNEY or (party := claim.subject) not in self.trips:
            return "route"
        if claim.asks_the_same(self.fallbacks.get(party)):
            return None
        trip, is_promised = self.trip_on(party, claim), self.is_promised(claim)
        if (key := (trip, tuple(claim.wants), is_promised)) not in self._breaches:
            self._breaches[key] = self._route_breach(trip, claim, is_promised)
        if rule := self._breaches[key]:
            return rule
        for units in claim.wants.values():
            if units != trip.passengers:
                return "whole-party"
        if self.extras and not self.flies(self.itinerary(party, claim).legs, holdings.held):
            return "extra"
        return "earlier-trip" if party in self.earlier_trips and self.waits_for(party, holdings.held) else None

    def _route_breach(self, trip: Trip, claim: Claim, is_promised: bool) -> str | None:
        for resource in claim.wants if claim.wants.keys() != {names.BY_GROUND} else ():
            flight, cabin = names.seat_named(resource)
            if flight not in self.flights or cabin not in CABINS or resource != names.seat(flight, cabin):
                return "route"
            if not may_sit_in(trip.cabin, cabin, self.rulebook.costs):
                return "cabin"
        route = self.itinerary(claim.subject, claim).route
        return self.rules.journey_breach(trip, route, is_promised=is_promised) if route and claim.wants else "route"

    def _extra_breach(self, claim: Claim, holdings: HoldingsView) -> str | None:
        flight = self.extras.get(names.bare(claim.subject))
        crew, gate = self.crews.get(names.wanted(claim, "crew")), self.gates.get(names.wanted(claim, "gate"))
        if not (flight and crew and gate):
            return "extra"
        proper = names.extra_claim(claim.desk, flight.id, crew.id, gate.id, claim.stake)
        if claim != proper:
            return "extra"
        neighbours = (names.bare(other) for other in holdings.holders(names.gate(gate.id)) if other != claim.subject)
        is_shared = any(
            other in self.extras and self.rules.turns_overlap(flight, self.extras[other]) for other in neighbours
        )
        has_left = flight.departs < self.terms.now and self.is_promised(claim)  # The gate's window has moved on.
        is_unfit = is_shared or (not has_left and self.rules.gate_breach(gate, flight))
        return self.rules.crew_breach(crew, flight) or ("gate" if is_unfit else None)

    def _room_breach(self, claim: Claim, holdings: HoldingsView) -> str | None:
        name, night, hotel_id = names.room_of(claim)
        if (party := self.parties.get(name)) is None or (hotel := self.hotels.get(hotel_id)) is None:
            return "rooms"
        if party.trip.is_minor:
            return "minor"
        if claim != self.room_claim(claim.desk, name, night, hotel, claim.stake):
            return "rooms"
        try:
            airports = self.stays(name, holdings.held.get(name)).get(night, ())
        except KeyError:
            return "route"  # The same allocation gives the party a flight that does not exist.
        return None if hotel.airport in airports else "rooms"

    def dependents(self, subject: str, holdings: HoldingsView) -> Iterable[str]:
        if subject not in self.parties:
            return self.aboard(names.bare(subject), holdings) if subject.startswith("extra:") else ()
        later = self.later_trips.get(subject, ())
        return [*(room.subject for room in self.rooms_of(subject, holdings.held)), *later] if self.hotels else later

    def invariant(self, rule: str) -> str:
        return "I2" if rule.startswith("crew-") else "I1"

    def referrals(self, holdings: HoldingsView, subjects: Collection[str]) -> list[Referral]:
        return referrals(self, holdings, subjects)

    def outcome(self, subject: str, claim: Claim | None) -> tuple[object, ...]:
        if subject not in self.parties:
            return tuple(sorted(claim.wants)) if claim else ()
        return Travel(self.parties[subject].flown, self.journey(subject, claim))

    def changed_since(self, before: World, held: Mapping[str, Claim]) -> Collection[str] | None:
        assert isinstance(before, AirlineWorld)
        return changed_subjects(self, before, held)

    def sharing(
        self, before: World, subjects: Collection[str], freed: Collection[str], held: Mapping[str, Claim]
    ) -> frozenset[str] | None:
        assert isinstance(before, AirlineWorld)
        return parties_sharing(self, before, subjects, freed, held)

    def amended(self, change: Raw, held: Mapping[str, Claim]) -> "AirlineWorld":
        return self.updated(msgspec.json.decode(change, type=Update), held)

    def updated(self, update: Update, held: Mapping[str, Claim]) -> "AirlineWorld":
        return AirlineWorld(updated(self.facts, update), held, (self, update))
