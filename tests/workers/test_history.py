"""I7, and what a history may hold."""

import base64
import json
import shutil

import pytest

from activities.history import KEPT, HistoryKeeper
from society.errors import Violation
from society.scenario.verifier import verify_log
from tests.support import HUB_SMALL, KEYS, SEED, Installation, Negotiated, hub_small, rows
from tests.workers.harness import OnTemporal, here
from workers.history import check_history

COMPLETED = "activityTaskCompletedEventAttributes"


@pytest.mark.timeout(900)
def test_a_run_takes_200_updates_through_continue_as_new(temporal_address, tmp_path):
    run = OnTemporal(temporal_address, tmp_path, keep_open=True)
    sent = []
    for batch in (range(1, 2), range(2, 100), range(100, 201)):  # Each is taken by a new worker.
        sent += [run.delay("TM24", minutes) for minutes in batch]
        history = run.drive()
        check_history(run.verified(), history)
    run.send("close")
    history = run.drive()

    verified = verify_log(run.log, KEYS.public)
    check_history(verified, history)
    assert {run.store.fate(run.id, request) for request in sent} == {("taken", None)}
    assert [entry.kind for entry in verified.entries].count("update") == 200
    assert len(history) > 3
    assert max(len(json.loads(segment)["events"]) for segment in history) < 2100
    assert sorted(run.store.attachments(run.id, KEPT).values()) == sorted(history)


@pytest.fixture(scope="module")
def day(temporal_address, tmp_path_factory):
    """A run in several segments: its log and history while it was open, and once it had closed."""
    run = OnTemporal(temporal_address, tmp_path_factory.mktemp("day"), keep_open=True)
    early_history, early = run.drive(events_per_segment=50), run.verified()
    run.send("close")
    history = run.drive()
    check_history(early, early_history)
    check_history(run.verified(), history)
    return early, early_history, run.verified(), history


def refusal(verified, history):
    with pytest.raises(Violation) as caught:
        check_history(verified, history)
    assert caught.value.invariant == "I7"
    return caught.value.reason


def test_entries_that_no_step_wrote_fail(day):
    _, early_history, closed, _ = day
    assert "no step in the history wrote it" in refusal(closed, early_history)


def test_steps_whose_entries_the_log_lacks_fail(day):
    early, _, _, history = day
    assert "whose entries the log lacks" in refusal(early, history)


def test_another_valid_log_of_the_same_run_fails(day, temporal_address, tmp_path):
    _, _, _, history = day
    fork = OnTemporal(temporal_address, tmp_path, keep_open=True)
    fork.delay("TM24", 5)
    fork.runner.finish(fork.id)
    assert "disagree on the chain's head" in refusal(fork.verified(), history)


def test_the_log_of_another_run_fails(day):
    assert "not the step that is due" in refusal(verify_log(Negotiated(hub_small()).log, KEYS.public), day[-1])


def test_any_segment_dropped_repeated_or_swapped_fails(day):
    _, _, closed, history = day
    assert len(history) > 2
    for at in range(len(history)):
        refusal(closed, history[:at] + history[at + 1 :])
        refusal(closed, history[: at + 1] + history[at:])
    refusal(closed, [history[0], history[2], history[1], *history[3:]])


def test_any_step_dropped_from_the_history_or_given_another_head_fails(day):
    _, _, closed, history = day
    first = json.loads(history[0])["events"]
    completions = [at for at, event in enumerate(first) if COMPLETED in event]
    assert len(completions) > 5
    for at in completions:
        refusal(closed, [json.dumps({"events": first[:at] + first[at + 1 :]}).encode(), *history[1:]])
        events = json.loads(history[0])["events"]
        payload = events[at][COMPLETED]["result"]["payloads"][0]
        receipt = json.loads(base64.b64decode(payload["data"])) | {"head": "0" * 64}
        payload["data"] = base64.b64encode(json.dumps(receipt).encode()).decode()
        assert "chain's head" in refusal(closed, [json.dumps({"events": events}).encode(), *history[1:]])


@pytest.mark.parametrize("junk", [b"", b"[]", b"{}", b'{"events": []}', b'{"events": [1]}', b"\xff", b"[" * 100_000])
def test_a_file_that_is_no_history_fails(day, junk):
    assert "not one that Temporal exported" in refusal(day[2], [junk])


def test_closed_segments_are_never_asked_of_the_server_again(temporal_address, tmp_path, monkeypatch):
    run = OnTemporal(temporal_address, tmp_path, keep_open=True)
    run.drive(events_per_segment=50)
    kept, fetch = run.store.attachments(run.id, KEPT), HistoryKeeper.fetch

    def forgetful(keeper, segment):
        assert KEPT + segment.execution not in kept
        return fetch(keeper, segment)

    monkeypatch.setattr(HistoryKeeper, "fetch", forgetful)
    run.send("close")
    history = run.drive()
    assert len(kept) > 1
    check_history(run.verified(), history)


def test_a_run_verifies_and_goes_on_after_the_server_has_forgotten_it(tarmac, tmp_path):
    out = tmp_path / "out"
    assert here(tarmac, "run", HUB_SMALL, "--keep-open", "--run-id", "day", "--engine", "temporal", "--out", out) == 0
    shutil.rmtree(tarmac.home / "temporal")
    assert here(tarmac, "verify", out, "--history", "--allow-open") == 0
    assert here(tarmac, "close", "day") == 0
    shutil.rmtree(tarmac.home / "temporal")
    assert here(tarmac, "verify", out, "--history") == 0


def test_a_run_at_rest_leaves_the_next_worker_little_to_replay(tarmac, tmp_path):
    out = tmp_path / "out"
    assert here(tarmac, "run", HUB_SMALL, "--keep-open", "--run-id", "day", "--engine", "temporal", "--out", out) == 0
    assert here(tarmac, "flight", "day", "TM24", "--delay", "5") == 0
    *closed, latest = (json.loads(path.read_bytes())["events"] for path in sorted((out / "history").iterdir()))
    assert len(closed) == 2
    assert len(latest) < 25
    assert here(tarmac, "verify", out, "--history", "--allow-open") == 0


def test_a_run_goes_on_after_a_power_cut_has_cost_the_server_its_last_events(tarmac, tmp_path):
    out, server = tmp_path / "out", tarmac.home / "temporal"
    assert here(tarmac, "run", HUB_SMALL, "--keep-open", "--run-id", "day", "--engine", "temporal", "--out", out) == 0
    earlier = shutil.copytree(server, tmp_path / "earlier")
    assert here(tarmac, "flight", "day", "TM24", "--delay", "5") == 0
    shutil.rmtree(server)
    shutil.copytree(earlier, server)
    assert here(tarmac, "flight", "day", "TM24", "--delay", "10") == 0
    assert here(tarmac, "verify", out, "--history", "--allow-open") == 0


def texts(value):
    """Every string in a history, with each payload decoded."""
    if isinstance(value, dict):
        for name, part in value.items():
            yield from [base64.b64decode(part).decode()] if name == "data" else texts(part)
    elif isinstance(value, list):
        for part in value:
            yield from texts(part)
    else:
        yield str(value)


def test_no_payload_holds_a_name_a_need_a_bid_or_the_key(temporal_address, tmp_path):
    tarmac = Installation(tmp_path / "home", TEMPORAL_ADDRESS=temporal_address).with_fixed_key()
    case, out = shutil.copytree(HUB_SMALL, tmp_path / "case"), tmp_path / "out"
    header, *lines = (case / "bookings.csv").read_text().splitlines()
    named = [f"{header},name", *(f"{line},Surname{number}" for number, line in enumerate(lines))]
    (case / "bookings.csv").write_text("\n".join(named))
    assert here(tarmac, "run", case, "--keep-open", "--run-id", "day", "--out", out) == 0
    assert here(tarmac, "override", "day", "BBB222", "TM34", "--reason", "A funeral") == 2  # A minor, at night.
    assert here(tarmac, "override", "day", "KKK000", "TM34", "--reason", "A funeral", "--by", "Supervisor") == 0
    assert here(tarmac, "close", "day") == 0
    assert "Surname" in (out / "plan.csv").read_text()

    found = "\n".join(text for file in (out / "history").iterdir() for text in texts(json.loads(file.read_bytes())))
    entries = [json.loads(line) for line in (out / "log.jsonl").read_text().splitlines()]
    reveals = [reveal for entry in entries if entry["kind"] == "reveals" for reveal in entry["body"]["reveals"]]
    claims = [claim for reveal in reveals for claim in reveal["bid"].get("claims", ())]
    bookings = rows(case / "bookings.csv")
    secrets = {
        *(booking[column] for booking in bookings for column in ("booking", "name", "needs") if booking[column]),
        *("medical", "minor", "assist", "funeral", "Supervisor", "wants"),
        *(reveal["nonce"] for reveal in reveals),
        *(text for claim in claims for text in (claim["subject"], *claim["wants"])),
        *(SEED.hex(), base64.b64encode(SEED).decode(), str(tmp_path)),
    }
    assert claims
    assert entries[-1]["hash"] in found  # So the search does see inside payloads.
    assert [secret for secret in secrets if secret in found] == []
