"""The negotiation is real, and no desk can make it illegal."""

from random import Random

import pytest
from msgspec.structs import replace

from scenarios.airline.arms.catalogue import POLICIES
from scenarios.airline.domain.case import CABINS, Hotel
from scenarios.airline.generators import GENERATORS
from scenarios.airline.ledger import names
from society import Allocation, Bid, Desk, Keys
from society.ledger.claims import Objection
from society.negotiation.entries import Paper
from tests.scenarios.airline.brute_force import best_score
from tests.scenarios.airline.cases import (
    Seating,
    Steered,
    before_the_sweep,
    booking,
    case,
    crew,
    flight,
    gate,
    random_case_with_hotels,
)
from tests.scenarios.airline.oracle import Oracle
from tests.support import hub_small

FERRY = flight("FERRY", "15:00", 2, status="extra")
NEEDS_EACH_DESK = {
    names.REBOOKING: case(flight("F1", "14:00", 1), booking("ANY")),
    names.ADVOCATE: case(flight("F1", "14:00", 2), booking("PAIR", 2), booking("HEART", is_medical=True)),
    names.CREW: case(FERRY, booking("ANY"), crew("C1", "02:00"), crew("C2"), gate("G1")),
    names.GROUND: case(FERRY, booking("ANY"), crew("C1"), gate("G1", "14:30"), gate("G2")),
}


@pytest.mark.parametrize("desk", NEEDS_EACH_DESK)
def test_silencing_a_desk_makes_the_plan_before_the_sweep_worse(desk):
    case = NEEDS_EACH_DESK[desk]
    assert before_the_sweep(case).state.holdings.score == best_score(case)
    assert before_the_sweep(case, silent=desk).state.holdings.score > best_score(case)


def test_silencing_hotel_leaves_a_party_without_a_room_before_the_sweep():
    stranded = case(booking("ANY"), Hotel("INN", "AAA", 1, 100_00))
    assert before_the_sweep(stranded).rooms == {"ANY": "INN"}
    assert before_the_sweep(stranded, silent=names.HOTEL).rooms == {}


def test_a_ruling_settles_a_true_wait_for_cycle():
    # Rebooking knows no needs, so it gives the early seat to the higher tier. Each party then waits for the other's.
    run = before_the_sweep(
        case(
            flight("EARLY", "14:00", 1),
            flight("LATE", "18:00", 1),
            booking("GOLD", tier=3),
            booking("RUSH", deadline="16:00"),
        )
    )
    record = run.state.record
    (cycle,) = (each for found in record.deadlocks for each in found.deadlocks if each.cause == "cycle")
    assert {run.references[party] for party in cycle.contests} == {"GOLD", "RUSH"}
    ((_, ruling),) = record.rulings
    assert {each.subject for each in ruling.settled} == set(cycle.contests)
    assert run.plan == {"GOLD": "LATE", "RUSH": "EARLY"}


def test_a_stake_cannot_take_the_crew_of_an_extra_with_passengers():
    class Raider(Desk):
        def __init__(self, world, name):
            self.name = name

        def bid(self, view):
            return Bid((names.extra_claim(self.name, "EMPTY", "C1", "G1", stake=10),) if view.round == 3 else ())

    empty = flight("EMPTY", "17:00", 9, "AAA-BBB", "extra")
    run = Steered(case(FERRY, empty, booking("ANY"), crew("C1"), gate("G1")), scenario=Seating({names.HOTEL: Raider}))
    assert [(each.result, each.by) for each in run.state.record.settlements] == [("lost", "ruling")]


@pytest.mark.parametrize(("generator", "seed"), [("storm-dfw", 7), ("crew-evening", 0), ("crew-evening", 8)])
def test_the_sweep_has_no_protected_party_left_to_save(generator, seed):
    state = Steered(GENERATORS[generator](seed)).state
    assert state.record.episodes[0].score_before_sweep[:5] == state.holdings.score[:5]
    assert generator != "storm-dfw" or state.holdings.score[:7] == (0, 0, 0, 0, 0, 0, 41)


@pytest.mark.parametrize("seed", range(100))
def test_the_plan_is_legal_and_as_good_as_brute_force(seed):
    case = random_case_with_hotels(seed)
    run = Steered(case)
    Oracle().check(run, case)
    assert run.state.holdings.score == best_score(case)


class Hostile(Desk):
    """Sends well-typed bids and papers: some legal, some nearly so, and some nonsense."""

    def __init__(self, world, name):
        self.world, self.name = world, name

    def bid(self, view):
        random = Random(f"{self.world.terms.name} {self.name} {view.round}")
        known = [*view.held, *view.contests, "nobody"]
        return Bid(
            tuple(self.claim(random) for _ in range(8)),
            releases=tuple(random.choices(known, k=random.randint(0, 2))),
            yields=tuple(random.choices(known, k=random.randint(0, 2))),
            objections=(Objection(random.choice(known), ("crew:C0",), "whim"),),
        )

    def argue(self, view, contests):
        random = Random(f"{self.name} {contests}")
        honest = super().argue(view, contests).position
        revoke = (*honest.revoke, *random.choices([*view.held, "nobody"], k=random.randint(0, 2)))
        grant = [*honest.grant, *(self.claim(random) for _ in range(random.randint(0, 2)))]
        random.shuffle(grant)
        return Paper(self.name, Allocation(revoke, tuple(grant)), "\x1b[2J")

    def claim(self, random):
        world = self.world
        party, stake = random.choice(list(world.trips)), random.choice((0, 1, 5, 10))
        trip, night = world.trips[party], random.choice(("2024-10-04", "2024-10-05", ""))
        careless = replace(trip, is_minor=False, is_assisted=False, ready=trip.ready - 60)
        route = random.choice(
            [*(each.legs for each in world.timetable.routes(careless)), random.sample(world.facts.flights, 2)]
        )
        journey = tuple((leg.id, random.choice((*CABINS, *"JYYYY"))) for leg in route)
        staffing = (random.choice(list(each)) for each in (world.extras or ["X1"], world.crews, world.gates))
        claim = random.choice(
            [
                *[names.journey_claim(self.name, party, journey, trip.passengers, stake)] * 3,
                names.extra_claim(self.name, *staffing, stake),
                world.room_claim(self.name, party, night, random.choice(world.facts.hotels), stake),
            ]
        )
        resource = random.choice([*world.capacity, "seat:", "seat:NOWHERE:Y", "", names.BUDGET])
        twists = (
            {"wants": claim.wants | {resource: random.randint(-2, 3)}},
            {"wants": dict.fromkeys(claim.wants, random.randint(-1, 2))},
            {"wants": {}},
            {"kind": random.choice((names.JOURNEY, names.EXTRA, names.ROOM, "bribe"))},
            {"subject": random.choice((party, names.room_for(party, night), names.extra(party), "extra:E0", ""))},
            {"desk": random.choice((names.REBOOKING, names.DUTY_MANAGER))},
            {"stake": random.choice((-1, 10**9))},
        )
        return replace(claim, **random.choice(twists)) if random.random() < 0.4 else claim


@pytest.mark.parametrize("seed", range(12))
def test_hostile_desks_break_no_hard_rule_and_cannot_spoil_the_final_plan(seed):
    case = random_case_with_hotels(seed)
    hostile = Random(seed).sample(list(POLICIES), 2 + seed % 4)
    run = Steered(case, scenario=Seating(dict.fromkeys(hostile, Hostile)), finish=False)
    step = run.runner.store.run(run.id).next_step
    while step:
        if step.name in ("commit", "detect_deadlock", "sweep", "conclude"):
            Oracle().check(run, case)
        step = run.runner.take(step).next
    assert run.state.holdings.score == best_score(case)
    assert min(run.state.table.credibility.balances.values()) >= 0
    assert run.verified().is_closed


@pytest.mark.parametrize("case", [hub_small(), GENERATORS["crew-evening"](1), random_case_with_hotels(3)])
def test_the_plan_depends_neither_on_the_key_nor_on_the_order_of_rows(case):
    tables = ("flights", "bookings", "crews", "gates", "hotels")
    shuffled = replace(case, **{name: getattr(case, name)[::-1] for name in tables})
    run, other_key = Steered(case), Steered(case, keys=Keys(bytes(32)))
    assert Steered(shuffled).log == run.log
    assert other_key.references.keys().isdisjoint(run.references)
    assert (other_key.travels, other_key.rooms, other_key.extras) == (run.travels, run.rooms, run.extras)


def test_a_late_party_keeps_its_full_first_leg_and_changes_only_its_second():
    run = before_the_sweep(
        case(
            flight("IN", "13:00", route="AAA-BBB"),
            flight("SLOW", "15:00", route="BBB-DDD", delay=300),
            flight("SOONER", "16:00", 1, route="BBB-DDD"),
            booking("LATE", flights="IN SLOW"),
        )
    )
    assert run.plan == {"LATE": "IN SOONER"}
