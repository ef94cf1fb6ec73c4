"""Keeping an installation safe, and bringing it back."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from tarmac.commands.options import Json, Sending
from tarmac.commands.terminal import show, show_json

File = Annotated[Path, Argument(metavar="FILE")]


def backup(file: File, as_json: Json = False) -> None:
    """Save the signing key and every run in one file. Runs may be going meanwhile.

    Example: tarmac backup tarmac-backup.zip
    """
    saved = Sending().service().backup(file)
    if as_json:
        return show_json({"file": str(saved.file), "runs": saved.runs})
    return show(f"Saved {len(saved.runs):,} run(s) in {saved.file}. It holds the private key, so keep it secret.")


def restore(file: File, as_json: Json = False) -> None:
    """Bring back the key and the runs of a backup, as they then stood. Other runs stay as they are.

    Example: tarmac restore tarmac-backup.zip
    """
    done = Sending().service().restore(file)
    if as_json:
        return show_json(vars(done) | {"kept": done.kept and str(done.kept)})
    show(f"Restored {len(done.runs):,} run(s). `tarmac resume RUN` goes on with one, and writes its outputs.")
    if done.undone:
        show(f"These had gone further since the backup: {', '.join(done.undone)}.")
    return show(f"What the restore replaced is kept in {done.kept}.") if done.kept else None
