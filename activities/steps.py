"""Each step under its own name. All of them are idempotent, because the runner is."""

import asyncio
from collections.abc import Awaitable, Callable

from temporalio import activity

from activities.heartbeat import with_heartbeats
from activities.model import ModelCalls
from society.runtime.runner import Runner
from society.receipts import STEP_NAMES, Receipt, Step


def step_activities(runner: Runner) -> list[Callable[..., Awaitable[object]]]:
    def named(name: str) -> Callable[[Step], Awaitable[Receipt]]:
        @activity.defn(name=name)
        async def take(step: Step) -> Receipt:
            return await with_heartbeats(asyncio.to_thread(runner.take, step))

        return take

    return [*map(named, STEP_NAMES), ModelCalls(runner).ask_model]
