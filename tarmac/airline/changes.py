"""changes.csv and segments.csv: who moved at each amendment and why, and what to change in a reservation system."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from scenarios.airline.domain.case import Flight
from scenarios.airline.domain.clock import local_time
from scenarios.airline.domain.wording import cabins_of, flights_of
from scenarios.airline.ledger.names import BY_GROUND
from scenarios.airline.results.journal import Move, Standing, Turn
from scenarios.airline.results.plan import unflown_seats
from tarmac.airline.roster import Roster
from tarmac.outputs.spreadsheet import encode_cell, encode_cells, encode_text

CHANGE_COLUMNS = (
    *("amendment", "booking", "old_flights", "old_cabins", "new_flights", "new_cabins", "reason", "log_entry"),
    *("trip", "old_rooms", "new_rooms"),
)
SEGMENT_COLUMNS = (
    *("amendment", "booking", "trip", "action", "status", "flight", "cabin", "follows"),
    *("origin", "destination", "departure", "arrival", "passengers", "divided_from"),
)


def change_rows(turn: Turn, roster: Roster) -> list[tuple[object, ...]]:
    """The first plan has none."""
    rows: list[tuple[object, ...]] = []
    for move in sorted(turn.moves, key=lambda move: roster.trip_of(move.parties[0])) if turn.number else ():
        if reason := reason_for(move, turn):
            (booking, trip), seq = roster.trip_of(move.parties[0]), move.cause.seq if move.cause else 0
            journeys, rooms = (*_journey(move.before), *_journey(move.after)), (_rooms(move.before), _rooms(move.after))
            why = roster.with_references(reason), max(seq, turn.episode.seq)
            rows.append((turn.number, booking, *journeys, *why, trip, *rooms))
    return rows


def _journey(standing: Standing | None) -> tuple[str, str]:
    """Its flights and cabins. Only an unseated party has no flights."""
    if standing is None or (journey := standing.travel.journey) is None:
        return "", ""
    return flights_of(journey) or BY_GROUND, cabins_of(journey)


def _rooms(standing: Standing | None) -> str:
    return "; ".join(f"{night} {hotel}" for night, hotel in standing.beds) if standing else ""


def reason_for(move: Move, turn: Turn, *, is_any_record_news: bool = False) -> str | None:
    """None if neither its journey nor its rooms changed."""
    amendment = turn.episode.amendment
    assert amendment
    if not (move.changes_journey or move.changes_rooms or move.ending or (is_any_record_news and move.recorded)):
        return None
    if move.recorded:
        words = ", ".join(each.words for each in move.recorded)
        return f"{words} (recorded by {amendment.by}{': ' * bool(amendment.reason)}{amendment.reason})"
    if move.split_from:
        return f"split from {move.split_from}"
    if move.after is None:
        return "no longer among the bookings"
    if turn.episode.kind == "override" and move.parties[0] in amendment.pins:
        return f"override by {amendment.by}: {amendment.reason}"
    if move.before is None:
        return "newly displaced"
    if move.changes_journey:
        return turn.lost.get(move.parties[0]) or _why_moved(move, move.before, move.after, turn)
    return _why_rooms_changed(move.before, move.after, move)


def _why_moved(move: Move, before: Standing, after: Standing, turn: Turn) -> str:
    (party,), old, new = move.parties, before.travel.journey, after.travel.journey
    if move.cause and move.cause.how == "upgrade":
        return "the run moved to this release's rules"
    if move.cause is None or move.cause.seq <= turn.episode.seq:
        is_back = after.party.booked == before.party.booked and new and set(new) <= set(unflown_seats(before.party))
        return "its own flights work again" if is_back else "ticketed outside the plan"
    for verdict in turn.episode.verdicts:
        if not verdict.is_approved and any(referral.favoured == party for referral in verdict.referrals):
            return f"a ruling in its favour was rejected by {verdict.by}"
    if old is None:
        return "seats came free"
    if before.party.cause == "late" and old and unflown_seats(before.party)[-len(old) :] == old:
        return "a journey came free that beats its delayed flights"
    was, now = (turn.seating.world.timetable.route(after.party.trip, each) for each in (old, new))
    if was and now and now.arrives < was.arrives:
        return "a better journey came free"
    return "moved by a ruling, to save a protected party"


def _why_rooms_changed(before: Standing, after: Standing, move: Move) -> str:
    had, has = dict(before.beds), dict(after.beds)
    if not (lost := had.keys() - has.keys()):
        return "it has a room" if had.items() <= has.items() else "it moves to another hotel"
    assert move.placement
    if lost.isdisjoint(night.date for night in move.placement.way.nights):
        return "it no longer waits on that night"
    return "its room is no longer to be had"


def segment_rows(turn: Turn, roster: Roster, order: Iterable[tuple[str, int, int]]) -> list[str]:
    """As they are to be applied: any division, and then by booking each trip's drops and its adds.

    `order` has each party's reference and trip, and the place of its move.
    """
    divisions, shared, cells = dict[str, str](), dict[object, list[str]](), list[list[str]]()
    for move in turn.moves:
        standing, ending = move.after or move.before, move.ending
        if ending and ending.into:
            whole, *parts = (encode_text(roster.reference_of(each)) for each in (ending.party, *ending.into))
            divisions |= {part: f",divide{',' * 9}{n},{whole}" for part, n in zip(parts, ending.sizes, strict=True)}
        if move.had == move.wants:
            cells.append([])
            continue
        is_seated = move.after is not None and move.after.travel.journey is not None
        if (lines := shared.get(key := (move.had, move.wants, is_seated))) is None:
            lines = shared[key] = list(_segments(move, turn, is_seated))
        passengers = standing.party.trip.passengers if standing else sum(ending.sizes if ending else ())
        cells.append([f",{each},{passengers}," for each in lines])
    return [f"{turn.number},{part},{rest}" for part, rest in divisions.items()] + [
        f"{turn.number},{encode_text(booking)},{trip}{each}" for booking, trip, place in order for each in cells[place]
    ]


def _segments(move: Move, turn: Turn, is_seated: bool) -> Iterator[str]:
    """The status codes are IATA's: cancel, holds confirmed, and unable."""
    for action, seats, others in (
        ("drop,XX", move.had, move.wants),
        ("add,HK" if is_seated else "add,UN", move.wants, move.had),
    ):
        for follows, (name, cabin) in zip(["", *dict(seats)], seats, strict=False):
            if (name, cabin) not in others:
                schedule = _schedule(turn.seating.world.flights[name])
                yield f"{action},{encode_cell(name)},{cabin},{encode_cell(follows)},{schedule}"


@lru_cache(1 << 13)
def _schedule(flight: Flight) -> str:
    leaves = local_time(flight.scheduled_departure, flight.origin_offset)
    lands = local_time(flight.scheduled_arrival, flight.destination_offset)
    return encode_cells((flight.origin, flight.destination, leaves, lands))
