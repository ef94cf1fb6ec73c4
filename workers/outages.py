"""Retrying while the database or the server is away: it says why it waits, and gives up in the end."""

from collections.abc import Callable
from time import monotonic, sleep
from typing import TypeVar

from society.backoff import back_off
from society.errors import RunFailed
from society.runtime.database import describe, is_passing

GIVE_UP_SECONDS = 300
REMIND_SECONDS = 30

T = TypeVar("T")


class OutageRetry:
    def __init__(self, say: Callable[[str], None], seconds: float = GIVE_UP_SECONDS) -> None:
        self._say = say
        self._seconds = seconds
        self._since: float | None = None
        self._attempts = 0
        self._said: dict[str, float] = {}

    def note(self, trouble: str | None) -> None:
        """Notes what is wrong now, if anything. Raises RunFailed once trouble has lasted too long."""
        now = monotonic()
        if trouble is None:
            self._since, self._attempts = None, 0
            return
        if self._since is None:
            self._since = now
        if now - self._since >= self._seconds:
            raise RunFailed(f"Cannot go on, because {trouble}. Nothing is lost: try again once that is put right.")
        if trouble not in self._said or now - self._said[trouble] > REMIND_SECONDS:
            self._said[trouble] = now
            self._say(f"Waiting: {trouble}.")

    def retry(self, action: Callable[[], T]) -> T:
        """Does something with the database, backing off while that is away."""
        while True:
            try:
                result = action()
            except Exception as error:
                if not is_passing(error):
                    raise
                sleep(self.delay_after(describe(error)))
            else:
                self.note(None)
                return result

    def delay_after(self, trouble: str) -> float:
        """Notes an attempt that failed, and gives the seconds to wait before the next."""
        self.note(trouble)
        self._attempts += 1
        return back_off(self._attempts, longest=2)
