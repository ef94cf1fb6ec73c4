"""case.toml."""

import os
from collections.abc import Callable, Mapping
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import asdict

from scenarios.airline.domain.case import Terms
from scenarios.airline.files import limits
from scenarios.airline.files.cells import hours_as_minutes, identifier, money, whole_number, yes_or_no
from scenarios.airline.files.dates import parse_time
from scenarios.airline.files.description import HEADINGS, merged, read_description, read_remarks
from scenarios.airline.files.document import Document
from scenarios.airline.files.faults import BadCell, Fault, quote
from scenarios.airline.files.layout import OPEN
from scenarios.airline.files.remark_columns import REMARKS
from scenarios.airline.files.rulebook_file import read_rulebook
from scenarios.airline.files.spelling import did_you_mean, fold, visible
from scenarios.airline.files.times import Clock, ambiguous_date, to_moment
from scenarios.airline.rulebooks.rulebook import BUILT_IN, Rulebook, built_in

_WRITE_NOW = "Write the moment of planning with its UTC offset: now = 2026-01-15T14:00:00-06:00"


class CaseSettings(NamedTuple):
    """A part that is at fault is None."""

    terms: Terms | None = None
    rulebook: Rulebook | None = None
    clock: Clock = Clock()
    description: Mapping[str, Any] = {}


def parse_now(text: str) -> datetime:
    if text == OPEN:
        raise BadCell("the choice is left open", _WRITE_NOW)
    spelling = parse_time(text)
    if len(spelling.readings) > 1:
        raise ambiguous_date(text, spelling)
    if spelling.has_short_year:
        raise BadCell(f"{quote(text)} does not give the year in full", _WRITE_NOW)
    if spelling.readings[0].tzinfo is None:
        raise BadCell(f"{quote(text)} has no UTC offset, and belongs to no one airport", _WRITE_NOW)
    return spelling.readings[0]


def _budget(text: str) -> int | None:
    return None if text == "Infinity" else money(limits.BUDGET)(text)


def _stopover(text: str) -> int:
    if not (minutes := hours_as_minutes(text)):
        raise BadCell(f"{quote(text)} is less than a minute, so every flight would end a trip", "Use more hours.")
    return minutes


# Each key, with the name that its value goes by from here on, and how to read it.
_KEYS: dict[str, tuple[str, Callable[[str], object]]] = {
    "name": ("name", identifier),
    "now": ("now", lambda text: to_moment(parse_now(text)).minute),
    "rules": ("rules", str),
    "min_connection_minutes": ("min_connection", whole_number(0, limits.CONNECTION_MINUTES)),
    "max_connection_hours": ("max_connection", hours_as_minutes),
    "max_delay_hours": ("max_delay", hours_as_minutes),
    "max_legs": ("max_legs", whole_number(1, limits.NEW_LEGS)),
    "boarding_minutes": ("boarding", whole_number(0, limits.BOARDING_MINUTES)),
    "max_early_hours": ("max_early", hours_as_minutes),
    "notice_hours": ("notice", hours_as_minutes),
    "long_delay_minutes": ("long_delay", whole_number(1, 60 * limits.HOURS)),
    "stopover_hours": ("stopover", _stopover),
    "hotel_budget": ("hotel_budget", _budget),
    "extraordinary_circumstances": ("extraordinary_circumstances", yes_or_no),
    "eu_carrier": ("eu_carrier", yes_or_no),
    "utc_is_local": ("utc_is_local", yes_or_no),
}


def read_settings(path: Path, faults: list[Fault], standing: CaseSettings) -> CaseSettings:
    """What the file leaves out is as in `standing`, if that has terms."""
    # Decimal keeps the zeros of 9.000, which may mean nine thousand.
    document = Document(path, faults, parse_float=Decimal)
    typed_keys = _match_keys(document, needs_now=standing.terms is None)
    values: dict[str, Any] = asdict(standing.terms) if standing.terms else {}
    for key, typed in typed_keys.items():
        field, parse = _KEYS[key]
        try:
            if text := _as_text(document.values[typed]):
                values[field] = parse(text)
            elif key != "name":
                raise BadCell("the value is empty", "Fill it in, or delete the line.")
        except BadCell as problem:
            document.fault([typed], problem.cause, problem.suggestion)
    rulebook = standing.rulebook
    if "rules" in values or rulebook is None:
        rulebook = _rulebook(values.pop("rules", "us"), path.parent, document, typed_keys.get("rules", "rules"))
    clock = Clock(values.get("now"), values.pop("utc_is_local", standing.clock.utc_is_local))
    values.setdefault("name", os.fsencode(path.parent.resolve().name).decode(errors="replace"))
    own: dict[str, Any] = {
        fold(typed): read_description(document, typed) for typed in document.values if fold(typed) in HEADINGS
    }
    own |= {fold(typed): read_remarks(document, typed) for typed in document.values if fold(typed) == REMARKS}
    return CaseSettings(
        Terms(**values) if "now" in values else None, rulebook, clock, merged(standing.description, own)
    )


def _match_keys(document: Document, *, needs_now: bool) -> dict[str, str]:
    """Each known key that the file sets, and how it is typed there."""
    known = {fold(key): key for key in _KEYS}
    typed_keys: dict[str, str] = {}
    may_hold_now = False
    for typed, value in document.values.items():
        key = known.get(fold(typed))
        if key in typed_keys:
            document.fault([typed], f"{key} is set twice", "Delete one of the lines.")
        elif key:
            typed_keys[key] = typed
        elif fold(typed) not in (*HEADINGS, REMARKS):
            may_hold_now |= isinstance(value, date) or (isinstance(value, dict) and "now" in value)
            keys = [*_KEYS, REMARKS]
            suggestion = (
                f"{did_you_mean(typed, [*keys, *HEADINGS])}The keys, under no [heading], are {', '.join(keys)}. "
                f"The headings are {', '.join(HEADINGS)}."
            )
            document.fault([typed], f"{quote(typed)} is not a known key", suggestion)
    if needs_now and "now" not in typed_keys and not may_hold_now:
        document.fault(["now"], "the key is missing", _WRITE_NOW)
    return typed_keys


def _as_text(value: object) -> str:
    """A value reads as a cell does, whether or not it is in quotes."""
    if isinstance(value, list | dict):
        raise BadCell("the value is a list or a table", "Give a single value.")
    return visible(str(Decimal(value) if type(value) is int else value))  # An int's own str() has a limit on digits.


def _rulebook(rules: str, folder: Path, document: Document, key: str) -> Rulebook | None:
    if fold(rules) in BUILT_IN:
        return built_in(fold(rules))
    path = folder / rules.replace("\\", "/")
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long.
        suggestion = f"Use {' or '.join(BUILT_IN)}, or the path of a rulebook from the case's folder."
        cause = f"{quote(rules)} is neither a built-in rulebook nor a file"
        document.fault([key], cause, did_you_mean(rules, BUILT_IN) + suggestion)
        return None
    return read_rulebook(path, document.faults)
