"""Who gets the last seat and the last room, and when a person is told."""

import pytest
from msgspec.structs import replace

from scenarios.airline.domain.case import Hotel
from scenarios.airline.generators import GENERATORS
from scenarios.airline.results.plan import Plan
from scenarios.airline.rulebooks.rulebook import BUILT_IN, built_in, compose
from tests.scenarios.airline.cases import Steered, booking, case, flight
from tests.support import Negotiated

ONE_SEAT = flight("F1", "14:00", 1)
HEART, CHILD, CHAIR = (
    booking("HEART", is_medical=True),
    booking("CHILD", is_minor=True),
    booking("CHAIR", is_assisted=True),
)
RUSH = booking("RUSH", deadline="20:00")


def seated(run):
    return [name for name, flights in run.plan.items() if flights]


def exceptions(run):
    return run.in_words(referral for _, ruling in run.state.record.rulings for referral in ruling.referrals)


@pytest.mark.parametrize("rank", range(4))
def test_each_class_comes_before_all_later_ones(rank):
    parties = (HEART, CHILD, CHAIR, RUSH, booking("GOLD", tier=9))[rank:]
    assert seated(Steered(case(ONE_SEAT, *parties))) == [parties[0].id]


def test_a_carrier_may_order_the_classes_itself():
    own = compose({"extends": "us", "class_order": ["connection", "assistance", "minor", "medical"]})
    run = Steered(case(ONE_SEAT, HEART, CHILD, CHAIR, RUSH, rulebook=own))
    assert seated(run) == ["RUSH"]
    assert run.state.holdings.world.measures[0] == "connection_failed"


@pytest.mark.parametrize("arm", ["society", "solver"])
@pytest.mark.parametrize("needs", [{}, {"is_assisted": True}])
def test_the_higher_tier_gets_the_better_journey_among_equals(arm, needs):
    parties = (booking(name, tier=tier, **needs) for name, tier in (("A", 0), ("B", 2), ("C", 1)))
    run = Steered(case(ONE_SEAT, flight("F2", "16:00", 1), *parties), arm=arm)
    assert run.plan == {"A": "", "B": "F1", "C": "F2"}


def test_a_tier_never_costs_a_seat():
    run = Steered(case(flight("F1", "14:00", 2), booking("GOLD", tier=9), booking("PAIR", 2)))
    assert seated(run) == ["PAIR"]


def test_rooms_go_in_class_order_cheapest_first_within_the_budget_and_never_to_a_minor():
    hotels = Hotel("DEAR", "AAA", 9, 200_00), Hotel("CHEAP", "AAA", 2, 100_00), Hotel("ELSEWHERE", "BBB", 9, 1_00)
    parties = booking("ANY", tier=9), RUSH, CHAIR, CHILD, replace(HEART, passengers=3)
    run = Steered(case(*hotels, *parties, hotel_budget=650_00))
    assert run.rooms == {"HEART": "CHEAP", "CHAIR": "DEAR", "RUSH": "DEAR"}


@pytest.mark.parametrize(("departs", "has_room"), [("23:00", False), ("25:59", False), ("26:00", True)])
def test_a_seated_party_has_a_room_only_if_it_waits_across_two_in_the_morning(departs, has_room):
    run = Steered(case(flight("F1", departs, 1), booking("ANY"), Hotel("INN", "AAA", 1, 100_00)))
    assert (seated(run), bool(run.rooms)) == (["ANY"], has_room)


@pytest.mark.parametrize(
    ("rules", "parties", "expected"),
    [
        ("eu261", (HEART, CHAIR), [("article-11", "CHAIR", "HEART")]),
        ("eu261", (HEART, CHILD), [("article-11", "CHILD", "HEART")]),
        ("eu261", (CHILD, CHAIR), [("article-11-silent", "CHAIR", "CHILD")]),
        ("eu261", (CHAIR, RUSH), []),
        ("us", (HEART, CHAIR), []),
        ("us", (replace(CHAIR, tier=1), replace(CHAIR, id="OTHER")), [("same-class", "OTHER", "CHAIR")]),
    ],
)
def test_a_conflict_or_a_silence_over_the_last_seat_is_an_exception(rules, parties, expected):
    run = Steered(case(ONE_SEAT, *parties, rulebook=built_in(rules)))
    assert seated(run) == [parties[0].id]
    assert exceptions(run)[-1:] == expected


def test_there_is_no_conflict_when_both_are_served():
    assert exceptions(Steered(case(flight("F1", "14:00", 2), HEART, CHAIR, rulebook=built_in("eu261")))) == []


@pytest.mark.parametrize(("rules", "expected"), [("us", []), ("eu261", [("minor-rerouting", "CHILD", None)])])
def test_a_night_flight_that_policy_forbids_a_child_conflicts_only_with_european_law(rules, expected):
    run = Steered(case(flight("NIGHT", "22:30", 1), flight("DAWN", "30:00", 1), CHILD, rulebook=built_in(rules)))
    assert run.plan == {"CHILD": "DAWN"}
    assert exceptions(run) == expected


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_rulebook_calls_law_only_what_law_settles(name):
    rulebook = built_in(name)
    assert set(rulebook.measures) <= rulebook.passages.keys()
    law = {key for key, passage in rulebook.passages.items() if passage.authority == "law"}
    assert (
        law
        == {"us": {"crew-duty"}, "eu261": {"minor_failed", "assistance_failed", "article-11", "minor-rerouting"}}[name]
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_which_protected_parties_fail_does_not_depend_on_how_the_desks_played(seed):
    def fates(arm):
        procedure = Negotiated(GENERATORS["crew-evening"](seed), arm=arm).procedure
        placements = Plan(procedure.state, procedure.opening).placements
        protected = (each for each in placements if each.party.trip.category != "general")
        return {party: (each.has_failed, each.status) for each in protected for party in each.parties}

    assert fates("society") == fates("strategic") == fates("solver")
