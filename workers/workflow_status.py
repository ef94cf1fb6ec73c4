"""Following any workflow: asking the server why it does not move, and waiting out the server and the database."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from temporalio.api.enums.v1 import PendingActivityState, PendingWorkflowTaskState, WorkflowTaskFailedCause
from temporalio.client import WorkflowExecutionStatus, WorkflowHandle
from temporalio.service import RPCError, RPCStatusCode

from activities.heartbeat import OUTAGE
from society.runtime.database import describe, is_passing
from workers.connection import REFUSALS, Refused, Unreachable, connect_to, connect_to_own_server, workflow_id
from workers.engine import choose_engine
from workers.home import Home
from workers.outages import OutageRetry

RPC_TIMEOUT = timedelta(seconds=5)
GATHER_SECONDS = 0.1  # To fetch each event by itself would slow the server that is taking the steps.
QUIET_SECONDS = 2  # After this long with no step finished, the server is asked why.
UNTAKEN = timedelta(seconds=4)
RECOVERED = timedelta(seconds=60)  # An attempt that has lasted this long is past the outage that ended the last.
NO_WORKER = "no worker has taken the next step. Start one, with this database and this key: tarmac worker"

T = TypeVar("T")


async def retry_outages(work: Callable[[], Awaitable[T]], outages: OutageRetry) -> T:
    """Begins the work again each time that the server or the database is away."""
    while True:
        try:
            return await work()
        except Exception as error:
            if isinstance(error, RPCError) and error.status in REFUSALS:
                raise Refused(error) from None
            if not (isinstance(error, RPCError) or is_passing(error)):
                raise
            cause = "the Temporal server does not answer" if isinstance(error, RPCError) else describe(error)
            await asyncio.sleep(outages.delay_after(cause))


async def follow(
    handle: WorkflowHandle[Any, Any],
    look: Callable[[], Awaitable[tuple[int, bool]]],
    outages: OutageRetry,
    why_stalled: Callable[[], Awaitable[str | None]],
) -> None:
    """Calls `look` whenever the server reports events. That gives the steps taken so far, and whether to stop.

    It also ends with the workflow, after one last look. Raises WorkflowFailureError if that failed.
    """
    news, steps, last_news = asyncio.Event(), None, time.monotonic()

    async def listen() -> None:
        while True:  # Each execution has events of its own.
            events = handle.fetch_history_events(wait_new_event=True, skip_archival=True)
            while events.current_page is None or events.next_page_token:
                await events.fetch_next_page()
                news.set()
                await asyncio.sleep(GATHER_SECONDS)

    tasks = [asyncio.create_task(handle.result()), asyncio.create_task(listen())]
    for task in tasks:
        task.add_done_callback(lambda task: news.set())
        task.add_done_callback(lambda task: task.cancelled() or task.exception())  # Else asyncio prints it.
    try:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(news.wait(), QUIET_SECONDS)
            news.clear()
            ended = next((task for task in tasks if task.done()), None)
            before, (steps, is_done) = steps, await look()
            if ended:
                ended.result()
            if ended or is_done:
                return
            if (has_moved := before not in (None, steps)) or time.monotonic() - last_news >= QUIET_SECONDS:
                outages.note(None if has_moved else await why_stalled())
                last_news = time.monotonic()
    finally:
        for task in tasks:
            task.cancel()


async def ask_why_stalled(home: Home, run_id: str, if_idle: str) -> str | None:
    """No server is started to ask."""
    try:
        server = choose_engine("temporal", home).private_server
        if server and not (address := server.running_address()):
            return if_idle
        client = await (connect_to(address) if server and address else connect_to_own_server())
        return await trouble(client.get_workflow_handle(workflow_id(home.store, run_id)))
    except (Unreachable, Refused) as error:
        return str(error)
    except RPCError as error:
        return if_idle if error.status == RPCStatusCode.NOT_FOUND else f"Temporal says: {error.message}"


async def trouble(handle: WorkflowHandle[Any, Any]) -> str | None:
    """What the server knows of why the workflow is not moving."""
    described = (await handle.describe(rpc_timeout=RPC_TIMEOUT)).raw_description
    now = datetime.now(UTC)
    for pending in described.pending_activities:
        is_scheduled = pending.state == PendingActivityState.PENDING_ACTIVITY_STATE_SCHEDULED
        if is_scheduled and now - pending.scheduled_time.ToDatetime(UTC) > UNTAKEN:
            return NO_WORKER
        has_recovered = not is_scheduled and now - pending.last_started_time.ToDatetime(UTC) > RECOVERED
        if pending.last_failure.application_failure_info.type == OUTAGE and not has_recovered:
            return f"{pending.activity_type.name} will be tried again, because {pending.last_failure.message}"
    task = described.pending_workflow_task
    is_scheduled = task.state == PendingWorkflowTaskState.PENDING_WORKFLOW_TASK_STATE_SCHEDULED
    if is_scheduled and now - task.scheduled_time.ToDatetime(UTC) > UNTAKEN:
        return NO_WORKER
    return await _why_tasks_fail(handle) if task.attempt > 3 else None


async def _why_tasks_fail(handle: WorkflowHandle[Any, Any]) -> str:
    """A task is also tried again when it times out, or trips the SDK's deadlock detector, as on a busy machine."""
    cause = None
    async for event in handle.fetch_history_events(rpc_timeout=RPC_TIMEOUT):
        if event.HasField("workflow_task_completed_event_attributes"):
            cause = None
        elif event.HasField("workflow_task_failed_event_attributes"):
            cause = event.workflow_task_failed_event_attributes.cause
    if cause == WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_NON_DETERMINISTIC_ERROR:
        return "the workers cannot replay the workflow. Give them all one release"
    return "the workers keep failing to answer in time, as on a busy machine. Their temporal-sdk.log has the cause"


async def is_asleep(handle: WorkflowHandle[Any, Any]) -> bool:
    """Whether the workflow is open, with nothing to do until a signal or a timer."""
    described = await handle.describe(rpc_timeout=RPC_TIMEOUT)
    pending = described.raw_description
    is_busy = bool(pending.pending_activities) or pending.HasField("pending_workflow_task")
    return described.status == WorkflowExecutionStatus.RUNNING and not is_busy
