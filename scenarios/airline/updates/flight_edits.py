"""What a person says of a flight, and how long it outlasts snapshots that have yet to hear of it."""

from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS, Flight
from scenarios.airline.domain.clock import duration, wall_time
from scenarios.airline.files import limits
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.updates.news import FlightWord
from scenarios.airline.updates.stored_case import Listed
from scenarios.airline.updates.typed import airport_named, offset_at
from society.errors import BadInput


def edited(listed: Listed, word: FlightWord, world: AirlineWorld, now: int) -> Listed:
    _check(word)
    exported, flight = listed.exported or listed.flight, listed.flight
    if word.delay is not None:
        flight = _delayed(flight, word.delay, world)
    flight = replace(flight, free=tuple(word.free.get(c, n) for c, n in zip(CABINS, flight.free, strict=True)))
    if word.cancel:
        flight = replace(flight, status="cancelled", diverted_to="", diverted_offset=0)
    elif word.reinstate and not flight.takes_passengers:
        status = exported.status if exported.takes_passengers else "scheduled"
        flight = replace(flight, status=status, diverted_to="", diverted_offset=0)
    elif word.divert:
        flight = _diverted(flight, airport_named("--divert", word.divert, world), world, now)
    return replace(listed, flight=flight, exported=None if flight == exported else exported)


def _check(word: FlightWord) -> None:
    if word.cancel + word.reinstate + bool(word.divert) > 1 or (word.cancel and word.delay is not None):
        raise BadInput("Give one of --cancel, --reinstate and --divert, and no --delay with --cancel.")
    if not (word.cancel or word.reinstate or word.divert or word.delay is not None or word.free or word.now):
        raise BadInput("Say what has happened to the flight: --cancel, --reinstate, --delay, --free or --divert.")
    if not -limits.EARLY_MINUTES <= (word.delay or 0) <= limits.DELAY_MINUTES:
        raise BadInput(f"--delay: give the whole delay in minutes, up to {limits.DELAY_MINUTES:,}.")
    for cabin, seats in word.free.items():
        if cabin not in CABINS or abs(seats) > limits.SEATS:
            raise BadInput(f"--free: give a cabin of {', '.join(CABINS)} and its unsold seats, such as Y=12.")


def _delayed(flight: Flight, delay: int, world: AirlineWorld) -> Flight:
    departs, arrives = flight.scheduled_departure + delay, flight.scheduled_arrival + delay
    return replace(
        flight,
        delay=delay,
        departs=departs,
        arrives=arrives,
        origin_offset=world.rules.offset_at(flight.origin, departs, flight.origin_offset),
        destination_offset=world.rules.offset_at(flight.destination, arrives, flight.destination_offset),
    )


def _diverted(flight: Flight, airport: str, world: AirlineWorld, now: int) -> Flight:
    if flight.status == "cancelled":
        raise BadInput(f"{flight.id} is cancelled. If it flew after all, send --reinstate first.")
    if airport == flight.destination:
        raise BadInput(f"{flight.id} is bound for {airport} already. To undo a diversion, send --reinstate.")
    if flight.departs >= now + world.terms.boarding:
        leaves = wall_time(flight.departs, flight.origin_offset)
        raise BadInput(f"{flight.id} leaves at {leaves}, after the run's clock. Give the present time with --now.")
    offset = offset_at(world, airport, flight.arrives)
    return replace(flight, status="diverted", diverted_to=airport, diverted_offset=offset)


def outlasting(old: Listed, new: Listed, world: AirlineWorld, *, has_same_bookings: bool) -> Listed:
    """A person's word on each column stands until the airline's system changes that column.

    Its free seats also change with any booking on the flight, even if they come to the same figure.
    """
    said, was, sent = old.flight, old.exported, new.flight
    if was is None or (was.origin, was.destination) != (sent.origin, sent.destination):
        return new
    flight = sent
    if sent.departs == was.departs and said.delay != was.delay:
        flight = _delayed(flight, said.delay, world)
    if (sent.status, sent.diverted_to) == (was.status, was.diverted_to):
        flight = replace(flight, status=said.status, diverted_to=said.diverted_to, diverted_offset=said.diverted_offset)
    if has_same_bookings:
        cabins = zip(said.free, was.free, sent.free, strict=True)
        flight = replace(flight, free=tuple(ours if then == today else today for ours, then, today in cabins))
    return replace(new, flight=flight, exported=None if flight == sent else sent)


def in_words(old: Flight, new: Flight) -> list[str]:
    """How the flight differs, each to follow its id and `is`."""
    said = []
    if (old.status, old.diverted_to) != (new.status, new.diverted_to):
        said.append(f"diverted to {new.diverted_to}" if new.diverted_to else new.status.replace("extra", "an extra"))
    if old.delay != new.delay:
        said.append(f"{duration(abs(new.delay))} {'late' if new.delay > 0 else 'early'}" if new.delay else "on time")
    cabins = zip(CABINS, old.free, new.free, strict=True)
    said += [f"at {seats} free in {cabin}" for cabin, before, seats in cabins if before != seats]
    return said
