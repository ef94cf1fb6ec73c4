"""Taking one step of a stored run. Both engines call this, so neither knows how a step is done."""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial

from msgspec import Raw

from society.errors import BadInput, RunFailed, SocietyError
from society.ledger.claims import Allocation, Claim
from society.log.canonical import canonical, digest
from society.log.chain import Entry, Head
from society.log.keys import Keys
from society.log.opening import FORMAT, Opening, Settings, check_run_id
from society.model.faults import Paused
from society.model.gateway import ModelGateway
from society.model.question import Unanswered
from society.model.settings import spending_of
from society.receipts import RESERVED, Receipt, Step
from society.runtime.database import complaint, describe, is_damage, is_passing
from society.runtime.model_calls.asker import Asker
from society.runtime.patience import Patience
from society.runtime.rehearsal import rehearse
from society.runtime.store import Finished, Run, Stop, Store
from society.runtime.stored_state import keep_state, stored_state
from society.scenario.procedure import Context, Procedure, Request, Scenario, Waiting, installed_scenario
from society.scenario.records import Records

RUNS_KEPT_IN_MEMORY = 16
READER_WAIT_SECONDS = 0.25


@dataclass
class _Loaded:
    """A run's state as far as `head`. It only saves replaying the log, and may be dropped at any time."""

    procedure: Procedure | None = None
    head: Head = field(default_factory=Head)
    stored_at: int = 0  # The length of the log at the stored state, as far as this process knows.
    lock: threading.RLock = field(default_factory=threading.RLock)


class Runner:
    def __init__(self, store: Store, keys: Keys, scenarios: Callable[[str], Scenario] = installed_scenario) -> None:
        self.store = store
        self.keys = keys
        self.asker = Asker(store)
        self.say: Callable[[str], None] = lambda line: None  # Is told how a long step is getting on.
        self._scenarios = scenarios
        self._loaded: Callable[[str], _Loaded] = lru_cache(RUNS_KEPT_IN_MEMORY)(lambda run_id: _Loaded())
        self._for_readers: Callable[[str], _Loaded] = lru_cache(1)(lambda run_id: _Loaded())

    def open(
        self,
        scenario: Scenario,
        settings: Settings,
        facts: object,
        run_id: str | None = None,
        records: Mapping[str, bytes] = {},
        options: Mapping[str, object] = {},
    ) -> Run:
        """Stores a new run, or finds the one that the same input started."""
        check_run_id(run_id)
        try:
            form = Raw(canonical(facts))
        except (ValueError, TypeError) as error:
            raise BadInput(f"A scenario's facts must be JSON with no floats: {error}.") from None

        def opening_in(log_format: int) -> tuple[Opening, Entry]:
            identity = [log_format, scenario.name, self.keys.public, settings, hashlib.sha256(form).hexdigest()]
            opening = Opening(
                log_format, run_id or digest(identity)[:12], scenario.name, self.keys.public, settings, form
            )
            return opening, Head().link("opening", opening, self.keys)

        for log_format, openings in self.store.older_openings(scenario.name).items():
            opening, entry = opening_in(log_format)
            if entry.hash in openings:
                return self.store.run(opening.run)
        opening, entry = opening_in(FORMAT)
        procedure = scenario.procedure(opening)
        self.store.create(opening, entry, procedure.first_step(), records, options)
        run = self.store.run(run_id := opening.run)
        if run.format < FORMAT:
            raise BadInput(f"An earlier release began the run {run_id!r}. Resume it by its id, or choose another.")
        if run.opening != entry.hash:
            raise BadInput(
                f"The run id {run_id!r} is taken by a run with another case, settings or key. Choose another."
            )
        with (loaded := self._loaded(run_id)).lock:
            if loaded.procedure is None:
                loaded.procedure, loaded.head = procedure, Head.at(entry)
        return run

    def finish(self, run_id: str, on_step: Callable[[], None] = lambda: None) -> None:
        """The inline engine: takes steps until the log is closed or the run waits for a person."""
        step = self.store.run(run_id).next_step
        while step:
            receipt = self.take(step)
            on_step()
            if receipt.questions:
                self._ask(run_id, receipt.questions)
            step = None if receipt.is_waiting else receipt.next

    def _ask(self, run_id: str, questions: Sequence[str]) -> None:
        answer = partial(self.asker.answer_with_retries, run_id)
        try:
            answer(questions[0])  # Alone, so that the server has the shared prefix cached for the rest.
            with ThreadPoolExecutor() as pool:
                list(pool.map(answer, questions[1:]))
        except SocietyError as failure:
            self.note_failure(run_id, failure)
            raise

    @contextmanager
    def inspect(self, run_id: str) -> Iterator[tuple[Run, Procedure]]:
        """The run and its state at one moment. Rather than wait for a long step, it replays a copy of the state."""
        if not (loaded := self._loaded(run_id)).lock.acquire(timeout=READER_WAIT_SECONDS):
            (loaded := self._for_readers(run_id)).lock.acquire()
        try:
            run = self.store.run(run_id)
            yield run, self._state(loaded, run)
        finally:
            loaded.lock.release()

    def keep_state(self, run_id: str) -> None:
        """For a run that rests open, so that the next command starts from here."""
        with (loaded := self._loaded(run_id)).lock:
            run = self.store.run(run_id)
            if run.next_step and loaded.procedure and loaded.head == run.head:
                scenario = self._scenarios(run.scenario)
                if keep_state(self.store, self.keys, scenario, run, loaded.procedure, loaded.stored_at):
                    loaded.stored_at = run.head.length

    def check(self, run_id: str, request: Request) -> None:
        """Raises BadInput for a request that the run would refuse, and stores nothing.

        One that waits behind a person's verdict, or a model's turns, is checked only when it enters.
        """
        if self.store.fate(run_id, request.id)[0] in ("taken", "waiting") or request.kind == "close":
            return
        run = self.store.run(run_id)
        if run.next_step and (self.store.is_at_rest(run) or self.store.opening(run_id).settings.models):
            if not self.store.inbox(run_id):
                with self.inspect(run_id) as (_, procedure):
                    procedure.check(request, self.store.records(run_id), self.keys)
            return
        try:
            self._rehearse(run_id, request, is_hurried=True)
        except BadInput:  # A hurried search is enough to let it in, but only the run's true plan can refuse it.
            self._rehearse(run_id, request)

    def rehearse(self, run_id: str, request: Request, records: Records | None = None) -> Procedure:
        """The run's state as it would be once it had taken in the request. It changes nothing but `records`."""
        run = self.store.run(run_id)
        is_verdict = request.kind in ("approve", "reject")
        if not (run.next_step and run.stop and self.store.is_at_rest(run)) or (run.stop.drafts and not is_verdict):
            raise BadInput(f"Run {run_id} has something else to finish first. See `tarmac status {run_id}`.")
        return self._rehearse(run_id, request, records, to_rest=True)

    def _rehearse(
        self,
        run_id: str,
        request: Request,
        records: Records | None = None,
        *,
        is_hurried: bool = False,
        to_rest: bool = False,
    ) -> Procedure:
        while True:
            run, handover, queue = self.store.run(run_id), self.store.handover(run_id), self.store.inbox(run_id)
            if self.store.run(run_id).steps == run.steps:
                break
        if run.next_step is None:
            raise BadInput(f"Run {run_id} is closed.")
        with self.inspect(run_id) as (inspected, live):
            procedure = live.copy() if inspected.head == run.head else None
        procedure = procedure or self._catch_up(_Loaded(), run)
        settings, limit = procedure.opening.settings, procedure.opening.settings.time_limit_ms
        deadline = None if limit is None else time.time() + limit / 1000
        context = Context(run.next_step, settings, self.keys, run.head, handover, list, procedure.absorb, deadline)
        context.records = records or self.store.records(run_id)
        context.should_stop = lambda: is_hurried or (deadline is not None and time.time() >= deadline)
        if refusal := rehearse(procedure, context, [*queue, request], to_rest=to_rest):
            raise BadInput(refusal)
        return procedure

    def take(self, step: Step) -> Receipt:
        """Takes the step, or returns what it gave when it was taken before."""
        with (loaded := self._loaded(step.run)).lock:
            run = self.store.run(step.run)
            if run.next_step == step:
                try:
                    if receipt := self._attempt(step, run, loaded):
                        return receipt
                except Exception as error:
                    if is_passing(error) or self.store.receipt(step) is None:
                        self.note_failure(run.id, error)
                        raise
        if receipt := self.store.receipt(step):
            return receipt
        raise RunFailed(f"Run {step.run} has not reached step {step.name} of round {step.round}.")

    def _attempt(self, step: Step, run: Run, loaded: _Loaded) -> Receipt | None:
        """None if another worker got there first."""
        if run.key != self.keys.public:
            raise BadInput(f"Run {run.id} is signed with the key {run.key}, and this process has another.")
        began, spending = time.perf_counter(), spending_of(run.options)
        procedure = self._state(loaded, run)
        settings, models = procedure.opening.settings, procedure.opening.settings.models
        # The first step stores all that the world starts with.
        held, capacity = _ledger(procedure if run.steps else None)
        held, stamp = held.copy(), procedure.holdings and procedure.holdings.stamp
        gateway = ModelGateway(self.asker.answers, models, spending, step, settings.seed) if models else None
        context = Context(
            step=step,
            settings=settings,
            keys=self.keys,
            head=run.head,
            handover=self.store.handover(run.id),
            inbox=cache(lambda: self.store.inbox(run.id)),
            absorb=procedure.absorb,
            deadline=run.options.get("deadline"),
            should_stop=Patience(self.store, run).has_run_out,
            say=self.say,
            gateway=gateway,
            records=self.store.records(run.id),
        )
        loaded.procedure = None  # Until the step is stored, the state in memory may be ahead of the log.
        try:
            outcome = procedure.take(context)
        except Unanswered as unanswered:
            assert models and not context.written
            loaded.procedure = procedure
            self.asker.answers.pose(run.id, models, unanswered.questions)
            ids = tuple(dict.fromkeys(question.id for question in unanswered.questions))
            return Receipt(step, run.head.length, run.head.hash, step, ids)
        except Waiting as waiting:
            loaded.procedure = procedure
            seen = tuple(request.id for request in context.inbox() if request.id not in context.answered)
            self.store.halt(run, Stop("waiting", waiting.reason, dict(waiting.drafts), seen), context.answered)
            return Receipt(step, run.head.length, run.head.hash, step)
        held_after, capacity_after = _ledger(procedure)
        is_same = procedure.holdings and run.steps and procedure.holdings.stamp == stamp
        change = Allocation() if is_same else Allocation.between(held, held_after)
        finished = Finished(
            receipt=Receipt(step, context.head.length, context.head.hash, outcome.next),
            entries=context.written,
            handover=outcome.handover,
            progress=outcome.progress,
            seconds=time.perf_counter() - began,
            answered=context.answered,
            revoked=[held[subject] for subject in change.subjects if subject in held],
            granted=change.grant,
            capacity=_changed(capacity, capacity_after),
            records=context.records.changed,
        )
        self._check_outcome(procedure, step, outcome.next, [entry.kind for entry in context.written])
        if not self.store.commit(run, finished):
            return None
        loaded.procedure, loaded.head = procedure, context.head
        return finished.receipt

    def _check_outcome(self, procedure: Procedure, step: Step, following: Step | None, kinds: Sequence[str]) -> None:
        """A slip in a scenario's steps would otherwise loop for ever, or show only when its log is verified."""
        if following and (following == step or following.name in RESERVED or self.store.receipt(following)):
            raise RunFailed(f"{following} cannot come next. Each step needs a round and name of its own.")
        if not following and "closing" not in kinds:
            raise RunFailed(f"The step {step.name!r} ends the run without writing a `closing` entry.")
        if not procedure.may_write(step.name, kinds):
            raise RunFailed(f"The step {step.name!r} wrote {kinds}, which its procedure's `may_write` does not allow.")

    def note_failure(self, run_id: str, error: Exception) -> None:
        """Keeps the cause of a fault that cannot pass, where `status` and other machines can read it."""
        if not is_passing(error) and (run := self.store.run(run_id)).key == self.keys.public:
            reason = str(error) if isinstance(error, SocietyError) else f"{type(error).__name__}: {describe(error)}"
            reason = complaint(error) if is_damage(error) else reason
            self.store.halt(run, Stop("paused" if isinstance(error, Paused) else "failed", reason))

    def _state(self, loaded: _Loaded, run: Run) -> Procedure:
        if loaded.procedure and loaded.head != run.head and not self.store.has_passed(run, loaded.head):
            loaded.procedure = None  # The database has been restored from a backup.
        return self._catch_up(loaded, run)

    def _catch_up(self, loaded: _Loaded, run: Run) -> Procedure:
        if not loaded.procedure and (kept := stored_state(self.store, self.keys, self._scenarios(run.scenario), run)):
            (loaded.procedure, loaded.head), loaded.stored_at = kept, kept[1].length
        procedure, loaded.procedure = loaded.procedure, None
        start = loaded.head.length if procedure else 0
        for entry in self.store.entries(run.id, start, run.head.length) if start < run.head.length else ():
            if procedure is None:
                opening = entry.read(Opening)
                procedure = self._scenarios(opening.scenario).procedure(opening)
            else:
                procedure.absorb(entry)
            loaded.head = Head.at(entry)
        if procedure is None or loaded.head != run.head:
            raise RunFailed(f"The stored log of run {run.id} does not end where the run says that it does.")
        loaded.procedure = procedure
        return procedure


def _ledger(procedure: Procedure | None) -> tuple[dict[str, Claim], Mapping[str, int]]:
    holdings = procedure.holdings if procedure else None
    return (holdings.held, holdings.world.capacity) if holdings else ({}, {})


def _changed(before: Mapping[str, int], after: Mapping[str, int]) -> dict[str, int]:
    if before is after:
        return {}
    return {name: after.get(name, 0) for name in (*before, *after) if before.get(name, 0) != after.get(name, 0)}
