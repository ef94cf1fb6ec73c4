"""Connecting to Temporal, and the names that a store's work goes by there."""

import asyncio
import os
import secrets
import time
from datetime import timedelta
from functools import cache
from typing import Any

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.runtime import LoggingConfig, Runtime, TelemetryConfig, TelemetryFilter
from temporalio.service import RPCError, RPCStatusCode

from society.errors import BadInput, RunFailed
from society.runtime.store import Store
from workers.engine import Engine

DEFAULT_ADDRESS = "localhost:7233"
CONNECT_SECONDS = 10
REFUSALS = (RPCStatusCode.UNAUTHENTICATED, RPCStatusCode.PERMISSION_DENIED, RPCStatusCode.INVALID_ARGUMENT)
# The SDK's default names the host, and histories are handed to others with the log.
IDENTITY = f"tarmac-{os.getpid()}-{secrets.token_hex(3)}"


def task_queue(store: Store, public_key: str) -> str:
    """Only workers with the same database and the same key ever see each other's steps."""
    return f"tarmac-{store.id}-{public_key[:12]}"


def workflow_id(store: Store, run_id: str) -> str:
    return f"tarmac-{store.id}-{run_id}"


@cache
def _quiet_runtime() -> Runtime:
    # Outages are reported in our own words, once, and not by the SDK at every poll.
    telemetry = TelemetryConfig(logging=LoggingConfig(TelemetryFilter("OFF", "OFF")))
    return Runtime(telemetry=telemetry, worker_heartbeat_interval=None)


async def connect(engine: Engine) -> Client:
    if engine.private_server is None:
        return await connect_to_own_server()
    give_up = time.monotonic() + CONNECT_SECONDS
    while True:
        try:
            return await connect_to(await asyncio.to_thread(engine.private_server.address))
        except Unreachable:  # It listens a moment before it answers.
            if time.monotonic() > give_up:
                raise
            await asyncio.sleep(0.02)


async def connect_to_own_server() -> Client:
    try:
        settings: dict[str, Any] = dict(ClientConfig.load_client_connect_config())
    except (RuntimeError, OSError) as error:
        raise BadInput(f"Temporal's settings cannot be used: {error}. Check the TEMPORAL_ settings.") from None
    client = await connect_to(settings.pop("target_host", DEFAULT_ADDRESS), **settings)
    try:
        request = DescribeNamespaceRequest(namespace=client.namespace)
        await client.workflow_service.describe_namespace(request, timeout=timedelta(seconds=CONNECT_SECONDS))
    except RPCError as error:
        if error.status == RPCStatusCode.NOT_FOUND or error.status in REFUSALS:
            raise Refused(error) from None
    return client


class Refused(BadInput):
    def __init__(self, error: RPCError) -> None:
        super().__init__(f"Temporal refuses: {error.message.rstrip('.')}. Check the TEMPORAL_ settings.")


class Unreachable(RunFailed):
    pass


async def connect_to(address: str, **settings: Any) -> Client:
    try:
        connecting = Client.connect(address, runtime=_quiet_runtime(), identity=IDENTITY, **settings)
        return await asyncio.wait_for(connecting, CONNECT_SECONDS)
    except (RuntimeError, ValueError, TimeoutError) as error:
        cause = str(error).partition("\n")[0][:200] or "it did not answer in time"
        raise Unreachable(
            f"There is no Temporal server to be reached at {address} ({cause}). "
            "Start one, correct the TEMPORAL_ settings, or unset TEMPORAL_ADDRESS to use a private server."
        ) from None
