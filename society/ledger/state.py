"""What lies on the table between steps: holdings, open contests and credibility."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from society.ledger.claims import Allocation, Claim, Contest, Score
from society.ledger.credibility import Credibility, Means, Result, Settlement
from society.ledger.holdings import Holdings


@dataclass
class LedgerState:
    holdings: Holdings
    credibility: Credibility
    contests: dict[str, Contest]  # By subject, oldest first.

    def copy(self) -> "LedgerState":
        credibility = Credibility(self.credibility.balances, self.credibility.stake_cap)
        return LedgerState(self.holdings.copy(), credibility, dict(self.contests))

    def settle(self, subject: str, result: Result, by: Means) -> Settlement:
        contest = self.contests.pop(subject)
        if result == "won" and not contest.rivals:
            result = "void"  # Or a desk could earn premiums by contesting its own claims.
        settlement = Settlement(subject, contest.claim.desk, contest.claim.stake, result, by)
        self.credibility.settle(settlement)
        return settlement

    def enact(
        self, allocation: Allocation, contests: Iterable[str], by: Means
    ) -> tuple[Mapping[str, Claim | None], tuple[Settlement, ...]]:
        """Applies a ruling and ends these contests. A challenger wins if it gets its claim, or is better off."""
        before: dict[str, Score] = {subject: self.holdings.cost(subject) for subject in contests}
        effect = self.holdings.effect(self.holdings.apply(allocation))
        settled = []
        for subject, cost in before.items():
            is_granted = self.contests[subject].claim.asks_the_same(self.holdings.held.get(subject))
            settled.append(
                self.settle(subject, "won" if is_granted or self.holdings.cost(subject) < cost else "lost", by)
            )
        return effect, tuple(settled)
