"""Rulings and papers as a person is shown them: what the verifier recomputes, with a model's words kept apart."""

import re

from msgspec.structs import replace

from scenarios.airline.domain.wording import count
from scenarios.airline.ledger.names import DUTY_MANAGER
from society.negotiation.entries import Paper, Ruling
from society.negotiation.state import State

# Release 0.1.0 logged a model's words as the reason or the argument. These are all that its policies wrote there.
_OF_A_POLICY = re.compile(
    r"The best allocation weighed\. Against the ledger as it stood: [\w ,+-]+\."
    r"|No allocation that was weighed is better than the ledger as it stands\."
    r"|What is held should stay as it is\.|Grant the \d+ claim\(s\) that this desk has staked on\."
)


def model_remarks(state: State, ruling: Ruling) -> list[tuple[str, str]]:
    """What a model said in a ruling's dispute, with the desk for which it spoke. Nothing checks these words."""
    if ruling.dispute is None or not state.settings.models:
        return []
    papers = state.record.papers[ruling.round - 1].disputes[ruling.dispute].papers
    said = [(paper.desk, paper.remark, paper.argument) for paper in papers]
    return [
        (desk, remark or text)
        for desk, remark, text in [*said, (DUTY_MANAGER, ruling.remark, ruling.reason)]
        if remark or not _OF_A_POLICY.fullmatch(text)
    ]


def as_verified(paper: Paper) -> Paper:
    """With an argument that says only what its position is."""
    asked = len(paper.position.grant)
    return replace(paper, argument=f"Grant {count(asked, 'claim')}." if asked else "What is held should stay as it is.")
