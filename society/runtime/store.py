"""Runs in a database: their logs, their steps' results, and what waits to enter them."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct
from sqlalchemy import URL, Connection, Row, Select, func, select

from society.errors import BadInput, RunFailed
from society.ledger.claims import Claim, Referral
from society.log.chain import Entry, Head, hash_entry
from society.log.opening import FORMAT, Opening
from society.receipts import Receipt, Step
from society.runtime.claim_ledger import ClaimLedger
from society.runtime.database import attachments, connect, damaged, entries, flush, inbox, insert_new, runs, steps
from society.scenario.procedure import UNREADABLE, Request
from society.scenario.records import Records

NAMES_IN_A_QUERY = 5000


T = TypeVar("T")
LONGEST_CLOSE = 1_000_000  # In bytes.


class NoSuchRun(BadInput):
    pass


class Damaged(RunFailed):
    pass


class Stop(Struct, frozen=True):
    """Why a run is not moving."""

    kind: Literal["waiting", "paused", "failed"]
    reason: str
    drafts: dict[str, tuple[Referral, ...]] = {}  # The rulings that wait for a verdict.
    seen: tuple[str, ...] = ()  # The requests that were in the inbox when the run stopped.


@dataclass(frozen=True)
class Run:
    id: str
    scenario: str
    format: int  # Of its opening entry.
    key: str
    opening: str
    first_step: Step
    head: Head
    steps: int
    next_step: Step | None
    stop: Stop | None
    options: Mapping[str, Any]  # Settings that cannot change the outcome, so a rerun may change them.
    started: float
    updated: float


@dataclass(frozen=True)
class Finished:
    """Everything that one step stores."""

    receipt: Receipt
    entries: Sequence[Entry]
    handover: bytes
    progress: str | None
    seconds: float
    answered: Mapping[str, str | None]
    revoked: Sequence[Claim]
    granted: Sequence[Claim]
    capacity: Mapping[str, int]
    records: Mapping[str, bytes] = field(default_factory=dict)


_RUN_COLUMNS = [column for column in runs.c if column is not runs.c.handover]


def _json(value: object) -> str | None:
    return None if value is None else msgspec.json.encode(value).decode()


def _decode(stored: str | bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(stored, type=shape)
    except (ValueError, TypeError):
        raise Damaged(damaged(f"a stored {shape.__name__.lower()} cannot be read")) from None


def _storable(text: str) -> str:
    """Postgres takes no NUL, and neither database a lone surrogate."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def _request(request_id: str, stored: bytes) -> Request:
    try:
        return msgspec.structs.replace(msgspec.json.decode(stored, type=Request), id=request_id)
    except (ValueError, TypeError, RecursionError):
        return Request(request_id, UNREADABLE, "someone")


def _last_request(run_id: str) -> Select[Any]:
    return select(func.coalesce(func.max(inbox.c.number), 0)).where(inbox.c.run == run_id)


def _run(row: Row[Any]) -> Run:
    return Run(
        id=row.id,
        scenario=row.scenario,
        format=row.format,
        key=row.key,
        opening=row.opening,
        first_step=_decode(row.first_step, Step),
        head=Head(row.length, row.head),
        steps=row.steps,
        next_step=row.next_step and _decode(row.next_step, Step),
        stop=row.stop and _decode(row.stop, Stop),
        options=_decode(row.options, dict[str, Any]),
        started=row.started,
        updated=row.updated,
    )


def _put_records(connection: Connection, run_id: str, records: Mapping[str, bytes]) -> None:
    for names in _in_batches(records):
        connection.execute(attachments.delete().where(attachments.c.run == run_id, attachments.c.name.in_(names)))
        connection.execute(attachments.insert(), [{"run": run_id, "name": n, "content": records[n]} for n in names])


def _in_batches(names: Collection[str]) -> list[list[str]]:
    listed = list(names)
    return [listed[start : start + NAMES_IN_A_QUERY] for start in range(0, len(listed), NAMES_IN_A_QUERY)]


class Store:
    def __init__(self, url: str | URL = "sqlite://") -> None:
        self.engine, self.id = connect(url)

    def flush(self) -> None:
        """Leaves a SQLite database whole in its one file, as far as other processes allow. It stays usable."""
        flush(self.engine)

    def is_sound(self) -> bool:
        """Reads all of a SQLite file. Postgres checks each page as it reads it."""
        with self.engine.connect() as connection:
            return self.engine.name != "sqlite" or connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"

    def create(
        self,
        opening: Opening,
        entry: Entry,
        first_step: Step,
        records: Mapping[str, bytes] = {},
        options: Mapping[str, Any] = {},
    ) -> None:
        """Adds the run, unless there is one of its id."""
        now, step = time.time(), _json(first_step)
        row = {"id": opening.run, "scenario": opening.scenario, "key": opening.key, "opening": entry.hash}
        position = {"first_step": step, "next_step": step, "length": 1, "head": entry.hash, "steps": 0}
        rest = {"format": opening.format, "options": _json(options), "started": now, "updated": now, "handover": b""}
        with self.engine.begin() as connection:
            if connection.scalar(insert_new(connection, runs).values(row | position | rest).returning(runs.c.id)):
                connection.execute(entries.insert().values(run=opening.run, seq=0, line=entry.line()))
                _put_records(connection, opening.run, records)

    def _read(self, query: Select[*tuple[Any, ...]]) -> Sequence[Row[*tuple[Any, ...]]]:
        with self.engine.connect() as connection:
            return connection.execute(query).all()

    def runs(self) -> list[Run]:
        return [_run(row) for row in self._read(select(*_RUN_COLUMNS).order_by(runs.c.started))]

    def older_openings(self, scenario: str) -> dict[int, set[str]]:
        """The hash of the first entry of each run that an earlier release began, by format."""
        rows = self._read(
            select(runs.c.format, runs.c.opening).where(runs.c.scenario == scenario, runs.c.format < FORMAT)
        )
        return {old: {row.opening for row in rows if row.format == old} for old in {row.format for row in rows}}

    def run(self, run_id: str) -> Run:
        for row in self._read(select(*_RUN_COLUMNS).where(runs.c.id == _storable(run_id))):
            return _run(row)
        raise NoSuchRun(f"There is no run {run_id!r} in this store. `tarmac runs` lists them.")

    def set_options(self, run_id: str, options: Mapping[str, Any], *, is_restart: bool = False) -> None:
        """Merges them in. A restart also forgets why the run stopped, since someone is about to drive it."""
        with self.engine.begin() as connection:
            self._merge_options(connection, run_id, options, is_restart)

    def _merge_options(
        self, connection: Connection, run_id: str, options: Mapping[str, Any], is_restart: bool = False
    ) -> None:
        update = runs.update().where(runs.c.id == run_id)
        locking = update.values(stop=None if is_restart else runs.c.stop).returning(runs.c.options)
        merged = _decode(connection.execute(locking).scalar_one(), dict[str, Any]) | dict(options)
        connection.execute(update.values(options=_json(merged)))

    def handover(self, run_id: str) -> bytes:
        return bytes(self._read(select(runs.c.handover).where(runs.c.id == run_id))[0].handover)

    def opening(self, run_id: str) -> Opening:
        return self.entries(run_id, 0, 1)[0].read(Opening)

    def entries(self, run_id: str, start: int, end: int) -> list[Entry]:
        found = [_decode(line, Entry) for line in self.lines(run_id, start, end)]
        if len(found) < end - start or any(e.hash != hash_entry(e.seq, e.kind, e.body, e.prev) for e in found):
            raise Damaged(damaged(f"the log of run {run_id} is not as it was stored"))
        return found

    def has_passed(self, run: Run, head: Head) -> bool:
        """Whether the run's log once ended at `head`, and has gone on from there."""
        following = self.entries(run.id, head.length, head.length + 1) if head.length < run.head.length else []
        return any(entry.prev == head.hash for entry in following)

    def lines(self, run_id: str, start: int, end: int) -> Sequence[bytes]:
        query = select(entries.c.line).where(entries.c.run == run_id, entries.c.seq >= start, entries.c.seq < end)
        return [row.line for row in self._read(query.order_by(entries.c.seq))]

    def receipt(self, step: Step) -> Receipt | None:
        key = steps.c.run == step.run, steps.c.round == step.round, steps.c.name == step.name
        stored = self._read(select(steps.c.receipt).where(*key))
        return _decode(stored[0].receipt, Receipt) if stored else None

    def progress(self, run_id: str, after: int) -> list[tuple[int, str]]:
        """What the steps after the `after`th had to say, each with its number."""
        said = steps.c.run == run_id, steps.c.number > after, steps.c.progress.is_not(None)
        rows = self._read(select(steps.c.number, steps.c.progress).where(*said).order_by(steps.c.number))
        return [(number, line) for number, line in rows]

    def progress_by_step(self, run_id: str, after: int) -> list[tuple[int, Receipt, str]]:
        """The same, with each step's receipt."""
        said = steps.c.run == run_id, steps.c.number > after, steps.c.progress.is_not(None)
        query = select(steps.c.number, steps.c.receipt, steps.c.progress).where(*said).order_by(steps.c.number)
        return [(number, msgspec.json.decode(done, type=Receipt), line) for number, done, line in self._read(query)]

    def step_seconds(self, run_id: str) -> dict[str, float]:
        query = select(steps.c.name, func.sum(steps.c.seconds)).where(steps.c.run == run_id).group_by(steps.c.name)
        return {name: round(seconds, 3) for name, seconds in self._read(query)}

    def commit(self, run: Run, finished: Finished) -> bool:
        """Stores a step whole. Stores nothing, and returns False, if the run has moved since `run` was read."""
        receipt = finished.receipt
        advance = runs.update().where(runs.c.id == run.id, runs.c.steps == run.steps, runs.c.head == run.head.hash)
        position = {"length": receipt.length, "head": receipt.head, "next_step": _json(receipt.next)}
        rest = {"steps": run.steps + 1, "stop": None, "updated": time.time(), "handover": finished.handover}
        with self.engine.begin() as connection:
            # The run's row is always locked first, so racing workers queue here and all but one turn back.
            if not connection.execute(advance.values(position | rest)).rowcount:
                return False
            key = {"run": run.id, "round": receipt.step.round, "name": receipt.step.name, "number": run.steps + 1}
            result = {"receipt": _json(receipt), "progress": finished.progress, "seconds": finished.seconds}
            connection.execute(steps.insert(), key | result)
            if finished.entries:
                lines = [{"run": run.id, "seq": entry.seq, "line": entry.line()} for entry in finished.entries]
                connection.execute(entries.insert(), lines)
            ClaimLedger(self.engine, run.id).record(connection, finished.revoked, finished.granted, finished.capacity)
            self._answer(connection, run.id, finished.answered)
            _put_records(connection, run.id, finished.records)
        return True

    def halt(self, run: Run, stop: Stop, answered: Mapping[str, str | None] | None = None) -> None:
        """Notes why the run has stopped, unless it has moved on meanwhile."""
        with self.engine.begin() as connection:
            note = runs.update().where(runs.c.id == run.id, runs.c.steps == run.steps).values(stop=_json(stop))
            if connection.execute(note).rowcount:
                self._answer(connection, run.id, answered or {})

    def last_request(self, run_id: str) -> int:
        """A number that changes whenever a request joins the run's queue."""
        return int(self._read(_last_request(run_id))[0][0])

    def submit(
        self, run_id: str, request: Request, options: Mapping[str, Any] | None = None, *, behind: int | None = None
    ) -> bool:
        """Queues a request once, and merges options in. One that was refused may be sent again.

        Stores nothing, and returns False, if `behind` is no longer what `last_request` gives.
        """
        same = inbox.c.run == run_id, inbox.c.id == request.id
        row = {"run": run_id, "id": request.id, "state": "waiting", "request": msgspec.json.encode(request)}
        with self.engine.connect() as connection:
            self._merge_options(connection, run_id, options or {})  # Which locks the run's row.
            if behind is not None and connection.scalar(_last_request(run_id)) != behind:
                return False
            connection.execute(inbox.delete().where(*same, inbox.c.state == "refused"))
            connection.execute(insert_new(connection, inbox), row)
            connection.commit()
        return True

    def inbox(self, run_id: str) -> list[Request]:
        query = select(inbox.c.id, inbox.c.request).where(inbox.c.run == run_id, inbox.c.state == "waiting")
        return [_request(*row) for row in self._read(query.order_by(inbox.c.number))]

    def is_closing(self, run_id: str) -> bool:
        """Whether a `close` is queued. It reads no snapshot that is queued too, since it is asked often."""
        short = inbox.c.run == run_id, inbox.c.state == "waiting", func.length(inbox.c.request) < LONGEST_CLOSE
        return any(
            _request(*row).kind == "close" for row in self._read(select(inbox.c.id, inbox.c.request).where(*short))
        )

    def is_at_rest(self, run: Run) -> bool:
        """Whether the run is closed, or waits for a person with nothing new in its inbox."""
        if run.next_step is None or run.stop is None or run.stop.kind != "waiting":
            return run.next_step is None
        news = inbox.c.run == run.id, inbox.c.state == "waiting", inbox.c.id.not_in(run.stop.seen)
        return not self._read(select(inbox.c.id).where(*news).limit(1)) and self.run(run.id).steps == run.steps

    def fate(self, run_id: str, request_id: str) -> tuple[str | None, str | None]:
        """A request's state (waiting, taken, refused, or None if it was never sent), and why it was refused."""
        query = select(inbox.c.state, inbox.c.refusal).where(inbox.c.run == run_id, inbox.c.id == request_id)
        return next(((row.state, row.refusal) for row in self._read(query)), (None, None))

    def refusals(self, run_id: str) -> dict[str, str]:
        """Why each refused request was, by its id, oldest first."""
        query = select(inbox.c.id, inbox.c.refusal).where(inbox.c.run == run_id, inbox.c.state == "refused")
        return {row.id: row.refusal for row in self._read(query.order_by(inbox.c.number))}

    def _answer(self, connection: Connection, run_id: str, answered: Mapping[str, str | None]) -> None:
        for request_id, refusal in answered.items():
            # A request may hold a whole snapshot. The log has what came of it.
            why = refusal and _storable(refusal)
            values = {"state": "taken" if why is None else "refused", "refusal": why, "request": b""}
            connection.execute(inbox.update().where(inbox.c.run == run_id, inbox.c.id == request_id).values(values))

    def records(self, run_id: str) -> Records:
        """Reads each when it is asked for. Changes to the result are not stored."""
        return Records(partial(self._read_records, run_id))

    def _read_records(self, run_id: str, names: Collection[str]) -> dict[str, bytes]:
        query = select(attachments.c.name, attachments.c.content).where(attachments.c.run == run_id)
        rows = (row for batch in _in_batches(names) for row in self._read(query.where(attachments.c.name.in_(batch))))
        return {name: bytes(content) for name, content in rows}

    def put_records(self, run: Run, records: Mapping[str, bytes]) -> None:
        """Outside any step. Stores nothing if the run has moved since `run` was read."""
        with self.engine.begin() as connection:
            lock = runs.update().where(runs.c.id == run.id, runs.c.steps == run.steps).values(steps=run.steps)
            if connection.execute(lock).rowcount:
                _put_records(connection, run.id, records)

    def attach(self, run_id: str, name: str, content: bytes) -> None:
        """Keeps something with the run that is no part of its log. The first content under a name stays."""
        with self.engine.begin() as connection:
            connection.execute(insert_new(connection, attachments), {"run": run_id, "name": name, "content": content})

    def attachments(self, run_id: str, prefix: str) -> dict[str, bytes]:
        named = attachments.c.run == run_id, attachments.c.name.startswith(prefix, autoescape=True)
        rows = self._read(select(attachments.c.name, attachments.c.content).where(*named))
        return {name: bytes(content) for name, content in sorted(rows)}
