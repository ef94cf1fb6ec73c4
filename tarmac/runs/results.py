"""What the run service returns."""

import csv
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from tarmac.airline.effects import Changes

from tarmac.outputs.choices import WaitingRuling


@dataclass(frozen=True)
class RunResult:
    """A run that has come to rest. While a ruling waits for approval, its summary and files say so."""

    run: str
    status: Literal["closed", "open", "waiting for approval", "dry run"]
    summary: dict[str, Any] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict, repr=False)
    out: Path | None = None  # Where the files were written, if anywhere.
    rulings: dict[str, list[str]] = field(default_factory=dict)  # Those that wait, each with its exceptions in words.
    changes: "Changes | None" = field(default=None, kw_only=True)  # What the command did, and to whom.
    waiting: list[WaitingRuling] = field(default_factory=list)  # The same, with what is at stake in each.

    def rows(self, table: str) -> list[dict[str, str]]:
        """Of one of its CSV files, such as plan.csv."""
        return list(csv.DictReader(io.StringIO(self.files[table].decode("utf-8-sig"), newline="")))


@dataclass(frozen=True)
class RunListing:
    run: str
    scenario: str
    state: str  # closed, waiting, unfinished, paused or failed
    detail: str
    updated: str


@dataclass(frozen=True)
class RunStatus(RunListing):
    latest: str | None  # The last line of progress.
    trouble: str | None  # Why an unfinished run is not moving.
    queued: str | None
    last_refusal: str | None
    entries: int
    engine: str | None
    out: str | None
    rulings: dict[str, list[str]]
    waiting: list[WaitingRuling]


@dataclass(frozen=True)
class Backup:
    file: Path
    runs: list[str]


@dataclass(frozen=True)
class Restored:
    runs: list[str]
    undone: list[str]  # Those that had gone further since the backup.
    kept: Path | None  # The folder that holds what the restore replaced.


@dataclass(frozen=True)
class ModelUse:
    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0  # Those of the input that the server had in its cache.
    output_tokens: int = 0
    thinking_tokens: int = 0
    seconds: float = 0
    cost: float = 0  # An estimate, in US dollars.


@dataclass(frozen=True)
class RunEvent:
    """An entry of the log, or a halt. A halt has no hash, and its `seq` is that of the entry before it."""

    # An entry is opening, round, ruling, sweep, verdict, update, override, upgrade or closing.
    # A halt is waiting, paused or failed.
    kind: str
    text: str
    seq: int
    round: int | None = None
    hash: str | None = None
    signature: str | None = None
    by: str = ""
    citations: tuple[str, ...] = ()
    model: ModelUse | None = None  # Of the round or, at the closing, of the whole run.
