"""A disruption as the log holds it: no booking references, no names, and of needs only what the rules use."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS, DAY, Case, Crew, Flight, Gate, Hotel, Journey, Network, Seat, Terms
from scenarios.airline.domain.displacement import displace
from scenarios.airline.domain.parties import Party, party_name
from scenarios.airline.rulebooks.rulebook import Rulebook
from society.log.keys import Keys

PSEUDONYM = r"\bp[0-9a-f]{15}\b"
FURTHEST_TIME = 1000 * 365 * DAY


class Cohort(Struct, frozen=True):
    party: Party
    members: tuple[str, ...]  # As `party_name` gives them.


class UsedRooms(Struct, frozen=True):
    """A party's rooms on a night that has passed. They have left the ledger, and their cost the budget."""

    party: str
    night: str
    hotel: str
    rooms: int
    cost: int


class Recorded(Struct, frozen=True, omit_defaults=True):
    """What a person recorded about one trip. Who, and why, are the amendment's `by` and `reason`.

    A trip that is refunded, handled or split is also among the update's `gone`, if it was displaced. One that is
    accepted is pinned. The party need not be in the plan: a need can be recorded for a trip that nothing has disturbed.
    """

    party: str
    what: Literal["accepted", "declined", "refunded", "handled", "ready", "at", "needs", "split", "room"]
    words: str  # To follow the party's name, such as `declined TM104`.
    into: tuple[str, ...] = ()  # Of a split: the same trip of each part. The Nth part of REF is the booking REF/N.
    # For a reservation system, since the log may know nothing else of the trip.
    sizes: tuple[int, ...] = ()  # Of the parts of a split, or of a party that is refunded.
    seats: Journey = ()  # Those that a refund gives back, where the booking and not the plan says how it travels.
    remarks: tuple[str, ...] = ()  # Of needs: the keyed marks of the remarks that it answers.


class Disruption(Struct, frozen=True):
    opened: int  # The first `now`. Pseudonyms depend on it, so that logs of different days cannot be joined.
    terms: Terms
    rulebook: Rulebook
    network: Network
    flights: tuple[Flight, ...]  # `free` includes the seats that displaced parties gave up.
    crews: tuple[Crew, ...]
    gates: tuple[Gate, ...]
    hotels: tuple[Hotel, ...]
    cohorts: tuple[Cohort, ...]
    used_rooms: tuple[UsedRooms, ...] = ()


class Update(Struct, frozen=True, omit_defaults=True):
    """What an amendment changes. Whatever it leaves out stays as it was."""

    terms: Terms | None = None
    rulebook: Rulebook | None = None
    network: Network | None = None
    flights: tuple[Flight, ...] = ()
    crews: tuple[Crew, ...] | None = None
    gates: tuple[Gate, ...] | None = None
    hotels: tuple[Hotel, ...] | None = None
    cohorts: tuple[Cohort, ...] = ()
    gone: tuple[str, ...] = ()
    used_rooms: tuple[UsedRooms, ...] = ()
    lost: dict[str, str] = {}  # Why each party that loses its journey does, in words.
    recorded: tuple[Recorded, ...] = ()
    news: tuple[str, ...] = ()  # What changed in the case, in words, such as `TM104 is cancelled`.


def updated(facts: Disruption, update: Update) -> Disruption:
    whole = {name: getattr(update, name) for name in ("terms", "rulebook", "network", "crews", "gates", "hotels")}
    return replace(
        facts,
        flights=tuple({flight.id: flight for flight in (*facts.flights, *update.flights)}.values()),
        cohorts=_regrouped(facts.cohorts, update),
        used_rooms=facts.used_rooms + update.used_rooms,
        **{name: value for name, value in whole.items() if value is not None},
    )


def _regrouped(cohorts: Sequence[Cohort], update: Update) -> tuple[Cohort, ...]:
    """What `cohorts_of` gives for the updated parties, without taking apart the cohorts that nobody joins or leaves."""
    gone, new = set(update.gone), {name: cohort.party for cohort in update.cohorts for name in cohort.members}
    named, booked = gone | new.keys(), {party.booked for party in new.values()}
    in_order: list[Cohort | Party] = []
    members: dict[Party, list[str]] = {}

    def join(name: str, party: Party) -> None:
        if party not in members:
            in_order.append(party)
        members.setdefault(party, []).append(name)

    for cohort in cohorts:
        if cohort.party.booked in booked or not named.isdisjoint(cohort.members):
            for name in (name for name in cohort.members if name not in gone):
                join(name, new.pop(name, cohort.party))
        else:
            in_order.append(cohort)
    for name, party in new.items():
        join(name, party)
    return tuple([each if isinstance(each, Cohort) else Cohort(each, tuple(members[each])) for each in in_order])


def check_sense(facts: Disruption) -> None:
    """Raises ValueError for facts that no case gives. A log's facts come from whoever signed it."""
    flights, rulebook = {flight.id for flight in facts.flights}, facts.rulebook
    times, offsets = [facts.terms.now], [crew.offset for crew in facts.crews]
    times += [crew.report for crew in facts.crews]
    times += [time for gate in facts.gates for time in (gate.free_from, gate.free_until)]
    offsets += [offset for each in facts.network.clock_changes.values() for c in each for offset in (c.before, c.after)]
    for flight in facts.flights:
        times += (flight.departs, flight.arrives, flight.scheduled_departure)
        offsets += (flight.origin_offset, flight.destination_offset, flight.diverted_offset)
    for party in (cohort.party for cohort in facts.cohorts):
        trip, seats = party.trip, dict(party.flown + (party.fixed or ()) + party.trip.own)
        times += (trip.ready, trip.waits_from, trip.due, trip.latest, trip.deadline or 0)
        offsets.append(trip.offset)
        if not party.booked or not flights.issuperset([*party.booked, *seats, *trip.onward, *trip.long_booking]):
            raise ValueError("a party has no flights, or one that is not listed")
        if not set(CABINS).issuperset([trip.cabin, *party.cabins, *seats.values()]):
            raise ValueError("a party has a cabin that does not exist")
        if not 0 <= party.kept <= len(party.booked) or len(party.cabins) not in (0, len(party.booked)):
            raise ValueError("a party's cabins or flown legs are not those of its flights")
    if max(map(abs, times)) > FURTHEST_TIME or max(map(abs, offsets), default=0) >= DAY:
        raise ValueError("a time or a UTC offset is out of range")
    if not rulebook.passages.keys() >= rulebook.cited_passages:
        raise ValueError("the rulebook lacks a passage that rulings cite")


def pseudonyms(bookings: Iterable[str], opened: int, keys: Keys) -> dict[str, str]:
    return {booking: "p" + keys.mint("party", opened, booking)[:15] for booking in bookings}


def disruption_of(case: Case, keys: Keys) -> tuple[Disruption, dict[str, str]]:
    """Also gives each displaced booking's pseudonym. Neither the key nor the order of rows affects any order here."""
    displaced, released = displace(case)
    order = sorted(displaced)
    names = pseudonyms(dict.fromkeys(booking for booking, _ in order), case.terms.now, keys)
    parties = {party_name(names[booking], number): displaced[booking, number] for booking, number in order}
    case = in_order(case)
    facts = Disruption(
        opened=case.terms.now,
        terms=case.terms,
        rulebook=case.rulebook,
        network=case.network,
        flights=tuple(with_seats(case.flights, released)),
        crews=case.crews,
        gates=case.gates,
        hotels=case.hotels,
        cohorts=cohorts_of(parties),
    )
    return facts, names


def in_order(case: Case) -> Case:
    return replace(
        case,
        flights=tuple(sorted(case.flights, key=lambda flight: (flight.departs, flight.id))),
        crews=tuple(sorted(case.crews, key=lambda crew: crew.id)),
        gates=tuple(sorted(case.gates, key=lambda gate: gate.id)),
        hotels=tuple(sorted(case.hotels, key=lambda hotel: (hotel.rate, hotel.id))),
    )


def with_seats(flights: Iterable[Flight], released: Mapping[Seat, int]) -> list[Flight]:
    touched = {flight for flight, _ in released}
    return [
        replace(
            flight, free=tuple(n + released.get((flight.id, c), 0) for n, c in zip(flight.free, CABINS, strict=True))
        )
        if flight.id in touched and flight.status != "cancelled"
        else flight
        for flight in flights
    ]


def cohorts_of(parties: Mapping[str, Party]) -> tuple[Cohort, ...]:
    members = defaultdict(list)
    for name, party in parties.items():
        members[party].append(name)
    return tuple(Cohort(party, tuple(names)) for party, names in members.items())
