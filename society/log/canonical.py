"""The RFC 8785 form of a value that holds no floats."""

import hashlib
import re
from typing import Any, NoReturn

import msgspec
import orjson


def _refuse_float(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a whole number")


_WHOLE_NUMBERS_ONLY = msgspec.json.Decoder(float_hook=_refuse_float)
_BEYOND_16_BITS = re.compile(rb"[\xf0-\xf4]")


def canonical(value: object) -> bytes:
    """Raises ValueError for a float, or for an integer that a double cannot hold."""
    return canonical_of_plain(_WHOLE_NUMBERS_ONLY.decode(msgspec.json.encode(value)))


def canonical_of_plain(plain: Any) -> bytes:
    """For a value that is known to hold only dicts, sequences, strings and integers."""
    try:
        form = orjson.dumps(plain, option=orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER)
    except orjson.JSONEncodeError as error:
        raise ValueError(str(error)) from error
    if form.isascii() or not _BEYOND_16_BITS.search(form):
        return form
    # The RFC sorts keys by UTF-16 unit and orjson by code point, which differ only for such characters.
    import rfc8785

    return rfc8785.dumps(plain)


def digest(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()
