"""An engine that stays up between changes: on Temporal, its server, its client and its worker."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from sqlalchemy.exc import SQLAlchemyError

from society.errors import RunFailed, SocietyError
from society.log.chain import Head
from society.runtime.store import Run
from tarmac.runs.driver import Driver
from workers.engine import Engine, running
from workers.home import Home

if TYPE_CHECKING:
    from temporalio.client import Client

LOOK_SECONDS = 0.015
STALLED_SECONDS = 3  # With no step for so long, whoever was driving the run may have died.
RECONNECT_SECONDS = 1


class WarmEngine:
    def __init__(self, home: Home, run_id: str, engine: Engine, with_worker: bool, say: Callable[[str], None]) -> None:
        self.name = engine.name
        self._home, self._run_id, self._engine, self._with_worker, self._say = home, run_id, engine, with_worker, say
        settings = home.store.opening(run_id).settings
        self.time_limit = None if settings.time_limit_ms is None else settings.time_limit_ms / 1000
        self._may_run_ahead = with_worker and not settings.models  # Temporal owns the retries of a model's calls.
        # Where the workflow is, or is on its way to. After a restore it is elsewhere, and must find that out first.
        self._followed: Head | None = None
        self._client: Client | None = None
        self._is_stopping = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        if self.name == "inline":
            yield
            return
        with running(self._engine):
            (worker := threading.Thread(target=self._work, name="worker", daemon=True)).start()
            try:
                yield
            finally:
                self._is_stopping.set()
                worker.join(RECONNECT_SECONDS)

    def take_in(self) -> Run:
        """Brings the run to rest after a request has joined its inbox."""
        store = self._home.store
        if (run := store.run(self._run_id)).stop and run.stop.kind != "waiting":
            store.set_options(self._run_id, {}, is_restart=True)
        elif self._client:
            if self._may_run_ahead and run.head == self._followed:
                self._run_ahead()
            if self._nudge():
                self._followed = (run := self.rested()).head
                return run
        return self._drive()[0]

    def _run_ahead(self) -> None:
        """A small change's steps take less time than Temporal does to hand them out, so this worker does not wait.

        The workflow then gets their stored receipts, as it would after a retry. It sees the rest through an outage.
        """
        with suppress(SQLAlchemyError):
            self._home.runner.finish(self._run_id)

    def rested(self) -> Run:
        """The run once it rests. It is left to whoever drives it, for as long as they get on."""
        store, steps, since = self._home.store, -1, 0.0
        while not store.is_at_rest(run := store.run(self._run_id)):
            if run.stop and run.stop.kind != "waiting":
                raise RunFailed(f"{run.stop.reason}\nOnce that is put right, go on with: tarmac resume {run.id}")
            if run.steps != steps:
                steps, since = run.steps, time.monotonic()
            elif time.monotonic() - since > STALLED_SECONDS:
                return self._drive()[0]
            time.sleep(LOOK_SECONDS)
        return run

    def with_history(self) -> tuple[Run, list[bytes]]:
        run = self.rested()
        return (run, []) if self.name == "inline" else self._drive()

    def _drive(self) -> tuple[Run, list[bytes]]:
        """As a command would, which also deals with outages, a failed workflow and a restored database."""

        def say(line: str) -> None:
            if line.startswith("Waiting"):
                self._say(line)

        run, history = Driver(self._home, self._engine, False, say).drive(self._home.store.run(self._run_id))
        self._followed = run.head
        return run, history

    def _nudge(self) -> bool:
        if self._client is None:
            return False
        from temporalio.service import RPCError

        from workers.durable_run import DurableRun

        with suppress(RPCError):
            asyncio.run(DurableRun(self._client, self._home.store, self._home.store.run(self._run_id)).start())
            return True
        return False

    def _work(self) -> None:
        from workers.worker import run_until_done, session

        async def until_stopped() -> None:
            async with session(self._engine, self._home, with_worker=self._with_worker) as self._client:
                while not self._is_stopping.is_set():
                    await asyncio.sleep(0.1)

        while not self._is_stopping.is_set():
            try:
                run_until_done(until_stopped())
            except SocietyError as error:
                self._client = None
                if not self._is_stopping.wait(RECONNECT_SECONDS):
                    self._say(f"Connecting to Temporal again: {error}")
