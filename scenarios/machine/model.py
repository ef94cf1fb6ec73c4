"""A model in a seat. No policy stands behind it: an answer that it spoils twice is a pass."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from scenarios.machine.agent import AgentView
from scenarios.machine.entries import Call
from scenarios.machine.seats import PASS, POST, TOOLS
from society.model.gateway import ModelGateway
from society.model.prompt import Prompt, object_of, one_of, read_answer, read_calls
from society.model.question import Reply, ToolCall

MOST_TOKENS = 1024  # In an answer.
# A small model fills whatever a schema allows, so it allows less than the game does.
CALLS_IN_SCHEMA, POST_IN_SCHEMA, ARGUMENT_IN_SCHEMA = 2, 160, 24


class Calls(BaseModel):
    """The answer where a server has no tool calling. Each has its `tool` beside its arguments."""

    calls: list[dict[str, Any]] = Field(min_length=1)


@cache
def _shape(tool: str) -> type[BaseModel]:
    fields: dict[str, Any] = dict.fromkeys(TOOLS[tool].parameters, (str, ...))
    return create_model(tool, __doc__=TOOLS[tool].purpose, __config__=ConfigDict(coerce_numbers_to_str=True), **fields)


def _schema(tools: Sequence[str]) -> dict[str, Any]:
    def call_to(tool: str) -> dict[str, Any]:
        text = {"type": "string", "maxLength": POST_IN_SCHEMA if tool == POST else ARGUMENT_IN_SCHEMA}
        return object_of({"tool": one_of([tool]), **dict.fromkeys(TOOLS[tool].parameters, text)})

    calls = {"type": "array", "items": {"anyOf": [*map(call_to, tools)]}, "minItems": 1, "maxItems": CALLS_IN_SCHEMA}
    return object_of({"calls": calls})


def ask_model(gateway: ModelGateway, tokens_left: float, view: AgentView) -> Sequence[Call]:
    """`tokens_left` is what the run had when this turn began."""
    tools, calls_tools = {tool: _shape(tool) for tool in view.seat.tools}, gateway.models.calls_tools

    def read(reply: Reply) -> list[Call]:
        if not calls_tools:
            calls = read_answer(reply, Calls).calls
            reply = Reply(calls=tuple(ToolCall(str(call.pop("tool", "")), json.dumps(call)) for call in calls))
        return [Call(tool, arguments.model_dump()) for tool, arguments in read_calls(reply, tools)]

    shape: dict[str, Any] = {"tools": tools} if calls_tools else {"answer": Calls, "schema": _schema(view.seat.tools)}
    prompt = Prompt(view.brief, view.text, max_tokens=MOST_TOKENS, **shape)
    left = tokens_left - sum(each.tokens for each in gateway.consulted)
    return gateway.consult(view.seat.name, prompt, read, len, left) or [Call(PASS)]
