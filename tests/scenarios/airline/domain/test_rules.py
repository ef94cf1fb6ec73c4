"""The hard rules and the measures, each shown by the plan that it leads to."""

import pytest
from msgspec.structs import replace

from scenarios.airline.domain.case import ClockChange, Crew, Hotel, Network
from scenarios.airline.domain.rules import Rules
from scenarios.airline.rulebooks.rulebook import built_in, compose
from tests.scenarios.airline.cases import Steered, at, before_the_sweep, booking, case, flight

ANY, CHILD, CHAIR = booking("ANY"), booking("CHILD", is_minor=True), booking("CHAIR", is_assisted=True)
TOMORROW = flight("T", "36:00", status="cancelled")
SLOW = flight("SLOW", "13:00", delay=300)


def plan(*parts, **terms):
    return Steered(case(*parts, **terms)).plan


def inconvenience(*parts, **terms):
    return Steered(case(*parts, **terms)).state.holdings.score[-1]


@pytest.mark.parametrize(("departs", "is_seated"), [("12:29", False), ("12:30", True)])
def test_a_new_journey_leaves_time_to_board(departs, is_seated):
    parts = flight("PAST", "11:00", status="cancelled"), flight("F", departs, 1), booking("ANY", flights="PAST")
    assert bool(plan(*parts)["ANY"]) == is_seated


@pytest.mark.parametrize(
    ("booked", "departs", "is_seated"),
    [("36:00", "31:59", False), ("36:00", "32:00", True), ("17:00", "14:59", False), ("17:00", "15:00", True)],
)
def test_a_party_leaves_up_to_four_hours_early_given_three_hours_of_notice(booked, departs, is_seated):
    parts = flight("B", booked, status="cancelled"), flight("F", departs, 1), booking("ANY", flights="B")
    assert bool(plan(*parts)["ANY"]) == is_seated


@pytest.mark.parametrize(
    ("onward", "is_seated"), [("15:44", False), ("15:45", True), ("39:00", True), ("39:01", False)]
)
def test_a_connection_is_neither_too_short_nor_too_long(onward, is_seated):
    assert bool(plan(flight("A", "14:00", 1, "AAA-BBB"), flight("B", onward, 1, "BBB-DDD"), ANY)["ANY"]) == is_seated


def test_a_party_keeps_its_own_tight_flights_and_more_legs_than_a_new_journey_may_have():
    own = flight("A", "12:10", 0, "AAA-BBB"), flight("B", "13:30", 0, "BBB-CCC")
    last = flight("C", "16:00", 0, "CCC-DDD", "cancelled"), flight("D", "17:00", 1, "CCC-DDD")
    assert plan(*own, *last, booking("ANY", flights="A B C"), max_legs=1) == {"ANY": "A B D"}


@pytest.mark.parametrize(("departs", "is_seated"), [("18:15", True), ("18:16", False)])
def test_a_party_arrives_in_time_for_its_next_trip(departs, is_seated):
    parts = flight("BACK", "20:00", route="DDD-AAA"), flight("F", departs, 1), booking("ANY", flights="X BACK")
    assert bool(plan(*parts)["ANY"]) == is_seated


def test_ground_transfers_serve_either_end_or_the_whole_way_but_never_a_minor():
    across = flight("F", "14:00", 2, "BBB-CCC")
    assert plan(across, ANY, CHILD, ground=["AAA-BBB", "CCC-DDD"]) == {"ANY": "F", "CHILD": ""}
    assert plan(replace(across, departs=at("13:59")), ANY, ground=["AAA-BBB", "CCC-DDD"]) == {"ANY": ""}
    assert plan(ANY, CHILD, CHAIR, ground=["AAA-DDD"]) == {"ANY": "ground", "CHILD": "", "CHAIR": "ground"}


def test_an_assisted_party_may_have_one_stop_but_not_two():
    legs = flight("A", "14:00", 1, "AAA-BBB"), flight("B", "16:00", 1, "BBB-DDD")
    assert plan(*legs, CHAIR) == {"CHAIR": "A B"}
    assert plan(legs[0], replace(legs[1], stops=1), CHAIR) == {"CHAIR": ""}


@pytest.mark.parametrize(
    ("departs", "deadline", "flies_on"), [("17:00", None, "F"), ("17:01", None, "SLOW"), ("17:30", "18:45", "F")]
)
def test_a_late_party_moves_only_for_an_hour_or_a_deadline(departs, deadline, flies_on):
    assert plan(SLOW, flight("F", departs, 1), booking("ANY", flights="SLOW", deadline=deadline)) == {"ANY": flies_on}


def test_a_late_party_never_loses_its_seat_but_frees_it_by_moving():
    late, heart = booking("LATE", flights="SLOW"), booking("HEART", is_medical=True, ready=at("16:00"))
    assert plan(SLOW, late, heart) == {"LATE": "SLOW", "HEART": ""}
    assert plan(SLOW, flight("F", "14:00", 1), late, heart) == {"LATE": "F", "HEART": "SLOW"}


def test_a_return_gets_no_seat_while_its_outbound_has_none():
    home = flight("BACK", "40:00", 0, "DDD-AAA", "cancelled"), flight("HOME", "42:00", 1, "DDD-AAA")
    both = booking("ANY", flights="X BACK")
    assert plan(*home, both) == {"ANY": "", "ANY.2": ""}
    assert plan(*home, flight("F", "14:00", 1), both) == {"ANY": "F", "ANY.2": "HOME"}


def test_a_child_flies_tonight_before_an_onward_connection_is_saved():
    parts = flight("TONIGHT", "18:00", 1), flight("DAWN", "30:00", 1), CHILD, booking("RUSH", deadline="20:00")
    assert plan(*parts) == {"CHILD": "TONIGHT", "RUSH": "DAWN"}


def test_among_equals_the_higher_tier_flies_and_then_whoever_has_waited_longest():
    morning = flight("M", "08:00", status="cancelled"), booking("WAITED", flights="M"), flight("F", "14:00", 1)
    assert plan(*morning, ANY) == {"WAITED": "F", "ANY": ""}
    assert plan(*morning, replace(ANY, tier=1)) == {"WAITED": "", "ANY": "F"}


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ((flight("F", "14:00", 2), booking("ANY", 2, tier=9)), 2 * 4 * (60 + 30)),
        ((flight("F", "14:00", 1, seat_cost=400), CHAIR), 5 * (60 + 30) + 400),
        ((flight("F", "30:00", 1), ANY), 17 * 60 + 30 + 240),
        ((TOMORROW, flight("F", "34:00", 1), booking("ANY", flights="T")), 120 + 30),
        ((flight("F", "14:00", 1, "AAA-CCC"), ANY), 120 + 30 + 60),
        ((SLOW, booking("ANY", flights="SLOW")), 300 + 30),
        ((TOMORROW, ANY, booking("NEXT", flights="T")), 2 * (23 + 48) * 60 + 2 * 48 * 60),
    ],
)
def test_inconvenience_is_as_the_rulebook_says(parts, expected):
    assert inconvenience(*parts, ground=["CCC-DDD"]) == expected


def test_a_carrier_may_change_the_figures():
    own = compose({"costs": {"per_night": 0}, "weights": {"by_tier": [3]}})
    assert inconvenience(flight("F", "30:00", 1), ANY, rulebook=own) == 3 * (17 * 60 + 30)


def test_rooms_go_night_by_night_to_whoever_waits_on_that_night():
    parts = flight("F", "60:00", 2), TOMORROW, ANY, booking("NEXT", flights="T", tier=3), Hotel("INN", "AAA", 1, 100_00)
    assert Steered(case(*parts)).rooms_by_night == [("ANY", "2024-10-04", "INN"), ("NEXT", "2024-10-05", "INN")]
    assert Steered(case(*parts, hotel_budget=150_00)).rooms_by_night == [("ANY", "2024-10-04", "INN")]


def test_a_night_goes_by_the_clock_also_when_the_clocks_change():
    # The clocks go back at 01:30 UTC, from an hour ahead. A wait that ends at 01:45 on the new clock has met no 02:00.
    parts = flight("F", "25:45", 1), ANY, Hotel("INN", "AAA", 1, 100_00)
    for changes_at, has_room in (("24:30", False), ("26:30", True)):
        network = Network(clock_changes={"AAA": (ClockChange(at(changes_at), 60, 0),)})
        assert bool(Steered(replace(case(*parts), network=network)).rooms) == has_room


def test_a_crew_goes_by_the_clock_that_it_keeps_and_has_less_if_not_acclimated():
    rules, crew = Rules(case().terms, built_in("us"), Network()), Crew("C", "JFK", at("12:30"), -5 * 60)
    from_the_west = replace(crew, offset=-8 * 60, clock_airport="LAX")
    crews = crew, from_the_west, replace(from_the_west, is_acclimated=False)
    assert [(rules.duty_ends(each) - crew.report) / 60 for each in crews] == [14, 10, 9.5]


NEW_KINDS = {
    "late": ((SLOW, flight("F", "14:00", 1), booking("ANY", flights="SLOW")), "F"),
    "late, with a deadline": ((SLOW, flight("F", "17:30", 1), booking("ANY", flights="SLOW", deadline="18:45")), "F"),
    "oversold": ((flight("FULL", "14:00", -1), flight("F", "16:00", 1), booking("ANY", flights="FULL")), "F"),
    "diverted": ((flight("D", "11:00", status="diverted", diverted_to="CCC"), booking("ANY", flights="D")), "ground"),
    "early": ((TOMORROW, flight("F", "34:00", 1), flight("G", "60:00", 1), booking("ANY", flights="T")), "F"),
}


@pytest.mark.parametrize("kind", NEW_KINDS)
def test_the_desks_claim_for_every_kind_of_party_before_the_sweep(kind):
    parts, flies_on = NEW_KINDS[kind]
    assert before_the_sweep(case(*parts, ground=["CCC-DDD"])).plan == {"ANY": flies_on}
