"""Crashes and I/O errors at each transaction and each change to a file. The product holds no trace of the hooks."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal
from unittest.mock import patch

from sqlalchemy import Connection, Engine, event, exc

Kind = Literal["crash before", "crash after", "error before", "error after"]
KINDS: tuple[Kind, ...] = ("crash before", "crash after", "error before", "error after")
FILE_CALLS = ("open", "fsync", "mkdir", "rename", "replace", "unlink", "rmdir", "chmod")


class Crash(BaseException):
    """Like a kill, it is not for the product to catch."""


@dataclass(frozen=True)
class Fault:
    point: int  # How many writes come before it.
    kind: Kind


@dataclass
class Injector:
    """For one attempt at one command."""

    fault: Fault | None = None
    points: list[str] = field(default_factory=list)  # The writes so far.
    struck: str | None = None

    def write(self, name: str, perform: Callable[[], Any], abandon: Callable[[], Any], error: Exception) -> Any:
        """An error after a write is one whose answer was lost."""
        if self.struck and self.fault and self.fault.kind.startswith("crash"):
            abandon()
            raise Crash  # A dead process tidies nothing up.
        self.points.append(name)
        if not self.fault or self.fault.point != len(self.points) - 1:
            return perform()
        self.struck = name
        perform() if self.fault.kind.endswith("after") else abandon()
        raise Crash if self.fault.kind.startswith("crash") else error

    @contextmanager
    def around(self, engine: Engine) -> Iterator[None]:
        def commit(connection: Connection) -> None:
            database: Any = connection.connection.dbapi_connection
            lost = exc.OperationalError("COMMIT", None, Exception("disk I/O error"))
            self.write("commit", database.commit, database.rollback, lost)

        with ExitStack() as stack:
            event.listen(engine, "commit", commit)
            stack.callback(event.remove, engine, "commit", commit)
            for name in FILE_CALLS:
                stack.enter_context(patch.object(os, name, self._file_call(name, getattr(os, name))))
            stack.enter_context(patch("psutil.pid_exists", lambda pid: False))  # Each attempt is a new process.
            stack.enter_context(patch("workers.outages.sleep", lambda seconds: None))
            yield

    def _file_call(self, name: str, real: Callable[..., Any]) -> Callable[..., Any]:
        def call(target: Any, *arguments: Any, **keywords: Any) -> Any:
            is_read = name == "open" and not arguments[0] & os.O_CREAT
            if is_read or (name == "mkdir" and os.path.lexists(target)):
                return real(target, *arguments, **keywords)
            error = OSError(errno.EIO, "Input/output error")
            if name == "fsync":  # What was not synced is torn. A real sync would only cost time.
                return self.write(
                    name, lambda: None, lambda: os.ftruncate(target, os.fstat(target).st_size // 2), error
                )
            if name == "open":  # The descriptor is made afresh, so that a fault leaks none.
                self.write(name, lambda: os.close(real(target, *arguments, **keywords)), lambda: None, error)
                return real(target, arguments[0] & ~os.O_EXCL, *arguments[1:], **keywords)
            return self.write(name, lambda: real(target, *arguments, **keywords), lambda: None, error)

        return call
