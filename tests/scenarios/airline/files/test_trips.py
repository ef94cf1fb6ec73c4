"""Bookings of several trips: their marks, their cabins, and the clocks of their deadlines and ready times."""

import pytest

FLIGHTS = """flight,origin,destination,departure,arrival,status,diverted_to
IN,BOS,ORD,2026-01-15 11:30,2026-01-15 13:15,,
DIV,BOS,ORD,2026-01-15 11:30,2026-01-15 13:15,diverted,MKE
OUT1,ORD,DEN,2026-01-15 15:00,2026-01-15 16:40,,
OUT2,DEN,SFO,2026-01-15 18:00,2026-01-15 19:40,,
BACK1,SFO,DEN,2026-01-18 18:00,2026-01-18 21:30,,
BACK2,DEN,ORD,2026-01-18 23:00,2026-01-19 02:20,,
EAST,ORD,LHR,2026-01-15 18:00,2026-01-16 08:00,,
WEST,LHR,ORD,2026-01-18 12:00,2026-01-18 14:30,,
NEAR,DEN,MDW,2026-01-15 21:00,2026-01-16 00:20,,
ODD,DEN,X9X,2026-01-18 12:00,2026-01-18T15:00-06:00,,
ZZ1/15JAN,ORD,MSP,2026-01-15 15:00,2026-01-15 16:30,,
ZZ2/16JAN,MSP,ORD,2026-01-16 15:00,2026-01-16 16:30,,
"""
RETURN = "OUT1 OUT2 BACK1 BACK2"


@pytest.fixture
def booked(folder):
    def with_booking(flights, **cells):
        folder.write("flights.csv", FLIGHTS)
        folder.write_rows("bookings.csv", [["booking", "flights", *cells], ["A", flights, *cells.values()]])
        return folder

    return with_booking


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        (RETURN, ()),
        ("OUT1 OUT2 / BACK1 BACK2", (2,)),
        ("OUT1 OUT2/BACK1 BACK2", (2,)),
        ("out 1, out 2 /back 1, back 2", (2,)),
        ("OUT1/ OUT2/ BACK1 BACK2", (1, 2)),
    ],
)
def test_a_slash_ends_a_trip(booked, text, starts):
    [booking] = booked(text).case().bookings
    assert (booking.flights, booking.trip_starts) == (tuple(RETURN.split()), starts)


@pytest.mark.parametrize(
    ("text", "starts"), [("ZZ1/15JAN ZZ2/16JAN", ()), ("ZZ1/15JAN / ZZ2/16JAN", (1,)), ("zz1/15jan/ZZ2/16JAN", (1,))]
)
def test_a_slash_within_an_id_ends_nothing(booked, text, starts):
    [booking] = booked(text).case().bookings
    assert (booking.flights, booking.trip_starts) == (("ZZ1/15JAN", "ZZ2/16JAN"), starts)


@pytest.mark.parametrize(
    ("text", "cabins"),
    [("J", "JJJJ"), ("Y J / W Y", "YJWY"), ("Y/J/W/Y", "YJWY"), ("Y / J", "YYJJ"), ("Y W/J", "YWJJ")],
)
def test_cabins_for_the_booking_for_each_flight_or_for_each_trip(booked, text, cabins):
    assert booked("OUT1 OUT2 / BACK1 BACK2", cabin=text).case().bookings[0].cabins == tuple(cabins)


def test_cabins_for_each_trip_need_the_trips_marked(booked):
    assert "there are 2 cabins for 4 flights" in booked(RETURN, cabin="Y / J").only_fault()


@pytest.mark.parametrize(
    ("flights", "time", "offset"),
    [
        pytest.param("OUT1 OUT2", "2026-01-15 22:00", "-08:00", id="a connection"),
        pytest.param("OUT1 / OUT2", "2026-01-15 16:50", "-07:00", id="a marked trip"),
        pytest.param(RETURN, "2026-01-15 10:00", "-08:00", id="before any trip"),
        pytest.param(RETURN, "2026-01-15 22:00", "-08:00", id="the outbound"),
        pytest.param(RETURN, "2026-01-18 17:00", "-08:00", id="just before the return"),
        pytest.param(RETURN, "2026-01-19 09:00", "-06:00", id="the return"),
        pytest.param("OUT1 NEAR", "2026-01-15 18:00", "-07:00", id="a day return to a nearby airport"),
        pytest.param("EAST WEST", "2026-01-18 09:00", "+00:00", id="too soon for the return to meet"),
        pytest.param("OUT1 ODD", "2026-01-15 22:00", "-07:00", id="an unknown zone on another trip"),
    ],
)
def test_a_deadline_is_on_the_clock_at_the_end_of_its_trip(booked, minute, flights, time, offset):
    assert booked(flights, deadline=time).case().bookings[0].deadline == minute(time + offset)


def test_a_deadline_that_fits_neither_trip_needs_its_offset(booked):
    # On San Francisco's clock it falls after the return leaves, and on Chicago's before.
    assert booked(RETURN, deadline="2026-01-18 19:00").only_fault() == (
        "bookings.csv line 2, column deadline: '2026-01-18 19:00' has no UTC offset, and may be on the clock of "
        "SFO or ORD. Add the offset: 2026-01-18T19:00-08:00 or 2026-01-18T19:00-06:00."
    )


@pytest.mark.parametrize(
    ("flights", "text"),
    [
        pytest.param("OUT1", "2026-01-15 16:00", id="one flight"),
        pytest.param("ZZ1/15JAN ZZ2/16JAN", "2026-01-15 16:00", id="origins on one clock"),
        pytest.param("IN OUT1", "2026-01-15 16:00", id="it has left the other"),
        pytest.param("DIV", "2026-01-15 16:00", id="where it was diverted to"),
        pytest.param(RETURN, "2026-01-15T22:00Z", id="with an offset"),
    ],
)
def test_a_ready_time_is_on_the_clock_where_the_party_stands(booked, minute, flights, text):
    assert booked(flights, ready=text).case().bookings[0].ready == minute("2026-01-15T16:00-06:00")


def test_a_ready_time_that_may_be_on_two_clocks_needs_its_offset(booked):
    message = booked("OUT1 OUT2", ready="2026-01-15 16:00").only_fault()
    assert message.startswith("bookings.csv line 2, column ready: ")
    assert "the clock of ORD or DEN. Add the offset: 2026-01-15T16:00-06:00 or 2026-01-15T16:00-07:00." in message
