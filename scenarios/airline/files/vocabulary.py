"""What airlines' systems call things, and what their values look like."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, TypeVar

from scenarios.airline.files.faults import BadCell
from scenarios.airline.files.spelling import fold, visible

Value = TypeVar("Value")
Holding = Literal["confirmed", "dead", "waitlisted"]
SeatCount = Literal["free", "capacity", "booked", "other", "unknown"]

# Action and advice codes. Any other must be mapped, since carriers differ on whether it holds a seat.
SEGMENT_CODES: dict[str, Holding] = {
    **dict.fromkeys(["hk", "kk", "kl", "tk", "rr", "ss", "lk", "ok", "dk", "sc"], "confirmed"),
    **dict.fromkeys(["xx", "hx", "un", "uc", "no", "xk", "xl", "xr", "ox", "ix", "dl", "wk"], "dead"),
    **dict.fromkeys(["hl", "ll", "tl", "uu", "us", "wl", "dw", "pa", "pb", "pc", "pd", "sa"], "waitlisted"),
}
SEGMENT_WORDS: dict[str, Holding] = {
    **dict.fromkeys(
        ["confirmed", "live", "active", "booked", "ticketed", "checkedin", "boarded", "flown"], "confirmed"
    ),
    **dict.fromkeys(["dead", "cancelled", "canceled", "deleted", "void", "refunded"], "dead"),
    **dict.fromkeys(["waitlisted", "waitlist", "standby"], "waitlisted"),
}
LAP_INFANTS = frozenset({"inf", "inft", "infant", "lapinfant", "lap", "in"})
SEATED_TYPES = frozenset(
    {
        "adt",
        "adult",
        "chd",
        "cnn",
        "chld",
        "child",
        "ins",
        "unn",
        "umnr",
        "um",
        "s65",
        "src",
        "yth",
        "stu",
        "mil",
        "senior",
        "youth",
        "seated",
    }
)

# Titles, as they fold.
TITLES = {
    "passengers": (
        "(total|tot|num|no|nb|nbr|n|number|numberof|noof|count|qty)?"
        "(pax|psgrs?|passengers?|travell?ers?|guests?|person(s|en|nes|as)?|pasajeros|passagers|people|seats|adults?|adt)"
        "(cnt|count|ct|qty|no|num|nb|nbr|number|total|tot|booked|held|inparty)?"
        "|(party|group|grp|pnr)(size|count|cnt|qty)?|(number|no|num|nbr)inparty|nip|headcount|qty|quantity"
    ),
    "cabin": (
        "(booked|bkd|bkg|booking|travel|service|fare|seat|res)?"
        "(cabin[ae]?|kabine|cbn|class|[ck]lass?e|cls|cos|compartment|cmpt?|rbd)(ofservice|class|type|name)?(cd|code)?"
    ),
    "needs": ".*(ssr|wheelchair|unaccomp|special(need|serv)|assist).*|(is)?(wch.|umnr|meda|medical|minor|prm)",
    "tier": "vielflieger|.*tier.*|(ff|ffp|fqtv|loyalty|elite|member|membership|frequentflyer)(status|level|lvl)",
    "segment_status": ".*(action|advice|status|stat|sts).*",
    "status": ".*(status|state|sts|stat|statut|stato|estado|zustand)(cd|code)?",
    "cancelled": "(is|was|flt)?(cancell?(ed|ation)?|cnc?l|cxl|ca?nx)(fla?g|ind|indicator|yn|code|reason)?",
    "diverted_to": "div(ert|erted|ersion)?\\d?(to|airport|apt|station|stn)+",
    "operates": "(is)?(operating|operates|operated|active|flying)",
    "estimated_departure": "etd|(est|estimated|expected|revised|new)(dep|departure)(time|datetime|dt|local)?",
}
# In a flight's status, in the languages that exports most often come in.
DISRUPTED = re.compile(
    r"^(cancel|canc|cnl|cxl|cnx|ann?ul|geannul|storn|gestrichen|ausgefallen|divert|desvi|umgeleit|dérout)"
)
# Small whole numbers that are no count of passengers or of seats.
OTHER_NUMBERS = re.compile(
    "seq|seg|leg|coupon|cpn|order|bag|piece|age$|tier|level|row|seat(no|num)|stop|trip|prio|rank|score|zone|gate|term|day|"
    "month|year|week|hour|min|time|delay|dist|mile|km|weight|fare|price|cost|amount|rate|phone|tel|version|index|id$|^no$|"
    "inf|flight|flt|num$|room|night|type|equip|aircraft|code|batch|line|page|taxi"
)
_CABINS = {
    "W": "premium[ _-]?(economy|eco)?|prem|pc|pe|py|w|wc",
    "F": "first|fc|f",
    "J": "business|biz|bus|bc|jc|j|c",
    "Y": "economy|econ|eco|coach|main|ec|yc|y",
}
_SEAT_COUNTS: dict[SeatCount, str] = {
    "other": "oversold|overbook|waitl|standby|fare|price|cost|cd$|code|pct|percent|factor|checked|boarded|infant",
    "free": "avail|avl|avbl|free|frei|libre|dispon|unsold|open|remain|left|empty|vacant|spare",
    "booked": "book|bkd|sold|pax|occupied|reserved|load",
    "capacity": "cap|total|config|cfg|auth|physical|max|install|seatcount|saleable",
}
_UNSPACED = re.compile("(?P<before>[fjcwy])(avail|avl|free|seats)|(avail|avl|free|seats)(?P<after>[fjcwy])", re.I)
_WORD = re.compile(r"(?i:premium[ _-]?economy)|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def is_called(column: str, title: str) -> bool:
    return re.fullmatch(TITLES[column], fold(title)) is not None


def cabin_in(title: str) -> tuple[str, str] | None:
    """The cabin that a title names, and the title with `*` in its place."""
    for word in _WORD.finditer(title := visible(title)):
        for cabin, pattern in _CABINS.items():
            if re.fullmatch(pattern, word[0], re.IGNORECASE):
                return cabin, f"{title[: word.start()]}*{title[word.end() :]}"
    if found := _UNSPACED.fullmatch(title):
        place = found.start("before") if found["before"] else found.start("after")
        return title[place].upper().replace("C", "J"), f"{title[:place]}*{title[place + 1 :]}"
    return None


def seat_count(title: str) -> SeatCount:
    """What a title says that its column counts."""
    return next((kind for kind, pattern in _SEAT_COUNTS.items() if re.search(pattern, fold(title))), "unknown")


def segment_code(cell: str) -> str:
    """`HK2` is `hk`: the number counts its seats."""
    return re.sub(r"(?<=^[a-z]{2})\d+$", "", fold(cell))


def filled(cells: Iterable[str]) -> list[str]:
    """The distinct values."""
    return [text for cell in dict.fromkeys(cells) if (text := visible(cell))]


def whole_numbers(cells: Iterable[str]) -> list[int]:
    """The distinct values, if they are all whole numbers."""
    found = [re.fullmatch(r"(-?\d{1,9})([.,]0+)?", text) for text in filled(cells)]
    return [int(each[1]) for each in found if each] if all(found) else []


def readable(texts: Sequence[str], parse: Callable[[str], Value]) -> list[Value]:
    """The values of those texts that can be read."""
    values = []
    for text in texts:
        try:
            values.append(parse(text))
        except BadCell:
            continue
    return values
