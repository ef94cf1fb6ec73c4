"""The report's table of flights: who has been rebooked on each, and what is left."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from scenarios.airline.domain.case import CABINS, Flight
from scenarios.airline.domain.clock import wall_time
from scenarios.airline.domain.wording import trouble_with
from scenarios.airline.ledger import names
from scenarios.airline.results.plan import Plan, unflown_seats
from scenarios.airline.results.seating import Tallies


def flight_table(plan: Plan, tallies: Tallies) -> list[tuple[object, ...]]:
    """Every flight of the case, in the order in which they leave. board.js names the cells."""
    world, free = plan.world, plan.holdings.free
    aboard: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])  # All, the protected, and the ticketed.
    for legs, passengers, category, status in _rebooked(plan, tallies):
        for figures in map(aboard.__getitem__, legs):
            figures[0] += passengers
            figures[1] += passengers * (category != "general")
            figures[2] += passengers * (status == "ticketed")
    staffed = {each.flight: f"crew {each.crew}, gate {each.gate}" for each in plan.extras}

    def row(flight: Flight) -> tuple[object, ...]:
        name, has_left = flight.id, flight.has_left(world.terms.now)
        why_not = plan.why_grounded(flight)[1] if name in world.extras and name not in staffed else ""
        cabins = zip(CABINS, flight.free, strict=True) if flight.takes_passengers and not (has_left or why_not) else ()
        left = {cabin: free(names.seat(name, cabin)) if seats > 0 else seats for cabin, seats in cabins if seats}
        leaves, trouble = wall_time(flight.departs, flight.origin_offset), trouble_with(flight).strip(" ()")
        schedule = name, flight.origin, flight.destination, leaves, flight.status, flight.delay, trouble, has_left
        return *schedule, *aboard[name], left, staffed.get(name, ""), why_not

    in_order = sorted(world.flights.values(), key=lambda flight: (flight.departs, flight.id))
    return list(map(row, in_order))


def _rebooked(plan: Plan, tallies: Tallies) -> Iterator[tuple[Iterable[str], int, str, str]]:
    """The legs of each journey that is not the one first booked, with its passengers, their class and their status."""
    for number, each in tallies:
        if each.is_moved:
            yield each.flights, number * each.passengers, each.category, "open"
    # Only an amendment can have ticketed a party, or flown one of its legs.
    for name, original in plan.originals.items():
        party = plan.world.parties.get(name)
        settled = party.flown + (party.fixed or () if party.status != "open" else ()) if party else ()
        if party and settled and not set(settled) <= set(unflown_seats(original.party)):
            yield dict(settled), party.trip.passengers, party.trip.category, party.status
