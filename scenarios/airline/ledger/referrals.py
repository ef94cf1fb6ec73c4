"""Where rules conflict or are silent, so that a person must look at what the stated order decided."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS, Flight
from scenarios.airline.domain.measures import is_served
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route
from scenarios.airline.ledger import names
from scenarios.airline.ledger.itineraries import Itineraries
from scenarios.airline.rulebooks.rulebook import Contention
from society.ledger.claims import Referral
from society.ledger.world import HoldingsView

MOVED = "moved"
MINOR_REROUTING = "minor-rerouting"  # Raised only under a rulebook that has this passage.


def referrals(world: Itineraries, holdings: HoldingsView, subjects: Collection[str]) -> list[Referral]:
    found = []
    for party in subjects:
        if (trip := world.trips.get(party)) is None or party in holdings.pinned:
            continue
        if world.breaks_promise(party, holdings.held.get(party)):
            found.append(_moved(world, holdings, party))
        if party in world.earlier_trips and world.waits_for(party, holdings.held):
            continue  # No seat would serve it.
        if trip.category != "general":
            found.append(_contention(world, holdings, party))
        if trip.is_minor and MINOR_REROUTING in world.rulebook.passages:
            found.append(_forbidden_rerouting(world, holdings, party))
    return [referral for referral in found if referral]


def _moved(world: Itineraries, holdings: HoldingsView, party: str) -> Referral | None:
    """A promise that was broken for someone else's sake."""
    promise = world.promised[party]
    is_rejected = not holdings.barred.get(party, frozenset()).isdisjoint(promise.wants)
    if is_rejected or world.cost(party, holdings.held.get(party)) < world.cost(party, promise):
        return None
    for leg in world.itinerary(party, promise).legs:
        aboard = world.aboard(leg.id, holdings)
        if newcomers := [other for other in aboard if other != party and not world.is_promised(holdings.held[other])]:
            return Referral(MOVED, party, min(newcomers, key=world.rank), _seats([leg]))
    return Referral(MOVED, party)


def _contention(world: Itineraries, holdings: HoldingsView, party: str) -> Referral | None:
    """A failed party that would be served but for a party that no rule puts before it."""
    trip = world.trips[party]
    contentions = [contention for contention in world.rulebook.contentions if contention.over == trip.category]
    if not contentions or is_served(trip, world.itinerary(party, holdings.held.get(party)).route):
        return None
    routes = [route for route in _open_routes(world, holdings, party, trip) if is_served(trip, route)]
    for contention in sorted(contentions, key=lambda contention: contention.kind):
        for route in routes:
            in_the_way = [_rivals(world, holdings, trip, leg, contention) for leg in route.legs]
            if None not in in_the_way and any(in_the_way):
                leg, rivals = next((leg, rivals) for leg, rivals in zip(route.legs, in_the_way, strict=True) if rivals)
                return Referral(contention.passage, party, rivals[-1], _seats([leg]))
    return None


def _rivals(
    world: Itineraries, holdings: HoldingsView, trip: Trip, leg: Flight, contention: Contention
) -> list[str] | None:
    """The favoured parties whose seats on the leg would make room. None if theirs would not be enough."""
    best = None
    for seat in _seats([leg]):
        if holdings.free(seat) >= trip.passengers:
            return []
        rivals = [other for other in holdings.holders(seat) if _contends(world.trips[other], trip, contention)]
        rivals = [other for other in rivals if not holdings.is_firm(other)]
        if holdings.free(seat) + sum(world.trips[other].passengers for other in rivals) >= trip.passengers:
            best = rivals
    return best


def _contends(holder: Trip, failed: Trip, contention: Contention) -> bool:
    # Within one class the head count does settle it, unless the parties are the same size.
    is_settled = holder.category == failed.category and holder.passengers != failed.passengers
    return holder.category == contention.favoured and not is_settled


def _forbidden_rerouting(world: Itineraries, holdings: HoldingsView, party: str) -> Referral | None:
    """A minor who would arrive sooner but for the carrier's rule for minors."""
    trip, standing = world.trips[party], world.itinerary(party, holdings.held.get(party)).route
    allowed = world.timetable.routes(trip)
    for route in _open_routes(world, holdings, party, replace(trip, is_minor=False)):
        if route in allowed or (standing and standing.arrives <= route.arrives):
            return None
        return Referral(MINOR_REROUTING, party)
    return None


def _open_routes(world: Itineraries, holdings: HoldingsView, party: str, trip: Trip) -> Iterable[Route]:
    """Routes that fly, that the party may take, and whose cabins could hold it if they were empty."""
    for route in world.routes(party, holdings.barred, trip):
        if all(max(leg.free) >= trip.passengers for leg in route.legs) and world.flies(route.legs, holdings.held):
            yield route


def _seats(legs: Iterable[Flight]) -> tuple[str, ...]:
    return tuple(names.seat(leg.id, cabin) for leg in legs for cabin in CABINS)
