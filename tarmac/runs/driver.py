"""Driving a stored run until it rests, on either engine, and writing its outputs."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from society.log.canonical import digest
from society.errors import BadInput, RunFailed
from society.log.chain import Entry
from society.runtime.model_calls.bill import bill
from society.runtime.store import Run
from society.scenario.verifier import Verified
from tarmac.outputs.folder import history_files, write_folder
from tarmac.outputs.presenter import render
from tarmac.airline.roster import Roster
from tarmac.commands.terminal import say
from workers.engine import Engine
from workers.history import check_history
from workers.home import Home
from workers.outages import OutageRetry

ROSTER = "roster/"


@dataclass(frozen=True)
class Rest:
    """A run that is closed or waits for a person."""

    run: Run
    history: list[bytes]


def drive(home: Home, engine: Engine, run: Run, options: Mapping[str, Any], *, with_worker: bool = True) -> Rest:
    if run.key != home.keys.public:
        raise BadInput(
            f"Run {run.id} is signed with another key. Set TARMAC_SIGNING_KEY_FILE to the one that began it."
        )
    say(f"Run {run.id}, {'from the start' if not run.steps else 'going on'}. Engine: {engine.description}.")
    OutageRetry(say).retry(lambda: home.store.set_options(run.id, {**options, "engine": engine.name}, is_restart=True))
    try:
        if engine.name == "inline":
            return _inline(home, run)
        return _on_temporal(home, engine, run, with_worker)
    except KeyboardInterrupt:
        say(f"Interrupted, and nothing is lost. To go on, run the same command, or: tarmac resume {run.id}")
        raise
    except RunFailed as failure:
        raise RunFailed(f"{failure}\nOnce that is put right, go on with: tarmac resume {run.id}") from None


def _narrator(home: Home, run: Run) -> Callable[[], None]:
    told = run.steps

    def narrate() -> None:
        nonlocal told
        for told, line in home.store.progress(run.id, told):  # noqa: B007, B020
            say(f"  {line}")

    return narrate


def _inline(home: Home, run: Run) -> Rest:
    narrate = _narrator(home, run)
    while True:
        home.runner.finish(run.id, narrate)
        if home.store.is_at_rest(run := home.store.run(run.id)):
            return Rest(run, [])


def _on_temporal(home: Home, engine: Engine, run: Run, with_worker: bool) -> Rest:
    from workers.durable_run import DurableRun
    from workers.worker import run_until_done, session

    narrate = _narrator(home, run)

    def on_step() -> None:
        narrate()
        if not with_worker:  # The outputs need the state, and replaying the log can go on while the workers work.
            with home.runner.inspect(run.id):
                pass

    async def follow() -> Rest:
        async with session(engine, home.runner, with_worker=with_worker) as client:
            return Rest(*await DurableRun(client, home.store, run).drive(OutageRetry(say), on_step))

    return run_until_done(follow())


def publish(home: Home, rest: Rest, roster: Roster, out: Path, began: float) -> dict[str, Any] | None:
    """Checks the history and writes the outputs. None if the run has moved on since it came to rest."""
    with home.runner.inspect(rest.run.id) as (run, procedure):
        if run.steps != rest.run.steps:
            return None
        entries = [msgspec.json.decode(line, type=Entry) for line in home.store.lines(run.id, 0, run.head.length)]
        verified = Verified(entries, procedure)
        if rest.history:
            check_history(verified, rest.history)
        timings = {"command": round(time.time() - began, 3), "steps": home.store.step_seconds(run.id)}
        measured = {"engine": run.options["engine"], "seconds": timings}
        if procedure.opening.settings.models:
            measured["bill"] = bill(home.store, run.id)
        outputs = render(verified, roster, measured)
    write_folder(out, outputs.files | history_files(rest.history))
    return outputs.summary


def keep_references(home: Home, run_id: str, references: Mapping[str, str]) -> None:
    """So that a later command can name bookings without the case. The user's other columns are never stored."""
    kept = kept_references(home, run_id)
    if new := {name: booking for name, booking in references.items() if name not in kept}:
        home.store.attach(run_id, ROSTER + digest(list(new)), msgspec.json.encode(new))


def kept_references(home: Home, run_id: str) -> dict[str, str]:
    kept = home.store.attachments(run_id, ROSTER).values()
    return {name: booking for part in kept for name, booking in msgspec.json.decode(part, type=dict[str, str]).items()}
