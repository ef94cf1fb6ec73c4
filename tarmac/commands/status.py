"""Seeing where runs stand."""

from dataclasses import asdict

from tarmac.commands.options import Json, RunId, Sending
from tarmac.commands.summary import show_waiting
from tarmac.commands.terminal import show, show_json, show_table


def runs(as_json: Json = False) -> None:
    """List the runs in this installation's database, oldest first.

    Example: tarmac runs
    """
    listings = [vars(each) for each in Sending().service().runs()]
    if as_json:
        show_json(listings)
    elif listings:
        columns = ("run", "scenario", "state", "updated", "detail")
        show_table([[name.upper() for name in columns], *([each[name] for name in columns] for each in listings)])
    else:
        show("There are no runs yet. Start one with: tarmac run storm-dfw --out out")


def status(run_id: RunId, as_json: Json = False) -> None:
    """Show where a run stands, and what it waits for.

    Example: tarmac status 3f9c2a7be014
    """
    found = Sending().service().status(run_id)
    if as_json:
        return show_json(asdict(found))
    rows = ((name, value) for name, value in vars(found).items() if value and name not in ("rulings", "waiting"))
    show_table((name.replace("_", " ").capitalize(), value) for name, value in rows)
    return show_waiting(found) if found.rulings else None
