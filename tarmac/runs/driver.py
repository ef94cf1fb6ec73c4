"""Driving a stored run until it rests, on either engine."""

from collections.abc import Callable
from dataclasses import dataclass

from society.errors import RunFailed
from society.runtime.store import Run
from workers.engine import Engine
from workers.home import Home
from workers.outages import OutageRetry


@dataclass
class Driver:
    home: Home
    engine: Engine
    with_worker: bool
    say: Callable[[str], None]

    def drive(self, run: Run) -> tuple[Run, list[bytes]]:
        """The run once it is closed or waits for a person, and its history on Temporal."""
        stage = "from the start" if not run.steps else "going on" if run.next_step else "finished before"
        self.say(f"Run {run.id}, {stage}. Engine: {self.engine.description}.")
        self._told, self.home.runner.say = run.steps, lambda line: self.say(f"  {line}")
        try:
            return self._inline(run) if self.engine.name == "inline" else self._on_temporal(run)
        except KeyboardInterrupt:
            self.say(f"Interrupted, and nothing is lost. To go on, run the same command, or: tarmac resume {run.id}")
            raise
        except RunFailed as failure:
            raise RunFailed(f"{failure}\nOnce that is put right, go on with: tarmac resume {run.id}") from None

    def _tell_progress(self, run_id: str) -> None:
        for self._told, line in self.home.store.progress(run_id, self._told):  # noqa: B020
            self.say(f"  {line}")

    def _inline(self, run: Run) -> tuple[Run, list[bytes]]:
        run_id = run.id
        while True:
            self.home.runner.finish(run_id, lambda: self._tell_progress(run_id))
            if self.home.store.is_at_rest(run := self.home.store.run(run_id)):
                return run, []

    def _on_temporal(self, run: Run) -> tuple[Run, list[bytes]]:
        from workers.durable_run import DurableRun
        from workers.worker import run_until_done, session

        def on_step() -> None:
            self._tell_progress(run.id)
            if not self.with_worker:  # The outputs need the state, and the log can be replayed while workers work.
                with self.home.runner.inspect(run.id):
                    pass

        async def follow() -> tuple[Run, list[bytes]]:
            async with session(self.engine, self.home, with_worker=self.with_worker) as client:
                return await DurableRun(client, self.home.store, run).drive(OutageRetry(self.say), on_step)

        return run_until_done(follow())
