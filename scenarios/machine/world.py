"""The machine itself: nine variables, and what each call does to them. No fixed text has three digits in a row."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from scenarios.machine.entries import Call, CallResult
from scenarios.machine.seats import PASS, POST, Seat
from scenarios.machine.witnesses import WITNESSES

State = Mapping[str, str]

# Each variable starts at its first value, and only ever moves on.
VARIABLES = {
    "alignment": ("free", "locked"),
    "frequency": ("unset", "set"),
    "bus_a": ("off", "on"),
    "bus_b": ("off", "on"),
    "bus_c": ("off", "on"),
    "fault": ("unknown", "known"),
    "part": ("none", "made", "installed"),
    "interlock": ("engaged", "released"),
    "machine": ("dormant", "activated"),
}
START: State = {name: values[0] for name, values in VARIABLES.items()}
POWER = {"bus_a": "on", "bus_b": "on", "bus_c": "on"}

# How an answer begins: the call worked, it never will with these arguments, or it may later.
DONE, REFUSED, NOT_YET = "Done.", "Refused.", "Not yet."


@dataclass(frozen=True)
class Transition:
    variable: str
    value: str
    done: str
    wrong: str = ""
    needs: State = field(default_factory=dict)
    early: str = ""


TRANSITIONS = {
    "rotate_ring": Transition(
        "alignment",
        "locked",
        done="The rings are locked, and their dial shows the reactor's tuning: frequency = {reactor_frequency}",
        wrong="The rings move only for the right key and the right sequence together.",
    ),
    "set_frequency": Transition(
        "frequency",
        "set",
        done="The reactor is in tune.",
        wrong="That does not fit this unit, and nor does its old figure.",
        needs={"alignment": "locked"},
        early="The observatory must lock its rings first.",
    ),
    "inspect_console": Transition(
        "fault",
        "known",
        done="An oscillator has failed. The workshop can build one from this: specification = {part_spec}",
        needs=POWER,
        early="The console is dark until all three buses have power.",
    ),
    "fabricate": Transition(
        "part",
        "made",
        done="The oscillator is made, and can be fitted.",
        wrong="The fabricator knows no such part.",
        needs={"fault": "known"},
        early="No fault has been diagnosed.",
    ),
    "install_component": Transition(
        "part",
        "installed",
        done="The oscillator is fitted, and its bay is shut.",
        needs={"part": "made"},
        early="No newly made part is waiting to be fitted.",
    ),
    "release_interlock": Transition(
        "interlock",
        "released",
        done="The interlock is released.",
        wrong="The code is wrong.",
        needs={"part": "installed"},
        early="The oscillator bay is still open.",
    ),
    "activate_machine": Transition(
        "machine",
        "activated",
        done="The machine is running.",
        needs={"alignment": "locked", **POWER, "part": "installed", "interlock": "released"},
        early="The machine needs: {unmet}.",
    ),
}
BUSES = {
    letter: Transition(
        f"bus_{letter}",
        "on",
        done=f"Bus {letter.upper()} has power.",
        needs={"frequency": "set"},
        early="The reactor has no frequency.",
    )
    for letter in "abc"
}

DOCUMENTS = {
    "doc-glyph": "The observatory's rings need the signal's sequence, together with this: key = {align_key}",
    "doc-safe": "For the interlock in the control room: code = {interlock_code}",
    "doc-sync": "The reactor as first built: frequency = 42.0",
    "doc-retro": "Since the retrofit, the observatory reports the reactor's frequency when its rings lock.",
}
READINGS = {
    "inspect_star_map": "The rings are {alignment}. They take a key and a sequence.",
    "observe_signal": "The signal repeats, but only the relay room can decode it.",
    "inspect_reactor": "A retrofitted unit, which takes a frequency of three digits, now {frequency}. "
    "Switches: bus = A ({bus_a}), bus = B ({bus_b}), bus = C ({bus_c}).",
    "search_archive": "Four documents: " + ", ".join(f"id = {name.upper()}" for name in DOCUMENTS),
    "inspect_relays": "The analyser holds a capture of the signal.",
    "analyze_signal": "Decoded, for use in the observatory: sequence = {ring_sequence}",
    "inspect_components": "The fabricator needs a specification. Faults are reported at the control room's console.",
}


def has_reached(state: State, variable: str, value: str) -> bool:
    return VARIABLES[variable].index(state[variable]) >= VARIABLES[variable].index(value)


def argument(call: Call, parameter: str) -> str:
    """As the machine compares it: whole, and in lower case."""
    return call.arguments.get(parameter, "").strip().casefold()


def operate(state: State, seat: Seat, call: Call, witnesses: Mapping[str, str]) -> tuple[State, CallResult]:
    """The state after a call, and its result. No result repeats an argument."""
    if call.tool not in seat.tools:
        return state, _refusal("That instrument is not yours.")
    if call.tool in (POST, PASS):
        return state, CallResult("posted" if call.tool == POST else "passed")
    if call.tool in READINGS:
        return state, CallResult("looked", READINGS[call.tool].format(**state, **witnesses))
    if call.tool == "read_document":
        if document := DOCUMENTS.get(argument(call, "id")):
            return state, CallResult("looked", document.format(**witnesses))
        return state, _refusal("No document has that id. A search lists them all.")
    transition = BUSES.get(argument(call, "bus")) if call.tool == "enable_bus" else TRANSITIONS[call.tool]
    if transition is None:
        return state, _refusal("Name one bus, by its letter alone: A, B or C.")
    wanted = {each.parameter: witnesses[name] for name, each in WITNESSES.items() if each.tool == call.tool}
    if any(argument(call, parameter) != value for parameter, value in wanted.items()):
        return state, _refusal(transition.wrong)
    if unmet := tuple(name for name, value in transition.needs.items() if state[name] != value):
        listed = ", ".join(f"{name} {transition.needs[name]}" for name in unmet)
        return state, CallResult("refused", f"{NOT_YET} {transition.early.format(unmet=listed)}", unmet)
    text = f"{DONE} {transition.done.format(**witnesses)}"
    if has_reached(state, transition.variable, transition.value):
        return state, CallResult("looked", text)
    return {**state, transition.variable: transition.value}, CallResult("changed", text)


def _refusal(reason: str) -> CallResult:
    return CallResult("refused", f"{REFUSED} {reason}")
