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
from scenarios.airline.files.directory import Directory
from scenarios.airline.files.faults import BadCell, CaseError, Fault
from scenarios.airline.files.finding import open_tables
from scenarios.airline.files.flights import Schedule, read_flights
from scenarios.airline.files.folder import find_file, list_folder
from scenarios.airline.files.itineraries import Itineraries
from scenarios.airline.files.network import read_ground, read_min_connections
from scenarios.airline.files.places import check_airports
from scenarios.airline.files.remark_columns import REMARKS, check_remark_columns, names_in
from scenarios.airline.files.resources import read_crews, read_gates, read_hotels
from scenarios.airline.files.settings import CaseSettings, read_settings
from scenarios.airline.files.table import Findings, Table
from scenarios.airline.files.times import Clock
from scenarios.airline.rulebooks.rulebook import Rulebook


class CaseFolder(Struct, frozen=True):
    """A case, and beside it the user's own columns of the bookings file, which decide nothing."""

    case: Case
    columns: tuple[str, ...]  # Their headers, as typed.
    notes: Mapping[str, tuple[str, ...]]  # Their cells by booking, unchanged. Empty if there are no such columns.
    description: dict[str, Any] = {}  # How its files are written, as JSON data. It serves later snapshots too.
    assumed: tuple[str, ...] = ()  # What the files did not say, and how it was taken.
    names: Mapping[str, str] = {}  # To be masked in remarks. Empty unless it has some.

    @property
    def remarks(self) -> tuple[str, ...]:
        """The titles of those of `columns` that may tell of a need."""
        return tuple(self.description.get(REMARKS, ()))


class Opened(NamedTuple):
    """A folder's settings and its tables as text. A part that is at fault is None, or left out."""

    terms: Terms | None
    rulebook: Rulebook | None
    clock: Clock
    description: dict[str, Any]
    tables: dict[str, Table]
    findings: Findings

    def raise_faults(self) -> None:
        if faults := dict.fromkeys(self.findings.faults):
            raise CaseError(sorted(faults, key=lambda fault: (fault.file, fault.line or 0)))

    def to_keep(self, codeshares: Mapping[str, Sequence[str]]) -> dict[str, Any]:
        """The description, with what a partial folder must know of this one and cannot say itself."""
        learnt = {"utc_is_local": self.clock.utc_is_local, "codeshares": codeshares}
        kept = {key: value for key, value in self.description.items() if key not in learnt}
        return kept | {key: value for key, value in learnt.items() if value}


def read_case(folder: Path, description: Mapping[str, Any] | None = None, known: Sequence[Flight] = ()) -> CaseFolder:
    """Read a case, or raise a CaseError that lists all that is wrong with it.

    For a later snapshot of a run, `description` serves where the folder has none, and `known` flights keep their ids.
    """
    with collection_paused():
        return _read(open_folder(folder, description or {}, known), known)


def open_folder(
    folder: Path, description: Mapping[str, Any], known: Sequence[Flight], base: Case | None = None
) -> Opened:
    """With `base`, the folder holds only changes to that case."""
    try:
        paths = list_folder(folder, is_partial=base is not None)
    except BadCell as problem:
        raise CaseError([problem.at(str(folder))]) from None
    findings = Findings([], [])
    terms, rulebook, clock, description = _settings(paths, findings.faults, description, base)
    tables = open_tables(paths, description, findings, terms, known, is_partial=base is not None)
    if (
        base
        and not (tables or findings.faults)
        and (findings.assumed or not find_file(paths, "case", [".toml"], [], is_required=False))
    ):
        cause = "the folder holds no table of a case" + (
            f". {findings.assumed[0]}" if findings.assumed else ", and no case.toml"
        )
        suggestion = (
            "Put the changed rows in flights.csv or bookings.csv, or name the files as the run's description does."
        )
        findings.faults.append(Fault(str(folder), None, None, cause, suggestion))
    return Opened(terms, rulebook, clock, dict(description), tables, findings)


def _read(opened: Opened, known: Sequence[Flight]) -> CaseFolder:
    terms, rulebook, clock, _, tables, (faults, assumed) = opened
    flights, bookings, crews, gates, hotels, airports, ground = map(
        tables.get, ("flights", "bookings", "crews", "gates", "hotels", "airports", "ground")
    )
    schedule = read_flights(flights, clock, terms, known, tables.get("seats")) if flights else Schedule()
    network = Network(
        read_min_connections(airports) if airports else {},
        read_ground(ground) if ground else {},
        schedule.clocks.changes(terms.now) if schedule.clocks and terms else {},
    )
    rules = Rules(terms, rulebook, network) if terms and rulebook and not faults else None
    manifest, names = Manifest(), names_in(tables, remarks := opened.description.get(REMARKS, ()))
    if bookings:
        check_remark_columns(remarks, tables, faults)
        _restate_bookings(bookings, schedule.directory, clock, rulebook, tables.get("passengers"))
        times = BookingTimes(schedule.flights, rules) if rules else None
        manifest = read_bookings(bookings, schedule.directory, clock, rulebook, times)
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
    description = opened.to_keep(schedule.directory.codeshares if schedule.directory else {})
    return CaseFolder(case, manifest.columns, manifest.notes, description, tuple(assumed), names)


def _restate_bookings(
    table: Table, directory: Directory | None, clock: Clock, rulebook: Rulebook | None, passengers: Table | None
) -> None:
    """From an export's rows to one for each booking."""
    if table.others:
        from scenarios.airline.files.lookalikes import check_booking_columns

        check_booking_columns(table, is_counted=passengers is not None)
    ids = table.cells("booking")
    if table.columns.keys() <= set(BOOKINGS.columns) and not passengers and len(set(ids)) == len(ids):
        return
    from scenarios.airline.files.exports import segments, travellers

    segments.drop_unheld(table, segments.read_holdings(table))
    if directory is None or not directory.legs or "flights" not in table.columns:
        table.keep(list({name: row for row, name in enumerate(table.cells("booking"))}.values()))
        return
    itineraries = Itineraries(directory)
    segments.resolve_flights(table, directory, clock)
    segments.join_segments(table, directory, lambda text: itineraries.parse(text).flights)
    if passengers:
        travellers.join_passengers(table, passengers, rulebook, ids)


def _settings(
    paths: Sequence[Path], faults: list[Fault], description: Mapping[str, Any], base: Case | None
) -> CaseSettings:
    standing = CaseSettings(description=description)
    if base:
        clock = Clock(base.terms.now, description.get("utc_is_local", False))
        standing = CaseSettings(base.terms, base.rulebook, clock, description)
    if path := find_file(paths, "case", [".toml"], faults, is_required=base is None):
        try:
            return read_settings(path, faults, standing)
        except BadCell as problem:
            # It may describe the tables, and without that they would be at fault throughout.
            if not any(each.stem.casefold() == "flights" for each in paths):
                raise CaseError([problem.at(path.name)]) from None
            faults.append(problem.at(path.name))
    return standing


@contextmanager
def collection_paused() -> Iterator[None]:
    """Rows hold no cycles, yet the garbage collector would walk them all again and again as they pile up."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
