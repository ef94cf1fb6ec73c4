"""The columns of the flights table, and of a table of seats beside it."""

from typing import NamedTuple

from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS
from scenarios.airline.files import limits
from scenarios.airline.files.cells import whole_money, whole_number
from scenarios.airline.files.layout import NO_OTHER_NAME, Layout
from scenarios.airline.files.statuses import Stated, read_diversions, read_statuses
from scenarios.airline.files.table import Table

FREE = tuple(f"free_{cabin}" for cabin in CABINS)
DATE_TITLES = "(fl|flt|flight|dep|departure|travel|op|operating)?date(local)?|(fl|flt|dep)dt"
FLIGHTS = Layout(
    "flights",
    required=("flight", "origin", "destination", "departure", "arrival"),
    optional={
        "status": "status|^state$",
        "diverted_to": "^diver(t|ted|sion)(to)?(airport|station)?$",
        "delay_minutes": "^(dep|departure)?delay(ed)?(in)?(m|mins?|minutes?|h|hrs|hours)?$|^minutes(late|delay)",
        "stops": "stops|^stopovers?$",
        "seat_cost": "^costperseat|^seatcost(in)?(usd|eur|gbp)$",
        **dict.fromkeys(FREE, NO_OTHER_NAME),  # Which of several columns is meant takes a look at them all.
    },
    most_rows=limits.FLIGHTS,
    is_required=True,
    rare={"diverted_to": "^(?!yes|true|none|null)[a-z]{3,4}$", "seat_cost": r"\d"},
    recognised={"date": DATE_TITLES, "arrival_date": "arr(ival)?(date|dt)", "operated_as": "operatedas"},
    mappable=(
        *("cancelled", "diverted", "estimated_departure", "cabin", "free"),
        *(f"{count}_{cabin}" for count in ("capacity", "booked") for cabin in CABINS),
    ),
    joinable={"flight": "", "operated_as": "", "departure": " ", "arrival": " ", "date": "-"},
)
# The state of flights whose timetable is in another file.
SEATS = replace(
    FLIGHTS,
    name="seats",
    required=("flight",),
    is_required=False,
    has_common_name=True,
    recognised={"date": DATE_TITLES + "|departure", "origin": "origin", "destination": "destination"},
)


class States(NamedTuple):
    """A column for each."""

    statuses: list[Stated | None]
    diversions: list[str | None]
    delays: list[int | None]
    stops: list[int | None]
    costs: list[int | None]
    free: list[list[int | None]]


def read_states(table: Table) -> States:
    statuses = read_statuses(table)
    return States(
        statuses,
        read_diversions(table, statuses),
        table.read("delay_minutes", whole_number(-limits.EARLY_MINUTES, limits.DELAY_MINUTES), 0),
        table.read("stops", whole_number(0, limits.STOPS), 0),
        table.read("seat_cost", whole_money(limits.SEAT_COST), 0),
        [table.read(column, whole_number(-limits.SEATS, limits.SEATS), 0) for column in FREE],
    )
