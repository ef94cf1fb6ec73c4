"""The user's booking references, which the store keeps beside a log that has only pseudonyms."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, partial

import msgspec
from sqlalchemy.exc import SQLAlchemyError

from scenarios.airline.files.reader import CaseFolder
from scenarios.airline.updates.families import family_of
from scenarios.airline.updates.stored_case import HEADING, StoredCase, padded, store_opening
from society.errors import BadInput
from society.log.canonical import digest
from society.log.opening import FORMAT, Settings
from society.runtime.runner import Runner
from society.runtime.store import Run, Store
from society.scenario.procedure import Scenario
from society.scenario.records import Records
from society.scenario.verifier import Verified
from tarmac.airline.cases import whole_case
from tarmac.outputs.presenter import UserData
from workers.home import Home

ATTACHMENT = "roster/"
MOST_WORDS = 6  # In one reference.
_UNITS = r"[ap]\.?m|o'clock|h|hrs?|hours?|mins?|minutes?|days?|nights?|pax|passengers?|people|seats?|bags?|rooms?"
_NO_QUANTITY = rf"(?![\w%]|[-:.,/]\d| (?:{_UNITS})\b)"
_ANNOUNCED = re.compile(
    r"(?P<word>(?:\b(?:booking|pnr|ref|reference|reservation|record|locator|confirmation)s?"
    r"(?: (?:no|number|id))?|#)[\s.:=#('\"-]*)"
    rf"(?P<numbers>\d+(?!\w|:\d)(?:\s*(?:,|&|,? and|,? or)\s*\d+{_NO_QUANTITY})*)",
    re.IGNORECASE,
)


def open_with_case(
    runner: Runner,
    scenario: Scenario,
    settings: Settings,
    facts: object,
    run_id: str | None,
    folder: CaseFolder,
    references: Mapping[str, str],
) -> Run:
    """Stores the whole case with a new run. One that has had no news yet takes the folder's other changes."""
    case, records = whole_case(folder), Records()
    pseudonyms = {booking: name for name, booking in references.items()}
    store_opening(records, case, pseudonyms)
    run = runner.open(scenario, settings, facts, run_id, records.changed)
    kept = runner.store.records(run.id)
    if kept.get([HEADING]) not in ({}, records.get([HEADING])):
        store_opening(kept, case, pseudonyms)
        runner.store.put_records(run, kept.changed)
    return run


def open_with_references(
    runner: Runner, scenario: Scenario, settings: Settings, facts: object, run_id: str | None, user_data: UserData
) -> Run:
    """For a run that has no stored case, so that its outputs can name bookings without the folder."""
    references = user_data.references
    roster = {ATTACHMENT + digest(list(references)): msgspec.json.encode(references)} if references else {}
    run = runner.open(scenario, settings, facts, run_id, roster, {"case": user_data.path})
    for name, content in roster.items():  # An earlier release may have been killed before it kept them.
        if run.format < FORMAT and not _attached(runner.store, run.id):
            runner.store.attach(run.id, name, content)
    return run


def _attached(store: Store, run_id: str) -> dict[str, str]:
    kept = store.attachments(run_id, ATTACHMENT).values()
    return {name: booking for part in kept for name, booking in msgspec.json.decode(part, type=dict[str, str]).items()}


def kept_references(store: Store, run_id: str, records: Records | None = None) -> dict[str, str]:
    """Of every booking that the log has ever named, by pseudonym. `records` are those of a dry run."""
    stored = StoredCase(records or store.records(run_id))
    roster = stored.roster.all() if stored.exists else {}
    return _attached(store, run_id) | {name: known.reference for name, known in roster.items()}


class FewReferences(Mapping[str, str]):
    """Those of `kept_references`, each read when it is asked for: a small change names few of a large run's."""

    def __init__(self, store: Store, run_id: str, records: Records | None = None) -> None:
        self._roster = StoredCase(records or store.records(run_id)).roster
        self._all = cache(partial(kept_references, store, run_id, records))

    def __getitem__(self, pseudonym: str) -> str:
        known = self._roster.get([pseudonym]).get(pseudonym)
        return known.reference if known else self._all()[pseudonym]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())


def kept_user_data(store: Store, run_id: str) -> UserData | None:
    """With the user's own columns. None for a run that has no stored case."""
    if not (stored := StoredCase(store.records(run_id))).exists:
        return None
    roster, columns = stored.roster.all(), stored.heading.columns
    notes = {known.reference: padded(known.notes, columns) for known in roster.values()} if columns else {}
    references = _attached(store, run_id) | {name: known.reference for name, known in roster.items()}
    return UserData(references, columns, notes, remarks=stored.heading.remarks)


def kept_for_log(home: Home, verified: Verified) -> UserData | None:
    """What the store knows of a log's bookings, if it has that run and can be read."""
    with suppress(BadInput, OSError, SQLAlchemyError):
        if (
            home.has_store
            and (run := home.store.run(verified.procedure.opening.run)).opening == verified.entries[0].hash
        ):
            return kept_user_data(home.store, run.id) or UserData(kept_references(home.store, run.id))
    return None


def possible_references(text: str) -> set[str]:
    """Each run of a few words, with and without the marks around it."""
    found = set()
    for word in (r"\w+", r"\d+", r"\S+", r"[^\s,;:()]+"):
        spans = [match.span() for match in re.finditer(word, text)]
        found |= {text[start:end] for n, (start, _) in enumerate(spans) for _, end in spans[n : n + MOST_WORDS]}
    return found | {each.rstrip(".!?") for each in found}


def with_pseudonyms(text: str, references: Mapping[str, str], about: str = "") -> str:
    """For the log. `about` is the booking that the command names.

    A reference that is a short number may as well be a count or a time, so it goes only where it must mean a booking.
    """
    said = text.lower()
    numbers = {ref: party for party, ref in references.items() if len(ref) <= 4 and ref.isdigit()}
    mentioned = [party for party, ref in references.items() if ref.lower() in said and ref not in numbers]
    for party in sorted(mentioned, key=lambda party: -len(references[party])):
        text = re.sub(rf"(?<!\w){re.escape(references[party])}(?!\w)", party, text, flags=re.IGNORECASE)

    def announced(found: re.Match[str]) -> str:
        hidden = re.sub(r"\d+", lambda number: numbers.get(number[0], number[0]), found["numbers"])
        return found["word"] + " " * (found["word"][-1].isalpha() and hidden != found["numbers"]) + hidden

    text = _ANNOUNCED.sub(announced, text) if numbers else text
    if (own := family_of(about.strip())) in numbers:
        text = re.sub(rf"(?<![\w$€£])(?<!\d[-:.,/]){own}{_NO_QUANTITY}", numbers[own], text, flags=re.IGNORECASE)
    return text
