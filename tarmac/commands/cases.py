"""Starting a case, and checking one before it is run."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from society.errors import BadInput
from tarmac.commands.options import Json
from tarmac.commands.terminal import show, show_json, show_table


def init(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to write the case.")],
    more: Annotated[
        list[Path] | None, Argument(metavar="[FILES]...", help="The other files of --from.", show_default=False)
    ] = None,
    exports: Annotated[
        list[Path] | None,
        Option("--from", metavar="FILES", help="Your own exports, or their folder. They are copied, and described."),
    ] = None,
    now: Annotated[str, Option(metavar="TIME", help="With --from: the moment of planning, with its UTC offset.")] = "",
) -> None:
    """Write a small case to edit, or describe your own exports. Nothing that is there is ever overwritten.

    Example: tarmac init my-case --from inventory.csv segments.csv passengers.csv
    """
    from tarmac.airline import starting

    case = shlex.quote(str(folder))
    steps = f"  tarmac check {case}\n  tarmac run {case} --out out"
    if not exports:
        if more or now:
            raise BadInput("Files and --now go with --from, as in: tarmac init FOLDER --from FILES")
        show(f"Wrote {', '.join(starting.write_starter(folder))} to {folder}.")
        return show(f"Put your own flights and bookings in them, then:\n{steps}")
    show(f"Wrote {', '.join(starting.write_from_exports(folder, [*exports, *(more or ())], now))} to {folder}.")
    if questions := starting.still_to_answer(folder):
        show(f"\n{questions}\n")
    return show(f"{'Answer these' if questions else 'Read the guesses'} in {folder / 'case.toml'}, then:\n{steps}")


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
