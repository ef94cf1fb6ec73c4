"""The mediator: position papers in, a cited ruling out."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from society.errors import RunFailed
from society.ledger.claims import Allocation, Contest
from society.ledger.holdings import Holdings
from society.ledger.state import LedgerState
from society.negotiation.citation import Weighed, cite, new_referrals, weigh
from society.negotiation.desk import granting
from society.negotiation.entries import Dispute, Rejection, Ruling


@dataclass(frozen=True)
class Option:
    """A legal allocation that is no worse than any legal position, or than the ledger as it stands."""

    weighed: Weighed
    rejected: tuple[Rejection, ...]
    remark: str = ""  # What a model said in choosing it. It is logged apart from the reason.


@dataclass(frozen=True)
class Sweep:
    allocation: Allocation
    gaps: tuple[int | None, ...] = ()


class Mediator:
    """Override `propose` and `improve` to bring a solver, and `choose` to bring judgement.

    Whatever they return, a ruling is made only from options that pass the verifier's own check.
    """

    def propose(self, contests: Sequence[Contest], holdings: Holdings) -> Iterable[Allocation]:
        """Allocations to weigh beside the desks' positions. Between equals, the earlier is preferred."""
        yield granting(contests)
        for contest in contests:
            yield granting([contest])

    def choose(self, dispute: Dispute, options: Sequence[Option], holdings: Holdings) -> tuple[Option, str]:
        """One of the options, which come best first, and the reason for it."""
        return options[0], "Of the allocations weighed, this is the best by the rulebook."

    def prepare(self, holdings: Holdings) -> None:
        """Called before a run's first round, if a sweep will follow. It may save time, and must decide nothing."""

    def improve(self, holdings: Holdings) -> Sweep:
        """Whatever improvement is left once the desks are done."""
        return Sweep(Allocation())

    def rule(
        self, table: LedgerState, dispute: Dispute, index: int, round_number: int, raised: Collection[object]
    ) -> Ruling:
        """Drafts a ruling and applies it to the table, so that the next dispute is judged on what it leaves."""
        holdings = table.holdings
        positions = [(paper.desk, weigh(paper.position, holdings)) for paper in dispute.papers]
        contests = [table.contests[subject] for subject in dispute.contests]
        candidates = [weigh(allocation, holdings) for allocation in [*self.propose(contests, holdings), Allocation()]]
        candidates[-1:-1] = [position for _, position in positions]
        options: list[Option] = []
        for candidate in sorted((c for c in candidates if not c.breach), key=lambda c: c.score):
            rejected = cite(candidate, positions, holdings.world.measures)
            is_new = not any(candidate.does_the_same(option.weighed) for option in options)
            if rejected is not None and candidate.score <= holdings.score and is_new:
                options.append(Option(candidate, rejected))
        choice, reason = self.choose(dispute, options, holdings)
        allocation = choice.weighed.allocation
        effect, settled = table.enact(allocation, dispute.contests, "ruling")
        referrals = new_referrals(holdings, dict.fromkeys([*dispute.contests, *effect]), raised)
        return Ruling(
            round_number,
            index,
            allocation,
            choice.rejected,
            referrals,
            reason,
            holdings.score,
            settled,
            remark=choice.remark,
        )

    def sweep(self, table: LedgerState, round_number: int, raised: Collection[object]) -> Ruling:
        """Drafts the closing ruling, against the plan as it stands, and applies it to the table."""
        holdings = table.holdings
        sweep = self.improve(holdings)
        standing = weigh(Allocation(), holdings)
        effect, settled = table.enact(sweep.allocation, list(table.contests), "sweep")
        choice = Weighed(sweep.allocation, None, holdings.score, effect)
        rejected = cite(choice, [(None, standing)], holdings.world.measures)
        if rejected is None:
            raise RunFailed("The mediator's sweep is worse than the plan that it would replace.")
        reason = "The sweep changes what the desks left." if rejected else "The sweep found nothing to improve."
        referrals = new_referrals(holdings, None, raised)
        return Ruling(
            round_number, None, sweep.allocation, rejected, referrals, reason, holdings.score, settled, sweep.gaps
        )
