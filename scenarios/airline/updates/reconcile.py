"""Squaring a newer snapshot of the whole case with the plan so far."""

from collections.abc import Collection, Iterable, Mapping

from msgspec.structs import replace

from scenarios.airline.domain.case import Case, Flight, Snapshot
from scenarios.airline.domain.parties import Party, booking_of
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Disruption, Update, cohorts_of, in_order, with_seats
from scenarios.airline.ledger.staffing import staff
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.updates.party_progress import PartyProgress
from scenarios.airline.updates.still_standing import carry_rooms, changes_between, what_still_stands
from society.errors import BadInput
from society.ledger.claims import Allocation, Claim
from society.ledger.holdings import Holdings

FEWEST_MISSED = 5  # So few may well have cancelled, however small the case.


def reconcile(world: AirlineWorld, holdings: Holdings, sent: Snapshot) -> tuple[Update, Allocation, tuple[str, ...]]:
    """What changed, the claims that go or change with it, and the extras that must now stay as they are."""
    flown = {flight for party in world.parties.values() for flight in _flights_left_on(party, world)}
    misplaced: dict[str, str] = {}
    if sent.is_forced:
        grounded_after_all = {f.id for f in sent.flights if not f.has_left(sent.terms.now)}
        misplaced = _misplaced(world, sent, flown & grounded_after_all)
        flown -= grounded_after_all
    else:
        _check_is_plausible(world, holdings, sent)
    _check(world, holdings, sent, flown)
    flights = _all_flights(world, in_order(sent), flown)
    snapshot = _with_what_has_left(world, holdings, sent, flights)
    known = set(map(booking_of, world.parties))
    ticketed = {flight for booking in snapshot.bookings if booking.id in known for flight in booking.flights}
    extras = _extras_that_fly(world, holdings, snapshot, flights, ticketed)
    following = PartyProgress(
        world, holdings.held, replace(snapshot, flights=tuple(flights.values())), extras, misplaced
    )
    # An extra of ours that is now on the schedule goes on holding its crew and gate, while it has them.
    ours = {name: replace(flights[name], status="extra") for name in extras}
    update = _update(world, snapshot, with_seats((flights | ours).values(), following.released), following.parties)
    given = holdings.in_order(claim for claim in holdings.held.values() if claim.kind == names.ROOM)
    rooms, used = carry_rooms(world, given, holdings.held, snapshot.terms.now)
    update = replace(update, used_rooms=used)
    claims = {claim.subject: claim for claim in extras.values()} | following.claims
    after, lost = what_still_stands(world.updated(update, claims), holdings, claims, rooms)
    settled = (
        claim.subject
        for name, claim in extras.items()
        if name in ticketed or flights[name].status == "scheduled" or flights[name].departs < snapshot.terms.now
    )
    pins = tuple(subject for subject in settled if subject not in holdings.pinned)
    return replace(update, lost=following.lost | misplaced | lost), changes_between(holdings.held, after), pins


def is_news(world: AirlineWorld, holdings: Holdings, snapshot: Snapshot) -> bool:
    """Whether a snapshot of the run's own `now` says anything that the run does not know."""
    is_current = snapshot.terms.now == world.terms.now
    return is_current and reconcile(world, holdings, snapshot)[0] != Update(world.terms)


def _flights_left_on(party: Party, world: AirlineWorld) -> Iterable[str]:
    for flight, _ in (*party.flown, *(party.fixed or ())):
        if world.flights[flight].has_left(world.terms.now):
            yield flight
    if not party.flown:
        yield from (flight for flight in party.booked[: party.kept] if world.flights[flight].has_left(world.terms.now))


def _misplaced(world: AirlineWorld, snapshot: Case, never_left: Collection[str]) -> dict[str, str]:
    """The parties that the run has in the wrong place, or ready too late, each with the reason."""
    misplaced = {}
    for name, party in world.parties.items():
        if flight := next((flight for flight in _flights_left_on(party, world) if flight in never_left), None):
            misplaced[name] = f"{flight} had not left after all"
        elif snapshot.terms.now < party.trip.waits_from == world.terms.now:
            misplaced[name] = "an earlier snapshot had the wrong time"
    return misplaced


def _check_is_plausible(world: AirlineWorld, holdings: Holdings, snapshot: Case) -> None:
    """A slip such as the wrong folder would otherwise undo the whole plan without a word."""
    now, listed = snapshot.terms.now, {booking.id for booking in snapshot.bookings}
    if now < world.terms.now:
        raise BadInput(
            "The snapshot's `now` is earlier than the run's. Send a newer one, or correct the run with --force."
        )
    legs = {party: world.itinerary(party, holdings.held.get(party)).legs for party in world.trips}
    waiting = [party for party, each in legs.items() if not each or each[-1].departs >= now]
    missing = sum(booking_of(party) not in listed for party in waiting)
    if missing >= FEWEST_MISSED and 2 * missing > len(waiting):
        raise BadInput(
            f"The snapshot lacks {missing:,} of the {len(waiting):,} bookings that have yet to fly. "
            "Send the whole case, or add --force if they are really gone."
        )


def _check(world: AirlineWorld, holdings: Holdings, snapshot: Case, flown: Collection[str]) -> None:
    if not snapshot.rulebook.decides_as(world.rulebook):
        raise BadInput("The snapshot has another rulebook than the run. Keep the rulebook, or start a new run.")
    flights = {flight.id: flight for flight in snapshot.flights}
    for old in world.flights.values():
        new = flights.get(old.id)
        if new is None and old.departs >= snapshot.terms.now and world.aboard(old.id, holdings):
            raise BadInput(
                f"The plan has passengers on {old.id}, which the snapshot does not list. "
                "Add it, with the status `cancelled` if it will not fly."
            )
        if new and new.status == "cancelled" and old.id in flown:
            raise BadInput(
                f"The snapshot cancels {old.id}, which passengers have already flown. "
                "Correct its status, or add --force if it never left."
            )
        is_rerouted = new and (new.origin, new.destination) != (old.origin, old.destination)
        if is_rerouted and (old.id in flown or world.aboard(old.id, holdings)):
            raise BadInput(
                f"The plan has passengers on {old.id} from {old.origin} to {old.destination}, and the snapshot gives "
                "that id to another route. Give the new flight an id of its own."
            )


def _with_what_has_left(world: AirlineWorld, holdings: Holdings, snapshot: Case, flights: Mapping[str, Flight]) -> Case:
    """An extra that has left keeps its crew, who fly no other, and its gate, whatever the snapshot lists."""
    crews, gates = {crew.id: crew for crew in snapshot.crews}, {gate.id: gate for gate in snapshot.gates}
    for name, claim in world.staffed(holdings.held).items():
        if flights[name].departs < snapshot.terms.now and flights[name].status != "cancelled":
            crew, gate = world.crews[names.wanted(claim, "crew")], world.gates[names.wanted(claim, "gate")]
            crews[crew.id] = crew
            gates.setdefault(gate.id, replace(gate, free_until=min(gate.free_until, flights[name].departs)))
    return in_order(replace(snapshot, crews=tuple(crews.values()), gates=tuple(gates.values())))


def _all_flights(world: AirlineWorld, snapshot: Case, flown: Collection[str]) -> dict[str, Flight]:
    """The snapshot's flights, and those that it no longer lists: they have left, or else will not fly."""
    now, flights = snapshot.terms.now, {flight.id: flight for flight in snapshot.flights}
    for old in world.flights.values():
        if old.id not in flights:
            flights[old.id] = old if old.departs < now else replace(old, status="cancelled")
        elif old.id in flown and not flights[old.id].has_left(now):
            # A delay that is posted late moves the landing. The seats have been taken, and are not offered again.
            flights[old.id] = replace(flights[old.id], departs=old.departs)
    return flights


def _extras_that_fly(
    world: AirlineWorld, before: Holdings, snapshot: Case, flights: Mapping[str, Flight], ticketed: Collection[str]
) -> dict[str, Claim]:
    """Each keeps its crew and gate if it may. One that may not, or that has bookings, takes any that are idle."""
    staffed, now = world.staffed(before.held), snapshot.terms.now
    wanted = [
        flight
        for flight in flights.values()
        if (flight.id in staffed and flight.takes_passengers) or (flight.id in ticketed and flight.status == "extra")
    ]
    wanted.sort(key=lambda flight: (flight.departs >= now, names.extra(flight.id) not in before.pinned))
    as_extras = tuple(replace(flight, status="extra") for flight in wanted)
    facts = Disruption(
        now, snapshot.terms, world.rulebook, snapshot.network, as_extras, snapshot.crews, snapshot.gates, (), ()
    )
    apron = AirlineWorld(facts, before.held)
    after = Holdings(apron)
    for flight in [flight for flight in wanted if flight.id not in staffed or after.offer(staffed[flight.id])]:
        if flight.status == "extra" and flight.departs >= now:
            staff(apron, after, flight, names.DUTY_MANAGER)
    return apron.staffed(after.held)


def _update(world: AirlineWorld, snapshot: Case, flights: Iterable[Flight], parties: Mapping[str, Party]) -> Update:
    return Update(
        terms=snapshot.terms,
        rulebook=None if snapshot.rulebook == world.rulebook else snapshot.rulebook,
        network=None if snapshot.network == world.facts.network else snapshot.network,
        flights=tuple(flight for flight in flights if flight != world.flights.get(flight.id)),
        crews=None if snapshot.crews == world.facts.crews else snapshot.crews,
        gates=None if snapshot.gates == world.facts.gates else snapshot.gates,
        hotels=None if snapshot.hotels == world.facts.hotels else snapshot.hotels,
        cohorts=cohorts_of({name: party for name, party in parties.items() if party != world.parties.get(name)}),
        gone=tuple(name for name in world.parties if name not in parties),
    )
