"""A model's desks claim for every kind of party. There is no mediator and no sweep, so each claim is the model's."""

import pytest
from msgspec.structs import replace

from scenarios.airline.domain.case import Hotel, Network
from scenarios.airline.domain.parties import party_name
from scenarios.airline.ledger import names
from scenarios.airline.ledger.facts import pseudonyms
from tests.scenarios.airline.cases import at, booking, case, changed, flight
from tests.scenarios.airline.models.scripts import diligent, speaker, tables
from tests.standin import Says
from tests.support import KEYS

each_desk = pytest.mark.parametrize(
    ("desk", "needs"), [(names.REBOOKING, {}), (names.ADVOCATE, {"is_medical": True})], ids=["rebooking", "advocate"]
)


@pytest.fixture
def alone(live):
    """Gives the claims that stand when only these desks ask for anything, and the first desk's sheets."""

    def negotiate(day, *desks):
        procedure, server = live(
            day,
            lambda body: diligent(body) if speaker(body) in desks else Says(calls=[("hold", {})]),
            arm="no-mediator",
        )
        assert procedure.summary()["model"]["fallbacks"] == 0
        return procedure.holdings.held, [tables(body) for body in server.chats if speaker(body) == desks[0]]

    return negotiate


def party(reference, trip=1):
    return party_name(pseudonyms([reference], at("12:00"), KEYS)[reference], trip)


def journey(claim):
    return claim.desk, list(claim.wants)


def linked(day, one, other):
    return replace(day, network=Network(ground={one: {other: 40}, other: {one: 40}}))


def late_day(*parts, **needs):
    return changed(case(flight("SLOW", "13:00"), booking("A", flights="SLOW", **needs), *parts), SLOW={"delay": 300})


@each_desk
def test_a_late_party_is_moved_to_an_earlier_flight(alone, desk, needs):
    held, (sheet,) = alone(late_day(flight("SOON", "15:00", 1), deadline="17:00", **needs), desk)
    assert journey(held[party("A")]) == (desk, ["seat:SOON:Y"])
    arrivals = {row["id"]: row["arrives"] for row in sheet["FLIGHTS"]}
    assert [(arrivals[row["own"]], arrivals[row["options"]]) for row in sheet["COHORTS"]] == [("420", "240")]


def test_a_late_party_is_not_offered_a_seat_that_costs_more_than_it_saves(alone):
    held, sheets = alone(late_day(replace(flight("DEAR", "15:00", 1), seat_cost=500)), names.REBOOKING)
    assert (journey(held[party("A")]), sheets) == ((names.AS_BOOKED, ["seat:SLOW:Y"]), [])


@each_desk
def test_a_late_party_keeps_its_seat_on_a_full_flight_and_changes_the_next(alone, desk, needs):
    day = case(
        flight("FULL", "13:00", route="AAA-BBB"),
        flight("SLOW", "15:00", route="BBB-DDD"),
        flight("SOON", "16:00", 1, "BBB-DDD"),
        booking("A", flights="FULL SLOW", deadline="18:00", **needs),
    )
    held, _ = alone(changed(day, SLOW={"delay": 300}), desk)
    assert journey(held[party("A")]) == (desk, ["seat:FULL:Y", "seat:SOON:Y"])


def test_rebooking_is_not_shown_a_late_partys_deadline(alone):
    sheets = [
        alone(late_day(flight("SOON", "15:00", 1), **needs), names.REBOOKING)[1]
        for needs in ({}, {"deadline": "18:40", "is_medical": True})
    ]
    assert sheets[0] == sheets[1] != []


@each_desk
def test_a_party_that_gave_way_on_an_oversold_flight_is_seated(alone, desk, needs):
    day = case(flight("OVER", "14:00", -1), flight("NEXT", "16:00", 1), booking("A", flights="OVER", **needs))
    assert journey(alone(day, desk)[0][party("A")]) == (desk, ["seat:NEXT:Y"])


@each_desk
def test_a_diverted_party_goes_on_all_by_ground(alone, desk, needs):
    diverted = replace(flight("AWAY", "10:30", status="diverted"), diverted_to="BBB")
    held, (sheet,) = alone(linked(case(diverted, booking("A", flights="AWAY", **needs)), "BBB", "DDD"), desk)
    assert journey(held[party("A")]) == (desk, [names.BY_GROUND])
    assert (sheet["COHORTS"][0]["options"], sheet["TRANSFERS"][0]["minutes"]) == ("R1", "40")


@each_desk
@pytest.mark.parametrize(("route", "link", "option"), [("BBB-DDD", "AAA", "R1+F1"), ("AAA-BBB", "DDD", "F1+R1")])
def test_a_journey_may_begin_or_end_by_ground(alone, desk, needs, route, link, option):
    held, (sheet,) = alone(linked(case(flight("NEAR", "16:00", 1, route), booking("A", **needs)), link, "BBB"), desk)
    assert journey(held[party("A")]) == (desk, ["seat:NEAR:Y"])
    assert sheet["COHORTS"][0]["options"] == option


@each_desk
def test_a_return_is_offered_once_the_journey_out_is_seated(alone, desk, needs):
    day = case(
        flight("OUT", "15:00", 1),
        flight("Y", "60:00", route="DDD-AAA", status="cancelled"),
        flight("BACK", "62:00", 1, "DDD-AAA"),
        booking("A", flights="X Y", **needs),
    )
    held, sheets = alone(day, desk)
    assert [journey(held[party("A", trip)]) for trip in (1, 2)] == [(desk, ["seat:OUT:Y"]), (desk, ["seat:BACK:Y"])]
    assert [len(sheet["COHORTS"]) for sheet in sheets] == [1, 1]


def test_the_advocate_is_told_when_a_journey_only_lessens_the_harm(alone):
    day = case(flight("LATE", "18:00", 1), booking("A", is_medical=True, deadline="16:00"))
    held, (sheet,) = alone(day, names.ADVOCATE)
    assert (journey(held[party("A")]), sheet["COHORTS"][0]["in_full"]) == ((names.ADVOCATE, ["seat:LATE:Y"]), "no")


def test_hotel_gives_the_same_room_on_each_night_of_a_wait(alone):
    day = case(flight("LAST", "56:00", 2), booking("A", 2), Hotel("Inn", "AAA", 1, 100_00))
    held, (sheet,) = alone(day, names.HOTEL, names.REBOOKING)
    rooms = [names.room_of(claim) for claim in held.values() if claim.kind == names.ROOM]
    assert sorted(rooms) == [(party("A"), night, "Inn") for night in ("2024-10-04", "2024-10-05")]
    assert [row["night"] for row in sheet["COHORTS"]] == [row["night"] for row in sheet["HOTELS"]] == ["N1", "N2"]
