"""Which of a plan's claims still stand once an amendment has changed the world."""

import copy
from collections.abc import Collection, Iterable, Mapping

from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import UsedRooms
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.claims import Allocation, Claim
from society.ledger.holdings import Holdings
from society.ledger.world import CAPACITY

REASONS = {
    CAPACITY: "its cabin no longer has the seats",
    "timing": "its journey now arrives past its delay limit, or too late for its next trip",
    "earlier-trip": "an earlier trip of its booking has lost its journey",
}


def carry_rooms(
    world: AirlineWorld, rooms: Iterable[Claim], held: Mapping[str, Claim], now: int
) -> tuple[list[Claim], tuple[UsedRooms, ...]]:
    """The rooms of nights that are yet to come at `now`, and those that have been slept in."""
    ahead, used = [], []
    for claim in rooms:
        party, date, hotel = names.room_of(claim)
        if any(night.date == date and night.at < now for night in world.nights(party, held.get(party))):
            count = claim.wants[names.rooms(hotel, date)]
            used.append(UsedRooms(party, date, hotel, count, count * world.hotels[hotel].rate))
        else:
            ahead.append(claim)
    return ahead, tuple(sorted(used, key=lambda each: each.night))


def what_still_stands(
    world: AirlineWorld, pinned: Collection[str], claims: Mapping[str, Claim], rooms: Iterable[Claim]
) -> tuple[dict[str, Claim], dict[str, str]]:
    """The claims that are held in the new world, and why each journey that is not has gone.

    They are put back one by one: extras, journeys, rooms. Where seats have gone, the last in precedence lose.
    """

    def order(party: str) -> tuple[object, ...]:
        return party not in pinned, world.precedence(party)

    parties, lost = sorted((party for party in claims if party in world.parties), key=order), dict[str, str]()
    returning = {party for party in world.fallbacks if party not in claims}
    while True:
        # A late party's own seats are free for others only while its new journey stands.
        trial = copy.copy(world)
        trial.fallbacks = {party: own for party, own in world.fallbacks.items() if party in returning}
        after = Holdings(trial)
        after.apply(Allocation(grant=tuple(claim for claim in claims.values() if claim.kind == names.EXTRA)))
        lost = {party: reason for party, reason in lost.items() if party in returning}
        for party in dict.fromkeys(trip for each in parties for trip in (*world.earlier_trips.get(each, ()), each)):
            if party in claims and party not in returning and (rule := after.offer(claims[party])):
                lost[party] = REASONS.get(rule, f"its journey now breaks the rule `{rule}`")
        if world.fallbacks.keys() <= after.held.keys():
            break
        returning |= world.fallbacks.keys() - after.held.keys()
    housed = [(*names.room_of(room), room) for room in rooms if names.room_of(room)[0] in world.parties]
    for party, night, hotel, room in sorted(
        housed, key=lambda each: (each[3].desk != names.PERSON, each[1], order(each[0]))
    ):
        if hotel in world.hotels:
            repriced = world.room_claim(room.desk, party, night, world.hotels[hotel])
            after.offer(room if room.asks_the_same(repriced) else repriced)
    return {claim.subject: claim for claim in after.in_order(after.held.values())}, lost


def changes_between(before: Mapping[str, Claim], after: Mapping[str, Claim]) -> Allocation:
    """Without the claims that were only made afresh, unless a person has made them their own."""

    def is_new(claim: Claim) -> bool:
        old = before.get(claim.subject)
        return old is None or not claim.asks_the_same(old) or claim.desk == names.PERSON != old.desk

    return Allocation.between(before, {subject: c if is_new(c) else before[subject] for subject, c in after.items()})
