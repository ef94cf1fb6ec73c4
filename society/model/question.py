"""A request to a model and its reply, as they are stored."""

from typing import Any

from msgspec import Struct

from society.model.settings import Role


class Question(Struct, frozen=True):
    id: str
    speaker: str
    round: int
    role: Role
    request: dict[str, Any]  # The body of the HTTP request, less what concerns streaming.

    @property
    def thinks(self) -> bool:
        return "thinking_budget" in self.request or self.request.get("chat_template_kwargs") == {
            "enable_thinking": True
        }


class ToolCall(Struct, frozen=True):
    name: str
    arguments: str


class Usage(Struct, frozen=True):
    input: int = 0
    cached: int = 0  # Of the input.
    output: int = 0
    thinking: int = 0  # Of the output.


class Reply(Struct, frozen=True):
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    vectors: tuple[tuple[float, ...], ...] = ()
    fault: str | None = None  # Why it cannot be used, whatever it says.
    is_blocked: bool = False  # By moderation or for its length, so that asking again is pointless.
    model: str = ""  # As the server names it.
    server: str = ""
    usage: Usage | None = None
    odds: tuple[tuple[str, float], ...] = ()  # The likeliest first tokens, with their log-probabilities, if given.


class Unanswered(Exception):
    """The step needs these answers, and has written nothing. It will be taken again."""

    def __init__(self, questions: list[Question]) -> None:
        self.questions = questions


class Unusable(Exception):
    """An answer is malformed or illegal. The message is shown to the model."""
