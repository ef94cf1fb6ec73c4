"""Exports: what each form means, and what is refused because it could be misread."""

import pytest

from scenarios.airline.domain.clock import local_time
from scenarios.airline.files.faults import CaseError
from scenarios.airline.files.partial import read_partial
from scenarios.airline.files.reader import read_case
from tests.scenarios.airline.files.exporter import ssim_file, ssim_leg

NOW = "now = 2026-03-02T05:00:00-05:00\n"
HEADER = "flight,origin,destination,date,departure,arrival,status,free_Y\n"
TIMETABLE = HEADER + (
    "ZZ10,JFK,ORD,2026-03-02,800,945,,1\nZZ10,JFK,ORD,2026-03-03,800,945,,2\nZZ20,ORD,DEN,2026-03-02,1100,1245,,3\n"
    "ZZ20,ORD,DEN,2026-03-03,1100,1245,,3\nZZ30,JFK,DEN,2026-03-02,900,1130,,4\nZZ31,DEN,JFK,2026-03-06,900,1500,,4\n"
)


@pytest.fixture
def write(tmp_path_factory):
    def written(description="", **files):
        path = tmp_path_factory.mktemp("case")
        (path / "case.toml").write_text(NOW + description)
        for name, text in files.items():
            (path / ("flights.ssim" if name == "ssim" else f"{name}.csv")).write_text(text)
        return path

    return written


@pytest.fixture
def read(write):
    def read_with(description="", **files):
        timetable = {} if "ssim" in files else {"flights": TIMETABLE}
        return read_case(write(description, **timetable | {"bookings": "booking,flights\n"} | files))

    return read_with


def times(flight):
    return local_time(flight.departs, flight.origin_offset)[5:16], local_time(
        flight.arrives, flight.destination_offset
    )[5:16]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("JFK,ORD,2026-03-02,5,150", ("03-02T00:05", "03-02T01:50")),
        ("JFK,ORD,02MAR26,2400,0145", ("03-03T00:00", "03-03T01:45")),
        ("JFK,ORD,3/2/2026 12:00:00 AM,2215.0,2400.0", ("03-02T22:15", "03-03T00:00")),
        ("JFK,LHR,02/03/2026,7:00 PM,7:00 AM", ("03-02T19:00", "03-03T07:00")),
        ("LAX,SYD,20260302,22:30,08:30+2", ("03-02T22:30", "03-04T08:30")),
        ("HND,HNL,2026-03-03,00:05,12:10", ("03-03T00:05", "03-02T12:10")),
        ("JFK,ORD,,2026-03-02 2300,2026-03-02 0045", ("03-02T23:00", "03-03T00:45")),
        ("ATL,BHM,2026-03-02,10:00,09:55", ("03-02T10:00", "03-02T09:55")),
    ],
)
def test_times_of_day(read, row, expected):
    assert times(read(flights=f"{HEADER}ZZ1,{row},,1").case.flights[0]) == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"flights": f"{HEADER}ZZ1,JFK,BOS,2026-03-02,800,745,,1"}, "'745' would make the flight take 23 hours"),
        ({"flights": f"{HEADER}ZZ1,JFK,BOS,,800,945,,1"}, "'800' has no date beside it"),
        ({"flights": f"{HEADER}ZZ1,JFK,BOS,04/05/2026,800,945,,1"}, "it may be 5 April or 4 May"),
        ({"flights": f"{HEADER}ZZ1,LHR,CDG,2026-03-02,800,2026-03-02 10:15+1,,1"}, "may count days, or hours from UTC"),
        ({"flights": f"{HEADER}ZZ1,JFK,BOS,2026-03-02,875,945,,1"}, "'875' is not a date with a time"),
        (
            {"flights": TIMETABLE.replace("status,free_Y", "status,Sitze")},
            "no column gives the free seats, and 'Sitze'",
        ),
        ({"flights": TIMETABLE.replace("status", "OPS").replace(",,1", ",CNL,1")}, "'OPS' .* looks like status"),
        ({"flights": TIMETABLE.replace("status", "CANCELLED").replace(",,1", ",1.00,1")}, "marks flights as cancelled"),
        ({"flights": TIMETABLE.replace("status", "ETD").replace(",,1", ",1200,1")}, "looks like estimated_departure"),
        (
            {"flights": TIMETABLE.replace("status", "operated_as").replace(",,1", ",ZZ9,1")},
            "has no flight 'ZZ9' from JFK",
        ),
        (
            {"flights": TIMETABLE.replace("status", "Lage").replace(",,1", ",annulliert,1")},
            "'Lage' .* looks like status",
        ),
        ({"bookings": "booking,flights,Kl\nA,ZZ30,M\nB,ZZ30,C"}, "'Kl' .* looks like cabin"),
        ({"flights": TIMETABLE.replace("status", "FLT_STS").replace(",,1", ",X,1")}, "'FLT_STS' .* looks like status"),
        ({"flights": TIMETABLE.replace("status", "operating").replace(",,1", ",N,1")}, "marks flights as cancelled"),
        ({"flights": TIMETABLE.replace("status", "DIV_APT").replace(",,1", ",MKE,1")}, "looks like diverted_to"),
        ({"flights": TIMETABLE.replace("status", "availj").replace(",,1", ",2,1")}, "'availj' .* looks like free_J"),
        ({"bookings": "booking,flights,flight_pax_count\nA,ZZ30,3"}, "looks like passengers"),
        ({"bookings": "booking,flights,special\nA,ZZ30,UMNR UM10"}, "'special' .* looks like needs"),
        ({"bookings": "booking,flights,unaccompanied\nA,ZZ30,Y"}, "'unaccompanied' .* looks like needs"),
        ({"bookings": "booking,flights,Anzahl\nA,ZZ30,3"}, "'Anzahl' .* looks like passengers"),
        ({"bookings": "booking,flights,COS_CD\nA,ZZ30,K"}, "'COS_CD' .* looks like cabin"),
        ({"bookings": "booking,flights,Klasse\nA,ZZ30,Business"}, "'Klasse' .* looks like cabin"),
        ({"bookings": "booking,flights,CD\nA,ZZ30,HK\nB,ZZ30,XX"}, "'CD' .* looks like segment_status"),
        ({"bookings": "booking,flights,segment_status\nA,ZZ30,NN"}, "'NN' does not say whether the segment holds"),
        ({"bookings": "booking,flights,dep_date\nA,ZZ30,2026-03-09"}, "no flight 'ZZ30' on 09MAR, but only on 02MAR"),
        ({"bookings": "booking,flights,passengers\nA,ZZ30,2\nA,ZZ31,3"}, "'3' differs from '2' on line 2"),
        ({"bookings": "booking,flights\nA,ZZ30\nA,ZZ10-02MAR"}, "with a flight that this one cannot follow"),
        ({"bookings": "booking,flights,date\nA,ZZ10 / ZZ20,2026-03-02"}, "'ZZ20' is the number of 2 flights"),
        ({"bookings": "booking,flights\nA,ZZ30\nB,ZZ30", "passengers": "booking,needs\nA,"}, "lists nobody for it"),
        ({"description": '[bookings]\ncolumns = { passengers = "PAX" }'}, "from 'PAX', which the file lacks"),
        ({"description": '[bookings]\ncolumns = { pasengers = "PAX" }'}, "Did you mean passengers?"),
        ({"description": '[passengers]\nfile = "PNRP*"'}, "no file in the folder matches 'PNRP"),
        ({"description": '[values]\ncabin = { K = "Q" }'}, "values.cabin.K: 'Q' is not a cabin"),
        ({"description": '[flights.columns]\nfree = "?"  # A or B.'}, "the choice is left open.* A or B."),
    ],
)
def test_what_could_be_misread_is_one_fault(read, files, message):
    with pytest.raises(CaseError, match=message) as raised:
        read(**files)
    assert len(raised.value.faults) == 1


@pytest.mark.parametrize(
    ("title", "values"),
    [
        ("bags", "2 3"),
        ("age", "8 9"),
        ("sex", "F M"),
        ("insured", "Y N"),
        ("date", "2026-01-05 2026-01-09"),
        ("status", "VIP new"),
    ],
)
def test_a_column_of_the_users_own_is_left_alone(read, title, values):
    first, second = values.split()
    folder = read(bookings=f"booking,flights,{title}\nA,ZZ30,{first}\nB,ZZ30,{second}")
    assert (folder.columns, folder.notes["B"], folder.case.bookings[1].passengers) == ((title,), (second,), 1)


@pytest.mark.parametrize(
    ("first", "second", "seats"), [("F110", "F210", 5), ("ZZ10", "ZZ12", 5), ("UA635", "AA301", 9)]
)
def test_flights_may_share_their_times_without_being_codeshares(read, first, second, seats):
    rows = f"{first},JFK,ORD,2026-03-02,800,945,,5\n{second},JFK,ORD,2026-03-02,800,945,,{seats}"
    assert [flight.id for flight in read(flights=HEADER + rows).case.flights] == [first, second]


def test_segments_make_bookings_and_what_is_left_out_is_said(read):
    rows = "A,20.0,02MAR,TK,Y\nA,ZZ0010,02MAR,HK1,C\nA,ZZ99,01MAR,XX,Y\nB,ZZ30,02MAR,HL,Y\nC,ZZ10 ZZ20,03MAR,HK,Y"
    folder = read(bookings=f"booking,flight,date,ACTION_CD,cabin\n{rows}")
    assert {each.id: (each.flights, each.cabins) for each in folder.case.bookings} == {
        "A": (("ZZ10-02MAR", "ZZ20-02MAR"), ("J", "Y")),
        "C": (("ZZ10-03MAR", "ZZ20-03MAR"), ("Y", "Y")),
    }
    assert "bookings.csv: a booking with no other segment is left out, and is not rebooked (B)" in folder.assumed


@pytest.mark.parametrize(
    ("count", "codes", "seats"),
    [(3, "ADT ADT INF", 2), (2, "ADT ADT INF", 2), (2, "ADT INS", 2), (2, "INFT CHD", 2), (1, "INF", 1)],
)
def test_a_lap_infant_takes_no_seat(read, count, codes, seats):
    passengers = "booking,needs\n" + "".join(f"A,{code}\n" for code in codes.split())
    folder = read(bookings=f"booking,flights,passengers\nA,ZZ30,{count}", passengers=passengers)
    assert folder.case.bookings[0].passengers == seats


def test_a_run_knows_its_flights_again_whichever_numbers_repeat(write):
    known = {}
    for rows, ids in [
        (["02,800"], ["ZZ10"]),
        (["01,800", "02,830", "03,800"], ["ZZ10-01MAR", "ZZ10", "ZZ10-03MAR"]),
        (["03,2330"], ["ZZ10-03MAR"]),
        (["04,0030", "05,800"], ["ZZ10-03MAR", "ZZ10-05MAR"]),
    ]:
        flights = HEADER + "".join(f"ZZ10,JFK,ORD,2026-03-{row},{(int(row[3:]) + 200) % 2400:04},,1\n" for row in rows)
        case = read_case(write(flights=flights, bookings="booking,flights"), known=list(known.values())).case
        assert [flight.id for flight in case.flights] == ids
        known |= {flight.id: flight for flight in case.flights}


@pytest.mark.parametrize(
    ("rows", "flights"),
    [
        ("A,ZZ30,02MAR,HK", ("ZZ30", "ZZ31")),
        ("A,ZZ10,02MAR,XX\nA,ZZ20,02MAR,XX\nA,ZZ30,02MAR,HK", ("ZZ30", "ZZ31")),
        ("A,ZZ20,03MAR,HK", ("ZZ10-02MAR", "ZZ20-03MAR", "ZZ31")),
        ("A,ZZ31,06MAR,XX", ("ZZ10-02MAR", "ZZ20-02MAR")),
        ("A,ZZ10,02MAR,HX\nA,ZZ20,02MAR,HX\nA,ZZ31,06MAR,HX", None),
    ],
)
def test_a_partial_export_keeps_the_segments_that_it_leaves_out(read, write, rows, flights):
    base = read(bookings="booking,flights,cabin,passengers\nA,ZZ10-02MAR ZZ20-02MAR ZZ31,J,2")
    bookings = read_partial(write(bookings=f"booking,flight,date,segment_status\n{rows}"), base).case.bookings
    expected = [(flights, ("J",) * len(flights), 2)] if flights else []
    assert [(each.flights, each.cabins, each.passengers) for each in bookings] == expected


def test_partial_flights_by_number_and_passengers_who_add_a_need(read, write):
    base = read(bookings="booking,flights,needs,passengers\nA,ZZ30,MEDA,3")
    files = {"flights": "flight,date,departure,arrival\nZZ0010,03MAR,830,1015", "passengers": "booking,needs\nA,WCHR"}
    case = read_partial(write(**files), base).case
    assert (case.flights[1].id, times(case.flights[1]), case.flights[1].free[3]) == (
        "ZZ10-03MAR",
        ("03-03T08:30", "03-03T10:15"),
        2,
    )
    assert (case.bookings[0].is_medical, case.bookings[0].is_assisted, case.bookings[0].passengers) == (True, True, 3)
    with pytest.raises(CaseError, match="'ZZ10' is the number of 2 flights"):
        read_partial(write(flights="flight,status\nZZ10,cancelled"), base)


SEASON = ("23FEB26", "28MAR26")
TO_CHICAGO = ("JFK 0800 -0500", "ORD 0945 -0600")


def test_an_ssim_season(read):
    records = [
        ssim_leg("ZZ0010", *SEASON, 1, *TO_CHICAGO, days="1 3    "),
        ssim_leg("ZZ12", *SEASON, 1, "JFK 0900 -0500", "ORD 1045 -0600", days="1      ", rate="2"),
        ssim_leg("ZZ14", *SEASON, 1, "JFK 1000 -0500", "ORD 1145 -0600", service="F"),
        ssim_leg("ZZ40", "02MAR26", "02MAR26", 1, "JFK 2200 -0500", "LHR 1000 +0000", variation="01"),
        ssim_leg("ZZ40", "03MAR26", "03MAR26", 2, "LHR 1200 +0000", "DEL 0200 +0530", variation="12"),
    ]
    seats = "flight,date,status,free_Y\nZZ10,02MAR26,CNL,0\nZZ40,02MAR26,,7"
    bookings = "booking,flights,date,origin,destination\nA,ZZ40,02MAR26,JFK,DEL\nB,ZZ12,23MAR26,JFK,ORD"
    case = read(ssim=ssim_file(records), seats=seats, bookings=bookings).case
    assert {flight.id: (*times(flight), flight.status, flight.free[3]) for flight in case.flights} == {
        "ZZ10-02MAR": ("03-02T08:00", "03-02T09:45", "cancelled", 0),
        "ZZ10-04MAR": ("03-04T08:00", "03-04T09:45", "scheduled", 0),
        "ZZ10-23MAR": ("03-23T08:00", "03-23T09:45", "scheduled", 0),
        "ZZ12-23MAR": ("03-23T09:00", "03-23T10:45", "scheduled", 0),
        "ZZ40-02MAR": ("03-02T22:00", "03-03T10:00", "scheduled", 7),
        "ZZ40-03MAR": ("03-03T12:00", "03-04T02:00", "scheduled", 7),
    }
    assert case.bookings[0].flights == ("ZZ40-02MAR", "ZZ40-03MAR")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2LZZ", "2XZZ", "line 6: 'X' in columns 2 to 2 is not the time mode"),
        ("23FEB26", "30FEB26", "line 7: '30FEB26' is not a date"),
        ("1234567", "7654321", "line 7: '7654321' in columns 29 to 35 is not days of operation"),
        ("JFK0800", "JFK 0800", "line 7: the record is not in 200 fixed columns"),
    ],
)
def test_a_bad_ssim_record(read, old, new, message):
    text = ssim_file([ssim_leg("ZZ10", *SEASON, 1, *TO_CHICAGO)]).replace(old, new)
    with pytest.raises(CaseError, match=message) as raised:
        read(ssim=text, seats="flight,date,free_Y\nZZ10,02MAR26,1", bookings="booking,flights\nA,ZZ10-02MAR")
    assert len(raised.value.faults) == 1
