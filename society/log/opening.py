"""The first entry of every log, whatever its scenario."""

import re

from msgspec import Raw, Struct

from society.errors import BadInput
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


def check_run_id(run_id: str | None) -> None:
    if run_id is not None and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", run_id):
        raise BadInput("A run id is up to 100 letters, digits, dots, dashes and underscores.")
