import pytest

from scripts.simulator.simulation import Failed, simulate
from society.runtime.runner import Runner
from tarmac.outputs import folder

pytestmark = pytest.mark.slow


def test_a_shift_survives_faults_on_sqlite():
    done = simulate(0, None, share=0.04)
    assert {"commit", "replace"} <= {write for _, write, _ in done.faults}


def test_a_shift_survives_faults_on_postgres(postgres_url):
    done = simulate(3, postgres_url, share=0.12)
    assert done.faults.total() > 10
    assert "commit" in {write for _, write, _ in done.faults}


def test_it_finds_a_planted_fault_and_the_seed_finds_it_again(monkeypatch):
    monkeypatch.setattr(folder, "_sweep_up", lambda out: None)
    found = []
    for _ in range(2):
        with pytest.raises(Failed, match="differs from the undisturbed shift") as failure:
            simulate(0, None, share=0.1)
        found.append(str(failure.value).partition(": the rerun")[0])
    assert found[0] == found[1]


def test_it_finds_a_refusal_that_comes_after_a_write(monkeypatch):
    check = Runner.check

    def careless(runner, run_id, request):
        runner.store.set_options(run_id, {"last": request.id})
        check(runner, run_id, request)

    monkeypatch.setattr(Runner, "check", careless)
    with pytest.raises(Failed, match="refused after a change"):
        simulate(0, None, share=0.3)
