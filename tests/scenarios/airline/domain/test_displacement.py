"""How a booking divides into trips, who is displaced, and where and when each party starts again."""

import pytest
from msgspec.structs import replace

from scenarios.airline.domain.displacement import displace
from tests.scenarios.airline.cases import at, booking, case, flight


def causes(*parts, **terms):
    return {key: party.cause for key, party in displace(case(*parts, **terms)).parties.items()}


def trip_of(*parts, number=1, **terms):
    return displace(case(*parts, **terms)).parties["ANY", number].trip


@pytest.mark.parametrize(
    ("onward", "more", "destination"),
    [
        (flight("ON", "37:59", route="DDD-CCC"), {}, "CCC"),
        (flight("ON", "38:00", route="DDD-CCC"), {}, "DDD"),
        (flight("ON", "15:00", route="DDD-AAA"), {}, "DDD"),
        (flight("ON", "15:00", route="DDD-BBB"), {}, "DDD"),  # BBB is linked to AAA by ground.
        (flight("ON", "15:00", route="DDD-CCC"), {"trip_starts": (1,)}, "DDD"),
    ],
)
def test_a_stay_a_return_or_a_mark_ends_a_trip(onward, more, destination):
    assert trip_of(onward, booking("ANY", flights="X ON", **more), ground=["AAA-BBB"]).destination == destination


@pytest.mark.parametrize(("home", "destination"), [("EWR", "ORD"), ("BOS", "BOS")])
def test_coming_back_within_eighty_kilometres_is_a_return(home, destination):
    legs = flight("OUT", "13:00", route="LGA-ORD", status="cancelled"), flight("IN", "16:00", route=f"ORD-{home}")
    assert trip_of(*legs, booking("ANY", flights="OUT IN")).destination == destination


def test_a_return_is_cut_at_its_longest_stay_and_keeps_its_seats():
    legs = (
        flight("A", "15:00", route="DDD-CCC"),
        flight("B", "22:00", route="CCC-DDD"),
        flight("C", "24:00", route="DDD-AAA"),
    )
    displaced, released = displace(case(*legs, booking("ANY", flights="X A B C")))
    assert (displaced["ANY", 1].booked, displaced["ANY", 1].trip.latest) == (("X", "A"), at("21:15"))
    assert {name for name, _ in released} == {"X", "A"}


def test_trips_before_one_that_has_begun_are_history():
    legs = flight("OUT", "05:00", route="DDD-BBB", status="cancelled"), flight("IN", "11:00", route="BBB-AAA")
    displaced = displace(case(*legs, booking("ANY", flights="OUT IN X"))).parties
    assert [(key, party.kept, party.trip.ready) for key, party in displaced.items()] == [(("ANY", 2), 1, at("12:45"))]


@pytest.mark.parametrize(("delay", "expected"), [(0, {}), (1, {("ANY", 1): "misconnected"})])
def test_a_short_connection_that_was_sold_stands_until_a_delay_shortens_it(delay, expected):
    legs = flight("IN", "13:00", route="AAA-BBB", delay=delay), flight("ON", "14:35", route="BBB-DDD")
    assert causes(*legs, booking("ANY", flights="IN ON")) == expected


@pytest.mark.parametrize(("ground", "is_broken"), [((), True), (["BBB-CCC"], False)])
def test_a_change_of_airport_takes_three_hours_unless_the_case_says(ground, is_broken):
    legs = flight("IN", "13:00", route="AAA-BBB", delay=30), flight("ON", "18:00", route="CCC-DDD")
    assert bool(causes(*legs, booking("ANY", flights="IN ON"), ground=ground)) == is_broken


def test_a_late_outbound_can_break_the_return():
    legs = flight("OUT", "13:00", delay=200), flight("BACK", "17:00", route="DDD-AAA")
    assert causes(*legs, booking("ANY", flights="OUT BACK")) == {("ANY", 1): "late", ("ANY", 2): "misconnected"}
    assert trip_of(*legs, booking("ANY", flights="OUT BACK"), number=2).ready == at("18:05")


@pytest.mark.parametrize(("lands_at", "expected"), [("CCC", {("ANY", 1): "diverted"}), ("DDD", {})])
def test_a_diversion_breaks_a_trip_unless_it_ends_it(lands_at, expected):
    legs = flight("IN", "11:00", 0, "AAA-BBB", "diverted", diverted_to=lands_at), flight("ON", "14:00", route="BBB-DDD")
    assert causes(*legs, booking("ANY", flights="IN ON")) == expected


@pytest.mark.parametrize(
    ("delay", "deadline", "is_late"), [(179, None, False), (180, None, True), (31, "14:30", True), (31, "13:59", False)]
)
def test_a_trip_is_late_after_a_long_delay_or_past_a_deadline_that_its_schedule_met(delay, deadline, is_late):
    found = causes(flight("F", "13:00", delay=delay), booking("ANY", flights="F", deadline=deadline))
    assert found == ({("ANY", 1): "late"} if is_late else {})


GIVING_WAY = (
    booking("Z-VOLUNTEER", flights="F", is_volunteer=True, is_medical=True),
    booking("A-FIRST-ID", flights="F"),
    booking("B-NEXT-ID", flights="F"),
    booking("A-LARGER", 2, flights="F"),
    booking("A-TIER", flights="F", tier=1),
    booking("A-EN-ROUTE", flights="IN F"),
    booking("A-DEADLINE", flights="F", deadline="20:00"),
    booking("A-CHAIR", flights="F", is_assisted=True),
    booking("A-CHILD", flights="F", is_minor=True),
    booking("A-HEART", flights="F", is_medical=True),
)


@pytest.mark.parametrize("count", range(1, len(GIVING_WAY) + 1))
def test_an_oversold_cabin_gives_up_trips_in_the_stated_order(count):
    oversold = flight("F", "14:00", -sum(each.passengers for each in GIVING_WAY[:count]))
    found = causes(oversold, flight("IN", "11:00", route="BBB-AAA"), *GIVING_WAY[::-1])
    assert found == {(each.id, 1): "oversold" for each in GIVING_WAY[:count]}


def test_a_broken_trip_frees_the_seat_that_an_oversold_cabin_lacks():
    parts = flight("ON", "16:00", -1, "DDD-CCC"), booking("BROKEN", flights="X ON"), booking("SAFE", flights="ON")
    assert causes(*parts) == {("BROKEN", 1): "cancelled"}


def test_a_deadline_belongs_to_the_last_trip_that_leaves_before_it():
    back = flight("BACK", "40:00", route="DDD-AAA", status="cancelled")
    for deadline, classes in (("20:00", ["connection", "general"]), ("45:00", ["general", "connection"])):
        displaced = displace(case(back, booking("ANY", flights="X BACK", deadline=deadline))).parties
        assert [party.trip.category for party in displaced.values()] == classes


def test_a_ready_time_is_for_the_first_displaced_trip_alone():
    back = flight("BACK", "40:00", route="DDD-AAA", status="cancelled")
    displaced = displace(case(back, replace(booking("ANY", flights="X BACK"), ready=at("18:00")))).parties
    assert [party.trip.ready for party in displaced.values()] == [at("18:00"), at("40:00")]
