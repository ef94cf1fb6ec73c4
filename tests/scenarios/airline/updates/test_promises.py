"""A promise is a floor."""

import pytest

from scenarios.airline.domain.case import Hotel
from scenarios.airline.results.exceptions import concerns
from scenarios.airline.results.plan import plan_of
from tests.scenarios.airline.cases import Steered, at, booking, case, changed, flight


def after_seats_come_free(departs, *bookings):
    before = case(flight("SOON", departs, 0), flight("LAST", "20:00", 1), *bookings)
    run = Steered(before, keep_open=True)
    assert run.update(changed(before, SOON={"free": (0, 0, 0, 1)})) is None
    assert not any(ruling.referrals for _, ruling in run.state.record.rulings)
    return run.plan


@pytest.mark.parametrize(("departs", "gets"), [("19:00", "SOON"), ("19:01", "LAST")])
def test_a_party_moves_to_a_journey_that_is_an_hour_better(departs, gets):
    assert after_seats_come_free(departs, booking("ANY")) == {"ANY": gets}


def test_a_party_moves_to_meet_a_deadline_by_any_margin():
    assert after_seats_come_free("19:30", booking("RUSH", deadline="20:30")) == {"RUSH": "SOON"}


def test_the_unseated_come_first():
    plan = after_seats_come_free("15:00", booking("GOLD", tier=3), booking("SHORT", max_delay=180))
    assert plan == {"GOLD": "LAST", "SHORT": "SOON"}


# Going back to its own flights

TWO_LEGS = flight("OUT", "14:00", 0, "AAA-BBB", "cancelled"), flight("ON", "16:00", 0, "BBB-DDD")


def test_a_party_goes_back_to_its_own_flights_and_its_seat_to_the_unseated():
    other = flight("Y", "13:30", status="cancelled"), booking("NEXT", flights="Y", tier=-1)
    run = Steered(case(flight("LAST", "20:00", 1), booking("ANY"), *other), keep_open=True)
    run.flight("X", reinstate=True)
    assert (run.plan, run.reasons["ANY"]) == ({"ANY": "X", "NEXT": "LAST"}, "its own flights work again")


def test_a_party_does_not_go_back_to_flights_that_are_an_hour_worse():
    run = Steered(case(flight("F1", "14:00", 1), booking("ANY")), keep_open=True)
    run.flight("X", reinstate=True, delay=120)
    assert run.plan == {"ANY": "F1"}
    run.flight("X", delay=119)
    assert run.plan == {"ANY": "X"}


def test_a_party_does_not_go_back_to_a_seat_that_is_promised_to_another():
    other = flight("Y", "15:30", 0, "BBB-DDD", "cancelled"), booking("NEXT", flights="Y")
    run = Steered(case(*TWO_LEGS, flight("LAST", "20:00", 1), booking("ANY", flights="OUT ON"), *other), keep_open=True)
    run.flight("OUT", reinstate=True)
    assert run.plan == {"ANY": "LAST", "NEXT": "ON"}


def test_a_party_that_gave_way_goes_back_when_the_cabin_has_room():
    start = case(flight("FULL", "14:00", -1), flight("F2", "14:30", 1), booking("ANY", flights="FULL"))
    run = Steered(start, keep_open=True)
    run.flight("FULL", free={"Y": 0})
    assert run.plan == {"ANY": "FULL"}


def test_a_late_party_whose_own_seat_was_sold_can_still_lose_its_new_one():
    late = flight("SLOW", "13:00", delay=300), booking("LATE", flights="SLOW")
    start = case(*late, flight("F1", "14:00", 1), booking("NEXT", ready=at("16:00")))
    run = Steered(start, keep_open=True)
    run.update(changed(start, now="12:10", NEXT={"flights": ("SLOW",)}, SLOW={"free": (0, 0, 0, -1)}))
    assert run.flight("F1", free={"Y": 0}) is None
    assert sorted(run.plan.values()) == ["", "SLOW"]


# Broken a second time

INN = Hotel("INN", "AAA", 1, 100_00)


@pytest.mark.parametrize("is_seen_ticketed", [False, True])
def test_a_party_that_is_broken_again_keeps_its_room_and_may_leave_before_the_flight_that_it_lost(is_seen_ticketed):
    start = case(flight("TONIGHT", "20:00", 0), flight("NOON", "36:00", 1), booking("ANY"), INN)
    run, ticketed = Steered(start, keep_open=True), changed(start, now="13:00", ANY={"flights": ("NOON",)})
    if is_seen_ticketed:
        run.update(ticketed)
    for now in ("14:00", "15:00"):
        run.update(changed(ticketed, now=now, NOON={"status": "cancelled"}, ANY={"tier": int(now[:2])}))
        assert (run.plan, run.rooms_by_night) == ({"ANY": ""}, [("ANY", "2024-10-04", "INN")])
    run.flight("TONIGHT", "19:00", free={"Y": 1})
    assert (run.plan, run.rooms) == ({"ANY": "TONIGHT"}, {})


def test_a_minor_that_is_broken_again_still_has_its_alert_for_tonight():
    start = case(flight("NOON", "36:00", 1), flight("NEXT", "40:00", 1), booking("CHILD", is_minor=True))
    run, ticketed = Steered(start, keep_open=True), changed(start, now="13:00", CHILD={"flights": ("NOON",)})
    run.update(ticketed)
    run.flight("NOON", cancel=True)
    run.flight("NEXT", "14:00", delay=5)
    assert [each.kind for each in concerns(plan_of(run.procedure), str)] == ["minor overnight"]


def test_a_party_that_is_broken_again_is_still_where_it_was_until_its_transfer_starts():
    flights = flight("FAR", "18:00", 1, "BBB-DDD"), flight("NEAR", "14:45", 0)
    start = case(*flights, booking("ANY"), ground=["AAA-BBB"])
    run = Steered(start, keep_open=True)
    run.update(changed(start, now="13:00", ANY={"flights": ("FAR",)}))
    run.flight("FAR", "14:00", cancel=True)
    run.flight("NEAR", free={"Y": 1})
    assert run.plan == {"ANY": "NEAR"}


def test_a_party_that_is_ticketed_on_from_where_it_was_diverted_to_is_no_longer_displaced():
    away = flight("AWAY", "11:30", status="diverted", diverted_to="BBB")
    start = case(
        away, flight("ON", "14:00", 1, "BBB-DDD"), flight("LAST", "18:00", 1, "BBB-DDD"), booking("ANY", 1, "AWAY")
    )
    run = Steered(start, keep_open=True)
    ticketed = changed(start, ANY={"flights": ("AWAY", "ON"), "cabins": ("Y", "Y")}, ON={"free": (0, 0, 0, 0)})
    run.update(changed(ticketed, now="12:10"))
    run.flight("ON", delay=5)
    assert (run.plan, run.state.holdings.world.trips) == ({"ANY": "ON"}, {})
    run.flight("ON", cancel=True)
    assert run.plan == {"ANY": "LAST"}


# Rooms


@pytest.mark.parametrize(("now", "gets"), [("21:59", "CHAIR"), ("22:00", "ANY")])
def test_a_room_that_nobody_has_moved_into_goes_to_a_protected_party(now, gets):
    start = case(booking("ANY"), INN)
    run = Steered(start, keep_open=True)
    run.update(changed(start, booking("CHAIR", is_assisted=True), booking("GOLD", tier=3), now=now))
    assert run.rooms == {gets: "INN"}


def test_the_budget_goes_to_a_protected_party_and_whoever_gives_way_gets_what_is_left():
    far = flight("Y", "13:00", 0, "BBB-DDD", "cancelled"), Hotel("FAR", "BBB", 1, 100_00)
    start = case(booking("ANY"), INN, *far, hotel_budget=150_00)
    run = Steered(start, keep_open=True)
    run.update(changed(start, booking("CHAIR", flights="Y", is_assisted=True), now="12:10"))
    assert run.rooms == {"CHAIR": "FAR"}
    run.update(changed(start, booking("CHAIR", 1, "Y", is_assisted=True), Hotel("BUNK", "AAA", 1, 50_00), now="12:20"))
    assert run.rooms == {"CHAIR": "FAR", "ANY": "BUNK"}
