"""Bookings as reservation systems export them: a row for each segment, whose flight is a number and a date."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from scenarios.airline.files import limits
from scenarios.airline.files.cells import whole_number
from scenarios.airline.files.directory import Day, Directory, designator
from scenarios.airline.files.exports.days import day_of, parse_day, read_days
from scenarios.airline.files.exports.lookup import Reference, find_legs, references
from scenarios.airline.files.exports.travellers import all_needs, count_travellers, highest_tier
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.itineraries import TRIP_MARK, parse_cabins
from scenarios.airline.files.spelling import fold, visible
from scenarios.airline.files.table import AT_FAULT, Table
from scenarios.airline.files.times import Clock
from scenarios.airline.files.vocabulary import (
    SEGMENT_CODES,
    SEGMENT_WORDS,
    Holding,
    readable,
    segment_code,
)

# Of one segment, and so not of the booking.
_OF_A_SEGMENT = ("flights", "cabin", "segment", "date", "origin", "destination", "segment_status", "traveller", "type")


def read_holdings(table: Table) -> list[Holding | None]:
    """Whether each row holds a seat."""
    return table.read("segment_status", _parse_holding, "confirmed")


def drop_unheld(table: Table, holdings: Sequence[Holding | None]) -> None:
    ids = table.cells("booking")
    rows = [row for row, holding in enumerate(holdings) if holding == "confirmed"]
    if len(rows) < len(ids):
        statuses, held = table.cells("segment_status"), {ids[row] for row in rows}
        unheld = [row for row, holding in enumerate(holdings) if holding != "confirmed"]
        codes = ", ".join(sorted({visible(statuses[row]) for row in unheld}))
        table.assume(
            f"segments that are dead or waitlisted ({codes}) hold no seat",
            (f"{ids[row]} {table.cells('flights')[row]}" for row in unheld),
        )
        gone = dict.fromkeys(ids[row] for row in unheld if ids[row] not in held)
        table.assume("a booking with no other segment is left out, and is not rebooked", gone)
        table.keep(rows)


def resolve_flights(table: Table, directory: Directory, clock: Clock) -> None:
    """Write ids in place of the numbers that a date or an origin goes with."""
    if "date" in table.guessed and not _dates_are_of_flights(table, directory, clock):
        del table.columns["date"]
    elif "date" in table.guessed:
        table.assume(f"{table.titles['date']} is the day on which each row's flight leaves")
    if not {"date", "origin"} & table.columns.keys():
        return
    dates, is_strict = table.cells("date"), "origin" in table.layout.source.columns
    days = read_days(table, "date", dates, clock, directory)
    keys = references(table, "flights", days)

    def resolve(key: tuple[str, Day | None, str, str]) -> str:
        reference = Reference(*key)
        words = re.sub(r"[,;|>]|(?=/)|(?<=/)", " ", reference.text).split()
        if not words or (reference.day is None and not is_strict and all(map(directory.legs.__contains__, words))):
            return reference.text
        if len(words) == 1 or designator(reference.text) or directory.named(reference.text):
            return " ".join(find_legs(directory, reference, is_strict=is_strict))
        return _resolve_several(directory, words, reference) if directory.named(words[0]) else reference.text

    is_lost = [day is None and bool(cell.strip()) for day, cell in zip(days, dates, strict=True)]
    found = table.derive(
        "flights",
        [None if lost else key for key, lost in zip(keys, is_lost, strict=True)],
        lambda key: key and resolve(key),
    )
    table.columns["flights"] = [AT_FAULT if text is None else text for text in found]


def join_segments(table: Table, directory: Directory, find: Callable[[str], Sequence[str]]) -> None:
    """Leave one row for each booking. `find` gives the ids in a cell of flights."""
    groups: dict[object, list[int]] = defaultdict(list)
    for row, name in enumerate(table.names()):
        groups[name or row].append(row)
    if "traveller" in table.columns:
        count_travellers(table, groups.values())
    if not (several := [rows for rows in groups.values() if len(rows) > 1]):
        return
    rows = [row for group in several for row in group]
    cells = table.cells("flights")
    parts = table.part(rows)
    found = dict(
        zip(rows, parts.read("flights", find) if "flights" in table.columns else [()] * len(rows), strict=True)
    )
    cabins = dict(
        zip(
            rows,
            parts.derive(
                "cabin",
                [(cabin, len(found[row] or ())) for cabin, row in zip(parts.cells("cabin"), rows, strict=True)],
                _cabins,
            ),
            strict=True,
        )
    )
    numbers = dict(zip(rows, _sequence(parts), strict=True))
    flights, seats = list(cells), list(table.cells("cabin"))
    for group in several:
        first = group[0]
        if all(found[row] for row in group) and (order := _in_order(table, directory, group, found, numbers)):
            flights[first] = " ".join([name for row in order for name in found[row] or ()])
            seats[first] = (
                " ".join([cabins[row] or "" for row in order]) if all(cabins[row] is not None for row in order) else ""
            )
            if any(cabins[row] == "" for row in order) and seats[first].strip():
                seats[first] = " ".join([cabins[row] or " ".join("Y" * len(found[row] or ())) for row in order])
        else:
            flights[first], seats[first] = AT_FAULT, ""
    if "flights" in table.columns:
        table.columns["flights"] = flights
    if "flights" in table.columns and "cabin" in table.columns:
        table.columns["cabin"] = seats
    table.others = [(title, cells) for title, cells in table.others if title.strip() != table.titles.get("segment")]
    merge_rows(table, several)
    table.keep([group[0] for group in groups.values()])
    table.assume(
        "rows with the same booking are its segments, in the order of "
        + table.titles.get("segment", "segment" if "segment" in table.columns else "departure")
    )


def merge_rows(table: Table, groups: Sequence[Sequence[int]]) -> None:
    """Put what the rows of each group say of their booking into the first."""

    def merged(cells: Sequence[str], column: str | None) -> list[str]:
        firsts = list(cells)
        for group in groups:
            if len(values := dict.fromkeys([cells[row] for row in group])) > 1:
                texts = [cell for cell in values if visible(cell)] or [""]
                firsts[group[0]] = _combined(table, column, texts, group)
        return firsts

    for column, cells in table.columns.items():
        if column not in (*_OF_A_SEGMENT, "booking"):
            table.columns[column] = merged(cells, column)
    table.others = [(title, merged(cells, None)) for title, cells in table.others]


def _combined(table: Table, column: str | None, texts: Sequence[str], rows: Sequence[int]) -> str:
    if column is None:
        return "; ".join(texts)
    if column == "needs":
        return all_needs(texts)
    if column == "tier":
        return highest_tier(texts)
    if len({re.sub(r"\.0+$", "", visible(text)).casefold() for text in texts}) > 1:
        row = next(row for row in rows if table.columns[column][row] == texts[1])
        cause = f"{quote(texts[1])} differs from {quote(texts[0])} on line {table.lines[rows[0]]}, in the same booking"
        table.fault(row, column, cause, "Make them agree, or give each party an id of its own.")
    return texts[0]


def _parse_holding(text: str) -> Holding:
    if holding := SEGMENT_CODES.get(segment_code(text)) or SEGMENT_WORDS.get(fold(text)):
        return holding
    example = f'[values] segment_status = {{ "{text[:20]}" = "..." }}'
    suggestion = f'Map it in case.toml to "confirmed", "waitlisted" or "dead": {example}.'
    raise BadCell(f"{quote(text)} does not say whether the segment holds a seat", suggestion)


def _dates_are_of_flights(table: Table, directory: Directory, clock: Clock) -> bool:
    """A column that is only called `date` may be the user's own, such as the day of the sale."""
    sample = list(dict.fromkeys(zip(table.cells("flights"), table.cells("date"), strict=True)))[:200]
    agree = 0
    for cell, date in sample:
        names = directory.named(cell) or directory.named((cell.split() or [""])[0])
        spellings = [parse_day(date, clock.now)] if readable([date], lambda text: parse_day(text, clock.now)) else []
        days = {day_of(time) for spelling in spellings for time in spelling.readings}
        agree += any(directory.legs[name].day in days for name in names)
    is_plain = fold(table.titles["date"]) != "date" or len(set(table.cells("booking"))) < len(table.lines)
    if 2 * agree < len(sample) and not is_plain:
        table.assume("the column date is your own, as it is not the day of the flights")
        return False
    return True


def _resolve_several(directory: Directory, words: Sequence[str], reference: Reference) -> str:
    """The date is that of the first flight. A later number that repeats is known only if it is a connection."""
    names = find_legs(directory, Reference(words[0], reference.day, reference.origin), is_strict=False)
    for word in words[1:]:
        if (word in directory.legs and len(directory.named(word)) == 1) or len(named := directory.named(word)) < 2:
            names += directory.named(word) or [word]
            continue
        following = directory.onward(names[-1], named) if names[-1] in directory.legs else None
        visited = [directory.legs[name].origin for name in names if name in directory.legs]
        is_connection = following and directory.legs[following].destination not in visited
        names.append(following if following and is_connection else directory.one_of(word, named))
    return " ".join(names)


def _cabins(key: tuple[str, int]) -> str:
    return " ".join(parse_cabins(text, (key[1],))) if (text := visible(key[0])) else ""


def _sequence(table: Table) -> Sequence[int | None]:
    return table.read("segment", whole_number(0, limits.BOOKINGS))


def _in_order(
    table: Table,
    directory: Directory,
    rows: Sequence[int],
    found: dict[int, Sequence[str] | None],
    numbers: dict[int, int | None],
) -> list[int]:
    """The rows of one booking, as it flies them. Empty if they are not one party's segments."""
    legs = {row: [directory.legs[name] for name in found[row] or () if name != TRIP_MARK] for row in rows}
    departures = {row: time.minute for row in rows if (time := legs[row][0].departure)}
    if len(departures) < len(rows):
        return []
    is_numbered = all(numbers[row] is not None for row in rows)
    order = sorted(rows, key=lambda row: (numbers[row] if is_numbered else 0, departures[row]))
    if "traveller" in table.columns:
        order = sorted(_first_of_each(order, found), key=order.index)
    for earlier, later in pairwise(order):
        name, line = quote(table.cells("booking")[later]), table.lines[earlier]
        if found[earlier] == found[later]:
            cause = f"{name} is already the id on line {line}, with the same flight"
            suggestion = "Give each segment one row. If each traveller has a row, map traveller to the column of names."
            table.fault(later, "booking", cause, suggestion)
        elif (
            departures[earlier] <= departures[later]
            and (
                legs[earlier][0].origin == legs[later][0].origin == legs[earlier][-1].origin
                or departures[later] < (legs[earlier][-1].arrival or 0)
            )
            and departures[later] - departures[earlier] < 24 * 60
        ):
            cause = f"{name} is already the id on line {line}, with a flight that this one cannot follow"
            table.fault(later, "booking", cause, "Give each party an id of its own, or mark the segment that is dead.")
        else:
            continue
        return []
    return order


def _first_of_each(rows: Iterable[int], found: dict[int, Sequence[str] | None]) -> Iterable[int]:
    return {tuple(found[row] or ()): row for row in reversed(list(rows))}.values()
