"""What an edit to a booking would do to one of its trips. A log holds too little of a booking to tell."""

from msgspec.structs import replace

from scenarios.airline.domain.case import Booking, Case
from scenarios.airline.domain.displacement import displace
from scenarios.airline.domain.parties import Trip


class BookingEdits:
    def __init__(self, case: Case, booking: Booking, trip_number: int) -> None:
        self._case, self.booking, self._key = case, booking, (booking.id, trip_number)

    @property
    def is_on_an_oversold_flight(self) -> bool:
        """Then its size and its class also decide who is displaced."""
        return any(min(flight.free) < 0 for flight in self._case.flights if flight.id in self.booking.flights)

    @property
    def has_other_displaced_trips(self) -> bool:
        return bool(displace(replace(self._case, bookings=(self.booking,))).parties.keys() - {self._key})

    def trip_with(self, **changes: int) -> Trip | None:
        """None if the case does not displace that trip."""
        edited = replace(self._case, bookings=(replace(self.booking, **changes),))
        party = displace(edited).parties.get(self._key)
        return party.trip if party else None
