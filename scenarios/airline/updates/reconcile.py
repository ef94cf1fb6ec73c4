"""Squaring a part of the plan with the case as it now stands."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from scenarios.airline.domain.case import Case, Flight
from scenarios.airline.domain.parties import booking_of
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Disruption, cohorts_of, in_order, with_seats
from scenarios.airline.ledger.staffing import staff
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.updates.never_left import bring_back, flights_left_on
from scenarios.airline.updates.part import Part
from scenarios.airline.updates.party_progress import PartyProgress
from scenarios.airline.updates.scope import Excerpt, given_up
from scenarios.airline.updates.still_standing import carry_rooms, what_still_stands
from society.errors import BadInput
from society.ledger.claims import Claim
from society.ledger.holdings import Holdings


def reconcile(part: Part, excerpt: Excerpt, *, is_forced: bool = False, staying: Collection[str] = ()) -> PartyProgress:
    """Brings `part` up to date. The parties that are `staying` do not go back to their booked flights."""
    case, now = excerpt.case, excerpt.case.terms.now
    flights = {flight.id: flight for flight in case.flights}
    flown = {flight for party in part.parties.values() for flight in flights_left_on(party, part.world)}
    _check(part, case, flown, is_forced=is_forced)
    rewound, misplaced = bring_back(part, {flight for flight in flown if not flights[flight].has_left(now)}, now)

    world, known = part.world, set(map(booking_of, part.parties))
    case = _with_what_has_left(world, part.held, case, flights)
    ticketed = {flight for booking in case.bookings if booking.id in known for flight in booking.flights}
    extras = _extras_that_fly(part, case, ticketed)
    progress = PartyProgress(part, excerpt, extras, misplaced, staying)
    if progress.misjudged:
        progress = PartyProgress(part, excerpt, extras, misplaced, staying, progress.misjudged)
    parties = {name: party for name, party in part.parties.items() if booking_of(name) not in excerpt.followed}
    carried = (part.held[name] for name in parties if name in part.held)
    claims = {c.subject: c for c in carried if not c.asks_the_same(world.fallbacks.get(c.subject))} | progress.claims
    parties |= progress.parties

    rooms, used = carry_rooms(world, [each for each in part.held.values() if each.kind == names.ROOM], part.held, now)
    # An extra of ours that is now on the schedule goes on holding its crew and gate, while it has them.
    ours = {name: replace(flights[name], status="extra") for name in extras}
    released = given_up(case.bookings, progress.parties, progress.said)
    facts = replace(
        world.facts,
        **{name: getattr(case, name) for name in ("terms", "rulebook", "network", "crews", "gates", "hotels")},
        flights=tuple(with_seats((flights | ours).values(), released)),
        cohorts=cohorts_of(parties),
        used_rooms=world.facts.used_rooms + used,
    )
    claims = {each.subject: each for each in extras.values()} | {s: claims[s] for s in part.held if s in claims}
    part.world, part.parties = AirlineWorld(facts, claims | {room.subject: room for room in rooms}), parties
    part.held, lost = what_still_stands(part.world, part.pinned, claims, rooms)
    lost = progress.lost | misplaced | lost
    part.lost = lost | {name: why for name, why in rewound.items() if name in lost} | part.lost
    part.used_rooms += used
    part.pinned -= lost.keys()
    part.pinned.update(
        claim.subject
        for name, claim in extras.items()
        if name in ticketed or flights[name].status == "scheduled" or flights[name].departs < now
    )
    if progress.could_return & (lost.keys() - part.held.keys()):
        return reconcile(part, excerpt._replace(said=progress.said), is_forced=is_forced, staying=staying)
    return progress


def _check(part: Part, case: Case, flown: Collection[str], *, is_forced: bool) -> None:
    world = part.world
    if not case.rulebook.decides_as(world.rulebook):
        raise BadInput("The snapshot has another rulebook than the run. Keep the rulebook, or start a new run.")
    planned = {names.seat_named(seat)[0] for c in part.held.values() if c.kind == names.JOURNEY for seat in c.wants}
    for new in (flight for flight in case.flights if flight.id in flown or flight.id in planned):
        old = world.flights[new.id]
        if new.status == "cancelled" and old.id in flown and not is_forced:
            raise BadInput(
                f"This cancels {old.id}, which passengers have already flown by the run's clock. "
                "Correct it, or add --force if the flight never left."
            )
        if (new.origin, new.destination) != (old.origin, old.destination):
            raise BadInput(
                f"The plan has passengers on {old.id} from {old.origin} to {old.destination}, and the snapshot gives "
                "that id to another route. Give the new flight an id of its own."
            )


def _with_what_has_left(
    world: AirlineWorld, held: Mapping[str, Claim], case: Case, flights: Mapping[str, Flight]
) -> Case:
    """An extra that has left keeps its crew, who fly no other, and its gate, whatever the case lists."""
    crews, gates = {crew.id: crew for crew in case.crews}, {gate.id: gate for gate in case.gates}
    for name, claim in world.staffed(held).items():
        if flights[name].departs < case.terms.now and flights[name].status != "cancelled":
            crew, gate = world.crews[names.wanted(claim, "crew")], world.gates[names.wanted(claim, "gate")]
            crews[crew.id] = crew
            gates.setdefault(gate.id, replace(gate, free_until=min(gate.free_until, flights[name].departs)))
    return in_order(replace(case, crews=tuple(crews.values()), gates=tuple(gates.values())))


def _extras_that_fly(part: Part, case: Case, ticketed: Collection[str]) -> dict[str, Claim]:
    """Each keeps its crew and gate if it may. One that may not, or that has bookings, takes any that are idle."""
    staffed, now = part.world.staffed(part.held), case.terms.now
    wanted = [
        flight
        for flight in case.flights
        if (flight.id in staffed and flight.takes_passengers) or (flight.id in ticketed and flight.status == "extra")
    ]
    wanted.sort(key=lambda flight: (flight.departs >= now, names.extra(flight.id) not in part.pinned))
    as_extras = tuple(replace(flight, status="extra") for flight in wanted)
    facts = Disruption(now, case.terms, part.world.rulebook, case.network, as_extras, case.crews, case.gates, (), ())
    apron = AirlineWorld(facts, {claim.subject: claim for claim in staffed.values()})
    after = Holdings(apron)
    for flight in [flight for flight in wanted if flight.id not in staffed or after.offer(staffed[flight.id])]:
        if flight.status == "extra" and flight.departs >= now:
            staff(apron, after, flight, names.DUTY_MANAGER)
    return apron.staffed(after.held)
