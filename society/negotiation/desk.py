"""A desk: what it is shown, and what it answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from society.ledger.claims import Allocation, Bid, Claim, Contest, Objection
from society.negotiation.entries import Paper


@dataclass(frozen=True)
class View:
    """The public ledger, as one desk sees it before it bids. Private facts belong to the desk itself."""

    round: int  # From 1, and from 1 again after each amendment or rejection.
    held: Mapping[str, Claim]
    free: Callable[[str], int]
    contests: Mapping[str, Contest]
    objections: Sequence[Objection]
    refused: Mapping[str, str]  # This desk's subjects that a hard rule refused, with the rule.
    lost: Collection[str]  # Subjects for which this desk has lost a contest.
    pinned: Collection[str]
    barred: Mapping[str, Collection[str]]
    is_promised: Callable[[Claim], bool]
    balance: int
    stake_cap: int
    in_play: Collection[str] | None = None  # After an amendment, no other subject can do better. None for all.

    def is_in_play(self, subject: str) -> bool:
        return self.in_play is None or subject in self.in_play

    def is_fixed(self, subject: str) -> bool:
        """Whether no desk can give up or replace what the subject holds."""
        return subject in self.pinned or (subject in self.held and self.is_promised(self.held[subject]))


class Desk(ABC):
    """A brain at the table. It keeps nothing between calls, so any process can take any step."""

    name: str

    @abstractmethod
    def bid(self, view: View) -> Bid: ...

    def argue(self, view: View, contests: Sequence[Contest]) -> Paper:
        """A position paper. By default: grant this desk's contests, and leave the rest as it stands."""
        return asking_for(self.name, [contest for contest in contests if contest.claim.desk == self.name])


def asking_for(desk: str, contests: Sequence[Contest], remark: str = "") -> Paper:
    """A paper for granting these contests. Its argument says only that."""
    if not contests:
        return Paper(desk, Allocation(), "What is held should stay as it is.", remark)
    whose = "this desk has" if all(contest.claim.desk == desk for contest in contests) else "desks have"
    return Paper(desk, granting(contests), f"Grant the {len(contests)} claim(s) that {whose} staked on.", remark)


def granting(contests: Sequence[Contest]) -> Allocation:
    """These contests' claims, in place of whatever stands in their way."""
    challengers = {contest.claim.subject for contest in contests}
    blockers = dict.fromkeys(blocker for contest in contests for blocker in contest.against)
    return Allocation(
        revoke=tuple(blocker for blocker in blockers if blocker not in challengers),
        grant=tuple(contest.claim for contest in contests),
    )
