"""A newcomer's slips in a scenario are named at once."""

import pytest

from society import BadInput, Outcome, PlainScenario, Procedure, RunFailed, Scenario, Society, Step, run_scenario


class Once(Procedure, Scenario):
    name = "once"

    def __init__(self, writes="closing", then=None, facts=None):
        self.writes, self.then, self.given = writes, then, facts

    def facts(self, settings, keys):
        return self.given

    def procedure(self, opening):
        self.opening = opening
        return self

    def first_step(self):
        return Step(self.opening.run, 0, "only")

    def take(self, context):
        context.write(self.writes, {})
        return Outcome(self.then and Step(self.opening.run, 0, self.then))

    def absorb(self, entry):
        pass

    def may_write(self, step_name, kinds):
        return kinds != ["stray"]

    def summary(self):
        return {}


@pytest.mark.parametrize(
    ("scenario", "complaint"),
    [
        (Once("note"), "without writing a `closing`"),
        (Once("note", then="only"), "a round and name of its own"),
        (Once("note", then="ask_model"), "a round and name of its own"),
        (Once("stray", then="next"), "may_write"),
    ],
)
def test_a_slip_in_the_steps_stops_the_run(scenario, complaint):
    with pytest.raises(RunFailed, match=complaint):
        run_scenario(scenario)


def test_a_float_in_the_facts_is_bad_input():
    with pytest.raises(BadInput, match="no floats"):
        run_scenario(Once(facts={"weight": 2.5}))


def test_a_desk_that_the_charter_lacks_is_not_dropped_in_silence():
    class Crowded(PlainScenario):
        def society(self, seed, names=("first",)):
            office = Society({"room": 1})
            for name in names:
                office.desk(lambda view: None, name)
            return office

        def desks(self, world, context):
            return self.society(0, ("first", "second")).desks

    with pytest.raises(RunFailed, match="its charter names"):
        run_scenario(Crowded())
