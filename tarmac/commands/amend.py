"""What a person sends to an open run: news, a verdict, an override, or the word to close."""

import getpass
import hashlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from society.errors import BadInput
from tarmac.commands.options import Json, NewOut, NoWorker, RunId, SameEngine, TripNumber

if TYPE_CHECKING:
    from society.scenario.procedure import Request
    from society.runtime.store import Run
    from tarmac.runs.service import Conductor

By = Annotated[str | None, Option("--by", metavar="NAME", help="Who decides, for the log. By default, your login.")]
Reason = Annotated[str, Option("--reason", metavar="TEXT", help="Why, for the log, which others may read.")]
RulingId = Annotated[str | None, Argument(metavar="[RULING]", help="Needed only if several rulings wait.")]


def update(
    run_id: RunId,
    case: Annotated[str, Argument(metavar="CASE", help="A newer snapshot of the whole case.")],
    force: Annotated[
        bool,
        Option("--force", help="Trust it over the run: an earlier `now`, legs not flown after all, bookings gone."),
    ] = False,
    out: NewOut = None,
    by: By = None,
    engine: SameEngine = None,
    no_worker: NoWorker = False,
    as_json: Json = False,
) -> None:
    """Bring an open run up to date, and plan for what changed. changes.csv lists who moved.

    Example: tarmac update 3f9c2a7be014 snapshots/1800
    """
    from scenarios.airline.updates.reconcile import is_news
    from scenarios.airline.scenario import airline
    from tarmac.runs.driver import keep_references
    from tarmac.airline.cases import snapshot_of
    from tarmac.commands.terminal import say

    conductor, run = _open_run(run_id, out, no_worker, as_json)
    home = conductor.home
    snapshot, roster = snapshot_of(case, home.store.opening(run.id), home.keys, is_forced=force)
    keep_references(home, run.id, roster.references)
    request = _request("update", run, by, "forced" * force, snapshot, is_once=not force)
    if home.store.fate(run.id, request.id)[0] == "taken":
        with home.runner.inspect(run.id) as (run, procedure):
            assert procedure.holdings
            world = airline(procedure.holdings.world)
            if is_news(world, procedure.holdings, snapshot):  # It is sent again to undo another of the same `now`.
                request = _request("update", run, by, "", snapshot)
            else:
                say("This snapshot has been taken in before, and is not applied again.")
        if snapshot.terms.now < world.terms.now:
            return conductor.go_on(run, engine, request)  # The user's columns stay those of the newer snapshot.
    return conductor.go_on(run, engine, request, roster=roster)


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
    out: NewOut = None,
    by: By = None,
    engine: SameEngine = None,
    no_worker: NoWorker = False,
    as_json: Json = False,
) -> None:
    """Put a party on given flights, and plan the rest around it. The hard rules still hold.

    A ground transfer at either end follows from the flights.

    Example: tarmac override 3f9c2a7be014 KKK000 TM34 --reason "Bereavement"
    """
    from scenarios.airline.ledger.names import BY_GROUND
    from scenarios.airline.updates.override import Override, is_in_force
    from scenarios.airline.scenario import airline
    from tarmac.runs.driver import kept_references

    conductor, run = _open_run(run_id, out, no_worker, as_json)
    parties = {reference: party for party, reference in kept_references(conductor.home, run.id).items()}
    alike = [reference for reference in parties if reference.casefold() == booking.casefold()]
    booking = alike[0] if len(alike) == 1 else booking
    if booking not in parties:
        raise BadInput(f"Run {run.id} does not rebook {booking!r}. Check the reference against plan.csv.")
    legs = tuple(flight for word in flights for flight in word.split())
    cabins = tuple(letter.upper() for word in cabin or () for letter in word.split())
    if not legs:
        raise BadInput(f"Give the journey's flights, or the word `{BY_GROUND}` for one that is all by ground.")
    legs = () if legs == (BY_GROUND,) else legs
    order = Override(parties[booking], legs, cabins * len(legs) if len(cabins) == 1 else cabins, trip)
    why = _for_log(conductor, run, reason, is_required=True)
    request = _request("override", run, by, why, order, is_once=True)
    if conductor.home.store.fate(run.id, request.id)[0] == "taken":
        with conductor.home.runner.inspect(run.id) as (run, procedure):
            assert procedure.holdings
            if not is_in_force(airline(procedure.holdings.world), procedure.holdings, order):
                request = _request("override", run, by, why, order)
    conductor.go_on(run, engine, request)


def approve(
    run_id: RunId,
    ruling: RulingId = None,
    reason: Reason = "",
    out: NewOut = None,
    by: By = None,
    engine: SameEngine = None,
    no_worker: NoWorker = False,
    as_json: Json = False,
) -> None:
    """Let a ruling that waits for approval stand. The party that it favours then keeps its seats.

    Example: tarmac approve 3f9c2a7be014 --reason "Checked with the medical desk"
    """
    _decide("approve", *_open_run(run_id, out, no_worker, as_json, may_be_closed=True), ruling, reason, by, engine)


def reject(
    run_id: RunId,
    ruling: RulingId = None,
    reason: Reason = "",
    out: NewOut = None,
    by: By = None,
    engine: SameEngine = None,
    no_worker: NoWorker = False,
    as_json: Json = False,
) -> None:
    """Refuse a ruling that waits for approval. The party that it favours is then kept off the disputed flight.

    Example: tarmac reject 3f9c2a7be014 --reason "Article 11 comes first"
    """
    _decide("reject", *_open_run(run_id, out, no_worker, as_json, may_be_closed=True), ruling, reason, by, engine)


def close(
    run_id: RunId,
    reason: Reason = "",
    out: NewOut = None,
    by: By = None,
    engine: SameEngine = None,
    no_worker: NoWorker = False,
    as_json: Json = False,
) -> None:
    """End an open run, and sign the end of its log.

    Example: tarmac close 3f9c2a7be014
    """
    conductor, run = _open_run(run_id, out, no_worker, as_json, may_be_closed=True)
    request = _request("close", run, by, _for_log(conductor, run, reason), None, is_once=True)
    conductor.go_on(run, engine, request if run.next_step else None)


def _open_run(
    run_id: str, out: Path | None, no_worker: bool, as_json: bool, *, may_be_closed: bool = False
) -> tuple["Conductor", "Run"]:
    from tarmac.runs.service import Conductor
    from workers.home import Home

    conductor = Conductor(Home(), out, not no_worker, as_json)
    run = conductor.find(run_id)
    if run.next_step is None and not may_be_closed:
        raise BadInput(f"Run {run.id} is closed. To steer a run, start it with --keep-open.")
    return conductor, run


def _decide(
    kind: str, conductor: "Conductor", run: "Run", ruling: str | None, reason: str, by: str | None, engine: str | None
) -> None:
    from tarmac.commands.terminal import say

    if _is_decided(conductor, run, kind, ruling):
        say(f"Ruling {ruling} already has that verdict.")
        return conductor.go_on(run, engine)
    if run.next_step is None or conductor.home.store.is_at_rest(run):
        ruling = _waiting_ruling(run, ruling)
    elif ruling is None:
        # Nobody has yet said what the run waits for, and a verdict must never fall on a ruling that was not seen.
        say("The run was cut off. It goes on with any verdict that was sent before, and this command adds none.")
        return conductor.go_on(run, engine)
    return conductor.go_on(run, engine, _request(kind, run, by, _for_log(conductor, run, reason), ruling))


def _waiting_ruling(run: "Run", ruling: str | None) -> str:
    waiting = list(run.stop.drafts) if run.stop else []
    if not waiting:
        raise BadInput(f"No ruling of run {run.id} waits for a verdict. See `tarmac status {run.id}`.")
    if ruling not in waiting and (ruling or len(waiting) > 1):
        raise BadInput(f"Name one of the rulings that wait: {', '.join(waiting)}. See `tarmac status {run.id}`.")
    return ruling or waiting[0]


def _is_decided(conductor: "Conductor", run: "Run", kind: str, ruling: str | None) -> bool:
    from society.negotiation.procedure import Negotiation

    with conductor.home.runner.inspect(run.id) as (_, procedure):
        verdicts = procedure.state.record.verdicts if isinstance(procedure, Negotiation) else []
        return any((verdict.draft, verdict.is_approved) == (ruling, kind == "approve") for verdict in verdicts)


def _for_log(conductor: "Conductor", run: "Run", reason: str, *, is_required: bool = False) -> str:
    """The reason, with each booking reference in it turned into its pseudonym."""
    from tarmac.runs.driver import kept_references

    if is_required and not reason.strip():
        raise BadInput("Say why, with --reason. It goes in the log.")
    references, said = kept_references(conductor.home, run.id), reason.lower()
    # A reference that is a bare short number cannot be told from a count or a time.
    mentioned = [p for p, ref in references.items() if ref.lower() in said and (len(ref) > 4 or not ref.isdigit())]
    for party in sorted(mentioned, key=lambda party: -len(references[party])):
        reason = re.sub(rf"(?<!\w){re.escape(references[party])}(?!\w)", party, reason, flags=re.IGNORECASE)
    return reason


def _request(
    kind: str, run: "Run", by: str | None, reason: str, payload: object, *, is_once: bool = False
) -> "Request":
    """With `is_once`, the same content is the same request whenever it is sent."""
    import msgspec

    from society.scenario.procedure import Request

    content = msgspec.json.encode(payload)
    identity = hashlib.sha256(f"{kind} {'' if is_once else run.head.hash} ".encode() + content).hexdigest()
    who, why = (text.encode(errors="replace").decode() for text in (by or getpass.getuser(), reason))
    return Request(identity, kind, who, why, msgspec.Raw(content))
