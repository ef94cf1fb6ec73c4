"""The API says what the files say, and only to those who have the token."""

import csv
import io
import json
from collections import Counter
from contextlib import ExitStack

import httpx2 as httpx
import pytest

from benchmarks.writer import write_case
from tarmac import RunService
from tarmac.web.desk.events import MOST_STREAMS
from tests.desk import serving
from tests.name_searches import NAMES, SEARCHES
from tests.scenarios.airline.cases import booking, case, flight
from tests.support import rows

ODD = "=A/B é"  # A reference that a spreadsheet would run, and that an address must quote.
CELLS = NAMES | {"A006": 'two\r\n1,"lines"', "FINE": "Finn Undisturbed"}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    flights = flight("TM2", "14:00", 3), flight("TM20", "15:00", 5), flight("Y", "13:00", 0, "BBB-DDD", "cancelled")
    here = (booking(f"A{n:03}", is_assisted=n % 10 == 9) for n in range(120))
    there = (booking(f"B{n:03}", 2, "Y", is_minor=n % 10 == 0) for n in range(30))
    others = booking(ODD), booking("FINE", 2, "TM2"), flight("FULL", "16:00", -2, "CCC-DDD")
    write_case(case(*flights, *here, *there, *others), folder / "case")
    named = [row | {"name": CELLS.get(row["booking"], "")} for row in rows(folder / "case" / "bookings.csv")]
    with (folder / "case" / "bookings.csv").open("w", newline="", encoding="utf-8") as file:
        (writer := csv.DictWriter(file, list(named[0]))).writeheader()
        writer.writerows(named)
    service = RunService(folder / "home", engine="inline")
    service.start(folder / "case", folder / "out", run_id="day", keep_open=True)
    service.flight("day", "TM20", cancel=True)
    service.flight("day", "TM20", reinstate=True)
    return folder / "out"


@pytest.fixture(scope="module")
def desk(out):
    with serving(out.parent / "home", "day") as desk:
        yield desk


def plain(cell):
    return "" if cell is None else str(cell).removeprefix("'")


def same(records, file_rows):
    flat = [record | record.get("columns", {}) for record in records]
    shared = [name for name in file_rows[0] if name in flat[0]]
    assert len(shared) > 4
    return [[plain(row[name]) for name in shared] for row in flat] == [
        [plain(row[n]) for n in shared] for row in file_rows
    ]


def test_the_summary_is_the_files(desk, out):
    assert desk.get("summary") == json.loads((out / "summary.json").read_text())
    answer = desk.http.get("report")
    assert (answer.content, answer.headers["Content-Encoding"]) == ((out / "report.html").read_bytes(), "gzip")
    assert desk.http.get("report", headers={"If-None-Match": answer.headers["ETag"]}).status_code == 304


def test_paging_reaches_every_exception_in_the_order_of_urgency(desk, out):
    listed = rows(out / "exceptions.csv")
    pages = [desk.get("exceptions", offset=offset) for offset in range(0, len(listed), 100)]
    assert len(pages) > 2 and {page["total"] for page in pages} == {len(listed)}
    assert same([row for page in pages for row in page["exceptions"]], listed)


def test_filters_have_true_counts_and_are_saved_as_csv(desk, out):
    listed, filters = rows(out / "exceptions.csv"), {}
    for name, column, value in [
        ("airport", "airport", "BBB"),
        ("kind", "exception", "unseated"),
        ("class", "class", "minor"),
    ]:
        filters[name], page = value, desk.get("exceptions", **filters | {name: value.lower()})
        assert page["counts"][name] == Counter(row[column] for row in listed)
        listed = [row for row in listed if row[column] == value]
        assert page["total"] == len(listed) > 0
        saved = csv.DictReader(io.StringIO(desk.get("exceptions.csv", **filters).removeprefix("\ufeff"), newline=""))
        assert list(saved) == [row | {"work_state": "open", "work_by": "", "work_notes": ""} for row in listed]
    assert {row["airport"] for row in desk.get("exceptions", flight="Y", limit=1000)["exceptions"]} == {"BBB"}
    assert [row["exception"] for row in desk.get("exceptions", flight="FULL")["exceptions"]] == ["oversold"]
    assert f"\r\n'{ODD}," in desk.get("exceptions.csv", booking=ODD)


def test_a_name_is_found_however_it_is_typed(desk):
    for reference, typed in (SEARCHES | {"FINE": ["finn"], ODD: [ODD]}).items():
        for text in typed:
            assert [row["booking"] for row in desk.get("parties", q=text)["parties"]] == [reference], text
    assert [desk.get("parties", q=text)["total"] for text in ("smithe", "A00", "!")] == [0, 0, 0]


def test_parties_are_the_plan_and_a_flight_also_finds_those_outside_it(desk, out):
    plan = rows(out / "plan.csv")
    assert same(desk.get("parties", limit=1000)["parties"], plan)
    aboard = {row["booking"]: "planned" for row in plan if row["flights"] == "TM2"} | {"FINE": "not in the plan"}
    assert {row["booking"]: row["status"] for row in desk.get("parties", flight="TM2")["parties"]} == aboard
    assert desk.get("parties", status="unseated", airport="BBB", **{"class": "minor"})["total"] == 3


def test_a_party_has_its_history_its_notice_and_its_exceptions(desk, out):
    ((moved, _),) = Counter(row["booking"] for row in rows(out / "changes.csv")).most_common(1)
    (trip,) = desk.get(f"parties/{moved.lower()}")["trips"]
    told = [row for row in rows(out / "notices.csv") if row["booking"] == moved][-1]
    assert trip["notice"] == {"amendment": 2, "kind": told["kind"], "message": told["message"]}
    assert [each["amendment"] for each in trip["history"]] == [0, 1, 2]
    (row,) = (row for row in rows(out / "plan.csv") if row["booking"] == moved)
    assert (trip["flights"], trip["entitlements"]["refund"]) == (row["flights"], row["refund"])
    odd = desk.get("parties/%3DA%2FB%20%C3%A9")
    assert (
        odd["trips"][0]["exceptions"] == [row["id"] for row in desk.get("exceptions", booking=ODD)["exceptions"]] != []
    )
    assert desk.get("parties/%3DA%2FB%20%C3%A9/options")["options"][0]["moves"]
    fine = desk.get("parties/FINE")
    assert (fine["passengers"], fine["columns"], fine["trips"][0]["status"]) == (
        2,
        {"name": CELLS["FINE"]},
        "not displaced",
    )
    assert "NOBODY" in desk.get("parties/NOBODY", 404)["error"]


@pytest.mark.parametrize("name", ["segments", "notices", "changes"])
def test_what_is_new_since_an_amendment(desk, out, name):
    listed = rows(out / f"{name}.csv")
    assert same(desk.get(name)[name], listed)
    for since in (0, 1):
        assert same(desk.get(name, since=since)[name], [row for row in listed if int(row["amendment"]) > since])
    assert [desk.get(name, since=2)[key] for key in ("amendment", name)] == [2, []]


def test_flights_have_their_planned_passengers_and_the_seats_left(desk):
    found = {
        each["flight"]: (each["planned"], each["free"]) for each in desk.get("flights", status="scheduled")["flights"]
    }
    assert found == {"TM2": (3, {"Y": 0}), "TM20": (5, {"Y": 0}), "FULL": (0, {"Y": -2})}


def routes(desk):
    paths = desk.get("openapi.json")["paths"]
    return [(method, path.replace("{booking}", "A000")[1:]) for path in paths for method in paths[path]]


def test_nothing_is_served_without_the_token_and_the_pages_cookie_opens_no_more(desk):
    with httpx.Client(base_url=desk.url, trust_env=False) as browser:
        assert [browser.get(path).status_code for path in ("", "?token=wrong", "?token=é")] == [401] * 3
        assert browser.get(desk.link).status_code == browser.get("").status_code == 200
        assert desk.token not in str(browser.cookies) and "Finn" not in browser.get("").text
        for method, path in [*routes(desk), ("get", "api/openapi.json"), ("get", "elsewhere"), ("options", "api/work")]:
            for headers in ({}, {"Authorization": "Bearer wrong"}):
                answer = browser.request(method, path, params={"token": desk.token}, headers=headers)
                assert answer.status_code == 401, path
                assert not any(name.startswith("access-control") for name in answer.headers)
    for foreign in ({"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert desk.http.post("actions/close", json={"by": "Ana"}, headers=foreign).status_code == 403


def test_openapi_describes_every_route_and_all_its_references_lead_somewhere(desk):
    document = desk.get("openapi.json")
    named = {part.partition('"')[0] for part in json.dumps(document).split('"#/components/schemas/')[1:]}
    assert named <= document["components"]["schemas"].keys()
    assert len(routes(desk)) == 25
    for method, path in routes(desk):
        if path != "api/events":
            assert desk.http.request(method, path.removeprefix("api/")).status_code == (200 if method == "get" else 400)


@pytest.mark.parametrize(
    ("body", "status", "advice"),
    [
        ({"flight": "TM2", "cancel": True, "by": " "}, 400, "by"),
        ({"flight": "TM2", "cancel": True, "dryrun": True}, 400, "dryrun"),
        ({"flight": "TM2", "cancel": "no"}, 400, "cancel"),
        ({"flight": "TM2", "cancel": True, "reason": "a\0b"}, 400, "control character"),
        ({"flight": "TM3", "cancel": True}, 422, "no flight 'TM3'"),
        ({"flight": "TM2", "delay": 10**30}, 422, "delay"),
        ({"flight": "TM2", "free": {"Y": 10**30}}, 422, "unsold seats"),
        ({"flight": "TM2", "cancel": True, "now": "soon"}, 422, "soon"),
        ({"flight": "TM2", "cancel": True, "version": "9-12345678"}, 409, "never had"),
    ],
)
def test_a_bad_request_is_told_why_and_changes_nothing(desk, body, status, advice):
    before = desk.get("rulings")["version"]
    assert advice in desk.post("actions/flight", status, **body)["error"]
    assert desk.get("rulings")["version"] == before


def test_a_misspelt_filter_is_refused_and_not_ignored(desk):
    assert "airprot" in desk.get("exceptions", 400, airprot="BBB")["error"]


@pytest.mark.slow
def test_streams_never_starve_other_requests(desk):
    with ExitStack() as streams:
        opened = [streams.enter_context(desk.events(entries=False)) for _ in range(MOST_STREAMS)]
        assert {next(each)[0] for each in opened} == {"state"}
        assert streams.enter_context(desk.http.stream("GET", "events")).status_code == 503
        assert desk.get("summary")["run"] == "day"
