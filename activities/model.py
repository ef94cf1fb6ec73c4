"""One model call. Temporal alone retries it."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.heartbeat import OUTAGE, with_heartbeats
from society.errors import SocietyError
from society.model.faults import Outage
from society.receipts import ASK_MODEL, Ask
from society.runtime.runner import Runner

T = TypeVar("T")


async def retrying_outages(call: Callable[[], T], patience_seconds: Callable[[], float]) -> T:
    """Makes a blocking call to the model server. Temporal retries an outage until patience runs out."""
    try:
        return await asyncio.to_thread(call)
    except Outage as outage:
        info = activity.info()
        waited = (datetime.now(UTC) - info.scheduled_time).total_seconds()
        delay = outage.delay(info.attempt, waited, await asyncio.to_thread(patience_seconds))
        raise ApplicationError(str(outage), type=OUTAGE, next_retry_delay=timedelta(seconds=delay)) from None


class ModelCalls:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    @activity.defn(name=ASK_MODEL)
    async def ask_model(self, ask: Ask) -> None:
        await with_heartbeats(self._ask(ask))

    async def _ask(self, ask: Ask) -> None:
        asker = self._runner.asker
        try:
            await retrying_outages(
                lambda: asker.answer(ask.run, ask.question), lambda: asker.spending(ask.run).patience_seconds
            )
        except SocietyError as failure:
            await asyncio.to_thread(self._runner.note_failure, ask.run, failure)
            raise
