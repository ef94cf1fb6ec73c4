# ruff: noqa: F811
import json
import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from scenarios.airline.files.reader import read_case
from scenarios.airline.generators import GENERATORS
from society.ledger.claims import Claim, Contest
from society.negotiation.deadlock import DeadlockDetector
from tarmac.airline.report.wait_for import wait_for_graph
from tests.browser import browser, page, show  # noqa: F401
from tests.rendered import Rendered
from tests.scenarios.airline.cases import booking, case, flight
from tests.scenarios.airline.models.scripts import diligent
from tests.standin import StandIn
from tests.support import HUB_SMALL, ROOT, Installation, hub_small

HOSTILE = "</script><!--<img/src=x/onerror=alert(1)>\"'&amp;"


@pytest.fixture(scope="module")
def run():
    return Rendered(hub_small(), ("name", "phone"), {"GGG777": ("Zoë Müller", "+1 555 0100")})


def test_it_leads_with_the_outcome_and_the_exceptions_and_asks_for_nothing_else(run, show):
    report, requests = show(run), []
    report.on("request", lambda request: requests.append(request.url))
    report.reload()
    assert requests == [report.url]
    expect(report.locator("#outcome b")).to_have_text(["28", "25", "3", "0", "3"])
    expect(report.locator("#kinds .badge")).to_have_text(["1 unseated", "1 no room"])
    expect(report.locator("#exceptions [data-find]")).to_have_text(["GGG777", "MMM222"])
    assert report.locator("section:visible").evaluate_all("all => all.map(each => each.id)") == [
        *("find", "exceptions", "flights", "classes", "causes", "hotels", "rounds", "rulings", "credibility", "bill")
    ]
    expect(report.locator("#flights tr", has_text="TM902")).to_contain_text("duty limit")
    expect(report.locator("#rounds figure svg").first).to_have_accessible_name(re.compile("AAA111 waits for"))
    for entry, ruling in run.answers.plan.state.record.rulings:
        for text in (entry.sig, *(rejection.citation for rejection in ruling.rejected)):
            expect(report.locator(f"#entry-{entry.seq}")).to_contain_text(text)


@pytest.mark.slow
def test_the_search_works_by_keyboard(run, show):
    report = show(run)
    cards = report.locator("article")
    for typed, bookings in [
        ("aaa111", ["AAA111"]),
        ("muller zoe", ["GGG777"]),
        ("tm22", ["LLL111", "NNN333"]),
        ("unseated den", ["GGG777"]),
        ("PPP444", []),
    ]:
        report.evaluate("document.activeElement.blur()")
        report.keyboard.press("/")
        report.keyboard.type(typed)
        report.keyboard.press("Enter")
        expect(cards).to_contain_text(bookings)
        expect(cards).to_have_count(len(bookings))
    expect(report.get_by_role("status")).to_contain_text("only bookings that were displaced")
    report.locator("#exceptions [data-find=GGG777]").press("Enter")
    for text in ("Zoë Müller", "Runway Lodge", "14 CFR Part 260", "Find seats on another airline"):
        expect(cards).to_contain_text(text)


def test_it_shows_trips_causes_transfers_and_nights(show):
    report = show(Rendered(read_case(ROOT / "examples" / "desk-day").case))

    def table(section):
        return [text.split() for text in report.locator(f"#{section} tbody tr").all_inner_texts()]

    assert table("causes") == [
        ["Cancelled", "13", "17", "15", "0", "2"],
        ["Diverted", "1", "3", "3", "0", "0"],
        ["Oversold", "2", "3", "3", "0", "0"],
        ["Late", "2", "3", "1", "2", "0"],
    ]
    assert [(*row[:3], row[-1]) for row in table("ground")] == [("MKE", "to", "ORD", "3"), ("EWR", "to", "LGA", "2")]
    assert [row[2:] for row in table("hotels")] == [
        ["2", "Mar", "ORD", "120.00", "2", "0", "240.00"],
        ["3", "Mar", "ORD", "120.00", "1", "1", "120.00"],
    ]
    assert "TM200" not in [row[0] for row in table("flights")]  # Nobody is rebooked on it.
    for typed, text in [("dayret", "DAYRET, trip 2"), ("mke", "By groundMKE 2 Mar 12:30 to ORD 2 Mar 14:10")]:
        report.fill("#query", typed)
        expect(report.locator("article")).to_contain_text(text)
    report.fill("#query", "ground")
    expect(report.locator("article h3")).to_contain_text(["DIVERT", "NEWARK"])


def test_each_trip_has_its_own_card_and_an_oversold_cabin_has_none(show):
    lost = flight("LOST", "20:00", route="DDD-AAA", status="cancelled")
    parts = flight("FULL", "14:00", -1), lost, booking("BOTH", flights="X LOST"), booking("ALONE", flights="LOST")
    report = show(Rendered(case(*parts)))
    expect(report.locator("#exceptions tbody tr").first).to_contain_text("No booking")
    report.fill("#query", "both")
    expect(report.locator("article h3")).to_contain_text(["BOTH, trip 1", "BOTH, trip 2"])
    report.fill("#query", "earlier trip")
    expect(report.locator("article h3")).to_contain_text(["BOTH, trip 2"])
    expect(report.locator("article")).to_have_count(1)


@pytest.mark.slow
def test_a_long_result_comes_a_few_at_a_time(show):
    report = show(Rendered(GENERATORS["storm-dfw"](0)))
    report.fill("#query", "dfw")
    expect(report.locator("article")).to_have_count(10)
    first = report.locator("article h3").all_inner_texts()
    report.locator("#find").get_by_role("button", name="Next page").click()
    expect(report.locator("#find .extent")).to_contain_text("11 to 20 of")
    assert set(first).isdisjoint(report.locator("article h3").all_inner_texts())


def test_it_fits_a_phone_and_prints_without_its_controls(run, show):
    report = show(run)
    report.set_viewport_size({"width": 360, "height": 700})
    report.fill("#query", "GGG")
    expect(report.locator("article")).to_have_count(1)
    assert report.evaluate("document.documentElement.scrollWidth") == 360
    report.fill("#query", "")
    report.emulate_media(media="print")
    expect(report.locator("#query")).to_be_hidden()
    expect(report.locator("#exceptions table")).to_be_visible()


def test_a_users_text_stays_text(show):
    case = hub_small()
    flight = HOSTILE + "F"
    case = replace(
        case,
        terms=replace(case.terms, name=HOSTILE),
        flights=tuple(replace(each, id=flight) if each.id == "TM901" else each for each in case.flights),
        bookings=tuple(replace(each, id=HOSTILE + each.id) for each in case.bookings),
        hotels=tuple(replace(each, id=HOSTILE + each.id) for each in case.hotels),
    )
    report = show(Rendered(case, (HOSTILE,), {HOSTILE + "GGG777": (HOSTILE,)}))
    report.locator("#exceptions [data-find]", has_text="GGG777").click()
    expect(report.locator("article dt").first).to_have_text(HOSTILE)
    expect(report.locator("article dd").first).to_have_text(HOSTILE)
    expect(report.locator("h1")).to_contain_text(HOSTILE)
    assert (report.locator("img").count(), report.locator("script").count()) == (0, 2)


@pytest.mark.parametrize("arm", ["solver", "no-mediator"])
def test_a_run_with_no_desks_or_no_rulings_has_a_report(arm):
    report = Rendered(hub_small(), arm=arm).files["report.html"].decode()
    assert ("A better plan may exist" in report) == (arm == "no-mediator")
    assert ("No desk took part" in report) == (arm == "solver")


@pytest.mark.slow
def test_a_run_with_a_model_shows_its_bill(tmp_path):
    with StandIn(diligent) as server:
        tarmac = Installation(tmp_path / "home", **server.environment)
        tarmac("run", HUB_SMALL, "--brain", "qwen", "--engine", "inline", "--out", tmp_path / "out")
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    bill = (tmp_path / "out" / "report.html").read_text().partition('id="bill"')[2].partition("</section>")[0]
    for text in (f"{summary['bill']['total']['cost']:.4f}", f"had {summary['model']['turns']} turns", "of your own"):
        assert text in bill


def test_a_day_on_which_nobody_is_displaced_has_a_report(show):
    expect(show(Rendered(replace(hub_small(), bookings=()))).locator("#exceptions")).to_contain_text("nobody needs")


def test_without_scripts_it_still_has_the_outcome_and_the_most_urgent(run, browser):
    with browser.new_context(java_script_enabled=False) as context:
        (report := context.new_page()).set_content(run.files["report.html"].decode())
        assert report.locator("#exceptions li b").all_inner_texts() == ["GGG777", "MMM222"]


def test_a_large_graph_shows_its_cycle_first():
    def waits(subject, other):
        return Contest(Claim("desk", "journey", subject, {}), against=(other,))

    contests = [*(waits(f"w{number}", f"h{number}") for number in range(50)), waits("a", "b"), waits("b", "a")]
    graph = wait_for_graph(contests, DeadlockDetector().find(contests), lambda subject: (subject, "", ""))
    assert [edge[2:] for edge in graph["edges"] if edge[1]] == [("a", "b"), ("b", "a")]
    assert (len(graph["nodes"]), graph["is_whole"]) == (10, False)
