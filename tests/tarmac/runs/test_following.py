"""`tarmac watch`, and the iterator under it."""

import json
import subprocess

import pytest

from society import BadInput
from society.log.keys import is_signed_by
from tarmac import RunService
from tests.scenarios.airline.models.scripts import diligent
from tests.shift import Shift
from tests.standin import StandIn
from tests.support import HUB_SMALL, Installation


def test_watch_streams_what_other_processes_sign_and_ends_with_the_run(tmp_path, tarmac):
    shift = Shift(tmp_path, HUB_SMALL)
    watcher, events = tarmac.start("watch", "day", "--json", stdout=subprocess.PIPE), []

    def read_to(kind):
        while (event := json.loads(watcher.stdout.readline()))["kind"] != kind:
            events.append(event)
        events.append(event)

    try:
        read_to("waiting")
        shift("override", "GGG777", "TM901", reason="GGG777 has a funeral")
        read_to("override")
        assert events[-1]["text"] == "override by desk: GGG777 has a funeral"
        shift("booking", "AAA111", accept=True)
        read_to("update")
        assert events[-1]["text"] == "update by desk (AAA111 accepted TM32)"
        shift("close")
        read_to("closing")
        assert watcher.wait(20) == 0
    finally:
        watcher.kill()
    signed = [entry for entry in map(json.loads, shift.result.files["log.jsonl"].splitlines()) if "sig" in entry]
    told = [event for event in events if event["hash"]]
    assert [(each["seq"], each["signature"]) for each in told] == [(each["seq"], each["sig"]) for each in signed]
    assert all(is_signed_by(shift.result.summary["key"], each["hash"], each["signature"]) for each in told)
    rounds = [each["round"] for each in told if each["kind"] == "round"]
    assert rounds == list(range(1, shift.result.summary["rounds"] + 1))
    assert f"sig {signed[-1]['sig'][:16]}  closed by desk" in tarmac("watch", "day").stdout


def test_following_takes_no_step_and_can_begin_anywhere(tmp_path):
    shift = Shift(tmp_path, HUB_SMALL)
    events = list(shift.service.follow("day", wait=False))
    assert [each.kind for each in events[-3:]] == ["ruling", "sweep", "waiting"]
    assert list(shift.service.follow("day", since=events[-3].seq, wait=False)) == events[-3:]
    assert shift.service.status("day").entries == shift.result.summary["entries"]
    with pytest.raises(BadInput):
        shift.service.follow("night")


def test_any_scenario_can_be_followed(tmp_path):
    service = RunService(tmp_path, engine="inline")
    first, *turns, last = service.follow(service.start("the-machine").run)
    assert (first.kind, last.kind) == ("opening", "closing")
    assert turns
    assert all(each.text.startswith("turn ") for each in turns)


@pytest.mark.slow
def test_with_a_model_each_round_has_its_tokens_and_cache_hits(tmp_path):
    with StandIn(diligent) as server:
        server.least_cached = 100  # No prompt here is long enough for the hosted cache.
        tarmac = Installation(tmp_path / "home", **server.environment)
        flags = "--brain", "qwen", "--engine", "inline", "--run-id", "day", "--json"
        total = json.loads(tarmac("run", HUB_SMALL, "--out", tmp_path / "out", *flags).stdout)["bill"]["total"]
    events = list(RunService(tarmac.home).follow("day"))
    for figure in ("input_tokens", "cached_tokens", "output_tokens"):
        assert sum(getattr(each.model, figure) for each in events if each.kind == "round") == total[figure] > 0
    assert f"({total['cached_tokens']:,} from cache)" in tarmac("watch", "day").stdout
