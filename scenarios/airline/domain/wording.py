"""Phrases that the outputs and the terminal share."""

from collections.abc import Mapping, Sequence

from scenarios.airline.domain.case import Flight, Journey
from scenarios.airline.domain.clock import duration, wall_time
from scenarios.airline.domain.parties import DisplacedBy
from scenarios.airline.domain.rules import Route

CAUSES: dict[DisplacedBy, str] = {
    "cancelled": "A flight is cancelled",
    "misconnected": "A connection no longer holds",
    "diverted": "A flight was diverted",
    "oversold": "Its cabin is oversold",
    "late": "Its flights are delayed",
    "requested": "The desk took it off its flights",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], most: int = 6) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def trip_name(booking: str, number: int) -> str:
    return booking if number == 1 else f"{booking} (trip {number})"


def trips_of_bookings(trips: int, bookings: int) -> str:
    return (f"{count(trips, 'trip')} of " if trips > bookings else "") + count(bookings, "booking")


def by_cause(passengers: Mapping[str, int]) -> str:
    return ", ".join(f"{passengers[cause]:,} {cause}" for cause in CAUSES if passengers.get(cause))


def schedule_of(legs: Sequence[Flight]) -> str:
    """From the first departure to the last arrival, each on its airport's clock."""
    first, last = legs[0], legs[-1]
    departs, arrives = wall_time(first.departs, first.origin_offset), wall_time(last.arrives, last.landing_offset)
    return f"{first.origin} {departs} to {last.lands_at} {arrives}"


def trouble_with(flight: Flight) -> str:
    """To follow its id. Empty if it runs to schedule."""
    if flight.status == "cancelled":
        return " (cancelled)"
    if flight.diverted_to:
        return f" (diverted to {flight.diverted_to})"
    return f" ({duration(flight.delay)} late)" if flight.delay > 0 else ""


def stages_of(journey: Journey, route: Route, destination: str) -> str:
    before = [f"by ground to {route.legs[0].origin}"] if route.ground_before else []
    after = [f"by ground to {destination}"] if route.ground_after else []
    return " + ".join([*before, *(f"{flight} in {cabin}" for flight, cabin in journey), *after])


def flights_of(journey: Journey) -> str:
    return " ".join([flight for flight, _ in journey])


def cabins_of(journey: Journey) -> str:
    return " ".join([cabin for _, cabin in journey])
