"""Keeping a passenger's name and contacts out of a reason, which goes in a log that others may read."""

import re
from collections.abc import Iterable

from tarmac.airline.name_search import spellings

HIDDEN = "[private]"
_PERSONAL = re.compile(r"name|pax|passenger|travell?er|guardian|contact|phone|mobile|mail|address|\btel\b|\bnom", re.I)
_WORD = re.compile(r"\w+(?:['’]\w+)*")  # noqa: RUF001
_NO_NAME = frozenset(("mr", "mrs", "ms", "miss", "mstr", "dr", "and", "the", "of", "chd", "inf"))


def without_personal_words(text: str, cells: Iterable[tuple[str, str]]) -> str:
    """`cells` are the user's own for the bookings that the text is about, each after its column's header."""
    personal = (word for column, cell in cells if _PERSONAL.search(column) for word in _words(cell))
    known = {word for word in personal if len(word) > 1 + word.isdigit()} - _NO_NAME
    text = _WORD.sub(lambda word: word[0] if known.isdisjoint(_words(word[0])) else HIDDEN, text) if known else text
    return re.sub(rf"{re.escape(HIDDEN)}(?:[ ,/@.-]+{re.escape(HIDDEN)})+", HIDDEN, text)


def _words(text: str) -> list[str]:
    return " ".join(spellings(text)).split()
