"""Starting a run's workflow, following it until it comes to rest, and collecting its history."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from temporalio.client import Client, WorkflowExecutionStatus as Status, WorkflowFailureError, WorkflowHandle
from temporalio.common import WorkflowIDConflictPolicy, WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from activities.history import KEPT, HistoryKeeper
from society.errors import RunFailed
from society.receipts import Segment
from society.runtime.store import Run, Store
from workers.connection import task_queue, workflow_id
from workers.history import last_finished, links_of
from workers.outages import OutageRetry
from workers.workflow_status import GATHER_SECONDS, RPC_TIMEOUT, follow, is_asleep, retry_outages, trouble
from workflows.negotiation import TASK_TIMEOUT, NegotiationWorkflow, Start

MOST_NEW_WORKFLOWS = 3
EVENTS_AT_REST = 60
LOOKS_FOR_SLEEP = 8


class DurableRun:
    def __init__(self, client: Client, store: Store, run: Run) -> None:
        self._client, self._store, self._run = client, store, run
        self.handle: WorkflowHandle[Any, Any] = client.get_workflow_handle(workflow_id(store, run.id))

    async def start(self, start: Start | None = None, *, is_anew: bool = False) -> None:
        """Starts the workflow, or wakes the one that is open. One that failed is replaced, and with `is_anew`, any."""
        conflict, reuse = WorkflowIDConflictPolicy, WorkflowIDReusePolicy
        with suppress(WorkflowAlreadyStartedError):
            await self._client.start_workflow(
                NegotiationWorkflow.run,
                start or Start(self._run.first_step, events_at_rest=EVENTS_AT_REST),
                id=self.handle.id,
                task_queue=task_queue(self._store, self._run.key),
                task_timeout=TASK_TIMEOUT,
                id_conflict_policy=conflict.TERMINATE_EXISTING if is_anew else conflict.USE_EXISTING,
                id_reuse_policy=reuse.ALLOW_DUPLICATE if is_anew else reuse.ALLOW_DUPLICATE_FAILED_ONLY,
                start_signal="nudge",
                rpc_timeout=RPC_TIMEOUT,
            )

    async def drive(self, outages: OutageRetry, on_step: Callable[[], None]) -> tuple[Run, list[bytes]]:
        """The run once it is closed or waits for a person, and its history up to that moment."""

        async def come_to_rest() -> tuple[Run, list[bytes]]:
            is_anew = False
            for _ in range(MOST_NEW_WORKFLOWS):
                while True:
                    await self.start(is_anew=is_anew)
                    run, failure = await self._follow(outages, on_step)
                    history = await self._history_unless_astray()
                    if is_anew := history is None:
                        break
                    if failure:
                        raise RunFailed(f"The workflow ended early ({failure}).")
                    if history and (await asyncio.to_thread(self._store.run, run.id)).steps == run.steps:
                        return run, history
            raise RunFailed("Temporal's history keeps getting ahead of the database. Do its workers use a copy of it?")

        return await retry_outages(come_to_rest, outages)

    async def _history_unless_astray(self) -> list[bytes] | None:
        """None if either the store or the server has gone back to an earlier state, so that the two disagree."""
        try:
            if (history := await self._history()) is None:
                return None
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
            return None
        last = last_finished(history)
        return history if last is None or last == await asyncio.to_thread(self._store.receipt, last.step) else None

    async def _follow(self, outages: OutageRetry, on_step: Callable[[], None]) -> tuple[Run, BaseException | None]:
        """The run, and what ended its workflow early if the store does not know."""
        run = self._run

        async def look() -> tuple[int, bool]:
            nonlocal run
            before, run = run, await asyncio.to_thread(self._store.run, run.id)
            if run.steps != before.steps:
                await asyncio.to_thread(on_step)
            # Only once the workflow sleeps has its history caught up with the store, and only then can a worker
            # leave without costing the next one a timeout.
            if run.stop and await self._falls_asleep():
                if await asyncio.to_thread(self._store.is_at_rest, run):
                    return run.steps, True
                await self.start()  # Whoever left the news in the inbox may have died before signalling.
            return run.steps, False

        try:
            await follow(self.handle, look, outages, lambda: trouble(self.handle))
        except WorkflowFailureError as failure:
            if run.stop and run.stop.kind != "waiting":
                raise RunFailed(run.stop.reason) from None
            return run, failure.cause.__cause__ or failure.cause
        return run, None

    async def _falls_asleep(self) -> bool:
        """It does within moments of its run stopping, which is sooner than its events are gathered."""
        for _ in range(LOOKS_FOR_SLEEP):
            if await is_asleep(self.handle):
                return True
            await asyncio.sleep(GATHER_SECONDS / 5)
        return False

    async def _history(self) -> list[bytes] | None:
        """Every segment of the present workflow, oldest first. None if the server has lost the end of a kept one."""
        keeper = HistoryKeeper(self._client, self._store)
        latest = await self.handle.describe(rpc_timeout=RPC_TIMEOUT)
        kept = await asyncio.to_thread(self._store.attachments, self._run.id, KEPT)
        segments: list[bytes] = []
        execution: str | None = latest.run_id
        following = None
        while execution:
            segment = Segment(self._run.id, self.handle.id, execution)
            is_open = not segments and latest.status in (Status.RUNNING, Status.CONTINUED_AS_NEW)
            segments.append(
                await keeper.fetch(segment) if is_open else kept.get(KEPT + execution) or await keeper.keep(segment)
            )
            links = links_of(segments[-1])
            if links.handed_to != following and not is_open:
                return None
            execution, following = links.continues, links.own
        return segments[::-1]
