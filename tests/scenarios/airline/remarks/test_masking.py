import random
import string

import pytest

from scenarios.airline.files.remarks import LONGEST_PASSAGE, Remark, passages
from scenarios.airline.remarks.masking import Mask

NAMES = {
    "abcdef": "TESTER/ALPHAMR\nalpha.t@example.org",
    "x-17 b": "Zoë Müllprobe-Sample",
    "7": "Bravo Walker",
    "alone": "试验员",
}
MASK = Mask(["ABCDEF", "X-17 B", "7", "12", "4711", "ALONE"], NAMES)


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("Alpha Tester cannot walk", "[name] cannot walk"),
        ("TESTER/ALPHAMR NDS WCHR", "[name] NDS WCHR"),
        ("Tester's son is blind", "[name]'s son is blind"),
        ("Sits with ZOE MUELLPROBE-SAMPLE", "Sits with [name]"),
        ("Al\u200bpha is ill", "[name] is ill"),
        ("Met by Mrs Unlisted", "Met by Mrs [name]"),
        ("旅客试验员需要轮椅", "旅客[name]需要轮椅"),
        ("see abcdef, X-17 B and 4711", "see [ref], [ref] and [ref]"),
        ("With booking 12 or Q7XK2P", "With booking [ref] or [ref]"),
        ("Call +1 (202) 555-0142 or a.b@example.com", "Call [contact] or [contact]"),
        ("CTCM2025550142 CTCE A.B//EXAMPLE.COM", "[contact] CTCE [contact]"),
        ("Ring 555 0142, see https://example.com/x?id=1", "Ring [contact], see [contact]"),
        ("Lives at 12 Example Street", "Lives at [contact]"),
        ("Bravo Walker is deaf", "[name] is deaf"),
    ],
)
def test_who_it_is_about_is_masked(words, shown):
    assert MASK(Remark("ABCDEF", "remark", words)) == shown


@pytest.mark.parametrize(
    "words", ["USES A WALKER", "12 Y/O ALONE", "AGE 7", "CHD 12YEARS UM10 ON TM30", "HAS MS AND TIRES"]
)
def test_a_need_is_not_masked_because_a_stranger_has_such_a_name_or_reference(words):
    assert MASK(Remark("ABCDEF", "remark", words)) == words


def test_an_ordinary_word_is_masked_in_the_booking_whose_name_it_is_and_in_its_parts():
    assert {MASK(Remark(booking, "remark", "Walker is ill")) for booking in ("7", "7/2")} == {"[name] is ill"}


@pytest.mark.parametrize("seed", range(20))
def test_no_known_name_or_reference_survives_any_case_or_punctuation(seed):
    chance = random.Random(seed)
    first, last, reference = ("".join(chance.choices(string.ascii_uppercase, k=size)) for size in (5, 9, 6))
    mask = Mask([reference], {reference.casefold(): f"{last}/{first}"})
    pieces = [chance.choice([str.lower, str.title, str.upper])(each) for each in (first, last, reference, "deaf")]
    chance.shuffle(pieces)
    words = "".join(piece + chance.choice([" ", "/", ", ", "-", "\n", "_", "(", ":"]) for piece in pieces)
    shown = mask(Remark("OTHER", "remark", words)).upper()
    assert "DEAF" in shown
    assert not [secret for secret in (first, last, reference) if secret in shown]


@pytest.mark.parametrize("seed", range(20))
def test_passages_are_short_and_verbatim_and_lose_no_letter(seed):
    chance = random.Random(seed)
    cell = "".join(chance.choices(["a", "bc", "轮", " ", ". ", "\n", "x" * 300], [40, 40, 9, 20, 2, 1, 0.2], k=600))
    found = list(passages(cell))
    assert all(each in cell and len(each) <= LONGEST_PASSAGE for each in found)
    assert [*filter(str.isalpha, "".join(found))] == [*filter(str.isalpha, cell)]
