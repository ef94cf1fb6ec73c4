# ruff: noqa: F811
"""The report's long lists and its search, as a duty manager and an auditor use them."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from playwright.sync_api import expect

from scenarios.airline.domain.case import Hotel
from scenarios.airline.domain.clock import local_time
from scenarios.airline.files.reader import read_case
from scenarios.airline.results.plan import plan_of
from society.errors import BadInput
from tarmac.airline.report.sides import before_each_ruling
from tests.browser import browser, cells, page, show  # noqa: F401
from tests.name_searches import NAMES, SEARCHES
from tests.rendered import Rendered
from tests.scenarios.airline.cases import booking, case, changed, flight, random_case_with_hotels
from tests.shift import Shift, with_segments
from tests.support import ROOT

DESK_DAY = ROOT / "examples" / "desk-day"


@pytest.fixture(scope="module")
def crowd():
    """Far more exceptions than a page or a print holds."""
    flights = flight("TM2", "14:00", 3), flight("TM20", "15:00", 5), flight("Y", "13:00", 0, "BBB-DDD", "cancelled")
    here = (booking(f"A{n:03}", is_assisted=n % 50 == 49) for n in range(200))
    there = (booking(f"B{n:03}", 2, "Y", is_minor=n % 40 == 0) for n in range(120))
    run = Rendered(case(*flights, *here, *there), ("name",), {key: (name,) for key, name in NAMES.items()})
    return Outputs(run.files)


class Outputs:
    def __init__(self, files):
        self.files = files

    def rows(self, name):
        return list(csv.DictReader(io.StringIO(self.files[name].decode("utf-8-sig"), newline="")))


def saved(report):
    with report.expect_download() as download:
        report.get_by_role("button", name="Save as CSV").click()
    return Outputs({"saved": download.value.path().read_bytes()})


@pytest.mark.slow
def test_every_exception_is_within_reach_by_filters_with_true_counts_and_can_be_saved(crowd, show):
    report, rows = show(crowd), crowd.rows("exceptions.csv")
    section = report.locator("#exceptions")
    assert saved(report).files["saved"] == crowd.files["exceptions.csv"]
    section.get_by_label("Page").fill("999")
    section.get_by_label("Page").press("Enter")
    expect(section.locator(".extent")).to_contain_text(f"to {len(rows)} of {len(rows)} exceptions")
    expect(section.locator("[data-find]").last).to_have_text(rows[-1]["booking"])

    for label, column, value in [
        ("Airport", "airport", "BBB"),
        ("Kind", "exception", "unseated"),
        ("Class", "class", "minor"),
    ]:
        counts = {f"{each} ({n})" for each, n in Counter(row[column] for row in rows).items()}
        assert set(section.get_by_label(label).locator("option").all_inner_texts()) == {"All", *counts}
        section.get_by_label(label).select_option(value)
        rows = [row for row in rows if row[column] == value]
        assert saved(report).rows("saved") == rows
    expect(section.locator("[data-find]")).to_have_text([row["booking"] for row in rows])

    report.reload()
    section.get_by_label("Flight").select_option("X")
    assert saved(report).rows("saved") == [row for row in crowd.rows("exceptions.csv") if row["booking"] < "B"]


def test_search_knows_a_name_however_it_is_typed(crowd, show):
    report = show(crowd)
    for reference, typed in SEARCHES.items():
        for text in typed:
            report.fill("#query", text)
            assert report.locator("article h3 a").all_inner_texts() == [reference], text
            assert report.inner_text("#found") == "1 trip, 1 passenger."
    for text, reference in [("smithe", "A004"), ("山田", "A005")]:
        report.fill("#query", text)
        expect(report.locator("article h3 a")).to_have_text([reference])
        expect(report.locator("#found")).to_contain_text("as whole words. Shown instead: 1")
    report.fill("#query", "Nobody")
    expect(report.locator("#found")).to_contain_text("Check the spelling")


def test_search_counts_whole_words_and_facts_and_not_remarks(crowd, show):
    report, plan = show(crowd), crowd.rows("plan.csv")
    roomless = {row["booking"] for row in crowd.rows("exceptions.csv") if row["exception"] == "no room"}
    for text, is_meant in [
        ("TM2", lambda row: row["flights"] == "TM2"),
        ("tm20", lambda row: row["flights"] == "TM20"),
        ("no room", lambda row: row["booking"] in roomless),
        ("BBB no room", lambda row: row["booking"] in roomless and row["origin"] == "BBB"),
        ("minor", lambda row: row["class"] == "minor"),
    ]:
        meant = [int(row["passengers"]) for row in plan if is_meant(row)]
        report.fill("#query", text)
        assert report.inner_text("#found").startswith(f"{len(meant)} trips, {sum(meant)} passengers."), text
    report.fill("#query", "tm2")
    expect(report.locator("#found")).to_contain_text("Also shown: 1 with these words")


@pytest.mark.slow
def test_a_print_has_a_whole_list_or_says_what_it_leaves_out(crowd, show):
    report, total = show(crowd), len(crowd.rows("exceptions.csv"))
    report.fill("#query", "bbb")
    report.locator("#exceptions").get_by_label("Class").select_option("general")
    general = sum(row["class"] == "general" for row in crowd.rows("exceptions.csv"))
    report.emulate_media(media="print")
    report.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert 500 < general < total
    assert (report.locator("article").count(), report.locator("#exceptions tbody tr").count()) == (120, 500)
    assert report.inner_text("#found").startswith("Search for “bbb”: 120 trips")
    said = f"1 to 500 of {general} exceptions · Class: general. The rest are not printed."
    assert report.inner_text("#exceptions .extent") == said
    report.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(report.locator("article")).to_have_count(10)


@pytest.mark.slow
def test_it_lists_who_moved_and_why_also_to_another_room(tmp_path, show):
    hotels = Hotel("Inn", "AAA", 1, 100), Hotel("Lodge", "AAA", 1, 200)
    shift = Shift(
        tmp_path, case(flight("F1", "14:00", 1), flight("F2", "33:00", 2), *hotels, booking("-ONE"), booking("GONE", 9))
    )
    shift("flight", "F1", cancel=True, reason="No crew")
    had = shift.cells("rooms.csv", "hotel")[0][0]
    other = ({"Inn", "Lodge"} - {had}).pop()
    shift("booking", "-ONE", room=other)
    shift("flight", "F2", delay=5)
    report = show(shift("booking", "GONE", refund=True))
    rows = cells(report.locator("#changes tbody tr"))
    assert [row[0] for row in rows if len(row) > 1] == ["GONE", "-ONE", "-ONE"]
    assert "Nobody's journey or room changed" in rows[2][0]
    assert rows[4][2] == f"{had}, 4 Oct → {other}, 4 Oct"
    assert rows[5] == ["1. Update by desk: No crew F1 is cancelled."]
    assert (rows[6][1], rows[6][3].partition(" log")[0]) == ("F1 in Y → F2 in Y", "F1 was cancelled")
    for typed, text in [("gone", "refunded"), ("f1", "F1 was cancelled")]:
        report.fill("#query", typed)
        expect(report.locator("article")).to_contain_text(text)


@pytest.mark.slow
def test_the_flights_stay_right_once_parties_are_ticketed_or_flown(tmp_path, show):
    start = case(flight("F1", "14:00", 2), flight("F2", "18:00", 5), booking("TWO", 2, tier=2), booking("ONE"))
    shift = Shift(tmp_path, start)

    def table():
        return [(row[0], *row[3:5]) for row in cells(show(shift.result).locator("#flights tbody tr"))]

    assert table() == [("F1", "2", "0"), ("F2", "1", "4")]
    shift.update(with_segments(start, [row for row in shift.rows("segments.csv") if row["booking"] == "ONE"]))
    assert table() == [("F1", "2", "0"), ("F2", "1 1 ticketed", "4")]
    shift("flight", "F2", free={"Y": 3}, now="15:00")
    assert table() == [("F1 has left", "2", ""), ("F2", "1 1 ticketed", "3")]


@pytest.mark.slow
def test_while_a_ruling_waits_the_page_says_so_first_and_on_each_card(tmp_path, show):
    start = case(flight("F1", "14:00", 1), flight("F2", "18:00", 1), booking("ANY"))
    shift = Shift(tmp_path, start, require_approval=True)
    report = show(shift.update(changed(start, booking("HEART", is_medical=True, deadline="16:00"), now="12:05")))
    expect(report.locator("h1")).to_contain_text("Provisional plan")
    expect(report.locator("section:visible").first).to_contain_text("tell no passenger yet")
    sides = [(row[0], row[2][:2], row[3][:2]) for row in cells(report.locator("#waiting tbody tr"))]
    assert sides == [("HEART favoured", "F1", "F2"), ("ANY passed over", "F2", "F1")]
    expect(report.locator("#changes")).to_contain_text("not settled")
    report.locator("#waiting").get_by_role("link", name="ANY").click()
    expect(report.locator("article .badge").first).to_have_text("waiting for approval")


@pytest.mark.slow
def test_a_ruling_shows_everyone_with_the_losers_first_and_links_to_its_dispute_and_parties(tmp_path, show):
    start = case(flight("F1", "14:00", 12), *(booking(f"ANY{n:02}") for n in range(12)))
    shift = Shift(tmp_path, start)
    report = show(shift.update(changed(start, booking("HEART", 12, is_medical=True), now="12:05")))
    ruling = report.locator(".ruling", has_text="on HEART")
    sides = [[f"ANY{n:02}", "lost", "", "F1 in Y", "nothing"] for n in range(12)]
    found = cells(ruling.locator("tbody tr"))
    assert (sorted(found[:12]), found[12:]) == (sides, [["HEART", "won", "F1 in Y", "nothing", "F1 in Y"]])
    ruling.get_by_role("link", name="Round").click()
    expect(report.locator("li:target figure svg")).to_have_accessible_name(re.compile("HEART waits for"))
    ruling.get_by_role("link", name="ANY11").click()
    ruling.locator("summary").first.click()
    report.locator("article").get_by_role("link", name="log entry").click()
    expect(ruling.locator("table")).to_be_in_viewport()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_what_a_party_had_before_a_ruling_is_what_the_ledger_held(seed, tmp_path):
    random, shift = Random(seed), Shift(tmp_path, DESK_DAY if seed == 0 else random_case_with_hotels(seed))
    start = read_case(shift.first).case
    now = start.terms.now
    for _ in range(6):
        now += random.choice((0, 20, 300))
        with suppress(BadInput):
            said = random.choice([{"cancel": True}, {"delay": 200}, {"free": {"Y": 1}}])
            shift("flight", random.choice(start.flights).id, now=local_time(now, 0), **said)
        with suppress(BadInput):
            said = random.choice([{"decline": True}, {"refund": True}, {"needs": "MEDA"}])
            shift("booking", random.choice(start.bookings).id, **said)
        with shift.service.home.runner.inspect("day") as (_, procedure):
            plan = plan_of(procedure)
            everyone = {claim.subject for each in plan.state.record.applied for claim in each.allocation.grant}
            *_, (_, _, held, _) = before_each_ruling(plan, everyone | set(plan.held))
            real = {s: c.wants for s, c in plan.held.items() if not plan.holdings.is_fallback(c)}
            assert {s: c.wants for s, c in held.items() if not plan.holdings.is_fallback(c)} == real


@pytest.mark.slow
def test_a_phone_shows_every_cell_of_every_table_with_its_header(tmp_path, show):
    report = show(Shift(tmp_path, DESK_DAY)("flight", "TM104", cancel=True))
    report.set_viewport_size({"width": 360, "height": 700})
    out_of_sight = report.locator("tbody tr > *").evaluate_all(
        """cells => cells.filter(cell => {
          const box = cell.getBoundingClientRect();
          return cell.textContent.trim() && !(box.width > 0 && box.left >= 0 && box.right <= 360);
        }).map(cell => cell.outerHTML)"""
    )
    assert (out_of_sight, report.evaluate("document.documentElement.scrollWidth")) == ([], 360)
    label = report.locator("#hotels td").nth(2).evaluate("cell => getComputedStyle(cell, '::before').content")
    assert "Rate" in label
