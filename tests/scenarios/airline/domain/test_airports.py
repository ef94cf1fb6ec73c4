import airportsdata
import pytest

from scenarios.airline.domain.airports import find_airport, find_zone, zone_offset


@pytest.mark.parametrize("kind", ["IATA", "ICAO"])
def test_the_quick_look_up_agrees_with_the_library(kind):
    for code, row in list(airportsdata.load(kind).items())[::23]:
        if len(code) == len(kind) - (kind == "IATA"):
            found = find_airport(code)
            assert (found.country, found.latitude, found.zone) == (row["country"], row["lat"], row["tz"])


@pytest.mark.parametrize("code", ["", "Q1", "iata", "icao"])
def test_what_is_not_an_airport(code):
    assert find_airport(code) is None


@pytest.mark.parametrize(
    ("code", "day", "offset"), [("ORD", 14, -360), ("KORD", 180, -300), ("DEL", 14, 330), ("JFK", -200, -240)]
)
def test_a_zones_offset_so_many_days_from_the_epoch(code, day, offset):
    assert zone_offset(find_zone(code), day * 24 * 60) == offset
