"""The best allocation for some of the parties, with everyone else staying as they are."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import groupby
from typing import Any

from scenarios.airline.domain.case import CABINS, Journey, Seat
from scenarios.airline.domain.measures import INCONVENIENCE, is_served
from scenarios.airline.domain.parties import Trip
from scenarios.airline.ledger import names
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.solver.problem import Demand, Problem, Staffing
from society.ledger.claims import Allocation, Claim
from society.ledger.holdings import Holdings
from society.negotiation.mediator import Sweep

Standing = Mapping[str, Journey | None]


def optimise(
    world: AirlineWorld, holdings: Holdings, parties: Collection[str], *, afresh: bool = False, **effort: Any
) -> Sweep:
    """Journeys and extras only. Rooms that it makes illegal lapse, and it gives out none. `effort` is for `solve`.

    With `afresh`, which needs every party to be movable, how protected parties fare owes nothing to who holds what.
    """
    from scenarios.airline.solver.solve import solve

    problem, cohorts = problem_of(world, holdings, parties)
    solution = solve(problem, afresh=afresh, **effort)
    revoke, grant = _extras_changes(problem.staffed, solution.staffed)
    for demand, members, journeys in zip(problem.demands, cohorts, solution.journeys, strict=True):
        trip, standing = demand.trip, dict(zip(members, demand.standing, strict=True))
        for party, journey in _share(world, trip, standing, journeys, afresh):
            if journey is None:
                revoke.append(party)
            elif journey and journey == trip.own:
                grant.append(world.fallbacks[party])
            else:
                grant.append(names.journey_claim(names.DUTY_MANAGER, party, journey, trip.passengers))
    return Sweep(Allocation(tuple(revoke), tuple(grant)), tuple(solution.gaps))


def problem_of(world: AirlineWorld, holdings: Holdings, parties: Collection[str]) -> tuple[Problem, list[list[str]]]:
    """What to ask the solver about those of the parties that may be moved, and the parties of each demand."""
    standing = {party: world.journey(party, holdings.held.get(party)) for party in _movable(world, holdings, parties)}
    equals: dict[Hashable, list[str]] = defaultdict(list)
    for party in standing:
        is_tied = party in world.earlier_trips or party in world.later_trips
        is_plain = not (is_tied or party in world.promised or party in holdings.barred)
        likeness = None if is_plain else party if is_tied else _terms_for(world, holdings, party)
        equals[world.trips[party], likeness].append(party)
    cohorts = list(equals.values())
    places = {members[0]: place for place, members in enumerate(cohorts)}
    demands = [
        Demand(
            world.trips[members[0]],
            [standing[party] for party in members],
            *_terms_for(world, holdings, members[0]),
            tuple([places[earlier] for earlier in world.earlier_trips.get(members[0], ()) if earlier in standing]),
        )
        for members in cohorts
    ]
    return _problem(world, holdings, demands, standing), cohorts


def _terms_for(world: AirlineWorld, holdings: Holdings, party: str) -> tuple[Journey | None, frozenset[str]]:
    """What the party was promised, unless a person has rejected that, and the flights that it may not take."""
    barred = world.barred_flights(party, holdings.barred)
    promised = world.journey(party, world.promised.get(party))
    return None if barred and not barred.isdisjoint(dict(promised or ())) else promised, barred


def _movable(world: AirlineWorld, holdings: Holdings, parties: Collection[str]) -> dict[str, None]:
    held = holdings.held

    def stays(party: str) -> bool:
        trip, claim = world.trips[party], held.get(party)
        if trip.own:
            return not world.timetable.routes(trip) and party not in world.promised
        # Nobody gains by taking away a promised transfer, and it may already be too late to start it again.
        is_on_its_way = claim is not None and names.BY_GROUND in claim.wants and world.is_promised(claim)
        return is_on_its_way and is_served(trip, world.itinerary(party, claim).route)

    movable = dict.fromkeys(p for p in parties if p in world.trips and p not in holdings.pinned and not stays(p))

    def is_held_back(party: str) -> bool:
        """By another trip of its booking that stays as it is."""
        earlier, later = (
            [other for other in trips.get(party, ()) if other not in movable]
            for trips in (world.earlier_trips, world.later_trips)
        )
        has_new_journey = (other in held and not holdings.is_fallback(held[other]) for other in later)
        return any(other not in held for other in earlier) or any(has_new_journey)

    tied = [party for party in (*world.earlier_trips, *world.later_trips) if party in movable]
    while held_back := [party for party in tied if party in movable and is_held_back(party)]:
        for party in held_back:
            movable.pop(party, None)
    return movable


def _problem(world: AirlineWorld, holdings: Holdings, demands: Sequence[Demand], inside: Collection[str]) -> Problem:
    route_lists = {id(routes): routes for routes in (world.timetable.routes(demand.trip) for demand in demands)}
    flights = dict.fromkeys(leg.id for routes in route_lists.values() for route in routes for leg in route.legs)
    flights |= dict.fromkeys(flight for each in demands for flight, _ in each.trip.own + (each.promised or ()))
    seats: dict[Seat, int] = {
        (flight, cabin): free
        for flight in flights
        for cabin in CABINS
        if (free := holdings.free(names.seat(flight, cabin)))
    }
    for demand in demands:
        for journey in demand.standing:
            for seat in journey or ():
                seats[seat] = seats.get(seat, 0) + demand.trip.passengers
    flying = world.staffed(holdings.held)
    staffed = [Staffing(flight, names.wanted(c, "crew"), names.wanted(c, "gate")) for flight, c in flying.items()]
    fixed = frozenset(flight for flight, claim in flying.items() if claim.subject in holdings.pinned)
    carry_others = {flight for flight in flying if any(party not in inside for party in world.aboard(flight, holdings))}
    crews, gates = list(world.crews.values()), list(world.gates.values())
    return Problem(world.timetable, world.scoring, demands, seats, crews, gates, staffed, fixed | carry_others, fixed)


def _extras_changes(before: Sequence[Staffing], after: Sequence[Staffing]) -> tuple[list[str], list[Claim]]:
    flying = {staffing.flight for staffing in after}
    revoke = [names.extra(staffing.flight) for staffing in before if staffing.flight not in flying]
    grant = [names.extra_claim(names.DUTY_MANAGER, s.flight, s.crew, s.gate) for s in after if s not in before]
    return revoke, grant


def _share(
    world: AirlineWorld, trip: Trip, standing: Standing, journeys: Sequence[Journey | None], afresh: bool
) -> list[tuple[str, Journey | None]]:
    """The changes that give a cohort these journeys: the best to the highest tier, and no needless move within one."""
    counts = Counter(journeys)
    if len(counts) == 1:
        return [(party, journeys[0]) for party, journey in standing.items() if journey != journeys[0]]
    costs = {journey: world.scoring.score(trip, journey, world.timetable.route(trip, journey)) for journey in counts}
    best_first = (journey for journey in sorted(counts, key=costs.__getitem__) for _ in range(counts[journey]))
    is_by_order = afresh and trip.category != "general"

    def interchangeable(pair: tuple[str, Journey | None]) -> object:
        return world.parties[pair[0]].tier, is_by_order and costs[pair[1]][:INCONVENIENCE]

    changes: list[tuple[str, Journey | None]] = []
    for _, group in groupby(zip(sorted(standing, key=world.precedence), best_first, strict=True), key=interchangeable):
        dealt = dict(group)
        share, moving = Counter(dealt.values()), []
        for party in dealt:
            if share[standing[party]]:
                share[standing[party]] -= 1
            else:
                moving.append(party)
        changes += zip(moving, share.elements(), strict=True)
    return changes
