"""The data behind the report's search. The page builds only the cards that are asked for."""

from itertools import chain

import msgspec

from tarmac.airline.roster import Roster
from tarmac.airline.sheet import Sheet


def search_index(sheet: Sheet, roster: Roster) -> str:
    """JSON that is safe inside a script element. Each phrase stands once, and cards refer to it by its place."""
    bookings, trips, entries = zip(*sheet.rows, strict=True) if sheet.rows else ((), (), ())
    # Numbered in the order of the trips, so that the page is the same however the sheet came to be.
    cards: dict[tuple[int, ...], int] = {}
    card_of = {n: cards.setdefault(e.card, len(cards)) for n in dict.fromkeys(entries) if (e := sheet.entries[n])}
    phrases = {old: new for new, old in enumerate(dict.fromkeys(chain.from_iterable(cards)))}
    index = {
        "bookings": bookings,
        "trips": trips,
        "cardOf": list(map(card_of.__getitem__, entries)),
        "cards": [list(map(phrases.__getitem__, card)) for card in cards],
        "phrases": [sheet.phrases[old] for old in phrases],
        "columns": roster.columns,
        "notes": list(map(roster.notes_on, bookings)) if roster.columns else [],
    }
    return msgspec.json.encode(index).decode().replace("<", "\\u003c")
