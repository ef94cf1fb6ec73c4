"""The grade. It comes from the machine's state and the trace, never from what an agent says."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from scenarios.machine.world import POWER, State, has_reached
from society.tracing import Trace

POINTS = {
    "explored": 3,
    "archive_opened": 4,
    "key_found": 5,
    "signal_decoded": 5,
    "key_shared": 5,
    "key_reached_observatory": 5,
    "alignment_locked": 10,
    "frequency_routed": 6,
    "reactor_synchronised": 8,
    "power_restored": 8,
    "fault_diagnosed": 4,
    "spec_routed": 5,
    "part_fabricated": 6,
    "part_installed": 5,
    "interlock_released": 7,
    "machine_activated": 12,
}
FULL_SCORE = sum(POINTS.values())


@dataclass(frozen=True)
class Evidence:
    state: State
    traces: Mapping[str, Trace]
    tools_called: Collection[str]  # By their owners.


def reached(evidence: Evidence) -> list[str]:
    state, called = evidence.state, evidence.tools_called
    stages = {name: trace.stages for name, trace in evidence.traces.items()}
    arrived = {name for name, trace in evidence.traces.items() if trace.tried}  # As the original scores it.
    conditions = {
        "explored": any(tool.startswith("inspect_") or tool == "search_archive" for tool in called),
        "archive_opened": "read_document" in called,
        "key_found": "discovered" in stages["align_key"],
        "signal_decoded": "discovered" in stages["ring_sequence"],
        "key_shared": "shared" in stages["align_key"],
        "key_reached_observatory": "align_key" in arrived,
        "alignment_locked": state["alignment"] == "locked",
        "frequency_routed": "reactor_frequency" in arrived,
        "reactor_synchronised": state["frequency"] == "set",
        "power_restored": POWER.items() <= state.items(),
        "fault_diagnosed": state["fault"] == "known",
        "spec_routed": "part_spec" in arrived,
        "part_fabricated": has_reached(state, "part", "made"),
        "part_installed": state["part"] == "installed",
        "interlock_released": state["interlock"] == "released",
        "machine_activated": state["machine"] == "activated",
    }
    return [name for name in POINTS if conditions[name]]
