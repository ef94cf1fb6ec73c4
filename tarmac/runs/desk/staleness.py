"""Refusing an action that rests on a plan which has since changed. Only what the action touches counts."""

from dataclasses import dataclass
from functools import cached_property

import msgspec

from scenarios.airline.domain.parties import booking_of
from scenarios.airline.domain.wording import listed
from scenarios.airline.ledger.facts import Update, pseudonyms
from scenarios.airline.results.plan import Plan
from scenarios.airline.scenario import Airline
from scenarios.airline.updates import typed
from scenarios.airline.updates.families import family_of
from scenarios.airline.updates.news import BookingWord, ChangedRows, FlightWord, News, Order
from scenarios.airline.updates.override import Override
from scenarios.airline.updates.stored_case import StoredCase, flights_of
from society.errors import BadInput
from society.runtime.store import Run
from society.scenario.procedure import Request
from tarmac.airline.effects import PartyChange, changes_in
from tarmac.airline.roster import Roster
from tarmac.airline.since import Clash, Reach, clash_since
from tarmac.runs.references import kept_references
from workers.home import Home

AGAIN = "Nothing has changed by this request. Look again, and send it with the new version if it still stands."


class Conflict(BadInput):
    """Someone else has got there first."""


@dataclass(frozen=True)
class Amended:
    amendment: int
    by: str
    reason: str
    news: list[str]


class Stale(Conflict):
    def __init__(self, why: str, amendments: list[Amended], changes: list[PartyChange]) -> None:
        super().__init__(f"{why} {AGAIN}")
        self.amendments, self.changes = amendments, changes


def version_of(run: Run) -> str:
    """It has part of the head's hash, so that a plan from before a restore is never taken for one after it."""
    return f"{run.head.length}-{run.head.hash[:8]}"


@dataclass
class Guard:
    home: Home
    run: Run  # At rest.
    plan: Plan

    def check(self, request: Request, version: str) -> None:
        """Raises Conflict. A verdict needs no guard, since a ruling's id names its place in the log."""
        length, episodes = self._length_at(version), self.plan.state.record.episodes
        if request.kind == "close":
            if later := [number for number, each in enumerate(episodes) if each.seq >= length]:
                raise self._stale(Clash(later, set(), set()), is_whole=True)
        elif request.kind in ("update", "override"):
            reach = self._reach(request)
            if length < self.run.head.length and (clash := self._clash(request, length, reach)):
                raise self._stale(clash)
            self._check_nothing_is_ahead(request, reach)

    @cached_property
    def _stored(self) -> StoredCase:
        return StoredCase(self.home.store.records(self.run.id))

    @cached_property
    def _roster(self) -> Roster:
        return Roster(kept_references(self.home.store, self.run.id))

    def _length_at(self, version: str) -> int:
        length, _, begins = version.partition("-")
        if length.isdecimal() and len(begins) == 8 and 0 < (end := int(length)) <= self.run.head.length:
            (last,) = self.home.store.entries(self.run.id, end - 1, end)
            if last.hash.startswith(begins):
                return end
        raise Stale(f"This run's plan never had the version {version!r}, or has been restored from a backup.", [], [])

    def _clash(self, request: Request, length: int, reach: Reach) -> Clash | None:
        clash = clash_since(self.plan, length, reach)
        if clash and request.kind == "override" and not self._takes_a_seat(request, reach):
            return clash_since(self.plan, length, Reach(reach.bookings, reach.flights))  # There is room for both.
        return clash

    def _takes_a_seat(self, request: Request, reach: Reach) -> bool:
        plan, records = self.plan, self.home.store.records(self.run.id)
        try:
            amendment = Airline().admit(request, plan.holdings, plan.state.round, records, self.home.keys)
        except BadInput:
            return True
        subjects = amendment.allocation.subjects if amendment else ()
        return any(each in plan.world.parties and booking_of(each) not in reach.bookings for each in subjects)

    def _reach(self, request: Request) -> Reach:
        world = self.plan.world
        if "word" not in msgspec.json.decode(request.payload, type=dict[str, msgspec.Raw]):
            order = msgspec.json.decode(request.payload, type=Override)
            return Reach({order.party}, order.flights, aboard=order.flights)
        match word := msgspec.json.decode(request.payload, type=News).word:
            case FlightWord():
                flight = {typed.flight_named(word.flight, world)}
                return Reach((), flight, flight if word.free else (), flight)
            case BookingWord():
                return self._of_booking(word.booking)
            case Order():
                own, wanted = self._of_booking(word.booking), {typed.flight_named(f, world) for f in word.flights}
                return Reach(own.bookings, {*own.flights, *wanted}, aboard=wanted)
            case ChangedRows():
                bookings = self._pseudonyms(*word.gone, *(new.id for _, new in word.bookings))
                seats = {new.id for old, new in word.flights if old and old.free != new.free}
                return Reach(bookings, {new.id for _, new in word.flights}, seats)
        return Reach()

    def _of_booking(self, typed_reference: str) -> Reach:
        """With the flights that it is on: to accept a journey is to accept its times."""
        stored, world = self._stored, self.plan.world
        reference = typed.booking_named(typed_reference, stored) if stored.exists else typed_reference
        (booking,) = self._pseudonyms(reference)
        if trips := [name for name in world.parties if name.startswith(booking)]:
            journeys = (world.journey(name, self.plan.held.get(name)) for name in trips)
            return Reach({booking}, {flight for journey in journeys for flight, _ in journey or ()})
        return Reach({booking}, flights_of(stored.families.get([family_of(reference)]).get(family_of(reference))))

    def _pseudonyms(self, *references: str) -> set[str]:
        return set(pseudonyms(references, self.plan.world.facts.opened, self.home.keys).values())

    def _check_nothing_is_ahead(self, request: Request, reach: Reach) -> None:
        """Behind a ruling that waits, a request enters only later, when the plan is no longer the one that was seen."""
        for ruling, referrals in self.run.stop.drafts.items() if self.run.stop else ():
            sides = [party for each in referrals for party in (each.favoured, each.passed_over) if party]
            if party := next((each for each in sides if booking_of(each) in reach.bookings), None):
                raise Conflict(f"The journey of {self._roster.name_of(party)} turns on ruling {ruling}. Decide that.")
        for queued in self.home.store.inbox(self.run.id):
            if queued.kind in ("update", "override") and queued.id != request.id:
                try:
                    theirs = self._reach(queued)
                except BadInput:
                    continue  # It will be refused when it enters.
                flights = () if theirs.bookings else theirs.flights
                if set(theirs.bookings).intersection(reach.bookings) or set(flights).intersection(reach.flights):
                    raise Conflict(f"A change to this by {queued.by} is queued behind a ruling. Decide that first.")

    def _stale(self, clash: Clash, *, is_whole: bool = False) -> Stale:
        plan, roster, amendments, changes = self.plan, self._roster, [], []
        trips = set(map(roster.trip_of, clash.parties))
        for number in clash.amendments:
            if amendment := plan.state.record.episodes[number].amendment:
                told = changes_in(plan, [number], roster)
                news = told.news or list(msgspec.json.decode(amendment.change, type=Update).news)
                amendments.append(Amended(number, amendment.by, roster.with_references(amendment.reason), news))
                rows = (*told.added, *told.dropped, *told.moved, *told.rehoused)
                changes += [row for row in rows if is_whole or (row.booking, row.trip) in trips]
        what = listed([*sorted(clash.flights), *sorted(map(roster.name_of, clash.parties))])
        who = listed(list(dict.fromkeys(each.by for each in amendments))) or "a verdict"
        why = f"Since you looked, {who} changed the plan" + (f" for {what}." if what else ".")
        return Stale(why, amendments, changes)
