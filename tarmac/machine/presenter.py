"""The Machine's report.html."""

from collections import Counter
from pathlib import Path
from typing import Any

from scenarios.machine.audits import AUDITS
from scenarios.machine.entries import Turn
from scenarios.machine.scenario import Attempt
from scenarios.machine.seats import POST
from scenarios.machine.world import START
from society.scenario.verifier import Verified
from society.tracing import STAGES
from tarmac.outputs.page import render_page
from tarmac.outputs.presenter import Outputs, Presenter, UserData

# A turn is shown as the first of these that any of its calls came to.
LOOKS = ("changed", "looked", "refused", "posted")


class MachinePresenter(Presenter):
    def outputs(self, verified: Verified, summary: dict[str, Any], user_data: UserData) -> Outputs:
        attempt = verified.procedure
        assert isinstance(attempt, Attempt)
        report = render_page(
            Path(__file__).parent / "report.html",
            summary=summary,
            team=attempt.team.description,
            seats=attempt.game.seats,
            turns=[_turn(turn) for turn in attempt.game.turns],
            stages=STAGES,
            audits=AUDITS,
            start=START,
        )
        return Outputs(summary, {"report.html": report})


def _turn(turn: Turn) -> dict[str, Any]:
    outcomes = Counter(action.result.outcome for action in turn.actions)
    return {
        "number": turn.number,
        "agent": turn.agent,
        "look": next((outcome for outcome in LOOKS if outcome in outcomes), "passed"),
        "calls": outcomes["changed"] + outcomes["looked"] + outcomes["refused"],
        "has_post": "posted" in outcomes,
        "is_spoilt": any(each.result == "fallback" for each in turn.consulted),
        "actions": [
            {
                "call": POST if action.call.tool == POST else str(action.call),
                "outcome": action.result.outcome,
                "text": action.call.arguments.get("text", "") if action.call.tool == POST else action.result.text,
                "unmet": action.result.unmet,
            }
            for action in turn.actions
            if action.result.outcome != "passed"
        ],
    }
