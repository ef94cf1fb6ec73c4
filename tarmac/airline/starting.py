"""`tarmac init`: a case folder to start from. Nothing that is there is ever overwritten."""

import filecmp
import shutil
from collections.abc import Iterable, Sequence
from datetime import datetime
from importlib.resources import files
from pathlib import Path

from scenarios.airline.files.faults import BadCell, CaseError
from scenarios.airline.files.folder import list_folder
from society.errors import BadInput


def write_starter(folder: Path) -> list[str]:
    starter = {file.name: file for file in (files("scenarios.airline.files") / "starter").iterdir()}
    # A bookings.csv beside the user's own Bookings.xlsx would spoil their case just as well.
    stems = {Path(name).stem for name in starter}
    _make_folder(folder, (path for path in folder.glob("*") if path.stem.casefold() in stems))
    for name, source in starter.items():
        with (folder / name).open("xb") as file:
            file.write(source.read_bytes())
    return sorted(starter)


def write_from_exports(folder: Path, given: Sequence[Path], now: str) -> list[str]:
    """Copies the exports, and writes a case.toml that describes them."""
    from scenarios.airline.files.guessing.describe import describe
    from scenarios.airline.files.settings import parse_now

    try:
        moment = parse_now(now).isoformat(timespec="seconds") if now else ""
        paths = list({path.resolve(): path for each in given for path in _files_in(each)}.values())
    except BadCell as problem:
        raise BadInput(f"{problem.cause}. {problem.suggestion}") from None
    names = [path.name for path in paths]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise BadInput(f"Two of the files are called {twice}. Rename one, or leave it out.")
    if not paths:
        raise BadInput(f"{given[0]} holds no exports. Give the files themselves.")
    text = describe(paths, [path.name for path in folder.glob("*")], datetime.now().astimezone(), moment)
    new = [
        path
        for path in paths
        if not ((there := folder / path.name).is_file() and filecmp.cmp(path, there, shallow=False))
    ]
    wanted = {"case.toml", *(path.name.casefold() for path in new)}
    _make_folder(folder, (path for path in folder.glob("*") if path.name.casefold() in wanted))
    for path in new:
        with path.open("rb") as source, (folder / path.name).open("xb") as copy:
            shutil.copyfileobj(source, copy)
    with (folder / "case.toml").open("x", encoding="utf-8", errors="replace") as file:
        file.write(text)
    return ["case.toml", *(path.name for path in new)]


def still_to_answer(folder: Path) -> str:
    """The faults that `check` would list."""
    from scenarios.airline.files.reader import read_case

    try:
        read_case(folder)
    except CaseError as error:
        return str(error)
    return ""


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    skipped = (".toml", ".md", ".pdf")
    return [
        each for each in list_folder(path, is_partial=True) if each.is_file() and each.suffix.casefold() not in skipped
    ]


def _make_folder(folder: Path, in_the_way: Iterable[Path]) -> None:
    if not next(path for path in (folder, *folder.absolute().parents) if path.exists() or path.is_symlink()).is_dir():
        raise BadInput(f"Cannot make the folder {folder}, because a file is in its way. Give another name.")
    if taken := sorted(path.name for path in in_the_way):
        raise BadInput(f"{folder} already holds {', '.join(taken)}, so nothing was written. Give a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
