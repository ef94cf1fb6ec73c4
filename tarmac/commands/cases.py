"""Starting a case, and checking one before it is run."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from society.errors import BadInput
from tarmac.commands.options import Json
from tarmac.commands.terminal import show, show_json, show_table


def init(folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to write the case.")]) -> None:
    """Write a small case to edit. Nothing that is there is ever overwritten.

    Example: tarmac init my-case
    """
    from importlib.resources import files

    starter = {file.name: file for file in (files("scenarios.airline.files") / "starter").iterdir()}
    if not next(path for path in (folder, *folder.absolute().parents) if path.exists() or path.is_symlink()).is_dir():
        raise BadInput(f"Cannot make the folder {folder}, because a file is in its way. Give another name.")
    # A bookings.csv beside the user's own Bookings.xlsx would spoil their case just as well.
    stems = {Path(name).stem for name in starter}
    if taken := sorted(path.name for path in folder.glob("*") if path.stem.casefold() in stems):
        raise BadInput(f"{folder} already holds {', '.join(taken)}, so nothing was written. Give a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in starter.items():
        with (folder / name).open("xb") as file:
            file.write(source.read_bytes())
    case = shlex.quote(str(folder))
    show(f"Wrote {', '.join(sorted(starter))} to {folder}.")
    show(f"Put your own flights and bookings in them, then:\n  tarmac check {case}\n  tarmac run {case} --out out")


def check(
    case: Annotated[str, Argument(metavar="CASE", help="A case folder, or a built-in case such as storm-dfw.")],
    as_json: Json = False,
) -> None:
    """List every fault in a case by file, line and column, or else say who is displaced.

    Example: tarmac check my-case
    """
    import msgspec

    from scenarios.airline.files.faults import CaseError
    from tarmac.airline.cases import airline_case
    from tarmac.airline.survey import in_rows, survey

    try:
        found = survey(airline_case(case))
    except CaseError as error:
        if not as_json:
            raise
        show_json({"ok": False, "faults": msgspec.to_builtins(error.faults)})
        raise Exit(2) from None
    if as_json:
        return show_json({"ok": True, **found})
    show_table(in_rows(found))
    return show(f"No faults. Make the plan with: tarmac run {shlex.quote(case)} --out out")
