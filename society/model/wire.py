"""Reading a server's JSON into a Reply. Nothing about it is taken on trust."""

from collections.abc import Iterable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from society.model.question import Reply, ToolCall, Usage

COMPLETE = ("stop", "tool_calls")
CUT_OFF = "It was cut off before its end, so be briefer."

Count = Annotated[int, Meta(ge=0, le=10**9)] | None


class _Details(Struct):
    cached_tokens: Count = None
    reasoning_tokens: Count = None


class _Usage(Struct):
    prompt_tokens: Count = None
    completion_tokens: Count = None
    total_tokens: Count = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None

    def counted(self) -> Usage:
        output = self.completion_tokens or 0
        tokens_in = self.prompt_tokens or max(0, (self.total_tokens or 0) - output)
        cached = (self.prompt_tokens_details or _Details()).cached_tokens or 0
        thinking = (self.completion_tokens_details or _Details()).reasoning_tokens or 0
        return Usage(tokens_in, min(cached, tokens_in), output, thinking)


class _Function(Struct):
    name: str | None = None
    arguments: str | None = None


class _Call(Struct):
    function: _Function
    index: int | None = None


class _Message(Struct):
    content: str | None = None
    tool_calls: list[_Call] | None = None


class _Token(Struct):
    token: str = ""
    logprob: float | None = None  # llama.cpp writes null for minus infinity.
    top_logprobs: "list[_Token] | None" = None


class _Logprobs(Struct):
    content: list[_Token] | None = None

    def of_first_word(self) -> tuple[tuple[str, float], ...]:
        first = next((each for each in self.content or () if each.token.strip()), _Token())
        return tuple((each.token, each.logprob) for each in first.top_logprobs or () if each.logprob is not None)


class _Choice(Struct):
    logprobs: _Logprobs | None = None
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_Choice]
    model: str | None = None
    usage: _Usage | None = None


class _Vector(Struct):
    index: int
    embedding: Annotated[tuple[float, ...], Meta(min_length=1)]


class _Embeddings(Struct):
    data: list[_Vector]
    model: str | None = None
    usage: _Usage | None = None


def read_completion(parts: Iterable[Any]) -> Reply:
    """From a whole completion, or from the chunks of a streamed one. Raises msgspec.ValidationError."""
    text, calls = [], dict[int, list[str]]()
    finish, model, usage, logprobs = None, "", None, None
    for part in (msgspec.convert(part, _Completion) for part in parts):
        model, usage = part.model or model, part.usage or usage
        for choice in part.choices[:1]:
            message = choice.message or choice.delta or _Message()
            finish = choice.finish_reason or finish
            logprobs = logprobs or choice.logprobs
            text.append(message.content or "")
            for place, call in enumerate(message.tool_calls or ()):
                pieces = calls.setdefault(place if choice.message or call.index is None else call.index, ["", ""])
                pieces[0] = pieces[0] or call.function.name or ""
                pieces[1] += call.function.arguments or ""
    return Reply(
        text="".join(text),
        calls=tuple(ToolCall(*pieces) for pieces in calls.values()),
        fault=None if finish in COMPLETE else CUT_OFF,
        is_blocked=finish == "content_filter",
        model=model,
        usage=usage.counted() if usage else None,
        odds=logprobs.of_first_word() if logprobs else (),
    )


def read_embeddings(body: Any, count: int) -> Reply:
    """Raises msgspec.ValidationError."""
    found = msgspec.convert(body, _Embeddings)
    if sorted(vector.index for vector in found.data) != list(range(count)):
        raise msgspec.ValidationError(f"it does not hold one vector for each of {count} texts")
    vectors = tuple(vector.embedding for vector in sorted(found.data, key=lambda vector: vector.index))
    return Reply(vectors=vectors, model=found.model or "", usage=found.usage.counted() if found.usage else None)
