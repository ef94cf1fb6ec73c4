"""Which parties may fare otherwise than they did some amendments ago."""

from msgspec.structs import replace

from scenarios.airline.domain.parties import booking_of
from scenarios.airline.ledger import names
from scenarios.airline.results.plan import Plan


def touched_since(plan: Plan, amendments: int) -> tuple[set[str], set[str]] | None:
    """Those parties, and the flights that have changed. None if it may be anyone."""
    world, episodes, updates = plan.world, plan.state.record.episodes, plan.updates
    if len(episodes) != len(updates) + 1:
        return None  # The run has moved to other rules on its way.
    clocks = [plan.first_world.terms, *(update.terms for update in updates[:amendments] if update.terms)]
    was, parties, flights = clocks[-1], set[str](), set[str]()
    if amendments > len(updates) or was.now > world.terms.now or replace(was, now=world.terms.now) != world.terms:
        return None
    for episode, update in zip(episodes[amendments + 1 :], updates[amendments:], strict=True):
        if update.rulebook or update.network or update.hotels is not None:
            return None
        flights.update(flight.id for flight in update.flights)
        parties.update(names.party_of(change.subject) for change in episode.changes)
        parties.update(update.gone, *(cohort.members for cohort in update.cohorts))
        parties.update(used.party for used in update.used_rooms)
    if episodes[amendments + 1 :]:
        since = episodes[amendments + 1].seq
        parties.update([party for party, cause in plan.causes[0].items() if cause.seq >= since])
    # A journey that is all by ground starts by the clock, and a trip's exceptions tell of its booking's other trips.
    parties.update(plan.holdings.holders(names.BY_GROUND))
    bookings = set(map(booking_of, parties))
    parties |= bookings
    parties.update([party for party in world.parties if "." in party and booking_of(party) in bookings])
    return parties, flights
