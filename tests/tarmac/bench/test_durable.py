"""`tarmac bench` on a real Temporal server, with real worker processes and real kills."""

import json
import os
import subprocess
import threading
import time
from collections import Counter
from contextlib import contextmanager

import pytest

from society.runtime.store import Store
from society.scenario.verifier import verify_log
from tarmac.outputs.folder import history_beside
from tests.scenarios.airline.models.scripts import diligent
from tests.standin import StandIn
from tests.support import KEYS, Installation, rows
from tests.tarmac.bench.shared import without_timings
from workers.history import check_history

LIVE = ("--brain", "qwen", "--arm", "society", "--seeds", 2)


@pytest.fixture
def durable(tmp_path, temporal_address):
    return Installation(tmp_path / "home", TEMPORAL_ADDRESS=temporal_address).with_fixed_key()


@contextmanager
def processes(installation, *commands):
    """They are killed at the end of the block."""
    started = [installation.start(*each, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for each in commands]
    try:
        yield started
    finally:
        for process in started:
            process.kill()
            process.wait()


def stored_runs(installation):
    store = Store(f"sqlite:///{installation.home / 'tarmac.db'}")
    try:
        return store.runs()
    finally:
        store.engine.dispose()


def events(log):
    return [event for segment in history_beside(log) for event in json.loads(segment)["events"]]


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_sixty_runs_on_two_workers_survive_a_kill_and_redo_nothing(durable, tmp_path):
    out = tmp_path / "out"
    command = ("bench", "--out", out, "--no-worker")
    assert json.loads(durable(*command, "--detach", "--json").stdout)["status"] == "submitted"
    assert [run.steps for run in stored_runs(durable)] == [0] * 50
    with processes(durable, ("worker",), ("worker",), command) as started:
        while sum(not run.next_step for run in stored_runs(durable)) < 25:
            assert all(process.poll() is None for process in started)
            time.sleep(0.2)
    finished = {run.id: run.updated for run in stored_runs(durable) if not run.next_step}
    assert 25 <= len(finished) < 50
    assert not (out / "runs.csv").exists()

    with processes(durable, ("worker",), ("worker",)):
        done = durable(*command, timeout=800)
    assert "50 of 50" in done.stderr
    assert finished.items() <= {run.id: run.updated for run in stored_runs(durable)}.items()

    table, takers = rows(out / "runs.csv"), set()
    assert Counter(row["verified"] for row in table) == {"log and history": 50, "": 10}
    for log in (out / row["log"] for row in table if row["log"]):
        check_history(verify_log(log, KEYS.public), history_beside(log))
        attempts = (event.get("activityTaskStartedEventAttributes") for event in events(log))
        takers |= {attempt["identity"] for attempt in attempts if attempt}
    assert len(takers) == 4  # Two before the kill, and two after it.
    durable("verify", out / table[-1]["log"], "--history")

    # Another engine, another key, and no kill.
    Installation(tmp_path / "other")("bench", "--out", tmp_path / "again", "--engine", "inline")
    assert without_timings(table, "verified") == without_timings(rows(tmp_path / "again/runs.csv"), "verified")


@pytest.mark.slow
def test_a_failed_run_is_reported_and_tried_again_and_a_stand_in_is_not_called_qwen(durable, tmp_path):
    out = tmp_path / "out"
    with StandIn(diligent) as server:
        durable.environment |= server.environment | {"DASHSCOPE_API_KEY": "sk-wrong-0123456789"}
        failed = durable("bench", "--out", out, *LIVE, status=1)
        table = rows(out / "runs.csv")
        assert [(row["status"], row["unseated"]) for row in table] == [("done", "41")] * 2 + [("failed", "")] * 2
        assert "DASHSCOPE_API_KEY" in table[-1]["error"]
        assert "DASHSCOPE_API_KEY" in failed.stderr
        assert "## Failed runs" in (out / "report.md").read_text()

        durable.environment |= server.environment
        done = durable("bench", "--out", out, *LIVE)
    table, report = rows(out / "runs.csv"), (out / "report.md").read_text()
    assert [(row["brain"], row["seed"]) for row in table] == [(b, s) for b in ("policy", "own-server") for s in "01"]
    assert sum(int(row["model_calls"]) for row in table) == len(server.chats) + len(server.embeddings)
    assert {row["served_by"] for row in table[2:]} == {f"{server.url.split('/')[2]}, answering as stand-in"}
    assert "### The model against its policy twin" in report
    assert "answering as stand-in" in report
    disclaimer = "None of these figures is a result for hosted Qwen."
    for text in (done.stdout, *((out / name).read_text() for name in ("runs.csv", "report.md"))):
        assert "qwen" not in text.replace(disclaimer, "").replace(str(out), "").lower()


@pytest.mark.slow
def test_batches_hold_many_runs_resend_failed_lines_and_survive_a_kill_while_submitting(durable, tmp_path):
    command, submitted, spoilt = ("bench", "--out", tmp_path / "out", *LIVE, "--batch"), threading.Event(), {}

    def spoil_two_lines_once(line):
        if len(spoilt) < 2 and line["custom_id"] not in spoilt:
            spoilt[line["custom_id"]] = ("error", "expired")[len(spoilt)]
            return spoilt[line["custom_id"]]
        return None

    def kill_before_it_hears():
        if not submitted.is_set():
            os.kill(first.pid, 9)
            submitted.set()

    with StandIn(diligent) as server:
        server.spoil_line, server.on_batch_created = spoil_two_lines_once, kill_before_it_hears
        durable.environment |= server.environment
        with processes(durable, command) as (first,):
            assert submitted.wait(200)
        durable(*command)

    names = [batch["metadata"]["ds_name"] for batch in server.batches]
    sent = Counter(line["custom_id"] for batch in server.batches for line in batch["lines"])
    assert len(names) == len(set(names))
    assert {line: times for line, times in sent.items() if times > 1} == dict.fromkeys(spoilt, 2)
    assert len(spoilt) == 2
    assert len({line["custom_id"].partition(":")[0] for line in server.batches[0]["lines"]}) == 2
    assert sum(int(row["batched_calls"]) for row in rows(tmp_path / "out/runs.csv")) == len(sent) == len(server.chats)


@pytest.mark.slow
def test_a_refused_batch_fails_its_runs_rather_than_pay_for_live_calls(durable, tmp_path):
    with StandIn(diligent) as server:
        durable.environment |= server.environment | {"DASHSCOPE_API_KEY": "sk-wrong-0123456789"}
        durable("bench", "--out", tmp_path / "out", *LIVE, "--batch", status=1)
    assert ["DASHSCOPE_API_KEY" in row["error"] for row in rows(tmp_path / "out/runs.csv")] == [False] * 2 + [True] * 2
    assert server.attempts == 1
