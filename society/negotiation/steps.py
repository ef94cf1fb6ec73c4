"""The order of a negotiation's steps, and what each may write. The engines and the verifier all go by this table."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from society.receipts import Step

Phase = Literal[
    "round", "committed", "revealed", "applied", "detected", "mediating", "sweep", "rest", "upgraded", "closed"
]


class StepRule(NamedTuple):
    name: str
    phase: Phase  # In which it is due.
    writes: str  # The kinds of its entries, as a regular expression.


ROUND = (
    StepRule("commit", "round", "commitments"),
    StepRule("reveal", "committed", "reveals"),
    StepRule("apply_claims", "revealed", "applied"),
    StepRule("detect_deadlock", "applied", "deadlocks"),
    StepRule("mediate", "detected", "papers"),
    StepRule("sign", "mediating", ""),
    StepRule("append_log", "mediating", "(verdict )*(ruling )*checkpoint"),
)
# A checkpoint leads to another round if anything moved, else to the sweep, and from that to rest.
STEPS = (
    *ROUND,
    StepRule("sweep", "sweep", "(upgrade)?"),
    StepRule("sign_sweep", "sweep", ""),
    StepRule("append_sweep", "sweep", "(verdict )?(ruling )?checkpoint"),
    StepRule("conclude", "rest", "(upgrade )?(update|override)|closing"),
)
PHASE_AFTER = {rule.writes: following.phase for rule, following in pairwise(ROUND) if rule.writes}


def may_write(step_name: str, kinds: Sequence[str]) -> bool:
    return any(rule.name == step_name and re.fullmatch(rule.writes, " ".join(kinds)) for rule in STEPS)


def kinds_due(phase: Phase) -> list[str]:
    """The kinds of entry that may come next."""
    if phase == "upgraded":  # Halfway through `conclude`.
        return ["update", "override"]
    return [kind for rule in STEPS if rule.phase == phase for kind in re.findall(r"\w+", rule.writes)]


def step_after(step: Step, phase: Phase) -> Step | None:
    """`phase` is the one that the step has left the negotiation in."""
    names = [rule.name for rule in STEPS if rule.phase == phase]
    due = names[names.index(step.name) + 1 :] if step.name in names else names
    return Step(step.run, step.round + (phase == "round"), due[0]) if due else None
