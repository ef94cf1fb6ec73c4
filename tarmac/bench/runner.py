"""Opening a bench's runs in the store, driving them on either engine, and collecting their results."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from society.runtime.database import is_passing
from society.runtime.store import Run
from tarmac.bench.design import POLICY, Trial
from tarmac.bench.results import TrialResult, add_gaps, add_losers, collect, score_unlogged
from tarmac.runs.service import RunService, spending_options
from workers.engine import Engine
from workers.outages import OutageRetry

if TYPE_CHECKING:
    from temporalio.client import Client

    from workers.durable_ablation import DurableAblation

PROGRESS_SECONDS = 2


class _ProgressLine:
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._line, self._said = "", 0.0

    def tell(self, runs: Sequence[Run]) -> None:
        done, failed = sum(not run.next_step for run in runs), sum(bool(run.stop) for run in runs)
        line = f"  {done:,} of {len(runs):,} logged runs done" + (f", {failed:,} failed" if failed else "")
        if line != self._line and (done + failed == len(runs) or time.monotonic() - self._said > PROGRESS_SECONDS):
            self._line, self._said = line, time.monotonic()
            self._say(line)


@dataclass
class Bench:
    service: RunService
    engine: Engine
    trials: Sequence[Trial]
    out: Path
    spending: Mapping[str, Any]
    concurrency: int
    batches: bool
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        self.home = self.service.home
        self.runs = {trial.folder: self._open(trial) for trial in self.trials if trial.is_logged}

    def _open(self, trial: Trial) -> Run:
        facts, roster = trial.source.facts(trial.settings, self.home.keys)
        run = self.service.open(trial.source.scenario, trial.settings, facts, None, roster)
        # So that `tarmac resume` knows where to write, and with what.
        options = {"out": run.options.get("out", str((self.out / trial.folder).resolve())), "engine": self.engine.name}
        options |= spending_options(run, self.spending) if trial.settings.models else {}
        OutageRetry(self.say).retry(lambda: self.home.store.set_options(run.id, options, is_restart=True))
        return run

    def _ablation(self, client: "Client") -> "DurableAblation":
        from workers.durable_ablation import DurableAblation

        live = {self.runs[trial.folder].id for trial in self.trials if trial.brain != POLICY}
        return DurableAblation(client, self.home.store, list(self.runs.values()), live, self.concurrency, self.batches)

    def submit(self) -> str:
        """Gives the workflow's id."""
        from workers.worker import run_until_done, session
        from workers.workflow_status import retry_outages

        async def start() -> str:
            async with session(self.engine, self.home, with_worker=False) as client:
                ablation = self._ablation(client)
                await retry_outages(ablation.start, OutageRetry(self.say))
                return ablation.handle.id

        return run_until_done(start())

    def drive(self, *, with_worker: bool) -> None:
        if self.engine.name == "inline":
            return self._inline()
        from workers.worker import run_until_done, session

        async def follow() -> None:
            async with session(self.engine, self.home, with_worker=with_worker) as client:
                await self._ablation(client).drive(OutageRetry(self.say), _ProgressLine(self.say).tell)

        return run_until_done(follow()) if self.runs else None

    def _inline(self) -> None:
        progress, runs = _ProgressLine(self.say), {run.id: run for run in self.runs.values()}
        for run_id in runs:
            try:
                self.home.runner.finish(run_id)
            except Exception as error:  # The store has the cause, and the other runs can go on.
                if is_passing(error):
                    raise
            runs[run_id] = self.home.store.run(run_id)
            progress.tell(list(runs.values()))

    def results(self) -> list[TrialResult]:
        results = [OutageRetry(self.say).retry(partial(self._result, trial)) for trial in self.trials]
        add_gaps(results)
        add_losers(results)
        return results

    def _result(self, trial: Trial) -> TrialResult:
        if not trial.is_logged:
            return score_unlogged(trial, self.home)
        run_id, history = self.runs[trial.folder].id, None
        if self.engine.name != "inline":
            from workers.durable_ablation import kept_history

            history = kept_history(self.home.store, run_id)
        return collect(trial, run_id, history, self.home, self.out, self.say)
