"""What CASE names on the command line: a folder, a built-in disruption, or an installed scenario."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from scenarios.airline.domain.case import Snapshot, Terms
from scenarios.airline.domain.displacement import Assessor
from scenarios.airline.domain.parties import booking_of
from scenarios.airline.files.reader import CaseFolder, read_case
from scenarios.airline.generators import GENERATORS
from scenarios.airline.ledger.facts import disruption_of, in_order, pseudonyms
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.scenario import Airline, negotiation_facts
from society.errors import BadInput, UnknownScenario
from society.log.keys import Keys
from society.log.opening import Opening, Settings
from society.negotiation.entries import Facts
from society.scenario.procedure import Scenario, installed_scenario
from tarmac.airline.roster import Roster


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
            references, self.folder.columns, self.folder.notes, self.path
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
    return Roster({}, folder.columns, folder.notes, path)


def roster_for(world: AirlineWorld, folder: CaseFolder, keys: Keys) -> Roster:
    """Matches a case's bookings to a log's parties, which only the key that wrote the log can do."""
    wanted, opened = set(map(booking_of, world.parties)), world.facts.opened
    flights = {cohort.party.booked[0] for cohort in world.facts.cohorts}
    likely = (booking.id for booking in folder.case.bookings if not flights.isdisjoint(booking.flights))
    references = _matching(likely, wanted, opened, keys)
    if len(references) < len(wanted):
        references = _matching((booking.id for booking in folder.case.bookings), wanted, opened, keys)
    if missing := len(wanted) - len(references):
        raise BadInput(
            f"The case lacks {missing:,} of the log's {len(wanted):,} bookings. "
            "Give the case that the run was made from, or its latest snapshot."
        )
    return Roster(references, folder.columns, folder.notes)


def _matching(bookings: Iterable[str], wanted: Collection[str], opened: int, keys: Keys) -> dict[str, str]:
    return {name: booking for booking, name in pseudonyms(bookings, opened, keys).items() if name in wanted}


class _Heading(msgspec.Struct):
    """The little of a Disruption that an update needs, so that it is sent without replaying the log."""

    opened: int
    terms: Terms


def snapshot_of(name: str, opening: Opening, keys: Keys, *, is_forced: bool = False) -> tuple[Snapshot, Roster]:
    """A case with its bookings under a run's pseudonyms, and the references of those that it could displace."""
    source = find_source(name, 0)
    if source.folder is None or opening.scenario != Airline.name:
        raise BadInput("Only an airline's run takes updates, and only from a case folder.")
    heading = msgspec.json.decode(msgspec.json.decode(opening.facts, type=Facts).world, type=_Heading)
    case = in_order(source.folder.case)
    names = pseudonyms(sorted(booking.id for booking in case.bookings), heading.opened, keys)
    bookings = tuple(replace(booking, id=names[booking.id]) for booking in sorted(case.bookings, key=lambda b: b.id))
    # Who gives way on an oversold flight depends on the plan so far, and not on the snapshot alone.
    references = {names[booking.id]: booking.id for booking in Assessor(case).at_risk(case.bookings)}
    # A case is named after its folder, and a copy in another folder is the same snapshot.
    case = replace(case, terms=replace(case.terms, name=heading.terms.name), bookings=bookings)
    snapshot = Snapshot(**msgspec.structs.asdict(case), is_forced=is_forced)
    return snapshot, Roster(references, source.folder.columns, source.folder.notes, source.path)
