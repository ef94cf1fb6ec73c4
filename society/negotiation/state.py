"""A negotiation's state, folded from its log. Each entry is checked as it is absorbed: this is the verifier of
I1 to I4 and I6, and every run goes through it too."""

import copy
from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Mapping
from types import MappingProxyType
from typing import Literal, TypeVar

import msgspec

from society.errors import BadInput, Breach, Violation
from society.ledger.claims import Allocation, Bid, Objection
from society.ledger.credibility import Credibility
from society.ledger.holdings import Holdings
from society.ledger.state import LedgerState
from society.ledger.world import World
from society.log.canonical import canonical, digest
from society.log.chain import Entry
from society.log.opening import FORMAT, Settings
from society.negotiation import entries
from society.negotiation.amendments import amend, reject
from society.negotiation.citation import Weighed, cite, new_referrals, weigh
from society.negotiation.clearing import PASSING_REFUSALS, clear
from society.negotiation.commitment import Commitment
from society.negotiation.deadlock import DeadlockDetector, disputes
from society.negotiation.desk import View
from society.negotiation.entries import Amendment, Applied, Reveal, Reveals, Ruling, Upgrade, Verdict
from society.negotiation.reasons import reason_for
from society.negotiation.record import Episode, Record
from society.negotiation.steps import PHASE_AFTER, Phase, kinds_due

T = TypeVar("T")


def with_own_containers(original: T) -> T:
    """A copy whose lists, sets and dicts can change without changing the original's."""
    twin = copy.copy(original)
    vars(twin).update({name: each.copy() for name, each in vars(twin).items() if isinstance(each, list | set | dict)})
    return twin


def require(holds: object, invariant: str, reason: str) -> None:
    if not holds:
        raise Violation(invariant, reason)


def _outcomes(holdings: Holdings, only: Container[str] | None) -> dict[str, Hashable]:
    world, held = holdings.world, holdings.held
    return {
        each: world.outcome(each, held.get(each)) for each in (*world.subjects, *held) if only is None or each in only
    }


class State:
    def __init__(self, settings: Settings, charter: entries.Charter, world: World, log_format: int = FORMAT) -> None:
        self.format = log_format
        self.settings = settings
        self.charter = charter
        credibility = Credibility(dict.fromkeys(charter.desks, charter.balance), charter.stake_cap)
        self.table = LedgerState(Holdings(world), credibility, {})
        self.record = Record([Episode("opening", 0)], world, {0: world.measures})
        self.round = 0
        self.digests: Mapping[str, str] = {}
        self.raised: set[object] = set()  # The matters that rulings have referred, or that a person has rejected.
        self.approved: set[object] = set()
        self._bids: dict[str, Bid] = {}
        self._cleared: tuple[LedgerState, Applied] | None = None
        self._amended: tuple[bytes, Holdings] | None = None
        self._unruled: list[int | None] = []
        self._is_rejected = False
        self._at_last_rest: Holdings | None = None
        self._start_rounds()

    def _start_rounds(self) -> None:
        self.phase: Phase = "round"
        self.detector = DeadlockDetector()
        self._first_round = self.round + 1
        self._has_moved = False
        self._objections: dict[Objection, None] = {}
        self._refused: dict[str, dict[str, str]] = defaultdict(dict)
        self._lost: dict[str, set[str]] = defaultdict(set)

    def copy(self) -> "State":
        """It shares only what no entry changes: worlds, claims, and what has been recorded."""
        twin = with_own_containers(self)
        twin.table, twin.detector, twin._cleared, twin._amended = (
            self.table.copy(),
            copy.copy(self.detector),
            None,
            None,
        )
        twin._refused, twin._lost = copy.deepcopy((self._refused, self._lost))
        twin.record = with_own_containers(self.record)
        twin.record.episodes[-1] = with_own_containers(self.record.episodes[-1])
        return twin

    @property
    def holdings(self) -> Holdings:
        return self.table.holdings

    @property
    def gaps(self) -> tuple[int | None, ...]:
        """Those of the latest sweep."""
        return next((ruling.gaps for _, ruling in reversed(self.record.rulings) if ruling.dispute is None), ())

    def view(self, desk: str, round_number: int) -> View:
        return View(
            round=round_number - self._first_round + 1,
            held=MappingProxyType(self.holdings.held),
            free=self.holdings.free,
            contests=MappingProxyType(self.table.contests),
            objections=tuple(self._objections),
            refused=dict(self._refused[desk]),
            lost=frozenset(self._lost[desk]),
            pinned=self.holdings.pinned,
            barred=MappingProxyType(self.holdings.barred),
            is_promised=self.holdings.world.is_promised,
            balance=self.table.credibility.balances[desk],
            stake_cap=self.charter.stake_cap,
            in_play=self.holdings.in_play,
        )

    def cleared(self) -> tuple[LedgerState, Applied]:
        """The table after the revealed bids, and the entry that must record it."""
        if self._cleared is None:
            table = self.table.copy()
            self._cleared = table, clear(table, self._bids, self.round)
        return self._cleared

    def amended(self, amendment: Amendment) -> Holdings:
        """The holdings after an amendment. Raises BadInput or Breach if it cannot be made."""
        form = canonical(amendment)
        if self._amended is None or self._amended[0] != form:
            self._amended = form, amend(self.holdings, msgspec.json.decode(form, type=Amendment))
        return self._amended[1]

    def disputes(self) -> list[tuple[str, ...]]:
        if not self.charter.mediates:
            return []
        return disputes(self.record.deadlocks[-1].deadlocks, self.table.contests, self.holdings.held)

    def checkpoint(self) -> entries.Checkpoint:
        state = digest([self.holdings.digest(), list(self.table.contests.values())])
        return entries.Checkpoint(self.round, state, self.holdings.score, dict(self.table.credibility.balances))

    def is_true(self, reveal: Reveal) -> bool:
        return Commitment(self.digests[reveal.desk]).matches(reveal.bid, reveal.nonce)

    def absorb(self, entry: Entry) -> None:
        expected = kinds_due(self.phase)
        invariant = "I4" if entry.kind in ("reveals", "applied") else "I5"
        due = " or ".join(kind for kind in expected if kind != "upgrade") or "nothing more"
        require(entry.kind in expected, invariant, f"it is of kind {entry.kind!r}, where {due} is due")
        try:
            getattr(self, f"_{entry.kind}")(entry)  # Each kind of entry is checked by the method of its name.
        except Breach as breach:
            raise Violation(self.holdings.world.invariant(breach.rule), str(breach)) from None
        except (BadInput, msgspec.DecodeError) as error:
            raise Violation("I5", str(error)) from None
        self.phase = PHASE_AFTER.get(entry.kind, self.phase)

    def _in_this_round(self, round_number: int) -> None:
        require(round_number == self.round, "I5", f"it names round {round_number} in round {self.round}")

    def _commitments(self, entry: Entry) -> None:
        body = entry.read(entries.Commitments)
        self.round += 1
        self._in_this_round(body.round)
        require(body.digests.keys() == set(self.charter.desks), "I4", "it does not hold one digest for each desk")
        self.digests = body.digests
        self.record.episodes[-1].rounds += 1
        # Some desks only answer what the first round shows. After a small change, they have seen the rest before.
        self._has_moved = self.round == self._first_round and self.holdings.in_play is None

    def _reveals(self, entry: Entry) -> None:
        body = entry.read(Reveals)
        self._in_this_round(body.round)
        desks = tuple(reveal.desk for reveal in body.reveals)
        require(desks == self.charter.desks, "I4", "it does not hold one reveal for each desk, in seating order")
        self._bids = {}
        for reveal in body.reveals:
            fault = "matches its commitment, yet is called void" if reveal.is_void else "does not match its commitment"
            require(self.is_true(reveal) != reveal.is_void, "I4", f"the reveal of {reveal.desk} {fault}")
            if not reveal.is_void:
                self._bids[reveal.desk] = msgspec.json.decode(reveal.bid, type=Bid)

    def _applied(self, entry: Entry) -> None:
        body = entry.read(Applied)
        self._in_this_round(body.round)
        table, expected = self.cleared()
        if body != expected:
            self._explain_difference(body, expected)
        known = len(self._objections), sum(map(len, self._refused.values()))
        self._objections |= dict.fromkeys(objection for bid in self._bids.values() for objection in bid.objections)
        for refusal in body.refused:
            if refusal.rule not in PASSING_REFUSALS:
                self._refused[refusal.desk][refusal.subject] = refusal.rule
        has_news = known != (len(self._objections), sum(map(len, self._refused.values())))
        is_contested = table.contests.keys() != self.table.contests.keys() or (table.contests and self.charter.mediates)
        self._has_moved |= bool(has_news or is_contested or body.allocation.subjects or body.settled)
        self.table, self._cleared = table, None
        self.record.note_applied(expected, entry)
        self._note_settlements(body)

    def _explain_difference(self, body: Applied, expected: Applied) -> None:
        """Names the gravest thing that is wrong with an entry that the bids do not give."""
        self.holdings.copy().apply(body.allocation)
        claimed = [claim for bid in self._bids.values() for claim in bid.claims]
        offered = set(map(msgspec.json.encode, claimed + [contest.claim for contest in self.table.contests.values()]))
        for claim in (*body.allocation.grant, *(contest.claim for contest in body.contests)):
            require(msgspec.json.encode(claim) in offered, "I4", f"nobody revealed the claim for {claim.subject}")
        is_conserved = (body.balances, body.settled) == (expected.balances, expected.settled)
        require(is_conserved, "I6", "its stakes and balances do not follow from the contests")
        raise Violation("I4", "its changes do not follow from the revealed bids")

    def _deadlocks(self, entry: Entry) -> None:
        body = entry.read(entries.Deadlocks)
        found = entries.Deadlocks(self.round, self.detector.observe(self.table.contests.values()))
        require(body == found, "I5", "its deadlocks do not follow from the open contests")
        self.record.deadlocks.append(body)

    def _papers(self, entry: Entry) -> None:
        body = entry.read(entries.Papers)
        self._in_this_round(body.round)
        require([d.contests for d in body.disputes] == self.disputes(), "I3", "its disputes are not the deadlocks")
        for dispute in body.disputes:
            heard = [paper.desk for paper in dispute.papers]
            require(heard == self.parties_to(dispute.contests), "I3", "a desk in a dispute was not heard once")
        self.record.papers.append(body)
        self._unruled = list(range(len(body.disputes)))

    def parties_to(self, subjects: Iterable[str]) -> list[str]:
        contests = [self.table.contests[subject] for subject in subjects]
        involved = {desk for contest in contests for desk in (contest.claim.desk, *contest.rivals)}
        return [desk for desk in self.charter.desks if desk in involved]

    def _verdict(self, entry: Entry) -> None:
        body = entry.read(Verdict)
        self._in_this_round(body.round)
        is_due = self.settings.require_approval and (self._unruled or self._is_rejected)
        require(is_due, "I3", "no ruling was waiting for a verdict")
        self.record.verdicts.append(body)
        self.record.episodes[-1].verdicts.append(body)
        matters = {referral.matter for referral in body.referrals}
        if body.is_approved:
            self.approved |= matters
            return
        self.raised |= matters
        self._is_rejected = True
        self._unruled = []  # The round's other drafts built on this one. Their contests stay open.
        for referral in body.referrals:
            if referral.matter not in self.approved:
                self.record.note_causes(reject(self.holdings, referral), "verdict", entry)

    def _ruling(self, entry: Entry) -> None:
        body, holdings = entry.read(Ruling), self.holdings
        self._in_this_round(body.round)
        require(self._unruled[:1] == [body.dispute], "I3", "it is not the ruling that is due")
        del self._unruled[0]
        standing = weigh(Allocation(), holdings)
        how: Literal["sweep", "ruling"] = "sweep" if body.dispute is None else "ruling"
        positions: list[tuple[str | None, Weighed]] = [(None, standing)]
        contests = tuple(self.table.contests)
        if body.dispute is not None:
            dispute = self.record.papers[-1].disputes[body.dispute]
            positions = [(paper.desk, weigh(paper.position, holdings)) for paper in dispute.papers]
            contests = dispute.contests
        effect, settled = self.table.enact(body.allocation, contests, how)
        rejected = cite(Weighed(body.allocation, None, holdings.score, effect), positions, holdings.world.measures)
        require(rejected is not None, "I3", "it rejects a position that is better by the rulebook")
        require(holdings.score <= standing.score, "I3", "it makes the plan worse")
        cited, due = ([rejection.citation for rejection in each or ()] for each in (body.rejected, rejected))
        require(body.rejected == rejected, "I3", f"it cites {cited}, but what settles the question is {due}")
        require(body.score == holdings.score, "I3", "it misstates the score")
        require(body.settled == settled, "I6", "its stakes do not follow from its allocation")
        scope = None if body.dispute is None else dict.fromkeys([*contests, *effect])
        require(body.referrals == new_referrals(holdings, scope, self.raised), "I3", "it misstates its exceptions")
        matters = {referral.matter for referral in body.referrals}
        require(matters <= self.approved or not self.settings.require_approval, "I3", "nobody approved its exceptions")
        self.raised |= matters
        holdings.pinned |= self.pins_of(body, holdings)
        self.record.note_causes(effect, how, entry)
        self._note_settlements(body)
        self.record.rulings.append((entry, body))
        self.record.reasons[entry.seq] = reason_for(
            holdings.world.measures, standing.score, body.score, is_sweep=how == "sweep", has_effect=bool(effect)
        )

    def pins_of(self, ruling: Ruling, holdings: Holdings) -> set[str]:
        """The subjects whose claims a person fixes by approving a ruling."""
        favoured = (referral.favoured for referral in ruling.referrals if self.settings.require_approval)
        return {subject for subject in favoured if subject is not None and subject in holdings.held}

    def _checkpoint(self, entry: Entry) -> None:
        require(not self._unruled, "I3", "a ruling is missing before it")
        self._check_state(entry.read(entries.Checkpoint))
        episode = self.record.episodes[-1]
        if self._is_rejected:
            self._is_rejected = False
            self._start_rounds()
        elif self.phase == "sweep":
            self._rest()
        elif self._has_moved and self.round - self._first_round + 1 < self.charter.round_cap:
            self.phase = "round"
        else:
            episode.score_before_sweep, episode.open_contests = self.holdings.score, len(self.table.contests)
            if self.charter.sweeps:
                self.phase, self._unruled = "sweep", [None]
            else:
                self._rest()

    def _check_state(self, body: entries.Checkpoint) -> None:
        true = self.checkpoint()
        self._in_this_round(body.round)
        require(body.balances == true.balances, "I6", "its balances do not follow from the contests")
        require((body.state, body.score) == (true.state, true.score), "I5", "replay does not give the state it names")

    def _rest(self) -> None:
        self.phase = "rest"
        if len(self.record.episodes) == 1:
            self.record.first_held = dict(self.holdings.held)
        if (before := self._at_last_rest) is not None:
            after = self.holdings
            moved = {*Allocation.between(before.held, after.held).subjects}
            changed = after.world.changed_since(before.world, after.held)
            subjects = None if changed is None else moved.union(changed)
            self.record.note_changes(_outcomes(before, subjects), _outcomes(after, subjects))
        self._at_last_rest = None

    def _amendment(self, entry: Entry) -> None:
        body = entry.read(Amendment)
        if self.phase == "rest":
            self._at_last_rest = self.holdings
        self._amend(body, entry)
        self.record.episodes.append(Episode(entry.kind, entry.seq, body))

    _update = _override = _amendment

    def _upgrade(self, entry: Entry) -> None:
        body, is_at_rest = entry.read(Upgrade), self.phase == "rest"
        require(self.format < body.format, "I5", f"the run already has format {self.format}")
        require(self.phase != "sweep" or self._unruled, "I5", "a sweep's checkpoint is due")
        if is_at_rest:
            self._at_last_rest = self.holdings
        self._amend(body.amendment, entry)
        self.format, self._unruled = body.format, []
        self.record.measures[entry.seq] = self.holdings.world.measures
        if is_at_rest:
            self.phase = "upgraded"

    def _amend(self, body: Amendment, entry: Entry) -> None:
        self._in_this_round(body.round)
        for subject in list(self.table.contests):
            self.table.settle(subject, "void", "lapsed")
        self.table.holdings, self._amended = self.amended(body), None
        is_proven = self.gaps and self.gaps[-1] is not None and set(self.gaps[:-1]) <= {0}
        if not is_proven or self.phase != "rest":  # Otherwise an upgrade has come since the proof.
            self.holdings.in_play = None  # What was never proven best may be bettered anywhere.
        self.record.note_causes(body.allocation.subjects, entry.kind, entry)
        self.record.amendments.append(body)
        self._start_rounds()

    def _closing(self, entry: Entry) -> None:
        self._check_state(entry.read(entries.Closing))
        self.phase = "closed"

    def _note_settlements(self, body: Applied | Ruling) -> None:
        self.record.settlements += body.settled
        for settlement in body.settled:
            if settlement.result == "lost":
                self._lost[settlement.desk].add(settlement.subject)
