import pytest

from scenarios.airline.desks import duty_manager
from scenarios.airline.generators import GENERATORS
from scenarios.airline.solver.solve import Solver
from tests.support import Negotiated


@pytest.mark.parametrize("name", GENERATORS)
def test_a_search_that_starts_with_the_first_round_gives_the_log_of_one_that_starts_at_the_sweep(name, monkeypatch):
    started, start = [], Solver.start_searching
    monkeypatch.setattr(duty_manager, "MANY_PARTIES", 0)
    monkeypatch.setattr(Solver, "start_searching", lambda solver: started.append(1) or start(solver))
    early = Negotiated(GENERATORS[name](2)).log
    monkeypatch.setattr(duty_manager.DutyManager, "prepare", lambda *_: None)
    assert (early, started) == (Negotiated(GENERATORS[name](2)).log, [1])


def test_the_sweep_searches_by_itself_if_that_process_dies(monkeypatch):
    monkeypatch.setattr(duty_manager, "MANY_PARTIES", 0)
    expected = Negotiated(GENERATORS["hub-bank"](2)).log
    monkeypatch.setattr("sys.executable", "false")
    assert Negotiated(GENERATORS["hub-bank"](2)).log == expected
