"""What a person sends to an open run: news, a verdict, an override, or the word to close."""

from typing import Annotated

from typer import Argument, Option

from tarmac.commands.options import By, DryRun, Now, Reason, RunId, Sending, TripNumber, with_option_groups
from tarmac.commands.summary import show_result

RulingId = Annotated[str | None, Argument(metavar="[RULING]", help="Needed only if several rulings wait.")]


@with_option_groups
def update(
    run_id: RunId,
    case: Annotated[str, Argument(metavar="CASE", help="A newer snapshot of the whole case.")],
    partial: Annotated[bool, Option("--partial", help="The folder holds only changed rows and columns.")] = False,
    allow_removals: Annotated[
        bool, Option("--allow-removals", help="The displaced parties that it lacks are really gone.")
    ] = False,
    force: Annotated[
        bool,
        Option("--force", help="Trust it over the run: an earlier `now`, legs not flown after all, bookings gone."),
    ] = False,
    reason: Reason = "",
    by: By = None,
    dry_run: DryRun = False,
    *,
    how: Sending,
) -> None:
    """Bring an open run up to date, and plan for what changed. changes.csv lists who moved.

    Example: tarmac update 3f9c2a7be014 snapshots/1800
    """
    result = how.service().update(
        run_id,
        case,
        partial=partial,
        allow_removals=allow_removals,
        force=force,
        dry_run=dry_run,
        out=how.out,
        by=by,
        reason=reason,
    )
    show_result(result, how.as_json)


@with_option_groups
def override(
    run_id: RunId,
    booking: Annotated[str, Argument(metavar="BOOKING")],
    flights: Annotated[list[str], Argument(metavar="FLIGHT...", help="The flights in order, or `ground` for none.")],
    reason: Reason,
    trip: TripNumber = None,
    cabin: Annotated[
        list[str] | None,
        Option(metavar="LETTER", help="Once, or once for each flight. By default, the best to be had."),
    ] = None,
    now: Now = "",
    by: By = None,
    dry_run: DryRun = False,
    *,
    how: Sending,
) -> None:
    """Put a party on given flights, and plan the rest around it. The hard rules still hold.

    A ground transfer at either end follows from the flights.

    Example: tarmac override 3f9c2a7be014 KKK000 TM34 --reason "Bereavement"
    """
    legs, cabins = " ".join(flights), " ".join(cabin or ())
    result = how.service().override(
        run_id, booking, legs, cabins=cabins, trip=trip, now=now, dry_run=dry_run, out=how.out, by=by, reason=reason
    )
    show_result(result, how.as_json)


@with_option_groups
def approve(run_id: RunId, ruling: RulingId = None, reason: Reason = "", by: By = None, *, how: Sending) -> None:
    """Let a ruling that waits for approval stand. The party that it favours then keeps its seats.

    Example: tarmac approve 3f9c2a7be014 --reason "Checked with the medical desk"
    """
    show_result(how.service().decide(run_id, ruling, out=how.out, approve=True, by=by, reason=reason), how.as_json)


@with_option_groups
def reject(run_id: RunId, ruling: RulingId = None, reason: Reason = "", by: By = None, *, how: Sending) -> None:
    """Refuse a ruling that waits for approval. The party that it favours is then kept off the disputed flight.

    Example: tarmac reject 3f9c2a7be014 --reason "Article 11 comes first"
    """
    show_result(how.service().decide(run_id, ruling, out=how.out, approve=False, by=by, reason=reason), how.as_json)


@with_option_groups
def close(run_id: RunId, reason: Reason = "", by: By = None, *, how: Sending) -> None:
    """End an open run, and sign the end of its log.

    Example: tarmac close 3f9c2a7be014
    """
    show_result(how.service().close(run_id, out=how.out, by=by, reason=reason), how.as_json)
