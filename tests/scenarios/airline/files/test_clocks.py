"""Whose clock a flight, a diversion and a crew are on, and when the clocks change."""

import pytest

from scenarios.airline.domain.case import ClockChange, Crew

HEADER = "flight,origin,destination,departure,arrival,status,diverted_to,delay_minutes\n"


@pytest.fixture
def flying(folder):
    def with_flights(*rows, now="2026-03-07T12:00:00Z", utc_is_local=False):
        for file in folder.tables[2:]:
            (folder.path / file).unlink()
        folder.write("case.toml", f"now = {now}\nutc_is_local = {str(utc_is_local).lower()}")
        folder.write("flights.csv", HEADER + "\n".join(rows))
        folder.write("bookings.csv", "booking,flights\n")
        return folder

    return with_flights


def test_head_offices_offset_does_not_move_a_late_flight_into_the_evening(sample):
    flight = sample("one-offset-for-all-airports").flight("ZZ14")
    assert (flight.local_departure, flight.origin_offset, flight.destination_offset) == (23 * 60 + 30, -300, -360)


def test_the_written_offset_counts_where_the_zone_is_unknown(flying):
    flight = flying("A,X9X,ORD,2026-03-07T10:00-08:00,2026-03-07T12:00-08:00").flight("A")
    assert (flight.origin_offset, flight.destination_offset) == (-480, -360)


def test_utc_is_local_keeps_every_written_offset(flying):
    flight = flying("A,JFK,ORD,2026-03-07T10:00Z,2026-03-07T12:00-08:00", utc_is_local=True).flight("A")
    assert (flight.origin_offset, flight.destination_offset) == (0, -480)


def test_a_delay_past_a_change_of_clocks_leaves_on_the_new_clock(flying):
    flight = flying("A,ORD,PHX,2026-03-07 23:00,2026-03-08 02:00,,,330").flight("A")
    assert flight.local_departure == 5 * 60 + 30


@pytest.mark.parametrize(
    ("airport", "utc_is_local", "offset"),
    [("DTW", False, -300), ("X9X", False, -420), ("X8X", False, -360), ("DTW", True, 0), ("X9X", True, -420)],
    ids=["its zone", "its flights", "the destination", "zones set aside", "its flights, with zones set aside"],
)
def test_the_clock_where_a_flight_was_diverted_to(flying, airport, utc_is_local, offset):
    diverted = f"A,BOS,ORD,2026-03-07T10:00Z,2026-03-07T12:00Z,diverted,{airport}"
    other = "B,X9X,ORD,2026-03-07T10:00-07:00,2026-03-07T13:00-06:00"
    flight = flying(diverted, other, utc_is_local=utc_is_local).flight("A")
    assert (flight.status, flight.diverted_to, flight.diverted_offset) == ("diverted", airport, offset)


def test_changes_of_clocks_at_each_airport_that_has_one(flying, minute):
    folder = flying(
        "A,ORD,PHX,2026-03-07 10:00,2026-03-07 13:00,diverted,DEN", "B,LHR,ORD,2026-03-07 10:00,2026-03-07 13:00"
    )
    assert folder.case().network.clock_changes == {
        "DEN": (ClockChange(minute("2026-03-08T02:00-07:00"), -420, -360),),
        "ORD": (ClockChange(minute("2026-03-08T02:00-06:00"), -360, -300),),
    }


@pytest.mark.parametrize(
    ("now", "day", "offsets"),
    [
        ("03-05T07:59", "03-04", []),
        ("03-05T08:00", "03-04", [-300]),
        ("03-01T00:00", "03-05", [-300]),
        ("03-09T07:59", "03-10", [-300]),
        ("03-09T08:00", "03-10", []),
        ("03-12T00:00", "03-08", [-300]),
        ("03-01T00:00", "11-01", [-300, -360]),
    ],
)
def test_changes_count_from_a_day_before_the_case_to_three_days_after(flying, now, day, offsets):
    network = flying(f"A,ORD,PHX,2026-{day} 10:00,2026-{day} 13:00", now=f"2026-{now}:00Z").case().network
    assert [change.after for change in network.clock_changes.get("ORD", ())] == offsets


def test_a_zone_that_is_set_aside_has_no_changes(flying):
    folder = flying("A,JFK,ORD,2026-03-07T10:00Z,2026-03-07T12:00-06:00", utc_is_local=True)
    assert list(folder.case().network.clock_changes) == ["ORD"]


@pytest.mark.parametrize(
    ("cells", "offset", "clock_airport", "is_acclimated"),
    [
        (",", -300, "", True),
        ("lax,no", -480, "LAX", False),
        ("JFK,yes", -300, "", True),
        ("X9X,", -420, "X9X", True),
    ],
)
def test_the_clock_that_a_crew_keeps(flying, minute, cells, offset, clock_airport, is_acclimated):
    folder = flying("A,X9X,JFK,2026-03-07T10:00-07:00,2026-03-07 16:00")
    folder.write("crews.csv", f"crew,airport,report,clock_airport,acclimated\nC1,JFK,2026-03-07 07:30,{cells}")
    report = minute("2026-03-07T07:30-05:00")
    assert folder.case().crews == (Crew("C1", "JFK", report, offset, 0, clock_airport, is_acclimated),)


def test_a_crews_clock_must_be_known(folder):
    folder.write("crews.csv", "crew,airport,report,clock_airport\nC1,ORD,2026-01-15 07:30,ORDD")
    assert "line 2, column clock_airport: the time zone of ORDD is not known" in folder.only_fault()
