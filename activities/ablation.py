"""What an ablation needs done outside its workflow."""

import asyncio
from collections.abc import Sequence

import msgspec
from temporalio import activity
from temporalio.client import Client, WorkflowExecutionStatus

from activities.heartbeat import with_heartbeats
from activities.history import HistoryKeeper
from activities.model import retrying_outages
from society.errors import SocietyError
from society.log.canonical import digest
from society.receipts import ADVANCE_BATCH, LIST_RUNS, SETTLE_RUN, Listed, Page, Questions, Segment
from society.runtime.model_calls.batch import advance
from society.runtime.runner import Runner
from society.runtime.store import Store

LIST = "runs"
LAST_SEGMENT = "last-segment"  # Names the execution that completed a run.


def store_list(store: Store, runs: Sequence[Listed]) -> str:
    """Keeps an ablation's runs out of Temporal's payloads, and gives the id by which it finds them."""
    series = f"bench-{digest(runs)[:12]}"
    store.attach(series, LIST, msgspec.json.encode(runs))
    return series


class AblationActivities:
    def __init__(self, client: Client, runner: Runner) -> None:
        self._client, self._runner, self._store = client, runner, runner.store

    @activity.defn(name=LIST_RUNS)
    async def list_runs(self, page: Page) -> list[Listed]:
        stored = await with_heartbeats(asyncio.to_thread(self._store.attachments, page.series, LIST))
        return msgspec.json.decode(stored[LIST], type=list[Listed])[page.start : page.start + page.size]

    @activity.defn(name=SETTLE_RUN)
    async def settle_run(self, run: Listed) -> bool:
        """Whether the run's workflow has ended. Its history is then kept, since results may be collected days later."""
        return await with_heartbeats(self._settle(run))

    async def _settle(self, run: Listed) -> bool:
        latest = await self._client.get_workflow_handle(run.workflow).describe()
        if latest.status == WorkflowExecutionStatus.COMPLETED:
            segment = Segment(run.first_step.run, run.workflow, latest.run_id)
            if not await asyncio.to_thread(self._store.attachments, segment.run, LAST_SEGMENT):
                await HistoryKeeper(self._client, self._store).keep(segment)
                await asyncio.to_thread(self._store.attach, segment.run, LAST_SEGMENT, segment.execution.encode())
        return latest.status not in (WorkflowExecutionStatus.RUNNING, WorkflowExecutionStatus.CONTINUED_AS_NEW)

    @activity.defn(name=ADVANCE_BATCH)
    async def advance_batch(self, questions: Questions) -> bool:
        return await with_heartbeats(self._advance(questions))

    async def _advance(self, questions: Questions) -> bool:
        asker, runs = self._runner.asker, questions.by_run
        try:
            return await retrying_outages(
                lambda: advance(asker, runs), lambda: asker.spending(min(runs)).patience_seconds
            )
        except SocietyError as failure:
            for run in runs:
                await asyncio.to_thread(self._runner.note_failure, run, failure)
            raise
