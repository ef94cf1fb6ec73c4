"""Giving out rooms: night by night, in class order, cheapest hotel first, while rooms and budget last."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from scenarios.airline.domain.case import Hotel
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.claims import Allocation, Claim
from society.ledger.holdings import Holdings

SETTLED_IN_MINUTES = 4 * 60  # Before the dead of night. From 22:00, by the built-in rulebooks.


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
    return _in_turn(world, needs)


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


def rehouse(world: AirlineWorld, desk: str, holdings: Holdings) -> None:
    """Gives out all rooms afresh but those that are promised, which a protected party takes if it has no other."""
    rooms = {subject: claim for subject, claim in holdings.held.items() if claim.kind == names.ROOM}
    promised = [claim for claim in holdings.in_order(rooms.values()) if world.is_promised(claim)]
    holdings.apply(Allocation(revoke=tuple(rooms.keys() - {claim.subject for claim in promised})))
    needs = deque(room_needs(world, world.parties, holdings.held))
    while needs:
        night, party, hotels = needs.popleft()
        claims = [world.room_claim(desk, party, night, hotel) for hotel in hotels]
        choices: list[tuple[Claim, list[Claim] | None]] = [(c, []) for c in claims if not holdings.shortfall(c)]
        if not choices and world.parties[party].trip.category != "general":
            lower = [each for each in promised if world.rank(names.room_of(each)[0]) > world.rank(party)]
            choices = [(c, giving_way(world, holdings.held, lower, holdings.shortfall(c))) for c in claims]
        for claim, evicted in choices:
            if evicted is not None:
                kept = rooms[claim.subject] if claim.asks_the_same(rooms.get(claim.subject)) else claim
                holdings.apply(Allocation(tuple(each.subject for each in evicted), (kept,)))
                if evicted:
                    promised = [each for each in promised if each not in evicted]
                    others = dict.fromkeys(names.room_of(each)[0] for each in evicted)
                    rest = [need for need in needs if need.party not in others]
                    needs = deque(_in_turn(world, rest + room_needs(world, others, holdings.held)))
                break


def giving_way(
    world: AirlineWorld, held: Mapping[str, Claim], rooms: Iterable[Claim], shortfall: Mapping[str, int]
) -> list[Claim] | None:
    """The fewest of these, last in precedence and not moved into, that make up a shortfall. None if none do."""

    def suffice(claims: list[Claim]) -> bool:
        return all(
            sum(each.wants.get(resource, 0) for each in claims) >= units for resource, units in shortfall.items()
        )

    useful = [
        each for each in rooms if not shortfall.keys().isdisjoint(each.wants) and not _is_moved_into(world, held, each)
    ]
    useful.sort(key=lambda each: (world.precedence(names.room_of(each)[0]), names.room_of(each)[1]))
    chosen: list[Claim] = []
    while useful and not suffice(chosen):
        chosen.append(useful.pop())
    for claim in chosen[::-1]:
        if suffice(rest := [each for each in chosen if each is not claim]):
            chosen = rest
    return chosen if suffice(chosen) else None


def _is_moved_into(world: AirlineWorld, held: Mapping[str, Claim], room: Claim) -> bool:
    """A person has said so, or it is late in the evening and the party is waiting there."""
    party, date, _ = names.room_of(room)
    trip, now = world.parties[party].trip, world.terms.now
    nights = (each for each in world.nights(party, held.get(party)) if each.date == date and each.airport == trip.start)
    is_bedtime = trip.waits_from <= now and any(night.at - now <= SETTLED_IN_MINUTES for night in nights)
    return room.desk == names.PERSON or is_bedtime


def _in_turn(world: AirlineWorld, needs: list[RoomNeed]) -> list[RoomNeed]:
    return sorted(needs, key=lambda need: (need.night, world.precedence(need.party)))
