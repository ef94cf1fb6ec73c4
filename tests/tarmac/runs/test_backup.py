import shutil
import threading
import zipfile

import pytest
from sqlalchemy import event

from society.runtime.database import entries
from tarmac.runs.service import RunService
from tests.services import new_database
from tests.support import HUB_SMALL, KEYS, Installation
from tests.tarmac.runs.desk import Desk
from tests.workers.harness import here


@pytest.fixture
def file(tmp_path):
    return tmp_path / "saved.zip"


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    assert desk.open() == 0
    return desk


def copy_of_the_two_files(home, folder):
    folder.mkdir(exist_ok=True)
    for name in ("signing.key", "tarmac.db"):
        shutil.copy(home / name, folder)
    return Installation(folder)


def test_the_key_and_the_database_file_are_whole_once_a_command_ends(tarmac, tmp_path):
    tarmac("run", HUB_SMALL, "--keep-open", "--run-id", "day", "--engine", "inline", "--out", tmp_path / "out")
    tarmac("status", "day")
    assert not list(tarmac.home.glob("tarmac.db-*"))
    assert here(copy_of_the_two_files(tarmac.home, tmp_path / "copy"), "close", "day") == 0


def test_so_they_are_after_a_call_while_a_worker_has_the_database_open(desk, tmp_path):
    with desk.store.engine.connect():
        RunService(desk.tarmac.home).close("day")
        copy = copy_of_the_two_files(desk.tarmac.home, tmp_path / "copy")
    assert RunService(copy.home).status("day").state == "closed"


@pytest.mark.parametrize("way", ["sqlite-sqlite", "sqlite-postgres", "postgres-sqlite"])
def test_a_run_that_was_cut_off_goes_on_in_a_new_home(way, tmp_path, file, request):
    def settings(database):
        is_postgres = database == "postgres"
        return {"TARMAC_DB_URL": new_database(request.getfixturevalue("postgres_cluster"))} if is_postgres else {}

    first, second = map(settings, way.split("-"))
    desk, elsewhere = Desk(tmp_path, **first), Installation(tmp_path / "elsewhere", **second)
    desk.open()
    desk.cut_off("mediate", "update", "day", desk.news)
    assert desk("backup", file) == 0
    assert here(elsewhere, "restore", file) == 0
    assert here(elsewhere, "close", "day", "--out", tmp_path / "restored") == desk("close", "day") == 0
    for name in ("log.jsonl", "plan.csv"):
        assert (tmp_path / "restored" / name).read_bytes() == (desk.out / name).read_bytes()
    assert [path.stat().st_mode & 0o077 for path in (file, elsewhere.home / "signing.key")] == [0, 0]


def test_a_backup_is_of_one_moment_though_the_run_goes_on(database_url, tmp_path, file, monkeypatch):
    desk = Desk(tmp_path, TARMAC_DB_URL=database_url)
    desk.open()
    log = desk.log
    monkeypatch.setenv("TARMAC_DB_URL", database_url)
    service, has_moved = RunService(desk.tarmac.home), threading.Event()

    @event.listens_for(service.home.store.engine, "before_cursor_execute")
    def move_on(connection, cursor, statement, *_):
        if "society_entries.line" in statement and not has_moved.is_set():
            has_moved.set()
            RunService(desk.tarmac.home).update("day", desk.news)

    service.backup(file)
    assert desk.log != log
    service.restore(file)
    assert service.resume("day").files["log.jsonl"] == log


def test_a_restore_keeps_what_it_undoes_and_leaves_other_runs(desk, file):
    service, log = RunService(desk.tarmac.home), desk.log
    service.backup(file)
    closed = service.close("day").files["log.jsonl"]
    later = RunService(desk.tarmac.home, engine="inline").start(desk.news).run
    restored = RunService(desk.tarmac.home).restore(file)
    assert (restored.undone, {each.run: each.state for each in service.runs()}) == (
        ["day"],
        {"day": "waiting", later: "closed"},
    )
    assert service.resume("day").files["log.jsonl"] == log  # It had the later state in memory.
    assert (desk.out / "replaced" / "1" / "log.jsonl").read_bytes() == closed
    assert service.restore(restored.kept / "backup.zip").kept is None
    assert service.resume("day").files["log.jsonl"] == closed


def test_a_worker_forgets_a_state_that_a_restore_has_undone(desk, file):
    worker = RunService(desk.tarmac.home)
    worker.backup(file)
    worker.override("day", "KKK000", "TM34", reason="A funeral")
    assert desk("restore", file) == desk("update", "day", desk.news) == desk("close", "day") == 0
    log = desk.log
    assert worker.resume("day").files["log.jsonl"] == log


@pytest.mark.parametrize("since", ["close", "update"])
def test_a_run_goes_on_though_temporal_has_gone_further(since, tmp_path, temporal_address, file):
    desk = Desk(tmp_path, TEMPORAL_ADDRESS=temporal_address)
    assert desk.open("temporal") == desk("backup", file) == 0
    assert desk(since, "day", *[desk.news] * (since == "update")) == desk("restore", file) == 0
    assert desk("override", "day", "KKK000", "TM34", "--reason", "A funeral") == desk("close", "day") == 0
    assert desk("verify", desk.out, "--history") == 0
    assert b'"kind":"update"' not in desk.log


@pytest.mark.parametrize("damage", ["header", "pages", "entry"])
def test_a_damaged_database_is_called_so_and_a_backup_replaces_it(damage, desk, file, tmp_path, capsys):
    desk("backup", file)
    database, log = desk.tarmac.home / "tarmac.db", desk.log
    if damage == "entry":
        with (store := desk.store).engine.begin() as connection:
            changed = log.splitlines()[1].replace(b'"round":1', b'"round":2')
            connection.execute(entries.update().where(entries.c.seq == 1).values(line=changed))
        store.flush()
    else:
        whole, start = database.read_bytes(), 0 if damage == "header" else 4096
        database.write_bytes(whole[:start] + b"\xff" * (len(whole) - start))
    for command in (("resume", "day"), ("backup", tmp_path / "later.zip")):
        assert desk(*command) == 1
        said = capsys.readouterr().err
        assert "damaged" in said
        assert "tarmac restore" in said
        assert "Nothing is lost" not in said
    assert desk("restore", file) == desk("resume", "day") == 0
    assert desk.log == log
    assert (desk.tarmac.home / "before-restore-1" / "tarmac.db").exists()


def test_nothing_is_restored_from_a_file_that_is_not_whole(desk, file):
    desk("backup", file)
    whole = file.read_bytes()
    with zipfile.ZipFile(other := file.with_name("other.zip"), "w") as zipped:
        zipped.writestr("signing.key", "ab" * 32)
        zipped.writestr("tarmac.db", "no database" * 100)
    middle = len(whole) // 2
    for content in (b"", whole[:middle], whole[:middle] + bytes(8) + whole[middle + 8 :], other.read_bytes()):
        file.write_bytes(content)
        before = desk.everything()
        assert desk("restore", file) == 2
        assert desk.everything() == before


def test_a_backup_replaces_only_one_that_it_supersedes(desk, file, tmp_path):
    assert desk("backup", early := tmp_path / "early.zip") == desk("backup", file) == 0
    assert desk("close", "day") == desk("backup", file) == desk("restore", early) == 0
    before = desk.everything()
    for target in (file, desk.out / "plan.csv", desk.tarmac.home / "tarmac.db", tmp_path, tmp_path / "no" / "folder"):
        assert desk("backup", target) == 2
    assert desk.everything() == before


def test_a_key_is_replaced_only_if_no_run_needs_it(desk, file, tmp_path):
    desk("backup", file)
    idle, busy = RunService(tmp_path / "idle"), RunService(tmp_path / "busy", engine="inline")
    busy.start(HUB_SMALL)
    assert here(Installation(busy.home.path), "restore", file) == 2
    assert idle.home.keys.public != KEYS.public
    made_by_mistake = idle.home.key_file.read_bytes()
    assert (idle.restore(file).kept / "signing.key").read_bytes() == made_by_mistake
    assert idle.home.keys.public == KEYS.public


def test_a_bench_goes_on_though_temporal_has_finished_it(tmp_path, temporal_address, file):
    desk = Desk(tmp_path, TEMPORAL_ADDRESS=temporal_address)
    bench = ("bench", "--case", HUB_SMALL, "--arm", "society", "--out", desk.out)
    assert desk(*bench, "--detach") == desk("backup", file) == desk(*bench) == desk("restore", file) == 0
    assert desk.store.runs()[0].next_step
    assert desk(*bench) == 0
    assert not (desk.out / "replaced").exists()
