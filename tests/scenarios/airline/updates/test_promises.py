"""A promise is a floor."""

import pytest

from tests.scenarios.airline.cases import Steered, booking, case, changed, flight


def after_seats_come_free(departs, *bookings):
    before = case(flight("SOON", departs, 0), flight("LAST", "20:00", 1), *bookings)
    run = Steered(before, keep_open=True)
    assert run.update(changed(before, SOON={"free": (0, 0, 0, 1)})) is None
    assert not any(ruling.referrals for _, ruling in run.state.record.rulings)
    return run.plan


@pytest.mark.parametrize(("departs", "gets"), [("19:00", "SOON"), ("19:01", "LAST")])
def test_a_party_moves_to_a_journey_that_is_an_hour_better(departs, gets):
    assert after_seats_come_free(departs, booking("ANY")) == {"ANY": gets}


def test_a_party_moves_to_meet_a_deadline_by_any_margin():
    assert after_seats_come_free("19:30", booking("RUSH", deadline="20:30")) == {"RUSH": "SOON"}


def test_the_unseated_come_first():
    plan = after_seats_come_free("15:00", booking("GOLD", tier=3), booking("SHORT", max_delay=180))
    assert plan == {"GOLD": "LAST", "SHORT": "SOON"}
