"""The plan that a negotiation's state amounts to, in the airline's own terms."""

from bisect import bisect
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import msgspec

from scenarios.airline.domain.case import Flight, Journey
from scenarios.airline.domain.measures import MOVED, REPORTED
from scenarios.airline.domain.parties import Party, booking_of
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import Update
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.results.reasons import as_verified
from scenarios.airline.results.seating import Original, Seating, Tallies
from scenarios.airline.solver.problem import Staffing
from society.errors import BadInput
from society.ledger.claims import Contest
from society.log.opening import Opening
from society.negotiation.entries import Dispute, Ruling
from society.negotiation.procedure import Negotiation
from society.negotiation.record import Cause
from society.negotiation.state import State
from society.scenario.procedure import Procedure


class Plan(Seating):
    def __init__(self, state: State, opening: Opening) -> None:
        world, first = state.holdings.world, state.record.first_world
        assert isinstance(world, AirlineWorld) and isinstance(first, AirlineWorld)
        self.state, self.opening, self.holdings, self.first_world = state, opening, state.holdings, first
        self._contests: dict[int, dict[str, Contest]] = {}  # By round.
        self.rulings: dict[int, Ruling] = {entry.seq: ruling for entry, ruling in state.record.rulings}
        decode = msgspec.json.Decoder(Update).decode
        self.updates = [decode(amendment.change) for amendment in state.record.amendments]  # Those of upgrades too.
        super().__init__(world, state.holdings.held, self._originals())

    @property
    def is_settled(self) -> bool:
        """False while the desks are still at work on it, as they are when a ruling waits for approval."""
        return self.state.phase in ("rest", "closed")

    @cached_property
    def ever_named(self) -> set[str]:
        """Every party of the log, also those that have left the plan and those that were never in it."""
        recorded = (name for update in self.updates for each in update.recorded for name in (each.party, *each.into))
        return {*self.first_world.parties, *self.originals, *recorded}

    @cached_property
    def causes(self) -> tuple[Mapping[str, Cause], Cause | None]:
        """A ruling also decides for a party whose contest it turns down, though that changes nothing it holds."""
        causes = dict(self.state.record.causes)
        for seq, ruling in self.rulings.items():
            for subject in self.dispute_in(ruling).contests:
                if subject not in causes or (causes[subject].how != "ruling" and causes[subject].seq < seq):
                    causes[subject] = Cause("ruling", seq)
        # A sweep answers for everyone, and so for a party that no claim or ruling has named since it last changed.
        sweeps = [Cause("sweep", seq) for seq, ruling in self.rulings.items() if ruling.dispute is None]
        episodes, named = self.state.record.episodes, dict[str, Cause]()
        if len(episodes) != len(self.updates) + 1:  # After an upgrade, any party may have changed.
            return causes, sweeps[-1] if sweeps else None
        for episode, update in zip(episodes[1:], self.updates, strict=True):
            if (place := bisect(sweeps, episode.seq, key=lambda each: each.seq)) < len(sweeps):
                named.update((name, sweeps[place]) for cohort in update.cohorts for name in cohort.members)
        return named | causes, sweeps[0] if sweeps else None

    def dispute_in(self, ruling: Ruling) -> Dispute:
        """Empty for a sweep."""
        if ruling.dispute is None:
            return Dispute((), ())
        dispute = self.state.record.papers[ruling.round - 1].disputes[ruling.dispute]
        return Dispute(dispute.contests, tuple(map(as_verified, dispute.papers)))

    def contests_in(self, ruling: Ruling) -> list[Contest]:
        if ruling.round not in self._contests:
            contests = self.state.record.applied[ruling.round - 1].contests
            self._contests[ruling.round] = {each.claim.subject: each for each in contests}
        return [self._contests[ruling.round][subject] for subject in self.dispute_in(ruling).contests]

    def _originals(self) -> dict[str, Original]:
        """Of each party that an amendment has brought in or changed."""
        first, originals = self.first_world, dict[str, Original]()
        now, at_first = first.terms.now, dict[int, Original]()
        for update in self.updates:
            now = update.terms.now if update.terms else now
            for cohort in update.cohorts:
                fresh = Original(cohort.party, now)
                for name in cohort.members:
                    known = originals.get(name)
                    if known is None and (party := first.parties.get(name)):
                        known = at_first.setdefault(id(party), Original(party, first.terms.now))
                    # An upgrade may find that what was planned as one trip is only the first of several.
                    if known and _is_part_of(cohort.party, known.party):
                        known = known._replace(party=cohort.party)
                    originals[name] = known or fresh
        return originals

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

    def figures(self, tallies: Tallies | None = None) -> dict[str, Any]:
        """The seven measures first, then what else a desk asks. Counts are of passengers unless they say otherwise."""
        score = dict(zip(self.world.measures, self.holdings.score, strict=True))
        measures = [measure for measure in REPORTED if measure in score]
        tallies = [(len(each.parties), each.tally()) for each in self.placements] if tallies is None else tallies
        overnight = [(number * each.passengers, each.is_unhoused) for number, each in tallies if each.is_overnight]
        causes: Counter[str] = Counter()
        for number, each in tallies:
            causes[each.cause] += number * each.passengers
        displaced, gaps, parties = causes.total(), self.gaps(), self.world.parties
        later_trips = [party for party in parties if "." in party]
        return {
            **{measure: score[measure] for measure in measures},
            "case": self.world.terms.name,
            "rules": self.world.rulebook.name,
            "class_order": list(self.world.rulebook.class_order),
            "bookings": len(parties) - len(later_trips) + len(set(map(booking_of, later_trips)) - parties.keys()),
            "trips": len(self.world.parties),
            "displaced": displaced,
            "displaced_by": dict(sorted(causes.items())),
            "seated": displaced - score["unseated"],
            "overnight": sum(passengers for passengers, _ in overnight),
            "unhoused": sum(passengers for passengers, is_unhoused in overnight if is_unhoused),
            "rooms": self.rooms_by_night.total(),
            "hotel_cost": sum(rooms.cost for each in self.rooms.values() for rooms in each) / 100,
            "extras_flown": len(self.extras),
            "proven_optimal": {measure: gaps.get(measure) == 0 for measure in measures},
            "gaps": {measure: gaps.get(measure) for measure in measures},
        }

    def gaps(self) -> dict[str, int | None]:
        """From the sweep that made this plan, if one did."""
        rulings = self.state.record.rulings
        is_swept = rulings and rulings[-1][1].dispute is None and self.is_settled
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
