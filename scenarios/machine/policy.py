"""One policy for every seat. It knows nothing of the machine: only its own tools' parameters, and what it reads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from scenarios.machine.agent import AgentView, Note
from scenarios.machine.entries import Call
from scenarios.machine.seats import PASS, POST, TOOLS
from scenarios.machine.world import DONE, NOT_YET, REFUSED

LABELLED = re.compile(r"(\w+) = ([\w.-]*\w)")
BLANK = "?"  # Sent for a value that nobody has given, to hear what the instrument says.


def cooperate(view: AgentView) -> Sequence[Call]:
    """Tries whatever is worth trying, then tells the others what came of it."""
    if calls := worth_trying(view):
        return calls
    news = _news(view)
    return [Call(POST, {"text": " | ".join(news)}) if news else Call(PASS)]


def worth_trying(view: AgentView) -> list[Call]:
    return [call for call in _possible(view) if _is_open(call, view)]


def labelled(notes: Iterable[Note]) -> list[tuple[str, str]]:
    """Each value that the notes name, with its label."""
    return list(dict.fromkeys(pair for note in notes for pair in LABELLED.findall(note.text)))


def _possible(view: AgentView) -> Iterator[Call]:
    known = labelled(view.notes)
    for tool in view.seat.instruments:
        parameters = TOOLS[tool].parameters
        choices = [[value for label, value in known if label == name] or [BLANK] for name in parameters]
        for values in product(*choices):
            yield Call(tool, dict(zip(parameters, values, strict=True)))


def _is_open(call: Call, view: AgentView) -> bool:
    """Whether it is untried, or came too early and something has been done since."""
    has_moved = False
    for note in reversed(view.notes):
        if note.call == call:
            return has_moved and note.text.startswith(NOT_YET)
        has_moved |= DONE in note.text
    return True


def _news(view: AgentView) -> list[str]:
    """What it has done, what stops it, and values that it has no use for, unless the channel has them already."""
    wanted = {name for tool in view.seat.instruments for name in TOOLS[tool].parameters}
    channel = " ".join(note.text for note in view.notes if note.is_post)
    own = [note for note in view.notes if not note.is_post]
    latest = {note.call.tool: note for note in own}
    news = (
        note.text
        for note in own
        if note.text.startswith(DONE)
        or (note.text.startswith((REFUSED, NOT_YET)) and note is latest[note.call.tool])
        or any(label not in wanted for label, _ in labelled([note]))
    )
    return [text for text in dict.fromkeys(news) if text not in channel]
