"""`tarmac run --brain qwen` on a real Temporal server, against the stand-in."""

import base64
import json
import subprocess
import threading
import time

import pytest

from tests.scenarios.airline.models.scripts import diligent, speaker
from tests.standin import KEY, Fails, Hangs, StandIn
from tests.support import HUB_SMALL, Installation


@pytest.fixture
def server():
    with StandIn(diligent) as server:
        yield server


@pytest.fixture
def tarmac(tmp_path, server, temporal_address):
    return Installation(tmp_path / "home", TEMPORAL_ADDRESS=temporal_address, **server.environment)


@pytest.fixture
def command(tmp_path):
    return ("run", HUB_SMALL, "--brain", "qwen", "--out", tmp_path / "out")


def asked_twice(server):
    requests = [json.dumps(body, sort_keys=True) for body in server.chats]
    return len(requests) - len(set(requests))


def test_a_run_waits_out_trouble_and_then_needs_neither_key_nor_server(tarmac, server, command, tmp_path):
    moments, server.least_cached = [], 100  # No prompt here is long enough for the hosted cache.
    server.upsets += [Fails(429, "limit_requests", headers={"Retry-After": "3"}), Fails(503), Hangs(60)]
    server.on_request = lambda: moments.append(time.monotonic())
    shown = tarmac(*command, "--model-timeout", 3).stdout
    out = tmp_path / "out"
    summary = json.loads((out / "summary.json").read_text())
    assert moments[1] - moments[0] >= 3  # Left to itself, Temporal would have waited a second.
    assert summary["bill"]["total"]["calls"] == len(server.chats) + len(server.embeddings)
    assert summary["bill"]["total"]["cached_tokens"] > 0
    assert summary["bill"]["by_desk"].keys() >= {"rebooking", "passenger-advocate", "hotel"}
    assert sum(line["calls"] for line in summary["bill"]["by_round"].values()) == summary["bill"]["total"]["calls"]
    assert "Bill (estimated)" in shown
    assert "a server of your own that calls it stand-in" in shown

    events = json.loads((out / "history" / "00000.json").read_text())["events"]
    scheduled = [
        event["activityTaskScheduledEventAttributes"]
        for event in events
        if "activityTaskScheduledEventAttributes" in event
    ]
    assert sum(each["activityType"]["name"] == "ask_model" for each in scheduled) == summary["bill"]["total"]["calls"]
    payloads = b"".join(base64.b64decode(each["input"]["payloads"][0]["data"]) for each in scheduled)
    assert b"COHORTS" not in payloads
    for file in (path for folder in (out, tarmac.home) for path in folder.rglob("*") if path.is_file()):
        assert KEY.encode() not in file.read_bytes(), file

    attempts, log = server.attempts, (out / "log.jsonl").read_bytes()
    del tarmac.environment["DASHSCOPE_API_KEY"]
    tarmac(*command, "--engine", "inline")
    tarmac("replay", out, "--out", tmp_path / "again")
    assert (server.attempts, (out / "log.jsonl").read_bytes()) == (attempts, log)


@pytest.mark.parametrize("engine", ["temporal", "inline"])
def test_a_bad_key_and_then_the_cost_limit_stop_a_run_that_resumes_without_paying_twice(
    tarmac, server, command, engine, tmp_path
):
    command = (*command, "--engine", engine, "--run-id", "storm", "--desk-price", 100, 0)
    server.key = "sk-the-right-one"
    assert "region" in tarmac(*command, status=1).stderr
    assert server.attempts == 1
    server.key = KEY
    assert "--max-cost" in tarmac(*command, "--max-cost", 0.5, status=1).stderr
    assert json.loads(tarmac("status", "storm", "--json").stdout)["state"] == "paused"
    assert server.chats
    assert not (tmp_path / "out").exists()
    summary = json.loads(tarmac("resume", "storm", "--max-cost", 50, "--json").stdout)
    assert summary["bill"]["total"]["calls"] == len(server.chats) + len(server.embeddings)
    assert asked_twice(server) == 0
    tarmac("verify", tmp_path / "out", *["--history"] * (engine == "temporal"))


def test_a_worker_that_is_killed_does_not_ask_again_for_what_was_stored(tarmac, server, command, tmp_path):
    has_reached_hotel = threading.Event()

    def script(body):
        if speaker(body) == "hotel" and not has_reached_hotel.is_set():
            has_reached_hotel.set()
            return Hangs(60)
        return diligent(body)

    server.script = script
    command = (*command, "--model-concurrency", 1)
    with tarmac.start(*command, stderr=subprocess.DEVNULL) as first:
        assert has_reached_hotel.wait(120)
        first.kill()
    assert server.chats
    tarmac(*command)
    assert asked_twice(server) == 0
    tarmac("verify", tmp_path / "out", "--history")


@pytest.mark.parametrize("engine", ["temporal", "inline"])
def test_a_dead_model_server_is_a_failed_run(tmp_path, temporal_address, command, engine):
    tarmac = Installation(tmp_path / "home", TEMPORAL_ADDRESS=temporal_address)
    assert "cannot be reached" in tarmac(*command, "--engine", engine, "--model-patience", 1, status=1).stderr
    assert not (tmp_path / "out").exists()
