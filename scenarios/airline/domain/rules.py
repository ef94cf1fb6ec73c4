"""The hard rules, with one case's figures. Each check returns the id of the passage that is broken, if any."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from scenarios.airline.domain.case import DAY, Crew, Flight, Gate, Network, Terms
from scenarios.airline.domain.clock import iso_date
from scenarios.airline.domain.parties import Trip, count_stops
from scenarios.airline.rulebooks.rulebook import Rulebook, minute_of_day

_NOWHERE: Mapping[str, int] = {}


class Route(Struct, frozen=True, gc=False):
    """A journey without its cabins: flights, with any ground transfer before and after them."""

    legs: tuple[Flight, ...]
    starts: int
    arrives: int
    ground_before: int = 0  # Minutes.
    ground_after: int = 0  # Also the whole of a journey that has no flights.

    @property
    def transfers(self) -> int:
        return (self.ground_before > 0) + (self.ground_after > 0)


class Night(NamedTuple):
    airport: str
    evening: int  # The local date on which it begins, in days since the epoch.
    at: int  # The moment in it that makes a wait a night.

    @property
    def date(self) -> str:
        return iso_date(self.evening)


class Rules:
    def __init__(self, terms: Terms, rulebook: Rulebook, network: Network) -> None:
        self.terms, self.rulebook, self.network = terms, rulebook, network
        self._dead_of_night = minute_of_day(rulebook.nights.at)

    # Airports

    def connection(self, airport: str, is_assisted: bool = False) -> int:
        minutes = self.network.min_connections.get(airport, self.terms.min_connection)
        return minutes + self.rulebook.assistance.extra_connection_minutes * is_assisted

    def ground_from(self, airport: str) -> Mapping[str, int]:
        return self.network.ground.get(airport, _NOWHERE)

    def is_linked(self, origin: str, destination: str) -> bool:
        """Whether a party gets from one to the other without flying."""
        return origin == destination or destination in self.ground_from(origin)

    def change_time(self, first: Flight, second: Flight, is_assisted: bool = False) -> int:
        """The least time between two booked flights."""
        minutes = self.connection(second.origin, is_assisted)
        if first.destination == second.origin:
            return minutes
        unlisted = self.rulebook.trips.airport_change_minutes
        return minutes + self.ground_from(first.destination).get(second.origin, unlisted)

    def connects(self, first: Flight, second: Flight) -> bool:
        """Of two booked flights. A short connection that was sold stands until a delay shortens it."""
        as_sold = second.scheduled_departure - first.scheduled_arrival
        return second.departs - first.arrives >= min(self.change_time(first, second), as_sold)

    def offset_at(self, airport: str, minute: int, usual: int) -> int:
        """The offset of the airport's clocks at that moment, which is `usual` unless they change during the case."""
        for change in self.network.clock_changes.get(airport, ()):
            if minute < change.at:
                return change.before
            usual = change.after
        return usual

    # Journeys

    def from_now(self, trip: Trip, flights: Mapping[str, Flight], *, is_promised: bool = False) -> Trip:
        """The trip as it can start now. A new journey needs time to board, and notice if it leaves early."""
        terms, waits_from = self.terms, max(trip.waits_from, self.terms.now)
        soonest = max(terms.now + terms.boarding, min(waits_from, terms.now + terms.notice))
        ready = max(trip.ready, terms.now if is_promised else soonest)
        onward = [flights[flight] for flight in trip.onward]
        # Where the exemption changes nothing it is dropped, so that more trips are equal.
        is_tight = any(leg.departs < ready for leg in onward[:1]) or any(
            self._is_short(first, second, trip.is_assisted) for first, second in pairwise(onward)
        )
        is_exempt = is_tight and not onward[0].has_left(terms.now)
        return replace(trip, ready=ready, waits_from=waits_from, onward=trip.onward if is_exempt else ())

    def worth_moving_by(self, arrives: int, deadline: int | None) -> int:
        """The latest arrival for which a party gives up a journey: well before it, or by a deadline that it misses."""
        sooner = arrives - self.rulebook.trips.worth_moving_minutes
        return max(sooner, deadline) if deadline is not None and deadline < arrives else sooner

    def route(self, trip: Trip, legs: tuple[Flight, ...]) -> Route:
        """The trip on these flights, legal or not. A transfer that the case does not list takes no time."""
        if not legs:
            minutes = self.ground_from(trip.start).get(trip.destination, 0)
            return Route(legs, trip.ready, trip.ready + minutes, 0, minutes)
        before = self.ground_from(trip.start).get(legs[0].origin, 0)
        after = self.ground_from(legs[-1].lands_at).get(trip.destination, 0)
        return Route(legs, legs[0].departs - before, legs[-1].arrives + after, before, after)

    def journey_breach(self, trip: Trip, route: Route, *, is_promised: bool = False) -> str | None:
        """For a new journey. One that was promised stands, however long a delay has made its connection."""
        legs = route.legs
        if not self._leads_there(trip, route):
            return "route"
        if route.arrives > trip.latest:
            return "late-trip" if trip.own else "timing"
        if route.starts < trip.ready and trip.onward[:1] != (legs[0].id,):
            return "timing"
        is_rushed = False
        for first, second in pairwise(legs) if len(legs) > 1 else ():
            if second.departs - first.arrives > self.terms.max_connection and not is_promised:
                return "timing"
            if not self.makes_connection(trip, first, second):
                if self._is_short(first, second):
                    return "timing"
                is_rushed = True
        if trip.is_minor and not self._suits_a_minor(route):
            return "minor"
        if trip.is_assisted:
            has_added_stop = count_stops(legs) + route.transfers > trip.stops
            if is_rushed or (has_added_stop and legs and self.rulebook.assistance.no_added_stops):
                return "assistance"
        return None

    def makes_connection(self, trip: Trip, first: Flight, second: Flight) -> bool:
        return not self._is_short(first, second, trip.is_assisted) or (first.id, second.id) in pairwise(trip.onward)

    def _is_short(self, first: Flight, second: Flight, is_assisted: bool = False) -> bool:
        return second.departs - first.arrives < self.connection(second.origin, is_assisted)

    def _leads_there(self, trip: Trip, route: Route) -> bool:
        legs = route.legs
        if not legs:
            return route.ground_after > 0
        if len(legs) > self.terms.max_legs:
            added = sum([leg.id not in trip.long_booking for leg in legs])
            if len(legs) > len(trip.long_booking) or added > self.terms.max_legs:
                return False
        seen = [trip.start, legs[0].origin] if route.ground_before else [trip.start]
        for leg in legs:
            if leg.origin != seen[-1] or leg.destination in seen or not leg.takes_passengers:
                return False
            seen.append(leg.destination)
        return trip.destination not in seen if route.ground_after else seen[-1] == trip.destination

    def _suits_a_minor(self, route: Route) -> bool:
        minors = self.rulebook.minors
        if route.transfers or (minors.nonstop_only and count_stops(route.legs)):
            return False
        return all(minors.may_leave_at(leg.local_departure) for leg in route.legs)

    # Nights

    def nights(self, trip: Trip, route: Route | None) -> list[Night]:
        """Those that the party spends at airports. Without a journey, it spends one."""
        if route is None:
            return list(self.nights_in(trip.start, trip.waits_from, trip.waits_from + 2 * DAY, trip.offset))[:1]
        found: list[Night] = []
        least, legs = self.rulebook.nights.least_wait_minutes, route.legs
        if legs and route.starts - trip.waits_from >= least:
            airport, offset = (
                (trip.start, trip.offset) if route.ground_before else (legs[0].origin, legs[0].origin_offset)
            )
            found += self.nights_in(airport, trip.waits_from, route.starts, offset)
        for first, second in pairwise(legs) if len(legs) > 1 else ():
            if second.departs - first.arrives >= least:
                found += self.nights_in(second.origin, first.arrives, second.departs, second.origin_offset)
        return found

    def nights_in(self, airport: str, since: int, until: int, offset: int) -> Iterator[Night]:
        first, last = (time + self.offset_at(airport, time, offset) - self._dead_of_night for time in (since, until))
        for day in range(-(-first // DAY), last // DAY + 1):
            on_the_clock = day * DAY + self._dead_of_night
            at = on_the_clock - self.offset_at(airport, on_the_clock - offset, offset)
            yield Night(airport, (on_the_clock - DAY // 2) // DAY, min(max(at, since), until))

    def rooms_needed(self, trip: Trip) -> int:
        return -(-trip.passengers // self.rulebook.nights.passengers_per_room)

    # Extras

    def duty_ends(self, crew: Crew) -> int:
        """The latest that the crew may land from one more segment."""
        extras, reports_at = self.rulebook.extras, (crew.report + crew.offset) % DAY
        periods = [band.minutes for band in extras.duty_periods if minute_of_day(band.reports_from) <= reports_at][-1]
        period = periods[min(crew.segments, len(periods) - 1)]
        return crew.report + period - extras.not_acclimated_minutes * (not crew.is_acclimated)

    def crew_may_leave_from(self, crew: Crew) -> int:
        return crew.report + self.rulebook.extras.briefing_minutes

    def gate_may_leave_from(self, gate: Gate) -> int:
        return gate.free_from + self.rulebook.extras.gate_turn_minutes

    def crew_breach(self, crew: Crew, flight: Flight) -> str | None:
        if crew.airport != flight.origin or self.crew_may_leave_from(crew) > flight.departs:
            return "crew-report"
        return "crew-duty" if flight.arrives > self.duty_ends(crew) else None

    def gate_breach(self, gate: Gate, flight: Flight) -> str | None:
        is_free = self.gate_may_leave_from(gate) <= flight.departs <= gate.free_until
        return None if gate.airport == flight.origin and is_free else "gate"

    def turns_overlap(self, first: Flight, second: Flight) -> bool:
        """Whether two extras would need one gate at the same time."""
        return abs(first.departs - second.departs) < self.rulebook.extras.gate_turn_minutes

    def legal_staffing(self, flight: Flight, crews: Sequence[Crew], gates: Sequence[Gate]) -> list[tuple[str, str]]:
        """Each pair of a crew and a gate that would do, if no other extra had them."""
        fitting = [gate.id for gate in gates if not self.gate_breach(gate, flight)]
        return [(crew.id, gate) for crew in crews if not self.crew_breach(crew, flight) for gate in fitting]
