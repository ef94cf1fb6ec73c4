"""What each desk gets out of a plan, by its own lights. Higher is better, and 0 is the best there is."""

from collections.abc import Iterable

from scenarios.airline.arms.strategic import is_tight_for_crew, is_tight_for_gate
from scenarios.airline.domain.measures import MOVED
from scenarios.airline.ledger import names
from scenarios.airline.results.plan import Plan
from scenarios.airline.results.seating import Placement

# What each desk wants less of.
LOSSES = {
    names.REBOOKING: "passenger-hours late",
    names.ADVOCATE: "protected passenger-hours late",
    names.CREW: "extras whose crew lands close to its limit",
    names.GROUND: "extras whose gate has little time to spare",
    names.HOTEL: "overnight passengers with no room",
}


def payoffs(plan: Plan) -> dict[str, float]:
    world, everyone = plan.world, plan.placements
    protected = [each for each in everyone if each.party.trip.category != "general"]
    extras = [(world.extras[each.flight], each) for each in plan.extras]

    def hours_late(placements: Iterable[Placement], *, minds_needs: bool) -> float:
        """Whoever is unseated, or for the Advocate failed or stranded, counts as late by the longest delay allowed."""
        minutes = 0
        for each in placements:
            trip, late = each.party.trip, each.way.delay
            if late is None or (minds_needs and any(plan.holdings.cost(each.parties[0])[:MOVED])):
                late = max(late or 0, world.terms.max_delay, trip.latest - trip.due)
            minutes += each.passengers * late
        return round(minutes / 60, 2)

    losses = {
        names.REBOOKING: hours_late(everyone, minds_needs=False),
        names.ADVOCATE: hours_late(protected, minds_needs=True),
        names.CREW: sum(
            is_tight_for_crew(world.crews[staffing.crew], flight, world.rules) for flight, staffing in extras
        ),
        names.GROUND: sum(
            is_tight_for_gate(world.gates[staffing.gate], flight, world.rules) for flight, staffing in extras
        ),
        names.HOTEL: sum(each.passengers for each in everyone if each.nights_without_rooms),
    }
    return {desk: 0 - loss for desk, loss in losses.items()}
