"""Knowing a booking's displaced trips again in a later snapshot, where they may be on other flights."""

from collections.abc import Iterator, Mapping, Sequence

from scenarios.airline.domain.booked_trips import BookedTrip, booked_trips, divide, is_beside
from scenarios.airline.domain.case import Booking, Flight
from scenarios.airline.domain.parties import Party
from scenarios.airline.domain.rules import Rules


def recognise_trips(
    booking: Booking, legs: tuple[Flight, ...], known: Mapping[int, Party], flights: Mapping[str, Flight], rules: Rules
) -> list[BookedTrip]:
    """The booking's trips. Each that is `known` keeps its number and its ends, however its stays have changed."""
    found: dict[int, range] = {}
    for number in sorted(known, key=lambda number: (known[number].trip.due, number)):
        after = max((span.stop for span in found.values()), default=0)
        if span := _find(known[number], legs, range(after, len(legs)), flights, rules):
            found[number] = span
    if not found and len(known) == 1 and len(whole := divide(legs, booking.trip_starts, rules)) == 1:
        found = dict.fromkeys(known, whole[0])  # Its one trip now leads elsewhere.
    trips = booked_trips(booking, legs, dict(_numbered(found, known, booking, legs, rules)), rules.terms.now)
    # A later flight must not hand the deadline to another trip.
    if owner := next((trip for trip in trips if trip.number in found and known[trip.number].trip.deadline), None):
        for trip in trips:
            trip.deadline = booking.deadline if trip is owner else None
    return trips


def _find(party: Party, legs: Sequence[Flight], within: range, flights: Mapping[str, Flight], rules: Rules) -> range:
    """The run of flights that is the party's trip. Empty if there is none."""
    ids, width = tuple([leg.id for leg in legs]), len(party.booked)
    for start in within:
        span = range(start, start + width)
        if ids[start : span.stop] == party.booked and not _goes_on(legs[span.stop - 1], flights):
            return span
    destination, due = party.trip.destination, party.trip.due
    ends = [place for place in within if is_beside(legs[place].destination, destination, rules)]
    if not ends:
        return range(0)
    end = min(ends, key=lambda place: (legs[place].destination != destination, abs(legs[place].arrives - due)))
    if party.kept and party.booked[0] in ids[within.start : end + 1]:  # It begins with what has been flown.
        return range(ids.index(party.booked[0], within.start), end + 1)
    origins = flights[party.booked[0]].origin, party.trip.start
    starts = [
        (origin != legs[place].origin, rank, -place)
        for place in range(within.start, end + 1)
        for rank, origin in enumerate(origins)
        if is_beside(legs[place].origin, origin, rules)
    ]
    # From the very airport if there is such a flight, and then the last that leaves it.
    return range(-min(starts)[-1], end + 1) if starts else range(0)


def _goes_on(leg: Flight, flights: Mapping[str, Flight]) -> bool:
    """Whether it is a diversion from which the party is ticketed onward, and which so ends where it landed."""
    return leg.id in flights and flights[leg.id].diverted_to == leg.destination != flights[leg.id].destination


def _numbered(
    found: Mapping[int, range], known: Mapping[int, Party], booking: Booking, legs: Sequence[Flight], rules: Rules
) -> Iterator[tuple[int, range]]:
    """Every trip in order. The others take the numbers between, or else new ones."""
    spare = max([*known, len(legs)]) + 1
    number, place = 0, 0
    for fixed, span in (*found.items(), (None, range(len(legs), len(legs)))):
        for other in divide(legs, booking.trip_starts, rules, range(place, span.start)):
            number += 1
            if number in known or (fixed is not None and number > fixed):
                yield (spare := spare + 1), other
            else:
                yield number, other
        if fixed is not None:
            yield fixed, span
            number, place = fixed, span.stop
