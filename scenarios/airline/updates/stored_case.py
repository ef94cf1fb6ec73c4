"""A run's whole case, among its records. It is in pages, so that a change reads and writes only what it touches."""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from scenarios.airline.domain.case import Booking, Case, Flight
from scenarios.airline.files.remark_columns import REMARKS
from scenarios.airline.ledger.facts import in_order
from scenarios.airline.updates.families import Family, family_of
from scenarios.airline.updates.news import WholeCase
from society.scenario.records import Records

Row = TypeVar("Row")

HEADING, SNAPSHOT = "case/heading", "case/snapshot/"
NO_CASE = (
    "This run has no stored case, and the folder that it last took in is gone or has changed. "
    "Send the whole case once, with `tarmac update RUN CASE`."
)


class Heading(Struct, frozen=True):
    settings: Case  # Without flights and bookings.
    columns: tuple[str, ...]
    description: dict[str, Any]
    opened: int  # The run's first `now`, on which its pseudonyms depend.
    untouched: str = ""  # The digest of the case that it began with, until it has had any news.

    @property
    def remarks(self) -> tuple[str, ...]:
        return tuple(self.description.get(REMARKS, ()))


class Listed(Struct, frozen=True, omit_defaults=True):
    flight: Flight
    families: tuple[str, ...] = ()  # Those with a booking on it.
    exported: Flight | None = None  # As the airline's system last had it, where a person has since said otherwise.


class Known(Struct, frozen=True, array_like=True, gc=False):
    """A booking that the log names."""

    reference: str
    notes: tuple[str, ...] = ()


class Pages(Generic[Row]):
    """Rows by key. Keys that differ only in the case of their letters are on the same page."""

    def __init__(self, records: Records, name: str, count: int, row: type[Row]) -> None:
        self._records, self._name, self._count = records, name, count
        self._decoder = msgspec.json.Decoder(dict[str, row])  # type: ignore[valid-type]
        self._pages: dict[int, dict[str, Row]] = {}
        self.before: dict[str, Row | None] = {}  # Of each row that has changed.

    def _number(self, key: str) -> int:
        return zlib.crc32(key.casefold().encode(errors="replace")) % self._count

    def _load(self, numbers: Iterable[int]) -> None:
        if wanted := {f"{self._name}/{number}": number for number in numbers if number not in self._pages}:
            stored = self._records.get(wanted)
            self._pages |= {n: self._decoder.decode(stored.get(name, b"{}")) for name, n in wanted.items()}

    def get(self, keys: Iterable[str]) -> dict[str, Row]:
        numbers = {key: self._number(key) for key in keys}
        self._load(numbers.values())
        return {key: row for key, number in numbers.items() if (row := self._pages[number].get(key)) is not None}

    def alike(self, keys: Iterable[str]) -> dict[str, Row]:
        """In whatever case they are written."""
        folded = {key.casefold() for key in keys}
        self._load(numbers := set(map(self._number, folded)))
        return {key: row for n in numbers for key, row in self._pages[n].items() if key.casefold() in folded}

    def all(self) -> dict[str, Row]:
        self._load(range(self._count))
        return {key: row for number in range(self._count) for key, row in self._pages[number].items()}

    def put(self, rows: Mapping[str, Row | None]) -> None:
        """None removes a row."""
        numbers = list(map(self._number, rows))
        self._load(numbers)
        for (key, row), number in zip(rows.items(), numbers, strict=True):
            if row != (old := self._pages[number].get(key)):
                self.before.setdefault(key, old)
                if row is None:
                    del self._pages[number][key]
                else:
                    self._pages[number][key] = row

    @property
    def has_changed(self) -> bool:
        return self.get(self.before) != {key: row for key, row in self.before.items() if row is not None}

    def save(self) -> None:
        for number in set(map(self._number, self.before)):
            self._records.changed[f"{self._name}/{number}"] = msgspec.json.encode(self._pages[number])


class StoredCase:
    def __init__(self, records: Records) -> None:
        self._records = records
        self.flights = Pages(records, "case/flights", 256, Listed)
        self.families = Pages(records, "case/bookings", 2048, Family)
        self.roster = Pages(records, "case/roster", 256, Known)  # By pseudonym.
        self.names = Pages(records, "case/names", 64, str)  # To be masked in remarks.
        stored = records.get([HEADING]).get(HEADING)
        self.heading_before = self._heading = msgspec.json.decode(stored, type=Heading) if stored else None

    @property
    def exists(self) -> bool:
        return self._heading is not None

    @property
    def heading(self) -> Heading:
        assert self._heading
        return self._heading

    @heading.setter
    def heading(self, heading: Heading) -> None:
        self._heading = heading

    @property
    def has_changed(self) -> bool:
        before = self.heading_before and replace(self.heading_before, untouched=self.heading.untouched)
        return any(each.has_changed for each in (self.flights, self.families, self.names)) or self._heading != before

    def save(self) -> None:
        for pages in (self.flights, self.families, self.roster, self.names):
            pages.save()
        if self._heading != self.heading_before:
            self._records.changed[HEADING] = msgspec.json.encode(self._heading)

    def taken_as(self, digest: str) -> str:
        """`opening` or `update`, if the run has had this snapshot."""
        return self._records.get([SNAPSHOT + digest]).get(SNAPSHOT + digest, b"").decode()

    def note_taken(self, digest: str, how: str) -> None:
        self._records.changed[SNAPSHOT + digest] = how.encode()

    def named(self, typed: Iterable[str]) -> list[str]:
        """The references that are among these, in any case of letters. Those of split bookings and their parts too."""
        folded = {each.casefold() for each in typed}
        families = self.families.alike(map(family_of, folded))
        known = set(families)
        for each in families.values():
            known.update(each.said, (booking.id for booking in (*each.rows, *each.bookings())))
        return sorted(reference for reference in known if reference.casefold() in folded)

    def whole(self) -> WholeCase:
        """With each split booking both whole and in its parts, so that changed rows can name either."""
        bookings: dict[str, Booking] = {}
        notes: dict[str, tuple[str, ...]] = {}
        heading = self.heading
        for family in self.families.all().values():
            rows = {each.id: each for each in (*family.bookings(), *family.rows)}
            bookings |= rows
            notes |= {name: padded(family.notes_on(name), heading.columns) for name in rows if heading.columns}
        flights = tuple(listed.flight for listed in self.flights.all().values())
        case = in_order(replace(heading.settings, flights=flights, bookings=tuple(bookings.values())))
        return WholeCase(case, heading.columns, notes, heading.description)

    def replace_with(self, sent: WholeCase, opened: int) -> None:
        """What people have said of bookings stays. Flights become as the snapshot has them."""
        self.heading = Heading(settings_of(sent.case), sent.columns, sent.description, opened)
        rows: dict[str, list[Booking]] = defaultdict(list)
        aboard: dict[str, dict[str, None]] = defaultdict(dict)
        for booking in sorted(sent.case.bookings, key=lambda booking: booking.id):
            rows[family := family_of(booking.id)].append(booking)
            for flight in booking.flights:
                aboard[flight][family] = None
        old = self.families.all()
        said = {name: family.said for name, family in old.items() if family.said}
        # One that has gone keeps its name, so that a reason which mentions it still gets a pseudonym.
        families = {name: Family(said=said.get(name) or {}) for name in old if name not in rows}
        for name, bookings in rows.items():
            notes = {each.id: sent.notes[each.id] for each in bookings} if sent.notes else {}
            families[name] = Family(tuple(bookings), notes, said.get(name) or {})
        self.families.put(families)
        self.add_names(sent.names)
        listed = {flight.id: Listed(flight, tuple(sorted(aboard[flight.id]))) for flight in sent.case.flights}
        self.flights.put(dict.fromkeys(self.flights.all()) | listed)

    def add_names(self, names: Mapping[str, str]) -> None:
        """None is forgotten, since a remark may outlast the name that it mentions."""
        old = self.names.get(names)
        lines = {each: f"{old.get(each, '')}\n{new}".split("\n") for each, new in names.items()}
        self.names.put({each: "\n".join(dict.fromkeys(filter(None, all_))) for each, all_ in lines.items()})

    def put_families(self, families: Mapping[str, Family]) -> None:
        """Also keeps each flight's list of them true."""
        old = self.families.get(families)
        self.families.put(families)
        toggled = defaultdict(set)
        for name, family in families.items():
            for flight in flights_of(family) ^ flights_of(old.get(name)):
                toggled[flight].add(name)
        self.flights.put(
            {
                name: replace(listed, families=tuple(sorted(toggled[name].symmetric_difference(listed.families))))
                for name, listed in self.flights.get(toggled).items()
            }
        )


def flights_of(family: Family | None) -> set[str]:
    return {flight for row in family.rows for flight in row.flights} if family else set()


def settings_of(case: Case) -> Case:
    return in_order(Case(case.terms, case.rulebook, (), (), case.crews, case.gates, case.hotels, case.network))


def padded(notes: tuple[str, ...], columns: tuple[str, ...]) -> tuple[str, ...]:
    """Changed rows may have brought columns that older rows lack."""
    return notes + ("",) * (len(columns) - len(notes))


def digest_of(sent: WholeCase) -> str:
    """The same for a copy in another folder, or with its rows in another order."""
    case = in_order(sent.case)
    bookings = sorted(case.bookings, key=lambda booking: booking.id)
    content = [replace(case, terms=replace(case.terms, name=""), bookings=bookings), sent.columns, sent.notes]
    content += [remarks, sent.names] if (remarks := sent.description.get(REMARKS)) else []
    return hashlib.sha256(msgspec.json.encode(content, order="deterministic")).hexdigest()


def store_opening(records: Records, sent: WholeCase, pseudonyms: Mapping[str, str]) -> None:
    """The case that a run begins with, unless it has had news since. `pseudonyms` are those of displaced bookings."""
    stored, digest = StoredCase(records), digest_of(sent)
    if not stored.exists or stored.heading.untouched not in ("", digest):
        stored.replace_with(sent, sent.case.terms.now)
        stored.heading = replace(stored.heading, untouched=digest)
        stored.roster.put({name: Known(booking, sent.notes.get(booking, ())) for booking, name in pseudonyms.items()})
        stored.note_taken(digest, "opening")
        stored.save()
