"""Seeing where runs stand."""

from datetime import datetime
from typing import TYPE_CHECKING

from tarmac.commands.options import Json, RunId
from tarmac.commands.terminal import show, show_json, show_table

if TYPE_CHECKING:
    from society.runtime.store import Run
    from workers.home import Home


def runs(as_json: Json = False) -> None:
    """List the runs in this installation's database, oldest first.

    Example: tarmac runs
    """
    from workers.home import Home

    standings = [_standing(run) for run in Home().store.runs()]
    if as_json:
        show_json(standings)
    elif standings:
        columns = ("run", "scenario", "state", "updated", "detail")
        show_table([[name.upper() for name in columns], *([each[name] for name in columns] for each in standings)])
    else:
        show("There are no runs yet. Start one with: tarmac run storm-dfw --out out")


def status(run_id: RunId, as_json: Json = False) -> None:
    """Show where a run stands, and what it waits for.

    Example: tarmac status 3f9c2a7be014
    """
    from tarmac.runs.service import Conductor
    from tarmac.runs.driver import kept_references
    from tarmac.commands.summary import pending_rulings, show_pending
    from tarmac.airline.roster import Roster
    from workers.home import Home

    home = Home()
    run = Conductor(home, patience=0).find(run_id)
    queued = [request.kind for request in home.store.inbox(run.id)] if run.next_step else []
    latest = home.store.progress(run.id, 0)[-1:]
    is_moving = run.next_step and not home.store.is_at_rest(run) and not (run.stop and run.stop.kind != "waiting")
    standing = _standing(run) | {
        "latest": latest[0][1] if latest else None,
        "trouble": _trouble(home, run) if is_moving else None,
        "queued": ", ".join(queued) or None,
        "last_refusal": next(reversed(home.store.refusals(run.id).values()), None),
        "entries": run.head.length,
        "engine": run.options.get("engine"),
        "out": run.options.get("out"),
    }
    pending = pending_rulings(home, run, Roster(kept_references(home, run.id)))
    if as_json:
        return show_json(standing | {"rulings": pending})
    show_table((name.replace("_", " ").capitalize(), value) for name, value in standing.items() if value)
    return show_pending(run, pending) if pending else None


def _standing(run: "Run") -> dict[str, object]:
    if run.next_step is None:
        state, detail = "closed", ""
    elif run.stop:
        state, detail = run.stop.kind, f"for {run.stop.reason}" if run.stop.kind == "waiting" else run.stop.reason
    else:
        state, detail = "unfinished", f"at step {run.next_step.name} of round {run.next_step.round}"
    updated = datetime.fromtimestamp(run.updated).astimezone().isoformat(timespec="seconds")
    return {"run": run.id, "scenario": run.scenario, "state": state, "detail": detail, "updated": updated}


def _trouble(home: "Home", run: "Run") -> str | None:
    """What Temporal knows of an unfinished run. No server is started to ask."""
    if run.options.get("engine") != "temporal":
        return f"if no command is at work on it, go on with: tarmac resume {run.id}"
    from temporalio.service import RPCError, RPCStatusCode

    from workers.connection import Refused, Unreachable, connect_to, connect_to_own_server, workflow_id
    from workers.engine import choose_engine
    from workers.workflow_status import trouble
    from workers.worker import run_until_done

    idle = f"nothing is at work on it. Go on with: tarmac resume {run.id}"

    async def ask() -> str | None:
        server = choose_engine("temporal", home).private_server
        if server and not (address := server.running_address()):
            return idle
        client = await (connect_to(address) if server and address else connect_to_own_server())
        return await trouble(client.get_workflow_handle(workflow_id(home.store, run.id)))

    try:
        return run_until_done(ask())
    except (Unreachable, Refused) as error:
        return str(error)
    except RPCError as error:
        return idle if error.status == RPCStatusCode.NOT_FOUND else f"Temporal says: {error.message}"
