"""bookings.csv."""

import re
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from scenarios.airline.domain.case import Booking
from scenarios.airline.files import limits
from scenarios.airline.files.booking_times import BookingTimes
from scenarios.airline.files.cells import hours_as_minutes, whole_number, yes_or_no
from scenarios.airline.files.directory import Directory
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.flight_columns import DATE_TITLES
from scenarios.airline.files.folder import too_large
from scenarios.airline.files.itineraries import BookedFlights, Itineraries, parse_cabins
from scenarios.airline.files.layout import Layout
from scenarios.airline.files.needs import Needs, holds_needs, parse_needs
from scenarios.airline.files.spelling import visible
from scenarios.airline.files.table import Table
from scenarios.airline.files.times import Clock, minutes, read_instants
from scenarios.airline.rulebooks.rulebook import Rulebook

BOOKINGS = Layout(
    "bookings",
    required=("booking", "flights"),
    optional={
        "passengers": "passengers|^(party|seats|travell?ers)$|pax$|^(passenger|pax|party|group)(count|size)",
        "cabin": "^cabin(class|code|letter)|^(travel|service)?class$",
        "needs": "needs|^ssrs?(codes?)?$|^special(service|assistance)|^(umnr|meda|wheelchair|assistance)$",
        "deadline": "deadline|^(latest|must)arriv|^arriveby",
        "max_delay_hours": "^max(imum)?delay|^delaylimit",
        "tier": "^(loyalty)?tier(level)?$",
        "volunteer": "^(is|has)?volunteer(ed|ing)?$",
        "ready": "^ready(at|from|time)$",
    },
    most_rows=limits.BOOKINGS,
    is_required=True,
    rare={"volunteer": "^(y|yes|true|1|x)$", "ready": r"\d{3}"},
    recognised={
        "segment": "seg(ment)?(seq|sequence|no|nbr|num|number)?|(leg|coupon)(seq|no|number)?",
        "date": DATE_TITLES,
        "origin": "orig(in)?(cd|code)?|from",
        "destination": "dest(ination)?(cd|code)?|to",
        "segment_status": "segmentstatus",
    },
    mappable=("traveller", "type"),
    joinable={"flights": "", "needs": " ", "passengers": "+", "traveller": " ", "date": "-"},
)
PASSENGERS = Layout(
    "passengers",
    required=("booking",),
    optional={column: BOOKINGS.optional[column] for column in ("needs", "tier")},
    most_rows=limits.LINES,
    recognised={"type": "(pax|passenger)type|ptc"},
    mappable=("traveller",),
    joinable={"needs": " ", "traveller": " "},
)


_DEFAULTS = {"passengers": "one passenger", "cabin": "seats in economy", "needs": "no special needs"}


class Manifest(NamedTuple):
    bookings: tuple[Booking, ...] = ()
    columns: tuple[str, ...] = ()
    notes: Mapping[str, tuple[str, ...]] = {}


def read_bookings(
    table: Table, directory: Directory | None, clock: Clock, rulebook: Rulebook | None, times: BookingTimes | None
) -> Manifest:
    """`times` is None once the case has a fault."""
    ids = table.ids()
    if directory and not directory.legs and ids:
        table.fault(None, "flights", "there are bookings, but the flights file has no rows", "Add their flights.")
    itineraries = table.read(
        "flights", Itineraries(directory).parse if directory and directory.legs else lambda _: None
    )
    cabins = _read_cabins(table, itineraries)
    passengers = table.read("passengers", parse_party, 1)
    needs = table.read("needs", lambda text: parse_needs(text, rulebook), Needs())
    deadlines = minutes(read_instants(table, "deadline", itineraries, clock, times.deadline if times else None))
    max_delays = table.read("max_delay_hours", hours_as_minutes)
    tiers = table.read("tier", parse_tier, 0)
    volunteers = table.read("volunteer", yes_or_no, False)
    ready = minutes(read_instants(table, "ready", itineraries, clock, times.ready if times else None))

    _check_for_stray_needs(table)
    _state_assumptions(table)
    if (total := sum(filter(None, passengers))) > limits.PASSENGERS:
        table.faults.append(too_large(f"the file has {total:,} passengers", limits.PASSENGERS).at(table.file))
    *flags, codes = [map(attrgetter(flag), needs) for flag in Needs._fields]
    flights, trip_starts = (map(attrgetter(part), itineraries) for part in ("flights", "trip_starts"))
    wishes = (deadlines, max_delays, tiers, volunteers, ready)
    bookings = table.build(Booking, ids, flights, cabins, passengers, *flags, *wishes, trip_starts, codes)
    if not table.others:
        return Manifest(bookings)
    titles, columns = zip(*table.others, strict=True)
    rows = zip(*columns, strict=True)
    return Manifest(bookings, titles, {booking.id: row for booking, row in zip(bookings, rows, strict=False)})


def parse_tier(text: str) -> int:
    if text.casefold() in ("none", "null", "n/a"):
        return 0
    if re.match(r"[^\W\d]", text):
        suggestion = f'Give each its rank in case.toml, from 0 for none: [values] tier = {{ "{text[:40]}" = 2 }}.'
        raise BadCell(f"{quote(text)} is not a number, and carriers rank such names differently", suggestion)
    return whole_number(-limits.TIER, limits.TIER)(text)


def parse_party(text: str) -> int:
    """A party that comes from several columns, such as adults and children, is their sum."""
    if "+" in text[1:] and "e" not in text.casefold():
        text = str(sum(map(whole_number(0, limits.PARTY), text.split("+"))))
    return whole_number(1, limits.PARTY)(text)


def _state_assumptions(table: Table) -> None:
    for column, default in _DEFAULTS.items():
        if column not in table.columns:
            table.assume(f"no column gives {column}, so every booking has {default}")
        elif column != "needs" and "" in (cells := table.columns[column]):
            blank = (name for name, cell in zip(table.cells("booking"), cells, strict=True) if not cell)
            table.assume(f"a booking with an empty cell of {column} has {default}", blank)


def _read_cabins(table: Table, itineraries: Sequence[BookedFlights | None]) -> list[tuple[str, ...] | None]:
    # Many bookings differ in their flights, but few in the number that each of their trips has.
    sizes = [itinerary.sizes if itinerary else () for itinerary in itineraries]
    keys = list(zip(table.cells("cabin"), sizes, strict=True))
    return table.derive("cabin", keys, lambda key: parse_cabins(visible(key[0]) or "Y", key[1]))


def _check_for_stray_needs(table: Table) -> None:
    """Codes in one of the user's columns protect nobody, so make sure that they did not slip there from `needs`."""
    for title, cells in table.others if "needs" in table.columns else ():
        for row in table.uneven:
            if holds_needs([cells[row]]):
                cause = f"the row has a cell too many or too few, which puts {quote(cells[row])} in this column"
                table.fault(row, title, cause, "Line its cells up with the header.")
