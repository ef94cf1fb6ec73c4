"""First come, first served, knowing nothing of needs or duty limits. It has no ledger, so it can break rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from scenarios.airline.desks.rebooking import without_needs
from scenarios.airline.domain.case import Flight
from scenarios.airline.domain.parties import booking_of, trip_number
from scenarios.airline.ledger import names
from scenarios.airline.ledger.seats import Spare
from scenarios.airline.ledger.world import AirlineWorld
from society.errors import Breach
from society.ledger.claims import Allocation, Claim
from society.ledger.holdings import Holdings

BLIND_GREEDY = "blind-greedy"


def blind_greedy(world: AirlineWorld, queue: Iterable[str]) -> list[Claim]:
    """The soonest journey with room for each trip of each booking in turn, after the extras that those journeys use.

    `queue` holds the pseudonyms of the displaced bookings.
    """
    places = {booking: place for place, booking in enumerate(queue)}
    spare, seated = Spare(Holdings(world).free, world.rulebook.costs), set(world.fallbacks)
    extras: dict[str, Claim] = {}
    journeys = []
    for party in sorted(world.trips, key=lambda party: (places[booking_of(party)], trip_number(party))):
        trip = without_needs(world.trips[party])
        spare.give_back(trip.own, trip.passengers)
        for route in () if world.waits_for(party, seated) else world.timetable.routes(trip):
            journey = spare.fit(trip, route.legs)
            if journey is not None and (staffed := _staffed(world, route.legs, extras)) is not None:
                extras = staffed
                seated.add(party)
                journeys.append(names.journey_claim(BLIND_GREEDY, party, journey, trip.passengers))
                break
        else:
            journey = trip.own
        spare.take(journey, trip.passengers)
    return [*extras.values(), *journeys]


def _staffed(world: AirlineWorld, legs: Iterable[Flight], flying: Mapping[str, Claim]) -> dict[str, Claim] | None:
    """The extras that fly once these legs do. Any crew that has reported will do, however long its day has been."""
    extras, rules = dict(flying), world.rules
    for flight in (leg for leg in legs if leg.status == "extra" and leg.id not in flying):
        busy = {names.wanted(claim, "crew") for claim in extras.values()}
        taken = {
            names.wanted(c, "gate") for other, c in extras.items() if rules.turns_overlap(flight, world.extras[other])
        }
        crews = [
            c.id for c in world.crews.values() if c.id not in busy and rules.crew_breach(c, flight) != "crew-report"
        ]
        gates = [
            gate.id for gate in world.gates.values() if gate.id not in taken and not rules.gate_breach(gate, flight)
        ]
        if not (crews and gates):
            return None
        extras[flight.id] = names.extra_claim(BLIND_GREEDY, flight.id, crews[0], gates[0])
    return extras


@dataclass(frozen=True)
class Checked:
    holdings: Holdings  # What of the plan can legally be flown.
    breaches: list[tuple[Claim, str]]  # The rest, each with the rule that it breaks.


def check(world: AirlineWorld, claims: Sequence[Claim]) -> Checked:
    """Puts a plan through the ledger's own rules: whole, and if that fails, claim by claim.

    A legal plan may pass in no order of single claims, as when two late parties exchange their seats.
    """
    checked = Checked(Holdings(world), [])
    try:
        checked.holdings.apply(Allocation(grant=tuple(claims)))
    except Breach:
        checked.breaches.extend((claim, rule) for claim in claims if (rule := checked.holdings.offer(claim)))
    return checked
