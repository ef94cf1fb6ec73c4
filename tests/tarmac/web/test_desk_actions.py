"""Acting through the API: once, under the agent's name, and only on the plan that the agent saw."""

import json
import shutil
from contextlib import ExitStack
from itertools import takewhile

import pytest
from nacl.signing import VerifyKey

from scenarios.airline.rulebooks.rulebook import built_in
from society.scenario.verifier import verify_log
from tarmac import RunService
from tests.desk import serving
from tests.scenarios.airline.cases import booking, case, flight
from tests.shift import Shift
from tests.support import HUB_SMALL, ROOT, rows

# GOLD has F1, BLUE has F2, and LAST and MORE have F3, which has room.
FULL = case(
    *(flight("F1", "14:00", 1), flight("F2", "16:00", 1), flight("F3", "18:00", 3), flight("F4", "20:00", 2)),
    *(booking("GOLD", tier=3), booking("BLUE", tier=1), booking("LAST"), booking("MORE")),
    *(flight("G1", "15:00", 0, "BBB-DDD"), booking("FINE", 1, "G1")),
)
RIVALS = case(
    *(
        flight("F1", "14:00", 1),
        flight("F2", "18:00", 1),
        flight("G1", "15:00", 0, "BBB-DDD"),
        booking("FINE", 1, "G1"),
    ),
    *(booking("HEART", is_medical=True, deadline="16:00"), booking("CHAIR", is_assisted=True, deadline="16:00")),
    rulebook=built_in("eu261"),
)
UNSEATED = case(flight("F1", "14:00", 0), booking("ONE"), booking("TWO"))


@pytest.fixture
def open_desk(tmp_path):
    with ExitStack() as stack:

        def opened(start, **settings):
            shift = Shift(tmp_path, start, out=tmp_path / "out", **settings)
            return stack.enter_context(serving(tmp_path / "home", "day")), shift

        yield opened


def version(desk):
    return desk.get("rulings")["version"]


def acts_in(log):
    entries = map(json.loads, log.splitlines())
    return [(each["kind"], each["body"]["by"]) for each in entries if each["body"].get("by")]


@pytest.mark.slow
def test_a_shift_through_the_api_gives_the_log_that_commands_give(open_desk, tmp_path):
    desk, shift = open_desk(ROOT / "examples" / "desk-day")
    shift.service.backup(tmp_path / "start.zip")
    (twin := RunService(tmp_path / "twin", engine="inline")).restore(tmp_path / "start.zip")
    (tmp_path / "rows").mkdir()
    (tmp_path / "rows" / "flights.csv").write_text("flight,free_Y\nTM702,2\n")
    for name, body in [
        ("flight", {"flight": "TM104", "cancel": True, "now": "12:15", "reason": "No crew"}),
        ("booking", {"booking": "NEWARK", "accept": True, "journey": "TM106"}),
        ("booking", {"booking": "OVER01", "split": [1, 1]}),
        ("booking", {"booking": "OVER04", "refund": True}),
    ]:
        before = version(desk)
        preview = desk.post(f"actions/{name}", dry_run=True, **body)
        assert (preview["status"], preview["version"]) == ("dry run", before)
        assert desk.post(f"actions/{name}", version=before, **body)["changes"] == preview["changes"]
        getattr(twin, name)("day", by="Ana", out=tmp_path / "twin-out", **body)
    assert desk.post("actions/update", rows={"flights": [{"flight": "TM702", "free_Y": 2}]})["changes"]["moved"]
    twin.update("day", tmp_path / "rows", partial=True, by="Ana")
    best = desk.get("parties/ROUND1/options")["options"][-1]["flights"]
    desk.post("actions/override", booking="ROUND1", flights=best, reason="ROUND1 asked", by="Bo")
    twin.override("day", "ROUND1", best, reason="ROUND1 asked", by="Bo")
    assert desk.get("parties/OVER01")["parts"] == ["OVER01/1", "OVER01/2"]
    assert [desk.get(f"parties/{each}")["trips"][0]["status"] for each in ("OVER01/2", "OVER04")] == [
        "planned",
        "refunded",
    ]
    assert desk.post("actions/close")["status"] == "closed"
    log = (tmp_path / "out" / "log.jsonl").read_bytes()
    assert log == twin.close("day", by="Ana").files["log.jsonl"]
    assert verify_log(log.splitlines(), shift.service.home.keys.public).is_closed
    assert acts_in(log) == [*[("update", "Ana")] * 5, ("override", "Bo"), ("closing", "Ana")]
    assert "closed" in desk.post("actions/booking", 409, booking="NEWARK", refund=True)["error"]
    assert desk.get("parties/NEWARK")["trips"][0]["flights"] == "TM106"


ACCEPT = "booking", {"booking": "GOLD", "accept": True}
CANCEL = "flight", {"flight": "F3", "cancel": True}


def order(reference, flights):
    return "override", {"booking": reference, "flights": flights, "reason": "Asked"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("meanwhile", "action", "told"),
    [
        (("flight", {"flight": "F1", "cancel": True}), ACCEPT, "GOLD"),
        (("flight", {"flight": "F1", "delay": 20}), ACCEPT, "F1"),
        (("booking", {"booking": "GOLD", "needs": "WCHR"}), ACCEPT, "GOLD"),
        (order("LAST", "F1"), ACCEPT, "GOLD"),
        (("flight", {"flight": "G1", "delay": 20}), ("booking", {"booking": "FINE", "refund": True}), "G1"),
        (("flight", {"flight": "F4", "cancel": True}), ACCEPT, None),
        (("flight", {"flight": "F1", "free": {"Y": 2}}), ACCEPT, None),
        (("booking", {"booking": "LAST", "accept": True}), ACCEPT, None),
        (order("GOLD", "F3"), CANCEL, "GOLD"),
        (("flight", {"flight": "F3", "delay": 20}), CANCEL, "F3"),
        (("booking", {"booking": "LAST", "accept": True}), CANCEL, None),
        (order("LAST", "F4"), order("MORE", "F4"), None),
        (("booking", {"booking": "GOLD", "refund": True}), order("FINE", "G1"), None),
        (("booking", {"booking": "GOLD", "refund": True}), order("MORE", "F1"), "BLUE"),
        (
            ("flight", {"flight": "F4", "free": {"Y": 5}}),
            ("update", {"rows": {"flights": [{"flight": "F4", "free_Y": 1}]}}),
            "F4",
        ),
        (ACCEPT, ("update", {"rows": {"flights": [{"flight": "F4", "free_Y": 1}]}}), None),
        (ACCEPT, ("close", {}), "desk changed the plan."),
    ],
)
def test_only_a_change_to_what_an_action_touches_refuses_it(open_desk, meanwhile, action, told):
    (desk, shift), (name, body) = open_desk(FULL), action
    seen = version(desk)
    shift(meanwhile[0], **meanwhile[1])  # By another process.
    answer = desk.post(f"actions/{name}", 409 if told else 200, version=seen, key="k", **body)
    if told:
        assert told in answer["error"]
        assert [(each["amendment"], each["by"]) for each in answer["amendments"]] == [(1, "desk")]
        assert desk.get("summary")["amendments"] == 1
        desk.post(f"actions/{name}", version=answer["version"], key="k", **body)


def test_a_refusal_says_where_the_party_has_gone(open_desk):
    desk, shift = open_desk(FULL)
    seen = version(desk)
    shift("flight", "F1", cancel=True, reason="Ice")
    answer = desk.post("actions/booking", 409, version=seen, **ACCEPT[1])
    assert answer["amendments"] == [{"amendment": 1, "by": "desk", "reason": "Ice", "news": ["F1 is cancelled"]}]
    assert [(each["booking"], each["old_flights"], each["new_flights"]) for each in answer["changes"]] == [
        ("GOLD", "F1", "F3")
    ]


def test_a_key_outlasts_later_changes_and_the_server(tmp_path):
    Shift(tmp_path, FULL)
    with serving(tmp_path / "home", "day") as desk:
        first = desk.post("actions/flight", key="one", flight="F1", cancel=True)
        desk.post("actions/flight", key="two", flight="F1", reinstate=True)
    with serving(tmp_path / "home", "day") as desk:
        assert desk.post("actions/flight", key="one", flight="F1", cancel=True) == first
        assert "another request" in desk.post("actions/flight", 422, key="one", flight="F2", cancel=True)["error"]
        assert (desk.get("summary")["amendments"], desk.get("flights", status="cancelled")["total"]) == (2, 1)


@pytest.mark.slow
@pytest.mark.parametrize(("verdict", "other", "flights"), [("approve", "reject", "F1"), ("reject", "approve", "F2")])
def test_a_ruling_waits_and_a_change_queues_behind_it(open_desk, tmp_path, verdict, other, flights):
    desk, _ = open_desk(RIVALS, require_approval=True)
    (ruling,), seen = desk.get("rulings")["waiting"], version(desk)
    provisional = desk.get("parties/HEART")["trips"][0]["flights"]
    assert [side["booking"] for side in ruling["sides"]] == ["HEART", "CHAIR"]
    assert [desk.get("summary")["status"], desk.get("segments")["amendment"]] == ["waiting for approval", -1]
    assert ruling["id"] in desk.post("actions/booking", 409, booking="HEART", accept=True, version=seen)["error"]
    assert desk.post("actions/booking", 202, booking="FINE", needs="WCHR", version=seen)["is_queued"]
    assert "Ana" in desk.post("actions/booking", 409, booking="FINE", refund=True, version=seen, by="Bo")["error"]
    done = desk.post(f"actions/{verdict}", ruling=ruling["id"], by="Cy")
    assert (done["status"], done["waiting"], desk.get("rulings")["waiting"]) == ("open", [], [])
    desk.post(f"actions/{verdict}", ruling=ruling["id"], by="Cy")
    desk.post(f"actions/{other}", 409, ruling=ruling["id"])
    assert desk.get("parties/HEART")["trips"][0]["flights"] == flights
    assert acts_in((tmp_path / "out" / "log.jsonl").read_text()) == [("verdict", "Cy"), ("update", "Ana")]
    assert provisional == "F2"
    desk.post("actions/booking", 200 if flights == provisional else 409, booking="HEART", accept=True, version=seen)
    desk.post("actions/flight", flight="G1", delay=5, version=seen)


def test_a_partial_update_reads_no_file_of_the_server_and_names_its_faults(open_desk):
    desk, _ = open_desk(FULL)
    for name in ("case.toml", "../flights.csv"):
        assert "files" in desk.post("actions/update", 400, files={name: ""})["error"]
    fault = desk.post("actions/update", 422, files={"flights.csv": "flight,free_Y\nF4,some\n"})["error"]
    assert fault.startswith("flights.csv line 2, column free_Y")
    new = {"booking": "NEW", "passengers": 2, "cabin": "Y", "flights": "X", "name": "<b>Zoë</b>"}
    assert desk.post("actions/update", rows={"bookings": [new]})["changes"]["added"][0]["booking"] == "NEW"
    assert desk.get("parties", q="zoe")["parties"][0]["columns"] == {"name": "<b>Zoë</b>"}


def test_a_reason_gives_the_log_no_name_or_phone_of_its_booking(open_desk):
    desk, _ = open_desk(FULL)
    own = {"booking": "GOLD", "name": "O'BRIEN/SØREN MR", "phone": "+1 555 0100", "group": "late choir"}
    desk.post("actions/update", rows={"bookings": [own]})
    desk.post("actions/booking", booking="gold", decline=True, reason="Mr Soren O'Brien's choir is late: 555-0100")
    desk.post("actions/flight", flight="F4", delay=5, reason="Held for obrien of GOLD")
    reasons = [json.loads(line)["body"].get("reason") for line in desk.get("log").splitlines() if '"by":"Ana"' in line]
    assert reasons[1] == "Mr [private] choir is late: [private]"
    assert reasons[2].startswith("Held for [private] of p")


def test_the_stream_tells_of_anyones_change_with_signatures_and_can_be_resumed(open_desk):
    desk, shift = open_desk(FULL)
    with desk.events() as events:
        assert next(events) == (
            "state",
            first := {"version": version(desk), "status": "open", "work": 0, "queued": 0, "trouble": None},
        )
        shift("flight", "F1", cancel=True)
        entries = [data for _, data in takewhile(lambda event: event[0] == "entry", events)]
    assert entries[0]["text"] == "update by desk (F1 is cancelled)" and version(desk) != first["version"]
    assert [each["seq"] for each in entries] == [
        each.seq for each in shift.service.follow("day", since=entries[0]["seq"], wait=False) if each.hash
    ]
    key = VerifyKey(bytes.fromhex(shift.service.home.keys.public))
    for each in entries:
        key.verify(f"tarmac-log-v1:{each['hash']}".encode(), bytes.fromhex(each["signature"]))
    with desk.events({"Last-Event-ID": str(entries[0]["seq"])}) as events:
        assert next(events) == ("entry", entries[1])


@pytest.mark.slow
def test_an_exception_is_one_agents_until_it_is_done_and_the_next_shift_sees_it(tmp_path):
    shift = Shift(tmp_path, UNSEATED, out=tmp_path / "out")
    shift.service.backup(tmp_path / "before.zip")
    with serving(tmp_path / "home", "day") as desk, serving(tmp_path / "home", "day") as other:
        one, two = (row["id"] for row in desk.get("exceptions", kind="unseated")["exceptions"])
        desk.post("work", id=one, action="take")
        assert "Ana has taken" in other.post("work", 409, id=one, action="take", by="Bo")["error"]
        for server in (desk, other):
            server.post("work", id=one, action="note", text="=Mrs Okafor is at gate 4", by="Bo", key="note")
        other.post("work", id=one, action="done", by="Bo", force=True)
        desk.post("work", 409, id=one, action="take")
        desk.post("work", id=two, action="take")
        desk.post("work", 404, id="unseated|AAA||1|NOBODY", action="take")
        desk.post("work", 422, id=two, action="note")
    shift.service.backup(tmp_path / "after.zip")
    RunService(tmp_path / "next").restore(tmp_path / "after.zip")
    with serving(tmp_path / "next", "day") as desk:
        page = desk.get("exceptions", kind="unseated", state="done")
        assert page["counts"]["state"] == {"done": 1, "taken": 1}
        assert [(each["by"], each["text"]) for each in page["exceptions"][0]["work"]["notes"]] == [
            ("Bo", "=Mrs Okafor is at gate 4")
        ]
        assert ",done,Bo,Bo: =Mrs Okafor" in desk.get("exceptions.csv")
        assert "Okafor" not in desk.get("log")
        desk.post("actions/flight", flight="F1", free={"Y": 2})
        desk.post("actions/flight", flight="F1", cancel=True)
        assert desk.get("exceptions", kind="unseated")["counts"]["state"] == {"open": 1, "taken": 1}
    assert not any(b"Okafor" in file.read_bytes() for file in (tmp_path / "out").glob("*.*"))
    with serving(tmp_path / "home", "day") as desk:
        seen = desk.post("actions/flight", flight="F1", delay=5)["version"]
        shift.service.restore(tmp_path / "after.zip")
        assert shift.service.restore(tmp_path / "before.zip").undone == ["day"]  # Its notes alone are ahead.
        assert desk.get("work") == {"work": 0, "items": []}
        desk.post("actions/booking", 409, booking="ONE", refund=True, version=seen)
        assert desk.post("actions/booking", booking="ONE", refund=True)["changes"]["amendment"] == 1


@pytest.mark.slow
def test_a_remark_that_was_done_opens_again_when_it_says_more(open_desk, tmp_path):
    folder = shutil.copytree(HUB_SMALL, tmp_path / "case")
    (folder / "case.toml").write_text('remarks = ["remark"]\n' + (folder / "case.toml").read_text())
    (folder / "passengers.csv").write_text("booking,remark\nHHH888,CANNOT CLIMB STAIRS\n")
    desk, _ = open_desk(folder)
    (remark,) = desk.get("exceptions", kind="remark")["exceptions"]
    assert remark["id"] in desk.get("parties/HHH888")["trips"][0]["exceptions"]
    desk.post("work", id=remark["id"], action="done")
    desk.post("actions/flight", flight="TM22", delay=1)
    assert desk.get("exceptions", kind="remark")["counts"]["state"] == {"done": 1}
    desk.post("actions/update", rows={"bookings": [{"booking": "HHH888", "remark": "NEEDS OXYGEN ON BOARD"}]})
    assert desk.get("exceptions", kind="remark")["counts"]["state"] == {"open": 1}


def test_files_that_cannot_be_written_are_told_and_lose_no_action(open_desk, tmp_path):
    desk, _ = open_desk(FULL)
    desk.post("actions/flight", flight="F4", delay=5)
    (tmp_path / "out").rename(tmp_path / "moved")
    (tmp_path / "out").write_text("In the way")
    desk.post("actions/flight", flight="F1", cancel=True)
    with desk.events() as events:
        assert "The output files are behind" in next(data["trouble"] for _, data in events if data.get("trouble"))
    (tmp_path / "out").unlink()
    desk.post("actions/close")
    assert rows(tmp_path / "out" / "changes.csv")[0]["reason"] == "F1 was cancelled"


def test_a_run_that_was_never_open_can_be_read(tmp_path):
    RunService(tmp_path, engine="inline").start(ROOT / "examples" / "desk-day", run_id="day")
    with serving(tmp_path, "day") as desk:
        party = desk.get("parties/late01")
        assert (party["needs"], party["trips"][0]["status"], len(party["columns"])) == (["medical"], "planned", 1)
        assert desk.get("parties", q="deadline")["parties"][0]["booking"] == "LATE01"
        assert desk.get("changes", since=0)["changes"] == desk.get("changes")["changes"] == []
