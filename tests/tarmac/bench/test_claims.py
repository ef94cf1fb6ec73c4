"""What the ablation claims, on every generator."""

from collections import Counter

import pytest
from msgspec import Raw
from msgspec.structs import replace

from scenarios.airline.arms.blind import blind_greedy, check
from scenarios.airline.arms.catalogue import ARMS, DEVIATIONS, POLICIES
from scenarios.airline.domain.measures import INCONVENIENCE, MOVED
from scenarios.airline.generators import GENERATORS
from scenarios.airline.ledger.facts import disruption_of
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.results.plan import Plan
from society.log.opening import FORMAT, Opening
from tarmac.bench.design import lay_out
from tarmac.bench.figures import FAILURES, blind_figures, stakes_of
from tarmac.bench.results import WORSE_OFF, TrialResult, add_losers
from tests.scenarios.airline import cases
from tests.support import KEYS, Negotiated, hub_small
from tests.tarmac.bench.shared import SEEDS, negotiated

each_scenario = pytest.mark.parametrize("scenario", GENERATORS)


def score(*run):
    return negotiated(*run).holdings.score


@pytest.mark.slow
@each_scenario
def test_society_equals_solver_on_every_head_count_and_is_never_worse_than_greedy(scenario):
    for seed in SEEDS:
        assert score(scenario, seed)[:INCONVENIENCE] == score(scenario, seed, "solver")[:INCONVENIENCE], seed
        assert score(scenario, seed) <= score(scenario, seed, "greedy"), seed


@pytest.mark.slow
@each_scenario
def test_society_leaves_no_more_without_a_room_than_solver(scenario):
    def unhoused(seed, arm):
        state = negotiated(scenario, seed, arm)
        return Plan(state, Opening(FORMAT, "", "", KEYS.public, state.settings, Raw())).figures()["unhoused"]

    assert [unhoused(seed, "society") for seed in SEEDS] == [unhoused(seed, "solver") for seed in SEEDS]


@each_scenario
def test_before_its_sweep_society_fails_no_more_protected_passengers_than_solver(scenario):
    measures = negotiated(scenario, 0).holdings.world.measures

    def failed(score):
        return sum(count for measure, count in zip(measures, score, strict=True) if measure in FAILURES)

    unswept = {seed: negotiated(scenario, seed).record.episodes[-1].score_before_sweep for seed in SEEDS}
    short = [seed for seed in SEEDS if failed(unswept[seed]) > failed(score(scenario, seed, "solver"))]
    assert len(short) <= 1, short


@pytest.mark.slow
@each_scenario
def test_no_strategy_costs_a_protected_passenger_a_seat(scenario):
    runs = [(seed, "strategic") for seed in range(0, 10, 2)] + [(2, arm) for arm in DEVIATIONS]
    for seed, arm in runs:
        assert score(scenario, seed, arm)[:INCONVENIENCE] == score(scenario, seed)[:INCONVENIENCE], (seed, arm)


@pytest.mark.parametrize("arm", DEVIATIONS)
def test_each_deviating_desk_bids_otherwise_than_the_sincere_one(arm):
    desk = DEVIATIONS[arm]

    def bids(seed, arm):
        state = Negotiated(GENERATORS["crew-evening"](seed), arm=arm, finish=False).state
        return ARMS[arm].desks[desk](state.holdings.world).bid(state.view(desk, 1))

    assert [name for name in POLICIES if ARMS[arm].desks[name] is not POLICIES[name]] == [desk]
    assert any(bids(seed, arm) != bids(seed, "society") for seed in range(3))


def test_strategists_bluff_to_the_cap_and_overclaim():
    sincere, strategic = (stakes_of(negotiated("storm-dfw", 0, arm)) for arm in ("society", "strategic"))
    assert strategic.count(10) > sincere.count(10)
    assert len(strategic) > len(sincere)


@each_scenario
def test_greedy_knows_every_rule_so_the_ledger_refuses_it_nothing(scenario):
    for seed in SEEDS:
        record = negotiated(scenario, seed, "greedy").record
        assert [(len(body.refused), len(body.contests)) for body in record.applied] == [(0, 0)]
        assert not record.rulings


def test_greedy_is_no_straw_man():
    for seed in SEEDS:
        assert score("storm-dfw", seed, "greedy")[:INCONVENIENCE] == score("storm-dfw", seed, "solver")[:INCONVENIENCE]
    assert all(score("crew-evening", seed, "greedy")[0] == score("crew-evening", seed)[0] for seed in SEEDS)
    greedy, solver = (Negotiated(hub_small(), arm=arm).state.holdings.score for arm in ("greedy", "solver"))
    assert greedy[:MOVED] == solver[:MOVED]


def test_blind_greedy_flies_the_illegal_ferry_and_the_ledgers_rules_catch_it():
    case = GENERATORS["storm-dfw"](0)
    disruption, pseudonyms = disruption_of(case, KEYS)
    world = AirlineWorld(disruption)
    claims = blind_greedy(world, pseudonyms.values())
    checked = check(world, claims)
    assert Counter(rule for claim, rule in checked.breaches if claim.kind == "extra") == {"crew-duty": 1}
    assert len(checked.holdings.held) + len(checked.breaches) == len(claims)
    figures = blind_figures(case, KEYS)
    assert (figures["duty_breaches"], figures["extras_flown"]) == (1, 0)
    assert 60 <= figures["seated_illegally"] <= figures["unseated"]


def test_blind_greedy_is_blind_to_needs():
    case = GENERATORS["crew-evening"](3)
    plain = [replace(b, is_medical=False, is_minor=False, is_assisted=False, deadline=None) for b in case.bookings]
    plans = []
    for each in (case, replace(case, bookings=tuple(plain))):
        disruption, pseudonyms = disruption_of(each, KEYS)
        plans.append(blind_greedy(AirlineWorld(disruption), pseudonyms.values()))
    assert plans[0] == plans[1]


def test_blind_greedy_seats_each_trip_of_a_booking_and_no_return_without_its_journey_out():
    case = cases.case(
        cases.flight("OUT", "15:00", 1),
        cases.flight("Y", "60:00", route="DDD-AAA", status="cancelled"),
        cases.flight("BACK", "62:00", 9, "DDD-AAA"),
        cases.booking("FIRST", flights="X Y"),
        cases.booking("SECOND", flights="X Y"),
    )
    figures = blind_figures(case, KEYS)
    assert (figures["unseated"], figures["other_breaches"], figures["seated_illegally"]) == (2, 0, 0)


def test_blind_greedy_moves_a_late_party_and_gives_its_seat_to_the_next_in_the_queue():
    case = cases.case(
        cases.flight("SLOW", "13:00"),
        cases.flight("SOON", "15:00", 1),
        cases.booking("LATE", flights="SLOW"),
        cases.booking("LOST"),
        cases.booking("LATER", flights="SLOW"),
    )
    disruption, pseudonyms = disruption_of(cases.changed(case, SLOW={"delay": 300}), KEYS)
    world, queue = AirlineWorld(disruption), [pseudonyms[each.id] for each in case.bookings]
    claims = blind_greedy(world, queue)
    for order in (claims, claims[::-1]):
        checked = check(world, order)
        assert not checked.breaches
        assert [world.journey(party, checked.holdings.held[party])[0][0] for party in queue] == ["SOON", "SLOW", "SLOW"]


def test_blind_greedy_is_given_rooms_like_any_plan():
    figures = blind_figures(GENERATORS["storm-dfw"](0), KEYS)
    assert 0 < figures["unhoused"] < figures["overnight"]


def test_a_protected_party_that_loses_a_tie_to_strategy_is_counted():
    sincere, strategic = (
        TrialResult(trial, {"unseated": 1}) for trial in lay_out(["storm-dfw"], ["society", "strategic"], [0], None)
    )
    sincere.harms, strategic.harms = {"a": 0, "b": 2, "c": 1, "d": 0}, {"a": 2, "b": 0, "c": 2, "d": 0}
    add_losers([sincere, strategic])
    assert (sincere.figures.get(WORSE_OFF), strategic.figures[WORSE_OFF]) == (None, 2)
