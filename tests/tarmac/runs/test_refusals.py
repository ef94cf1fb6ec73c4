"""Exit status 2 means that nothing has changed, and no request can block its run."""

import pytest
from msgspec import Raw
from msgspec.json import encode
from msgspec.structs import replace

from benchmarks.writer import write_case
from scripts.simulator.faults import Crash
from society.errors import BadInput, RunFailed
from society.runtime.database import inbox
from society.runtime.runner import Runner
from society.runtime.store import Store
from society.scenario.procedure import Request
from tarmac.airline.effects import Changes
from tarmac.runs.service import RunService
from tests.support import HUB_SMALL, Installation, hub_small, rows
from tests.tarmac.runs.desk import Desk
from tests.workers.harness import here

NIGHT_FLIGHT = ("override", "day", "BBB222", "TM34", "--reason", "A minor may not take it")
FUNERAL = ("override", "day", "KKK000", "TM34", "--reason", "A funeral")


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    assert desk.open() == 0
    return desk


@pytest.mark.slow
@pytest.mark.parametrize("state", ["at rest", "cut off", "with a request queued"])
def test_a_refused_command_changes_nothing(state, desk, tmp_path):
    if state != "at rest":
        desk.cut_off("apply_claims" if state == "cut off" else "conclude", "update", "day", desk.news)
    (tmp_path / "file").touch()
    case = hub_small()
    write_case(replace(case, terms=replace(case.terms, now=case.terms.now - 60)), stale := tmp_path / "stale")
    before = desk.everything()
    for command in [
        (*NIGHT_FLIGHT, "--out", tmp_path / "elsewhere", "--engine", "temporal"),
        ("override", "day", "NOBODY", "TM34", "--reason", "Asked"),
        ("approve", "day", "nonsense"),
        ("reject", "day", "nonsense"),
        ("update", "day", stale),
        ("update", "day", tmp_path / "missing"),
        ("close", "day", "--out", tmp_path / "file"),
        ("close", "day", "--out", tmp_path / "new" / ("x" * 300)),
        ("close", "night"),
        ("resume", "day", "--time-limit", "nan"),
        ("run", desk.news, "--run-id", "day", "--out", desk.out, "--engine", "temporal"),
    ]:
        assert desk(*command) == 2, command
        assert desk.everything() == before, command
    assert desk(*FUNERAL) == 0


@pytest.mark.parametrize("key", ["another", "none"])
def test_a_command_with_the_wrong_key_takes_no_effect_later(key, desk):
    key_file, log = desk.tarmac.home / "signing.key", desk.log
    right = key_file.read_text()
    key_file.write_text("ab" * 32) if key == "another" else key_file.unlink()
    before = desk.everything()
    for command in [("close", "day"), ("update", "day", desk.news, "--force"), FUNERAL, ("resume", "day")]:
        assert desk(*command) == 2
        assert desk.everything() == before
    key_file.write_text(right)
    assert desk("resume", "day") == 0
    assert desk.log == log


def test_a_command_that_temporal_refuses_takes_no_effect_later(desk, temporal_address):
    desk.tarmac.environment |= {"TEMPORAL_ADDRESS": temporal_address, "TEMPORAL_NAMESPACE": "misspelt"}
    before = desk.everything()
    for command in [("close", "day"), ("run", desk.news, "--out", desk.out), ("bench", "--out", desk.out)]:
        assert desk(*command, "--engine", "temporal") == 2
        assert desk.everything() == before


@pytest.mark.parametrize(
    "line",
    [
        "status day",
        "close day",
        "run storm-dfw --out out --arm nonsense",
        "run storm-dfw --out out --run-id a/b",
        "run the-machine --out out --keep-open",
        "backup saved.zip",
        "restore missing.zip",
    ],
)
def test_a_refused_command_makes_no_home(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert here(Installation(tmp_path / "home"), *line.split()) == 2
    assert list(tmp_path.iterdir()) == []


def test_a_request_is_checked_again_if_another_gets_in_first(desk, monkeypatch):
    check = Runner.check

    def overtaken(runner, run_id, request):
        check(runner, run_id, request)
        monkeypatch.setattr(Runner, "check", check)
        assert desk("close", "day") == 0

    monkeypatch.setattr(Runner, "check", overtaken)
    assert desk(*FUNERAL) == 2
    assert desk.store.inbox("day") == []


def test_a_refusal_that_no_check_foresaw_is_a_failure_and_the_outputs_are_up_to_date(desk, monkeypatch):
    desk.cut_off("reveal", "update", "day", desk.news)
    monkeypatch.setattr(Runner, "check", lambda *arguments: None)  # As when the run waits for a model.
    with pytest.raises(RunFailed, match="hard rule `minor`"):
        RunService(desk.tarmac.home).override("day", "BBB222", "TM34", reason="Asked")
    assert rows(desk.out / "changes.csv")


def test_bad_input_that_shows_only_in_a_step_is_a_failure(desk, monkeypatch):
    def refuse(*arguments):
        raise BadInput("DASHSCOPE_BASE_URL is not a URL.")

    monkeypatch.setattr(Runner, "take", refuse)
    assert desk(*FUNERAL) == 1


MALFORMED = {
    "no JSON": b"\xff{",
    "no request": b"[1]",
    "no known kind": encode(Request("bad", "cancel\0", "desk")),
    "another's id": encode(Request("other", "update", "desk")),
    **{
        f"{kind} of {payload.decode()}": encode(Request("bad", kind, "desk", payload=Raw(payload)))
        for kind in ("update", "override", "approve")
        for payload in (b"null", b"{}", b'{"rulebook":7}')
    },
}


@pytest.mark.parametrize("stored", MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_request_is_refused_and_the_run_goes_on(stored, desk, capsys):
    with desk.store.engine.begin() as connection:
        connection.execute(inbox.insert().values(run="day", id="bad", state="waiting", request=stored))
    assert desk("status", "day") == 0
    assert desk("close", "day") == 0
    assert "REFUSED" in capsys.readouterr().err
    assert (desk.store.fate("day", "bad")[0], desk.store.run("day").next_step) == ("refused", None)


def test_replay_into_the_runs_own_folder_keeps_its_references(desk):
    before = desk.everything()
    assert desk("replay", desk.out, "--out", desk.out, "--allow-open") == 0
    assert desk.everything() == before


def test_a_changed_case_in_the_same_folder_keeps_the_first_runs_log(desk, capsys):
    first = desk.log
    assert desk("run", desk.news, "--out", desk.out, "--engine", "inline") == 0
    assert f"kept in {desk.out / 'replaced' / '1'}" in capsys.readouterr().err
    assert desk.log != first == (desk.out / "replaced" / "1" / "log.jsonl").read_bytes()
    assert (
        desk("replay", desk.out / "replaced" / "1", "--out", desk.folder / "again", "--allow-open", "--case", HUB_SMALL)
        == 0
    )


def test_a_run_that_is_killed_as_soon_as_it_is_stored_resumes_with_its_references_and_columns(tmp_path, monkeypatch):
    desk, create = Desk(tmp_path), Store.create
    header, *lines = (desk.news / "bookings.csv").read_text().splitlines()
    (desk.news / "bookings.csv").write_text("\n".join([f"{header},note", *(f"{line},mine" for line in lines)]))

    def dying(*arguments):
        create(*arguments)
        raise Crash

    monkeypatch.setattr(Store, "create", dying)
    with pytest.raises(Crash):
        desk("run", desk.news, "--run-id", "day", "--engine", "inline", "--out", desk.out)
    assert desk("resume", "day", "--engine", "inline", "--out", desk.out) == 0
    assert ("AAA111", "mine") in [(row["booking"], row["note"]) for row in rows(desk.out / "plan.csv")]


def test_a_change_that_is_sent_again_after_a_crash_says_who_moved(desk):
    desk.cut_off("mediate", "update", "day", desk.news)
    (undisturbed := Desk(desk.folder / "undisturbed")).open()
    told = [RunService(each.tarmac.home).update("day", each.news).changes for each in (desk, undisturbed)]
    assert told[0] == told[1] != Changes()
