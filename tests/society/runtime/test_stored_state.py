import pickle

import pytest

from scenarios.airline.scenario import Airline
from scenarios.airline.updates.news import FlightWord
from society.negotiation.procedure import Negotiation
from society.runtime import stored_state
from society.runtime.runner import Runner
from tests.scenarios.airline.cases import Steered
from tests.support import KEYS, hub_small


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr(stored_state, "STALE_ENTRIES", 1)
    run = Steered(hub_small(), keep_open=True)
    run.runner.keep_state(run.id)
    return run


def restarted(run, monkeypatch):
    """The entries that a new process replays."""
    replayed, absorb = [], Negotiation.absorb
    run.runner = Runner(run.runner.store, KEYS, lambda name: Airline())
    with monkeypatch.context() as patch:
        patch.setattr(Negotiation, "absorb", lambda self, entry: replayed.append(entry) or absorb(self, entry))
        assert run.state.phase == "rest"
    return len(replayed)


def test_a_new_process_replays_only_what_came_after_and_writes_the_same_log(run, monkeypatch):
    twin, length = Steered(hub_small(), keep_open=True), len(run.log)
    assert restarted(run, monkeypatch) == 0
    for each in (run, twin):
        assert each.tell(FlightWord("TM22", cancel=True)) is None
    assert run.log == twin.log
    assert restarted(run, monkeypatch) == len(run.log) - length


def test_a_state_that_was_tampered_with_is_never_unpickled(run, monkeypatch):
    run.runner.store.put_records(run.runner.store.run(run.id), {stored_state.STATE: pickle.dumps("forged")})
    assert restarted(run, monkeypatch) == len(run.log) - 1


def test_the_state_of_other_code_is_passed_over(run, monkeypatch):
    monkeypatch.setattr(stored_state, "_code_digest", lambda package: "another release")
    assert restarted(run, monkeypatch) == len(run.log) - 1
