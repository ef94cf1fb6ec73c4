"""Kills commands, workers and the Temporal server at random, and compares each final log with an undisturbed one.

The seed fixes whom each trial kills and after how many steps. Where in a step a kill lands is up to the machine.
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import psutil

from benchmarks.writer import write_case
from scripts.simulator.shift import disputed_case
from society.runtime.store import Store
from tests.services import local_postgres, new_database, program
from tests.support import Installation
from workers.private_server import PrivateServer

KILLS_PER_TRIAL = 6
STALL_SECONDS = 120
TAKEOVER_SECONDS = 10
VERDICTS = ("reject", "approve")


class Failed(Exception):
    pass


@dataclass(frozen=True)
class Kill:
    victim: str  # command, verdict (a command that gives one), worker or server
    database: str
    takeover: float | None = None  # Seconds until another worker, already running, had finished a step.


@dataclass(frozen=True)
class Script:
    commands: list[list[str]]
    log: bytes  # When nothing disturbs them.


class Child:
    """A `tarmac` process, which may end only by success or by our hand."""

    def __init__(self, tarmac: Installation, *arguments: object) -> None:
        self._tarmac, self._arguments = tarmac, arguments
        self.start()

    def start(self) -> None:
        with tempfile.NamedTemporaryFile(dir=self._tarmac.home.parent, suffix=".txt", delete=False) as output:
            self.process = self._tarmac.start(*self._arguments, stdout=output, stderr=output)
        self._output, self._is_killed = Path(output.name), False

    def kill(self) -> None:
        self._is_killed = True
        self.process.kill()
        self.process.wait()

    def has_finished(self) -> bool:
        if not self._is_killed and self.process.poll():
            raise Failed(f"{self._arguments[0]} exited with {self.process.returncode}:\n{self.said()}")
        return bool(self.process.returncode == 0)

    def said(self) -> str:
        return self._output.read_text()

    def is_working(self) -> bool:
        return "Working on" in self.said()

    def cpu_seconds(self) -> float:
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])


class Trial:
    """One run in a new home. With workers, the command only follows. Without, it brings its own."""

    def __init__(self, folder: Path, chance: random.Random, url: str | None, *, workers: int) -> None:
        self._chance, self._database, self._out = chance, "Postgres" if url else "SQLite", folder / "out"
        self._tarmac = Installation(folder / "home", **({"TARMAC_DB_URL": url} if url else {})).with_fixed_key()
        self._store = Store(url or f"sqlite:///{self._tarmac.home / 'tarmac.db'}")
        self._server = PrivateServer(self._tarmac.home.resolve() / "temporal", program("temporal"))
        self._workers = [Child(self._tarmac, "worker") for _ in range(workers)]
        self._children = [*self._workers]

    def run(self, script: Script, most_kills: int) -> tuple[list[Kill], bytes]:
        try:
            self._until("the workers to start", lambda: all(worker.is_working() for worker in self._workers))
            following = ["--no-worker"] if self._workers else []
            kills: list[Kill] = []
            for command in script.commands:
                self._is_verdict = command[0] in VERDICTS
                self._command = Child(self._tarmac, *command, "--out", self._out, *following)
                self._children.append(self._command)
                # Where there are verdicts, the kills are kept for them.
                while (self._is_verdict or len(script.commands) == 1) and len(kills) < most_kills:
                    if self._command.has_finished():
                        break
                    kills += self._strike()
                self._until(f"{command[0]} to end", self._command.has_finished)
            self._leave()
            self._tarmac("verify", self._out, "--history")
            return kills, (self._out / "log.jsonl").read_bytes()
        finally:
            for child in self._children:
                child.kill()
            if server := self._server.find():
                server.kill()
            self._store.engine.dispose()

    def _strike(self) -> list[Kill]:
        victim = self._chance.choice(
            [*["command"] * (1 + self._is_verdict), "server", *["worker"] * len(self._workers)]
        )
        # With no step to wait for, the kill tends to land in a start-up or a recovery.
        steps = self._chance.randrange(victim == "worker", 5)
        delay = self._chance.uniform(0, 0.03 if steps else 1.5)
        idle = {worker: worker.cpu_seconds() for worker in self._workers if worker.is_working()}
        self._await_steps(steps)
        time.sleep(delay)
        if self._command.has_finished():
            return []
        if victim == "command":
            self._command.kill()
            self._command.start()
            victim = "verdict" if self._is_verdict else victim
        elif victim == "worker":
            return self._kill_busiest(idle)
        elif server := self._server.find():
            with suppress(psutil.NoSuchProcess):
                server.kill()
        else:
            return []
        return [Kill(victim, self._database)]

    def _kill_busiest(self, idle: dict[Child, float]) -> list[Kill]:
        if not idle or self._steps() is None:
            return []
        busiest = max(idle, key=lambda worker: worker.cpu_seconds() - idle[worker])
        has_standby = all(worker.is_working() for worker in self._workers)
        killed_at = time.monotonic()
        busiest.kill()
        self._await_steps(1)
        takeover = time.monotonic() - killed_at if has_standby else None
        busiest.start()
        return [Kill("worker", self._database, takeover)]

    def _steps(self) -> int | None:
        """None once the log is closed."""
        runs = self._store.runs()
        return 0 if not runs else runs[0].steps if runs[0].next_step else None

    def _await_steps(self, more: int) -> None:
        goal = (self._steps() or 0) + more
        self._until(f"step {goal}", lambda: (n := self._steps()) is None or n >= goal or self._command.has_finished())

    def _until(self, what: str, has_happened: Callable[[], bool]) -> None:
        give_up = time.monotonic() + STALL_SECONDS
        while not has_happened():
            for child in self._children:
                child.has_finished()
            if time.monotonic() > give_up:
                raise Failed(f"Waited in vain for {what}:\n" + "\n".join(child.said() for child in self._children))
            time.sleep(0.02)

    def _leave(self) -> None:
        self._until("the workers to restart", lambda: all(worker.is_working() for worker in self._workers))
        for worker in self._workers:
            worker.process.terminate()
            self._until("a worker to stop", worker.has_finished)
        if self._server.find() or list(self._tarmac.home.glob("temporal/user-*.lock")):
            raise Failed("A server or a lock was left behind.")
        if noisy := [child.said() for child in self._children if "Traceback" in child.said()]:
            raise Failed(noisy[0])


def undisturbed(folder: Path, run: list[str]) -> Script:
    """The first ruling that waits is rejected, and any other approved."""
    tarmac, commands, by = Installation(folder / "home").with_fixed_key(), [["run", *run]], ["--by", "desk"]
    while True:
        result = json.loads(tarmac(*commands[-1], "--engine", "inline", "--out", folder / "out", "--json").stdout)
        if result["status"] == "closed":
            return Script(commands, (folder / "out" / "log.jsonl").read_bytes())
        commands.append([VERDICTS[len(commands) > 1], result["run"], next(iter(result["rulings"])), *by])


def soak(folder: Path, cluster: str, *, kills: int, seed: int, lanes: int, per_trial: int) -> list[list[Kill]]:
    """The kills of each trial.

    Every four trials cover both databases, with and without separate workers. Every third gives verdicts.
    """
    write_case(disputed_case(), folder / "case")
    storm = undisturbed(folder / "storm", ["storm-dfw", "--seed", str(seed)])
    verdicts = undisturbed(folder / "verdicts", [str(folder / "case"), "--require-approval"])

    def trial(number: int, most_kills: int) -> list[Kill]:
        script = storm if number % 3 else verdicts
        url = new_database(cluster) if number % 2 else None
        chance = random.Random(f"{seed} {number}")
        workers = 2 if number % 4 in (1, 2) else 0
        try:
            done, log = Trial(folder / str(number), chance, url, workers=workers).run(script, most_kills)
            if log != script.log:
                raise Failed("The log differs from the undisturbed one.")
        except Failed as failure:
            raise Failed(f"Trial {number} of seed {seed}: {failure}") from None
        print(f"trial {number}: the same log after {', '.join(kill.victim for kill in done)}", file=sys.stderr)
        return done

    numbers, trials = count(), list[list[Kill]]()
    promised: dict[Future[list[Kill]], int] = {}
    with ThreadPoolExecutor(lanes) as pool:
        while (left := kills - sum(map(len, trials)) - sum(promised.values())) or promised:
            if left and len(promised) < lanes:
                promised[pool.submit(trial, next(numbers), min(left, per_trial))] = min(left, per_trial)
                continue
            for finished in wait(promised, return_when=FIRST_COMPLETED).done:
                del promised[finished]
                trials.append(finished.result())
    return trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--lanes", type=int, default=3, help="How many trials go on at once.")
    arguments, began = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory(prefix="tarmac-soak-") as folder, local_postgres() as cluster:
        try:
            trials = soak(Path(folder), cluster, **vars(arguments), per_trial=KILLS_PER_TRIAL)
        except Failed as failure:
            sys.exit(str(failure))
    kills = [kill for trial in trials for kill in trial]
    print(f"{len(kills)} kills in {len(trials)} runs, in {time.monotonic() - began:.0f} s. Every log is the same.")
    for (database, victim), number in sorted(Counter((kill.database, kill.victim) for kill in kills).items()):
        print(f"  {database}, {victim}: {number}")
    if takeovers := [kill.takeover for kill in kills if kill.takeover is not None]:
        median, longest = statistics.median(takeovers), max(takeovers)
        print(f"{len(takeovers)} takeovers by another worker: median {median:.1f} s, longest {longest:.1f} s.")
        if longest >= TAKEOVER_SECONDS:
            sys.exit(f"A takeover should take under {TAKEOVER_SECONDS} s.")


if __name__ == "__main__":
    main()
