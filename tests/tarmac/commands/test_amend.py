"""Open runs, through the command line."""

import json

from msgspec.structs import replace

from benchmarks.writer import write_case
from scenarios.airline.domain.case import Booking
from scenarios.airline.rulebooks.rulebook import built_in
from society.runtime.store import Store
from tests.scenarios.airline.cases import at, booking, case, changed, flight
from tests.support import HUB_SMALL, hub_small, rows

CANCELLED = {"status": "cancelled"}


def later(snapshot, minutes):
    return replace(snapshot, terms=replace(snapshot.terms, now=snapshot.terms.now + minutes))


class Desk:
    """Someone who steers the run named `day`."""

    def __init__(self, tarmac, folder):
        self.tarmac, self.folder, self.out = tarmac, folder, folder / "out"

    def saved(self, snapshot, name):
        write_case(snapshot, self.folder / name)
        return self.folder / name

    def open(self, case, engine):
        flags = "--keep-open", "--require-approval", "--run-id", "day"
        return self.tarmac("run", case, "--out", self.out, "--engine", engine, *flags)

    def __call__(self, command, *arguments, **expected):
        return self.tarmac(command, "day", *arguments, "--by", "desk", **expected)

    def changes(self, amendment):
        """Of journeys, and not those of rooms alone."""
        columns = ("booking", "old_flights", "new_flights", "reason")
        found = rows(self.out / "changes.csv")
        assert all(int(row["amendment"]) <= amendment for row in found)
        moved = (
            row for row in found if row["old_flights"] != row["new_flights"] or row["old_rooms"] == row["new_rooms"]
        )
        return [tuple(row[column] for column in columns) for row in moved if int(row["amendment"]) == amendment]

    @property
    def log(self):
        return (self.out / "log.jsonl").read_text()


def test_a_scripted_day_on_the_private_server(tarmac, tmp_path):
    desk, snapshot = Desk(tarmac, tmp_path), hub_small()
    assert "private" in desk.open(HUB_SMALL, "temporal").stderr
    assert desk.changes(0) == []

    # 14:30. A second cancellation. HHH888 has been ticketed as planned, which is no change.
    ticketed = {"HHH888": {"flights": ("TM34",)}, "TM34": {"free": (0, 0, 0, 1)}}
    snapshot = changed(later(snapshot, 30), TM22=CANCELLED, **ticketed)
    desk("update", desk.saved(snapshot, "1430"))
    assert desk.changes(1) == [
        ("LLL111", "TM22", "TM24", "TM22 was cancelled"),
        ("NNN333", "TM22", "TM24", "TM22 was cancelled"),
    ]
    assert {row["booking"]: row["status"] for row in rows(desk.out / "plan.csv")}["HHH888"] == "ticketed"

    # 15:45. HHH888's new flight is cancelled too, and a morning flight is put on. A medical courier turns up. To move
    # the one child would make room for it, but would keep that child overnight, so a party of two moves.
    evening = next(each for each in snapshot.flights if each.id == "TM34")
    morning = replace(
        evening, id="TM36", departs=evening.departs + 600, arrives=evening.arrives + 600, free=(0, 0, 0, 8)
    )
    courier = replace(snapshot.bookings[0], id="QQQ555")
    snapshot = changed(later(snapshot, 75), morning, courier, TM34=CANCELLED)
    assert "CCC333 loses its planned seats on TM32 to QQQ555" in desk("update", desk.saved(snapshot, "1545")).stdout
    assert len(desk.changes(1)) == 2  # Nothing of an amendment is listed while a ruling waits.
    desk("approve", "--reason", "Transplant")
    assert desk.changes(2) == [
        ("CCC333", "TM32", "TM36", "moved by a ruling, to save a protected party"),
        ("FFF666", "TM34", "TM32", "TM34 was cancelled"),
        ("HHH888", "TM34", "TM36", "TM34 was cancelled"),
        ("QQQ555", "", "TM32", "newly displaced"),
    ]
    # Due at 16:40 as first booked, and now landing at 10:10 the next day.
    assert {row["booking"]: row["delay_minutes"] for row in rows(desk.out / "plan.csv")}["HHH888"] == "1050"

    # 16:00. To fly tonight, a minor would displace a family of four, and the desk says no.
    snapshot = changed(later(snapshot, 15), Booking("RRR666", ("TM34",), ("Y",), is_minor=True))
    assert "EEE555 loses its planned seats on TM901 to RRR666" in desk("update", desk.saved(snapshot, "1600")).stdout
    desk("reject", "--reason", "A parent is collecting RRR666")
    assert desk.changes(3) == [("RRR666", "", "TM36", "newly displaced")]

    # KKK000 is in the air to Minneapolis by now.
    assert "hard rule `route`" in desk("override", "KKK000", "TM32", "--reason", "Asked", status=2).stderr
    desk("override", "GGG777", "TM901", "--reason", "GGG777 has a funeral")
    # The seat that is left does not go to RRR666, whom the rejection keeps off this flight.
    assert desk.changes(4) == [
        ("EEE555", "TM901", "", "an override took its seats"),
        ("GGG777", "", "TM901", "override by desk: GGG777 has a funeral"),
    ]

    desk("close")
    assert "closed" in tarmac("verify", desk.out / "log.jsonl", "--history").stdout
    assert not [each.id for each in snapshot.bookings if each.id in desk.log]
    entries = [json.loads(line) for line in desk.log.splitlines()]
    verdicts = [(entry["body"]["is_approved"], entry["body"]["by"]) for entry in entries if entry["kind"] == "verdict"]
    assert verdicts == [(True, "desk"), (False, "desk")]
    assert "closed" in desk("update", tmp_path / "1600", status=2).stderr


def test_a_snapshot_is_applied_once_unless_it_is_forced_to_undo_another(tarmac, tmp_path):
    desk, start = Desk(tarmac, tmp_path), case(flight("F1", "14:00", 1), booking("ANY"))
    right = changed(start, now="12:30")
    desk.open(desk.saved(start, "start"), "inline")
    desk("update", desk.saved(right, "right"))
    log = desk.log
    assert "not applied again" in desk("update", desk.saved(right, "copy")).stdout
    assert "earlier" in desk("update", tmp_path / "start", status=2).stderr
    assert desk.log == log
    desk("update", desk.saved(changed(right, F1=CANCELLED), "slip"))
    assert "has had this snapshot" in desk("update", tmp_path / "right", status=2).stderr
    desk("update", tmp_path / "right", "--force")
    assert desk.changes(3) == [("ANY", "", "F1", "seats came free")]


def test_an_override_is_applied_once_unless_it_undoes_another(tarmac, tmp_path):
    desk, start = Desk(tarmac, tmp_path), case(flight("F1", "14:00", 1), flight("F2", "18:00", 1), booking("ANY"))
    desk.open(desk.saved(start, "start"), "inline")
    for onto in ("F2", "F2", "F1", "F2"):
        desk("override", "ANY", onto, "--reason", "Asked")
    assert desk.changes(3) == [("ANY", "F1", "F2", "override by desk: Asked")]


def test_a_verdict_after_a_crash_falls_only_on_a_ruling_that_was_seen(tarmac, tmp_path):
    desk = Desk(tarmac, tmp_path)
    parties = booking("HEART", is_medical=True), booking("CHAIR", is_assisted=True)
    desk.open(desk.saved(case(flight("F1", "14:00", 1), *parties, rulebook=built_in("eu261")), "case"), "inline")
    store = Store(f"sqlite:///{next(tarmac.home.glob('*.db'))}")
    (ruling,) = store.run("day").stop.drafts

    def cut_off():
        store.set_options("day", {}, is_restart=True)  # As a command leaves the run if it is killed early.

    cut_off()
    assert ruling in desk("approve").stdout
    assert '"kind":"verdict"' not in desk.log
    cut_off()
    desk("approve", ruling)
    log = desk.log
    assert "already" in desk("approve", ruling).stderr
    assert "No ruling" in desk("reject", ruling, status=2).stderr
    assert (desk.log, log.count('"kind":"verdict"')) == (log, 1)


def test_a_queued_request_that_is_refused_is_reported_and_keeps_the_run_open(tarmac, tmp_path):
    parties = booking("HEART1", is_medical=True), booking("CHILD1", is_minor=True)
    desk = Desk(tarmac, tmp_path)
    first = case(flight("F1", "14:00", 1), flight("F2", "23:00", 1), *parties, rulebook=built_in("eu261"))
    desk.open(desk.saved(changed(first, HEART1={"deadline": at("16:00")}), "first"), "inline")
    assert "queued" in desk("override", "child1", "F2", "--reason", "Asked by heart1").stderr
    desk("close")
    said = ""
    while waiting := json.loads(tarmac("status", "day", "--json").stdout)["rulings"]:
        said += desk("approve", next(iter(waiting))).stderr
    assert "REFUSED: the override that desk queued earlier. The override breaks the hard rule `minor`" in said
    assert "REFUSED: the close" in said
    status = json.loads(tarmac("status", "day", "--json").stdout)
    assert status["state"] == "waiting"
    assert "stays open" in status["last_refusal"]
    desk("override", "heart1", "F2", "--reason", "Asked by child1")
    assert "child1" not in desk.log.lower()


def test_an_override_can_name_a_trip_and_send_it_by_ground(tarmac, tmp_path):
    desk = Desk(tarmac, tmp_path)
    home = flight("LOST", "20:00", route="DDD-AAA", status="cancelled"), flight("HOME", "20:00", 1, "DDD-AAA")
    start = case(flight("F1", "13:00", 1), *home, booking("BOTH", flights="X LOST"), ground=["AAA-DDD"])
    desk.open(desk.saved(start, "start"), "inline")
    assert "--trip" in desk("override", "BOTH", "ground", "--reason", "Asked", status=2).stderr
    desk("override", "BOTH", "ground", "--trip", "2", "--reason", "Asked")
    assert desk.changes(1) == [("BOTH", "HOME", "ground", "override by desk: Asked")]
    assert [row["trip"] for row in rows(desk.out / "changes.csv")] == ["2"]
    assert [(row["flights"], row["ground"]) for row in rows(desk.out / "plan.csv")] == [("F1", ""), ("", "DDD-AAA")]


def test_an_update_names_a_late_party_and_says_why_it_moves(tarmac, tmp_path):
    desk, start = (
        Desk(tarmac, tmp_path),
        case(flight("SLOW", "14:00"), flight("F1", "15:00"), booking("ANY", 1, "SLOW")),
    )
    desk.open(desk.saved(start, "start"), "inline")
    delayed = changed(start, now="12:10", SLOW={"delay": 240})
    desk("update", desk.saved(delayed, "delayed"))
    assert desk.changes(1) == [("ANY", "", "SLOW", "newly displaced")]
    desk("update", desk.saved(changed(delayed, now="12:20", F1={"free": (0, 0, 0, 1)}), "freed"))
    assert desk.changes(2) == [("ANY", "SLOW", "F1", "a journey came free that beats its delayed flights")]
