"""Starting an ablation's workflow, and following it to its end."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from temporalio.client import Client, WorkflowExecutionStatus, WorkflowFailureError, WorkflowHandle
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from activities.ablation import LAST_SEGMENT, store_list
from activities.history import KEPT
from society.errors import RunFailed
from society.receipts import Listed
from society.runtime.store import Run, Store
from workers.connection import task_queue, workflow_id
from workers.durable_run import DurableRun
from workers.history import links_of
from workers.outages import OutageRetry
from workers.workflow_status import RPC_TIMEOUT, follow, retry_outages, trouble
from workflows.ablation import BATCHER, Ablation, AblationWorkflow
from workflows.negotiation import TASK_TIMEOUT


class DurableAblation:
    def __init__(
        self, client: Client, store: Store, runs: Sequence[Run], live: Collection[str], concurrency: int, batches: bool
    ) -> None:
        """`live` are the ids of the runs that ask a model."""
        self._client, self._store = client, store
        self._runs = {run.id: run for run in runs}
        self._queue = task_queue(store, runs[0].key)
        listed = [Listed(workflow_id(store, run.id), run.first_step, run.id in live) for run in self._runs.values()]
        listed.sort(key=lambda run: run.asks_a_model)  # So that they share as few batches as they can.
        self._ablation = Ablation(store_list(store, listed), concurrency, batches)
        self.handle: WorkflowHandle[Any, Any] = client.get_workflow_handle(workflow_id(store, self._ablation.id))

    async def start(self) -> bool:
        """False if an earlier command's workflow for these runs is still open."""
        try:
            await self._client.start_workflow(
                AblationWorkflow.run,
                self._ablation,
                id=self.handle.id,
                task_queue=self._queue,
                task_timeout=TASK_TIMEOUT,
                rpc_timeout=RPC_TIMEOUT,
            )
        except WorkflowAlreadyStartedError:
            return False
        return True

    async def drive(self, outages: OutageRetry, on_progress: Callable[[Sequence[Run]], None]) -> None:
        """Returns once every run has finished, or has failed since this was called."""
        while True:
            is_ours = await retry_outages(self.start, outages)
            runs = await retry_outages(lambda: self._follow(outages, on_progress), outages)
            if is_ours or not any(run.next_step for run in runs):
                break
        for run in runs:
            if run.next_step and not run.stop:
                await retry_outages(partial(self._catch_up, run, outages), outages)

    async def _catch_up(self, run: Run, outages: OutageRetry) -> None:
        """Takes a run again if Temporal finished it, and the store has since been restored from a backup."""
        durable = DurableRun(self._client, self._store, run)
        if (await durable.handle.describe(rpc_timeout=RPC_TIMEOUT)).status == WorkflowExecutionStatus.COMPLETED:
            with suppress(RunFailed):  # The store has the cause.
                run, _ = await durable.drive(outages, lambda: None)
                last = (await durable.handle.describe(rpc_timeout=RPC_TIMEOUT)).run_id
                await asyncio.to_thread(self._store.put_records, run, {LAST_SEGMENT: last.encode()})

    async def _follow(self, outages: OutageRetry, on_progress: Callable[[Sequence[Run]], None]) -> list[Run]:
        runs: list[Run] = []

        async def look() -> tuple[int, bool]:
            runs[:] = [run for run in await asyncio.to_thread(self._store.runs) if run.id in self._runs]
            on_progress(runs)
            return sum(run.steps for run in runs), False

        try:
            await follow(self.handle, look, outages, lambda: self._trouble(runs))
        except WorkflowFailureError as failure:
            raise RunFailed(f"The bench's workflow ended early ({failure.cause}). Run the command again.") from None
        return runs

    async def _trouble(self, runs: Sequence[Run]) -> str | None:
        """The parent's, the batcher's, or that of the runs that moved last."""
        going = sorted((run for run in runs if run.next_step and not run.stop), key=lambda run: -run.updated)
        children = [workflow_id(self._store, run.id) for run in going[:3]]
        for each in (self.handle.id, self.handle.id + BATCHER, *children):
            try:
                if found := await trouble(self._client.get_workflow_handle(each)):
                    return found
            except RPCError as error:
                if error.status != RPCStatusCode.NOT_FOUND:
                    raise
        return None


def kept_history(store: Store, run_id: str) -> list[bytes]:
    """Of a run that an ablation saw completed, oldest segment first. It needs no server."""
    kept, segments = store.attachments(run_id, KEPT), []
    execution: str | None = store.attachments(run_id, LAST_SEGMENT).get(LAST_SEGMENT, b"").decode()
    while execution:
        segments.append(kept[KEPT + execution])
        execution = links_of(segments[-1]).continues
    return segments[::-1]
