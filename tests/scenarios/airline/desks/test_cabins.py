"""A carrier's rules on cabins and weights."""

import pytest
from msgspec.structs import replace

from scenarios.airline.ledger import names
from scenarios.airline.rulebooks.rulebook import compose
from scenarios.airline.updates.override import Override
from society.ledger.holdings import Holdings
from tarmac.airline.explanation import Explainer
from tests.rendered import Rendered
from tests.scenarios.airline.brute_force import world_of
from tests.scenarios.airline.cases import Steered, booking, case, flight

SOON = replace(flight("SOON", "14:00"), free=(1, 0, 0, 1))
LATER = replace(flight("LATER", "23:00"), free=(0, 1, 0, 0))
BUSINESS = replace(booking("BUSINESS"), cabins=("J",))
SAME_CABIN = compose({"costs": {"per_upgrade": "forbidden", "per_downgrade": "forbidden"}})


@pytest.mark.parametrize(
    ("forbidden", "seat"),
    [
        (["per_downgrade"], ("SOON", "F")),
        (["per_upgrade"], ("SOON", "Y")),
        (["per_upgrade", "per_downgrade"], ("LATER", "J")),
    ],
)
def test_no_party_is_moved_to_a_forbidden_cabin(forbidden, seat):
    rulebook = compose({"costs": dict.fromkeys(forbidden, "forbidden")})
    run = Rendered(case(SOON, LATER, BUSINESS, rulebook=rulebook))
    assert run.cells("plan.csv", "flights", "cabins") == [seat]


def test_the_ledger_an_override_and_an_explanation_cite_the_rule():
    strict = case(SOON, BUSINESS, rulebook=SAME_CABIN)
    world = world_of(strict)
    claim = names.journey_claim(names.DUTY_MANAGER, next(iter(world.trips)), (("SOON", "Y"),), 1)
    assert world.breach(claim, Holdings(world)) == "cabin"
    steered = Steered(strict, keep_open=True)
    assert "hard rule `cabin`" in steered.send("override", Override(steered.party("BUSINESS"), ("SOON",), ("F",)))
    run = Rendered(strict)
    told = Explainer(run.answers, run.party("BUSINESS", 1), run.case).explain()
    assert [each["rule"] for each in told.better] == ["cabin"]


@pytest.mark.parametrize("favoured", [BUSINESS, booking("CODED", codes=("VIP",))])
def test_a_cabin_or_a_code_can_outweigh_a_tier(favoured):
    rulebook = compose({"weights": {"by_cabin": {"J": 9}, "by_code": {"VIP": 9}}})
    run = Steered(case(flight("F1", "14:00", 1), booking("GOLD", tier=3), favoured, rulebook=rulebook))
    assert [name for name, flights in run.plan.items() if flights] == [favoured.id]
