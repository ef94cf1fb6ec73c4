"""A model in a seat. No policy stands behind it: an answer that it spoils twice is a pass."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, create_model

from scenarios.machine.agent import AgentView
from scenarios.machine.entries import Call
from scenarios.machine.seats import PASS, TOOLS
from society.model.gateway import ModelGateway
from society.model.prompt import Prompt, read_calls
from society.model.question import Reply

MOST_TOKENS = 1024  # In an answer.


@cache
def _shape(tool: str) -> type[BaseModel]:
    fields: dict[str, Any] = dict.fromkeys(TOOLS[tool].parameters, (str, ...))
    return create_model(tool, __doc__=TOOLS[tool].purpose, __config__=ConfigDict(coerce_numbers_to_str=True), **fields)


def ask_model(gateway: ModelGateway, view: AgentView) -> Sequence[Call]:
    tools = {tool: _shape(tool) for tool in view.seat.tools}

    def read(reply: Reply) -> list[Call]:
        return [Call(tool, arguments.model_dump()) for tool, arguments in read_calls(reply, tools)]

    prompt = Prompt(view.brief, view.text, tools=tools, max_tokens=MOST_TOKENS)
    return gateway.consult(view.seat.name, prompt, read, len) or [Call(PASS)]
