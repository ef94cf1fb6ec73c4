"""Files as people save them give the same case as clean ones."""

import csv
import subprocess
import sys
from datetime import UTC, datetime
from importlib.resources import files

import openpyxl
import pytest

from scenarios.airline.domain.case import Booking, Crew, Flight, Gate, Hotel, Terms
from scenarios.airline.domain.displacement import displace
from scenarios.airline.files.reader import read_case


def utc(hour, minute=0, day=15):
    return int(datetime(2026, 1, day, hour, minute, tzinfo=UTC).timestamp()) // 60


def test_a_clean_case_reads_as_written(clean):
    assert clean.terms == Terms("hub-small", utc(20), 45, 24 * 60, 2, 60_000)
    assert clean.flights[0] == Flight("TM10", "BOS", "ORD", utc(17, 30), utc(20, 15), -300, -360, (0,) * 4, delay=60)
    assert clean.flights[2].free == (0, 2, 0, 1)
    assert clean.bookings[0] == Booking("AAA111", ("TM30",), ("Y",), is_medical=True, deadline=utc(2, day=16))
    assert clean.bookings[8] == Booking("JJJ999", ("TM30",), ("Y",), max_delay=180, tier=1)
    assert clean.bookings[10].cabins == ("J", "J")
    assert clean.bookings[12] == Booking("NNN333", ("TM10", "TM20"), ("Y", "J"), is_assisted=True)
    assert clean.crews[0] == Crew("C1", "ORD", utc(15), -360, 2)
    assert clean.gates[0] == Gate("B7", "ORD", utc(0, day=16), utc(5, day=16))
    assert clean.hotels[0] == Hotel("Runway Lodge", "ORD", 2, 12_000)


TEXT_FORMS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "spaces around cells": lambda text: text.replace(",", " , "),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "separator line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "titles": lambda text: "Flights, bookings, crew\nExported;2026-01-15\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n,,,\n  \n\n"),
    "trailing separators": lambda text: text.replace("\n", ",,\n"),
    "trailing cells left out": lambda text: "\n".join(line.rstrip(",") for line in text.splitlines()),
    "totals": lambda text: text + "Total,,12\n",
    "code fence": lambda text: f"```csv\n{text}```\n",
}


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_text_forms(folder, clean, form):
    for file in folder.tables:
        folder.write(file, TEXT_FORMS[form](folder.text(file)))
    assert folder.case() == clean


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Hôtel Œuvre €5", "Müller", "é"])
def test_encodings(folder, clean, encoding, name):
    folder.replace("hotels.csv", "Runway Lodge", name)
    for file in [*folder.tables, "case.toml"]:
        folder.write(file, folder.text(file), encoding)
    case = folder.case()
    assert (case.hotels[0].id, case.bookings, case.terms) == (name, clean.bookings, clean.terms)


def test_headers_in_another_case_order_and_spacing(folder, clean):
    for file in folder.tables:
        header, *rows = [row[::-1] for row in folder.rows(file)]
        header = [f" {title.replace('_', ' ').upper()}" for title in header]
        folder.write_rows(file, [header, *rows], quoting=csv.QUOTE_ALL)
    assert folder.case() == clean


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("bookings.csv", "TM10 TM20", "tm10  tm20"),
        ("bookings.csv", "TM10 TM20", "TM 10 - TM 20"),
        ("bookings.csv", "TM10 TM20", '"TM10,TM20"'),
        ("bookings.csv", "Y J", "economy/Business"),
        ("bookings.csv", "UMNR", "vgml; umnr 8"),
        ("bookings.csv", "UMNR", "\u200bUMNR\xa0"),
        ("bookings.csv", "VGML", "MAAS DEPA BLML VIP ZQXJ"),
        ("bookings.csv", "VGML", "{}"),
        *[("bookings.csv", "UMNR", text) for text in ("UNN", "UMNR UM10", "UMNR/UM10", "UM 8 UMNR", "UMNR (8)")],
        *[("bookings.csv", "WCHC", text) for text in ('"{WCHR,DEAF}"', "\"['WCHR', 'VGML']\"")],
        *[("bookings.csv", "Y J", text) for text in ("Y C", "Y/J", "EconomyClass BusinessClass", "Eco Business_Class")],
        *[("flights.csv", "cancelled", word) for word in ("CNL", "CXLD", "cnx")],
        *[("flights.csv", "scheduled", word) for word in ("Delayed", "On time", "BOARDING")],
        *[("flights.csv", "scheduled,60", f"{word},60") for word in ("Landed", "En route", "Departed")],
        ("bookings.csv", "VGML", "n/a"),
        ("bookings.csv", ",4,Y", ",4.0,"),
        ("flights.csv", "cancelled", "Canceled"),
        ("flights.csv", "scheduled", ""),
        ("flights.csv", "ORD", "ord"),
        ("flights.csv", "TM30", "TM 30"),
        ("bookings.csv", "TM30", "TM0030"),
        ("bookings.csv", ",flights", ",flight"),
        ("hotels.csv", ",120", ',"120,00 €"'),
        ("case.toml", "14:00:00-06:00", "14:00-06:00"),
        ("case.toml", "2026-01-15T14:00:00-06:00", '"15 Jan 2026 20:00 UTC"'),
        ("case.toml", "max_legs = 2", 'Max-Legs\xa0= "2"'),
        ("case.toml", '"us"', '"US"'),
    ],
)
def test_other_spellings(folder, clean, file, old, new):
    folder.replace(file, old, new)
    assert folder.case() == clean


@pytest.mark.parametrize(
    ("text", "hundredths"),
    [("99,5", 9950), ("1.234,50", 123_450), ("$1,234.50", 123_450), ("1 234", 123_400), ("1,234,000", 123_400_000)],
)
def test_money(folder, text, hundredths):
    folder.set("hotels.csv", 2, "rate", text)
    assert folder.case().hotels[0].rate == hundredths


@pytest.mark.parametrize(("text", "minutes"), [("2,5", 150), ("4.1", 246), ("1.125", 67), ("0.333333333333333", 20)])
def test_hours(folder, text, minutes):
    folder.set("bookings.csv", 2, "max_delay_hours", text)
    assert folder.case().bookings[0].max_delay == minutes


def test_workbooks(folder, clean):
    for file in folder.tables:
        folder.to_workbook(file)
    assert folder.case() == clean


def test_midnight_in_a_workbook_is_a_time(folder):
    folder.set("gates.csv", 2, "free_until", "2026-01-16T00:00-06:00")
    folder.to_workbook("gates.csv", sheets=["Old", "Gates"])
    assert folder.case().gates[0].free_until == utc(6, day=16)


def test_a_merged_cell_counts_in_each_of_its_rows(folder):
    folder.to_workbook("bookings.csv")
    workbook = openpyxl.load_workbook(folder.path / "bookings.xlsx")
    workbook["Sheet1"].merge_cells("E4:E5")
    workbook.save(folder.path / "bookings.xlsx")
    assert [booking.is_minor for booking in folder.case().bookings[:4]] == [False, True, True, False]


def test_file_names_in_another_case_among_other_files(folder, clean):
    (folder.path / "crews.csv").rename(folder.path / "Crews.CSV")
    for name in ("~$bookings.xlsx", "plan.csv", "bookings old.csv", "README.md"):
        folder.write(name, "anything")
    assert folder.case() == clean


def test_the_users_columns_come_back_unchanged_and_decide_nothing(folder, clean):
    titles = ("Name ", "phone", "notes", "seat", "passenger", "e-mail", "date")
    text = ' =1+1, "UMNR"\r\n<b>Тина</b> '
    for title in titles:
        folder.add_column("bookings.csv", title, text)
    read = folder.read()
    assert (read.case, read.columns) == (clean, titles)
    assert read.notes == {booking.id: (text,) * len(titles) for booking in clean.bookings}


@pytest.mark.parametrize(
    ("file", "title", "value"),
    [
        ("bookings.csv", "ready_at_gate", "2026-01-15 16:00"),
        ("bookings.csv", "read", "yes"),
        ("bookings.csv", "voluntary", "yes"),
        ("flights.csv", "diverted", "0"),
        ("flights.csv", "diverted_at", ""),
        ("flights.csv", "seat_count", "180"),
        ("flights.csv", "meal_cost", "12"),
        ("crews.csv", "clock", "09:00"),
    ],
)
def test_a_column_that_is_only_like_a_rare_one_is_the_users(folder, clean, file, title, value):
    folder.add_column(file, title, value)
    assert folder.case() == clean


def test_a_name_that_holds_a_code_is_no_stray_need(folder):
    folder.write("bookings.csv", "booking,flights,remark\nA,TM30,RUNNING\nB,TM30,VGML\n")
    assert folder.read().notes == {"A": ("RUNNING",), "B": ("VGML",)}


@pytest.mark.parametrize(
    ("codes", "flags"),
    [
        ("MEDA STCR OXYG", (True, False, False)),
        ("UMNR UNN", (False, True, False)),
        ("WCHR WCHS WCHC WCMP WCBD WCBW WCLB WCOB BLND DEAF DPNA SVAN POXY PPOC", (False, False, True)),
        (
            "ACKI ADPI ADTK AOXY ASVC AUTK AVIH BIKE BSCT BULK CBBG CHLD CHML CKIN CLID COUR CRUZ CTCE CTCM CTCR DEPA "
            "DEPU DIPL DOCA DOCO DOCS EPAY ESAN ETLP EXST FOID FQTR FQTS FQTU FQTV FRAG FRAV GPST GRPF GRPK GRPS INAD "
            "INFT LANG LEGB LEGL LEGR MAAS MCOA MEQT NRPS NRSA NSSA NSST NSSW OTHS PCTC PETC PSPT RLOC RQST SEAT SEMN "
            "SLPR SMSA SPEQ SPML STPC TKNE TKTL TWOV WEAP XBAG",
            (False, False, False),
        ),
    ],
    ids=["medical", "minor", "assistance", "no priority"],
)
def test_each_code_gives_its_class(folder, codes, flags):
    folder.write("bookings.csv", "booking,flights,needs\n" + "".join(f"{c},TM30,{c}\n" for c in codes.split()))
    found = {each.id: (each.is_medical, each.is_minor, each.is_assisted) for each in folder.case().bookings}
    assert found == dict.fromkeys(codes.split(), flags)


def test_the_words_of_the_trade(sample):
    folder = sample("trade-words")
    assert "line 2, column tier: 'GOLD' is not a number" in folder.only_fault()
    folder.replace("bookings.csv", "GOLD", "2")
    case = folder.case()
    assert [flight.status for flight in case.flights] == ["cancelled", "scheduled", "scheduled"]
    assert [(booking.cabins, booking.is_assisted) for booking in case.bookings] == [(("J",), False), (("Y",), True)]


@pytest.mark.parametrize(
    ("words", "answer"), [("true TRUE yes Y 1 1.0 x WAHR", True), ("false No n 0 0.0 FAUX", False)], ids=["yes", "no"]
)
def test_volunteers(folder, words, answer):
    folder.write("bookings.csv", "booking,flights,volunteer\n" + "".join(f"{w},TM30,{w}\n" for w in words.split()))
    assert {each.id: each.is_volunteer for each in folder.case().bookings} == dict.fromkeys(words.split(), answer)


@pytest.mark.parametrize("text", ["400", "400.00", "$400", "400 €"])
def test_seat_costs_are_in_whole_units(desk_day, text):
    desk_day.set("flights.csv", 6, "seat_cost", text)
    assert {flight.id: flight.seat_cost for flight in desk_day.case().flights if flight.seat_cost} == {"XX900": 400}


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_text_forms_of_desk_day(desk_day, form):
    clean = desk_day.case()
    for file in set(desk_day.tables) - {"bookings.csv"}:  # Its remarks hold semicolons.
        desk_day.write(file, TEXT_FORMS[form](desk_day.text(file)).replace("Total,,12", "Total,"))
    assert desk_day.case() == clean


def test_workbooks_of_desk_day(desk_day):
    clean = desk_day.case()
    for file in desk_day.tables:
        desk_day.to_workbook(file)
    assert desk_day.case() == clean


def test_the_least_that_a_case_needs(folder, clean):
    folder.write("case.toml", "now = 2026-01-15T14:00:00-06:00")
    folder.write("bookings.csv", "booking,flights\n")
    for file in folder.tables[2:]:
        (folder.path / file).unlink()
    case = folder.case()
    assert (case.terms, case.rulebook.name, case.bookings, case.hotels) == (Terms("case", utc(20)), "us", (), ())


def test_entitlement_settings(folder):
    folder.replace("case.toml", "max_legs", "eu_carrier = false\nextraordinary_circumstances = true\nmax_legs")
    terms = folder.case().terms
    assert (terms.eu_carrier, terms.extraordinary_circumstances) == (False, True)


def test_the_settings_for_trips(folder):
    folder.write(
        "case.toml",
        "now = 2026-01-15T14:00:00-06:00\nmax_connection_hours = 6.5\nboarding_minutes = 0\nmax_early_hours = 2\n"
        "notice_hours = 0.25\nlong_delay_minutes = 1\nstopover_hours = 12",
    )
    stated = {"max_connection": 390, "boarding": 0, "max_early": 120, "notice": 15, "long_delay": 1, "stopover": 720}
    assert folder.case().terms == Terms("case", utc(20), **stated)


@pytest.mark.parametrize("origin", ["MDW", "MIA"], ids=["another airport", "an open jaw"])
def test_booked_flights_need_not_join(folder, origin):
    folder.set("flights.csv", 3, "origin", origin)
    assert folder.case().bookings[10].flights == ("TM10", "TM20")


def test_the_starter_displaces_one_of_each_class():
    read = read_case(files("scenarios.airline.files") / "starter")
    parties = displace(read.case).parties
    assert ("REF007", 1) in parties
    categories = {party.trip.category for party in parties.values()}
    assert categories == {"medical", "minor", "assistance", "connection", "general"}
    assert read.notes["REF001"][read.columns.index("name")] == "Passenger 1"


def test_a_clean_case_loads_no_heavy_library(folder):
    script = (
        "import pathlib, sys; from scenarios.airline.files.reader import read_case;"
        "read_case(pathlib.Path(sys.argv[1]));"
        "print({'dateutil', 'haversine', 'python_calamine', 'rapidfuzz'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, folder.path], text=True).strip() == "set()"
