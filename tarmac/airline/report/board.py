"""The data from which the page's scripts draw: trips, exceptions, flights, changes and rulings. See board.js.

It is in columns, and what many rows share stands once, so that a large case is quick to write and to open.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count
from operator import attrgetter, itemgetter
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from scenarios.airline.ledger.facts import Recorded
from scenarios.airline.results.exceptions import ACTIONS
from tarmac.airline.answers import Answers
from tarmac.airline.sheet import Entry, Sheet
from tarmac.airline.tables import EXCEPTION_COLUMNS, Tables

T = TypeVar("T")

_TEXTS = ("kind", "category", "airport", "reason", "source", "night")


class _News(Struct):
    """All that the page needs of an update."""

    news: tuple[str, ...] = ()
    recorded: tuple[Recorded, ...] = ()


def board_json(answers: Answers, sheet: Sheet, tables: Tables, **more: object) -> bytes:
    """JSON that is safe inside a script element."""
    bookings, trips, entries = _columns(sheet.rows, 3)
    roster = answers.roster
    board = {
        "bookings": bookings,
        "trips": trips,
        **_cards(sheet, entries),
        "columns": roster.columns,
        "cells": list(map(roster.notes_on, bookings)) if roster.columns else [],
        "exceptions": _exceptions(tables) | {"header": answers.own.header(EXCEPTION_COLUMNS)},
        "amendments": list(_amendments(answers)),
        "waiting": answers.waiting,
    }
    return msgspec.json.encode(board | more).replace(b"<", b"\\u003c")


def _columns(rows: Sequence[Sequence[Any]], width: int) -> list[list[Any]]:
    return [list(map(itemgetter(column), rows)) for column in range(width)]


def _fields(rows: Sequence[object], *names: str) -> list[list[Any]]:
    return [list(map(attrgetter(name), rows)) for name in names]


def _numbered(values: Sequence[T]) -> tuple[list[T], list[int]]:
    """The distinct values, and the place of each value among them.

    They go in the order of first use, so that the page is the same however the sheet came to be.
    """
    places: dict[T, int] = defaultdict(count().__next__)
    numbers = list(map(places.__getitem__, values))
    return list(places), numbers


def _cards(sheet: Sheet, places: Sequence[int]) -> dict[str, object]:
    distinct: dict[object, int] = {}
    entries, card_of = list[Entry](), {}
    for place in dict.fromkeys(places):
        entry = sheet.entries[place]
        assert entry
        card = card_of[place] = distinct.setdefault((entry.card, entry.tally.cause, entry.tally.start), len(entries))
        if card == len(entries):
            entries.append(entry)
    lines, flights, tallies = _fields(entries, "card", "flights", "tally")
    passengers, classes, causes, starts = _fields(tallies, "passengers", "category", "cause", "start")
    (phrases, all_lines), (routes, route_of) = _numbered(list(chain.from_iterable(lines))), _numbered(flights)
    return {
        "cardOf": list(map(card_of.__getitem__, places)),
        "cards": {
            "lines": all_lines,  # One card's after another's.
            "lengths": list(map(len, lines)),
            "route": route_of,
            "passengers": passengers,
            "class": classes,
            "cause": causes,
            "start": starts,
        },
        "phrases": list(map(sheet.phrases.__getitem__, phrases)),
        "routes": routes,
    }


def _exceptions(tables: Tables) -> dict[str, object]:
    rows, places = _columns(tables.exceptions, 2)
    used, matter_of = _numbered(places)
    matters = list(map(tables.matters.__getitem__, used))
    passengers, splits = _fields(matters, "passengers", "split")
    return {
        "row": rows,
        "matter": matter_of,
        "texts": dict(zip(_TEXTS, map(_numbered, _fields(matters, *_TEXTS)), strict=True)),
        "passengers": passengers,
        "splits": [str(each) if each else "" for each in splits],
        "actions": ACTIONS,
    }


def _amendments(answers: Answers) -> Iterator[dict[str, object]]:
    roster, decode = answers.roster, msgspec.json.Decoder(_News).decode
    for number, episode in enumerate(answers.plan.state.record.episodes):
        if amendment := episode.amendment:
            told = decode(amendment.change)
            yield {
                "number": number,
                "kind": episode.kind,
                "entry": episode.seq,
                "by": amendment.by,
                "reason": roster.with_references(amendment.reason),
                "news": [*told.news, *(f"{roster.name_of(each.party)} {each.words}" for each in told.recorded)],
            }
