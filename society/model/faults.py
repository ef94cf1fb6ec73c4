"""Sorting a model server's errors by what should be done about them. The code counts before the status."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from society.backoff import back_off
from society.errors import RunFailed
from society.model.question import Reply, Usage

LONGEST_RETRY_AFTER = 3600
RATE_LIMIT_PATIENCE = 10  # Times the patience for an outage: a server that rations its answers is at least there.
NOT_IMPLEMENTED = 501
UNPAID = ("arrearage", "freetieronly", "prepaidbilloverdue", "postpaidbilloverdue", "commoditynotpurchased")
# Servers tell these apart in words alone, and give each now as a 400 and now as a 500.
TOO_LONG = re.compile(
    r"exceed_context_size|context size has been exceeded|exceeds the available context"  # llama.cpp
    r"|context.length|max_model_len|maximum model length"  # vLLM and Ollama
    r"|range of input length|input length exceeds|prompt (is )?too long",  # DashScope and Ollama
    re.IGNORECASE,
)
GARBLED = re.compile(
    r"model output became abnormal"  # DashScope
    r"|failed to parse (input|tool call)|output that does not match the expected|empty grammar stack|invalid diff"
    r"|error parsing tool call|xml syntax error",  # Ollama. The line above is llama.cpp.
    re.IGNORECASE,
)
NO_TOOLS = re.compile(r"does not support tools|enable-auto-tool-choice|tools param requires", re.IGNORECASE)
# Faults of one prompt or one answer. They spoil a turn and not the run, and are stored like any answer.
SPOILT = {
    "blocked": Reply(fault="The service's moderation blocked it.", is_blocked=True, usage=Usage()),
    "too long": Reply(fault="The prompt is longer than the server's context.", is_blocked=True, usage=Usage()),
    "garbled": Reply(fault="The server could not parse it."),
}


class Outage(RunFailed):
    """Asking again later may well work."""

    def __init__(
        self,
        message: str,
        *,
        is_rate_limit: bool = False,
        retry_after: float | None = None,
        may_be_billed: bool = False,
    ) -> None:
        super().__init__(message)
        self.is_rate_limit = is_rate_limit
        self.retry_after = retry_after
        self.may_be_billed = may_be_billed  # The request arrived, and its answer was lost.

    def delay(self, attempt: int, waited: float, patience: float) -> float:
        """The seconds until the next attempt. Raises RunFailed once patience has run out."""
        is_hopeless = attempt > 1 or not patience  # A single time-out may outlast all patience.
        if is_hopeless and waited >= patience * (RATE_LIMIT_PATIENCE if self.is_rate_limit else 1):
            raise RunFailed(f"Gave up waiting, because {self}. Check that server, and DASHSCOPE_BASE_URL.") from None
        return self.retry_after or back_off(attempt, first=1)


class Paused(RunFailed):
    """The next call could pass the cost limit."""


@dataclass(frozen=True)
class ServerFault:
    kind: Literal["blocked", "too long", "garbled", "no tools", "unpaid", "key", "rate limit", "outage", "refused"]
    detail: str

    @property
    def may_pass(self) -> bool:
        return self.kind in ("rate limit", "outage")


def classify(status: int, body: Any) -> ServerFault:
    error = body.get("error", body) if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {"message": error}
    code, message, category = (str(fields.get(name) or "") for name in ("code", "message", "type"))
    plain = code.lower().replace("_", "")
    detail = " ".join(f"{status or ''} {code} {message}".split())
    if plain == "datainspectionfailed":
        return ServerFault("blocked", detail)
    if plain.endswith(UNPAID) or "free allocated quota exceeded" in message.lower():
        return ServerFault("unpaid", detail)
    if status in (401, 403):
        return ServerFault("key", detail)
    if status == 429 or plain.startswith(("throttling", "limitrequests", "limitburstrate", "insufficientquota")):
        return ServerFault("rate limit", detail)
    # Garbled output comes first, since its message quotes whatever the model wrote.
    if GARBLED.search(message):
        return ServerFault("garbled", detail)
    if status == 413 or TOO_LONG.search(f"{code} {category} {message}"):
        return ServerFault("too long", detail)
    if NO_TOOLS.search(message):
        return ServerFault("no tools", detail)
    # With no status, the error came in the middle of a stream.
    is_outage = status in (0, 408, 409) or (status >= 500 and status != NOT_IMPLEMENTED)
    return ServerFault("outage" if is_outage else "refused", detail)


ADVICE = {
    "unpaid": "Settle the account's bill or quota.",
    "key": "Check DASHSCOPE_API_KEY, and that DASHSCOPE_BASE_URL is in the region that issued it.",
    "refused": "Check the models' names and settings. For a server with no embeddings, add --embedding-model none.",
    "no tools": "For a server with no tool calling, add --desk-json schema.",
    **dict.fromkeys(SPOILT, "It would not embed the rulebook's text. Add --embedding-model none."),
}


def seconds_to_wait(retry_after: str | None) -> float | None:
    """A Retry-After header holds seconds or a date."""
    if retry_after is None:
        return None
    try:
        is_date = "," in retry_after
        seconds = (
            (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds() if is_date else float(retry_after)
        )
    except (TypeError, ValueError):
        return None
    return min(seconds, LONGEST_RETRY_AFTER) if seconds > 0 else None
