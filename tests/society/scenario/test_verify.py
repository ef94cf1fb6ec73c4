import json
from random import Random

import pytest

from scenarios.airline.generators import GENERATORS
from society import Violation, verify_log
from society.errors import BadInput
from society.ledger.holdings import Holdings
from tarmac.airline.roster import Roster
from tarmac.outputs.presenter import render
from tests.scenarios.airline.cases import Steered, changed
from tests.society.forgeries import FORGERIES, first, rechained
from tests.support import KEYS, Negotiated, hub_small


@pytest.fixture(scope="module")
def log():
    return Negotiated(hub_small()).log


def parsed(log):
    return [json.loads(line) for line in log]


def verify(entries, **options):
    return verify_log([json.dumps(entry).encode() for entry in entries], KEYS.public, **options)


def test_an_honest_log_passes_in_any_spelling_and_has_the_documented_envelope(log):
    assert verify_log(log, KEYS.public).is_closed
    assert verify(parsed(log)).is_closed
    assert rechained(parsed(log)) == parsed(log)


@pytest.mark.parametrize("name", FORGERIES)
def test_a_tampered_log_fails_at_its_entry_and_invariant(log, name):
    entries, seq, invariant = FORGERIES[name](parsed(log))
    with pytest.raises(Violation) as caught:
        verify(entries)
    assert (caught.value.seq, caught.value.invariant) == (seq, invariant)
    assert str(caught.value).startswith(f"entry {seq} breaks {invariant}: ")


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("a_cabin_overfull_for_one_entry_only", "capacity"),
        ("an_illegal_crew", "crew-duty"),
        ("a_minor_on_a_night_flight", "minor"),
    ],
)
def test_a_broken_hard_rule_is_named(log, name, rule):
    with pytest.raises(Violation, match=f"the rule '{rule}'"):
        verify(FORGERIES[name](parsed(log))[0])


def test_an_open_log_may_end_at_a_checkpoint_but_nowhere_else(log):
    assert not verify(parsed(log)[:-1], allow_open=True).is_closed
    with pytest.raises(Violation):
        verify(parsed(log)[:4], allow_open=True)


def test_a_reveal_that_does_not_match_counts_for_nothing_once_it_is_called_void(log):
    entries = parsed(log)
    first(entries, "reveals")["body"]["reveals"][0] |= {"nonce": "another", "is_void": True}
    with pytest.raises(Violation, match="I4: nobody revealed") as caught:
        verify(rechained(entries))
    assert caught.value.seq == first(entries, "applied")["seq"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda line: line[:50],
        lambda line: b"\xff" + line,
        lambda line: b"[" * 100_000,
        lambda line: line.replace(b'"round":1', b'"round":1.0'),
        lambda line: line.replace(b'"round":1', b'"round":2,"round":1'),
        lambda line: line.replace(b'"seq":1', b'"seq":1,"note":"unhashed"'),
    ],
)
def test_a_line_without_one_meaning_is_refused(log, spoil):
    with pytest.raises(Violation, match="entry 1 breaks I5"):
        verify_log([log[0], spoil(log[1]), *log[2:]], KEYS.public)


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places(inner)


@pytest.mark.slow
def test_signed_nonsense_is_a_violation_and_never_a_crash():
    run = Steered(hub_small(), keep_open=True)
    run.update(changed(hub_small(), TM32={"status": "cancelled"}))
    run.override("KKK000", "TM34")
    run.send("close")
    log, random, verdicts = run.log, Random(0), []
    for _ in range(60):
        entries = parsed(log)
        facts = [entry for entry in entries if entry["kind"] in ("opening", "update")]
        holder, key = random.choice(list(places(random.choice(random.choice((facts, entries)))["body"])))
        same_type = {int: (-1, 0, 2**52), str: ("", "nonsense"), list: ([], holder[key] and [holder[key]])}
        holder[key] = random.choice((*same_type.get(type(holder[key]), ({},)), None))
        try:
            render(verify(rechained(entries)), Roster())
        except (Violation, BadInput) as error:  # The second is for a format or a scenario that is not installed.
            verdicts.append(str(error))
    assert len(verdicts) > 40


def test_a_log_does_not_depend_on_the_order_in_which_claims_lie_in_memory(monkeypatch):
    """Or a later release, or a stranger's verifier, could refuse a true log by weighing things in another order."""
    storm = GENERATORS["storm-dfw"](1)
    run = Steered(storm, keep_open=True)
    assert run.update(changed(storm, TM1440={"status": "cancelled"})) is None
    apply = Holdings.apply

    def apply_and_shuffle(holdings, allocation):
        undo = apply(holdings, allocation)
        holdings.held = dict(reversed(holdings.held.items()))
        return undo

    monkeypatch.setattr(Holdings, "apply", apply_and_shuffle)
    assert run.verified().procedure.holdings.held == run.state.holdings.held
