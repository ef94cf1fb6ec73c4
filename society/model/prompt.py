"""What a scenario asks, how that becomes a request, and how a reply is validated."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, TypeVar

import msgspec
from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from society.model.question import Reply, Unusable
from society.model.settings import Models

MOST_CALLS = 200
LONGEST_COMPLAINT = 250  # In bytes, with the words around it.
TEMPLATE_TOKENS = 150  # What a chat template adds, with its preamble to the tools.
MOST_ODDS = 5  # DashScope refuses a higher `top_logprobs`.

Answer = TypeVar("Answer", bound=BaseModel)


@dataclass(frozen=True)
class Prompt:
    """Give `tools` or `answer`, not both. A tool's description is its model's docstring."""

    stable: str  # The same in every call that can share it, so that the server's cache holds it.
    changing: str
    role: Literal["desk", "mediator"] = "desk"
    tools: Mapping[str, type[BaseModel]] = field(default_factory=dict)
    answer: type[BaseModel] | None = None  # The prompt's own text must show its shape, and say "JSON".
    max_tokens: int | None = None
    examples: Sequence[tuple[str, str]] = ()  # Questions and answers, shown as earlier turns. They are stable too.
    wants_odds: bool = False  # The likeliest answer, with `Reply.odds` where the server gives them.
    schema: Mapping[str, Any] | None = None  # A narrower one than `answer` gives, for a server that can enforce it.


class _Untitled(GenerateJsonSchema):
    """Titles repeat the names, and cost tokens in every call."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


@cache
def _schema(shape: type[BaseModel]) -> dict[str, Any]:
    schema = shape.model_json_schema(schema_generator=_Untitled)
    return {key: value for key, value in schema.items() if key not in ("title", "description")}


def object_of(properties: Mapping[str, Any]) -> dict[str, Any]:
    """The schema of an object that has all of these keys, and no other."""
    return {"type": "object", "properties": dict(properties), "required": [*properties], "additionalProperties": False}


def one_of(labels: Iterable[str]) -> dict[str, Any]:
    return {"type": "string", "enum": [*labels]}


def some_of(labels: Collection[str], most: int | None = None) -> dict[str, Any]:
    return {"type": "array", "items": one_of(labels), "maxItems": min(len(labels), most or len(labels))}


def _functions(prompt: Prompt) -> list[dict[str, Any]]:
    return [
        {"name": name, "description": " ".join((shape.__doc__ or "").split()), "parameters": _schema(shape)}
        for name, shape in prompt.tools.items()
    ]


def most_input_tokens(prompt: Prompt) -> int:
    """Needs no tokenizer. The fixed text is plain English, at over 2.5 bytes a token; the rest may take one a byte."""
    fixed = len(prompt.stable.encode()) + len(msgspec.json.encode([_functions(prompt), prompt.examples]))
    return TEMPLATE_TOKENS + fixed * 2 // 5 + len(prompt.changing.encode())


def _answer_tokens(prompt: Prompt, models: Models) -> int:
    return min(models.max_tokens, prompt.max_tokens or models.max_tokens, models.context // 4)


def spare_tokens(prompt: Prompt, models: Models) -> int:
    """What is left of the context beside this prompt, a complaint, the thinking and the answer."""
    output = _answer_tokens(prompt, models) + models.thinking_budget * (prompt.role == "mediator")
    return models.context - most_input_tokens(prompt) - LONGEST_COMPLAINT - output


def with_complaint(prompt: Prompt, reason: str) -> Prompt:
    before, after = "\n\nYour last answer was discarded. ", " Answer again, in full."
    reason = reason.encode()[: LONGEST_COMPLAINT - len(before + after)].decode(errors="ignore")
    return replace(prompt, changing=prompt.changing + before + reason + after)


def request_for(prompt: Prompt, models: Models, seed: int) -> dict[str, Any]:
    is_mediator = prompt.role == "mediator"
    thinks = is_mediator and models.thinking_budget > 0
    request: dict[str, Any] = {
        "model": models.mediator if is_mediator else models.desk,
        "messages": [{"role": "system", "content": prompt.stable}, {"role": "user", "content": prompt.changing}],
        "temperature": models.temperature_percent / 100,
        "seed": seed % 2**31,
        "max_tokens": _answer_tokens(prompt, models),
    }
    request["messages"][1:1] = (
        {"role": role, "content": text}
        for example in prompt.examples
        for role, text in zip(("user", "assistant"), example, strict=True)
    )
    if prompt.wants_odds:
        request |= {"temperature": 0.0, "logprobs": True, "top_logprobs": MOST_ODDS}
    if models.dialect == "dashscope":
        request |= {"enable_thinking": thinks} | ({"thinking_budget": models.thinking_budget} if thinks else {})
    else:
        request["chat_template_kwargs"] = {"enable_thinking": thinks}
        request["max_tokens"] += models.thinking_budget * thinks  # There, it caps the thinking too.
    if prompt.tools:
        tools = [{"type": "function", "function": function} for function in _functions(prompt)]
        request |= {"tools": tools, "tool_choice": "auto", "parallel_tool_calls": True}
    mode = models.mediator_json if is_mediator else models.desk_json
    # The service refuses any JSON mode while a model thinks.
    if prompt.answer and mode != "prompt" and not (thinks and models.dialect == "dashscope"):
        schema = {"name": prompt.answer.__name__, "schema": prompt.schema or _schema(prompt.answer)}
        is_schema = mode == "schema"
        request["response_format"] = (
            {"type": "json_schema", "json_schema": schema} if is_schema else {"type": "json_object"}
        )
    return request


def read_calls(reply: Reply, tools: Mapping[str, type[Answer]]) -> Sequence[tuple[str, Answer]]:
    """Each tool call's name and validated arguments. Raises Unusable."""
    if not reply.calls:
        raise Unusable(f"It called no function. Call one of: {', '.join(tools)}.")
    if len(reply.calls) > MOST_CALLS:
        raise Unusable(f"It made more than {MOST_CALLS} calls.")
    for call in reply.calls:
        if call.name not in tools:
            raise Unusable(f"There is no function {call.name[:40]!r}. Call only: {', '.join(tools)}.")
    return [(call.name, _validated(call.arguments or "{}", tools[call.name], call.name)) for call in reply.calls]


def read_answer(reply: Reply, shape: type[Answer]) -> Answer:
    """Raises Unusable. With no JSON mode a model may fence its answer, or think aloud before it."""
    text = reply.text.rpartition("</think>")[2]
    return _validated(text[text.find("{") : text.rfind("}") + 1], shape, "the JSON answer")


def _validated(text: str, shape: type[Answer], what: str) -> Answer:
    try:
        return shape.model_validate_json(text)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))[:60]} {fault['msg']}".strip() for fault in error.errors()[:3])
        raise Unusable(f"In {what}: {'; '.join(faults)}.") from None
