"""notices.csv, its template, and that the files which only grow never change what they have said."""

import csv
import shutil

import pytest
from msgspec.structs import replace

from scenarios.airline.domain.case import Hotel
from scenarios.airline.files.reader import read_case
from scenarios.airline.rulebooks.rulebook import built_in
from society import BadInput
from tests.rendered import Rendered
from tests.scenarios.airline.cases import booking, case, changed, flight
from tests.shift import Shift
from tests.support import HUB_SMALL, ROOT, rows

GROWING = ("changes.csv", "segments.csv", "notices.csv")
HOSTILE = '=HYPERLINK("x"), {0} {booking} Zoë'


def messages(run):
    return {row["booking"]: row["message"] for row in run.rows("notices.csv")}


@pytest.fixture
def with_contacts(tmp_path):
    folder, table = shutil.copytree(HUB_SMALL, tmp_path / "case"), rows(HUB_SMALL / "bookings.csv")
    with (folder / "bookings.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [*table[0], "full name", "message"])
        writer.writeheader()
        writer.writerows(row | {"full name": HOSTILE, "message": "sms"} for row in table)
    return folder


def test_a_notice_gives_the_news_the_journey_in_local_times_the_room_and_what_is_owed():
    assert messages(Rendered(read_case(ROOT / "examples" / "desk-day").case))["ROUND1"] == (
        "Booking ROUND1: Flight TM100 is cancelled. "
        "Your journey, in local times: flight TM108 in economy, ORD 3 Mar 07:00 to LGA 3 Mar 10:10. "
        "We have booked you 1 room at Runway Lodge on the night of 2 Mar. "
        "If you choose not to travel, you can have a refund."
    )


def test_each_party_is_told_but_one_that_only_keeps_its_delayed_flights(tmp_path):
    shift = Shift(tmp_path, ROOT / "examples" / "desk-day")
    told = messages(shift)
    assert {booking for booking, _ in shift.plan} - told.keys() == {"LATE02"}
    assert "was diverted to MKE" in told["DIVERT"]
    assert "by ground, MKE" in told["DIVERT"]
    assert "We have no seat for you yet" in told["SECND1"]
    assert "is oversold" in told["OVER02"]


@pytest.mark.parametrize(
    ("is_extraordinary", "said", "unsaid"),
    [(False, "is owed EUR 250.", "may have"), (None, "may have further rights", "EUR"), (True, "meals", "EUR")],
)
def test_a_notice_promises_only_what_is_surely_owed(is_extraordinary, said, unsaid):
    europe = case(flight("F1", "20:00", 1), booking("ANY"), rulebook=built_in("eu261"))
    flights = tuple(replace(each, origin="FRA", destination="MUC") for each in europe.flights)
    terms = replace(europe.terms, extraordinary_circumstances=is_extraordinary)
    message = messages(Rendered(replace(europe, flights=flights, terms=terms)))["ANY"]
    assert said in message
    assert unsaid not in message


def test_rows_stay_as_they_were_written_and_replay_writes_the_same(tmp_path, tarmac):
    start = case(flight("F1", "33:00", 1), flight("F2", "36:00", 2), booking("ANY"), Hotel("Inn", "AAA", 2, 90_00))
    shift, later = Shift(tmp_path, start), changed(start, booking("NEW"), now="12:10", F1={"delay": 25})
    for snapshot in (later, later := changed(later, now="27:00", F1={"status": "cancelled"})):
        before = shift.result.files
        shift.update(snapshot)
        assert all(shift.result.files[name].startswith(before[name]) for name in GROWING)
    assert shift.cells("notices.csv", "amendment", "booking") == [("0", "ANY"), ("1", "NEW"), ("2", "ANY")]
    shift("override", "NEW", "F2", reason="A private matter", out=tmp_path / "out")
    tarmac("replay", tmp_path / "out", "--out", tmp_path / "again", "--case", shift.saved(later), "--allow-open")
    for name in GROWING:
        assert (tmp_path / "again" / name).read_bytes() == shift.result.files[name]


def test_a_template_names_the_users_columns_whose_text_stays_text(tmp_path, tarmac, with_contacts):
    template = tmp_path / "notice.txt"
    template.write_bytes("\ufeff{full name}: {{vol}} {origin} {flights}\r\nHôtel: {hotel}\r\nMerci".encode())
    tarmac("run", with_contacts, "--out", tmp_path / "out", "--engine", "inline", "--notice-template", template)
    told = {row["booking"]: row for row in rows(tmp_path / "out" / "notices.csv")}
    assert told["GGG777"]["message"] == f"'{HOSTILE}: {{vol}} ORD\nHôtel: Runway Lodge\nMerci"
    assert "Hôtel" not in told["AAA111"]["message"]
    assert (told["AAA111"]["full name"], told["AAA111"]["message (yours)"]) == (f"'{HOSTILE}", "sms")
    again = "replay", tmp_path / "out", "--out", tmp_path / "again", "--notice-template", template
    assert "your columns" in tarmac(*again, status=2).stderr
    tarmac(*again, "--case", with_contacts)
    assert (tmp_path / "again" / "notices.csv").read_bytes() == (tmp_path / "out" / "notices.csv").read_bytes()


def test_an_open_run_keeps_its_template_until_it_is_given_another(tmp_path):
    start, template = case(flight("F1", "14:00", 2), booking("A{0}")), tmp_path / "notice.txt"
    template.write_text("{booking} flies {flights}")
    shift = Shift(tmp_path, start, notice_template=template)
    template.write_text("{kind}")
    shift.update(changed(start, booking("NEW"), now="12:05"))
    assert messages(shift) == {"A{0}": "A{0} flies F1", "NEW": "NEW flies F1"}
    assert set(messages(shift.service.resume("day", notice_template=template)).values()) == {"rebooked"}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"Hello\n{jorney}", r"line 2: .* Did you mean \{journey\}"),
        (b"{booking.__class__}", "neither a field"),
        (b"{booking", "stands alone"),
        (b" \n", "must have 1 to"),
        ("{booking}".encode("utf-16"), "not UTF-8"),
        (None, "Cannot read"),
    ],
)
def test_a_bad_template_is_refused_before_anything_is_stored(tmp_path, content, complaint):
    if content:
        (tmp_path / "notice.txt").write_bytes(content)
    with pytest.raises(BadInput, match=complaint):
        Shift(tmp_path, HUB_SMALL, notice_template=tmp_path / "notice.txt")
    assert not (tmp_path / "home").exists()
