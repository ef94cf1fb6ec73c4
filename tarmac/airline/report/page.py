"""The report, and its first half: the outcome, and what to act on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from scenarios.airline.domain.clock import duration, evening_of, wall_time
from scenarios.airline.domain.wording import CAUSES, trips_of_bookings
from scenarios.airline.results.exceptions import ACTIONS, KINDS
from scenarios.airline.results.plan import Plan
from scenarios.airline.results.seating import Tallies, Tally
from society.log.chain import Entry
from tarmac.airline.answers import Answers
from tarmac.airline.report.proceedings import Proceedings
from tarmac.airline.report.search import search_index
from tarmac.airline.roster import Roster
from tarmac.airline.sheet import Sheet
from tarmac.airline.tables import Tables
from tarmac.outputs.page import render_page

EXCEPTIONS_LISTED = 100
NOTES_LISTED = 3
TONES = dict.fromkeys(("approval", "oversold", "unseated", "late", "minor overnight"), "bad")  # Others warn.


def report_html(
    answers: Answers, sheet: Sheet, tables: Tables, entries: Sequence[Entry], summary: Mapping[str, Any]
) -> bytes:
    plan, proceedings = answers.plan, Proceedings(answers, entries)
    counts, tallies = Counter[str](), sheet.tallies()
    for place, number in Counter(map(itemgetter(1), tables.exceptions)).items():
        counts[tables.matters[place].kind] += number
    return render_page(
        Path(__file__).parent / "report.html",
        summary=summary,
        now=_now(plan, tallies),
        is_settled=plan.is_settled,
        waiting=answers.waiting,
        whose=trips_of_bookings(summary["trips"], summary["bookings"]),
        is_proven=plan.is_proven,
        budget=None if plan.world.terms.hotel_budget is None else plan.world.terms.hotel_budget / 100,
        kinds=[(kind, counts[kind], TONES.get(kind, "warn")) for kind in KINDS if counts[kind]],
        exceptions=list(_exceptions(tables, answers.roster)),
        classes=list(_classes(plan, tallies)),
        causes=list(_causes(tallies)),
        flights=list(_flights(plan, tallies)),
        transfers=list(_transfers(plan, tallies)),
        hotels=list(_hotels(plan)),
        timeline=list(proceedings.timeline()),
        rulings=list(proceedings.rulings()),
        desks=list(proceedings.credibility()),
        index=search_index(sheet, answers.roster),
    )


def _now(plan: Plan, tallies: Tallies) -> str:
    """On the clock of the airport where the most passengers stand."""
    standing: Counter[str] = Counter()
    for number, each in tallies:
        standing[each.start] += number * each.passengers
    if not standing:
        return f"{wall_time(plan.world.terms.now, 0)} UTC"
    airport = max(sorted(standing), key=standing.__getitem__)
    return f"{wall_time(plan.world.terms.now, plan.offset_at(airport, plan.world.terms.now))} {airport} time"


def _exceptions(tables: Tables, roster: Roster) -> Iterator[dict[str, object]]:
    for row, place in tables.exceptions[:EXCEPTIONS_LISTED]:
        (booking, number), matter = tables.trip_in(row), tables.matters[place]
        yield asdict(matter) | {
            "booking": booking,
            "trip": number,
            "notes": [note for note in roster.notes_on(booking) if note.strip()][:NOTES_LISTED],
            "class": matter.category,
            "tone": TONES.get(matter.kind, "warn"),
            "action": ACTIONS[matter.kind],
        }


def _classes(plan: Plan, tallies: Tallies) -> Iterator[dict[str, object]]:
    by_class: dict[str, list[tuple[int, Tally]]] = defaultdict(list)
    for number, each in tallies:
        by_class[each.category].append((number * each.passengers, each))
    for category in (*plan.world.rulebook.class_order, "general"):
        if members := by_class[category]:
            flying = [(passengers, each) for passengers, each in members if each.delay is not None]
            displaced, seated = (sum(map(itemgetter(0), some)) for some in (members, flying))
            minutes = sum(passengers * (each.delay or 0) for passengers, each in flying)
            yield {
                "name": category,
                "displaced": displaced,
                "seated": seated,
                "late": sum(passengers for passengers, each in flying if each.has_failed),
                "delay": duration(round(minutes / seated)) if seated else "",
            }


def _causes(tallies: Tallies) -> Iterator[dict[str, object]]:
    for cause in CAUSES:
        if members := [pair for pair in tallies if pair[1].cause == cause]:
            yield {
                "name": cause,
                "trips": sum(map(itemgetter(0), members)),
                "displaced": sum([number * each.passengers for number, each in members]),
                "kept": sum([number * each.passengers for number, each in members if each.is_on_own_flights]),
                "unseated": sum([number * each.passengers for number, each in members if each.delay is None]),
            }


def _transfers(plan: Plan, tallies: Tallies) -> Iterator[dict[str, object]]:
    riding: Counter[tuple[str, str]] = Counter()
    for number, each in tallies:
        for transfer in each.transfers if each.is_moved else ():
            riding[transfer] += number * each.passengers
    for (origin, destination), passengers in sorted(riding.items(), key=lambda item: (-item[1], item[0])):
        minutes = plan.world.rules.ground_from(origin)[destination]
        yield {"route": f"{origin} to {destination}", "takes": duration(minutes), "passengers": passengers}


def _flights(plan: Plan, tallies: Tallies) -> Iterator[dict[str, object]]:
    """Every extra, then each flight that the plan puts anyone on."""
    taken: Counter[str] = Counter()
    protected: Counter[str] = Counter()
    kept: Counter[str] = Counter()  # By late parties, for whom these seats were never free.
    for number, each in tallies:
        for leg in each.flights if each.is_on_own_flights or each.is_moved else ():
            (taken if each.is_moved else kept)[leg] += number * each.passengers
            if each.is_moved and each.category != "general":
                protected[leg] += number * each.passengers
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
