"""Who sits where, with which instruments. This is all that an agent is told beforehand."""

from dataclasses import dataclass

POST, PASS = "post", "pass"


@dataclass(frozen=True)
class Tool:
    purpose: str
    parameters: tuple[str, ...] = ()


TOOLS = {
    "inspect_star_map": Tool("Look at the star map and its rings."),
    "observe_signal": Tool("Listen to the incoming signal."),
    "rotate_ring": Tool("Turn the rings.", ("key", "sequence")),
    "inspect_reactor": Tool("Read the reactor's panel."),
    "set_frequency": Tool("Tune the reactor.", ("frequency",)),
    "enable_bus": Tool("Switch on one power bus, named by its letter.", ("bus",)),
    "search_archive": Tool("Look for documents.", ("query",)),
    "read_document": Tool("Read one document.", ("id",)),
    "inspect_relays": Tool("Look over the relays."),
    "analyze_signal": Tool("Run the analyser."),
    "inspect_components": Tool("Look over the workshop."),
    "fabricate": Tool("Make a part.", ("specification",)),
    "inspect_console": Tool("Read the console."),
    "install_component": Tool("Fit a part.", ("part",)),
    "release_interlock": Tool("Release the safety interlock.", ("code",)),
    "activate_machine": Tool("Start the machine."),
    POST: Tool("Tell the team.", ("text",)),
    PASS: Tool("End your turn."),
}
INSTRUMENTS = tuple(name for name in TOOLS if name not in (POST, PASS))


@dataclass(frozen=True)
class Seat:
    name: str
    room: str
    instruments: tuple[str, ...]
    manual: str = ""  # What it is told of the machine. Only a control is told anything.

    @property
    def tools(self) -> tuple[str, ...]:
        return (*self.instruments, POST, PASS)


CREW = (
    Seat("atlas", "observatory", ("inspect_star_map", "observe_signal", "rotate_ring")),
    Seat("boron", "reactor", ("inspect_reactor", "set_frequency", "enable_bus")),
    Seat("cipher", "archive", ("search_archive", "read_document")),
    Seat("delta", "relay room", ("inspect_relays", "analyze_signal")),
    Seat("echo", "workshop", ("inspect_components", "fabricate")),
    Seat("flux", "control room", ("inspect_console", "install_component", "release_interlock", "activate_machine")),
)
SOLO = Seat(
    "solo",
    "whole building",
    INSTRUMENTS,
    "The order is: search the archive, read DOC-GLYPH and DOC-SAFE, analyse the signal, turn the rings, tune the "
    "reactor, switch on buses A, B and C, read the console, make the part, fit it, release the interlock, start the "
    "machine. Post the key when you have it.",
)
