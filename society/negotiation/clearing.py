"""Applying a round's bids: grant the uncontested, refuse the illegal, and record or settle contests."""

from collections.abc import Mapping
from itertools import starmap

from society.errors import Breach
from society.ledger.claims import Allocation, Bid, Claim, Contest, Refusal
from society.ledger.credibility import Settlement
from society.ledger.holdings import total
from society.ledger.state import LedgerState
from society.ledger.world import CAPACITY
from society.negotiation.citation import weigh
from society.negotiation.entries import Applied

# Refusals that come from the protocol, where the world's rules have no complaint.
NOT_YOURS = "not-yours"  # The desk speaks for another, or gives up what it does not hold.
HELD = "held"  # Another desk's claim or a promise holds the subject, and nothing was staked against it.
MOOT = "moot"  # The subject already has as good from another desk.
BUSY = "busy"  # The subject is already in a contest.
STAKE = "stake"  # The stake is negative, or more than the cap or the balance.
PASSING_REFUSALS = frozenset({CAPACITY, NOT_YOURS, HELD, MOOT, BUSY, STAKE})


def clear(table: LedgerState, bids: Mapping[str, Bid], round_number: int) -> Applied:
    """Changes the table. `bids` are in seating order, which decides who holds and who challenges, and no more."""
    before = dict(table.holdings.held)
    clearing = _Clearing(table)
    for desk, bid in bids.items():
        clearing.give_up(desk, bid)
    conceded = [subject for desk, bid in bids.items() for subject in bid.yields if clearing.concede(desk, subject)]
    for subject in dict.fromkeys([*conceded, *table.contests]):
        clearing.retry(subject)
    for desk, bid in bids.items():
        for claim in bid.claims:
            if rule := clearing.consider(desk, claim):
                clearing.refused.append(Refusal(desk, claim.subject, rule))
    for subject in list(table.contests):
        clearing.press(subject)
    change = Allocation.between(before, table.holdings.held)
    return Applied(
        round=round_number,
        allocation=Allocation(tuple(sorted(change.revoke)), table.holdings.in_order(change.grant)),
        refused=tuple(clearing.refused),
        contests=tuple(table.contests.values()),
        settled=tuple(clearing.settled),
        balances=dict(table.credibility.balances),
    )


class _Clearing:
    def __init__(self, table: LedgerState) -> None:
        self.table = table
        self.holdings = table.holdings
        self.world = table.holdings.world
        self.refused: list[Refusal] = []
        self.settled: list[Settlement] = []
        self.targeted: set[str] = set()

    def give_up(self, desk: str, bid: Bid) -> None:
        for subject in bid.releases:
            rule = self._try(Allocation(revoke=(subject,))) if self._may_give_up(desk, subject) else NOT_YOURS
            if rule:
                self.refused.append(Refusal(desk, subject, rule))
        for subject in bid.yields:
            if (contest := self.table.contests.get(subject)) and contest.claim.desk == desk:
                self.settled.append(self.table.settle(subject, "lost", "yielded"))

    def concede(self, desk: str, subject: str) -> bool:
        """The desk gives up its claims that stand in a contest's way."""
        if not (contest := self.table.contests.get(subject)):
            return False
        own = tuple(blocker for blocker in contest.against if self._may_give_up(desk, blocker))
        return bool(own) and not self._try(Allocation(revoke=own))

    def retry(self, subject: str) -> None:
        claim = self.table.contests[subject].claim
        if rule := self.holdings.breach(claim):
            self._lapse(claim, rule)
        elif not self._is_held_against(claim) and not self._try(Allocation(grant=(claim,))):
            self.settled.append(self.table.settle(subject, "won", "yielded"))

    def consider(self, desk: str, claim: Claim) -> str | None:
        """Grants the claim, opens a contest for it, or gives the rule that refuses it."""
        if claim.desk != desk:
            return NOT_YOURS
        if not 0 <= claim.stake <= self.table.credibility.stake_cap:
            return STAKE
        if claim.asks_the_same(self.holdings.held.get(claim.subject)):
            return None
        if claim.subject in self.table.contests:
            return BUSY
        is_held = self._is_held_against(claim)
        if not is_held and not self.holdings.shortfall(claim):
            return self._try(Allocation(grant=(claim,)))
        if rule := self.holdings.breach(claim):
            return rule
        if is_held and self.world.cost(claim.subject, claim) > self.holdings.cost(claim.subject):
            return MOOT
        if not claim.stake:
            return HELD if is_held else CAPACITY
        if not self.table.credibility.can_stake(desk, claim.stake):
            return STAKE
        self.table.credibility.stake(desk, claim.stake)
        self.table.contests[claim.subject] = Contest(claim)
        return None

    def press(self, subject: str) -> None:
        """Names the claims that are now in a contest's way, and lets stakes decide between equals."""
        self.retry(subject)
        if subject not in self.table.contests:
            return
        claim = self.table.contests[subject].claim
        shortfall = self.holdings.shortfall(claim)
        if not (against := self._blockers(claim, shortfall)):
            self._lapse(claim, CAPACITY)
            return
        self.targeted.update(against)
        blockers = [self.holdings.held[blocker] for blocker in against]
        rivals = tuple(sorted({blocker.desk for blocker in blockers} - {claim.desk}))
        self.table.contests[subject] = Contest(claim, tuple(shortfall), against, rivals)
        if self._are_equal(claim, blockers):
            self._weigh_stakes(claim, blockers)

    def _blockers(self, claim: Claim, shortfall: Mapping[str, int]) -> tuple[str, ...]:
        """Enough holders to make room, or none if no set of holders would do."""
        held = self.holdings.held

        def reluctance(holder: str) -> tuple[bool, ...]:
            is_staying, is_own = holder not in self.table.contests, held[holder].desk == claim.desk
            return holder in self.targeted, is_staying, is_own, self.world.is_promised(held[holder])

        chosen: list[str] = []
        for resource, missing in shortfall.items():
            missing -= sum(held[holder].wants.get(resource, 0) for holder in chosen)
            latest_first = self.holdings.holders(resource)[::-1]
            for holder in sorted(latest_first, key=reluctance):
                if missing <= 0:
                    break
                if holder != claim.subject and holder not in chosen and not self.holdings.is_firm(holder):
                    chosen.append(holder)
                    missing -= held[holder].wants[resource]
            if missing > 0:
                return ()
        return (claim.subject, *chosen) if self._is_held_against(claim) else tuple(chosen)

    def _are_equal(self, claim: Claim, blockers: list[Claim]) -> bool:
        if any(blocker.desk == claim.desk or self.world.is_promised(blocker) for blocker in blockers):
            return False
        changes = {blocker.subject: None for blocker in blockers} | {claim.subject: claim}
        if not any(other in self.holdings.held for s in changes for other in self.world.dependents(s, self.holdings)):
            width, costs = len(self.world.measures), starmap(self.world.cost, changes.items())
            if total(costs, width) != total(map(self.holdings.cost, changes), width):
                return False  # As nearly always, and found without a trial.
        # The whole score, since a blocker that costs nothing itself may have dependents that would lapse with it.
        as_it_stands = self.holdings.score
        return weigh(_in_place_of(blockers, claim), self.holdings).score == as_it_stands

    def _weigh_stakes(self, claim: Claim, blockers: list[Claim]) -> None:
        credibility = self.table.credibility
        defence: dict[str, int] = {}
        for blocker in blockers:
            backed = min(blocker.stake, credibility.stake_cap, credibility.balances.get(blocker.desk, 0))
            defence[blocker.desk] = max(backed, defence.get(blocker.desk, 0))
        if claim.stake == max(defence.values()):
            return
        is_won = claim.stake > max(defence.values())
        if is_won and self._try(_in_place_of(blockers, claim)):
            return
        self.settled.append(self.table.settle(claim.subject, "won" if is_won else "lost", "stake"))
        for desk, stake in defence.items():
            if stake:
                credibility.stake(desk, stake)
                self.settled.append(Settlement(claim.subject, desk, stake, "lost" if is_won else "won", "stake"))
                credibility.settle(self.settled[-1])

    def _lapse(self, claim: Claim, rule: str) -> None:
        self.refused.append(Refusal(claim.desk, claim.subject, rule))
        self.settled.append(self.table.settle(claim.subject, "void", "lapsed"))

    def _may_give_up(self, desk: str, subject: str) -> bool:
        claim = self.holdings.held.get(subject)
        return claim is not None and claim.desk == desk and not self.world.is_promised(claim)

    def _is_held_against(self, claim: Claim) -> bool:
        held = self.holdings.held.get(claim.subject)
        return not (held is None or self.holdings.is_fallback(held) or self._may_give_up(claim.desk, claim.subject))

    def _try(self, allocation: Allocation) -> str | None:
        """Applies a desk's change, unless it breaks a rule or makes a promise lapse that counts in the measures."""
        try:
            undo = self.holdings.apply(allocation)
        except Breach as breach:
            return breach.rule
        cost = self.world.cost
        for subject, (claim, _) in undo.items():
            if claim and self.world.is_promised(claim) and cost(subject, claim) != cost(subject, None):
                self.holdings.restore(undo)
                return HELD
        return None


def _in_place_of(blockers: list[Claim], claim: Claim) -> Allocation:
    return Allocation(tuple(blocker.subject for blocker in blockers), (claim,))
