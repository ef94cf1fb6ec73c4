"""The routes that a trip may legally take, whoever has the seats."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from scenarios.airline.domain.case import Flight, Journey
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route, Rules

Legs = tuple[Flight, ...]
MOST_ROUTES = 20_000


@dataclass(frozen=True, slots=True)
class _Board:
    """The flights from one airport that can lead to one of some airports in so many legs, in order of departure."""

    flights: list[Flight]
    departures: list[int]
    arrivals: list[int]  # The soonest at any of those airports, by way of each flight.
    soonest_from: list[int]  # The least of `arrivals`, from each place on.


class Timetable:
    def __init__(self, flights: Iterable[Flight], rules: Rules, most_routes: int = MOST_ROUTES) -> None:
        """`flights` have the seats that displaced parties gave up already added to `free`.

        A trip that has more than `most_routes` gets only those with fewer flights, though never fewer than two.
        """
        self._most_routes, self._cut_short = most_routes, set[int]()
        self.flights = {flight.id: flight for flight in flights}
        self.rules = rules
        self._between: dict[str, dict[str, list[Flight]]] = defaultdict(lambda: defaultdict(list))
        for flight in filter(_has_seats, self.flights.values()):
            self._between[flight.origin][flight.destination].append(flight)
        self._reaches: dict[str, list[str]] = defaultdict(list)  # By ground, by where the transfer ends.
        for origin, destinations in rules.network.ground.items():
            for destination in destinations:
                self._reaches[destination].append(origin)
        self._boards: dict[tuple[str, tuple[str, ...], int], _Board] = {}
        self._routes: dict[tuple[object, ...], list[Route]] = {}

    def route(self, trip: Trip, journey: Journey | None) -> Route | None:
        if journey is None:
            return None
        return self.rules.route(trip, tuple([self.flights[flight] for flight, _ in journey]))

    def routes(self, trip: Trip, barred: frozenset[str] = frozenset()) -> list[Route]:
        """Legal new routes that have a seat on each flight and use none that is `barred`.

        They come soonest arrival first, then fewest legs. Equal questions get the same list, which must not be changed.
        """
        key = (trip.start, trip.destination, trip.ready, trip.latest, trip.onward, trip.long_booking, barred)
        key_with_needs = (key, trip.is_minor, trip.is_assisted, trip.stops)
        if (routes := self._routes.get(key_with_needs)) is None:
            if barred:
                # The empty id stands for a journey that is all by ground.
                routes = [each for each in self.routes(trip) if barred.isdisjoint([f.id for f in each.legs] or [""])]
            else:
                walk = _Walk(self, trip, self._most_routes)
                found = (self.rules.route(trip, legs) for legs in walk.candidates())
                routes = [route for route in found if not self.rules.journey_breach(trip, route)]
                routes.sort(key=lambda route: (route.arrives, len(route.legs)))
                self._cut_short.update([id(routes)] * walk.is_cut_short)
            self._routes[key_with_needs] = routes
        return routes

    def lists_all(self, trip: Trip) -> bool:
        return not self._cut_short or id(self.routes(trip)) not in self._cut_short

    def ends(self, trip: Trip) -> tuple[str, ...]:
        """The airports at which the trip's last flight may land."""
        return (trip.destination, *self._reaches.get(trip.destination, ()))

    def board(self, airport: str, ends: tuple[str, ...], legs: int) -> _Board:
        if (board := self._boards.get((airport, ends, legs))) is not None:
            return board
        leaving = self._between.get(airport, {})
        useful = [(flight, flight.arrives) for end in ends for flight in leaving.get(end, ())]
        for stop in leaving if legs > 1 else ():
            if stop in ends or stop not in self._between:
                continue
            onward, connection = self.board(stop, ends, legs - 1), self.rules.connection(stop)
            for flight in leaving[stop] if onward.flights else ():
                place = bisect_left(onward.departures, flight.arrives + connection)
                if place < len(onward.flights):
                    useful.append((flight, onward.soonest_from[place]))
        useful.sort(key=lambda pair: pair[0].departs)
        flights, arrivals = [flight for flight, _ in useful], [arrival for _, arrival in useful]
        soonest_from = list(accumulate(reversed(arrivals), min))[::-1]
        board = _Board(flights, [flight.departs for flight in flights], arrivals, soonest_from)
        self._boards[airport, ends, legs] = board
        return board


def _has_seats(flight: Flight) -> bool:
    return flight.takes_passengers and max(flight.free) > 0


class _Walk:
    """Lists every sequence of flights that the rules might allow one trip, and few that they would not."""

    def __init__(self, timetable: Timetable, trip: Trip, most_routes: int) -> None:
        self.is_cut_short, self._most_routes = False, most_routes
        self._timetable, self._rules, self._trip = timetable, timetable.rules, trip
        own = (timetable.flights[flight] for flight in dict.fromkeys((*trip.onward, *trip.long_booking)))
        self._own = list(filter(_has_seats, own))  # Exempt from some limits, so they are tried apart from the boards.
        self._ends = timetable.ends(trip)
        self._goals = tuple(dict.fromkeys((*self._ends, *(flight.origin for flight in self._own))))
        self._most_legs = max(self._rules.terms.max_legs, len(trip.long_booking))
        rulebook = self._rules.rulebook
        if trip.is_minor and rulebook.minors.nonstop_only:
            self._most_legs = 1
        elif trip.is_assisted and rulebook.assistance.no_added_stops:
            self._most_legs = min(self._most_legs, trip.stops + 1)

    def candidates(self) -> list[Legs]:
        trip = self._trip
        found: list[Legs] = [()]
        self._extend((), (trip.start,), trip.ready, found)
        for airport, minutes in self._rules.ground_from(trip.start).items():
            if airport != trip.destination:
                self._extend((), (trip.start, airport), trip.ready + minutes, found)
        if not self._has_too_many(found):
            return found
        self._most_legs, self.is_cut_short = self._most_legs - 1, True
        return self.candidates()

    def _has_too_many(self, found: list[Legs]) -> bool:
        return self._most_legs > 2 and len(found) > self._most_routes

    def _extend(self, legs: Legs, seen: tuple[str, ...], ready: int, found: list[Legs]) -> None:
        for flight in self._next_flights(legs, seen[-1], ready):
            if (airport := flight.destination) in seen or self._has_too_many(found):
                continue
            if airport in self._ends:
                found.append((*legs, flight))
            if airport != self._trip.destination and len(legs) + 1 < self._most_legs:
                connects = flight.arrives + self._rules.connection(airport)
                self._extend((*legs, flight), (*seen, airport), connects, found)

    def _next_flights(self, legs: Legs, airport: str, ready: int) -> Iterator[Flight]:
        """Only those that can still arrive in time, so the work is in proportion to the routes found."""
        trip, own = self._trip, self._own
        if own:
            yield from (flight for flight in own if flight.origin == airport)
        added = sum([leg.id not in trip.long_booking for leg in legs]) if trip.long_booking else len(legs)
        if (allowed := min(self._rules.terms.max_legs - added, self._most_legs - len(legs))) < 1:
            return
        board = self._timetable.board(airport, self._goals, allowed)
        for place in range(bisect_left(board.departures, ready), len(board.flights)):
            if board.soonest_from[place] > trip.latest:
                break
            if board.arrivals[place] <= trip.latest and not (own and board.flights[place] in own):
                yield board.flights[place]
