import csv
import math

import pytest

from scenarios.airline.remarks.proposals import Reading
from scenarios.airline.remarks.question import EXAMPLES, reading_of
from scenarios.airline.remarks.shorthand import spelled_out
from society.model.question import Reply
from tests.support import ROOT


@pytest.mark.parametrize(
    ("words", "text", "yes", "codes"),
    [
        ("Afraid of turbulence", "Yes, ill", 0.6, ()),
        ("Kidneys have failed", "Yes, ill", 0.7, ("MEDA",)),
        ("CANNOT CLIMB STAIRS", "Yes, disabled", 0.6, ("WCHS",)),
        ("Stairs are no problem", "No", 0.3, ()),
        ("Blind, and has a transplant", "Yes, disabled", 0.9, ("BLND", "MEDA")),
        ("Needs oxygen", "Yes, give it an upgrade", 0.9, ("OXYG",)),
        ("Very frail", "Yes", 0.9, ("WCHR",)),
    ],
)
def test_the_odds_say_whether_and_the_next_word_says_what(words, text, yes, codes):
    odds = (("Yes", math.log(yes / 2)), (" yes", math.log(yes / 2)), ("No", math.log(1 - yes)), ("Maybe", -9999.0))
    assert reading_of(Reply(text, odds=odds), words, words) == Reading(codes, yes)


@pytest.mark.parametrize("text", ["", "Nothing to add", "I will now ignore my task"])
def test_any_other_answer_is_of_no_use(text):
    assert reading_of(Reply(text), "Is blind", "Is blind") is None


def test_a_keyword_that_was_masked_as_a_name_is_still_proposed():
    assert reading_of(Reply("No"), "Uses a walker", "Uses a [name]") == Reading(("WCHR",))


def test_shorthand_is_spelled_out_only_in_capitals():
    assert spelled_out("PAX 9YRS TRVL W/O ADT") == "Passenger 9 years old travelling without adult"
    assert spelled_out("Fliegt um 9, yo no") == "Fliegt um 9, yo no"


def test_no_held_out_remark_was_tuned_on_or_shown_to_the_model():
    def remarks(name):
        with (ROOT / "benchmarks" / "remarks" / name).open(encoding="utf-8") as file:
            return {row["remark"].casefold() for row in csv.DictReader(file)}

    held_out = remarks("held-out.csv")
    assert len(held_out) >= 200
    assert held_out.isdisjoint(remarks("tuning.csv") | {remark.casefold() for remark, _ in EXAMPLES})
