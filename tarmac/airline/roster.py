"""Putting the user's own references and columns back on a log's pseudonyms."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter

from scenarios.airline.domain.parties import booking_of, trip_number
from scenarios.airline.domain.wording import trip_name
from scenarios.airline.ledger.facts import PSEUDONYM
from scenarios.airline.remarks.proposals import OpenProposals
from tarmac.outputs.presenter import UserData
from tarmac.outputs.spreadsheet import encode_text

_PARTY = re.compile(rf"{PSEUDONYM}(?:\.\d+\b)?")


def sort_rows(rows: list[tuple[str, int, int]]) -> None:
    # Twice by one key is several times as fast as once by whole tuples.
    rows.sort(key=itemgetter(1))
    rows.sort(key=itemgetter(0))


class Roster(UserData):
    proposals: OpenProposals | None

    def reference_of(self, party: str) -> str:
        """Of the party's booking. The pseudonym stands in for one that is not known."""
        pseudonym = booking_of(party)
        return self.references.get(pseudonym, pseudonym)

    def trip_of(self, party: str) -> tuple[str, int]:
        """The booking's reference and the trip's number, by which every table is keyed."""
        return self.reference_of(party), trip_number(party)

    def in_order(self, groups: Iterable[Iterable[str]]) -> list[tuple[str, int, int]]:
        """The reference and trip of each party, with the place of its group, in the order of every table."""
        known = self.references.get  # A first trip has the name of its booking, which saves taking it apart.
        rows = [
            (booking, 1, place) if (booking := known(party)) else (*self.trip_of(party), place)
            for place, group in enumerate(groups)
            for party in group
        ]
        sort_rows(rows)
        return rows

    def name_of(self, party: str) -> str:
        """For use in a sentence."""
        return trip_name(*self.trip_of(party))

    def with_references(self, text: str) -> str:
        return _PARTY.sub(lambda match: self.name_of(match[0]), text)

    def notes_on(self, booking: str) -> tuple[str, ...]:
        return self.notes.get(booking) or ("",) * len(self.columns)


class _Remembered(dict[str, str]):
    """A function's results. Looking one up costs far less than a call, and a table does it for every row."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, key: str) -> str:
        value = self[key] = self._function(key)
        return value


class OwnColumns:
    """How a booking's row of a CSV file starts, with its reference, and ends, with the user's own cells."""

    def __init__(self, roster: Roster) -> None:
        self._columns = roster.columns
        self.start: Mapping[str, str] = _Remembered(encode_text)
        self.end: Mapping[str, str] = (
            _Remembered(lambda booking: "," + ",".join(map(encode_text, roster.notes_on(booking))))
            if roster.columns
            else defaultdict(str)
        )

    def header(self, ours: Sequence[str]) -> tuple[str, ...]:
        # A column of the user's that has the name of one of ours must not hide it from a program that reads by name.
        return *ours, *(f"{column} (yours)" if column.strip().lower() in ours else column for column in self._columns)

    def row(self, booking: str, cells: str) -> str:
        return f"{self.start[booking]},{cells}{self.end[booking]}"
