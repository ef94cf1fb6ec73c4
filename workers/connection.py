"""Connecting to Temporal, and the names that a store's work goes by there."""

import asyncio
import logging
import os
import secrets
import time
from datetime import timedelta
from functools import cache
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig, TelemetryFilter
from temporalio.service import RPCError, RPCStatusCode

from society.errors import BadInput, RunFailed
from society.runtime.store import Store
from workers.engine import Engine

DEFAULT_ADDRESS = "localhost:7233"
CONNECT_SECONDS = 10
REFUSALS = (RPCStatusCode.UNAUTHENTICATED, RPCStatusCode.PERMISSION_DENIED, RPCStatusCode.INVALID_ARGUMENT)
# The SDK's default names the host, and histories are handed to others with the log.
IDENTITY = f"tarmac-{os.getpid()}-{secrets.token_hex(3)}"
SDK_LOG = logging.getLogger("temporalio")
SDK_LOG.addHandler(logging.NullHandler())  # With no handler at all, Python prints its warnings.


def task_queue(store: Store, public_key: str) -> str:
    """Only workers with the same database and the same key ever see each other's steps."""
    return f"tarmac-{store.id}-{public_key[:12]}"


def workflow_id(store: Store, run_id: str) -> str:
    return f"tarmac-{store.id}-{run_id}"


@cache
def _runtime() -> Runtime:
    logs = LoggingConfig(TelemetryFilter("WARN", "ERROR"), LogForwardingConfig(SDK_LOG))
    return Runtime(telemetry=TelemetryConfig(logging=logs), worker_heartbeat_interval=None)


class _LogFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        Path(self.baseFilename).parent.mkdir(0o700, parents=True, exist_ok=True)  # A worker may have needed no home.
        return super()._open()


def log_sdk_warnings(file: Path) -> None:
    """The SDK warns of each failed attempt and poll. A command reports the cause once, in its own words."""
    handler = _LogFile(file, maxBytes=5_000_000, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"))
    SDK_LOG.handlers = [handler]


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
        connecting = Client.connect(address, runtime=_runtime(), identity=IDENTITY, **settings)
        return await asyncio.wait_for(connecting, CONNECT_SECONDS)
    except (RuntimeError, ValueError, TimeoutError) as error:
        cause = str(error).partition("\n")[0][:200] or "it did not answer in time"
        raise Unreachable(
            f"There is no Temporal server to be reached at {address} ({cause}). "
            "Start one, correct the TEMPORAL_ settings, or unset TEMPORAL_ADDRESS to use a private server."
        ) from None
