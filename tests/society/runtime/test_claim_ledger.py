from concurrent.futures import ThreadPoolExecutor

import pytest

from society import Claim, ClaimLedger
from society.errors import BadInput


def claim(subject, **wants):
    return Claim("desk", "use", subject, wants)


@pytest.fixture
def ledger():
    ledger = ClaimLedger()
    ledger.provide({"room": 1, "chair": 5})
    return ledger


def test_a_claim_is_granted_whole_or_not_at_all_and_can_be_revoked(ledger):
    first, second = claim("a", room=1, chair=2), claim("b", chair=1, room=1)
    assert ledger.claim(first)
    assert not ledger.claim(second)
    assert (ledger.held(), ledger.free()) == ({"a": first}, {"room": 0, "chair": 3})
    assert ledger.revoke("a") == first
    assert ledger.revoke("a") is None
    assert ledger.claim(second)
    assert ledger.free() == {"room": 0, "chair": 4}


def test_a_subject_holds_one_claim(ledger):
    assert ledger.claim(claim("a", chair=1))
    assert not ledger.claim(claim("a", room=1))
    assert ledger.free() == {"room": 1, "chair": 4}


@pytest.mark.parametrize("wants", [{}, {"chair": 0}, {"chair": -1}, {"chair": 1, "sofa": 1}])
def test_a_senseless_claim_is_an_error_and_takes_nothing(ledger, wants):
    with pytest.raises(BadInput):
        ledger.claim(claim("a", **wants))
    assert (ledger.held(), ledger.free()) == ({}, {"room": 1, "chair": 5})


def test_capacity_cannot_fall_below_what_is_held(ledger):
    ledger.claim(claim("a", chair=3))
    with pytest.raises(BadInput):
        ledger.provide({"chair": 2, "sofa": 1})
    ledger.provide({"chair": 3})
    assert ledger.free() == {"room": 1, "chair": 0}


def test_ledgers_in_one_database_last_and_keep_apart(tmp_path):
    url = f"sqlite:///{tmp_path / 'claims.db'}"
    for name in ("east", "west"):
        ClaimLedger(url, name).provide({"room": 1})
    assert ClaimLedger(url, "east").claim(claim("a", room=1))
    assert [ClaimLedger(url, name).free() for name in ("east", "west")] == [{"room": 0}, {"room": 1}]


def test_threads_take_turns_at_a_ledger_in_memory():
    ledger = ClaimLedger()
    ledger.provide({"desk": 10})
    with ThreadPoolExecutor(8) as pool:
        granted = sum(pool.map(lambda n: ledger.claim(Claim("team", "booking", f"s{n}", {"desk": 1})), range(200)))
    assert (granted, len(ledger.held()), ledger.free()) == (10, 10, {"desk": 0})


def test_a_claim_for_part_of_a_unit_is_refused():
    ledger = ClaimLedger()
    ledger.provide({"desk": 1})
    with pytest.raises(BadInput, match="whole number"):
        ledger.claim(Claim("team", "booking", "half", {"desk": 0.4}))
