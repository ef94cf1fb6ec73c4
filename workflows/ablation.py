"""Many runs, a bounded number at a time, each as a child under the id that `tarmac run` would give it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field, replace

from temporalio import workflow
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import ActivityError, ChildWorkflowError, FailureError, WorkflowAlreadyStartedError

with workflow.unsafe.imports_passed_through():
    from society.backoff import back_off
    from society.receipts import ADVANCE_BATCH, LIST_RUNS, SETTLE_RUN, Listed, Page, Questions
    from workflows.negotiation import TASK_TIMEOUT, Asking, NegotiationWorkflow, Start, call

LONGEST_SLEEP_SECONDS = 300
EVENTS_PER_SEGMENT = 2000
BATCHER = "-batcher"  # Added to the id of its ablation.


@dataclass(frozen=True)
class Ablation:
    id: str  # Its list of runs is in the store.
    concurrency: int
    batches: bool = False
    start: int = 0
    page_size: int = 200  # The runs in one execution's history.


@workflow.defn(name="ablation")
class AblationWorkflow:
    """It ends when every run has ended. Whether each did well is for the store to say."""

    @workflow.run
    async def run(self, ablation: Ablation) -> None:
        page = Page(ablation.id, ablation.start, ablation.page_size)
        runs: list[Listed] = await call(LIST_RUNS, page, list[Listed])
        slots = asyncio.Semaphore(ablation.concurrency)

        async def take_turn(run: Listed) -> None:
            async with slots:
                await _see_through(run, None)

        # Runs that share batches mostly sleep, and must all be under way for their questions to meet.
        batched = [run for run in runs if ablation.batches and run.asks_a_model]
        await asyncio.gather(_in_batches(batched), *(take_turn(run) for run in runs if run not in batched))
        if len(runs) == ablation.page_size:
            workflow.continue_as_new(replace(ablation, start=ablation.start + len(runs)))


@dataclass(frozen=True)
class Gathering:
    expected: list[str]  # The workflows that may still ask.
    waiting: dict[str, Asking] = field(default_factory=dict)


@workflow.defn(name="batcher")
class BatcherWorkflow:
    """Once every run that is still going waits for a model, it has all their questions answered in one batch.

    It is a workflow of its own so that days of polling can continue as new while the runs stay children of one parent.
    """

    @workflow.init
    def __init__(self, gathering: Gathering) -> None:
        self._expected, self._waiting = list(gathering.expected), dict(gathering.waiting)

    @workflow.signal
    def gather(self, asking: Asking) -> None:
        self._waiting[asking.workflow] = asking

    @workflow.signal
    def leave(self, workflow_id: str) -> None:
        self._expected = [other for other in self._expected if other != workflow_id]
        self._waiting.pop(workflow_id, None)

    @workflow.run
    async def run(self, gathering: Gathering) -> None:
        polls = 0
        while workflow.info().get_current_history_length() < EVENTS_PER_SEGMENT:
            await workflow.wait_condition(lambda: all(each in self._waiting for each in self._expected))
            if not self._expected:
                return
            questions = Questions({asking.run: list(asking.questions) for asking in self._waiting.values()})
            try:
                is_done = await call(ADVANCE_BATCH, questions, bool)
            except ActivityError:  # The store has the cause. To let the runs go on would pay full price for each call.
                await self._dismiss(is_answered=False)
                continue
            if is_done:
                polls = 0
                await self._dismiss(is_answered=True)
            else:
                await workflow.sleep(back_off(polls := polls + 1, longest=LONGEST_SLEEP_SECONDS))
        workflow.continue_as_new(Gathering(self._expected, self._waiting))

    async def _dismiss(self, *, is_answered: bool) -> None:
        runs, self._waiting = map(workflow.get_external_workflow_handle, list(self._waiting)), {}
        told = (run.signal(NegotiationWorkflow.answered.__name__) if is_answered else run.cancel() for run in runs)
        await asyncio.gather(*told, return_exceptions=True)  # One that someone has ended will leave.


Batcher = workflow.ChildWorkflowHandle[BatcherWorkflow, None]


async def _in_batches(runs: list[Listed]) -> None:
    if runs:
        batcher = await workflow.start_child_workflow(
            BatcherWorkflow.run,
            Gathering([run.workflow for run in runs]),
            id=workflow.info().workflow_id + BATCHER,
            task_timeout=TASK_TIMEOUT,
        )
        await asyncio.gather(batcher, *(_see_through(run, batcher) for run in runs))


async def _see_through(run: Listed, batcher: Batcher | None) -> None:
    """A run that has finished, or that another command is driving, is not started again. One that failed is."""
    with suppress(WorkflowAlreadyStartedError, ChildWorkflowError):
        await workflow.execute_child_workflow(
            NegotiationWorkflow.run,
            Start(run.first_step, batcher=batcher.id if batcher else None),
            id=run.workflow,
            id_reuse_policy=WorkflowIDReusePolicy.ALLOW_DUPLICATE_FAILED_ONLY,
            task_timeout=TASK_TIMEOUT,
        )
    if batcher:
        with suppress(FailureError):
            await batcher.signal(BatcherWorkflow.leave, run.workflow)
    polls = 0
    while not await call(SETTLE_RUN, run, bool):
        await workflow.sleep(back_off(polls := polls + 1, first=1, longest=LONGEST_SLEEP_SECONDS))
