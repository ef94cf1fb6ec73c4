"""A carrier's own rulebook."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, get_args

import msgspec

from scenarios.airline.files.document import Document
from scenarios.airline.files.faults import BadCell, Fault, quote
from scenarios.airline.files.spelling import did_you_mean, fold
from scenarios.airline.rulebooks.rulebook import BUILT_IN, Protected, Rulebook, Section, built_in, compose

_CLASSES = get_args(Protected)
_ALL_CLASSES = f"List each of {', '.join(_CLASSES)} once, the most protected first."
_BANDS = 'Each is like { reports_from = "00:00", minutes = [540, 540] }, from midnight on and in order of time.'
_CABIN_COST = 'Write a whole number from 0 to 10,000, or "forbidden".'
# How to write each key that is not a section, a number, a switch or a time of day.
_FORMS = {
    "name": "Write a name between quotes.",
    "entitlements": 'Write "us" or "eu261".',
    "class_order": _ALL_CLASSES,
    "contentions": 'Each has the classes favoured and over, a kind ("conflict" or "silence") and a passage.',
    "passages": 'Each has an authority ("law" or "policy"), a source and a text.',
    "weights.by_tier": "List one weight or more, from tier 0 up, such as [1, 2, 3, 4].",
    "weights.by_cabin": "Write what each cabin adds, from -20 to 20, such as { F = 2, J = 1 }.",
    "weights.by_code": "Write what each code adds, in capitals and from -20 to 20, such as { WCHC = 2, NRSA = -1 }.",
    "costs.per_downgrade": _CABIN_COST,
    "costs.per_upgrade": _CABIN_COST,
    "codes": 'Under [codes], list codes in capitals for medical, minor, assistance or general, such as ["UAMN"].',
    "extras.duty_periods": _BANDS,
}


def read_rulebook(path: Path, faults: list[Fault]) -> Rulebook | None:
    try:
        document = Document(path, faults)
    except BadCell as problem:
        faults.append(problem.at(path.name))
        return None
    if not document.values:
        faults.append(
            Fault(path.name, None, None, "the file is empty", 'Fill it in, or set rules = "us" in case.toml.')
        )
    # Without a name of its own, a changed rulebook would pass for the one that it extends.
    table = {"name": os.fsencode(path.stem).decode(errors="replace"), **document.values}
    if isinstance(table.get("extends"), str):
        table["extends"] = fold(table["extends"])
    if table.get("extends", BUILT_IN[0]) not in BUILT_IN:
        document.fault(["extends"], "the value is not a built-in rulebook", f"Use {' or '.join(BUILT_IN)}.")
        table["extends"] = BUILT_IN[-1]
    unsound = [keys for keys, part in _parts(table) if not _is_sound(document, keys, part)]
    # What is sound is checked further, with built-in values standing in for the rest.
    rulebook = compose(_without(table, unsound))
    _check_meaning(document, rulebook)
    _check_passages(document, rulebook, {keys[1] for keys in unsound if keys[0] == "passages" and keys[1:]})
    return rulebook


def _parts(table: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    """Each setting as a table of its own, because one validation stops at its first fault."""
    for key, value in table.items():
        if (key == "passages" or _keys_of(key)) and isinstance(value, dict):
            yield from (((key, inner), {key: {inner: setting}}) for inner, setting in value.items())
        elif key != "extends":
            yield (key,), {key: value}


def _keys_of(section: str) -> tuple[str, ...]:
    """Empty if there is no such section."""
    value = getattr(built_in(BUILT_IN[0]), section, None)
    return value.__struct_fields__ if isinstance(value, Section) else ()


def _is_sound(document: Document, keys: tuple[str, ...], part: Mapping[str, Any]) -> bool:
    known = _keys_of(keys[0]) if keys[1:] else (*Rulebook.__struct_fields__, "extends")
    if known and keys[-1] not in known:
        document.fault(keys, f"{quote(keys[-1])} is not a known key", _where_it_belongs(keys[-1], known))
        return False
    try:
        compose(dict(part))
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at ")
        entry = re.search(r"\[(\d+)\]", place)
        what = f"entry {int(entry[1]) + 1}" if entry else "the value"
        detail = "" if "regex" in problem else f" ({problem})"
        document.fault(keys, f"{what} cannot be used{detail}", _form(keys))
        return False
    return True


def _where_it_belongs(key: str, known: tuple[str, ...]) -> str:
    if section := next((name for name in Rulebook.__struct_fields__ if key in _keys_of(name)), None):
        return f"Move it under [{section}]."
    if key in (*Rulebook.__struct_fields__, "extends"):
        return "Move it above the first [heading]."
    return f"{did_you_mean(key, known)}The keys here are {', '.join(known)}."


def _form(keys: tuple[str, ...]) -> str:
    """How to write a key's value. The limits of a number are read from the rulebook's own types."""
    # Imported here because a sound rulebook never asks.
    from msgspec.inspect import BoolType, IntType, StructType, type_info

    if form := _FORMS.get(keys[0]) or _FORMS.get(".".join(keys)):
        return form
    kind = type_info(Rulebook)
    for key in keys:
        assert isinstance(kind, StructType)
        kind = next(field.type for field in kind.fields if field.name == key)
    match kind:
        case StructType():
            return f"Write it as a heading, [{keys[0]}], with its keys below."
        case IntType():
            return f"Write a whole number from {kind.ge} to {kind.le:,}."
        case BoolType():
            return "Write true or false, with no quotes."
        case _:
            return 'Write a time of day like "05:00", with the quotes.'


def _without(table: Mapping[str, Any], unsound: list[tuple[str, ...]]) -> dict[str, Any]:
    kept = {key: value for key, value in table.items() if (key,) not in unsound}
    for key, value in kept.items():
        if isinstance(value, dict):
            kept[key] = {inner: setting for inner, setting in value.items() if (key, inner) not in unsound}
    return kept


def _check_meaning(document: Document, rulebook: Rulebook) -> None:
    if sorted(rulebook.class_order) != sorted(_CLASSES):
        document.fault(["class_order"], "the list does not name each of the four classes once", _ALL_CLASSES)
    if rulebook.minors.earliest_departure > rulebook.minors.latest_departure:
        suggestion = "Give the first and last times of one day at which a minor may leave."
        document.fault(["minors"], "earliest_departure is after latest_departure", suggestion)
    codes = rulebook.codes
    if both := sorted({*codes.medical, *codes.minor, *codes.assistance} & set(codes.general)):
        document.fault(["codes", "general"], f"{both[0]} is also listed for a protected class", "List it once.")
    starts = [band.reports_from for band in rulebook.extras.duty_periods]
    if starts[0] != "00:00":
        document.fault(["extras", "duty_periods"], f"the first band starts at {starts[0]}, not at 00:00", _BANDS)
    elif cause := next((f"the band from {b} follows the one from {a}" for a, b in pairwise(starts) if b <= a), None):
        document.fault(["extras", "duty_periods"], cause, _BANDS)


def _check_passages(document: Document, rulebook: Rulebook, unsound: set[str]) -> None:
    cited = dict.fromkeys(contention.passage for contention in rulebook.contentions)
    for name in cited:
        if name not in rulebook.passages and name not in unsound:
            suggestion = f"{did_you_mean(name, rulebook.passages)}Add it under [passages], or correct the name."
            document.fault(["contentions"], f"there is no passage {quote(name)}", suggestion)
    standard = [name for book in BUILT_IN for name in built_in(book).passages]
    for name, passage in rulebook.passages.items():
        if not passage.source.strip() or not passage.text.strip():
            document.fault(["passages", name], "the source or the text is empty", "Fill in both.")
        if name not in standard and name not in cited and (guess := did_you_mean(name, standard)):
            document.fault(["passages", name], f"no ruling cites {quote(name)}", f"{guess}Correct the name.")
