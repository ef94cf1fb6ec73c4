"""The steps of a negotiation. Each reads the state, asks desks or the mediator, and writes entries."""

import copy
import pickle
import time
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Raw
from msgspec.structs import asdict, replace

from society.errors import BadInput, Breach, RunFailed
from society.ledger.claims import Bid
from society.ledger.holdings import Holdings
from society.ledger.world import World
from society.log.canonical import canonical, digest
from society.log.chain import Entry, Head
from society.log.keys import Keys
from society.log.opening import FORMAT, Opening
from society.model.gateway import side_by_side
from society.negotiation import entries
from society.negotiation.amendments import amend
from society.negotiation.commitment import Commitment
from society.negotiation.desk import Desk
from society.negotiation.entries import Amendment, Dispute, Paper, Reveal, Reveals, Ruling, Upgrade, Verdict
from society.negotiation.mediator import Mediator
from society.negotiation.reporting import ModelTurns, progress, summary
from society.negotiation.state import State, with_own_containers
from society.negotiation.steps import ROUND, may_write, step_after
from society.receipts import Step
from society.scenario.procedure import Context, Outcome, Procedure, Request, Scenario, Waiting
from society.scenario.records import Records
from society.values import Value

T = TypeVar("T")

INVARIANTS = {
    "I1": "capacity, exclusivity and the other hard rules",
    "I2": "duty limits",
    "I3": "signatures, and citations that settle the question",
    "I4": "every claim was committed to, then revealed",
    "I5": "a whole chain with a signed end, which replays to the state it names",
    "I6": "credibility is conserved",
}


class NegotiationScenario(Scenario):
    """A scenario in which desks make claims. Its `facts` are a `Facts`."""

    invariants = INVARIANTS
    is_state_stored = False  # Whether it and its worlds can be pickled, so that a long run need not be replayed.

    @abstractmethod
    def world(self, facts: Raw) -> World: ...

    @abstractmethod
    def desks(self, world: World, context: Context) -> Sequence[Desk]:
        """One for each name in the charter."""

    def mediator(self, world: World, context: Context) -> Mediator:
        return Mediator()

    def brains(self, negotiation: "Negotiation", context: Context) -> tuple[Sequence[Desk], Mediator]:
        """Override this to seat models in place of the policies above, when `context.gateway` is there."""
        if context.gateway:
            raise BadInput(f"The scenario {self.name!r} has no brains for a model. Use --brain policy.")
        world = negotiation.holdings.world
        return self.desks(world, context), self.mediator(world, context)

    def admit(
        self, request: Request, holdings: Holdings, round_number: int, records: Records, keys: Keys
    ) -> Amendment | None:
        """What an update or an override does, or None if it says nothing new. Raises BadInput to refuse it."""
        raise BadInput("This scenario takes no updates or overrides.")

    def restate(self, content: Raw, log_format: int, before: World | None) -> Raw:
        """From a log of an earlier format, in the present types: the opening's world, or a change to `before`."""
        return content

    def upgrade(self, holdings: Holdings, round_number: int, *, is_at_rest: bool) -> Amendment | None:
        """What moves a run of an earlier format to the present rules. None if this scenario's have not changed."""
        return None

    def standing(self, holdings: Holdings) -> str:
        """How things stand, in a few words for a person who watches."""
        return f"{len(holdings.held):,} claims held"

    def procedure(self, opening: Opening) -> "Negotiation":
        return Negotiation(self, opening)


class Malformed(BadInput):
    """A request that makes no sense in any state of its run."""


class Draft(Value, frozen=True):
    id: str
    ruling: Ruling


class _Admitted(NamedTuple):
    upgrade: Upgrade | None
    amendment: Amendment | None
    records: Mapping[str, bytes]  # Those that change with it.


class Negotiation(Procedure):
    invariants = INVARIANTS

    def __init__(self, scenario: NegotiationScenario, opening: Opening) -> None:
        facts = msgspec.json.decode(opening.facts, type=entries.Facts)
        self.scenario = scenario
        self.opening = opening
        world = facts.world if opening.format == FORMAT else scenario.restate(facts.world, opening.format, None)
        self.state = State(opening.settings, facts.charter, scenario.world(world), opening.format)
        self.model_turns = ModelTurns()
        self._admitted: tuple[tuple[int, Request], _Admitted] | None = None

    @property
    def holdings(self) -> Holdings:
        return self.state.holdings

    def as_stored(self) -> bytes | None:
        self._admitted = None
        return pickle.dumps(self, pickle.HIGHEST_PROTOCOL) if self.scenario.is_state_stored else None

    def copy(self) -> "Negotiation | None":
        if not self.scenario.is_state_stored:
            return None
        twin = copy.copy(self)
        twin.state, twin.model_turns, twin._admitted = self.state.copy(), with_own_containers(self.model_turns), None
        return twin

    def first_step(self) -> Step:
        return Step(self.opening.run, 1, ROUND[0].name)

    def absorb(self, entry: Entry) -> None:
        if self.state.format < FORMAT and entry.kind in ("update", "override"):
            body = entry.read(Amendment)
            body = replace(body, change=self.scenario.restate(body.change, self.state.format, self.holdings.world))
            entry = replace(entry, body=Raw(msgspec.json.encode(body)))
        self.state.absorb(entry)
        if self.opening.settings.models:
            self.model_turns.note(entry)

    def may_write(self, step_name: str, kinds: Sequence[str]) -> bool:
        return may_write(step_name, kinds)

    def take(self, context: Context) -> Outcome:
        """Each step is the method of its name, and gives what the next one needs."""
        handover = getattr(self, f"_{context.step.name}")(context)
        kinds = [entry.kind for entry in context.written]
        news = progress(self.state, context.step, kinds, lambda: self.scenario.standing(self.holdings))
        return Outcome(step_after(context.step, self.state.phase), msgspec.json.encode(handover), news)

    def check(self, request: Request, records: Records, keys: Keys) -> None:
        if self.state.phase == "rest" and request.kind in ("update", "override"):
            self._admit(request, records, keys)

    def _brains(self, context: Context) -> tuple[dict[str, Desk], Mediator]:
        desks, mediator = self.scenario.brains(self, context)
        if sorted(names := [desk.name for desk in desks]) != sorted(self.state.charter.desks):
            raise RunFailed(f"The scenario seats {names}, and its charter names {[*self.state.charter.desks]}.")
        return {desk.name: desk for desk in desks}, mediator

    def _upgrade(self) -> Upgrade | None:
        """Asked before a sweep or an amendment, so that sealed bids, and rulings that wait, stay good."""
        if self.state.format == FORMAT:
            return None
        amendment = self.scenario.upgrade(self.holdings, self.state.round, is_at_rest=self.state.phase == "rest")
        return Upgrade(FORMAT, amendment) if amendment else None

    def _commit(self, context: Context) -> Reveals:
        step, (desks, mediator), sealed = context.step, self._brains(context), []
        if step.round == 1 and self.state.charter.sweeps:
            mediator.prepare(self.holdings)
        seating = self.state.charter.desks
        views = {name: self.state.view(name, step.round) for name in seating}
        passes = _is_hurried(context) and all(view.round > 1 for view in views.values())
        bids = side_by_side(Bid if passes else partial(desks[name].bid, views[name]) for name in seating)
        for name, bid in zip(seating, bids, strict=True):
            form = msgspec.json.encode(_as_logged(bid, Bid, name))
            # Tied to the head, so that a nonce which one log has shown is of no use against another of the same id.
            sealed.append(Reveal(name, Raw(form), context.keys.mint("nonce", context.head.hash, name)))
        digests = {reveal.desk: Commitment.seal(reveal.bid, reveal.nonce).digest for reveal in sealed}
        context.write("commitments", entries.Commitments(step.round, digests))
        return Reveals(step.round, tuple(sealed), context.consulted)

    def _reveal(self, context: Context) -> None:
        sealed = msgspec.json.decode(context.handover, type=Reveals)
        reveals = tuple(replace(each, is_void=not self.state.is_true(each)) for each in sealed.reveals)
        context.write("reveals", replace(sealed, reveals=reveals))

    def _apply_claims(self, context: Context) -> None:
        context.write("applied", self.state.cleared()[1])

    def _detect_deadlock(self, context: Context) -> None:
        deadlocks = self.state.detector.find(self.state.table.contests.values())
        context.write("deadlocks", entries.Deadlocks(context.step.round, deadlocks))

    def _mediate(self, context: Context) -> list[Draft]:
        state, round_number = self.state, context.step.round
        disputes: tuple[Dispute, ...] = ()
        drafts = []
        if state.disputes():
            desks, mediator = self._brains(context)
            disputes = self._hear(desks, round_number)
            table, raised = state.table.copy(), set(state.raised)
            for index, dispute in enumerate(disputes):
                drafts.append(_draft(mediator.rule(table, dispute, index, round_number, raised), context.head))
                raised.update(referral.matter for referral in drafts[-1].ruling.referrals)
                table.holdings.pinned |= state.pins_of(drafts[-1].ruling, table.holdings)
        context.write("papers", entries.Papers(round_number, disputes, context.consulted))
        return drafts

    def _hear(self, desks: Mapping[str, Desk], round_number: int) -> tuple[Dispute, ...]:
        state, disputed = self.state, self.state.disputes()
        parties = {subjects: state.parties_to(subjects) for subjects in disputed}

        def papers_of(name: str) -> dict[tuple[str, ...], Paper]:
            view, papers = state.view(name, round_number), {}
            for subjects in disputed:
                if name in parties[subjects]:
                    paper = desks[name].argue(view, [state.table.contests[subject] for subject in subjects])
                    papers[subjects] = replace(_as_logged(paper, Paper, name), desk=name)
            return papers

        written = side_by_side(partial(papers_of, name) for name in state.charter.desks)
        return tuple(Dispute(each, tuple(papers[each] for papers in written if each in papers)) for each in disputed)

    def _sweep(self, context: Context) -> list[Draft]:
        if upgrade := self._upgrade():
            context.write("upgrade", upgrade)
            return []
        _, mediator = self._brains(context)
        ruling = mediator.sweep(self.state.table.copy(), context.step.round, self.state.raised)
        if self.holdings.in_play is not None and ruling.gaps and (gap := ruling.gaps[-1]) is not None:
            # The rest keep their plan and their proof, and with it their share of the last gap.
            ruling = replace(ruling, gaps=(*ruling.gaps[:-1], gap + (self.state.gaps[-1] or 0)))
        return [_draft(ruling, context.head)]

    def _sign(self, context: Context) -> list[Entry]:
        drafts = msgspec.json.decode(context.handover, type=list[Draft])
        verdicts = self._verdicts(drafts, context) if context.settings.require_approval else []
        bodies: list[tuple[str, object]] = [("verdict", verdict) for verdict in verdicts]
        if all(verdict.is_approved for verdict in verdicts):
            bodies += [("ruling", draft.ruling) for draft in drafts]
        head, signed = context.head, []
        for kind, body in bodies:
            signed.append(head.link(kind, body, context.keys))
            head = Head.at(signed[-1])
        return signed

    def _verdicts(self, drafts: Sequence[Draft], context: Context) -> list[Verdict]:
        """A verdict on each draft that needs one, approvals first. Raises Waiting while any is missing."""
        undecided = {
            draft.id: draft.ruling.referrals
            for draft in drafts
            if any(referral.matter not in self.state.approved for referral in draft.ruling.referrals)
        }
        verdicts = {}
        for request in context.inbox() if undecided else ():
            if request.kind in ("approve", "reject"):
                draft_id = bytes(request.payload).decode(errors="replace").strip('"')
                if referrals := undecided.pop(draft_id, None):
                    is_approved = request.kind == "approve"
                    verdict = Verdict(context.step.round, draft_id, is_approved, request.by, request.reason, referrals)
                    verdicts[request.id] = verdict
                else:
                    context.answered[request.id] = f"Ruling {draft_id} is not waiting for a verdict."
        if undecided:
            raise Waiting("approval", undecided)
        context.answered |= dict.fromkeys(verdicts)
        return sorted(verdicts.values(), key=lambda verdict: not verdict.is_approved)

    def _append_log(self, context: Context) -> None:
        for entry in msgspec.json.decode(context.handover, type=list[Entry]):
            context.append(entry)
        context.write("checkpoint", self.state.checkpoint())

    _sign_sweep, _append_sweep = _sign, _append_log

    def _conclude(self, context: Context) -> None:
        if context.gateway:
            context.gateway.require_usable(self.model_turns.since(0))
        can_be_corrected = False
        for request in context.inbox():
            try:
                if request.kind == "close" and can_be_corrected:
                    raise BadInput("A request that was queued before it was refused, so the run stays open.")
                self._take_in(request, context)
            except BadInput as refusal:
                context.answered[request.id] = str(refusal)
                can_be_corrected |= request.kind in ("update", "override") and not isinstance(refusal, Malformed)
            else:
                context.answered[request.id] = None
                if context.written:
                    return
        if context.settings.keep_open:
            raise Waiting("an update, an override or close")
        context.write("closing", self.state.checkpoint())

    def _take_in(self, request: Request, context: Context) -> None:
        if request.kind == "close":
            checkpoint = asdict(self.state.checkpoint())
            context.write("closing", entries.Closing(**checkpoint, by=request.by, reason=request.reason))
        elif request.kind in ("update", "override"):
            upgrade, amendment, records = self._admit(request, context.records, context.keys)
            if amendment:
                if upgrade:
                    context.write("upgrade", upgrade)
                context.write(request.kind, amendment)
                context.records.changed.update(records)
        elif request.kind in ("approve", "reject"):
            raise BadInput("No ruling is waiting for a verdict.")
        else:
            raise Malformed("It is no request that this release can read.")

    def _admit(self, request: Request, records: Records, keys: Keys) -> _Admitted:
        """Raises BadInput before anything is written. A request that has just been checked is not worked out again."""
        if self._admitted is None or self._admitted[0] != (self.state.round, request):
            try:
                upgrade, draft = self._upgrade(), records.draft()
                holdings = amend(self.holdings, upgrade.amendment) if upgrade else self.holdings
                amendment = self.scenario.admit(request, holdings, self.state.round, draft, keys)
                if amendment:
                    amend(holdings, amendment) if upgrade else self.state.amended(amendment)
                canonical(amendment)
            except Breach as breach:
                raise BadInput(str(breach)) from None
            except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
                # To fail the step would leave the request at the head of the queue for ever.
                raise Malformed(f"The {request.kind} is malformed ({type(error).__name__}: {error}).") from None
            self._admitted = (self.state.round, request), _Admitted(upgrade, amendment, draft.changed)
        return self._admitted[1]

    def summary(self) -> dict[str, Any]:
        return summary(self.state) | (
            {"model": self.model_turns.figures(self.state)} if self.opening.settings.models else {}
        )


def _is_hurried(context: Context) -> bool:
    """The rounds may take part of a time limit. The rest is the sweep's."""
    limit = (context.settings.time_limit_ms or 0) / 1000
    return context.should_stop() or (context.deadline is not None and context.deadline - time.time() < limit / 2)


def _as_logged(answer: T, shape: type[T], desk: str) -> T:
    """A desk's answer as the verifier will read it, so that both weigh its claims in one order."""
    try:
        return msgspec.json.decode(canonical(answer), type=shape)
    except (ValueError, TypeError) as error:
        raise RunFailed(f"The {shape.__name__.lower()} of {desk} is malformed: {error}.") from None


def _draft(ruling: Ruling, head: Head) -> Draft:
    return Draft(digest([head.hash, ruling.dispute])[:8], ruling)
