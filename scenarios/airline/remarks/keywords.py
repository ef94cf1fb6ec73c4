"""Reading a remark without a model: a plain list of words, each with the code that it suggests.

The list does not weigh a denial, since many needs are worded as one ("no adult", "cannot walk").
"""

import re

from scenarios.airline.files.needs import PROTECTED
from scenarios.airline.files.spelling import plain

# In the order of the classes, and within a class the more exact first. Each is a pattern for whole words.
KEYWORDS = {
    "STCR": "stretcher",
    "OXYG": "oxygen|o2",
    "MEDA": "medical|medif|medevac|dialysis|chemo\\w*|transplant|surgery|post[- ]?op|cancer|cardiac"
    "|heart (?:condition|failure|attack)|insulin|diabet\\w+|epilep\\w+|seizures?|pregnan\\w+|ventilator|ambulance",
    "UMNR": "unaccompanied|unacc\\w*|um ?\\d{0,2}|minor|(?:child|chd|kid|boy|girl) (?:\\w+ ){0,2}alone|no adult"
    "|menor no acompa[nñ]ad[oa]|mineure? non accompagn[eé]e?|unbegleitet\\w*",
    "WCHC": "parapleg\\w+|quadripleg\\w+|paraly[sz]ed|aisle chair|(?:cannot|can't|unable to) walk",
    "WCHS": "stairs",
    "WCHR": "wheel ?chairs?|whee?lchr|w/c|wch|mobility|walker|crutches|cane|scooter|disabled|disability|handicap\\w*"
    "|prm|special assistance|silla de ruedas|fauteuil roulant|rollstuhl|cadeira de rodas|sedia a rotelle",
    "BLND": "blind|visually impaired|low vision",
    "DEAF": "deaf|hearing impaired|hard of hearing|sign language",
    "DPNA": "autis\\w+|dementia|alzheimer\\w*|down'?s? syndrome|cognitive",
    "SVAN": "(?:service|guide|assistance) (?:dog|animal)",
}
_ANY = re.compile(
    r"\b(?:({})|{})\b".format(
        "|".join(PROTECTED).lower(), "|".join(f"(?P<{code}>{words})" for code, words in KEYWORDS.items())
    )
)


def keywords_in(remark: str) -> list[str]:
    """The codes that it suggests. Those that it writes out come first."""
    found = list(_ANY.finditer(plain(remark).lower()))
    written, suggested = [each[1].upper() for each in found if each[1]], {each.lastgroup for each in found}
    return list(dict.fromkeys([*written, *filter(suggested.__contains__, KEYWORDS)]))
