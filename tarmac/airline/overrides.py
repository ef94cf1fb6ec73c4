"""From bookings and journeys as a person types them to those that a run takes in."""

from collections.abc import Mapping

from scenarios.airline.ledger.names import BY_GROUND
from scenarios.airline.updates.news import Order
from society.errors import BadInput


def pseudonym_of(booking: str, references: Mapping[str, str]) -> str:
    """The case of its letters counts only where two references differ in nothing else."""
    alike = {reference: name for name, reference in references.items() if reference.casefold() == booking.casefold()}
    if booking not in alike and len(alike) != 1:
        raise BadInput(f"The run does not rebook {booking!r}. Check the reference against plan.csv.")
    return alike.get(booking) or alike.popitem()[1]


def journey_of(flights: str) -> tuple[str, ...]:
    if not (legs := tuple(flights.split())):
        raise BadInput(f"Give the journey's flights, or the word `{BY_GROUND}` for one that is all by ground.")
    return () if legs == (BY_GROUND,) else legs


def order_of(booking: str, flights: str, cabins: str, trip: int | None, now: str) -> Order:
    legs, letters = journey_of(flights), tuple(cabins.upper().split())
    return Order(booking, legs, letters * len(legs) if len(letters) == 1 else letters, trip, now)
