"""A displaced party: one trip of one booking, and what is left of it."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from scenarios.airline.domain.case import Flight, Journey
from scenarios.airline.rulebooks.rulebook import Category

# `requested`: its flights work, and a person took it off them.
DisplacedBy = Literal["cancelled", "misconnected", "diverted", "oversold", "late", "requested"]


class Trip(Struct, frozen=True, omit_defaults=True, cache_hash=True, gc=False):
    """What is left of a displaced trip. Parties with equal trips are interchangeable."""

    passengers: int
    cabin: str
    start: str
    destination: str
    ready: int  # As its booking gives it. `Rules.from_now` adds the time to board, and the notice.
    due: int
    latest: int
    waits_from: int
    offset: int = 0  # Of the clock where it stands.
    deadline: int | None = None
    category: Category = "general"
    weight: int = 1
    is_minor: bool = False
    is_assisted: bool = False
    stops: int = 0  # The most that a new journey may have. Kept only for assisted parties, whose rule uses it.
    own: Journey = ()  # The seats of a late trip, which it keeps unless it gets a better journey.
    onward: tuple[str, ...] = ()  # Its unflown flights before the first fault, which it is sure to make.
    long_booking: tuple[str, ...] = ()  # Its unflown flights, if they are more than `max_legs`.


class Party(Struct, frozen=True, omit_defaults=True, gc=False):
    trip: Trip
    booked: tuple[str, ...]  # The trip's flights, as the airline's own system shows them.
    cause: DisplacedBy
    kept: int = 0  # How many of the booked flights it had flown when it was displaced.
    cabins: tuple[str, ...] = ()  # One for each booked flight, kept only where they differ.
    tier: int = 0
    has_later_trip: bool = False
    oversold_flight: str = ""  # The one on which it gave way.
    is_volunteer: bool = False  # Kept only if it gave way on an oversold flight.
    flown: Journey = ()  # What it has flown since the run first saw it, up to where its trip now starts.
    came_by_ground: bool = False  # Whether a transfer of the plan's took it there.
    # A party that is ticketed, or has left on its last leg, has a fixed journey and is no longer ours to move.
    status: Literal["open", "ticketed", "flown"] = "open"
    fixed: Journey | None = None
    was_rebooked: bool = False  # Whether `booked` is no longer what it had when it was first displaced.
    is_placed: bool = False  # Whether a person has said that it stands where its trip now starts.

    @property
    def is_as_booked(self) -> bool:
        """Whether its journey is fixed, and is the one that its booking shows."""
        return bool(self.fixed) and tuple(dict(self.fixed or ())) == self.booked[self.kept :]

    @property
    def booked_cabins(self) -> tuple[str, ...]:
        return self.cabins or (self.trip.cabin,) * len(self.booked)


def party_name(booking: str, trip_number: int) -> str:
    """`booking` is a pseudonym, which is also the name of its first trip."""
    return booking if trip_number == 1 else f"{booking}.{trip_number}"


def booking_of(party: str) -> str:
    return party.partition(".")[0]


def is_later_trip(party: str) -> bool:
    return "." in party


def trip_number(party: str) -> int:
    return int(party.partition(".")[2] or 1)


def count_stops(legs: Sequence[Flight]) -> int:
    """Changes of flight, and stops on the way."""
    return max(0, len(legs) - 1) + sum([leg.stops for leg in legs])
