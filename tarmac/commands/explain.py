"""Answering one passenger, and seeing what else could be done for one."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from tarmac.commands.options import Json, Log, RunId, Sending, TripNumber, TrustedKey
from tarmac.commands.summary import show_options
from tarmac.commands.terminal import say, show, show_json


def explain(
    log: Log,
    booking: Annotated[str, Argument(metavar="BOOKING", help="Its reference or, without --case, its pseudonym.")],
    case: Annotated[str | None, Option("--case", metavar="CASE", help="The case that the run was made from.")] = None,
    trip: TripNumber = None,
    key: TrustedKey = None,
    as_json: Json = False,
) -> None:
    """Say what each displaced trip of a booking got and when, who has the better seats, and what would have helped.

    Example: tarmac explain out/log.jsonl REF007 --case my-case
    """
    import msgspec

    from tarmac.airline.explanation import in_words
    from tarmac.runs.advice import explain_from_log
    from workers.home import Home

    told = explain_from_log(Home(), log, key, booking, case, trip, say)
    if as_json:
        return show_json(
            msgspec.to_builtins(told[0] if len(told) == 1 else {"booking": told[0].booking, "trips": told})
        )
    names_the_trip = len(told) > 1 or trip is not None
    return show("\n\n".join("\n".join(in_words(each, names_the_trip=names_the_trip)) for each in told))


def options(
    run_id: RunId,
    booking: Annotated[str, Argument(metavar="BOOKING")],
    trip: TripNumber = None,
    most: Annotated[int, Option(metavar="N", min=1, help="How many of the best to list.")] = 8,
    as_json: Json = False,
) -> None:
    """Rank the journeys that a party could have, each with whom it would move. It changes nothing.

    Example: tarmac options 3f9c2a7be014 KKK000
    """
    found = Sending().service().options(run_id, booking, trip=trip, most=most)
    return show_json(asdict(found)) if as_json else show_options(run_id, found)
