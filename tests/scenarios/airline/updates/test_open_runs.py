"""Updates, overrides and verdicts, one situation at a time."""

import pytest
from msgspec.structs import replace

from scenarios.airline.domain.case import Hotel
from scenarios.airline.rulebooks.rulebook import built_in
from tests.scenarios.airline.cases import Steered, at, booking, case, changed, crew, flight, gate
from tests.support import hub_small

CANCELLED = {"status": "cancelled"}
ANY, HEART, CHAIR = booking("ANY"), booking("HEART", is_medical=True), booking("CHAIR", is_assisted=True)
TWO_FLIGHTS = case(flight("F1", "14:00", 1), flight("F2", "18:00", 1), ANY)
VIA_HUB = case(
    flight("OUT", "14:00", 1, "AAA-BBB"),
    flight("ON", "16:00", 1, "BBB-DDD"),
    flight("LAST", "20:00", 1, "BBB-DDD"),
    ANY,
)
FERRY = case(flight("E1", "15:00", 1, status="extra"), crew("C1"), gate("G1"), ANY)
INN = Hotel("INN", "AAA", 1, 100_00)


def opened(case, **settings):
    return Steered(case, keep_open=True, **settings)


def after(case, *snapshots):
    run = opened(case)
    for snapshot in snapshots:
        assert run.update(snapshot) is None
    return run


def seats(count):
    return {"free": (0, 0, 0, count)}


def test_a_snapshot_with_no_news_changes_nothing():
    first, run = opened(hub_small()), after(hub_small(), hub_small())
    assert run.state.holdings.held == first.state.holdings.held
    assert run.reasons == {}


def test_a_working_journey_is_not_moved_for_comfort_or_for_more_heads_but_to_one_an_hour_better():
    start = case(flight("F2", "18:00", 2), ANY)
    run = after(start, changed(start, flight("F1", "17:01", 1), booking("PAIR", 2)))
    assert run.plan == {"ANY": "F2", "PAIR": ""}
    run = after(start, changed(start, flight("F1", "17:00", 1), booking("PAIR", 2)))
    assert run.plan == {"ANY": "F1", "PAIR": "F2"}


def test_a_working_journey_is_moved_by_a_ruling_to_save_a_protected_party():
    run = after(TWO_FLIGHTS, changed(TWO_FLIGHTS, booking("RUSH", deadline="15:30")))
    assert run.plan == {"ANY": "F2", "RUSH": "F1"}
    assert run.reasons == {"ANY": "moved by a ruling, to save a protected party", "RUSH": "newly displaced"}


def test_planned_seats_come_off_the_free_ones_and_the_last_in_precedence_loses_them():
    start = case(flight("F1", "14:00", 2), ANY, CHAIR)
    run = after(start, changed(start, F1=seats(1)))
    assert (run.plan, run.reasons) == ({"ANY": "", "CHAIR": "F1"}, {"ANY": "its cabin no longer has the seats"})


def test_a_ticketed_party_is_not_counted_twice_and_stays_due_when_it_first_was():
    start = changed(TWO_FLIGHTS, flight("F3", "19:30", 1), ANY={"max_delay": 6 * 60})
    ticketed = changed(start, booking("NEW", deadline="15:30"), ANY={"flights": ("F1",)})
    run = after(start, ticketed)
    assert run.plan == {"ANY": "F1", "NEW": "F1"}
    # F3 lands within six hours of F1, but not of X.
    assert run.update(changed(ticketed, F1=CANCELLED, F2=CANCELLED)) is None
    assert run.plan == {"ANY": "", "NEW": "F3"}


def test_a_party_that_has_flown_a_leg_goes_on_from_where_it_stands():
    run = after(VIA_HUB, changed(VIA_HUB, flight("DIRECT", "15:00", 1), now="14:30", ON=CANCELLED))
    assert (run.plan, run.reasons) == ({"ANY": "OUT LAST"}, {"ANY": "ON was cancelled"})


@pytest.mark.parametrize("now", ["12:30", "15:00"])
def test_a_late_inbound_flight_breaks_the_planned_connection(now):
    start = case(
        flight("IN", "11:30", 0, "BBB-AAA"),
        flight("F1", "14:00", 1),
        flight("F2", "18:00", 1),
        booking("ANY", flights="IN X"),
    )
    run = after(start, changed(start, now=now, IN={"arrives": at("13:50")}))
    assert (run.plan, run.reasons) == ({"ANY": "F2"}, {"ANY": "the connection to F1 is now too short"})


def test_a_delay_posted_after_departure_does_not_sell_the_seat_again():
    left = changed(TWO_FLIGHTS, now="14:10")
    run = after(TWO_FLIGHTS, left, changed(left, booking("NEW"), F1={"delay": 90}))
    assert run.plan == {"ANY": "F1", "NEW": "F2"}


def test_a_booking_that_works_again_is_left_alone_if_nothing_else_is_planned():
    run = after(TWO_FLIGHTS, changed(TWO_FLIGHTS, now="12:05", X={"status": "scheduled"}, F1=CANCELLED))
    assert run.plan == {"ANY": "X"}
    assert run.party("ANY") not in run.state.holdings.world.trips


def test_an_extra_that_loses_its_crew_takes_another():
    run = after(FERRY, changed(FERRY, crew("C2"), without=["C1"]))
    assert (run.extras, run.reasons) == ({"E1": ("C2", "G1")}, {})


@pytest.mark.parametrize("shown_on", ["X", "E1"])
def test_an_extra_that_nobody_can_staff_strands_even_its_ticketed_passengers(shown_on):
    booked = changed(FERRY, flight("F2", "18:00", 1), ANY={"flights": (shown_on,)})
    run = after(FERRY, booked, changed(booked, without=["C1"]))
    assert (run.plan, run.extras, run.reasons) == ({"ANY": "F2"}, {}, {"ANY": "E1 has no legal crew and gate"})


def test_the_crew_of_an_extra_that_has_left_flies_no_other():
    news = flight("E2", "18:00", 1, status="extra"), booking("NEW"), gate("G2")
    run = after(FERRY, changed(FERRY, *news, now="15:30", without=["G1"]))
    assert (run.plan, run.extras) == ({"ANY": "E1", "NEW": ""}, {"E1": ("C1", "G1")})


def test_a_party_with_a_room_is_seated_by_the_desks_when_a_seat_comes_free():
    start = case(ANY, INN)
    run = after(start, changed(start, flight("F1", "14:00", 1)))
    assert (run.plan, run.rooms, run.reasons) == ({"ANY": "F1"}, {}, {"ANY": "seats came free"})
    assert run.state.record.causes[run.party("ANY")].how == "uncontested"


def test_a_party_keeps_its_room_through_the_night_and_gets_another_where_it_is_next_stranded():
    legs = flight("OUT", "30:00", 1, "AAA-BBB"), flight("ON", "32:00", 1, "BBB-DDD")
    start = case(*legs, ANY, INN, Hotel("HUB", "BBB", 1, 100_00))
    run = after(start, changed(start, now="25:00"))
    assert run.rooms == {"ANY": "INN"}
    run.update(changed(start, now="27:00"))
    assert [used.hotel for used in run.state.holdings.world.facts.used_rooms] == ["INN"]
    run.update(changed(start, now="31:00", ON=CANCELLED))
    assert run.rooms == {"ANY": "HUB"}


LEFT = changed(TWO_FLIGHTS, booking("NEXT"), now="14:30")
BAD_SNAPSHOTS = {
    "earlier than the run's": TWO_FLIGHTS,
    "another rulebook": replace(LEFT, rulebook=built_in("eu261")),
    "already flown": changed(LEFT, F1=CANCELLED),
    "does not list": changed(LEFT, without=["F2"]),
    "another route": changed(LEFT, F2={"destination": "BBB"}),
}


@pytest.mark.parametrize("fault", BAD_SNAPSHOTS)
def test_a_bad_snapshot_is_refused_and_the_run_goes_on(fault):
    run = after(TWO_FLIGHTS, LEFT)
    log = run.log
    assert fault in run.update(BAD_SNAPSHOTS[fault])
    assert run.log == log
    assert run.update(changed(LEFT, F2=CANCELLED, without=["F1"])) is None
    assert run.plan == {"ANY": "F1", "NEXT": ""}


def test_an_override_outranks_the_rulebook_and_outlasts_later_sweeps():
    start = case(flight("F1", "14:00", 1), ANY, CHAIR)
    run = opened(start)
    assert run.override("ANY", "F1") is None
    assert run.reasons["CHAIR"] == "an override took its seats"
    run.update(changed(start, HEART))
    assert run.plan == {"ANY": "F1", "CHAIR": "", "HEART": ""}
    assert "can offer 0" in run.override("HEART", "F1")


def test_an_override_takes_a_crew_from_another_extra():
    run = opened(
        changed(FERRY, flight("E2", "18:00", 1, "AAA-BBB", "extra"), flight("ON", "21:00", 1, "BBB-DDD"), CHAIR)
    )
    assert run.override("ANY", "E2 ON") is None
    assert (run.plan, list(run.extras)) == ({"ANY": "E2 ON", "CHAIR": ""}, ["E2"])
    assert run.reasons["CHAIR"] == "an override took its flight's crew or gate"


@pytest.mark.parametrize(
    ("party", "flights", "refusal"),
    [
        ("BBB222", "TM34", "`minor`"),
        ("CCC333", "TM40 TM42", "`assistance`"),
        ("HHH888", "TM32", "`capacity`"),
        ("KKK000", "TM902", "`extra`"),
        ("KKK000", "TM30", "`route`"),
        ("JJJ999", "TM34", "`timing`"),
        ("KKK000", "TM99", "no flight"),
        ("ZZZ999", "TM34", "no booking"),
    ],
)
def test_an_illegal_override_is_refused_with_its_rule(party, flights, refusal):
    run = opened(hub_small())
    log = run.log
    assert refusal in run.override(party, flights)
    assert run.log == log


CONFLICT = case(flight("F1", "14:00", 1), HEART, CHAIR, rulebook=built_in("eu261"))


@pytest.mark.parametrize(("verdict", "winner"), [("approve", "HEART"), ("reject", "CHAIR")])
def test_a_verdict_decides_the_seat_for_good(verdict, winner):
    run = opened(CONFLICT, require_approval=True)
    assert run.asks == [("article-11", "CHAIR", "HEART")]
    run.decide(verdict)
    run.update(changed(CONFLICT, now="12:30"))
    assert not run.drafts
    assert [name for name, flights in run.plan.items() if flights] == [winner]


def test_two_rulings_of_one_round_can_both_be_rejected():
    other = (
        flight("Y", "13:00", 0, "AAA-BBB", "cancelled"),
        flight("F9", "14:00", 1, "AAA-BBB"),
        booking("B1", flights="Y"),
    )
    start = case(flight("F1", "14:00", 1), ANY, *other)
    run = opened(start, require_approval=True)
    run.update(changed(start, HEART, booking("B2", flights="Y", is_medical=True)))
    assert len(run.drafts) == 2
    run.decide("reject")
    assert run.plan == {"ANY": "F1", "B1": "F9", "HEART": "", "B2": ""}
    assert len(run.verified().procedure.state.record.verdicts) == 2


def test_a_rejection_may_take_back_a_promised_seat_without_asking_twice():
    start = changed(CONFLICT, without=["CHAIR"])
    run = opened(start, require_approval=True)
    run.update(CONFLICT)
    run.decide("reject")
    assert not run.drafts
    assert run.plan == {"HEART": "", "CHAIR": "F1"}
    assert run.reasons["HEART"] == "a ruling in its favour was rejected by desk"


def test_a_rejected_move_is_not_made_later_though_nobody_took_the_seats():
    run = opened(FERRY, require_approval=True)
    elsewhere = flight("Y", "13:00", 0, "AAA-BBB", "cancelled"), flight("E2", "18:00", 1, "AAA-BBB", "extra")
    run.update(changed(FERRY, *elsewhere, booking("HEART", flights="Y", is_medical=True)))
    assert run.asks == [("moved", "ANY", None)]
    run.decide("reject")
    assert (run.plan, run.drafts) == ({"ANY": "E1", "HEART": ""}, {})


def test_an_update_waits_behind_a_ruling_and_a_stray_verdict_is_refused():
    run = opened(CONFLICT, require_approval=True)
    assert "not waiting" in run.send("approve", "00000000")
    run.update(changed(CONFLICT, flight("F2", "18:00", 1)))
    assert len(run.state.record.episodes) == 1
    run.decide("approve")
    assert run.plan == {"HEART": "F1", "CHAIR": "F2"}


@pytest.mark.parametrize("news", [{"status": "cancelled"}, {"delay": 600}])
def test_a_forced_snapshot_brings_back_a_party_whose_flight_never_left(news):
    legs = flight("F1", "14:00", 1, "AAA-BBB"), flight("F2", "16:00", 1, "BBB-DDD")
    first = case(*legs, flight("F3", "22:00", 1), booking("ONE"))
    run = Steered(first, keep_open=True)
    assert run.update(changed(first, now="14:30")) is None
    assert run.travels["ONE"].flown == (("F1", "Y"),)
    assert run.update(changed(first, now="14:40", F1=news), force=True) is None
    assert (run.plan, run.reasons) == ({"ONE": "F3"}, {"ONE": "F1 had not left after all"})


def test_a_forced_snapshot_undoes_a_slip_in_now():
    first = case(flight("F1", "14:00", 1), booking("ONE"), booking("TWO", is_minor=True))
    run = Steered(first, keep_open=True)
    plan = run.plan
    assert run.update(changed(first, now="252:00")) is None
    assert "--force" in run.update(changed(first, now="12:30"))
    assert run.update(changed(first, now="12:30"), force=True) is None
    assert run.plan == plan
    assert not any(travel.flown for travel in run.travels.values())
    assert len(run.verified().procedure.holdings.held) == 1


def test_a_snapshot_that_has_lost_most_bookings_is_refused_unless_forced():
    first = case(flight("F1", "14:00", 3), *(booking(f"B{number}") for number in range(6)))
    run, emptied = Steered(first, keep_open=True), replace(first, bookings=first.bookings[:1])
    assert "B1, B2, B3, B4 and B5" in run.update(emptied)
    assert len(run.plan) == 6
    assert run.update(emptied, force=True) is None
    assert run.plan == {"B0": "F1"}


SLOW = case(flight("SLOW", "13:00", delay=300), flight("F1", "14:00", 1), booking("ANY", flights="SLOW"))


def test_a_long_delay_in_a_snapshot_displaces_and_a_shorter_one_does_not_keep_a_party_worse_off():
    on_time = changed(SLOW, SLOW={"delay": 0})
    run = after(on_time, SLOW)
    assert (run.plan, run.causes) == ({"ANY": "F1"}, {"ANY": "late"})
    run.update(changed(on_time, now="12:05"))
    assert (run.plan, run.reasons) == ({"ANY": "SLOW"}, {"ANY": "its own flights are now as good"})


def test_a_late_party_whose_new_flight_is_cancelled_gets_its_own_seat_back():
    start = changed(SLOW, booking("NEXT", ready=at("16:00")))
    run = opened(start)
    assert run.plan == {"ANY": "F1", "NEXT": "SLOW"}
    run.update(changed(start, F1=CANCELLED))
    assert run.plan == {"ANY": "SLOW", "NEXT": ""}


def test_a_late_party_that_kept_its_flights_is_offered_a_seat_that_comes_free():
    run = after(changed(SLOW, F1=seats(0)), SLOW)
    assert (run.plan, run.state.holdings.score[-3]) == ({"ANY": "F1"}, 0)


def test_a_person_may_keep_a_late_party_on_its_flights_but_not_take_its_seat():
    start = changed(SLOW, booking("NEXT", ready=at("16:00")))
    run = opened(start)
    assert run.override("ANY", "SLOW") is None
    assert run.plan == {"ANY": "SLOW", "NEXT": ""}
    assert "can offer 0" in run.override("NEXT", "SLOW")


def test_a_party_that_gave_way_stays_displaced_when_its_flight_has_left():
    start = case(flight("FULL", "14:00", -1), booking("A", flights="FULL"), booking("B", flights="FULL"))
    run = after(start, changed(start, flight("F2", "18:00", 1), now="15:00"))
    assert (run.plan, run.causes) == ({"A": "F2"}, {"A": "oversold"})


def test_a_promise_needs_no_time_to_board():
    assert after(TWO_FLIGHTS, changed(TWO_FLIGHTS, now="13:55")).plan == {"ANY": "F1"}


@pytest.mark.parametrize("snapshots_before", [0, 1])
def test_a_party_whose_planned_flight_is_diverted_goes_on_from_there(snapshots_before):
    start = changed(TWO_FLIGHTS, flight("ON", "16:00", 1, "CCC-DDD"))
    diverted = changed(start, now="14:50", F1={"status": "diverted", "diverted_to": "CCC"})
    run = after(start, *[changed(start, now="14:10")] * snapshots_before, diverted)
    assert (run.plan, run.reasons) == ({"ANY": "F1 ON"}, {"ANY": "F1 was diverted to CCC"})


def test_a_party_that_has_set_out_by_ground_is_at_the_other_airport():
    flights = flight("F1", "15:00", 1, "BBB-DDD"), flight("F2", "15:30", 1, "BBB-DDD"), flight("F3", "15:30", 0)
    start = case(*flights, ANY, ground=["AAA-BBB"])
    run = after(start, changed(start, now="14:20"))
    assert (run.plan, run.reasons) == ({"ANY": "F1"}, {})
    run.update(changed(start, now="14:40", F1=CANCELLED, F3=seats(1)))
    assert run.plan == {"ANY": "F2"}


def test_a_journey_all_by_ground_leaves_when_it_was_planned_to():
    start = case(ANY, ground=["AAA-DDD"])
    run = after(start, *(changed(start, now=now) for now in ("12:40", "12:55", "13:10")))
    (party,) = run.state.holdings.world.parties.values()
    assert (run.plan, party.status, party.trip.ready) == ({"ANY": "ground"}, "flown", at("13:00"))


def test_a_trip_is_known_again_when_ticketing_shortens_its_stay_or_the_export_drops_a_past_trip():
    onward = flight("ON", "40:00", 0, "DDD-CCC", "cancelled"), flight("ON2", "41:00", 1, "DDD-CCC")
    start = case(flight("F1", "20:00", 1), *onward, booking("ANY", flights="X ON"))
    run = after(start, changed(start, F1=seats(0), ANY={"flights": ("F1", "ON")}))
    assert (run.plan, run.reasons) == ({"ANY": "F1", "ANY.2": "ON2"}, {})
    assert run.update(changed(start, now="30:00", ANY={"flights": ("ON",), "cabins": ("Y",)})) is None
    assert run.plan == {"ANY.2": "ON2"}


def test_a_return_loses_its_new_journey_with_the_outbound():
    home = flight("BACK", "40:00", 0, "DDD-AAA", "cancelled"), flight("HOME", "42:00", 1, "DDD-AAA")
    start = case(flight("F1", "14:00", 1), *home, booking("ANY", flights="X BACK"))
    run = after(start, changed(start, F1=CANCELLED))
    assert run.plan == {"ANY": "", "ANY.2": ""}
    assert "`earlier-trip`" in run.override("ANY.2", "HOME")


def test_a_night_that_has_been_slept_stays_spent():
    start = case(ANY, INN, hotel_budget=150_00)
    run = after(start, changed(start, now="34:00"))
    assert run.rooms == {}
    assert [(used.night, used.cost) for used in run.state.holdings.world.facts.used_rooms] == [("2024-10-04", 100_00)]
