"""What can be sent to an open run. It waits in the store, and so may hold references. The log gets what came of it."""

from typing import Any

from msgspec import Struct

from scenarios.airline.domain.case import Booking, Case, Flight


class WholeCase(Struct, frozen=True, tag="snapshot"):
    """A newer snapshot, with the user's own columns."""

    case: Case
    columns: tuple[str, ...] = ()
    notes: dict[str, tuple[str, ...]] = {}
    description: dict[str, Any] = {}
    may_remove: bool = False  # The displaced parties that it lacks are really gone.
    names: dict[str, str] = {}  # To be masked in remarks.


class ChangedRows(Struct, frozen=True, tag="partial"):
    """Each row as it was and as it is to be. Only the fields that differ count, so changes can queue up."""

    settings: tuple[Case, Case]  # Without flights and bookings.
    flights: tuple[tuple[Flight | None, Flight], ...] = ()
    bookings: tuple[tuple[Booking | None, Booking], ...] = ()
    notes: dict[str, dict[str, str]] = {}  # By booking and column.
    may_remove: bool = False
    gone: tuple[str, ...] = ()  # The bookings whose segments are all dead.
    description: dict[str, Any] | None = None  # If the folder adds to it.
    names: dict[str, str] = {}


class FlightWord(Struct, frozen=True, tag="flight"):
    flight: str
    cancel: bool = False
    reinstate: bool = False
    delay: int | None = None
    free: dict[str, int] = {}
    divert: str = ""
    now: str = ""  # As it was typed. Without an offset, it is on the clock at the flight's origin.


class BookingWord(Struct, frozen=True, tag="booking"):
    booking: str
    trip: int | None = None
    accept: bool = False
    decline: bool = False
    journey: tuple[str, ...] | None = None  # The flights that the party was offered, if the person names them.
    refund: bool = False
    handled: bool = False
    ready: str = ""
    at: str = ""
    needs: str = ""
    split: tuple[int, ...] = ()
    room: str = ""
    now: str = ""


class Order(Struct, frozen=True, tag="override"):
    booking: str
    flights: tuple[str, ...]
    cabins: tuple[str, ...] = ()
    trip: int | None = None
    now: str = ""


Word = WholeCase | ChangedRows | FlightWord | BookingWord | Order


class News(Struct, frozen=True):
    word: Word
    is_forced: bool = False  # A person vouches for it where it contradicts the run.
    named: tuple[str, ...] = ()  # The bookings whose pseudonyms are in its reason.
    base: WholeCase | None = None  # For a run that has no stored case: the folder that it last took in.
