"""A folder that holds only what has changed in a case.

An empty cell leaves a value as it is. A dash clears it, which gives it its column's default.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS, Booking, Case, Crew, Flight, Gate, Hotel, Network
from scenarios.airline.domain.clock import local_time
from scenarios.airline.domain.rules import Rules
from scenarios.airline.files.booking_times import BookingTimes
from scenarios.airline.files.bookings import BOOKINGS, Manifest, read_bookings
from scenarios.airline.files.clocks import Clocks
from scenarios.airline.files.directory import Directory, leg_of
from scenarios.airline.files.exports import changes, travellers
from scenarios.airline.files.faults import Fault
from scenarios.airline.files.flight_columns import FLIGHTS
from scenarios.airline.files.flights import read_flights, tidy
from scenarios.airline.files.itineraries import TRIP_MARK, marked_parts
from scenarios.airline.files.lookalikes import check_booking_columns
from scenarios.airline.files.network import read_ground, read_min_connections
from scenarios.airline.files.places import check_airports
from scenarios.airline.files.reader import CaseFolder, Opened, open_folder
from scenarios.airline.files.remark_columns import REMARKS, names_in
from scenarios.airline.files.resources import read_crews, read_gates, read_hotels
from scenarios.airline.files.spelling import fold, visible
from scenarios.airline.files.table import Table

Item = TypeVar("Item", bound=Flight | Booking | Crew | Gate | Hotel)
Cells = Mapping[str, object]
Codeshares = Mapping[str, Sequence[str]]

CLEAR = "-"
# The fields of a booking that each column sets, other than its flights and cabins.
_BOOKING_FIELDS = {
    "passengers": ("passengers",),
    "needs": ("is_medical", "is_minor", "is_assisted", "codes"),
    "deadline": ("deadline",),
    "max_delay_hours": ("max_delay",),
    "tier": ("tier",),
    "volunteer": ("is_volunteer",),
    "ready": ("ready",),
}


def read_partial(path: Path, base: CaseFolder) -> CaseFolder:
    """`base` with the folder's changes, or a CaseError. What they do not change is the same object as in `base`."""
    opened, case = open_folder(path, base.description, base.case.flights, base.case), base.case
    terms, rulebook, clock = opened.terms or case.terms, opened.rulebook or case.rulebook, opened.clock
    tables, remarks = opened.tables, opened.description.get(REMARKS, ())
    names = names_in(tables, remarks)
    if not set(remarks) <= set(base.remarks):  # The run knows too little of the other bookings to mask their remarks.
        cause = "changed rows cannot name a new column of remarks"
        opened.findings.faults.append(Fault("case.toml", None, REMARKS, cause, "Name it in a whole snapshot."))
    flights, codeshares = case.flights, base.description.get("codeshares", {})
    for name in filter(tables.__contains__, ("flights", "seats")):
        flights, codeshares = _flights(opened, tables[name], flights, codeshares)
    clocks = Clocks(flights, may_override=clock.utc_is_local)
    network = _network(opened, case.network, clocks.changes(terms.now))
    bookings, columns, notes = case.bookings, base.columns, base.notes
    if "bookings" in tables or "passengers" in tables:
        changed, gone = _bookings(opened, case, flights, codeshares, Rules(terms, rulebook, network))
        bookings = _merged([each for each in bookings if each.id not in gone] if gone else bookings, changed.bookings)
        travellers_own = tables["passengers"].others if "passengers" in tables else ()
        columns, notes = _notes(base, changed, {fold(title) for title, _ in travellers_own} & set(map(fold, remarks)))

    def on_clock(minute: int, airport: str) -> str:
        return local_time(minute, clocks.offset(airport, minute) or 0)

    def crew_cells(crew: Crew) -> Cells:
        report = on_clock(crew.report, crew.airport) if crew.clock_airport else local_time(crew.report, crew.offset)
        kept = {"segments": crew.segments, "clock_airport": crew.clock_airport, "acclimated": crew.is_acclimated}
        return {"airport": crew.airport, "report": report, **kept}

    def gate_cells(gate: Gate) -> Cells:
        window = {"free_from": gate.free_from, "free_until": gate.free_until}
        return {"airport": gate.airport} | {column: on_clock(time, gate.airport) for column, time in window.items()}

    crews = _changed(tables.get("crews"), case.crews, crew_cells, lambda table: read_crews(table, clock, clocks))
    gates = _changed(tables.get("gates"), case.gates, gate_cells, lambda table: read_gates(table, clock))
    hotels = _changed(tables.get("hotels"), case.hotels, _hotel_cells, read_hotels)
    check_airports(tables, {code for flight in flights for code in (flight.origin, flight.lands_at)})
    opened.raise_faults()
    changed_case = Case(terms, rulebook, flights, bookings, crews, gates, hotels, network)
    return CaseFolder(changed_case, columns, notes, opened.to_keep(codeshares), base.assumed, names)


def _changed(
    table: Table | None,
    items: tuple[Item, ...],
    cells_of: Callable[[Item], Cells],
    read: Callable[[Table], Sequence[Item]],
) -> tuple[Item, ...]:
    if table is None:
        return items
    _complete(table, _find(table, items), cells_of)
    return _merged(items, read(table))


def _find(table: Table, items: Iterable[Item]) -> list[Item | None]:
    """The item that each row changes, or None if it is new. Ids are found in any letter case."""
    names = [" ".join(visible(cell).split()) for cell in table.cells(table.layout.required[0])]
    wanted = {name.casefold() for name in names}
    close = [item for item in items if item.id.casefold() in wanted]
    by_id = {item.id.casefold(): item for item in close} | {item.id: item for item in close}
    return [by_id.get(name) or by_id.get(name.casefold()) for name in names]


def _complete(table: Table, olds: Sequence[Item | None], cells_of: Callable[[Item], Cells]) -> None:
    """Write what each row leaves out into it, so that it is read and checked as a whole row is."""
    key, *required = table.layout.required
    rows = [{} if old is None else {key: old.id, **cells_of(old)} for old in olds]
    for column in dict.fromkeys([*table.columns, *(column for row in rows for column in row), *required]):
        typed = [
            "" if column == key and row else visible(cell) for cell, row in zip(table.cells(column), rows, strict=True)
        ]
        table.columns[column] = [
            "" if cell == CLEAR else cell or str(row.get(column, "")) for cell, row in zip(typed, rows, strict=True)
        ]
    incomplete = set()
    for place, old in enumerate(olds):
        if old is None and (missing := [column for column in required if not table.columns[column][place]]):
            cause = f"the run has no {key} {table.columns[key][place]!r}, and a new one needs {', '.join(missing)}"
            table.fault(place, key, cause, "Correct the id, or fill in the row.")
            incomplete.add(place)
    if incomplete:
        table.keep([place for place in range(len(olds)) if place not in incomplete])


def _merged(items: Sequence[Item], changed: Sequence[Item]) -> tuple[Item, ...]:
    new = {item.id: item for item in changed}
    merged = list(items)
    for place in [place for place, item in enumerate(items) if item.id in new]:
        if (item := new.pop(items[place].id)) != items[place]:
            merged[place] = item
    return (*merged, *new.values())


def _directory(flights: Sequence[Flight], codeshares: Codeshares) -> Directory:
    return Directory({flight.id: leg_of(flight) for flight in flights}, codeshares)


def _flights(
    opened: Opened, table: Table, flights: tuple[Flight, ...], codeshares: Codeshares
) -> tuple[tuple[Flight, ...], Codeshares]:
    tidy(table)
    table.layout = replace(FLIGHTS.for_changes(), source=table.layout.source)
    directory, by_id = _directory(flights, codeshares), {flight.id: flight for flight in flights}
    table.columns["id"] = ids = changes.match_flights(table, directory, opened.clock)
    # A diversion ends with its status.
    restated = {name for name, cell in zip(ids, table.cells("status"), strict=True) if _undiverts(cell)}

    def cells_of(old: Flight) -> Cells:
        date = changes.date_of(directory, old.id, is_utc=table.layout.source.times == "utc")
        return _flight_cells(old) | {"date": date} | ({"diverted_to": ""} if old.id in restated else {})

    _complete(table, list(map(by_id.get, ids)), cells_of)
    schedule = read_flights(table, opened.clock, opened.terms, flights)
    added = schedule.directory.codeshares if schedule.directory else {}
    codeshares = {**codeshares, **{number: sorted({*codeshares.get(number, ()), *added[number]}) for number in added}}
    return _merged(flights, schedule.flights), codeshares


def _undiverts(status: str) -> bool:
    return bool(visible(status)) and not fold(status).startswith(("div", "dvt"))


def _flight_cells(flight: Flight) -> dict[str, object]:
    return {
        "origin": flight.origin,
        "destination": flight.destination,
        "departure": local_time(flight.scheduled_departure, flight.origin_offset),
        "arrival": local_time(flight.scheduled_arrival, flight.destination_offset),
        "status": flight.status,
        "diverted_to": flight.diverted_to,
        "delay_minutes": flight.delay,
        "stops": flight.stops,
        "seat_cost": flight.seat_cost,
        **{f"free_{cabin}": seats for cabin, seats in zip(CABINS, flight.free, strict=True)},
    }


def _hotel_cells(hotel: Hotel) -> Cells:
    return {"airport": hotel.airport, "rooms": hotel.rooms, "rate": f"{hotel.rate // 100}.{hotel.rate % 100:02}"}


def _booking_cells(booking: Booking) -> Cells:
    flights = f" {TRIP_MARK} ".join(map(" ".join, marked_parts(booking.flights, booking.trip_starts)))
    return {
        "flights": flights,
        "cabin": " ".join(booking.cabins) if len(set(booking.cabins)) > 1 else booking.cabins[0],
    }


def _bookings(
    opened: Opened, case: Case, flights: Sequence[Flight], codeshares: Codeshares, rules: Rules
) -> tuple[Manifest, set[str]]:
    """The bookings that change, and the ids of those that no longer hold a seat."""
    directory, passengers = _directory(flights, codeshares), opened.tables.get("passengers")
    table = opened.tables.get("bookings") or _with_no_rows(opened.tables["passengers"])
    olds: dict[str, Booking] = {}
    for each in filter(None, (table, passengers)):
        found = _find(each, case.bookings)
        olds |= {old.id: old for old in found if old}
        each.columns["booking"] = [
            old.id if old else cell for old, cell in zip(found, each.cells("booking"), strict=True)
        ]
    check_booking_columns(table, is_counted=passengers is not None)
    gone = changes.change_segments(table, directory, opened.clock, olds)
    if passengers:
        changes.add_bookings(table, passengers)
    table.keep([row for row, name in enumerate(table.cells("booking")) if name not in gone])
    before = _unstated(table)
    if passengers:
        travellers.join_passengers(table, passengers, rules.rulebook, [*table.cells("booking"), *gone], olds)
    unstated = _unstated(table)
    _complete(table, list(map(olds.get, table.cells("booking"))), _booking_cells)
    times = None if table.faults else BookingTimes(flights, rules)
    manifest = read_bookings(table, directory, opened.clock, rules.rulebook, times)

    def completed(new: Booking) -> Booking:
        if (old := olds.get(new.id)) is None:
            return new
        kept = {field: getattr(old, field) for column in unstated[new.id] for field in _BOOKING_FIELDS[column]}
        # The travellers who are listed add to a party, since the others may have needs and tiers too.
        for column in before[new.id] - unstated[new.id] - {"passengers"}:
            kept |= {field: max(getattr(old, field), getattr(new, field)) for field in _BOOKING_FIELDS[column]}
            kept |= {"codes": tuple(sorted({*old.codes, *new.codes}))} if column == "needs" else {}
        return replace(new, **kept)

    return manifest._replace(bookings=tuple(map(completed, manifest.bookings))), gone


def _with_no_rows(passengers: Table) -> Table:
    table = passengers.part([])
    table.layout, table.columns, table.others = BOOKINGS.for_changes(), {"booking": []}, []
    return table


def _unstated(table: Table) -> dict[str, set[str]]:
    """The columns that each booking leaves empty."""
    columns = {column: table.cells(column) for column in _BOOKING_FIELDS}
    ids = table.cells("booking")
    return {
        name: {column for column, cells in columns.items() if not visible(cells[row])} for row, name in enumerate(ids)
    }


def _notes(
    base: CaseFolder, changed: Manifest, additive: set[str]
) -> tuple[tuple[str, ...], Mapping[str, tuple[str, ...]]]:
    """The user's own columns. Every booking has a cell in each. One traveller's remark leaves the others' standing."""
    known = {fold(title): place for place, title in enumerate(base.columns)}
    columns = (*base.columns, *(title for title in changed.columns if fold(title) not in known))
    if not columns:
        return (), {}
    blank, padding = ("",) * len(columns), ("",) * (len(columns) - len(base.columns))
    notes = dict(base.notes)
    if padding:
        notes = {booking.id: notes.get(booking.id, blank[len(padding) :]) + padding for booking in base.case.bookings}
    places = [columns.index(title) if title in columns else known[fold(title)] for title in changed.columns]
    for booking in changed.bookings:
        cells = list(notes.get(booking.id, blank))
        for place, cell in zip(places, changed.notes.get(booking.id, ()), strict=True):
            if visible(cell) not in ("", CLEAR) and cells[place] and fold(columns[place]) in additive:
                cells[place] = "; ".join(dict.fromkeys(f"{cells[place]}; {cell}".split("; ")))
            elif visible(cell):
                cells[place] = "" if visible(cell) == CLEAR else cell
        notes[booking.id] = tuple(cells)
    return columns, notes


def _network(opened: Opened, old: Network, clock_changes: Mapping[str, object]) -> Network:
    connections, ground = old.min_connections, old.ground
    if table := opened.tables.get("airports"):
        connections = dict(sorted((connections | read_min_connections(table)).items()))
    if table := opened.tables.get("ground"):
        ground = read_ground(table, ground)
    return replace(old, min_connections=connections, ground=ground, clock_changes=clock_changes)
