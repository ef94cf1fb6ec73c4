"""Telling a person what their change did, or would do."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from scenarios.airline.ledger.facts import PSEUDONYM
from scenarios.airline.results.plan import plan_of
from scenarios.airline.scenario import Airline, round_taken_in
from society.errors import BadInput
from society.runtime.store import Run
from society.scenario.procedure import Request
from tarmac.airline.effects import Changes, changes_in
from tarmac.airline.roster import Roster
from tarmac.runs.references import FewReferences, kept_references
from tarmac.runs.results import RunResult
from workers.home import Home


@contextmanager
def naming_bookings(home: Home, run: Run) -> Iterator[None]:
    """A run that has no stored case knows its parties by their pseudonyms alone, even in a refusal."""
    try:
        yield
    except BadInput as refusal:
        if not re.search(PSEUDONYM, str(refusal)):
            raise
        raise BadInput(Roster(kept_references(home.store, run.id)).with_references(str(refusal))) from None


def with_changes(home: Home, before: Run, request: Request | None, result: RunResult) -> RunResult:
    """Those of the request or, after a verdict, of the amendments that waited for it. `before` is the run as it was."""
    if result.rulings or before.scenario != Airline.name:
        return result
    with home.runner.inspect(before.id) as (_, procedure):
        plan = plan_of(procedure)
        episodes = plan.state.record.episodes
        numbers = range(len(episodes) - 1, 0, -1)
        if request and request.kind in ("update", "override"):
            taken_in = round_taken_in(home.store.records(before.id), request)
            ours = (n for n in numbers if (amendment := episodes[n].amendment) and amendment.round == taken_in)
            wanted = [] if taken_in is None else [next(ours)]
        else:
            first = next((n for n in numbers if episodes[n].seq < before.head.length), 1)
            if not (wanted := list(range(first, len(episodes)))):
                return result
        roster = Roster(FewReferences(home.store, before.id))
        return replace(result, changes=changes_in(plan, wanted, roster))


def dry_run(home: Home, run: Run, request: Request, *, with_figures: bool = True) -> RunResult:
    records = home.store.records(run.id)
    plan = plan_of(home.runner.rehearse(run.id, request, records))
    episodes, changes = plan.state.record.episodes, Changes()
    if round_taken_in(records, request) is not None:
        changes = changes_in(plan, [len(episodes) - 1], Roster(FewReferences(home.store, run.id, records)))
        changes = replace(changes, needs_approval=bool(episodes[-1].verdicts))
    return RunResult(run.id, "dry run", plan.figures() if with_figures else {}, changes=changes)
