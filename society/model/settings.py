"""Which models answer and how, what they cost, and what the log records of them."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec
from msgspec import Struct

from society.values import Value

Role = Literal["desk", "mediator", "embedding"]
JsonMode = Literal["schema", "object", "prompt"]
Dialect = Literal["dashscope", "template"]  # `template` is vLLM's and llama.cpp's way to switch thinking.


class Models(Struct, frozen=True, forbid_unknown_fields=True):
    """The settings that can change an answer, and so are part of a run's identity."""

    is_hosted: bool  # Whether Alibaba's service answers. Any other server may serve anything under any name.
    server: str = ""  # For any other, a digest of its address, so that another server makes another run.
    desk: str = "qwen3.7-plus"
    mediator: str = "qwen3.7-max"
    embedding: str | None = "text-embedding-v4"  # With none, the rulebook is not searched.
    temperature_percent: int = 20
    dialect: Dialect = "dashscope"
    desk_json: JsonMode = "object"  # With `schema` a desk is offered no tools, and gives every answer as JSON.
    mediator_json: JsonMode = "prompt"
    thinking_budget: int = 2048  # The mediator's, in tokens. 0 turns thinking off.
    max_tokens: int = 4096
    context: int = 8192  # The tokens that a prompt, its thinking and its answer may take together.

    @property
    def calls_tools(self) -> bool:
        return self.desk_json != "schema"


class Spending(Struct, frozen=True):
    """The settings that a rerun may change. They are kept in the run's options, under `OPTION`."""

    max_cost: float = 5.0
    # US dollars for a million tokens, in and out.
    desk_price: tuple[float, float] = (0.40, 1.60)
    mediator_price: tuple[float, float] = (2.50, 7.50)
    embedding_price: float = 0.07
    cached_rate: float = 0.2  # The share of the price that a cached input token costs.
    batch_rate: float = 0.5
    min_usable: float = 0.5
    concurrency: int = 4
    timeout_seconds: float = 300
    patience_seconds: float = 120

    def cost(self, role: Role, tokens_in: int, cached: int, tokens_out: int, *, is_batch: bool = False) -> float:
        prices = {"desk": self.desk_price, "mediator": self.mediator_price, "embedding": (self.embedding_price, 0.0)}
        price_in, price_out = prices[role]
        if is_batch:
            return self.batch_rate * (tokens_in * price_in + tokens_out * price_out) / 1e6
        return ((tokens_in - cached + cached * self.cached_rate) * price_in + tokens_out * price_out) / 1e6


OPTION = "spending"


def spending_of(options: Mapping[str, Any]) -> Spending:
    return msgspec.convert(options.get(OPTION, {}), Spending)


class Consultation(Value, frozen=True):
    """One turn that was put to a model."""

    speaker: str
    result: Literal["usable", "retried", "fallback"]  # `retried` was usable the second time. After that a policy acts.
    answers: int  # 0 if the prompt was too long to send.
    moves: int = 0  # How many of the turn's moves were the model's.
    tokens: int = 0  # In its prompts, as the server counted them.
