"""Nothing retries or waits in silence, and nothing is lost."""

import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from sqlalchemy import Pool, event, make_url

from society.errors import BadInput, RunFailed
from society.log.keys import Keys
from society.negotiation.procedure import Negotiation
from society.runtime.runner import Runner
from society.runtime.store import Store
from tests.services import free_port
from tests.support import HUB_SMALL, Installation, Negotiated, hub_small
from tests.workers.harness import OnTemporal, eventually, here, undisturbed_log
from tests.workers.relay import Relay
from workers import outages
from workers.outages import OutageRetry


@pytest.fixture
def tarmac(tmp_path, temporal_address):
    return Installation(tmp_path / "home", TEMPORAL_ADDRESS=temporal_address).with_fixed_key()


@pytest.fixture
def log(tmp_path):
    return tmp_path / "out" / "log.jsonl"


@pytest.fixture
def expected(tmp_path):
    return undisturbed_log(tmp_path)


@pytest.fixture
def run_id(expected):
    return json.loads(expected.splitlines()[0])["body"]["run"]


def before_step(monkeypatch, name, action):
    """Does something once, when the run first comes to that step."""
    take, is_done = Negotiation.take, threading.Event()

    def interrupted(procedure, context):
        if context.step.name == name and not is_done.is_set():
            is_done.set()
            action()
        return take(procedure, context)

    monkeypatch.setattr(Negotiation, "take", interrupted)
    return is_done


@contextmanager
def running_meanwhile(tarmac, log, put_right):
    with ThreadPoolExecutor() as pool:
        command = pool.submit(here, tarmac, "run", HUB_SMALL, "--out", log.parent)
        try:
            yield
        finally:
            put_right()
        assert command.result() == 0


def await_said(capsys, text):
    said = []
    eventually(lambda: said.append(capsys.readouterr().err) or text in "".join(said))


def standing(tarmac, run_id):
    return json.loads(tarmac("status", run_id, "--json").stdout)


def test_a_database_that_goes_away_is_waited_for(tarmac, postgres_url, log, expected, run_id, monkeypatch, capsys):
    url = make_url(postgres_url)
    with Relay(url.host, url.port) as relay:
        tarmac.environment["TARMAC_DB_URL"] = url.set(host="127.0.0.1", port=relay.port).render_as_string(False)
        before_step(monkeypatch, "mediate", relay.cut)
        with running_meanwhile(tarmac, log, relay.mend):
            await_said(capsys, "Waiting: the database says")
            complaint = tarmac("status", run_id, status=1).stderr
            assert "the database says: connection failed" in complaint
            assert url.password not in complaint
    assert log.read_bytes() == expected


@pytest.fixture
def disk_full():
    """While it is set, SQLite may not grow its file, and fails as it does on a full disk."""
    is_full = threading.Event()

    def limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count={1 if is_full.is_set() else 1_000_000}")

    event.listen(Pool, "checkout", limit)
    yield is_full
    event.remove(Pool, "checkout", limit)


def test_a_full_disk_is_retried_and_shown(tarmac, log, expected, run_id, disk_full, monkeypatch, capsys):
    before_step(monkeypatch, "reveal", disk_full.set)
    with running_meanwhile(tarmac, log, disk_full.clear):
        await_said(capsys, "disk is full")
        eventually(lambda: "disk is full" in (standing(tarmac, run_id)["trouble"] or ""))
    assert log.read_bytes() == expected


def test_inline_a_full_disk_stops_the_command_and_loses_nothing(tarmac, log, expected, disk_full, monkeypatch, capsys):
    del tarmac.environment["TEMPORAL_ADDRESS"]
    tarmac.environment["PATH"] = ""
    before_step(monkeypatch, "reveal", disk_full.set)
    assert here(tarmac, "run", HUB_SMALL, "--out", log.parent) == 1
    assert "disk is full. Nothing is lost" in capsys.readouterr().err
    disk_full.clear()
    assert here(tarmac, "run", HUB_SMALL, "--out", log.parent) == 0
    assert log.read_bytes() == expected


def test_a_server_that_goes_away_is_waited_for(tarmac, temporal_address, log, expected, monkeypatch, capsys):
    with Relay(*temporal_address.split(":")) as relay:
        tarmac.environment["TEMPORAL_ADDRESS"] = f"127.0.0.1:{relay.port}"
        before_step(monkeypatch, "mediate", relay.cut)
        with running_meanwhile(tarmac, log, relay.mend):
            await_said(capsys, "Waiting: the Temporal server does not answer")
    assert log.read_bytes() == expected


def test_a_fault_that_cannot_pass_fails_at_once_and_can_be_resumed(tarmac, log, expected, run_id, monkeypatch, capsys):
    def fail():
        raise LookupError("no row for AAA111")

    before_step(monkeypatch, "mediate", fail)  # A second attempt would succeed.
    assert here(tarmac, "run", HUB_SMALL, "--out", log.parent) == 1
    complaint = capsys.readouterr().err
    assert "LookupError: no row for AAA111" in complaint
    assert f"tarmac resume {run_id}" in complaint
    assert not log.parent.exists()
    failed = standing(tarmac, run_id)
    assert (failed["state"], failed["detail"]) == ("failed", "LookupError: no row for AAA111")
    shown = ["temporal", "workflow", "show", "-o", "json", "--workflow-id"]
    workflow = f"tarmac-{Store(f'sqlite:///{tarmac.home}/tarmac.db').id}-{run_id}"
    history = subprocess.run([*shown, workflow], env=tarmac.environment, capture_output=True, text=True).stdout
    assert "LookupError" in history
    assert "AAA111" not in history

    assert here(tarmac, "resume", run_id) == 0
    assert log.read_bytes() == expected


@pytest.mark.parametrize("command", [("worker",), ("run", HUB_SMALL, "--out", "out")], ids=["worker", "run"])
def test_with_no_server_the_command_says_so(tarmac, command, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    address = tarmac.environment["TEMPORAL_ADDRESS"] = f"127.0.0.1:{free_port()}"
    assert here(tarmac, *command) == 1
    assert f"no Temporal server to be reached at {address}" in capsys.readouterr().err


@contextmanager
def worker_of(tarmac):
    with tarmac.start("worker", stderr=subprocess.PIPE) as worker:
        try:
            said = ""
            while "Working on" not in said:
                said += worker.stderr.readline() or pytest.fail(said)
            yield said
        finally:
            worker.terminate()
        assert worker.wait(60) == 0


def test_only_a_worker_with_the_same_database_and_key_takes_a_step(
    tarmac, temporal_address, postgres_url, tmp_path, log, expected, run_id
):
    tarmac.environment["TARMAC_DB_URL"] = postgres_url
    shared = {"TEMPORAL_ADDRESS": temporal_address, "TARMAC_DB_URL": postgres_url}
    key = {"TARMAC_SIGNING_KEY_FILE": str(tarmac.home / "signing.key")}
    other_key = Installation(tmp_path / "other-key", **shared)
    other_store = Installation(tmp_path / "other-store", TEMPORAL_ADDRESS=temporal_address, **key)
    with tarmac.start("run", HUB_SMALL, "--out", log.parent, "--no-worker", stderr=subprocess.PIPE) as command:
        try:
            assert "from the start" in command.stderr.readline()
            with worker_of(other_key) as said, worker_of(other_store):
                assert "have another key" in said
                assert "Waiting: no worker has taken the next step" in command.stderr.readline()
                # The other store's run has the same id and key, and still is a run of its own.
                assert here(other_store, "run", HUB_SMALL, "--out", tmp_path / "other", "--no-worker") == 0
                assert (tmp_path / "other" / "log.jsonl").read_bytes() == expected
                assert here(other_key, "resume", run_id) == 2
                waiting = standing(tarmac, run_id)
                assert (waiting["entries"], waiting["trouble"][:9]) == (1, "no worker")
            with worker_of(Installation(tmp_path / "elsewhere", **shared, **key)):
                assert command.wait(120) == 0
        finally:
            command.kill()
    assert log.read_bytes() == expected
    assert not (tmp_path / "elsewhere").exists()


def test_a_worker_says_what_fails(tmp_path, temporal_address):
    run = OnTemporal(temporal_address, tmp_path)
    tarmac = Installation(tmp_path, TEMPORAL_ADDRESS=temporal_address).with_fixed_key()
    with run.store.engine.begin() as connection:
        connection.exec_driver_sql("DROP TABLE society_steps")
    with tarmac.start("worker", stderr=subprocess.PIPE) as worker:
        try:
            assert here(tarmac, "resume", run.id, "--no-worker", "--out", tmp_path / "out") == 1
        finally:
            worker.terminate()
        assert f"{run.id} failed: the database says: no such table" in worker.stderr.read()


def test_a_step_handed_to_a_runner_with_another_key_changes_nothing():
    negotiated = Negotiated(hub_small(), finish=False)
    store = negotiated.runner.store
    run = store.run(negotiated.id)
    with pytest.raises(BadInput, match="this process has another"):
        Runner(store, Keys()).take(run.next_step)
    assert store.run(run.id) == run


def test_an_outage_is_told_once_in_a_while_and_given_up_in_the_end(monkeypatch):
    clock, said = [0], []
    monkeypatch.setattr(outages, "monotonic", lambda: clock[0])
    waiting = OutageRetry(said.append, seconds=100)
    for clock[0], trouble in [(0, "it rains"), (10, "it rains"), (90, None), (95, "it rains"), (194, "it snows")]:
        waiting.note(trouble)
    assert said == ["Waiting: it rains.", "Waiting: it rains.", "Waiting: it snows."]
    clock[0] = 195
    with pytest.raises(RunFailed, match="because it snows"):
        waiting.note("it snows")


@pytest.mark.parametrize("wrong", ["password", "database"])
def test_a_database_that_will_never_do_fails_at_once(wrong, tarmac, postgres_url, log, capsys):
    tarmac.environment["TARMAC_DB_URL"] = make_url(postgres_url).set(**{wrong: "wrong"}).render_as_string(False)
    assert here(tarmac, "run", HUB_SMALL, "--out", log.parent) == 1
    complaint = capsys.readouterr().err
    assert "the database says" in complaint
    assert "Waiting" not in complaint


@pytest.mark.parametrize(
    "change", ["UPDATE society_meta SET version = version + 1", "DELETE FROM society_meta"], ids=["newer", "unknown"]
)
def test_a_schema_of_another_version_is_refused(change, tarmac, database_url, log, capsys):
    store = Store(tarmac.environment.setdefault("TARMAC_DB_URL", database_url))
    with store.engine.begin() as connection:
        connection.exec_driver_sql(change)
    for command in (["run", HUB_SMALL, "--out", log.parent], ["worker"], ["runs"]):
        assert here(tarmac, *command) == 2
        assert "schema version" in capsys.readouterr().err
    assert store.runs() == []
