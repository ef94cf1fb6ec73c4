import multiprocessing
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from society.ledger.claims import Claim
from society.runtime.claim_ledger import ClaimLedger
from society.runtime.runner import Runner
from society.runtime.store import Store
from tests.support import KEYS, Negotiated, hub_small

HEATS = 5


def race(racers, act):
    line = threading.Barrier(racers)

    def racer(number):
        line.wait(60)
        return act(number)

    with ThreadPoolExecutor(racers) as pool:
        return list(pool.map(racer, range(racers)))


def seat(party, *flights):
    return Claim("rebooking", "seat", party, dict.fromkeys(flights, 1))


@pytest.mark.slow
def test_of_32_threads_one_gets_the_last_seat(database_url):
    ledger = ClaimLedger(database_url)
    for flight in map(str, range(HEATS)):
        ledger.provide({flight: 1})
        won = race(32, lambda number, flight=flight: ledger.claim(seat(f"{flight}/{number}", flight)))
        assert sum(won) == 1
        assert [party for party in ledger.held() if party.startswith(flight)] == [f"{flight}/{won.index(True)}"]
    assert set(ledger.free().values()) == {0}


def race_in_process(url, number, line, results):
    line.wait(120)  # The database is empty, so they race to make its tables too.
    ledger = ClaimLedger(url)
    for flight in map(str, range(HEATS)):
        ledger.provide({flight: 1})
        line.wait(120)
        results.put((flight, number, ledger.claim(seat(f"{flight}/{number}", flight))))


@pytest.mark.slow
def test_of_8_processes_one_gets_the_last_seat(database_url):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "psycopg", "sqlalchemy.dialects.postgresql"])
    line, results = context.Barrier(8), context.Queue()
    racers = [context.Process(target=race_in_process, args=(database_url, n, line, results)) for n in range(8)]
    for racer in racers:
        racer.start()
    outcomes = [results.get(timeout=120) for _ in range(8 * HEATS)]
    for racer in racers:
        racer.join()
    winners = sorted(f"{flight}/{number}" for flight, number, has_won in outcomes if has_won)
    assert [winner.partition("/")[0] for winner in winners] == list(map(str, range(HEATS)))
    assert sorted(ClaimLedger(database_url).held()) == winners


def test_claims_on_the_same_flights_in_any_order_never_deadlock(database_url):
    ledger, capacity = ClaimLedger(database_url), dict.fromkeys("ABCD", 6)
    ledger.provide(capacity)

    def churn(number):
        chance = random.Random(number)
        for _ in range(10):
            ledger.revoke(str(number))
            ledger.claim(seat(str(number), *chance.sample(sorted(capacity), 3)))

    race(12, churn)
    held = ledger.held().values()
    assert held
    assert ledger.free() == {flight: 6 - sum(flight in claim.wants for claim in held) for flight in capacity}


@pytest.mark.slow
def test_workers_that_race_through_one_run_store_each_step_once(database_url):
    shared, alone = Negotiated(hub_small(), url=database_url, finish=False), Negotiated(hub_small())
    race(6, lambda _: Runner(Store(database_url), KEYS).finish(shared.id))
    assert shared.log == alone.log
    assert ClaimLedger(database_url, shared.id).held() == alone.procedure.holdings.held
