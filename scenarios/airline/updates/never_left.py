"""Bringing back parties that the run took to have left, on a flight that turns out not to have."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from scenarios.airline.domain.parties import Party
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.updates.part import Part


def flights_left_on(party: Party, world: AirlineWorld) -> Iterable[str]:
    flights = (*party.booked[: party.kept], *dict(party.flown + (party.fixed or ())))
    return (flight for flight in flights if world.flights[flight].has_left(world.terms.now))


def bring_back(part: Part, never_left: Collection[str], now: int) -> tuple[dict[str, str], dict[str, str]]:
    """Those that keep their journeys from that flight on, and those to be found afresh, each with the reason."""
    world, rewound, misplaced = part.world, {}, {}
    for name, party in part.parties.items() if never_left or now < world.terms.now else ():
        flight = next((flight for flight in flights_left_on(party, world) if flight in never_left), None)
        if flight is None:
            if now < party.trip.waits_from == world.terms.now:
                misplaced[name] = "an earlier snapshot had the wrong time"
        elif flight not in party.booked[: party.kept]:
            rewound[name] = f"{flight} had not left after all"
            _rewind(part, name, flight, now)
        elif not party.is_placed:
            misplaced[name] = f"{flight} had not left after all"
    if rewound:
        part.refresh()
    return rewound, misplaced


def _rewind(part: Part, name: str, flight: str, now: int) -> None:
    party, world = part.parties[name], part.world
    if party.is_as_booked and flight in party.booked:
        part.parties[name] = replace(party, status="ticketed")
        return
    if party.is_placed and flight in dict(party.flown):  # A person has seen it since.
        return
    rest = world.journey(name, part.held.get(name))
    whole = party.flown + (rest or ())
    place = list(dict(whole)).index(flight)
    if place < len(party.flown):
        leg = world.flights[flight]
        since = min(leg.scheduled_departure, now)
        trip = replace(party.trip, start=leg.origin, offset=leg.origin_offset, ready=since, waits_from=since)
        has_come_by_ground = not place and leg.origin != world.flights[party.booked[party.kept]].origin
        party = replace(party, trip=trip, flown=party.flown[:place], came_by_ground=has_come_by_ground)
    part.parties[name] = replace(party, status="open", fixed=None)
    if rest is not None:
        journey = whole[len(party.flown) :]
        part.held[name] = names.journey_claim(names.DUTY_MANAGER, name, journey, party.trip.passengers)
