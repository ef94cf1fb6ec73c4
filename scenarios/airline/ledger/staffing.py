"""Giving an extra a crew and a gate."""

from scenarios.airline.domain.case import Flight
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.holdings import Holdings


def staff(world: AirlineWorld, holdings: Holdings, flight: Flight, desk: str) -> bool:
    """With the first legal ones that are idle, if any are."""
    staffing = world.rules.legal_staffing(flight, world.facts.crews, world.facts.gates)
    return any(holdings.offer(names.extra_claim(desk, flight.id, crew, gate)) is None for crew, gate in staffing)
