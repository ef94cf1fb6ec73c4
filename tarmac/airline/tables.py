"""An airline run's CSV files. Programs read them, so a new column goes after the others of ours."""

from collections.abc import Iterable, Iterator, Sequence

from scenarios.airline.domain.clock import local_time
from scenarios.airline.domain.wording import cabins_of, flights_of
from scenarios.airline.results.exceptions import ACTIONS, NOBODY
from scenarios.airline.results.plan import Placement, Plan
from tarmac.airline.answers import Answers
from tarmac.airline.roster import Roster
from tarmac.outputs.spreadsheet import encode_cells, encode_text, join_rows, to_csv

PLAN_COLUMNS = (
    *("booking", "flights", "cabins", "hotel", "status", "passengers", "class", "origin", "destination"),
    *("departure", "arrival", "delay_minutes", "overnight_at", "booked_flights"),
    *("decided_by", "log_entry", "citation"),
)
TRIP_COLUMNS = ("trip", "cause", "ground", "keeps_flights", "early_minutes")
LAW_COLUMNS_FIRST = {"us": 1, "eu261": 6}  # So many of a law's columns stand before `entitlements`, and the rest last.
ROOM_COLUMNS = ("booking", "trip", "night", "hotel", "rooms", "airport", "cost")
EXTRA_COLUMNS = ("flight", "crew", "gate", "clock_airport", "acclimated", "report", "duty_ends")
EXCEPTION_COLUMNS = (
    *("booking", "class", "passengers", "airport", "exception", "reason", "action", "source"),
    *("trip", "night"),
)

Row = tuple[str, str]  # A booking's reference, and the cells after it, encoded.


def plan_csv(answers: Answers) -> bytes:
    law, first = answers.entitlement_columns, LAW_COLUMNS_FIRST[answers.plan.world.rulebook.entitlements]
    header = (*PLAN_COLUMNS, *law[:first], "entitlements", *TRIP_COLUMNS, *law[first:])
    before, after = {}, {}  # The cells on either side of `trip`, which equal parties share.
    for placement in answers.plan.placements:
        owed = answers.entitlements(placement)
        before[placement] = encode_cells((*_plan_cells(placement, answers), *owed.cells[:first], owed.grounds))
        after[placement] = encode_cells((*_trip_cells(placement), *owed.cells[first:]))
    rows = ((booking, f"{before[each]},{number},{after[each]}") for booking, number, each in answers.trips)
    return _with_own_columns(header, rows, answers.roster)


def _plan_cells(placement: Placement, answers: Answers) -> tuple[object, ...]:
    trip, journey, cause = placement.party.trip, placement.itinerary.journey or (), placement.cause
    return (
        *(flights_of(journey), cabins_of(journey), placement.hotel, placement.status),
        *(trip.passengers, trip.category, trip.start, trip.destination, *_times(placement, answers.plan)),
        *(placement.delay, " ".join(placement.overnight_at), " ".join(placement.original.party.booked)),
        *((cause.how, cause.seq, answers.citation(cause)) if cause else ("", "", "")),
    )


def _times(placement: Placement, plan: Plan) -> tuple[str, str]:
    trip, route = placement.party.trip, placement.itinerary.route
    if route is None:
        return "", ""
    legs = route.legs
    here = legs[0].origin_offset if legs and not route.ground_before else plan.offset_at(trip.start, route.starts)
    there = (
        legs[-1].landing_offset if legs and not route.ground_after else plan.offset_at(trip.destination, route.arrives)
    )
    return local_time(route.starts, here), local_time(route.arrives, there)


def _trip_cells(placement: Placement) -> tuple[object, ...]:
    ground = " ".join(map("-".join, placement.transfers))
    return placement.party.cause, ground, "yes" if placement.is_on_own_flights else "no", placement.minutes_early


def rooms_csv(answers: Answers) -> bytes:
    plan, roster = answers.plan, answers.roster
    airports = {hotel.id: hotel.airport for hotel in plan.world.hotels.values()}
    given = sorted(
        (rooms.night, rooms.hotel, *roster.trip_of(party), rooms.rooms, rooms.cost)
        for party, stays in plan.rooms.items()
        for rooms in stays
    )
    rows = (
        (booking, encode_cells((number, night, hotel, rooms, airports.get(hotel), f"{cost / 100:.2f}")))
        for night, hotel, booking, number, rooms, cost in given
    )
    return _with_own_columns(ROOM_COLUMNS, rows, roster)


def extras_csv(plan: Plan) -> bytes:
    return to_csv(EXTRA_COLUMNS, _extra_rows(plan))


def _extra_rows(plan: Plan) -> Iterator[tuple[str, ...]]:
    for staffing in plan.extras:
        crew = plan.world.crews[staffing.crew]
        clock = crew.clock_airport or crew.airport
        times = (crew.report, plan.world.rules.duty_ends(crew))
        yield (
            *(staffing.flight, crew.id, staffing.gate, clock, "yes" if crew.is_acclimated else "no"),
            *(local_time(time, crew.offset) for time in times),
        )


def exceptions_csv(answers: Answers) -> bytes:
    return _with_own_columns(EXCEPTION_COLUMNS, _exception_rows(answers), answers.roster)


def _exception_rows(answers: Answers) -> Iterator[Row]:
    for each in answers.concerns:
        what = each.kind, each.reason, ACTIONS[each.kind], each.source
        shared, night = encode_cells((each.category, each.passengers, each.airport, *what)), each.night
        for party in each.parties:
            booking, number = ("", "") if party == NOBODY else answers.roster.trip_of(party)
            yield booking, f"{shared},{number},{night.date if night else ''}"


def _with_own_columns(ours: Sequence[str], rows: Iterable[Row], roster: Roster) -> bytes:
    if not roster.columns:
        return join_rows(ours, [f"{encode_text(booking)},{cells}" for booking, cells in rows])
    # A column of the user's that has the name of one of ours must not hide it from a program that reads by name.
    own = [f"{column} (yours)" if column.strip().lower() in ours else column for column in roster.columns]
    lines = [f"{encode_text(booking)},{cells},{encode_cells(roster.notes_on(booking))}" for booking, cells in rows]
    return join_rows((*ours, *own), lines)
