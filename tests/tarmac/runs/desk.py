"""An open run of hub-small, steered through commands in this process."""

import shutil
from contextlib import suppress

import pytest

from scripts.simulator.faults import Crash
from scripts.simulator.state import State
from society.negotiation.procedure import Negotiation
from society.runtime.store import Store
from tests.support import HUB_SMALL, Installation
from tests.workers.harness import here


class Desk:
    def __init__(self, folder, **environment):
        self.folder, self.out = folder, folder / "out"
        self.tarmac = Installation(folder / "home", **environment).with_fixed_key()
        self.news = shutil.copytree(HUB_SMALL, folder / "news")
        flights = (self.news / "flights.csv").read_text()
        (self.news / "flights.csv").write_text(flights.replace("21:40-08:00,scheduled", "21:40-08:00,cancelled"))

    def __call__(self, *arguments):
        return here(self.tarmac, *arguments)

    def open(self, engine="inline", run_id="day"):
        return self("run", HUB_SMALL, "--keep-open", "--run-id", run_id, "--engine", engine, "--out", self.out)

    def cut_off(self, step_name, *arguments):
        """The command dies when it comes to that step."""
        take = Negotiation.take

        def dying(procedure, context):
            if context.step.name == step_name:
                raise Crash
            return take(procedure, context)

        with pytest.MonkeyPatch.context() as patch, suppress(Crash):
            patch.setattr(Negotiation, "take", dying)
            self(*arguments)
            pytest.fail(f"It never came to {step_name}.")

    @property
    def store(self):
        return Store(self.tarmac.environment.get("TARMAC_DB_URL") or f"sqlite:///{self.tarmac.home / 'tarmac.db'}")

    @property
    def log(self):
        return (self.out / "log.jsonl").read_bytes()

    def everything(self):
        """The rows of the store, and every folder and file but those that hold the rows."""
        store = self.store
        state = State.of(store.engine, self.folder)
        store.flush()
        names = sorted(path for path in self.folder.rglob("*") if "tarmac.db" not in path.name)
        return state.tables, names, {name: file for name, file in state.files.items() if "tarmac.db" not in name}
