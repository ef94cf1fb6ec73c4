"""An airline run's CSV files. Programs read them, so a new column goes after the others of ours."""

from collections.abc import Iterator
from functools import cache

from scenarios.airline.domain.clock import local_time
from scenarios.airline.domain.wording import cabins_of, flights_of
from scenarios.airline.results.entitlements.rebooked import Entitlements
from scenarios.airline.results.exceptions import ACTIONS, NOBODY
from scenarios.airline.results.plan import Plan
from scenarios.airline.results.seating import Placement, Way
from tarmac.airline.answers import WAITING, Answers
from tarmac.outputs.spreadsheet import encode_cell, encode_cells, encode_text, join_rows, to_csv

PLAN_COLUMNS = (
    *("booking", "flights", "cabins", "hotel", "status", "passengers", "class", "origin", "destination"),
    *("departure", "arrival", "delay_minutes", "overnight_at", "booked_flights"),
    *("decided_by", "log_entry", "citation"),
)
TRIP_COLUMNS = ("trip", "cause", "ground", "keeps_flights", "early_minutes")
LAW_COLUMNS_FIRST = {"us": 1, "eu261": 6}  # So many of a law's columns stand before `entitlements`, and the rest last.
ROOM_COLUMNS = ("booking", "trip", "night", "hotel", "rooms", "airport", "cost", "status")
EXTRA_COLUMNS = ("flight", "crew", "gate", "clock_airport", "acclimated", "report", "duty_ends", "status")
EXCEPTION_COLUMNS = (
    *("booking", "class", "passengers", "airport", "exception", "reason", "action", "source"),
    *("trip", "night", "split"),
)


def plan_csv(answers: Answers) -> bytes:
    law, first = answers.entitlements.columns, LAW_COLUMNS_FIRST[answers.plan.world.rulebook.entitlements]
    header = (*PLAN_COLUMNS, *law[:first], "entitlements", *TRIP_COLUMNS, *law[first:])
    ways: dict[Way, tuple[str, str, str]] = {}

    @cache
    def owed(each: Entitlements) -> tuple[str, str]:
        return encode_cells((*each.cells[:first], each.grounds)), encode_cells(each.cells[first:])

    cells = {}  # Those on either side of `trip`, which equal parties share.
    for each in answers.plan.placements:
        journey, schedule, rest = ways.get(each.way) or ways.setdefault(each.way, _way_cells(each, answers.plan))
        trip, cause, (before, after) = each.party.trip, each.cause, owed(answers.entitlements.of(each))
        hotel = encode_text(each.rooms[0].hotel) if each.rooms else ""
        decided = f"{cause.how},{cause.seq},{encode_cell(answers.decision(cause)[0])}" if cause else ",,"
        cells[each] = (
            f",{journey},{hotel},{answers.status(each)},{trip.passengers},{trip.category},{schedule},{decided},{before},",
            f",{each.party.cause},{rest},{after}",
        )
    own = answers.own
    rows = [
        f"{own.start[booking]}{cells[each][0]}{number}{cells[each][1]}{own.end[booking]}"
        for booking, number, each in answers.trips
    ]
    return join_rows(own.header(header), rows)


def _way_cells(placement: Placement, plan: Plan) -> tuple[str, str, str]:
    way, trip = placement.way, placement.party.trip
    journey, route = way.itinerary
    nights, booked = dict.fromkeys([night.airport for night in way.nights]), placement.original.party.booked
    schedule = trip.start, trip.destination, *plan.times(trip, route), way.delay, " ".join(nights), " ".join(booked)
    rest = " ".join(map("-".join, way.transfers)), "yes" if way.is_on_own_flights else "no", way.minutes_early
    return (
        encode_cells((flights_of(journey or ()), cabins_of(journey or ()))),
        encode_cells(schedule),
        encode_cells(rest),
    )


def rooms_csv(answers: Answers) -> bytes:
    plan, roster = answers.plan, answers.roster
    airports = {hotel.id: hotel.airport for hotel in plan.world.hotels.values()}
    given = sorted(
        (rooms.night, rooms.hotel, *roster.trip_of(party), rooms.rooms, rooms.cost)
        for party, stays in plan.rooms.items()
        for rooms in stays
    )
    own, status = answers.own, _status(plan)
    rows = [
        own.row(booking, encode_cells((number, night, hotel, rooms, airports.get(hotel), f"{cost / 100:.2f}", status)))
        for night, hotel, booking, number, rooms, cost in given
    ]
    return join_rows(own.header(ROOM_COLUMNS), rows)


def _status(plan: Plan) -> str:
    return "planned" if plan.is_settled else WAITING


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
            _status(plan),
        )


def exceptions_csv(answers: Answers) -> bytes:
    own, keys = answers.own, answers.keys | {NOBODY: ("", "")}
    start, end, rows = own.start, own.end, []
    for each in answers.concerns:
        what = f"{encode_cell(each.airport)},{each.kind},{encode_cell(each.reason)},{encode_cell(ACTIONS[each.kind])}"
        before = f",{each.category},{each.passengers},{what},{encode_cell(each.source)},"
        after = f",{each.night.date if each.night else ''},{encode_cell(str(each.split)) if each.split else ''}"
        for party in each.parties:
            booking, number = keys[party]
            rows.append(f"{start[booking]}{before}{number}{after}{end[booking]}")
    return join_rows(own.header(EXCEPTION_COLUMNS), rows)
