"""Moving a run that was opened under an earlier format to the present rules. Its promises stand."""

from collections import Counter
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from scenarios.airline.domain.case import Booking, Case, Seat, Terms
from scenarios.airline.domain.displacement import displace
from scenarios.airline.domain.parties import Party, party_name
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Update, cohorts_of, with_seats
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.rulebooks.rulebook import BUILT_IN, Rulebook, built_in, compose, packaged
from scenarios.airline.updates.still_standing import carry_rooms, changes_between, what_still_stands
from society.ledger.claims import Allocation, Claim
from society.ledger.holdings import Holdings


def upgrade(world: AirlineWorld, holdings: Holdings, *, is_at_rest: bool) -> tuple[Update, Allocation]:
    """A run that is not at rest has told nobody what its present rounds gave out, so that is planned again."""
    unsaid = packaged("format-1")
    rulebook = _present_rulebook(world.rulebook, unsaid["rulebook"])
    today = Terms(world.terms.name, world.terms.now)
    terms = replace(world.terms, **{key: getattr(today, key) for key in unsaid["terms"]})
    claims = {
        subject: claim
        for subject, claim in holdings.held.items()
        if is_at_rest or subject in world.promised or subject in holdings.pinned or claim.kind == names.EXTRA
    }
    waiting = {name: party for name in world.trips if name not in claims and not (party := world.parties[name]).flown}
    parties = {name: _reweighed(party, rulebook) for name, party in world.parties.items() if name not in waiting}

    # Those who were promised nothing are found afresh. A return that is no longer displaced takes its seats back.
    promised: Counter[Seat] = Counter()
    for claim in (claim for claim in claims.values() if claim.kind == names.JOURNEY):
        promised.update({names.seat_named(seat): passengers for seat, passengers in claim.wants.items()})
    taken = Counter(promised)
    for party in waiting.values():
        seats = tuple(zip(party.booked, party.booked_cabins, strict=True))
        taken.update(dict.fromkeys(seats[party.kept :], party.trip.passengers))
    unsold = with_seats(world.flights.values(), {seat: -count for seat, count in taken.items()})
    bookings = tuple(_booking(name, party, world) for name, party in waiting.items())
    displaced, released = displace(Case(terms, rulebook, tuple(unsold), bookings))
    parties |= {party_name(*key): party for key, party in displaced.items()}
    # A party that was left behind stays so, though its old flights have gone on without it.
    for name, party in waiting.items():
        if world.flights[party.booked[party.kept]].has_left(terms.now):
            for key in [key for key in displaced if key[0] == name]:
                del parties[party_name(*key)]
            parties[name] = _reweighed(party, rulebook)

    update = Update(
        terms=terms,
        rulebook=rulebook,
        flights=tuple(each for each in with_seats(unsold, released + promised) if each != world.flights[each.id]),
        cohorts=cohorts_of(parties),
        gone=tuple(name for name in world.parties if name not in parties),
    )
    by_night = _rooms_by_night(world, claims, rulebook)
    rooms, used = carry_rooms(world, by_night, claims, terms.now)
    update = replace(update, used_rooms=used)
    journeys = {subject: claim for subject, claim in claims.items() if claim.kind != names.ROOM}
    after, lost = what_still_stands(world.updated(update, journeys), holdings.pinned, journeys, rooms)
    return replace(update, lost=lost), changes_between(holdings.held, after)


def _present_rulebook(old: Rulebook, unsaid: Mapping[str, Mapping[str, object]]) -> Rulebook:
    """What the run's own rulebook file gives today: what it said, and the present default for the rest."""
    said = msgspec.to_builtins(old)
    for section, figures in unsaid.items():
        said[section] = {key: value for key, value in said[section].items() if key not in figures}
    present = compose(said)
    return next((built_in(name) for name in BUILT_IN if built_in(name).decides_as(present)), present)


def _reweighed(party: Party, rulebook: Rulebook) -> Party:
    trip = party.trip
    stops = max(trip.stops, rulebook.assistance.stops_always_allowed) if trip.is_assisted else 0
    return replace(
        party, trip=replace(trip, weight=rulebook.weight(trip.category, party.tier, trip.cabin), stops=stops)
    )


def _booking(name: str, party: Party, world: AirlineWorld) -> Booking:
    trip, scheduled = party.trip, world.flights[party.booked[-1]].scheduled_arrival
    is_usual = trip.latest - scheduled == world.terms.max_delay
    return Booking(
        name,
        party.booked,
        party.booked_cabins,
        trip.passengers,
        is_medical=trip.category == "medical",
        is_minor=trip.is_minor,
        is_assisted=trip.is_assisted,
        deadline=trip.deadline,
        max_delay=None if is_usual else trip.latest - scheduled,
        tier=party.tier,
    )


def _rooms_by_night(world: AirlineWorld, claims: Mapping[str, Claim], rulebook: Rulebook) -> list[Claim]:
    """Each room that was given for one unnamed night, as given for the first that the party spends there."""
    rooms = []
    for claim in (claim for claim in claims.values() if claim.kind == names.ROOM):
        party, _, hotel = names.room_of(claim)
        here = (n for n in world.nights(party, claims.get(party)) if n.airport == world.hotels[hotel].airport)
        if night := next(here, None):
            rooms.append(world.room_claim(claim.desk, party, night.date, world.hotels[hotel]))
    return rooms
