"""Each mistake gets one message that names its place and its cause."""

import pickle

import pytest

from scenarios.airline.files import limits
from scenarios.airline.files.faults import CaseError
from scenarios.airline.files.reader import read_case


@pytest.mark.parametrize(
    ("file", "line", "column", "value", "cause"),
    [
        ("bookings.csv", 3, "booking", "AAA111", "already the id on line 2"),
        ("bookings.csv", 3, "booking", "", "the cell is empty"),
        ("bookings.csv", 3, "booking", "B\x1b[2J", "control character"),
        ("bookings.csv", 3, "flights", "TM300", "no flight 'TM300'. Add the flight, or correct its id. The nearest is"),
        ("bookings.csv", 12, "flights", "TM20 TM10", "'TM10' is not scheduled to leave after 'TM20'"),
        ("bookings.csv", 12, "flights", "TM20 / TM10", "'TM10' is not scheduled to leave after 'TM20'"),
        *[
            ("bookings.csv", 12, "flights", text, "has a trip with no flights")
            for text in ("/", "/ TM10", "TM10 TM20/", "TM10 // TM20")
        ],
        ("bookings.csv", 3, "cabin", "Y J", "2 cabins for 1 flight"),
        ("bookings.csv", 3, "cabin", "K", "'K' is not a cabin"),
        ("bookings.csv", 12, "cabin", "FC", "'FC' is not a cabin"),
        ("bookings.csv", 3, "cabin", "/", "'/' is not a cabin"),
        ("bookings.csv", 3, "passengers", "0", "out of range"),
        ("bookings.csv", 3, "passengers", "1.5", "not a whole number"),
        ("bookings.csv", 3, "passengers", "9" * 5000, "out of range"),
        ("bookings.csv", 3, "max_delay_hours", "-1", "out of range"),
        ("bookings.csv", 3, "max_delay_hours", "NaN", "not a number"),
        ("bookings.csv", 3, "tier", "gold", "not a number"),
        *[
            ("bookings.csv", 3, "needs", code, f"'{code}' is not an SSR code, but looks like UMNR")
            for code in ("UNMR", "UMN", "UNRM", "UM", "UM10", "MINOR", "UMNRWCHR")
        ],
        *[
            ("bookings.csv", 3, "needs", code, f"'{code}' is not an SSR code, but looks like {meant}")
            for code, meant in (("STRC", "STCR"), ("OXGY", "OXYG"), ("UNNN", "UNN"), ("WCDB", "WCBD"))
        ],
        ("bookings.csv", 3, "needs", "WCHR UM10", "'UM10' is not an SSR code, but looks like UMNR"),
        ("bookings.csv", 3, "needs", "VGML wchx", "'WCHX' is not an SSR code, but looks like WCH"),
        ("bookings.csv", 3, "needs", "travels alone", "'TRAVELS' is not an SSR code"),
        ("bookings.csv", 3, "needs", "yes", "'YES' is not an SSR code"),
        ("bookings.csv", 3, "needs", "?", "is not an SSR code"),
        ("bookings.csv", 3, "needs", "#N/A", "a spreadsheet's error"),
        ("flights.csv", 8, "flight", "the red-eye", "holds a space"),
        ("flights.csv", 6, "flight", "", "the cell is empty"),
        ("flights.csv", 4, "flight", "TM20", "already the id on line 3"),
        ("flights.csv", 6, "status", "cancelld", "Did you mean cancelled?"),
        ("flights.csv", 8, "status", "Landed", "'Landed' says that the flight has left, but it departs after now"),
        ("flights.csv", 6, "destination", "ORD", "starts and ends at ORD"),
        ("flights.csv", 2, "destination", "Chicago O'Hare", "not an airport code"),
        ("flights.csv", 6, "arrival", "2026-01-15T14:00-07:00", "not after the departure"),
        ("flights.csv", 6, "arrival", "2027-01-15T16:40-07:00", "more than 72 hours"),
        ("flights.csv", 6, "delay_minutes", "1,234", "ambiguous"),
        ("flights.csv", 6, "free_Y", "1e30", "out of range"),
        ("crews.csv", 2, "airport", "KORD", "the case also calls ORD"),
        ("crews.csv", 2, "segments", "-1", "out of range"),
        ("gates.csv", 2, "free_until", "2026-01-15T01:00-06:00", "ends before it starts"),
        ("hotels.csv", 2, "airport", "ORDD", "Did you mean ORD?"),
        ("hotels.csv", 2, "rate", "1.234", "'1.234' is ambiguous"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_cell(folder, file, line, column, value, cause):
    folder.set(file, line, column, value)
    message = folder.only_fault()
    assert message.startswith(f"{file} line {line}, column {column}: ")
    assert cause in message


@pytest.mark.parametrize(
    ("file", "column", "title"),
    [
        *[("bookings.csv", "needs", title) for title in ("neds", "need", "SSR", "Special needs", "Needs (SSR)")],
        ("bookings.csv", "flights", "flihgts"),
        ("bookings.csv", "passengers", "pax"),
        ("bookings.csv", "passengers", "passenger"),
        ("bookings.csv", "deadline", "dedline"),
        ("flights.csv", "flight", "fligth"),
        ("flights.csv", "delay_minutes", "delay"),
        ("flights.csv", "free_Y", "seats"),
        ("crews.csv", "segments", "segments flown"),
    ],
)
def test_a_near_miss_of_a_column(folder, file, column, title):
    folder.set(file, 1, column, title)
    assert f"line 1, column {title}: {title!r} is not a known column, but looks like {column}" in folder.only_fault()


@pytest.mark.parametrize(
    ("file", "line", "column", "value", "cause"),
    [
        ("flights.csv", 17, "diverted_to", "", "the flight is diverted, but to no airport"),
        ("flights.csv", 17, "diverted_to", "Milwaukee, WI", "not an airport code"),
        ("flights.csv", 17, "diverted_to", "KLGA", "the case also calls LGA"),
        ("flights.csv", 3, "diverted_to", "MKE", "the flight ends at MKE, but its status is scheduled"),
        ("flights.csv", 6, "seat_cost", "399.50", "not a whole number"),
        ("flights.csv", 6, "seat_cost", "100001", "Use a number from 0 to 100,000"),
        ("bookings.csv", 2, "volunteer", "maybe", "Use true or false"),
        ("bookings.csv", 2, "flights", "TM800 TM801 / TM108", "the trip 'TM800 TM801' starts and ends at ORD"),
        ("airports.csv", 2, "airport", "ORDD", "Did you mean ORD?"),
        ("airports.csv", 2, "min_connection_minutes", "", "the cell is empty"),
        ("ground.csv", 2, "minutes", "0", "out of range"),
        ("ground.csv", 2, "to", "EWR", "the transfer starts and ends at EWR"),
        ("ground.csv", 2, "from", "KEWR", "the case also calls EWR"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_cell_of_desk_day(desk_day, file, line, column, value, cause):
    desk_day.set(file, line, column, value)
    message = desk_day.only_fault()
    assert message.startswith(f"{file} line {line}, column {column}: ")
    assert cause in message


@pytest.mark.parametrize(
    ("file", "title", "value", "column"),
    [
        ("bookings.csv", "redy", "", "ready"),
        ("bookings.csv", "ready time", "2026-01-15 16:00", "ready"),
        ("bookings.csv", "volunter", "", "volunteer"),
        ("bookings.csv", "Is volunteer", "Y", "volunteer"),
        ("flights.csv", "seat costs", "400", "seat_cost"),
        ("flights.csv", "Cost per seat", "400", "seat_cost"),
        ("flights.csv", "diverted", "MKE", "diverted_to"),
        ("crews.csv", "acclimatised", "no", "acclimated"),
        ("crews.csv", "acclimated to", "LAX", "clock_airport"),
    ],
)
def test_a_near_miss_of_a_rare_column(folder, file, title, value, column):
    folder.add_column(file, title, value)
    assert f"{title!r} is not a known column, but looks like {column}" in folder.only_fault()


def test_a_misspelt_diverted_to_is_not_also_missed_on_each_diverted_flight(desk_day):
    desk_day.set("flights.csv", 1, "diverted_to", "divertd_to")
    assert "looks like diverted_to" in desk_day.only_fault()


def test_a_diversion_that_only_the_users_column_marks(sample):
    message = sample("diverted-ignored").only_fault()
    assert message.startswith("flights.csv line 2, column DIVERTED: 'DIVERTED' marks the flight as diverted")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("bookings.csv", "needs", "Betreuung", "line 1, column Betreuung: 'Betreuung' holds SSR codes"),
        ("bookings.csv", "tier", "needs2", "line 1, column needs2: 'needs2' is not a known column"),
        ("bookings.csv", "tier", "NEEDS", "line 1, column needs: two columns have this name"),
        ("bookings.csv", "booking,", "pnr,", "line 1, column booking: the column is missing"),
        ("bookings.csv", "CCC333", '"CCC333', "line 4: a cell has an unmatched quotation mark"),
        ("bookings.csv", "CCC333,2,Y,TM30,WCHC,,,", "CCC333;2;Y;TM30", "line 4: 'CCC333;2;Y;TM30' is one cell"),
        ("bookings.csv", "booking,", "A1,1,Y,TM30,UMNR,,,\nbooking,", "line 1: this looks like a row of bookings"),
        ("flights.csv", "free_J", "free_C", "line 1, column free_C: 'free_C' is not a known column"),
        ("flights.csv", "cancelled,0,", "cancelled,0,0,", "line 6: '0' lies beyond the header's 10 columns"),
        ("hotels.csv", "hotel,airport,rooms,rate\n", "", ": no row near the top names the columns"),
        ("hotels.csv", "120\nLakeside Suites,ORD,10,", "$120\nB,ORD,10,€", "more than one currency"),
        ("case.toml", "now", "# now", ", key now: the key is missing"),
        ("case.toml", "now", "nwo", "line 2, key nwo: 'nwo' is not a known key. Did you mean now?"),
        ("case.toml", "-06:00", "", "line 2, key now: '2026-01-15 14:00:00' has no UTC offset"),
        ("case.toml", "T14:00:00-06:00", "", "line 2, key now: '2026-01-15' is not a date with a time"),
        ("case.toml", "max_legs", "max_leg", "line 6, key max_leg: 'max_leg' is not a known key. Did you mean"),
        ("case.toml", "max_legs = 2", "max_legs = true", "line 6, key max_legs: 'True' is not a number"),
        ("case.toml", "max_legs = 2", "max_legs = 0", "line 6, key max_legs: '0' is out of range"),
        ("case.toml", "max_legs = 2", "eu_carrier = 3", "line 6, key eu_carrier: '3' is not a known value"),
        ("case.toml", "max_legs = 2", "stopover_hours = 0.01", "key stopover_hours: '0.01' is less than a minute"),
        ("case.toml", "max_legs = 2", "long_delay_minutes = 0", "key long_delay_minutes: '0' is out of range"),
        ("case.toml", "max_legs = 2", "boarding_minutes = 1441", "key boarding_minutes: '1441' is out of range"),
        ("case.toml", "max_legs = 2", "notice_hours = -1", "key notice_hours: '-1' is out of range"),
        ("case.toml", "= 600", "= 9.000", "line 7, key hotel_budget: '9.000' is ambiguous"),
        ("case.toml", "= 600", "= 600,50", "line 7: 'hotel_budget = 600,50' is not TOML"),
        ("case.toml", '"us"', '"eu216"', "key rules: 'eu216' is neither a built-in rulebook nor a file. Did you mean"),
    ],
)
def test_a_bad_edit(folder, file, old, new, message):
    folder.replace(file, old, new)
    assert folder.only_fault().startswith(file)
    assert message in folder.only_fault()


@pytest.mark.parametrize("row", ["B,TM30,Passenger 2,UMNR", "B,TM30,Passenger 2,555,,UMNR,"])
def test_a_slipped_cell_does_not_cost_a_protection(folder, row):
    folder.write("bookings.csv", f"booking,flights,name,phone,needs,notes\nA,TM30,Passenger 1,555,,\n{row}\n")
    assert "the row has a cell too many or too few, which puts 'UMNR' in this column" in folder.only_fault()


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("crews.csv", "crew.csv"),
        ("hotels.csv", "hotles.csv"),
        ("hotels.csv", "hotels (1).csv"),
        ("gates.csv", "gates.numbers"),
        ("flights.csv", "flights.csv.txt"),
        ("case.toml", "case.toml.txt"),
    ],
)
def test_a_near_miss_of_a_file_name(folder, file, name):
    (folder.path / file).rename(folder.path / name)
    assert folder.only_fault().startswith(f"{name}: the name is close to {file}, which is missing")


def test_missing_empty_doubled_and_unreadable_files(folder):
    (folder.path / "flights.csv").unlink()
    folder.write("crews.csv", "")
    folder.write("gates.xlsx", "")
    (folder.path / "hotels.csv").rename(folder.path / "hotels.xlsx")
    folder.to_workbook("bookings.csv", sheets=["Monday", "Tuesday"])
    assert [(fault.file, fault.cause.split(" (")[0]) for fault in folder.error().faults] == [
        ("bookings.xlsx", "the sheets 'Monday' and 'Tuesday' both hold bookings"),
        ("crews.csv", "the file is empty"),
        ("flights.csv", "the file is missing"),
        ("gates.csv", "gates.xlsx is in the folder too, and either could be meant"),
        ("hotels.xlsx", "the file cannot be opened as a workbook"),
    ]


@pytest.mark.parametrize(
    ("path", "cause"), [("nowhere", "cannot be read"), ("case.toml", "this is a file"), ("../empty", "holds no case")]
)
def test_not_a_case_folder(folder, path, cause):
    (folder.path.parent / "empty").mkdir()
    with pytest.raises(CaseError, match=cause):
        read_case(folder.path / path)


def test_no_flights_is_one_fault(folder):
    folder.write_rows("flights.csv", folder.rows("flights.csv")[:1])
    assert "the flights file has no rows" in folder.only_fault()


def test_all_the_faults_come_at_once_one_a_line(folder):
    folder.replace("case.toml", "max_legs", "legs")
    folder.set("flights.csv", 3, "stops", "two\nor three")
    folder.set("bookings.csv", 3, "needs", "UNMR")
    folder.set("bookings.csv", 3, "flights", "XX1")
    folder.set("hotels.csv", 3, "rooms", "-1")
    error = folder.error()
    assert [line.split(":")[0] for line in str(error).splitlines()] == [
        "bookings.csv line 3, column flights",
        "bookings.csv line 3, column needs",
        "case.toml line 6, key legs",
        "flights.csv line 3, column stops",
        "hotels.csv line 3, column rooms",
    ]
    assert pickle.loads(pickle.dumps(error)).faults == error.faults


def test_lines_count_titles_empty_rows_and_breaks_inside_cells(folder):
    folder.write("bookings.csv", 'Title\n\nbooking,flights,notes\nA,TM30,"one\ntwo"\n\nB,XX1,\n')
    assert folder.only_fault().startswith("bookings.csv line 7, column flights")


def test_a_workbooks_error_cell_is_a_fault_on_its_row(folder):
    folder.set("bookings.csv", 3, "needs", "#N/A")
    folder.to_workbook("bookings.csv")
    assert folder.only_fault().startswith("bookings.xlsx line 4, column needs: '#N/A' is a spreadsheet's error")


def test_thousands_of_faults_hide_no_other(folder):
    rows = [f"B{number},XX1" for number in range(5000)]
    folder.write("bookings.csv", "\n".join(["booking,flights", *rows, "C,YY2"]))
    folder.set("hotels.csv", 3, "rooms", "-1")
    error = folder.error()
    lines = str(error).splitlines()
    assert (len(error.faults), len(lines)) == (5002, 6)
    assert "'YY2'" in lines[3]
    assert lines[4].startswith("hotels.csv line 3")
    assert lines[5] == "bookings.csv, column flights: 4,997 more not shown."


def test_a_column_that_is_wrong_throughout_is_not_checked_to_the_end(folder):
    folder.write("bookings.csv", "booking,flights\n" + "".join(f"B{n},XX{n}\n" for n in range(3000)))
    error = folder.error()
    assert len(error.faults) == limits.BAD_VALUES + 1
    assert "checking stopped" in str(error)


def test_sizes_past_the_limits(folder):
    with (folder.path / "gates.csv").open("ab") as file:
        file.truncate(limits.TABLE_BYTES + 1)
    folder.write("crews.csv", "\n" * (limits.LINES + 1))
    folder.write("hotels.csv", "hotel,airport,rooms,rate\n" + "H,ORD,1,1\n" * (limits.RESOURCES + 1))
    folder.write("bookings.csv", "booking,flights,passengers\n" + "".join(f"{n},TM30,999\n" for n in range(10_011)))
    assert [fault.cause for fault in folder.error().faults] == [
        "the file has 10,000,989 passengers, and the limit is 10,000,000",
        "the file has 2,100,001 lines, and the limit is 2,100,000",
        "the file has 300,000,001 bytes, and the limit is 300,000,000",
        "the file has 100,001 hotels, and the limit is 100,000",
    ]
