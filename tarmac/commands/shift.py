"""The small changes of a shift: one flight, or one booking."""

import re
from typing import Annotated

from typer import Argument, Option

from society.errors import BadInput
from tarmac.commands.options import By, DryRun, Now, Reason, RunId, Sending, TripNumber, with_option_groups
from tarmac.commands.summary import show_result


@with_option_groups
def flight(
    run_id: RunId,
    name: Annotated[str, Argument(metavar="FLIGHT", help="Its id, as in flights.csv.")],
    cancel: Annotated[bool, Option("--cancel", help="It will not fly.")] = False,
    reinstate: Annotated[bool, Option("--reinstate", help="It is not cancelled or diverted after all.")] = False,
    delay: Annotated[int | None, Option(metavar="MINUTES", help="Its whole delay, in place of any before.")] = None,
    free: Annotated[
        list[str] | None, Option(metavar="CABIN=N", help="Unsold seats, before any that are only planned.")
    ] = None,
    divert: Annotated[str, Option(metavar="AIRPORT", help="It has left, and ends there.")] = "",
    now: Now = "",
    force: Annotated[bool, Option("--force", help="Cancel it though its time has passed: it never left.")] = False,
    reason: Reason = "",
    by: By = None,
    dry_run: DryRun = False,
    *,
    how: Sending,
) -> None:
    """Say what has happened to one flight of an open run, and plan for everyone on it.

    Example: tarmac flight 3f9c2a7be014 TM104 --cancel --now 14:30
    """
    result = how.service().flight(
        run_id,
        name,
        cancel=cancel,
        reinstate=reinstate,
        delay=delay,
        free=_seats(free or []),
        divert=divert,
        now=now,
        force=force,
        dry_run=dry_run,
        out=how.out,
        by=by,
        reason=reason,
    )
    show_result(result, how.as_json)


@with_option_groups
def booking(
    run_id: RunId,
    reference: Annotated[str, Argument(metavar="BOOKING", help="Its reference. It need not be displaced.")],
    trip: TripNumber = None,
    accept: Annotated[bool, Option("--accept", help="It takes its planned journey, which is then fixed.")] = False,
    decline: Annotated[bool, Option("--decline", help="It will never take those flights. Plan again.")] = False,
    journey: Annotated[
        str | None, Option(metavar="FLIGHTS", help="What it accepts or declines. Refused if it now has another.")
    ] = None,
    refund: Annotated[bool, Option("--refund", help="It takes a refund, and gives up its seats.")] = False,
    handled: Annotated[bool, Option("--handled", help="It has been seen to elsewhere, and leaves the plan.")] = False,
    ready: Annotated[str, Option(metavar="TIME", help="When it can leave.")] = "",
    at: Annotated[str, Option(metavar="AIRPORT", help="Where it really is.")] = "",
    needs: Annotated[str, Option(metavar="CODES", help="Needs to add, such as WCHR, or `none`.")] = "",
    split: Annotated[str, Option(metavar="N,N", help="Divide it into BOOKING/1, BOOKING/2 and so on.")] = "",
    room: Annotated[str, Option(metavar="HOTEL", help="It has its rooms there, and keeps them.")] = "",
    now: Now = "",
    reason: Reason = "",
    by: By = None,
    dry_run: DryRun = False,
    *,
    how: Sending,
) -> None:
    """Record what a passenger or an agent says of one booking in an open run.

    Example: tarmac booking 3f9c2a7be014 KKK000 --decline --reason "Cannot fly tonight"
    """
    if split and not re.fullmatch(r"\s*\d{1,9}(\s*[,+ ]\s*\d{1,9})*\s*", split):
        raise BadInput(f"--split: {split!r} is not a list of sizes. Write it like 2,3.")
    result = how.service().booking(
        run_id,
        reference,
        trip=trip,
        accept=accept,
        decline=decline,
        journey=journey,
        refund=refund,
        handled=handled,
        ready=ready,
        at=at,
        needs=needs,
        split=[int(size) for size in re.findall(r"\d+", split)],
        room=room,
        now=now,
        dry_run=dry_run,
        out=how.out,
        by=by,
        reason=reason,
    )
    show_result(result, how.as_json)


def _seats(typed: list[str]) -> dict[str, int]:
    seats = {}
    for each in (part for text in typed for part in text.split(",")):
        if not (match := re.fullmatch(r"\s*(\w+)\s*=\s*(-?\d{1,9})\s*", each)):
            raise BadInput(f"--free: {each!r} is not a cabin and its unsold seats. Write it like Y=12.")
        seats[match[1]] = int(match[2])
    return seats
