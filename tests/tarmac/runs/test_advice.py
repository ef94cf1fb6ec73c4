"""What a person is shown before deciding is what then happens."""

import json
from dataclasses import asdict
from random import Random

import pytest

from scenarios.airline.rulebooks.rulebook import built_in
from society import BadInput
from tarmac.airline import options, verdicts
from tests.scenarios.airline.cases import booking, case, changed, flight, random_case_with_hotels
from tests.shift import Shift, with_segments
from tests.support import HUB_SMALL, rows


def journeys(result):
    seated = (row for row in result.rows("plan.csv") if row["arrival"])
    return {(row["booking"], int(row["trip"])): (row["flights"] or "ground", row["cabins"]) for row in seated}


def seats(offer):
    return offer and (offer.flights, offer.cabins)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_an_override_does_just_what_its_option_says(seed, tmp_path):
    random, shift = Random(seed), Shift(tmp_path, random_case_with_hotels(seed) if seed else HUB_SMALL)
    for _ in range(4):
        before, (reference, trip) = journeys(shift.result), random.choice(sorted(shift.plan))
        found = shift.service.options("day", reference, trip=trip)
        assert seats(found.current) == before.get((reference, trip))
        assert [each.rank for each in found.options] == list(range(1, len(found.options) + 1))
        if found.options:
            choice = max(random.sample(found.options, len(found.options)), key=lambda each: bool(each.moves))
            after = journeys(shift("override", reference, choice.flights, trip=trip, reason="Asked"))
            assert after[reference, trip] == seats(choice)
            moved = {key for key in {*before, *after} if before.get(key) != after.get(key)} - {(reference, trip)}
            said = {(each.booking, each.trip): (seats(each.before), seats(each.after)) for each in choice.moves}
            assert said == {key: (before.get(key), after.get(key)) for key in moved}


FULL = case(
    *(flight("F1", "14:00", 1), flight("F2", "16:00", 1), flight("F3", "18:00", 2), flight("NONE", "13:30")),
    *(booking("GOLD", tier=3), booking("BLUE", tier=1), booking("LAST")),
)


def test_options_come_best_first_and_change_nothing(tmp_path, tarmac):
    shift = Shift(tmp_path, FULL)
    assert tarmac("options", "day", "last").stdout.splitlines()[2:] == [
        " 1. F1 in Y, AAA 4 Oct 14:00 to DDD 4 Oct 15:00, 1 h late",
        "      Moves GOLD (1 general) from F1 to F3 in Y, AAA 4 Oct 18:00 to DDD 4 Oct 19:00, 5 h late",
        " 2. F2 in Y, AAA 4 Oct 16:00 to DDD 4 Oct 17:00, 3 h late",
        "      Moves BLUE (1 general) from F2 to F3 in Y, AAA 4 Oct 18:00 to DDD 4 Oct 19:00, 5 h late",
        " 3. F3 in Y, AAA 4 Oct 18:00 to DDD 4 Oct 19:00, 5 h late (what it has)",
        "",
        "To take one: tarmac override day LAST FLIGHT... --trip 1 --reason TEXT",
    ]
    assert json.loads(tarmac("options", "day", "LAST", "--json").stdout) == asdict(shift.service.options("day", "LAST"))
    assert shift.service.resume("day").files["log.jsonl"] == shift.result.files["log.jsonl"]
    shift("close")
    assert "closed" in tarmac("options", "day", "LAST", status=2).stderr


@pytest.mark.parametrize("is_ticketed", [False, True])
@pytest.mark.parametrize("most_parties", [0, 2000])
def test_a_party_that_is_on_its_booking_has_options_too(is_ticketed, most_parties, tmp_path, monkeypatch):
    monkeypatch.setattr(options, "REHEARSED_UP_TO", most_parties)
    flights = flight("F1", "16:00", 1), flight("F2", "17:00", int(is_ticketed))
    start = case(*flights, booking("GOLD", tier=3), booking("FINE", flights="X" if is_ticketed else "F2"))
    shift = Shift(tmp_path, start)
    if is_ticketed:
        shift.update(with_segments(start, [row for row in shift.rows("segments.csv") if row["booking"] == "FINE"]))
    found = shift.service.options("day", "fine")
    assert (found.booking, seats(found.current)) == ("FINE", ("F2", "Y"))
    offered = {each.flights: (each.is_current, [other.booking for other in each.moves]) for each in found.options}
    assert offered == {"F1": (False, ["GOLD"]), "F2": (True, [])}
    assert journeys(shift("override", "FINE", "F1", reason="Asked")) == {
        ("FINE", 1): ("F1", "Y"),
        ("GOLD", 1): ("F2", "Y"),
    }


def test_explain_tells_what_people_recorded(tmp_path):
    flights = flight("F1", "14:00", 2), flight("F2", "18:00", 2)
    shift = Shift(tmp_path, case(*flights, booking("PAIR", 2), booking("FINE", flights="F2")))
    assert [each.status for each in shift.service.explain("day", "FINE")] == ["not displaced"]
    for said in ({"decline": True}, {"accept": True}, {"split": (1, 1)}):
        shift("booking", "PAIR", **said)
    shift("booking", "PAIR/2", refund=True, reason="Gave up")
    told = {name: shift.service.explain("day", name)[0] for name in ("PAIR", "PAIR/2")}
    assert {name: (each.status, [past.text for past in each.history]) for name, each in told.items()} == {
        "PAIR": (
            "split",
            [
                "A flight is cancelled. It has F1 in Y.",
                "Declined F1 (recorded by desk). It has F2 in Y in place of F1 in Y.",
                "Accepted F2 (recorded by desk).",
                "Was split into 1 and 1 (recorded by desk).",
            ],
        ),
        "PAIR/2": ("refunded", ["Split from PAIR. It has F2 in Y.", "Was refunded (recorded by desk: Gave up)."]),
    }


def test_a_large_run_names_those_who_would_lose_their_seats(tmp_path, monkeypatch):
    monkeypatch.setattr(options, "REHEARSED_UP_TO", 0)
    found = Shift(tmp_path, FULL).service.options("day", "LAST", most=1)
    assert (found.is_rehearsed, found.unlisted) == (False, 1)
    assert [(each.flights, [(other.booking, other.after) for other in each.moves]) for each in found.options] == [
        ("F1", [("GOLD", None)]),
        ("F3", []),
    ]


RIVALS = case(
    *(flight("F1", "14:00", 1), flight("F2", "18:00", 1)),
    *(booking("HEART", is_medical=True, deadline="16:00"), booking("CHAIR", is_assisted=True, deadline="16:00")),
    rulebook=built_in("eu261"),
)


@pytest.mark.parametrize("approve", [True, False])
def test_a_verdict_does_what_was_shown(approve, tmp_path):
    shift = Shift(tmp_path, RIVALS, require_approval=True)
    (ruling,) = shift.result.waiting
    assert shift.service.status("day").waiting == [ruling]
    assert [(side.booking, side.role) for side in ruling.sides] == [("HEART", "favoured"), ("CHAIR", "passed over")]
    assert "HEART is kept off F1" in ruling.if_rejected
    assert [side.if_approved.misses_deadline for side in ruling.sides] == [False, True]
    shown = {(side.booking, 1): seats(side.if_approved if approve else side.if_rejected) for side in ruling.sides}
    assert journeys(shift("decide", approve=approve)) == shown
    assert shown["HEART", 1] == ("F1" if approve else "F2", "Y")


def test_a_large_run_shows_what_the_verdict_itself_leaves(tmp_path, monkeypatch):
    monkeypatch.setattr(verdicts, "REHEARSED_UP_TO", 0)
    (ruling,) = Shift(tmp_path, RIVALS, require_approval=True).result.waiting
    heart = ruling.sides[0]
    assert (ruling.is_rehearsed, seats(heart.if_approved)) == (False, ("F1", "Y"))
    assert seats(heart.if_rejected) != ("F1", "Y")


def test_while_a_ruling_waits_every_output_says_so(tmp_path, tarmac):
    start, out = case(flight("F1", "14:00", 1), flight("F2", "18:00", 1), booking("ANY")), tmp_path / "out"
    shift = Shift(tmp_path, start, require_approval=True, out=out)
    news = shift.saved(changed(start, booking("HEART", is_medical=True, deadline="16:00"), now="12:05"))
    said = tarmac("update", "day", news).stdout
    for shown in (said, tarmac("status", "day").stdout):
        assert "ANY (1 general), passed over\n      if approved: F2 in Y" in shown
        assert "if rejected: F1 in Y" in shown
    summary = json.loads((out / "summary.json").read_text())
    assert summary["status"] == "waiting for approval"
    for command in ("status", "resume"):
        printed = json.loads(tarmac(command, "day", "--json").stdout)
        assert [each["id"] for each in printed["waiting"]] == list(printed["rulings"]) == summary["waiting"]
        assert printed["waiting"][0]["sides"][0]["if_approved"]["flights"] == "F1"
    assert "HEART" not in json.dumps(summary)  # Others may read that file.
    assert [row["status"] for row in rows(out / "plan.csv")] == ["waiting for approval"] * 2
    assert [row["exception"] for row in rows(out / "exceptions.csv")][:2] == ["approval"] * 2
    assert {row["amendment"] for row in rows(out / "notices.csv") + rows(out / "segments.csv")} == {"0"}
    assert "<title>Provisional plan, waiting for approval" in (out / "report.html").read_text()
    tarmac("verify", out, "--allow-open")

    shift("decide", approve=True)
    assert not any(b"for approval" in (out / name).read_bytes() for name in ("plan.csv", "summary.json"))


def test_explain_tells_the_history_of_a_booking_that_has_been_dropped(tmp_path, tarmac):
    start, out = (
        case(flight("F1", "14:00", 2), flight("F2", "18:00", 2), booking("ANY"), booking("STAYS")),
        tmp_path / "o",
    )
    shift = Shift(tmp_path, start, out=out)
    shift.update(start := changed(start, now="12:05", F1={"status": "cancelled"}))
    shift("update", last := shift.saved(changed(start, now="12:10", without=["ANY"])), force=True)
    (told,) = shift.service.explain("day", "any")
    assert told.status == "dropped"
    assert [(each.amendment, each.by, each.text) for each in told.history] == [
        (0, "", "A flight is cancelled. It has F1 in Y."),
        (1, "desk", "F1 was cancelled. It has F2 in Y in place of F1 in Y."),
        (2, "desk", "No longer among the bookings."),
    ]
    said = tarmac("explain", out, "ANY", "--case", last).stdout
    assert said.startswith("ANY: dropped")
    assert all(each.text in said for each in told.history)
    with pytest.raises(BadInput):
        shift.service.explain("day", "NOBODY")


@pytest.mark.parametrize(
    ("seats", "split", "words"), [((2, 1), "2,1", "2 and 1 would seat all"), ((1, 0), "1,2", "1 and 2 would seat 1")]
)
def test_an_exception_says_how_to_split_a_party_that_would_then_fly(seats, split, words, tmp_path):
    shift = Shift(tmp_path, case(flight("F1", "14:00", seats[0]), flight("F2", "18:00", seats[1]), booking("THREE", 3)))
    (row,) = (row for row in shift.rows("exceptions.csv") if row["exception"] == "unseated")
    assert row["split"] == split
    assert words in row["reason"]
    assert f"--split {split}" in row["reason"]
    assert shift("booking", "THREE", split=[int(size) for size in split.split(",")]).summary["seated"] == sum(seats)


def test_the_split_that_is_advised_gets_the_most_out_soonest(tmp_path):
    shift = Shift(tmp_path, case(flight("F1", "18:00", 3), flight("F2", "31:00", 4), booking("FIVE", 5)))
    assert [row["split"] for row in shift.rows("exceptions.csv") if row["exception"] == "unseated"] == ["3,2"]
