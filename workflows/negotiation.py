"""One run, step by step. Which step follows which is the protocol's business: each receipt names the next."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy

with workflow.unsafe.imports_passed_through():
    from society.receipts import ASK_MODEL, KEEP_HISTORY, Ask, Receipt, Segment, Step

# A dead worker is noticed by its missing heartbeats, so the step itself may take as long as a solver needs.
HEARTBEAT_TIMEOUT = timedelta(seconds=5)
STEP_TIMEOUT = timedelta(hours=6)
TASK_TIMEOUT = timedelta(seconds=5)
# A step whose worker died is offered again at once. One that meets an outage asks for its own, longer, delay.
RETRIES = RetryPolicy(timedelta(milliseconds=200), maximum_interval=timedelta(seconds=1), maximum_attempts=3000)
# In case whoever left a request in the inbox died before it could signal.
INBOX_CHECK = timedelta(minutes=15)


@dataclass(frozen=True)
class Start:
    step: Step
    events_per_segment: int = 2000
    batcher: str | None = None  # A workflow that gathers many runs' questions into batches.
    # A worker that wakes the workflow must replay its segment, so one that is this long ends when the run rests.
    events_at_rest: int | None = None


@dataclass(frozen=True)
class Asking:
    """Sent to the batcher as the signal `gather`. It signals `answered` back once it has done what it can."""

    workflow: str
    run: str
    questions: tuple[str, ...]


@workflow.defn(name="negotiation")
class NegotiationWorkflow:
    def __init__(self) -> None:
        self._is_nudged = False
        self._is_answered = False

    @workflow.signal
    def answered(self) -> None:
        self._is_answered = True

    @workflow.signal
    def nudge(self) -> None:
        """Something may be waiting in the run's inbox."""
        self._is_nudged = True

    @workflow.run
    async def run(self, start: Start) -> Receipt:
        """A step that was taken before returns its stored receipt, so a new execution may always start at the first."""
        info, step = workflow.info(), start.step
        if info.continued_run_id:
            await call(KEEP_HISTORY, Segment(step.run, info.workflow_id, info.continued_run_id), None)
        while True:
            self._is_nudged = False
            receipt: Receipt = await call(step.name, step, Receipt)
            if receipt.next is None:
                return receipt
            if receipt.questions:
                if start.batcher:
                    await self._wait_for_batch(start.batcher, Asking(info.workflow_id, step.run, receipt.questions))
                await _ask(step.run, receipt.questions)
            if receipt.is_waiting:
                if start.events_at_rest and info.get_current_history_length() >= start.events_at_rest:
                    workflow.continue_as_new(replace(start, step=receipt.next))
                with suppress(TimeoutError):
                    await workflow.wait_condition(lambda: self._is_nudged, timeout=INBOX_CHECK)
            step = receipt.next
            if info.get_current_history_length() >= start.events_per_segment:
                workflow.continue_as_new(replace(start, step=step))

    async def _wait_for_batch(self, batcher: str, asking: Asking) -> None:
        self._is_answered = False
        await workflow.get_external_workflow_handle(batcher).signal("gather", asking)
        await workflow.wait_condition(lambda: self._is_answered)


async def _ask(run: str, questions: tuple[str, ...]) -> None:
    # The first goes alone, so that the server has the shared prefix cached for the rest.
    await call(ASK_MODEL, Ask(run, questions[0]), None)
    # Calls that are under way finish even if one fails, so that what was paid for is stored.
    calls = [call(ASK_MODEL, Ask(run, question), None) for question in questions[1:]]
    for result in await asyncio.gather(*calls, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result


async def call(activity: str, argument: object, result_type: type | None) -> Any:
    return await workflow.execute_activity(
        activity,
        argument,
        result_type=result_type,
        start_to_close_timeout=STEP_TIMEOUT,
        heartbeat_timeout=HEARTBEAT_TIMEOUT,
        retry_policy=RETRIES,
    )
