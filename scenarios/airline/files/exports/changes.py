"""The rows of a partial export, matched to the flights and the segments that a run has."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scenarios.airline.domain.case import DAY, Booking
from scenarios.airline.files.directory import Day, Directory, flight_number
from scenarios.airline.files.exports.days import midnight, read_days
from scenarios.airline.files.exports.flight_times import date_in
from scenarios.airline.files.exports.segments import drop_unheld, join_segments, read_holdings, resolve_flights
from scenarios.airline.files.faults import BadCell
from scenarios.airline.files.itineraries import TRIP_MARK, Itineraries
from scenarios.airline.files.spelling import plain
from scenarios.airline.files.table import AT_FAULT, Findings, Table
from scenarios.airline.files.times import Clock


class Segment(NamedTuple):
    flight: str
    cabin: str
    mark: str = ""  # Before it.


def match_flights(table: Table, directory: Directory, clock: Clock) -> list[str]:
    """The id of the flight that each row changes, or nothing for a new one. Rows that cannot be told are dropped."""
    dates = [
        cell if cell.strip() else date_in(time)
        for cell, time in zip(table.cells("date"), table.cells("departure"), strict=True)
    ]
    is_of_ids = not table.layout.source.columns and "date" not in table.columns
    if is_of_ids:  # Then a new departure may well be on another day.
        dates = [
            "" if len(directory.named(cell)) == 1 else date
            for cell, date in zip(table.cells("flight"), dates, strict=True)
        ]
    days = read_days(table, "date" if "date" in table.columns else "departure", dates, clock, directory)

    def find(key: tuple[str, Day | None, str]) -> str:
        text, day, origin = plain(key[0]), key[1], plain(key[2]).upper()
        if text in directory.legs and directory.legs[text].number != text:
            return text
        names = [name for name in directory.named(text) if day is None or day.has(directory.legs[name])]
        if origin and not (is_of_ids and len(names) == 1):
            names = [name for name in names if directory.legs[name].origin == origin]
        return text if day is None and text in names else directory.one_of(text, names) if names else ""

    ids = table.derive("flight", list(zip(table.cells("flight"), days, table.cells("origin"), strict=True)), find)
    numbers = list(map(flight_number, table.cells("flight")))
    is_operator = [
        not name or flight_number(directory.legs[name].number) == number
        for name, number in zip(ids, numbers, strict=True)
    ]
    stated = {name for name, operates in zip(ids, is_operator, strict=True) if operates}
    # A codeshare's row speaks for its flight only if it has no other voice, and does not itself defer to one.
    rows = [
        row
        for row, name in enumerate(ids)
        if name is not None and (is_operator[row] or not (name in stated or table.cells("operated_as")[row].strip()))
    ]
    table.keep(rows)
    return [ids[row] or "" for row in rows]


def date_of(directory: Directory, name: str, *, is_utc: bool) -> str:
    leg = directory.legs[name]
    assert leg.departure
    return f"{midnight(leg.departure.minute // DAY if is_utc else leg.day or 0):%Y-%m-%d}"


def change_segments(table: Table, directory: Directory, clock: Clock, olds: Mapping[str, Booking]) -> set[str]:
    """Leave one row for each booking, with all its flights. Gives the bookings that have none left."""
    holdings, itineraries = read_holdings(table), Itineraries(directory)
    ids = table.cells("booking")
    unheld = table.part([row for row, holding in enumerate(holdings) if holding != "confirmed" and ids[row] in olds])
    for row in range(len(unheld.lines)):
        if not unheld.cells("flights")[row].strip():
            unheld.fault(row, "segment_status", "the row does not say which flight is meant", "Give its flight.")
    drop_unheld(table, holdings)
    resolve_flights(table, directory, clock)
    is_by_segment = bool({"segment", "segment_status", "date"} & table.columns.keys()) or len(set(ids)) < len(ids)
    dead = _dead_flights(unheld, directory, clock)
    if is_by_segment and "flights" in table.columns:
        table.columns["cabin"] = [
            cabin
            if cabin.strip() or name not in olds
            else dict(zip(olds[name].flights, olds[name].cabins, strict=True)).get(flight, olds[name].cabins[0])
            for name, flight, cabin in zip(*map(table.cells, ("booking", "flights", "cabin")), strict=True)
        ]
    join_segments(table, directory, lambda text: itineraries.parse(text).flights)
    if not is_by_segment:
        return set()
    add_bookings(table, unheld)
    flights, cabins, gone = list(table.cells("flights")), list(table.cells("cabin")), set()
    booked = table.derive(
        "flights", flights, lambda text: () if text in ("", AT_FAULT) else itineraries.parse(text).flights
    )
    for row, (name, new) in enumerate(zip(table.cells("booking"), booked, strict=True)):
        if new is None:
            flights[row] = AT_FAULT
        elif name in olds and flights[row] != AT_FAULT and (new or dead[name]):
            letters = each if len(each := cabins[row].split()) == len(new) else [cabins[row]] * len(new)
            try:
                segments = _changed(olds[name], list(map(Segment, new, letters)), dead[name], directory)
            except BadCell as problem:
                table.fault(row, "flights", problem.cause, problem.suggestion)
                continue
            flights[row] = " ".join(f"{segment.mark} {segment.flight}" for segment in segments).strip(f"{TRIP_MARK} ")
            cabins[row] = " ".join(segment.cabin for segment in segments)
            gone |= set() if segments else {name}
    table.columns["flights"], table.columns["cabin"] = flights, cabins
    return gone


def add_bookings(table: Table, other: Table) -> None:
    """An empty row for each booking that only the other table names."""
    present = set(table.cells("booking"))
    more = other.part(
        list({name: row for row, name in enumerate(other.cells("booking")) if name not in present}.values())
    )
    more.columns, more.others = {"booking": more.cells("booking")}, []
    table.extend(more)


def _dead_flights(unheld: Table, directory: Directory, clock: Clock) -> dict[str, set[str]]:
    # A dead segment's flight may be long gone from the timetable.
    unheld.faults, unheld.assumed = Findings([], [])
    unheld.guessed = set()
    resolve_flights(unheld, directory, clock)
    dead: dict[str, set[str]] = defaultdict(set)
    for name, cell in zip(unheld.cells("booking"), unheld.cells("flights"), strict=True):
        dead[name].update(
            found
            for word in (cell, *cell.split())
            for found in ([word] if word in directory.legs else directory.named(word))
        )
    return dead


def _changed(old: Booking, new: Sequence[Segment], dead: set[str], directory: Directory) -> list[Segment]:
    """New flights that join take the place of booked ones between the same two airports. The others stay."""
    legs, stated = directory.legs, {segment.flight: segment for segment in new}

    def leaves(segment: Segment) -> int:
        departure = legs[segment.flight].departure
        return departure.minute if departure else 0

    booked = [
        Segment(flight, stated[flight].cabin if flight in stated else cabin, TRIP_MARK * (place in old.trip_starts))
        for place, (flight, cabin) in enumerate(zip(old.flights, old.cabins, strict=True))
    ]
    chains: list[list[Segment]] = []
    for segment in (segment for segment in new if segment.flight not in old.flights):
        is_onward = chains and directory.onward(chains[-1][-1].flight, [segment.flight])
        if is_onward and legs[segment.flight].destination != legs[chains[-1][0].flight].origin:
            chains[-1].append(segment)
        else:
            chains.append([segment])
    for chain in chains:
        origin, destination = legs[chain[0].flight].origin, legs[chain[-1].flight].destination
        starts = [
            place
            for place, each in enumerate(booked)
            if legs[each.flight].origin == origin and each.flight not in stated
        ]
        runs = [
            (booked[start].flight not in dead, abs(leaves(booked[start]) - leaves(chain[0])), start, end)
            for start in starts
            for end in range(start, len(booked))
            if legs[booked[end].flight].destination == destination
            and stated.keys().isdisjoint(each.flight for each in booked[start : end + 1])
        ]
        if runs:
            *_, start, end = min(runs)
            booked[start : end + 1] = [chain[0]._replace(mark=booked[start].mark), *chain[1:]]
            continue
        for rival in (booked[start] for start in starts if booked[start].flight not in dead):
            if abs(leaves(rival) - leaves(chain[0])) < DAY:
                cause = f"{chain[0].flight} and the booking's {rival.flight} both leave from {origin}"
                raise BadCell(cause, f"Add a row that marks {rival.flight} as dead, such as XX, or as confirmed.")
        booked += chain
    return sorted((each for each in booked if each.flight in stated or each.flight not in dead), key=leaves)
