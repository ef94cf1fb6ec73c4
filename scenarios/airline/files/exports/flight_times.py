"""Times of day beside a column of dates, as timetables write them: `800`, `0005`, `2400`, `07:00+1`."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from scenarios.airline.domain.airports import find_airport, find_zone, kilometres_between
from scenarios.airline.domain.case import DAY
from scenarios.airline.files.directory import Leg
from scenarios.airline.files.exports.days import midnight, read_days
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.spelling import plain
from scenarios.airline.files.table import AT_FAULT, Table
from scenarios.airline.files.times import Clock, read_times

_TIME = re.compile(
    r"((?P<date>.*\d)[ T]+)??((?P<clock>\d\d?[:H]\d\d)(:\d\d)?|(?P<digits>\d{1,4})(\.0+)?)"
    r" ?((?P<half>[AP])\.?M?\.?)?(?P<offset>Z|[+-]\d\d:?\d\d)? ?(\(?(?P<days>[+-]\d)\)?)?",
    re.ASCII,
)
_LONGEST = timedelta(hours=21)
_SLOWEST_KMH, _ON_THE_GROUND = 500, timedelta(hours=6)


class Time(NamedTuple):
    date: str  # Empty if the cell has none.
    since_midnight: timedelta
    zone: tzinfo | None
    days: int | None  # Its marker.


class Ends(NamedTuple):
    """What a row says of one end of a flight."""

    text: str
    time: Time | None
    day: int | None
    zone: tzinfo | None


def complete_times(table: Table, clock: Clock) -> None:
    """Write each departure and arrival with its date."""
    departures, arrivals = (
        _read_ends(table, *columns, clock)
        for columns in (("departure", "origin", "date"), ("arrival", "destination", "arrival_date"))
    )
    texts: list[list[str]] = [[], [], []]
    rolled = []
    for row, (departure, arrival) in enumerate(zip(departures, arrivals, strict=True)):
        cells, column = [departure.text, arrival.text, ""], "departure"
        try:
            if departure.time:
                cells[0] = AT_FAULT
            if arrival.time:
                cells[1] = AT_FAULT
            if departure.time and departure.day is not None:
                leaves = _at(departure, departure.day + (departure.time.days or 0))
                cells[0], column = _text(leaves, departure), "arrival"
                is_local = table.layout.source.times != "utc" and departure.time.zone is None
                cells[2] = str(departure.day) if is_local and not departure.time.days else ""
                if arrival.time and (arrival.day is not None or not arrival.time.date):
                    lands = _landing(table, row, leaves, departure.day, arrival)
                    cells[1] = _text(lands, arrival)
                    if (
                        arrival.day in (None, departure.day)
                        and arrival.time.days is None
                        and lands.date() != leaves.date()
                    ):
                        rolled.append(table.cells("flight")[row])
            elif departure.time and not departure.time.date and "date" not in table.columns:
                raise BadCell(
                    f"{quote(departure.text)} is a time of day with no date", "Add the date, or a column date."
                )
            elif departure.time and not departure.time.date and not table.cells("date")[row].strip():
                raise BadCell(f"{quote(departure.text)} has no date beside it", "Fill in the date.")
            elif not departure.time and (":" in departure.text[6:] or len(departure.text.split()) > 1):
                cells[1] = arrival.text
        except BadCell as problem:
            table.fault(row, column, problem.cause, problem.suggestion)
        for cell, column_texts in zip(cells, texts, strict=True):
            column_texts.append(cell)
    for column, column_texts in zip(("departure", "arrival", "stated_day"), texts, strict=True):
        if column in table.columns or column == "stated_day":
            table.columns[column] = column_texts
    table.assume(
        "an arrival time that can only mean another day than its departure is on that day", dict.fromkeys(rolled)
    )


def delays_from_estimates(table: Table, legs: Sequence[Leg], clock: Clock) -> None:
    """An estimate with no date is the first such time from two hours before the scheduled one."""
    times = table.derive("estimated_departure", cells := table.cells("estimated_departure"), parse_clock)
    is_bare = [bool(time and not time.date) for time in times]
    table.columns["estimated_departure"] = ["" if bare else cell for cell, bare in zip(cells, is_bare, strict=True)]
    moments = read_times(table, "estimated_departure", [leg.origin for leg in legs], clock)
    delays = list(table.cells("delay_minutes"))
    for row, (leg, time, moment) in enumerate(zip(legs, times, moments, strict=True)):
        if leg.departure and moment:
            delays[row] = str(moment.minute - leg.departure.minute)
        elif leg.departure and time and is_bare[row]:
            offset = 0 if table.layout.source.times == "utc" else leg.departure.offset
            if time.zone:
                offset = (time.zone.utcoffset(None) or timedelta()) // timedelta(minutes=1)
            later = time.since_midnight // timedelta(minutes=1) - (leg.departure.minute + offset) % DAY
            delays[row] = str((later + 120) % DAY - 120 if time.days is None else later + time.days * DAY)
    table.columns["delay_minutes"] = delays


def date_in(cell: str) -> str:
    """The part of a departure that gives its date, if any."""
    time = parse_clock(cell)
    return time.date if time else cell.strip("- ")


def _read_ends(table: Table, column: str, airports: str, dates: str, clock: Clock) -> list[Ends]:
    cells = table.cells(column)
    times = table.derive(column, cells, parse_clock)
    # 5 is five past midnight only among times such as 905.
    has_numbers = any(
        re.fullmatch(r"\d{3,4}(\.0+)?", cell.strip())
        for name in ("departure", "arrival")
        for cell in set(table.cells(name))
    )
    if not has_numbers:
        times = [
            None if re.fullmatch(r"\d\d?", cell.strip()) else time for cell, time in zip(cells, times, strict=True)
        ]
    within = read_days(table, column, [time.date if time else "" for time in times], clock)
    bare = [cell if time and not time.date else "" for cell, time in zip(table.cells(dates), times, strict=True)]
    days = [inside or beside for inside, beside in zip(within, read_days(table, dates, bare, clock), strict=True)]
    is_utc = table.layout.source.times == "utc"
    zones = [UTC if is_utc else find_zone(cell.strip().upper()) for cell in table.cells(airports)]
    return [
        Ends(cell, time, day.number if day else None, time.zone if time and time.zone else zone)
        for cell, time, day, zone in zip(cells, times, days, zones, strict=True)
    ]


def parse_clock(cell: str) -> Time | None:
    """None for what is no such time. It is then read, or refused, as a date with a time."""
    if not (found := _TIME.fullmatch(plain(cell).upper().replace("\N{MINUS SIGN}", "-"))):
        return None
    if found["date"] and len(found["date"]) < 5:
        return None
    digits = found["digits"] or re.sub(r"\D", "", found["clock"])
    hours, minutes = (int(digits), 0) if found["half"] and len(digits) < 3 else divmod(int(digits), 100)
    if minutes > 59 or (hours, minutes) > (24, 0) or (found["half"] and not 1 <= hours <= 12):
        return None
    if found["half"]:
        hours = hours % 12 + 12 * (found["half"] == "P")
    try:
        zone = datetime.strptime(found["offset"], "%z").tzinfo if found["offset"] else None
    except ValueError:
        return None
    days = int(found["days"]) if found["days"] else None
    return Time(found["date"] or "", timedelta(hours=hours, minutes=minutes), zone, days)


def _at(end: Ends, day: int) -> datetime:
    assert end.time
    return (midnight(day) + end.time.since_midnight).replace(tzinfo=end.zone or UTC)


def _text(time: datetime, end: Ends) -> str:
    """With no offset unless it had one, so that the airport's clock is checked as for any time."""
    return (time if end.time and end.time.zone else time.replace(tzinfo=None)).isoformat(timespec="minutes")


def _landing(table: Table, row: int, leaves: datetime, day: int, arrival: Ends) -> datetime:
    assert arrival.time

    def takes(on: int) -> timedelta:
        return _at(arrival, on).astimezone(UTC) - leaves.astimezone(UTC)

    if (marker := arrival.time.days) is not None:
        if arrival.day not in (None, day, day + marker):
            raise BadCell(f"{quote(arrival.text)} has a date and a day marker that disagree", "Give only its date.")
        is_offset = arrival.time.date and _at(arrival, day).utcoffset() == timedelta(hours=marker)
        if marker and is_offset and arrival.day == day and timedelta() < takes(day) < _LONGEST:
            cause = f"{quote(arrival.text)} is ambiguous: {marker:+} may count days, or hours from UTC"
            raise BadCell(cause, "Write the date of the arrival, and any offset in full, such as +01:00.")
        return _at(arrival, day + marker)
    # Some exports put the day of the flight before both its times.
    is_days_own = arrival.time.date and arrival.day == day and not arrival.time.zone and takes(day) <= timedelta()
    if arrival.day is not None and not (is_days_own and arrival.zone):
        return _at(arrival, arrival.day)
    on = next((on for on in range(day - 1, day + 3) if takes(on) > timedelta()), day)
    # An hour between two clocks is at least an hour's flight, so most flights need no distance.
    apart = (leaves.utcoffset() or timedelta()) - (_at(arrival, on).utcoffset() or timedelta())
    surely = _ON_THE_GROUND + min(abs(apart), _ON_THE_GROUND)
    if on != day and arrival.zone and takes(on) > surely and takes(on) > _longest_flight(table, row):
        cause = f"{quote(arrival.text)} would make the flight take {takes(on) // timedelta(hours=1)} hours"
        raise BadCell(cause, "Correct the time, or mark the day, as in 07:00+1. Each is local to its own airport.")
    return _at(arrival, on)


def _longest_flight(table: Table, row: int) -> timedelta:
    origin, destination = (find_airport(table.cells(end)[row].strip().upper()) for end in ("origin", "destination"))
    if not origin or not destination or table.cells("stops")[row].strip() not in ("", "0"):
        return _LONGEST
    return min(_LONGEST, _ON_THE_GROUND + timedelta(hours=kilometres_between(origin, destination) / _SLOWEST_KMH))
