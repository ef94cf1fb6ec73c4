"""A person puts a party on given flights. The hard rules still hold, and others make room."""

from contextlib import suppress

from msgspec import Struct

from scenarios.airline.domain.case import CABINS, Flight
from scenarios.airline.domain.measures import may_sit_in
from scenarios.airline.domain.parties import Trip, booking_of, party_name, trip_number
from scenarios.airline.domain.wording import listed
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Update
from scenarios.airline.ledger.names import PERSON
from scenarios.airline.ledger.seats import Spare
from scenarios.airline.ledger.staffing import staff
from scenarios.airline.ledger.world import AirlineWorld
from society.errors import BadInput, Breach
from society.ledger.claims import Allocation, Claim
from society.ledger.holdings import Holdings
from society.ledger.world import CAPACITY


class Override(Struct, frozen=True):
    party: str  # The booking's pseudonym.
    flights: tuple[str, ...]  # Ground transfers at either end follow from them. With none, it goes all by ground.
    cabins: tuple[str, ...] = ()  # One for each flight. With none, the best that can be had.
    trip: int | None = None  # Needed only where the flights could be meant for several of the booking's trips.


def override(world: AirlineWorld, holdings: Holdings, order: Override) -> tuple[Update, Allocation, str]:
    """Also gives the party that the order is for."""
    party = _party(world, order)
    legs = _legs(world, holdings, party, order)
    after = holdings.copy()
    after.pinned -= {party}
    after.barred = {subject: barred for subject, barred in after.barred.items() if subject != party}
    for leg in legs:
        if not world.flies((leg,), after.held):
            _staff(world, after, leg, legs)
    lost = dict.fromkeys(_changed(world, holdings, after), "an override took its flight's crew or gate")
    claim = _claim(world, after, party, order, legs)
    after.apply(Allocation(revoke=_make_room(world, after, claim), grant=(claim,)))
    lost = dict.fromkeys(_changed(world, holdings, after), "an override took its seats") | lost
    lost.pop(party, None)
    return Update(lost=lost), Allocation.between(holdings.held, after.held), party


def _changed(world: AirlineWorld, before: Holdings, after: Holdings) -> list[str]:
    return [party for party in world.trips if before.held.get(party) is not after.held.get(party)]


def is_in_force(world: AirlineWorld, holdings: Holdings, order: Override) -> bool:
    for party in _trips_of(world, order):
        if party in holdings.pinned:
            itinerary = world.itinerary(party, holdings.held[party])
            if tuple(leg.id for leg in itinerary.legs) == order.flights and order.cabins in ((), itinerary.cabins):
                return True
    return False


def _trips_of(world: AirlineWorld, order: Override) -> list[str]:
    if order.trip is not None:
        return [party for party in [party_name(order.party, order.trip)] if party in world.parties]
    return sorted((party for party in world.parties if booking_of(party) == order.party), key=trip_number)


def _party(world: AirlineWorld, order: Override) -> str:
    if unknown := [flight for flight in order.flights if flight not in world.flights]:
        raise BadInput(f"There is no flight {unknown[0]!r} in this run. Use the ids in flights.csv.")
    if not (parties := _trips_of(world, order)):
        what = "booking" if order.trip is None else "trip"
        raise BadInput(f"That {what} is not one that this run rebooks. Check it against plan.csv.")
    if len(parties) > 1 and order.flights:
        origin = world.flights[order.flights[0]].origin
        parties = [p for p in parties if world.rules.is_linked(world.parties[p].trip.start, origin)] or parties
    if len(parties) > 1:
        numbers = listed([str(trip_number(party)) for party in parties])
        raise BadInput(f"That booking's trips {numbers} are displaced. Say which is meant, with --trip.")
    if parties[0] not in world.trips:
        raise BadInput(f"That booking is already {world.parties[parties[0]].status}, so the plan cannot move it.")
    return parties[0]


def _refusal(world: AirlineWorld, rule: str, detail: str) -> BadInput:
    passage = world.rulebook.passages[rule]
    return BadInput(f"The override breaks the hard rule `{rule}` ({passage.source}): {detail} {passage.text}")


def _legs(world: AirlineWorld, holdings: Holdings, party: str, order: Override) -> tuple[Flight, ...]:
    if order.cabins and (len(order.cabins) != len(order.flights) or not set(order.cabins) <= set(CABINS)):
        raise BadInput(f"Give one cabin for each flight, each one of {', '.join(CABINS)}.")
    trip, legs = world.trips[party], tuple(world.flights[flight] for flight in order.flights)
    if _is_own(trip, order):
        return legs
    if rule := world.rules.journey_breach(trip, world.rules.route(trip, legs)):
        travel = f"fly {' '.join(order.flights)}" if legs else "go by ground alone"
        raise _refusal(world, rule, f"the party may not {travel}.")
    if barred := [cabin for cabin in order.cabins if not may_sit_in(trip.cabin, cabin, world.rulebook.costs)]:
        raise _refusal(world, "cabin", f"the party booked cabin {trip.cabin}, and may not sit in {barred[0]}.")
    if earlier := world.waits_for(party, holdings.held):
        raise _refusal(world, "earlier-trip", f"its trip {trip_number(earlier)} is unseated.")
    return legs


def _is_own(trip: Trip, order: Override) -> bool:
    """Whether the order keeps a late party on its own seats."""
    own = dict(trip.own)
    return bool(own) and order.flights == tuple(own) and order.cabins in ((), tuple(own.values()))


def _staff(world: AirlineWorld, holdings: Holdings, flight: Flight, journey: tuple[Flight, ...]) -> None:
    """With an idle crew and gate, or else with those of the emptiest extra that no person has decided on."""
    if staff(world, holdings, flight, PERSON):
        return
    others = [other for other in world.staffed(holdings.held) if world.flights[other] not in journey]
    for other in sorted(others, key=lambda other: len(world.aboard(other, holdings))):
        with suppress(Breach):
            undo = holdings.apply(Allocation(revoke=(names.extra(other),)))
            if staff(world, holdings, flight, PERSON):
                return
            holdings.restore(undo)
    if world.rules.legal_staffing(flight, world.facts.crews, world.facts.gates):
        raise _refusal(world, "extra", f"other extras must keep the crews or gates that could serve {flight.id}.")
    raise _refusal(world, "extra", f"no crew and gate may serve {flight.id}.")


def _claim(world: AirlineWorld, holdings: Holdings, party: str, order: Override, legs: tuple[Flight, ...]) -> Claim:
    """In a cabin with room if there is one, and otherwise in one where room can be made."""
    trip, costs = world.trips[party], world.rulebook.costs
    own = holdings.held[party].wants if party in holdings.held else {}

    def takeable(seat: str) -> int:
        firm = (other for other in holdings.holders(seat) if other != party and holdings.is_firm(other))
        kept = (holdings.held[other].wants[seat] for other in firm)
        return world.capacity.get(seat, 0) - sum(kept)

    free, at_most = Spare(lambda seat: holdings.free(seat) + own.get(seat, 0), costs), Spare(takeable, costs)
    journey = list(trip.own if _is_own(trip, order) else zip(order.flights, order.cabins, strict=False))
    for leg in legs[len(journey) :]:
        journey += free.fit(trip, (leg,)) or at_most.fit(trip, (leg,)) or [(leg.id, trip.cabin)]
    for flight, cabin in journey:
        if (seats := at_most.on(flight)[cabin]) < trip.passengers:
            detail = f"the party needs {trip.passengers} seat(s), and cabin {cabin} of {flight} can offer {seats}."
            raise _refusal(world, CAPACITY, detail)
    return names.journey_claim(PERSON, party, tuple(journey), trip.passengers)


def _make_room(world: AirlineWorld, holdings: Holdings, claim: Claim) -> tuple[str, ...]:
    """The parties that give way: the last in precedence, and no more of them than it takes."""
    bumped: list[str] = []
    for seat, missing in holdings.shortfall(claim).items():

        def seats_of(parties: list[str], seat: str = seat) -> int:
            return sum(holdings.held[party].wants.get(seat, 0) for party in parties)

        others = [party for party in holdings.holders(seat) if party != claim.subject and not holdings.is_firm(party)]
        chosen: list[str] = []
        for party in sorted(others, key=lambda party: (world.precedence(party), -seats_of([party])), reverse=True):
            if seats_of(bumped + chosen) < missing and party not in bumped:
                chosen.append(party)
        for party in chosen[::-1]:
            if seats_of(bumped + chosen) - seats_of([party]) >= missing:
                chosen.remove(party)
        bumped += chosen
    return tuple(bumped)
