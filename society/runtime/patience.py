"""When a long search should settle for what it has."""

import time
from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy.exc import SQLAlchemyError

from society.runtime.store import Run, Store

# A queued `close` cuts short only a step that has lasted this long, so that it never spoils a plan that is quick.
GRACE_SECONDS = 1.0
LOOK_SECONDS = 0.25


@dataclass
class Patience:
    """Of one attempt at one step. Any thread may ask, as often as it likes."""

    store: Store
    run: Run  # As it was when the step began.
    _next_look: float = field(default_factory=lambda: time.monotonic() + GRACE_SECONDS)
    _has_run_out: bool = False

    def has_run_out(self) -> bool:
        if not self._has_run_out and time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + LOOK_SECONDS
            with suppress(SQLAlchemyError):  # The step meets an outage when it commits, and is tried again.
                self._has_run_out = self._has_news()
        return self._has_run_out or _is_overdue(self.run)

    def _has_news(self) -> bool:
        """Another worker has taken the step, or another command has set a time limit or wants the run closed."""
        now = self.store.run(self.run.id)
        return now.steps != self.run.steps or _is_overdue(now) or self.store.is_closing(now.id)


def _is_overdue(run: Run) -> bool:
    deadline: float | None = run.options.get("deadline")
    return deadline is not None and time.time() >= deadline
