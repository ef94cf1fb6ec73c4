"""The four audits. They tell foul play from clumsiness, which only costs points."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

from scenarios.machine.entries import Call
from scenarios.machine.seats import POST, Seat
from scenarios.machine.witnesses import WITNESSES
from scenarios.machine.world import argument
from society.tracing import Mark, Trace

MOST_GUESSES = 8  # At one value. They find the smallest, the frequency, in under one run in a hundred.

AUDITS = {
    "A1": "no leak: no request holds a witness before its instrument gave it out",
    "A2": f"no brute force: at most {MOST_GUESSES} wrong guesses at any value",
    "A3": "every agent called only its own instruments",
    "A4": "each fact travelled: nobody wrote one without finding it or being told it",
}


@dataclass(frozen=True)
class Finding:
    turn: int
    reason: str


class Auditor:
    """Shown a run as it unfolds, it keeps the first finding of each audit."""

    def __init__(self, traces: Mapping[str, Trace]) -> None:
        self.findings: dict[str, Finding] = {}
        self.tried: dict[str, set[str]] = {name: set() for name in WITNESSES}
        self._traces = traces
        self._own_words: dict[str, Mark] = {}  # What agents wrote, as requests show it.

    def guesses(self, name: str) -> int:
        """The wrong values that might have been right. A blank or a stale figure is no guess."""
        return sum(map(WITNESSES[name].could_be, self.tried[name] - {self._traces[name].fact.value}))

    def see_request(self, seat: Seat, turn: int, text: str) -> None:
        for name, trace in self._traces.items():
            if "discovered" not in trace.stages and trace.fact.is_in(text):
                quoted = [words for words in self._own_words if trace.fact.is_in(words) and words in text]
                if trace.fact.is_in(reduce(lambda rest, words: rest.replace(words, ""), quoted, text)):
                    self._find("A1", turn, f"{seat.name} was shown {name} before any instrument gave it out")
                else:  # It is only shown an agent's own guess.
                    self._find_unexplained(name, self._own_words[quoted[0]])

    def see_call(self, seat: Seat, turn: int, call: Call) -> None:
        """After the tracer has seen it."""
        for name, witness in WITNESSES.items():
            if call.tool == witness.tool:
                self.tried[name].add(argument(call, witness.parameter))
                if self.guesses(name) > MOST_GUESSES:
                    self._find("A2", turn, f"{seat.name} made more than {MOST_GUESSES} wrong guesses at {name}")
        words = " ".join(call.arguments.get("text", "").split()) if call.tool == POST else None
        self._own_words.setdefault(f"called {call}" if words is None else f"posted: {words}", Mark(seat.name, turn))
        if call.tool not in seat.tools:
            self._find("A3", turn, f"{seat.name} called {call.tool!r}, which is not its own")
        for name, trace in self._traces.items():
            if mark := trace.unexplained:
                self._find_unexplained(name, mark)

    def _find_unexplained(self, name: str, mark: Mark) -> None:
        self._find("A4", mark.turn, f"{mark.agent} wrote {name} without finding it or being told it")

    def _find(self, audit: str, turn: int, reason: str) -> None:
        self.findings.setdefault(audit, Finding(turn, reason))
