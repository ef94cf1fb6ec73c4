"""The data from which the page's scripts draw: trips, exceptions, flights, changes and rulings. See board.js.

It is in columns, and what many rows share stands once, so that a large case is quick to write and to open.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from scenarios.airline.ledger.facts import Recorded
from scenarios.airline.results.exceptions import ACTIONS
from tarmac.airline.answers import Answers
from tarmac.airline.sheet import Sheet
from tarmac.airline.tables import EXCEPTION_COLUMNS, Tables

T = TypeVar("T")

_CARD = attrgetter("card", "flights", "tally.passengers", "tally.category", "tally.cause", "tally.start")
_MATTER = attrgetter("kind", "category", "passengers", "airport", "reason", "source", "night", "split")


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


def _numbered(values: Iterable[T]) -> dict[T, int]:
    """In the order of first use, so that the page is the same however the sheet came to be."""
    distinct = dict.fromkeys(values)
    return dict(zip(distinct, range(len(distinct)), strict=True))


def _shared(places: Sequence[int], values: Mapping[int, T]) -> tuple[list[T], list[int]]:
    """The distinct values, and for each of `places` where its value is among them."""
    distinct: dict[T, int] = {}
    moved = {place: distinct.setdefault(value, len(distinct)) for place, value in values.items()}
    return list(distinct), list(map(moved.__getitem__, places))


def _cards(sheet: Sheet, entries: Sequence[int]) -> dict[str, object]:
    cards, card_of = _shared(entries, {place: _CARD(sheet.entries[place]) for place in dict.fromkeys(entries)})
    lines, flights, passengers, classes, causes, starts = _columns(cards, 6)
    phrases, routes = _numbered(chain.from_iterable(lines)), _numbered(flights)
    return {
        "cardOf": card_of,
        "cards": {
            "lines": list(map(phrases.__getitem__, chain.from_iterable(lines))),  # One card's after another's.
            "lengths": list(map(len, lines)),
            "route": list(map(routes.__getitem__, flights)),
            "passengers": passengers,
            "class": classes,
            "cause": causes,
            "start": starts,
        },
        "phrases": list(map(sheet.phrases.__getitem__, phrases)),
        "routes": list(routes),
    }


def _exceptions(tables: Tables) -> dict[str, object]:
    rows, places = _columns(tables.exceptions, 2)
    matters, matter_of = _shared(places, {place: _MATTER(tables.matters[place]) for place in dict.fromkeys(places)})
    kinds, classes, passengers, airports, reasons, sources, nights, splits = _columns(matters, 8)
    texts = _numbered(chain(kinds, classes, airports, reasons, sources, nights))
    named = {"kind": kinds, "class": classes, "airport": airports, "reason": reasons, "source": sources}
    return {
        "row": rows,
        "matter": matter_of,
        "matters": {name: list(map(texts.__getitem__, each)) for name, each in (named | {"night": nights}).items()},
        "passengers": passengers,
        "splits": [str(each) if each else "" for each in splits],
        "texts": list(texts),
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
