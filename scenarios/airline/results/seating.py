"""How each party fares when these claims are held: its journey, its nights and its rooms."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from scenarios.airline.domain.case import Flight
from scenarios.airline.domain.clock import local_time, wall_time
from scenarios.airline.domain.measures import is_served
from scenarios.airline.domain.parties import Party, Trip
from scenarios.airline.domain.rules import Night, Route
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from society.ledger.claims import Claim
from society.negotiation.record import Cause


class Original(NamedTuple):
    """A party as the log first has it, before any update rebooked it."""

    party: Party
    seen: int  # The `now` of that snapshot.


class Rooms(NamedTuple):
    """What one party has on one night."""

    night: str
    hotel: str
    rooms: int
    cost: int


class Way:
    """A journey, or the lack of one, as every party sees it that booked alike and waits alike, whatever its size."""

    __slots__ = ("delay", "is_on_own_flights", "is_seated", "itinerary", "minutes_early", "nights", "transfers")

    def __init__(self, world: AirlineWorld, name: str, claim: Claim | None) -> None:
        party, self.itinerary = world.parties[name], world.itinerary(name, claim)
        trip, (journey, route), now = party.trip, self.itinerary, world.terms.now
        self.is_seated = route is not None
        self.is_on_own_flights = bool(trip.own) and journey == trip.own  # A late party that stays where it is.
        self.delay = max(0, route.arrives - trip.due) if route else None
        # Those that are yet to come.
        self.nights = tuple([n for n in world.nights(name, claim) if n.at >= now]) if party.status != "flown" else ()
        self.minutes_early = 0  # How much sooner than it had expected the party must set out for a new flight.
        self.transfers: list[tuple[str, str]] = []  # By ground, from and to.
        if route and route.legs:
            if party.status == "open" and not self.is_on_own_flights:
                self.minutes_early = max(0, trip.waits_from - route.starts)
            before, after = (trip.start, route.legs[0].origin), (route.legs[-1].lands_at, trip.destination)
            self.transfers = [before] * (route.ground_before > 0) + [after] * (route.ground_after > 0)
        elif route:
            self.transfers = [(trip.start, trip.destination)]


class Tally(Struct, array_like=True, gc=False):
    """What the run's figures count of one party."""

    passengers: int
    category: str
    cause: str  # Its first.
    start: str
    delay: int | None  # None if it is unseated.
    has_failed: bool
    is_moved: bool
    is_on_own_flights: bool
    is_overnight: bool
    is_unhoused: bool
    flights: Sequence[str]
    transfers: Sequence[tuple[str, str]]


Tallies = Sequence[tuple[int, Tally]]  # Each with the number of parties that it holds for.


class Placement:
    """How some equal parties fare, all alike. A large case has far fewer of these than it has parties."""

    __slots__ = ("cause", "original", "parties", "party", "passengers", "rooms", "status", "way")

    def __init__(
        self,
        parties: list[str],
        party: Party,
        original: Original,
        way: Way,
        rooms: Sequence[Rooms],
        cause: Cause | None,
    ) -> None:
        self.parties = parties  # As `party_name` gives them.
        self.party, self.original, self.way, self.cause = party, original, way, cause
        self.rooms = rooms  # In order, with those of nights that have passed.
        self.passengers = len(parties) * party.trip.passengers  # Of all the parties together.
        self.status: str = party.status if party.status != "open" else "planned" if way.is_seated else "unseated"

    @property
    def has_failed(self) -> bool:
        trip = self.party.trip
        return trip.category != "general" and not is_served(trip, self.way.itinerary.route)

    @property
    def is_moved(self) -> bool:
        """Whether the plan puts it on a new journey."""
        return self.status == "planned" and not self.way.is_on_own_flights

    @property
    def nights_without_rooms(self) -> Sequence[Night]:
        if not self.rooms:
            return self.way.nights
        housed = {rooms.night for rooms in self.rooms}
        return [night for night in self.way.nights if night.date not in housed]

    def tally(self) -> Tally:
        way, trip = self.way, self.party.trip
        return Tally(
            *(trip.passengers, trip.category, self.original.party.cause, trip.start, way.delay),
            *(self.has_failed, self.is_moved, way.is_on_own_flights, bool(way.nights), bool(self.nights_without_rooms)),
            *([flight for flight, _ in way.itinerary.journey or ()], way.transfers),
        )


class Seating:
    def __init__(self, world: AirlineWorld, held: Mapping[str, Claim], originals: Mapping[str, Original]) -> None:
        """`originals` may leave out a party that is still as the opening had it."""
        self.world, self.held, self.originals = world, held, originals
        self._ways: dict[object, Way] = {}
        self._placed: dict[str, Placement] = {}

    @cached_property
    def placements(self) -> list[Placement]:
        found: list[Placement] = []
        for cohort in self.world.facts.cohorts:
            self._place(cohort.party, cohort.members, found)
        return found

    def placements_of(self, parties: Iterable[str]) -> list[Placement]:
        """Of these alone, without working out the others'."""
        equals, found = defaultdict(list), list[Placement]()
        for name in parties:
            equals[self.world.parties[name]].append(name)
        for party, members in equals.items():
            self._place(party, members, found)
        return found

    def placement(self, party: str) -> Placement:
        return self._placed.get(party) or self.placements_of([party])[0]

    @cached_property
    def causes(self) -> tuple[Mapping[str, Cause], Cause | None]:
        """What decided for each party, and for any that nothing names."""
        return {}, None

    def _place(self, party: Party, members: Iterable[str], found: list[Placement]) -> None:
        world, held, rooms, originals, placed = self.world, self.held, self.rooms, self.originals, self._placed
        (causes, otherwise), promised, trip = self.causes, world.promised, party.trip
        # All that a way depends on, beside the claim.
        waiting = (
            *(party.flown, party.fixed, party.status, party.came_by_ground, trip.own),
            *(trip.start, trip.destination, trip.ready, trip.waits_from, trip.due, trip.offset),
        )
        alike: dict[object, Placement] = {}
        for name in members:
            claim, cause, original = held.get(name), causes.get(name, otherwise), originals.get(name)
            has = claim and (tuple(claim.wants), name in promised and world.is_promised(claim))
            key = has, rooms.get(name), cause and (cause.how, cause.seq), id(original)
            if (placement := alike.get(key)) is None:
                original = original or Original(party, world.facts.opened)
                way = self._ways.get(how := (waiting, has, original.party.booked))
                way = way or self._ways.setdefault(how, Way(world, name, claim))
                placement = alike[key] = Placement([name], party, original, way, rooms.get(name, ()), cause)
                found.append(placement)
            else:
                placement.parties.append(name)
                placement.passengers += trip.passengers
            placed[name] = placement

    @cached_property
    def rooms(self) -> dict[str, tuple[Rooms, ...]]:
        """By party, also for one that has since left the plan."""
        world, held = self.world, self.held
        given: dict[str, list[Rooms]] = defaultdict(list)
        for used in world.facts.used_rooms:
            given[used.party].append(Rooms(used.night, used.hotel, used.rooms, used.cost))
        for claim in (claim for claim in held.values() if claim.kind == names.ROOM) if world.hotels else ():
            party, night, name = names.room_of(claim)
            count, hotel = claim.wants[names.rooms(name, night)], world.hotels[name]
            there = (each.date for each in world.nights(party, held.get(party)) if each.airport == hotel.airport)
            given[party].append(Rooms(night or next(there), name, count, count * hotel.rate))
        return {party: tuple(sorted(rooms)) for party, rooms in given.items()}

    def booked(self, placement: Placement) -> list[Flight]:
        return [self.world.flights[flight] for flight in placement.original.party.booked]

    def skipped_stays(self, placement: Placement) -> list[tuple[str, int]]:
        """Each airport where the party had booked a long stay and now makes none, with the minutes of that stay."""
        first, route = placement.original.party, placement.way.itinerary.route
        if route is None or len(first.booked) - first.kept < 2:
            return []
        booked = self.booked(placement)[first.kept :]
        flown = (self.world.flights[flight] for flight, _ in placement.party.flown)
        visited = {
            placement.party.trip.start,
            *(end for leg in (*flown, *route.legs) for end in (leg.origin, leg.lands_at)),
        }
        stays = ((a.destination, b.scheduled_departure - a.scheduled_arrival) for a, b in pairwise(booked))
        longest = self.world.rulebook.trips.skipped_stay_minutes
        return [(airport, minutes) for airport, minutes in stays if minutes > longest and airport not in visited]

    def offset_at(self, airport: str, minute: int) -> int:
        """For a time that belongs to no flight, such as a deadline."""
        return self.world.rules.offset_at(airport, minute, self._offsets.get(airport, 0))

    def time_at(self, airport: str, minute: int) -> str:
        return wall_time(minute, self.offset_at(airport, minute))

    def from_to(self, origin: str, starts: int, destination: str, arrives: int) -> str:
        return f"{origin} {self.time_at(origin, starts)} to {destination} {self.time_at(destination, arrives)}"

    def schedule(self, trip: Trip, route: Route) -> str:
        """Of the whole journey, with its ground transfers."""
        return self.from_to(trip.start, route.starts, trip.destination, route.arrives)

    def times(self, trip: Trip, route: Route | None) -> tuple[str, str]:
        """When the whole journey starts and ends, in ISO 8601."""
        if route is None:
            return "", ""
        legs, starts, arrives = route.legs, route.starts, route.arrives
        here = legs[0].origin_offset if legs and not route.ground_before else self.offset_at(trip.start, starts)
        there = (
            legs[-1].landing_offset if legs and not route.ground_after else self.offset_at(trip.destination, arrives)
        )
        return local_time(starts, here), local_time(arrives, there)

    @cached_property
    def _offsets(self) -> dict[str, int]:
        farthest_first = sorted(self.world.flights.values(), key=lambda f: -abs(f.departs - self.world.terms.now))
        ends = (
            ((f.origin, f.origin_offset), (f.destination, f.destination_offset), (f.lands_at, f.landing_offset))
            for f in farthest_first
        )
        return dict(end for three in ends for end in three)
