"""The log of storm-dfw, seed 1, as SmolLM2-1.7B-Instruct played it on llama.cpp. docs/ablation.md gives its figures."""

from society.scenario.verifier import verify_log
from tarmac.airline.roster import Roster
from tarmac.outputs.presenter import render
from tests.support import ROOT

FOLDER = ROOT / "tests/fixtures/smollm2"


def test_a_real_models_log_verifies_and_holds_what_the_manual_says():
    verified = verify_log(FOLDER / "log.jsonl", (FOLDER / "signer.pub").read_text().strip())
    outputs = render(verified, Roster())
    summary = verified.procedure.summary()
    assert verified.procedure.opening.settings.models.desk == "SmolLM2-1.7B-Instruct-Q8_0"
    assert (summary["before_sweep"]["unseated"], summary["unseated"]) == (46, 41)
    assert summary["model"]["usable_answers"] == summary["model"]["answers"] == 18
    assert sum(turn.tokens for turn in verified.procedure.model_turns.since(0)) == 10_147
    assert "| 1 | 18 of 18 | 46 | 10,147 |" in (ROOT / "docs/ablation.md").read_text()
    assert b"remark, unverified" in outputs.files["report.html"]
