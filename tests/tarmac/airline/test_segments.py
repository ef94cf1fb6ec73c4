"""segments.csv, judged by a reservation system that applies it and sends the case back."""

from random import Random

import pytest

from scenarios.airline.domain.case import Hotel
from scenarios.airline.files.reader import read_case
from tests.scenarios.airline.cases import booking, case, changed, flight, random_case_with_hotels
from tests.shift import Shift, with_segments
from tests.support import ROOT

ROOM = ("booking", "trip", "night", "hotel", "rooms")
SEGMENT = ("amendment", "booking", "action", "status", "flight")


def send_back(shift, system, since=0):
    """Checks that nothing changes but who is ticketed, and gives the system's new state."""
    plan, rooms, latest = shift.plan, shift.cells("rooms.csv", *ROOM), shift.result.summary["amendments"]
    segments = shift.rows("segments.csv", since)
    shift.update(system := with_segments(system, segments))
    for table in ("changes.csv", "segments.csv", "notices.csv"):
        assert not (news := shift.rows(table, latest + 1)), [list(row.values()) for row in news]
    assert shift.cells("rooms.csv", *ROOM) == rooms
    assert shift.plan.keys() == plan.keys()
    reticketed = {(row["booking"], int(row["trip"] or 0)) for row in segments}
    for trip, row in shift.plan.items():
        same = ("flights", "cabins", "ground", "arrival", "delay_minutes", "hotel", "refund")
        assert {name: row[name] for name in same} == {name: plan[trip][name] for name in same}, trip
        if plan[trip]["status"] == "planned" and trip in reticketed:
            assert row["status"] == "ticketed", trip
        else:
            assert row["status"] == plan[trip]["status"], trip
    return system


@pytest.mark.parametrize("name", ["hub-small", "desk-day"])
def test_the_examples_come_back_ticketed(name, tmp_path):
    shift = Shift(tmp_path, ROOT / "examples" / name)
    send_back(shift, read_case(shift.first).case)
    assert sum(row["status"] == "ticketed" for row in shift.plan.values()) >= 10


@pytest.mark.slow
@pytest.mark.parametrize("seed", [*range(12), 14, 26, 52])
def test_random_days_come_back_ticketed(seed, tmp_path):
    random, shift = Random(seed), Shift(tmp_path, random_case_with_hotels(seed))
    system, applied = read_case(shift.first).case, 0
    for _ in range(3):
        if random.random() < 0.5:  # Otherwise the system falls behind, and later applies several amendments at once.
            system, applied = send_back(shift, system, applied), shift.result.summary["amendments"] + 1
        if flying := [
            each.id for each in system.flights if each.status == "scheduled" and not each.has_left(system.terms.now)
        ]:
            shift.update(system := changed(system, **{random.choice(flying): {"status": "cancelled"}}))
    send_back(shift, system, applied)


@pytest.mark.parametrize(
    "start",
    [
        case(
            booking("ANY"), booking("STAYS", flights="F1"), flight("F1", "23:00", route="DDD-AAA"), ground=["AAA-DDD"]
        ),
        case(booking("ANY"), flight("SLOW", "14:00", 1, delay=240)),
        case(
            *(booking("ANY", flights="OFF"), flight("OFF", "11:00", status="diverted", diverted_to="BBB")),
            flight("ON", "15:00", 1, "CCC-DDD"),
            ground=["BBB-CCC"],
        ),
    ],
    ids=["all by ground", "on a delayed flight", "onward from a diversion"],
)
def test_an_unusual_journey_comes_back_ticketed_and_stays_so(start, tmp_path):
    shift = Shift(tmp_path, start)
    system = send_back(shift, start)
    send_back(shift, changed(system, now="12:05"), since=1)
    assert shift.cells("plan.csv", "status") == [("ticketed",)]


def test_a_row_has_what_a_reservation_system_needs(tmp_path):
    legs = flight("A", "14:00", 2, "AAA-BBB"), flight("B", "16:00", 2, "BBB-DDD", delay=10)
    shift = Shift(tmp_path, case(*legs, booking("PAIR", 2)))
    assert shift.result.files["segments.csv"].decode().splitlines() == [
        "amendment,booking,trip,action,status,flight,cabin,follows,origin,destination,departure,arrival,passengers,"
        "divided_from",
        "0,PAIR,1,drop,XX,X,Y,,AAA,DDD,2024-10-04T13:00+00:00,2024-10-04T14:00+00:00,2,",
        "0,PAIR,1,add,HK,A,Y,,AAA,BBB,2024-10-04T14:00+00:00,2024-10-04T15:00+00:00,2,",
        "0,PAIR,1,add,HK,B,Y,A,BBB,DDD,2024-10-04T16:00+00:00,2024-10-04T17:00+00:00,2,",
    ]


def test_a_party_that_loses_its_seats_to_another_gets_its_old_booking_back(tmp_path):
    start = case(flight("F1", "14:00", 1), booking("ANY"))
    shift = Shift(tmp_path, start)
    shift.update(start := changed(start, booking("HEART", is_medical=True), now="12:05"))
    assert shift.cells("segments.csv", *SEGMENT, since=1) == [
        ("1", "ANY", "drop", "XX", "F1"),
        ("1", "ANY", "add", "UN", "X"),
        ("1", "HEART", "drop", "XX", "X"),
        ("1", "HEART", "add", "HK", "F1"),
    ]
    send_back(shift, start)


def test_a_leg_that_is_flown_is_never_dropped(tmp_path):
    onward = flight("B1", "16:00", 1, "BBB-DDD"), flight("B2", "18:00", 1, "BBB-DDD")
    start = case(flight("A", "14:00", 1, "AAA-BBB"), *onward, booking("ANY"))
    shift = Shift(tmp_path, start)
    shift.update(start := changed(start, now="14:30", B1={"status": "cancelled"}))
    assert shift.cells("segments.csv", "action", "flight", "follows", since=1) == [
        ("drop", "B1", "A"),
        ("add", "B2", "A"),
    ]
    send_back(shift, start)


def test_a_party_that_is_ticketed_outside_the_plan_needs_no_segments(tmp_path):
    start = case(flight("F1", "14:00", 1), flight("F2", "18:00", 1), booking("ANY"))
    shift = Shift(tmp_path, start)
    shift.update(changed(start, now="12:05", ANY={"flights": ("F2",)}, F2={"free": (0, 0, 0, 0)}))
    assert shift.cells("changes.csv", "reason") == [("ticketed outside the plan",)]
    assert shift.rows("segments.csv", since=1) == []


def test_what_a_person_records_reaches_the_reservation_system_and_the_passenger(tmp_path, tarmac):
    parties = booking("THREE", 3), booking("QUITS"), booking("AWAY"), booking("FINE", 2, "F2")
    start = case(flight("F1", "14:00", 2), flight("F2", "18:00", 1), *parties)
    shift = Shift(tmp_path, start, out=tmp_path / "out")
    shift("booking", "QUITS", refund=True)
    shift("booking", "AWAY", handled=True)
    shift("booking", "THREE", split=(2, 1))
    shift("booking", "FINE", refund=True)
    assert shift.cells("segments.csv", "booking", "action", "flight", "passengers", "divided_from", since=1) == [
        ("QUITS", "drop", "F1", "1", ""),
        ("AWAY", "drop", "F1", "1", ""),
        *(
            ("THREE/1", "divide", "", "2", "THREE"),
            ("THREE/2", "divide", "", "1", "THREE"),
            ("THREE/1", "drop", "X", "2", ""),
            ("THREE/1", "add", "F1", "2", ""),
        ),
        *(
            ("THREE/2", "drop", "X", "1", ""),
            ("THREE/2", "add", "F2", "1", ""),
        ),
        ("FINE", "drop", "F2", "2", ""),
    ]
    assert shift.cells("notices.csv", "booking", "kind", since=1) == [
        *(("QUITS", "refunded"), ("AWAY", "handled")),
        *(("THREE/1", "rebooked"), ("THREE/2", "rebooked"), ("FINE", "refunded")),
    ]
    tarmac("replay", tmp_path / "out", "--out", tmp_path / "again", "--case", shift.first, "--allow-open")
    for name in ("segments.csv", "notices.csv", "changes.csv", "plan.csv"):
        assert (tmp_path / "again" / name).read_bytes() == shift.result.files[name]
    send_back(shift, start)


def test_nothing_is_dropped_twice_and_a_trip_that_comes_back_is_added_whole(tmp_path):
    shift = Shift(tmp_path, case(flight("F1", "14:00", 1), booking("ANY")))
    shift("booking", "ANY", handled=True)
    shift("booking", "ANY", refund=True)
    shift("override", "ANY", "F1", reason="Changed its mind")
    assert shift.cells("segments.csv", "amendment", "action", "flight", since=1) == [
        ("1", "drop", "F1"),
        ("3", "add", "F1"),
    ]


def test_a_later_trip_that_gets_a_room_is_told_of(tmp_path):
    home = flight("HOME", "44:00", 0, "DDD-AAA"), flight("NEXT", "58:00", 1, "DDD-AAA")
    shift = Shift(
        tmp_path, case(flight("F1", "14:00"), *home, booking("BOTH", flights="F1 HOME"), Hotel("Inn", "DDD", 1, 0))
    )
    (added,) = shift("flight", "HOME", cancel=True).changes.added
    assert (added.trip, added.new_flights, added.new_rooms) == (2, "NEXT", "2024-10-05 Inn")


def test_changes_lists_a_change_of_room_and_not_a_night_that_has_passed(tmp_path):
    start = case(flight("F1", "33:00", 1), booking("ANY"), Hotel("Inn", "AAA", 1, 90_00))
    shift = Shift(tmp_path, start)
    shift.update(start := changed(start, Hotel("Lodge", "AAA", 1, 95_00), now="12:05", Inn={"rooms": 0}))
    shift.update(changed(start, now="27:00"))
    assert shift.cells(
        "changes.csv", "amendment", "old_flights", "new_flights", "old_rooms", "new_rooms", "reason"
    ) == [("1", "F1", "F1", "2024-10-04 Inn", "2024-10-04 Lodge", "it moves to another hotel")]
    (told,) = shift.rows("notices.csv", since=1)
    assert told["kind"] == "room"
    assert "1 room at Lodge on the night of 4 Oct" in told["message"]
