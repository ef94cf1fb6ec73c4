"""The ways in which a plan can be reached. `society` is the product; the others exist to be compared with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from scenarios.airline.arms import strategic
from scenarios.airline.arms.blind import BLIND_GREEDY
from scenarios.airline.arms.greedy import PLANNER, GreedyPlanner
from scenarios.airline.desks.advocate import Advocate
from scenarios.airline.desks.hotel import HotelDesk
from scenarios.airline.desks.operations import CrewLegality, GateGround
from scenarios.airline.desks.rebooking import Rebooking
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from society.errors import BadInput
from society.negotiation.desk import Desk

Seating = Mapping[str, Callable[[AirlineWorld], Desk]]

POLICIES: Seating = {
    names.REBOOKING: Rebooking,
    names.ADVOCATE: Advocate,
    names.CREW: CrewLegality,
    names.GROUND: GateGround,
    names.HOTEL: HotelDesk,
}
STRATEGISTS: Seating = {
    names.REBOOKING: strategic.StrategicRebooking,
    names.ADVOCATE: strategic.StrategicAdvocate,
    names.CREW: strategic.StrategicCrew,
    names.GROUND: strategic.StrategicGround,
    names.HOTEL: strategic.StrategicHotel,
}
# The arms in which one desk plays for itself while the others are sincere, with that desk.
DEVIATIONS = {f"strategic-{desk}": desk for desk in POLICIES}


@dataclass(frozen=True)
class Arm:
    desks: Seating
    mediates: bool = True
    sweeps: bool = True
    round_cap: int = 8


ARMS = {
    "society": Arm(POLICIES),
    "no-mediator": Arm(POLICIES, mediates=False, sweeps=False),
    "solver": Arm({}, mediates=False, round_cap=1),
    "greedy": Arm({PLANNER: GreedyPlanner}, mediates=False, sweeps=False, round_cap=1),
    "strategic": Arm(STRATEGISTS),
    **{arm: Arm({**POLICIES, desk: STRATEGISTS[desk]}) for arm, desk in DEVIATIONS.items()},
}
COMPARED = (BLIND_GREEDY, "greedy", "solver", "no-mediator", "society", "strategic")
MODEL_ARMS = tuple(name for name, arm in ARMS.items() if arm.desks.keys() == POLICIES.keys())


def arm_named(name: str) -> Arm:
    if name == BLIND_GREEDY:
        raise BadInput(f"{name} may break hard rules, so it makes no plan. To score it: tarmac bench --arm {name}")
    if name not in ARMS:
        raise BadInput(f"There is no arm {name!r}. Choose from {', '.join(ARMS)}.")
    return ARMS[name]
