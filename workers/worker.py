"""A worker: it takes any step of any run in its store that is signed with its key."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any, TypeVar

from temporalio.client import Client
from temporalio.service import RPCError
from temporalio.worker import Worker
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from activities.ablation import AblationActivities
from activities.heartbeat import faults
from activities.history import HistoryKeeper
from activities.model import ModelCalls
from activities.steps import StepActivity
from society.errors import RunFailed
from society.runtime.runner import Runner
from workers.connection import connect, log_sdk_warnings, task_queue
from workers.engine import Engine
from workers.home import Home
from workflows.ablation import AblationWorkflow, BatcherWorkflow
from workflows.negotiation import NegotiationWorkflow

CONCURRENT_ACTIVITIES = 32
WATCH_SECONDS = 0.5
SHUTDOWN_SECONDS = 2
WORKFLOWS: list[type] = [NegotiationWorkflow, AblationWorkflow, BatcherWorkflow]
SANDBOX = SandboxedWorkflowRunner(SandboxRestrictions.default.with_passthrough_modules("society"))

T = TypeVar("T")


def make_worker(client: Client, runner: Runner, *, max_cached_workflows: int = 1000) -> Worker:
    ablation, keeper = AblationActivities(client, runner), HistoryKeeper(client, runner.store)
    for_ablation: list[Callable[..., Any]] = [ablation.list_runs, ablation.settle_run, ablation.advance_batch]
    return Worker(
        client,
        task_queue=task_queue(runner.store, runner.keys.public),
        workflows=WORKFLOWS,
        activities=[StepActivity(runner).take, ModelCalls(runner).ask_model, keeper.keep_history, *for_ablation],
        workflow_runner=SANDBOX,
        build_id="tarmac",  # Left to itself, the SDK hashes every loaded module, which takes a quarter of a second.
        max_concurrent_activities=CONCURRENT_ACTIVITIES,
        max_cached_workflows=max_cached_workflows,
        # With the workflow's own timeouts, these let another worker take over within ten seconds of a death.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
        max_heartbeat_throttle_interval=timedelta(seconds=1),
    )


def run_until_done(work: Coroutine[Any, Any, T]) -> T:
    """Like asyncio.run, but it does not wait for a step that is still at work in its thread: a solver cannot be
    interrupted, and a step that is abandoned is simply taken again."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(CONCURRENT_ACTIVITIES + 4))
    try:
        return loop.run_until_complete(work)
    finally:
        if not asyncio.all_tasks(loop):
            loop.close()


@asynccontextmanager
async def session(engine: Engine, home: Home, *, with_worker: bool = True) -> AsyncIterator[Client]:
    """A client, with a worker beside it if wanted. A private server that dies meanwhile is started again."""
    log_sdk_warnings(home.path / "temporal-sdk.log")
    client = await connect(engine)
    try:
        async with asyncio.TaskGroup() as tasks:
            background = [tasks.create_task(_keep_alive(engine, client))]
            if with_worker:
                background.append(tasks.create_task(_work(make_worker(client, home.runner))))
            try:
                yield client
            finally:
                for task in background:
                    task.cancel()
                    # A second cancellation cuts short a worker's farewell to a server that is not there.
                    asyncio.get_running_loop().call_later(SHUTDOWN_SECONDS, task.cancel)
    except BaseExceptionGroup as group:
        raise group.exceptions[0] from None


async def _work(worker: Worker) -> None:
    try:
        await worker.run()
    except RuntimeError as error:
        cause = str(error.__cause__ or error).partition("\n")[0][:200]
        raise RunFailed(f"The worker lost its Temporal server ({cause}).") from None


async def _keep_alive(engine: Engine, client: Client) -> None:
    while engine.private_server:
        await asyncio.sleep(WATCH_SECONDS)
        if await asyncio.to_thread(engine.private_server.address) != client.service_client.config.target_host:
            raise RunFailed("The private Temporal server had to move to another port. Run the command again.")


class _Telling(logging.Handler):
    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__()
        self._say = say

    def emit(self, record: logging.LogRecord) -> None:
        self._say(self.format(record))


async def serve(engine: Engine, home: Home, say: Callable[[str], None]) -> None:
    """Works until it is cancelled. It says what fails, and when the server goes away or comes back."""
    home.runner.say = say
    faults.setLevel(logging.INFO)
    faults.handlers = [_Telling(say)]
    async with session(engine, home) as client:
        queue = task_queue(home.store, home.keys.public)
        say(f"Working on task queue {queue}, as {client.identity}. Stop with Ctrl-C.")
        was_up = True
        while True:
            await asyncio.sleep(5)
            try:
                is_up = await client.service_client.check_health(timeout=timedelta(seconds=5))
            except RPCError:
                is_up = False
            if is_up != was_up:
                say("The Temporal server is back." if is_up else "The Temporal server is away. Trying on.")
            was_up = is_up
