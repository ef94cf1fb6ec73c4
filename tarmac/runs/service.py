"""Everything that can be done to a run. It prints nothing, and checks a request before it stores anything.

Its imports wait until they are needed, so that a private Temporal server can start while they load.
"""

import os
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from society.errors import BadInput
from society.log.opening import Settings
from society.model.settings import OPTION, Models
from tarmac.outputs.folder import check_writable
from tarmac.runs.results import RunListing, RunResult, RunStatus
from workers.engine import Engine, EngineName, choose_engine, running
from workers.home import Home

if TYPE_CHECKING:
    from society.runtime.store import Run
    from society.scenario.procedure import Request, Scenario
    from tarmac.outputs.presenter import UserData
    from tarmac.runs.requests import Requests

Folder = str | os.PathLike[str]
FIRST_WAIT_SECONDS = 20  # For a database that is away at the outset.


class Sent(TypedDict, total=False):
    out: Folder | None  # By default, where the run last wrote, if anywhere.
    by: str | None  # For the log, as is the reason. By default, the login.
    reason: str


class RunService:
    """Raises BadInput if it refuses and has changed nothing, and RunFailed if a run must be resumed.

    `engine` is by default `auto` for a new run, and for any other the one that it last used.
    """

    def __init__(
        self,
        home: Folder | None = None,
        *,
        engine: EngineName | None = None,
        with_worker: bool = True,
        on_progress: Callable[[str], None] = lambda line: None,
    ) -> None:
        self.home = Home(home)
        self._engine, self._with_worker, self._say = engine, with_worker, on_progress

    def start(
        self,
        case: Folder,
        out: Folder | None = None,
        *,
        run_id: str | None = None,
        keep_open: bool = False,
        require_approval: bool = False,
        time_limit: float | None = None,
        arm: str = "society",
        seed: int = 0,
        models: Models | None = None,
        spending: Mapping[str, Any] | None = None,
    ) -> RunResult:
        """Plans a case folder or a built-in scenario. The same call again resumes its run."""
        began, limit = time.time(), None if time_limit is None else round(1000 * time_limit)
        from tarmac.airline.cases import find_source

        settings = Settings(arm, "qwen" if models else "policy", seed, keep_open, require_approval, limit, models)
        if out is not None:
            check_writable(Path(out))
        source = find_source(os.fspath(case), seed)
        with running(choose_engine(self._engine or "auto", self.home)) as engine:
            scenario, (facts, user_data) = source.scenario, source.facts(settings, self.home.keys)
            del source  # Most of a case is bookings that nothing has disturbed.
            run = self.open(scenario, settings, facts, run_id, user_data)
            options = spending_options(run, spending)
            options |= {} if run.options.get("is_updated") else {"case": user_data.path}
            return self._bring_to_rest(engine, run, self._out(run, out), began, options, None, user_data)

    def resume(self, run_id: str, out: Folder | None = None, *, spending: Mapping[str, Any] | None = None) -> RunResult:
        """Goes on from the step that the run was in. For one that is at rest, it gives the result again."""
        run = self._find(run_id)
        return self._send(run, out, None, options=spending_options(run, spending))

    def update(self, run_id: str, case: Folder, *, force: bool = False, **sent: Unpack[Sent]) -> RunResult:
        """Takes in a newer snapshot of the whole case. With `force`, the snapshot is trusted over the run."""
        requests = self._requests(run_id, sent)
        return self._send(requests.run, sent.get("out"), *requests.update(os.fspath(case), force))

    def override(
        self,
        run_id: str,
        booking: str,
        flights: str,
        *,
        cabins: str = "",
        trip: int | None = None,
        **sent: Unpack[Sent],
    ) -> RunResult:
        """Puts a party on flights such as "TM40 TM42", or on "ground", and plans the rest around it."""
        requests = self._requests(run_id, sent)
        return self._send(requests.run, sent.get("out"), requests.override(booking, flights, cabins, trip))

    def decide(self, run_id: str, ruling: str | None = None, *, approve: bool, **sent: Unpack[Sent]) -> RunResult:
        """Approves or rejects a ruling that waits. Its id is needed only if several do."""
        requests = self._requests(run_id, sent)
        return self._send(requests.run, sent.get("out"), requests.verdict("approve" if approve else "reject", ruling))

    def close(self, run_id: str, **sent: Unpack[Sent]) -> RunResult:
        """Ends an open run, and signs the end of its log."""
        requests = self._requests(run_id, sent)
        return self._send(requests.run, sent.get("out"), requests.close())

    def runs(self) -> list[RunListing]:
        """Oldest first."""
        from tarmac.runs.status import listing_of

        return [listing_of(run) for run in self.home.store.runs()]

    def status(self, run_id: str) -> RunStatus:
        from tarmac.runs.status import status_of

        return status_of(self.home, self._find(run_id, wait_seconds=0))

    def open(
        self, scenario: "Scenario", settings: Settings, facts: object, run_id: str | None, user_data: "UserData"
    ) -> "Run":
        """Stores a run without taking any step, for a bench that drives many at once."""
        from tarmac.runs.references import keep_references
        from workers.outages import OutageRetry

        def store() -> "Run":
            run = self.home.runner.open(scenario, settings, facts, run_id)
            keep_references(self.home.store, run.id, user_data.references)
            return run

        return OutageRetry(self._say, FIRST_WAIT_SECONDS).retry(store)

    def _find(self, run_id: str, wait_seconds: float = FIRST_WAIT_SECONDS) -> "Run":
        from workers.outages import OutageRetry

        try:
            return OutageRetry(self._say, wait_seconds).retry(lambda: self.home.store.run(run_id))
        except BadInput as error:
            raise BadInput(f"{error} `tarmac runs` lists them.") from None

    def _requests(self, run_id: str, sent: Sent) -> "Requests":
        from tarmac.runs.requests import Requests

        return Requests(self.home, self._find(run_id), sent.get("by"), sent.get("reason", ""), self._say)

    def _out(self, run: "Run", out: Folder | None) -> Path | None:
        if (folder := run.options.get("out") if out is None else out) is None:
            return None
        check_writable(Path(folder))
        return Path(folder)

    def _send(
        self,
        run: "Run",
        out: Folder | None,
        request: "Request | None",
        user_data: "UserData | None" = None,
        options: Mapping[str, Any] | None = None,
    ) -> RunResult:
        began, folder = time.time(), self._out(run, out)
        if run.key != self.home.keys.public:
            raise BadInput(f"Run {run.id} is signed with another key. Set TARMAC_SIGNING_KEY_FILE to that one.")
        with running(choose_engine(self._engine or run.options.get("engine", "auto"), self.home)) as engine:
            if request:
                try:
                    self.home.runner.check(run.id, request)
                except BadInput as refusal:
                    raise _refused(refusal) from None
            return self._bring_to_rest(engine, run, folder, began, options or {}, request, user_data)

    def _bring_to_rest(
        self,
        engine: Engine,
        run: "Run",
        out: Path | None,
        began: float,
        options: Mapping[str, Any],
        request: "Request | None",
        user_data: "UserData | None",
    ) -> RunResult:
        from tarmac.runs.driver import Driver
        from tarmac.runs.publishing import publish, user_data_of
        from tarmac.runs.references import keep_references
        from workers.outages import OutageRetry

        store, retry = self.home.store, OutageRetry(self._say).retry
        limit = store.opening(run.id).settings.time_limit_ms
        options = {"engine": engine.name, "deadline": None if limit is None else began + limit / 1000, **options}
        options |= {"out": str(out.resolve())} if out else {}
        queued = {each.id: each for each in store.inbox(run.id) if not request or each.id != request.id}
        if request:
            keep_references(store, run.id, user_data.references if user_data else {})
            store.set_options(run.id, options)
            store.submit(run.id, request)
        while True:
            retry(partial(store.set_options, run.id, options, is_restart=True))
            run, history = Driver(self.home, engine, self._with_worker, self._say).drive(run)
            for request_id, refusal in store.refusals(run.id).items():
                if earlier := queued.pop(request_id, None):
                    self._say(f"REFUSED: the {earlier.kind} that {earlier.by} queued earlier. {refusal}")
            if request:
                self._check_fate(run, request)
                if user_data and user_data.path:
                    store.set_options(run.id, {"case": user_data.path, "is_updated": True})
            user_data = user_data_of(self.home, run.id, user_data, self._say)
            if result := retry(partial(publish, self.home, run, history, user_data, out, began)):
                return result

    def _check_fate(self, run: "Run", request: "Request") -> None:
        state, refusal = self.home.store.fate(run.id, request.id)
        if state == "refused":
            raise _refused(refusal)
        if state == "waiting" and run.next_step is None:
            raise BadInput(f"Run {run.id} closed before it could take this in. Start a new run.")
        if state == "waiting" and request.kind not in ("approve", "reject"):
            self._say(f"The {request.kind} is queued. It is checked, and enters, once the rulings below are decided.")


def _refused(why: object) -> BadInput:
    return BadInput(f"{why}\nNothing has changed, and the run goes on. Correct it, and send it again.")


def spending_options(run: "Run", spending: Mapping[str, Any] | None) -> dict[str, Any]:
    """What is not given stays as the run has it."""
    return {OPTION: {**run.options.get(OPTION, {}), **(spending or {})}}
