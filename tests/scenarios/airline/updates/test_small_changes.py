"""What a person says of one flight or one booking, and that no later snapshot undoes it."""

import msgspec
import pytest

from scenarios.airline.domain.case import Hotel
from scenarios.airline.scenario import Airline
from scenarios.airline.updates.news import FlightWord, News
from society.scenario.procedure import Request
from society.scenario.records import Records
from tests.scenarios.airline.cases import Steered, at, booking, case, changed, flight
from tests.support import KEYS

DAY = case(flight("F1", "14:00", 2), flight("F2", "18:00", 4), booking("ANY"), booking("CALM", 2, "F1"))
INN = Hotel("INN", "AAA", 1, 100_00)


def opened(case, **settings):
    return Steered(case, keep_open=True, **settings)


def seats(count):
    return {"free": (0, 0, 0, count)}


def status(run, name):
    return run.state.holdings.world.parties[run.party(name)].status


def stays_after_a_snapshot(run, snapshot, now="13:00"):
    plan, rooms = run.plan, run.rooms
    assert run.update(changed(snapshot, now=now)) is None
    assert (run.plan, run.rooms) == (plan, rooms)


def test_a_cancellation_finds_the_bookings_on_the_flight_and_the_parties_planned_on_it():
    run = opened(DAY)
    assert run.flight("f1", cancel=True) is None
    assert run.plan == {"ANY": "F2", "CALM": "F2"}
    stays_after_a_snapshot(run, DAY)
    assert run.flight("F1", reinstate=True) is None
    assert (run.plan, status(run, "CALM")) == ({"ANY": "F1", "CALM": "F1"}, "ticketed")


@pytest.mark.parametrize(
    ("word", "columns"),
    [
        ({"cancel": True}, {"status": "cancelled"}),
        ({"delay": 400}, {"delay": 400}),
        ({"free": {"Y": -1}}, seats(-1)),
        ({"divert": "BBB"}, {"status": "diverted", "diverted_to": "BBB"}),
    ],
)
def test_a_word_on_a_flight_does_what_its_column_would(word, columns):
    start, now = changed(DAY, flight("ON", "17:00", 9, "BBB-DDD")), "14:20" if "divert" in word else "12:30"
    told, sent = opened(start), opened(start)
    assert told.flight("F1", now, **word) is None
    assert sent.update(changed(start, now=now, F1=columns)) is None
    assert told.plan != {"ANY": "F1"}
    assert told.state.holdings.world.facts == sent.state.holdings.world.facts
    assert told.plan == sent.plan


def test_a_word_on_a_flight_stands_until_the_airlines_system_changes_that_column():
    run = opened(DAY)
    run.flight("F1", delay=30, free={"Y": 7})
    run.update(changed(DAY, now="12:10", F1={"delay": 10}))
    f1 = run.state.holdings.world.flights["F1"]
    assert (f1.delay, f1.free[-1]) == (10, 7)


def test_seats_that_a_person_freed_are_not_sold_twice_when_ticketing_brings_the_figure_back():
    start = case(flight("F1", "14:00", 0), booking("ANY"), booking("NEXT", tier=-1))
    run = opened(start)
    run.flight("F1", free={"Y": 1})
    run.update(changed(start, now="12:10", ANY={"flights": ("F1",)}))
    assert run.plan == {"ANY": "F1", "NEXT": ""}


@pytest.mark.parametrize(
    ("word", "refusal"),
    [
        ({}, "Say what has happened"),
        ({"cancel": True, "reinstate": True}, "Give one of"),
        ({"free": {"Q": 1}}, "--free"),
        ({"delay": 10**9}, "--delay"),
        ({"divert": "12345"}, "no known airport"),
        ({"divert": "ORD"}, "--now"),
        ({"cancel": True, "now": "11:00"}, "earlier than the run's clock"),
    ],
)
def test_a_word_on_a_flight_that_makes_no_sense_is_refused(word, refusal):
    run = opened(DAY)
    log = run.log
    assert refusal in run.flight("F1", **word)
    assert run.log == log


def test_a_change_reads_and_writes_only_what_it_touches():
    others = [flight(f"G{n}", "15:00", 1, "BBB-CCC", "cancelled") for n in range(40)]
    run = opened(changed(DAY, *others, *(booking(f"B{n}", flights=f"G{n % 40}") for n in range(400))))
    stored, read = run.runner.store.records(run.id), []
    records = Records(lambda names: read.extend(names) or stored.get(names))
    payload = msgspec.Raw(msgspec.json.encode(News(FlightWord("F1", cancel=True))))
    amendment = Airline().admit(Request("one", "update", "desk", "", payload), run.state.holdings, 0, records, KEYS)
    assert len(amendment.allocation.subjects) == 1
    assert len(read) <= 10
    assert len(records.changed) <= 4


def test_an_accepted_journey_is_not_bettered_nor_taken_nor_left_for_the_booked_flight():
    start = changed(DAY, F1=seats(0), F2=seats(1))
    run = opened(start)
    assert run.booking("ANY", accept=True) is None
    run.update(changed(start, booking("HEART", 2, is_medical=True), now="12:10", F1=seats(1), F2=seats(2)))
    assert run.plan == {"ANY": "F2", "HEART": ""}
    run.flight("X", reinstate=True)
    assert run.plan == {"ANY": "F2", "HEART": "X"}


def test_a_declined_journey_is_never_given_again_and_a_repeat_declines_no_other():
    run = opened(DAY)
    for _ in range(2):
        assert run.booking("ANY", decline=True) is None
        assert run.plan == {"ANY": "F2"}
    run.booking("ANY", accept=True)
    run.flight("F2", cancel=True)
    assert run.plan == {"ANY": ""}


def test_a_journey_that_is_named_must_be_the_one_that_the_party_has():
    run = opened(DAY)
    assert "is now on F1" in run.booking("ANY", accept=True, journey=("F2",))
    for journey in ("F1", "F1", "F2"):
        assert run.booking("ANY", decline=True, journey=(journey,)) is None
    assert run.plan == {"ANY": ""}


def test_a_ticket_on_declined_flights_is_not_taken_as_the_partys_journey():
    run = opened(DAY)
    run.booking("ANY", decline=True)
    run.update(changed(DAY, now="12:10", ANY={"flights": ("F1",)}, F1=seats(1)))
    assert run.plan == {"ANY": "F2"}


def test_a_journey_by_ground_can_be_declined():
    run = opened(case(flight("F2", "18:00", 1), booking("ANY"), ground=["AAA-DDD"]))
    run.booking("ANY", decline=True)
    assert run.plan == {"ANY": "F2"}


@pytest.mark.parametrize("is_ticketed", [False, True])
@pytest.mark.parametrize("word", [{"decline": True}, {"ready": "15:00"}, {"at": "BBB"}, "override"])
def test_a_party_on_flights_that_work_can_be_taken_off_them_and_its_seats_go_to_others(word, is_ticketed):
    flights = flight("F1", "14:00", 0), flight("F2", "18:00", 1), flight("FAR", "18:00", 1, "BBB-DDD")
    start = case(*flights, booking("CALM", flights="F1"), booking("SOON", max_delay=120))
    run = opened(changed(start, CALM={"flights": ("X",)}) if is_ticketed else start)
    run.update(changed(start, now="12:10"))
    assert (run.override("CALM", "F2") if word == "override" else run.booking("CALM", **word)) is None
    assert run.plan == {"CALM": "FAR" if word == {"at": "BBB"} else "F2", "SOON": "F1"}
    stays_after_a_snapshot(run, start)


def test_a_time_that_changes_nothing_now_counts_once_the_party_is_displaced():
    start = changed(DAY, flight("F3", "21:00", 2), CALM={"flights": ("F2",)})
    run = opened(start)
    run.booking("CALM", ready="17:00")
    assert "CALM" not in run.plan
    run.flight("F2", cancel=True)
    assert run.plan["CALM"] == "F3"


@pytest.mark.parametrize("name", ["ANY", "CALM"])
def test_a_party_that_missed_its_flight_is_planned_from_where_it_is(name):
    run = opened(DAY)
    assert "already flown" in run.booking(name, "14:30", decline=True)
    assert run.booking(name, "14:30", at="AAA") is None
    assert run.plan[name] == "F2"
    stays_after_a_snapshot(run, DAY, "15:00")


@pytest.mark.parametrize("word", ["refund", "handled"])
def test_a_party_that_leaves_the_plan_frees_its_seats_and_stays_out(word):
    start = case(flight("F1", "14:00", 1), booking("ANY"), booking("NEXT", tier=-1))
    run = opened(start)
    assert run.booking("ANY", **{word: True}) is None
    assert run.plan == {"NEXT": "F1"}
    stays_after_a_snapshot(run, start)
    stays_after_a_snapshot(run, changed(start, without=["ANY"]), "13:05")
    stays_after_a_snapshot(run, start, "13:10")
    assert "tarmac override" in run.booking("ANY", accept=True)
    assert run.override("ANY", "F1") is None
    assert run.plan == {"NEXT": "", "ANY": "F1"}


def test_a_refund_frees_the_return_too_and_only_once():
    home = flight("BACK", "40:00", 0, "DDD-AAA"), flight("LOST", "39:00", 0, "DDD-AAA", "cancelled")
    start = case(*home, booking("BOTH", flights="X BACK"), booking("A", 1, "LOST"), booking("B", 1, "LOST", tier=-1))
    run = opened(start)
    run.booking("BOTH", refund=True)
    assert run.plan == {"A": "BACK", "B": ""}
    stays_after_a_snapshot(run, changed(start, without=["BOTH"], BACK=seats(1)))


def test_a_party_that_was_handled_is_planned_again_if_its_new_ticket_breaks():
    run = opened(DAY)
    run.booking("ANY", handled=True)
    run.update(changed(DAY, now="12:10", ANY={"flights": ("F1",)}))
    assert run.plan == {}
    run.flight("F1", cancel=True)
    assert run.plan == {"ANY": "F2", "CALM": "F2"}


def test_a_need_is_added_to_those_of_the_booking_and_can_be_taken_away():
    start = case(flight("F1", "14:00", 1), booking("ANY"), booking("SICK", tier=-1))
    run = opened(start)
    assert "looks like WCHR" in run.booking("SICK", needs="WHCR")
    for needs in ("MEDA", "wchr"):
        run.booking("SICK", needs=needs)
    stays_after_a_snapshot(run, start)
    trip = run.state.holdings.world.trips[run.party("SICK")]
    assert (run.plan, trip.category, trip.is_assisted) == ({"ANY": "", "SICK": "F1"}, "medical", True)
    run.booking("SICK", needs="none")
    assert run.state.holdings.world.trips[run.party("SICK")].category == "general"


FIVE = case(flight("F1", "14:00", 2), flight("F2", "18:00", 3), booking("FIVE", 5))


@pytest.mark.parametrize(
    "later",
    [
        FIVE,
        changed(FIVE, booking("FIVE/1", 2), booking("FIVE/2", 3), without=["FIVE"]),
        changed(FIVE, booking("FIVE/1", 2), FIVE={"passengers": 3}),
    ],
)
def test_the_parts_of_a_split_outlast_a_snapshot_that_has_the_booking_whole_or_divided(later):
    run = opened(FIVE)
    assert "add up to the 5" in run.booking("FIVE", split=(2, 2))
    assert run.booking("FIVE", split=(2, 3)) is None
    assert run.plan == {"FIVE/1": "F1", "FIVE/2": "F2"}
    stays_after_a_snapshot(run, later)
    assert run.booking("five/2", split=(1, 2)) is None
    assert run.plan == {"FIVE/1": "F1", "FIVE/2/1": "F2", "FIVE/2/2": "F2"}


def test_a_snapshot_that_lacks_one_part_of_a_split_is_refused():
    run = opened(FIVE)
    run.booking("FIVE", split=(2, 3))
    assert "FIVE/1" in run.update(changed(FIVE, now="12:10", FIVE={"passengers": 3}))


def test_a_room_that_a_person_gives_is_taken_from_another_and_kept_from_a_protected_party():
    start = case(booking("GOLD", tier=3), booking("ANY"), INN)
    run = opened(start)
    assert run.booking("ANY", room="inn") is None
    assert run.rooms == {"ANY": "INN"}
    run.update(changed(start, booking("CHAIR", is_assisted=True), now="12:10"))
    assert run.rooms == {"ANY": "INN"}
    assert "INN lacks the 1 room" in run.booking("CHAIR", room="INN")


@pytest.mark.parametrize(
    ("word", "refusal"),
    [
        ({}, "Give one of"),
        ({"accept": True, "refund": True}, "Give one of"),
        ({"accept": True, "trip": 2}, "no trip 2"),
        ({"at": "DDD"}, "--handled"),
        ({"at": "12345"}, "no known airport"),
        ({"needs": "VGML"}, "no priority"),
        ({"room": "Ritz"}, "no hotel"),
        ({"room": "INN"}, "no night"),
    ],
)
def test_a_word_on_a_booking_that_makes_no_sense_is_refused(word, refusal):
    run = opened(changed(DAY, INN))
    log = run.log
    assert refusal in run.booking("ANY", **word)
    assert run.log == log


@pytest.mark.parametrize("has_accepted", [False, True])
@pytest.mark.parametrize("word", [{"delay": 300}, {"free": {"Y": 0}}])
def test_a_party_that_loses_its_journey_is_on_its_own_flights_if_they_work(word, has_accepted):
    slow = flight("SLOW", "13:00", delay=600), booking("ANY", flights="SLOW", max_delay=240)
    run = opened(case(*slow, flight("F1", "14:00", 1)))
    if has_accepted:
        run.booking("ANY", accept=True)
        run.flight("SLOW", delay=90)
    run.flight("F1", **word)
    assert run.plan == {"ANY": "SLOW"}


ONWARD = case(
    flight("IN", "12:30", route="ZZZ-AAA"),
    flight("F1", "15:00"),
    flight("F2", "18:00", 1),
    flight("F3", "21:00", 1),
    flight("SPARE", "23:00", route="BBB-CCC"),
    booking("ANY", flights="IN F1"),
)


@pytest.mark.parametrize("news", [{"divert": "BBB"}, {"divert": "BBB", "delay": 15}])
@pytest.mark.parametrize(("now", "wanted"), [("14:00", "ticketed"), ("18:30", "flown")])
def test_a_diverted_party_that_was_seen_elsewhere_is_ticketed_on_from_there(news, now, wanted):
    run = opened(ONWARD)
    assert run.flight("IN", "12:50", **news) is None
    assert run.booking("ANY", at="AAA", ready="16:00") is None
    assert run.plan == {"ANY": "F2"}
    run.flight("SPARE", now, delay=1)
    ticketed = changed(ONWARD, ANY={"flights": ("IN", "F2")}, F2=seats(0))
    for minute in ("1", "2"):
        assert run.update(changed(ticketed, now=now[:-1] + minute)) is None
        assert (run.plan, status(run, "ANY")) == ({"ANY": "F2"}, wanted)
    if wanted == "flown":
        assert "has already flown" in run.booking("ANY", handled=True)
    else:
        run.flight("F2", cancel=True)
        assert run.plan == {"ANY": "F3"}


def test_a_diverted_party_is_ticketed_on_though_only_its_last_flight_is_new():
    legs = flight("MID", "15:00", route="AAA-CCC"), flight("C1", "17:00", route="CCC-DDD")
    start = changed(ONWARD, *legs, flight("C2", "17:30", 1, "CCC-DDD"), booking("VIA", flights="IN MID C1"))
    run = opened(start := changed(start, without=["ANY"]))
    run.flight("IN", "12:50", divert="BBB")
    run.flight("C1", cancel=True)
    run.booking("VIA", at="AAA")
    assert run.plan == {"VIA": "MID C2"}
    run.update(changed(start, now="14:00", VIA={"flights": ("IN", "MID", "C2")}, C2=seats(0)))
    assert (run.plan, status(run, "VIA")) == ({"VIA": "MID C2"}, "ticketed")


def test_a_snapshot_may_spell_a_reference_in_another_case_of_letters():
    run = opened(DAY)
    run.booking("ANY", decline=True)
    assert "lacks 1 displaced trip" in run.update(changed(DAY, now="12:10", without=["ANY"]))
    stays_after_a_snapshot(run, changed(DAY, ANY={"id": "any"}), "12:20")
    assert run.update(changed(DAY, booking("any"), now="12:30")) is None
    assert run.plan == {"ANY": "F2", "any": "F1"}


@pytest.mark.parametrize("typed", ["2:10pm", "2:10 P.M.", "1410", "14:10", "14h10"])
def test_a_time_of_day_may_be_typed_as_people_write_it(typed):
    run = opened(DAY)
    assert run.tell(FlightWord("F2", delay=5, now=typed)) is None
    assert run.state.holdings.world.terms.now == at("14:10")


def test_a_flights_number_without_its_airline_gets_a_suggestion():
    run = opened(changed(DAY, flight("PX101", "15:00"), flight("PX1101", "16:00")))
    assert "Did you mean PX101? " in run.flight("101", delay=5)
