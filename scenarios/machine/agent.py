"""What an agent is shown, and what it answers. Policies, controls and models all come through here."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from scenarios.machine.entries import Action, Call
from scenarios.machine.seats import PASS, POST, Seat
from scenarios.machine.witnesses import WITNESSES

MOST_EXCHANGES = 5  # In a turn.
MOST_CALLS = 8  # In an answer.
CHANNEL_LENGTH = 2000  # In characters. Past it, old talk is dropped, or prompts would grow with every turn.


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
    """Drops others' oldest posts from a long channel, once they are read, unless they hold something like a value."""
    excess = sum(len(note.text) for note in notes if note.is_post) - CHANNEL_LENGTH
    kept = []
    for note in notes:
        if excess > 0 and note.agent != reader and note.turn < last_turn and not _may_hold_value(note.text):
            excess -= len(note.text)
        else:
            kept.append(note)
    return kept


def _may_hold_value(text: str) -> bool:
    # By shape alone, so that what is kept says nothing of which value is right.
    words = re.findall(r"[a-z0-9]+", text.casefold())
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
        """One line for each note, so that no post can pass for anything else. A repeat is shown at its latest turn."""
        latest: dict[str, int] = {}
        for note in self.notes:
            text = " ".join(note.text.split())
            line = f"{note.agent} posted: {text}" if note.is_post else f"you called {note.call}: {text}"
            latest.pop(line, None)
            latest[line] = note.turn
        lines = [f"Turn {turn}, {line}" for line, turn in latest.items()]
        return "\n".join(
            [*lines, f"It is turn {self.turn}, and yours: answer {self.exchange + 1} of {MOST_EXCHANGES}."]
        )


class Agent(Protocol):
    """It keeps nothing between calls, so any process can take any turn."""

    def __call__(self, view: AgentView, /) -> Sequence[Call]:
        """The calls to make, in order. If any is to an instrument, the agent is asked again with the results."""


def brief_for(seat: Seat, has_company: bool) -> str:
    company = (
        "Others work in other rooms, with other instruments. They see only what you post, and you only what they post. "
        "Nobody has been told how the machine works. Post what others may need, with values copied exactly, "
        "and say what you lack."
    )
    return (
        f"You are {seat.name}, in the {seat.room}. The goal is to start a dormant machine. "
        f"{company if has_company else seat.manual} Only the machine's state counts, never a claim of success. "
        "A refusal costs nothing and says what is missing, but do not guess values. "
        f"Answer with function calls only, up to {MOST_CALLS} at once. After using an instrument you see the results "
        "and answer again. An answer that only posts or passes ends your turn."
    )
