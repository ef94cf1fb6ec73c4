"""Keeping a workflow's history in the store, where it outlasts the server's retention."""

import asyncio

import msgspec
from temporalio import activity
from temporalio.client import Client
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError, RPCStatusCode

from activities.heartbeat import with_heartbeats
from society.receipts import KEEP_HISTORY, Segment
from society.runtime.store import Store

KEPT = "history/"


class HistoryKeeper:
    def __init__(self, client: Client, store: Store) -> None:
        self._client = client
        self._store = store

    @activity.defn(name=KEEP_HISTORY)
    async def keep_history(self, segment: Segment) -> None:
        await with_heartbeats(self._keep_unless_kept(segment))

    async def _keep_unless_kept(self, segment: Segment) -> None:
        try:
            await self.keep(segment)
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
            if not await asyncio.to_thread(self._store.attachments, segment.run, KEPT + segment.execution):
                # Resuming starts a new workflow, which goes through the stored steps and so has a whole history.
                message = "Temporal forgot part of the history before it could be kept"
                raise ApplicationError(message, non_retryable=True) from None

    async def keep(self, segment: Segment) -> bytes:
        """Only for a segment that has closed."""
        content = await self.fetch(segment)
        await asyncio.to_thread(self._store.attach, segment.run, KEPT + segment.execution, content)
        return content

    async def fetch(self, segment: Segment) -> bytes:
        history = await self._client.get_workflow_handle(segment.workflow, run_id=segment.execution).fetch_history()
        return msgspec.json.encode(await asyncio.to_thread(history.to_json_dict))
