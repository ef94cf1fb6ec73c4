"""Snapshots that are cut off or stale, changed rows, dry runs, and what a reason may give away."""

import re
import shutil
from itertools import count

import pytest
from sqlalchemy import delete

from benchmarks.writer import write_case
from scenarios.airline.domain.case import Hotel
from society import BadInput
from society.runtime.database import attachments
from tarmac import RunService
from tarmac.runs.references import with_pseudonyms
from tests.scenarios.airline.cases import booking, case, changed, flight
from tests.support import ROOT, Installation
from tests.workers.harness import here

DESK_DAY = ROOT / "examples" / "desk-day"
CANCELLED = {"status": "cancelled"}
DAY = case(flight("F1", "14:00", 2), flight("F2", "18:00", 4), booking("FIRST1"), booking("CALM22", 2, "F1"))


class Desk:
    def __init__(self, folder):
        self.folder, self._numbers = folder, count()
        self.service = RunService(folder / "home", engine="inline")

    def saved(self, snapshot):
        write_case(snapshot, path := self.folder / f"case-{next(self._numbers)}")
        return path

    def rows(self, **tables):
        (path := self.folder / f"rows-{next(self._numbers)}").mkdir()
        for name, text in tables.items():
            (path / f"{name}.csv").write_text(text)
        return path

    def open(self, case, **settings):
        self.first = self.saved(case) if hasattr(case, "terms") else case
        return self.service.start(self.first, run_id="day", keep_open=True, **settings)

    def __call__(self, method, *arguments, **named):
        return getattr(self.service, method)("day", *arguments, **named)

    def update(self, snapshot, **named):
        return self("update", self.saved(snapshot), **named)

    @property
    def stored(self):
        store = self.service.home.store
        return store.run("day").head, store.attachments("day", ""), store.last_request("day")


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def plan(result, column="flights"):
    return {row["booking"]: row[column] for row in result.rows("plan.csv")}


def moves(parties):
    return [(each.booking, each.old_flights, each.new_flights) for each in parties]


def test_a_snapshot_that_is_cut_off_is_refused_and_names_whom_it_lacks(desk, tmp_path):
    whole = desk.open(DESK_DAY)
    cut = shutil.copytree(DESK_DAY, tmp_path / "cut")
    (cut / "bookings.csv").write_text("".join((DESK_DAY / "bookings.csv").read_text().splitlines(True)[:-1]))
    stored = desk.stored
    with pytest.raises(BadInput, match=r"lacks 1 displaced trip .*: ADULT1\. .* --allow-removals"):
        desk("update", cut)
    assert desk.stored == stored
    assert plan(desk("update", DESK_DAY)) == plan(whole)
    changes = desk("update", cut, allow_removals=True).changes
    assert (moves(changes.dropped), changes.added, changes.moved) == ([("ADULT1", "", "")], [], [])
    assert changes.news == ["1 booking left the case"]


def test_a_party_that_has_travelled_may_be_left_out(desk):
    desk.open(DAY)
    assert len(desk.update(changed(DAY, now="14:30", without=["FIRST1"])).changes.dropped) == 1


@pytest.mark.parametrize("news", [CANCELLED, {"delay": 300}, {"free": (0, 0, 0, 0)}])
def test_a_stale_snapshot_with_the_same_now_undoes_nothing(desk, news):
    desk.open(DAY)
    newer = desk.update(changed(DAY, F1=news))
    with pytest.raises(BadInput, match="later `now`"):
        desk.update(DAY)
    assert plan(desk("resume")) == plan(newer) != {"FIRST1": "F1"}
    assert plan(desk.update(DAY, force=True))["FIRST1"] == "F1"


def test_a_snapshot_with_the_same_now_that_revives_a_flight_is_refused_though_it_is_new(desk):
    desk.open(changed(DAY, F1=CANCELLED))
    with pytest.raises(BadInput, match=r"F1 \(cancelled\)"):
        desk.update(DAY)


@pytest.mark.parametrize("is_ticketed", [False, True])
@pytest.mark.parametrize(("delay", "flights"), [(60, "OUT ON"), (200, "LAST")])
def test_a_leg_that_is_delayed_past_now_has_not_been_flown(desk, delay, flights, is_ticketed):
    legs = flight("OUT", "14:00", 1, "AAA-BBB"), flight("ON", "17:00", 1, "BBB-DDD")
    start = case(*legs, flight("LAST", "21:00", 1), booking("FIRST1"))
    desk.open(start)
    start = changed(start, FIRST1={"flights": ("OUT", "ON"), "cabins": ("Y", "Y")}) if is_ticketed else start
    desk.update(changed(start, now="14:10"))
    (row,) = desk.update(changed(start, now="14:20", OUT={"delay": delay})).rows("plan.csv")
    assert (row["flights"], row["status"]) == (flights, "ticketed" if is_ticketed and delay == 60 else "planned")
    assert plan(desk("flight", "OUT", cancel=True)) == {"FIRST1": "LAST"}


def test_a_party_on_its_last_leg_is_not_flown_once_that_is_delayed_past_now(desk):
    desk.open(DAY)
    assert plan(desk.update(changed(DAY, now="14:10")), "status") == {"FIRST1": "flown"}
    assert plan(desk("flight", "F1", delay=60), "status") == {"FIRST1": "planned"}


def test_the_hotel_budget_is_spent_once_over_two_days(desk):
    start = case(booking("FIRST1"), booking("SECOND"), Hotel("INN", "AAA", 9, 100_00), hotel_budget=300_00)
    assert desk.open(start).summary["hotel_cost"] == 200
    for now in ("34:00", "58:00"):
        result = desk.update(changed(start, now=now))
        assert result.summary["hotel_cost"] == 300
        assert sorted(row["night"] for row in result.rows("rooms.csv")) == ["2024-10-04"] * 2 + ["2024-10-05"]
    assert desk("booking", "FIRST1", refund=True).summary["hotel_cost"] == 300


def test_a_reason_gives_away_no_booking_displaced_or_not(desk):
    desk.open(changed(DAY, booking("AB 12/3", 1, "F2"), booking("GONE33", 1, "F2")))
    later = changed(DAY, booking("AB 12/3", 1, "F2"), booking("NEW444", 1, "F2"), now="12:10")
    desk.update(later, reason="new444 came in, and (CALM22) rang")
    desk("flight", "F2", delay=5, reason="Told by AB 12/3, and GONE33.")
    told = desk("override", "FIRST1", "F2", reason="To sit with CALM22's friend")
    assert told.changes.moved[0].reason.endswith("To sit with CALM22's friend")
    log = desk("close", reason="NEW444 was the last").files["log.jsonl"].decode().upper()
    assert "WAS THE LAST" in log
    assert not [each for each in ("FIRST1", "CALM22", "AB 12", "GONE33", "NEW444") if each in log]


@pytest.mark.slow
def test_an_update_from_a_built_in_case_has_the_runs_seed(desk):
    desk.open("storm-dfw", seed=7)
    changes = desk("update", "storm-dfw").changes
    assert (changes.amendment, changes.news, changes.added, changes.dropped) == (1, [], [], [])


def test_changed_rows_leave_the_rest_as_it_is_and_no_folder_is_needed_again(desk, tmp_path):
    desk.open(shutil.copytree(DESK_DAY, tmp_path / "case"))
    shutil.rmtree(tmp_path / "case")
    rows = desk.rows(flights="flight,status\nTM300,cancelled\n", bookings="booking,phone\nOVER03,555 0100\n")
    result = desk("update", rows, partial=True)
    assert [each.booking for each in result.changes.added] == ["OVER03", "OVER04"]
    assert (plan(result, "phone")["OVER03"], plan(result, "phone")["OVER04"]) == ("555 0100", "")
    assert plan(result, "shows")["OVER04"] == "stays: not in the plan"
    assert desk("update", rows, partial=True).changes.amendment is None
    desk("booking", "OVER01", split=(1, 1))
    result = desk("update", desk.rows(bookings="booking,needs\nOVER01/2,MEDA\n"), partial=True)
    assert (plan(result, "class")["OVER01/1"], plan(result, "class")["OVER01/2"]) == ("general", "medical")
    assert plan(result, "shows")["OVER01/2"] == "volunteers give way first"


def test_changes_that_queue_behind_a_ruling_build_on_one_another(desk):
    desk.open(changed(DAY, F1={"free": (0, 0, 0, 1)}), require_approval=True)
    desk.update(changed(DAY, booking("HEART1", deadline="15:30"), F1={"free": (0, 0, 0, 1)}))
    for word in ({"delay": 20}, {"delay": 30}, {"delay": 20}):
        assert desk("flight", "F2", **word).status == "waiting for approval"
    desk("update", desk.rows(flights="flight,free_Y\nF2,7\n"), partial=True)
    changes = desk("decide", approve=True).changes
    assert changes.news[-2:] == ["F2 is 20 min late", "F2 is at 7 free in Y"]
    assert moves(changes.moved) == [("FIRST1", "F1", "F2")]


@pytest.mark.parametrize(
    ("method", "arguments", "named"),
    [
        ("flight", ["TM104"], {"cancel": True}),
        ("booking", ["OVER04"], {"decline": True}),
        ("booking", ["SECND1"], {"needs": "MEDA"}),
        ("override", ["SECND1", "TM604"], {"reason": "Asked"}),
    ],
)
def test_a_dry_run_says_what_the_change_then_does_and_stores_nothing(desk, method, arguments, named):
    desk.open(DESK_DAY)
    stored = desk.stored
    foreseen = desk(method, *arguments, dry_run=True, **named)
    assert (foreseen.status, desk.stored) == ("dry run", stored)
    done = desk(method, *arguments, **named)
    assert foreseen.changes == done.changes
    assert done.changes.moved or done.changes.added
    assert foreseen.summary["unseated"] == done.summary["unseated"]


def test_the_same_run_takes_a_folders_other_changes_until_it_has_had_news(desk):
    desk.open(DAY)
    desk.open(changed(DAY, booking("MORE33", 1, "F1")))
    assert "MORE33" in plan(desk("flight", "F1", cancel=True))
    assert "MORE33" in plan(desk.open(DAY))


def test_a_run_with_no_stored_case_takes_it_from_its_folder_only_if_that_still_matches(desk):
    desk.open(DAY)
    with desk.service.home.store.engine.begin() as connection:
        connection.execute(delete(attachments))
    write_case(changed(DAY, F2=CANCELLED), desk.first)
    with pytest.raises(BadInput, match="Send the whole case once"):
        desk("flight", "F1", cancel=True)
    write_case(DAY, desk.first)
    assert plan(desk("flight", "F1", cancel=True)) == {"CALM22": "F2", "FIRST1": "F2"}


def test_a_second_decline_counts_once_it_has_another_reason(desk):
    desk.open(DAY)
    for reason, flights in (("Too soon", "F2"), ("Too soon", "F2"), ("Too late", "")):
        assert plan(desk("booking", "FIRST1", decline=True, reason=reason)) == {"FIRST1": flights}


def test_a_party_that_asked_to_leave_its_flights_is_promised_no_refund(desk):
    desk.open(DESK_DAY)
    refunds = plan(desk("booking", "OVER04", decline=True), "refund")
    assert (refunds["OVER04"], refunds["ELITE1"]) == ("not assessed", "yes")


def test_bookings_that_were_removed_by_mistake_come_back_with_the_whole_snapshot(desk):
    desk.open(DAY)
    desk.update(changed(DAY, without=["FIRST1"]), allow_removals=True)
    assert plan(desk.update(DAY)) == {"FIRST1": "F1"}


def test_a_replay_names_the_bookings_that_were_dropped(desk, tmp_path):
    desk.open(DAY, out=tmp_path / "out")
    latest = desk.saved(changed(DAY, now="12:10", without=["FIRST1"]))
    changes = desk("update", latest, allow_removals=True).files["changes.csv"]
    replay = "replay", tmp_path / "out", "--allow-open", "--case", latest, "--out", tmp_path / "again"
    assert here(Installation(tmp_path / "home"), *replay) == 0
    assert b"FIRST1" in changes
    assert (tmp_path / "again" / "changes.csv").read_bytes() == changes


def test_a_preview_of_an_override_says_what_it_costs_whoever_gives_way(desk):
    chair = booking("CHAIR1", 2, is_assisted=True, deadline="20:00")
    desk.open(case(flight("F1", "14:00", 2), flight("F2", "31:00", 3), chair, booking("FIRST1")))
    moved = desk("override", "FIRST1", "F1", reason="Funeral", dry_run=True).changes.moved
    assert [each.outlook for each in moved] == [
        "2 assistance, 18 h late, after its deadline, 1 night on the way",
        "1 general, 1 h late",
    ]


@pytest.mark.parametrize(
    ("typed", "logged"),
    [
        ("12 rang at 12:30, after 12 min, with 7 others", "A rang at 12:30, after 12 min, with 7 others"),
        ("With booking 7, PNR: 1234, ref. 7, #1234, pnr7", "With booking B, PNR: C, ref. B, #C, pnr B"),
        ("Bookings 7, 99 and 1234, 7 bags", "Bookings B, 99 and C, 7 bags"),
        ("Booking 7:30, $12, 3.12, 12 pm, TM12, for 12.", "Booking 7:30, $12, 3.12, 12 pm, TM12, for A."),
    ],
)
def test_a_short_number_is_hidden_where_it_means_a_booking(typed, logged):
    assert with_pseudonyms(typed, {"A": "12", "B": "7", "C": "1234"}, about="12") == logged


def test_a_reason_gives_away_no_short_number_that_is_a_reference(desk):
    desk.open(changed(DAY, booking("12"), booking("1234", 1, "F2")))
    told = desk("booking", "12", decline=True, reason="12 waits 12 min for PNR 1234")
    assert re.search(r'"p\w+ waits 12 min for PNR p\w+"', told.files["log.jsonl"].decode())
    assert "12 waits 12 min for PNR 1234" in told.changes.moved[0].reason


def test_explain_finds_a_booking_that_a_snapshot_spells_in_another_case(desk, tmp_path, capsys):
    desk.open(changed(DAY, FIRST1={"id": "First1"}), out=tmp_path / "out")
    later = desk.saved(changed(DAY, now="12:10"))
    assert plan(desk("update", later, reason="FIRST1 rang")) == {"First1": "F1"}
    assert here(Installation(tmp_path / "home"), "explain", tmp_path / "out", "FIRST1", "--case", later) == 0
    assert capsys.readouterr().out.startswith("FIRST1: planned")
