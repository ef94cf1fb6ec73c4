import subprocess
import sys

import pytest

import society
from society import BadInput, Bid, Claim, Desk, Keys, Refusal, Society, Violation, Want, verify_log


def wanting(*wants):
    return lambda view: wants


def one_room(**options):
    office = Society({"room": 1}, priorities={"board": 9, "lunch": 1}, **options)
    office.desk(wanting(Want("lunch", {"room": 1}, stake=10)), "kitchen")
    office.desk(wanting(Want("board", {"room": 1}, stake=1)), "chair")
    return office


def test_priority_outranks_stakes_and_a_lost_cause_is_staked_on_once():
    result = one_room().run()
    assert list(result.held) == ["board"]
    assert result.credibility["kitchen"] == 90
    assert str(result.rulings[0]).startswith("board gets room; lunch gives way; against kitchen: priority_unserved")


def test_a_saved_log_verifies_with_its_signers_key_and_no_other(tmp_path):
    result = one_room().run()
    result.save(tmp_path / "log.jsonl")
    assert verify_log(tmp_path / "log.jsonl", result.public_key).is_closed
    with pytest.raises(Violation, match="trusted key"):
        verify_log(tmp_path / "log.jsonl", Keys().public)


def test_a_run_that_a_desk_broke_goes_on_from_where_it_stopped(tmp_path):
    keys, database, rounds = Keys(), f"sqlite:///{tmp_path}/runs.db", []

    def fragile(view):
        rounds.append(view.round)
        if rounds == [1, 2]:
            raise ZeroDivisionError

    office = one_room(keys=keys)
    office.desk(fragile)
    with pytest.raises(ZeroDivisionError):
        office.run(database)
    resumed = office.run(database)
    assert rounds.count(1) == 1
    assert resumed.log == office.run().log


def test_a_desk_may_be_a_class_or_give_a_whole_bid():
    class Keeper(Desk):
        name = "keeper"

        def bid(self, view):
            return Bid((Claim(self.name, "booking", "tea", {"room": 1}),) if view.round == 1 else ())

    office = Society({"room": 1}, [Keeper()])
    office.desk(lambda view: Bid(releases=("tea",)), "thief")
    office.desk(wanting(Want("swim", {"pool": 1})), "dreamer")
    result = office.run()
    assert list(result.held) == ["tea"]
    assert set(result.refused) == {Refusal("thief", "tea", "not-yours"), Refusal("dreamer", "swim", "capacity")}


@pytest.mark.parametrize(
    "options",
    [
        {"capacity": {"room": -1}},
        {"capacity": {"room": 1.5}},
        {"capacity": {1: 1}},
        {"priorities": {"a": 2**60}},
        {"round_cap": 0},
    ],
)
def test_bad_figures_are_refused(options):
    with pytest.raises(BadInput, match="whole number"):
        Society(**{"capacity": {}} | options)


@pytest.mark.parametrize("names", [[], ["twin", "twin"]])
def test_desks_need_names_of_their_own(names):
    office = Society({})
    for name in names:
        office.desk(wanting(), name)
    with pytest.raises(BadInput, match="name of its own"):
        office.run()


@pytest.mark.parametrize("answer", [Want("tea", {"room": 1}), {"tea": 1}, 7])
def test_a_desk_that_answers_in_another_shape_is_told_which_to_use(answer):
    office = Society({"room": 1})
    office.desk(lambda view: answer, "muddled")
    with pytest.raises(BadInput, match="'muddled' must return a list of Want"):
        office.run()


def test_every_export_loads_and_no_other_name_does():
    assert all(getattr(society, name) for name in society.__all__)
    assert not hasattr(society, "Runner")


def test_the_library_loads_no_server_no_solver_and_no_scenario():
    code = "import sys\nfrom society import *\nprint(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"temporalio", "highspy", "openai", "scenarios", "tarmac"} & set(loaded)
