"""What a change did, or would do, and to whom."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import msgspec

from scenarios.airline.domain.measures import is_served
from scenarios.airline.domain.wording import count
from scenarios.airline.ledger.facts import Update
from scenarios.airline.results.journal import Turn, turns
from scenarios.airline.results.plan import Plan
from tarmac.airline.changes import CHANGE_COLUMNS, change_rows
from tarmac.airline.offers import harm_in_words
from tarmac.airline.roster import Roster


@dataclass(frozen=True)
class PartyChange:
    """A row of changes.csv. Flights are separated by spaces: none if it is unseated, and `ground` if all by ground."""

    booking: str
    trip: int
    old_flights: str
    old_cabins: str
    new_flights: str
    new_cabins: str
    reason: str
    old_rooms: str = ""
    new_rooms: str = ""
    # The rest are not in changes.csv. They say how it now fares, unless it was dropped.
    passengers: int = 0
    category: str = ""  # Its class.
    delay_minutes: int | None = None  # Against its first booking. None if it is unseated.
    nights: int = 0
    misses_deadline: bool = False

    @property
    def outlook(self) -> str:
        """Who it is and what its new journey costs it, as `options` says them."""
        delay, who = self.delay_minutes, f"{self.passengers} {self.category}"
        harm = [] if delay is None else harm_in_words(delay, self.nights, misses_deadline=self.misses_deadline)
        return ", ".join([who, *harm]) if self.category else ""


@dataclass(frozen=True)
class Changes:
    amendment: int | None = None  # Its number in changes.csv. None if the run knew it all already.
    news: list[str] = field(default_factory=list)  # What changed in the case, and what was recorded, in words.
    added: list[PartyChange] = field(default_factory=list)  # Newly in the plan.
    dropped: list[PartyChange] = field(default_factory=list)
    moved: list[PartyChange] = field(default_factory=list)  # To another journey, or to none.
    rehoused: list[PartyChange] = field(default_factory=list)  # On the same journey, with other rooms.
    needs_approval: bool = False  # Of a dry run, which takes every ruling as approved.

    def __str__(self) -> str:
        rooms = f", {len(self.rehoused):,} with other rooms" if self.rehoused else ""
        return (
            f"{count(len(self.added), 'trip')} added, {len(self.dropped):,} dropped, {len(self.moved):,} moved{rooms}"
        )


def changes_in(plan: Plan, numbers: Iterable[int], roster: Roster) -> Changes:
    """Of these amendments, which follow one another and have come to rest."""
    changes, wanted = Changes(), list(numbers)
    for turn in islice(turns(plan, wanted[0]), len(wanted)) if wanted else ():
        assert turn.episode.amendment
        update = msgspec.json.decode(turn.episode.amendment.change, type=Update)
        changes.news.extend([*update.news, *(f"{roster.name_of(each.party)} {each.words}" for each in update.recorded)])
        added = {roster.trip_of(each.parties[0]) for each in turn.moves if each.after and not each.before}
        dropped = set(map(roster.trip_of, update.gone))
        for row in _rows(turn, roster):
            is_moved = (row.old_flights, row.old_cabins) != (row.new_flights, row.new_cabins)
            if (row.booking, row.trip) in dropped:
                changes.dropped.append(row)
            elif (row.booking, row.trip) in added:
                changes.added.append(row)
            elif is_moved or row.old_rooms != row.new_rooms:
                (changes.moved if is_moved else changes.rehoused).append(row)
    return replace(changes, amendment=wanted[-1] if wanted else None)


def _rows(turn: Turn, roster: Roster) -> Iterator[PartyChange]:
    placements = {roster.trip_of(move.parties[0]): move.placement for move in turn.moves}
    for row in change_rows(turn, roster):
        cells = dict(zip(CHANGE_COLUMNS, row, strict=True))
        del cells["amendment"], cells["log_entry"]
        change = PartyChange(**cells)  # type: ignore[arg-type]
        if placement := placements[change.booking, change.trip]:
            trip, way = placement.party.trip, placement.way
            change = replace(
                change,
                passengers=trip.passengers,
                category=trip.category,
                delay_minutes=way.delay,
                nights=len(way.nights),
                misses_deadline=way.is_seated and not is_served(trip, way.itinerary.route),
            )
        yield change
