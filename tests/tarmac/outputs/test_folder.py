import json
import os
import subprocess
from itertools import count

import pytest

from society.errors import BadInput
from tarmac.outputs.folder import check_writable, write_folder
from tarmac.outputs.manifest import LOG_ALONE, MANIFEST, fingerprint

OLD = {"log.jsonl": b"one\n", "plan.csv": b"old", "history/00000.json": b"old", "summary.json": b"old"}
NEW = {"summary.json": b"new", "log.jsonl": b"one\ntwo\n", "plan.csv": b"new"}  # The same run, later.
OTHER = {"log.jsonl": b"other\n", "plan.csv": b"other", "summary.json": b"other"}


def content(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def kept(number, files):
    return {f"replaced/{number}/{name}": each for name, each in files.items()}


def modes(folder):
    return {name: (folder / name).stat().st_mode & 0o777 for name in content(folder)}


def fails_at(call, write):
    """Whether `write` makes so many calls to the file system. That one finds the disk full."""
    numbers = count()

    def failing(real):
        def call_or_fail(*arguments, **keywords):
            if next(numbers) == call:
                raise OSError(28, "No space left on device")
            return real(*arguments, **keywords)

        return call_or_fail

    with pytest.MonkeyPatch.context() as patch:
        for name in ("fsync", "rename", "replace"):
            patch.setattr(os, name, failing(getattr(os, name)))
        try:
            write()
        except OSError:
            return True
    return False


def test_a_new_folder_appears_whole_or_not_at_all(tmp_path):
    for call in count():
        if not fails_at(call, lambda: write_folder(tmp_path / "out", NEW)):
            break
        assert list(tmp_path.iterdir()) == []
    assert call > len(NEW)
    assert content(tmp_path / "out") == NEW


@pytest.mark.parametrize(("new", "expected"), [(NEW, NEW), (OTHER, OTHER | kept(1, OLD))], ids=["later", "other"])
def test_a_folder_that_has_a_summary_is_all_old_or_all_new_and_a_rerun_ends_the_same(new, expected, tmp_path):
    for call in count():
        write_folder(out := tmp_path / str(call), OLD)
        if not fails_at(call, lambda: write_folder(out, new)):
            break
        assert content(out) in (OLD, expected) or "summary.json" not in content(out)
        write_folder(out, new)
        assert content(out) == expected
    assert call > 2 * len(new)
    assert content(out) == expected


def test_the_users_files_stay_and_a_killed_writers_go(tmp_path):
    with subprocess.Popen(["true"]) as dead:
        pass
    write_folder(tmp_path, OLD)
    (tmp_path / "notes.txt").write_bytes(b"mine")
    for writer in (dead.pid, os.getppid()):
        (tmp_path / f".tarmac-writing-{writer}-0").mkdir()
    write_folder(tmp_path, NEW)
    assert content(tmp_path) == NEW | {"notes.txt": b"mine"}
    assert {path.name for path in tmp_path.glob(".*")} == {MANIFEST, f".tarmac-writing-{os.getppid()}-0"}


def test_a_folder_under_a_file_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BadInput, match="is a file"):
        check_writable(tmp_path / "file" / "out")


def test_a_run_that_goes_on_piles_up_nothing(tmp_path):
    for number in range(1, 30):
        files = {"log.jsonl": b"entry\n" * number, f"new-{number % 3}.csv": b"%d" % number, "summary.json": b"{}"}
        write_folder(tmp_path, files, pytest.fail)
        assert content(tmp_path) == files
        if number % 5 == 0:
            (tmp_path / "log.jsonl").unlink()  # Someone has filed it away.


def test_a_file_of_the_users_own_is_kept_and_they_are_told_where(tmp_path):
    (tmp_path / "plan.csv").write_bytes(b"mine")
    (tmp_path / "changes.csv").write_bytes(b"mine too")
    write_folder(tmp_path, OLD, (said := []).append)
    (tmp_path / "plan.csv").write_bytes(b"odd")  # As long as what was written.
    write_folder(tmp_path, NEW, said.append)
    mine = {"changes.csv": b"mine too"} | kept(1, {"plan.csv": b"mine"}) | kept(2, {"plan.csv": b"odd"})
    assert content(tmp_path) == NEW | mine
    assert [line.partition(" kept in ")[2] for line in said] == [f"{tmp_path}/replaced/{n}: plan.csv." for n in (1, 2)]


def test_another_runs_outputs_are_kept_together_whatever_their_names(tmp_path):
    first = OLD | {"any-new-table.csv": b"old"}
    for files in (first, OTHER, NEW, OLD):  # The last is the third as it was earlier.
        write_folder(tmp_path, files)
    assert content(tmp_path) == OLD | kept(1, first) | kept(2, OTHER) | kept(3, NEW)


def test_a_folder_of_the_first_release_is_kept_once(tmp_path):
    write_folder(tmp_path, OLD)
    (tmp_path / MANIFEST).unlink()
    write_folder(tmp_path, NEW)
    write_folder(tmp_path, NEW | {"summary.json": b"again"})
    assert content(tmp_path) == NEW | {"summary.json": b"again"} | kept(1, OLD)


def test_a_replay_from_the_log_alone_only_mends_the_runs_own_folder(tmp_path):
    write_folder(tmp_path, OLD | {"report.html": b"references"})
    (tmp_path / "report.html").unlink()
    bare = {"log.jsonl": OLD["log.jsonl"], "plan.csv": b"pseudonyms", "report.html": b"pseudonyms", "summary.json": b""}
    write_folder(tmp_path, bare, source=LOG_ALONE)
    assert content(tmp_path) == OLD | {"report.html": b"pseudonyms"}
    write_folder(tmp_path, NEW)
    assert content(tmp_path) == NEW


def test_a_slower_command_does_not_put_an_earlier_state_back(tmp_path):
    write_folder(tmp_path, NEW)
    assert not write_folder(tmp_path, OLD, is_outdated=lambda: True)
    assert content(tmp_path) == NEW


def test_a_bench_replaces_only_its_own_report(tmp_path):
    for source, report in [("bench 1", b"first"), ("bench 1", b"again"), ("bench 2", b"other")]:
        write_folder(tmp_path / "runs" / "0", OLD)
        write_folder(tmp_path, {"runs.csv": report}, source=source)
    runs = {f"runs/0/{name}": each for name, each in OLD.items()}
    assert content(tmp_path) == runs | {"runs.csv": b"other"} | kept(1, {"runs.csv": b"again"})


def test_nothing_outside_the_folder_is_touched(tmp_path):
    out, outside = tmp_path / "out", tmp_path / "outside"
    write_folder(outside, OLD)
    out.mkdir()
    (out / "history").symlink_to(outside / "history")
    (out / "plan.csv").symlink_to(outside / "plan.csv")
    (out / "summary.json").mkdir()
    names = ("../outside/plan.csv", str(outside / "summary.json"), "history/00000.json", "")
    (out / MANIFEST).write_text(json.dumps({name: {fingerprint(b"old"): "run"} for name in names}))
    write_folder(out, files := OTHER | {"history/00000.json": b"other"})
    assert content(outside) == OLD
    assert {name: (out / name).read_bytes() for name in files} == files
    assert sorted(path.name for path in (out / "replaced" / "1").iterdir()) == ["history", "plan.csv", "summary.json"]


def test_only_the_owner_reads_of_passengers_and_no_mode_widens(tmp_path):
    before = os.umask(0o022)
    try:
        write_folder(out := tmp_path / "out", OLD)
        assert modes(out) == {"log.jsonl": 0o600, "plan.csv": 0o600, "summary.json": 0o644, "history/00000.json": 0o644}
        for name, mode in {"log.jsonl": 0o400, "plan.csv": 0o666, "summary.json": 0o640}.items():
            (out / name).chmod(mode)
        write_folder(out, NEW | {"plan.csv": b"old"})
        assert modes(out) == {"log.jsonl": 0o400, "plan.csv": 0o600, "summary.json": 0o640}
    finally:
        os.umask(before)
