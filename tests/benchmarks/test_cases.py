"""The cases that the timings are made from."""

from collections import Counter

from msgspec.structs import replace

from benchmarks.cases import multiplied
from benchmarks.writer import write_case
from scenarios.airline.domain.case import Network
from scenarios.airline.domain.displacement import displace
from scenarios.airline.files.reader import read_case
from scenarios.airline.generators import GENERATORS
from tests.scenarios.airline.cases import booking, case, flight


def test_each_copy_has_its_own_ground_links_connection_times_and_diversions(tmp_path):
    hub = GENERATORS["hub-bank"](0)
    hub = replace(hub, network=Network({"ORD": 50}, hub.network.ground))
    write_case(multiplied(hub, 2), tmp_path)
    doubled = read_case(tmp_path).case
    assert doubled.network.min_connections == {"ORD0": 50, "ORD1": 50}
    assert (doubled.network.ground["MKE0"], doubled.network.ground["OAK1"]) == ({"ORD0": 110}, {"SFO1": 50})
    once, twice = (Counter(party.trip.start for party in displace(each).parties.values()) for each in (hub, doubled))
    assert twice == {f"{airport}{copy}": count for airport, count in once.items() for copy in "01"}


def test_a_return_to_the_airport_next_door_is_still_two_trips():
    day = case(
        flight("OUT", "13:00", route="LGA-ORD", status="cancelled"),
        flight("BACK", "20:00", route="ORD-EWR"),
        booking("A", flights="OUT BACK"),
    )
    assert [party.booked for party in displace(multiplied(day, 2)).parties.values()] == [("OUT.0",), ("OUT.1",)]
