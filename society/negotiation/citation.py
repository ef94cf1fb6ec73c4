"""What it means for a citation to settle the question. The mediator and the verifier share it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from society.errors import Breach
from society.ledger.claims import Allocation, Claim, Referral, Score
from society.ledger.holdings import Holdings
from society.ledger.world import TIE_BREAK
from society.negotiation.entries import Rejection


@dataclass(frozen=True)
class Weighed:
    """What an allocation would do, or the hard rule that stops it."""

    allocation: Allocation
    breach: str | None
    score: Score
    effect: Mapping[str, Claim | None]

    def does_the_same(self, other: "Weighed") -> bool:
        return self.effect.keys() == other.effect.keys() and all(
            claim.asks_the_same(other.effect[subject]) if claim else other.effect[subject] is None
            for subject, claim in self.effect.items()
        )


Positions = Sequence[tuple[str | None, Weighed]]  # With the desk that takes each.


def weigh(allocation: Allocation, holdings: Holdings) -> Weighed:
    try:
        with holdings.trial(allocation) as effect:
            return Weighed(allocation, None, holdings.score, effect)
    except Breach as breach:
        return Weighed(allocation, breach.rule, (), {})


def cite(choice: Weighed, positions: Positions, measures: Sequence[str]) -> tuple[Rejection, ...] | None:
    """The citation against each position that a legal choice rejects. None if some position is better."""
    rejected = []
    for desk, position in positions:
        if position.breach:
            rejected.append(Rejection(desk, position.breach))
        elif position.score < choice.score:
            return None
        elif not position.does_the_same(choice):
            pairs = zip(measures, position.score, choice.score, strict=True)
            rejected.append(Rejection(desk, next((name for name, theirs, ours in pairs if theirs != ours), TIE_BREAK)))
    return tuple(rejected)


def new_referrals(
    holdings: Holdings, subjects: Collection[str] | None, raised: Collection[object]
) -> tuple[Referral, ...]:
    """What a ruling that has just been applied must refer to a person. A sweep (None) answers for all in play."""
    found = holdings.world.referrals(holdings, holdings.subjects_in_play() if subjects is None else subjects)
    return tuple(referral for referral in found if referral.matter not in raised)
