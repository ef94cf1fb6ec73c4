import json
from itertools import count

import pytest

from tests.scenarios.machine.attempts import logged
from tests.scenarios.machine.scripts import brisk
from tests.standin import StandIn
from tests.support import Installation
from tests.tarmac.test_crashes import crashes
from tests.workers.harness import here


def test_both_engines_write_the_same_log_and_each_turn_is_a_step_of_the_history(temporal_address, tmp_path):
    tarmac, out = Installation(tmp_path / "home", TEMPORAL_ADDRESS=temporal_address).with_fixed_key(), tmp_path / "out"
    summary = json.loads(tarmac("run", "the-machine", "--out", out, "--json").stdout)
    assert (summary["score"], summary["turns"], summary["engine"]) == (98, 18, "temporal")
    assert (out / "log.jsonl").read_bytes() == b"".join(logged())
    assert here(tarmac, "verify", out / "log.jsonl", "--history") == 0
    assert here(tarmac, "replay", out / "log.jsonl", "--out", tmp_path / "again") == 0
    assert (tmp_path / "again" / "report.html").read_bytes() == (out / "report.html").read_bytes()


def test_a_model_plays_on_temporal(temporal_address, tmp_path):
    with StandIn(brisk) as server:
        tarmac = Installation(tmp_path / "home", TEMPORAL_ADDRESS=temporal_address, **server.environment)
        summary = json.loads(
            tarmac("run", "the-machine", "--brain", "qwen", "--out", tmp_path / "out", "--json").stdout
        )
    assert (summary["score"], summary["bill"]["total"]["calls"]) == (98, len(server.chats))
    assert here(tarmac, "verify", tmp_path / "out" / "log.jsonl", "--history") == 0


@pytest.mark.slow
@pytest.mark.parametrize("is_after", [False, True], ids=["before", "after"])
def test_a_crash_at_a_transaction_leaves_the_same_log(is_after, tmp_path):
    expected = b"".join(logged())
    for transaction in count(is_after, 4):
        tarmac = Installation(tmp_path / str(transaction)).with_fixed_key()
        command = ["run", "the-machine", "--engine", "inline", "--out", tarmac.home / "out"]
        if not crashes(tarmac, command, transaction, is_after):
            break
        assert (tarmac.home / "out" / "log.jsonl").read_bytes() == expected
    assert transaction > 18


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--arm", "greedy"], "society, random, silent, boaster, solo"),
        (["--arm", "silent", "--brain", "qwen"], "--brain policy"),
        (["--keep-open"], "no use for --keep-open"),
    ],
)
def test_an_option_that_does_not_apply_is_bad_input(options, advice, tmp_path, capsys):
    tarmac = Installation(tmp_path / "home", DASHSCOPE_API_KEY="unused")
    assert here(tarmac, "run", "the-machine", "--engine", "inline", "--out", tmp_path / "out", *options) == 2
    assert advice in capsys.readouterr().err
