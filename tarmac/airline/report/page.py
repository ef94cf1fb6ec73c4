"""The report, and its first half: the outcome, and what to act on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from scenarios.airline.domain.clock import duration, evening_of, wall_time
from scenarios.airline.domain.wording import CAUSES, trips_of_bookings
from scenarios.airline.results.exceptions import ACTIONS, KINDS, NOBODY
from scenarios.airline.results.plan import Plan
from scenarios.airline.results.seating import Placement
from society.log.chain import Entry
from tarmac.airline.answers import Answers
from tarmac.airline.report.proceedings import Proceedings
from tarmac.airline.report.search import search_index
from tarmac.outputs.page import render_page

EXCEPTIONS_LISTED = 100
NOTES_LISTED = 3
TONES = dict.fromkeys(("approval", "oversold", "unseated", "late", "minor overnight"), "bad")  # Others warn.


def report_html(answers: Answers, entries: list[Entry], summary: Mapping[str, Any]) -> bytes:
    plan, proceedings = answers.plan, Proceedings(answers, entries)
    counts: Counter[str] = Counter()
    for concern in answers.concerns:
        counts[concern.kind] += len(concern.parties)
    return render_page(
        Path(__file__).parent / "report.html",
        summary=summary,
        now=_now(plan),
        is_settled=plan.is_settled,
        waiting=answers.waiting,
        whose=trips_of_bookings(summary["trips"], summary["bookings"]),
        is_proven=plan.is_proven,
        budget=None if plan.world.terms.hotel_budget is None else plan.world.terms.hotel_budget / 100,
        kinds=[(kind, counts[kind], TONES.get(kind, "warn")) for kind in KINDS if counts[kind]],
        exceptions=list(islice(_exceptions(answers), EXCEPTIONS_LISTED)),
        classes=list(_classes(plan)),
        causes=list(_causes(plan)),
        flights=list(_flights(plan)),
        transfers=list(_transfers(plan)),
        hotels=list(_hotels(plan)),
        timeline=list(proceedings.timeline()),
        rulings=list(proceedings.rulings()),
        desks=list(proceedings.credibility()),
        index=search_index(answers),
    )


def _now(plan: Plan) -> str:
    """On the clock of the airport where the most passengers stand."""
    standing: Counter[str] = Counter()
    for placement in plan.placements:
        standing[placement.party.trip.start] += placement.passengers
    if not standing:
        return f"{wall_time(plan.world.terms.now, 0)} UTC"
    airport = max(standing, key=standing.__getitem__)
    return f"{wall_time(plan.world.terms.now, plan.offset_at(airport, plan.world.terms.now))} {airport} time"


def _exceptions(answers: Answers) -> Iterator[dict[str, object]]:
    for concern in answers.concerns:
        for party in concern.parties:
            booking, number = ("", 1) if party == NOBODY else answers.roster.trip_of(party)
            yield {
                "booking": booking,
                "trip": number,
                "notes": [note for note in answers.roster.notes_on(booking) if note.strip()][:NOTES_LISTED],
                "class": concern.category,
                "passengers": concern.passengers,
                "airport": concern.airport,
                "kind": concern.kind,
                "tone": TONES.get(concern.kind, "warn"),
                "reason": concern.reason,
                "source": concern.source,
                "action": ACTIONS[concern.kind],
            }


def _classes(plan: Plan) -> Iterator[dict[str, object]]:
    by_class: dict[str, list[Placement]] = defaultdict(list)
    for placement in plan.placements:
        by_class[placement.party.trip.category].append(placement)
    for category in (*plan.world.rulebook.class_order, "general"):
        if placements := by_class[category]:
            flying = [each for each in placements if each.way.is_seated]
            displaced, seated = (sum(each.passengers for each in some) for some in (placements, flying))
            minutes = sum(each.passengers * (each.way.delay or 0) for each in flying)
            yield {
                "name": category,
                "displaced": displaced,
                "seated": seated,
                "late": sum(each.passengers for each in flying if each.has_failed),
                "delay": duration(round(minutes / seated)) if seated else "",
            }


def _causes(plan: Plan) -> Iterator[dict[str, object]]:
    by_cause: dict[str, list[Placement]] = defaultdict(list)
    for placement in plan.placements:
        by_cause[placement.original.party.cause].append(placement)
    for cause in CAUSES:
        if placements := by_cause[cause]:
            yield {
                "name": cause,
                "trips": sum(len(each.parties) for each in placements),
                "displaced": sum(each.passengers for each in placements),
                "kept": sum(each.passengers for each in placements if each.way.is_on_own_flights),
                "unseated": sum(each.passengers for each in placements if not each.way.is_seated),
            }


def _transfers(plan: Plan) -> Iterator[dict[str, object]]:
    riding: Counter[tuple[str, str]] = Counter()
    for placement in plan.placements:
        for transfer in placement.way.transfers if placement.is_moved else ():
            riding[transfer] += placement.passengers
    for (origin, destination), passengers in riding.most_common():
        minutes = plan.world.rules.ground_from(origin)[destination]
        yield {"route": f"{origin} to {destination}", "takes": duration(minutes), "passengers": passengers}


def _flights(plan: Plan) -> Iterator[dict[str, object]]:
    """Every extra, then each flight that the plan puts anyone on."""
    taken: Counter[str] = Counter()
    protected: Counter[str] = Counter()
    kept: Counter[str] = Counter()  # By late parties, for whom these seats were never free.
    for placement in plan.placements:
        for leg in placement.way.itinerary.legs if placement.way.is_on_own_flights else ():
            kept[leg.id] += placement.passengers
        for leg in placement.way.itinerary.legs if placement.is_moved else ():
            taken[leg.id] += placement.passengers
            protected[leg.id] += placement.passengers * (placement.party.trip.category != "general")
    staffed, world = {staffing.flight: staffing for staffing in plan.extras}, plan.world
    shown = [flight for flight in world.flights.values() if flight.id in taken or flight.id in world.extras]
    for flight in sorted(shown, key=lambda flight: (flight.id not in world.extras, flight.departs)):
        staffing = staffed.get(flight.id)
        yield {
            "id": flight.id,
            "route": f"{flight.origin} to {flight.destination}",
            "departs": wall_time(flight.departs, flight.origin_offset),
            "seats": sum(max(0, seats) for seats in flight.free) - kept[flight.id],
            "taken": taken[flight.id],
            "protected": protected[flight.id],
            "is_extra": flight.id in world.extras,
            "staffing": f"crew {staffing.crew}, gate {staffing.gate}" if staffing else "",
            "why_not": plan.why_grounded(flight)[1] if flight.id in world.extras and not staffing else "",
        }


def _hotels(plan: Plan) -> Iterator[dict[str, object]]:
    """Night by night, then the hotels that nobody is sent to."""
    taken, costs = plan.rooms_by_night, Counter[tuple[str, str]]()
    for rooms in (rooms for stays in plan.rooms.values() for rooms in stays):
        costs[rooms.hotel, rooms.night] += rooms.cost
    used = {name for name, _ in taken}
    unused = [(name, "") for name in plan.world.hotels if name not in used]
    for name, night in [*sorted(taken, key=lambda each: each[::-1]), *unused]:
        hotel, count = plan.world.hotels.get(name), taken[name, night]  # A later snapshot may not list it.
        yield {
            "id": name,
            "night": evening_of(night) if night else "none",
            "airport": hotel.airport if hotel else "",
            "rooms": max(count, hotel.rooms if hotel else 0),
            "taken": count,
            "rate": (hotel.rate if hotel else costs[name, night] / count) / 100,
            "cost": costs[name, night] / 100,
        }
