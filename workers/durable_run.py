"""Starting a run's workflow, following it until it comes to rest, and collecting its history."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from temporalio.client import Client, WorkflowExecutionStatus, WorkflowFailureError, WorkflowHandle
from temporalio.common import WorkflowIDConflictPolicy, WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError

from activities.history import KEPT, HistoryKeeper
from society.errors import RunFailed
from society.receipts import Segment
from society.runtime.store import Run, Store
from workers.connection import task_queue, workflow_id
from workers.history import continues
from workers.outages import OutageRetry
from workers.workflow_status import RPC_TIMEOUT, follow, is_asleep, retry_outages, trouble
from workflows.negotiation import TASK_TIMEOUT, NegotiationWorkflow, Start


class DurableRun:
    def __init__(self, client: Client, store: Store, run: Run) -> None:
        self._client, self._store, self._run = client, store, run
        self.handle: WorkflowHandle[Any, Any] = client.get_workflow_handle(workflow_id(store, run.id))

    async def start(self, start: Start | None = None) -> None:
        """Starts the workflow, or wakes the one that is open. One that failed is replaced."""
        with suppress(WorkflowAlreadyStartedError):
            await self._client.start_workflow(
                NegotiationWorkflow.run,
                start or Start(self._run.first_step),
                id=self.handle.id,
                task_queue=task_queue(self._store, self._run.key),
                task_timeout=TASK_TIMEOUT,
                id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                id_reuse_policy=WorkflowIDReusePolicy.ALLOW_DUPLICATE_FAILED_ONLY,
                start_signal="nudge",
                rpc_timeout=RPC_TIMEOUT,
            )

    async def drive(self, outages: OutageRetry, on_step: Callable[[], None]) -> tuple[Run, list[bytes]]:
        """The run once it is closed or waits for a person, and its history up to that moment."""

        async def come_to_rest() -> tuple[Run, list[bytes]]:
            while True:
                await self.start()
                run = await self._follow(outages, on_step)
                history = await self.history()
                if (await asyncio.to_thread(self._store.run, run.id)).steps == run.steps:
                    return run, history

        return await retry_outages(come_to_rest, outages)

    async def _follow(self, outages: OutageRetry, on_step: Callable[[], None]) -> Run:
        run = self._run

        async def look() -> tuple[int, bool]:
            nonlocal run
            before, run = run, await asyncio.to_thread(self._store.run, run.id)
            if run.steps != before.steps:
                await asyncio.to_thread(on_step)
            # Only once the workflow sleeps has its history caught up with the store, and only then can a worker
            # leave without costing the next one a timeout.
            if run.stop and await is_asleep(self.handle):
                if await asyncio.to_thread(self._store.is_at_rest, run):
                    return run.steps, True
                await self.start()  # Whoever left the news in the inbox may have died before signalling.
            return run.steps, False

        try:
            await follow(self.handle, look, outages, lambda: trouble(self.handle))
        except WorkflowFailureError as failure:
            if run.stop and run.stop.kind != "waiting":
                raise RunFailed(run.stop.reason) from None
            raise RunFailed(f"The workflow ended early ({failure.cause.__cause__ or failure.cause}).") from None
        return run

    async def history(self) -> list[bytes]:
        """Every segment of the present workflow, oldest first."""
        keeper = HistoryKeeper(self._client, self._store)
        latest = await self.handle.describe(rpc_timeout=RPC_TIMEOUT)
        kept = await asyncio.to_thread(self._store.attachments, self._run.id, KEPT)
        segments: list[bytes] = []
        execution: str | None = latest.run_id
        while execution:
            is_open = not segments and latest.status == WorkflowExecutionStatus.RUNNING
            get = keeper.fetch if is_open else keeper.keep
            segments.append(kept.get(KEPT + execution) or await get(Segment(self._run.id, self.handle.id, execution)))
            execution = continues(segments[-1])
        return segments[::-1]
