"""The report's table of flights: who has been rebooked on each, and what is left."""

from collections import Counter
from collections.abc import Iterator

from scenarios.airline.domain.case import CABINS, Flight
from scenarios.airline.domain.clock import wall_time
from scenarios.airline.domain.wording import trouble_with
from scenarios.airline.ledger import names
from scenarios.airline.results.plan import Plan, unflown_seats
from scenarios.airline.results.seating import Tallies


def flight_table(plan: Plan, tallies: Tallies) -> list[tuple[object, ...]]:
    """Every flight of the case, in the order in which they leave. board.js names the cells."""
    world, rebooked, protected, ticketed = plan.world, Counter[str](), Counter[str](), Counter[str]()
    for flight_id, passengers, category, status in _rebooked(plan, tallies):
        rebooked[flight_id] += passengers
        if category != "general":
            protected[flight_id] += passengers
        if status == "ticketed":
            ticketed[flight_id] += passengers
    staffed = {each.flight: f"crew {each.crew}, gate {each.gate}" for each in plan.extras}

    def row(flight: Flight) -> tuple[object, ...]:
        name, has_left = flight.id, flight.has_left(world.terms.now)
        why_not = plan.why_grounded(flight)[1] if name in world.extras and name not in staffed else ""
        cabins = zip(CABINS, flight.free, strict=True) if flight.takes_passengers and not (has_left or why_not) else ()
        left = {cabin: plan.holdings.free(names.seat(name, cabin)) if n > 0 else n for cabin, n in cabins if n}
        return (
            *(name, flight.origin, flight.destination, wall_time(flight.departs, flight.origin_offset)),
            *(flight.status, flight.delay, trouble_with(flight).strip(" ()"), has_left),
            *(rebooked.get(name, 0), protected.get(name, 0), ticketed.get(name, 0), left),
            *(staffed.get(name, ""), why_not),
        )

    in_order = sorted(world.flights.values(), key=lambda flight: (flight.departs, flight.id))
    return list(map(row, in_order))


def _rebooked(plan: Plan, tallies: Tallies) -> Iterator[tuple[str, int, str, str]]:
    """Each leg of a journey that is not the one first booked, with its passengers, their class and their status."""
    for number, each in tallies:
        for leg in each.flights if each.is_moved else ():
            yield leg, number * each.passengers, each.category, "open"
    # Only an amendment can have ticketed a party, or flown one of its legs.
    for name, original in plan.originals.items():
        party = plan.world.parties.get(name)
        if party and (settled := party.flown + (party.fixed or () if party.status != "open" else ())):
            is_as_booked = set(settled) <= set(unflown_seats(original.party))
            for leg, _ in () if is_as_booked else settled:
                yield leg, party.trip.passengers, party.trip.category, party.status
