"""A carrier's own rulebook."""

import re
from importlib.resources import files
from pathlib import Path

import pytest
from msgspec.structs import replace

from scenarios.airline.rulebooks.rulebook import DutyBand, Weights, built_in

US = (files("scenarios.airline") / "rulebooks" / "us.toml").read_text("utf-8")
EXTENDS = 'extends = "us"\n'
PASSAGE = '\nauthority = "policy"\nsource = "Manual"\ntext = "Words."'
FIRST_RELEASE = (Path(__file__).parent / "fixtures" / "us-0.1.0.toml").read_text("utf-8")


def bands(*starts):
    rows = ", ".join(f'{{ reports_from = "{start}", minutes = [540, 500] }}' for start in starts)
    return f"[extras]\nduty_periods = [{rows}]\n"


@pytest.fixture
def carrier(folder):
    def with_rulebook(text):
        folder.replace("case.toml", '"us"', '"../ours.toml"')
        folder.write("../ours.toml", text)
        return folder

    return with_rulebook


def test_the_documented_example_changes_what_it_names_and_keeps_the_rest(carrier):
    page = (Path(__file__).parents[4] / "docs" / "rulebooks.md").read_text("utf-8")
    rulebook = carrier(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]).case().rulebook
    assert rulebook.class_order == ("minor", "medical", "assistance", "connection")
    assert (rulebook.costs.per_downgrade, rulebook.costs.per_leg) == (120, 30)
    assert rulebook.passages["minor"] != built_in("us").passages["minor"]
    assert rulebook.passages["gate"] == built_in("us").passages["gate"]


def test_a_rulebook_may_stand_alone(carrier):
    assert carrier(US).case().rulebook == built_in("us")


@pytest.mark.parametrize("base", ["us", "eu261"])
def test_a_rulebook_of_the_first_release_keeps_its_own_and_gains_the_rest(carrier, base):
    text = FIRST_RELEASE.replace("per_leg = 30", "per_leg = 45")
    rulebook = carrier(text if base == "us" else f'extends = "{base}"\n{text}').case().rulebook
    us = built_in("us")
    assert replace(rulebook, passages=us.passages) == replace(us, costs=replace(us.costs, per_leg=45))
    assert rulebook.passages.keys() == built_in(base).passages.keys()
    assert rulebook.passages["late-trip"] == us.passages["late-trip"]
    assert rulebook.passages["inconvenience"].text in FIRST_RELEASE


def test_every_section_merges_key_by_key(carrier):
    text = (
        "costs.per_night = 1\nweights.by_tier = [1, 9]\ntrips.beside_km = 0\nnights.counts_stranded = false\n"
        "assistance.stops_always_allowed = 2\n"
    )
    rulebook, us = carrier(text + bands("00:00", "07:00")).case().rulebook, built_in("us")
    assert rulebook == replace(
        us,
        name="ours",
        costs=replace(us.costs, per_night=1),
        weights=Weights(5, (1, 9)),
        trips=replace(us.trips, beside_km=0),
        nights=replace(us.nights, counts_stranded=False),
        assistance=replace(us.assistance, stops_always_allowed=2),
        extras=replace(us.extras, duty_periods=(DutyBand("00:00", (540, 500)), DutyBand("07:00", (540, 500)))),
    )


def test_the_docs_name_every_key_and_passage():
    page, us = (Path(__file__).parents[4] / "docs" / "rulebooks.md").read_text("utf-8"), built_in("us")
    sections = {name: getattr(getattr(us, name), "__struct_fields__", ()) for name in us.__struct_fields__}
    names = [f"{section}.{key}" for section, keys in sections.items() for key in keys]
    assert [name for name in (*names, *built_in("eu261").passages) if f"`{name}`" not in page] == []


def test_an_unnamed_rulebook_does_not_pass_for_the_one_that_it_extends(carrier):
    assert carrier('extends = "EU 261"').case().rulebook.name == "ours"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "uk"', "line 1, key extends: the value is not a built-in rulebook"),
        ("extends = [1]", "line 1, key extends: the value is not a built-in rulebook"),
        ("# Nothing yet.", "the file is empty"),
        (US.replace("[passages.gate]", "[passages.gates]"), "no ruling cites 'gates'. Did you mean gate?"),
        ("[weights]\nvulnerable = 0", "(Expected `int` >= 1). Write a whole number from 1 to 20."),
        ("[weights]\nby_tier = []", "line 2, key weights.by_tier: the value cannot be used"),
        ("[weights]\nby_tier = [1, 21]", "entry 2 cannot be used (Expected `int` <= 20). List one weight or more"),
        ("[costs]\nper_minute_early = 11", "Write a whole number from 0 to 10."),
        ("[costs]\nbeside_km = 50", "key costs.beside_km: 'beside_km' is not a known key. Move it under [trips]."),
        ('[costs]\nname = "ours"', "Move it above the first [heading]."),
        ("[trips]\nbeside_kms = 50", "Did you mean beside_km?"),
        ('[nights]\nat = "2am"', 'key nights.at: the value cannot be used. Write a time of day like "05:00"'),
        ('[nights]\nrooms_by_night = "no"', "Write true or false"),
        ("nights = 2", "Write it as a heading, [nights]"),
        ("[assistance]\nstops_always_allowed = 9", "Write a whole number from 0 to 8."),
        (bands("04:00"), "line 2, key extras.duty_periods: the first band starts at 04:00, not at 00:00"),
        (bands("00:00", "07:00", "05:00"), "the band from 05:00 follows the one from 07:00"),
        (bands("00:00", "00:00"), "the band from 00:00 follows the one from 00:00"),
        (bands("00:00", "7:00"), "key extras.duty_periods: entry 2 cannot be used. Each is like"),
        (EXTENDS + "class_order = [", "line 2: 'class_order = [' is not TOML"),
        (EXTENDS + 'class_order = ["minor", "medical"]', "line 2, key class_order: the list does not name each"),
        (EXTENDS + 'class_order = ["minor", "minor", "medical", "assistance"]', "does not name each"),
        (EXTENDS + 'class_order = ["vip"]', "line 2, key class_order: entry 1 cannot be used"),
        (EXTENDS + "[cost]\nper_leg = 1", "line 2, key cost: 'cost' is not a known key. Did you mean costs?"),
        (EXTENDS + "[costs]\nper_legs = 1", "line 3, key costs.per_legs: 'per_legs' is not a known key"),
        (EXTENDS + "[costs]\nper_leg = -1", "line 3, key costs.per_leg: the value cannot be used"),
        (EXTENDS + '[minors]\nlatest_departure = "04:00"', "earliest_departure is after latest_departure"),
        (EXTENDS + '[passages.minor]\ntext = "Words."', "line 2, key passages.minor: the value cannot be used"),
        (EXTENDS + "[passages.minors]" + PASSAGE, "no ruling cites 'minors'. Did you mean minor?"),
        (EXTENDS + "[passages.minor]" + PASSAGE.replace("Words.", " "), "the source or the text is empty"),
        (
            EXTENDS + 'contentions = [{favoured = "minor", over = "medical", kind = "silence", passage = "x"}]',
            "line 2, key contentions: there is no passage 'x'",
        ),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_rulebook(carrier, text, message):
    fault = carrier(text).only_fault()
    assert fault.startswith("ours.toml")
    assert message in fault


def test_all_of_a_rulebooks_faults_come_at_once(carrier):
    text = EXTENDS + 'class_order = ["minor"]\n[costs]\nper_leg = 1.5\nper_upgrade = "x"\n[minors]\nnonstop = true'
    assert [fault.line for fault in carrier(text).error().faults] == [2, 4, 5, 7]


def test_a_carriers_own_codes_and_weights(carrier):
    page = (Path(__file__).parents[4] / "docs" / "rulebooks.md").read_text("utf-8")
    folder = carrier(re.findall(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    folder.write("bookings.csv", "booking,flights,needs\nA,TM30,uamn 9\nB,TM30,MAAS NRSA\nC,TM30,PPOC\nD,TM30,WCHC\n")
    case = folder.case()
    assert [(each.is_minor, each.is_assisted, each.codes) for each in case.bookings] == [
        (True, False, ()),
        (False, True, ("NRSA",)),
        (False, False, ()),
        (False, True, ("WCHC",)),
    ]
    weight = case.rulebook.weight
    assert [weight("assistance", 0, "F", ["WCHC"]), weight("general", 4, "J"), weight("general", 0, "Y", ["NRSA"])] == [
        9,
        6,
        1,
    ]
