"""Where a run stands, and what it waits for."""

from datetime import datetime

from society.runtime.store import Run
from tarmac.runs.publishing import at_stake, waiting_rulings
from tarmac.runs.results import RunListing, RunStatus
from workers.home import Home


def listing_of(run: Run) -> RunListing:
    if run.next_step is None:
        state, detail = "closed", ""
    elif run.stop:
        state, detail = run.stop.kind, f"for {run.stop.reason}" if run.stop.kind == "waiting" else run.stop.reason
    else:
        state, detail = "unfinished", f"at step {run.next_step.name} of round {run.next_step.round}"
    updated = datetime.fromtimestamp(run.updated).astimezone().isoformat(timespec="seconds")
    return RunListing(run.id, run.scenario, state, detail, updated)


def status_of(home: Home, run: Run) -> RunStatus:
    store = home.store
    is_moving = not store.is_at_rest(run) and not (run.stop and run.stop.kind != "waiting")
    return RunStatus(
        **vars(listing_of(run)),
        latest=next((line for _, line in reversed(store.progress(run.id, 0))), None),
        trouble=_trouble(home, run) if is_moving else None,
        queued=", ".join(request.kind for request in store.inbox(run.id) if run.next_step) or None,
        last_refusal=next(reversed(store.refusals(run.id).values()), None),
        entries=run.head.length,
        engine=run.options.get("engine"),
        out=run.options.get("out"),
        rulings=waiting_rulings(home, run),
        waiting=at_stake(home, run),
    )


def _trouble(home: Home, run: Run) -> str | None:
    if run.options.get("engine") != "temporal":
        return f"if no command is at work on it, go on with: tarmac resume {run.id}"
    from workers.worker import run_until_done
    from workers.workflow_status import ask_why_stalled

    idle = f"nothing is at work on it. Go on with: tarmac resume {run.id}"
    return run_until_done(ask_why_stalled(home, run.id, if_idle=idle))
