"""What the API takes. openapi.json is generated from these types, and requests are checked against them."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from tarmac.runs.desk.work import State, Verb

MOST_ROWS = 10_000


def _has_no_controls(text: str) -> str:
    if any(each < " " and each not in "\n\r\t" for each in text):
        raise ValueError("it has a control character")
    return text


Short = Annotated[str, StringConstraints(max_length=200), AfterValidator(_has_no_controls)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000), AfterValidator(_has_no_controls)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80, pattern=r"^[^\x00-\x1f]+$")]
TripNumber = Annotated[int, Field(ge=1, le=1000)]


class Model(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


# Queries. One that takes a list may be repeated, and any of its values matches.


class Query(Model):
    model_config = ConfigDict(extra="forbid")


class Paged(Query):
    offset: int = Field(0, ge=0)
    limit: int = Field(100, ge=0, le=MOST_ROWS)


class QueueFilter(Query):
    airport: list[str] = []
    kind: list[str] = []
    category: list[str] = Field([], alias="class")
    flight: list[str] = []
    """The trip is planned on it, or was booked on it."""
    booking: list[str] = []
    state: list[State] = []


class QueueQuery(QueueFilter, Paged):
    pass


class PartiesQuery(Paged):
    q: Short = ""
    """Whole words of a reference or of your own columns, in any order, with or without accents and apostrophes."""
    airport: list[str] = []
    """Where it stands."""
    category: list[str] = Field([], alias="class")
    flight: list[str] = []
    status: list[str] = []


class FlightsQuery(Paged):
    flight: list[str] = []
    airport: list[str] = []
    """At either end."""
    status: list[Literal["scheduled", "cancelled", "extra", "diverted"]] = []


class OptionsQuery(Query):
    trip: TripNumber | None = None
    most: int = Field(8, ge=1, le=50)


class SinceQuery(Query):
    since: int | None = Field(None, ge=-1)
    """The last amendment that you have. Without it, the rows begin with the first plan's, which is amendment 0."""


class EventsQuery(Query):
    since: int | None = Field(None, ge=0)
    """The first log entry to tell of. By default, the next."""
    entries: bool = True
    """False for `state` events alone."""


class BookingPath(Model):
    booking: str


class Keyed(Model):
    key: Short = Field("", alias="Idempotency-Key")
    """With the same key and body, a request is applied once and gets the same answer, also after a restart."""


# Actions. Their fields are the arguments of the run service's methods.


class Signed(Model):
    model_config = ConfigDict(extra="forbid", strict=True)

    by: Name
    """The agent's name."""


class Action(Signed):
    reason: Text = ""
    """It goes in the log, which others may read. Put a passenger's details in a note."""
    version: Short | None = None
    """Of the plan that you saw. The action is refused if what it touches has changed since."""


class Amending(Action):
    now: Short = ""
    """Moves the run's clock."""
    dry_run: bool = False
    """Only say whom it would touch."""


class FlightAction(Amending):
    flight: Short
    cancel: bool = False
    reinstate: bool = False
    delay: int | None = None
    """Its whole delay, in minutes."""
    free: dict[Short, int] = {}
    """Its unsold seats, by cabin."""
    divert: Short = ""
    force: bool = False
    """Cancel it though its time has passed: it never left."""


class BookingAction(Amending):
    booking: Short
    trip: TripNumber | None = None
    accept: bool = False
    decline: bool = False
    journey: Short | None = None
    """The flights that are accepted or declined."""
    refund: bool = False
    handled: bool = False
    ready: Short = ""
    at: Short = ""
    needs: Short = ""
    split: list[Annotated[int, Field(ge=0, le=10_000)]] = Field([], max_length=1000)
    room: Short = ""


class OverrideAction(Amending):
    booking: Short
    flights: Short
    """With spaces between, or `ground`."""
    cabins: Short = ""
    trip: TripNumber | None = None


class VerdictAction(Action):
    ruling: Annotated[Short, Field(min_length=1)]


TableName = Annotated[str, StringConstraints(pattern=r"^\w[\w -]{0,60}$")]
FileName = Annotated[str, StringConstraints(pattern=r"^\w[\w -]{0,60}\.(csv|tsv|txt|ssim)$")]


class UpdateAction(Amending):
    """What a partial folder would hold. `now` is a whole time, with its offset."""

    rows: dict[TableName, list[dict[str, str | int | float | bool | None]]] = {}
    """By table, such as `flights`: each row's id and its changed columns."""
    files: dict[FileName, str] = {}
    """Or the text of each file, by its name."""
    allow_removals: bool = False
    force: bool = False


class WorkAction(Signed):
    id: Annotated[str, StringConstraints(max_length=1000)]
    action: Verb
    text: Text = ""
    """A note, with any action. It stays in the store, and never enters the log."""
    force: bool = False
    """Even if another agent has it."""
