"""A change that is worked out only where it reaches gives what working out everything would."""

from random import Random
from unittest.mock import patch

import pytest
from msgspec.structs import replace

from scenarios.airline.domain.case import Hotel
from scenarios.airline.domain.clock import local_time
from scenarios.airline.ledger.world import AirlineWorld
from scenarios.airline.solver.allocation import optimise
from scenarios.airline.updates.news import BookingWord, FlightWord
from society.negotiation import state
from society.negotiation.amendments import amend
from tests.scenarios.airline.cases import Steered, booking, case, flight
from tests.scenarios.airline.updates.test_random_shifts import Shift

ROUTES = ("AAA-BBB", "AAA-CCC", "CCC-EEE", "AAA-EEE", "FFF-GGG", "FFF-HHH")


@pytest.fixture
def narrowed(monkeypatch):
    """Holds each amendment against the same one made from nothing, and counts those that left someone out of play."""
    found = []

    def in_view(holdings):
        free = {resource: holdings.free(resource) for resource in holdings.world.capacity}
        return holdings.in_order(holdings.held.values()), holdings.score, holdings.digest(), free

    def checked(holdings, amendment):
        quickly = amend(holdings, amendment)
        with patch.object(AirlineWorld, "changed_since", return_value=None):
            assert in_view(quickly) == in_view(amend(holdings, amendment))
        found.extend([quickly.in_play] * (quickly.in_play is not None))
        return quickly

    monkeypatch.setattr(state, "amend", checked)
    return found


@pytest.mark.parametrize("minutes", [(0,), (0, 20, 50), (10, 100, 240)])
@pytest.mark.parametrize("seed", range(8))
def test_markets_that_a_change_does_not_reach_keep_the_best_plan(seed, minutes, narrowed):
    random = Random(seed)
    flights = [
        flight(f"F{n}{hour}", f"{hour}:00", random.randint(0, 2), route, "cancelled" if hour == 13 else "scheduled")
        for n, route in enumerate(ROUTES)
        for hour in (13, 15, 18, 21, 27, 31)
    ]
    sold = [each.id for each in flights if each.id.endswith(("13", "15"))]
    needs = ({}, {}, {"is_medical": True}, {"deadline": "17:00"})
    bookings = [booking(f"B{n}", random.randint(1, 2), random.choice(sold), **random.choice(needs)) for n in range(24)]
    last = booking("LAST", flights="LATEST"), flight("LATEST", "23:00", status="cancelled")  # It fixes the horizon.
    run = Steered(case(*flights, *bookings, *last, Hotel("INN", "AAA", 2, 90_00)), keep_open=True)
    for _ in range(8):
        which, who = random.choice(flights).id, random.choice(bookings).id
        words = [FlightWord(which, cancel=True), FlightWord(which, reinstate=True), FlightWord(which, delay=200)]
        words += [FlightWord(which, free={"Y": random.randint(0, 4)}), BookingWord(who, None, refund=True)]
        now = local_time(run.state.holdings.world.terms.now + random.choice(minutes), 0)
        run.tell(replace(random.choice([*words, BookingWord(who, None, decline=True)]), now=now))
        holdings = run.state.holdings
        with holdings.trial(optimise(holdings.world, holdings, holdings.world.trips).allocation):
            best = holdings.score
        assert holdings.score == best
        assert set(run.state.gaps) == {0}
    assert narrowed
    assert run.verified()


@pytest.mark.parametrize(("now", "in_play"), [("14:00", {"ONE"}), ("20:30", None)])
def test_the_clock_brings_everyone_into_play_only_where_it_may_shorten_a_night(now, in_play):
    elsewhere = flight("Y", "13:00", route="FFF-GGG", status="cancelled"), booking("OTHER", flights="Y")
    run = Steered(case(flight("F1", "23:00", 1), booking("ONE"), *elsewhere), keep_open=True)
    assert run.flight("F1", now, delay=5) is None
    found = run.state.holdings.in_play
    assert (found and set(map(run.name, found))) == in_play


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100, 104))
def test_random_shifts_amend_the_ledger_as_if_from_nothing(seed, narrowed):
    assert Shift(seed).seen
