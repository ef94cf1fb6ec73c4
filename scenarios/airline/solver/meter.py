"""What ends a search early: the work that it has done, the clock, or a request to stop."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass


class OutOfEffortError(Exception):
    pass


@dataclass(frozen=True)
class SolverClock:
    ends: float = math.inf  # On `time.monotonic`.
    should_stop: Callable[[], bool] = bool  # Which is never.

    def left(self) -> float:
        return 0 if self.should_stop() else max(0, self.ends - time.monotonic())

    def share(self, fraction: float) -> "SolverClock":
        """A clock that ends when this fraction of the time left is used."""
        now = time.monotonic()
        return SolverClock(now + (self.ends - now) * min(1.0, fraction), self.should_stop)


@dataclass
class Meter:
    """Work is counted from the sizes of what HiGHS is asked, so it is the same on any machine.

    One unit takes about a second.
    """

    usual: float = math.inf  # The work that a problem of this size gets.
    most: float = math.inf  # The same, unless it is given time instead.
    work_done: float = 0
    clock: SolverClock = SolverClock()

    @property
    def work_left(self) -> float:
        return self.most - self.work_done

    def spend(self, work: float = 0) -> None:
        self.work_done += work
        if self.work_left < 0 or not self.clock.left():
            raise OutOfEffortError
