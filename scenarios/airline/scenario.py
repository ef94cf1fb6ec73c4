"""The airline, plugged into the protocol."""

from collections.abc import Sequence
from functools import partial

import msgspec
from msgspec import Raw

from scenarios.airline.arms.catalogue import POLICIES, arm_named
from scenarios.airline.desks.duty_manager import MANY_PARTIES, DutyManager
from scenarios.airline.domain.case import Case
from scenarios.airline.generators import GENERATORS
from scenarios.airline.ledger.facts import Disruption, disruption_of, pseudonyms
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.rulebooks.rulebook import compose
from scenarios.airline.updates import format_1
from scenarios.airline.updates.intake import Intake
from scenarios.airline.updates.news import News, WholeCase
from scenarios.airline.updates.override import Override, is_in_force, override
from scenarios.airline.updates.stored_case import StoredCase
from scenarios.airline.updates.upgrade import upgrade
from society.errors import BadInput
from society.ledger.holdings import Holdings
from society.ledger.world import World
from society.log.keys import Keys
from society.log.opening import Settings
from society.negotiation.desk import Desk
from society.negotiation.entries import Amendment, Charter, Facts
from society.negotiation.mediator import Mediator
from society.negotiation.procedure import Negotiation, NegotiationScenario
from society.scenario.procedure import Context, Request
from society.scenario.records import Records

STAKE_CAP = 10
ROUNDS_OF_A_LARGE_CASE = 3  # Claims, rulings, and the answers to those. Its sweep solves it afresh in any event.
LEAST_BALANCE = 200
TAKEN = "taken/"


def check_settings(settings: Settings) -> None:
    arm = arm_named(settings.arm)
    if settings.models and arm.desks.keys() != POLICIES.keys():
        raise BadInput(
            f"The arm {settings.arm!r} does not have the five desks for a model to take. Use --brain policy."
        )
    if settings.models and settings.time_limit_ms is not None:
        raise BadInput("A model cannot keep to --time-limit, and would use up the solver's time. Use --brain policy.")


def negotiation_facts(disruption: Disruption, settings: Settings) -> Facts:
    check_settings(settings)
    arm = arm_named(settings.arm)
    protected = sum(len(cohort.members) for cohort in disruption.cohorts if cohort.party.trip.category != "general")
    # Enough to contest once for every protected party, however large the case.
    balance = max(LEAST_BALANCE, STAKE_CAP * protected)
    is_large = arm.sweeps and sum(len(cohort.members) for cohort in disruption.cohorts) > MANY_PARTIES
    round_cap = min(arm.round_cap, ROUNDS_OF_A_LARGE_CASE) if is_large else arm.round_cap
    charter = Charter(tuple(arm.desks), balance, STAKE_CAP, round_cap, arm.mediates, arm.sweeps)
    return Facts.of(charter, disruption)


def airline(world: World) -> AirlineWorld:
    assert isinstance(world, AirlineWorld)
    return world


def round_taken_in(records: Records, request: Request) -> int | None:
    """That of the amendment which came of the request. None if none has."""
    stored = records.get([TAKEN + request.id])
    return int(stored[TAKEN + request.id]) if stored else None


def _amendment(request: Request, holdings: Holdings, number: int, records: Records, keys: Keys) -> Amendment | None:
    world, sent = airline(holdings.world), msgspec.json.decode(request.payload, type=dict[str, Raw])
    if "word" in sent:
        intake = Intake(world, holdings, StoredCase(records), partial(pseudonyms, opened=world.facts.opened, keys=keys))
        return intake.amendment(msgspec.json.decode(request.payload, type=News), request, number)
    if request.kind == "update":
        # An earlier release left it in the inbox: a bare case, under pseudonyms, without the rulebook's newer figures.
        rulebook = Raw(msgspec.json.encode(compose(msgspec.json.decode(sent["rulebook"]))))
        case = msgspec.json.decode(msgspec.json.encode(sent | {"rulebook": rulebook}), type=Case)
        news = News(WholeCase(case, may_remove=True), is_forced=sent.get("is_forced") == Raw(b"true"))
        intake = Intake(world, holdings, StoredCase(Records()), lambda names: {name: name for name in names})
        return intake.amendment(news, request, number)
    order = msgspec.json.decode(request.payload, type=Override)
    if is_in_force(world, holdings, order):
        return None
    update, allocation, party = override(world, holdings, order)
    return Amendment(number, request.by, request.reason, Raw(msgspec.json.encode(update)), allocation, (party,))


class Airline(NegotiationScenario):
    name = "airline"
    is_state_stored = True

    def facts(self, settings: Settings, keys: Keys) -> Facts:
        return negotiation_facts(disruption_of(GENERATORS["storm-dfw"](settings.seed), keys)[0], settings)

    def world(self, facts: Raw) -> AirlineWorld:
        return AirlineWorld(msgspec.json.decode(facts, type=Disruption))

    def desks(self, world: World, context: Context) -> Sequence[Desk]:
        return [desk(airline(world)) for desk in arm_named(context.settings.arm).desks.values()]

    def mediator(self, world: World, context: Context) -> Mediator:
        return DutyManager(airline(world), context)

    def brains(self, negotiation: Negotiation, context: Context) -> tuple[Sequence[Desk], Mediator]:
        if context.gateway is None:
            return super().brains(negotiation, context)
        from scenarios.airline.models.seating import seat_models
        from scenarios.airline.remarks.advocate import read_in_run

        world = airline(negotiation.holdings.world)
        if context.step.name == "commit" and context.head.length == negotiation.state.record.episodes[-1].seq + 1:
            read_in_run(world, StoredCase(context.records), context.gateway)  # Once for the case, and for each update.
        return seat_models(world, self.desks(world, context), negotiation, context)

    def admit(
        self, request: Request, holdings: Holdings, round_number: int, records: Records, keys: Keys
    ) -> Amendment | None:
        if amendment := _amendment(request, holdings, round_number, records, keys):
            records.changed[TAKEN + request.id] = str(round_number).encode()
        return amendment

    def restate(self, content: Raw, log_format: int, before: World | None) -> Raw:
        return format_1.restate(content, airline(before).flights if before else {})

    def upgrade(self, holdings: Holdings, round_number: int, *, is_at_rest: bool) -> Amendment:
        update, allocation = upgrade(airline(holdings.world), holdings, is_at_rest=is_at_rest)
        return Amendment(round_number, "", "", Raw(msgspec.json.encode(update)), allocation)

    def standing(self, holdings: Holdings) -> str:
        score = dict(zip(holdings.world.measures, holdings.score, strict=True))
        failed = sum(count for measure, count in score.items() if measure.endswith("_failed"))
        return f"{score['unseated']:,} unseated, {failed:,} protected failed"
