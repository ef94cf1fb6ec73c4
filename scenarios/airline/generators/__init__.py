"""Seeded disruptions of our own, so that the product runs with no input."""

from collections.abc import Callable

from scenarios.airline.domain.case import Case
from scenarios.airline.generators.evening import crew_evening
from scenarios.airline.generators.hub import hub_bank
from scenarios.airline.generators.storm import storm_dfw

GENERATORS: dict[str, Callable[[int], Case]] = {
    "storm-dfw": storm_dfw,
    "hub-bank": hub_bank,
    "crew-evening": crew_evening,
}
