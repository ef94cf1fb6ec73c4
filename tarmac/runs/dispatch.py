"""The way of every command that drives a run: check all that can be refused, store, bring to rest, publish.

Its imports wait until they are needed, so that a private Temporal server can start while they load.
"""

import hashlib
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from society.errors import BadInput, RunFailed
from tarmac.runs.results import RunResult
from workers.engine import Engine, running
from workers.home import Home

if TYPE_CHECKING:
    from society.runtime.store import Run
    from society.scenario.procedure import Request
    from tarmac.outputs.presenter import UserData

LAST_CHANGE = "last_change"


def as_sent_before(home: Home, run: "Run", request: "Request") -> "Request":
    """A change that is sent again before the run has finished with it is the same request, and has its answer."""
    content, earlier = run.options.get(LAST_CHANGE, (None, None))
    is_unfinished = not (run.stop and run.stop.kind == "waiting" and not run.stop.drafts)
    if is_unfinished and content == _content(request) and home.store.fate(run.id, earlier)[0] == "taken":
        return msgspec.structs.replace(request, id=earlier)
    return request


def _content(request: "Request") -> str:
    return hashlib.sha256(msgspec.json.encode([request.by, request.reason, request.payload])).hexdigest()


@contextmanager
def past_refusing(home: Home) -> Iterator[None]:
    """For work that changes the store. BadInput promises that nothing has changed, so it cannot leave here."""
    try:
        yield
    except BadInput as error:
        raise RunFailed(f"{error}\nWhat was stored stands. Once that is put right, give the command again.") from None
    except OSError as error:
        where = f"{error.filename or 'The system'}: {error.strerror or error}"
        raise RunFailed(f"{where}. What was stored stands. Once that is put right, give the command again.") from error
    finally:
        home.store.flush()


@dataclass
class Dispatch:
    """One command's work on one run."""

    home: Home
    engine: Engine
    with_worker: bool
    say: Callable[[str], None]
    out: Path | None
    options: Mapping[str, Any]  # To store with the run.
    time_limit: float | None = None  # By default, the run's own.
    began: float = field(default_factory=time.time)

    def send(self, run: "Run", request: "Request | None", user_data: "UserData | None") -> RunResult:
        store = self.home.store
        limit, own_limit = self.time_limit, store.opening(run.id).settings.time_limit_ms
        limit = own_limit / 1000 if limit is None and own_limit is not None else limit
        options = {"engine": self.engine.name, "deadline": None if limit is None else self.began + limit}
        options |= {**self.options, **({"out": str(self.out.resolve())} if self.out else {})}
        queued = {each.id: each for each in store.inbox(run.id) if not request or each.id != request.id}
        if request:
            self._submit(run, request, options)
        with past_refusing(self.home), running(self.engine):
            return self._bring_to_rest(run, request, user_data, options, queued)

    def _submit(self, run: "Run", request: "Request", options: Mapping[str, Any]) -> None:
        """The request is checked again if another gets in ahead of it."""
        store = self.home.store
        if request.kind in ("update", "override"):
            options = {**options, LAST_CHANGE: [_content(request), request.id]}
        while True:
            last = store.last_request(run.id)
            try:
                self.home.runner.check(run.id, request)
            except BadInput as why:
                raise BadInput(f"{why}\nNothing has changed. Correct it, and send it again.") from None
            if store.submit(run.id, request, options, behind=last):
                return

    def _bring_to_rest(
        self,
        run: "Run",
        request: "Request | None",
        user_data: "UserData | None",
        options: Mapping[str, Any],
        queued: dict[str, "Request"],
    ) -> RunResult:
        from tarmac.runs.driver import Driver
        from tarmac.runs.publishing import publish, user_data_of
        from workers.outages import OutageRetry

        store, retry = self.home.store, OutageRetry(self.say).retry
        while True:
            retry(partial(store.set_options, run.id, options, is_restart=True))
            run, history = Driver(self.home, self.engine, self.with_worker, self.say).drive(run)
            for request_id, why in store.refusals(run.id).items():
                if earlier := queued.pop(request_id, None):
                    self.say(f"REFUSED: the {earlier.kind} that {earlier.by} queued earlier. {why}")
            refusal = self._late_refusal(run, request) if request else None
            user_data = user_data_of(self.home, run.id, user_data, self.say)
            if result := retry(partial(publish, self.home, run, history, user_data, self.out, self.began, self.say)):
                if refusal:
                    raise RunFailed(f"{refusal}\nThe run has come to rest without it. See: tarmac status {run.id}")
                return result

    def _late_refusal(self, run: "Run", request: "Request") -> str | None:
        """One that no check could foresee, such as one that turns on a model's answers."""
        state, refusal = self.home.store.fate(run.id, request.id)
        if state is None:
            return f"The database was restored from a backup after this {request.kind} was sent. Send it again."
        if state == "waiting" and run.next_step is None:
            return None if request.kind == "close" else f"Run {run.id} closed before it could take this in."
        if state == "waiting" and request.kind not in ("approve", "reject"):
            self.say(f"The {request.kind} is queued. It is checked, and enters, once the rulings below are decided.")
        return refusal
