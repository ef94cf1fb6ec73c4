"""Waiting out trouble, but never in silence and never for ever."""

from collections.abc import Callable
from time import monotonic, sleep
from typing import TypeVar

from society.runtime.database import describe, is_passing
from society.errors import RunFailed

GIVE_UP_SECONDS = 300
REMIND_SECONDS = 30

T = TypeVar("T")


class OutageRetry:
    def __init__(self, say: Callable[[str], None], seconds: float = GIVE_UP_SECONDS) -> None:
        self._say = say
        self._seconds = seconds
        self._since: float | None = None
        self._said: dict[str, float] = {}

    def endure(self, trouble: str | None) -> None:
        """Notes what is wrong now, if anything. Raises RunFailed once trouble has lasted too long."""
        now = monotonic()
        if trouble is None:
            self._since = None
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
        delay = 0.25
        while True:
            try:
                result = action()
            except Exception as error:
                if not is_passing(error):
                    raise
                self.endure(describe(error))
                sleep(delay)
                delay = min(2 * delay, 5)
            else:
                self.endure(None)
                return result
