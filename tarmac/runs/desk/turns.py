"""Taking turns at the run's state, which only one thread may use at a time."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

HEAD_START_SECONDS = 30


class Turns:
    """First come, first served, but a quick read has a head start: it waits for one action, and not for twenty."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: list[tuple[float, int]] = []
        self._is_taken = False

    @property
    def is_wanted(self) -> bool:
        return bool(self._waiting)

    @property
    def is_idle(self) -> bool:
        return not (self._is_taken or self._waiting)

    @contextmanager
    def take(self, *, is_read: bool = False) -> Iterator[None]:
        ticket = time.monotonic() - HEAD_START_SECONDS * is_read, threading.get_ident()
        with self._changed:
            self._waiting.append(ticket)
            try:
                self._changed.wait_for(lambda: not self._is_taken and min(self._waiting) == ticket)
            finally:
                self._waiting.remove(ticket)
            self._is_taken = True
        try:
            yield
        finally:
            with self._changed:
                self._is_taken = False
                self._changed.notify_all()
