"""One component as an integer programme, and a plan of that programme as journeys.

A column counts a cohort's parties on one route, and costs what they gain or lose against being given nothing: being
unseated or, if they are only late, staying on their own flights.
"""

from collections import Counter

import numpy as np

from scenarios.airline.domain.case import CABINS, Journey
from scenarios.airline.domain.measures import INCONVENIENCE, Toll, Traveller
from scenarios.airline.domain.rules import Route
from scenarios.airline.solver.components import Component, Menu
from scenarios.airline.solver.deadlines import add_chain, families_of, share_out
from scenarios.airline.solver.plans import Allotment, journey_score
from scenarios.airline.solver.pools import Pools
from scenarios.airline.solver.problem import Problem, Staffing
from scenarios.airline.solver.program import Builder, Floats, Ints, Score
from scenarios.airline.solver.staffing import CrewsAndGates

NO_LEG = -1


class Model:
    def __init__(self, problem: Problem, component: Component) -> None:
        self._problem, self._scoring = problem, problem.scoring
        self._cohorts = cohorts = component.cohorts
        self._flights = {flight: index for index, flight in enumerate(component.flights)}
        seats = [max(0, problem.seats.get((flight, cabin), 0)) for flight in self._flights for cabin in CABINS]
        self._seats = np.array(seats, np.int64).reshape(-1, len(CABINS))
        self._parties = np.array([cohort.parties for cohort in cohorts], np.int64)
        self._sizes = np.array([cohort.trip.passengers for cohort in cohorts], np.int64)
        measures = len(self._scoring.names)
        given_nothing = [journey_score(problem, cohort, cohort.fallback) for cohort in cohorts]
        self._given_nothing = np.array(given_nothing, np.int64).reshape(-1, measures)

        base = self._parties @ self._given_nothing
        self._families = families_of(cohorts)
        for first, *others in self._families:
            self._parties[first], self._parties[others] = self._parties[[first, *others]].sum(), 0

        self._builder = Builder(measures)
        self._cohort_rows = self._builder.add_rows(len(cohorts), -np.inf, self._parties)
        self._roster = CrewsAndGates(self._builder, component.extras, problem.timetable.rules)
        self._seat_rows = self._add_seats()
        self._add_promises()
        self._add_routes()
        # Every column that gives a party a journey, with its cohort.
        self._journey_columns = np.append(self._route_columns, list(self._kept.values())).astype(np.int64)
        self._journey_owners = np.append(self._owner, list(self._kept)).astype(np.int64)
        self._add_ties()
        self.program = self._builder.build(base)

    def _places(self, journey: Journey | None) -> list[tuple[int, int]]:
        """In the table of seats. A flight that nobody here could take has none."""
        return [
            (self._flights[flight], CABINS.index(cabin)) for flight, cabin in journey or () if flight in self._flights
        ]

    def _add_seats(self) -> Ints:
        """A row for each cabin that has seats. An extra has its seats only if it flies."""
        extras = {self._flights[flight]: column for flight, column in self._roster.flies.items()}
        certain = self._seats.copy()
        certain[list(extras)] = 0
        for cohort in self._cohorts:
            for place in self._places(cohort.fallback):
                certain[place] -= cohort.parties * cohort.trip.passengers
        is_open = (self._seats > 0) | (certain < 0)
        rows = np.zeros_like(self._seats)
        rows[is_open] = self._builder.add_rows(int(is_open.sum()), -np.inf, certain[is_open], np.nonzero(is_open)[0])
        for flight, flies in extras.items():
            cabins = np.flatnonzero(is_open[flight])
            self._builder.put(rows[flight, cabins], np.full(len(cabins), flies), -self._seats[flight, cabins])
        return rows

    def _add_promises(self) -> None:
        owners: list[int] = []
        scores, cells = [], []
        for index, cohort in enumerate(self._cohorts):
            places, size = self._places(cohort.promised), cohort.trip.passengers
            if cohort.promised is not None and all(self._seats.item(place) >= size for place in places):
                cells += [(len(owners), self._seat_rows.item(place), size) for place in places]
                owners.append(index)
                scores.append(journey_score(self._problem, cohort, cohort.promised))
        self._kept: dict[int, int] = {}
        if owners:
            costs = (np.array(scores) - self._given_nothing[owners]).T.astype(float)
            columns = self._builder.add_columns(self._parties[owners], costs, self._sizes[owners])
            self._builder.put(self._cohort_rows[owners], columns, 1)
            offsets, rows, sizes = np.array(cells, np.int64).reshape(-1, 3).T
            self._builder.put(rows, columns[offsets], sizes)
            self._kept = dict(zip(owners, columns.tolist(), strict=True))

    def _add_routes(self) -> None:
        owner, route, tolls = self._list_options()
        longest = max((len(each.legs) for each in self._routes), default=0) or 1
        padded = [[self._flights[leg.id] for leg in r.legs] + [NO_LEG] * (longest - len(r.legs)) for r in self._routes]
        legs = np.array(padded, np.int64).reshape(-1, longest)
        room = np.append(self._seats.max(axis=1), np.iinfo(np.int64).max)[legs].min(axis=1)  # NO_LEG finds the last.
        fits = room[route] >= self._sizes[owner]
        owner, route, tolls = owner[fits], route[fits], tolls[fits]

        travellers = [self._scoring.traveller(cohort.trip) for cohort in self._cohorts]
        for first, *_ in self._families:
            travellers[first] = travellers[first]._replace(deadline=0)
        who = np.array(travellers, np.int64).reshape(-1, len(Traveller._fields))[owner]
        timetable = self._problem.timetable
        floors = [self._scoring.floor(each.trip, timetable.route(each.trip, each.promised)) for each in self._cohorts]
        is_moved = Toll(*tolls.T).arrives > np.array(floors, np.int64)[owner]
        scores = np.array(self._scoring.shares(Traveller(*who.T), Toll(*tolls.T), is_moved), float)
        costs = scores - self._given_nothing.T[:, owner]
        option, position = np.nonzero(legs[route] != NO_LEG)
        pools = Pools(self._scoring, [cohort.trip for cohort in self._cohorts], self._seats)
        pool_of, cabin_costs = pools.join(owner[option], legs[route[option], position])
        costs[INCONVENIENCE] += np.bincount(option, cabin_costs, len(owner))
        columns = self._builder.add_columns(self._parties[owner], costs, self._sizes[owner])
        self._builder.put(self._cohort_rows[owner], columns, 1)
        self._builder.put(pools.add_to(self._builder, self._seat_rows)[pool_of], columns[option], 1)
        self._route_columns, self._owner, self._route, self._pools = columns, owner, route, pools
        self._in_time = []
        for family in self._families:
            members, late, is_own = (
                [self._cohorts[place] for place in family],
                travellers[family[0]],
                owner == family[0],
            )
            in_time, missed = (
                self._scoring.shares(each, Toll(True, 1, 0, 0)) for each in (late._replace(deadline=1), late)
            )
            gain = np.subtract(in_time, missed, dtype=float)
            self._in_time.append(
                add_chain(self._builder, members, columns[is_own], Toll(*tolls.T).arrives[is_own], gain)
            )

    def _list_options(self) -> tuple[Ints, Ints, Ints]:
        """For each route of each cohort: the cohort, the route, and its toll."""
        self._routes: list[Route] = []
        all_tolls: list[Toll] = []
        route_starts: dict[Menu, int] = {}
        toll_starts: dict[int, int] = {}
        table = []
        for cohort, parties in zip(self._cohorts, self._parties.tolist(), strict=True):
            menu, tolls = cohort.menu, self._scoring.tolls(cohort.trip, cohort.menu.routes)
            if menu not in route_starts:
                route_starts[menu] = len(self._routes)
                self._routes += menu.routes
            if id(tolls) not in toll_starts:
                toll_starts[id(tolls)] = len(all_tolls)
                all_tolls += tolls
            table.append((len(menu.routes) if parties else 0, route_starts[menu], toll_starts[id(tolls)]))
        lengths, first_route, first_toll = np.array(table, np.int64).reshape(-1, 3).T
        owner = np.repeat(np.arange(len(table)), lengths)
        place = np.arange(len(owner)) - (lengths.cumsum() - lengths)[owner]
        toll_table = np.array(all_tolls, np.int64).reshape(-1, len(Toll._fields))
        return owner, first_route[owner] + place, toll_table[first_toll[owner] + place]

    def _add_ties(self) -> None:
        """A late party's journey frees its own seats, and a trip has a journey only if those before it have."""
        order = self._journey_owners.argsort(kind="stable")
        bounds = np.searchsorted(self._journey_owners[order], np.arange(len(self._cohorts) + 1))
        places = {cohort: index for index, cohort in enumerate(self._cohorts)}

        def journeys_of(index: int) -> Ints:
            return self._journey_columns[order[bounds[index] : bounds[index + 1]]]

        for index, cohort in enumerate(self._cohorts):
            for place in self._places(cohort.fallback):
                self._builder.put(self._seat_rows[place], journeys_of(index), -cohort.trip.passengers)
            for earlier in cohort.earlier:
                row = self._builder.add_rows(1, -np.inf, 0)
                self._builder.put(row, journeys_of(index), 1)
                self._builder.put(row, journeys_of(places[earlier]), -1)

    def ideal(self) -> Score:
        """A lower bound: the score if every party had its best option, in cabins that cost nothing."""
        costs = self.program.costs[:, self._journey_columns]
        # A late party may do best where it is.
        is_gain = costs[(costs != 0).argmax(axis=0), np.arange(costs.shape[1])] < 0
        columns, owner = self._journey_columns[is_gain], self._journey_owners[is_gain]
        order = np.lexsort((*costs[::-1, is_gain], owner))
        owners, first = np.unique(owner[order], return_index=True)
        plan = np.zeros(len(self.program.upper))
        plan[columns[order[first]]] = self._parties[owners]
        for columns in self._in_time:
            plan[columns] = self.program.upper[columns]
        return self.program.score(plan)

    def read(self, plan: Floats) -> tuple[Allotment, list[Staffing]]:
        """Each cohort's journeys, and the extras that fly."""
        counts = plan.astype(np.int64)
        names, cabins = list(self._flights), self._pools.read(counts)
        journeys: list[list[Journey | None]] = [[] for _ in self._cohorts]
        for owner, column in self._kept.items():
            journeys[owner] += [self._cohorts[owner].promised] * counts.item(column)
        taken = np.column_stack((self._owner, self._route, counts[self._route_columns]))
        for owner, route, count in taken[taken[:, 2] > 0].tolist():
            legs = [self._flights[leg.id] for leg in self._routes[route].legs]
            seats = [(names[leg], cabins[self._pools.pool_of(owner, leg)]) for leg in legs]
            journeys[owner] += [tuple([(flight, pool.pop()) for flight, pool in seats]) for _ in range(count)]
        for family, in_time in zip(self._families, self._in_time, strict=True):
            parties = [self._cohorts[place].parties for place in family]
            for place, share in zip(
                family, share_out(journeys[family[0]], parties, counts[in_time].tolist()), strict=True
            ):
                journeys[place] = share
        for cohort, seated in zip(self._cohorts, journeys, strict=True):
            seated += [cohort.fallback] * (cohort.parties - len(seated))
        return [Counter(held) for held in journeys], self._roster.read(plan)
