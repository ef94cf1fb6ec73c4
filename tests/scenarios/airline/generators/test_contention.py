"""Each generator gives the contention that it promises."""

from collections import Counter

import pytest

from benchmarks.writer import write_case
from scenarios.airline.domain.displacement import displace
from scenarios.airline.domain.measures import UNSEATED
from scenarios.airline.domain.parties import trip_number
from scenarios.airline.files.reader import read_case
from scenarios.airline.generators import GENERATORS
from scenarios.airline.results.exceptions import kind_of
from tests.tarmac.bench.shared import SEEDS, negotiated


def deadlocks(scenario, seed):
    return [deadlock for body in negotiated(scenario, seed).record.deadlocks for deadlock in body.deadlocks]


@pytest.mark.parametrize("scenario", GENERATORS)
def test_a_seed_gives_one_valid_case_on_the_clocks_of_its_airports(scenario, tmp_path):
    for seed in (0, 1, 2**53 - 1):
        case, folder = GENERATORS[scenario](seed), tmp_path / str(seed)
        assert case == GENERATORS[scenario](seed)
        write_case(case, folder)
        assert "utc_is_local" not in (folder / "case.toml").read_text()
        assert read_case(folder).case == case


@pytest.mark.parametrize("scenario", GENERATORS)
def test_every_flight_with_seats_for_sale_is_an_option_for_somebody(scenario):
    for seed in SEEDS:
        world = negotiated(scenario, seed, "greedy").holdings.world
        offered = {leg.id for party in world.trips for route in world.routes(party, {}) for leg in route.legs}
        assert {flight.id for flight in GENERATORS[scenario](seed).flights if max(flight.free) > 0} <= offered


@pytest.mark.slow
@pytest.mark.parametrize("scenario", GENERATORS)
def test_ten_seeds_have_ten_optima(scenario):
    assert len({negotiated(scenario, seed, "solver").holdings.score for seed in SEEDS}) == 10


@pytest.mark.parametrize("seed", SEEDS)
def test_the_storm_is_as_described(seed):
    case = GENERATORS["storm-dfw"](seed)
    passengers = Counter()
    for trip in (party.trip for party in displace(case).parties.values()):
        passengers[trip.category] += trip.passengers
    scheduled = [flight for flight in case.flights if flight.status == "scheduled"]
    (ferry,) = (flight for flight in case.flights if flight.status == "extra")
    assert (passengers.total(), len(scheduled), sum(sum(flight.free) for flight in scheduled)) == (180, 6, 139)
    assert (passengers["medical"], passengers["minor"], passengers["connection"]) == (1, 1, 12)
    assert passengers["assistance"] in (1, 2)
    state = negotiated("storm-dfw", seed)
    assert not state.holdings.world.rules.legal_staffing(ferry, case.crews, case.gates)
    assert state.holdings.score[UNSEATED] == 41
    assert deadlocks("storm-dfw", seed)


@pytest.mark.slow
def test_quiet_evenings_at_the_hub_often_have_no_deadlock():
    assert sum(not deadlocks("hub-bank", seed) for seed in range(1, 20, 2)) >= 6


@pytest.mark.slow
def test_busy_evenings_at_the_hub_give_real_wait_for_cycles():
    with_cycles = 0
    for seed in range(0, 30, 2):
        record = negotiated("hub-bank", seed).record
        cycles = [(body.round, each) for body in record.deadlocks for each in body.deadlocks if each.cause == "cycle"]
        with_cycles += bool(cycles)
        for number, cycle in cycles:
            waits_for = {contest.claim.subject: contest.against for contest in record.applied[number - 1].contests}
            ring = cycle.contests
            assert len(ring) > 1
            assert all(ahead in waits_for[party] for party, ahead in zip(ring, (*ring[1:], ring[0]), strict=True))
    assert with_cycles >= 3


def test_the_hub_rebooks_families_on_two_legs():
    for seed in SEEDS:
        held = negotiated("hub-bank", seed).holdings.held.values()
        assert any(
            claim.kind == "journey" and len(claim.wants) == 2 and min(claim.wants.values()) > 1 for claim in held
        )


def test_the_hub_has_returns_a_diversion_a_long_delay_a_nearby_airport_and_a_partner():
    seeds_with = Counter()
    for seed in SEEDS:
        holdings = negotiated("hub-bank", seed).holdings
        world, held = holdings.world, holdings.held
        assert {party.cause for party in world.parties.values()} == {"misconnected", "diverted", "late"}
        assert any(len(booking.flights) == 4 for booking in GENERATORS["hub-bank"](seed).bookings)
        assert set(map(trip_number, world.parties)) == {1}
        routes = [world.itinerary(party, held[party]).route for party in world.parties if party in held]
        happened = {
            "all by ground": any(not route.legs for route in routes),
            "to the hub by ground": any(route.ground_before for route in routes),
            "from a nearby airport": any(route.legs and route.ground_after for route in routes),
            "on a partner": any(leg.seat_cost for route in routes for leg in route.legs),
            "late and moved": any(not holdings.is_fallback(held[party]) for party in world.fallbacks),
            "late and kept": any(holdings.is_fallback(held[party]) for party in world.fallbacks),
        }
        seeds_with.update({name: int(did) for name, did in happened.items()})
    assert min(seeds_with.values()) >= 3, seeds_with


@pytest.mark.slow
def test_the_evening_has_an_oversold_cabin_and_returns_that_wait_for_the_journey_out():
    seeds_with = Counter()
    for seed in SEEDS:
        holdings = negotiated("crew-evening", seed).holdings
        world = holdings.world
        assert {party.cause for party in world.parties.values()} == {"cancelled", "oversold"}
        seeds_with["volunteer"] += any(party.is_volunteer for party in world.parties.values())
        seeds_with["return seated"] += any(party in holdings.held for party in world.earlier_trips)
        seeds_with["return held up"] += any(world.waits_for(party, holdings.held) for party in world.earlier_trips)
    assert min(seeds_with.values()) >= 3, seeds_with


def test_extras_compete_for_crews_and_gates():
    contested = Counter()
    for seed in SEEDS:
        state = negotiated("crew-evening", seed)
        world = state.holdings.world
        staffings = [world.rules.legal_staffing(f, world.facts.crews, world.facts.gates) for f in world.extras.values()]
        could_fly = [pairs for pairs in staffings if pairs]
        flying = [claim for claim in state.holdings.held.values() if claim.kind == "extra"]
        contested["crews"] += len(could_fly) > len(flying) > 0
        contested["gates"] += any(len({gate for _, gate in pairs}) == 1 for pairs in could_fly)
    assert min(contested["crews"], contested["gates"]) >= 5


def test_the_evening_has_conflicts_between_rules_and_cases_that_no_rule_covers():
    seeds_with = Counter()
    for seed in SEEDS:
        state = negotiated("crew-evening", seed)
        referrals = [referral for _, ruling in state.record.rulings for referral in ruling.referrals]
        seeds_with.update({kind_of(referral, state.holdings.world.rulebook) for referral in referrals})
    assert seeds_with["conflict"] >= 3
    assert seeds_with["silence"] >= 2
