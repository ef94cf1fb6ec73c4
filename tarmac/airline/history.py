"""What has happened to a booking since the run first saw it, also once it has left the plan."""

from collections.abc import Iterator
from dataclasses import dataclass

from scenarios.airline.domain.clock import evening_of
from scenarios.airline.domain.parties import booking_of, trip_number
from scenarios.airline.domain.wording import CAUSES, listed
from scenarios.airline.results.journal import Move, Standing, Turn, turns
from scenarios.airline.results.plan import Plan
from tarmac.airline.changes import reason_for
from tarmac.airline.roster import Roster


@dataclass(frozen=True)
class Happening:
    amendment: int
    log_entry: int
    by: str  # Who sent the amendment. Empty for the first plan.
    text: str
    status: str  # After it: as in plan.csv, or refunded, handled, split, dropped or not displaced.


def histories(plan: Plan, roster: Roster, pseudonym: str) -> dict[str, list[Happening]]:
    """For each trip of the booking that the log has ever named."""
    named = (party for party in plan.ever_named if party.startswith(pseudonym) and booking_of(party) == pseudonym)
    parties = sorted(named, key=trip_number)
    told: dict[str, list[Happening]] = {party: [] for party in parties}
    for turn in turns(plan, only=parties):
        amendment = turn.episode.amendment
        for move in turn.moves:
            if text := roster.with_references(" ".join(_sentences(move, turn))):
                cause = move.cause if amendment else move.placement and move.placement.cause
                seq = max(turn.episode.seq, cause.seq if cause else 0)
                happening = Happening(turn.number, seq, amendment.by if amendment else "", text, _status(move))
                told[next(party for party in parties if party in move.parties)].append(happening)
    return told


def _status(move: Move) -> str:
    if move.placement:
        return move.placement.status
    return move.ending.what if move.ending else "dropped" if move.before else "not displaced"


def _sentences(move: Move, turn: Turn) -> Iterator[str]:
    before, after = move.before, move.after
    if reason := turn.number and reason_for(move, turn, is_any_record_news=True):
        yield f"{reason[0].upper()}{reason[1:].rstrip('.')}."
    if after is None:
        return
    if before is None and not move.recorded and not move.split_from:
        yield f"{CAUSES[after.party.cause]}."
    if move.changes_journey:
        is_own = move.placement and move.placement.way.is_on_own_flights and before is None
        lost = f" in place of {_journey(before)}" if before and before.travel.journey is not None else ""
        yield f"It {'keeps' if is_own else 'has'} {_journey(after)}{lost}."
    elif before and before.party.status != after.party.status != "open":
        yield "It is ticketed as planned." if after.party.status == "ticketed" else "It has left on its last leg."
    if move.changes_rooms:
        stays = [f"{hotel} on {evening_of(night)}" if night else hotel for night, hotel in after.beds]
        yield f"It sleeps at {listed(stays)}." if stays else "It has no room now."


def _journey(standing: Standing) -> str:
    if (journey := standing.travel.journey) is None:
        return "no seat"
    return " + ".join(f"{flight} in {cabin}" for flight, cabin in journey) or "a ground transfer"
