"""Following each party from where the plan had it to where a newer snapshot finds it."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from scenarios.airline.domain.booked_trips import BookedTrip
from scenarios.airline.domain.case import Case, Flight, Journey
from scenarios.airline.domain.displacement import Assessor
from scenarios.airline.domain.parties import Party, Trip, booking_of, count_stops, party_name, trip_number
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.updates.recognition import recognise_trips
from society.ledger.claims import Claim


class _Progress(NamedTuple):
    """A party once it has gone as far along its planned journey as has left."""

    party: Party
    rest: Journey | None = None  # What it has yet to travel, if that still works.
    loss: str = ""  # Why it does not.


class PartyProgress:
    """The parties after a snapshot, and the journeys that they keep if the seats are still there."""

    def __init__(
        self,
        world: AirlineWorld,
        held: Mapping[str, Claim],
        snapshot: Case,
        extras: Collection[str],
        misplaced: Collection[str],
    ) -> None:
        """The snapshot's bookings are in the order of their references. An extra not in `extras` cannot be staffed.

        `misplaced` parties are found afresh from their bookings, and keep only when they were due.
        """
        self._world, self._held, self._now = world, held, snapshot.terms.now
        self._assessor = assessor = Assessor(snapshot)
        self._rules = assessor.rules
        self._grounded = {f.id for f in snapshot.flights if f.status == "extra" and f.id not in extras}
        # The run's own parties know which extras fly. A booking that it has never touched takes them all on trust.
        self._flights = assessor.flights | {f: replace(assessor.flights[f], status="cancelled") for f in self._grounded}
        self.parties: dict[str, Party] = {}
        self.claims: dict[str, Claim] = {}
        self.lost: dict[str, str] = {}
        self.released = assessor.released

        trips = self._booked_trips(snapshot)
        for trip in trips:
            assessor.find_fault(trip)
        off_their_bookings = {}
        for trip, (name, *_) in trips.items():
            if name in world.parties and name not in misplaced and (party := self._follow(name, trip)):
                off_their_bookings[name] = party
        for trip, (name, *_) in trips.items():
            if name in off_their_bookings:
                trip.cause = off_their_bookings[name].cause
        assessor.release(list(trips))
        for trip, members in trips.items():
            if (name := members[0]) in world.parties:
                self.parties[name] = off_their_bookings.get(name) or self._as_booked(name, trip, name in misplaced)
            elif trip.cause:
                self.parties.update(dict.fromkeys(members, assessor.party(trip)))

    def _booked_trips(self, snapshot: Case) -> dict[BookedTrip, list[str]]:
        """Every trip that is displaced or could be, with the parties that it stands for, in the order of references."""
        known: dict[str, dict[int, Party]] = {}
        for name, party in self._world.parties.items():
            known.setdefault(booking_of(name), {})[trip_number(name)] = party
        strangers = self._assessor.at_risk(booking for booking in snapshot.bookings if booking.id not in known)
        trips = {
            trip: [party_name(booking, trip.number) for booking in bookings]
            for trip, bookings in self._assessor.troubled_trips(strangers).items()
        }
        for booking in (booking for booking in snapshot.bookings if booking.id in known):
            legs = tuple([self._flights[flight] for flight in booking.flights])
            for trip in recognise_trips(booking, legs, known[booking.id], self._world.flights, self._rules):
                if trip.number in known[booking.id] or not trip.is_history:
                    trips[trip] = [party_name(booking.id, trip.number)]
        places = {booking.id: place for place, booking in enumerate(snapshot.bookings)}
        return dict(sorted(trips.items(), key=lambda item: places[item[0].booking.id]))

    # A party that the airline's system still shows on the flights from which it was displaced

    def _follow(self, name: str, booked: BookedTrip) -> Party | None:
        """None if the party is on its booked flights after all, so that the snapshot alone says how it fares."""
        known, claim = self._world.parties[name], self._held.get(name)
        is_on_own = claim is not None and claim.asks_the_same(self._world.fallbacks.get(name))
        if booked.flights != known.booked or known.status == "ticketed" or is_on_own:
            return None
        if known.status == "flown" and not any(self._flights[flight].diverted_to for flight, _ in known.fixed or ()):
            return known
        party, rest, loss = self._move_on(name, replace(known, trip=self._refreshed(known, booked)), claim)
        may_return = self._may_return(known, party, booked)
        if known.cause == "late" and may_return and rest is not None:
            as_late = self._remainder(known, booked, booked.flown, is_late=True)
            party = replace(party, trip=replace(party.trip, own=as_late.own, latest=as_late.latest))
            if self._rules.route(party.trip, self._legs(rest)).arrives > as_late.latest:
                rest, loss = None, "its own flights are now as good"
        if loss:
            self.lost[name] = loss
        if rest is None and may_return and known.cause != "oversold":
            return None
        if rest is not None and claim:
            left = names.journey_claim(claim.desk, name, rest, booked.booking.passengers, claim.stake)
            self.claims[name] = claim if claim.asks_the_same(left) else left
        return replace(party, tier=booked.booking.tier)

    def _may_return(self, known: Party, party: Party, booked: BookedTrip) -> bool:
        """Whether its booked flights work again, and it can be on them."""
        has_strayed = party.came_by_ground or any(flight not in party.booked for flight, _ in party.flown)
        if (
            booked.cause
            or has_strayed
            or party.status == "flown"
            or any(leg.status == "cancelled" for leg in booked.legs)
        ):
            return False
        missed = [leg for leg in booked.legs[known.kept : booked.flown] if leg.origin == party.trip.start]
        # One that has left since the last snapshot took the party along, unless it was to fly another way.
        was_free_to_board = known.cause not in ("late", "oversold")
        return not missed or (
            was_free_to_board and not self._world.flights[missed[0].id].has_left(self._world.terms.now)
        )

    def _refreshed(self, known: Party, booked: BookedTrip) -> Trip:
        """The party's trip from where it stood, with today's needs, and the delay of the flight that took it there."""
        flown = min(known.kept, booked.flown) if booked.cause == "diverted" else min(known.kept, len(booked.legs) - 1)
        trip = self._remainder(known, booked, flown)
        if known.came_by_ground:
            where = {field: getattr(known.trip, field) for field in ("start", "offset", "ready", "waits_from", "stops")}
            return replace(trip, onward=(), **where)
        if known.flown and known.flown[-1][0] not in known.booked[: known.kept]:
            return replace(self._landed(trip, self._flights[known.flown[-1][0]]), stops=known.trip.stops)
        return trip

    def _move_on(self, name: str, party: Party, claim: Claim | None) -> _Progress:
        journey, route = self._world.itinerary(name, claim)
        if journey is None or route is None:
            return _Progress(party)
        if not journey:
            # A transfer starts when it was planned to, and not later with each update.
            party = replace(party, trip=replace(party.trip, ready=max(party.trip.ready, route.starts)))
            has_left = party.trip.ready < self._now
            return _Progress(replace(party, status="flown", fixed=())) if has_left else _Progress(party, ())
        legs, was_on_its_way = self._legs(journey), party.status == "flown"
        party = replace(party, status="open", fixed=None)
        at_outset = party
        if route.ground_before and route.starts < self._now and (was_on_its_way or party.trip.ready <= route.starts):
            there = {"start": legs[0].origin, "offset": legs[0].origin_offset, "onward": ()}
            trip = replace(party.trip, ready=route.legs[0].departs, waits_from=route.legs[0].departs, **there)
            party = replace(party, trip=trip, came_by_ground=True)
        for place, leg in enumerate(legs):
            if not was_on_its_way and (loss := self._why_missed(party.trip, leg)):
                return _Progress(party, None, loss)
            if not (was_on_its_way or leg.has_left(self._now)):
                return _Progress(party, journey[place:])
            if leg.lands_at == party.trip.destination or (place == len(legs) - 1 and not leg.diverted_to):
                return _Progress(replace(at_outset, status="flown", fixed=journey[: place + 1]))
            stops = self._assessor.stops_allowed(count_stops(legs[place + 1 :]) + (route.ground_after > 0))
            trip = replace(self._landed(party.trip, leg), stops=stops * party.trip.is_assisted)
            party = replace(party, trip=trip, flown=(*party.flown, journey[place]), came_by_ground=False)
            if leg.diverted_to:
                break
        return _Progress(party, None, f"{leg.id} was diverted to {leg.diverted_to}")

    def _landed(self, trip: Trip, leg: Flight) -> Trip:
        ready = leg.arrives + self._rules.connection(leg.lands_at, trip.is_assisted)
        onward = trip.onward[trip.onward.index(leg.id) + 1 :] if leg.id in trip.onward else ()
        return replace(
            trip, start=leg.lands_at, offset=leg.landing_offset, ready=ready, waits_from=ready, onward=onward
        )

    def _why_missed(self, trip: Trip, leg: Flight) -> str:
        """Empty if the party is in time for a flight that operates."""
        if leg.status == "cancelled":
            return self._why_broken(leg)
        if not self._rules.is_linked(trip.start, leg.origin):
            return f"it is now at {trip.start}"
        is_in_time = self._rules.route(trip, (leg,)).starts >= trip.ready or trip.onward[:1] == (leg.id,)
        return "" if is_in_time else self._why_broken(leg)

    def _why_broken(self, leg: Flight) -> str:
        if leg.status != "cancelled":
            return f"the connection to {leg.id} is now too short"
        return f"{leg.id} has no legal crew and gate" if leg.id in self._grounded else f"{leg.id} was cancelled"

    def _legs(self, journey: Journey) -> tuple[Flight, ...]:
        return tuple([self._flights[flight] for flight, _ in journey])

    # A party that is where the airline's system has it

    def _as_booked(self, name: str, booked: BookedTrip, is_misplaced: bool) -> Party:
        known, legs = self._world.parties[name], booked.legs
        # Where its booked flights take over from what the run has seen it do.
        start = next((place for place, leg in enumerate(legs) if leg.origin == known.trip.start), None)
        if start is None and known.cause == "diverted" and booked.flights == known.booked:
            start = min(known.kept, len(legs)) - 1  # The flight went on after all.
        before = known.flown if start is not None and not is_misplaced else ()
        start = min(booked.flown, len(legs) - 1) if is_misplaced else start or 0
        if booked.cause:
            if name not in self.lost and (loss := self._why_displaced_again(name, booked)):
                self.lost[name] = loss
            since = self._now if is_misplaced else None
            trip = self._remainder(known, booked, booked.flown, is_late=booked.cause == "late", since=since)
            flown = before + booked.seats[start : booked.flown] if booked.flown >= start else ()
            return replace(self._assessor.party(booked, trip), flown=flown)
        trip = self._remainder(known, booked, start)
        if self._rules.is_linked(known.trip.start, trip.start) and not is_misplaced:
            where = {field: getattr(known.trip, field) for field in ("start", "offset", "ready", "waits_from")}
            trip = replace(trip, **where)
        status = "flown" if booked.flown == len(legs) else "ticketed"
        return replace(
            known,
            trip=trip,
            booked=booked.flights,
            cabins=(),
            kept=start,
            tier=booked.booking.tier,
            flown=before,
            status=status,
            fixed=booked.seats[start:],
        )

    def _why_displaced_again(self, name: str, booked: BookedTrip) -> str:
        """Empty for a party that had no journey to lose, or that keeps it."""
        known, claim = self._world.parties[name], self._held.get(name)
        if booked.cause == "late" or (known.fixed is None and claim is None):
            return ""
        if booked.cause == "oversold":
            return "its cabin is oversold"
        if booked.cause == "diverted":
            return f"{booked.legs[booked.working - 1].id} was diverted to {booked.legs[booked.working - 1].diverted_to}"
        return self._why_broken(booked.legs[booked.working])

    def _remainder(
        self, known: Party, booked: BookedTrip, flown: int, *, is_late: bool = False, since: int | None = None
    ) -> Trip:
        """As first due, and to where it was first bound. A party that has not moved has gone on waiting."""
        old = known.trip
        since = min(old.waits_from, self._world.terms.now) if since is None else since
        trip = self._assessor.remainder(booked, flown, is_late=is_late, due=old.due, since=since)
        if trip.start != old.start and flown > known.kept:
            trip = replace(trip, waits_from=max(trip.waits_from, self._now))
        elif trip.start == old.start and not flown and known.status == "ticketed" and booked.booking.ready is None:
            trip = replace(trip, ready=min(trip.ready, old.ready), waits_from=min(trip.waits_from, old.waits_from))
        is_same_goal = self._rules.is_linked(trip.destination, old.destination)
        return replace(trip, cabin=old.cabin, destination=old.destination if is_same_goal else trip.destination)
