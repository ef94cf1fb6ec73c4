"""What a workflow that drives a series of runs, and its history, ever sees of them."""

from dataclasses import dataclass

from society.receipts import Step

LIST_RUNS = "list_runs"
SETTLE_RUN = "settle_run"
ADVANCE_BATCH = "advance_batch"


@dataclass(frozen=True)
class Page:
    series: str
    start: int
    size: int


@dataclass(frozen=True)
class Listed:
    workflow: str
    first_step: Step
    asks_a_model: bool = False


@dataclass(frozen=True)
class Questions:
    by_run: dict[str, list[str]]
