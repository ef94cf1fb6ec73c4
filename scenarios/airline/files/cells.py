"""Ids, codes and numbers, as people type them."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import TypeVar

from scenarios.airline.files import limits
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.spelling import did_you_mean, fold, plain

Value = TypeVar("Value")

CURRENCY_SIGNS = "$€£¥"
_SPREADSHEET_ERROR = re.compile(r"#(N/A|(REF|VALUE|NUM|NULL|DIV/0|SPILL|CALC)!|NAME\?|#+)")
# What a spreadsheet makes of an id that looks like a number or a date, such as 234E56 or 1MAR23.
MANGLED_ID = re.compile(
    r"^(\d([.,]\d+)?[Ee][+]\d+|\d[.,]\d+[Ee]-?\d+|\d\d?-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(-\d\d)?)$",
    re.MULTILINE,
)
_DECIMAL = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.IGNORECASE | re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[., '])\d{3}((?P=mark)\d{3})*((?!(?P=mark))[.,]\d+)?", re.ASCII)
# A spreadsheet saves TRUE and FALSE in its own language.
_ANSWERS = dict.fromkeys(["true", "t", "yes", "y", "1", "x", "✓", "✔", "wahr", "vrai", "verdadero"], True)
_ANSWERS |= dict.fromkeys(["false", "f", "no", "n", "0", "falsch", "faux", "falso"], False)


def refuse_spreadsheet_error(text: str) -> None:
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise BadCell(f"{quote(text)} is a spreadsheet's error", "Repair the formula, or type the value.")


def identifier(text: str) -> str:
    """An id or a name as typed, with each run of spaces as one."""
    refuse_spreadsheet_error(text)
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if any(unicodedata.category(character) == "Cc" for character in name):
        raise BadCell(f"{quote(text)} holds a control character", "Type it again.")
    if MANGLED_ID.match(name):
        cause = f"{quote(text)} is an id that a spreadsheet has turned into a number or a date"
        raise BadCell(cause, "Use the export as it came, or import that column as text. 2.34E+58 may have been 234E56.")
    if len(name) > limits.ID_LENGTH:
        raise BadCell(f"{quote(text)} is longer than {limits.ID_LENGTH} characters", "Shorten it.")
    return name


def airport_code(text: str) -> str:
    code = plain(text).upper().removesuffix(".")
    if not re.fullmatch(r"[A-Z0-9][A-Z0-9_-]{0,15}", code):
        raise BadCell(f"{quote(text)} is not an airport code", "Use the IATA or ICAO code, such as ORD or KORD.")
    return code


def one_of(words: Mapping[str, Value], choices: str) -> Callable[[str], Value]:
    def parse(text: str) -> Value:
        if (word := fold(text)) not in words or "?" in text:
            raise BadCell(f"{quote(text)} is not a known value", f"{did_you_mean(text, words)}Use {choices}.")
        return words[word]

    return parse


def yes_or_no(text: str) -> bool:
    if (answer := _answer(text)) is None:
        raise BadCell(
            f"{quote(text)} is not a known value", f"{did_you_mean(text, ['true', 'false'])}Use true or false."
        )
    return answer


def is_yes(text: str) -> bool:
    return _answer(text) is True


def _answer(text: str) -> bool | None:
    return _ANSWERS.get(re.sub(r"(?<=\d)[.,]0+$", "", plain(text).casefold()))


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        value = _number(text, least, most)
        if value != int(value):
            raise BadCell(f"{quote(text)} is not a whole number", "Write it without a fraction.")
        return int(value)

    return parse


def money(most: int) -> Callable[[str], int]:
    """An amount, in hundredths."""
    return lambda text: round(100 * _number(text.strip(CURRENCY_SIGNS) or text, 0, most))


def whole_money(most: int) -> Callable[[str], int]:
    """An amount, in whole units."""
    return lambda text: whole_number(0, most)(text.strip(CURRENCY_SIGNS) or text)


def hours_as_minutes(text: str) -> int:
    # Nobody waits thousands of hours, so 1.125 is a fraction here. The fourth place says so.
    hours = _number(text + "0" if re.fullmatch(r"\d\.\d{3}", text) else text, 0, limits.HOURS)
    return int(round(60 * hours, 6))  # A third of an hour, as a spreadsheet saves it, is 20 minutes.


def _number(text: str, least: int, most: int) -> Decimal:
    typed = plain(text).replace("\N{MINUS SIGN}", "-").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    spellings = [typed] if _DECIMAL.fullmatch(typed) else []
    if grouped := _GROUPED.fullmatch(typed):
        spellings.append(typed.replace(grouped["mark"], ""))
    if not spellings:
        raise BadCell(f"{quote(text)} is not a number", "Write digits only, with no unit or words.")
    readings = [Decimal(spelling.replace(",", ".")) for spelling in spellings]
    if not least <= readings[0] <= most:
        raise BadCell(f"{quote(text)} is out of range", f"Use a number from {least:,} to {most:,}.")
    if len(readings) > 1 and least <= readings[1] <= most:
        cause = f"{quote(text)} is ambiguous: its mark may set off decimals or thousands"
        raise BadCell(cause, f"Write {readings[1]}, or use two decimal places at most.")
    return readings[0]
