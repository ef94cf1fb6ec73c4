"""A timetable in the fixed columns of IATA's SSIM, chapter 7, as a table with a row for each leg and day."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta, timezone, tzinfo
from itertools import islice
from typing import NamedTuple

from scenarios.airline.domain.airports import find_zone
from scenarios.airline.files.directory import MONTHS, designator, flight_number
from scenarios.airline.files.exports.days import midnight
from scenarios.airline.files.faults import BadCell, Fault, quote
from scenarios.airline.files.layout import Row

HEADER = ["flight", "origin", "destination", "departure", "arrival", "operated_as"]

_RECORD = 200
_CARRY_NO_PASSENGERS = "FVMHAPTKDEWXIN"  # Service types: cargo, mail, positioning, tests, training and the like.
_FOREVER = "00XXX00"
_DAY = timedelta(days=1)


class Period(NamedTuple):
    first: int  # Days since the epoch.
    last: int
    weekdays: str
    weeks: int  # 2 if it flies every other week.

    def has(self, day: int) -> bool:
        is_its_week = (day - self.first) // 7 % self.weeks == 0
        return self.first <= day <= self.last and str((day + 3) % 7 + 1) in self.weekdays and is_its_week

    def days(self) -> Iterator[int]:
        return filter(self.has, range(self.first, min(self.last, self.first + 30) + 1))


class Record(NamedTuple):
    """A leg. Its times count from midnight UTC on a day of its period."""

    line: int
    key: str  # Shared by the legs of one itinerary.
    number: str
    period: Period
    origin: str
    destination: str
    leaves: timedelta
    lands: timedelta
    offsets: tuple[timedelta, timedelta]
    is_utc: bool
    operated_as: str = ""


class Wanted(NamedTuple):
    """A season has far more flights than a disruption can touch."""

    days: Collection[int]  # Every flight of these.
    other_days: Collection[int]  # And on these,
    numbers: Collection[str]  # the flights that another table names, by their digits.


def expand(text: str, file: str, wanted: Wanted, faults: list[Fault]) -> tuple[list[Row], list[int], set[str]]:
    """The rows under HEADER, the line of each, and the numbers that have more than one leg or day."""
    rows, lines = [], []
    operations: Counter[str] = Counter()
    for record in read_records(text, file, faults):
        firsts = list(islice(record.period.days(), 2))
        operations[record.number] += len(firsts)
        days = set(wanted.days)
        if (designator(record.number) or ("", ""))[1] in wanted.numbers:
            days.update(wanted.other_days, firsts if len(firsts) == 1 else ())
        for day in filter(record.period.has, sorted(days)):
            ends = zip((record.leaves, record.lands), record.offsets, (record.origin, record.destination), strict=True)
            times = [
                _iso(midnight(day) + time, offset, None if record.is_utc else find_zone(airport))
                for time, offset, airport in ends
            ]
            rows.append([record.number, record.origin, record.destination, *times, record.operated_as])
            lines.append(record.line)
    return rows, lines, {number for number, count in operations.items() if count > 1}


def read_records(text: str, file: str, faults: list[Fault]) -> list[Record]:
    lines = re.split(r"\r\n|\r|\n", text.rstrip("\x1a\r\n"))
    if len(lines) == 1:  # As on tape, with no line ends.
        lines = [text[start : start + _RECORD] for start in range(0, len(text), _RECORD)]
    records: list[Record] = []
    mode, is_open, is_kept = "", False, False
    for number, line in enumerate(lines, 1):
        kind, line = line[:1], line.ljust(_RECORD)
        try:
            if kind in "34" and (line[_RECORD:].strip() or "\t" in line):
                raise BadCell("the record is not in 200 fixed columns", "Export the file again, and do not edit it.")
            if kind == "2":
                mode, is_open = "?", True
                mode = _field(line, 2, 2, "[UL]", "the time mode, U or L")
            elif kind == "3" and not mode:
                mode = "?"
                raise BadCell("no carrier record says whether the times are local or UTC", "Export the whole file.")
            elif kind == "3" and mode != "?":
                is_kept = False
                if _field(line, 14, 14, "[A-Z]", "a service type") not in _CARRY_NO_PASSENGERS:
                    records.append(_leg(number, line, mode == "U", records))
                    is_kept = True
            elif kind == "4" and is_kept and line[30:33] == "050":  # The data element that names the operating flight.
                records[-1] = records[-1]._replace(operated_as=flight_number(line[39:42].strip() + line[42:47].strip()))
            elif kind == "5":
                mode, is_open = "", False
            elif kind not in "1234" and line.strip("0 "):
                raise BadCell(
                    f"{quote(line.strip())} is not an SSIM record", "Delete the line, or export the file again."
                )
        except BadCell as problem:
            faults.append(problem.at(file, number))
    if is_open and len(lines[-1]) < _RECORD and any(len(line) == _RECORD for line in lines[2:-1]):
        faults.append(
            Fault(file, len(lines), None, "the file ends in the middle of a record", "Copy or export it again.")
        )
    return records


def _leg(number: int, line: str, is_utc: bool, before: Sequence[Record]) -> Record:
    airline = _field(line, 3, 5, "[A-Z0-9]{2}[A-Z ]", "an airline's code").strip()
    digits = int(_field(line, 6, 9, r" *\d+ *", "a flight number"))
    flight = f"{airline}{digits}{_field(line, 2, 2, '[A-Z ]', 'an operational suffix').strip()}"
    weekdays = _field(line, 29, 35, "(?=.*[1-7])" + "".join(f"[{day} ]" for day in range(1, 8)), "days of operation")
    period = Period(
        _date(line, 15), _date(line, 22), weekdays, int(_field(line, 36, 36, "[ 12]", "a frequency rate").strip() or 1)
    )
    if period.last < period.first:
        raise BadCell("the period of operation ends before it starts", "Correct its dates.")
    origin, destination = (_field(line, start, start + 2, "[A-Z]{3}", "an airport") for start in (37, 55))
    offsets = _offset(line, 48), _offset(line, 66)
    # Passengers' times, where they differ from the aircraft's. The dates go with the aircraft's.
    (boards, leaves), (lands, alights) = _times(line, 40), _times(line, 58)
    early, late = _nearest(boards - leaves), _nearest(alights - lands)
    if not is_utc:
        leaves, lands = leaves - offsets[0], lands - offsets[1]
    variation = [
        None if mark == " " else -1 if mark == "A" else int(mark)
        for mark in _field(line, 193, 194, r"[\dA ]{2}", "a date variation")
    ]
    if variation[1] is None:
        lands = leaves + (lands - leaves) % _DAY
    else:
        lands += (variation[1] - (variation[0] or 0)) * _DAY
    key = line[1:11] + line[127]
    # The standard dates each leg by its own departure. Some systems repeat the dates of the first leg instead.
    if (
        int(_field(line, 12, 13, r"[ \d]\d", "a leg's number")) > 1
        and before
        and (before[-1].key, before[-1].period) == (key, period)
    ):
        shift = -((leaves - before[-1].lands) // _DAY) * _DAY if variation[0] is None else variation[0] * _DAY
        if variation[0] and leaves >= before[-1].lands and leaves + shift - before[-1].lands >= _DAY:
            shift = timedelta()
        leaves, lands = leaves + shift, lands + shift
        if leaves < before[-1].lands:
            raise BadCell("the leg leaves before the one before it lands", "Correct its times, or its date variation.")
    return Record(number, key, flight, period, origin, destination, leaves + early, lands + late, offsets, is_utc)


def _field(line: str, first: int, last: int, pattern: str, what: str) -> str:
    """The columns count from 1, as in the standard."""
    if not re.fullmatch(pattern, text := line[first - 1 : last], re.ASCII):
        raise BadCell(
            f"{quote(text)} in columns {first} to {last} is not {what}", "Correct the record, or export it again."
        )
    return text


def _date(line: str, first: int) -> int:
    text = _field(line, first, first + 6, rf"\d\d({'|'.join(MONTHS)})\d\d|{_FOREVER}", "a date such as 02MAR26")
    if text == _FOREVER and first > 15:
        return 10**6
    try:
        return (datetime(2000 + int(text[5:]), MONTHS.index(text[2:5]) + 1, int(text[:2])) - midnight(0)).days
    except ValueError:
        raise BadCell(f"{quote(text)} is not a date", "Correct the period of operation.") from None


def _times(line: str, first: int) -> tuple[timedelta, timedelta]:
    texts = [_field(line, start, start + 3, r"([01]\d|2[0-3])[0-5]\d|2400", "a time") for start in (first, first + 4)]
    one, other = (timedelta(hours=int(text[:2]), minutes=int(text[2:])) for text in texts)
    return one, other


def _nearest(gap: timedelta) -> timedelta:
    return (gap + _DAY / 2) % _DAY - _DAY / 2


def _offset(line: str, first: int) -> timedelta:
    text = _field(line, first, first + 4, r"[+-](0\d|1[0-4])[0-5]\d", "an offset from UTC")
    return int(text[0] + "1") * timedelta(hours=int(text[1:3]), minutes=int(text[3:]))


def _iso(utc: datetime, offset: timedelta, zone: tzinfo | None) -> str:
    """A local time stays on its airport's clock, also where a period runs past a change of clocks."""
    local = utc + offset
    offsets = {local.replace(tzinfo=zone, fold=fold).utcoffset() for fold in (0, 1)}
    is_kept = zone is None or offset in offsets
    return local.replace(tzinfo=timezone(offset) if is_kept else zone).isoformat(timespec="minutes")
