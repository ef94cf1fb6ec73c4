"""Who has taken each exception, their notes, and what is done.

Notes hold names, so they stay in the store and never enter the log. Each act is one numbered attachment of the run,
which a backup keeps. The first to store a number has it, so of two agents who take one exception only one succeeds.
"""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Literal

import msgspec
from msgspec import Struct

from society.runtime.store import Store
from tarmac.runs.backup import WORK
from tarmac.runs.desk.actions import Once
from tarmac.runs.desk.staleness import Conflict

Verb = Literal["take", "release", "note", "done", "reopen"]
State = Literal["open", "taken", "done"]
STATE_AFTER: dict[Verb, State] = {"take": "taken", "release": "open", "done": "done", "reopen": "open"}
READ_AT_A_TIME = 200


@dataclass(frozen=True)
class Note:
    by: str
    at: str
    text: str


@dataclass(frozen=True)
class WorkItem:
    id: str
    state: State = "open"
    by: str = ""  # Who gave it that state,
    at: str = ""  # and when.
    notes: list[Note] = field(default_factory=list)


class _Act(Struct, frozen=True, omit_defaults=True):
    exception: str
    verb: Verb
    by: str
    text: str
    at: str = ""
    entries: int = 0  # The length of the log then.
    once: Once | None = None
    remarks: tuple[str, ...] = ()  # Of a `remark` that is done: what it then said.


class Work:
    def __init__(self, store: Store, run_id: str) -> None:
        self._store, self._run_id, self._lock = store, run_id, threading.RLock()
        self._forget()

    def _forget(self) -> None:
        self._count, self._last = 0, b""
        self._items: dict[str, WorkItem] = {}
        self._done: dict[str, _Act] = {}
        self._answers: dict[str, tuple[str, WorkItem]] = {}  # By idempotency key.

    def count(self) -> int:
        """Of the acts so far, by any process."""
        with self._lock:
            most = 1  # It is asked often, and mostly there are none.
            while True:
                names = [f"{WORK}{self._count + ahead}" for ahead in range(most + 1)]
                most = min(4 * most, READ_AT_A_TIME)
                found = self._store.records(self._run_id).get(names)
                if found.pop(names[0], b"") != self._last:  # The database has been restored from a backup.
                    self._forget()
                    continue
                if not found:
                    return self._count
                for name in names[1 : len(found) + 1]:
                    self._absorb(found[name])

    def items(self) -> tuple[int, dict[str, WorkItem]]:
        """Those that anybody has touched, with the count of acts that they come from."""
        with self._lock:
            return self.count(), dict(self._items)

    def act(
        self, exception: str, verb: Verb, by: str, text: str, once: Once | None, *, force: bool, remarks: Iterable[str]
    ) -> WorkItem:
        def is_due() -> bool:
            if once and once.key in self._answers:
                once.check(self._answers[once.key][0])
                return False
            item = self._items.get(exception, WorkItem(exception))
            if verb != "note" and not force:
                if item.state == "taken" and item.by != by:
                    raise Conflict(f"{item.by} has taken this exception. Ask them, or take it over.")
                if item.state == "done" and verb != "reopen" and (verb, by) != ("done", item.by):
                    raise Conflict(f"{item.by} has marked this exception done. Reopen it first.")
            return True

        with self._lock:
            self._append(_Act(exception, verb, by, text, once=once, remarks=tuple(remarks)), is_due)
            return self._answers[once.key][1] if once else self._items[exception]

    def reopen_changed(self, moves: Mapping[tuple[str, str], int], remarks_of: Callable[[str], set[str]]) -> None:
        """What was done for one journey or remark may not do for the next. `moves` has each trip's last log entry."""

        def has_changed(exception: str) -> bool:
            *_, trip, booking = exception.split("|", 4)
            if (done := self._done.get(exception)) is None:
                return False
            return done.entries <= moves.get((booking, trip), -1) or not remarks_of(exception) <= set(done.remarks)

        with self._lock:
            self.count()
            for exception in list(filter(has_changed, self._done)):
                why = "Open again, since its trip has changed."
                self._append(_Act(exception, "reopen", "Tarmac", why), partial(has_changed, exception))

    def _append(self, act: _Act, is_due: Callable[[], bool]) -> None:
        while True:
            name = f"{WORK}{self.count() + 1}"
            if not is_due():
                return None
            now, entries = datetime.now().astimezone().isoformat(), self._store.run(self._run_id).head.length
            stored = msgspec.json.encode(msgspec.structs.replace(act, at=now, entries=entries))
            self._store.attach(self._run_id, name, stored)
            if self._store.records(self._run_id).get([name]).get(name) == stored:
                return self._absorb(stored)

    def _absorb(self, stored: bytes) -> None:
        act = msgspec.json.decode(stored, type=_Act)
        item = self._items.get(act.exception, WorkItem(act.exception))
        at = datetime.fromisoformat(act.at).isoformat(timespec="seconds")
        if act.text:
            item = replace(item, notes=[*item.notes, Note(act.by, at, act.text)])
        if act.verb != "note":
            item = replace(item, state=STATE_AFTER[act.verb], by=act.by, at=at)
            self._done.pop(act.exception, None)
        if act.verb == "done":
            self._done[act.exception] = act
        if act.once:
            self._answers[act.once.key] = act.once.content, item
        self._items[act.exception], self._count, self._last = item, self._count + 1, stored
