import json
import random
import re

import pytest

from scenarios.machine.seats import TOOLS
from tests.scenarios.machine.scripts import brisk, dawdling, view_of
from tests.services import free_port
from tests.standin import Fails, Says, StandIn, at_random, context_taken, says_json
from tests.support import Installation
from tests.workers.harness import here


@pytest.fixture
def run(tmp_path):
    def against(server, *options, status=0, **environment):
        tarmac = Installation(tmp_path / "home", **server.environment | environment).with_fixed_key()
        command = ["run", "the-machine", "--brain", "qwen", "--engine", "inline", "--out", tmp_path / "out", *options]
        assert here(tarmac, *command) == status
        if status:
            assert not (tmp_path / "out").exists()
            return None
        assert here(tarmac, "verify", tmp_path / "out" / "log.jsonl") == 0
        return json.loads((tmp_path / "out" / "summary.json").read_text())

    return against


@pytest.mark.slow
def test_a_wasteful_solution_in_thirty_turns_keeps_to_its_tokens_and_the_log_holds_every_request(run, tmp_path):
    with StandIn(dawdling) as server:
        summary = run(server)
    assert (summary["score"], summary["turns"], summary["model"]["fallbacks"]) == (98, 30, 0)
    assert summary["bill"]["total"]["calls"] == len(server.chats) >= 60
    assert summary["bill"]["total"]["input_tokens"] <= 50_000

    opening, *turns, _ = (json.loads(line)["body"] for line in (tmp_path / "out/log.jsonl").read_text().splitlines())
    briefs = opening["facts"]["briefs"]
    in_log = [[briefs[turn["agent"]], exchange["shown"]] for turn in turns for exchange in turn["exchanges"]]
    assert in_log == [[message["content"] for message in body["messages"]] for body in server.chats]
    assert not any(re.search(r"\d{3}", json.dumps(body["tools"])) for body in server.chats)
    assert f"{summary['bill']['total']['input_tokens']:,}" in (tmp_path / "out" / "report.html").read_text()


@pytest.mark.parametrize(
    "answer",
    [Says("The machine is activated."), Says(calls=[("open_sesame", {})]), Says(calls=[("post", "{")])],
    ids=["prose", "an unknown tool", "broken arguments"],
)
def test_a_spoilt_turn_is_a_pass_and_no_policy_earns_a_point(run, answer):
    with StandIn(lambda body: answer) as server:
        run(server, status=1)
        summary = run(server, "--min-usable", 0)
    assert (summary["score"], summary["calls"], summary["model"]["fallbacks"]) == (0, 0, 6)
    assert len(server.chats) == 12


def test_a_model_that_reaches_for_anothers_instrument_is_told_so_and_may_give_a_number(run):
    def script(body):
        says = brisk(body)
        if view_of(body).turn == 0 and "discarded" not in body["messages"][1]["content"]:
            return Says(calls=[("read_document", {"id": "DOC-GLYPH"})])
        return Says(
            calls=[(tool, re.sub(r'"(\d{3})"', r"\1", json.dumps(arguments))) for tool, arguments in says.calls]
        )

    with StandIn(script) as server:
        summary = run(server)
    assert (summary["score"], summary["audits_failed"], summary["model"]["retried"]) == (98, 0, 2)


BY_SCHEMA = ("--desk-json", "schema")


def flooding(body):
    """Never ends a turn, fills every call with noise, and spoils some answers."""
    rng, view = random.Random(str(body)), view_of(body)
    noise = [" ".join([f"{rng.randrange(1000, 9999)}旅 abcd2345"] * 60) for _ in range(8)]
    calls = [(view.seat.instruments[-1], dict.fromkeys(TOOLS[view.seat.instruments[-1]].parameters, noise[0]))]
    return Says(calls=calls + [("post", {"text": text}) for text in noise[1:]] if rng.random() < 0.8 else [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "options", "context"),
    [
        (flooding, (), 8192),
        (flooding, ("--arm", "solo", "--context", 4096, "--thinking-budget", 0), 4096),
        (at_random(0), (*BY_SCHEMA, "--min-usable", 1), 8192),
    ],
    ids=["flooding", "a small context", "by schema"],
)
def test_however_wastefully_it_is_played_it_keeps_to_its_tokens_and_its_context(run, script, options, context):
    with StandIn(script) as server:
        summary = run(server, *options)
    assert summary["ended_because"] == "the model's tokens ran out" or "solo" in options  # Whose pass ends a round.
    assert 40_000 < summary["bill"]["total"]["input_tokens"] <= 50_000
    assert max(map(context_taken, server.chats)) <= context


def test_a_server_with_no_tool_calling_can_start_the_machine(run):
    def script(body):
        assert "tools" not in body
        calls = [{"tool": tool, **arguments} for tool, arguments in brisk(body).calls]
        return says_json({"calls": calls})

    with StandIn(script) as server:
        summary = run(server, *BY_SCHEMA)
    assert (summary["score"], summary["turns"], summary["model"]["retried"]) == (98, 18, 0)


def test_a_dead_server_is_a_failed_run_which_goes_on_without_paying_twice(run):
    with StandIn(lambda body: Fails(503) if view_of(body).turn == 7 else brisk(body)) as server:
        nobody = f"http://127.0.0.1:{free_port()}/v1"
        run(server, "--model-patience", 0, "--min-usable", 0, status=1, DASHSCOPE_BASE_URL=nobody)
        run(server, "--model-patience", 0, "--min-usable", 0, status=1)
        assert view_of(server.chats[-1]).turn == 6
        server.script = brisk
        summary = run(server)
    assert (summary["score"], summary["turns"]) == (98, 18)
    assert summary["model"]["answers"] == len(server.chats)
