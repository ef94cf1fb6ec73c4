"""A disruption, as plain values. Times are whole minutes since the epoch, offsets are minutes east of UTC,
and money is in hundredths of the currency."""

from typing import Literal

from msgspec import Struct

from scenarios.airline.rulebooks.rulebook import Rulebook

CABINS = ("F", "J", "W", "Y")  # Best first.
DAY = 24 * 60

Status = Literal["scheduled", "cancelled", "extra", "diverted"]
Seat = tuple[str, str]  # A flight's id and a cabin.
Journey = tuple[Seat, ...]  # One seat for each flight, so empty if it is all by ground. None stands for no journey.


class Terms(Struct, frozen=True):
    """The settings of case.toml, with every duration in minutes."""

    name: str
    now: int
    min_connection: int = 45
    max_delay: int = 48 * 60
    max_legs: int = 2
    hotel_budget: int | None = None
    # These two decide entitlements, never seats. None means that the case does not say.
    extraordinary_circumstances: bool | None = None
    eu_carrier: bool | None = None
    max_connection: int = 24 * 60
    boarding: int = 30
    max_early: int = 4 * 60
    notice: int = 3 * 60
    long_delay: int = 180
    stopover: int = 24 * 60


class Flight(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    id: str
    origin: str
    destination: str
    departs: int  # With the delay added, as is `arrives`.
    arrives: int
    origin_offset: int
    destination_offset: int
    free: tuple[int, ...]  # By cabin, in the order of CABINS. Negative when oversold.
    status: Status = "scheduled"
    delay: int = 0
    stops: int = 0
    seat_cost: int = 0  # In whole units of money, which count as minutes of inconvenience.
    diverted_to: str = ""
    diverted_offset: int = 0

    @property
    def local_departure(self) -> int:
        """The minute of the day on the clock at the origin."""
        return (self.departs + self.origin_offset) % DAY

    @property
    def scheduled_departure(self) -> int:
        return self.departs - self.delay

    @property
    def scheduled_arrival(self) -> int:
        return self.arrives - self.delay

    @property
    def lands_at(self) -> str:
        return self.diverted_to or self.destination

    @property
    def landing_offset(self) -> int:
        return self.diverted_offset if self.diverted_to else self.destination_offset

    @property
    def takes_passengers(self) -> bool:
        return self.status in ("scheduled", "extra")

    def has_left(self, now: int) -> bool:
        return self.status == "diverted" or (self.status != "cancelled" and self.departs < now)


class Booking(Struct, frozen=True, omit_defaults=True, gc=False):
    """Only what the rules use. The user's other columns never get this far."""

    id: str
    flights: tuple[str, ...]
    cabins: tuple[str, ...]  # One for each flight.
    passengers: int = 1
    is_medical: bool = False
    is_minor: bool = False
    is_assisted: bool = False
    deadline: int | None = None
    max_delay: int | None = None
    tier: int = 0
    is_volunteer: bool = False
    ready: int | None = None
    trip_starts: tuple[int, ...] = ()  # The place in `flights` of each flight that follows a `/`.
    codes: tuple[str, ...] = ()  # Those of its needs that the rulebook weighs.


class Crew(Struct, frozen=True):
    id: str
    airport: str
    report: int
    offset: int  # At its report, of the clock that the crew keeps.
    segments: int = 0
    clock_airport: str = ""  # Whose clock that is, if not that of `airport`.
    is_acclimated: bool = True


class Gate(Struct, frozen=True):
    id: str
    airport: str
    free_from: int
    free_until: int


class Hotel(Struct, frozen=True):
    id: str
    airport: str
    rooms: int
    rate: int


class ClockChange(Struct, frozen=True):
    """An airport's clocks go forward or back."""

    at: int
    before: int  # The offsets on either side.
    after: int


class Network(Struct, frozen=True):
    """What the case says of its airports."""

    min_connections: dict[str, int] = {}  # Of those in airports.csv.
    ground: dict[str, dict[str, int]] = {}  # Minutes from one airport to another, with both directions filled in.
    clock_changes: dict[str, tuple[ClockChange, ...]] = {}  # In order, where there are any while the case lasts.


class Case(Struct, frozen=True):
    terms: Terms
    rulebook: Rulebook
    flights: tuple[Flight, ...]
    bookings: tuple[Booking, ...]
    crews: tuple[Crew, ...] = ()
    gates: tuple[Gate, ...] = ()
    hotels: tuple[Hotel, ...] = ()
    network: Network = Network()
