"""Dividing a booking into its trips: a return is two, and so is a journey with a stay on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from scenarios.airline.domain.airports import find_airport, kilometres_between
from scenarios.airline.domain.case import Booking, Flight, Journey
from scenarios.airline.domain.parties import DisplacedBy
from scenarios.airline.domain.rules import Rules


@dataclass(eq=False, slots=True)
class BookedTrip:
    """One trip as it was sold, and what has become of it."""

    booking: Booking
    number: int
    legs: tuple[Flight, ...]
    seats: Journey
    copies: int = 1  # The equal bookings that it stands for.
    deadline: int | None = None
    before: "BookedTrip | None" = None
    after: "BookedTrip | None" = None
    is_history: bool = False  # A later trip has begun.
    cause: DisplacedBy | None = None
    oversold_flight: str = ""
    flown: int = 0
    working: int = 0  # The legs before the first fault.

    @property
    def flights(self) -> tuple[str, ...]:
        return tuple([leg.id for leg in self.legs])


def divide(legs: Sequence[Flight], starts: Sequence[int], rules: Rules, within: range | None = None) -> list[range]:
    """The places of each trip's flights. Where the booking marks where trips start, those marks alone divide it."""
    within = range(len(legs)) if within is None else within
    if starts:
        bounds = [within.start, *(start for start in starts if start in within[1:]), within.stop]
        return [range(*pair) for pair in pairwise(bounds)] if within else []
    if len(within) < 2:
        return [within] if within else []
    stays = {place: legs[place].scheduled_departure - legs[place - 1].scheduled_arrival for place in within[1:]}
    longest = max(stays, key=stays.__getitem__)
    if stays[longest] < rules.terms.stopover and not _comes_back(legs[within.start : within.stop], rules):
        return [within]
    parts = range(within.start, longest), range(longest, within.stop)
    return [span for part in parts for span in divide(legs, (), rules, part)]


def _comes_back(legs: Sequence[Flight], rules: Rules) -> bool:
    return any(
        is_beside(earlier.origin, leg.destination, rules) for place, leg in enumerate(legs) for earlier in legs[:place]
    )


def is_beside(one: str, other: str, rules: Rules) -> bool:
    """Whether two airports are the same, or serve the same place."""
    if rules.is_linked(one, other):
        return True
    here, there = find_airport(one), find_airport(other)
    if not (here and there):
        return False
    # A degree of latitude is 111 km everywhere, which settles most pairs without loading any trigonometry.
    reach = rules.rulebook.trips.beside_km
    return 110 * abs(here.latitude - there.latitude) <= reach and kilometres_between(here, there) <= reach


def booked_trips(
    booking: Booking, legs: tuple[Flight, ...], spans: Mapping[int, range], now: int, copies: int = 1
) -> list[BookedTrip]:
    """`spans` gives each trip's flights by its number, in the order in which they are flown."""
    seats = tuple(zip(booking.flights, booking.cabins, strict=True))
    trips = [
        BookedTrip(booking, number, legs[span.start : span.stop], seats[span.start : span.stop], copies)
        for number, span in spans.items()
    ]
    if booking.deadline is not None:
        in_time = [trip for trip in trips if trip.legs[0].scheduled_departure < booking.deadline]
        (in_time[-1] if in_time else trips[0]).deadline = booking.deadline
    has_begun = False
    for first, second in reversed(list(pairwise(trips))) if len(trips) > 1 else ():
        first.is_history = has_begun = has_begun or second.legs[0].has_left(now)
        first.after, second.before = second, None if has_begun else first
    return trips
