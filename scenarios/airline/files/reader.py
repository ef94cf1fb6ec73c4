"""Reading a case folder, with every fault of every file reported at once."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from scenarios.airline.domain.case import Case, Network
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

_LAYOUTS = (FLIGHTS, BOOKINGS, CREWS, GATES, HOTELS, AIRPORTS, GROUND)


class CaseFolder(Struct, frozen=True):
    """A case, and beside it the user's own columns of the bookings file, which decide nothing."""

    case: Case
    columns: tuple[str, ...]  # Their headers, as typed.
    notes: Mapping[str, tuple[str, ...]]  # Their cells by booking, unchanged. Empty if there are no such columns.


def read_case(folder: Path) -> CaseFolder:
    """Read a case, or raise a CaseError that lists all that is wrong with it."""
    try:
        paths = list_folder(folder)
    except BadCell as problem:
        raise CaseError([problem.at(str(folder))]) from None
    with _collection_paused():
        return _read_files(paths)


def _read_files(paths: Sequence[Path]) -> CaseFolder:
    faults: list[Fault] = []
    terms, rulebook, clock = _settings(paths, faults)
    flights, bookings, crews, gates, hotels, airports, ground = (_table(paths, layout, faults) for layout in _LAYOUTS)
    schedule = read_flights(flights, clock, terms) if flights else Schedule()
    network = Network(
        read_min_connections(airports) if airports else {},
        read_ground(ground) if ground else {},
        schedule.clocks.changes(terms.now) if schedule.clocks and terms else {},
    )
    rules = Rules(terms, rulebook, network) if terms and rulebook and not faults else None
    times = BookingTimes(schedule.flights, rules) if rules else None
    manifest = read_bookings(bookings, schedule.legs, clock, times) if bookings else Manifest()
    resources = (
        read_crews(crews, clock, schedule.clocks) if crews else (),
        read_gates(gates, clock) if gates else (),
        read_hotels(hotels) if hotels else (),
    )
    if flights:
        check_airports(flights, [table for table in (crews, gates, hotels, airports, ground) if table])
    if faults or terms is None or rulebook is None:
        raise CaseError(sorted(faults, key=lambda fault: (fault.file, fault.line or 0)))
    case = Case(terms, rulebook, schedule.flights, manifest.bookings, *resources, network)
    return CaseFolder(case, manifest.columns, manifest.notes)


def _settings(paths: Sequence[Path], faults: list[Fault]) -> CaseSettings:
    if path := find_file(paths, "case", [".toml"], faults, is_required=True):
        try:
            return read_settings(path, faults)
        except BadCell as problem:
            faults.append(problem.at(path.name))
    return CaseSettings()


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
