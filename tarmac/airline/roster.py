"""Putting the user's own references and columns back on a log's pseudonyms."""

import re

from scenarios.airline.domain.parties import booking_of, trip_number
from scenarios.airline.domain.wording import trip_name
from scenarios.airline.ledger.facts import PSEUDONYM
from tarmac.outputs.presenter import UserData

_PARTY = re.compile(rf"{PSEUDONYM}(?:\.\d+\b)?")


class Roster(UserData):
    def reference_of(self, party: str) -> str:
        """Of the party's booking. The pseudonym stands in for one that is not known."""
        pseudonym = booking_of(party)
        return self.references.get(pseudonym, pseudonym)

    def trip_of(self, party: str) -> tuple[str, int]:
        """The booking's reference and the trip's number, by which every table is keyed."""
        return self.reference_of(party), trip_number(party)

    def name_of(self, party: str) -> str:
        """For use in a sentence."""
        return trip_name(*self.trip_of(party))

    def with_references(self, text: str) -> str:
        return _PARTY.sub(lambda match: self.name_of(match[0]), text)

    def notes_on(self, booking: str) -> tuple[str, ...]:
        return self.notes.get(booking) or ("",) * len(self.columns)
