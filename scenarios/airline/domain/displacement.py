"""Who is displaced and why, and where and when each party can start again."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import astuple

from scenarios.airline.domain.booked_trips import BookedTrip, booked_trips, divide
from scenarios.airline.domain.case import CABINS, Booking, Case, Flight, Seat
from scenarios.airline.domain.parties import DisplacedBy, Party, Trip, count_stops
from scenarios.airline.domain.rules import Rules
from scenarios.airline.rulebooks.rulebook import Category

TripKey = tuple[str, int]  # A booking's id and a trip's number.


class Displacement(NamedTuple):
    parties: dict[TripKey, Party]
    released: Counter[Seat]  # The seats that displaced trips give up.


def displace(case: Case) -> Displacement:
    assessor = Assessor(case)
    trips = assessor.troubled_trips(sorted(assessor.at_risk(case.bookings), key=lambda booking: booking.id))
    for trip in trips:
        assessor.find_fault(trip)
    assessor.release(list(trips))
    parties = {}
    for trip, bookings in trips.items():
        if trip.cause:
            parties.update(dict.fromkeys([(booking, trip.number) for booking in bookings], assessor.party(trip)))
    return Displacement(parties, assessor.released)


class Assessor:
    """Judges booked trips against one snapshot of the flights."""

    def __init__(self, case: Case) -> None:
        self.rules = Rules(case.terms, case.rulebook, case.network)
        self.flights = {flight.id: flight for flight in case.flights}
        self.released: Counter[Seat] = Counter()
        self._terms, self._rulebook = case.terms, case.rulebook
        self._oversold = {
            (flight.id, cabin): -free
            for flight in case.flights
            if min(flight.free) < 0 and flight.status != "cancelled" and not flight.has_left(case.terms.now)
            for cabin, free in zip(CABINS, flight.free, strict=True)
            if free < 0
        }

    def at_risk(self, bookings: Iterable[Booking]) -> list[Booking]:
        """The rest fly as they were sold, so nothing can displace them."""
        troubled = {flight.id for flight in self.flights.values() if flight.delay or not flight.takes_passengers}
        troubled.update(flight for flight, _ in self._oversold)
        return [booking for booking in bookings if not troubled.isdisjoint(booking.flights)]

    def legs(self, booking: Booking) -> tuple[Flight, ...]:
        return tuple([self.flights[flight] for flight in booking.flights])

    def troubled_trips(self, bookings: Iterable[Booking]) -> dict[BookedTrip, list[str]]:
        """The trips that are not history, each with the ids of the equal bookings that it stands for."""
        oversold = {flight for flight, _ in self._oversold}
        equals: dict[object, list[Booking]] = defaultdict(list)
        for booking in bookings:
            # On an oversold flight one of two equal bookings may give way, and the other not.
            equals[astuple(booking)[1:] if oversold.isdisjoint(booking.flights) else booking.id].append(booking)
        trips = {}
        spans: dict[object, dict[int, range]] = {}
        for alike in equals.values():
            booking, references = alike[0], [each.id for each in alike]
            legs, shape = self.legs(booking), (booking.flights, booking.trip_starts)
            if shape not in spans:
                spans[shape] = dict(enumerate(divide(legs, booking.trip_starts, self.rules), 1))
            for trip in booked_trips(booking, legs, spans[shape], self._terms.now, len(alike)):
                if not trip.is_history:
                    trips[trip] = references
        return trips

    def find_fault(self, trip: BookedTrip) -> None:
        """Notes how far the trip has got, and whether it is broken. The trip before it must have been judged."""
        previous = trip.before.legs[-1] if trip.before and not trip.before.cause else None
        for place, leg in enumerate(trip.legs):
            if leg.status == "cancelled" or (previous and not self.rules.connects(previous, leg)):
                trip.cause = "cancelled" if leg.status == "cancelled" else "misconnected"
                return
            trip.flown += trip.flown == place and leg.has_left(self._terms.now)
            trip.working, previous = place + 1, leg
            if leg.status == "diverted":
                if leg.diverted_to == trip.legs[-1].destination:
                    trip.flown = len(trip.legs)
                else:
                    trip.cause = "diverted"
                return

    def release(self, trips: Sequence[BookedTrip], not_late: Container[BookedTrip] = ()) -> None:
        """Frees the seats of trips that have a cause, then finds those that are oversold or late, and frees theirs.

        Between trips that are otherwise equal, the earlier in `trips` gives way first.
        """
        for trip in trips:
            if trip.cause:
                self._displace(trip, trip.cause)
        self._resolve_oversales([trip for trip in trips if not trip.cause] if self._oversold else [])
        for trip in trips:
            if not trip.cause and self.is_late(trip) and trip not in not_late:
                self._displace(trip, "late")

    def _displace(self, trip: BookedTrip, cause: DisplacedBy) -> None:
        trip.cause = cause
        for seat in trip.seats[trip.flown :]:
            self.released[seat] += trip.booking.passengers * trip.copies

    def _resolve_oversales(self, trips: Iterable[BookedTrip]) -> None:
        aboard = defaultdict(list)
        for trip in trips:
            for seat in self._oversold.keys() & trip.seats[trip.flown :]:
                aboard[seat].append(trip)

        def gives_way(trip: BookedTrip) -> tuple[int, ...]:
            booking, rank = trip.booking, self._rulebook.rank(self._category(trip))
            return not booking.is_volunteer, -rank, trip.flown > 0, booking.tier, booking.passengers

        for seat in sorted(aboard, key=lambda seat: (self.flights[seat[0]].departs, seat[0], CABINS.index(seat[1]))):
            for trip in sorted(aboard[seat], key=gives_way):
                if self.released[seat] < self._oversold[seat] and not trip.cause:
                    trip.oversold_flight = seat[0]
                    self._displace(trip, "oversold")

    def is_late(self, trip: BookedTrip) -> bool:
        last, unflown = trip.legs[-1], trip.legs[trip.flown :]
        misses_deadline = trip.deadline is not None and last.scheduled_arrival <= trip.deadline < last.arrives
        # An extra may yet stay on the ground, so its seats are nothing to fall back on.
        can_be_kept = bool(unflown) and all(leg.status != "extra" for leg in unflown)
        return (last.delay >= self._terms.long_delay or misses_deadline) and can_be_kept

    def party(self, trip: BookedTrip, remainder: Trip | None = None) -> Party:
        assert trip.cause
        booking, cabins = trip.booking, tuple([cabin for _, cabin in trip.seats])
        return Party(
            remainder or self.remainder(trip, trip.flown, is_late=trip.cause == "late"),
            trip.flights,
            trip.cause,
            trip.flown,
            cabins if len(set(cabins)) > 1 else (),
            booking.tier,
            trip.after is not None,
            trip.oversold_flight,
            booking.is_volunteer and trip.cause == "oversold",
        )

    def remainder(
        self, trip: BookedTrip, flown: int, *, is_late: bool = False, due: int | None = None, since: int | None = None
    ) -> Trip:
        """What is left after so many legs. By default it is due as scheduled, and has not waited before now."""
        booking, unflown, category = trip.booking, trip.legs[flown:], self._category(trip)
        due = trip.legs[-1].scheduled_arrival if due is None else due
        start, offset, ready, waits_from = self._start(trip, flown)
        if booking.ready is not None and not _follows_a_displaced_trip(trip):
            ready = waits_from = booking.ready
        cabin = min([cabin for _, cabin in trip.seats], key=CABINS.index)
        return Trip(
            passengers=booking.passengers,
            cabin=cabin,
            start=start,
            destination=trip.legs[-1].destination,
            ready=ready,
            due=due,
            latest=self._latest(trip, due, is_late),
            waits_from=max(waits_from, self._terms.now if since is None else since),
            offset=offset,
            deadline=trip.deadline,
            category=category,
            weight=self._rulebook.weight(category, booking.tier, cabin, booking.codes),
            is_minor=booking.is_minor,
            is_assisted=booking.is_assisted,
            stops=self.stops_allowed(count_stops(unflown)) if booking.is_assisted else 0,
            own=trip.seats[flown:] if is_late else (),
            onward=trip.flights[flown : trip.working],
            long_booking=trip.flights[flown:] if len(unflown) > self._terms.max_legs else (),
        )

    def stops_allowed(self, had: int) -> int:
        return max(had, self._rulebook.assistance.stops_always_allowed)

    def _start(self, trip: BookedTrip, flown: int) -> tuple[str, int, int, int]:
        """Where the party stands and the offset there, when it is ready, and from when it waits."""
        is_assisted, inbound = trip.booking.is_assisted, trip.legs[flown - 1] if flown else None
        if inbound and inbound.diverted_to:
            ready = inbound.arrives + self.rules.connection(inbound.diverted_to, is_assisted)
            return inbound.diverted_to, inbound.diverted_offset, ready, ready
        first, before = trip.legs[flown], trip.before
        ready, waits_from = first.scheduled_departure - self._terms.max_early, first.scheduled_departure
        if inbound:
            ready = waits_from = inbound.arrives + self.rules.change_time(inbound, first, is_assisted)
        elif before and before.cause not in (None, "late"):
            ready = waits_from  # Its new journey need arrive no sooner.
        elif before:
            back = before.legs[-1].arrives + self.rules.change_time(before.legs[-1], first)
            ready, waits_from = max(ready, back), max(waits_from, back)
        return first.origin, first.origin_offset, ready, waits_from

    def _latest(self, trip: BookedTrip, due: int, is_late: bool) -> int:
        limit, last = trip.booking.max_delay, trip.legs[-1]
        latest = due + (self._terms.max_delay if limit is None else limit)
        if is_late:
            return min(latest, self.rules.worth_moving_by(last.arrives, trip.deadline))
        if trip.after:
            onward = trip.after.legs[0]
            return min(latest, onward.scheduled_departure - self.rules.change_time(last, onward))
        return latest

    def _category(self, trip: BookedTrip) -> Category:
        applies = {
            "medical": trip.booking.is_medical,
            "minor": trip.booking.is_minor,
            "assistance": trip.booking.is_assisted,
            "connection": trip.deadline is not None,
        }
        for category in self._rulebook.class_order:
            if applies[category]:
                return category
        return "general"


def _follows_a_displaced_trip(trip: BookedTrip) -> bool:
    return trip.before is not None and (trip.before.cause is not None or _follows_a_displaced_trip(trip.before))
