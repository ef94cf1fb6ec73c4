"""Writing a folder of outputs so that nobody ever sees half a file, or half a new folder."""

import os
import re
import secrets
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from society.errors import BadInput

HISTORY = "history"
LAST = "summary.json"  # While a folder that exists is being refreshed, this file is absent.
_STAGING = ".tarmac-writing-"
# What one kind of run writes and another does not. Left in place, it would pass for part of the new outputs.
_OURS = re.compile(r"(plan|rooms|extras|exceptions|changes)\.csv|report\.html|history/\d+\.json")


def check_writable(out: Path) -> None:
    """Creates nothing."""
    existing = next(path for path in (out.absolute(), *out.absolute().parents) if path.exists() or path.is_symlink())
    if not existing.is_dir():
        raise BadInput(f"Cannot write to {out}: {existing} is a file. Give --out a folder.")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise BadInput(f"Cannot write to {out}: no permission. Give --out a folder of yours.")


def write_folder(out: Path, files: Mapping[str, bytes], *, spare: Collection[str] = ()) -> None:
    """Files that are not ours stay, and so does anything under a name in `spare`."""
    out = out.resolve()
    is_new = not out.exists()
    beside = out.parent if is_new else out
    beside.mkdir(parents=True, exist_ok=True)
    _sweep_up(beside)
    staging = beside / f"{_STAGING}{os.getpid()}-{secrets.token_hex(4)}"
    files = {name: content for name, content in files.items() if name.partition("/")[0] not in spare}
    try:
        for name, content in files.items():
            _write(staging / name, content)
        if is_new:
            try:
                staging.rename(out)
                return
            except OSError:
                if not out.exists():  # Otherwise another command has made it meanwhile.
                    raise
        _move_in(staging, out, files.keys(), spare)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _move_in(staging: Path, out: Path, names: Collection[str], spare: Collection[str]) -> None:
    held_a_run = (out / "log.jsonl").exists()
    if LAST in names:
        (out / LAST).unlink(missing_ok=True)
    for path in [*out.glob("*"), *out.glob(f"{HISTORY}/*")] if held_a_run and "log.jsonl" in names else ():
        name = path.relative_to(out).as_posix()
        if _OURS.fullmatch(name) and name not in names and name.partition("/")[0] not in spare:
            path.unlink(missing_ok=True)
    for name in sorted(names, key=lambda name: name == LAST):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).replace(out / name)


def _sweep_up(folder: Path) -> None:
    """Removes what a killed command was writing."""
    for leftover in folder.glob(f"{_STAGING}*-*"):
        import psutil

        writer = leftover.name.removeprefix(_STAGING).partition("-")[0]
        if writer.isdigit() and not psutil.pid_exists(int(writer)):
            shutil.rmtree(leftover, ignore_errors=True)


def history_files(segments: Collection[bytes]) -> dict[str, bytes]:
    return {f"{HISTORY}/{number:05}.json": segment for number, segment in enumerate(segments)}


def history_beside(log: Path) -> list[bytes]:
    return [path.read_bytes() for path in sorted((log.parent / HISTORY).glob("[0-9]*.json"))]
