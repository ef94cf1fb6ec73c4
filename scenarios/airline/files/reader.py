"""Reading a case folder, with every fault of every file reported at once."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from scenarios.airline.domain.case import Case, Flight, Network, Terms
from scenarios.airline.domain.rules import Rules
from scenarios.airline.files.booking_times import BookingTimes
from scenarios.airline.files.bookings import BOOKINGS, Manifest, read_bookings
from scenarios.airline.files.faults import BadCell, CaseError, Fault
from scenarios.airline.files.flights import FLIGHTS, Schedule, read_flights
from scenarios.airline.files.folder import TABLE_SUFFIXES, find_file, list_folder, resembles
from scenarios.airline.files.layout import Layout
from scenarios.airline.files.network import AIRPORTS, GROUND, read_ground, read_min_connections
from scenarios.airline.files.places import check_airports
from scenarios.airline.files.resources import CREWS, GATES, HOTELS, read_crews, read_gates, read_hotels
from scenarios.airline.files.settings import CaseSettings, read_settings
from scenarios.airline.files.sheets import read_rows
from scenarios.airline.files.table import Table
from scenarios.airline.files.times import Clock
from scenarios.airline.rulebooks.rulebook import Rulebook

_LAYOUTS = (FLIGHTS, BOOKINGS, CREWS, GATES, HOTELS, AIRPORTS, GROUND)


class CaseFolder(Struct, frozen=True):
    """A case, and beside it the user's own columns of the bookings file, which decide nothing."""

    case: Case
    columns: tuple[str, ...]  # Their headers, as typed.
    notes: Mapping[str, tuple[str, ...]]  # Their cells by booking, unchanged. Empty if there are no such columns.
    description: dict[str, Any] = {}  # How its files are written, as JSON data. It serves later snapshots too.


class Opened(NamedTuple):
    """A folder's settings and its tables as text. A part that is at fault is None, or left out."""

    terms: Terms | None
    rulebook: Rulebook | None
    clock: Clock
    description: dict[str, Any]
    tables: dict[str, Table]
    faults: list[Fault]

    def raise_faults(self) -> None:
        if self.faults:
            raise CaseError(sorted(self.faults, key=lambda fault: (fault.file, fault.line or 0)))


def read_case(folder: Path, description: Mapping[str, Any] | None = None, known: Sequence[Flight] = ()) -> CaseFolder:
    """Read a case, or raise a CaseError that lists all that is wrong with it.

    For a later snapshot of a run, `description` serves where the folder has none, and `known` flights keep their ids.
    """
    with _collection_paused():
        return _read(open_folder(folder, description or {}))


def open_folder(folder: Path, description: Mapping[str, Any], base: Case | None = None) -> Opened:
    """With `base`, the folder holds only changes to that case."""
    try:
        paths = list_folder(folder, is_partial=base is not None)
    except BadCell as problem:
        raise CaseError([problem.at(str(folder))]) from None
    faults: list[Fault] = []
    terms, rulebook, clock = _settings(paths, faults, description, base)
    layouts = [layout.for_changes() for layout in _LAYOUTS] if base else _LAYOUTS
    tables = {layout.name: table for layout in layouts if (table := _table(paths, layout, faults))}
    if not (tables or faults or any(path.name.casefold() == "case.toml" for path in paths)):
        cause = "the folder holds no case.toml and no table of a case"
        faults.append(Fault(str(folder), None, None, cause, "Put the changed rows in flights.csv or bookings.csv."))
    return Opened(terms, rulebook, clock, {"utc_is_local": True} if clock.utc_is_local else {}, tables, faults)


def _read(opened: Opened) -> CaseFolder:
    terms, rulebook, clock, description, tables, faults = opened
    flights, bookings, crews, gates, hotels, airports, ground = (tables.get(layout.name) for layout in _LAYOUTS)
    schedule = read_flights(flights, clock, terms) if flights else Schedule()
    network = Network(
        read_min_connections(airports) if airports else {},
        read_ground(ground) if ground else {},
        schedule.clocks.changes(terms.now) if schedule.clocks and terms else {},
    )
    rules = Rules(terms, rulebook, network) if terms and rulebook and not faults else None
    times = BookingTimes(schedule.flights, rules) if rules else None
    manifest = read_bookings(bookings, schedule.legs, clock, rulebook, times) if bookings else Manifest()
    resources = (
        read_crews(crews, clock, schedule.clocks) if crews else (),
        read_gates(gates, clock) if gates else (),
        read_hotels(hotels) if hotels else (),
    )
    if flights:
        check_airports(tables)
    opened.raise_faults()
    assert terms
    assert rulebook
    case = Case(terms, rulebook, schedule.flights, manifest.bookings, *resources, network)
    return CaseFolder(case, manifest.columns, manifest.notes, description)


def _settings(
    paths: Sequence[Path], faults: list[Fault], description: Mapping[str, Any], base: Case | None
) -> CaseSettings:
    standing = CaseSettings()
    if base:
        standing = CaseSettings(
            base.terms, base.rulebook, Clock(base.terms.now, description.get("utc_is_local", False))
        )
    if path := find_file(paths, "case", [".toml"], faults, is_required=base is None):
        try:
            return read_settings(path, faults, standing)
        except BadCell as problem:
            faults.append(problem.at(path.name))
    return standing


def _table(paths: Sequence[Path], layout: Layout, faults: list[Fault]) -> Table | None:
    candidates = [path for path in paths if _may_hold(path, layout)]
    if path := find_file(candidates, layout.name, TABLE_SUFFIXES, faults, is_required=layout.is_required):
        try:
            return Table(path, layout, faults)
        except BadCell as problem:
            faults.append(problem.at(path.name))
    return None


def _may_hold(path: Path, layout: Layout) -> bool:
    """Whether a file could be this table, under its own name or a wrong one."""
    stem = path.stem.strip().casefold()
    if stem in ("case", *(other.name for other in _LAYOUTS)):
        return stem == layout.name
    if not layout.has_common_name:
        return True
    # `ground staff.csv` is the user's own, and `ground (1).csv` is not. The header tells which.
    if path.suffix.casefold() not in TABLE_SUFFIXES or not resembles(path, layout.name, TABLE_SUFFIXES):
        return False
    try:
        return layout.find_header(read_rows(path, layout)[0])[0] == len(layout.required)
    except BadCell:
        return False


@contextmanager
def _collection_paused() -> Iterator[None]:
    """Rows hold no cycles, yet the garbage collector would walk them all again and again as they pile up."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
