"""A run as a desk's server holds it: its state in memory, its engine up, and its outputs following each change."""

import gc
import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Self

import msgspec

from scenarios.airline.results.plan import Plan, plan_of
from scenarios.airline.scenario import Airline
from scenarios.airline.updates.stored_case import StoredCase
from society.errors import BadInput, RunFailed, SocietyError
from society.runtime.database import complaint
from society.runtime.store import Run
from tarmac.outputs.folder import check_writable, write_folder
from tarmac.outputs.presenter import UserData
from tarmac.runs.checks import checked_engine
from tarmac.runs.desk.actions import Answer, Once, OneAction, Status, status_of
from tarmac.runs.desk.edition import Edition
from tarmac.runs.desk.lookups import Directory
from tarmac.runs.desk.staleness import version_of
from tarmac.runs.desk.turns import Turns
from tarmac.runs.desk.warm_engine import WarmEngine
from tarmac.runs.desk.work import Work
from tarmac.runs.publishing import publish, user_data_of
from tarmac.runs.remarks import with_proposals
from tarmac.runs.results import RunEvent, RunResult
from tarmac.runs.service import Folder, RunService
from workers.engine import EngineName

LOOK_SECONDS = 0.2
OVERDUE_SECONDS = 20  # The files follow in a lull, or after so long without one.
RETRY_SECONDS = 5
SLOW_SECONDS = 3  # After a great many changes, even a small run's files take long.
SMALL = 2000  # Trips. Such a run's files are so quickly written that an action waits for them, unless others wait too.


@dataclass(frozen=True)
class State:
    version: str  # Of the plan, when it last rested.
    status: Status
    work: int  # It changes when anyone takes, notes or finishes an exception.
    queued: int  # Requests that wait behind a ruling.
    entries: int  # The length of the log, which grows while the desks are at work.
    trouble: str | None  # Why the run, or its files, are not moving.


def in_words(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'The system'}: {error.strerror or error}."
    return str(error) if isinstance(error, SocietyError) else complaint(error)


def _as_written(result: RunResult, run: Run) -> RunResult | None:
    """With the timings of the command that has written these outputs, if one has. It writes the summary last."""
    with suppress(KeyError, OSError, ValueError, TypeError):
        content = Path(run.options["out"], "summary.json").read_bytes()
        theirs, ours = (json.loads(each) | {"seconds": None} for each in (content, result.files["summary.json"]))
        if theirs == ours:
            return replace(result, summary=json.loads(content), files=result.files | {"summary.json": content})
    return None


class LiveRun:
    """A context manager, for any number of threads. Commands and other servers may change the run meanwhile."""

    def __init__(
        self,
        run_id: str,
        home: Folder | None = None,
        *,
        engine: EngineName | None = None,
        with_worker: bool = True,
        say: Callable[[str], None] = lambda line: None,
    ) -> None:
        service = RunService(home, on_progress=say)
        run = service._own(run_id)
        if run.scenario != Airline.name:
            raise BadInput(f"Run {run.id} is not an airline's, so it has no desk. `tarmac runs` lists the others.")
        if out := run.options.get("out"):
            check_writable(Path(out))
        self.id, self.service, self.home, self._say = run.id, service, service.home, say
        self.work = Work(self.home.store, run.id)
        self.state = State(version_of(run), status_of(run), 0, 0, run.head.length, None)
        chosen = checked_engine(engine or run.options.get("engine", "auto"), self.home)
        self._engine, self._turns = WarmEngine(self.home, run.id, chosen, with_worker, say), Turns()
        self._changed, self._is_over = threading.Condition(), threading.Event()
        self._looking, self._editing, self._writing = threading.Lock(), threading.Lock(), threading.Lock()
        self._edition: Edition | None = None
        self._exceptions: set[str] = set()
        self._written, self._trouble = "", ""
        self._changed_at = self._written_at = self._edited_at = time.monotonic()
        self._editing_takes = 0.0
        self._user_data: tuple[str, UserData | None] = ("", None)
        self._events_once, self._following = lru_cache(64)(self._events), threading.Lock()

    def __enter__(self) -> Self:
        """It first finishes whatever a crash has left unfinished."""
        with ExitStack() as stack:
            stack.enter_context(self._engine.running())
            if not self.home.store.is_at_rest(self.home.store.run(self.id)):
                self._engine.take_in()
            self.edition().warm_up()
            self.write_outputs()
            stack.callback(self.write_outputs)
            for task in (self._watch, self._keep_outputs):
                (thread := threading.Thread(target=task, name=task.__name__, daemon=True)).start()
                stack.callback(thread.join)
            stack.callback(self.end_streams)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def act(self, action: Callable[[RunService, str], RunResult], version: str | None, once: Once | None) -> Answer:
        """It returns only once the action is stored, and the run has come to rest after it."""
        with self._turns.take():
            if self._is_over.is_set():
                raise RunFailed("The server is stopping, and has not taken this. Send it again once it is back.")
            try:
                answer = OneAction(self.home, self._engine, self.id, version, once).take(action)
            finally:
                self.look()
        is_small = (
            self._edition and self._edition.result.summary["trips"] <= SMALL and self._editing_takes < SLOW_SECONDS
        )
        if answer.status == "closed" or (is_small and self._turns.is_idle):
            self.write_outputs()
        return answer

    @contextmanager
    def plan(self) -> Iterator[tuple[Run, Plan]]:
        """At rest. It holds up everyone else, so be quick."""
        with self._turns.take(is_read=True):
            while True:
                rested = self._engine.rested()
                with self.home.runner.inspect(self.id) as (run, procedure):
                    if run.steps == rested.steps:
                        yield rested, plan_of(procedure)
                        return

    def user_data(self, run: Run, plan: Plan | None = None) -> UserData:
        """With the run's plan, it has what remarks propose too."""
        version, known = self._user_data
        if known is None or version != version_of(run):
            known = user_data_of(self.home, self.id, known, self._say)
            known = replace(known, proposals=None)
        if plan and known.proposals is None:
            known = with_proposals(self.home, plan, known)
        self._user_data = version_of(run), known
        return replace(known, notice_template=run.options.get("notice_template"))

    def has_exception(self, exception: str) -> bool:
        """Or had it lately. To ask only the newest edition would make an agent wait for one."""
        if exception not in self._exceptions:
            self._exceptions = set(self.edition().ids)
        return exception in self._exceptions

    def decided(self) -> set[str]:
        """The rulings that have a verdict, and wait for the others of their round."""
        verdicts = (each for each in self.home.store.inbox(self.id) if each.kind in ("approve", "reject"))
        return {msgspec.json.decode(each.payload, type=str) for each in verdicts}

    def edition(self) -> Edition:
        """At least as new as the plan is now."""
        asked, wanted = time.monotonic(), self.look().version
        if (edition := self._edition) and edition.version == wanted:
            return edition
        with self._editing:
            if (edition := self._edition) and (edition.version == wanted or edition.began > asked):
                return edition
            # However many ask, most of the time goes to actions.
            while not self._turns.is_idle and time.monotonic() < self._edited_at + 2 * self._editing_takes:
                time.sleep(LOOK_SECONDS / 4)
            with self._turns.take(is_read=True):
                edition = self._edit()
            self.work.reopen_changed(edition.moves(), edition.remarks_of)
            self._edition = edition
            if gc.get_freeze_count():  # Then it is quick. A few small cycles would keep each old plan in memory.
                gc.collect()
        self.look()
        return edition

    def _edit(self) -> Edition:
        while True:
            began, (run, history) = time.monotonic(), self._engine.with_history()
            user_data = self.user_data(run)
            if result := publish(self.home, run, history, user_data, None, time.time(), self._say):
                self._edited_at = time.monotonic()
                self._editing_takes = self._edited_at - began
                if written := _as_written(result, run):
                    result, self._written = written, version_of(run)
                directory = partial(self._directory, user_data)
                return Edition(version_of(run), began, result, user_data.columns, directory, self._edition)

    def _directory(self, user_data: UserData) -> Directory:
        return Directory(StoredCase(self.home.store.records(self.id)), user_data)

    def write_outputs(self) -> None:
        """Trouble with the files is told, and never fails an action, which is stored already."""
        store = self.home.store
        with self._writing:
            try:
                edition = self.edition()
                if edition.version != self._written and (out := store.run(self.id).options.get("out")):

                    def is_outdated() -> bool:
                        return version_of(store.run(self.id)) != edition.version

                    if not write_folder(Path(out), edition.result.files, self._say, is_outdated=is_outdated):
                        return
                self._written, self._written_at, self._trouble = edition.version, time.monotonic(), ""
            except Exception as error:
                if (trouble := f"The output files are behind the plan. {in_words(error)}") != self._trouble:
                    self._say(trouble)
                self._trouble = trouble

    def look(self) -> State:
        """Reads where the run stands, and tells those who wait for a change."""
        store = self.home.store
        with self._looking:
            run, state = store.run(self.id), self.state
            trouble = run.stop.reason if run.stop and run.stop.kind != "waiting" else self._trouble
            state = replace(state, work=self.work.count(), entries=run.head.length, trouble=trouble or None)
            if store.is_at_rest(run):
                queued = len(run.stop.seen) if run.stop else 0
                state = replace(state, version=version_of(run), status=status_of(run), queued=queued)
            self._tell(state)
        return state

    def next_state(self, known: State | None, seconds: float) -> State | None:
        """The first that differs, or the same after so long. None once the server is stopping."""
        with self._changed:
            self._changed.wait_for(lambda: self.state != known or self._is_over.is_set(), seconds)
            return None if self._is_over.is_set() else self.state

    def events(self, start: int, state: State) -> list[RunEvent]:
        """From that entry up to that state. Every stream asks for the same ones, which are read once."""
        with self._following:
            return self._events_once(start, state.entries, state.version)

    def _events(self, start: int, end: int, version: str) -> list[RunEvent]:
        """`version` keeps those from before a restore apart."""
        return [each for each in self.service.follow(self.id, since=start, wait=False) if each.hash and each.seq < end]

    def _tell(self, state: State) -> None:
        with self._changed:
            if state.version != self.state.version:
                self._changed_at = time.monotonic()
            if state != self.state:
                self.state = state
                self._changed.notify_all()

    def end_streams(self) -> None:
        with self._changed:
            self._is_over.set()
            self._changed.notify_all()

    def _watch(self) -> None:
        while not self._is_over.wait(LOOK_SECONDS):
            try:
                self.look()
            except Exception as error:
                self._tell(replace(self.state, trouble=in_words(error)))

    def _keep_outputs(self) -> None:
        while not self._is_over.wait(RETRY_SECONDS if self._trouble else LOOK_SECONDS):
            now = time.monotonic()
            is_lull = self._turns.is_idle and now > self._changed_at + 2 * self._editing_takes
            if self.state.version == self._written:
                self._written_at = now
                self._finish_for_the_dead(is_lull)
            elif is_lull or now > self._written_at + OVERDUE_SECONDS:
                self.write_outputs()

    def _finish_for_the_dead(self, is_lull: bool) -> None:
        """A command that was killed leaves its change stored, and the run unfinished."""
        try:
            if is_lull and not self.home.store.is_at_rest(self.home.store.run(self.id)):
                with self._turns.take():
                    self._engine.rested()
        except Exception:  # `look` tells of it.
            self._is_over.wait(RETRY_SECONDS)
