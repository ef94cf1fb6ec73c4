"""Steps and their receipts. This is all that a workflow, and its history, ever sees of its runs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    run: str
    round: int
    name: str


@dataclass(frozen=True)
class Receipt:
    """The end of the chain after a step, and the step that is due next: None once the log is closed.

    A step that could not be finished names itself as next. It has then left `questions` for a model,
    or else it waits for a person.
    """

    step: Step
    length: int
    head: str
    next: Step | None
    questions: tuple[str, ...] = ()

    @property
    def is_waiting(self) -> bool:
        return self.next == self.step and not self.questions


ASK_MODEL = "ask_model"
KEEP_HISTORY = "keep_history"
LIST_RUNS = "list_runs"
SETTLE_RUN = "settle_run"
ADVANCE_BATCH = "advance_batch"
RESERVED = (ASK_MODEL, KEEP_HISTORY, LIST_RUNS, SETTLE_RUN, ADVANCE_BATCH)  # Any other activity is a step.


@dataclass(frozen=True)
class Ask:
    run: str
    question: str


@dataclass(frozen=True)
class Segment:
    """One execution in a durable engine's record of a run."""

    run: str
    workflow: str
    execution: str


@dataclass(frozen=True)
class Page:
    """Part of the list of an ablation's runs."""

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
