"""`tarmac bench` as a user meets it, on the inline engine."""

import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from scenarios.airline.domain.measures import REPORTED
from scenarios.machine.policy import cooperate
from scenarios.machine.teams import ARMS
from society.errors import BadInput
from society.model.settings import Models
from tarmac.bench.design import lay_out, read_seeds
from tarmac.bench.plots import ticks_for
from tests.browser import browser, page  # noqa: F401
from tests.scenarios.machine.attempts import call, scripted
from tests.support import HUB_SMALL, rows
from tests.workers.harness import here


def test_a_folder_is_run_once_and_its_row_agrees_with_tarmac_run(tarmac, tmp_path):
    case, out = shutil.copytree(HUB_SMALL, tmp_path / "<b>=a|$x$"), tmp_path / "out"
    tarmac("bench", "--out", out, "--scenario", case, "--engine", "inline", "--deviations")
    table = rows(out / "runs.csv")
    assert list(table[0])[:10] == ["scenario", "arm", "seed", *REPORTED]
    assert len(table) == len({row["arm"] for row in table}) == 11
    assert {row["scenario"] for row in table} == {"b-a-x"}

    row = next(row for row in table if row["arm"] == "society")
    summary = json.loads(tarmac("run", case, "--out", tmp_path / "one", "--engine", "inline", "--json").stdout)
    for name in (*REPORTED, "overnight", "unhoused", "exceptions", "rounds", "contests", "rulings", "deadlocks"):
        assert int(row[name]) == summary[name], name
    assert all(int(row[f"before_sweep_{name}"]) == summary["before_sweep"][name] for name in REPORTED)
    assert sum(int(cell) for name, cell in row.items() if name.startswith("seats_")) == summary["seated"]
    assert (out / row["log"]).read_bytes() == (tmp_path / "one/log.jsonl").read_bytes()
    assert (table[0]["arm"], table[0]["log"]) == ("blind-greedy", "")

    report = (out / "report.md").read_text()
    assert "±" not in report.partition("## Method")[0]
    assert "assistance failed, vulnerable stranded, connection failed, unseated, inconvenience" in report
    assert all(
        f"| {title} |" in report
        for title in ("Vulnerable stranded", "Unhoused", "Moved", "Gap to the optimum: unhoused")
    )
    assert "| passenger-advocate | protected passenger-hours late |" in report
    plots = sorted((out / "plots").iterdir())
    assert [ElementTree.parse(plot).getroot().tag.endswith("svg") for plot in plots] == [True] * 11
    assert all(f"(plots/{plot.name})" in report for plot in plots)
    assert (out / "report.html").read_text().count('src="data:image/svg+xml;base64,') == 11


def test_the_machine_has_its_own_arms_and_columns(tarmac, tmp_path):
    tarmac("bench", "--out", tmp_path / "out", "--scenario", "the-machine", "--seeds", 2, "--engine", "inline")
    table = rows(tmp_path / "out/runs.csv")
    scores = {row["arm"]: int(row["score"]) for row in table}
    assert len(table) == 2 * len(scores)
    assert scores["society"] == scores["solo"] == 98 > scores["silent"] > scores["boaster"]
    assert "unseated" not in table[0]
    assert int(table[0]["calls"]) > int(table[0]["model_calls"]) == 0
    assert "| Turns |" in (tmp_path / "out/report.md").read_text()


def test_a_run_that_cheats_is_counted_and_so_is_its_failed_audit(tarmac, tmp_path, monkeypatch):
    thief = scripted({(0, 0): [call("read_document", id="DOC-GLYPH")]})
    monkeypatch.setitem(ARMS, "society", replace(ARMS["society"], agent=lambda seed: thief if seed else cooperate))
    options = ["--scenario", "the-machine", "--arm", "society", "--seeds", 2, "--engine", "inline"]
    assert here(tarmac, "bench", "--out", tmp_path / "out", *options) == 0
    found = [(row["status"], row["audits_failed"], row["passed"]) for row in rows(tmp_path / "out/runs.csv")]
    assert found == [("done", "0", "1"), ("failed an audit", "1", "0")]
    report = (tmp_path / "out/report.md").read_text()
    assert "1 logs verified. 1 failed an audit." in report
    assert "| Audits failed | 0.5 ± 6.4 |" in report
    assert "breaks A3" in report


@pytest.mark.slow
def test_the_report_defines_each_term_where_it_first_appears_and_reads_on_a_phone(tarmac, tmp_path, page):  # noqa: F811
    assert here(tarmac, "bench", "--out", tmp_path / "out", "--seeds", 2, "--engine", "inline") == 0
    sections = (tmp_path / "out/report.md").read_text().split("\n### ")[1:]
    for term in ("society", "sweep", "head count", "unhoused", "blind-greedy", "quiescence", "deadlock", "±", "†"):
        defining = [each for each in sections if f"- **{term}**: " in each]
        assert defining == [next(each for each in sections if term in each.lower())]
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((tmp_path / "out/report.html").as_uri())
    assert min(page.locator("img").evaluate_all("all => all.map(each => each.width / each.naturalWidth)")) > 0.95
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("values", [[], [0], [0.003], [41], [-14.7, 0.8], [-3e6, -1], [157_145, 182_242]])
def test_a_plots_ticks_are_few_and_span_its_values_and_zero(values):
    ticks = ticks_for(values)
    assert 0 in ticks
    assert 2 <= len(ticks) <= 6
    assert all(ticks[0] <= value <= ticks[-1] for value in values)


def test_blind_greedy_alone_needs_no_run_and_makes_no_plan(tarmac, tmp_path):
    tarmac("bench", "--out", tmp_path / "out", "--arm", "blind-greedy", "--seeds", "3,5", "--engine", "inline")
    assert [(row["seed"], row["duty_breaches"]) for row in rows(tmp_path / "out/runs.csv")] == [("3", "1"), ("5", "1")]
    assert not (tmp_path / "out/runs").exists()
    refusal = tarmac(
        "run", "storm-dfw", "--out", tmp_path / "x", "--arm", "blind-greedy", "--engine", "inline", status=2
    )
    assert "tarmac bench --arm blind-greedy" in refusal.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--arm", "society,greddy"], "no arm 'greddy'"),
        (["--scenario", "nowhere"], "no folder 'nowhere'"),
        (["--batch"], "--brain qwen"),
        (["--detach", "--engine", "inline"], "--detach needs Temporal"),
    ],
)
def test_bad_input_writes_nothing(tarmac, tmp_path, arguments, message):
    assert message in tarmac("bench", "--out", tmp_path / "out", *arguments, status=2).stderr
    assert not (tmp_path / "out").exists()


def test_seeds_are_a_count_or_a_list():
    assert read_seeds("3") == [0, 1, 2]
    assert read_seeds("7-7") == [7]
    assert read_seeds("9, 2-4,3") == [2, 3, 4, 9]
    for text in ("0", "", "-1", "5-3", "1,,2", "ten", "1001", "0-999999999999999", "٣", "9" * 5000):
        with pytest.raises(BadInput, match="--seeds"):
            read_seeds(text)


def test_a_model_plays_only_the_arms_that_have_desks_and_each_has_its_twin():
    trials = lay_out(["storm-dfw"], [], [0, 1], Models(is_hosted=True))
    assert len(trials) == 2 * (6 + 3)
    assert {each.label for each in trials if each.brain != "policy"} == {
        "no-mediator+qwen",
        "society+qwen",
        "strategic+qwen",
    }
    with pytest.raises(BadInput, match="has a part for a model"):
        lay_out(["storm-dfw"], ["greedy", "solver"], [0], Models(is_hosted=True))


def test_two_folders_of_one_name_stay_apart(tmp_path):
    folders = [str(shutil.copytree(HUB_SMALL, tmp_path / parent / "day")) for parent in "ab"]
    assert [trial.scenario for trial in lay_out(folders, ["solver"], [0], None)] == ["day", "day-2"]
