"""Knowing a booking's displaced trips again in a later snapshot, where they may be on other flights."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from scenarios.airline.domain.booked_trips import BookedTrip, booked_trips, divide, is_beside
from scenarios.airline.domain.case import Booking, Flight
from scenarios.airline.domain.parties import Party
from scenarios.airline.domain.rules import Rules
from scenarios.airline.updates.families import Said


def recognise_trips(
    booking: Booking, known: Mapping[int, Party], said: Said, flights: Mapping[str, Flight], rules: Rules
) -> list[BookedTrip]:
    """The booking's trips. Each that is known or ended keeps its number and ends, however its stays have changed."""
    legs = _as_travelled([flights[flight] for flight in booking.flights], known.values(), said, rules)
    found: dict[int, range] = {}
    for number in sorted(known, key=lambda number: (known[number].trip.due, number)):
        after = max((span.stop for span in found.values()), default=0)
        if span := _find(known[number], legs, range(after, len(legs)), flights, rules):
            found[number] = span
    if not found and len(known) == 1 and len(whole := divide(legs, booking.trip_starts, rules)) == 1:
        found = dict.fromkeys(known, whole[0])  # Its one trip now leads elsewhere.
    for each in said.ended:
        span = _exactly(each.booked, legs, range(len(legs)))
        if span and each.trip not in found and all(set(span).isdisjoint(other) for other in found.values()):
            found = dict(sorted([*found.items(), (each.trip, span)], key=lambda item: item[1].start))
    trips = booked_trips(booking, legs, dict(_numbered(found, {*known, *found}, booking, legs, rules)), rules.terms.now)
    # A later flight must not hand the deadline to another trip.
    if owner := next(
        (trip for trip in trips if trip.number in found.keys() & known.keys() and known[trip.number].trip.deadline),
        None,
    ):
        for trip in trips:
            trip.deadline = booking.deadline if trip is owner else None
    return trips


def _as_travelled(legs: list[Flight], known: Collection[Party], said: Said, rules: Rules) -> tuple[Flight, ...]:
    """Once a party is ticketed on from where it was diverted to, or seen, the flight before is a leg that led there."""
    for place, (leg, onward) in enumerate(pairwise(legs)):
        there = said.seen_after.get(leg.id, leg.lands_at)
        if there != leg.lands_at and leg.status != "cancelled":
            # The party has got there by itself, so the flight's delay can break no connection.
            landed = replace(leg, destination=there, destination_offset=onward.origin_offset, delay=0)
        elif leg.diverted_to and rules.is_linked(there, onward.origin):
            landed = replace(leg, destination=there, destination_offset=leg.diverted_offset)
        else:
            continue
        for party in known:
            was_on_it = leg.id in (*party.booked[: party.kept], *dict(party.flown))
            is_settled = party.was_rebooked and (party.status != "open" or party.cause != "diverted")
            is_as_before = (leg.id, onward.id) in pairwise(party.booked) and _exactly(
                party.booked, legs, range(len(legs))
            )
            if was_on_it and (is_settled or not is_as_before) and onward.origin != party.trip.destination:
                departs = min(leg.departs, rules.terms.now - 1)
                legs[place] = replace(landed, status="scheduled", departs=departs, diverted_to="")
    return tuple(legs)


def _exactly(flights: tuple[str, ...], legs: Sequence[Flight], within: range) -> range:
    ids = tuple([leg.id for leg in legs])
    return next((range(n, n + len(flights)) for n in within if ids[n : n + len(flights)] == flights), range(0))


def _find(party: Party, legs: Sequence[Flight], within: range, flights: Mapping[str, Flight], rules: Rules) -> range:
    """The run of flights that is the party's trip. Empty if there is none."""
    same = _exactly(party.booked, legs, within)
    if same and legs[same[-1]].destination == flights[party.booked[-1]].destination:
        return same
    destination, due = party.trip.destination, party.trip.due
    ends = [place for place in within if is_beside(legs[place].destination, destination, rules)]
    if not ends:
        return range(0)
    end = min(ends, key=lambda place: (legs[place].destination != destination, abs(legs[place].arrives - due)))
    ids = [leg.id for leg in legs]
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


def _numbered(
    found: Mapping[int, range], known: Collection[int], booking: Booking, legs: Sequence[Flight], rules: Rules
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
