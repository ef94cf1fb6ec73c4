"""Claims, stakes and yields, as transcripts."""

from tests.society.transcript import Scripted, check

EQUALS = {"a": 1, "b": 1}


def test_a_claim_is_all_or_nothing():
    check(
        {"room": 1, "beamer": 2},
        [Scripted("red", "claim a room beamer"), Scripted("blue", "claim b room beamer, claim c beamer")],
        """
        round 1: grant a beamer room; grant c beamer; refuse b (capacity)
        credibility: red 100, blue 100
        """,
    )


def test_impossible_claims_and_stakes_are_refused():
    moves = "claim a room*2, claim b hall, claim c room*0, claim d room*-1, claim e, claim f room @11, claim g room @-1"
    check(
        {"room": 1},
        [Scripted("red", moves)],
        """
        round 1: refuse a (capacity); refuse b (capacity); refuse c (capacity); refuse d (capacity); \
refuse e (capacity); refuse f (stake); refuse g (stake)
        credibility: red 100
        """,
    )


def test_only_its_own_desk_gives_up_or_replaces_a_claim():
    check(
        {"room": 1, "hall": 1},
        [
            Scripted("red", "claim a room", "claim c hall", "release a"),
            Scripted("blue", "", "release a, claim a hall", "claim b room"),
        ],
        """
        round 1: grant a room
        round 2: grant c hall; refuse a (not-yours); refuse a (held)
        round 3: revoke a; grant b room
        credibility: red 100, blue 100
        """,
    )


def test_between_equals_the_higher_stake_takes_the_resource():
    check(
        {"room": 1},
        [Scripted("red", "claim a room @3"), Scripted("blue", "claim b room @8")],
        """
        round 1: grant b room; blue won 8 (stake); red lost 3 (stake)
        credibility: red 97, blue 102
        """,
        priorities=EQUALS,
    )


def test_between_equals_the_higher_stake_also_keeps_it():
    check(
        {"room": 1},
        [Scripted("red", "claim a room @8"), Scripted("blue", "claim b room @3")],
        """
        round 1: grant a room; blue lost 3 (stake); red won 8 (stake)
        credibility: red 102, blue 97
        """,
        priorities=EQUALS,
    )


def test_a_holder_that_yields_loses_nothing_but_the_resource():
    check(
        {"room": 1, "hall": 1},
        [Scripted("red", "claim a room", "yield b, claim a hall"), Scripted("blue", "claim b room @4")],
        """
        round 1: grant a room; b contests a
        round 2: grant b room; grant a hall; blue won 4 (yielded)
        credibility: red 100, blue 101
        """,
        priorities={"a": 1, "b": 2},
    )


def test_a_challenger_that_yields_loses_its_stake():
    check(
        {"room": 1},
        [Scripted("red", "claim a room"), Scripted("blue", "claim b room @4", "yield b")],
        """
        round 1: grant a room; b contests a
        round 2: blue lost 4 (yielded)
        credibility: red 100, blue 96
        """,
        priorities={"a": 1, "b": 2},
    )


def test_a_desk_earns_nothing_by_contesting_itself():
    check(
        {"room": 1},
        [Scripted("red", "claim a room, claim b room @10", "release a")],
        """
        round 1: grant a room; b contests a
        round 2: revoke a; grant b room; red void 10 (yielded)
        credibility: red 100
        """,
        priorities=EQUALS,
    )
