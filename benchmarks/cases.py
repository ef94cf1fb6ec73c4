"""Cases made from other cases, for timing."""

import random

from msgspec.structs import replace

from scenarios.airline.domain.booked_trips import divide
from scenarios.airline.domain.case import Booking, Case, Network
from scenarios.airline.domain.rules import Rules


def multiplied(case: Case, times: int) -> Case:
    """Copies that share no airport. Each has its own free seats, so that solving one says nothing of the next."""
    case = replace(case, bookings=_with_trip_marks(case))
    copies = [_renamed(reshuffled(case, number) if number else case, number) for number in range(times)]
    networks = [copy.network for copy in copies]
    return Case(
        case.terms,
        case.rulebook,
        flights=tuple(flight for copy in copies for flight in copy.flights),
        bookings=tuple(booking for copy in copies for booking in copy.bookings),
        network=Network(
            {airport: minutes for each in networks for airport, minutes in each.min_connections.items()},
            {airport: ends for each in networks for airport, ends in each.ground.items()},
            {airport: changes for each in networks for airport, changes in each.clock_changes.items()},
        ),
    )


def _with_trip_marks(case: Case) -> tuple[Booking, ...]:
    """A renamed airport is on no map, so a return to the one beside it would no longer be seen as a return."""
    rules, flights = Rules(case.terms, case.rulebook, case.network), {flight.id: flight for flight in case.flights}

    def marked(booking: Booking) -> Booking:
        trips = divide([flights[flight] for flight in booking.flights], booking.trip_starts, rules)
        return replace(booking, trip_starts=tuple(trip.start for trip in trips[1:]))

    return tuple(map(marked, case.bookings))


def _renamed(case: Case, number: int) -> Case:
    def airport(code: str) -> str:
        return code and f"{code}{number}"

    flights = (
        replace(
            flight,
            id=f"{flight.id}.{number}",
            origin=airport(flight.origin),
            destination=airport(flight.destination),
            diverted_to=airport(flight.diverted_to),
        )
        for flight in case.flights
    )
    bookings = (
        replace(booking, id=f"{booking.id}.{number}", flights=tuple(f"{flight}.{number}" for flight in booking.flights))
        for booking in case.bookings
    )
    network = Network(
        {airport(code): minutes for code, minutes in case.network.min_connections.items()},
        {airport(code): {airport(end): ends[end] for end in ends} for code, ends in case.network.ground.items()},
        {airport(code): changes for code, changes in case.network.clock_changes.items()},
    )
    return replace(case, flights=tuple(flights), bookings=tuple(bookings), network=network)


def reshuffled(case: Case, seed: int) -> Case:
    """The same disruption on another day's loads: each cabin's free seats move by up to a quarter."""
    rng = random.Random(seed)
    flights = (replace(f, free=tuple(round(seats * rng.uniform(0.75, 1.25)) for seats in f.free)) for f in case.flights)
    return replace(case, flights=tuple(flights))
