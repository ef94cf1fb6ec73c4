"""crews.csv, gates.csv and hotels.csv."""

from collections.abc import Sequence

from scenarios.airline.domain.case import Crew, Gate, Hotel
from scenarios.airline.files import limits
from scenarios.airline.files.cells import CURRENCY_SIGNS, airport_code, money, whole_number, yes_or_no
from scenarios.airline.files.clocks import Clocks
from scenarios.airline.files.faults import BadCell
from scenarios.airline.files.layout import Layout
from scenarios.airline.files.table import Table
from scenarios.airline.files.times import Clock, Moment, local_offsets, minutes, read_times

CREWS = Layout(
    "crews",
    required=("crew", "airport", "report"),
    optional={
        "segments": "segment|sectors|legs|flown",
        "clock_airport": "^(crew)?clock(station)?$|^acclimat(ed|i[sz]ed|ion)(to|at|airport|station)",
        "acclimated": "^(is|not|un)?acclimat(ed|i[sz]ed)$",
    },
    most_rows=limits.RESOURCES,
    rare={"clock_airport": "^[a-z]{3,4}$", "acclimated": "."},
)
GATES = Layout("gates", ("gate", "airport", "free_from", "free_until"), {}, limits.RESOURCES)
HOTELS = Layout("hotels", ("hotel", "airport", "rooms", "rate"), {}, limits.RESOURCES)


def read_crews(table: Table, clock: Clock, clocks: Clocks | None) -> tuple[Crew, ...]:
    ids, airports = table.ids(), table.read("airport", airport_code)
    reports = read_times(table, "report", airports, clock)
    segments = table.read("segments", whole_number(0, limits.SEGMENTS), 0)
    named = table.read("clock_airport", airport_code, "")
    elsewhere = ["" if kept == airport else kept for kept, airport in zip(named, airports, strict=True)]
    offsets = _crew_offsets(table, reports, airports, elsewhere, clock, clocks)
    acclimated = table.read("acclimated", yes_or_no, True)
    return table.build(Crew, ids, airports, minutes(reports), offsets, segments, elsewhere, acclimated)


def _crew_offsets(
    table: Table,
    reports: Sequence[Moment | None],
    airports: Sequence[str | None],
    elsewhere: Sequence[str | None],
    clock: Clock,
    clocks: Clocks | None,
) -> list[int | None]:
    """Of the clock that each crew keeps, at its report."""

    def kept_offset(key: tuple[str | None, Moment | None]) -> int | None:
        airport, report = key
        if not airport or not report or not clocks:
            return None
        if (offset := clocks.offset(airport, report.minute)) is None:
            cause = f"the time zone of {airport} is not known, and no flight gives its clock"
            raise BadCell(cause, "Correct the code, or name a larger airport that keeps the same clock.")
        return offset

    own_airports = [airport if kept == "" else None for airport, kept in zip(airports, elsewhere, strict=True)]
    own = local_offsets(table, "report", reports, own_airports, clock)
    kept = table.derive("clock_airport", list(zip(elsewhere, reports, strict=True)), kept_offset)
    return [here if there is None else there for here, there in zip(own, kept, strict=True)]


def read_gates(table: Table, clock: Clock) -> tuple[Gate, ...]:
    ids, airports = table.ids(), table.read("airport", airport_code)
    starts, ends = (minutes(read_times(table, column, airports, clock)) for column in ("free_from", "free_until"))
    for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
        if start is not None and end is not None and end < start:
            suggestion = "Check both dates. A window that passes midnight ends on the next day."
            table.fault(row, "free_until", "the window ends before it starts", suggestion)
    return table.build(Gate, ids, airports, starts, ends)


def read_hotels(table: Table) -> tuple[Hotel, ...]:
    ids, airports = table.ids(), table.read("airport", airport_code)
    rooms, rates = table.read("rooms", whole_number(0, limits.ROOMS)), table.read("rate", money(limits.RATE))
    if len(signs := sorted(set("".join(table.cells("rate"))) & set(CURRENCY_SIGNS))) > 1:
        cause = f"the rates are in more than one currency ({', '.join(signs)})"
        table.fault(None, "rate", cause, "Give them all in the currency of hotel_budget.")
    return table.build(Hotel, ids, airports, rooms, rates)
