"""The journeys that would have been better for a party, and what stands in the way of each."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import add, sub

from msgspec.structs import replace

from scenarios.airline.domain.case import DAY, Flight, Journey, Seat
from scenarios.airline.domain.clock import duration
from scenarios.airline.domain.parties import Trip, trip_number
from scenarios.airline.domain.rules import Route
from scenarios.airline.domain.timetable import Timetable
from scenarios.airline.domain.wording import count
from scenarios.airline.ledger import names
from scenarios.airline.ledger.seats import Spare, cabins_by_preference
from scenarios.airline.results.plan import Plan
from society.ledger.claims import Score
from society.ledger.world import CAPACITY, DECIDED, TIE_BREAK

BEYOND_THE_LIMIT = 2 * DAY  # How far past its delay limit to look for an unseated party.


@dataclass(frozen=True)
class Prospect:
    route: Route
    journey: Journey
    score: Score
    breach: str | None  # The hard rule that forbids it to this party.

    @property
    def flights(self) -> tuple[str, ...]:
        return tuple([flight for flight, _ in self.journey])


@dataclass(frozen=True)
class Obstacle:
    rule: str | None  # None if nothing is in the way, which a plan that is not the best can leave.
    fact: str = ""
    holders: dict[Seat, list[str]] = field(default_factory=dict)  # Of each cabin that is too full.
    bumped: tuple[str, ...] = ()  # Who would give way in the exchange that was weighed.
    loss: int = 0  # How much worse that would make the plan, on the measure `rule`.


class Prospects:
    def __init__(self, plan: Plan, party: str) -> None:
        """For a party that may still be moved."""
        self.plan, self.party = plan, party
        self.world, self.holdings = plan.world, plan.holdings
        self.trip = self.world.trips[party]
        self.standing = plan.placement(party).way.itinerary
        self.score = self.world.scoring.score(self.world.trip_on(party, self.holdings.held.get(party)), *self.standing)
        self.unseated_trip = self.world.waits_for(party, self.holdings.held)  # An earlier one of its booking.
        # A passenger asks about full flights too, and the plan's own timetable leaves them out.
        flights = (replace(flight, free=(1,)) for flight in self.world.flights.values())
        self.timetable = Timetable(flights, self.world.rules)
        self.better = self._better()

    def _better(self) -> list[Prospect]:
        """Those that the rules allow come first, and the best of them first."""
        trip, world = self.trip, self.world
        barred = world.barred_flights(self.party, self.holdings.barred)
        found = []
        for seen in self.timetable.routes(self._without_limits()):
            route = world.rules.route(trip, tuple(world.flights[leg.id] for leg in seen.legs))
            journey = tuple((leg.id, self._cabin_on(leg)) for leg in route.legs)
            if (score := world.scoring.score(trip, journey, route)) < self.score:
                breach = None if journey and journey == trip.own else world.rules.journey_breach(trip, route)
                is_barred = any(leg.id in barred for leg in route.legs)
                found.append(Prospect(route, journey, score, breach or (DECIDED if is_barred else None)))
        return sorted(found, key=lambda prospect: (prospect.breach is not None, prospect.score))

    def _without_limits(self) -> Trip:
        """The trip as a passenger may see it, who asks about flights that the rules keep it off."""
        trip, route = self.trip, self.standing.route
        latest = max(trip.latest, route.arrives) if route else trip.latest + BEYOND_THE_LIMIT
        ready = max(self.world.parties[self.party].trip.ready, self.world.terms.now)
        return replace(trip, is_minor=False, is_assisted=False, ready=ready, latest=latest)

    def _cabin_on(self, leg: Flight) -> str:
        cabins = cabins_by_preference(self.trip.cabin, self.world.rulebook.costs)
        return next((cabin for cabin in cabins if self.capacity((leg.id, cabin)) >= self.trip.passengers), cabins[0])

    def capacity(self, seat: Seat) -> int:
        return self.world.capacity.get(names.seat(*seat), 0)

    def had_room(self, prospect: Prospect) -> bool:
        return all(self.capacity(seat) >= self.trip.passengers for seat in prospect.journey)

    def spare(self) -> Spare:
        """The seats that are free, or the party's own."""
        spare = Spare(self.holdings.free, self.world.rulebook.costs)
        spare.give_back(self.standing.journey, self.trip.passengers)
        return spare

    def flies(self, legs: Iterable[Flight]) -> bool:
        return self.world.flies(legs, self.holdings.held)

    def obstacle(self, prospect: Prospect) -> Obstacle:
        if prospect.breach:
            return Obstacle(prospect.breach, self._why_forbidden(prospect))
        if self.party in self.holdings.pinned:
            return Obstacle(DECIDED, "A person has fixed this party's journey.")
        if self.unseated_trip:
            return Obstacle("earlier-trip", f"Trip {trip_number(self.unseated_trip)} of its booking is unseated.")
        for leg, seat in zip(prospect.route.legs, prospect.journey, strict=True):
            if not self.flies((leg,)):
                rule, why = self.plan.why_grounded(leg)
                return Obstacle(rule, f"{leg.id} is an extra that does not fly: {why}.")
            if self.capacity(seat) < self.trip.passengers:
                if max(leg.free) >= self.trip.passengers and leg.takes_passengers:
                    return Obstacle("cabin", f"{leg.id} had room only in a cabin that this party may not be moved to.")
                return Obstacle(CAPACITY, self._why_full(leg))
        return self._exchange(prospect)

    def _why_forbidden(self, prospect: Prospect) -> str:
        trip, route = self.trip, prospect.route
        if prospect.breach == "late-trip":
            worth = duration(self.world.rulebook.trips.worth_moving_minutes)
            return f"It gains less than {worth} on the party's own flights, or arrives after its delay limit."
        if prospect.breach == "timing" and route.arrives > trip.latest:
            return "It arrives after the party's delay limit, or too late for its next trip."
        if prospect.breach == "timing" and route.starts < trip.ready:
            return "It leaves too soon: the party needs time to board, and notice if it is to leave early."
        return "This party may not take it."

    def _why_full(self, leg: Flight) -> str:
        party, most = self.world.parties[self.party], max(leg.free)
        if party.cause == "oversold" and leg.id in party.booked:
            left = f"at most {count(most, 'seat')} in one cabin" if most > 0 else "no seat"
            return f"Once enough parties had given way, {leg.id} had {left}."
        room = f"had at most {count(most, 'free seat')} in one cabin" if most > 0 else "was full"
        return f"{leg.id} {room} before anyone was rebooked."

    def _exchange(self, prospect: Prospect) -> Obstacle:
        """Weighs the plain way to seat the party: those of the least priority give way, and take what is left."""
        spare, passengers = self.spare(), self.trip.passengers
        holders = {
            seat: [other for other in self.holdings.holders(names.seat(*seat)) if other != self.party]
            for seat in prospect.journey
            if spare.on(seat[0])[seat[1]] < passengers
        }
        bumped: list[str] = []
        for (flight, cabin), aboard in holders.items():
            while (missing := passengers - spare.on(flight)[cabin]) > 0:
                movable = [other for other in aboard if other not in bumped and not self.holdings.is_firm(other)]
                if not movable:
                    is_decided = not self.holdings.pinned.isdisjoint(aboard)
                    return Obstacle(DECIDED if is_decided else "late-trip", holders=holders)
                bumped.append(other := self._first_to_give_way(movable, missing))
                spare.give_back(self.plan.placement(other).way.itinerary.journey, self.world.trips[other].passengers)
        spare.take(prospect.journey, passengers)
        if (journeys := self._reseated(bumped, spare)) is None:
            return Obstacle("late-trip", "A late party would be left with neither journey.", holders)
        loss = (0,) * len(self.world.measures)
        for party, journey in ({self.party: prospect.journey} | journeys).items():
            loss = tuple(map(add, loss, self._loss(party, journey)))
        rule, amount = next(((m, n) for m, n in zip(self.world.measures, loss, strict=True) if n), (TIE_BREAK, 0))
        return Obstacle(rule if amount >= 0 else None, "", holders, tuple(bumped), amount)

    def _reseated(self, bumped: Iterable[str], spare: Spare) -> dict[str, Journey | None] | None:
        """The journeys of those who give way, and of the trips that depend on them. None if a late party has none."""
        journeys: dict[str, Journey | None] = {}
        for party in sorted(bumped, key=self.world.precedence):
            if party in journeys:
                continue
            trip = self.world.trips[party]
            journey = self.first_free(trip, spare, party)
            spare.take(journey, trip.passengers)
            journeys[party] = journey
            if journey is None and not trip.own:
                journeys |= dict.fromkeys(self.world.later_trips.get(party, ()))
        for party in [party for party, journey in journeys.items() if journey is None and self.world.trips[party].own]:
            trip = self.world.trips[party]
            if not self.plan.placement(party).way.is_on_own_flights:
                if any(spare.on(flight)[cabin] < trip.passengers for flight, cabin in trip.own):
                    return None
                spare.take(trip.own, trip.passengers)
            journeys[party] = trip.own
        return journeys

    def first_free(self, trip: Trip, spare: Spare, party: str) -> Journey | None:
        routes = self.world.routes(party, self.holdings.barred, trip)
        return spare.first_fit(trip, (route for route in routes if self.flies(route.legs)))

    def _first_to_give_way(self, parties: list[str], seats: int) -> str:
        def reluctance(party: str) -> tuple[int, ...]:
            size, (rank, weight, tier) = self.world.trips[party].passengers, self.world.precedence(party)
            return -rank, size < seats, abs(size - seats), -weight, -tier

        return min(parties, key=reluctance)

    def _loss(self, party: str, journey: Journey | None) -> Score:
        passengers = self.world.trips[party].passengers
        claim = None if journey is None else names.journey_claim(names.DUTY_MANAGER, party, journey, passengers)
        return tuple(map(sub, self.world.cost(party, claim), self.holdings.cost(party)))
