"""Putting models in the policies' chairs for one step."""

from collections.abc import Sequence

from scenarios.airline.arms.catalogue import POLICIES
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.models.allowance import Allowance
from scenarios.airline.models.desk import ModelDesk
from scenarios.airline.models.duty_manager import ModelDutyManager
from society.negotiation.desk import Desk
from society.negotiation.mediator import Mediator
from society.negotiation.procedure import Negotiation
from society.scenario.procedure import Context

STRATEGIC = "Play for your desk alone: manage your balance, bluff with stakes, and overclaim where that pays."


def seat_models(
    world: AirlineWorld, policies: Sequence[Desk], negotiation: Negotiation, context: Context
) -> tuple[list[Desk], Mediator]:
    assert context.gateway
    state = negotiation.state
    allowance = Allowance(world, negotiation.model_turns.since(state.record.episodes[-1].seq))
    disputes = state.disputes() if context.step.name == "mediate" else []
    heard = allowance.disputes_to_hear([[state.table.contests[subject] for subject in each] for each in disputes])
    desks: list[Desk] = [
        ModelDesk(
            world, policy, context.gateway, allowance, heard, "" if type(policy) is POLICIES[policy.name] else STRATEGIC
        )
        for policy in policies
    ]
    return desks, ModelDutyManager(world, context, context.gateway, heard)
