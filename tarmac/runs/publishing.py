"""The result of a run that has come to rest: its outputs, and any rulings that it waits on."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from scenarios.airline.results.plan import plan_of
from society.errors import BadInput
from society.runtime.model_calls.bill import bill
from society.runtime.store import Run
from society.scenario.verifier import Verified
from tarmac.airline.cases import own_columns
from tarmac.outputs.choices import WaitingRuling
from tarmac.outputs.folder import history_files, write_folder
from tarmac.outputs.presenter import UserData, presenter_of, render
from tarmac.runs.references import kept_references, kept_user_data
from tarmac.runs.remarks import with_proposals
from tarmac.runs.results import RunResult
from tarmac.runs.stored_log import stored_log
from workers.history import check_history
from workers.home import Home


def publish(
    home: Home,
    rested: Run,
    history: list[bytes],
    user_data: UserData,
    out: Path | None,
    began: float,
    say: Callable[[str], None],
) -> RunResult | None:
    """Checks the history and writes the outputs. None if the run has moved on since it came to rest."""
    rulings, waiting = waiting_rulings(home, rested), at_stake(home, rested)
    with home.runner.inspect(rested.id) as (run, procedure):
        if run.steps != rested.steps:
            return None
        worked_out = home.store.records(run.id)
        entries = stored_log(home.store, run, worked_out)
        timings = {"command": round(time.time() - began, 3), "steps": home.store.step_seconds(run.id)}
        measured = {"engine": run.options["engine"], "seconds": timings}
        if user_data.remarks:
            user_data = with_proposals(home, plan_of(procedure), user_data, ask=say)
        if procedure.opening.settings.models:
            measured["bill"] = bill(home.store, run.id)
        if rulings:
            measured |= {"status": "waiting for approval", "waiting": list(rulings)}
            # No signature covers the round that waits, so the log that is handed out ends before it.
            signed = next(each.seq for each in reversed(entries) if each.kind in ("opening", "checkpoint"))
            entries, history = entries[: signed + 1], []
        verified = Verified(entries, procedure)
        if history:
            check_history(Verified(list(entries), procedure), history)
        template = run.options.get("notice_template")
        user_data = replace(user_data, notice_template=template, waiting=waiting, worked_out=worked_out)
        outputs = render(verified, user_data, measured)
    if worked_out.changed:
        home.store.put_records(run, worked_out.changed)
    home.runner.keep_state(run.id)
    files = outputs.files | history_files(history)
    if out and not write_folder(out, files, say, is_outdated=lambda: home.store.run(run.id).steps != run.steps):
        return None
    return RunResult(run.id, outputs.summary["status"], outputs.summary, files, out, rulings, waiting)


def at_stake(home: Home, run: Run) -> list[WaitingRuling]:
    if not (run.stop and run.stop.drafts):
        return []
    from tarmac.runs.advice import Advice

    return Advice(home, run).waiting()


def waiting_rulings(home: Home, run: Run) -> dict[str, list[str]]:
    """Each ruling that waits for a verdict, with its exceptions in words."""
    if not (run.stop and run.stop.drafts):
        return {}
    describe, user_data = presenter_of(run.scenario).describe, UserData(kept_references(home.store, run.id))
    with home.runner.inspect(run.id) as (_, procedure):
        return {draft: [describe(each, procedure, user_data) for each in why] for draft, why in run.stop.drafts.items()}


def user_data_of(home: Home, run_id: str, given: UserData | None, say: Callable[[str], None]) -> UserData:
    """A run with no stored case has the user's columns in its folder, which `given` saves reading again."""
    if kept := kept_user_data(home.store, run_id):
        return kept
    references, case = kept_references(home.store, run_id), home.store.run(run_id).options.get("case")
    if given is None or given.path not in (None, case):
        try:
            given = own_columns(case) if case else UserData()
        except BadInput:
            say(f"The outputs lack your own columns, because {case} can no longer be read.")
            given = UserData()
    return replace(given, references=references)
