"""`tarmac desk` as a process: many agents at once, and a kill."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2 as httpx
import pytest

from benchmarks.desk import AGENTS, crowd
from tarmac import RunService
from tests.desk import serving, started
from tests.scenarios.airline.cases import booking, case, flight
from tests.services import new_database
from tests.shift import Shift
from tests.support import HUB_SMALL, Installation
from tests.workers.harness import here
from workers.home import Home


@pytest.mark.slow
def test_with_twenty_agents_at_once_no_action_is_lost_applied_twice_or_refused(tmp_path):
    bookings = [f"B{number:02}" for number in range(AGENTS)]
    Shift(tmp_path, case(flight("F1", "14:00", AGENTS), *map(booking, bookings)))
    with serving(tmp_path / "home", "day") as desk:
        exception = "unseated|AAA||1|LATE"
        assert crowd(desk.http, bookings) == (2 * AGENTS, 0, 0, 0)
        desk.post(
            "actions/update", rows={"bookings": [{"booking": "LATE", "passengers": 30, "cabin": "Y", "flights": "X"}]}
        )
        with ThreadPoolExecutor(AGENTS) as agents:
            takes = agents.map(
                lambda by: desk.http.post("work", json={"id": exception, "action": "take", "by": by}), bookings
            )
            assert sorted(each.status_code for each in takes) == [200, *[409] * (AGENTS - 1)]


@pytest.mark.parametrize("engine", ["inline", pytest.param("temporal", marks=pytest.mark.server)])
def test_a_kill_in_mid_action_loses_nothing_and_the_same_key_finishes_it_once(
    tarmac, tmp_path, request, engine, monkeypatch
):
    if engine == "temporal":  # With Postgres too.
        url = new_database(request.getfixturevalue("postgres_cluster"))
        monkeypatch.setenv("TARMAC_DB_URL", url)
        tarmac = Installation(
            tarmac.home, TEMPORAL_ADDRESS=request.getfixturevalue("temporal_address"), TARMAC_DB_URL=url
        )
    tarmac("run", HUB_SMALL, "--out", tmp_path / "out", "--keep-open", "--run-id", "day", "--engine", engine)
    store, confirmed = Home(tarmac.home).store, {}

    def delay(desk, minutes):
        return desk.post("actions/flight", key=f"k{minutes}", flight="TM22", delay=minutes, by=f"agent {minutes}")

    def is_caught_in_mid_action(server):
        if len(confirmed) < 2 or store.run("day").stop:
            return False
        server.send_signal(signal.SIGSTOP)
        if has_finished := store.run("day").stop:
            server.send_signal(signal.SIGCONT)
        return not has_finished

    def go_on(desk):
        with suppress(httpx.TransportError):
            for minutes in range(1, 100):
                confirmed[minutes] = delay(desk, minutes)

    with started(tarmac, "day") as desk, ThreadPoolExecutor(1) as agent:
        item = desk.post("work", id=desk.get("exceptions")["exceptions"][0]["id"], action="take", text="Calling")
        agent.submit(go_on, desk)
        while not is_caught_in_mid_action(desk.process):
            time.sleep(0.001)
        desk.process.kill()
    with started(tarmac, "day") as desk:
        assert desk.get("work")["items"] == [item]
        unanswered = len(confirmed) + 1
        assert desk.get("summary")["amendments"] == unanswered
        assert delay(desk, 100)["changes"]["amendment"] == unanswered + 1
        assert delay(desk, unanswered)["changes"]["amendment"] == unanswered
        assert {minutes: delay(desk, minutes) for minutes in confirmed} == confirmed
    assert desk.process.returncode == 0
    tarmac("verify", tmp_path / "out", "--allow-open", *["--history"] * (engine == "temporal"))
    entries = map(json.loads, (tmp_path / "out" / "log.jsonl").read_text().splitlines())
    logged = [each["body"]["by"] for each in entries if each["kind"] == "update"]
    assert logged == [f"agent {minutes}" for minutes in (*confirmed, unanswered, 100)]


@pytest.mark.slow
def test_temporals_history_agrees_after_a_restore_under_the_server(tmp_path, temporal_address, monkeypatch):
    monkeypatch.setenv("TEMPORAL_ADDRESS", temporal_address)
    service = RunService(tmp_path / "home")
    service.start(HUB_SMALL, tmp_path / "out", run_id="day", keep_open=True)
    service.backup(tmp_path / "start.zip")
    with serving(tmp_path / "home", "day") as desk:
        desk.post("actions/flight", flight="TM22", delay=1)
        service.restore(tmp_path / "start.zip")
        assert desk.post("actions/flight", flight="TM22", delay=2)["changes"]["amendment"] == 1
        desk.post("actions/close")
    assert here(Installation(tmp_path / "home"), "verify", tmp_path / "out", "--history") == 0


def test_the_command_refuses_what_is_unsafe_or_missing(tarmac, tmp_path):
    assert "no run 'day'" in tarmac("desk", "day", status=2).stderr
    Shift(tmp_path, case(booking("ONE")))
    spaced = Installation(tarmac.home, TARMAC_DESK_TOKEN="two words")
    assert "TARMAC_DESK_TOKEN" in spaced("desk", "day", status=2).stderr
    with started(Installation(tarmac.home, TARMAC_DESK_TOKEN="not+printed"), "day") as desk:
        assert desk.link.startswith("http://127.0.0.1:") and "not+printed" not in desk.link
        assert httpx.get(f"{desk.url}?token=not+printed", trust_env=False).status_code == 200
        assert desk.http.get("summary", headers={"Authorization": "Bearer not+printed"}).status_code == 200
        assert (
            "Give another --host or --port"
            in tarmac("desk", "day", "--port", desk.url.split(":")[2][:-1], status=2).stderr
        )
