import random
from collections import Counter

import pytest
from msgspec.structs import replace

from scenarios.airline.domain.case import CABINS
from scenarios.airline.generators import GENERATORS
from scenarios.airline.results.explanation import remedies
from tarmac.airline.explanation import Explainer, in_words
from tests.rendered import Rendered
from tests.scenarios.airline.brute_force import random_case
from tests.scenarios.airline.cases import booking, case, flight
from tests.support import hub_small


def explain(run, booking, trip=1):
    return Explainer(run.answers, run.party(booking, trip), run.case).explain()


def changed(case, booking, remedy):
    """The case as a user would edit it, on reading the remedy."""
    flights, bookings = {each.id: each for each in case.flights}, {each.id: each for each in case.bookings}
    own = bookings[booking]
    if remedy["change"] in ("seats", "oversale"):
        for extra in remedy.get("scheduled", ()):
            flights[extra] = replace(flights[extra], status="scheduled")
        for name, cabin, count in remedy["seats"]:
            free = tuple(n + count * (c == cabin) for c, n in zip(CABINS, flights[name].free, strict=True))
            flights[name] = replace(flights[name], free=free)
    elif remedy["change"] == "deadline":
        bookings[booking] = replace(own, deadline=remedy["deadline"])
    elif remedy["change"] == "max_delay_hours":
        bookings[booking] = replace(own, max_delay=60 * remedy["hours"])
    else:
        bookings[booking] = replace(own, passengers=remedy["passengers"])
        bookings["rest"] = replace(own, id="rest", passengers=own.passengers - remedy["passengers"])
    return replace(case, flights=tuple(flights.values()), bookings=tuple(bookings.values()))


def try_remedies(case, trips=None):
    """Makes each change that `explain` names, runs again, and counts the kinds."""
    run, tried = Rendered(case), Counter()
    for trip in trips(run) if trips else run.trips:
        before, told = run.placement(*trip), explain(run, *trip)
        assert None not in [each["rule"] for each in told.better], (trip, "is told that the best plan could be better")
        for remedy in told.remedies:
            tried[remedy["change"]] += 1
            again = Rendered(changed(case, trip[0], remedy))
            if remedy["change"] == "oversale":
                assert trip not in again.trips or again.placement(*trip).party.cause == "late", (trip, remedy)
                continue
            after = again.placement(*trip)
            if remedy["change"] == "split":
                assert after.way.is_seated or again.placement("rest", trip[1]).way.is_seated, (trip, remedy)
            elif remedy["change"] == "deadline":
                assert (after.party.trip.deadline, after.has_failed) == (remedy["deadline"], False), (trip, remedy)
                assert (
                    not before.way.is_seated or after.way.itinerary.route.arrives < before.way.itinerary.route.arrives
                )
            else:
                world = run.answers.plan.world
                old, new = (
                    world.scoring.score(world.trips[run.party(*trip)], *p.way.itinerary) for p in (before, after)
                )
                assert after.way.is_seated if remedy["change"] == "max_delay_hours" else new < old, (trip, remedy)
    return tried


def a_crowded_evening(seed):
    """hub-small, with other seats, sizes and limits."""
    chance, case = random.Random(seed), hub_small()
    flights = (replace(each, free=(0, chance.randint(0, 1), 0, chance.randint(-1, 6))) for each in case.flights)
    bookings = (
        replace(each, passengers=chance.randint(1, 4), max_delay=chance.choice([None, None, 200, 400]))
        for each in case.bookings
    )
    return replace(case, flights=tuple(flights), bookings=tuple(bookings))


@pytest.fixture(params=["solved", "counted"])
def proof(request, monkeypatch):
    if request.param == "counted":
        monkeypatch.setattr(remedies, "SOLVED_UP_TO", 0)


@pytest.mark.slow
def test_every_remedy_on_hub_small_works(proof):
    assert try_remedies(hub_small())["seats"] >= 10


@pytest.mark.slow
def test_every_kind_of_remedy_works_on_varied_cases(proof):
    case = hub_small()
    unprotected = replace(case, bookings=tuple(each for each in case.bookings if each.id >= "EEE555"))
    three_late_seats = replace(
        case,
        flights=tuple(replace(each, free=(0, 0, 0, 3 * (each.id == "TM34"))) for each in case.flights),
        bookings=tuple(each for each in case.bookings if each.id in ("HHH888", "JJJ999")),
    )
    tried = sum(map(try_remedies, [unprotected, three_late_seats, a_crowded_evening(0)]), Counter())
    assert tried.keys() == {"seats", "deadline", "max_delay_hours", "split"}


@pytest.mark.slow
def test_remedies_work_with_every_rule_in_play(proof):
    assert sum((try_remedies(random_case(seed)) for seed in range(20)), Counter()).keys() >= {"seats", "oversale"}


@pytest.mark.slow
def test_remedies_work_among_many_equal_parties():
    def two_unseated(run):
        return [trip for trip in run.trips if not run.placement(*trip).way.is_seated][:2]

    assert try_remedies(GENERATORS["storm-dfw"](0), two_unseated)["seats"] >= 2


def test_it_says_who_has_the_seats_and_under_which_rule():
    run = Rendered(hub_small())
    told = explain(run, "GGG777")
    assert [(each["journey"], each["rule"]) for each in told.better] == [
        ("TM32 in Y", "medical_failed"),
        ("TM40 in Y + TM42 in Y", "inconvenience"),
        ("TM901 in Y", "unseated"),
        ("TM902 in Y", "crew-duty"),
    ]
    assert [sorted(each["holders"]) for each in told.better[1:]] == [["DDD444", "JJJ999", "KKK000"], ["EEE555"], []]
    words = "\n".join(in_words(told))
    assert "3 more free seats in Y on TM32." in words
    assert "14 CFR 117.13" in words
    assert [each["rule"] for each in explain(run, "MMM222").better] == ["capacity"]
    assert explain(run, "LLL111").note.startswith("No journey in the case is better")


def test_a_minor_is_told_of_the_journeys_that_it_may_not_take():
    flights = flight("F1", "13:00", 1, "AAA-BBB"), flight("F2", "15:00", 1, "BBB-DDD"), flight("F3", "20:00", 1)
    told = explain(Rendered(case(*flights, booking("CHILD", is_minor=True))), "CHILD")
    assert [(each["journey"], each["rule"]) for each in told.better] == [("F1 in Y + F2 in Y", "minor")]


def test_a_plan_that_is_not_proven_best_gets_no_promises():
    run = Rendered(hub_small(), arm="no-mediator")
    told = explain(run, "MMM222")
    assert told.better
    assert (told.remedies, "not proven" in told.note) == ([], True)


def test_a_longer_wait_is_not_offered_if_it_would_miss_the_next_trip():
    def longer_waits(returns):
        home = flight("HOME", returns, route="DDD-AAA")
        run = Rendered(case(flight("F1", "20:00", 1), home, booking("ANY", flights="X HOME", max_delay=60)))
        return [each["hours"] for each in explain(run, "ANY").remedies if each["change"] == "max_delay_hours"]

    assert (longer_waits("21:45"), longer_waits("21:44")) == ([7], [])


def test_without_the_case_no_change_to_the_booking_is_offered():
    run = Rendered(case(flight("F1", "20:00", 1), booking("ANY", max_delay=60)))
    assert [each["change"] for each in explain(run, "ANY").remedies] == ["max_delay_hours"]
    assert Explainer(run.answers, run.party("ANY")).explain().remedies == []


def test_a_trip_that_is_held_back_is_told_so():
    lost, home = flight("LOST", "20:00", route="DDD-AAA", status="cancelled"), flight("HOME", "21:00", 1, "DDD-AAA")
    told = explain(Rendered(case(lost, home, booking("ANY", flights="X LOST"))), "ANY", 2)
    assert [(each["journey"], each["rule"]) for each in told.better] == [("HOME in Y", "earlier-trip")]
    assert (told.remedies, told.note) == ([], "Nothing helps this trip until trip 1 has a seat.")


def test_a_late_party_is_told_why_it_stays_and_its_seats_go_to_nobody_else():
    flights = flight("SLOW", "13:00", delay=240), flight("F1", "16:30", 1)
    run = Rendered(case(*flights, booking("LATE", flights="SLOW"), booking("PAIR", 1, max_delay=240), booking("ONE")))
    told = explain(run, "LATE")
    assert dict(told.outcome)["Stays on"].startswith("SLOW in Y")
    assert [(each["journey"], each["rule"]) for each in told.better] == [("F1 in Y", "late-trip")]
    (unseated,) = [trip for trip in run.trips if not run.placement(*trip).way.is_seated]
    slow = next(each for each in explain(run, *unseated).better if each["journey"] == "SLOW in Y")
    assert (slow["holders"], slow["rule"]) == (["LATE"], "late-trip")


def test_a_journey_with_a_transfer_is_told_from_kerb_to_kerb():
    parts = flight("F1", "15:00", 1, "BBB-DDD"), booking("GOLD", tier=3), booking("ANY")
    run = Rendered(case(*parts, ground=["AAA-BBB"]))
    assert dict(explain(run, "GOLD").outcome)["By ground"] == "AAA 4 Oct 14:00 to BBB 4 Oct 15:00"
    (better,) = explain(run, "ANY").better
    assert (better["journey"], better["holders"]) == ("by ground to BBB + F1 in Y", ["GOLD"])
    assert better["schedule"] == "AAA 4 Oct 14:00 to DDD 4 Oct 16:00"
