"""The flights table."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS, Flight, Terms
from scenarios.airline.files import limits
from scenarios.airline.files.cells import airport_code
from scenarios.airline.files.clocks import Clocks
from scenarios.airline.files.directory import Directory, Leg, designator
from scenarios.airline.files.faults import quote
from scenarios.airline.files.flight_columns import FREE, States, read_states
from scenarios.airline.files.naming import name_flights
from scenarios.airline.files.statuses import Stated
from scenarios.airline.files.table import Table
from scenarios.airline.files.times import Clock, Moment, local_offsets, minutes, read_times
from scenarios.airline.files.twins import check_twins

# A time with no date, a day marker such as +1, or a time of day with fewer than four digits.
_SHORT_TIME = re.compile(r"^.{1,11}$|^\d\d:\d\d[:+-][\d:+-]*$|[+-]\d\)?$| \d{1,3}$")
_ISO_LENGTH = len("2026-01-15T15:00-06:00")


class Schedule(NamedTuple):
    flights: tuple[Flight, ...] = ()
    directory: Directory | None = None  # None when some id could not be read, so that none is missed.
    clocks: Clocks | None = None  # None, with no flights, once the case has a fault.


def read_flights(
    table: Table, clock: Clock, terms: Terms | None, known: Sequence[Flight] = (), seats: Table | None = None
) -> Schedule:
    """The flights of a run that are `known` keep their ids."""
    tidy(table, has_seats_beside=seats is not None)
    if _has_short_times(table):
        from scenarios.airline.files.exports.flight_times import complete_times

        complete_times(table, clock)
    legs, arrivals = _read_legs(table, clock)
    sold_as: Mapping[str, list[int]] = {}
    if "operated_as" in table.columns or table.layout.source.twins == "codeshares":
        from scenarios.airline.files.exports.codeshares import drop_codeshares

        rows, sold_as = drop_codeshares(table, legs)
        legs, arrivals = [legs[row] for row in rows], [arrivals[row] for row in rows]
    ids = name_flights(table, legs, known, clock.now)
    directory = _directory(table, ids, legs, sold_as)
    if seats and directory:
        from scenarios.airline.files.exports.inventory import join_seats

        tidy(seats, has_seats_beside=any(column in table.columns for column in FREE))
        join_seats(table, ids, seats, directory, clock)
    if "estimated_departure" in table.columns:
        from scenarios.airline.files.exports.flight_times import delays_from_estimates

        delays_from_estimates(table, legs, clock)
    states = read_states(table)
    # A delay can carry a flight past a change of clocks, and the rules go by the clock when it really flies.
    departs = list(map(_delayed, (leg.departure for leg in legs), states.delays))
    arrives = list(map(_delayed, arrivals, states.delays))
    if terms:
        _check_departed(table, states.statuses, departs, terms)
    origins, destinations = [leg.origin for leg in legs], [leg.destination for leg in legs]
    offsets = (
        local_offsets(table, "departure", departs, origins, clock),
        local_offsets(table, "arrival", arrives, destinations, clock),
    )
    times = (minutes(departs), minutes(arrives), *offsets)
    statuses = [stated.status if stated else None for stated in states.statuses]
    state = (zip(*states.free, strict=True), statuses, states.delays, states.stops, states.costs, states.diversions)
    flights = table.build(Flight, ids, origins, destinations, *times, *state)
    clocks = Clocks((*known, *flights), may_override=clock.utc_is_local)
    flights = tuple(
        replace(flight, diverted_offset=clocks.diverted_offset(flight)) if flight.diverted_to else flight
        for flight in flights
    )
    check_twins(table, flights, legs)
    _state_assumptions(table, states, ids, legs)
    return Schedule(flights, directory, None if table.faults else clocks)


def tidy(table: Table, *, has_seats_beside: bool = False) -> None:
    """Restate an export's ways of giving seats and status in the clean columns. Safe to repeat."""
    if table.is_tidy:
        return
    table.is_tidy = True
    if table.layout.source.columns:
        from scenarios.airline.files.exports.inventory import restate_inventory

        restate_inventory(table)
    if table.others:
        from scenarios.airline.files.lookalikes import check_flight_columns

        check_flight_columns(table, has_seats_beside=has_seats_beside)


def _has_short_times(table: Table) -> bool:
    """Or an arrival with no offset that is written as earlier on the day of its departure."""
    return any(
        _SHORT_TIME.search(departure.strip())
        or _SHORT_TIME.search(arrival.strip())
        or (departure[:8] == arrival[:8] and arrival < departure)
        for departure, arrival in zip(table.cells("departure"), table.cells("arrival"), strict=True)
        if not len(departure) == len(arrival) == _ISO_LENGTH
    )


def _read_legs(table: Table, clock: Clock) -> tuple[list[Leg], list[Moment | None]]:
    numbers = [
        name.replace(" ", "") if name and " " in name and designator(name) else name or "" for name in table.names()
    ]
    origins, destinations = table.read("origin", airport_code), table.read("destination", airport_code)
    departures = read_times(table, "departure", origins, clock)
    arrivals = read_times(table, "arrival", destinations, clock)
    # A flight's date is that of its origin's clock. What is wrong with that is reported with its delay.
    offsets = local_offsets(None, "departure", departures, origins, clock)
    local = [
        Moment(time.minute, offset or 0) if time else None for time, offset in zip(departures, offsets, strict=True)
    ]
    days = [int(day) if day else None for day in table.cells("stated_day")]
    legs = list(map(Leg, origins, destinations, local, minutes(arrivals), numbers, days))
    for row, leg in enumerate(legs):
        _check_flight(table, row, leg)
    return legs, arrivals


def _delayed(moment: Moment | None, delay: int | None) -> Moment | None:
    if moment is None or delay is None:
        return None
    return Moment(moment.minute + delay, moment.offset) if delay else moment


def _check_departed(
    table: Table, statuses: Sequence[Stated | None], departs: Sequence[Moment | None], terms: Terms
) -> None:
    """Nobody may be booked on a flight that is gone."""
    for row, (stated, moment) in enumerate(zip(statuses, departs, strict=True)):
        if stated and stated.has_left and moment and moment.minute >= terms.now + terms.boarding:
            cause = f"{quote(table.cells('status')[row])} says that the flight has left, but it departs after now"
            suggestion = "Correct its times, or now in case.toml. An early departure is a negative delay_minutes."
            table.fault(row, "status", cause, suggestion)


def _check_flight(table: Table, row: int, leg: Leg) -> None:
    if " " in (name := leg.number):
        cause = f"the id {quote(name)} holds a space, and spaces separate the flights of a booking"
        table.fault(row, "flight", cause, f"Write it as {quote(name.replace(' ', ''))}.")
    if leg.origin and leg.origin == leg.destination:
        table.fault(row, "destination", f"the flight starts and ends at {leg.origin}", "Correct one of the two.")
    elif leg.departure and leg.arrival is not None:
        suggestion = "Check both dates and offsets. Each time is local to its own airport."
        if leg.arrival <= leg.departure.minute:
            table.fault(row, "arrival", "the arrival is not after the departure", suggestion)
        elif leg.arrival - leg.departure.minute > 60 * limits.FLIGHT_HOURS:
            table.fault(row, "arrival", f"the flight takes more than {limits.FLIGHT_HOURS} hours", suggestion)


def _directory(
    table: Table, ids: Sequence[str | None], legs: Sequence[Leg], sold_as: Mapping[str, Sequence[int]]
) -> Directory | None:
    if None in ids or "flight" not in table.columns or any(len(row) == 1 for row in table.misshapen):
        return None
    # Bookings are not blamed for naming a flight whose own row is at fault.
    by_id = {cell.strip(): Leg() for row in table.misshapen for cell in row}
    by_id |= {(name or "").replace(" ", ""): leg for name, leg in zip(ids, legs, strict=True)}
    return Directory(by_id, {number: [ids[row] or "" for row in rows] for number, rows in sold_as.items()})


def _state_assumptions(table: Table, states: States, ids: Sequence[str | None], legs: Sequence[Leg]) -> None:
    if "status" not in table.columns:
        table.assume("no column gives a status, so no flight is cancelled")
    if "delay_minutes" not in table.columns:
        table.assume("no column gives a delay, so every flight is on time")
    if lacking := [cabin for cabin, column in zip(CABINS, FREE, strict=True) if column not in table.columns]:
        table.assume(f"no column gives free seats in {', '.join(lacking)}, so there are none")
    late = (
        name
        for name, stated, delay in zip(ids, states.statuses, states.delays, strict=True)
        if stated and stated.is_late and not delay
    )
    table.assume("a flight that is called delayed, by no number of minutes, is on time", late)
    dated = (name for name, leg in zip(ids, legs, strict=True) if name != leg.number)
    table.assume("a number that repeats has its date in its id", dated)
