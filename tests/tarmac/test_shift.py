"""The shift in desk_day_shift.txt, on both engines."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from scenarios.airline.files.reader import read_case
from tests.support import ROOT, Installation
from tests.workers.harness import here

TRANSCRIPT = Path(__file__).with_name("desk_day_shift.txt")
DESK_DAY = ROOT / "examples" / "desk-day"


def lay_out(folder):
    shutil.copytree(DESK_DAY, folder / "desk-day")
    (folder / "rows").mkdir()
    (folder / "rows" / "flights.csv").write_text("flight,free_Y\nTM702,2\n")
    export = shutil.copytree(DESK_DAY, folder / "export")
    tm702 = "21:00-07:00,scheduled,0,,,0,"
    for name, old, new in (("case.toml", "T12:00", "T14:00"), ("flights.csv", f"{tm702}1", f"{tm702}2")):
        (export / name).write_text((export / name).read_text().replace(old, new))
    bookings = shutil.copytree(export, folder / "cut-off") / "bookings.csv"
    bookings.write_text("".join(bookings.read_text().splitlines(keepends=True)[:-1]))


def play(tarmac, engine, capsys):
    script = re.sub(r"(?m)^(#.*)?\n", "", TRANSCRIPT.read_text())
    for command, *expected in (step.splitlines() for step in script.split("$ tarmac ")[1:]):
        status = here(tarmac, *shlex.split(command), *["--engine", engine] * command.startswith("run "))
        said = capsys.readouterr()
        printed = f"{said.out}{said.err}exit status {status}"
        lines = (" ".join(line.split()) for line in printed.splitlines())
        for line in expected if expected[-1] == "exit status 2" else (*expected, "exit status 0"):
            pattern = re.escape(line).replace(re.escape("..."), ".*")
            assert any(re.fullmatch(pattern, each) for each in lines), f"{command}\nlacks: {line}\n{printed}"


@pytest.mark.slow
def test_a_shift_with_every_command_gives_one_log_on_both_engines(tmp_path, temporal_address, monkeypatch, capsys):
    logs = []
    for engine in ("inline", "temporal"):
        lay_out(folder := tmp_path / engine)
        monkeypatch.chdir(folder)
        play(
            tarmac := Installation(folder / "home", TEMPORAL_ADDRESS=temporal_address).with_fixed_key(), engine, capsys
        )
        logs.append((folder / "out" / "log.jsonl").read_text())
        for name in ("plan.csv", "changes.csv", "segments.csv", "notices.csv", "rooms.csv"):
            assert (folder / "again" / name).read_bytes() == (folder / "out" / name).read_bytes(), name
    assert here(tarmac, "verify", "out", "--history") == 0
    assert logs[0] == logs[1]
    assert [each.id for each in read_case(DESK_DAY).case.bookings if re.search(rf"\b{each.id}\b", logs[0])] == []
