"""Everything that can be done to a run. It prints nothing, and checks a request before it stores anything.

Its imports wait until they are needed, so that a private Temporal server can start while they load.
"""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from society.errors import BadInput
from society.log.opening import Settings
from society.model.settings import OPTION, Models
from tarmac.outputs.choices import Options
from tarmac.outputs.folder import check_writable
from tarmac.runs.checks import check_start, checked_engine, checked_limit
from tarmac.runs.dispatch import Dispatch, as_sent_before
from tarmac.runs.results import Backup, Restored, RunEvent, RunListing, RunResult, RunStatus
from workers.engine import EngineName, running
from workers.home import Home

if TYPE_CHECKING:
    from scenarios.airline.files.reader import CaseFolder
    from society.runtime.store import Run
    from society.scenario.procedure import Request, Scenario
    from tarmac.airline.explanation import Explanation
    from tarmac.outputs.presenter import UserData
    from tarmac.runs.remarks import CaseRemarks
    from tarmac.runs.requests import Requests

Folder = str | os.PathLike[str]
Time = str | datetime | None
FIRST_WAIT_SECONDS = 20  # For a database that is away at the outset.


class Sent(TypedDict, total=False):
    out: Folder | None  # By default, where the run last wrote, if anywhere.
    by: str | None  # For the log, as is the reason. By default, the login.
    reason: str


class Change(Sent, total=False):
    dry_run: bool  # Only say what it would do.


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
        notice_template: Folder | None = None,
    ) -> RunResult:
        """Plans a case folder or a built-in scenario. The same call again resumes its run."""
        began, limit = time.time(), None if time_limit is None else round(1000 * checked_limit(time_limit))
        from tarmac.airline.cases import find_source

        settings = Settings(arm, "qwen" if models else "policy", seed, keep_open, require_approval, limit, models)
        if out is not None:
            check_writable(Path(out))
        source = find_source(os.fspath(case), seed)
        check_start(source, settings, run_id)
        wording = _wording(notice_template, source.folder.columns if source.folder else ())
        engine = checked_engine(self._engine or "auto", self.home)
        # The server starts while the case is worked through, unless the run's id may yet be refused.
        with nullcontext() if run_id and self._has(run_id) else running(engine):
            scenario, (facts, user_data) = source.scenario, source.facts(settings, self.home.keys)
            # Only such a run can be told more, or has remarks read by its workers.
            kept = source.folder if keep_open or require_approval or models else None
            del source  # Most of a case is bookings that nothing has disturbed.
            run = self.open(scenario, settings, facts, run_id, user_data, kept)
            options = spending_options(run, spending) | wording
            options |= {} if run.options.get("is_updated") else {"case": user_data.path}
            dispatch = Dispatch(self.home, engine, self._with_worker, self._say, self._out(run, out), options)
            return replace(dispatch, began=began).send(run, None, user_data)

    def resume(
        self,
        run_id: str,
        out: Folder | None = None,
        *,
        time_limit: float | None = None,
        spending: Mapping[str, Any] | None = None,
        notice_template: Folder | None = None,
    ) -> RunResult:
        """Goes on from the step that the run was in. For one that is at rest, it gives the result again."""
        run, time_limit = self._own(run_id), time_limit and checked_limit(time_limit)
        if time_limit is not None and self.home.store.opening(run.id).settings.models:
            raise BadInput("A model cannot keep to --time-limit, and would use up the solver's time. Leave it out.")
        options = spending_options(run, spending)
        if notice_template is not None:
            from tarmac.runs.publishing import user_data_of

            options |= _wording(notice_template, user_data_of(self.home, run.id, None, self._say).columns)
        return self._send(run, out, None, options=options, time_limit=time_limit)

    def update(
        self,
        run_id: str,
        case: Folder,
        *,
        partial: bool = False,
        allow_removals: bool = False,
        force: bool = False,
        **sent: Unpack[Change],
    ) -> RunResult:
        """Takes in a newer snapshot, or with `partial` only changed rows. With `force`, it is trusted over the run."""
        requests = self._requests(run_id, sent)
        request = requests.update(os.fspath(case), is_partial=partial, may_remove=allow_removals, is_forced=force)
        return self._change(requests.run, request, sent)

    def flight(
        self,
        run_id: str,
        flight: str,
        *,
        cancel: bool = False,
        reinstate: bool = False,
        delay: int | None = None,
        free: Mapping[str, int] | None = None,
        divert: str = "",
        now: Time = "",
        force: bool = False,
        **sent: Unpack[Change],
    ) -> RunResult:
        """Says what has happened to one flight. `delay` is its whole delay, and `free` its unsold seats by cabin."""
        from scenarios.airline.updates.news import FlightWord

        seats = {cabin.upper(): count for cabin, count in (free or {}).items()}
        word = FlightWord(flight, cancel, reinstate, delay, seats, divert or "", _typed(now))
        requests = self._requests(run_id, sent)
        return self._change(requests.run, requests.news(word, is_forced=force), sent)

    def booking(
        self,
        run_id: str,
        booking: str,
        *,
        trip: int | None = None,
        accept: bool = False,
        decline: bool = False,
        journey: str | None = None,
        refund: bool = False,
        handled: bool = False,
        ready: Time = "",
        at: str = "",
        needs: str = "",
        split: Sequence[int] = (),
        room: str = "",
        now: Time = "",
        **sent: Unpack[Change],
    ) -> RunResult:
        """Records what a passenger or an agent says. `journey` names the flights that are accepted or declined."""
        from scenarios.airline.updates.news import BookingWord
        from tarmac.airline.overrides import journey_of

        offer = (accept, decline, None if journey is None else journey_of(journey))
        whereabouts = (_typed(ready), at or "")
        word = BookingWord(
            booking, trip, *offer, refund, handled, *whereabouts, needs or "", tuple(split), room or "", _typed(now)
        )
        requests = self._requests(run_id, sent)
        return self._change(requests.run, requests.news(word), sent)

    def override(
        self,
        run_id: str,
        booking: str,
        flights: str,
        *,
        cabins: str = "",
        trip: int | None = None,
        now: Time = "",
        **sent: Unpack[Change],
    ) -> RunResult:
        """Puts a party on flights such as "TM40 TM42", or on "ground", and plans the rest around it."""
        from tarmac.airline.overrides import order_of

        requests = self._requests(run_id, sent)
        return self._change(
            requests.run, requests.override(order_of(booking, flights, cabins, trip, _typed(now))), sent
        )

    def decide(self, run_id: str, ruling: str | None = None, *, approve: bool, **sent: Unpack[Sent]) -> RunResult:
        """Approves or rejects a ruling that waits. Its id is needed only if several do."""
        from tarmac.runs.answering import with_changes

        requests = self._requests(run_id, sent)
        request = requests.verdict("approve" if approve else "reject", ruling)
        result = self._send(requests.run, sent.get("out"), request)
        return with_changes(self.home, requests.run, request, result) if request else result

    def close(self, run_id: str, **sent: Unpack[Sent]) -> RunResult:
        """Ends an open run, and signs the end of its log."""
        requests = self._requests(run_id, sent)
        return self._send(requests.run, sent.get("out"), requests.close())

    def remarks(
        self,
        case: Folder,
        out: Folder | None = None,
        *,
        models: Models | None = None,
        spending: Mapping[str, Any] | None = None,
    ) -> "CaseRemarks":
        """The needs that a case's remarks suggest, by keywords or by a model. It starts no run, and changes none."""
        from tarmac.runs.remarks import read_remarks

        return read_remarks(
            self.home, os.fspath(case), None if out is None else Path(out), models, spending or {}, self._say
        )

    def runs(self) -> list[RunListing]:
        """Oldest first."""
        from tarmac.runs.status import listing_of

        return [listing_of(run) for run in self.home.store.runs()]

    def status(self, run_id: str) -> RunStatus:
        from tarmac.runs.status import status_of

        return status_of(self.home, self._find(run_id, wait_seconds=0))

    def backup(self, file: Folder) -> Backup:
        """Saves the signing key and every run, as they are at one moment."""
        from tarmac.runs.backup import back_up

        return back_up(self.home, Path(file))

    def restore(self, file: Folder) -> Restored:
        from tarmac.runs.backup import restore

        return restore(self.home, Path(file))

    def options(self, run_id: str, booking: str, *, trip: int | None = None, most: int = 8) -> Options:
        """The best journeys to which `override` could move a party, each with whom that would move."""
        from tarmac.runs.advice import Advice

        return Advice(self.home, self._own(run_id)).options(booking, trip, most)

    def explain(self, run_id: str, booking: str, *, trip: int | None = None) -> "list[Explanation]":
        """For each trip of the booking that the run has dealt with: its outcome, its history, and what was better."""
        from tarmac.runs.advice import Advice

        return Advice(self.home, self._find(run_id)).explain(booking, trip)

    def follow(self, run_id: str, *, since: int = 0, wait: bool = True) -> Iterator[RunEvent]:
        """Each round and ruling from log entry `since` on, as it is signed, until the run closes. It takes no step.

        Without `wait`, it ends with what has happened so far.
        """
        from tarmac.runs.following import Follower

        return Follower(self.home.store, self._find(run_id).id, self._say).events(since, wait=wait)

    def open(
        self,
        scenario: "Scenario",
        settings: Settings,
        facts: object,
        run_id: str | None,
        user_data: "UserData",
        case: "CaseFolder | None" = None,
    ) -> "Run":
        """Stores a run without taking any step, for a bench that drives many at once."""
        from tarmac.runs.references import open_with_case, open_with_references
        from workers.outages import OutageRetry

        def store() -> "Run":
            if case:
                return open_with_case(self.home.runner, scenario, settings, facts, run_id, case, user_data.references)
            return open_with_references(self.home.runner, scenario, settings, facts, run_id, user_data)

        return OutageRetry(self._say, FIRST_WAIT_SECONDS).retry(store)

    def _find(self, run_id: str, wait_seconds: float = FIRST_WAIT_SECONDS) -> "Run":
        from workers.outages import OutageRetry

        if not self.home.has_store:
            raise BadInput(f"There is no run {run_id!r}, nor any other, in {self.home.path}. Check TARMAC_HOME.")
        return OutageRetry(self._say, wait_seconds).retry(lambda: self.home.store.run(run_id))

    def _has(self, run_id: str) -> bool:
        from society.runtime.store import NoSuchRun

        with suppress(NoSuchRun):
            return self.home.has_store and bool(self._find(run_id))
        return False

    def _own(self, run_id: str) -> "Run":
        """A run that this installation can sign for. No key is made: a new one could not be the run's."""
        run = self._find(run_id)
        if not self.home.has_key or run.key != self.home.keys.public:
            raise BadInput(f"Run {run.id} is signed with another key. Set TARMAC_SIGNING_KEY_FILE to that one.")
        return run

    def _requests(self, run_id: str, sent: Sent) -> "Requests":
        from tarmac.runs.requests import Requests

        return Requests(self.home, self._own(run_id), sent.get("by"), sent.get("reason", ""), self._say)

    def _change(self, run: "Run", request: "Request", sent: Change) -> RunResult:
        from tarmac.runs.answering import dry_run, naming_bookings, with_changes

        with naming_bookings(self.home, run):
            if sent.get("dry_run"):
                return dry_run(self.home, run, request)
            request = as_sent_before(self.home, run, request)
            return with_changes(self.home, run, request, self._send(run, sent.get("out"), request))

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
        options: Mapping[str, Any] | None = None,
        time_limit: float | None = None,
    ) -> RunResult:
        folder = self._out(run, out)
        engine = checked_engine(self._engine or run.options.get("engine", "auto"), self.home)
        dispatch = Dispatch(self.home, engine, self._with_worker, self._say, folder, options or {}, time_limit)
        return dispatch.send(run, request, None)


def _typed(time: Time) -> str:
    return time.isoformat() if isinstance(time, datetime) else time or ""


def _wording(template: Folder | None, columns: Sequence[str]) -> dict[str, str]:
    """The run keeps the text, so that later commands need no file."""
    if template is None:
        return {}
    from tarmac.airline.notice_template import read_template

    return {"notice_template": read_template(Path(template), columns)}


def spending_options(run: "Run", spending: Mapping[str, Any] | None) -> dict[str, Any]:
    """What is not given stays as the run has it."""
    return {OPTION: {**run.options.get(OPTION, {}), **(spending or {})}}
