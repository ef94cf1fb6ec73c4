"""What became of each party at each amendment, told as things stood then. Later amendments never change it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from scenarios.airline.domain.case import Flight, Journey
from scenarios.airline.domain.parties import Party
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Disruption, Recorded, Update, UsedRooms, cohorts_of, updated
from scenarios.airline.ledger.world import AirlineWorld, Travel
from scenarios.airline.results.plan import Plan
from scenarios.airline.results.seating import Placement, Seating
from scenarios.airline.results.segments import booked_seats, flown_seats, seats_to_show
from society.ledger.claims import Claim
from society.negotiation.record import Cause, Change, Episode

Beds = tuple[tuple[str, str], ...]  # Each night to come with its hotel, in order.


class Standing(NamedTuple):
    """One party while the run rests."""

    party: Party
    travel: Travel
    beds: Beds
    shown: Journey  # The whole trip, as a reservation system has it once it has applied every segment so far.


class Move(NamedTuple):
    """What one amendment did to some parties, all alike. None stands for a party that is not in the plan."""

    parties: Sequence[str]
    before: Standing | None
    after: Standing | None
    had: Journey  # The segments go from these seats
    wants: Journey  # to these.
    placement: Placement | None = None  # That of `after`.
    cause: Cause | None = None
    recorded: tuple[Recorded, ...] = ()
    split_from: str = ""

    @property
    def changes_journey(self) -> bool:
        """Flying a leg as planned does not."""
        if self.before is None or self.after is None:
            return self.before is not self.after
        old, new = self.before.travel, self.after.travel
        return old.whole != new.whole or (old.journey is None) != (new.journey is None)

    @property
    def changes_rooms(self) -> bool:
        return (self.before.beds if self.before else ()) != (self.after.beds if self.after else ())

    @property
    def ending(self) -> Recorded | None:
        """What took it out of the run's hands, if a person did."""
        for each in self.recorded:
            if each.what in ("refunded", "handled", "split"):
                return each
        return None


@dataclass
class Turn:
    """The first plan, which is number 0, or one amendment and all that followed from it."""

    number: int
    episode: Episode
    lost: Mapping[str, str]
    seating: Seating  # Of the parties that it touched.
    moves: list[Move]


def turns(plan: Plan, since: int = 0, only: Collection[str] | None = None) -> Iterator[Turn]:
    """Those that have come to rest. The work is in proportion to what they touched, or to the parties in `only`."""
    episodes = plan.state.record.episodes[: None if plan.is_settled else -1]
    if since >= len(episodes):
        return
    journal = _Journal(plan)
    if since == 0:
        yield journal.first_turn(only)
    if len(episodes) > 1:
        wanted = set(only or ())
        for number in range(max(1, since), len(episodes)) if only is None else ():
            wanted.update(_touched(episodes[number], journal.updates[number]))
        for number, episode in enumerate(episodes[1:], 1):
            journal.take_in(journal.updates[number])
            if number >= since:
                yield journal.turn(number, episode, journal.advance(number, episode, wanted))
            elif not wanted.isdisjoint(_touched(episode, journal.updates[number])):
                journal.advance(number, episode, wanted)


def _touched(episode: Episode, updates: Iterable[Update]) -> Iterator[str]:
    yield from (names.party_of(change.subject) for change in episode.changes)
    for update in updates:
        yield from update.gone
        yield from (name for cohort in update.cohorts for name in cohort.members)
        yield from (name for each in update.recorded for name in (each.party, *each.into))


class _Journal:
    """Follows some of the parties through the amendments."""

    def __init__(self, plan: Plan) -> None:
        record = plan.state.record
        self._plan, self._first_held = plan, record.first_held
        self.updates: dict[int, list[Update]] = defaultdict(list)  # By episode, with those of upgrades.
        number, upgrades = 0, iter(sorted(record.measures)[1:])
        for amendment, update in zip(record.amendments, plan.updates, strict=True):
            following = record.episodes[number + 1] if number + 1 < len(record.episodes) else None
            if following and amendment == following.amendment:
                self.updates[number := number + 1].append(update)
            else:  # An upgrade at rest comes just before the amendment that it belongs with.
                self.updates[number + (next(upgrades) + 1 == (following and following.seq))].append(update)
        self._first = plan.first_world
        for update in self.updates[0]:
            self._first = self._first.updated(update, {})
        self._terms, self._flights = self._first.terms, dict(self._first.flights)
        self._facts = replace(self._first.facts, flights=(), cohorts=(), used_rooms=())
        self._slept: dict[str, list[UsedRooms]] = defaultdict(list)
        self._ended: set[str] = set()  # Those whose unflown segments have all been dropped.
        self._standings: dict[str, Standing | None] = {}

    def first_turn(self, only: Collection[str] | None) -> Turn:
        plan, seating = self._plan, self._first_seating
        named = None if only is None else [seating.placement(each) for each in only if each in seating.world.parties]
        moves = []
        for placement in seating.placements if named is None else named:
            after = _standing_of(placement, seating.world.flights)
            moves.append(Move(placement.parties, None, after, booked_seats(after.party), after.shown, placement))
        return Turn(0, plan.state.record.episodes[0], {}, seating, moves)

    @cached_property
    def _first_seating(self) -> Seating:
        if self._plan.world is self._first:
            return self._plan
        return Seating(self._first, self._first_held, self._plan.originals if self.updates[0] else {})

    def _standing(self, party: str) -> Standing | None:
        if party not in self._standings:
            placement = self._first_seating.placement(party) if party in self._first.parties else None
            self._standings[party] = _standing_of(placement, self._first.flights) if placement else None
        return self._standings[party]

    def advance(self, number: int, episode: Episode, wanted: Collection[str]) -> list[Move]:
        updates = self.updates[number]
        parties: dict[str, Party | None] = {}
        recorded: dict[str, tuple[Recorded, ...]] = defaultdict(tuple)
        wholes: dict[str, str] = {}  # The party that each part was split from.
        for update in updates:
            parties |= {name: None for name in update.gone if name in wanted}
            parties |= {name: cohort.party for cohort in update.cohorts for name in cohort.members if name in wanted}
            for each in update.recorded:
                recorded[each.party] += (each,)
                wholes |= dict.fromkeys(each.into, each.party)
        changes: dict[str, list[Change]] = defaultdict(list)
        for change in episode.changes:
            if (party := names.party_of(change.subject)) in wanted and (party in parties or self._standing(party)):
                changes[party].append(change)
        touched = [name for name in {**parties, **changes, **recorded, **wholes} if name in wanted]
        moves = [self._move(name, parties, changes[name], recorded[name], wholes.get(name, "")) for name in touched]
        moves = [self._after_an_ending(move, episode) for move in moves]
        self._standings |= {move.parties[0]: move.after for move in moves}
        return moves

    def _after_an_ending(self, move: Move, episode: Episode) -> Move:
        """Nothing is dropped twice, and a trip that an override brings back has all its seats to add."""
        (name,), after = move.parties, move.after
        if name in self._ended and after:
            self._ended.remove(name)
            return move._replace(had=flown_seats(after.party, move.had)) if episode.kind == "override" else move
        if name in self._ended:
            return move._replace(had=move.wants)
        if after is None and move.had != move.wants:
            self._ended.add(name)
        return move

    def turn(self, number: int, episode: Episode, moves: list[Move]) -> Turn:
        seating = self._seating(moves)
        placed = [move._replace(placement=seating.placement(move.parties[0])) if move.after else move for move in moves]
        lost = {name: why for update in self.updates[number] for name, why in update.lost.items()}
        return Turn(number, episode, lost, seating, placed)

    def take_in(self, updates: Iterable[Update]) -> None:
        for update in updates:
            self._terms = update.terms or self._terms
            if update.rulebook or update.network or update.hotels is not None:
                self._facts = updated(self._facts, replace(update, flights=(), cohorts=(), gone=(), used_rooms=()))
            for flight in update.flights:
                self._flights[flight.id] = flight
            for used in update.used_rooms:
                self._slept[used.party].append(used)

    def _move(
        self,
        name: str,
        parties: Mapping[str, Party | None],
        changes: Iterable[Change],
        recorded: tuple[Recorded, ...],
        whole: str,
    ) -> Move:
        before, cause = self._standing(name), None
        if before and name in self._slept:  # A night that has passed is no change of room.
            passed = {used.night for used in self._slept[name]}
            before = before._replace(beds=tuple(bed for bed in before.beds if bed[0] not in passed))
        party = parties.get(name, before and before.party)
        travel, beds = before.travel if before else Travel((), None), dict(before.beds if before else ())
        for change in changes:
            if change.subject != name:
                _change_beds(beds, change)
                cause = cause or change.cause
            elif isinstance(change.after, Travel):
                travel, cause = change.after, change.cause
        if party is None:
            return Move([name], before, None, *_seats_left(before, recorded), None, cause, recorded, whole)
        known = self._standing(whole) if whole else before
        # Once the airline's system shows other seats, those are what there is to change.
        had = known.shown if known and booked_seats(known.party) == booked_seats(party) else booked_seats(party)
        wants = seats_to_show(party, travel.journey, had, self._flights)
        after = Standing(party, travel, tuple(sorted(beds.items())), wants)
        return Move([name], before, after, had, wants, None, cause, recorded, whole)

    def _seating(self, moves: Sequence[Move]) -> Seating:
        """A world of the touched parties alone, and the flights that they have to do with."""
        standings = {move.parties[0]: move.after for move in moves if move.after}
        originals, ids = self._plan.originals, dict[str, None]()
        for move in moves:
            ids |= dict.fromkeys(flight for flight, _ in (*move.had, *move.wants))
            for each in filter(None, (move.before, move.after)):
                party, first = each.party, originals[name].party if (name := move.parties[0]) in originals else None
                ids |= dict.fromkeys([*party.booked, *party.trip.onward, *party.trip.long_booking])
                ids |= dict.fromkeys([*dict(each.travel.whole + party.trip.own), *(first.booked if first else ())])
        facts: Disruption = replace(
            self._facts,
            terms=self._terms,
            flights=tuple(self._flights[flight] for flight in ids),
            cohorts=cohorts_of({name: each.party for name, each in standings.items()}),
            used_rooms=tuple(used for name in standings for used in self._slept.get(name, ())),
        )
        held: dict[str, Claim] = {
            name: names.journey_claim("", name, each.travel.journey, each.party.trip.passengers)
            for name, each in standings.items()
            if each.travel.journey is not None and each.party.status == "open"
        }
        kept = {name: held[name] for move in moves if (name := move.parties[0]) in held and not move.changes_journey}
        world = AirlineWorld(facts, kept)
        for name, each in standings.items():
            for night, hotel in each.beds:
                held[names.room_for(name, night)] = world.room_claim("", name, night, world.hotels[hotel])
        return Seating(world, held, originals)


def _standing_of(placement: Placement, flights: Mapping[str, Flight]) -> Standing:
    party, journey = placement.party, placement.way.itinerary.journey
    beds = tuple([(rooms.night, rooms.hotel) for rooms in placement.rooms]) if placement.rooms else ()
    shown = seats_to_show(party, journey, booked_seats(party), flights)
    return Standing(party, Travel(party.flown, journey), beds, shown)


def _seats_left(before: Standing | None, recorded: Iterable[Recorded]) -> tuple[Journey, Journey]:
    """What a trip that is not in the plan had, and keeps."""
    endings = [each for each in recorded if each.what in ("refunded", "handled")]
    returned = tuple(seat for each in endings for seat in each.seats)
    had = before.shown if before else returned
    if endings and before and before.party.status == "open":
        return had, flown_seats(before.party, had)
    return had, tuple(seat for seat in had if seat not in returned)


def _change_beds(beds: dict[str, str], change: Change) -> None:
    night = change.subject.partition("@")[2]
    first = min(beds, default="")  # Under format 1 a party's rooms name no night.
    beds.pop(night or first, None)
    for resource in change.after if isinstance(change.after, tuple) else ():
        if resource.startswith("rooms:"):
            beds[night] = names.bare(resource).removesuffix(f"@{night}")
