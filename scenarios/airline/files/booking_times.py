"""Whose clock a booking's `deadline` or `ready` time is on, when it is written with no offset."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from scenarios.airline.domain.booked_trips import BookedTrip, booked_trips, divide
from scenarios.airline.domain.case import Booking, Flight
from scenarios.airline.domain.rules import Rules
from scenarios.airline.files.dates import WIDEST_OFFSET
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.itineraries import BookedFlights
from scenarios.airline.files.times import on_local_clock, to_moment


class BookingTimes:
    def __init__(self, flights: Sequence[Flight], rules: Rules) -> None:
        self._flights = {flight.id: flight for flight in flights}
        self._rules = rules

    def deadline(self, text: str, time: datetime, itinerary: BookedFlights) -> datetime:
        """On the clock at the end of its trip. Yet which trip it belongs to can turn on the clock."""
        if len(itinerary.flights) == 1:
            return on_local_clock(text, time, self._flights[itinerary.flights[0]].destination)
        first, last = (time.replace(tzinfo=UTC) + shift for shift in (-WIDEST_OFFSET, WIDEST_OFFSET))
        trips = self._trips(itinerary, first)[self._owner(itinerary, first) - 1 : self._owner(itinerary, last)]
        readings = {trip: on_local_clock(text, time, trip.legs[-1].destination) for trip in trips}
        possible = [trip for trip in trips if self._owner(itinerary, readings[trip]) == trip.number]
        # Nobody means a deadline that the trip as booked could never meet, if another reading can be met.
        plain = [trip for trip in possible if trip.legs[-1].scheduled_arrival <= to_moment(readings[trip]).minute]
        return _agreed(text, [(trip.legs[-1].destination, readings[trip]) for trip in plain or possible or trips])

    def ready(self, text: str, time: datetime, itinerary: BookedFlights) -> datetime:
        """On the clock where the party stands, which is known only once it is displaced."""
        legs = [self._flights[name] for name in itinerary.flights]
        airports = [airport for leg in legs for airport in (leg.origin, leg.diverted_to) if airport]
        if len(airports) > 1 and legs[0].has_left(self._rules.terms.now):
            del airports[0]
        return _agreed(text, [(airport, on_local_clock(text, time, airport)) for airport in airports])

    def _trips(self, itinerary: BookedFlights, deadline: datetime) -> list[BookedTrip]:
        legs = tuple(self._flights[name] for name in itinerary.flights)
        booking = Booking("", itinerary.flights, ("Y",) * len(legs), deadline=to_moment(deadline).minute)
        spans = dict(enumerate(divide(legs, itinerary.trip_starts, self._rules), 1))
        return booked_trips(booking, legs, spans, self._rules.terms.now)

    def _owner(self, itinerary: BookedFlights, deadline: datetime) -> int:
        """The number of the trip that such a deadline belongs to."""
        return next(trip.number for trip in self._trips(itinerary, deadline) if trip.deadline is not None)


def _agreed(text: str, readings: Iterable[tuple[str, datetime]]) -> datetime:
    """The one instant that a time means at all these airports."""
    by_offset = {time.utcoffset(): (airport, time) for airport, time in readings}
    airports, times = [airport for airport, _ in by_offset.values()], [time for _, time in by_offset.values()]
    if len(times) > 1:
        cause = f"{quote(text)} has no UTC offset, and may be on the clock of {' or '.join(airports)}"
        raise BadCell(cause, f"Add the offset: {' or '.join(time.isoformat(timespec='minutes') for time in times)}.")
    return times[0]
