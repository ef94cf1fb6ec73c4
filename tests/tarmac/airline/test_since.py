from contextlib import suppress
from random import Random

import pytest

from scenarios.airline.results.plan import plan_of
from society import BadInput
from tarmac.airline.since import Reach, clash_since
from tarmac.runs.references import kept_references
from tests.scenarios.airline.cases import random_case_with_hotels
from tests.shift import Shift


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_a_booking_clashes_just_when_it_was_named_or_has_changed(seed, tmp_path):
    random, start = Random(seed), random_case_with_hotels(seed)
    shift, looks = Shift(tmp_path, start), []
    home, named = shift.service.home, []
    for _ in range(5):
        looks.append((home.store.run("day").head.length, shift.result.summary["amendments"]))
        with suppress(BadInput):
            if random.random() < 0.5:
                shift(
                    "flight", random.choice(start.flights).id, **random.choice([{"cancel": True}, {"free": {"Y": 9}}])
                )
            else:
                reference = random.choice(start.bookings).id
                told = shift("booking", reference, **{random.choice(["accept", "decline", "refund"]): True})
                named.append((told.changes.amendment or 0, reference))
    changed = [*named, *((int(row["amendment"]), row["booking"]) for row in shift.rows("changes.csv"))]
    with home.runner.inspect("day") as (_, procedure):
        for length, amendments in looks:
            clashing = {
                reference
                for pseudonym, reference in kept_references(home.store, "day").items()
                if clash_since(plan_of(procedure), length, Reach({pseudonym}))
            }
            assert clashing == {reference for number, reference in changed if number > amendments}
