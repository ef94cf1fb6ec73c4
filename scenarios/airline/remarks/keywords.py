"""Reading a remark without a model: a plain list of words, each with the code that it suggests.

The list does not weigh a denial, since many needs are worded as one ("no adult", "cannot walk").
"""

import re

from scenarios.airline.files.needs import PROTECTED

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
_PATTERNS = [
    (code, re.compile(rf"\b(?:{words})\b", re.IGNORECASE))
    for code, words in (*((code, code) for code in PROTECTED), *KEYWORDS.items())
]


def keywords_in(remark: str) -> list[tuple[str, str]]:
    """Each code that the remark suggests, with the words that suggest it. A code that is written out comes first."""
    return [(code, found.group()) for code, pattern in _PATTERNS if (found := pattern.search(remark))]
