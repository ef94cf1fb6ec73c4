"""The run service on a warm engine. It answers once the run rests, and leaves the outputs to follow."""

import hashlib
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Unpack

import msgspec

from scenarios.airline.results.plan import plan_of
from society.errors import BadInput, RunFailed
from society.runtime.store import Run
from society.scenario.procedure import Request
from tarmac.airline.effects import Changes
from tarmac.runs.answering import dry_run, naming_bookings, with_changes
from tarmac.runs.desk.staleness import Conflict, Guard, version_of
from tarmac.runs.desk.warm_engine import WarmEngine
from tarmac.runs.results import RunResult
from tarmac.runs.service import Change, Folder, RunService, Sent
from workers.home import Home

KEY, ANSWER = "desk/key/", "desk/answer/"
Status = Literal["open", "waiting for approval", "closed"]


@dataclass(frozen=True)
class Once:
    """An idempotency key, with the request that it stands for."""

    key: str
    content: str

    @classmethod
    def of(cls, key: str, content: str) -> "Once":
        return cls(*(hashlib.sha256(each.encode(errors="replace")).hexdigest() for each in (key, content)))

    def check(self, content: str) -> None:
        if content != self.content:
            raise BadInput("That idempotency key was used for another request. Give each request a key of its own.")


@dataclass(frozen=True)
class Answer:
    version: str
    status: Status | Literal["dry run"]
    is_queued: bool  # It is stored, and enters once the rulings that wait are decided.
    changes: Changes | None
    waiting: list[str]  # The ids of those rulings.


def status_of(run: Run) -> Status:
    return "closed" if run.next_step is None else "waiting for approval" if run.stop and run.stop.drafts else "open"


class OneAction(RunService):
    """`version` is that of the plan which the sender saw."""

    def __init__(self, home: Home, engine: WarmEngine, run_id: str, version: str | None, once: Once | None) -> None:
        super().__init__()
        self.home, self._warm, self._run_id = home, engine, run_id
        self._version, self._once = version, once
        self._is_queued = False

    def take(self, action: Callable[[RunService, str], RunResult]) -> Answer:
        """`action` calls one method of the service, on the run with that id."""
        store, once = self.home.store, self._once
        kept = store.records(self._run_id).get([KEY + once.key, ANSWER + once.key]) if once else {}
        if once and kept:
            once.check(kept[KEY + once.key].decode())
            if answered := kept.get(ANSWER + once.key):
                return msgspec.json.decode(answered, type=Answer)
        self._run = before = self._warm.take_in() if not store.is_at_rest(run := store.run(self._run_id)) else run
        if once and store.fate(before.id, once.key)[0] in ("taken", "waiting"):  # The server died before it answered.
            sent = Request(once.key, "update", "")
            result = with_changes(self.home, before, sent, self._result(sent))
        else:
            try:
                result = action(self, before.id)
            except BadInput as refusal:
                raise refusal if before.next_step else Conflict(str(refusal)) from None
        answer = Answer(version_of(self._run), result.status, self._is_queued, result.changes, list(result.rulings))
        if once and result.status != "dry run":
            self._claim_key(once)
            store.attach(before.id, ANSWER + once.key, msgspec.json.encode(answer))
        return answer

    def decide(self, run_id: str, ruling: str | None = None, *, approve: bool, **sent: Unpack[Sent]) -> RunResult:
        try:
            return super().decide(run_id, ruling, approve=approve, **sent)
        except BadInput as refusal:  # The ruling does not wait, or no longer does.
            raise Conflict(str(refusal)) from None

    def _change(self, run: Run, request: Request, sent: Change) -> RunResult:
        if sent.get("dry_run"):
            with naming_bookings(self.home, run):
                return dry_run(self.home, run, request, with_figures=False)
        # The inbox takes an id only once, so no crash can come between taking an action and knowing its key.
        keyed = msgspec.structs.replace(request, id=self._once.key) if self._once else request
        return super()._change(run, keyed, sent)

    def _send(
        self,
        run: Run,
        out: Folder | None,
        request: Request | None,
        options: Mapping[str, Any] | None = None,
        time_limit: float | None = None,
    ) -> RunResult:
        if request:
            self._submit(request)
            self._run = self._warm.take_in()
        return self._result(request)

    def _submit(self, request: Request) -> None:
        """All is checked again if another process gets a request in ahead of this one."""
        store, runner = self.home.store, self.home.runner
        while True:
            last, rested = store.last_request(self._run_id), self._warm.rested()
            if request.kind in ("approve", "reject"):
                self._check_undecided(request)
            elif self._version:
                with runner.inspect(rested.id) as (run, procedure):
                    if run.steps != rested.steps:
                        continue
                    Guard(self.home, rested, plan_of(procedure)).check(request, self._version)
            runner.check(rested.id, request)
            if self._once:
                self._claim_key(self._once)
            deadline = None if self._warm.time_limit is None else time.time() + self._warm.time_limit
            if store.submit(rested.id, request, {"engine": self._warm.name, "deadline": deadline}, behind=last):
                return

    def _check_undecided(self, request: Request) -> None:
        """A verdict stays in the inbox until every ruling of its round has one."""
        for other in self.home.store.inbox(self._run_id):
            if other.kind in ("approve", "reject") and other.payload == request.payload and other.kind != request.kind:
                raise Conflict(f"{other.by} has chosen to {other.kind} that ruling already.")

    def _claim_key(self, once: Once) -> None:
        store, name = self.home.store, KEY + once.key
        if not store.records(self._run_id).get([name]):
            store.attach(self._run_id, name, once.content.encode())
        once.check(store.records(self._run_id).get([name])[name].decode())

    def _result(self, request: Request | None) -> RunResult:
        run = self._run
        if request:
            state, refusal = self.home.store.fate(run.id, request.id)
            if state is None:
                raise RunFailed("The database was restored from a backup after this was sent. Send it again.")
            if refusal or (state == "waiting" and run.next_step is None and request.kind != "close"):
                raise Conflict(refusal or f"Run {run.id} closed before it could take this in.")
            self._is_queued = state == "waiting" and run.next_step is not None
        return RunResult(run.id, status_of(run), rulings={each: [] for each in (run.stop.drafts if run.stop else ())})
