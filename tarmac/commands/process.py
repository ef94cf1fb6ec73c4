"""How a command's process ends: soon after Ctrl-C or SIGTERM whatever it is doing, and with its database whole."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from tarmac.commands.terminal import say

INTERRUPTED = 130
M_ARENA_MAX = -8
GRACE_SECONDS = 1.2  # For the command to wind itself up.
_grace = [GRACE_SECONDS]


def allow_grace(seconds: float) -> None:
    """For a command that has more to wind up."""
    _grace.append(seconds)


def share_freed_memory() -> None:
    """For a server. glibc gives threads heaps of their own, and each would stay as large as it has ever been."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # Another C library.
            ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def run_process(command: Callable[[], int]) -> NoReturn:
    """`command` gives the exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Python runs a handler only in its main thread, and not while that is inside a solver. This write needs neither.
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.fileno(), warn_on_full_buffer=False)
    threading.Thread(target=_leave_if_stuck, args=(heard,), daemon=True).start()
    try:
        status = command()
    except KeyboardInterrupt:
        status = INTERRUPTED
    _leave(status)


def _leave_if_stuck(signals: socket.socket) -> None:
    while signals.recv(1)[0] not in (signal.SIGINT, signal.SIGTERM):
        pass
    time.sleep(max(_grace))
    with suppress(OSError):
        say("Interrupted, and nothing is lost. To go on, run the same command.")
    _leave(INTERRUPTED)


def _leave(status: int) -> NoReturn:
    """A normal exit would wait for an abandoned step, and free the case piece by piece."""
    try:
        if flush_all := getattr(sys.modules.get("society.runtime.database"), "flush_all", None):
            flush_all()
        if threading.current_thread() is threading.main_thread():  # Which may be stuck on a full pipe.
            sys.stdout.flush()
    finally:
        os._exit(status)
