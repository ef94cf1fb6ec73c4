"""The seats that a reservation system should show for a trip, so that it agrees with the plan."""

from collections.abc import Mapping

from scenarios.airline.domain.case import Flight, Journey
from scenarios.airline.domain.parties import Party


def booked_seats(party: Party) -> Journey:
    """As the airline's own system last showed them."""
    seats = tuple(zip(party.booked, party.booked_cabins, strict=True))
    return seats[: party.kept] + party.fixed if party.fixed and party.is_as_booked else seats


def flown_seats(party: Party, had: Journey) -> Journey:
    """Those that the party has used, which no segment may touch."""
    used = (*booked_seats(party)[: party.kept], *party.flown, *((party.fixed or ()) * (party.status == "flown")))
    cabins = dict(had)
    return tuple({flight: cabins.get(flight, cabin) for flight, cabin in used}.items())


def seats_to_show(party: Party, journey: Journey | None, had: Journey, flights: Mapping[str, Flight]) -> Journey:
    """`had` is what the system shows so far."""
    if journey is not None:
        return tuple(dict(flown_seats(party, had) + journey).items()) if party.kept or party.flown else journey
    # With no flights, an unseated party would vanish from the next snapshot. On working ones it would pass for seated.
    is_broken = any(flights[flight].status == "cancelled" for flight, _ in had)
    has_strayed = party.came_by_ground or any(flight not in party.booked for flight, _ in party.flown)
    return had if is_broken or has_strayed else booked_seats(party)
