"""Seats and status as inventory systems give them: by pattern, by difference, in flags, or in a table of their own."""

from collections.abc import Sequence

from scenarios.airline.domain.case import CABINS
from scenarios.airline.files import limits
from scenarios.airline.files.cells import whole_number, yes_or_no
from scenarios.airline.files.directory import Directory, flight_number
from scenarios.airline.files.exports.days import read_days
from scenarios.airline.files.exports.lookup import Reference, find_legs, references
from scenarios.airline.files.faults import quote
from scenarios.airline.files.flight_columns import FLIGHTS, read_states
from scenarios.airline.files.itineraries import parse_cabins
from scenarios.airline.files.layout import listed_titles
from scenarios.airline.files.spelling import visible
from scenarios.airline.files.table import Table
from scenarios.airline.files.times import Clock
from scenarios.airline.files.vocabulary import cabin_in

_IDENTITY = ("flight", "date", "origin", "destination", "departure")


def restate_inventory(table: Table) -> None:
    if "*" in (pattern := table.layout.source.columns.get("free", [""])[0]):
        _take_by_pattern(table, pattern)
    elif "free" in table.columns or "cabin" in table.columns:
        _one_row_for_each_flight(table)
    for cabin in CABINS:
        _subtract_booked(table, cabin)
    for flag in filter(table.columns.__contains__, ("cancelled", "diverted")):
        marks = zip(table.read(flag, yes_or_no), table.cells("status"), strict=True)
        # In a partial table an empty status would keep a cancellation that the flag has lifted.
        table.columns["status"] = [
            flag if mark else cell or ("" if mark is None else "scheduled") for mark, cell in marks
        ]


def join_seats(table: Table, ids: Sequence[str | None], seats: Table, directory: Directory, clock: Clock) -> None:
    """Write the cells of a table of seats into the rows of their flights."""
    before = len(table.faults)
    read_states(seats)
    found = seat_rows(seats, directory, clock)
    if len(table.faults) > before:
        return
    for column in (*FLIGHTS.optional, "estimated_departure"):
        if column in seats.columns:
            stated, cells = seats.columns[column], zip(ids, table.cells(column), strict=True)
            table.columns[column] = [
                visible(stated[found[name]]) or cell if name in found else cell for name, cell in cells
            ]
    seats.assume(
        "a flight with no row here operates, and has no free seats", (name for name in ids if name not in found)
    )


def seat_rows(seats: Table, directory: Directory, clock: Clock) -> dict[str, int]:
    """The row for each flight that has one."""
    days = read_days(seats, "date", seats.cells("date"), clock, directory)
    keys = [
        None if cell.strip() and not key[1] else key
        for key, cell in zip(references(seats, "flight", days), seats.cells("date"), strict=True)
    ]
    named = seats.derive(
        "flight", keys, lambda key: key and find_legs(directory, Reference(*key), is_strict=True, or_all=True)
    )
    found: dict[str, int] = {}
    for row, (cell, names) in enumerate(zip(seats.cells("flight"), named, strict=True)):
        for name in names or ():
            if flight_number(cell) in directory.codeshares and flight_number(
                directory.legs[name].number
            ) != flight_number(cell):
                continue
            if found.setdefault(name, row) != row:
                cause = f"{name} is already on line {seats.lines[found[name]]}"
                seats.fault(
                    row, "flight", cause, "Give each leg one row, or map cabin and free for a row for each cabin."
                )
    return found


def _take_by_pattern(table: Table, pattern: str) -> None:
    matches = [
        (named[0], title, cells)
        for title, cells in table.others
        if (named := cabin_in(title)) and named[1].casefold() == pattern.casefold()
    ]
    for cabin, title, cells in matches:
        if [each[0] for each in matches].count(cabin) > 1:
            table.fault(
                None,
                title,
                f"more than one column is {quote(pattern)} for cabin {cabin}",
                f"Map free_{cabin} by its title.",
            )
        elif f"free_{cabin}" not in table.columns:
            table.columns[f"free_{cabin}"], table.titles[f"free_{cabin}"] = cells, visible(title)
            table.assume(f"free_{cabin} is {visible(title)}")
    if not (matches or table.layout.is_partial or any(f"free_{cabin}" in table.columns for cabin in CABINS)):
        cause = f"no title is {quote(pattern)} with a cabin in place of the *"
        table.fault(None, "free", cause, f"The file also has {listed_titles([title for title, _ in table.others])}.")
        table.misnamed.add("free")


def _subtract_booked(table: Table, cabin: str) -> None:
    free, parts = f"free_{cabin}", (f"capacity_{cabin}", f"booked_{cabin}")
    if not (given := [part for part in parts if part in table.columns]) or free in table.columns:
        return
    if len(given) == 1:
        table.fault(None, given[0], f"the free seats take both {' and '.join(parts)}", f"Give both, or else {free}.")
        table.misnamed.add(free)
        return
    cells = []
    for row, counts in enumerate(
        zip(*(table.read(part, whole_number(0, limits.SEATS), -1) for part in parts), strict=True)
    ):
        capacity, booked = counts
        if counts.count(-1) == 1 and 0 not in counts:
            table.fault(row, parts[counts.index(-1)], "the cell is empty", "Fill it in.")
        cells.append("" if capacity is None or booked is None or -1 in counts else str(capacity - booked))
    table.columns[free] = cells


def _one_row_for_each_flight(table: Table) -> None:
    """From a row for each flight and cabin. With no column of cabins, the seats are in economy."""
    free = table.read("free", whole_number(-limits.SEATS, limits.SEATS))
    if "cabin" not in table.columns:
        table.assume(f"the seats in {table.titles['free']} are all in economy")
    cabins = table.derive(
        "cabin", table.cells("cabin"), lambda text: parse_cabins(text if "cabin" in table.columns else "Y", (1,))[0]
    )
    firsts: dict[tuple[str, ...], int] = {}
    seats: dict[tuple[int, str], str] = {}
    others = [column for column in table.columns if column not in ("cabin", "free")]
    for row, key in enumerate(zip(*map(table.cells, _IDENTITY), strict=True)):
        first, cabin = firsts.setdefault(key, row), cabins[row] or ""
        if cabin and (first, cabin) in seats:
            cause = f"the flight on line {table.lines[first]} has two rows for cabin {cabin}"
            table.fault(
                row, "cabin", cause, "Give one row for each cabin. Fare classes share seats, and do not add up."
            )
        elif column := next(
            (
                name
                for name in others
                if table.columns[name][row].strip() not in ("", table.columns[name][first].strip())
            ),
            None,
        ):
            table.fault(
                row, column, f"this differs from the flight's row on line {table.lines[first]}", "Make them agree."
            )
        seats[first, cabin] = "" if free[row] is None else str(free[row])
    table.keep(rows := list(firsts.values()))
    for cabin in filter(None, set(cabins)):
        table.columns[f"free_{cabin}"] = [seats.get((row, cabin), "") for row in rows]
