"""Searching in a process of its own, so that another core can begin on the first plan while the rounds go on.

A thread would not do: between its many short calls to HiGHS, a search needs Python as much as the rounds do.
"""

import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

from scenarios.airline.solver.effort import Effort, pursue
from scenarios.airline.solver.meter import SolverClock
from scenarios.airline.solver.search import Finding, Search

LOOK_SECONDS = 0.1

Report = tuple[bool, list[Finding]]  # Whether it is the last, and how each search stands.


class HeadStart:
    def __init__(self, searches: Sequence[Search], effort: Effort) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)
        self._stop, self._reports = threading.Event(), SimpleQueue[Report | None]()
        task = pickle.dumps((searches, effort), pickle.HIGHEST_PROTOCOL)
        threading.Thread(target=_send, args=(process, [task], self._stop), daemon=True).start()
        threading.Thread(target=_receive, args=(process, self._reports, self._stop), daemon=True).start()
        weakref.finalize(self, self._stop.set)

    def findings(self, clock: SolverClock, on_progress: Callable[[list[Finding]], None]) -> list[Finding] | None:
        """None if its process has died."""
        try:
            while True:
                if not clock.left():
                    self._stop.set()
                with suppress(Empty):
                    if (report := self._reports.get(timeout=LOOK_SECONDS)) is None or report[0]:
                        return report and report[1]
                    if self._reports.empty():
                        on_progress(report[1])
        finally:
            self._stop.set()


def _send(process: "subprocess.Popen[bytes]", task: list[bytes], stop: threading.Event) -> None:
    """The end of its input tells the process to stop, so it does so too if this one is killed."""
    assert process.stdin
    with suppress(OSError), process.stdin:
        process.stdin.write(task.pop())
        process.stdin.flush()
        stop.wait()


def _receive(process: "subprocess.Popen[bytes]", reports: SimpleQueue[Report | None], stop: threading.Event) -> None:
    assert process.stdout
    with suppress(EOFError, pickle.UnpicklingError), process.stdout:
        while True:
            reports.put(pickle.load(process.stdout))
    reports.put(None)
    stop.set()
    process.wait()


def _search() -> None:
    searches, effort = pickle.load(sys.stdin.buffer)
    listener = threading.Thread(target=sys.stdin.buffer.read, daemon=True)
    listener.start()

    def report(is_last: bool = False) -> None:
        pickle.dump((is_last, [search.finding for search in searches]), sys.stdout.buffer)
        sys.stdout.buffer.flush()

    try:
        pursue(searches, effort, SolverClock(should_stop=lambda: not listener.is_alive()), report)
        report(is_last=True)
    finally:
        os._exit(0)


if __name__ == "__main__":
    _search()
