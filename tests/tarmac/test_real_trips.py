"""Returns, delays, oversales and the like, through the command line."""

import json
import re

import pytest

from benchmarks.writer import write_case
from tests.scenarios.airline.cases import booking, case, flight
from tests.support import ROOT, Installation, rows
from tests.workers.harness import here

DESK_DAY = ROOT / "examples" / "desk-day"
MISREAD = ROOT / "tests" / "fixtures" / "misread"

# What the `shows` column says of each booking, as cells of plan.csv. None is for a booking that has no row.
SHOWS = {
    "ROUND1": {"trip": "1", "flights": "TM108", "booked_flights": "TM100"},
    "SHORT1": {"trip": "1", "status": "planned", "overnight_at": ""},
    "NEWARK": {"flights": "TM106", "ground": "EWR-LGA", "arrival": "2026-03-02T20:35-05:00"},
    "ELITE1": {"flights": "TM104"},
    "PARTNR": {"status": "planned", "overnight_at": ""},
    "DAYRET": {"trip": "2", "flights": "TM803", "origin": "DTW"},
    "LATE01": {"cause": "late", "flights": "TM202", "keeps_flights": "no"},
    "LATE02": {"cause": "late", "flights": "TM200", "keeps_flights": "yes", "delay_minutes": "300"},
    "OVER01": {"cause": "oversold", "flights": "TM302", "denied_boarding_percent": "0"},
    "OVER02": {"cause": "oversold", "flights": "TM300", "cabins": "J", "refund": "no"},
    "OVER03": None,
    "OVER04": None,
    "EARLY1": {"flights": "TM402", "early_minutes": "120", "delay_minutes": "0"},
    "LATER1": {"flights": "TM404", "hotel": "Runway Lodge"},
    "DIVERT": {"cause": "diverted", "status": "planned", "flights": "", "ground": "MKE-ORD", "refund": "yes"},
    "FIRST1": {"flights": "TM604"},
    "SECND1": {"status": "unseated"},
    "SECND2": {"flights": "TM604"},
    "CHILD1": {"flights": "TM702", "overnight_at": ""},
    "ADULT1": {"status": "unseated"},
}


def planned(tarmac, folder, out):
    assert here(tarmac, "run", folder, "--out", out, "--engine", "inline") == 0
    return rows(out / "plan.csv")


@pytest.fixture(scope="module")
def desk_day(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk-day")
    tarmac = Installation(folder / "home")
    tarmac("run", DESK_DAY, "--out", folder / "out", "--engine", "inline")
    return tarmac, folder / "out"


@pytest.fixture
def printed(capsys):
    def call(tarmac, *arguments):
        capsys.readouterr()
        assert here(tarmac, *arguments) == 0
        return capsys.readouterr().out

    return call


@pytest.mark.parametrize("reference", [row["booking"] for row in rows(DESK_DAY / "bookings.csv")])
def test_each_booking_of_desk_day_gets_what_it_shows(desk_day, reference):
    expected, found = SHOWS[reference], [row for row in rows(desk_day[1] / "plan.csv") if row["booking"] == reference]
    assert [{name: row[name] for name in expected or row} for row in found] == ([expected] if expected else [])


def test_desk_day_as_a_whole(desk_day):
    out = desk_day[1]
    flights = {row["booking"]: row["flights"] for row in rows(out / "plan.csv")}
    assert {flights["SHORT1"], flights["PARTNR"]} == {"TM104", "XX900"}
    assert "TM102" not in flights.values()
    assert [row["night"] for row in rows(out / "rooms.csv") if row["booking"] == "LATER1"] == ["2026-03-03"]
    unseated = [
        (row["booking"], row["airport"]) for row in rows(out / "exceptions.csv") if row["exception"] == "unseated"
    ]
    assert unseated == [("ADULT1", "ORD"), ("SECND1", "ORD")]
    summary = json.loads((out / "summary.json").read_text())
    assert list(summary.items())[:7] == [
        *((f"{category}_failed", 0) for category in ("medical", "minor", "assistance")),
        *(("vulnerable_stranded", 0), ("connection_failed", 0), ("unseated", 2), ("inconvenience", 49_185)),
    ]


def test_a_replay_of_desk_day_finds_every_trips_booking(desk_day, tmp_path):
    tarmac, out = desk_day
    assert here(tarmac, "replay", out, "--case", DESK_DAY, "--out", tmp_path) == 0
    for name in ("plan.csv", "rooms.csv", "exceptions.csv"):
        assert (tmp_path / name).read_bytes() == (out / name).read_bytes()


@pytest.mark.parametrize(
    ("arguments", "trip", "status"),
    [
        (["DAYRET"], 2, "planned"),
        (["DAYRET", "--trip", "1"], 1, "not displaced"),
        (["OVER03"], None, "not displaced"),
        (["DIVERT"], 1, "planned"),
        (["SECND1"], 1, "unseated"),
    ],
)
def test_explain_gives_one_object_for_one_trip(desk_day, printed, arguments, trip, status):
    tarmac, out = desk_day
    told = json.loads(printed(tarmac, "explain", out, *arguments, "--case", DESK_DAY, "--json"))
    assert (told["booking"], told["trip"], told["status"]) == (arguments[0], trip, status)
    assert list(told)[:7] == ["booking", "status", "outcome", "better", "unlisted", "remedies", "note"]


def test_explain_covers_every_displaced_trip_unless_one_is_picked(tarmac, tmp_path, printed):
    lost = flight("LOST", "20:00", route="DDD-AAA", status="cancelled")
    write_case(case(flight("F1", "14:00", 1), lost, booking("BOTH", flights="X LOST")), tmp_path / "case")
    planned(tarmac, tmp_path / "case", tmp_path / "out")
    explain = tarmac, "explain", tmp_path / "out", "BOTH", "--case", tmp_path / "case"
    headings = re.compile(r"^BOTH.*", re.MULTILINE)
    assert headings.findall(printed(*explain)) == ["BOTH, trip 1: planned", "BOTH, trip 2: unseated"]
    assert headings.findall(printed(*explain, "--trip", "2")) == ["BOTH, trip 2: unseated"]
    told = json.loads(printed(*explain, "--json"))
    assert [(each["trip"], each["status"]) for each in told["trips"]] == [(1, "planned"), (2, "unseated")]


def test_check_says_why_each_trip_is_displaced(tarmac, printed):
    found = json.loads(printed(tarmac, "check", DESK_DAY, "--json"))
    passengers = {cause: members["passengers"] for cause, members in found["causes"].items()}
    assert passengers == {"cancelled": 17, "misconnected": 0, "diverted": 3, "oversold": 3, "late": 3}
    assert {"booking": "DAYRET", "trip": 2} in found["causes"]["cancelled"]["trips"]
    assert (found["ground"][0], found["still_oversold"]) == ({"from": "EWR", "to": "LGA", "minutes": 90}, [])
    assert re.search(r"oversold +3: OVER01 and OVER02", printed(tarmac, "check", DESK_DAY))


def test_check_names_a_cabin_that_stays_oversold(tarmac, tmp_path, printed):
    write_case(case(flight("FULL", "14:00", -3), booking("ANY", flights="FULL")), tmp_path / "case")
    assert re.search(r"Still oversold +FULL in Y by 2\.", printed(tarmac, "check", tmp_path / "case"))


@pytest.mark.parametrize(
    ("folder", "columns", "expected"),
    [
        ("earlier-flight-not-offered", "flights early_minutes overnight_at", [("A1", "ZZ12", "15", "")]),
        ("one-offset-for-all-airports", "status", [("UM0001", "unseated")]),
        ("round-trip-outbound-cancelled", "trip flights delay_minutes", [("RTA001", "1", "ZZ103", "240")]),
        ("stopover-skipped", "trip flights destination delay_minutes", [("STP001", "1", "ZZ303", "GUA", "240")]),
        ("through-flight-short-stop", "", []),
    ],
)
def test_ordinary_bookings_are_read_as_their_owners_mean_them(tarmac, tmp_path, folder, columns, expected):
    plan = planned(tarmac, MISREAD / folder, tmp_path / "out")
    assert [tuple(row[name] for name in ("booking", *columns.split())) for row in plan] == expected


def test_a_stretcher_oxygen_and_a_powered_wheelchair_have_priority(tarmac, tmp_path):
    plan = planned(tarmac, MISREAD / "stretcher-oxygen-general", tmp_path / "out")
    assert [(row["booking"], row["class"], row["flights"]) for row in plan if row["class"] != "general"] == [
        ("MED001", "medical", "ZZ12"),
        ("MED002", "medical", "ZZ12"),
        ("WCH001", "assistance", "ZZ12"),
    ]
