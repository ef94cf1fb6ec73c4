"""A case in, and a plan and a verifiable log out, through the command line."""

import json
import shutil

import pytest

from benchmarks.writer import write_case
from tests.scenarios.airline.cases import booking, case, flight
from tests.society.forgeries import FORGERIES
from tests.support import HUB_SMALL, Installation, hub_small, rows


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    tarmac = Installation(folder / "home", PYTHONHASHSEED="1").with_fixed_key()
    tarmac("run", HUB_SMALL, "--out", folder / "out", "--engine", "inline")
    return tarmac, folder / "out"


def test_both_engines_write_the_same_log_whatever_the_hash_seed(finished, tmp_path, temporal_address):
    other = Installation(tmp_path / "home", PYTHONHASHSEED="2", TEMPORAL_ADDRESS=temporal_address).with_fixed_key()
    other("run", HUB_SMALL, "--out", tmp_path / "out", "--engine", "temporal")
    log = (tmp_path / "out" / "log.jsonl").read_bytes()
    assert log == (finished[1] / "log.jsonl").read_bytes()
    assert not [each.id for each in hub_small().bookings if each.id.encode() in log]


@pytest.mark.slow
def test_verify_and_replay_change_nothing_and_replay_needs_no_solver(finished, tmp_path):
    tarmac, out = finished
    (tmp_path / "highspy.py").write_text("raise RuntimeError('the solver was loaded')")
    unable_to_solve = Installation(tarmac.home, PYTHONPATH=str(tmp_path))
    before = contents(out), contents(HUB_SMALL)
    unable_to_solve("verify", out / "log.jsonl")
    unable_to_solve("replay", out / "log.jsonl", "--case", HUB_SMALL, "--out", tmp_path / "again")
    assert (contents(out), contents(HUB_SMALL)) == before
    for name in ("plan.csv", "rooms.csv", "extras.csv", "exceptions.csv"):
        assert (tmp_path / "again" / name).read_bytes() == (out / name).read_bytes()


@pytest.mark.slow
def test_a_forged_or_missing_log_fails_and_nothing_is_created(finished, tmp_path):
    tarmac, out = finished
    honest = [json.loads(line) for line in (out / "log.jsonl").read_text().splitlines()]
    entries, seq, invariant = FORGERIES["an_illegal_crew"](honest)
    forged = tmp_path / "forged.jsonl"
    forged.write_text("\n".join(map(json.dumps, entries)))
    assert f"{seq} breaks {invariant}" in tarmac("verify", forged, status=1).stderr
    tarmac("replay", forged, "--out", tmp_path / "again", status=1)
    tarmac("verify", tmp_path / "missing.jsonl", status=2)
    assert list(tmp_path.iterdir()) == [forged]


@pytest.mark.parametrize(
    ("booked", "unseated"), [("F1", []), ("X", ["ANY"])], ids=["nobody displaced", "nobody seated"]
)
def test_an_empty_plan_is_a_normal_run(tarmac, tmp_path, booked, unseated):
    write_case(case(flight("F1", "14:00", 0), booking("ANY", flights=booked)), tmp_path / "case")
    done = tarmac("run", tmp_path / "case", "--out", tmp_path / "out", "--engine", "inline", "--json")
    summary = json.loads(done.stdout)
    assert (summary["status"], summary["seated"], summary["unseated"]) == ("closed", 0, len(unseated))
    assert [row["booking"] for row in rows(tmp_path / "out" / "plan.csv")] == unseated


def test_bad_input_names_every_fault_and_writes_nothing(tarmac, tmp_path):
    bookings = shutil.copytree(HUB_SMALL, tmp_path / "case") / "bookings.csv"
    bookings.write_text(bookings.read_text().replace("UMNR", "UNMR").replace("TM32", "TM33"))
    message = tarmac("run", tmp_path / "case", "--out", tmp_path / "out", status=2).stderr
    assert all(word in message for word in ("bookings.csv", "line 3", "UNMR", "line 15", "TM33"))
    assert [path.name for path in tmp_path.iterdir()] == ["case"]
