"""Telling another way to type a name from a misspelling of it."""

import re
import unicodedata
from collections.abc import Iterable

# Padding, and marks of no width that text picks up from exports and web pages.
_INVISIBLE = dict.fromkeys(map(ord, "\0\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_LONG_NAME = 8


def visible(text: str) -> str:
    return text.strip() if text.isascii() and "\0" not in text else text.translate(_INVISIBLE).strip()


def plain(text: str) -> str:
    """Without full-width forms and special spaces."""
    return unicodedata.normalize("NFKC", visible(text))


def fold(text: str) -> str:
    """Only the letters and digits, in lower case: `Free Y` and `free_Y` fold alike."""
    return re.sub(r"[\W_]", "", plain(text).casefold())


def near_miss(text: str, names: Iterable[str], most_slips: int = 2) -> str | None:
    """The name that `text` is one slip of the finger from, or up to `most_slips` if it is long."""
    # Imported here because a clean case never asks.
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extractOne

    slips = most_slips if len(text) >= _LONG_NAME else 1
    found = extractOne(text, list(names), scorer=OSA.distance, score_cutoff=slips)
    return found[0] if found else None


def did_you_mean(text: str, names: Iterable[str]) -> str:
    """A question to put before a suggestion, or nothing."""
    folded = {fold(name): name for name in names}
    found = near_miss(fold(text), folded)
    return f"Did you mean {folded[found]}? " if found else ""
