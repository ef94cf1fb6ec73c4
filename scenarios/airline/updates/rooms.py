"""A person gives a party its rooms."""

from collections.abc import Sequence

from scenarios.airline.domain.wording import count, listed
from scenarios.airline.ledger import names
from scenarios.airline.ledger.housing import Takeable
from scenarios.airline.updates.part import Part
from society.errors import BadInput
from society.ledger.claims import Allocation


def give_room(part: Part, parties: Sequence[str], typed: str, reference: str) -> tuple[str, str, str] | None:
    """For the first night that one of the parties spends by the hotel. Gives the party, the night and the hotel's id.

    None if a person has given it those rooms already.
    """
    world, holdings = part.world, part.holdings()
    alike = (each for each in world.hotels.values() if each.id.casefold() == typed.strip().casefold())
    if (hotel := world.hotels.get(typed) or next(alike, None)) is None:
        raise BadInput(f"--room: there is no hotel {typed!r}. hotels.csv has {listed(list(world.hotels)) or 'none'}.")
    stays = [(party, *stay) for party in parties for stay in world.stays(party, part.held.get(party)).items()]
    if not (here := [(party, night) for party, night, airports in stays if hotel.airport in airports]):
        raise BadInput(f"The plan has {reference} spend no night at {hotel.airport}, where {hotel.id} is.")
    party, night = here[0]
    if world.parties[party].trip.is_minor:
        raise BadInput(f"{reference} is an unaccompanied minor, whom the hard rule `minor` keeps out of hotels.")
    claim = world.room_claim(names.PERSON, party, night, hotel)
    if part.held.get(claim.subject) == claim:
        return None
    others = [each for each in holdings.held.values() if each.kind == names.ROOM]
    if (evicted := Takeable(world, holdings, others).for_claim(claim)) is None:
        rooms = count(claim.wants[names.rooms(hotel.id, night)], "room")
        lacking = "hotel_budget cannot pay for" if names.BUDGET in holdings.shortfall(claim) else f"{hotel.id} lacks"
        raise BadInput(f"{lacking} the {rooms} that {reference} needs, even if all who have not moved in give way.")
    holdings.apply(Allocation(evicted, (claim,)))
    part.held = {each.subject: each for each in holdings.in_order(holdings.held.values())}
    return party, night, hotel.id
