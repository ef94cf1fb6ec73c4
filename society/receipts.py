"""The names and order of steps, and what a step returns. This is all that a workflow, and its history, ever sees."""

from dataclasses import dataclass
from itertools import pairwise

ROUND = ("commit", "reveal", "apply_claims", "detect_deadlock", "mediate", "sign", "append_log")
SWEEP = ("sweep", "sign_sweep", "append_sweep")
CONCLUDE = "conclude"  # Admits what came from outside, or closes the log, or waits.
TURN = "turn"  # The one step of a scenario that is played in turns.
STEP_NAMES = (*ROUND, *SWEEP, CONCLUDE, TURN)

# Within a round or a sweep the order is fixed. After one, the state of the negotiation says what is due.
FOLLOWED_BY = {step: following for steps in (ROUND, SWEEP) for step, following in pairwise(steps)}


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
