"""How far a change reaches: whose claims it bears on, and who shares a seat with them, however indirectly."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import cache

from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS
from scenarios.airline.domain.links import Links
from scenarios.airline.ledger import names
from scenarios.airline.ledger.itineraries import Itineraries
from society.ledger.claims import Claim

Pair = tuple[str, str]  # Of airports.


def changed_flights(world: Itineraries, before: Itineraries) -> set[str]:
    return {
        name
        for name, flight in world.flights.items()
        if (old := before.flights.get(name)) is not flight and old != flight
    }


def changed_subjects(world: Itineraries, before: Itineraries, held: Mapping[str, Claim]) -> list[str] | None:
    """None unless only flights, parties and the clock have changed. `before` is the world that `world` amends."""
    common = ("rulebook", "network", "crews", "gates", "hotels", "used_rooms")
    if world.horizon != before.horizon or any(getattr(world.facts, n) != getattr(before.facts, n) for n in common):
        return None
    if world.terms != before.terms and not _has_only_day_passed(world, before):
        return None
    if not world.rulebook.trips.promises_improve:  # The rules of format 1, whose sweeps answered for everyone.
        return None
    flights = changed_flights(world, before)
    assert world.last_update
    parties = [*world.last_update.gone, *(name for cohort in world.last_update.cohorts for name in cohort.members)]
    for cohort in world.facts.cohorts if flights else ():
        party = cohort.party
        seats = party.flown + party.fixed if party.fixed else party.flown
        if not flights.isdisjoint(party.booked) or (seats and not flights.isdisjoint(dict(seats))):
            parties += cohort.members
    # A promise changes when a transfer starts, and a broken promise no longer counts once there is a new one.
    resources = {names.BY_GROUND, *(names.seat(flight, cabin) for flight in flights for cabin in CABINS)}
    parties += [subject for subject, claim in held.items() if not resources.isdisjoint(claim.wants)]
    parties += [
        s
        for s, promise in before.promised.items()
        if (now := held.get(s)) is not promise and not promise.asks_the_same(now)
    ]
    trips = (each.get(party, ()) for party in parties for each in (world.later_trips, before.later_trips))
    subjects = dict.fromkeys([*parties, *(trip for later in trips for trip in later), *map(names.extra, world.extras)])
    rooms = [s for s, claim in held.items() if claim.kind == names.ROOM and names.room_of(claim)[0] in subjects]
    return [*subjects, *rooms]


def _has_only_day_passed(world: Itineraries, before: Itineraries) -> bool:
    """The clock only takes journeys away, which leaves the best plan the best, unless it shortens a night's wait."""
    since, now = before.terms.now, world.terms.now
    if now < since or replace(before.terms, now=now) != world.terms:
        return False
    trips = (cohort.party.trip for cohort in world.facts.cohorts if cohort.party.status == "open")
    clocks = {(trip.start, trip.offset) for trip in trips if trip.waits_from < now}
    airports = {airport for airport, _ in clocks}
    clocks.update((each.origin, each.origin_offset) for each in world.flights.values() if each.origin in airports)
    until = now + world.rulebook.nights.least_wait_minutes
    return not any(any(world.rules.nights_in(airport, since, until, offset)) for airport, offset in clocks)


def parties_sharing(
    world: Itineraries,
    before: Itineraries,
    subjects: Collection[str],
    freed: Collection[str],
    held: Mapping[str, Claim],
) -> frozenset[str] | None:
    """It goes by pairs of airports and not by times, so it names too many rather than too few. None for all."""
    links, network = Links(), _Network(world)
    by_market: dict[Hashable, list[str]] = defaultdict(list)
    for cohort in (cohort for cohort in world.facts.cohorts if cohort.party.status == "open"):
        trip = cohort.party.trip
        legs = max(world.terms.max_legs, len(trip.long_booking))
        market = trip.start, trip.destination, legs
        if market not in by_market:
            links.join(market, network.between(trip.start, trip.destination, legs))
        by_market[market] += cohort.members
        if trip.own:
            links.join(market, _pairs(world, dict(trip.own)))
    market_of = {party: market for market, parties in by_market.items() for party in parties}
    for party, earlier in world.earlier_trips.items():
        links.join(market_of[party], [market_of[other] for other in earlier])
    for extra in world.extras.values():
        links.join(extra.origin, [(extra.origin, extra.destination)])  # They share crews and gates.

    flights = {*changed_flights(world, before), *(names.seat_named(resource)[0] for resource in freed)}
    flights.update(names.bare(s) for s in subjects if s.startswith("extra:") and held.get(s) != before.promised.get(s))
    seeds = [*_pairs(world, flights), *_pairs(before, flights), *(market_of[s] for s in subjects if s in market_of)]
    reached = set(map(links.root, seeds))
    found = [party for market, parties in by_market.items() if links.root(market) in reached for party in parties]
    return None if len(found) == len(market_of) else frozenset(found)


def _pairs(world: Itineraries, flights: Iterable[str]) -> list[Pair]:
    return [(flight.origin, flight.destination) for name in flights if (flight := world.flights.get(name))]


class _Network:
    """The pairs of airports between which some flight takes passengers."""

    def __init__(self, world: Itineraries) -> None:
        self._onward: dict[str, set[str]] = defaultdict(set)
        self._back: dict[str, set[str]] = defaultdict(set)
        for flight in (flight for flight in world.flights.values() if flight.takes_passengers):
            self._onward[flight.origin].add(flight.destination)
            self._back[flight.destination].add(flight.origin)
        self._ground = world.facts.network.ground
        self._legs_from = cache(self._walk)

    def between(self, start: str, destination: str, legs: int) -> list[Pair]:
        """Those that lie on a way from one to the other with so many flights at most."""
        ends = [destination, *(origin for origin, reached in self._ground.items() if destination in reached)]
        out = self._legs_from((start, *self._ground.get(start, ())), legs, True)
        home = self._legs_from(tuple(ends), legs, False)
        return [(a, b) for a in out for b in self._onward.get(a, set()) & home.keys() if out[a] + home[b] < legs]

    def _walk(self, airports: tuple[str, ...], legs: int, is_onward: bool) -> dict[str, int]:
        steps, found = self._onward if is_onward else self._back, dict.fromkeys(airports, 0)
        for count in range(1, legs):
            found = {there: count for here in found for there in steps.get(here, ())} | found
        return found
