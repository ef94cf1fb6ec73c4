"""The headings of case.toml that say how an airline's own exports are written."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from scenarios.airline.files.bookings import BOOKINGS, PASSENGERS, parse_tier
from scenarios.airline.files.document import Document
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.flight_columns import FLIGHTS, SEATS
from scenarios.airline.files.itineraries import parse_cabins
from scenarios.airline.files.layout import OPEN, Layout, Source
from scenarios.airline.files.network import AIRPORTS, GROUND
from scenarios.airline.files.remark_columns import REMARKS
from scenarios.airline.files.resources import CREWS, GATES, HOTELS
from scenarios.airline.files.spelling import did_you_mean, fold

LAYOUTS = {each.name: each for each in (FLIGHTS, BOOKINGS, CREWS, GATES, HOTELS, AIRPORTS, GROUND, SEATS, PASSENGERS)}
HEADINGS = (*LAYOUTS, "values")

_CHOICES = {"times": ("local", "utc"), "dates": ("day first", "month first"), "twins": ("separate", "codeshares")}
_KEYS = ("file", "sheet", "columns", "own", *_CHOICES)
# What people call a column in a table where that can mean only one thing.
_OTHER_NAMES = {"flight": "flights", "status": "segment_status", "departure": "date", "passenger_type": "type"}
_MAPS = ("cabin", "tier", "status", "segment_status", "needs", "type", "volunteer", "cancelled", "diverted", "airport")
_CHECKS: dict[str, Callable[[str], object]] = {"cabin": lambda text: parse_cabins(text, (1,)), "tier": parse_tier}


def read_description(document: Document, heading: str) -> dict[str, Any]:
    """The sound part of what stands under a heading, as JSON data."""
    typed = document.values[heading]
    if not isinstance(typed, dict):
        document.fault([heading], "the value is not a table", f"Write [{fold(heading)}] as a heading, with keys below.")
        return {}
    if fold(heading) == "values":
        return {
            key: _value_map(document, [heading, key]) for key in typed if _is_known(document, [heading, key], _MAPS)
        }
    sound: dict[str, Any] = {}
    for key, value in typed.items():
        try:
            if not _is_known(document, [heading, key], _KEYS):
                continue
            if value == OPEN:
                _ask(document, [heading, key])
                sound |= {key: _CHOICES[key][0]} if key in _CHOICES else {}  # So that no cell is blamed for it.
            elif key == "columns":
                sound[key] = _columns(document, heading, LAYOUTS[fold(heading)])
            else:
                sound[key] = _choice(value, _CHOICES[key]) if key in _CHOICES else _texts(value)
        except BadCell as problem:
            document.fault([heading, key], problem.cause, problem.suggestion)
    return sound


def read_remarks(document: Document, key: str) -> list[str]:
    """The titles of the columns whose free text may tell of a need."""
    try:
        titles = _texts(document.values[key])
    except BadCell as problem:
        document.fault([key], problem.cause, f'Write it above the first [heading], like {REMARKS} = ["ITS_TITLE"].')
        return []
    if ours := next((title for title in titles if fold(title) in map(fold, BOOKINGS.columns)), None):
        document.fault([key], f"{quote(ours)} is a column that the rules read", "Name a column of your own.")
        return []
    return titles


def merged(inherited: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """A folder's own heading replaces the run's. Maps of values add up."""
    maps = [each.get("values", {}) for each in (inherited, own)]
    values = {column: maps[0].get(column, {}) | maps[1].get(column, {}) for column in (*maps[0], *maps[1])}
    return {**inherited, **own} | ({"values": values} if values else {})


def source_of(description: Mapping[str, Any], table: str) -> Source:
    remarks = description.get(REMARKS, ()) if table in (BOOKINGS.name, PASSENGERS.name) else ()
    return Source(**description.get(table, {}), remarks=remarks, values=description.get("values", {}))


def _is_known(document: Document, keys: Sequence[str], known: Collection[str]) -> bool:
    if keys[-1] not in known:
        suggestion = f"{did_you_mean(keys[-1], known)}The keys here are {', '.join(known)}."
        if len(keys) == 2:
            suggestion += " Settings such as now and remarks go above the first [heading]."
        document.fault(keys, f"{quote(keys[-1])} is not a known key", suggestion)
    return keys[-1] in known


def _columns(document: Document, heading: str, layout: Layout) -> dict[str, list[str]]:
    typed = document.values[heading]["columns"]
    if not isinstance(typed, dict):
        raise BadCell("the value is not a table", f'Write it like {{ {layout.required[0]} = "ITS_TITLE" }}.')
    known = {fold(column): column for column in (*layout.columns, *layout.recognised, *layout.mappable)}
    columns = {}
    for key, titles in typed.items():
        keys = [heading, "columns", key]
        column = known.get(fold(key)) or known.get(fold(_OTHER_NAMES.get(key, "")))
        try:
            if column is None:
                _is_known(document, keys, list(known.values()))
            elif column in columns:
                raise BadCell(f"{column} is mapped twice", "Delete one of the two.")
            elif not (names := _texts(titles)) or (len(names) > 1 and column not in layout.joinable):
                raise BadCell(f"{column} comes from one column, and {len(names)} are named", "Name one.")
            else:
                columns[column] = names
        except BadCell as problem:
            document.fault(keys, problem.cause, problem.suggestion)
        if titles == OPEN:
            _ask(document, keys)
    return columns


def _value_map(document: Document, keys: Sequence[str]) -> dict[str, str]:
    typed = document.values[keys[0]][keys[1]]
    if not isinstance(typed, dict) or any(isinstance(value, list | dict) for value in typed.values()):
        document.fault(keys, "the value is not a map", 'Write it like { EconomyClass = "Y" } or { Gold = 2 }.')
        return {}
    values = {}
    for key, value in typed.items():
        try:
            if value == OPEN:
                _ask(document, [*keys, key])
            else:
                _CHECKS.get(keys[1], str)(str(value))
            values[key] = str(value)
        except BadCell as problem:
            document.fault([*keys, key], problem.cause, problem.suggestion)
            values[key] = OPEN
    return values


def _ask(document: Document, keys: Sequence[str]) -> None:
    document.fault(
        keys, "the choice is left open", f'Put your answer in place of "{OPEN}". {document.comment(keys)}'.strip()
    )


def _choice(value: object, choices: Sequence[str]) -> str:
    if found := next((choice for choice in choices if fold(choice) == fold(str(value))), None):
        return found
    raise BadCell(f"{quote(str(value))} is not a known value", f'Write "{choices[0]}" or "{choices[1]}".')


def _texts(value: object) -> list[str]:
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        raise BadCell("the value is not a name, or a list of names", 'Write each between "quotes".')
    return list(map(str, texts))
