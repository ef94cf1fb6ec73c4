"""Finding bookings by whole words of their references and the user's own columns.

The report must search with no server, so its search.js has the same rule. tests/name_searches.py holds both to it.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

_PLAIN = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "ß": "ss", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "ħ": "h"}  # noqa: RUF001
)
_AS_ON_A_TICKET = str.maketrans({"ä": "ae", "ö": "oe", "ø": "oe", "ü": "ue", "å": "aa"})
_APOSTROPHES = re.compile("['’‘`´ʼʻ′]")  # noqa: RUF001
_BETWEEN_TERMS = re.compile(r"[\s,;]+|(?<=[^\W\d_])/(?=[^\W\d_])")


def spellings(text: str) -> tuple[str, ...]:
    """Each way to spell the text in plain words: O'Brien is `o brien` and `obrien`."""
    return (text.lower(),) if text.isascii() and text.isalnum() else _spellings(text.lower())


@lru_cache(1 << 17)
def _spellings(text: str) -> tuple[str, ...]:
    found = [_APOSTROPHES.sub(gap, text) for gap in (" ", "")] if _APOSTROPHES.search(text) else [text]
    if not found[0].isascii():
        ticketed = (unicodedata.normalize("NFC", each).translate(_AS_ON_A_TICKET) for each in found)
        found = [_plain(each) for each in (*found, *ticketed)]
    return tuple(dict.fromkeys(re.sub(r"[\W_]+", " ", each).strip() for each in found))


def _plain(text: str) -> str:
    letters = (each for each in unicodedata.normalize("NFKD", text) if unicodedata.category(each)[0] != "M")
    return "".join(letters).lower().translate(_PLAIN)


def indexed(texts: Iterable[str]) -> str:
    return f" {' | '.join([each for text in texts for each in spellings(text)])} "


def find(query: str, references: Sequence[str], index: Sequence[str]) -> list[int]:
    """The places of those that have every word. One whose reference was typed comes first."""
    terms = [spellings(word) for word in _BETWEEN_TERMS.split(query) if spellings(word)[0]]
    found: Iterable[int] = range(len(index) if terms else 0)
    for term in terms:
        found = sorted({place for word in map(" {} ".format, term) for place in found if word in index[place]})
    typed = query.strip().lower()
    return list(dict.fromkeys([*(place for place, each in enumerate(references) if each.lower() == typed), *found]))
