"""The options that `run` and `bench` share for model brains."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from society.errors import BadInput

if TYPE_CHECKING:
    from society.model.settings import Models

Brain = Annotated[
    Literal["policy", "qwen"],
    Option(
        help="qwen asks the server at DASHSCOPE_BASE_URL (by default Alibaba's, in Singapore), with DASHSCOPE_API_KEY."
    ),
]
MaxCost = Annotated[
    float | None, Option(metavar="USD", min=0, help="Pause a run before its model calls could cost more. Default: 5.")
]
MinUsable = Annotated[
    float | None,
    Option(metavar="SHARE", min=0, max=1, help="Fail a run if a smaller share of answers was usable. Default: 0.5."),
]
SMALLEST_CONTEXT = 4096
JsonMode = Literal["schema", "object", "prompt"]
SETTING_NAMES = {f"{role}_model": role for role in ("desk", "mediator", "embedding")}
SETTING_NAMES |= {"model_concurrency": "concurrency", "model_timeout": "timeout_seconds"}
SETTING_NAMES |= {"model_patience": "patience_seconds"}


def _option(metavar: str | None, text: str, **limits: Any) -> Any:
    return Option(metavar=metavar, help=text, **limits)


@dataclass(frozen=True)
class ModelOptions:
    """None leaves a setting at its default, which `society.model.settings` holds."""

    max_cost: MaxCost = None
    min_usable: MinUsable = None
    desk_model: Annotated[str | None, _option("NAME", "Default: qwen3.7-plus.")] = None
    mediator_model: Annotated[str | None, _option("NAME", "Default: qwen3.7-max.")] = None
    embedding_model: Annotated[
        str | None, _option("NAME", "Default: text-embedding-v4. With `none`, the rulebook is not searched.")
    ] = None
    temperature: Annotated[float | None, _option("T", "Default: 0.2.", min=0, max=1.99)] = None
    thinking_budget: Annotated[
        int | None, _option("TOKENS", "For the mediator; 0 for none. Default: 2048.", min=0, max=100_000)
    ] = None
    max_tokens: Annotated[int | None, _option("TOKENS", "For one answer. Default: 4096.", min=16, max=100_000)] = None
    context: Annotated[
        int | None,
        _option("TOKENS", "For a prompt and its answer together. Default: 8192.", min=SMALLEST_CONTEXT, max=10**7),
    ] = None
    dialect: Annotated[
        Literal["dashscope", "template"] | None, _option(None, "`template` for vLLM and llama.cpp. Default: dashscope.")
    ] = None
    desk_json: Annotated[
        JsonMode | None, _option(None, "How JSON is asked of desks; `schema` needs no tool calling. Default: object.")
    ] = None
    mediator_json: Annotated[JsonMode | None, _option(None, "And of the mediator. Default: prompt.")] = None
    desk_price: Annotated[
        tuple[float, float] | None, _option("IN OUT", "USD for a million tokens. Default: 0.40 1.60.", min=0)
    ] = None
    mediator_price: Annotated[tuple[float, float] | None, _option("IN OUT", "Default: 2.50 7.50.", min=0)] = None
    embedding_price: Annotated[float | None, _option("IN", "Default: 0.07.", min=0)] = None
    cached_rate: Annotated[float | None, _option("SHARE", "Of the price, if cached. Default: 0.2.", min=0, max=1)] = (
        None
    )
    model_concurrency: Annotated[
        int | None, _option("N", "Calls at once, in a process. Default: 4.", min=1, max=32)
    ] = None
    model_timeout: Annotated[float | None, _option("SECONDS", "For one call. Default: 300.", min=0.1, max=3600)] = None
    model_patience: Annotated[
        float | None, _option("SECONDS", "How long to wait out an outage. Default: 120.", min=0, max=86_400)
    ] = None

    def models(self, brain: str) -> "Models | None":
        """For `Settings.models`."""
        if brain == "policy":
            return None
        from msgspec.structs import replace

        from society.log.canonical import digest
        from society.model.endpoint import Endpoint
        from society.model.settings import Models

        given = self._given(Models.__struct_fields__)
        if self.temperature is not None:
            given["temperature_percent"] = round(100 * self.temperature)
        if given.get("embedding", "").lower() == "none":
            given["embedding"] = None
        endpoint = Endpoint.from_environment()
        usual = Models(endpoint.is_hosted, "" if endpoint.is_hosted else digest(endpoint.address)[:8])
        thinking = given.get("thinking_budget", usual.thinking_budget)
        context = given.setdefault("context", usual.context + max(0, thinking - usual.thinking_budget))
        if context - thinking < SMALLEST_CONTEXT:
            raise BadInput(
                f"--context {context} leaves no room for a prompt beside {thinking} tokens of thinking. "
                f"Give a --thinking-budget of {context - SMALLEST_CONTEXT} at most."
            )
        return replace(usual, **given)

    def spending(self) -> dict[str, Any]:
        """The fields of `Spending` that were given."""
        from society.model.settings import Spending

        return self._given(Spending.__struct_fields__)

    def _given(self, wanted: Collection[str]) -> dict[str, Any]:
        named = ((SETTING_NAMES.get(option, option), value) for option, value in vars(self).items())
        return {name: value for name, value in named if name in wanted and value is not None}

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            numbers = value if isinstance(value, tuple) else (value,)
            if any(isinstance(number, float) and not math.isfinite(number) for number in numbers):
                raise BadInput(f"--{name.replace('_', '-')} needs an ordinary number.")
