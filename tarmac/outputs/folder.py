"""Writing a folder of outputs so that nobody ever sees half a file or half a new folder, and nothing is lost."""

import os
import secrets
import shutil
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from society.errors import BadInput
from tarmac.outputs.manifest import LOG, MANIFEST, Clearance, Manifest, clearance, manifest_of

HISTORY = "history"
LAST = "summary.json"  # While a folder that exists is being refreshed, this file is absent.
REPLACED = "replaced"
LONGEST_NAME = 255
_STAGING = ".tarmac-writing-"
_SHARED = (LAST, HISTORY, MANIFEST)  # Any other file may hold a name or a need, and is for its owner alone.


def check_writable(out: Path) -> None:
    """Creates nothing."""
    if "\0" in str(out) or any(len(os.fsencode(part)) > LONGEST_NAME for part in out.parts):
        raise BadInput("--out is no name that a folder can have. Give a shorter, plainer one.")
    for folder in (out, out / REPLACED):
        places = (folder.absolute(), *folder.absolute().parents)
        existing = next(path for path in places if os.path.lexists(path))
        if not existing.is_dir():
            raise BadInput(f"Cannot write to {out}: {existing} is a file. Move it, or give --out another folder.")
        if not os.access(existing, os.W_OK | os.X_OK):
            raise BadInput(f"Cannot write to {out}: no permission. Give --out a folder of yours.")


def write_folder(
    out: Path,
    files: Mapping[str, bytes],
    say: Callable[[str], None] = lambda line: None,
    *,
    source: str = "run",
    is_outdated: Callable[[], bool] = lambda: False,
) -> bool:
    """Replaces only what the same `source` wrote for the same run. Anything else in the way moves to `replaced/`.

    Returns False, having written nothing, if it would displace another log and `is_outdated` says so.
    """
    out, new = out.resolve(), manifest_of(files, source)
    _sweep_up(out)
    if not out.exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        with _staging(out.parent) as staging:
            for name, content in {**files, MANIFEST: _encode(new)}.items():
                _write(staging / name, content, _mode(name))
            try:
                staging.rename(out)
                return True
            except OSError:
                if not out.exists():  # Otherwise another command has made it meanwhile.
                    raise
    with _locked(out), _staging(out) as staging:
        plan = clearance(out, files.get(LOG), new, source)
        if not plan.is_same_run and is_outdated():
            return False
        # The log goes first, so that no file is ever newer than the log beside it.
        due = sorted(files.keys() - plan.stay.keys(), key=lambda name: (name == LAST, name != LOG, name))
        for name in due:
            _write(staging / name, files[name], _mode(name, out / name))
        _move_in(staging, out, {name: new[name] for name in due}, plan, say)
    return True


def _move_in(staging: Path, out: Path, due: Manifest, plan: Clearance, say: Callable[[str], None]) -> None:
    def list_files(manifest: Manifest) -> None:
        _write(staging / MANIFEST, _encode(manifest), _mode(MANIFEST, out / MANIFEST))
        (staging / MANIFEST).replace(out / MANIFEST)

    if LAST in plan.superseded:
        (out / LAST).unlink()
    _set_aside(out, sorted(plan.to_keep, key=lambda name: name != LAST), say)
    going = {name: marks | due.get(name, {}) for name, marks in plan.superseded.items()}
    list_files(plan.stay | due | going)
    for name in going.keys() - due.keys():
        (out / name).unlink(missing_ok=True)
    for name, marks in plan.stay.items():
        if marks:
            _narrow(out / name, _mode(name))
    for name in due:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).replace(out / name)
    list_files(plan.stay | due)
    with suppress(OSError):
        (out / HISTORY).rmdir()  # If it is empty.


def _set_aside(out: Path, names: Collection[str], say: Callable[[str], None]) -> None:
    """Into `replaced/1`, `replaced/2` and so on. After a crash, it goes on filling the same folder."""
    gathering = out / REPLACED / "unfinished"

    def finish() -> None:
        numbers = [int(path.name) for path in gathering.parent.iterdir() if path.name.isdecimal()]
        kept = gathering.rename(gathering.with_name(str(max(numbers, default=0) + 1)))
        held = ", ".join(sorted(path.name for path in kept.iterdir()))
        say(f"The new outputs would have replaced other files. They are kept in {kept}: {held}.")

    if any(os.path.lexists(gathering / name) for name in names):
        finish()
    for name in names:
        gathering.parent.mkdir(exist_ok=True)
        gathering.mkdir(mode=0o700, exist_ok=True)
        (gathering / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).rename(gathering / name)
    if gathering.exists():
        finish()


def _encode(manifest: Manifest) -> bytes:
    return msgspec.json.encode({name: marks for name, marks in manifest.items() if marks}, order="sorted")


def _mode(name: str, replacing: Path | None = None) -> int:
    """Never wider than that of the file which it replaces."""
    mode = 0o666 if name.partition("/")[0] in _SHARED else 0o600
    return mode & replacing.stat().st_mode if replacing and replacing.is_file() else mode


def _narrow(path: Path, mode: int) -> None:
    if (now := path.stat().st_mode & 0o777) & ~mode:
        with suppress(PermissionError):  # It is another user's, or the file system has no modes.
            path.chmod(now & mode)


def _write(path: Path, content: bytes, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Commands take turns at a folder, where its file system can lock one."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _sweep_up(out: Path) -> None:
    """Removes what a killed command was writing."""
    for leftover in (path for folder in (out.parent, out) for path in folder.glob(f"{_STAGING}*-*")):
        import psutil

        writer = leftover.name.removeprefix(_STAGING).partition("-")[0]
        if writer.isdecimal() and not psutil.pid_exists(int(writer)):
            shutil.rmtree(leftover, ignore_errors=True)


@contextmanager
def _staging(beside: Path) -> Iterator[Path]:
    staging = beside / f"{_STAGING}{os.getpid()}-{secrets.token_hex(4)}"
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def history_files(segments: Collection[bytes]) -> dict[str, bytes]:
    return {f"{HISTORY}/{number:05}.json": segment for number, segment in enumerate(segments)}


def history_beside(log: Path) -> list[bytes]:
    return [path.read_bytes() for path in sorted((log.parent / HISTORY).glob("[0-9]*.json"))]
