"""`tarmac explain`: the outcome of a booking's trip, in words that can be said to the passenger."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from scenarios.airline.domain.booked_trips import divide
from scenarios.airline.domain.case import Booking, Case, Seat
from scenarios.airline.domain.displacement import Assessor, displace
from scenarios.airline.domain.parties import trip_number
from scenarios.airline.domain.wording import count, listed, stages_of, trip_name
from scenarios.airline.results.exceptions import ACTIONS
from scenarios.airline.results.explanation.edits import BookingEdits
from scenarios.airline.results.explanation.prospects import Obstacle, Prospect, Prospects
from scenarios.airline.results.explanation.remedies import (
    Deadline,
    LongerWait,
    MoreSeats,
    NoOversale,
    Remedies,
    Remedy,
    Split,
)
from scenarios.airline.rulebooks.rulebook import STRANDED
from society.errors import BadInput
from tarmac.airline.answers import WAITING, Answers, Line
from tarmac.airline.history import Happening, histories

WITH_ROOM_LISTED, FULL_LISTED, FORBIDDEN_LISTED = 4, 2, 2
WIDTH = 100
OUT_OF_THE_PLAN = {
    "refunded": "It is refunded, and holds no seat or room.",
    "handled": "It is handled elsewhere, and holds no seat or room.",
    "split": "Each part has an outcome of its own. Ask about them, with /1, /2 and so on after the reference.",
    "dropped": "A snapshot no longer listed it, so it holds no seat or room.",
    "not displaced": "It keeps its flights: none that it has yet to take is cancelled, missed or long delayed.",
}


class Explanation(Struct):
    booking: str
    status: str
    outcome: list[Line] = []
    better: list[dict[str, Any]] = []
    unlisted: int = 0  # More journeys that are better.
    remedies: list[dict[str, Any]] = []
    note: str = ""
    trip: int | None = None  # None for a whole booking that is not displaced.
    history: list[Happening] = []


def explain_booking(answers: Answers, pseudonym: str, trip: int | None, case: Case | None = None) -> list[Explanation]:
    """One for each trip that the log has ever named, or for the one that is asked about."""
    told = []
    for party, history in histories(answers.plan, answers.roster, pseudonym).items():
        reference, number = answers.roster.trip_of(party)
        if trip not in (None, number):
            continue
        if party in answers.plan.world.parties:
            explained = Explainer(answers, party, case).explain()
        else:
            status = history[-1].status if history else WAITING
            explained = Explanation(reference, status, note=OUT_OF_THE_PLAN.get(status, ""), trip=number)
        told.append(replace(explained, history=history))
    return told


def undisturbed(reference: str, number: int | None, case: Case) -> Explanation:
    """For a booking of the case, or one trip of it, that the log does not have."""
    booking, assessor = _booking_in(case, reference), Assessor(case)
    assert booking
    trips = len(divide(assessor.legs(booking), booking.trip_starts, assessor.rules))
    if number and number > trips:
        raise BadInput(f"{reference} has {count(trips, 'trip')}. Give --trip a number from plan.csv, or leave it out.")
    # Who gives way on an oversold flight depends on all who are aboard.
    if any(key[0] == reference and number in (None, key[1]) for key in displace(case).parties):
        name = trip_name(reference, number or 1)
        raise BadInput(f"{name} is displaced in this case, but not in the log, which is older. Run the case again.")
    return never_displaced(reference, number)


def never_displaced(reference: str, number: int | None) -> Explanation:
    return Explanation(reference, "not displaced", note=OUT_OF_THE_PLAN["not displaced"], trip=number)


def _booking_in(case: Case, reference: str) -> Booking | None:
    return next((booking for booking in case.bookings if booking.id == reference), None)


class Explainer:
    def __init__(self, answers: Answers, party: str, case: Case | None = None) -> None:
        """`case` has the party's booking, and lets changes to that booking be weighed."""
        self._answers, self._party = answers, party
        self._plan, self._world, self._name_of = answers.plan, answers.plan.world, answers.roster.name_of
        self._placement = self._plan.placement(party)
        self._reference, self._number = answers.roster.trip_of(party)
        booking = case and _booking_in(case, self._reference)
        self._edits = BookingEdits(case, booking, self._number) if case and booking else None

    def explain(self) -> Explanation:
        todo = [("To do", f"{each.reason} {ACTIONS[each.kind]}") for each in self._answers.concerns_of(self._party)]
        told = self._reference, self._answers.status(self._placement), [*self._answers.outcome(self._placement), *todo]
        if self._party not in self._world.trips:
            note = "Its journey is fixed, and no longer the plan's to change."
            return Explanation(*told, note=note, trip=self._number)
        prospects = Prospects(self._plan, self._party)
        allowed = [each for each in prospects.better if not each.breach]
        # Flights that were always full must not crowd out those whose seats went to others.
        with_room = list(filter(prospects.had_room, allowed))[:WITH_ROOM_LISTED]
        chosen = with_room + [each for each in allowed if not prospects.had_room(each)][:FULL_LISTED]
        shown = (
            sorted(chosen, key=lambda each: each.score)
            + [each for each in prospects.better if each.breach][:FORBIDDEN_LISTED]
        )
        doubt = self._why_no_remedy(prospects)
        remedies = [] if doubt else list(Remedies(prospects, self._edits))
        return Explanation(
            *told,
            better=[self._prospect(each, prospects.obstacle(each)) for each in shown],
            unlisted=len(prospects.better) - len(shown),
            remedies=[msgspec.to_builtins(each) | {"text": self._remedy(each)} for each in remedies],
            note=doubt or ("" if remedies else "No one change to the case is sure to help."),
            trip=self._number,
        )

    def _why_no_remedy(self, prospects: Prospects) -> str:
        holdings, run = self._plan.holdings, self._plan.opening.run
        is_seated = self._placement.way.is_seated
        if not prospects.better:
            if is_seated:
                return "No journey in the case is better than the one that it has."
            return "No flight in the case, full or not, can take it there. Add flights to flights.csv."
        if prospects.unseated_trip:
            return f"Nothing helps this trip until trip {trip_number(prospects.unseated_trip)} has a seat."
        if self._party in holdings.pinned or (self._placement.is_moved and self._plan.state.record.amendments):
            trip = f" --trip {self._number}" * (self._number > 1 or self._party in self._world.later_trips)
            override = f"tarmac override {run} {self._reference} FLIGHT{trip} --reason TEXT"
            return f"Its journey is a promise that more seats do not undo. While the run is open: {override}"
        if not self._plan.is_proven:
            return "The plan is not proven to be the best, so no change is sure to help."
        return ""

    def _prospect(self, prospect: Prospect, obstacle: Obstacle) -> dict[str, Any]:
        reasons = [obstacle.fact, *(self._holders(*each) for each in obstacle.holders.items()), self._weighed(obstacle)]
        passage = self._world.rulebook.passages[obstacle.rule] if obstacle.rule else None
        return {
            "journey": stages_of(prospect.journey, prospect.route, self._placement.party.trip.destination),
            "schedule": self._plan.schedule(self._placement.party.trip, prospect.route),
            "holders": list(dict.fromkeys(self._name_of(p) for aboard in obstacle.holders.values() for p in aboard)),
            "why_not": " ".join(filter(None, reasons)),
            "rule": obstacle.rule,
            "source": passage and passage.source,
            "passage": passage and passage.text,
        }

    def _holders(self, seat: Seat, parties: list[str]) -> str:
        by_class: dict[str, list[str]] = defaultdict(list)
        for party in sorted(parties, key=self._world.precedence):
            by_class[self._world.trips[party].category].append(party)
        groups = []
        for category, members in by_class.items():
            passengers = sum(self._world.trips[party].passengers for party in members)
            groups.append(f"{listed([self._name_of(party) for party in members], 4)} ({passengers:,} {category})")
        return f"The seats in {seat[1]} on {seat[0]} went to {'; '.join(groups)}."

    def _weighed(self, obstacle: Obstacle) -> str:
        if obstacle.rule is None:
            return "Nothing in the rules is against it: the plan could be improved here."
        if not obstacle.bumped:
            return ""
        if not obstacle.loss:
            effect = "make the plan neither better nor worse"
        elif obstacle.rule == "inconvenience":
            effect = f"add {count(obstacle.loss, 'minute')} of weighted inconvenience in all"
        elif obstacle.rule == "moved":
            effect = f"move {count(obstacle.loss, 'more passenger')} off a promised journey"
        elif obstacle.rule == "unseated":
            effect = f"leave {count(obstacle.loss, 'more passenger')} unseated"
        elif obstacle.rule == STRANDED:
            effect = f"strand {count(obstacle.loss, 'more vulnerable passenger')}"
        else:
            effect = f"fail {count(obstacle.loss, 'more passenger')} of class {obstacle.rule.removesuffix('_failed')}"
        return f"Seating it in place of {listed([self._name_of(party) for party in obstacle.bumped])} would {effect}."

    def _remedy(self, remedy: Remedy) -> str:
        trip = self._placement.party.trip
        match remedy:
            case LongerWait(hours, flights):
                way = f"There is room on {listed(flights)}" if flights else "It can then go by ground"
                return f"Accepting {hours} h of delay (its max_delay_hours). {way}."
            case NoOversale(seats):
                return f"{listed(_added(seats))}. Nobody then gives way there, and it keeps its booking. Fewer may do."
            case Split(passengers, flights):
                parts = f"{passengers} and {trip.passengers - passengers}"
                return (
                    f"Splitting into bookings of {parts}, so that part of it flies. There is room on {listed(flights)}."
                )
            case Deadline(deadline):
                time = self._plan.time_at(trip.destination, deadline)
                return f"A deadline of {time} in its booking, as for an onward flight. The plan would then meet it."
        assert isinstance(remedy, MoreSeats)
        needs = [f"{extra} given a crew and a gate, and listed as scheduled" for extra in remedy.scheduled]
        needs += _added(remedy.seats)
        ample = " That is room for all who could compete with it, so fewer may do."
        return f"{listed(needs) or 'Running the case again'}.{ample * bool(remedy.seats and remedy.is_for_everyone)}"


def _added(seats: Iterable[tuple[str, str, int]]) -> list[str]:
    return [f"{count(number, 'more free seat')} in {cabin} on {flight}" for flight, cabin, number in seats]


def in_words(told: Explanation, *, names_the_trip: bool = False) -> Iterator[str]:
    trip = f", trip {told.trip}" if told.trip and (names_the_trip or told.trip > 1) else ""
    yield f"{told.booking}{trip}: {told.status}"
    for label, text in told.outcome:
        yield _wrapped(f"  {label:<12}", text)
    if any(each.amendment for each in told.history):
        yield "\nHistory, by amendment"
        yield from (
            _wrapped(f"  {each.amendment:>3}. ", f"{each.text} [entry {each.log_entry}]") for each in told.history
        )
    if told.better:
        yield "\nBetter journeys, and why it is not on them"
    quoted = set()
    for number, each in enumerate(told.better, 1):
        yield _wrapped(f"  {number}. ", f"{each['journey']}, {each['schedule']}")
        yield _wrapped(" " * 5, each["why_not"])
        if rule := each["rule"]:
            yield _wrapped(
                " " * 5, f"Rule {rule} ({each['source']})" + ("." if rule in quoted else f": {each['passage']}")
            )
            quoted.add(rule)
    if told.unlisted:
        yield f"  And {told.unlisted:,} more."
    if told.remedies:
        yield "\nAny one of these would have given it " + (
            "a seat" if told.status == "unseated" else "a better journey"
        )
        yield from (_wrapped("  - ", remedy["text"]) for remedy in told.remedies)
    if told.note:
        yield f"\n{told.note}"


def _wrapped(lead: str, text: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False)
