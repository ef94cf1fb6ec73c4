"""What tests of every layer share."""

import csv
import os
import subprocess
import sys
from pathlib import Path

from scenarios.airline.files.reader import read_case
from scenarios.airline.ledger.facts import disruption_of
from scenarios.airline.scenario import Airline, negotiation_facts
from scenarios.airline.updates.news import WholeCase
from scenarios.airline.updates.stored_case import store_opening
from society.log.keys import Keys
from society.log.opening import Settings
from society.runtime.runner import Runner
from society.runtime.store import Store
from society.scenario.records import Records

ROOT = Path(__file__).parent.parent
HUB_SMALL = ROOT / "examples" / "hub-small"
SEED = bytes(range(32))
KEYS = Keys(SEED)
TARMAC = str(Path(sys.executable).parent / "tarmac")


def hub_small():
    return read_case(HUB_SMALL).case


def rows(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


class Negotiated:
    """A case run in this process until it rests."""

    def __init__(self, case, *, scenario=None, keys=KEYS, url="sqlite://", options=None, finish=True, **settings):
        scenario = scenario or Airline()
        disruption, self.pseudonyms = disruption_of(case, keys)
        self.runner = Runner(Store(url), keys, lambda name: scenario)
        settings, records = Settings(**settings), Records()
        if settings.keep_open or settings.require_approval:
            store_opening(records, WholeCase(case), self.pseudonyms)
        self.id = self.runner.open(
            scenario, settings, negotiation_facts(disruption, settings), None, records.changed
        ).id
        self.runner.store.set_options(self.id, options or {})
        if finish:
            self.runner.finish(self.id)

    @property
    def procedure(self):
        with self.runner.inspect(self.id) as (_, procedure):
            return procedure

    @property
    def state(self):
        return self.procedure.state

    @property
    def log(self):
        store = self.runner.store
        return list(store.lines(self.id, 0, store.run(self.id).head.length))


class Installation:
    """The `tarmac` command as a user runs it, with a home of its own and nothing of the caller's settings."""

    def __init__(self, home, **environment):
        self.home = Path(home)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("TARMAC_", "TEMPORAL_", "DASHSCOPE_"))}
        self.environment = inherited | {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "TARMAC_HOME": str(home),
            "DASHSCOPE_BASE_URL": "http://127.0.0.1:9/v1",  # No test may reach the real service.
            **environment,
        }

    def with_fixed_key(self):
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / "signing.key").write_text(SEED.hex())
        return self

    def __call__(self, *arguments, status=0, cwd=None, timeout=200):
        command = [TARMAC, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, cwd=cwd, capture_output=True, text=True, timeout=timeout)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def start(self, *arguments, **popen):
        return subprocess.Popen([TARMAC, *map(str, arguments)], env=self.environment, text=True, **popen)
