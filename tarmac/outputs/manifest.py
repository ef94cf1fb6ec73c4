"""What Tarmac has written in a folder, and so what new outputs may replace there without loss."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import msgspec

MANIFEST = ".outputs.json"
LOG = "log.jsonl"
LOG_ALONE = "log"  # The source of files that hold nothing which their log does not.
_FINGERPRINT = re.compile(r"\d{1,18}:[0-9a-f]{64}")
_UNLISTED = (
    "plan.csv",
    "extras.csv",
    "exceptions.csv",
    "changes.csv",
    "report.html",
    "history/[0-9]*.json",
)  # By 0.1.0.

# By name, each content that Tarmac may have left there, with its source. There are two while a file is being replaced.
Manifest = dict[str, dict[str, str]]


@dataclass
class Clearance:
    """What must happen to the files in a folder before new outputs move in."""

    is_same_run: bool
    stay: Manifest = field(default_factory=dict)
    superseded: Manifest = field(default_factory=dict)  # The new outputs hold all that these do.
    to_keep: list[str] = field(default_factory=list)


def fingerprint(content: bytes | memoryview) -> str:
    return f"{len(content)}:{hashlib.sha256(content).hexdigest()}"


def manifest_of(files: Mapping[str, bytes], source: str) -> Manifest:
    return {name: {fingerprint(content): source} for name, content in files.items()}


def clearance(out: Path, log: bytes | None, new: Manifest, source: str) -> Clearance:
    """Changes nothing. `log` is the one among the new files, if there is one."""
    listed = _read(out)
    if log is None:
        is_same_run = LOG not in listed
    else:
        is_same_run = LOG in listed and all(
            fingerprint(memoryview(log)[: int(each.partition(":")[0])]) == each for each in listed[LOG]
        )
    found = {name: _fingerprint_at(out / name) for name in _in_the_way(out, {*listed, *new})}
    is_same_log, tops = found.get(LOG) in new.get(LOG, ()), {name.partition("/")[0] for name in new}
    result = Clearance(is_same_run)
    for name, mark in found.items():
        wrote = listed.get(name, {}).get(mark)
        is_richer = is_same_log and source == LOG_ALONE and wrote not in (None, LOG_ALONE)
        if mark in new.get(name, ()) or is_richer or (is_same_log and name.partition("/")[0] not in tops):
            result.stay[name] = {mark: wrote or source} if wrote or name in new else {}
        elif is_same_run and wrote and (wrote in (source, LOG_ALONE) or name == LOG):
            result.superseded[name] = {mark: wrote}
        else:
            result.to_keep.append(name)
    return result


def _read(out: Path) -> Manifest:
    """The folder may have come from anyone, so a name that leads out of it is ignored."""
    try:
        listed = msgspec.json.decode((out / MANIFEST).read_bytes(), type=Manifest)
    except (FileNotFoundError, PermissionError, ValueError):
        unlisted = (path for pattern in _UNLISTED for path in out.glob(pattern)) if (out / LOG).exists() else ()
        return {path.relative_to(out).as_posix(): {} for path in unlisted}
    return {
        name: marks
        for name, marks in listed.items()
        if all(re.fullmatch(r"[^.\\:\0][^\\:\0]{0,200}", part) for part in name.split("/"))
        and all(map(_FINGERPRINT.fullmatch, marks))
    }


def _in_the_way(out: Path, names: set[str]) -> list[str]:
    """What exists under these names, or else stands where one of them needs a folder."""
    found = set()
    for name in names:
        for part in (*map(str, reversed(PurePosixPath(name).parents[:-1])), name):
            path = out / part
            if path.is_symlink() or (path.exists() and (part == name or not path.is_dir())):
                found.add(part)
                break
    return sorted(found)


def _fingerprint_at(path: Path) -> str:
    """Empty for anything but a plain file that can be read."""
    if path.is_symlink() or not path.is_file():
        return ""
    try:
        with path.open("rb") as file:
            return f"{path.stat().st_size}:{hashlib.file_digest(file, 'sha256').hexdigest()}"
    except PermissionError:
        return ""
