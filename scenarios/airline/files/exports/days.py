"""A column of dates, with or without times of day."""

import re
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from datetime import datetime, timedelta

from scenarios.airline.domain.case import DAY
from scenarios.airline.files.dates import Spelling, parse_time
from scenarios.airline.files.directory import MONTHS, Day, Directory
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.spelling import plain
from scenarios.airline.files.table import Table
from scenarios.airline.files.times import Clock, check_year, choose_reading, date_order

_EPOCH = datetime(1970, 1, 1)
_NO_YEAR = re.compile(rf"(\d\d?)[ -]?({'|'.join(MONTHS)})")


def midnight(day: int) -> datetime:
    return _EPOCH + timedelta(days=day)


def day_of(time: datetime) -> int:
    return (time.replace(tzinfo=None) - _EPOCH).days


def order_of_flights(spellings: Iterable[Spelling], flown: Set[int | None]) -> str:
    """The order of day and month that gives days with flights, if the other gives none."""
    doubtful = [each.readings for each in spellings if len(each.readings) > 1]
    orders = enumerate(("month first", "day first"))
    fitting = [order for place, order in orders if any(day_of(readings[place]) in flown for readings in doubtful)]
    return fitting[0] if len(fitting) == 1 else ""


def read_days(
    table: Table, column: str, cells: Sequence[str], clock: Clock, directory: Directory | None = None
) -> list[Day | None]:
    """Of `cells`, which stand in `column`. None for an empty one."""
    parsed = table.derive(column, cells, lambda cell: parse_day(cell, clock.now) if cell.strip() else None)
    spellings = {cell: spelling for cell, spelling in dict(zip(cells, parsed, strict=True)).items() if spelling}
    flown = {leg.day for leg in directory.legs.values()} if directory else set()
    order = date_order(table, spellings.values(), Clock())
    if not order and (order := order_of_flights(spellings.values(), flown)):
        table.assume(f"dates are {order}, since only so are they days of the flights")
    order = order or date_order(table, spellings.values(), clock)

    def convert(cell: str) -> Day | None:
        if (spelling := spellings.get(cell)) is None:
            return None
        time = choose_reading(cell, spelling, order, table.layout.name)
        day = day_of(time)
        check_year(cell, spelling, time, day * DAY, clock)
        return Day(day, time.utcoffset() == timedelta() if time.tzinfo else table.layout.source.times == "utc")

    return table.derive(column, cells, convert)


def parse_day(cell: str, now: int | None) -> Spelling:
    text = plain(cell).upper()
    if (found := _NO_YEAR.fullmatch(text)) and now is not None:
        today, dates = midnight(now // DAY), []
        for year in range(today.year - 1, today.year + 2):
            with suppress(ValueError):
                dates.append(datetime(year, MONTHS.index(found[2]) + 1, int(found[1])))
        # Seats are sold nearly a year ahead, and flown segments stay for some weeks.
        if ahead := [date for date in dates if date >= today - timedelta(days=35)]:
            return Spelling((ahead[0],))
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return parse_time(text)  # Which says what a spreadsheet has done to it.
    for typed in (
        (text, f"{text} 00:00") if ":" in text or re.search(r"\d[ T]\d{4}Z?$", text[5:]) else (f"{text} 00:00",)
    ):
        with suppress(BadCell):
            return parse_time(typed)
    raise BadCell(f"{quote(cell)} is not a date", "Write it like 2026-01-15.")
