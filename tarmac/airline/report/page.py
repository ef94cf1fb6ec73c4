"""The report. Its long lists are drawn in the browser, from `board`, and the rest here."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from scenarios.airline.domain.clock import duration, evening_of, wall_time
from scenarios.airline.domain.wording import CAUSES, trips_of_bookings
from scenarios.airline.results.plan import Plan
from scenarios.airline.results.seating import Tallies
from society.log.chain import Entry
from tarmac.airline.answers import Answers
from tarmac.airline.report.board import board_json
from tarmac.airline.report.flights import flight_table
from tarmac.airline.report.proceedings import Proceedings
from tarmac.airline.report.sides import sides_of_rulings
from tarmac.airline.sheet import Sheet
from tarmac.airline.tables import Tables
from tarmac.outputs.page import render_page

TEMPLATES = Path(__file__).parent / "templates"
LISTED_WITHOUT_SCRIPTS = 25


def report_html(
    answers: Answers,
    sheet: Sheet,
    tables: Tables,
    entries: Sequence[Entry],
    summary: Mapping[str, Any],
    changes_csv: bytes,
) -> bytes:
    plan, proceedings, tallies = answers.plan, Proceedings(answers, entries), sheet.tallies()
    board = board_json(
        *(answers, sheet, tables),
        flights=flight_table(plan, tallies),
        hotels={hotel.id: hotel.airport for hotel in plan.world.hotels.values()},
        changes=changes_csv.decode("utf-8-sig"),
        sides=sides_of_rulings(plan, answers.roster, proceedings.gap),
        status=summary["status"],
    )
    groups = _groups(tallies)
    first = ((tables.trip_in(row)[0], tables.matters[n]) for row, n in tables.exceptions[:LISTED_WITHOUT_SCRIPTS])
    page = render_page(
        TEMPLATES / "report.html",
        summary=summary,
        now=_now(plan, groups),
        is_settled=plan.is_settled,
        whose=trips_of_bookings(summary["trips"], summary["bookings"]),
        is_proven=plan.is_proven,
        budget=None if plan.world.terms.hotel_budget is None else plan.world.terms.hotel_budget / 100,
        most_urgent=[(booking, matter.kind, matter.reason) for booking, matter in first],
        classes=list(_classes(plan, groups)),
        causes=list(_causes(groups)),
        transfers=list(_transfers(plan, tallies)),
        hotels=list(_hotels(plan)),
        timeline=list(proceedings.timeline()),
        rulings=list(proceedings.rulings()),
        desks=list(proceedings.credibility()),
    )
    # Megabytes of data need not pass through the template. Nothing of a user's can end like this, being escaped.
    before, mark, after = page.rpartition(b'<script id="board" type="application/json">')
    return b"".join([before, mark, board, after])


class _Group(NamedTuple):
    """Trips that the tables of outcomes need not tell apart."""

    category: str
    cause: str
    start: str
    has_failed: bool
    is_on_own_flights: bool
    is_seated: bool
    trips: int
    passengers: int
    minutes: int  # Of delay, for all their passengers.


def _groups(tallies: Tallies) -> list[_Group]:
    sums: dict[tuple[str, str, str, bool, bool, bool], list[int]] = defaultdict(lambda: [0, 0, 0])
    for number, each in tallies:
        key = each.category, each.cause, each.start, each.has_failed, each.is_on_own_flights, each.delay is not None
        figures = sums[key]
        figures[0] += number
        figures[1] += number * each.passengers
        figures[2] += number * each.passengers * (each.delay or 0)
    return [_Group(*key, *figures) for key, figures in sums.items()]


def _now(plan: Plan, groups: list[_Group]) -> str:
    """On the clock of the airport where the most passengers stand."""
    standing: Counter[str] = Counter()
    for each in groups:
        standing[each.start] += each.passengers
    if not standing:
        return f"{wall_time(plan.world.terms.now, 0)} UTC"
    airport = max(sorted(standing), key=standing.__getitem__)
    return f"{wall_time(plan.world.terms.now, plan.offset_at(airport, plan.world.terms.now))} {airport} time"


def _classes(plan: Plan, groups: list[_Group]) -> Iterator[dict[str, object]]:
    for category in (*plan.world.rulebook.class_order, "general"):
        if members := [each for each in groups if each.category == category]:
            seated = sum(each.passengers for each in members if each.is_seated)
            yield {
                "name": category,
                "displaced": sum(each.passengers for each in members),
                "seated": seated,
                "late": sum(each.passengers for each in members if each.is_seated and each.has_failed),
                "delay": duration(round(sum(each.minutes for each in members) / seated)) if seated else "",
            }


def _causes(groups: list[_Group]) -> Iterator[dict[str, object]]:
    for cause in CAUSES:
        if members := [each for each in groups if each.cause == cause]:
            yield {
                "name": cause,
                "trips": sum(each.trips for each in members),
                "displaced": sum(each.passengers for each in members),
                "kept": sum(each.passengers for each in members if each.is_on_own_flights),
                "unseated": sum(each.passengers for each in members if not each.is_seated),
            }


def _transfers(plan: Plan, tallies: Tallies) -> Iterator[dict[str, object]]:
    riding: Counter[tuple[str, str]] = Counter()
    for number, each in tallies if plan.world.facts.network.ground else ():
        for transfer in each.transfers if each.is_moved else ():
            riding[transfer] += number * each.passengers
    for (origin, destination), passengers in sorted(riding.items(), key=lambda item: (-item[1], item[0])):
        minutes = plan.world.rules.ground_from(origin)[destination]
        yield {"route": f"{origin} to {destination}", "takes": duration(minutes), "passengers": passengers}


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
