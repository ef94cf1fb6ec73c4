"""Following any workflow: asking the server why it does not move, and waiting out the server and the database."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from temporalio.api.enums.v1 import PendingActivityState, PendingWorkflowTaskState
from temporalio.client import WorkflowExecutionStatus, WorkflowHandle
from temporalio.service import RPCError

from activities.heartbeat import OUTAGE
from society.runtime.database import describe, is_passing
from workers.connection import REFUSALS, Refused
from workers.outages import OutageRetry

RPC_TIMEOUT = timedelta(seconds=5)
UNTAKEN = timedelta(seconds=4)
RECOVERED = timedelta(seconds=60)  # An attempt that has lasted this long is past the outage that ended the last.
NO_WORKER = "no worker has taken the next step. Start one, with this database and this key: tarmac worker"

T = TypeVar("T")


async def retry_outages(work: Callable[[], Awaitable[T]], patience: OutageRetry) -> T:
    """Begins the work again each time that the server or the database is away."""
    while True:
        try:
            return await work()
        except RPCError as error:
            if error.status in REFUSALS:
                raise Refused(error) from None
            patience.endure("the Temporal server does not answer")
            await asyncio.sleep(0.25)
        except Exception as error:
            if not is_passing(error):
                raise
            patience.endure(describe(error))
            await asyncio.sleep(1)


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
    return "the workers cannot replay the workflow. Give them all one release" if task.attempt > 3 else None


async def is_asleep(handle: WorkflowHandle[Any, Any]) -> bool:
    """Whether the workflow is open, with nothing to do until a signal or a timer."""
    described = await handle.describe(rpc_timeout=RPC_TIMEOUT)
    pending = described.raw_description
    is_busy = bool(pending.pending_activities) or pending.HasField("pending_workflow_task")
    return described.status == WorkflowExecutionStatus.RUNNING and not is_busy
