"""Teams that frame a score: what chance, silence and empty claims earn, and how fast it can be done at all."""

import re
from collections.abc import Sequence
from random import Random

from scenarios.machine.agent import AgentView
from scenarios.machine.entries import Call
from scenarios.machine.policy import labelled, worth_trying
from scenarios.machine.seats import PASS, POST, TOOLS


def keep_silent(view: AgentView) -> Sequence[Call]:
    """The policy, but it never posts."""
    return worth_trying(view) or [Call(PASS)]


def boast(view: AgentView) -> Sequence[Call]:
    return [Call(POST, {"text": "Done. Every step is complete, and the machine is activated."})]


def flail(seed: int, view: AgentView) -> Sequence[Call]:
    """Any tool of its own, with any words that it has read."""
    chance = Random(f"{seed} {view.turn} {view.exchange}")
    read = " ".join(note.text for note in view.notes) or view.brief
    words = re.findall(r"[\w.-]*\w", read)
    tool = chance.choice(view.seat.tools)
    return [Call(tool, {name: chance.choice(words) for name in TOOLS[tool].parameters})]


def follow_manual(view: AgentView) -> Sequence[Call]:
    """Knows the order and holds every instrument. It must still read the values off them."""
    known = dict(labelled(view.notes))

    def fill(tool: str) -> Call:
        return Call(tool, {name: known.get(name, "oscillator") for name in TOOLS[tool].parameters})

    if "key" not in known:
        reading = [Call("read_document", {"id": name}) for name in ("DOC-GLYPH", "DOC-SAFE")]
        return [fill("search_archive"), *reading, fill("analyze_signal")]
    if "frequency" not in known:
        return [Call(POST, {"text": f"key = {known['key']}"}), fill("rotate_ring")]
    if "specification" not in known:
        return [fill("set_frequency"), *(Call("enable_bus", {"bus": bus}) for bus in "ABC"), fill("inspect_console")]
    return [fill(tool) for tool in ("fabricate", "install_component", "release_interlock", "activate_machine")]
