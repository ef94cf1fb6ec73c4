"""An error's type says whose fault it is."""

from typing import Literal

# What kind of thing is wrong with a log. With `open` and `no history`, all that could be checked holds.
Cause = Literal["not a log", "altered", "other key", "forged", "cut short", "open", "no history", "rule"]


class SocietyError(Exception):
    """The base of every error that carries a message meant for a person."""


class BadInput(SocietyError):
    """The caller gave something that cannot be used. Nothing was changed."""


class UnknownScenario(BadInput):
    pass


class NewerFormat(BadInput):
    """A later release wrote this log or database. Nothing is known to be wrong with it."""


class RunFailed(SocietyError):
    """The run cannot go on until its cause is put right. It can then be resumed."""


class Breach(SocietyError):
    """A claim or an allocation breaks a hard rule."""

    def __init__(self, rule: str, subject: str) -> None:
        super().__init__(f"the claim for {subject} breaks the rule {rule!r}")
        self.rule = rule
        self.subject = subject


class Violation(SocietyError):
    """A log breaks an invariant. `seq` is the entry at fault, once it is known. `reason` may quote the log."""

    def __init__(self, invariant: str, reason: str, seq: int | None = None, cause: Cause = "rule") -> None:
        super().__init__(invariant, reason, seq, cause)
        self.cause = cause
        self.invariant = invariant
        self.reason = reason
        self.seq = seq

    def __str__(self) -> str:
        place = "the log" if self.seq is None else f"entry {self.seq}"
        return f"{place} breaks {self.invariant}: {self.reason}"
