"""Disturbing each command of a shift at each of its writes, and comparing the end with the undisturbed one."""

import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

from sqlalchemy import event, exc

from scripts.simulator.faults import KINDS, Crash, Fault, Injector
from scripts.simulator.shift import RUN, SENT, Command, Shift
from scripts.simulator.state import State
from society.errors import BadInput, RunFailed
from society.runtime.store import Store
from tarmac.runs.service import RunService
from tests.support import KEYS

MOST_FAULTS_IN_A_TRIAL = 14
RECOVERY_WRITES = 6  # A further fault falls among so many first writes of the rerun.


class Failed(Exception):
    pass


class Simulation:
    """One shift. A trial starts from a copy of the state before a command, and has a fault at one of its writes.

    More faults may then hit the reruns. The last rerun must leave the store and the outputs of the undisturbed shift.
    """

    def __init__(self, seed: int, folder: Path, url: str | None) -> None:
        self._seed, self._folder, self._files = seed, folder, folder / "files"
        self._files.mkdir()
        self._store = Store(url or f"sqlite:///{folder / 'tarmac.db'}")
        if not url:  # No fault here reaches below SQLite, so its syncs would only cost time.
            event.listen(self._store.engine, "checkout", lambda database, *_: database.execute("PRAGMA synchronous=0"))
        self.faults: Counter[tuple[str, str, str]] = Counter()  # By command, write and kind.
        self.trials = self.refusals = 0

    def run(self, share: float = 1) -> None:
        """`share` of the trials are made. Each draws from a seed of its own, so it is the same at any share."""
        shift = Shift(self._seed, self._folder / "cases", self._files / "out", self._service)
        try:
            for number, command in enumerate(shift.commands()):
                before, undisturbed = self._state(), Injector()
                if self._attempt(command, undisturbed, before) == "refused":
                    continue
                after = self._state()
                for point in range(len(undisturbed.points)):
                    chance = Random(f"{self._seed} {number} {point}")
                    if chance.random() < share:
                        before.put_back(self._store.engine, self._files)
                        self._trial(command, f"command {number} ({command.name})", point, chance, after)
                after.put_back(self._store.engine, self._files)
        finally:
            self._store.engine.dispose()

    def _trial(self, command: Command, where: str, point: int, chance: Random, expected: State) -> None:
        story = []
        try:
            for _ in range(chance.randint(1, MOST_FAULTS_IN_A_TRIAL)):
                injector = Injector(Fault(point, kind := chance.choice(KINDS)))
                story.append(f"{kind} write {point}")
                self._attempt(command, injector, None)
                if not injector.struck:
                    break
                self.faults[command.name, injector.struck, kind] += 1
                story[-1] += f" ({injector.struck})"
                if chance.random() < 0.05:
                    self._probe()
                point = chance.randrange(RECOVERY_WRITES)
            self._attempt(command, Injector(), None)
            found, wanted = self._state().outcome(), expected.outcome()
            if differing := sorted(name for name in {*found, *wanted} if found.get(name) != wanted.get(name)):
                raise Failed(f"the rerun differs from the undisturbed shift in {', '.join(differing)}")
        except Exception as failure:
            raise Failed(f"Seed {self._seed}, {where}, after {', then '.join(story)}: {failure}") from failure
        self.trials += 1

    def _probe(self) -> None:
        """A run that has just been cut off must refuse a verdict on no ruling, and stay as it is."""
        probe = Command("approve", lambda service: service.decide(RUN, "nonsense", approve=True, **SENT))
        if self._attempt(probe, Injector(), self._state()) != "refused":
            raise Failed("a verdict on no ruling was not refused")

    def _attempt(self, command: Command, injector: Injector, before: State | None) -> str:
        """A command may be refused only if `before` is given, and must then have changed nothing."""
        try:
            with injector.around(self._store.engine), suppress(Crash):
                command.give(self._service())
        except BadInput as refusal:
            if before is None or self._state() != before:
                raise Failed(f"Seed {self._seed}: {command.name} was refused after a change: {refusal}") from None
            self.refusals += 1
            return "refused"
        except (RunFailed, exc.OperationalError):
            if not injector.struck:
                raise
        return "done"

    def _service(self) -> RunService:
        """As a new process has it, but for the compiled SQL."""
        service = RunService(self._folder, engine="inline")
        service.home.store, service.home.keys = self._store, KEYS
        return service

    def _state(self) -> State:
        return State.of(self._store.engine, self._files)


def simulate(seed: int, url: str | None, share: float = 1) -> Simulation:
    """On an empty Postgres database, or else on SQLite. Raises Failed."""
    with tempfile.TemporaryDirectory(prefix="tarmac-simulator-") as folder:
        for name in ("signing.key", "tarmac.db"):  # So that the home is not taken for a new one.
            Path(folder, name).touch()
        simulation = Simulation(seed, Path(folder), url)
        simulation.run(share)
    return simulation
