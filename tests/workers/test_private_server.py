import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from society.errors import RunFailed
from society.runtime.store import Store
from tests.services import program
from tests.support import HUB_SMALL
from tests.workers.harness import eventually, here, undisturbed_log
from workers.private_server import PrivateServer

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture
def folder(tarmac):
    """The private server's folder. The test must leave nothing running or locked there."""
    folder = tarmac.with_fixed_key().home / "temporal"
    folder.mkdir()
    yield folder
    if stray := server_in(folder).find():
        stray.kill()
    assert stray is None
    assert list(folder.glob("user-*")) == []


def server_in(folder):
    return PrivateServer(folder, program("temporal"))


def test_users_share_one_server_on_loopback_and_the_last_stops_it(folder):
    with server_in(folder) as first:
        with server_in(folder) as second:
            assert second.address() == first.address()
            listening = [each for each in first.find().net_connections() if each.status == "LISTEN"]
            assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        assert first.running_address()
    with pytest.raises(RunFailed, match="no longer in use"):
        first.address()


def test_a_dead_server_comes_back_on_its_port_unless_that_is_taken(folder, monkeypatch):
    with server_in(folder) as server:
        address, process = server.address(), server.find()
        process.kill()
        eventually(lambda: server.running_address() is None)
        assert server.address() == address
        assert server.find().pid != process.pid
    monkeypatch.setattr("workers.private_server.PORT_RELEASE_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", int(address.partition(":")[2]))), server_in(folder) as server:
        assert server.address() != address


def test_a_server_that_cannot_start_is_reported(folder):
    with pytest.raises(RunFailed, match=r"did not start.*server\.log"), PrivateServer(folder, "false") as server:
        server.address()


def test_two_identical_commands_at_once_share_one_run(tarmac, folder, tmp_path):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: tarmac("run", HUB_SMALL, "--out", tmp_path / "out"), range(2))
    assert first.stdout == second.stdout
    assert len(Store(f"sqlite:///{tarmac.home}/tarmac.db").runs()) == 1
    assert (tmp_path / "out" / "log.jsonl").read_bytes() == undisturbed_log(tmp_path)
    assert here(tarmac, "verify", tmp_path / "out", "--history") == 0
    assert list(tmp_path.rglob(".tarmac-*")) == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_a_command_that_is_stopped_can_be_resumed(stop, tarmac, folder, tmp_path, capsys):
    # With no worker, the run is sure to be unfinished when the signal comes.
    with tarmac.start("run", HUB_SMALL, "--out", tmp_path / "out", "--no-worker", **PIPES) as command:
        run_id = command.stderr.readline().split()[1].rstrip(",")
        eventually((folder / "port").exists)
        command.send_signal(stop)
        said = command.communicate(timeout=60)[1]
    if stop == signal.SIGINT:
        assert command.returncode == 130
        assert said.splitlines()[-1].endswith(f"tarmac resume {run_id}")
        assert here(tarmac, "status", run_id) == 0
        assert "nothing is at work on it" in capsys.readouterr().out
    assert bool(server_in(folder).find()) == (stop == signal.SIGKILL)  # The next command adopts it.
    assert here(tarmac, "resume", run_id) == 0
    assert (tmp_path / "out" / "log.jsonl").read_bytes() == undisturbed_log(tmp_path)
