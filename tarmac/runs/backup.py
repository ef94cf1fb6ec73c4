"""An installation in one file: a zip of its signing key and of its runs, as a SQLite database."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import URL
from sqlalchemy.exc import DBAPIError

from society.errors import BadInput, RunFailed
from society.log.keys import Keys
from society.runtime.copying import copy_runs
from society.runtime.database import is_damage
from society.runtime.store import Damaged, Run, Store
from tarmac.runs.results import Backup, Restored
from workers.home import Home

DATABASE, KEY = "tarmac.db", "signing.key"
WORK = "desk/work/"  # What agents have taken, noted and done, which no log holds.


@dataclass(frozen=True)
class _Unpacked:
    store: Store
    key_file: Path
    key: str
    runs: list[Run]


def back_up(home: Home, file: Path) -> Backup:
    if not home.has_key:
        raise BadInput(f"There is no signing key to back up in {home.path}. Check TARMAC_HOME.")
    if not (file.parent.is_dir() and os.access(file.parent, os.W_OK | os.X_OK)):
        raise BadInput(f"Cannot write {file}: {file.parent} is no folder of yours. Give another file.")
    if file.exists() and not (file.is_file() and file.stat().st_size == 0):
        _check_superseded(file, home)
    _ = home.keys  # A key that cannot be read would make a backup that cannot be restored.
    with _scratch(file.resolve().parent) as folder:
        with _store_in(folder) as copy:
            copy_runs(home.store.engine, copy.engine)
            runs = copy.runs()
            for run in runs:  # Damage must not pass unnoticed into every backup.
                copy.entries(run.id, 0, run.head.length)
        with (
            _private(folder / "zip") as draft,
            zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
        ):
            for name, path in ((KEY, home.key_file), (DATABASE, folder / DATABASE)):
                with path.open("rb") as content, zipped.open(name, "w", force_zip64=True) as member:
                    shutil.copyfileobj(content, member)
        (folder / "zip").replace(file.resolve())
    return Backup(file, [run.id for run in runs])


def _check_superseded(file: Path, home: Home) -> None:
    with _unpacked(file, advice="Give a new file: this one would be lost.") as earlier:
        held = {run.id: run for run in home.store.runs()}
        if earlier.key != home.keys.public or not all(
            _goes_on(home.store, held.get(run.id), earlier.store, run) for run in earlier.runs
        ):
            raise BadInput(f"The backup {file} holds a key or decisions that this installation lacks. Give a new file.")


def _goes_on(store: Store, run: Run | None, earlier_store: Store, earlier: Run) -> bool:
    if run is None or not (run.head == earlier.head or store.has_passed(run, earlier.head)):
        return False
    return earlier_store.attachments(run.id, WORK).items() <= store.attachments(run.id, WORK).items()


def restore(home: Home, file: Path) -> Restored:
    """Each run of the backup goes back to where it then stood. Whatever that undoes is kept."""
    with _unpacked(file, advice="Give a file that `tarmac backup` wrote.") as backup:
        held, is_ours = _runs_unless_damaged(home), _key_of(home) == backup.key
        if not is_ours and home.is_key_given:
            raise BadInput(f"{home.key_file} does not hold the key of the backup. Unset TARMAC_SIGNING_KEY_FILE.")
        if not is_ours and any(run.key == _key_of(home) for run in held or ()):
            raise BadInput(f"The runs in {home.path} have another key than the backup. Use a new TARMAC_HOME.")
        if held is None and not home.is_database_in_home:
            raise BadInput("The database is damaged. Set TARMAC_DB_URL to a new, empty one, and restore into that.")
        then = {run.id: run for run in backup.runs}
        undone = [run.id for run in held or () if run.id in then and _is_ahead(home, run, backup.store, then[run.id])]
        kept = next(path for n in count(1) if not (path := home.path / f"before-restore-{n}").exists())
        if not is_ours:
            _move([home.key_file] * home.key_file.exists(), kept, home)
            with _scratch(home.folder()) as folder:
                with _private(folder / KEY) as key:
                    key.write(backup.key_file.read_bytes())
                (folder / KEY).replace(home.key_file)
        if held is None:
            # Its write-ahead log goes first, lest a crash leave that beside a new database.
            _move(sorted(home.path.glob(f"{home.database_file.name}*"), reverse=True), kept, home)
        if undone:
            back_up(home, home.folder(kept.name) / "backup.zip")
        copy_runs(backup.store.engine, home.store.engine)
        home.store.flush()
    return Restored(list(then), undone, kept if kept.exists() else None)


def _is_ahead(home: Home, run: Run, backup: Store, then: Run) -> bool:
    return not _goes_on(backup, then, home.store, run) or bool(home.store.inbox(run.id))


def _move(files: list[Path], kept: Path, home: Home) -> None:
    home.forget()
    for file in files:
        with suppress(FileNotFoundError):  # SQLite removes its write-ahead log as the last connection closes.
            file.rename(home.folder(kept.name) / file.name)


def _runs_unless_damaged(home: Home) -> list[Run] | None:
    try:
        runs = home.store.runs() if home.has_store else []
        if home.has_store and not home.store.is_sound():
            return None
        for run in runs:
            home.store.entries(run.id, 0, run.head.length)
    except (Damaged, DBAPIError) as error:
        if isinstance(error, Damaged) or is_damage(error):
            return None
        raise
    return runs


def _key_of(home: Home) -> str | None:
    try:
        return Keys.load(home.key_file).public
    except BadInput:
        return None


@contextmanager
def _unpacked(file: Path, advice: str) -> Iterator[_Unpacked]:
    with _scratch(None) as folder, ExitStack() as stack:
        try:
            with zipfile.ZipFile(file) as zipped:
                zipped.extractall(folder, (KEY, DATABASE))
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise BadInput(f"Cannot read {file}: {error.strerror}. {advice}") from None
        except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError):
            raise BadInput(f"{file} is no backup, or is not whole. {advice}") from None
        try:
            key, store = Keys.load(folder / KEY).public, stack.enter_context(_store_in(folder))
            runs = store.runs()
        except (DBAPIError, RunFailed):
            raise BadInput(f"The database in {file} is damaged. {advice}") from None
        yield _Unpacked(store, folder / KEY, key, runs)


@contextmanager
def _store_in(folder: Path) -> Iterator[Store]:
    store = Store(URL.create("sqlite", database=str(folder / DATABASE)))
    try:
        yield store
    finally:
        store.flush()


@contextmanager
def _scratch(within: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=".tarmac-backup-", dir=within) as folder:
        yield Path(folder)


@contextmanager
def _private(path: Path) -> Iterator[BinaryIO]:
    path.touch(mode=0o600)
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
