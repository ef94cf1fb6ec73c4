"""The ways to spell a date with a time of day."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Literal, NamedTuple

from scenarios.airline.files import limits
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.spelling import plain

EXAMPLE = "2026-01-15 15:00"
WIDEST_OFFSET = timedelta(hours=14)

_ISO = re.compile(r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d")
_USUAL = re.compile(r"20\d\d-\d\d-\d\d[T ]([01]\d|2[0-3]):\d\d([+-](0\d|1[0-3]):[0-5]\d)?", re.ASCII)
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d+)?")
_END_OF_DAY = re.compile(r"(?<=[T ])24:00(?!:(?!00))|(?<=\d[T ])2400(?!\d)")
_CLOCK = re.compile(r"(^|[ T,])\d?\d[:H]\d\d|\d ?[AP]\.?M|[ T]\d{4} ?(Z|UTC|GMT|[+-][\d:]+)?$")
_YEAR_FIRST = re.compile(r"\D*\d{4}[-/. ](?P<month>\d\d?)[-/. ]|\d{8}")
_DAY_AND_MONTH = re.compile(r"\D*(?P<first>\d\d?)[-/. ]+(?P<second>\d\d?)[-/. ]+\d")
_DAYS_LATER = re.compile(r"[\dM] ?\(?[+-]\d\)?$")  # A timetable's 06:00+1 is the next day, and no offset.
_LONGEST = 80


class Spelling(NamedTuple):
    """What a text may mean. A reading has no tzinfo if the text gives no offset."""

    readings: tuple[datetime, ...]  # Two for a date such as 03/04/2026: month first, then day first.
    order: Literal["day first", "month first"] | None = None  # What the text proves about its writer's habit.
    has_short_year: bool = False


def parse_time(text: str) -> Spelling:
    if _USUAL.fullmatch(text):
        try:
            return Spelling((datetime.fromisoformat(text),))
        except ValueError:
            pass  # Such as 30 February, which is refused below.
    if _DAY_NUMBER.fullmatch(text):
        cause = f"{quote(text)} is a spreadsheet's day number, whose first day and precision vary"
        raise BadCell(cause, "Format the column as a date with a time, and save the file again.")
    typed, is_end_of_day = _END_OF_DAY.subn("00:00", plain(text).upper().replace("\N{MINUS SIGN}", "-"))
    try:
        spelling = _iso(typed) or _spelled_out(typed)
    except (ValueError, ArithmeticError):
        raise BadCell(f"{quote(text)} is not a date with a time of day", f"Write it like {EXAMPLE}.") from None
    offset = spelling.readings[0].utcoffset() or timedelta()
    if spelling.readings[0].year not in limits.YEARS:
        raise BadCell(f"{quote(text)} is in the year {spelling.readings[0].year}", "Correct the year.")
    if abs(offset) > WIDEST_OFFSET or offset.seconds % 60:
        raise BadCell(f"{quote(text)} has an offset that no place uses", "Correct it, or leave it out.")
    if is_end_of_day:
        return spelling._replace(readings=tuple(reading + timedelta(days=1) for reading in spelling.readings))
    return spelling


def _iso(text: str) -> Spelling | None:
    if _ISO.match(text):
        with suppress(ValueError):
            return Spelling((datetime.fromisoformat(text),))
    return None


def _spelled_out(text: str) -> Spelling:
    year_first = _YEAR_FIRST.match(text)
    has_no_such_month = year_first and int(year_first["month"] or 1) > 12
    if len(text) > _LONGEST or has_no_such_month or not _CLOCK.search(text) or _DAYS_LATER.search(text):
        raise ValueError(text)
    # dateutil would read UTC+2 as POSIX does, two hours west.
    text = re.sub(r"(UTC|GMT) ?(?=[+-]\d)", "", text)
    reading = _complete(text, is_day_first=False)
    has_short_year = str(reading.year) not in text
    if year_first or not (numbers := _DAY_AND_MONTH.match(text)) or numbers["first"] == numbers["second"]:
        return Spelling((reading,), None, has_short_year)
    first, second = int(numbers["first"]), int(numbers["second"])
    if max(first, second) > 12:
        return Spelling((reading,), "day first" if first > 12 else "month first", has_short_year)
    return Spelling(tuple(dict.fromkeys((reading, _complete(text, is_day_first=True)))), None, has_short_year)


def _complete(text: str, is_day_first: bool) -> datetime:
    # Imported here because ISO 8601 needs none of it.
    from dateutil.parser import parse

    # dateutil fills in what a text leaves out, so a text is complete if two different fillings agree.
    one, other = (
        parse(text, default=filling, dayfirst=is_day_first, tzinfos=_zone)
        for filling in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
    )
    if one != other:
        raise ValueError(text)
    return one


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset)) if offset else UTC
    if name:
        cause = f"the zone {quote(name)} is ambiguous, as places share such abbreviations"
        raise BadCell(cause, "Write the offset, such as -06:00, or leave it out to use the airport's clock.")
    return None
