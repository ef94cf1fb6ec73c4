"""The plan that a negotiation's state amounts to, in the airline's own terms."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec

from scenarios.airline.domain.case import Flight, Journey
from scenarios.airline.domain.measures import MOVED, REPORTED, is_served
from scenarios.airline.domain.parties import Party, booking_of
from scenarios.airline.domain.rules import Night
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Disruption, Update
from scenarios.airline.ledger.itineraries import Itinerary
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.solver.problem import Staffing
from society.errors import BadInput
from society.log.opening import Opening
from society.negotiation.entries import Dispute, Ruling
from society.negotiation.procedure import Negotiation
from society.negotiation.record import Cause
from society.negotiation.state import State
from society.scenario.procedure import Procedure


class Original(NamedTuple):
    """A party as the log first has it, before any update rebooked it."""

    party: Party
    seen: int  # The `now` of that snapshot.


class Rooms(NamedTuple):
    """What one party has on one night."""

    night: str
    hotel: str
    rooms: int
    cost: int


@dataclass(eq=False, slots=True)
class Placement:
    """How some equal parties fare, all alike. A large case has far fewer of these than it has parties."""

    parties: list[str]  # As `party_name` gives them.
    party: Party
    original: Original
    itinerary: Itinerary
    nights: tuple[Night, ...]  # Those that are yet to come.
    rooms: tuple[Rooms, ...]  # In order, with those of nights that have passed.
    cause: Cause | None

    @property
    def passengers(self) -> int:
        """Of all the parties together."""
        return len(self.parties) * self.party.trip.passengers

    @property
    def is_seated(self) -> bool:
        return self.itinerary.route is not None

    @property
    def is_on_own_flights(self) -> bool:
        """Whether it is a late party that stays where it is."""
        return bool(self.party.trip.own) and self.itinerary.journey == self.party.trip.own

    @property
    def has_failed(self) -> bool:
        trip = self.party.trip
        return trip.category != "general" and not is_served(trip, self.itinerary.route)

    @property
    def delay(self) -> int | None:
        route = self.itinerary.route
        return max(0, route.arrives - self.party.trip.due) if route else None

    @property
    def minutes_early(self) -> int:
        """How much sooner than it had expected the party must set out for a flight."""
        route = self.itinerary.route
        return max(0, self.party.trip.waits_from - route.starts) if route and route.legs and self.is_moved else 0

    @property
    def is_moved(self) -> bool:
        """Whether the plan puts it on a new journey."""
        return self.status == "planned" and not self.is_on_own_flights

    @property
    def transfers(self) -> list[tuple[str, str]]:
        """Each ground transfer, from and to."""
        trip, route = self.party.trip, self.itinerary.route
        if route is None or not route.legs:
            return [(trip.start, trip.destination)] if route else []
        before, after = (trip.start, route.legs[0].origin), (route.legs[-1].lands_at, trip.destination)
        return [before] * (route.ground_before > 0) + [after] * (route.ground_after > 0)

    @property
    def hotel(self) -> str:
        """Of its first night with rooms."""
        return self.rooms[0].hotel if self.rooms else ""

    @property
    def overnight_at(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([night.airport for night in self.nights]))

    @property
    def nights_without_rooms(self) -> list[Night]:
        housed = {rooms.night for rooms in self.rooms}
        return [night for night in self.nights if night.date not in housed]

    @property
    def status(self) -> str:
        if self.party.status != "open":
            return self.party.status
        return "planned" if self.is_seated else "unseated"


class Plan:
    def __init__(self, state: State, opening: Opening) -> None:
        assert isinstance(state.holdings.world, AirlineWorld)
        self.state = state
        self.opening = opening
        self.holdings = state.holdings
        self.world = state.holdings.world
        self.rulings: dict[int, Ruling] = {entry.seq: ruling for entry, ruling in state.record.rulings}

    @cached_property
    def placements(self) -> list[Placement]:
        return list(self._placements())

    @cached_property
    def placement_of(self) -> dict[str, Placement]:
        return {party: placement for placement in self.placements for party in placement.parties}

    def _placements(self) -> Iterator[Placement]:
        world, held, causes, originals = self.world, self.holdings.held, self._causes(), self._originals()
        # The sweep answers for everyone, and so for a party that no claim or ruling ever named.
        swept = next((Cause("sweep", seq) for seq, r in reversed(self.rulings.items()) if r.dispute is None), None)
        for cohort in world.facts.cohorts:
            party = cohort.party
            alike: dict[object, list[str]] = defaultdict(list)
            for name in cohort.members:
                claim, cause = held.get(name), causes.get(name)
                has = claim and (tuple(claim.wants), world.is_promised(claim)), self.rooms.get(name)
                alike[has, cause and (cause.how, cause.seq), originals.get(name)].append(name)
            for members in alike.values():
                name = members[0]
                nights = world.nights(name, held.get(name)) if party.status != "flown" else ()
                yield Placement(
                    members,
                    party,
                    originals.get(name) or Original(party, world.facts.opened),
                    world.itinerary(name, held.get(name)),
                    tuple([night for night in nights if night.at >= world.terms.now]),
                    self.rooms.get(name, ()),
                    causes.get(name, swept),
                )

    @cached_property
    def rooms(self) -> dict[str, tuple[Rooms, ...]]:
        """By party, also for one that has since left the plan."""
        world, held = self.world, self.holdings.held
        given: dict[str, list[Rooms]] = defaultdict(list)
        for used in world.facts.used_rooms:
            given[used.party].append(Rooms(used.night, used.hotel, used.rooms, used.cost))
        for claim in (claim for claim in held.values() if claim.kind == names.ROOM) if world.hotels else ():
            party, night, name = names.room_of(claim)
            count, hotel = claim.wants[names.rooms(name, night)], world.hotels[name]
            there = (each.date for each in world.nights(party, held.get(party)) if each.airport == hotel.airport)
            given[party].append(Rooms(night or next(there), name, count, count * hotel.rate))
        return {party: tuple(sorted(rooms)) for party, rooms in given.items()}

    def _causes(self) -> dict[str, Cause]:
        """A ruling also decides for a party whose contest it turns down, though that changes nothing it holds."""
        causes = dict(self.state.record.causes)
        for seq, ruling in self.rulings.items():
            for subject in self.dispute_in(ruling).contests:
                if subject not in causes or (causes[subject].how != "ruling" and causes[subject].seq < seq):
                    causes[subject] = Cause("ruling", seq)
        return causes

    def dispute_in(self, ruling: Ruling) -> Dispute:
        """Empty for a sweep."""
        if ruling.dispute is None:
            return Dispute((), ())
        return self.state.record.papers[ruling.round - 1].disputes[ruling.dispute]

    def _originals(self) -> dict[str, Original]:
        """Empty if no amendment has changed a party."""
        record = self.state.record
        assert isinstance(record.first_world, AirlineWorld)
        updates = [msgspec.json.decode(amendment.change, type=Update) for amendment in record.amendments]
        if not any(update.cohorts for update in updates):
            return {}
        first, originals = record.first_world.facts, dict[str, Original]()
        snapshots: list[Disruption | Update] = [first, *updates]
        for snapshot in snapshots:
            for cohort in snapshot.cohorts:
                original = Original(cohort.party, (snapshot.terms or first.terms).now)
                for name in cohort.members:
                    # An upgrade may find that what was planned as one trip is only the first of several.
                    known = originals.get(name)
                    if known is None or _is_part_of(cohort.party, known.party):
                        originals[name] = original._replace(seen=known.seen) if known else original
        return originals

    def booked(self, placement: Placement) -> list[Flight]:
        return [self.world.flights[flight] for flight in placement.original.party.booked]

    def were_own_seats(self, party: str, journey: Journey) -> bool:
        """Whether the journey is what was left of a late party's booking."""
        known = self.world.parties.get(party)
        if known is None or known.cause != "late":
            return False
        return bool(journey) and unflown_seats(known)[-len(journey) :] == journey

    def skipped_stays(self, placement: Placement) -> list[tuple[str, int]]:
        """Each airport where the party had booked a long stay and now makes none, with the minutes of that stay."""
        booked, route = self.booked(placement)[placement.original.party.kept :], placement.itinerary.route
        if route is None or len(booked) < 2:
            return []
        flown = (self.world.flights[flight] for flight, _ in placement.party.flown)
        visited = {
            placement.party.trip.start,
            *(end for leg in (*flown, *route.legs) for end in (leg.origin, leg.lands_at)),
        }
        stays = ((a.destination, b.scheduled_departure - a.scheduled_arrival) for a, b in pairwise(booked))
        longest = self.world.rulebook.trips.skipped_stay_minutes
        return [(airport, minutes) for airport, minutes in stays if minutes > longest and airport not in visited]

    def offset_at(self, airport: str, minute: int) -> int:
        """For a time that belongs to no flight, such as a deadline."""
        return self.world.rules.offset_at(airport, minute, self._offsets.get(airport, 0))

    @cached_property
    def _offsets(self) -> dict[str, int]:
        farthest_first = sorted(self.world.flights.values(), key=lambda f: -abs(f.departs - self.world.terms.now))
        ends = (
            ((f.origin, f.origin_offset), (f.destination, f.destination_offset), (f.lands_at, f.landing_offset))
            for f in farthest_first
        )
        return dict(end for three in ends for end in three)

    def citations(self, cause: Cause | None) -> list[str]:
        """The passages that the deciding ruling cites, if it was a ruling that decided."""
        ruling = self.rulings.get(cause.seq) if cause else None
        return list(dict.fromkeys(rejection.citation for rejection in ruling.rejected)) if ruling else []

    @property
    def extras(self) -> list[Staffing]:
        claims = ((flight, self.holdings.held.get(names.extra(flight))) for flight in self.world.extras)
        return [Staffing(flight, names.wanted(c, "crew"), names.wanted(c, "gate")) for flight, c in claims if c]

    def why_grounded(self, extra: Flight) -> tuple[str, str]:
        """For an extra that does not fly: the rule that is in its way, and a few words."""
        crews = {self.world.rules.crew_breach(crew, extra) for crew in self.world.crews.values()}
        if None not in crews:
            if "crew-duty" in crews:
                return "crew-duty", "every crew that is there in time would land past its duty limit"
            return "crew-report", "no crew reports there in time"
        if all(self.world.rules.gate_breach(gate, extra) for gate in self.world.gates.values()):
            return "gate", "no gate is free for it"
        return "extra", "the plan gives it no crew and gate"

    @property
    def rooms_by_night(self) -> Counter[tuple[str, str]]:
        """Those taken, by hotel and night."""
        taken: Counter[tuple[str, str]] = Counter()
        for rooms in (rooms for each in self.rooms.values() for rooms in each):
            taken[rooms.hotel, rooms.night] += rooms.rooms
        return taken

    def figures(self) -> dict[str, Any]:
        """The seven measures first, then what else a desk asks. Counts are of passengers unless they say otherwise."""
        score = dict(zip(self.world.measures, self.holdings.score, strict=True))
        measures = [measure for measure in REPORTED if measure in score]
        displaced = sum(each.passengers for each in self.placements)
        overnight = [each for each in self.placements if each.nights]
        causes: Counter[str] = Counter()
        for each in self.placements:
            causes[each.original.party.cause] += each.passengers
        gaps = self.gaps()
        return {
            **{measure: score[measure] for measure in measures},
            "case": self.world.terms.name,
            "rules": self.world.rulebook.name,
            "class_order": list(self.world.rulebook.class_order),
            "bookings": len(set(map(booking_of, self.world.parties))),
            "trips": len(self.world.parties),
            "displaced": displaced,
            "displaced_by": dict(sorted(causes.items())),
            "seated": displaced - score["unseated"],
            "overnight": sum(each.passengers for each in overnight),
            "unhoused": sum(each.passengers for each in overnight if each.nights_without_rooms),
            "rooms": self.rooms_by_night.total(),
            "hotel_cost": sum(rooms.cost for each in self.rooms.values() for rooms in each) / 100,
            "extras_flown": len(self.extras),
            "proven_optimal": {measure: gaps.get(measure) == 0 for measure in measures},
            "gaps": {measure: gaps.get(measure) for measure in measures},
        }

    def gaps(self) -> dict[str, int | None]:
        """From the sweep that made this plan, if one did."""
        rulings = self.state.record.rulings
        is_swept = rulings and rulings[-1][1].dispute is None and self.state.phase in ("rest", "closed")
        return dict(zip(self.world.measures, rulings[-1][1].gaps, strict=False)) if is_swept else {}

    @property
    def is_proven(self) -> bool:
        """Whether every head count is proven optimal."""
        gaps = self.gaps()
        return all(gaps.get(measure) == 0 for measure in (*self.world.measures[:MOVED], "unseated"))


def plan_of(procedure: Procedure) -> Plan:
    if not (isinstance(procedure, Negotiation) and isinstance(procedure.holdings.world, AirlineWorld)):
        raise BadInput("This run is not an airline's, so it has no bookings. Give one that is.")
    return Plan(procedure.state, procedure.opening)


def unflown_seats(party: Party) -> Journey:
    """Those of its booking that it had yet to take when it was displaced."""
    return tuple(zip(party.booked, party.booked_cabins, strict=True))[party.kept :]


def _is_part_of(part: Party, whole: Party) -> bool:
    return len(part.booked) < len(whole.booked) and part.trip.destination != whole.trip.destination
