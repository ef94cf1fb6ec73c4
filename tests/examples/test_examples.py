import json
import re
import runpy
import subprocess
import sys

import pytest

from tests.support import ROOT, Installation
from tests.workers.harness import here

GUIDE = (ROOT / "docs" / "library.md").read_text()
BLOCK = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.S)
BLOCKS = BLOCK.findall(GUIDE)


def test_the_meeting_rooms_deadlock_and_get_a_signed_ruling(capsys):
    result = runpy.run_path(str(ROOT / "examples" / "meeting_rooms.py"))["result"]
    assert [(deadlock.cause, deadlock.contests) for deadlock in result.deadlocks] == [("cycle", ("launch", "retro"))]
    assert {subject: claim.wants for subject, claim in result.held.items()} == {
        "launch": {"atrium": 1},
        "retro": {"loft": 1},
    }
    assert f"signed {result.rulings[0].entry.sig[:16]}" in capsys.readouterr().out


@pytest.mark.parametrize(("code", "printed"), BLOCKS, ids=range(len(BLOCKS)))
def test_each_block_of_the_guide_prints_what_the_guide_says(code, printed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code, {"__name__": "guide"})
    assert capsys.readouterr().out == printed


def test_the_python_api_plans_updates_and_reads_as_its_page_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TARMAC_HOME", str(tmp_path / "home"))
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    code, printed = BLOCK.findall((ROOT / "docs" / "python-api.md").read_text())[0]
    exec(code, {"__name__": "guide"})
    assert capsys.readouterr() == (printed, "")
    assert (tmp_path / "out" / "plan.csv").exists()


@pytest.mark.parametrize(("name", "scenario"), [("surgery", "Surgery"), ("launch", "Launch")])
def test_the_guides_own_scenarios_write_one_log_on_both_engines(name, scenario, temporal_address, tmp_path):
    [code] = [code for code, _ in BLOCKS if f"class {scenario}(" in code]
    (site := tmp_path / "site" / "own-1.dist-info").mkdir(parents=True)
    (site / "METADATA").write_text("Name: own\nVersion: 1\n")
    (site / "entry_points.txt").write_text(f"[tarmac.scenarios]\n{name} = own:{scenario}\n")
    (site.parent / "own.py").write_text(code.rpartition("\n\n\n")[0])
    for engine in ("inline", "temporal"):
        path = f"{site.parent}:{ROOT}"
        tarmac = Installation(tmp_path / engine, PYTHONPATH=path, TEMPORAL_ADDRESS=temporal_address).with_fixed_key()
        tarmac("run", name, "--engine", engine, "--out", tarmac.home / "out")
    assert "I7" in tarmac("verify", tarmac.home / "out", "--history").stdout
    assert len({(tmp_path / engine / "out" / "log.jsonl").read_bytes() for engine in ("inline", "temporal")}) == 1


def test_the_guide_names_every_export():
    import society

    assert len(BLOCKS) == GUIDE.count("```python") > 0
    assert [name for name in society.__all__ if not re.search(rf"\b{name}\b", GUIDE)] == []


def test_an_outside_package_runs_on_temporal_through_its_entry_point(temporal_address, tmp_path):
    site, out = tmp_path / "site", tmp_path / "out"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--quiet", "--disable-pip-version-check"]
    pip = [sys.executable, "-m", "pip", "install", *offline, "--target", site, ROOT / "examples" / "harbour"]
    subprocess.run(pip, check=True, capture_output=True)
    tarmac = Installation(tmp_path / "home", PYTHONPATH=str(site), TEMPORAL_ADDRESS=temporal_address).with_fixed_key()

    with tarmac.start("worker", stderr=subprocess.PIPE) as worker:
        try:
            assert any("Working on" in line for line in worker.stderr)
            summary = json.loads(tarmac("run", "harbour", "--no-worker", "--out", out, "--json").stdout)
        finally:
            worker.terminate()
    assert (summary["scenario"], summary["engine"]) == ("harbour", "temporal")
    assert (summary["priority_unserved"], summary["unserved"], summary["rulings"]) == (1, 1, 2)
    assert "I7" in tarmac("verify", out / "log.jsonl", "--history").stdout
    assert here(tarmac, "verify", out / "log.jsonl") == 2  # This process does not have the package.
