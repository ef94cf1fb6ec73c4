"""Nothing waits for a solver. Here the sweep's search lasts for ever, unless it is told to settle."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from society.negotiation.procedure import Negotiation
from society.runtime import patience
from society.scenario.procedure import Request
from tarmac.runs.service import RunService
from tests.support import HUB_SMALL, Negotiated, hub_small
from tests.tarmac.runs.desk import Desk
from tests.workers.harness import eventually, here

# Like a solver, it stays in C, where Python runs no signal handler.
DEAF = """
import hashlib, sys
from scenarios.airline.desks.duty_manager import DutyManager
from tarmac.cli import main

def improve(*arguments):
    print("Solving", file=sys.stderr, flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)

DutyManager.improve = improve
main()
"""


@pytest.mark.parametrize(
    ("taker", "stop"),
    [("inline", signal.SIGINT), ("inline", signal.SIGTERM), ("temporal", signal.SIGINT), ("worker", signal.SIGTERM)],
)
def test_a_signal_ends_a_process_whose_solver_never_returns(taker, stop, tarmac, tmp_path, request):
    if taker != "inline":
        tarmac.environment["TEMPORAL_ADDRESS"] = request.getfixturevalue("temporal_address")
    run = ["run", str(HUB_SMALL), "--out", str(tmp_path / "out"), "--engine", taker.replace("worker", "temporal")]
    tarmac.with_fixed_key()
    followers = [tarmac.start(*run, "--no-worker", stderr=subprocess.DEVNULL)] if taker == "worker" else []
    command = [sys.executable, "-c", DEAF, *(["worker"] if followers else run)]
    with subprocess.Popen(command, env=tarmac.environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("Solving" in line for line in process.stderr)
            process.send_signal(stop)
            assert process.wait(10) == (0 if followers else 130)
            assert followers or "nothing is lost" in process.stderr.read()
        finally:
            for each in (process, *followers):
                each.kill()
                each.wait()
    assert here(tarmac, *run[:-1], "inline") == 0


@pytest.fixture
def is_solving(monkeypatch):
    """Set once a sweep has begun. At the test's end, every search gives up."""
    is_solving, is_over, sweep = threading.Event(), threading.Event(), Negotiation._sweep

    def endless(procedure, context):
        is_solving.set()
        while not context.should_stop():
            assert not is_over.wait(0.005)
        return sweep(procedure, context)

    monkeypatch.setattr(Negotiation, "_sweep", endless)
    monkeypatch.setattr(patience, "GRACE_SECONDS", 0.05)
    monkeypatch.setattr(patience, "LOOK_SECONDS", 0.01)
    yield is_solving
    is_over.set()


@pytest.fixture
def service(tmp_path):
    return RunService(tmp_path / "home", engine="inline")


@pytest.fixture
def solving(service, is_solving):
    """The command that is at work on the run `day`."""
    command = ThreadPoolExecutor().submit(service.start, HUB_SMALL, run_id="day", keep_open=True)
    assert is_solving.wait(60)
    return command


def test_reads_do_not_wait_and_close_makes_the_search_settle(service, solving):
    assert service.status("day").detail.startswith("at step sweep")
    with service.home.runner.inspect("day") as (run, procedure):
        assert (run.next_step.name, procedure.state.phase) == ("sweep", "sweep")
    assert not solving.done()
    assert service.close("day").status == solving.result(60).status == "closed"


def test_a_time_limit_from_another_command_reaches_a_search_in_progress(service, solving):
    assert RunService(service.home.path).resume("day", time_limit=0.1).status == solving.result(60).status == "open"


def test_a_request_is_queued_without_waiting_for_the_search(service, solving):
    sending = ThreadPoolExecutor().submit(service.override, "day", "KKK000", "TM34", reason="A funeral")
    eventually(lambda: service.status("day").queued == "override")
    assert b'"kind":"override"' in service.close("day").files["log.jsonl"]
    assert sending.result(60).status == solving.result(60).status == "closed"


def test_resume_takes_a_time_limit(tmp_path, is_solving):
    desk = Desk(tmp_path)
    desk.cut_off("sweep", "run", HUB_SMALL, "--run-id", "day", "--engine", "inline", "--out", desk.out)
    assert desk("resume", "day", "--time-limit", "0.1") == desk("verify", desk.out) == 0


def test_a_queued_close_does_not_hurry_a_search_that_is_quick(monkeypatch):
    run = Negotiated(hub_small(), finish=False)
    store, clock = run.runner.store, [0.0]
    store.submit(run.id, Request("1", "close", "desk"))
    monkeypatch.setattr(patience.time, "monotonic", lambda: clock[0])
    waiting = patience.Patience(store, store.run(run.id))
    assert [waiting.has_run_out() for clock[0] in (0, 0.9 * patience.GRACE_SECONDS, patience.GRACE_SECONDS)] == [
        False,
        False,
        True,
    ]
