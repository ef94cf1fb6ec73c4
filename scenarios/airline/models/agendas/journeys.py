"""The parties for which Rebooking and the Advocate may claim journeys.

A later trip of a booking is listed once its earlier trips are seated, so that no option depends on another.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from scenarios.airline.case import Journey
from scenarios.airline.desks.advocate import contestable_seats, harm, helpful_routes, own_seats
from scenarios.airline.desks.extras import ExtrasPlan
from scenarios.airline.desks.rebooking import is_refused, without_needs
from scenarios.airline.models.docket import MOST_OPTIONS, Cohort, Docket, alike
from scenarios.airline.parties import Trip
from scenarios.airline.rules import Route
from scenarios.airline.seats import Spare


def list_waiting_parties(docket: Docket) -> None:
    """For Rebooking: those with no journey, those that a contest threatens, and late ones that could do better."""
    world, view, sheet = docket.world, docket.view, docket.sheet
    docket.add_own_contests()
    blocks = {
        party: label
        for label, row in docket.contests.items()
        for contest in row
        for party in contest.against
        if party != contest.claim.subject and party in view.held and view.held[party].desk == docket.desk
    }

    def is_waiting(party: str) -> bool:
        lacks_a_journey = party not in view.held or view.held[party].asks_the_same(world.fallbacks.get(party))
        return (lacks_a_journey or party in blocks) and not (is_refused(view, party) or view.is_fixed(party))

    waiting = sorted(_claimable(docket, filter(is_waiting, world.trips)), key=lambda party: -world.parties[party].tier)
    cohorts = alike(waiting, lambda p: (without_needs(world.trips[p]), blocks.get(p), p in view.barred and p))
    cohorts.sort(
        key=lambda each: (
            each[0] not in blocks,
            each[0] in world.fallbacks,
            -len(each) * world.trips[each[0]].passengers,
        )
    )
    free = Spare(view.free, world.rulebook.costs)
    with_routes = ((parties, _first_few(docket, _worth_taking(docket, parties[0], free))) for parties in cohorts)
    worth_a_row = ((parties, routes) for parties, routes in with_routes if routes or parties[0] in blocks)
    for parties, routes in docket.while_room(worth_a_row, docket.cohorts):
        first, trip = parties[0], without_needs(world.trips[parties[0]])
        # It may also ask for the seats that its challenger would leave.
        for contest in docket.contests.get(blocks.get(first, ""), ())[:1]:
            left = world.itinerary(contest.claim.subject, view.held.get(contest.claim.subject)).legs
            routes += [route for route in world.routes(first, view.barred, trip) if left and route.legs == left]
        docket.add_cohort(
            Cohort(parties, _by_label(docket, trip, routes)),
            size=trip.passengers,
            top_tier=world.parties[first].tier,
            due=sheet.time(trip.due),
            latest=None if trip.own else sheet.time(trip.latest),  # A late party's limit can be its deadline.
            own=_own_flights(docket, first),
            blocks=blocks.get(first),
        )


def _worth_taking(docket: Docket, party: str, free: Spare) -> Iterator[Route]:
    """The routes that have room, least trouble first. For a late party, only those that beat its own flights."""
    world, trip = docket.world, without_needs(docket.world.trips[party])
    on_its_own = world.scoring.score(trip, *world.itinerary(party, world.fallbacks.get(party)))
    for route in world.scoring.least_trouble_first(trip, world.routes(party, docket.view.barred, trip)):
        journey = _fit(docket, party, route, free)
        if journey is not None and not (trip.own and world.scoring.score(trip, journey, route) >= on_its_own):
            yield route


def list_harmed_parties(docket: Docket) -> None:
    """For the Advocate: the protected parties that are failed or stranded as the ledger stands."""
    world, view = docket.world, docket.view
    docket.add_own_contests()
    harmed = [p for p in _claimable(docket, world.protected) if p not in view.pinned and any(harm(world, p, view))]
    cohorts = alike(harmed, lambda p: (world.trips[p], harm(world, p, view), p in view.lost, p in view.barred and p))
    seats = contestable_seats(world, view)
    free, contestable = Spare(view.free, world.rulebook.costs), Spare(lambda s: seats.get(s, 0), world.rulebook.costs)

    def within_reach(party: str, routes: list[Route]) -> list[Route]:
        # A party that has lost its contest is worth a turn only if a seat has come free.
        pools = (free,) if party in view.lost else (free, contestable)
        fitting = (route for pool in pools for route in routes if _fit(docket, party, route, pool) is not None)
        return _first_few(docket, dict.fromkeys(fitting), stake=1)

    def with_routes() -> Iterator[tuple[list[str], list[Route], bool]]:
        for parties in cohorts:
            serving, lesser = helpful_routes(world, parties[0], view)
            if routes := within_reach(parties[0], serving):
                yield parties, routes, True
            elif routes := within_reach(parties[0], lesser):
                yield parties, routes, False

    for parties, routes, serves_in_full in docket.while_room(with_routes(), docket.cohorts):
        trip = world.trips[parties[0]]
        docket.add_cohort(
            Cohort(parties, _by_label(docket, trip, routes)),
            size=trip.passengers,
            **{"class": trip.category},
            deadline=docket.sheet.time(trip.deadline),
            own=_own_flights(docket, parties[0]),
            in_full="yes" if serves_in_full else "no",
        )


def _claimable(docket: Docket, parties: Iterable[str]) -> Iterator[str]:
    view = docket.view
    return (party for party in parties if party not in view.contests and not docket.world.waits_for(party, view.held))


def _fit(docket: Docket, party: str, route: Route, spare: Spare) -> Journey | None:
    return spare.fit(docket.world.trips[party], route.legs, own_seats(docket.world, party, docket.view))


def _first_few(docket: Docket, routes: Iterable[Route], stake: int = 0) -> list[Route]:
    """Of those that fly, or could be given a crew and a gate."""
    world, view = docket.world, docket.view
    flying = (
        route
        for route in routes
        if world.flies(route.legs, view.held) or ExtrasPlan(world, view, docket.desk).staff(route.legs, stake)
    )
    return list(islice(flying, MOST_OPTIONS))


def _by_label(docket: Docket, trip: Trip, routes: Iterable[Route]) -> dict[str, Route]:
    return {docket.sheet.journey(trip, route): route for route in routes}


def _own_flights(docket: Docket, party: str) -> str:
    world = docket.world
    return docket.sheet.journey(world.trips[party], world.itinerary(party, world.fallbacks.get(party)).route)
