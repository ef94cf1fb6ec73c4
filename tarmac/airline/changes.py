"""changes.csv: who moved at each update or override, and why."""

from collections.abc import Iterator

import msgspec

from scenarios.airline.domain.wording import cabins_of, flights_of
from scenarios.airline.ledger.facts import Update
from scenarios.airline.ledger.names import BY_GROUND
from scenarios.airline.ledger.world import Travel
from scenarios.airline.results.plan import Plan
from society.negotiation.record import Change, Episode
from tarmac.airline.roster import Roster
from tarmac.outputs.spreadsheet import to_csv

COLUMNS = (
    *("amendment", "booking", "old_flights", "old_cabins", "new_flights", "new_cabins", "reason", "log_entry"),
    "trip",
)


def changes_csv(plan: Plan, roster: Roster) -> bytes:
    """Who moved at each update or override, the latest last."""
    episodes = enumerate(plan.state.record.episodes[1:], 1)
    return to_csv(COLUMNS, (row for number, episode in episodes for row in _changes(number, episode, plan, roster)))


def _changes(number: int, episode: Episode, plan: Plan, roster: Roster) -> Iterator[tuple[object, ...]]:
    assert episode.amendment
    update = msgspec.json.decode(episode.amendment.change, type=Update)
    # Rooms and extras change too, and have no travel.
    travels = [each for each in episode.changes if isinstance(each.before, Travel) or isinstance(each.after, Travel)]
    for change in sorted(travels, key=lambda change: roster.trip_of(change.subject)):
        before, after = (each if isinstance(each, Travel) else None for each in (change.before, change.after))
        if reason := _reason(change, before, after, episode, update, plan):
            booking, trip = roster.trip_of(change.subject)
            seq = max(change.cause.seq if change.cause else 0, episode.seq)
            yield number, booking, *_cells(before), *_cells(after), roster.with_references(reason), seq, trip


def _cells(travel: Travel | None) -> tuple[str, str]:
    """Its flights and cabins. Only an unseated party has no flights."""
    if travel is None or travel.journey is None:
        return "", ""
    return flights_of(travel.journey) or BY_GROUND, cabins_of(travel.journey)


def _reason(
    change: Change, before: Travel | None, after: Travel | None, episode: Episode, update: Update, plan: Plan
) -> str | None:
    assert episode.amendment
    if before is None:
        return "newly displaced"
    if after is None:
        return "no longer among the bookings"
    if before.whole == after.whole and (before.journey is None) == (after.journey is None):
        return None  # It has only flown a leg.
    if change.subject in update.lost:
        return update.lost[change.subject]
    if episode.kind == "override" and change.subject in episode.amendment.pins:
        return f"override by {episode.amendment.by}: {episode.amendment.reason}"
    if change.cause and change.cause.how == "upgrade":
        return "the run moved to this release's rules"
    if change.cause is None or change.cause.seq <= episode.seq:
        return "ticketed outside the plan"
    for verdict in episode.verdicts:
        if not verdict.is_approved and any(referral.favoured == change.subject for referral in verdict.referrals):
            return f"a ruling in its favour was rejected by {verdict.by}"
    if before.journey is None:
        return "seats came free"
    if plan.were_own_seats(change.subject, before.journey):
        return "a journey came free that beats its delayed flights"
    return "moved by a ruling, to save a protected party"
