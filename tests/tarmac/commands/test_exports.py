"""From a carrier's exports to a plan, and on through an open run."""

import shutil

import pytest

from tests.support import ROOT, Installation, rows
from tests.workers.harness import here

EXAMPLE = ROOT / "examples" / "carrier-exports"


@pytest.mark.slow
def test_init_asks_what_it_cannot_tell_and_overwrites_nothing(tarmac, tmp_path):
    case = tmp_path / "zz"
    tarmac("init", case, "--from", *sorted(EXAMPLE.glob("*.csv")))
    asked = tarmac("check", case, status=2).stderr
    assert [line.split(":")[0].split()[-1] for line in asked.splitlines()] == ["now", "flights.columns.free"]
    assert "already holds case.toml" in tarmac("init", case, "--from", EXAMPLE, status=2).stderr


@pytest.mark.slow
def test_a_run_keeps_its_description_for_partial_and_later_exports(tarmac, tmp_path):
    out, news = tmp_path / "out", tmp_path / "news"

    def plan():
        return {row["booking"]: row["flights"] for row in rows(out / "plan.csv")}

    tarmac("run", EXAMPLE, "--out", out, "--engine", "inline", "--keep-open", "--run-id", "zz")
    assert (plan()["PRTC43"], plan()["CGKF76"]) == ("ZZ103-14MAR", "ZZ105-14MAR")
    news.mkdir()
    (news / "INV-ZZ-2.csv").write_text("FlightNumber,DepartureDate,Status\nZZ103,03/14/2026,Cancelled\n")
    (news / "PNRB-ZZ-2.csv").write_text("RECLOC,ACTION_CD,CARRIER_CD,FLT_NUM,DEP_DT\nCGKF76,XX,ZZ,101,03/14/2026\n")
    tarmac("update", "zz", news, "--partial")
    assert (plan()["PRTC43"], plan().get("CGKF76")) == ("ZZ105-14MAR", None)

    later = shutil.copytree(EXAMPLE, tmp_path / "later")
    (later / "case.toml").write_text('now = 2026-03-14T05:30:00+05:30\nrules = "rulebook.toml"')
    inventory = next(later.glob("INV-*"))
    lines = [line for line in inventory.read_text().splitlines() if not line.startswith("INV-ZZ-15105")]
    inventory.write_text("\n".join(lines).replace("14:10,Scheduled", "14:10,Cancelled"))
    tarmac("update", "zz", later)
    assert plan()["PRTC43"] == "ZZ105-14MAR"


def test_init_does_not_call_a_column_unmapped_that_is_read_by_its_title(tmp_path):
    flights, bookings = tmp_path / "board.csv", tmp_path / "pnrs.csv"
    flights.write_text("Flight No,From,To,STD,STA,Status\nPX200,ATL,LGA,2026-07-14 15:00,2026-07-14 17:15,CANX\n")
    bookings.write_text("PNR,Name,Itinerary,Deadline\nKQ7T2A,Ada,PX200,2026-07-14 21:00\n")
    assert here(Installation(tmp_path / "home"), "init", tmp_path / "case", "--from", flights, bookings) == 0
    assert "# Read by its own title: Deadline\n# Not mapped: Name\n" in (tmp_path / "case" / "case.toml").read_text()
