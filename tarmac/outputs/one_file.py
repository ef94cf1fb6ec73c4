"""Writing a single table whole, for its owner alone, and over nothing but an earlier one of its kind."""

import os
import tempfile
from codecs import BOM_UTF8
from pathlib import Path

from society.errors import BadInput


def check_replaceable(path: Path, header: bytes) -> None:
    """Creates nothing."""
    folder = next(each for each in path.absolute().parents if os.path.lexists(each)) if path.name else None
    if not (folder and folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise BadInput(f"Cannot write {path}. Give --out a file in a folder of yours.")
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} is not a file. Give --out one such as proposals.csv.")
    if path.exists():
        with path.open("rb") as file:
            if file.read(len(header) + len(BOM_UTF8)).removeprefix(BOM_UTF8)[: len(header)] not in (b"", header):
                raise BadInput(f"{path} holds something else, which would be lost. Give --out another file.")


def write_file(path: Path, content: bytes) -> None:
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".tarmac-", dir=path.parent) as folder:
        (draft := Path(folder, "draft")).touch(mode=0o600)
        draft.write_bytes(content)
        draft.replace(path)
