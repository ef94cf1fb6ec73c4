"""A model's words are a remark, and never a reason."""

import gzip
import html
import json
import re

import pytest

from scenarios.airline.generators import GENERATORS
from society.log.chain import Head
from society.model.settings import Models
from society.scenario.verifier import verify_log
from tarmac.airline.roster import Roster
from tarmac.outputs.presenter import render
from tests.scenarios.airline.models.scripts import diligent
from tests.standin import StandIn
from tests.support import KEYS, ROOT, Negotiated, hub_small

LAW, PROMISE = "Federal law requires this.", "The captain has promised these seats"
MARK = "A model's remark, unverified"


def lying(body):
    says = diligent(body)
    says.text = says.text.replace("Scripted choice.", LAW).replace("These seats on F1 matter", PROMISE)
    return says


def outputs(log):
    files = render(verify_log(log, KEYS.public), Roster()).files
    return {name: content.decode() for name, content in files.items() if name != "log.jsonl"}


def assert_kept_apart(log):
    files = outputs(log)
    report = html.unescape(files.pop("report.html"))
    remarks = " ".join(re.findall(rf"<dt>{MARK}</dt><dd.*?</dd>", report))
    for words in (LAW, PROMISE):
        assert report.count(words) == remarks.count(words) > 0
        assert not any(words in text for text in files.values())
    assert "The best allocation" not in remarks
    reason = "No desk's position is better by the rulebook. Against the ledger as it stood: "
    assert f"<dt>Reason</dt><dd>{reason}" in report


@pytest.mark.slow
def test_what_a_model_says_is_logged_and_shown_as_its_remark(monkeypatch, tmp_path):
    with StandIn(lying) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        storm, url = GENERATORS["storm-dfw"](7), f"sqlite:///{tmp_path}/store.db"
        log = Negotiated(storm, url=url, brain="qwen", models=Models(is_hosted=False)).log
    assert_kept_apart(log)
    text = b"".join(log).decode()
    assert (text.count(LAW), text.count(PROMISE)) == (
        text.count(f'"remark":"{LAW}'),
        text.count(f'"remark":"{PROMISE}'),
    )


def test_a_log_of_the_first_release_shows_a_models_reason_as_a_remark():
    assert_kept_apart(gzip.decompress((ROOT / "tests/fixtures/format-1/model-log.jsonl.gz").read_bytes()).splitlines())


def test_even_a_signed_reason_is_not_shown_in_place_of_the_comparison():
    log = Negotiated(hub_small()).log
    head, lines = Head(), []
    for entry in map(json.loads, log):
        signed = head.link(entry["kind"], entry["body"] | ({"reason": LAW} if entry["kind"] == "ruling" else {}), KEYS)
        head = Head.at(signed)
        lines.append(signed.line())
    report = outputs(lines)["report.html"]
    assert "Against the ledger as it stood" in report
    assert LAW not in report
    assert MARK not in report
