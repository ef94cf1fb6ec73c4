"""An id for each flight, where numbers repeat. A flight that a run knows keeps the id that it has there."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from scenarios.airline.domain.case import Flight
from scenarios.airline.files.directory import DATED_ID, Leg, day_label, flight_number, leg_of
from scenarios.airline.files.faults import quote
from scenarios.airline.files.table import Table

_RETIMED = 12 * 60  # The most that a flight moves across midnight, where its number flies on other days too.
_NEXT_DAY = 20 * 60


def name_flights(table: Table, legs: Sequence[Leg], known: Sequence[Flight], now: int | None) -> list[str | None]:
    typed = Counter(leg.number for leg in legs)
    is_plain = len(typed) == len(legs) and not (
        table.layout.source.columns or "date" in table.columns or table.repeating
    )
    if is_plain and not known:
        return [leg.number or None for leg in legs]
    if "id" in table.columns:  # The rows of a partial table are matched before they are read.
        ids = {row: name for row, name in enumerate(table.columns["id"]) if name}
    else:
        ids = _recognise(legs, typed, {flight.id: flight for flight in known}, now if is_plain else None)
    if new := [row for row, leg in enumerate(legs) if row not in ids and leg.number]:
        olds = [leg_of(flight) for flight in known]
        numbers = {flight_number(leg.number) for leg in olds} | table.repeating
        taken, kept = {flight.id for flight in known}, set(ids.values())
        others = [leg for leg, flight in zip(olds, known, strict=True) if flight.id not in kept]
        daily = Counter((flight_number(leg.number), leg.day) for leg in (*legs, *others))
        spellings = Counter(map(flight_number, typed))
        for row in new:
            leg, number = legs[row], flight_number(legs[row].number)
            if (typed[leg.number] == 1 and number not in numbers and leg.number not in taken) or DATED_ID.fullmatch(
                leg.number
            ):
                ids[row] = leg.number if is_plain or spellings[number] > 1 else _unpadded(leg.number)
            elif leg.day is not None and leg.origin:
                name = f"{_unpadded(leg.number)}-{day_label(leg.day)}"
                ids[row] = f"{name}-{leg.origin}" if daily[number, leg.day] > 1 or name in taken else name
    names = [ids.get(row) for row in range(len(legs))]
    days = [(leg.number, leg.day, leg.origin) if name else None for leg, name in zip(legs, names, strict=True)]
    for row, first_line in (dict(table.repeats(days)) | dict(table.repeats(names))).items():
        cause = f"{quote(legs[row].number)} is already the id on line {first_line}"
        suggestion = "Give each flight one row. A number may repeat only on another day, or from another airport."
        table.fault(row, "flight", cause, suggestion)
        names[row] = None
    return names


def _recognise(
    legs: Sequence[Leg], typed: Counter[str], known: Mapping[str, Flight], now: int | None
) -> dict[int, str]:
    """The known flight of each row that has one. `now` is given if the table's names are ids, and not numbers."""
    ids = {
        row: leg.number
        for row, leg in enumerate(legs)
        if (old := known.get(leg.number))
        and ((_moved(leg, old) == 0 and leg.origin == old.origin) or DATED_ID.fullmatch(leg.number))
    }
    if len(ids) == len(legs):
        return ids
    by_number: dict[str, list[tuple[Flight, Leg]]] = defaultdict(list)
    for flight in known.values():
        by_number[flight_number((was := leg_of(flight)).number)].append((flight, was))
    pairs = []
    for row, leg in enumerate(legs):
        for flight, was in (siblings := by_number.get(flight_number(leg.number), []) if row not in ids else []):
            moved = _moved(leg, flight)
            if leg.origin == flight.origin and (leg.day == was.day or moved <= _RETIMED):
                pairs.append((leg.day != was.day, moved, row, flight.id))
            elif (
                flight.id in (leg.number, _unpadded(leg.number))
                and typed[leg.number] == len(siblings) == 1
                and (moved < _NEXT_DAY or (now is not None and not flight.has_left(now)))
            ):
                pairs.append((True, moved, row, flight.id))
    taken = set(ids.values())
    for *_, row, name in sorted(pairs):
        if row not in ids and name not in taken:
            ids[row] = name
            taken.add(name)
    return ids


def _unpadded(number: str) -> str:
    return (
        flight_number(number) if re.fullmatch(r"([A-Z][A-Z0-9]|\d[A-Z]|)(0\d{1,3}[A-Z]?|\d+\.0+)", number) else number
    )


def _moved(leg: Leg, flight: Flight) -> int:
    return abs(leg.departure.minute - flight.scheduled_departure) if leg.departure else 0
