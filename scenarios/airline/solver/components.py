"""Merges demands that are interchangeable, and splits a problem into parts that share no flight, crew or gate."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from scenarios.airline.domain.case import CABINS, Journey
from scenarios.airline.domain.links import Links
from scenarios.airline.domain.measures import is_served
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route
from scenarios.airline.solver.problem import Demand, Problem
from scenarios.airline.solver.staffing import Extra, find_extras

MOST_COLUMNS = 800_000  # For one component.
FEWEST_ROUTES = 30


@dataclass(eq=False, slots=True)
class Menu:
    """The routes with a seat on every leg, soonest arrival first. Many cohorts share one."""

    routes: list[Route]
    is_whole: bool = True  # Otherwise there were too many to list, and nothing can be proven.


@dataclass(eq=False, slots=True)
class TripGroup:
    """Parties with the same options at the same costs."""

    trip: Trip
    menu: Menu
    promised: Journey | None
    demands: list[int] = field(default_factory=list)
    parties: int = 0
    earlier: "list[TripGroup]" = field(default_factory=list)
    family: Hashable = None  # Equal for cohorts that differ only in their deadlines.

    @property
    def fallback(self) -> Journey | None:
        """What its parties have if they are given nothing."""
        return self.trip.own or None


@dataclass(slots=True)
class Component:
    cohorts: list[TripGroup] = field(default_factory=list)
    extras: list[Extra] = field(default_factory=list)
    flights: list[str] = field(default_factory=list)


def split(problem: Problem) -> list[Component]:
    cohorts = _Merger(problem).merge()
    links = Links()
    wanted: set[str] = set()
    for menu in dict.fromkeys(cohort.menu for cohort in cohorts):
        flights = {leg.id for route in menu.routes for leg in route.legs}
        links.join(menu, flights)
        wanted |= flights
    for cohort in (cohort for cohort in cohorts if cohort.promised):
        links.join(cohort.menu, promised := [flight for flight, _ in cohort.promised or ()])
        wanted.update(promised)
    for demand in problem.demands:
        if demand.trip.own and any(journey != demand.trip.own for journey in demand.standing):
            wanted.update(flight for flight, _ in demand.trip.own)  # Parties outside the problem may have taken them.
    for cohort in (cohort for cohort in cohorts if cohort.trip.own or cohort.earlier):
        links.join(cohort.menu, [flight for flight, _ in cohort.trip.own if flight in wanted])
        links.join(cohort.menu, [earlier.menu for earlier in cohort.earlier])
    extras = find_extras(problem, wanted)
    for extra in extras:
        links.join(extra.flight.id, [*extra.crews, *extra.gates])

    components: dict[Hashable, Component] = defaultdict(Component)
    for cohort in cohorts:
        components[links.root(cohort.menu)].cohorts.append(cohort)
    for extra in extras:
        components[links.root(extra.flight.id)].extras.append(extra)
    for flight in sorted(wanted.union(extra.flight.id for extra in extras)):
        components[links.root(flight)].flights.append(flight)
    for component in components.values():
        _shorten(Counter({cohort.family or cohort: cohort.menu for cohort in component.cohorts}.values()))
    return list(components.values())


def _shorten(cohorts_on: Counter[Menu]) -> None:
    """Keeps the soonest routes of the longest menus, if all together would make too many columns."""
    longest = max((len(menu.routes) for menu in cohorts_on), default=0)
    while sum(min(longest, len(menu.routes)) * count for menu, count in cohorts_on.items()) > MOST_COLUMNS:
        longest = 3 * longest // 4
    for menu in (menu for menu in cohorts_on if len(menu.routes) > max(longest, FEWEST_ROUTES)):
        menu.routes, menu.is_whole = menu.routes[: max(longest, FEWEST_ROUTES)], False


class _Merger:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._has_seats: dict[str, bool] = {}
        self._by_source: dict[int, Menu] = {}
        self._by_content: dict[Hashable, Menu] = {}

    def merge(self) -> list[TripGroup]:
        demands = self._problem.demands
        tied = {place for index, demand in enumerate(demands) if demand.earlier for place in (index, *demand.earlier)}
        cohorts: dict[Hashable, TripGroup] = {}
        for index, demand in enumerate(demands):
            if not demand.standing:
                continue
            menu = self._menu(demand)
            key = index if index in tied else _likeness(demand, menu)
            if (cohort := cohorts.get(key)) is None:
                cohort = cohorts[key] = TripGroup(demand.trip, menu, demand.promised)
                if demand.trip.deadline and not (index in tied or demand.trip.own or demand.promised is not None):
                    cohort.family = _likeness(demand, menu)[:-1]
            cohort.demands.append(index)
            cohort.parties += len(demand.standing)
        for index in tied:
            cohorts[index].earlier = [cohorts[earlier] for earlier in demands[index].earlier]
        return list(cohorts.values())

    def _menu(self, demand: Demand) -> Menu:
        trip = demand.trip
        routes = self._problem.timetable.routes(trip, demand.barred)
        if (menu := self._by_source.get(id(routes))) is None:
            usable = [route for route in routes if all(self._is_open(leg.id) for leg in route.legs)]
            content = tuple([(route.starts, route.arrives, route.legs) for route in usable])
            key = (trip.start, trip.destination, content) if usable else None
            if (menu := self._by_content.get(key)) is None:
                menu = self._by_content[key] = Menu(routes if len(usable) == len(routes) else usable)
            menu.is_whole &= self._problem.timetable.lists_all(trip)
            self._by_source[id(routes)] = menu  # The timetable keeps `routes`, and so its id, alive.
        # Parties with nowhere to go must not tie their own or their promised flights into one component.
        return menu if menu.routes or not (trip.own or demand.promised) else Menu([], menu.is_whole)

    def _is_open(self, flight: str) -> bool:
        if flight not in self._has_seats:
            self._has_seats[flight] = any(self._problem.seats.get((flight, cabin), 0) > 0 for cabin in CABINS)
        return self._has_seats[flight]


def _likeness(demand: Demand, menu: Menu) -> tuple[Hashable, ...]:
    trip = demand.trip
    if trip.own or demand.promised is not None:
        return menu, trip, demand.promised  # Those journeys need not be on the menu.
    in_time = bisect_left(menu.routes, True, key=lambda route: not is_served(trip, route)) if trip.deadline else -1
    who = trip.passengers, trip.cabin, trip.category, trip.weight, trip.is_minor
    return menu, who, trip.due, trip.waits_from, trip.offset, in_time
