"""Any step of any scenario, as an activity under the step's own name. It is idempotent, because the runner is."""

import asyncio
from collections.abc import Sequence

from temporalio import activity
from temporalio.common import RawValue

from activities.heartbeat import with_heartbeats
from society.receipts import Receipt, Step
from society.runtime.runner import Runner


class StepActivity:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    @activity.defn(dynamic=True)
    async def take(self, arguments: Sequence[RawValue]) -> Receipt:
        step = activity.payload_converter().from_payload(arguments[0].payload, Step)
        return await with_heartbeats(asyncio.to_thread(self._runner.take, step))
