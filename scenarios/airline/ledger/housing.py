"""Giving out rooms: night by night, in class order, cheapest hotel first, while rooms and budget last."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from heapq import heappop, heappush
from itertools import chain, count, islice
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
    return sorted(needs, key=lambda need: _turn(world, need))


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
    """Gives out afresh the rooms that are not promised. A protected party with none then takes one of a lower class."""
    rooms = {claim.subject: claim for claim in holdings.held.values() if claim.kind == names.ROOM}
    promised = [claim for claim in holdings.in_order(rooms.values()) if world.is_promised(claim)]
    holdings.apply(Allocation(revoke=tuple(rooms.keys() - {claim.subject for claim in promised})))
    takeable = Takeable(world, holdings, promised)
    queue = [
        (_turn(world, need), place, need) for place, need in enumerate(room_needs(world, world.parties, holdings.held))
    ]
    places = count(len(queue))
    while queue:
        night, party, hotels = heappop(queue)[-1]
        claims = [world.room_claim(desk, party, night, hotel) for hotel in hotels]
        choices = chain(
            ((claim, ()) for claim in claims if not holdings.shortfall(claim)),
            ((claim, takeable.for_claim(claim, below=world.rank(party))) for claim in claims),
        )
        for claim, evicted in islice((choice for choice in choices if choice[1] is not None), 1):
            kept = rooms[claim.subject] if claim.asks_the_same(rooms.get(claim.subject)) else claim
            holdings.apply(Allocation(evicted or (), (kept,)))
            for other, lost, _ in (names.room_of(rooms[subject]) for subject in evicted or ()):
                for need in (each for each in room_needs(world, [other], holdings.held) if each.night == lost):
                    heappush(queue, (_turn(world, need), next(places), need))


class Takeable:
    """Rooms that have been given out, and that nobody has moved into."""

    def __init__(self, world: AirlineWorld, holdings: Holdings, rooms: Iterable[Claim]) -> None:
        self._holdings = holdings
        self._by_resource: dict[str, list[tuple[tuple[int, ...], str, Claim]]] = defaultdict(list)
        vacant = (claim for claim in rooms if not _is_moved_into(world, holdings.held, claim))
        ranked = [(world.precedence(party), night, c) for c in vacant for party, night, _ in [names.room_of(c)]]
        for each in sorted(ranked, key=lambda each: each[:2])[::-1]:
            for resource in each[-1].wants:
                self._by_resource[resource].append(each)

    def for_claim(self, claim: Claim, below: int = -1) -> tuple[str, ...] | None:
        """The subjects that give way: of a class after `below`, the last in precedence, and no more than it takes."""
        held, shortfall = self._holdings.held, self._holdings.shortfall(claim)

        def lacks(resource: str, given: Iterable[Claim]) -> bool:
            return sum(each.wants.get(resource, 0) for each in given) < shortfall[resource]

        chosen: list[Claim] = []
        for resource in shortfall:
            for precedence, _, room in self._by_resource[resource]:
                if precedence[0] <= below or not lacks(resource, chosen):
                    break
                if held.get(room.subject) is room and room.subject != claim.subject and room not in chosen:
                    chosen.append(room)
            if lacks(resource, chosen):
                return None
        for room in chosen[::-1]:
            rest = [each for each in chosen if each is not room]
            chosen = chosen if any(lacks(resource, rest) for resource in shortfall) else rest
        return tuple(room.subject for room in chosen)


def _is_moved_into(world: AirlineWorld, held: Mapping[str, Claim], room: Claim) -> bool:
    """A person has said so, or it is late in the evening and the party is waiting there."""
    party, date, _ = names.room_of(room)
    trip, now = world.parties[party].trip, world.terms.now
    nights = (each for each in world.nights(party, held.get(party)) if each.date == date and each.airport == trip.start)
    is_bedtime = trip.waits_from <= now and any(night.at - now <= SETTLED_IN_MINUTES for night in nights)
    return room.desk == names.PERSON or is_bedtime


def _turn(world: AirlineWorld, need: RoomNeed) -> tuple[object, ...]:
    return need.night, world.precedence(need.party)
