"""Running blocking work inside an activity: heartbeats while it lasts, and errors sorted into passing and final."""

import asyncio
import logging
from collections.abc import Awaitable
from datetime import timedelta
from typing import TypeVar

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError

from society.backoff import back_off
from society.errors import SocietyError
from society.runtime.database import describe, is_passing

HEARTBEAT_SECONDS = 1
OUTAGE = "Outage"

T = TypeVar("T")

# Silent unless a handler is added: a command that follows a run reports these itself.
faults = logging.getLogger(__name__)


async def with_heartbeats(work: Awaitable[T]) -> T:
    task = asyncio.ensure_future(work)
    try:
        while not (await asyncio.wait([task], timeout=HEARTBEAT_SECONDS))[0]:
            activity.heartbeat()
        return task.result()
    except ApplicationError:
        raise
    # `from None`, because the cause would be copied into the history, which must hold nothing of the case.
    except Exception as error:
        attempt = f"{activity.info().activity_type} of {activity.info().workflow_id}"
        if is_passing(error) or isinstance(error, RPCError):
            faults.info("%s will be tried again, because %s.", attempt, describe(error))
            delay = timedelta(seconds=back_off(activity.info().attempt, first=0.5))
            raise ApplicationError(describe(error), type=OUTAGE, next_retry_delay=delay) from None
        faults.info("%s failed: %s", attempt, describe(error), exc_info=not isinstance(error, SocietyError))
        raise ApplicationError("The store has the cause.", type=type(error).__name__, non_retryable=True) from None
    finally:
        task.cancel()
