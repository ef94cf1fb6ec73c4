import json
import shutil

import pytest
from msgspec.structs import replace

from scenarios.airline.domain.case import Hotel
from scenarios.airline.rulebooks.rulebook import built_in
from tests.rendered import Rendered
from tests.scenarios.airline.cases import booking, case, crew, flight, gate
from tests.support import HUB_SMALL, ROOT, hub_small, rows


@pytest.fixture(scope="module")
def run():
    return Rendered(hub_small())


def by_booking(run):
    return {row["booking"]: row for row in run.rows("plan.csv")}


def test_a_row_tells_the_desk_what_to_say(run):
    row = by_booking(run)["MMM222"]
    assert list(row)[:4] == ["booking", "flights", "cabins", "hotel"]
    assert {name: row[name] for name in ("departure", "arrival", "delay_minutes", "overnight_at", "refund")} == {
        "departure": "2026-01-16T07:00-06:00",
        "arrival": "2026-01-16T09:40-08:00",
        "delay_minutes": "975",
        "overnight_at": "ORD",
        "refund": "yes",
    }
    assert row["entitlements"].endswith("it arrives 16 h 15 min late (14 CFR Part 260).")


def test_each_row_names_the_log_entry_that_decided_it(run):
    plan = by_booking(run)
    for reference, row in plan.items():
        entry = run.verified.entries[int(row["log_entry"])]
        assert entry.kind == ("ruling" if row["decided_by"] in ("ruling", "sweep") else "applied")
        assert row["status"] == "unseated" or run.pseudonyms[reference].encode() in bytes(entry.body)
    assert "medical_failed (Carrier policy)" in plan["AAA111"]["citation"]


def test_eu261_has_columns_of_its_own():
    case = hub_small()
    europe = {"ORD": "FRA", "DEN": "MAD", "SFO": "JFK", "BOS": "MUC", "MSP": "LYS"}
    flights = tuple(replace(f, origin=europe[f.origin], destination=europe[f.destination]) for f in case.flights)
    terms = replace(case.terms, extraordinary_circumstances=False)
    plan = by_booking(Rendered(replace(case, flights=flights, terms=terms, rulebook=built_in("eu261"))))
    columns = ("refund", "care", "compensation_eur", "may_halve", "downgrade_percent")
    assert [plan["AAA111"][name] for name in columns] == ["yes", "meals", "250", "yes", "0"]
    assert [plan["FFF666"][name] for name in columns] == ["yes", "meals", "250", "no", "30"]
    assert [plan["MMM222"][name] for name in columns] == ["yes", "meals and hotel", "600", "no", "0"]
    # It bought J for the flight that it missed, and now sits in Y.
    assert [plan["NNN333"][name] for name in columns] == ["no", "meals", "600", "no", "75"]


def test_a_higher_cabin_on_a_flight_already_flown_is_no_downgrade():
    case = hub_small()
    bookings = tuple(replace(each, cabins=("J", "Y")) if each.id == "NNN333" else each for each in case.bookings)
    flights = tuple(replace(f, arrives=f.arrives - 100) if f.id == "TM22" else f for f in case.flights)
    row = by_booking(Rendered(replace(case, bookings=bookings, flights=flights)))["NNN333"]
    assert (row["cabins"], row["delay_minutes"], row["refund"]) == ("Y", "155", "no")


def test_entitlements_go_by_the_first_booking_after_it_is_reticketed(tarmac, tmp_path):
    case, out = shutil.copytree(HUB_SMALL, tmp_path / "case"), tmp_path / "out"
    tarmac("run", case, "--out", out, "--engine", "inline", "--keep-open", "--run-id", "r")
    for name, old, new in [("bookings.csv", "FFF666,1,J,TM30", "FFF666,1,Y,TM34"), ("flights.csv", "0,0,6", "0,0,5")]:
        (case / name).write_text((case / name).read_text().replace(old, new))
    tarmac("update", "r", case)
    row = next(row for row in rows(out / "plan.csv") if row["booking"] == "FFF666")
    assert (row["status"], row["booked_flights"], row["refund"]) == ("ticketed", "TM30", "yes")
    assert "is fixed" in tarmac("explain", out, "FFF666", "--case", case).stdout
    assert "is a promise" in tarmac("explain", out, "EEE555", "--case", case).stdout
    assert "would have given it a seat" in tarmac("explain", out, "GGG777", "--case", case).stdout
    assert "Update by" in (out / "report.html").read_text()


def test_exceptions_put_protected_parties_first_and_say_what_to_do():
    case = hub_small()
    full = tuple(replace(each, free=(0, 0, 0, 0)) for each in case.flights)
    found = Rendered(replace(case, flights=full, hotels=())).rows("exceptions.csv")
    assert [(row["booking"], row["exception"]) for row in found[:3]] == [
        ("AAA111", "unseated"),
        ("BBB222", "unseated"),
        ("BBB222", "minor overnight"),
    ]
    assert found[0]["reason"] == "Has no seat from ORD to DEN. Its deadline is 15 Jan 19:00."
    assert (found[-1]["class"], found[-1]["exception"]) == ("general", "no room")
    assert all(row["action"] for row in found)


def test_the_users_columns_stay_text_and_go_only_where_a_desk_needs_them():
    cells = ("=HYPERLINK(1)", " +1 555 0100", 'Zoë "Z",\r\nSecond line', "")
    run = Rendered(hub_small(), ("name", "phone", "Status", "=x"), {"GGG777": cells})
    row = by_booking(run)["GGG777"]
    assert list(row.items())[-4:] == [
        ("name", "'=HYPERLINK(1)"),
        ("phone", "' +1 555 0100"),
        ("Status (yours)", cells[2]),
        ("'=x", ""),
    ]
    assert {name for name, content in run.files.items() if b"555 0100" in content} == {
        *("plan.csv", "rooms.csv", "exceptions.csv", "notices.csv", "report.html")
    }
    assert ("GGG777", "'=HYPERLINK(1)") in run.cells("exceptions.csv", "booking", "name")


def test_columns_of_the_first_release_keep_their_places(run):
    first = next(iter(rows(ROOT / "tests" / "fixtures" / "format-1" / "plan.csv")))
    assert list(run.rows("plan.csv")[0])[: len(first)] == list(first)
    in_the_eu = Rendered(case(booking("ANY"), rulebook=built_in("eu261"))).rows("plan.csv")[0]
    assert list(in_the_eu)[17:25] == [
        *("refund", "care", "compensation_eur", "may_halve", "downgrade_percent", "distance_km", "entitlements", "trip")
    ]


def test_departure_and_arrival_count_the_ground_transfers():
    run = Rendered(case(flight("F1", "15:00", 1, "BBB-CCC"), booking("ANY"), ground=["AAA-BBB", "CCC-DDD"]))
    assert run.cells("plan.csv", "flights", "ground", "departure", "arrival", "delay_minutes") == [
        ("F1", "AAA-BBB CCC-DDD", "2024-10-04T14:00+00:00", "2024-10-04T17:00+00:00", "180")
    ]


def test_each_night_has_its_own_room_or_its_own_exception_at_its_own_airport():
    flights = flight("F1", "38:00", 2, "AAA-BBB"), flight("F2", "56:00", 2, "BBB-DDD")
    run = Rendered(case(*flights, booking("ANY", 2), Hotel("Inn", "BBB", 1, 99_50)))
    assert run.cells("plan.csv", "hotel", "overnight_at") == [("Inn", "AAA BBB")]
    assert [tuple(row.values()) for row in run.rows("rooms.csv")] == [
        ("ANY", "1", "2024-10-05", "Inn", "1", "BBB", "99.50", "planned")
    ]
    columns = "exception", "airport", "night"
    assert run.cells("exceptions.csv", *columns) == [("no room", "AAA", "2024-10-04")]
    assert Rendered(case(*flights, booking("ANY", 2))).cells("exceptions.csv", *columns) == [
        ("no room", "AAA", "2024-10-04"),
        ("no room", "BBB", "2024-10-05"),
    ]


def test_a_minor_is_an_exception_for_each_night_that_it_waits():
    run = Rendered(case(flight("F1", "56:00", 1), booking("CHILD", is_minor=True), Hotel("Inn", "AAA", 9, 0)))
    assert run.cells("exceptions.csv", "exception", "night") == [
        ("minor overnight", f"2024-10-0{day}") for day in (4, 5)
    ]
    assert run.rows("rooms.csv") == []


def test_a_cabin_that_stays_oversold_is_an_exception_of_no_booking():
    others = flight("GONE", "11:00", -2), flight("OFF", "15:00", -2, status="cancelled")
    parts = flight("FULL", "14:00", -3), flight("F1", "16:00", 1), booking("ANY", flights="FULL")
    run = Rendered(case(*parts, *others), ("name",), {"ANY": ("Passenger 1",)})
    (row,) = run.rows("exceptions.csv")
    columns = "booking", "trip", "exception", "passengers", "airport", "name"
    assert [row[name] for name in columns] == ["", "", "oversold", "2", "AAA", ""]
    assert row["reason"].startswith("Cabin Y of FULL, which leaves AAA at 4 Oct 14:00, still lacks 2 seats.")
    assert json.loads(run.files["summary.json"])["exceptions"] == 1


@pytest.mark.parametrize(
    ("trouble", "flights", "fate"),
    [({"status": "cancelled"}, "", "gets no new journey"), ({"delay": 240}, "BACK", "keeps its flights")],
)
def test_a_trip_after_an_unseated_one_is_an_exception(trouble, flights, fate):
    home = flight("BACK", "20:00", route="DDD-AAA", **trouble), flight("HOME", "20:30", 1, "DDD-AAA")
    run = Rendered(case(*home, booking("ANY", flights="X BACK")))
    assert run.cells("plan.csv", "booking", "trip", "flights") == [("ANY", "1", ""), ("ANY", "2", flights)]
    (row,) = [row for row in run.rows("exceptions.csv") if row["exception"] == "earlier trip"]
    assert (row["booking"], row["trip"], row["airport"]) == ("ANY", "2", "DDD")
    assert row["reason"].startswith(f"Trip 1 of this booking is unseated. Trip 2 {fate}")


def test_an_unseated_trip_whose_return_is_untouched_is_an_exception_too():
    run = Rendered(case(flight("BACK", "20:00", route="DDD-AAA"), booking("ANY", flights="X BACK")))
    assert run.cells("exceptions.csv", "trip", "exception")[:2] == [("1", "unseated"), ("1", "earlier trip")]
    assert "Trip 2 keeps its flights" in run.rows("exceptions.csv")[1]["reason"]


@pytest.mark.parametrize(("onward", "reasons"), [("18:00", []), ("18:01", ["a booked stay of 4 h 1 min at BBB."])])
def test_skipping_a_long_booked_stay_is_an_exception(onward, reasons):
    booked = flight("OUT", "13:00", route="AAA-BBB", status="cancelled"), flight("ON", onward, route="BBB-DDD")
    run = Rendered(case(*booked, flight("F1", "15:00", 1), booking("ANY", flights="OUT ON")))
    assert run.cells("exceptions.csv", "exception", "reason") == [
        ("skipped stay", f"Its new journey leaves out {reason}") for reason in reasons
    ]


def test_a_late_party_that_keeps_its_flights_and_misses_its_deadline_is_an_exception():
    run = Rendered(case(flight("SLOW", "13:00", delay=90), booking("ANY", flights="SLOW", deadline="15:00")))
    assert run.cells("plan.csv", "cause", "keeps_flights") == [("late", "yes")]
    assert run.cells("exceptions.csv", "reason") == [("Reaches DDD 30 min after its deadline of 4 Oct 15:00.",)]


def test_an_extra_says_which_clock_its_crews_duty_went_by():
    # 12:00 here is 04:00 on its own clock, which allows ten hours, and half an hour less if it is not acclimated.
    visitors = replace(crew("C1"), offset=-8 * 60, clock_airport="LAX", is_acclimated=False)
    run = Rendered(case(flight("E1", "14:00", 1, status="extra"), visitors, gate("G1"), booking("ANY")))
    assert [tuple(row.values()) for row in run.rows("extras.csv")] == [
        ("E1", "C1", "G1", "LAX", "no", "2024-10-04T04:00-08:00", "2024-10-04T13:30-08:00", "planned")
    ]
