"""Getting a stored question answered, within the run's cost limit."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

import msgspec

from society.errors import RunFailed
from society.model.endpoint import Endpoint
from society.model.faults import Outage, Paused
from society.model.question import Question, Reply, Usage
from society.model.settings import Spending, spending_of
from society.runtime.model_calls.answers import Asked, StoredAnswers
from society.runtime.store import Store

if TYPE_CHECKING:
    from society.model.client import Client


@cache
def _slots(concurrency: int) -> threading.Semaphore:
    return threading.Semaphore(concurrency)


def most_tokens(question: Question) -> Usage:
    """No tokenizer makes more than a token of a byte."""
    request = question.request
    return Usage(len(msgspec.json.encode(request)), 0, request.get("max_tokens", 0) + request.get("thinking_budget", 0))


class Asker:
    def __init__(self, store: Store, endpoint: Callable[[], Endpoint] = Endpoint.from_environment) -> None:
        self.answers = StoredAnswers(store.engine)
        self.store_id = store.id
        self._store = store
        self._endpoint = endpoint

    @cached_property
    def _client(self) -> "Client":
        from society.model.client import Client

        return Client(self._endpoint())

    def client_for(self, asked: Asked) -> "Client":
        endpoint = self._client.endpoint
        if endpoint.is_hosted != asked.models.is_hosted:
            began_on = "Alibaba's service" if asked.models.is_hosted else "a server of your own"
            raise RunFailed(f"The run began on {began_on}, not {endpoint.host}. Set DASHSCOPE_BASE_URL as it was then.")
        if endpoint.is_hosted and not endpoint.key:
            raise RunFailed("DASHSCOPE_API_KEY is not set. Set it, or name a server of your own in DASHSCOPE_BASE_URL.")
        return self._client

    def spending(self, run_id: str) -> Spending:
        return spending_of(self._store.run(run_id).options)

    def answer(self, run_id: str, question_id: str) -> None:
        """One attempt, or none if the answer is stored."""
        spending = self.spending(run_id)
        with _slots(spending.concurrency):
            for asked in self.answers.unanswered(run_id, [question_id]):
                asked = replace(asked, batch=None)
                client = self.client_for(asked)
                self.reserve(asked, spending)
                began = time.perf_counter()
                try:
                    reply = client.ask(asked.question, timeout=spending.timeout_seconds)
                except RunFailed as failure:
                    if not (isinstance(failure, Outage) and failure.may_be_billed):
                        self.answers.release(asked)
                    raise
                self.store(asked, reply, spending, time.perf_counter() - began)

    def answer_with_retries(self, run_id: str, question_id: str) -> None:
        """For an engine that has no retries. The library's own would be made behind the back of the cost limit."""
        began, attempt = time.monotonic(), 0
        while True:
            attempt += 1
            try:
                return self.answer(run_id, question_id)
            except Outage as outage:
                time.sleep(outage.delay(attempt, time.monotonic() - began, self.spending(run_id).patience_seconds))

    def reserve(self, asked: Asked, spending: Spending) -> None:
        most = _cost(asked, most_tokens(asked.question), spending)
        if (spent := self.answers.reserve(asked, most, spending.max_cost)) is not None:
            raise Paused(
                f"Paused at an estimated ${spent:.4f}: the next calls could pass the limit of ${spending.max_cost:g}. "
                "Give a higher --max-cost."
            )

    def store(self, asked: Asked, reply: Reply, spending: Spending, seconds: float) -> None:
        self.answers.store(asked, reply, seconds, _cost(asked, reply.usage, spending) if reply.usage else None)


def _cost(asked: Asked, usage: Usage, spending: Spending) -> float:
    return spending.cost(asked.question.role, usage.input, usage.cached, usage.output, is_batch=asked.batch is not None)
