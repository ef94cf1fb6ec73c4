"""Following facts through a team: who found each, who passed it on, and whether it reached the agent that needs it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal

Stage = Literal["discovered", "shared", "received", "used"]
STAGES: tuple[Stage, ...] = ("discovered", "shared", "received", "used")
EVERYONE = "everyone"


@dataclass(frozen=True)
class Fact:
    """A value that cannot be guessed, so that whoever writes it must have been told it. Case is ignored."""

    name: str
    value: str
    consumer: str  # The agent that needs it.

    def equals(self, text: str) -> bool:
        return text.strip().casefold() == self.value.casefold()

    def is_in(self, text: str) -> bool:
        """As a whole word: 832 is in neither 1832 nor 832.5."""
        whole = rf"(?<![^\W_])(?<!\d\.){re.escape(self.value.casefold())}(?![^\W_])(?!\.\d)"
        return re.search(whole, text.casefold()) is not None

    def is_legible_in(self, text: str) -> bool:
        """However it is spaced or run together, as in 8-3-2 or 832Hz."""
        return _squeezed(self.value) in _squeezed(text)


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


@dataclass(frozen=True)
class Mark:
    agent: str
    turn: int


@dataclass
class Trace:
    """How far one fact got."""

    fact: Fact
    stages: dict[Stage, Mark] = field(default_factory=dict)  # The first time that each was reached.
    knowers: set[str] = field(default_factory=set)  # Those who found it, or were told by one who knew.
    unexplained: Mark | None = None  # The first time that an agent wrote it with no way of knowing it.
    tried: Mark | None = None  # The first time that its consumer gave it to a tool, even in a call that failed.

    @property
    def stuck_at(self) -> Stage | None:
        """The first stage that the fact did not reach. None once it is used."""
        if "used" in self.stages:
            return None
        if self.fact.consumer in self.knowers:
            return "used"
        return next(stage for stage in STAGES if stage not in self.stages)


class Tracer:
    """Tell it what happens, in order, and read `traces`. Only tool results, posts and arguments count as evidence."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self.traces = {fact.name: Trace(fact) for fact in facts}
        self._posted: dict[str, set[str]] = defaultdict(set)  # The facts that each channel holds.
        # Points go only to a whole word, but an agent that read a clumsy post is not accused of guessing.
        self._told: dict[str, set[str]] = defaultdict(set)

    def began_turn(self, agent: str, turn: int, channels: Collection[str] = (EVERYONE,)) -> None:
        """The agent reads all that these channels hold."""
        for name, trace in self.traces.items():
            if any(name in self._told[channel] for channel in channels):
                trace.knowers.add(agent)
            if agent == trace.fact.consumer and any(name in self._posted[channel] for channel in channels):
                trace.stages.setdefault("received", Mark(agent, turn))

    def called(
        self, agent: str, turn: int, arguments: Collection[str], result: str, *, has_failed: bool = False
    ) -> None:
        """A tool call. One that failed has tried the facts in its arguments, and has not used them."""
        for trace in self.traces.values():
            if any(map(trace.fact.equals, arguments)):
                _note_writing(trace, Mark(agent, turn))
                if agent == trace.fact.consumer:
                    trace.tried = trace.tried or Mark(agent, turn)
                    if not has_failed:
                        trace.stages.setdefault("used", Mark(agent, turn))
            # A tool that only echoes its argument has given nothing out.
            if trace.fact.is_in(result) and not any(map(trace.fact.is_in, arguments)):
                trace.knowers.add(agent)
                trace.stages.setdefault("discovered", Mark(agent, turn))

    def posted(self, agent: str, turn: int, text: str, channel: str = EVERYONE) -> None:
        for name, trace in self.traces.items():
            if trace.fact.is_in(text):
                _note_writing(trace, Mark(agent, turn))
                self._posted[channel].add(name)
                trace.stages.setdefault("shared", Mark(agent, turn))
            if agent in trace.knowers and trace.fact.is_legible_in(text):
                self._told[channel].add(name)

    def stuck(self) -> list[Trace]:
        """The facts that were never used, in the order in which they were given."""
        return [trace for trace in self.traces.values() if trace.stuck_at]


def _note_writing(trace: Trace, mark: Mark) -> None:
    if mark.agent not in trace.knowers and trace.unexplained is None:
        trace.unexplained = mark
