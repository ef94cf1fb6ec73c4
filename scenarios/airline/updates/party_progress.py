"""Following each party from where the plan had it to where the case now finds it."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Literal

from msgspec.structs import replace

from scenarios.airline.domain.booked_trips import BookedTrip
from scenarios.airline.domain.case import CABINS, Booking, Journey, Seat
from scenarios.airline.domain.displacement import Assessor
from scenarios.airline.domain.parties import DisplacedBy, Party, booking_of, party_name, trip_number
from scenarios.airline.ledger import names
from scenarios.airline.updates.families import NOTHING_SAID, Ended
from scenarios.airline.updates.journeys_so_far import JourneysSoFar, where
from scenarios.airline.updates.part import Part
from scenarios.airline.updates.recognition import recognise_trips
from scenarios.airline.updates.scope import Excerpt
from scenarios.airline.updates.way_back import Returning, held_back
from society.ledger.claims import Claim


class PartyProgress:
    """The parties of an excerpt's bookings, and the journeys that they keep if the seats are still there."""

    def __init__(
        self,
        part: Part,
        excerpt: Excerpt,
        extras: Collection[str],
        misplaced: Collection[str],
        staying: Collection[str],
        causes: Mapping[str, DisplacedBy | None] | None = None,
    ) -> None:
        """An extra not in `extras` cannot be staffed. `misplaced` parties are found afresh from their bookings.

        When a trip is ready turns on why the one before it is displaced, which is known only at the end. So it is
        guessed, and if `misjudged` then has anything, that is to be given as `causes` to a second try.
        """
        self._world, self._held, self._pinned, self._staying = part.world, dict(part.held), set(part.pinned), staying
        self._known = {name: party for name, party in part.parties.items() if booking_of(name) in excerpt.followed}
        self._assessor = assessor = Assessor(excerpt.case)
        self._rules, self._now = assessor.rules, excerpt.case.terms.now
        self.said = dict(excerpt.said)  # Without the endings of trips that have since been booked anew.
        grounded = {f.id for f in excerpt.case.flights if f.status == "extra" and f.id not in extras}
        self._so_far = JourneysSoFar(part.world, assessor, grounded, self.said)
        self.parties: dict[str, Party] = {}
        self.claims: dict[str, Claim] = {}
        self.lost: dict[str, str] = {}
        self.ended: dict[str, Ended] = {}
        self.could_return: set[str] = set()  # Those that keep a journey, though their booked flights work.
        self._returning: dict[str, Returning] = {}

        trips = self._booked_trips(excerpt)
        for trip in trips:
            assessor.find_fault(trip)
        off = {}  # Those that are off their booked flights.
        faults, guessed = {trip: trip.cause for trip in trips}, {}
        for trip, (name, *_) in trips.items():
            if name in self._known and name not in misplaced and (party := self._follow(name, trip)):
                off[name] = trip, party
            if trip.after and party_name(trip.booking.id, trip.after.number) in self._known:
                guess = off[name][1].cause if name in off else trip.cause
                trip.cause = guessed[trip] = (causes or {}).get(name, guess)
        self._send_back(off)
        for trip, (name, *_) in trips.items():
            trip.cause = off[name][1].cause if name in off else faults[trip]
            if not trip.cause and self._is_ruled_out(trip):
                trip.cause = "requested"
        as_planned = {trip for trip, (name, *_) in trips.items() if self._is_no_later_than_planned(name, trip)}
        assessor.release(list(trips), not_late=as_planned)
        self.misjudged = {trips[trip][0]: trip.cause for trip, guess in guessed.items() if trip.cause != guess}
        for trip, members in trips.items():
            if (name := members[0]) in self._known:
                self.parties[name] = off[name][1] if name in off else self._as_booked(name, trip, name in misplaced)
            elif trip.cause:
                self.parties.update(dict.fromkeys(members, self._newly_displaced(trip)))
        self._keep_those_who_go_by_ground()
        self._give_up_seats_that_are_gone(off)

    def trips_of(self, excerpt: Excerpt, booking: str) -> list[BookedTrip]:
        """Every trip of one booking that is not history, ended ones too, with how far it has got as booked."""
        (row,) = (each for each in excerpt.case.bookings if each.id == booking)
        known = {trip_number(name): party for name, party in self.parties.items() if booking_of(name) == booking}
        trips = self._recognised(row, known)
        for trip in trips:
            self._assessor.find_fault(trip)
        return [trip for trip in trips if trip.number in known or not trip.is_history]

    def taken_off(self, booked: BookedTrip, flown: int) -> Party:
        """A party that is on its booked flights, as it would be if a person took it off them after so many."""
        name = party_name(booked.booking.id, booked.number)
        booked.cause, booked.flown = "requested", flown
        if name not in self.parties:
            return self._newly_displaced(booked)
        return self._displaced_again(self.parties[name], booked, is_misplaced=False)

    def _booked_trips(self, excerpt: Excerpt) -> dict[BookedTrip, list[str]]:
        """Every trip that is displaced or could be, with the parties that it stands for, in the order of references."""
        bookings = excerpt.case.bookings
        known: dict[str, dict[int, Party]] = {booking: {} for booking in self.said}
        for name, party in self._known.items():
            known.setdefault(booking_of(name), {})[trip_number(name)] = party
        strangers = self._assessor.at_risk(booking for booking in bookings if booking.id not in known)
        trips = {
            trip: [party_name(booking, trip.number) for booking in alike]
            for trip, alike in self._assessor.troubled_trips(strangers).items()
        }
        for booking in (booking for booking in bookings if booking.id in known):
            recognised = self._recognised(booking, known[booking.id])
            for trip in self._not_ended(recognised) if booking.id in self.said else recognised:
                if trip.number in known[booking.id] or not trip.is_history:
                    trips[trip] = [party_name(booking.id, trip.number)]
        places = {booking.id: place for place, booking in enumerate(bookings)}
        return dict(sorted(trips.items(), key=lambda item: places[item[0].booking.id]))

    def _recognised(self, booking: Booking, known: Mapping[int, Party]) -> list[BookedTrip]:
        said = self.said.get(booking.id, NOTHING_SAID)
        return recognise_trips(booking, known, said, self._so_far.flights, self._rules)

    def _is_no_later_than_planned(self, name: str, booked: BookedTrip) -> bool:
        """Whether it is ticketed on a flight that was as delayed when the plan chose it. That is no new delay."""
        if (known := self._known.get(name)) is None or not (known.was_rebooked or booked.flights != known.booked):
            return False
        journey, last = self._world.journey(name, self._held.get(name)), booked.legs[-1]
        if not journey or journey == known.trip.own or journey[-1][0] != last.id:
            return False
        return last.arrives <= self._world.flights[last.id].arrives

    def _keep_those_who_go_by_ground(self) -> None:
        """Such a trip has no flights once it is ticketed, and so the case no longer lists it."""
        for name in self._known.keys() - self.parties.keys() - self.ended.keys():
            known, (journey, route) = self._known[name], self._world.itinerary(name, self._held.get(name))
            if route and journey == ():
                status: Literal["flown", "ticketed"] = "flown" if route.starts < self._now else "ticketed"
                self.parties[name] = replace(
                    known, trip=replace(known.trip, ready=route.starts), status=status, fixed=()
                )

    def _not_ended(self, trips: list[BookedTrip]) -> list[BookedTrip]:
        booking = trips[0].booking
        said, going_on = self.said[booking.id], []
        for trip in trips:
            if (ended := said.ending(trip.flights)) is None:
                going_on.append(trip)
                continue
            self.ended[party_name(booking.id, trip.number)] = ended
            for seat in (seat for seat in trip.seats if seat[0] in ended.given_up):
                self._assessor.released[seat] += booking.passengers
            if trip.before:
                trip.before.after = None
            if trip.after:
                trip.after.before = None
        taken = {flight for trip in going_on for flight in trip.flights}
        self.said[booking.id] = replace(
            said, ended=tuple(each for each in said.ended if taken.isdisjoint(each.flights))
        )
        return going_on

    def _is_ruled_out(self, booked: BookedTrip) -> bool:
        """Whether a person has recorded that the party will not, or cannot, take its unflown flights."""
        said, unflown = self.said.get(booked.booking.id, NOTHING_SAID), booked.legs[booked.flown :]
        if said is NOTHING_SAID or not unflown:
            return False
        airport, ready = said.ready.get(booked.number, ("", 0))
        first = unflown[0]
        on_the_way = self._rules.ground_from(airport).get(first.origin, 0)
        is_too_late = self._rules.is_linked(airport, first.origin) and first.departs < ready + on_the_way
        return is_too_late or any(leg.id in said.declined.get(booked.number, ()) for leg in unflown)

    def _newly_displaced(self, booked: BookedTrip) -> Party:
        party = self._assessor.party(booked)
        inbound = booked.legs[booked.flown - 1] if booked.flown else None
        return replace(party, trip=self._so_far.when_ready(party.trip, booked, inbound))

    # A party that the airline's system still shows on the flights from which it was displaced

    def _follow(self, name: str, booked: BookedTrip) -> Party | None:
        """None if the party is on its booked flights after all, so that the case alone says how it fares."""
        known, claim, so_far = self._known[name], self._held.get(name), self._so_far
        is_on_own = claim is not None and claim.asks_the_same(self._world.fallbacks.get(name))
        has_flown_as_booked = known.is_as_booked and not booked.cause
        if booked.flights != known.booked or known.status == "ticketed" or is_on_own or has_flown_as_booked:
            return None
        if known.status == "flown" and not any(so_far.was_diverted(flight) for flight, _ in known.fixed or ()):
            return known
        if why := so_far.arrived_after_all(known):
            self.lost[name] = why
            is_on_booked = not known.flown or known.flown[-1][0] in known.booked[: known.kept]
            return None if is_on_booked else so_far.at_destination(known)
        party, rest, loss = so_far.move_on(name, replace(known, trip=so_far.refreshed(known, booked)), claim)
        if loss:
            self.lost[name] = loss
        passengers = booked.booking.passengers
        if rest is not None and claim:
            left = names.journey_claim(claim.desk, name, rest, passengers, claim.stake)
            self.claims[name] = claim if claim.asks_the_same(left) else left
        if name not in self._staying and self._may_return(known, party, booked, has_journey=rest is not None):
            if rest is None or not self._keeps_its_journey(name, party, booked, rest):
                if known.trip.own:  # Its own seats were only lent.
                    self._go_back(name)
                    return None
                self._returning[name] = Returning(booked.seats[booked.flown :], passengers, self.claims.get(name))
                return replace(party, tier=booked.booking.tier)
            self.could_return.add(name)
            # An override takes a party off its own seats, and only losing its journey gives them back.
            if known.cause == "late" and (known.trip.own or name not in self._pinned):
                as_late = so_far.remainder(known, booked, booked.flown, is_late=True)
                if self._rules.route(party.trip, so_far.legs_of(rest)).arrives <= as_late.latest:
                    party = replace(party, trip=replace(party.trip, own=as_late.own, latest=as_late.latest))
        return replace(party, tier=booked.booking.tier)

    def _may_return(self, known: Party, party: Party, booked: BookedTrip, *, has_journey: bool) -> bool:
        """Whether its booked flights work again, and it can be on them."""
        has_strayed = party.came_by_ground or any(flight not in party.booked for flight, _ in party.flown)
        if booked.cause or party.status == "flown" or self._is_ruled_out(booked):
            return False
        unflown = booked.legs[booked.flown :]
        if unflown and unflown[0].origin == party.trip.start:
            in_time = unflown[0].departs >= self._now + self._rules.terms.boarding * (
                has_journey and not known.trip.own
            )
            return in_time and (party.is_placed or not has_strayed)
        if has_journey or has_strayed or party.is_placed or known.cause in ("late", "oversold", "requested"):
            return False
        # A flight that was mended, and has left, since the run last heard of it took the party along.
        before = [self._world.flights[leg.id] for leg in booked.legs]
        is_mended = any(
            (a.status, a.departs) != (b.status, b.departs) for a, b in zip(before, booked.legs, strict=True)
        )
        missed = [leg for leg in before[known.kept : booked.flown] if leg.origin == party.trip.start]
        return is_mended and bool(missed) and not missed[0].has_left(self._world.terms.now)

    def _keeps_its_journey(self, name: str, party: Party, booked: BookedTrip, rest: Journey) -> bool:
        """Whether a person has fixed it, or it beats the booked flights by the margin of a late trip."""
        trip, own = party.trip, booked.legs[-1].arrives
        arrives = self._rules.route(trip, self._so_far.legs_of(rest)).arrives
        if arrives > trip.latest:
            return False
        arrives = arrives if party.cause == "late" else max(arrives, trip.due)
        return name in self._pinned or arrives <= self._rules.worth_moving_by(own, trip.deadline)

    def _send_back(self, off: dict[str, tuple[BookedTrip, Party]]) -> None:
        """Takes from `off` those whose booked seats are still there. The unseated come first."""
        if not self._returning:
            return
        released = Counter(self._assessor.released)
        for name, (booked, party) in off.items():
            if name not in self._returning:
                released.update(dict.fromkeys(booked.seats[booked.flown :], party.trip.passengers))
        kept = {name: claim for name, claim in self._held.items() if name not in self._known} | self.claims
        claims = (c for name, c in kept.items() if c.kind == names.JOURNEY and name not in self._returning)
        order = sorted(self._returning, key=lambda name: (name in self.claims, self._world.precedence(name)))
        staying = held_back(self._so_far.flights, released, claims, {name: self._returning[name] for name in order})
        for name in self._returning.keys() - staying:
            self._go_back(name)
            del off[name]

    def _go_back(self, name: str) -> None:
        had_a_journey = self.claims.pop(name, None)
        if had_a_journey and self._known[name].cause == "late":
            self.lost[name] = "its own flights are now as good"
        elif self._known[name].cause != "late" or name not in self.lost:
            self.lost[name] = "its own flights work again"

    def _give_up_seats_that_are_gone(self, off: Mapping[str, tuple[BookedTrip, Party]]) -> None:
        """A late party on a new journey has nothing to fall back on, once the airline has sold its own seats."""
        late = [name for name, party in self.parties.items() if party.trip.own]
        wanted = Counter[Seat]()
        for name in sorted(late, key=lambda name: name in off):
            party, flights = self.parties[name], self._so_far.flights
            trip = party.trip
            seats = {s: flights[s[0]].free[CABINS.index(s[1])] + self._assessor.released[s] for s in trip.own}
            if name in off and any(wanted[seat] + trip.passengers > there for seat, there in seats.items()):
                latest = self._so_far.refreshed(party, off[name][0]).latest
                self.parties[name] = replace(party, trip=replace(trip, own=(), latest=latest))
            else:
                wanted.update(dict.fromkeys(trip.own, trip.passengers))

    # A party that is where the airline's system has it

    def _as_booked(self, name: str, booked: BookedTrip, is_misplaced: bool) -> Party:
        known, legs = self._known[name], booked.legs
        if booked.cause:
            if loss := self._why_displaced_again(name, booked):
                self.lost.setdefault(name, loss)
            return self._displaced_again(known, booked, is_misplaced=is_misplaced)
        start, before = self._takes_over(known, booked, is_misplaced)
        start = min(start, booked.working - 1)  # A diversion to its destination ends a trip early.
        trip = self._so_far.remainder(known, booked, start, since=self._now if is_misplaced else None)
        if self._rules.is_linked(known.trip.start, trip.start) and not is_misplaced:
            trip = self._so_far.when_ready(replace(trip, **where(known.trip)), booked)
        return replace(
            known,
            trip=trip,
            booked=booked.flights,
            cabins=(),
            kept=start,
            tier=booked.booking.tier,
            flown=before,
            status="flown" if booked.flown == len(legs) else "ticketed",
            fixed=booked.seats[start : booked.working],
            was_rebooked=known.was_rebooked or booked.flights != known.booked,
        )

    def _takes_over(self, known: Party, booked: BookedTrip, is_misplaced: bool) -> tuple[int, Journey]:
        """Where its booked flights take over from what the run has seen it do, and what that was."""
        if is_misplaced:
            return min(booked.flown, len(booked.legs) - 1), ()
        past = known.kept if booked.flights[: known.kept] == known.booked[: known.kept] else 0
        start = next((n for n, leg in enumerate(booked.legs) if n >= past and leg.origin == known.trip.start), None)
        if start is None and booked.flights != known.booked:  # It sets out by ground.
            linked = (n for n, leg in enumerate(booked.legs) if self._rules.is_linked(known.trip.start, leg.origin))
            start = next((place for place in linked if booked.legs[place].id not in known.booked[: known.kept]), None)
        if start is None and 0 < past < len(booked.legs):  # It goes on by ground to its next flight.
            start = past if self._rules.is_linked(known.trip.start, booked.legs[past].origin) else None
        if start is None and known.cause == "diverted" and booked.flights == known.booked:
            start = max(0, min(known.kept, len(booked.legs)) - 1)  # The flight went on after all.
        return start or 0, () if start is None else known.flown

    def _displaced_again(self, known: Party, booked: BookedTrip, *, is_misplaced: bool) -> Party:
        start, before = self._takes_over(known, booked, is_misplaced)
        is_late, since = booked.cause == "late", self._now if is_misplaced else None
        trip = self._so_far.remainder(known, booked, booked.flown, is_late=is_late, since=since)
        cabins = tuple([cabin for _, cabin in booked.seats])
        return replace(
            self._assessor.party(booked, trip),
            cabins=() if set(cabins) == {trip.cabin} else cabins,
            flown=before + booked.seats[start : booked.flown] if booked.flown >= start else (),
            was_rebooked=known.was_rebooked or booked.flights != known.booked,
        )

    def _why_displaced_again(self, name: str, booked: BookedTrip) -> str:
        """Empty for a party that had no journey to lose, or that keeps it."""
        known, claim = self._known[name], self._held.get(name)
        if booked.cause == "late" or (known.fixed is None and claim is None):
            return ""
        if booked.cause in ("oversold", "requested"):
            return "its cabin is oversold" if booked.cause == "oversold" else "it will not take its booked flights"
        if booked.cause == "diverted":
            return f"{booked.legs[booked.working - 1].id} was diverted to {booked.legs[booked.working - 1].diverted_to}"
        return self._so_far.why_broken(booked.legs[booked.working])
