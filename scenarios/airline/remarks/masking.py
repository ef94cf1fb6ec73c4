"""What a model is shown of a remark: no known name or reference, and nothing that looks like a way to reach anyone."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache

from scenarios.airline.files.remarks import Remark
from scenarios.airline.files.spelling import fold, plain
from scenarios.airline.updates.families import family_of

NAME, REFERENCE, CONTACT = "[name]", "[ref]", "[contact]"
MOST_WORDS = 4  # In one reference.

_WORD = re.compile(r"[^\W\d_]+")
_PIECE = re.compile(r"[^\W_]+")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]{2,}")  # Scripts that run a name into the next word.
_CONTACTS = re.compile(
    r"[^\s@]*@[^\s@]+|\b(?:https?://|www\.)\S+|\S+//\S+\.[a-z]{2,}\b"  # A reservation system writes // for @.
    r"|(?:\b[a-z]{1,5})?[+(]*\d(?:[ ()./\u2010-\u2015-]{0,3}\d){6,}\w*"  # A telephone, a ticket, a date of birth.
    r"|\b\d+[a-z]? (?:[a-z]+ ){1,3}(?:street|road|rd|avenue|ave|blvd|boulevard|lane)\b",
    re.IGNORECASE,
)
# A record locator or a passport that the case does not list. 12YRS, UM10 and a flight's number are shorter, or plainer.
_CODES = re.compile(r"\b(?![\d]+[a-z]+\b|(?:age|chd|umnr)\d\d?\b)(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{6,}\b", re.IGNORECASE)
_TITLED = re.compile(r"\b(?i:mr|mrs|mstr|mme|mlle|sra|herr|frau)\b\.? +([^\W\d_][\w'-]*)")
_NO_NAMES = frozenset({"mr", "mrs", "ms", "miss", "mstr", "dr", "chd", "inf", "um", "and", "com", "passenger", "pax"})
# Somebody in a large case is called Walker or Child. Such a word is masked in their own booking, and beside a name.
_ORDINARY = frozenset(
    """able age aid alone an arm baby back bad blind board both boy but by can cane care cast chair child day de deaf do
    down el en fall far flight fly foot for from gate girl go good guide had hand has he head hear heart help her him
    hip his home ill in is it kid kind la le lee leg lift little long low lung made mal man may me menor minor mother
    my need needs nino no non not nurse of old on or pain pas pax people person poor power se seat see self she short
    sick sight sin slow small so sola solo son stairs stand step steps stick the to un very walk walker ward was weak
    week well white will with year young""".split()  # noqa: SIM905
)


@cache
def _bare(word: str) -> str:
    """Müller is Muller to a reservation system, and often Mueller."""
    letters = "".join(each for each in unicodedata.normalize("NFD", word.casefold()) if not unicodedata.combining(each))
    return re.sub(r"(?<=[aou])e(?=..)", "", letters)


def _names(cells: str) -> set[str]:
    """JOHNMR is John too. Of an address for mail, only what comes before the @ is a name."""
    words = _WORD.findall(re.sub(r"@\S+", "", plain(cells)))
    words += [untitled for word in words if (untitled := re.sub(r"(?<=...)(MRS?|MS|MISS|MSTR)$", "", word)) != word]
    return {_bare(word) for word in words if len(word) > 1} - _NO_NAMES


class Mask:
    def __init__(self, references: Iterable[str], names: Mapping[str, str]) -> None:
        """`names` are each booking's personal cells, as `names_in` gives them."""
        self._references = {fold(each) for reference in references for each in (reference, family_of(reference))}
        self._own = names
        self._names = _names("\n".join(names.values()))
        self._unspaced = {name for name in self._names if _UNSPACED.fullmatch(unicodedata.normalize("NFC", name))}

    def __call__(self, remark: Remark) -> str:
        text = " ".join("".join(each if each.isprintable() else " " for each in plain(remark.words)).split())
        # Private marks stand in until the end, so that nothing masks a mask.
        text = self._without_references(_CONTACTS.sub("\1", text))
        text = self._without_names(_CODES.sub("\2", text), remark.booking)
        text = re.sub(r"\x03(?:[ ,/'-]*\x03)*", NAME, text)
        return text.replace("\1", CONTACT).replace("\2", REFERENCE)

    def _without_references(self, text: str) -> str:
        """A reference that is a short number, or a plain word, may as well be an age or a need."""
        pieces, spans = list(_PIECE.finditer(text)), list[tuple[int, int]]()
        for place, first in enumerate(pieces):
            for last in reversed(pieces[place : place + MOST_WORDS]):
                said = fold(text[first.start() : last.end()])
                is_plain = said in _ORDINARY or (said.isdigit() and len(said) < 3)
                is_announced = re.search(r"(booking|pnr|ref|#)\W*$", text[: first.start()], re.IGNORECASE)
                if said in self._references and (is_announced or not is_plain):
                    spans.append((first.start(), last.end()))
                    break
        return _covered(text, spans, "\2")

    def _without_names(self, text: str, booking: str) -> str:
        own = _names("\n".join(self._own.get(each.casefold(), "") for each in (booking, family_of(booking))))
        words = list(_WORD.finditer(text))
        bare = [_bare(word[0]) for word in words]
        is_known = [each in self._names for each in bare]
        is_sure = [each in own or (each in self._names and each not in _ORDINARY and len(each) > 2) for each in bare]
        spans = [
            word.span()
            for place, word in enumerate(words)
            if is_known[place] and any(is_sure[max(0, place - 1) : place + 2])
        ]
        spans += [found.span(1) for found in _TITLED.finditer(text)]
        for run in _UNSPACED.finditer(text):
            parts = ((start, start + size) for start in range(*run.span()) for size in range(2, 9))
            spans += [(start, end) for start, end in parts if _bare(text[start:end]) in self._unspaced]
        return _covered(text, spans, "\3")


def _covered(text: str, spans: Iterable[tuple[int, int]], mark: str) -> str:
    letters = list(text)
    for start, end in spans:
        letters[start:end] = [mark] * len(letters[start:end])
    return re.sub(f"{mark}+", mark, "".join(letters))
