"""Outputs that are made from what was kept are the same as those made from the log alone."""

import sqlite3
from contextlib import closing, suppress
from random import Random

import pytest

from scenarios.airline.domain.clock import local_time
from scenarios.airline.files.reader import read_case
from society import BadInput, SocietyError
from society.scenario.verifier import verify_log
from tarmac.airline import sheet
from tarmac.airline.report import proceedings
from tarmac.outputs.presenter import render
from tarmac.runs.references import kept_user_data
from tests.scenarios.airline.cases import booking, case, flight, random_case_with_hotels
from tests.shift import Shift
from tests.support import HUB_SMALL, ROOT


def afresh(shift):
    summary = shift.result.summary
    verified = verify_log(shift.result.files["log.jsonl"].splitlines(keepends=True), summary["key"], allow_open=True)
    measured = {name: summary[name] for name in ("engine", "seconds")}
    return render(verified, kept_user_data(shift.service.home.store, "day"), measured).files


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_a_kept_sheet_is_never_out_of_date(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "KEPT_FROM", 0)
    monkeypatch.setattr(sheet, "STALE_UP_TO", 6)
    random = Random(seed)
    shift = Shift(
        tmp_path, {0: HUB_SMALL, 1: ROOT / "examples" / "desk-day"}.get(seed) or random_case_with_hotels(seed)
    )
    start = read_case(shift.first).case
    now = start.terms.now
    for _ in range(10):
        now += random.choice((0, 0, 20, 300))
        leg, party = random.choice(start.flights).id, random.choice(sorted(shift.plan) or [("", 1)])[0]
        method, subject, said = random.choice(
            [
                *(("flight", leg, each) for each in ({"cancel": True}, {"delay": 200}, {"free": {"Y": 1}})),
                *(("booking", party, {each: True}) for each in ("accept", "decline", "refund")),
                *(("booking", party, each) for each in ({"split": (1, 1)}, {"needs": "MEDA"})),
            ]
        )
        with suppress(BadInput):
            shift(method, subject, now=local_time(now, 0), **said)
            assert shift.result.files == afresh(shift)
    assert shift.result.summary["amendments"] >= 3


def test_advice_to_split_follows_the_seats_that_are_free(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "KEPT_FROM", 0)
    shift = Shift(tmp_path, case(flight("F1", "14:00", 1), flight("F2", "18:00"), booking("PAIR", 2)))
    assert "would seat all" in shift("flight", "F2", free={"Y": 1}).rows("exceptions.csv")[0]["reason"]


def test_a_change_works_out_only_the_trips_that_it_touches(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "KEPT_FROM", 0)
    shift, written, add = Shift(tmp_path, HUB_SMALL), [], sheet._Writer.add

    def noting(self, placements, found):
        written.extend(party for each in placements for party in each.parties)
        add(self, placements, found)

    monkeypatch.setattr(sheet._Writer, "add", noting)
    shift("flight", "TM24", delay=10)
    assert len(written) == sum(row["flights"] == "TM24" for row in shift.plan.values()) == 1


def test_damage_to_a_part_of_the_log_that_was_checked_before_is_still_found(tmp_path):
    shift = Shift(tmp_path, HUB_SMALL)
    with closing(sqlite3.connect(next((tmp_path / "home").glob("*.db")))) as database, database:
        (line,) = database.execute("SELECT line FROM society_entries WHERE seq = 2").fetchone()
        database.execute("UPDATE society_entries SET line = ? WHERE seq = 2", [line.replace(b"TM32", b"TM34")])
    with pytest.raises(SocietyError, match="damaged"):
        shift.service.resume("day")


def test_the_report_tells_of_the_first_plan_and_the_latest_amendments(tmp_path, monkeypatch):
    monkeypatch.setattr(proceedings, "AMENDMENTS_TOLD", 1)
    shift = Shift(tmp_path, HUB_SMALL)
    for minutes in (1, 2, 3):
        page = shift("flight", "TM24", delay=minutes, reason=f"News {minutes}").files["report.html"].decode()
    rounds = page.partition('id="rounds"')[2].partition("</section>")[0]
    assert [each in rounds for each in ("Round 1<", "2 earlier amendments", "News 2", "News 3")] == [1, 1, 0, 1]
