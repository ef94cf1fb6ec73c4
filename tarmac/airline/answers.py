"""What a desk tells each party. plan.csv, the report and `tarmac explain` all say it from here."""

from collections.abc import Iterator
from functools import cached_property

from scenarios.airline.domain.clock import duration, evening_of, wall_time
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.rules import Route
from scenarios.airline.domain.wording import CAUSES, count, schedule_of, trouble_with
from scenarios.airline.results.entitlements import eu261, us
from scenarios.airline.results.entitlements.rebooked import Entitlements, rebooked
from scenarios.airline.results.exceptions import Concern, concerns
from scenarios.airline.results.plan import Placement, Plan
from society.negotiation.record import Cause
from tarmac.airline.roster import Roster

Line = tuple[str, str]  # A label and its text.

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
        self.plan, self.roster = plan, roster
        self._is_eu = plan.world.rulebook.entitlements == "eu261"
        self.entitlement_columns: tuple[str, ...] = eu261.COLUMNS if self._is_eu else us.COLUMNS
        self._entitlements: dict[object, Entitlements] = {}
        self._entitlements_of: dict[Placement, Entitlements] = {}
        self._travels: dict[object, list[Line]] = {}
        self._citations: dict[int, str] = {}

    @cached_property
    def trips(self) -> list[tuple[str, int, Placement]]:
        """Each displaced trip's reference, number and placement, in that order."""
        trip_of = self.roster.trip_of
        return sorted([(*trip_of(party), each) for each in self.plan.placements for party in each.parties])

    @cached_property
    def concerns(self) -> list[Concern]:
        return concerns(self.plan, self.roster.name_of)

    def concerns_of(self, party: str) -> list[Concern]:
        return concerns(self.plan, self.roster.name_of, party)

    def outcome(self, placement: Placement) -> list[Line]:
        """Labelled lines, to read out to the party."""
        party, trip = placement.party, placement.party.trip
        deadline = f", deadline {self.time_at(trip.destination, trip.deadline)}" if trip.deadline else ""
        lines = [
            ("Party", f"{count(trip.passengers, 'passenger')}, class {trip.category}, cabin {trip.cabin}{deadline}"),
            ("Cause", "It volunteered to leave an oversold cabin" if party.is_volunteer else CAUSES[party.cause]),
        ]
        key = _journey_key(placement), trip.due, trip.start, placement.minutes_early, placement.is_on_own_flights
        if key not in self._travels:
            self._travels[key] = list(self._travel(placement))
        lines += self._travels[key]
        for rooms in placement.rooms:
            lines.append(("Hotel", f"{rooms.hotel}, {count(rooms.rooms, 'room')}, night of {evening_of(rooms.night)}"))
        return [*lines, ("Owed", self.entitlements(placement).grounds), ("Decided by", self.decision(placement.cause))]

    def _travel(self, placement: Placement) -> Iterator[Line]:
        trip, route, booked = placement.party.trip, placement.itinerary.route, self.plan.booked(placement)
        flights = ", ".join([f"{flight.id}{trouble_with(flight)}" for flight in booked])
        yield "Was on", f"{flights}, due {wall_time(trip.due, booked[-1].destination_offset)}"
        if placement.party.flown:
            yield "Has flown", ", ".join(flight for flight, _ in placement.party.flown)
        if route is None:
            yield "Now on", f"No flight. It waits at {trip.start}, bound for {trip.destination}"
            return
        if route.ground_before:
            yield self._transfer(trip.start, route.legs[0].origin, route.starts, route.ground_before)
        label = "Stays on" if placement.is_on_own_flights else "Now on"
        for leg, cabin in zip(route.legs, placement.itinerary.cabins, strict=True):
            yield label, f"{leg.id} in {cabin}, {schedule_of([leg])}"
        if route.ground_after:
            yield self._transfer(*placement.transfers[-1], route.arrives - route.ground_after, route.ground_after)
        if placement.minutes_early:
            yield "Leaves", f"{duration(placement.minutes_early)} early"
        yield "Arrives", f"{duration(placement.delay)} late" if placement.delay else "On time"

    def _transfer(self, origin: str, destination: str, starts: int, minutes: int) -> Line:
        return "By ground", self._from_to(origin, starts, destination, starts + minutes)

    def schedule(self, trip: Trip, route: Route) -> str:
        """Of the whole journey, with its ground transfers."""
        return self._from_to(trip.start, route.starts, trip.destination, route.arrives)

    def _from_to(self, origin: str, starts: int, destination: str, arrives: int) -> str:
        return f"{origin} {self.time_at(origin, starts)} to {destination} {self.time_at(destination, arrives)}"

    def time_at(self, airport: str, minute: int) -> str:
        return wall_time(minute, self.plan.offset_at(airport, minute))

    def entitlements(self, placement: Placement) -> Entitlements:
        if (found := self._entitlements_of.get(placement)) is not None:
            return found
        (first, seen), party = placement.original, placement.party
        bought = first.cabins or first.trip.cabin, first.kept, seen
        causes = first.cause, party.cause, first.is_volunteer, party.is_volunteer, party.came_by_ground
        needs = party.trip.is_assisted, party.trip.is_minor, bool(placement.nights or placement.rooms)
        key = _journey_key(placement), bought, causes, needs
        if (found := self._entitlements.get(key)) is None:
            change = rebooked(placement, self.plan)
            found = eu261.entitlements(change, self.plan.world.terms) if self._is_eu else us.entitlements(change)
        self._entitlements[key] = self._entitlements_of[placement] = found
        return found

    def citation(self, cause: Cause | None) -> str:
        if cause is None:
            return ""
        if cause.seq not in self._citations:
            self._citations[cause.seq] = "; ".join(map(self.rule, self.plan.citations(cause)))
        return self._citations[cause.seq]

    def rule(self, name: str) -> str:
        return f"{name} ({self.plan.world.rulebook.passages[name].source})"

    def decision(self, cause: Cause | None) -> str:
        if cause is None:
            return "no claim or ruling"
        # A sweep's citation is about the plan as a whole, and would mislead if read out to one party.
        citation = self.citation(cause) if cause.how == "ruling" else ""
        return f"{DECIDED_BY[cause.how]}, at log entry {cause.seq}" + (f", citing {citation}" if citation else "")


def _journey_key(placement: Placement) -> tuple[object, ...]:
    """Equal for parties that booked alike and now travel alike."""
    journey, route = placement.itinerary
    return placement.original.party.booked, placement.party.flown, journey, route and (route.starts, route.arrives)
