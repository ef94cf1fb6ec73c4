"""Airline shorthand, spelled out. A small model reads plain English far better."""

import re

_MEANINGS = {
    "passenger": "pax psgr psngr pssgr",
    "patient": "pt",
    "adult": "adt adlt",
    "child": "chd chld cnn",
    "infant": "inf inft",
    "minor": "mnr",
    "guardian": "grdn gdn",
    "elderly": "eldly eldrly eld",
    "years old": "y/o yo yrs yr",
    "unaccompanied": "unacc unaccomp unaccd",
    "unaccompanied minor": "um umnr unn uam",
    "travelling": "trvl trvlg trvling trvlng tvl tvlg tvlng trav",
    "with": "w/",
    "without": "w/o",
    "needs": "nds nd",
    "requests": "req reqs rq rqs rqst rqsts",
    "required": "reqd rqd rqrd",
    "please": "pls plz",
    "assistance": "asst assist asstnc asstn",
    "meet and assist": "maas",
    "unable": "unbl",
    "cannot": "cant",
    "walk": "wlk",
    "limited": "ltd lmtd",
    "mobility": "mob",
    "distance": "dist",
    "difficulty": "diff",
    "impaired": "imp impd imprd",
    "hearing": "hrg",
    "hard of hearing": "hoh",
    "blind": "blnd",
    "wheelchair": "wchr wchs wchc wcmp wcbd wcbw wclb wcob wch wc w/c whlchr wheelchr whchr",
    "chair": "chr",
    "reduced mobility": "prm",
    "intellectual disability": "dpna",
    "service": "svc",
    "service animal": "svan",
    "medical": "med",
    "medical case": "meda",
    "medical form": "medif",
    "medication": "meds",
    "hospital": "hosp",
    "treatment": "tx",
    "appointment": "appt",
    "stretcher": "stcr",
    "oxygen": "oxyg oxy",
    "oxygen concentrator": "ppoc poxy poc",
    "pregnant": "preg",
    "weeks": "wks",
    "tomorrow": "tmrw",
    "cancelled": "cxl cxld xxl xld canx",
    "confirmed": "cfmd",
    "advised": "adv advd",
    "flight": "flt",
    "aircraft": "acft a/c",
    "connection": "conx cnx",
    "ticket": "tkt",
    "booking": "pnr bkg",
    "frequent flyer": "fqtv",
    "pet in cabin": "petc",
    "child's meal": "chml",
}
_LONG = {short: meaning for meaning, shorts in _MEANINGS.items() for short in shorts.split()}
_SHORT = re.compile(rf"(?<![^\W\d])(?:{'|'.join(sorted(_LONG, key=len, reverse=True))})(?![^\W\d])")


def spelled_out(text: str) -> str:
    """Only capitals are taken for shorthand, since `um` and `yo` are words. They lose their capitals too."""
    words = (
        _SHORT.sub(lambda found: f" {_LONG[found[0]]} ", word.lower()) if word.isupper() else word
        for word in text.split()
    )
    spelled = " ".join(re.sub(r"\b[Pp]ax\b", "passenger", " ".join(words)).split())
    return spelled[:1].upper() + spelled[1:]
