"""How far a party has got along its planned journey, and what is left of its trip."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from scenarios.airline.domain.booked_trips import BookedTrip
from scenarios.airline.domain.case import Flight, Journey
from scenarios.airline.domain.displacement import Assessor
from scenarios.airline.domain.parties import Party, Trip, count_stops
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.updates.families import NOTHING_SAID, Said
from society.ledger.claims import Claim

WHERE = ("start", "offset", "ready", "waits_from")


class Progress(NamedTuple):
    """A party once it has gone as far along its planned journey as has left."""

    party: Party
    rest: Journey | None = None  # What it has yet to travel, if that still works.
    loss: str = ""  # Why it does not.


class JourneysSoFar:
    def __init__(
        self, world: AirlineWorld, assessor: Assessor, grounded: Collection[str], said: Mapping[str, Said]
    ) -> None:
        """`world` is the one before, and `assessor` has the flights as they now are."""
        self._world, self._assessor, self._grounded, self._said = world, assessor, grounded, said
        self._rules, self._now = assessor.rules, assessor.rules.terms.now
        # The run's own parties know which extras fly. A booking that it has never touched takes them all on trust.
        self.flights = assessor.flights | {f: replace(assessor.flights[f], status="cancelled") for f in grounded}

    def refreshed(self, known: Party, booked: BookedTrip) -> Trip:
        """The party's trip from where it stood, with today's needs, and the delay of the flight that took it there."""
        flown = min(known.kept, booked.flown) if booked.cause == "diverted" else min(known.kept, len(booked.legs) - 1)
        trip = self.remainder(known, booked, flown)
        stops = self._assessor.stops_allowed(known.trip.stops) * trip.is_assisted
        if known.came_by_ground or known.is_placed:
            return self.when_ready(replace(trip, onward=(), stops=stops, **where(known.trip)), booked)
        if known.flown and known.flown[-1][0] not in known.booked[: known.kept]:
            inbound = self.flights[known.flown[-1][0]]
            return self.when_ready(replace(self._landed(trip, inbound), stops=stops), booked, inbound)
        return trip

    def remainder(
        self, known: Party, booked: BookedTrip, flown: int, *, is_late: bool = False, since: int | None = None
    ) -> Trip:
        """As first due, and to where it was first bound. A party that has not moved has gone on waiting."""
        old, is_afresh = known.trip, since is not None
        since = min(old.waits_from, self._world.terms.now) if since is None else since
        trip = self._assessor.remainder(booked, flown, is_late=is_late, due=old.due, since=since)
        is_rebooked = known.was_rebooked or booked.flights != known.booked
        if trip.start != old.start and flown > known.kept:
            trip = replace(trip, waits_from=max(trip.waits_from, self._now))
        elif is_rebooked and not (flown or is_afresh) and self._still_waits(known, booked.legs[0]):
            # It is where it was before it had this ticket, and has been ready for as long.
            times = {name: min(getattr(trip, name), getattr(old, name)) for name in ("ready", "waits_from")}
            trip = replace(trip, **times) if booked.booking.ready is None else trip
            trip = replace(trip, start=old.start, offset=old.offset, onward=trip.onward * (trip.start == old.start))
        is_same_goal = self._rules.is_linked(trip.destination, old.destination)
        trip = replace(trip, cabin=old.cabin, destination=old.destination if is_same_goal else trip.destination)
        return self.when_ready(trip, booked, booked.legs[flown - 1] if flown else None)

    def _still_waits(self, known: Party, first: Flight) -> bool:
        """Whether it has not set out by ground for its ticket's first flight."""
        if (minutes := self._rules.ground_from(known.trip.start).get(first.origin)) is None:
            return known.trip.start == first.origin
        return first.departs - minutes >= self._now or (known.status == "open" and not known.trip.own)

    def when_ready(self, trip: Trip, booked: BookedTrip, inbound: Flight | None = None) -> Trip:
        """With the time that a person has recorded, if that was for where the party stands."""
        airport, ready = self._said.get(booked.booking.id, NOTHING_SAID).ready.get(booked.number, ("", 0))
        if airport != trip.start:
            return trip
        ready = max(ready, inbound.arrives if inbound else 0)
        is_too_late = bool(trip.onward) and self.flights[trip.onward[0]].departs < ready
        return replace(trip, ready=ready, waits_from=ready, onward=() if is_too_late else trip.onward)

    def move_on(self, name: str, party: Party, claim: Claim | None) -> Progress:
        journey, route = self._world.itinerary(name, claim)
        if journey is None or route is None:
            return Progress(party)
        if not journey:
            # A transfer starts when it was planned to, and not later with each update.
            party = replace(party, trip=replace(party.trip, ready=max(party.trip.ready, route.starts)))
            has_left = party.trip.ready < self._now
            return Progress(replace(party, status="flown", fixed=())) if has_left else Progress(party, ())
        legs, was_on_its_way = self.legs_of(journey), party.status == "flown"
        party = replace(party, status="open", fixed=None)
        at_outset = party
        if route.ground_before and route.starts < self._now and (was_on_its_way or party.trip.ready <= route.starts):
            there = {"start": legs[0].origin, "offset": legs[0].origin_offset, "onward": ()}
            trip = replace(party.trip, ready=route.legs[0].departs, waits_from=route.legs[0].departs, **there)
            party = replace(party, trip=trip, came_by_ground=True)
        for place, leg in enumerate(legs):
            if not was_on_its_way and (loss := self._why_missed(party.trip, leg)):
                return Progress(party, None, loss)
            if not (was_on_its_way or leg.has_left(self._now)):
                return Progress(party, journey[place:])
            if leg.lands_at == party.trip.destination or (place == len(legs) - 1 and not self.was_diverted(leg.id)):
                return Progress(replace(at_outset, status="flown", fixed=journey[: place + 1]))
            stops = self._assessor.stops_allowed(count_stops(legs[place + 1 :]) + (route.ground_after > 0))
            trip = replace(self._landed(party.trip, leg), stops=stops * party.trip.is_assisted)
            party = replace(
                party, trip=trip, flown=(*party.flown, journey[place]), came_by_ground=False, is_placed=False
            )
            if leg.diverted_to:
                break
        return Progress(party, None, _where_it_landed(leg))

    def was_diverted(self, flight: str) -> bool:
        """Now, or as the run last heard."""
        return bool(self.flights[flight].diverted_to or self._world.flights[flight].diverted_to)

    def arrived_after_all(self, known: Party) -> str:
        """Why a party that a diversion left on the way is at its destination, if the flight really landed there."""
        taken = [*known.booked[: known.kept], *dict(known.flown)]
        if not taken or known.status != "open" or known.is_placed or known.came_by_ground:
            return ""
        leg = self.flights[taken[-1]]
        has_arrived = self._world.flights[leg.id].diverted_to and leg.lands_at == known.trip.destination
        return _where_it_landed(leg) if has_arrived and leg.has_left(self._now) else ""

    def at_destination(self, known: Party) -> Party:
        """Once the last flight that the plan took it on turns out to have ended its trip."""
        leg = self.flights[known.flown[-1][0]]
        trip = replace(
            known.trip, start=leg.origin, offset=leg.origin_offset, ready=leg.departs, waits_from=leg.departs
        )
        return replace(known, trip=trip, flown=known.flown[:-1], status="flown", fixed=known.flown[-1:])

    def _landed(self, trip: Trip, leg: Flight) -> Trip:
        ready = leg.arrives + self._rules.connection(leg.lands_at, trip.is_assisted)
        onward = trip.onward[trip.onward.index(leg.id) + 1 :] if leg.id in trip.onward else ()
        return replace(
            trip, start=leg.lands_at, offset=leg.landing_offset, ready=ready, waits_from=ready, onward=onward
        )

    def _why_missed(self, trip: Trip, leg: Flight) -> str:
        """Empty if the party is in time for a flight that operates."""
        if leg.status == "cancelled":
            return self.why_broken(leg)
        if not self._rules.is_linked(trip.start, leg.origin):
            return f"it is now at {trip.start}"
        is_in_time = self._rules.route(trip, (leg,)).starts >= trip.ready or trip.onward[:1] == (leg.id,)
        return "" if is_in_time else self.why_broken(leg)

    def why_broken(self, leg: Flight) -> str:
        if leg.status != "cancelled":
            return f"the connection to {leg.id} is now too short"
        return f"{leg.id} has no legal crew and gate" if leg.id in self._grounded else f"{leg.id} was cancelled"

    def legs_of(self, journey: Journey) -> tuple[Flight, ...]:
        return tuple([self.flights[flight] for flight, _ in journey])


def _where_it_landed(leg: Flight) -> str:
    return f"{leg.id} was diverted to {leg.diverted_to}" if leg.diverted_to else f"{leg.id} was not diverted after all"


def where(trip: Trip) -> dict[str, object]:
    return {name: getattr(trip, name) for name in WHERE}
