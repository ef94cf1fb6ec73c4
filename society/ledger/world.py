"""What the protocol needs to know of the world that is negotiated over."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Mapping
from types import MappingProxyType
from typing import Protocol

from msgspec import Raw

from society.errors import BadInput
from society.ledger.claims import Claim, Referral, Score

# The rules that every world has. A ruling may also cite a world's own hard rules and measures.
CAPACITY = "capacity"
DECIDED = "decided"  # A person has decided otherwise.
TIE_BREAK = "tie-break"


class HoldingsView(Protocol):
    """What a world's rules may read of the ledger."""

    held: dict[str, Claim]
    pinned: frozenset[str]
    barred: Mapping[str, frozenset[str]]

    def free(self, resource: str) -> int: ...

    def holders(self, resource: str) -> list[str]: ...

    def is_firm(self, subject: str) -> bool: ...


class World(ABC):
    """Resources, hard rules and measures. A world never changes: an amendment makes a new one."""

    capacity: Mapping[str, int]
    measures: tuple[str, ...]
    subjects: Collection[str]  # Those whose cost counts even while they hold nothing.
    # What some subjects hold from the start. Such a subject gets it back whenever it loses any other claim.
    fallbacks: Mapping[str, Claim] = MappingProxyType({})

    @abstractmethod
    def cost(self, subject: str, claim: Claim | None) -> Score:
        """The subject's share of each measure, if it holds this legal claim or none."""

    def breach(self, claim: Claim, holdings: HoldingsView) -> str | None:
        """The hard rule, other than capacity, that the claim breaks. It may come from a hostile desk."""
        return None

    def dependents(self, subject: str, holdings: HoldingsView) -> Iterable[str]:
        """Subjects whose claims may turn illegal when this subject's claim changes. Those then lapse."""
        return ()

    def invariant(self, rule: str) -> str:
        """The invariant that a log breaks by breaking this hard rule."""
        return "I1"

    def is_promised(self, claim: Claim) -> bool:
        """Whether only a ruling may take this claim away."""
        return False

    def referrals(self, holdings: HoldingsView, subjects: Collection[str]) -> list[Referral]:
        """What a person should look at in how these subjects fare."""
        return []

    def outcome(self, subject: str, claim: Claim | None) -> Hashable:
        """What the subject has, in terms that stay comparable across amendments."""
        return tuple(sorted(claim.wants.items())) if claim else ()

    def changed_since(self, before: "World", held: Mapping[str, Claim]) -> Collection[str] | None:
        """The subjects whose rules or costs may differ from those of the world that this one amends. None for all."""
        return None

    def sharing(
        self, before: "World", subjects: Collection[str], freed: Collection[str], held: Mapping[str, Claim]
    ) -> frozenset[str] | None:
        """The subjects that could gain or lose, however indirectly, by a change to these. None for all."""
        return None

    def amended(self, change: Raw, held: Mapping[str, Claim]) -> "World":
        """The world after an update, an override or an upgrade, which leaves these claims held."""
        raise BadInput("This scenario takes no updates or overrides.")
