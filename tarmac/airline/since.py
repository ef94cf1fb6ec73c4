"""What has changed in a plan since someone looked at it, as far as it bears on what they now want to do."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from msgspec.structs import replace

from scenarios.airline.domain.case import Flight
from scenarios.airline.domain.parties import booking_of
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import Travel
from scenarios.airline.results.plan import Plan


@dataclass(frozen=True)
class Reach:
    """What an action rests on."""

    bookings: Collection[str] = ()  # Pseudonyms.
    flights: Collection[str] = ()  # Their status and times,
    seats: Collection[str] = ()  # their unsold seats,
    aboard: Collection[str] = ()  # and who is planned on them.


@dataclass(frozen=True)
class Clash:
    amendments: list[int]  # 0 stands for the first plan, while its rulings are decided.
    parties: set[str]
    flights: set[str]


def clash_since(plan: Plan, length: int, reach: Reach) -> Clash | None:
    """`length` is that of the log which they saw."""
    record, numbers, parties, flights = plan.state.record, set[int](), set[str](), set[str]()
    updates = dict(zip(map(id, record.amendments), plan.updates, strict=True))
    known = {name: plan.first_world.flights.get(name) for name in (*reach.flights, *reach.seats)}
    for number, episode in enumerate(record.episodes):
        moved: dict[str, set[str]] = defaultdict(set)  # Each party, with the flights that it left or joined.
        changed = set()
        if episode.amendment:
            update = updates[id(episode.amendment)]
            for flight in (each for each in update.flights if each.id in known):
                if episode.seq >= length and _differs(known[flight.id], flight, with_seats=flight.id in reach.seats):
                    changed.add(flight.id)
                known[flight.id] = flight
            if episode.seq >= length:
                moved |= {party: set() for party in (*update.gone, *update.lost, *(r.party for r in update.recorded))}
                for change in episode.changes:
                    moved[names.party_of(change.subject)] |= _flights(change.before) ^ _flights(change.after)
        is_last = number + 1 == len(record.episodes)
        was_provisional = episode.seq < length and (is_last or length + 1 < record.episodes[number + 1].seq)
        if was_provisional or (is_last and not plan.is_settled):
            # An amendment lists its changes only once it rests, and only against the rest before it.
            for subject, cause in record.causes.items():
                if cause.seq >= max(length, episode.seq) and (is_last or cause.seq < record.episodes[number + 1].seq):
                    moved[names.party_of(subject)] |= _flights(plan.world.outcome(subject, plan.held.get(subject)))
        ours = {p for p, on in moved.items() if booking_of(p) in reach.bookings or not on.isdisjoint(reach.aboard)}
        if ours or changed:
            numbers.add(number)
            parties |= ours
            flights |= changed
    return Clash(sorted(numbers), parties, flights) if numbers else None


def _flights(outcome: object) -> set[str]:
    return set(dict(outcome.whole)) if isinstance(outcome, Travel) else set()


def _differs(old: Flight | None, new: Flight, *, with_seats: bool) -> bool:
    return old is None or (old if with_seats else replace(old, free=new.free)) != new
