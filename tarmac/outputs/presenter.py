"""From a verified log to the content of each file. `run` and `replay` both come through here."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from scenarios.airline.results.plan import Plan
from scenarios.airline.ledger.world import AirlineWorld
from society.negotiation.procedure import Negotiation
from society.scenario.procedure import Procedure
from society.scenario.verifier import Verified
from tarmac.airline import tables
from tarmac.airline.answers import Answers
from tarmac.airline.changes import changes_csv
from tarmac.airline.report.page import report_html
from tarmac.airline.roster import Roster


@dataclass(frozen=True)
class Outputs:
    summary: dict[str, Any]
    files: dict[str, bytes]  # By path within the folder.


def airline_plan(procedure: Procedure) -> Plan | None:
    if isinstance(procedure, Negotiation) and isinstance(procedure.holdings.world, AirlineWorld):
        return Plan(procedure.state, procedure.opening)
    return None


def render(verified: Verified, roster: Roster, measured: Mapping[str, Any] | None = None) -> Outputs:
    """`measured` is what no log holds: timings and the bill."""
    summary = _summary(verified) | dict(measured or {})
    files = {"log.jsonl": b"".join([entry.line() for entry in verified.entries])}
    if plan := airline_plan(verified.procedure):
        answers = Answers(plan, roster)
        summary = plan.figures() | {"exceptions": sum(len(concern.parties) for concern in answers.concerns)} | summary
        files |= {
            "plan.csv": tables.plan_csv(answers),
            "rooms.csv": tables.rooms_csv(answers),
            "extras.csv": tables.extras_csv(plan),
            "exceptions.csv": tables.exceptions_csv(answers),
            "report.html": report_html(answers, verified.entries, summary),
        }
        if plan.opening.settings.keep_open or len(plan.state.record.episodes) > 1:
            files["changes.csv"] = changes_csv(plan, roster)
    elif summary["scenario"] == "the-machine":
        from tarmac.machine.report import machine_report

        files["report.html"] = machine_report(verified.procedure, summary)
    files["summary.json"] = (json.dumps(summary, indent=2) + "\n").encode()
    return Outputs(summary, files)


def _summary(verified: Verified) -> dict[str, Any]:
    """What any scenario's summary holds."""
    opening = verified.procedure.opening
    return verified.procedure.summary() | {
        "run": opening.run,
        "scenario": opening.scenario,
        "status": "closed" if verified.is_closed else "open",
        **{name: msgspec.to_builtins(value) for name, value in msgspec.structs.asdict(opening.settings).items()},
        "key": opening.key,
        "entries": len(verified.entries),
        "head": verified.entries[-1].hash,
    }
