"""What the API gives. openapi.json is generated from these types."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, RootModel

from tarmac.airline.dossier import TripFile
from tarmac.airline.effects import Changes, PartyChange
from tarmac.outputs.choices import Choice, Offer, WaitingRuling
from tarmac.runs.desk.actions import Status
from tarmac.runs.desk.lookups import FlightRow
from tarmac.runs.desk.staleness import Amended
from tarmac.runs.desk.work import WorkItem

Number = Annotated[int | None, BeforeValidator(lambda cell: None if cell == "" else cell)]  # From a cell of a file.


class Model(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Refusal(Model):
    error: str


class StaleRefusal(Refusal):
    version: str
    amendments: list[Amended] = []
    changes: list[PartyChange] = []


class Versioned(Model):
    version: str


class Done(Versioned):
    status: Status | Literal["dry run"]
    is_queued: bool
    """It is stored, and enters once the rulings that wait are decided."""
    changes: Changes | None
    waiting: list[str]
    """The ids of the rulings that wait."""


class Summary(Model):
    """summary.json."""

    model_config = ConfigDict(extra="allow")

    run: str
    status: Status
    amendments: int
    displaced: int
    seated: int
    unseated: int
    exceptions: int


class Listing(Versioned):
    total: int
    """Of all that match, on every page."""


class PartyRow(Model):
    """A row of plan.csv, in short. A booking that has none comes once, with no trip."""

    booking: str
    trip: Number = None
    status: str
    passengers: Number
    category: str = Field("", alias="class")
    origin: str = ""
    destination: str = ""
    booked_flights: str
    flights: str = ""
    cabins: str = ""
    departure: str = ""
    arrival: str = ""
    delay_minutes: Number = None
    hotel: str = ""
    cause: str = ""
    columns: dict[str, str]


class Parties(Listing):
    parties: list[PartyRow]


class Party(Versioned):
    booking: str
    passengers: int
    needs: list[str]
    columns: dict[str, str]
    parts: list[str]
    """The bookings into which it has been split."""
    trips: list[TripFile]


class RankedOptions(Versioned):
    booking: str
    trip: int
    passengers: int
    category: str
    current: Offer | None
    options: list[Choice]
    unlisted: int
    is_rehearsed: bool


class WholeRoster(Model):
    """Every booking of the case, by column."""

    bookings: list[str]
    flights: list[str]
    passengers: list[int]
    columns: list[str]
    cells: list[list[str]]


class ExceptionRow(Model):
    id: str
    booking: str
    trip: Number
    category: str = Field(alias="class")
    passengers: int
    airport: str
    night: str
    exception: str
    reason: str
    action: str
    source: str
    split: str
    columns: dict[str, str]
    work: WorkItem


class Exceptions(Listing):
    counts: dict[str, dict[str, int]]
    """For `airport`, `kind`, `class` and `state`: the total that each value would give, with the other filters."""
    exceptions: list[ExceptionRow]


class WorkSoFar(Model):
    work: int
    items: list[WorkItem]


class Worked(RootModel[WorkItem]):
    pass


class Flights(Listing):
    flights: list[FlightRow]


class HotelRow(Model):
    hotel: str
    airport: str
    rooms: int
    rate: float


class Hotels(Versioned):
    hotels: list[HotelRow]


class Rulings(Versioned):
    waiting: list[WaitingRuling]
    decided: list[str]
    """Those of them that have their verdict, and wait for the others'."""


class AmendmentRow(Model):
    amendment: int
    booking: str
    trip: Number


class Segment(AmendmentRow):
    action: Literal["drop", "add", "divide"]
    status: str
    flight: str
    cabin: str
    follows: str
    origin: str
    destination: str
    departure: str
    arrival: str
    passengers: int
    divided_from: str


class Notice(AmendmentRow):
    kind: str
    message: str
    columns: dict[str, str]


class Change(AmendmentRow):
    old_flights: str
    old_cabins: str
    new_flights: str
    new_cabins: str
    old_rooms: str
    new_rooms: str
    reason: str
    log_entry: int


class Growing(Versioned):
    amendment: int
    """The last that is settled. Give it as `since` next time."""


class Segments(Growing):
    segments: list[Segment]


class Notices(Growing):
    notices: list[Notice]


class ChangeRows(Growing):
    changes: list[Change]
