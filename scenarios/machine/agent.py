"""What an agent is shown, and what it answers. Policies, controls and models all come through here."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from scenarios.machine.entries import Action, Call
from scenarios.machine.seats import PASS, POST, TOOLS, Seat
from scenarios.machine.witnesses import WITNESSES

MOST_EXCHANGES = 5  # In a turn.
MOST_CALLS = 8  # In an answer.
CHANNEL_LENGTH = 600  # In characters. Past it, talk is dropped or cut, or prompts would grow with every turn.
GIST_LENGTH = 70


@dataclass(frozen=True)
class Note:
    """Anyone's post, or one of the agent's own calls with what it was told."""

    turn: int
    agent: str
    call: Call
    text: str

    @property
    def is_post(self) -> bool:
        return self.call.tool == POST

    @property
    def line(self) -> str:
        """Just one, so that no post can pass for anything else."""
        return f"{f'{self.agent} posted' if self.is_post else f'you called {self.call}'}: {' '.join(self.text.split())}"


def notes_for(reader: str, turn: int, agent: str, actions: Iterable[Action]) -> list[Note]:
    """What the reader can see of these actions."""
    return [
        Note(
            turn, agent, each.call, each.call.arguments.get("text", "") if each.call.tool == POST else each.result.text
        )
        for each in actions
        if each.call.tool == POST or (agent == reader and each.call.tool != PASS)
    ]


def without_old_talk(notes: Sequence[Note], reader: str, last_turn: int) -> list[Note]:
    """Shortens a long channel, oldest first: posts that have been read go, and unread ones are cut to their gist.

    A post stays whole if it holds something like a value, or reports an instrument's latest result to the others.
    """
    excess = sum(len(note.text) for note in notes if note.is_post) - CHANNEL_LENGTH
    results = {note.call.tool: note.text for note in notes if not note.is_post}.values()
    kept = []
    for note in notes:
        is_report = note.agent == reader and any(result in note.text for result in results)
        if excess <= 0 or not note.is_post or is_report or _may_hold_value(note.text):
            kept.append(note)
        elif note.turn <= last_turn:
            excess -= len(note.text)
        else:
            kept.append(replace(note, text=note.text[:GIST_LENGTH]))
            excess -= len(note.text[GIST_LENGTH:])
    return kept


def within(notes: Sequence[Note], most_bytes: int) -> list[Note]:
    """The notes that fit, each call and post once. The last to go are those with a value, and then the newest."""

    def worth(each: tuple[int, Note]) -> tuple[bool, bool, int]:
        has_value = _may_hold_value(each[1].text)
        return has_value, has_value and not each[1].is_post, each[0]

    kept = {}
    latest = {note.line if note.is_post else str(note.call): (place, note) for place, note in enumerate(notes)}
    for place, note in sorted(latest.values(), key=worth, reverse=True):
        if (size := len(f"Turn {note.turn}, {note.line}\n".encode())) <= most_bytes:
            kept[place], most_bytes = note, most_bytes - size
    return [kept[place] for place in sorted(kept)]


def _may_hold_value(text: str) -> bool:
    # By shape alone, so that what is kept says nothing of which value is right.
    words = set(re.findall(r"[a-z0-9]+", text.casefold())) - {"sequence"}  # Which has the shape of a code.
    return any(witness.could_be(word) for word in words for witness in WITNESSES.values())


@dataclass(frozen=True)
class AgentView:
    seat: Seat
    brief: str
    turn: int
    exchange: int  # Within the turn, from 0.
    notes: Sequence[Note]  # Oldest first.

    @property
    def text(self) -> str:
        lines = [f"Turn {note.turn}, {note.line}" for note in self.notes]
        return "\n".join(
            [*lines, f"It is turn {self.turn}, and yours: answer {self.exchange + 1} of {MOST_EXCHANGES}."]
        )


class Agent(Protocol):
    """It keeps nothing between calls, so any process can take any turn."""

    def __call__(self, view: AgentView, /) -> Sequence[Call]:
        """The calls to make, in order. If any is to an instrument, the agent is asked again with the results."""


def brief_for(seat: Seat, has_company: bool, *, calls_tools: bool = True) -> str:
    """Where a server has no tool calling, the brief lists the tools. What seats share comes first, for its cache."""
    company = (
        "Others, with other instruments, see only your posts. Post exact values that they may need, and what you lack."
    )
    blanks = {name: {"tool": name, **dict.fromkeys(TOOLS[name].parameters, "...")} for name in seat.tools}
    shapes = (f"{json.dumps(blank, separators=(',', ':'))} {TOOLS[name].purpose}" for name, blank in blanks.items())
    return (
        f"Start a dormant machine. {company if has_company else seat.manual} Do not guess values. "
        f"A post alone ends your turn. You are {seat.name}, in the {seat.room}. "
    ) + (
        f"Give only function calls, up to {MOST_CALLS}."
        if calls_tools
        else "\n".join(['Answer with one line of JSON, {"calls":[...]}, with one or more of:', *shapes])
    )
