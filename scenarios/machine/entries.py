"""The bodies of The Machine's log entries."""

from typing import Literal

from society.model.settings import Consultation
from society.values import Value


class Setup(Value, frozen=True):
    """The `facts` of the opening entry. No agent sees the witnesses."""

    witnesses: dict[str, str]
    briefs: dict[str, str]  # The fixed text of each agent's requests.
    most_tokens: int | None = None  # The input that a model may be sent in the whole run.


class Call(Value, frozen=True):
    tool: str
    arguments: dict[str, str] = {}  # noqa: RUF012

    def __str__(self) -> str:
        return f"{self.tool}({', '.join(f'{name}={value!r}' for name, value in self.arguments.items())})"


class CallResult(Value, frozen=True):
    outcome: Literal["changed", "looked", "refused", "posted", "passed"]
    text: str = ""  # All that the caller is told.
    unmet: tuple[str, ...] = ()  # The state variables that a refused call needed.


class Action(Value, frozen=True):
    call: Call
    result: CallResult


class Exchange(Value, frozen=True):
    """One request to an agent, and what came of its answer."""

    shown: str  # The request's text, after the brief.
    actions: tuple[Action, ...]


class Turn(Value, frozen=True):
    number: int
    agent: str
    exchanges: tuple[Exchange, ...]
    consulted: tuple[Consultation, ...] = ()
    is_out_of_tokens: bool = False  # Its last request could have passed `most_tokens`, and was not sent.

    @property
    def actions(self) -> list[Action]:
        return [action for exchange in self.exchanges for action in exchange.actions]


class GameClosing(Value, frozen=True):
    turns: int
    score: int
    state: dict[str, str]
    failed_audits: tuple[str, ...]
