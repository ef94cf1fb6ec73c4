# ruff: noqa: F811
"""Shifts at the desk's page, in a real browser."""

import csv
import io
import shutil

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from scenarios.airline.results.plan import plan_of
from society.scenario.verifier import verify_log
from tests.agent import Agent
from tests.browser import browser  # noqa: F401
from tests.desk import serving
from tests.shift import Shift
from tests.support import ROOT, hub_small

pytestmark = pytest.mark.slow
DESK_DAY = ROOT / "examples" / "desk-day"
HOSTILE = "</script><img/src=x/onerror=alert(1)>\"'&amp;%20#?+"


@pytest.fixture
def day(tmp_path):
    shift = Shift(tmp_path, DESK_DAY, require_approval=True)
    with serving(tmp_path / "home", "day") as desk:
        yield shift, desk


def logged(shift, desk):
    """Who sent each amendment and verdict, and why, by the log as a stranger verifies it."""
    lines = desk.http.get("log").content.splitlines(keepends=True)
    record = plan_of(verify_log(lines, shift.result.summary["key"], allow_open=True).procedure).state.record
    verdicts = [(each.by, each.reason, each.is_approved) for each in record.verdicts]
    return [(each.by, each.reason) for each in record.amendments], verdicts


def journeys(desk):
    return {each["booking"]: each["flights"] for each in desk.get("parties")["parties"]}


@pytest.mark.parametrize("hands", ["mouse", "keyboard", "phone"])
def test_two_agents_work_a_shift(hands, day, browser):
    shift, desk = day
    with Agent(browser, desk.link, "Ana", hands) as ana, Agent(browser, desk.link, "Ben", hands) as ben:
        assert "token" not in ana.page.url
        expect(ana.queue.locator("tbody th a")).to_have_text([row["booking"] for row in shift.rows("exceptions.csv")])

        # Ana takes the most urgent, and is half through a note when Ben cancels a flight.
        ana.press("Take ADULT1, unseated")
        ben.sees("taken by Ana")
        ana.press("Note ADULT1, unseated")
        ana.fill("Note", "Called twi")
        ben.follow("Flights")
        ben.press("Cancel TM104")
        expect(ben.dialog.locator("tbody tr").first).to_contain_text("PARTNR1 generalTM104 in Y → no seat")
        assert desk.get("summary")["amendments"] == 0
        ben.fill("Reason", "No crew")
        ben.finish("Cancel the flight")
        ana.sees("PARTNR", "#exceptions")
        ana.page.keyboard.type("ce")
        ana.finish("Add the note")
        ana.press("Done ADULT1, unseated")
        expect(ana.queue).not_to_contain_text("ADULT1")

        # Both go for the last seat. The second is refused, and sees why.
        ana.follow("PARTNR")
        ana.sees("We have no seat for you yet", "#party .notice")
        ana.sees("SHORT1 (1 general): XX900 → no seat", "#party")
        ana.press("Move to XX900")
        ana.fill("Reason", "Must fly tonight")
        ana.sees("SHORT1", "#dialog-rows")
        ben.open("PARTNR")
        ben.press("Handled elsewhere")
        ben.finish("Record it")
        ana.press("Move the party")
        ana.sees("Not done. Since you looked, Ben changed the plan for PARTNR", "#dialog")
        expect(ana.dialog.get_by_label("Reason")).to_have_value("Must fly tonight")
        ana.finish("Back")
        ana.sees("handled", "#party .trip")

        # A new need raises a ruling, which the other decides.
        ben.open("SECND1")
        ben.press("Needs")
        ben.fill("Codes", "MEDA")
        ben.press("Preview")
        ben.finish("Record the needs")
        ana.follow("Decide it")
        ruling = desk.get("rulings")["waiting"][0]["id"]
        ana.press(f"Approve ruling {ruling}")
        ana.fill("Reason", "Checked")
        ana.finish("Approve")
        ben.sees("TM604 in Y", "#party .history")
        ben.press("Accept")
        ben.finish("Accept")
        ben.sees("accepted", "#party .trip")
        ana.sees("Last change, by Ben: SECND1 accepted")

    amendments, verdicts = logged(shift, desk)
    assert (amendments, verdicts) == ([("Ben", "No crew"), *[("Ben", "")] * 3], [("Ana", "Checked", True)])
    assert [journeys(desk).get(each) for each in ("SHORT1", "PARTNR", "SECND1", "FIRST1")] == [
        "XX900",
        None,
        "TM604",
        "",
    ]
    (item,) = desk.get("work")["items"]
    assert (item["state"], item["by"], [note["text"] for note in item["notes"]]) == ("done", "Ana", ["Called twice"])


def test_every_other_action_can_be_taken_from_the_page(day, browser):
    shift, desk = day
    with Agent(browser, desk.link, "Ana") as ana:

        def take(button, confirm, news, **fields):
            ana.press(button, ana.dialog if ana.dialog.count() else ana.page.locator("main"))
            for label, text in fields.items():
                ana.fill(label, text)
            if fields.keys() - {"Reason"} or button == "Room":
                ana.press("Preview")
            ana.finish(confirm)
            ana.sees(news, "#toast")

        ana.follow("Flights")
        take("Delay TM106", "Delay the flight", "TM106 is 25 min late", minutes="25")
        ana.press("More TM108")
        take("Set its free seats", "Set the seats", "TM108", Unsold="30")
        take("Reinstate TM602", "Reinstate the flight", "TM602")
        ana.page.get_by_label("Flight number").fill("tm800")
        ana.press("More TM800")
        take("Divert it", "Divert the flight", "MKE", Airport="MKE")
        ana.follow("Changes")
        ana.press("Send changed rows")
        for content, answer in [(b"\xe9", "as UTF-8"), (b"flight,free_Y\nTM702,2\n", "TM702 is at 2 free")]:
            ana.dialog.get_by_label("Files").set_input_files({"name": "flights.csv", "mimeType": "", "buffer": content})
            ana.press("Preview")
            ana.sees(answer, "#dialog")
        ana.finish("Send the rows")
        ana.open("ELITE1")
        take("Decline", "Decline", "declined TM104")
        ana.open("LATER1")
        take("Room", "Give the room", "Runway Lodge")
        ana.open("OVER04")  # Nothing has disturbed it.
        take("Refund", "Refund", "refunded")
        ana.open("ROUND1")
        ana.press("Other flights", ana.page.get_by_role("region", name="Trip 1"))
        ana.fill("Flights", "TM803")
        ana.fill("Reason", "Wedding")
        ana.press("Preview")
        expect(ana.dialog.locator(".callout.bad")).to_contain_text("TM803")
        ana.fill("Flights", "TM106")
        ana.press("Preview")
        ana.finish("Move the party")
        ana.open("OVER01")
        take("Ready at", "Record it", "OVER01", **{"When it can": "16:00"})
        take("At another airport", "Record it", "MKE", Airport="MKE")
        take("Split", "Split", "split", Sizes="1, 1")
        ana.follow("OVER01/2", ana.page.locator("#party"))
        ana.sees("OVER01/2 1 passenger", "#party h2")
        ana.follow("Outcome")
        take("Close the run", "Close the run for good", "Done", Reason="All gone")
        ana.sees("The run is closed")
        ana.follow("Flights")
        expect(ana.page.locator("#flights tbody button")).to_have_count(0)
    assert [by for by, _ in logged(shift, desk)[0]] == ["Ana"] * 12
    assert (journeys(desk)["ROUND1"], desk.get("summary")["status"]) == ("TM106", "closed")


def test_a_command_shows_without_a_reload_and_takes_neither_focus_nor_filter(day, browser):
    shift, desk = day
    with Agent(browser, desk.link, "Ana", "keyboard") as ana:
        ana.queue.get_by_label("Kind").select_option("unseated")
        ana.press("Take SECND1, unseated")
        ana.sees("taken by Ana")
        shift("flight", "TM104", cancel=True)
        expect(ana.queue.locator("tbody th a")).to_have_text(["PARTNR", "ADULT1", "SECND1"])
        expect(ana.page.locator(":focus")).to_have_accessible_name("Release SECND1, unseated")
        ana.find("elite")
        shift("booking", "SECND1", needs="MEDA")
        ana.sees("A ruling waits for approval")
        ana.page.keyboard.type("1")
        ana.sees("1 trip, 1 passenger", "#found")

        # Behind a ruling that waits there is no preview, and a change takes its turn.
        ana.follow("Flights")
        ana.press("Cancel TM302")
        ana.finish("Cancel the flight")
        ana.sees("stored", "#toast")
        ana.follow("Queue")
        ana.press(f"Reject ruling {desk.get('rulings')['waiting'][0]['id']}")
        ana.finish("Reject")
        ana.sees("OVER01", "#exceptions")
        ana.page.reload()
        ana.sees("taken by Ana")
        with ana.page.expect_download() as download:
            ana.press("Save as CSV")
        rows = csv.DictReader(io.StringIO(download.value.path().read_text()))
        assert [(row["booking"], row["agent"]) for row in rows if row["state"] == "taken"] == [("SECND1", "Ana")]
    assert logged(shift, desk)[1] == [("Ana", "", False)]


def test_an_action_whose_answer_is_lost_is_applied_once_and_a_lost_server_is_plain(day, browser):
    _, desk = day
    with Agent(browser, desk.link, "Ana") as ana:
        ana.page.route("**/api/work", lambda route: (route.fetch(), route.abort()), times=1)
        ana.press("Note ADULT1, unseated")
        ana.fill("Note", "Only once")
        ana.press("Add the note")
        ana.sees("safe to send it again", "#dialog")
        ana.finish("Add the note")
        assert [note["text"] for note in desk.get("work")["items"][0]["notes"]] == ["Only once"]

        # The next row's button slides under the second half of a double click.
        ana.page.get_by_role("button", name="Done ADULT1, unseated").dblclick(delay=300)
        expect(ana.queue).not_to_contain_text("ADULT1")
        assert [item["state"] for item in desk.get("work")["items"]] == ["done"]

        ana.page.route("**/api/events*", lambda route: route.abort())
        ana.page.reload()
        ana.sees("What you see may be out of date")
        desk.post("actions/flight", flight="TM104", cancel=True)
        ana.page.unroute("**/api/events*")
        ana.sees("PARTNR", "#exceptions")
        expect(ana.page.locator("#banners")).to_be_empty()
        ana.sees("Live", "#presence")


def test_a_need_in_a_remark_leads_the_queue_and_is_confirmed_or_dismissed(tmp_path, browser):
    folder = shutil.copytree(DESK_DAY, tmp_path / "case")
    with (folder / "case.toml").open("a") as terms:
        terms.write('remarks = ["remark"]\n')
    (folder / "passengers.csv").write_text("booking,remark\nSECND1,CANNOT CLIMB STAIRS\nELITE1,wheelchair to gate\n")
    Shift(tmp_path, folder)
    with serving(tmp_path / "home", "day") as desk, Agent(browser, desk.link, "Ana") as ana:
        expect(ana.queue.locator("tbody tr").first.locator(".badge.bad")).to_have_text("remark")
        ana.sees('until WCHS is confirmed: "CANNOT CLIMB STAIRS"')
        for booking, answer, confirm in [
            ("SECND1", "Confirm the need", "Record the needs"),
            ("ELITE1", "Dismiss the remark", "Dismiss it"),
        ]:
            ana.open(booking)
            ana.press(answer)
            ana.press("Preview")
            ana.finish(confirm)
            expect(ana.page.get_by_role("button", name=answer)).to_be_hidden()
        assert [desk.get(f"parties/{each}")["needs"][:1] for each in ("SECND1", "ELITE1")] == [["assistance"], []]
        assert desk.get("exceptions", kind="remark")["total"] == 0


def test_a_users_text_stays_text(tmp_path, browser):
    case = hub_small()
    bookings = tuple(replace(each, id=HOSTILE) if each.id == "GGG777" else each for each in case.bookings)
    Shift(tmp_path, replace(case, terms=replace(case.terms, name=HOSTILE), bookings=bookings))
    with serving(tmp_path / "home", "day") as desk, Agent(browser, desk.link, "<b>Ana</b>") as ana:
        ana.follow(HOSTILE)
        ana.press(f"Note {HOSTILE}, unseated")
        ana.fill("Note", HOSTILE)
        ana.finish("Add the note")
        ana.press("Refund")
        ana.fill("Reason", "<img src=x>")
        ana.finish("Refund")
        ana.sees("Notes on exceptions that are settled".upper(), "#party")
        for view, text in [(None, HOSTILE), ("Changes", "by <b>Ana</b>: <img src=x>"), ("Rulings", "<img src=x>")]:
            view and ana.follow(view)
            ana.sees(text)
        assert (ana.page.locator("img").count(), ana.page.locator("script").count()) == (0, 1)
        assert HOSTILE in ana.page.title()
