"""A log's verdict, invariant by invariant, in a form that shows nothing of its passengers."""

from collections.abc import Iterable
from typing import Any

from society.errors import BadInput, Violation
from society.negotiation.procedure import INVARIANTS
from society.scenario.verifier import verify_log


def verdict_on(lines: Iterable[bytes], key: str, *, allow_open: bool) -> dict[str, Any]:
    try:
        verified = verify_log(lines, key, allow_open=allow_open)
    except Violation as violation:
        # Its reason can quote the log. And the verifier stops at the first fault, so the rest are not known to hold.
        titles = {**INVARIANTS, violation.invariant: INVARIANTS.get(violation.invariant, "a rule of its scenario")}
        return {
            "ok": False,
            "entry": violation.seq,
            "invariant": violation.invariant,
            "invariants": {
                name: {"title": title, "result": "broken" if name == violation.invariant else "not established"}
                for name, title in titles.items()
            },
        }
    except BadInput:
        raise BadInput("The log has a format or a scenario that this server lacks. Use `tarmac verify`.") from None
    procedure = verified.procedure
    return {
        "ok": True,
        "key": key,
        "run": procedure.opening.run,
        "scenario": procedure.opening.scenario,
        "status": "closed" if verified.is_closed else "open",
        "entries": len(verified.entries),
        "head": verified.entries[-1].hash,
        "invariants": {name: {"title": title, "result": "holds"} for name, title in procedure.invariants.items()},
    }
