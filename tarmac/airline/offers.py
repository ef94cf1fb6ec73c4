"""Journeys as they are shown to someone who must choose between them."""

from collections.abc import Iterable

from scenarios.airline.domain.clock import duration
from scenarios.airline.domain.wording import cabins_of, count, flights_of, stages_of
from scenarios.airline.ledger.names import BY_GROUND
from scenarios.airline.results.seating import Seating
from tarmac.airline.roster import Roster
from tarmac.outputs.choices import Offer

REHEARSED_UP_TO = 2000  # Parties. Past this, playing every choice through would keep a person waiting.


def offer_to(party: str, seating: Seating) -> Offer | None:
    if party not in seating.world.parties:
        return None
    placement = seating.placement(party)
    way, trip, (journey, route) = placement.way, placement.party.trip, placement.way.itinerary
    if journey is None or route is None:
        return None
    is_late = trip.deadline is not None and route.arrives > trip.deadline
    facts = [
        stages_of(journey, route, trip.destination),
        seating.schedule(trip, route),
        *harm_in_words(way.delay or 0, len(way.nights), misses_deadline=is_late),
    ]
    seats = flights_of(journey) or BY_GROUND, cabins_of(journey)
    return Offer(*seats, *seating.times(trip, route), way.delay or 0, len(way.nights), is_late, ", ".join(facts))


def harm_in_words(delay: int, nights: int, *, misses_deadline: bool) -> list[str]:
    return [
        f"{duration(delay)} late" if delay else "on time",
        *["after its deadline"] * misses_deadline,
        *[f"{count(nights, 'night')} on the way"] * bool(nights),
    ]


def traveller(party: str, seating: Seating, roster: Roster) -> tuple[str, int, int, str]:
    trip = seating.world.parties[party].trip
    return *roster.trip_of(party), trip.passengers, trip.category


def differing(first: Seating, second: Seating, among: Iterable[str] | None = None) -> list[str]:
    """The parties of both whose journeys differ."""
    one, other = first.world, second.world
    return [
        party
        for party in (one.parties if among is None else among)
        if party in one.parties and party in other.parties
        if one.journey(party, first.held.get(party)) != other.journey(party, second.held.get(party))
    ]
