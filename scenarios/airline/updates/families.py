"""A booking as the airline's system has it, with what people have said of it since, and the parts of any split."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from scenarios.airline.domain.case import Booking

NEEDS = ("is_medical", "is_minor", "is_assisted")
_PART_NUMBERS = re.compile(r"(?<=.)(/\d+)+$")


class Ended(Struct, frozen=True):
    """A trip that is refunded or handled elsewhere, for as long as its booking shows no flights but these."""

    what: str
    trip: int
    booked: tuple[str, ...]
    given_up: tuple[str, ...]  # Those of them on which its seats are free for others.
    planned: tuple[str, ...] = ()  # The airline's system may yet ticket these.

    @property
    def flights(self) -> set[str]:
        return {*self.booked, *self.planned}


class Said(Struct, frozen=True, omit_defaults=True):
    """What people have recorded of one booking. No snapshot changes it. Numbers are those of its trips."""

    needs: dict[str, bool] = {}  # Those of NEEDS that are added or taken away.
    codes: dict[str, bool] = {}  # The same, of those that the rulebook weighs.
    remarks: tuple[str, ...] = ()  # The marks of those that it had when a person said what its needs are.
    ready: dict[int, tuple[str, int]] = {}  # Where, and when.
    seen_after: dict[str, str] = {}  # By flight: the airport where it stood next, wherever the flight landed.
    declined: dict[int, tuple[str, ...]] = {}
    last_decline: str = ""  # A digest of that command, so that a repeat does not decline the next journey too.
    accepted: dict[int, tuple[str, ...]] = {}
    ended: tuple[Ended, ...] = ()
    parts: tuple[int, ...] = ()

    def ending(self, flights: tuple[str, ...]) -> Ended | None:
        return next((each for each in self.ended if each.flights.issuperset(flights)), None)


NOTHING_SAID = Said()


class Family(Struct, frozen=True, omit_defaults=True, gc=False):
    """The booking REF, and REF/1, REF/2 and so on."""

    rows: tuple[Booking, ...] = ()
    notes: dict[str, tuple[str, ...]] = {}  # The user's own columns.
    said: dict[str, Said] = {}

    def bookings(self) -> list[Booking]:
        """As the rules see them: in their parts, and with the needs that people have recorded."""
        if not self.said:
            return list(self.rows)
        return [part for row in self.rows for part in self._parts(row)]

    def _parts(self, booking: Booking) -> Iterator[Booking]:
        said = self.said.get(booking.id, NOTHING_SAID)
        if not said.parts:
            codes = dict.fromkeys(booking.codes, True) | said.codes
            yield replace(booking, **said.needs, codes=tuple(sorted(code for code, has in codes.items() if has)))
            return
        # The airline's system may have divided the booking too, and then lists some of the parts by themselves.
        listed = {row.id for row in self.rows}
        sizes = {part_of(booking.id, number): size for number, size in enumerate(said.parts, 1)}
        unlisted = {part: size for part, size in sizes.items() if part not in listed}
        shares = unlisted if booking.passengers == sum(said.parts) else _shared(booking.passengers, unlisted)
        for part, size in shares.items():
            yield from self._parts(replace(booking, id=part, passengers=size))

    def notes_on(self, reference: str) -> tuple[str, ...]:
        whole, _, _ = reference.rpartition("/")
        return self.notes.get(reference) or (self.notes_on(whole) if whole else ())

    def with_said(self, reference: str, said: Said) -> "Family":
        kept = {name: each for name, each in (self.said | {reference: said}).items() if each != NOTHING_SAID}
        return replace(self, said=kept)


def _shared(passengers: int, sizes: dict[str, int]) -> dict[str, int]:
    """The one part of that size, or else the parts in order, with the last taking what is left."""
    if alike := next((part for part, size in sizes.items() if size == passengers), None):
        return {alike: passengers}
    shares = {}
    for place, (part, size) in enumerate(sizes.items(), 1):
        shares[part] = passengers if place == len(sizes) else min(size, passengers)
        passengers -= shares[part]
    return {part: size for part, size in shares.items() if size}


def part_of(reference: str, number: int) -> str:
    return f"{reference}/{number}"


def family_of(reference: str) -> str:
    return _PART_NUMBERS.sub("", reference) if "/" in reference else reference
