"""One file-backed Temporal server on loopback for each home. Commands share it, and the last to leave stops it."""

import random
import secrets
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil
from filelock import FileLock, Timeout

from society.errors import RunFailed

# Below the range from which the system picks ports by itself, so that a restarted server gets its port back.
PORTS = range(20_000, 32_000)
START_SECONDS = 60
PORT_RELEASE_SECONDS = 3
TUNING = (
    "system.enableActivityEagerExecution=true",  # A step goes straight to the worker that scheduled it.
    "history.transferProcessorMaxPollRPS=10000",  # At the default of 20, a run takes 20 steps a second at most.
    'history.timerProcessorMaxTimeShift="100ms"',  # By default, no retry or timeout comes sooner than in a second.
    "matching.numTaskqueueReadPartitions=1",  # With more, a task may wait in a partition that nobody polls.
    "matching.numTaskqueueWritePartitions=1",
)
# It seldom lives for the default 30 s, so it would never delete a task, and would redo them all at each start.
SHORT_LIVED = tuple(f'history.{name}ProcessorUpdateAckInterval="300ms"' for name in ("transfer", "timer", "visibility"))
SETTINGS = (
    *("--ip", "127.0.0.1", "--headless", "--log-level", "error", "--sqlite-pragma", "journal_mode=wal"),
    # A power cut may cost it its last few events. The store has those steps, and the workflow walks them again.
    *("--sqlite-pragma", "synchronous=normal"),
    *(f"--dynamic-config-value={setting}" for setting in (*TUNING, *SHORT_LIVED)),
)


class PrivateServer:
    """Who uses it is told by file locks, and whether it runs by the process table. A kill leaves neither stale."""

    def __init__(self, folder: Path, program: str) -> None:
        self._folder = folder
        self._program = program
        self._database = folder / "temporal.db"
        self._port_file = folder / "port"
        self._turn = FileLock(folder / "turn.lock")
        self._lease = FileLock(folder / f"user-{secrets.token_hex(8)}.lock", thread_local=False)
        self._process: psutil.Process | None = None

    def __enter__(self) -> Self:
        """Starts the server, or joins it, without waiting for it to answer."""
        try:
            with self._turn:
                self._lease.acquire()
                self._start_unless_running()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        with self._turn:
            self._lease.release()
            if not self._has_users() and (process := self.find()):
                # Its database is a write-ahead log, safe against a kill, and a polite stop takes seconds.
                with suppress(psutil.NoSuchProcess):
                    process.kill()
                    while _is_alive(process):
                        time.sleep(0.005)

    def address(self) -> str:
        """Where the server listens, once it does. One that has died is started again."""
        give_up = time.monotonic() + START_SECONDS
        starts = 0
        while time.monotonic() < give_up and starts < 5:
            if not (self._process and _is_alive(self._process)):
                with self._turn:
                    if not self._lease.is_locked:  # A thread that asks late must not start what nobody will stop.
                        raise RunFailed("The private Temporal server is no longer in use.")
                    self._start_unless_running()
                starts += 1
            if address := self.running_address():
                if (port := address.rpartition(":")[2]) != self._last_port():
                    self._port_file.write_text(port)
                return address
            time.sleep(0.01)
        raise RunFailed(f"The private Temporal server did not start. See {self._folder / 'server.log'}.")

    def running_address(self) -> str | None:
        """Starts nothing."""
        with suppress(psutil.Error, OSError, ValueError):
            if process := self._process or self.find():
                arguments = process.cmdline()
                port = int(arguments[arguments.index("--port") + 1])
                socket.create_connection(("127.0.0.1", port), timeout=1).close()
                return f"127.0.0.1:{port}"
        return None

    def _start_unless_running(self) -> None:
        self._process = self.find()
        if self._process:
            return
        if not self._port_file.exists():
            # No server has ever answered here, so a database can only be one that a kill left half made.
            for leftover in self._folder.glob(f"{self._database.name}*"):
                leftover.unlink()
        port = self._choose_port()
        command = [self._program, "server", "start-dev", "--db-filename", str(self._database), "--port", str(port)]
        with (self._folder / "server.log").open("w") as log:
            self._process = psutil.Popen(
                [*command, *SETTINGS], stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )

    def _last_port(self) -> str:
        return self._port_file.read_text() if self._port_file.exists() else ""

    def _choose_port(self) -> int:
        """The last one if it can be had, since workers may be waiting there. A killed server frees it a moment late."""
        last, give_up = self._last_port(), time.monotonic() + PORT_RELEASE_SECONDS
        while last.isdigit() and time.monotonic() < give_up:
            if _is_free(int(last)):
                return int(last)
            time.sleep(0.02)
        return next(filter(_is_free, random.SystemRandom().sample(PORTS, 100)))

    def find(self) -> psutil.Process | None:
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if {"start-dev", str(self._database)} <= set(process.cmdline()):
                    return process
        return None

    def _has_users(self) -> bool:
        for lease in self._folder.glob("user-*.lock"):
            try:
                with FileLock(lease, timeout=0):
                    pass
            except Timeout:
                return True
            lease.unlink(missing_ok=True)
        return False


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        # A killed process shows as a zombie while its other threads still hold its port and its files.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    return False


def _is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False
