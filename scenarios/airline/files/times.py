"""Columns of times: from what is written, and the airport, to an instant and the local clock."""

from collections.abc import Callable, Collection, Hashable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, TypeVar

from scenarios.airline.domain.airports import EPOCH, MINUTE, find_zone, zone_offset
from scenarios.airline.domain.case import DAY
from scenarios.airline.files.dates import Spelling, parse_time
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.table import Table

Place = TypeVar("Place", bound=Hashable)

_SHORT_YEAR_REACH = 366 * DAY


class Moment(NamedTuple):
    minute: int
    offset: int


class Clock(NamedTuple):
    """What case.toml says about times. `now` is None when it is at fault."""

    now: int | None = None
    utc_is_local: bool = False


def to_moment(time: datetime) -> Moment:
    return Moment((time - EPOCH) // MINUTE, (time.utcoffset() or timedelta()) // MINUTE)


def read_instants(
    table: Table,
    column: str,
    places: Sequence[Place | None],
    clock: Clock,
    locate: Callable[[str, datetime, Place], datetime] | None,
) -> list[Moment | None]:
    """The column's times, with their offsets as written. `locate` gives one to a time with none, by its row's place."""
    if column not in table.columns:
        return [None] * len(places)
    spellings = {text: spelling for text, spelling in table.read_distinct(column, parse_time).items() if spelling}
    order = date_order(table, spellings.values(), clock if table.layout.name == "flights" else Clock())
    if any(spelling.readings[0].tzinfo is None for spelling in spellings.values()):
        is_utc = table.layout.source.times == "utc"
        table.assume(f"a time with no offset is {'in UTC' if is_utc else 'on the clock of its airport'}")

    def convert(text: str, place: Place | None = None) -> Moment | None:
        if (spelling := spellings.get(text)) is None:
            return None
        time = choose_reading(text, spelling, order, table.layout.name)
        if time.tzinfo is None and table.layout.source.times == "utc":
            time = time.replace(tzinfo=UTC)
        if time.tzinfo is None:
            if place is None or locate is None:
                return None
            time = locate(text, time, place)
        moment = to_moment(time)
        check_year(text, spelling, time, moment.minute, clock)
        return moment

    cells = table.cells(column)
    if all(spelling.readings[0].tzinfo for spelling in spellings.values()):
        return table.derive(column, cells, convert)
    keys = [(cell, place) if cell else None for cell, place in zip(cells, places, strict=True)]
    return table.derive(column, keys, lambda key: convert(*key) if key else None)


def read_times(table: Table, column: str, airports: Sequence[str | None], clock: Clock) -> list[Moment | None]:
    """As `read_instants`, where a time with no offset is on the clock of its row's airport."""
    return read_instants(table, column, airports, clock, on_local_clock)


def local_offsets(
    table: Table | None, column: str, moments: Sequence[Moment | None], airports: Sequence[str | None], clock: Clock
) -> list[int | None]:
    """What the airport's clocks read at each moment. The written offset counts only where the zone is unknown."""
    offsets = [moment.offset if moment else None for moment in moments]
    if clock.utc_is_local:
        return offsets
    is_in_utc, unknown = False, []
    for row, (moment, airport) in enumerate(zip(moments, airports, strict=True)):
        if moment and airport and (zone := find_zone(airport)):
            offsets[row] = zone_offset(zone, moment.minute)
            is_in_utc |= moment.offset == 0 != offsets[row]
        elif moment and airport and moment.offset == 0:
            unknown.append(row)
    # A column that is in UTC for airports that are not tells nothing of the clock at an unknown one.
    for row in unknown if is_in_utc and table else ():
        cause = f"the time is in UTC, and the local clock at {airports[row]} is not known"
        assert table
        table.fault(row, column, cause, "Write it with the local offset, or set utc_is_local = true in case.toml.")
    return offsets


def minutes(moments: Sequence[Moment | None]) -> list[int | None]:
    return [moment.minute if moment else None for moment in moments]


def date_order(table: Table, spellings: Collection[Spelling], clock: Clock) -> str:
    """Which comes first, the day or the month: as described, as the table's dates prove, or as `now` shows."""
    proved = {spelling.order for spelling in spellings if spelling.order}
    table.date_orders |= proved
    if described := table.layout.source.dates:
        return described
    if orders := proved or table.date_orders:
        return next(iter(orders)) if len(orders) == 1 else ""
    if clock.now is None or not (doubtful := [each.readings for each in spellings if len(each.readings) > 1]):
        return ""
    today = (EPOCH + clock.now * MINUTE).date()
    ages = [{(today - readings[place].date()).days for readings in doubtful} for place in (0, 1)]
    for order, own, other in zip(("month first", "day first"), ages, ages[::-1], strict=True):
        if own & {0, 1} and all(abs(age) > 7 for age in other):
            table.date_orders.add(order)
            table.assume(f"dates are {order}, since only so do they hold the day of now")
            return order
    return ""


def choose_reading(text: str, spelling: Spelling, order: str, table: str) -> datetime:
    if len(spelling.readings) == 1 or order == "month first":
        return spelling.readings[0]
    if order == "day first":
        return spelling.readings[1]
    problem = ambiguous_date(text, spelling)
    raise BadCell(
        problem.cause, f'{problem.suggestion} Or say in case.toml: [{table}] dates = "day first" or "month first".'
    )


def check_year(text: str, spelling: Spelling, time: datetime, minute: int, clock: Clock) -> None:
    if spelling.has_short_year and clock.now is not None and abs(minute - clock.now) > _SHORT_YEAR_REACH:
        cause = f"{quote(text)} reads as {time:%Y-%m-%d}, more than a year from now"
        raise BadCell(cause, "Write the year first and in full.")


def ambiguous_date(text: str, spelling: Spelling) -> BadCell:
    one, other = spelling.readings
    cause = f"{quote(text)} is ambiguous: it may be {one.day} {one:%B} or {other.day} {other:%B}"
    return BadCell(cause, f"Write the year first: {one:%Y-%m-%d} or {other:%Y-%m-%d}.")


def on_local_clock(text: str, time: datetime, airport: str) -> datetime:
    zone = find_zone(airport)
    if zone is None:
        cause = f"the time has no UTC offset, and the time zone of {airport} is not known"
        raise BadCell(cause, "Correct the airport's code, or add the offset, such as -06:00.")
    before, after = (time.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    change = to_moment(after).offset - to_moment(before).offset
    if change > 0:
        cause = f"{quote(text)} does not exist at {airport}: the clocks skip it when daylight saving starts"
        raise BadCell(cause, "Correct the time, or add its UTC offset.")
    if change < 0:
        cause = f"{quote(text)} is ambiguous at {airport}: the clocks repeat it when daylight saving ends"
        choices = " or ".join(choice.isoformat(timespec="minutes") for choice in (before, after))
        raise BadCell(cause, f"Add the offset: {choices}.")
    return before
