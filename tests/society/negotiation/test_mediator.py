"""Deadlocks and rulings, as transcripts."""

import pytest

from society import Allocation, Claim, Contest, DeadlockDetector, Mediator, Society
from society.errors import RunFailed
from society.negotiation.deadlock import Deadlock
from society.negotiation.entries import Paper
from society.negotiation.mediator import Sweep
from tests.society.transcript import Scripted, check


def test_a_stake_never_outranks_the_rulebook():
    check(
        {"room": 1},
        [Scripted("red", "claim a room"), Scripted("blue", "claim b room @10")],
        """
        round 1: grant a room; b contests a
        round 2: b contests a; stalemate b
        ruling: against blue: priority_unserved; blue lost 10 (ruling)
        credibility: red 100, blue 90
        """,
        priorities={"a": 2, "b": 1},
    )


def test_the_least_stake_wins_with_the_rulebook_behind_it():
    check(
        {"room": 1},
        [Scripted("red", "claim a room @10"), Scripted("blue", "claim b room @1")],
        """
        round 1: grant a room; b contests a
        round 2: b contests a; stalemate b
        ruling: revoke a; grant b room; against red: priority_unserved; blue won 1 (ruling)
        credibility: red 100, blue 101
        """,
        priorities={"a": 1, "b": 2},
    )


def test_equal_stakes_between_equals_go_to_the_tie_break():
    check(
        {"room": 1},
        [Scripted("red", "claim a room @5"), Scripted("blue", "claim b room @5")],
        """
        round 1: grant a room; b contests a
        round 2: b contests a; stalemate b
        ruling: revoke a; grant b room; against red: tie-break; blue won 5 (ruling)
        credibility: red 100, blue 102
        """,
        priorities={"a": 1, "b": 1},
    )


def test_a_wait_for_cycle_is_ruled_on_in_the_round_that_closes_it():
    check(
        {"room": 1, "hall": 1},
        [Scripted("red", "claim a room", "claim a hall @4"), Scripted("blue", "claim b hall", "claim b room @4")],
        """
        round 1: grant a room; grant b hall
        round 2: a contests b; b contests a; cycle a b
        ruling: grant a hall; grant b room; against red: priority_unserved; against blue: priority_unserved; \
red won 4 (ruling); blue won 4 (ruling)
        credibility: red 101, blue 101
        """,
        priorities={"a": 1, "b": 1},
    )


def test_each_connected_set_of_deadlocks_gets_one_ruling():
    check(
        {"room": 1, "hall": 1},
        [
            Scripted("red", "claim a room, claim x hall"),
            Scripted("blue", "claim b room @1, claim c room @1, claim y hall @1"),
        ],
        """
        round 1: grant a room; grant x hall; b contests a; c contests a; y contests x
        round 2: b contests a; c contests a; y contests x; stalemate b c; stalemate y
        ruling: revoke a; grant c room; against red: priority_unserved; against blue: capacity; \
blue lost 1 (ruling); blue won 1 (ruling)
        ruling: against blue: priority_unserved; blue lost 1 (ruling)
        credibility: red 100, blue 99
        """,
        priorities={"a": 1, "b": 2, "c": 3, "x": 2, "y": 1},
    )


def test_the_sweep_ends_what_the_round_cap_leaves_open():
    check(
        {"room": 1},
        [Scripted("red", "claim a room"), Scripted("blue", "claim b room @4")],
        """
        round 1: grant a room; b contests a
        sweep: blue lost 4 (sweep)
        credibility: red 100, blue 96
        """,
        priorities={"a": 2, "b": 1},
        round_cap=1,
    )


def test_a_paper_cannot_put_more_than_the_cap_at_stake():
    class Inflating(Scripted):
        def argue(self, view, contests):
            return Paper(self.name, Allocation(("a",), (Claim(self.name, "use", "b", {"room": 1}, 100),)), "")

    class OnlyPapers(Mediator):
        def propose(self, contests, holdings):
            return ()

    check(
        {"room": 1},
        [Scripted("red", "claim a room", "", "claim c room @1"), Inflating("blue", "claim b room @1")],
        """
        round 1: grant a room; b contests a
        round 2: b contests a; stalemate b
        ruling: revoke a; grant b room; against red: priority_unserved; blue won 1 (ruling)
        round 3: red lost 1 (stake); blue won 10 (stake)
        credibility: red 99, blue 104
        """,
        priorities={"a": 1, "b": 2, "c": 2},
        mediator=OnlyPapers(),
    )


def test_a_sweep_that_makes_things_worse_is_never_signed():
    class Vandal(Mediator):
        def improve(self, holdings):
            return Sweep(Allocation(revoke=("a",)))

    with pytest.raises(RunFailed, match="worse"):
        Society({"room": 1}, [Scripted("red", "claim a room")], mediator=Vandal()).run()


def waiting(subject, blocker):
    return Contest(Claim("desk", "use", subject, {blocker: 1}, 1), (f"held by {blocker}",), (blocker,))


def test_a_chain_of_waits_is_no_cycle_until_it_closes():
    chain = [waiting("a", "b"), waiting("b", "c"), waiting("tail", "a")]
    assert DeadlockDetector().observe(chain) == ()
    assert DeadlockDetector().observe([*chain, waiting("c", "a")]) == (Deadlock("cycle", ("a", "b", "c")),)


def test_a_stalemate_takes_two_rounds_in_a_row():
    detector, contests = DeadlockDetector(), [waiting("a", "b")]
    assert [len(detector.observe(each)) for each in (contests, [], contests, contests)] == [0, 0, 0, 1]
