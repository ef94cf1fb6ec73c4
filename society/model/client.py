"""The one client for any OpenAI-compatible server."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
import msgspec
import openai

from society.errors import RunFailed
from society.model.endpoint import Endpoint
from society.model.faults import ADVICE, SPOILT, Outage, classify, seconds_to_wait
from society.model.question import Question, Reply, ToolCall
from society.model.wire import CUT_OFF, read_completion, read_embeddings

CONNECT_SECONDS = 10


class Spoilt(RunFailed):
    """The server is sound, and failed on this prompt or its answer."""

    def __init__(self, message: str, reply: Reply) -> None:
        super().__init__(message)
        self.reply = reply


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        # A redirect would take the request to a host that nobody configured.
        http = openai.DefaultHttpxClient(follow_redirects=False, event_hooks={"response": [_limit_duration]})
        self.api = openai.OpenAI(
            base_url=endpoint.base_url,
            api_key=endpoint.key or "none",
            max_retries=0,
            timeout=httpx2.Timeout(300, connect=CONNECT_SECONDS),
            http_client=http,
        )
        self.api.organization = self.api.project = None  # The environment's are meant for another service.

    def ask(self, question: Question, *, timeout: float) -> Reply:
        """Raises Outage for what may pass, and RunFailed for what will not."""
        limits = httpx2.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS))
        api = self.api.with_options(timeout=limits)
        try:
            with self.sorting_faults():
                return self.scrubbed(
                    self._embed(api, question) if question.role == "embedding" else self._chat(api, question)
                )
        except Spoilt as spoilt:
            if question.role == "embedding":
                raise
            return self.scrubbed(spoilt.reply)

    def _embed(self, api: openai.OpenAI, question: Question) -> Reply:
        response = api.embeddings.with_raw_response.create(**question.request)
        return read_embeddings(msgspec.json.decode(response.content), len(question.request["input"]))

    def _chat(self, api: openai.OpenAI, question: Question) -> Reply:
        rest = dict(question.request)
        known: dict[str, Any] = {"model": rest.pop("model"), "messages": rest.pop("messages"), "extra_body": rest}
        if question.thinks:  # Some models think only when streamed, and a long call that is not may be cut off.
            with api.chat.completions.create(**known, stream=True, stream_options={"include_usage": True}) as stream:
                return read_completion(chunk.to_dict(warnings=False) for chunk in stream)
        try:
            response = api.chat.completions.with_raw_response.create(**known)
        except openai.APIStatusError as error:
            if "logprobs" not in rest or not re.search("log.?prob", str(error.body), re.IGNORECASE):
                raise
            # Some servers refuse what others ignore. A refusal is not billed, and the answer's text will do.
            known["extra_body"] = {key: value for key, value in rest.items() if not key.endswith("logprobs")}
            response = api.chat.completions.with_raw_response.create(**known)
        reply = read_completion([msgspec.json.decode(response.content)])
        is_partial = response.headers.get("x-dashscope-partialresponse", "").lower() == "true"
        return msgspec.structs.replace(reply, fault=CUT_OFF) if is_partial else reply

    def scrubbed(self, reply: Reply) -> Reply:
        def scrub(text: str) -> str:
            return self.endpoint.scrub(text).encode(errors="replace").decode()

        calls = tuple(ToolCall(scrub(call.name), scrub(call.arguments)) for call in reply.calls)
        source = {"model": scrub(reply.model)[:200], "server": self.endpoint.server}
        return msgspec.structs.replace(reply, text=scrub(reply.text), calls=calls, **source)

    @contextmanager
    def sorting_faults(self) -> Iterator[None]:
        """Turns the library's errors into ours. Their causes are dropped, since those hold the request's headers."""
        server = f"the model server at {self.endpoint.server}"
        try:
            yield
        except (openai.APIConnectionError, httpx2.TransportError) as error:
            cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise Outage(f"{server} cannot be reached") from None
            how = "did not answer in time" if isinstance(cause, httpx2.TimeoutException) else "broke off"
            raise Outage(f"{server} {how}", may_be_billed=True) from None
        except openai.APIError as error:
            response = error.response if isinstance(error, openai.APIStatusError) else None
            fault = classify(response.status_code if response is not None else 0, error.body)
            said = f"{server} says: {self.endpoint.scrub(fault.detail)[:300]}"
            if fault.may_pass:
                wait = seconds_to_wait(response.headers.get("retry-after") if response is not None else None)
                is_limit, was_streaming = fault.kind == "rate limit", response is None
                raise Outage(said, is_rate_limit=is_limit, retry_after=wait, may_be_billed=was_streaming) from None
            message = f"T{said[1:]}\n{ADVICE[fault.kind]}"
            raise (Spoilt(message, SPOILT[fault.kind]) if fault.kind in SPOILT else RunFailed(message)) from None
        except ValueError:
            raise Outage(f"{server} sent something that is not an answer", may_be_billed=True) from None


def _limit_duration(response: httpx2.Response) -> None:
    """A time-out is for each read, so a server that sends nothing but keep-alives would never meet it."""
    assert isinstance(response.stream, httpx2.SyncByteStream)
    response.stream = _Hurried(response.stream, time.monotonic() + response.request.extensions["timeout"]["read"])


class _Hurried(httpx2.SyncByteStream):
    def __init__(self, stream: httpx2.SyncByteStream, deadline: float) -> None:
        self._stream, self._deadline = stream, deadline

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("The answer took too long.")
            yield chunk

    def close(self) -> None:
        self._stream.close()
