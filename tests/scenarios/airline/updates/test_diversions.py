"""A diversion that is corrected: its passengers are where the flight really landed."""

import pytest

from tests.scenarios.airline.cases import Steered, booking, case, changed, flight

NETWORK = (
    flight("DIRECT", "13:00", 1),
    flight("IN", "13:00", route="AAA-BBB"),
    flight("OUT", "16:00", route="BBB-DDD"),
    flight("LATER", "20:00", 1, "BBB-DDD"),
)
RESCUE = flight("RESCUE", "17:00", 1, "CCC-DDD")


def state_of(run):
    party = run.state.holdings.world.parties[run.party("ANY")]
    return party.status, run.plan["ANY"]


def diverted(start, name, to="CCC"):
    run = Steered(start, keep_open=True)
    assert run.flight(name, "13:30", divert=to) is None
    return run


@pytest.mark.parametrize("rescue", [(), (RESCUE,)])
@pytest.mark.parametrize("booked", ["DIRECT", "X"])
@pytest.mark.parametrize("has_accepted", [False, True])
def test_a_party_has_arrived_if_its_last_flight_was_not_diverted_after_all(booked, rescue, has_accepted):
    start = case(*NETWORK, *rescue, booking("ANY", flights=booked))
    run = diverted(start, "DIRECT")
    assert run.plan["ANY"].endswith("RESCUE") == bool(rescue)
    if has_accepted and rescue:
        assert run.booking("ANY", accept=True) is None
    assert run.flight("DIRECT", "13:40", reinstate=True) is None
    assert state_of(run) == ("flown", "DIRECT")
    assert run.update(changed(start, now="13:50")) is None
    assert state_of(run) == ("flown", "DIRECT")


@pytest.mark.parametrize("to", ["CCC", "DDD"])
@pytest.mark.parametrize("rescue", [(), (RESCUE,)])
def test_a_party_goes_on_as_booked_if_its_first_flight_was_not_diverted_after_all(rescue, to):
    run = diverted(case(*NETWORK, *rescue, booking("ANY", flights="IN OUT")), "IN", to)
    assert run.flight("IN", "13:40", reinstate=True) is None
    if to == "CCC":
        assert state_of(run) == ("ticketed", "IN OUT")
    assert run.flight("OUT", cancel=True) is None
    assert run.plan["ANY"].endswith("LATER")


@pytest.mark.parametrize("to", ["CCC", "DDD"])
@pytest.mark.parametrize("rescue", [(), (RESCUE,)])
def test_a_party_is_planned_on_from_where_its_planned_flight_really_landed(rescue, to):
    start = changed(case(*NETWORK, *rescue, booking("ANY")), without=["DIRECT"], IN={"free": (0, 0, 0, 1)})
    run = diverted(start, "IN", to)
    assert run.flight("IN", "13:40", reinstate=True) is None
    assert state_of(run) == ("open", "IN LATER")


@pytest.mark.parametrize("booked", ["DIRECT", "X"])
def test_a_party_is_planned_on_from_the_airport_to_which_a_diversion_is_corrected(booked):
    run = diverted(case(*NETWORK, RESCUE, booking("ANY", flights=booked)), "DIRECT")
    assert run.flight("DIRECT", "13:40", divert="BBB") is None
    assert run.plan["ANY"].endswith("LATER")


@pytest.mark.parametrize("booked", ["IN OUT", "X"])
def test_a_party_has_arrived_if_a_diversion_is_corrected_to_its_destination(booked):
    start = changed(
        case(*NETWORK, RESCUE, booking("ANY", flights=booked)), without=["DIRECT"], IN={"free": (0, 0, 0, 1)}
    )
    run = diverted(start, "IN")
    assert run.flight("IN", "13:40", divert="DDD") is None
    assert state_of(run) == ("flown", "IN")


@pytest.mark.parametrize("booked", ["DIRECT", "X"])
def test_a_party_that_a_person_has_seen_since_stays_where_it_was_seen(booked):
    run = diverted(case(*NETWORK, RESCUE, booking("ANY", flights=booked)), "DIRECT")
    assert run.booking("ANY", "15:00", at="BBB") is None
    assert run.flight("DIRECT", reinstate=True) is None
    assert run.plan["ANY"].endswith("LATER")
