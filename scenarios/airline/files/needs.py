"""The `needs` column. A code that is almost a protected one is a fault, since ignoring it would drop a protection."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from scenarios.airline.files.cells import refuse_spreadsheet_error
from scenarios.airline.files.faults import BadCell, quote
from scenarios.airline.files.spelling import near_miss, plain
from scenarios.airline.rulebooks.rulebook import Codes, Rulebook

MEDICAL = ("MEDA", "STCR", "OXYG")
MINOR = ("UMNR", "UNN")
ASSISTANCE = (
    *("WCHR", "WCHS", "WCHC", "WCMP", "WCBD", "WCBW", "WCLB", "WCOB"),
    *("BLND", "DEAF", "DPNA", "SVAN", "POXY", "PPOC"),
)
PROTECTED = (*MEDICAL, *MINOR, *ASSISTANCE)

# Other codes of the trade. One that is on neither list and resembles no protected one is taken as the carrier's own.
_NO_PRIORITY = re.compile(
    "..ML|MAAS|MEQT|AOXY|LEGB|LEGL|LEGR|DEPA|DEPU|INAD|CHLD|INFT|BSCT|PETC|AVIH|ESAN|EXST|CBBG|BIKE|BULK|FRAG|SPEQ"
    "|XBAG|WEAP|LANG|FQTV|DOCS|DOCA|DOCO|COUR|SEMN|OTHS|CTC[EMR]|UNK|ADT|CHD|CNN|IN[FS]|S65|NRPS|NRSA"
)
_NOTHING = frozenset({"", "-", "--", "0", "NONE", "NIL", "NO", "N/A", "NA", "NULL", "NAN"})
_PLAIN_WORDS = frozenset({"YES", "TRUE", "NOT", "KID", "ILL", "SICK", "HELP"})
_OTHER_NAMES = {r"UM\d*|UNAC.*|UAM|MINOR|CHILD": "UMNR", "MED|MEDIC.*": "MEDA", "WC|WCH.?|WHEEL.*": "WCHR"}
_AGE = re.compile(r"UM\d{0,2}")  # As it follows a minor's code in a passenger list.
_SEPARATORS = re.compile(r"""[\s,;/|+&.{}()\[\]'"-]+""")
_CHOICES = (
    f"The codes that give priority are {', '.join(PROTECTED)}. "
    "A carrier's own go under [codes] in its rulebook, and remarks in a column of your own."
)


class Needs(NamedTuple):
    is_medical: bool = False
    is_minor: bool = False
    is_assisted: bool = False
    codes: tuple[str, ...] = ()  # Those that the rulebook weighs.


def parse_needs(text: str, rulebook: Rulebook | None = None) -> Needs:
    refuse_spreadsheet_error(text)
    typed = split_codes(text)
    own, weighed = (rulebook.codes, rulebook.weights.by_code) if rulebook else (Codes(), {})
    listed = {*own.medical, *own.minor, *own.assistance, *own.general}
    codes = [code for code in typed if code not in listed]
    # A number beside a code is an age or a count.
    has_code = not all(map(str.isdigit, typed))
    suspects = [code for code in codes if not (code.isdigit() and has_code) and code not in weighed]
    is_medical, is_minor, is_assisted = (
        not (set(codes).isdisjoint(standard) and set(typed).isdisjoint(carriers))
        for standard, carriers in ((MEDICAL, own.medical), (MINOR, own.minor), (ASSISTANCE, own.assistance))
    )
    if is_minor:
        suspects = [code for code in suspects if not _AGE.fullmatch(code)]
    if problems := [problem for code in suspects if (problem := _problem(code))]:
        raise BadCell("; ".join(problems[:3]), f"Correct it. {_CHOICES}")
    return Needs(is_medical, is_minor, is_assisted, tuple(sorted(weighed.keys() & typed)))


def holds_needs(cells: Sequence[str]) -> bool:
    """Whether a column is plainly one of SSR codes, and would protect somebody."""
    if not re.search("|".join(PROTECTED), "\n".join(cells).upper()):
        return False
    filled = [codes for cell in set(cells) if (codes := split_codes(cell))]
    known = [codes for codes in filled if all(code in PROTECTED or _NO_PRIORITY.fullmatch(code) for code in codes)]
    return 2 * len(known) >= len(filled) and any(code in PROTECTED for codes in known for code in codes)


def split_codes(text: str) -> list[str]:
    typed = plain(text).upper()
    return [] if typed in _NOTHING else [code for code in _SEPARATORS.split(typed) if code]


def _problem(code: str) -> str | None:
    if code in PROTECTED or _NO_PRIORITY.fullmatch(code):
        return None
    resembled = [
        near_miss(code, PROTECTED),
        *(name for name in PROTECTED if name in code or sorted(name) == sorted(code)),
        *(name for pattern, name in _OTHER_NAMES.items() if re.fullmatch(pattern, code)),
    ]
    if meant := next(filter(None, resembled), None):
        return f"{quote(code)} is not an SSR code, but looks like {meant}"
    if code in _PLAIN_WORDS or not re.fullmatch("[A-Z][A-Z0-9]{2,3}", code):
        return f"{quote(code)} is not an SSR code"
    return None
