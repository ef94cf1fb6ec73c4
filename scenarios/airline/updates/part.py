"""The part of a plan that a change can touch, as it is worked on."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from scenarios.airline.domain.parties import Party
from scenarios.airline.ledger.facts import UsedRooms, cohorts_of
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.claims import Allocation, Claim
from society.ledger.holdings import Holdings


@dataclass
class Part:
    world: AirlineWorld  # The whole one at first, and then one that has these parties alone.
    parties: dict[str, Party]
    held: dict[str, Claim]  # Their journeys and rooms, and every extra, in the order in which they were granted.
    pinned: set[str]
    lost: dict[str, str] = field(default_factory=dict)
    used_rooms: tuple[UsedRooms, ...] = ()

    @staticmethod
    def of(world: AirlineWorld, holdings: Holdings, parties: Mapping[str, Party]) -> "Part":
        held = holdings.held
        claims = [*world.staffed(held).values(), *(held[party] for party in parties if party in held)]
        claims += (room for party in parties for room in world.rooms_of(party, held)) if world.hotels else ()
        return Part(world, dict(parties), {c.subject: c for c in holdings.in_order(claims)}, set(holdings.pinned))

    def refresh(self) -> None:
        """Makes `world` agree with parties that have been edited."""
        promised = {subject: claim for subject, claim in self.held.items() if self.world.is_promised(claim)}
        self.world = AirlineWorld(replace(self.world.facts, cohorts=cohorts_of(self.parties)), promised)

    def lose(self, party: str, why: str) -> None:
        if self.held.pop(party, None):
            self.lost[party] = why
        self.pinned.discard(party)

    def holdings(self) -> Holdings:
        holdings = Holdings(self.world)
        holdings.apply(Allocation(grant=tuple(self.held.values())))
        holdings.pinned = frozenset(self.pinned & self.held.keys())
        return holdings
