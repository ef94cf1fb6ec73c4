"""What `run`, `resume` and the steering commands have in common: bring a run to rest, then tell the user."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from society.errors import BadInput
from society.log.opening import Settings
from society.scenario.procedure import Request, Scenario
from society.runtime.store import Run
from tarmac.runs.driver import drive, keep_references, kept_references, publish
from tarmac.outputs.folder import check_writable
from tarmac.commands.summary import pending_rulings, show_pending, show_summary
from tarmac.airline.roster import Roster
from tarmac.commands.terminal import say, show_json
from workers.engine import Engine, choose_engine, running
from workers.home import Home
from workers.outages import OutageRetry


@dataclass
class Conductor:
    home: Home
    out: Path | None = None  # None for wherever the run last wrote.
    with_worker: bool = True
    as_json: bool = False
    began: float = field(default_factory=time.time)
    patience: float = 20  # Seconds to wait for a database that is away at the outset.

    def open(self, scenario: Scenario, settings: Settings, facts: object, run_id: str | None, roster: Roster) -> Run:
        def store() -> Run:
            run = self.home.runner.open(scenario, settings, facts, run_id)
            keep_references(self.home, run.id, roster.references)
            return run

        return OutageRetry(say, self.patience).retry(store)

    def find(self, run_id: str) -> Run:
        try:
            return OutageRetry(say, self.patience).retry(lambda: self.home.store.run(run_id))
        except BadInput as error:
            raise BadInput(f"{error} `tarmac runs` lists them.") from None

    def go_on(self, run: Run, engine: str | None, request: Request | None = None, **known: Any) -> None:
        """For a run that an earlier command began, by default on the engine that it last used."""
        check_writable(self._out(run))
        with running(choose_engine(engine or run.options.get("engine", "auto"), self.home)) as chosen:
            self.conduct(chosen, run, request, **known)

    def conduct(
        self,
        engine: Engine,
        run: Run,
        request: Request | None = None,
        *,
        roster: Roster | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        """Without a roster, the user's columns are read from the last case that the run took in."""
        case = roster.path if roster else None
        store, out = self.home.store, self._out(run)
        options = {"out": str(out.resolve()), "deadline": self._deadline(run), **(options or {})}
        queued = {each.id: each for each in store.inbox(run.id) if not request or each.id != request.id}
        if request:
            store.set_options(run.id, options)
            store.submit(run.id, request)
        elif roster and not run.options.get("is_updated"):
            options["case"] = case
        while True:
            rest = drive(self.home, engine, run, options, with_worker=self.with_worker)
            run = rest.run
            for request_id, refusal in store.refusals(run.id).items():
                if earlier := queued.pop(request_id, None):
                    say(f"REFUSED: the {earlier.kind} that {earlier.by} queued earlier. {refusal}")
            if request:
                self._check_fate(run, request, case)
            names = self._roster(store.run(run.id), roster)
            if run.stop and run.stop.drafts:
                pending = pending_rulings(self.home, run, names)
                if self.as_json:
                    return show_json({"run": run.id, "status": "waiting for approval", "rulings": pending})
                return show_pending(run, pending)
            if summary := OutageRetry(say).retry(partial(publish, self.home, rest, names, out, self.began)):
                return show_json(summary | {"out": str(out)}) if self.as_json else show_summary(summary, out)

    def _out(self, run: Run) -> Path:
        if self.out is None and "out" not in run.options:
            raise BadInput(f"Run {run.id} has no folder for its outputs yet. Give --out.")
        return self.out or Path(run.options["out"])

    def _deadline(self, run: Run) -> float | None:
        limit = self.home.store.opening(run.id).settings.time_limit_ms
        return None if limit is None else self.began + limit / 1000

    def _check_fate(self, run: Run, request: Request, case: str | None) -> None:
        state, refusal = self.home.store.fate(run.id, request.id)
        if state == "refused":
            raise BadInput(f"{refusal}\nNothing has changed, and the run goes on. Correct it, and send it again.")
        if state == "waiting" and run.next_step is None:
            raise BadInput(f"Run {run.id} closed before it could take this in. Start a new run.")
        if state == "waiting" and request.kind not in ("approve", "reject"):
            say(f"The {request.kind} is queued. It is checked, and enters, once the rulings below are decided.")
        if case:
            self.home.store.set_options(run.id, {"case": case, "is_updated": True})

    def _roster(self, run: Run, given: Roster | None) -> Roster:
        references = kept_references(self.home, run.id)
        if given is not None and (given.path is None or given.path == run.options.get("case")):
            return Roster(references, given.columns, given.notes)
        if not (case := run.options.get("case")):
            return Roster(references)
        from scenarios.airline.files.reader import read_case

        try:
            folder = read_case(Path(case))
        except BadInput:
            say(f"The outputs lack your own columns, because {case} can no longer be read.")
            return Roster(references)
        return Roster(references, folder.columns, folder.notes)
