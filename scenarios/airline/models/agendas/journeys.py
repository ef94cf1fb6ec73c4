"""The parties for which Rebooking and the Advocate may claim journeys.

A later trip of a booking is listed once its earlier trips are seated, so that no option depends on another.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from scenarios.airline.desks.advocate import contestable_seats, harm, helpful_routes, own_seats
from scenarios.airline.desks.extras import ExtrasPlan
from scenarios.airline.desks.rebooking import is_refused, without_needs
from scenarios.airline.domain.case import Journey
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route
from scenarios.airline.ledger.seats import Spare
from scenarios.airline.models.agenda import MOST_OPTIONS, Agenda, AgendaRow, alike


def list_waiting_parties(agenda: Agenda) -> None:
    """For Rebooking: those with no journey, those that a contest threatens, and late ones that could do better."""
    world, view, sheet = agenda.world, agenda.view, agenda.sheet
    agenda.add_own_contests()
    blocks = {
        party: label
        for label, row in agenda.contests.items()
        for contest in row
        for party in contest.against
        if party != contest.claim.subject and party in view.held and view.held[party].desk == agenda.desk
    }

    def is_waiting(party: str) -> bool:
        lacks_a_journey = party not in view.held or view.held[party].asks_the_same(world.fallbacks.get(party))
        # An extra that may not fly says nothing of the party, which can take another flight.
        is_beyond_it = is_refused(view, party) and view.refused[party] != "extra"
        return (lacks_a_journey or party in blocks) and not (is_beyond_it or view.is_fixed(party))

    waiting = sorted(_claimable(agenda, filter(is_waiting, world.trips)), key=lambda party: -world.parties[party].tier)
    cohorts = alike(waiting, lambda p: (without_needs(world.trips[p]), blocks.get(p), p in view.barred and p))
    cohorts.sort(
        key=lambda each: (
            each[0] not in blocks,
            each[0] in world.fallbacks,
            -len(each) * world.trips[each[0]].passengers,
        )
    )
    free = Spare(view.free, world.rulebook.costs)
    with_routes = ((parties, _first_few(agenda, _worth_taking(agenda, parties[0], free))) for parties in cohorts)
    worth_a_row = ((parties, routes) for parties, routes in with_routes if routes or parties[0] in blocks)
    for parties, routes in agenda.while_room(worth_a_row, agenda.cohorts):
        first, trip = parties[0], without_needs(world.trips[parties[0]])
        # It may also ask for the seats that its challenger would leave.
        for contest in agenda.contests.get(blocks.get(first, ""), ())[:1]:
            left = world.itinerary(contest.claim.subject, view.held.get(contest.claim.subject)).legs
            routes += [route for route in world.routes(first, view.barred, trip) if left and route.legs == left]
        agenda.add_cohort(
            AgendaRow(parties, _by_label(agenda, trip, routes)),
            size=trip.passengers,
            top_tier=world.parties[first].tier,
            due=sheet.time(trip.due),
            latest=None if trip.own else sheet.time(trip.latest),  # A late party's limit can be its deadline.
            own=_own_flights(agenda, first),
            blocks=blocks.get(first),
        )


def _worth_taking(agenda: Agenda, party: str, free: Spare) -> Iterator[Route]:
    """The routes that have room, least trouble first. For a late party, only those that beat its own flights."""
    world, trip = agenda.world, without_needs(agenda.world.trips[party])
    on_its_own = world.scoring.score(trip, *world.itinerary(party, world.fallbacks.get(party)))
    for route in world.scoring.least_trouble_first(trip, world.routes(party, agenda.view.barred, trip)):
        journey = _fit(agenda, party, route, free)
        if journey is not None and not (trip.own and world.scoring.score(trip, journey, route) >= on_its_own):
            yield route


def list_harmed_parties(agenda: Agenda) -> None:
    """For the Advocate: the protected parties that are failed or stranded as the ledger stands."""
    world, view = agenda.world, agenda.view
    agenda.add_own_contests()
    harmed = [p for p in _claimable(agenda, world.protected) if p not in view.pinned and any(harm(world, p, view))]
    cohorts = alike(harmed, lambda p: (world.trips[p], harm(world, p, view), p in view.lost, p in view.barred and p))
    seats = contestable_seats(world, view)
    free, contestable = Spare(view.free, world.rulebook.costs), Spare(lambda s: seats.get(s, 0), world.rulebook.costs)

    def within_reach(party: str, routes: list[Route]) -> list[Route]:
        # A party that has lost its contest is worth a turn only if a seat has come free.
        pools = (free,) if party in view.lost else (free, contestable)
        fitting = (route for pool in pools for route in routes if _fit(agenda, party, route, pool) is not None)
        return _first_few(agenda, dict.fromkeys(fitting), stake=1)

    def with_routes() -> Iterator[tuple[list[str], list[Route], bool]]:
        for parties in cohorts:
            serving, lesser = helpful_routes(world, parties[0], view)
            if routes := within_reach(parties[0], serving):
                yield parties, routes, True
            elif routes := within_reach(parties[0], lesser):
                yield parties, routes, False

    for parties, routes, serves_in_full in agenda.while_room(with_routes(), agenda.cohorts):
        trip = world.trips[parties[0]]
        agenda.add_cohort(
            AgendaRow(parties, _by_label(agenda, trip, routes)),
            size=trip.passengers,
            **{"class": trip.category},
            deadline=agenda.sheet.time(trip.deadline),
            own=_own_flights(agenda, parties[0]),
            in_full="yes" if serves_in_full else "no",
        )


def _claimable(agenda: Agenda, parties: Iterable[str]) -> Iterator[str]:
    view = agenda.view
    return (party for party in parties if party not in view.contests and not agenda.world.waits_for(party, view.held))


def _fit(agenda: Agenda, party: str, route: Route, spare: Spare) -> Journey | None:
    return spare.fit(agenda.world.trips[party], route.legs, own_seats(agenda.world, party, agenda.view))


def _first_few(agenda: Agenda, routes: Iterable[Route], stake: int = 0) -> list[Route]:
    """Of those that fly, or could be given a crew and a gate."""
    world, view = agenda.world, agenda.view
    flying = (
        route
        for route in routes
        if world.flies(route.legs, view.held) or ExtrasPlan(world, view, agenda.desk).staff(route.legs, stake)
    )
    return list(islice(flying, MOST_OPTIONS))


def _by_label(agenda: Agenda, trip: Trip, routes: Iterable[Route]) -> dict[str, Route]:
    return {agenda.sheet.journey(trip, route): route for route in routes}


def _own_flights(agenda: Agenda, party: str) -> str:
    world = agenda.world
    return agenda.sheet.journey(world.trips[party], world.itinerary(party, world.fallbacks.get(party)).route)
