from itertools import pairwise

import pytest
from msgspec.structs import replace

from scenarios.airline.domain.case import DAY, Flight, Terms
from scenarios.airline.results.entitlements import eu261, us
from scenarios.airline.results.entitlements.rebooked import Rebooked

LEAVES, HOP, STOPOVER = 30 * DAY, 100, 60


def flights(route, departs, arrives):
    airports = route.split()
    legs = [
        Flight(f"{a}-{b}", a, b, at, at + HOP, 0, 0, (0, 0, 0, 0))
        for number, (a, b) in enumerate(pairwise(airports))
        for at in [departs + number * (HOP + STOPOVER)]
    ]
    return (*legs[:-1], replace(legs[-1], arrives=arrives))


def party(route, late, *, held=None, new=None, cancelled=True, bought="Y", cabins="Y", notice=0, kept=0, **needs):
    """`late` is None for a party that is unseated."""
    booked = flights(route, LEAVES, LEAVES + 1000)
    if cancelled:
        booked = (*booked[:-1], replace(booked[-1], status="cancelled"))
    legs = ()
    if late is not None:
        departs = booked[kept].departs + (late if held is None else held)
        legs = flights(new or " ".join(route.split()[kept:]), departs, LEAVES + 1000 + late)

    def each(letters, journey):
        return tuple(letters * len(journey))[: len(journey)]

    if "oversold" in needs:
        needs["oversold"] = booked[needs["oversold"]]
    times, told = (legs[0].departs, legs[-1].arrives) if legs else None, booked[-1].departs - notice
    return Rebooked(booked, each(bought, booked), kept, legs, each(cabins, legs), times, told, **needs)


def delayed(route, minutes, *, moved_to=None):
    """Its last flight is late. It stays on its flights, or is moved to one that is `moved_to` minutes late."""
    *before, last = flights(route, LEAVES, LEAVES + 1000)
    booked = (*before, replace(last, departs=last.departs + minutes, arrives=last.arrives + minutes, delay=minutes))
    legs = booked if moved_to is None else flights(route, LEAVES + moved_to, LEAVES + 1000 + moved_to)
    cabins = ("Y",) * len(booked)
    return Rebooked(booked, cabins, 0, legs, cabins, (legs[0].departs, legs[-1].arrives), LEAVES)


def diverted(route, to, late, *, flies_on=False, **facts):
    """It goes on by ground, unless it `flies_on`."""
    (booked,) = flights(route, LEAVES, LEAVES + 1000)
    times = booked.arrives + 45, booked.arrives + late
    legs = flights(f"{to} {booked.destination}", *times) if flies_on else ()
    flown = replace(booked, status="diverted", diverted_to=to)
    return Rebooked((flown,), ("Y",), 1, legs, ("Y",) * len(legs), times, booked.arrives, **facts)


def in_the_us(party):
    found = us.entitlements(party)
    return dict(zip(us.COLUMNS, found.cells, strict=True)) | {"grounds": found.grounds}


def in_the_eu(party, extraordinary=False, eu_carrier=None):
    found = eu261.entitlements(
        party, Terms("case", 0, extraordinary_circumstances=extraordinary, eu_carrier=eu_carrier)
    )
    return dict(zip(eu261.COLUMNS, found.cells, strict=True)) | {"grounds": found.grounds}


def refund(*arguments, **options):
    owed = us.entitlements(party(*arguments, **{"cancelled": False, **options}))
    assert "14 CFR Part 260" in owed.grounds
    return owed.cells[0]


def owed(*arguments, extraordinary=False, eu_carrier=None, **options):
    return in_the_eu(party(*arguments, **options), extraordinary, eu_carrier)


@pytest.mark.parametrize(
    ("route", "minutes", "expected"),
    [
        ("BOS ORD SFO", 179, "no"),
        ("BOS ORD SFO", 180, "yes"),
        ("BOS MIA SJU", 180, "yes"),
        ("LAX HNL GUM", 180, "yes"),
        ("BOS JFK LHR", 359, "no"),
        ("BOS JFK LHR", 360, "yes"),
        ("BOS ORD Q1", 179, "no"),
        ("BOS ORD Q1", 180, "unknown"),
        ("BOS ORD Q1", 359, "unknown"),
        ("BOS ORD Q1", 360, "yes"),
        ("BOS LHR Q1", 359, "no"),
        ("MAD CDG FRA", 900, "not assessed"),
    ],
)
def test_a_us_refund_turns_on_three_or_six_hours_late_or_early(route, minutes, expected):
    assert refund(route, minutes) == expected
    assert refund(route, 0, held=-minutes) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "no"),
        ({"cancelled": True}, "yes"),
        ({"new": "BOS ORD DEN SFO"}, "yes"),
        ({"new": "BOS SFO"}, "no"),
        ({"new": "ORD DEN SFO", "kept": 1}, "yes"),
        ({"new": "BOS DEN SFO"}, "no"),
        ({"new": "BOS DEN SFO", "is_assisted": True}, "yes"),
        ({"is_assisted": True}, "no"),
        ({"new": "BOS ORD OAK"}, "yes"),
        ({"new": "PVD ORD SFO"}, "yes"),
        ({"new": "MDW SFO", "kept": 1}, "no"),
        ({"new": "MDW SFO", "kept": 1, "is_assisted": True}, "yes"),
        ({"bought": "J"}, "yes"),
        ({"cabins": "J"}, "no"),
        ({"bought": "JY", "cabins": "JY"}, "no"),
        ({"bought": "JY", "kept": 1}, "no"),
        ({"bought": "YJ", "kept": 1}, "yes"),
        ({"bought": "YJ", "new": "BOS SFO"}, "unknown"),
    ],
)
def test_other_changes_that_earn_a_us_refund(change, expected):
    assert refund("BOS ORD SFO", 10, **change) == expected


def test_an_unseated_party_is_owed_a_us_refund():
    assert refund("BOS ORD SFO", None) == "yes"


@pytest.mark.parametrize(
    ("kilometres", "is_within_eu", "euros"),
    [
        (1500, True, 250),
        (1500, False, 250),
        (1500.01, True, 400),
        (1500.01, False, 400),
        (3500, False, 400),
        (3500.01, False, 600),
        (3500.01, True, 400),
    ],
)
def test_the_bands_of_article_7(kilometres, is_within_eu, euros):
    assert eu261.band_of(kilometres, is_within_eu).euros == euros


@pytest.mark.parametrize(
    ("route", "kilometres", "euros", "percent"),
    [
        ("MAD MUC", 1496, 250, "30"),
        ("MAD NAP", 1504, 400, "50"),
        ("MAD ATZ", 3499, 400, "50"),
        ("MAD AAC", 3503, 600, "75"),
        ("HEL LPA", 4696, 400, "50"),
        ("CDG RUN", 9368, 400, "75"),
        ("PTP FDF", 194, 250, "30"),
        ("EDDF KJFK", 6189, 600, "75"),
    ],
)
def test_distance_decides_compensation_and_the_share_for_a_downgrade(route, kilometres, euros, percent):
    found = owed(route, 600, bought="J")
    assert (found["distance_km"], found["compensation_eur"]) == (pytest.approx(kilometres, abs=2), euros)
    assert found["downgrade_percent"] == percent
    assert "Art. 10(2)" in found["grounds"]
    assert owed(route, 600, cabins="J")["downgrade_percent"] == 0


def test_compensation_goes_by_the_whole_trip_and_a_downgrade_by_its_flight():
    found = owed("MUC FRA JFK", 600, bought="J", cabins="YJ")
    assert (found["compensation_eur"], found["downgrade_percent"]) == (600, "30 0")


@pytest.mark.parametrize(("route", "limit"), [("MAD MUC", 120), ("MAD NAP", 180), ("MAD AAC", 240)])
def test_compensation_may_be_halved_up_to_the_bands_limit(route, limit):
    assert [owed(route, late)["may_halve"] for late in (limit, limit + 1, None)] == ["yes", "no", "unknown"]


@pytest.mark.parametrize(
    ("notice", "early", "late", "euros"),
    [
        (0, 0, 119, 0),
        (0, 0, 120, 250),
        (0, 60, 0, 0),
        (0, 61, 0, 250),
        (0, 0, None, 250),
        (7 * DAY - 1, 0, 120, 250),
        (7 * DAY, 0, 239, 0),
        (7 * DAY, 0, 240, 250),
        (7 * DAY, 120, 0, 0),
        (7 * DAY, 121, 0, 250),
        (14 * DAY - 1, 0, 240, 250),
        (14 * DAY, 0, 240, 0),
        (14 * DAY, 0, None, 0),
    ],
)
def test_notice_and_a_close_rerouting_excuse_a_cancellation(notice, early, late, euros):
    found = owed("MAD MUC", late, held=-early, notice=notice)
    assert (found["compensation_eur"], found["refund"], found["care"]) == (euros, "yes", "meals")
    assert "Art. 5(1)(c)" in found["grounds"]


@pytest.mark.parametrize(("late", "euros"), [(179, 0), (180, 250), (None, "unknown")])
def test_a_missed_connection_earns_compensation_from_three_hours(late, euros):
    assert owed("MAD BCN MUC", late, cancelled=False, kept=1)["compensation_eur"] == euros


@pytest.mark.parametrize(("route", "limit"), [("MAD BCN MUC", 120), ("MAD BCN NAP", 180), ("MAD BCN AAC", 240)])
def test_a_missed_connection_earns_care_by_the_band_and_a_refund_from_five_hours(route, limit):
    def missed(held, **needs):
        return owed(route, held, cancelled=False, kept=1, **needs)

    assert [missed(held)["care"] for held in (limit - 1, limit)] == ["no", "meals"]
    assert [missed(held)["refund"] for held in (299, 300)] == ["no", "yes"]
    assert missed(1, is_minor=True)["care"] == missed(1, is_assisted=True)["care"] == "meals"
    assert missed(600, is_overnight=True)["care"] == "meals and hotel"


def test_an_unseated_party_is_owed_what_its_wait_so_far_has_earned():
    def after(minutes):
        return owed("MAD BCN MUC", None, cancelled=False, kept=1, notice=-minutes)

    assert [after(minutes)["refund"] for minutes in (299, 300)] == ["unknown", "yes"]
    flying_time = 1000 - HOP - STOPOVER
    assert [after(flying_time + late)["compensation_eur"] for late in (179, 180)] == ["unknown", 250]


def test_extraordinary_circumstances_excuse_compensation_alone():
    excused, unsaid = (owed("MAD MUC", 600, extraordinary=setting, bought="J") for setting in (True, None))
    assert [excused[name] for name in eu261.COLUMNS[:5]] == ["yes", "meals", 0, "no", "30"]
    assert "Art. 5(3)" in excused["grounds"]
    assert unsaid["compensation_eur"] == "unknown"
    assert "EUR 250 a passenger, unless the circumstances were extraordinary" in unsaid["grounds"]
    assert owed("MAD MUC", 10, extraordinary=None)["compensation_eur"] == 0


@pytest.mark.parametrize(
    ("route", "eu_carrier", "expected"),
    [
        ("FRA JFK", False, "yes"),
        ("OSL LHR", None, "yes"),
        ("JFK FRA", True, "yes"),
        ("JFK FRA", False, "not assessed"),
        ("JFK FRA", None, "unknown"),
        ("LHR JFK", True, "not assessed"),
        ("JFK FRA DEL", False, "unknown"),
        ("Q1 JFK", True, "unknown"),
        ("JFK Q1", True, "unknown"),
        ("JFK Q1", False, "not assessed"),
    ],
)
def test_the_scope_of_article_3(route, eu_carrier, expected):
    assert owed(route, 600, eu_carrier=eu_carrier)["refund"] == expected


@pytest.mark.parametrize("route", ["FRA Q1", "FRA JFK FRA"])
def test_with_no_distance_the_sum_is_unknown_and_the_rest_is_not(route):
    found = owed(route, 600)
    assert [found[name] for name in eu261.COLUMNS] == ["yes", "meals", "unknown", "unknown", 0, "unknown", "no"]


def test_a_trip_outside_the_law_is_refused_nothing():
    found = owed("LHR JFK", 600)
    assert {found[name] for name in eu261.COLUMNS if name != "distance_km"} == {"not assessed"}
    assert us.entitlements(party("LHR CDG", 600)).cells == ("not assessed",) * 3
    assert "where it starts is not assessed" in in_the_us(party("LHR JFK", 300, cancelled=False))["grounds"]


@pytest.mark.parametrize(("route", "limit"), [("BOS ORD SFO", 180), ("BOS JFK LHR", 360)])
def test_a_long_delay_earns_a_us_refund_even_if_a_sooner_journey_is_offered(route, limit):
    for moved_to in (None, 0):
        found = [in_the_us(delayed(route, minutes, moved_to=moved_to)) for minutes in (limit - 1, limit)]
        assert [each["refund"] for each in found] == ["no", "yes"]


@pytest.mark.parametrize(
    ("minutes", "moved_to", "expected"),
    [
        (119, None, ["no", "no", 0]),
        (179, None, ["no", "meals", 0]),
        (180, None, ["no", "meals", 250]),
        (300, None, ["yes", "meals", 250]),
        (300, 30, ["yes", "no", 0]),
    ],
)
def test_a_long_delay_in_the_eu_on_any_leg(minutes, moved_to, expected):
    for route in ("MAD MUC", "MAD BCN MUC"):
        found = in_the_eu(delayed(route, minutes, moved_to=moved_to))
        assert [found[name] for name in eu261.COLUMNS[:3]] == expected


@pytest.mark.parametrize(
    ("route", "late", "percent", "cap"),
    [
        ("BOS SFO", 60, 0, 0),
        ("BOS SFO", 61, 200, 1075),
        ("BOS SFO", 119, 200, 1075),
        ("BOS SFO", 120, 400, 2150),
        ("BOS SFO", None, 400, 2150),
        ("BOS LHR", 239, 200, 1075),
        ("BOS LHR", 240, 400, 2150),
        ("BOS Q1", 119, 200, 1075),
        ("BOS Q1", 120, "unknown", "unknown"),
        ("BOS Q1", 240, 400, 2150),
        ("LHR BOS", 240, "not assessed", "not assessed"),
        ("LHR BOS SFO", 240, "not assessed", "not assessed"),
    ],
)
def test_us_denied_boarding_goes_by_the_delay_in_arriving(route, late, percent, cap):
    found = in_the_us(party(route, late, cancelled=False, oversold=0))
    assert (found["denied_boarding_percent"], found["denied_boarding_cap_usd"]) == (percent, cap)
    assert "14 CFR 250.5" in found["grounds"]


def test_us_denied_boarding_goes_by_where_the_oversold_flight_leaves():
    assert in_the_us(party("LHR BOS SFO", 240, cancelled=False, oversold=1))["denied_boarding_percent"] == 400


@pytest.mark.parametrize("facts", [{"oversold": 0, "is_volunteer": True}, {}])
def test_only_an_unwilling_party_on_an_oversold_flight_is_paid_for_denied_boarding(facts):
    assert us.entitlements(party("BOS SFO", 600, cancelled=False, **facts)).cells == ("yes", 0, 0)


def test_eu_denied_boarding_is_paid_whatever_the_delay_or_the_circumstances():
    def bumped(late, **facts):
        found = owed("MAD MUC", late, cancelled=False, extraordinary=True, oversold=0, **facts)
        assert "Art. 4(" in found["grounds"]
        return [found[name] for name in eu261.COLUMNS[:4]]

    assert bumped(10) == ["yes", "meals", 250, "yes"]
    assert bumped(600, is_overnight=True) == ["yes", "meals and hotel", 250, "no"]
    assert bumped(600, is_overnight=True, is_volunteer=True) == ["yes", "no", 0, "no"]


def test_another_cabin_on_the_same_flight_is_not_denied_boarding():
    found = owed("MAD MUC", 0, cancelled=False, oversold=0, bought="J")
    assert [found[name] for name in eu261.COLUMNS[:5]] == ["no", "no", 0, "no", "30"]


def test_being_sent_off_early_is_paid_in_full():
    found = owed("MAD MUC", -90)
    assert (found["compensation_eur"], found["may_halve"]) == (250, "no")


@pytest.mark.parametrize(("flies_on", "why"), [(False, "lands at another airport, MKE"), (True, "more connections")])
def test_a_diversion_earns_a_us_refund(flies_on, why):
    found = in_the_us(diverted("BOS ORD", "MKE", 100, flies_on=flies_on))
    assert (found["refund"], why in found["grounds"]) == ("yes", True)


@pytest.mark.parametrize(
    ("is_afar", "late", "expected"),
    [
        (False, 179, ["no", "no", 0]),
        (False, 180, ["no", "no", 250]),
        (True, 119, ["yes", "meals", 0]),
        (True, 120, ["yes", "meals", 250]),
    ],
)
def test_in_the_eu_a_diversion_nearby_is_a_delay_and_one_afar_a_cancellation(is_afar, late, expected):
    found = in_the_eu(diverted("MAD CDG", "LYS" if is_afar else "ORY", late, is_diverted_afar=is_afar))
    assert [found[name] for name in eu261.COLUMNS[:3]] == expected
    assert (found["transfer_paid"], "Art. 8(3)" in found["grounds"]) == ("yes", True)
