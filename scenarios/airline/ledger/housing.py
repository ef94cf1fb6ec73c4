"""Giving out rooms: night by night, in class order, cheapest hotel first, while rooms and budget last."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from scenarios.airline.domain.case import Hotel
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.claims import Claim


class RoomNeed(NamedTuple):
    night: str
    party: str
    hotels: list[Hotel]  # Those where it waits that night, cheapest first.


def room_needs(world: AirlineWorld, parties: Iterable[str], held: Mapping[str, Claim]) -> list[RoomNeed]:
    """The nights that these parties spend without rooms on the journeys in `held`, in the order to serve them."""
    needs = [
        RoomNeed(night, party, hotels)
        for party in (parties if world.hotels else ())
        if not world.parties[party].trip.is_minor
        for night, airports in world.stays(party, held.get(party)).items()
        if names.room_for(party, night) not in held and (hotels := world.lodging.hotels_at(airports))
    ]
    return sorted(needs, key=lambda need: (need.night, world.precedence(need.party)))


def house(
    world: AirlineWorld, desk: str, parties: Iterable[str], held: Mapping[str, Claim], free: Callable[[str], int]
) -> list[Claim]:
    """Claims, within what is free, for the rooms that these parties lack."""
    claims, taken = [], Counter[str]()
    for night, party, hotels in room_needs(world, parties, held):
        for hotel in hotels:
            claim = world.room_claim(desk, party, night, hotel)
            if all(taken[resource] + units <= free(resource) for resource, units in claim.wants.items()):
                claims.append(claim)
                taken.update(claim.wants)
                break
    return claims
