"""Changes to the case, each of which alone gives a party a better outcome in every best plan.

A seat that is added may go to someone else, so a remedy is offered only with a proof: in a small case the solver's,
and in any case a count of all who could compete for the seats.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from math import ceil
from operator import add, sub

from msgspec import Struct
from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS, Flight, Seat
from scenarios.airline.domain.measures import is_served
from scenarios.airline.domain.parties import Trip
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Cohort, Update
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.results.explanation.edits import BookingEdits
from scenarios.airline.results.explanation.prospects import BEYOND_THE_LIMIT, Prospect, Prospects
from scenarios.airline.results.plan import unflown_seats
from scenarios.airline.results.splits import best_parts
from scenarios.airline.solver.allocation import optimise
from society.ledger.claims import Allocation, Score
from society.ledger.holdings import Holdings
from society.negotiation.citation import weigh

SOLVED_UP_TO = 300  # Parties. Past this, asking the solver again and again would keep a passenger waiting.
DEADLINES_TRIED = 3


class Remedy(Struct, frozen=True, tag_field="change"):
    pass


class MoreSeats(Remedy, frozen=True, tag="seats"):
    flights: tuple[str, ...]
    seats: tuple[tuple[str, str, int], ...]  # A flight, a cabin, and how many to add.
    scheduled: tuple[str, ...]  # Extras that must fly.
    is_for_everyone: bool  # Whether that is room for all who could compete with it.


class NoOversale(Remedy, frozen=True, tag="oversale"):
    """Enough seats that nobody gives way in the cabins that the party booked."""

    seats: tuple[tuple[str, str, int], ...]


class Deadline(Remedy, frozen=True, tag="deadline"):
    deadline: int


class LongerWait(Remedy, frozen=True, tag="max_delay_hours"):
    hours: int
    flights: tuple[str, ...]


class Split(Remedy, frozen=True, tag="split"):
    passengers: int  # In the part for which there are seats.
    flights: tuple[str, ...]


class Remedies:
    def __init__(self, prospects: Prospects, edits: BookingEdits | None) -> None:
        """Without `edits`, no change to the booking is offered."""
        self._prospects, self._party, self._trip, self._edits = prospects, prospects.party, prospects.trip, edits
        self._world, self._holdings = prospects.world, prospects.holdings
        self._legal = [prospect for prospect in prospects.better if not prospect.breach]
        self._scheduled = [each for each in self._legal if all(leg.status != "extra" for leg in each.route.legs)]
        self._is_small = len(self._world.trips) <= SOLVED_UP_TO
        # No count can show that its earlier trip stays seated in a plan that has changed.
        self._needs_solving = self._party in self._world.earlier_trips

    def __iter__(self) -> Iterator[Remedy]:
        """For a party that no earlier trip holds back, in a plan whose head counts are proven optimal."""
        edits = self._edits
        if edits and self._prospects.standing.route is None:
            yield from self._longer_wait(edits)
            yield from self._split(edits)
        yield from self._no_oversale()
        grounded = [each for each in self._legal if self._needs_only_grounded_extras(each)]
        for prospects in (self._scheduled, grounded):
            # Seats added where parties gave way would go back to them.
            if untouched := [each for each in prospects if self._given_up.keys().isdisjoint(each.journey)]:
                yield from self._more_seats(min(untouched, key=lambda each: sum(self._missing(each).values())))
        if edits:
            yield from self._deadline(edits)

    def _needs_only_grounded_extras(self, prospect: Prospect) -> bool:
        flying = [self._prospects.flies((leg,)) for leg in prospect.route.legs if leg.status == "extra"]
        return bool(flying) and not any(flying)

    # These two use seats that nobody holds. The best plan can then improve only by seating the party.

    def _longer_wait(self, edits: BookingEdits) -> Iterator[Remedy]:
        trip = self._trip
        # No delay limit lets it arrive too late for its next trip.
        if (edited := edits.trip_with(max_delay=trip.latest - trip.due + BEYOND_THE_LIMIT)) is None:
            return
        patient = replace(trip, latest=edited.latest)
        journey = self._prospects.first_free(patient, self._prospects.spare(), self._party)
        if route := self._world.timetable.route(patient, journey):
            yield LongerWait(ceil((route.arrives - edited.due) / 60), tuple(leg.id for leg in route.legs))

    def _split(self, edits: BookingEdits) -> Iterator[Remedy]:
        trip, prospects = self._trip, self._prospects
        is_plain = trip.category in ("general", "connection") and not (trip.is_minor or trip.is_assisted)
        if is_plain and not (edits.is_on_an_oversold_flight or edits.has_other_displaced_trips):
            routes = self._world.routes(self._party, prospects.holdings.barred, trip)
            flying = [route for route in routes if route.legs and prospects.flies(route.legs)]
            for size, journey in best_parts(trip, flying, prospects.spare, self._world.scoring)[:1]:
                if size < trip.passengers:
                    yield Split(size, tuple(flight for flight, _ in journey))

    @cached_property
    def _given_up(self) -> Counter[Seat]:
        """The seats of the parties that gave way on oversold flights."""
        seats: Counter[Seat] = Counter()
        for cohort in (cohort for cohort in self._world.facts.cohorts if cohort.party.cause == "oversold"):
            seats.update(dict.fromkeys(unflown_seats(cohort.party), cohort.party.trip.passengers * len(cohort.members)))
        return seats

    def _no_oversale(self) -> Iterator[Remedy]:
        party = self._world.parties[self._party]
        if party.cause != "oversold" or party.flown:
            return
        own = unflown_seats(party)
        route = self._world.timetable.route(self._trip, own)
        if route and self._world.scoring.score(self._trip, own, route) < self._prospects.score:
            lacking = (self._given_up[seat] + _oversale(self._world.flights[seat[0]], seat[1]) for seat in own)
            yield NoOversale(tuple((*seat, count) for seat, count in zip(own, lacking, strict=True)))

    def _missing(self, prospect: Prospect) -> dict[Seat, int]:
        spare = self._prospects.spare()
        return {seat: max(0, self._trip.passengers - spare.on(seat[0])[seat[1]]) for seat in prospect.journey}

    def _more_seats(self, prospect: Prospect) -> Iterator[Remedy]:
        legs, missing = prospect.route.legs, self._missing(prospect)
        # To save a protected party, the classes after its own give way.
        is_saved = self._prospects.plan.placement(self._party).has_failed and is_served(self._trip, prospect.route)
        rank = self._world.rank(self._party) if is_saved else None
        ample = {seat: max(0, self._demand(seat[0], rank) - self._prospects.capacity(seat)) for seat in missing}

        def seats(margin: int) -> Iterator[tuple[Flight, str, int]]:
            for flight, (name, cabin) in zip(legs, prospect.journey, strict=True):
                added = min(missing[name, cabin] + margin, ample[name, cabin])
                yield flight, cabin, added and added + _oversale(flight, cabin)

        def is_enough(margin: int) -> bool:
            flights = tuple(_with_seats(*each) for each in seats(margin))
            return self._beats(Update(flights=flights), self._prospects.score)

        most = max([0, *(ample[seat] - missing[seat] for seat in missing)])
        if self._needs_solving and not (self._is_small and is_enough(most)):
            return
        margin = bisect_left(range(most), True, key=is_enough) if self._is_small else most
        added = tuple((flight.id, cabin, count) for flight, cabin, count in seats(margin) if count)
        yield MoreSeats(prospect.flights, added, tuple(leg.id for leg in legs if leg.status == "extra"), margin == most)

    def _deadline(self, edits: BookingEdits) -> Iterator[Remedy]:
        rulebook, standing = self._world.rulebook, self._prospects.standing.route
        may_have_one = self._trip.category == "general" and edits.booking.deadline is None
        if not may_have_one or "connection" not in rulebook.class_order or edits.is_on_an_oversold_flight:
            return
        sooner = [each for each in self._scheduled if not standing or each.route.arrives < standing.arrives]
        for prospect in sooner[:DEADLINES_TRIED]:
            deadline = prospect.route.arrives
            edited = edits.trip_with(deadline=deadline)
            if edited is None or edited.deadline is None:
                continue  # It would belong to another of the booking's trips.
            if self._would_come_first(prospect) or (self._is_small and self._is_served_by(deadline)):
                yield Deadline(deadline)
                return

    def _would_come_first(self, prospect: Prospect) -> bool:
        rank, passengers = self._world.rulebook.rank("connection"), self._trip.passengers
        return not self._needs_solving and all(
            self._demand(seat[0], rank) + passengers <= self._prospects.capacity(seat) for seat in prospect.journey
        )

    def _is_served_by(self, deadline: int) -> bool:
        party = self._world.parties[self._party]
        hurried = replace(party, trip=replace(party.trip, deadline=deadline, category="connection"))
        failed = tuple(self._trip.passengers * (measure == "connection_failed") for measure in self._world.measures)
        return self._beats(Update(cohorts=(Cohort(hurried, (self._party,)),)), failed)

    def _demand(self, flight: str, down_to_rank: int | None) -> int:
        """The passengers who could take the flight: all, or those who would not give way to a party of that rank."""
        leg, rank = self._world.flights[flight], self._world.rulebook.rank
        return sum(
            passengers
            for (trip, is_fixed), passengers in self._travellers.items()
            if (down_to_rank is None or is_fixed or rank(trip.category) <= down_to_rank) and self._could_take(trip, leg)
        )

    def _could_take(self, trip: Trip, leg: Flight) -> bool:
        if leg.id in dict(trip.own) or leg.id in trip.onward:
            return True
        if leg.departs < trip.ready or leg.arrives > trip.latest:
            return False
        rules, timetable = self._world.rules, self._prospects.timetable
        # Searching is slow, so first rule out the trips that the flight neither ends nor leads on toward.
        if (
            rules.terms.max_legs <= 2
            and not trip.long_booking
            and not rules.is_linked(leg.destination, trip.destination)
        ):
            is_first = rules.is_linked(trip.start, leg.origin)
            if not (is_first and timetable.board(leg.destination, timetable.ends(trip), 1).flights):
                return False
        return any(each.id == leg.id for route in timetable.routes(trip) for each in route.legs)

    @cached_property
    def _travellers(self) -> Counter[tuple[Trip, bool]]:
        """By trip, and by whether it may hold a seat against a higher class."""
        travellers: Counter[tuple[Trip, bool]] = Counter()
        for party, trip in self._world.trips.items():
            is_fixed = party in self._holdings.pinned or bool(trip.own) or party in self._world.later_trips
            travellers[trip, is_fixed] += trip.passengers
        return travellers

    def _beats(self, change: Update, floor: Score) -> bool:
        """Whether, after the change, every plan in which the party scores `floor` or worse is beaten."""
        world, best, _ = self._solved(change)
        # However it fares, the others can do no better than if it took no seats and held back no later trip.
        aside = Cohort(replace(world.parties[self._party], status="ticketed", fixed=None), (self._party,))
        world, rest, gaps = self._solved(replace(change, cohorts=(aside,)))
        if None in gaps:
            return False
        others = tuple(map(sub, rest, world.cost(self._party, None)))
        return best < tuple(map(sub, map(add, others, floor), gaps))

    def _solved(self, change: Update) -> tuple[AirlineWorld, Score, tuple[int | None, ...]]:
        """The changed world, the score of the best plan that the solver finds for it, and that plan's gaps."""
        before = self._holdings
        is_amended = bool(self._prospects.plan.state.record.amendments)
        after = Holdings(world := self._world.updated(change, before.held if is_amended else {}))
        stand = (claim for claim in before.held.values() if claim.kind == names.EXTRA or claim.subject in world.trips)
        after.apply(Allocation(grant=tuple(stand)))
        after.pinned, after.barred = before.pinned, before.barred
        sweep = optimise(world, after, world.trips, thorough=True)
        return world, weigh(sweep.allocation, after).score, sweep.gaps


def _oversale(flight: Flight, cabin: str) -> int:
    return max(0, -flight.free[CABINS.index(cabin)])


def _with_seats(flight: Flight, cabin: str, count: int) -> Flight:
    free = tuple(seats + count * (each == cabin) for each, seats in zip(CABINS, flight.free, strict=True))
    return replace(flight, free=free, status="scheduled")
