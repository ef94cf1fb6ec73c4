"""Answering one passenger."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from society.errors import BadInput
from tarmac.commands.options import Json, Log, TripNumber, TrustedKey
from tarmac.commands.terminal import say, show, show_json

if TYPE_CHECKING:
    from scenarios.airline.files.reader import CaseFolder


def explain(
    log: Log,
    booking: Annotated[str, Argument(metavar="BOOKING", help="Its reference or, without --case, its pseudonym.")],
    case: Annotated[str | None, Option("--case", metavar="CASE", help="The case that the run was made from.")] = None,
    trip: TripNumber = None,
    key: TrustedKey = None,
    as_json: Json = False,
) -> None:
    """Say what each displaced trip of a booking got, who has the better seats and why, and what would have helped.

    Example: tarmac explain out/log.jsonl REF007 --case my-case
    """
    import msgspec

    from scenarios.airline.domain.parties import booking_of, trip_number
    from scenarios.airline.results.plan import plan_of
    from tarmac.airline.answers import Answers
    from tarmac.airline.cases import airline_case, roster_for
    from tarmac.airline.explanation import Explainer, in_words, undisturbed
    from tarmac.airline.roster import Roster
    from tarmac.runs.trust import own_keys, read_log
    from workers.home import Home

    home = Home()
    verified = read_log(log, key, home, allow_open=True)
    plan = plan_of(verified.procedure)
    if not verified.is_closed:
        say("The log is not closed, so the plan may have changed since.")
    pseudonyms = set(map(booking_of, plan.world.parties))
    roster, folder, pseudonym = Roster(), None, booking if booking in pseudonyms else None
    if case:
        folder = airline_case(case, plan.opening.settings.seed)
        roster = roster_for(plan.world, folder, own_keys(verified, home))
        if pseudonym is None:
            booking = _as_in_the_case(booking, folder)
            pseudonym = next((name for name, reference in roster.references.items() if reference == booking), None)
    elif pseudonym is None:
        raise BadInput("A log holds no booking references. Add --case with the folder that the run was made from.")
    displaced = sorted((party for party in plan.world.parties if booking_of(party) == pseudonym), key=trip_number)
    if parties := [party for party in displaced if trip in (None, trip_number(party))]:
        answers = Answers(plan, roster)
        told = [Explainer(answers, party, folder.case if folder else None).explain() for party in parties]
    elif folder:
        told = [undisturbed(roster.reference_of(pseudonym) if pseudonym else booking, trip, folder.case)]
    else:
        raise BadInput(f"The log has no trip {trip} of that booking. Check the number against plan.csv.")
    if as_json:
        return show_json(
            msgspec.to_builtins(told[0] if len(told) == 1 else {"booking": told[0].booking, "trips": told})
        )
    return show("\n\n".join("\n".join(in_words(each, names_the_trip=len(displaced) > 1)) for each in told))


def _as_in_the_case(typed: str, folder: "CaseFolder") -> str:
    from scenarios.airline.files.spelling import did_you_mean, fold

    references = [booking.id for booking in folder.case.bookings]
    if typed in references:
        return typed
    folded = fold(typed)
    if len(alike := [reference for reference in references if fold(reference) == folded]) == 1:
        return alike[0]
    raise BadInput(f"The case has no booking {typed!r}. {did_you_mean(typed, references)}Check it against plan.csv.")
