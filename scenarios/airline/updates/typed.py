"""Making sense of what a person types: a time, an airport, a flight's id, a booking's reference."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from scenarios.airline.domain.airports import find_airport, find_zone, zone_offset
from scenarios.airline.domain.case import DAY
from scenarios.airline.files.dates import parse_time
from scenarios.airline.files.exports.flight_times import parse_clock
from scenarios.airline.files.faults import BadCell
from scenarios.airline.files.spelling import did_you_mean
from scenarios.airline.files.times import ambiguous_date, on_local_clock, to_moment
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.updates.stored_case import StoredCase
from society.errors import BadInput


@contextmanager
def reading(option: str) -> Iterator[None]:
    try:
        yield
    except BadCell as problem:
        raise BadInput(f"{option}: {problem.cause}. {problem.suggestion}") from None


def offset_at(world: AirlineWorld, airport: str, minute: int) -> int:
    """The clock that the run's own flights give the airport, or else its zone's."""
    flights = world.flights.values()
    readings = [(abs(f.departs - minute), f.origin_offset) for f in flights if f.origin == airport]
    readings += [(abs(f.arrives - minute), f.landing_offset) for f in flights if f.lands_at == airport]
    if readings:
        return world.rules.offset_at(airport, minute, min(readings)[1])
    return zone_offset(zone, minute) if (zone := find_zone(airport)) else 0


def moment(option: str, text: str, world: AirlineWorld, airport: str) -> int:
    """With no offset it is on the airport's clock. With no date it is within the twelve hours after the run's `now`."""
    now = world.terms.now
    is_bare = text.strip().isdigit() and len(text.strip()) < 4  # It may be an hour, or minutes.
    if (clock := parse_clock(text)) and not (is_bare or clock.date or clock.zone or clock.days):
        offset = offset_at(world, airport, now)
        ahead = (clock.since_midnight.seconds // 60 - now - offset) % DAY
        if ahead > DAY // 2:
            raise BadInput(f"{option}: {text} at {airport} is not within 12 hours after the run's clock. Add the date.")
        return now + ahead + offset - offset_at(world, airport, now + ahead)
    with reading(option):
        spelling = parse_time(text)
        if len(spelling.readings) > 1:
            raise ambiguous_date(text, spelling)
        if (time := spelling.readings[0]).tzinfo is None:
            time = on_local_clock(text, time, airport)
        return to_moment(time).minute


def airport_named(option: str, typed: str, world: AirlineWorld) -> str:
    code = typed.strip().upper()
    served = {end for flight in world.flights.values() for end in (flight.origin, flight.destination, flight.lands_at)}
    if code in served or code in world.facts.network.ground:
        return code
    if found := find_airport(code):
        return found.iata if found.iata in served else code
    raise BadInput(f"{option}: {typed!r} is no known airport. {did_you_mean(code, sorted(served))}Give its IATA code.")


def flight_named(typed: str, world: AirlineWorld) -> str:
    """A flight's number will do for its id, where only one flight has it."""
    if typed in world.flights:
        return typed
    folded = typed.replace(" ", "").casefold()
    alike = [name for name in world.flights if name.casefold() == folded]
    alike = alike or [name for name in world.flights if name.casefold().startswith(f"{folded}-")]
    if len(alike) > 1:
        raise BadInput(f"{typed!r} may be {' or '.join(alike[:8])}. Give the whole id.")
    if not alike:
        number = re.compile(rf"([a-z]{{2,3}}|[a-z]\d|\d[a-z]) ?0*{re.escape(folded.lstrip('0'))}(-.*)?", re.IGNORECASE)
        numbered = " or ".join([name for name in world.flights if number.fullmatch(name)][:8])
        hint = f"Did you mean {numbered}? " if numbered else did_you_mean(typed, world.flights)
        raise BadInput(f"There is no flight {typed!r} in this run. {hint}Use the ids in flights.csv.")
    return alike[0]


def booking_named(typed: str, stored: StoredCase) -> str:
    """The case of its letters counts only where two references differ in nothing else."""
    alike = stored.named([typed := typed.strip()])
    if typed not in alike and len(alike) != 1:
        raise BadInput(f"The run's case has no booking {typed!r}. Check the reference against bookings.csv.")
    return typed if typed in alike else alike[0]
