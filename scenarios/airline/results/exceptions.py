"""What a person must look at, and how urgently."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from scenarios.airline.domain.case import CABINS, Flight
from scenarios.airline.domain.clock import duration, evening_of, wall_time
from scenarios.airline.domain.parties import booking_of, party_name, trip_number
from scenarios.airline.domain.rules import Night
from scenarios.airline.domain.wording import count, listed
from scenarios.airline.ledger import names
from scenarios.airline.ledger.referrals import MINOR_REROUTING, MOVED
from scenarios.airline.results.plan import Plan
from scenarios.airline.results.seating import Placement
from scenarios.airline.results.splits import Parts, Splits
from scenarios.airline.rulebooks.rulebook import Category, Rulebook
from society.ledger.claims import Referral

# What to do about each kind of exception, in their order of urgency within a class.
ACTIONS = {
    "approval": "Have a manager approve or reject the ruling. Until then the plan is provisional.",
    "remark": "Ask the party, and record its needs. If there is no new one, record those that it has, or none.",
    "oversold": "Ask for volunteers at the gate, or add the flight's bookings to the case.",
    "unseated": "Find seats on another airline, or offer a refund.",
    "late": "Ask if the journey is still of use, and look for an earlier one on another airline.",
    "minor overnight": "Put a member of staff with the child, and call the guardian.",
    "earlier trip": "Settle the earlier trip first, and ask if the party still wants this one.",
    "conflict": "Have a manager confirm or override the decision.",
    "silence": "Have a manager confirm or override the decision.",
    "moved": "Tell the party that its journey has changed.",
    "skipped stay": "Ask if the party needs that stay.",
    "no room": "Find a room.",
}
KINDS = tuple(ACTIONS)
NOBODY = ""  # Stands for the party in an exception that is about no booking.


class Concern(NamedTuple):
    parties: Sequence[str]  # It is one exception for each of them.
    placement: Placement | None  # None for a cabin that stays oversold.
    kind: str
    airport: str
    passengers: int
    reason: str
    source: str = ""
    night: Night | None = None
    split: Parts | None = None
    proposed: Category | None = None  # The class that a remark suggests.

    @property
    def category(self) -> str:
        return self.placement.party.trip.category if self.placement else ""


def concerns(plan: Plan, name_of: Callable[[str], str]) -> list[Concern]:
    """All of them, in no order."""
    return [*concerns_of(plan.placements, plan, name_of, referrals_in(plan), Splits(plan)), *oversold(plan)]


def referrals_in(plan: Plan) -> list[Referral]:
    """Only a protected party can have one, or one that has lost what it was promised."""
    world, held = plan.world, plan.held
    cohorts = (
        each for each in world.facts.cohorts if each.party.trip.category != "general" or each.party.trip.is_minor
    )
    parties = dict.fromkeys(party for cohort in cohorts for party in cohort.members)
    parties |= {party: None for party, promise in world.promised.items() if held.get(party) is not promise}
    return world.referrals(plan.holdings, parties)


def concerns_of(
    placements: Iterable[Placement],
    plan: Plan,
    name_of: Callable[[str], str],
    referrals: Iterable[Referral],
    splits: Splits,
) -> list[Concern]:
    """`name_of` turns a party into what the reader calls it. `referrals` are those of these placements' parties."""
    rulebook, found, dependent = plan.world.rulebook, list[Concern](), list[str]()
    nights = cache(partial(_night_without_room, rulebook=rulebook))
    for placement in placements:
        if placement.status != "flown":
            found += _of_journey(placement, plan, splits)
            for night in placement.nights_without_rooms:
                found.append(_about(placement.parties, placement, *nights(night, placement.party.trip.is_minor), night))
        dependent += placement.parties if placement.party.has_later_trip else [p for p in placement.parties if "." in p]
    found += _after_unseated_trips(dependent, plan)
    for referral in referrals:
        party, source = referral.passed_over, rulebook.passages[referral.rule].source
        kind, reason = kind_of(referral, rulebook), describe(referral, rulebook, name_of)
        found.append(_about([party], plan.placement(party), kind, reason, source))
    return found


def urgency(concern: Concern, rulebook: Rulebook) -> tuple[int, ...]:
    """Lower comes first."""
    kind = KINDS.index(concern.kind)
    if concern.kind == "approval":
        return (-1,)
    if concern.placement is None:
        return 1, 0, 0, rulebook.rank("general"), kind
    trip = concern.placement.party.trip
    category = min(trip.category, concern.proposed or trip.category, key=rulebook.rank)
    # A bed can wait until every matter of a seat has been seen to, and tomorrow's until tonight's has.
    bed = concern.night if concern.kind == "no room" else None
    return (
        int(category == "general"),
        int(bed is not None),
        bed.evening if bed else 0,
        rulebook.rank(category),
        kind,
        int(trip.deadline is None),
        trip.deadline or trip.waits_from,
    )


def kind_of(referral: Referral, rulebook: Rulebook) -> str:
    kinds = {contention.passage: contention.kind for contention in rulebook.contentions}
    return {MOVED: "moved", MINOR_REROUTING: "conflict", **kinds}[referral.rule]


def describe(referral: Referral, rulebook: Rulebook, name_of: Callable[[str], str]) -> str:
    party, text = name_of(referral.passed_over), rulebook.passages[referral.rule].text
    if referral.favoured is None:
        return f"{party} is moved from its planned journey. {text}" if referral.rule == MOVED else f"{party}: {text}"
    flight, favoured = names.seat_named(referral.resources[0])[0], name_of(referral.favoured)
    if referral.rule == MOVED:
        return f"{party} loses its planned seats on {flight} to {favoured}. {text}"
    return f"{favoured} has seats on {flight} that would have served {party}. {text}"


def _about(
    parties: Sequence[str], placement: Placement, kind: str, reason: str, source: str = "", night: Night | None = None
) -> Concern:
    trip = placement.party.trip
    airport = night.airport if night else trip.start
    return Concern(parties, placement, kind, airport, trip.passengers, reason, source, night)


def _of_journey(placement: Placement, plan: Plan, splits: Splits) -> Iterator[Concern]:
    trip, route, rulebook = placement.party.trip, placement.way.itinerary.route, plan.world.rulebook
    about = placement.parties, placement
    if route is None or placement.has_failed:
        deadline = trip.deadline and wall_time(trip.deadline, plan.offset_at(trip.destination, trip.deadline))
        if route is None:
            reason = f"Has no seat from {trip.start} to {trip.destination}."
            yield from _unseated(placement, f"{reason} Its deadline is {deadline}." if deadline else reason, splits)
        elif trip.deadline is not None:
            late = duration(route.arrives - trip.deadline)
            yield _about(*about, "late", f"Reaches {trip.destination} {late} after its deadline of {deadline}.")
    for airport, minutes in plan.skipped_stays(placement):
        reason = f"Its new journey leaves out a booked stay of {duration(minutes)} at {airport}."
        yield _about(*about, "skipped stay", reason, rulebook.passages["skipped-stay"].source)


def _unseated(placement: Placement, reason: str, splits: Splits) -> Iterator[Concern]:
    for parts, parties in splits.among(placement.parties).items():
        concern = _about(parties, placement, "unseated", reason)
        if parts:
            who = "all" if parts.seated == concern.passengers else str(parts.seated)
            advice = f"Splitting it into {listed(list(map(str, parts.sizes)))} would seat {who} of them"
            concern = concern._replace(reason=f"{reason} {advice}: tarmac booking --split {parts}.", split=parts)
        yield concern


def _night_without_room(night: Night, is_minor: bool, *, rulebook: Rulebook) -> tuple[str, str, str]:
    """The kind, the reason and the source."""
    waits = f"at {night.airport} on the night of {evening_of(night.date)}"
    if is_minor:
        reason = f"An unaccompanied minor waits {waits}, and may not be sent to a hotel."
        return "minor overnight", reason, rulebook.passages["minor"].source
    if rulebook.entitlements == "eu261":
        reason = f"Waits {waits} with no room. Where EU 261 applies, one is owed whatever the budget."
        return "no room", reason, "EU 261/2004 Art. 9"
    return "no room", f"Waits {waits} with no room.", ""


def _after_unseated_trips(parties: Iterable[str], plan: Plan) -> Iterator[Concern]:
    source = plan.world.rulebook.passages["earlier-trip"].source
    keeps = "keeps its flights, but the party may not be there"
    for party in parties:
        placement, booking, number = plan.placement(party), booking_of(party), trip_number(party)
        earlier = (each for n in range(1, number) if (each := party_name(booking, n)) in plan.world.parties)
        unseated = next((trip_number(each) for each in earlier if not plan.placement(each).way.is_seated), None)
        if unseated and placement.status != "flown":
            fate = f"Trip {number} {keeps if placement.way.is_seated else 'gets no new journey'}."
        elif placement.party.has_later_trip and not placement.way.is_seated:
            if party_name(booking, number + 1) in plan.world.parties:
                continue  # That trip is displaced too, and has the exception.
            unseated, fate = number, f"Trip {number + 1} {keeps}."
        else:
            continue
        yield _about([party], placement, "earlier trip", f"Trip {unseated} of this booking is unseated. {fate}", source)


def oversold_cabins(flights: Iterable[Flight], now: int) -> Iterator[tuple[Flight, str, int]]:
    """Each cabin with the seats that it still lacks. `flights` have the seats that displaced trips gave up."""
    for flight in flights:
        if min(flight.free) < 0 and flight.takes_passengers and not flight.has_left(now):
            yield from ((flight, cabin, -free) for cabin, free in zip(CABINS, flight.free, strict=True) if free < 0)


def oversold(plan: Plan) -> Iterator[Concern]:
    world = plan.world
    for flight, cabin, seats in oversold_cabins(world.flights.values(), world.terms.now):
        if world.flies((flight,), plan.holdings.held):
            reason = (
                f"Cabin {cabin} of {flight.id}, which leaves {flight.origin} at "
                f"{wall_time(flight.departs, flight.origin_offset)}, still lacks {count(seats, 'seat')}. "
                "No booking in the case is left to give way."
            )
            yield Concern([NOBODY], None, "oversold", flight.origin, seats, reason)
