"""What a desk tells each party. plan.csv, the report and `tarmac explain` all say it from here."""

from collections.abc import Iterable, Iterator, Sequence
from operator import is_

from scenarios.airline.domain.clock import duration, evening_of, wall_time
from scenarios.airline.domain.wording import CAUSES, count, schedule_of, trouble_with
from scenarios.airline.results.entitlements.owed import Owed
from scenarios.airline.results.exceptions import Concern, concerns_of, urgency
from scenarios.airline.results.plan import Plan
from scenarios.airline.results.seating import Placement, Rooms, Way
from scenarios.airline.results.splits import Splits
from society.negotiation.record import Cause
from tarmac.airline.roster import OwnColumns, Roster
from tarmac.outputs.choices import offer_in_words

Line = tuple[str, str]  # A label and its text.

WAITING = "waiting for approval"
DECIDED_BY = {
    "uncontested": "a claim that nobody contested",
    "yielded": "a contest in which a desk gave way",
    "stake": "the higher stake, between equal claims",
    "ruling": "a ruling",
    "sweep": "the closing sweep",
    "verdict": "a person's verdict",
    "update": "an update",
    "override": "a person's override",
    "upgrade": "the run's move to this release's rules",
}


class Answers:
    def __init__(self, plan: Plan, roster: Roster) -> None:
        self.plan, self.roster, self.waiting = plan, roster, roster.waiting
        self.entitlements = Owed(plan)
        self.own = OwnColumns(roster)
        self._groups: list[Sequence[str]] = []
        self._order: list[tuple[str, int, int]] = []
        self._travels: dict[Way, list[Line]] = {}
        self._decisions: dict[tuple[str, int], tuple[str, str]] = {}

    def in_order(self, groups: list[Sequence[str]]) -> list[tuple[str, int, int]]:
        """As `Roster.in_order` gives them. The first plan's tables all ask about the same groups."""
        if len(groups) != len(self._groups) or not all(map(is_, groups, self._groups)):
            self._groups, self._order = groups, self.roster.in_order(groups)
        return self._order

    def approvals(self) -> Iterator[Concern]:
        parties = {self.roster.trip_of(party): party for party in self.plan.world.parties} if self.waiting else {}
        for ruling in self.waiting:
            for side in ruling.sides:
                placement = self.plan.placement(party := parties[side.booking, side.trip])
                yes, no = map(offer_in_words, (side.if_approved, side.if_rejected))
                reason = f"Ruling {ruling.id} waits for approval. If approved: {yes}. If rejected: {no}."
                start, source = placement.party.trip.start, "; ".join(ruling.sources)
                yield Concern([party], placement, "approval", start, side.passengers, reason, source)

    def remarks(self, placements: Iterable[Placement]) -> Iterable[Concern]:
        return self.roster.proposals.concerns(placements) if self.roster.proposals else ()

    def concerns_of(self, party: str) -> list[Concern]:
        """Most urgent first."""
        plan = self.plan
        referrals = plan.world.referrals(plan.holdings, [party])
        found = concerns_of(plan.placements_of([party]), plan, self.roster.name_of, referrals, Splits(plan))
        found += self.remarks(plan.placements_of([party]))
        return sorted(found, key=lambda concern: urgency(concern, plan.world.rulebook))

    def status(self, placement: Placement) -> str:
        return placement.status if self.plan.is_settled or placement.party.status != "open" else WAITING

    def outcome(self, placement: Placement) -> list[Line]:
        """Labelled lines, to read out to the party."""
        return [*self.introduction(placement), *self.travel(placement), *self.settlement(placement)]

    def introduction(self, placement: Placement) -> tuple[Line, Line]:
        party, trip = placement.party, placement.party.trip
        deadline = f", deadline {self.plan.time_at(trip.destination, trip.deadline)}" if trip.deadline else ""
        return (
            ("Party", f"{count(trip.passengers, 'passenger')}, class {trip.category}, cabin {trip.cabin}{deadline}"),
            ("Cause", "It volunteered to leave an oversold cabin" if party.is_volunteer else CAUSES[party.cause]),
        )

    def settlement(self, placement: Placement) -> tuple[Line, ...]:
        lines = ("Owed", self.entitlements.of(placement).grounds), ("Decided by", self.decision(placement.cause)[1])
        return (*(("Hotel", stay_in_words(each)) for each in placement.rooms), *lines) if placement.rooms else lines

    def travel(self, placement: Placement) -> list[Line]:
        if (lines := self._travels.get(placement.way)) is None:
            lines = self._travels[placement.way] = list(self._travel(placement))
        return lines

    def _travel(self, placement: Placement) -> Iterator[Line]:
        trip, route, booked = placement.party.trip, placement.way.itinerary.route, self.plan.booked(placement)
        flights = ", ".join([f"{flight.id}{trouble_with(flight)}" for flight in booked])
        yield "Was on", f"{flights}, due {wall_time(trip.due, booked[-1].destination_offset)}"
        if placement.party.flown:
            yield "Has flown", ", ".join(flight for flight, _ in placement.party.flown)
        if route is None:
            yield "Now on", f"No flight. It waits at {trip.start}, bound for {trip.destination}"
            return
        if route.ground_before:
            yield self._transfer(trip.start, route.legs[0].origin, route.starts, route.ground_before)
        label = "Stays on" if placement.way.is_on_own_flights else "Now on"
        for leg, cabin in zip(route.legs, placement.way.itinerary.cabins, strict=True):
            yield label, f"{leg.id} in {cabin}, {schedule_of([leg])}"
        if route.ground_after:
            yield self._transfer(*placement.way.transfers[-1], route.arrives - route.ground_after, route.ground_after)
        if placement.way.minutes_early:
            yield "Leaves", f"{duration(placement.way.minutes_early)} early"
        yield "Arrives", f"{duration(placement.way.delay)} late" if placement.way.delay else "On time"

    def _transfer(self, origin: str, destination: str, starts: int, minutes: int) -> Line:
        return "By ground", self.plan.from_to(origin, starts, destination, starts + minutes)

    def decision(self, cause: Cause | None) -> tuple[str, str]:
        """The passages that it cites, and the whole in words."""
        if cause is None:
            return "", "no claim or ruling"
        if (found := self._decisions.get(key := (cause.how, cause.seq))) is None:
            passages = self.plan.world.rulebook.passages
            citation = "; ".join(f"{name} ({passages[name].source})" for name in self.plan.citations(cause))
            # A sweep's citation is about the plan as a whole, and would mislead if read out to one party.
            citing = f", citing {citation}" if citation and cause.how == "ruling" else ""
            found = self._decisions[key] = citation, f"{DECIDED_BY[cause.how]}, at log entry {cause.seq}{citing}"
        return found


def stay_in_words(rooms: Rooms) -> str:
    return f"{rooms.hotel}, {count(rooms.rooms, 'room')}, night of {evening_of(rooms.night)}"
