"""The first entry of every log, whatever its scenario."""

from msgspec import Raw, Struct

from society.model.settings import Models

FORMAT = 2  # Of the log, and of the protocol that it records.


class Settings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The choices that decide a run's outcome. They are part of its identity."""

    arm: str = "society"
    brain: str = "policy"
    seed: int = 0
    keep_open: bool = False
    require_approval: bool = False
    time_limit_ms: int | None = None
    models: Models | None = None  # None unless the brain is a model.


class Opening(Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    run: str
    scenario: str
    key: str  # Says whose log this claims to be. A verifier never trusts it.
    settings: Settings
    facts: Raw  # In the scenario's own shape.
