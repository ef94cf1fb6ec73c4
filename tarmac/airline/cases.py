"""What CASE names on the command line: a folder, a built-in disruption, or an installed scenario."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from scenarios.airline.domain.parties import booking_of
from scenarios.airline.files.reader import CaseFolder, read_case
from scenarios.airline.generators import GENERATORS
from scenarios.airline.ledger.facts import disruption_of, pseudonyms
from scenarios.airline.results.plan import Plan
from scenarios.airline.scenario import Airline, negotiation_facts
from scenarios.airline.updates.families import family_of, part_of
from scenarios.airline.updates.news import ChangedRows, WholeCase
from scenarios.airline.updates.stored_case import StoredCase, settings_of
from society.errors import BadInput, UnknownScenario
from society.log.keys import Keys
from society.log.opening import Opening, Settings
from society.negotiation.entries import Facts
from society.scenario.procedure import Scenario, installed_scenario
from tarmac.airline.roster import Roster
from tarmac.outputs.presenter import UserData


@dataclass(frozen=True)
class Source:
    scenario: Scenario
    folder: CaseFolder | None = None  # For the airline.
    path: str | None = None  # Where the user's own columns can be read again.

    def facts(self, settings: Settings, keys: Keys) -> tuple[object, Roster]:
        if self.folder is None:
            return self.scenario.facts(settings, keys), Roster()
        disruption, names = disruption_of(self.folder.case, keys)
        references = {pseudonym: booking for booking, pseudonym in names.items()}
        return negotiation_facts(disruption, settings), Roster(
            references, self.folder.columns, self.folder.notes, self.path, remarks=self.folder.remarks
        )


def find_source(name: str, seed: int) -> Source:
    path = Path(name)
    # A folder of a built-in's name wins only if it is a case. It may well be the outputs of the last run.
    if not (path / "case.toml").exists():
        if name in GENERATORS:
            return Source(Airline(), CaseFolder(GENERATORS[name](seed), (), {}))
        with suppress(UnknownScenario):
            return Source(installed_scenario(name))
    if not path.exists():
        raise BadInput(
            f"There is no folder {name!r}, and no scenario of that name. "
            f"Give a case folder (`tarmac init FOLDER` makes one), or one of: {', '.join(GENERATORS)}."
        )
    return Source(Airline(), read_case(path), str(path.resolve()))


def airline_case(name: str, seed: int = 0) -> CaseFolder:
    if (folder := find_source(name, seed).folder) is None:
        raise BadInput(f"{name!r} is not an airline's case. Give a case folder.")
    return folder


def own_columns(path: str) -> Roster:
    folder = read_case(Path(path))
    return Roster({}, folder.columns, folder.notes, path, remarks=folder.remarks)


def roster_for(plan: Plan, folder: CaseFolder, keys: Keys, kept: UserData | None = None) -> Roster:
    """Matches a case's bookings to a log's parties, which only the key that wrote the log can do.

    A booking that has been dropped is in no later snapshot. So it comes from `kept`, which is what the store has.
    """
    wanted, facts, bookings = set(map(booking_of, plan.ever_named)), plan.world.facts, folder.case.bookings
    flights = {cohort.party.booked[0] for cohort in facts.cohorts}
    references = _matching((b.id for b in bookings if not flights.isdisjoint(b.flights)), wanted, facts.opened, keys)
    if len(references) < len(wanted):
        others = {name for booking in bookings for name in (booking.id, family_of(booking.id))}
        references |= _matching(others.difference(references.values()), wanted, facts.opened, keys)
    notes = dict(folder.notes)
    present, kept = set(map(booking_of, plan.world.parties)), kept or UserData()
    if len(references) < len(wanted):  # The run may have first had a reference in another case of letters.
        spelled = {b.id.casefold(): b.id for b in bookings}
        spellings = {each for b in bookings for each in (b.id.upper(), b.id.lower()) if each != b.id}
        spellings.update(each for each in kept.references.values() if each.casefold() in spelled)
        unmatched = spelled.keys() - {each.casefold() for each in references.values()}
        found = _matching((each for each in spellings if each.casefold() in unmatched), wanted, facts.opened, keys)
        references |= {name: spelled[each.casefold()] for name, each in found.items()}
    for name, reference in kept.references.items():
        if name not in present and name not in references:
            references[name], cells = reference, dict(zip(kept.columns, kept.notes.get(reference, ()), strict=False))
            notes.setdefault(reference, tuple(cells.get(column, "") for column in folder.columns))
    for split in (each for update in plan.updates for each in update.recorded if each.into):
        if whole := references.get(booking_of(split.party)):
            for number, part in enumerate(split.into, 1):
                references[booking_of(part)] = reference = part_of(whole, number)
                notes.setdefault(reference, notes.get(whole, ()))
    if missing := len(present - references.keys()):
        raise BadInput(
            f"The case lacks {missing:,} of the log's {len(wanted):,} bookings. "
            "Give the case that the run was made from, or its latest snapshot."
        )
    return Roster(references, folder.columns, notes, remarks=folder.remarks)


def _matching(bookings: Iterable[str], wanted: Collection[str], opened: int, keys: Keys) -> dict[str, str]:
    return {name: booking for booking, name in pseudonyms(bookings, opened, keys).items() if name in wanted}


class _Heading(msgspec.Struct):
    opened: int


def opened_at(opening: Opening) -> int:
    """The `now` on which a run's pseudonyms depend, without replaying its log."""
    return msgspec.json.decode(msgspec.json.decode(opening.facts, type=Facts).world, type=_Heading).opened


def whole_case(folder: CaseFolder, *, may_remove: bool = False) -> WholeCase:
    return WholeCase(
        folder.case, folder.columns, dict(folder.notes), folder.description, may_remove, dict(folder.names)
    )


def snapshot_named(name: str, seed: int, stored: StoredCase) -> CaseFolder:
    """Read as the run's earlier snapshots were, with the ids that its flights already have."""
    if not (stored.exists and Path(name).is_dir()) or (name in GENERATORS and not Path(name, "case.toml").exists()):
        return airline_case(name, seed)
    return read_case(Path(name), stored.heading.description, [each.flight for each in stored.flights.all().values()])


def changed_rows(path: Path, base: WholeCase, *, may_remove: bool) -> ChangedRows:
    from scenarios.airline.files.partial import read_partial

    merged = read_partial(path, CaseFolder(base.case, base.columns, base.notes, base.description))
    flights, bookings = {each.id: each for each in base.case.flights}, {each.id: each for each in base.case.bookings}
    notes, is_alike = {}, merged.columns == base.columns
    for booking, cells in merged.notes.items():
        if not (is_alike and cells == base.notes.get(booking)):
            old = dict(zip(base.columns, base.notes.get(booking, ()), strict=False))
            notes[booking] = {c: cell for c, cell in zip(merged.columns, cells, strict=True) if cell != old.get(c, "")}
    gone = tuple(sorted(bookings.keys() - {each.id for each in merged.case.bookings}))
    return ChangedRows(
        (settings_of(base.case), settings_of(merged.case)),
        tuple((flights.get(each.id), each) for each in merged.case.flights if each != flights.get(each.id)),
        tuple((bookings.get(each.id), each) for each in merged.case.bookings if each != bookings.get(each.id)),
        {booking: cells for booking, cells in notes.items() if cells},
        may_remove or bool(gone),  # Their dead segments say so.
        gone,
        None if merged.description == base.description else merged.description,
        dict(merged.names),
    )
