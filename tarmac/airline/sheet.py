"""What plan.csv, exceptions.csv and the report say of each trip, before the user's own columns are added.

A large open run keeps its sheet, and after a change works out again only the entries that the change can have touched.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from scenarios.airline.results.exceptions import ACTIONS, Concern, concerns_of, referrals_in, urgency
from scenarios.airline.results.seating import Placement, Tally, Way
from scenarios.airline.results.splits import Parts, Splits
from scenarios.airline.results.touched import touched_since
from society.ledger.claims import Referral
from tarmac.airline.answers import Answers, Line
from tarmac.airline.plan_cells import PlanCells
from tarmac.airline.roster import sort_rows

T = TypeVar("T")

EDITION = 1  # Raise it when the outputs change, so that open runs work theirs out again.
RECORD = "sheet"
KEPT_FROM = 2000  # Trips. A smaller sheet is as quickly made as read.
STALE_UP_TO = 500  # Trips. Each later change works those out again too, until the sheet is kept anew.


class Matter(Struct, frozen=True, array_like=True, gc=False):
    """An exception, without the trips that it is about."""

    urgency: tuple[int, ...]
    kind: str
    category: str
    passengers: int
    airport: str
    reason: str
    source: str
    night: str
    split: Parts | None


class Entry(Struct, array_like=True, gc=False):
    """Some trips of which all the same is said."""

    parties: Sequence[str]
    before: str  # The cells of plan.csv on either side of `trip`.
    after: str
    card: tuple[int, ...]  # Places among the phrases,
    matters: tuple[int, ...]  # and among the matters.
    tally: Tally
    flights: tuple[str, ...]  # News of these may change what is said,
    expires: int | None  # as may a clock that passes this.
    splits: tuple[Parts | None, ...]  # Empty unless it is an unseated party of several.


class Sheet(Struct, gc=False):
    edition: int = EDITION
    amendments: int = 0
    rows: list[tuple[str, int, int]] = []  # A reference, a trip and its entry's place, in that order.
    entries: list[Entry | None] = []  # None for one that has been replaced.
    phrases: list[Line] = []
    matters: list[Matter] = []
    referrals: list[Referral] = []
    remarks: dict[str, tuple[str, str]] = {}  # By party: the reason and the source of its open proposals.

    def tallies(self) -> list[tuple[int, Tally]]:
        return [(len(each.parties), each.tally) for each in self.entries if each]


class _Places(dict[T, int], Generic[T]):
    """Finds a value's place in a list, and adds it if it is new."""

    def __init__(self, values: list[T]) -> None:
        super().__init__(zip(values, range(len(values)), strict=True))
        self._values = values

    def __missing__(self, value: T) -> int:
        self[value] = len(self._values)
        self._values.append(value)
        return self[value]


def sheet_of(answers: Answers) -> Sheet:
    plan, records = answers.plan, answers.roster.worked_out
    is_large = len(plan.world.parties) >= KEPT_FROM and plan.is_settled
    referrals, splits = referrals_in(plan), Splits(plan)
    sheet = _read(records.get([RECORD]).get(RECORD)) if is_large else None
    stale = _take_out_stale(sheet, answers, referrals, splits) if sheet else None
    if sheet is None or stale is None:
        sheet, placements, due = Sheet(), plan.placements, referrals
    else:
        placements, due = plan.placements_of(stale), [each for each in referrals if each.passed_over in stale]
    found = concerns_of(placements, plan, answers.roster.name_of, due, splits)
    _Writer(sheet, answers).add(placements, [*found, *answers.remarks(placements)])
    sheet.amendments, sheet.referrals, sheet.remarks = len(plan.updates), referrals, _remarks(answers)
    if is_large and plan.state.phase != "closed" and (stale is None or len(stale) > STALE_UP_TO):
        records.changed[RECORD] = msgspec.msgpack.encode(sheet)
    return sheet


def _remarks(answers: Answers) -> dict[str, tuple[str, str]]:
    return answers.roster.proposals.in_words if answers.roster.proposals else {}


def _read(kept: bytes | None) -> Sheet | None:
    try:
        sheet = msgspec.msgpack.decode(kept or b"", type=Sheet)
    except msgspec.DecodeError:
        return None
    return sheet if sheet.edition == EDITION else None


def _take_out_stale(sheet: Sheet, answers: Answers, referrals: Iterable[Referral], splits: Splits) -> set[str] | None:
    """Gives the parties that then have no entry. None if the whole sheet is out of date."""
    plan = answers.plan
    if (touched := touched_since(plan, sheet.amendments)) is None:
        return None
    (parties, flights), now = touched, plan.world.terms.now
    parties.update(each.passed_over for each in set(referrals) ^ set(sheet.referrals))
    parties.update(party for party, _ in sheet.remarks.items() ^ _remarks(answers).items())
    stale = set(parties)
    for place, entry in enumerate(sheet.entries):
        if entry and (
            not parties.isdisjoint(entry.parties)
            or not flights.isdisjoint(entry.flights)
            or (entry.expires is not None and entry.expires < now)
            or (entry.splits and tuple(splits.among(entry.parties)) != entry.splits)
        ):
            stale.update(entry.parties)
            sheet.entries[place] = None
    sheet.rows = [row for row in sheet.rows if sheet.entries[row[2]]]
    return {party for party in stale if party in plan.world.parties}


def matter_of(concern: Concern, answers: Answers) -> Matter:
    what = concern.kind, concern.category, concern.passengers, concern.airport, concern.reason, concern.source
    night = concern.night.date if concern.night else ""
    return Matter(urgency(concern, answers.plan.world.rulebook), *what, night, concern.split)


class _Writer:
    def __init__(self, sheet: Sheet, answers: Answers) -> None:
        self._sheet, self._answers, self._cells = sheet, answers, PlanCells(answers)
        self._phrases, self._matters = _Places(sheet.phrases), _Places(sheet.matters)
        self._ways: dict[Way, tuple[tuple[int, ...], tuple[str, ...]]] = {}
        self._to_do: dict[int, int] = {}

    def add(self, placements: Sequence[Placement], found: Iterable[Concern]) -> None:
        by_placement: dict[Placement | None, list[tuple[Sequence[str], int]]] = defaultdict(list)
        places: dict[object, int] = {}
        for concern in (*self._answers.approvals(), *found):
            whose = concern.placement.party.trip if concern.placement else None
            key = concern[2:], whose and (whose.category, whose.deadline, whose.waits_from)
            if (place := places.get(key)) is None:
                place = places[key] = self._matters[matter_of(concern, self._answers)]
            by_placement[concern.placement].append((concern.parties, place))
        sheet, first, apart = self._sheet, len(self._sheet.entries), []
        for placement in placements:
            (parties, matters), *others = _alike(placement.parties, by_placement.get(placement, ()))
            sheet.entries.append(self._entry(placement, parties, matters))
            apart += [self._entry(placement, *each) for each in others]
        rows = self._answers.in_order([each.parties for each in placements])
        sheet.rows += [(booking, trip, first + place) for booking, trip, place in rows] if first else rows
        if len(sheet.rows) > len(rows):
            sort_rows(sheet.rows)
        for entry in apart:
            for booking, trip in map(self._answers.roster.trip_of, entry.parties):
                sheet.rows[bisect_left(sheet.rows, (booking, trip, 0))] = booking, trip, len(sheet.entries)
            sheet.entries.append(entry)

    def _entry(self, placement: Placement, parties: Sequence[str], matters: tuple[int, ...]) -> Entry:
        answers, place_of, way, party = self._answers, self._phrases.__getitem__, placement.way, placement.party
        if way not in self._ways:
            seats = party.flown + (way.itinerary.journey or ())
            flights = dict.fromkeys([*placement.original.party.booked, *dict(seats)])
            self._ways[way] = tuple(map(place_of, answers.travel(placement))), tuple(flights)
        travel, flights_named = self._ways[way]
        card = (
            *(place_of(("Status", answers.status(placement))), *map(place_of, answers.introduction(placement))),
            *(*travel, *map(place_of, answers.settlement(placement)), *map(self._phrase_for, matters)),
        )
        may_split = placement.status == "unseated" and party.trip.passengers > 1
        about = (self._sheet.matters[each] for each in matters) if may_split else ()
        splits = tuple([each.split for each in about if each.kind == "unseated"])
        expires = way.nights[0].at if way.nights else None
        before, after = self._cells.around_trip(placement)
        return Entry(parties, before, after, card, matters, placement.tally(), flights_named, expires, splits)

    def _phrase_for(self, place: int) -> int:
        if place not in self._to_do:
            matter = self._sheet.matters[place]
            line = "To do", f"{matter.kind.capitalize()}: {matter.reason} {ACTIONS[matter.kind]}"
            self._to_do[place] = self._phrases[line]
        return self._to_do[place]


def _alike(
    parties: Sequence[str], matters: Sequence[tuple[Sequence[str], int]]
) -> Iterable[tuple[Sequence[str], tuple[int, ...]]]:
    """Equal parties, divided where an exception is about only some of them."""
    if len(parties) == 1 or all(len(whom) == len(parties) for whom, _ in matters):
        return [(parties, tuple([place for _, place in matters]))]
    own: dict[str, tuple[int, ...]] = dict.fromkeys(parties, ())
    for whom, place in matters:
        for party in whom:
            own[party] += (place,)
    groups = defaultdict(list)
    for party, places in own.items():
        groups[places].append(party)
    return [(members, places) for places, members in groups.items()]
