import pytest

from society import Fact, Tracer
from society.tracing import Mark

PIN = Fact("pin", "832", consumer="bob")


def tracing():
    tracer = Tracer([PIN])
    return tracer, tracer.traces["pin"]


def test_a_fact_is_stuck_at_each_stage_in_turn_and_the_first_mark_stays():
    tracer, trace = tracing()
    assert trace.stuck_at == "discovered"
    tracer.called("ann", 0, [], "The pin is 832.")
    assert trace.stuck_at == "shared"
    tracer.posted("ann", 0, "pin: 832", "back room")
    tracer.began_turn("bob", 1)
    tracer.began_turn("cat", 2, ["back room"])
    assert trace.stuck_at == "received"
    tracer.posted("cat", 2, "Ann says 832")
    tracer.called("cat", 2, ["832"], "Not your door.")
    tracer.began_turn("bob", 3)
    assert (trace.stuck_at, tracer.stuck()) == ("used", [trace])
    tracer.called("bob", 3, ["832"], "Not yet.", has_failed=True)
    assert (trace.stuck_at, trace.tried) == ("used", Mark("bob", 3))
    tracer.called("bob", 4, ["832"], "Open.")
    marks = [Mark("ann", 0), Mark("ann", 0), Mark("bob", 3), Mark("bob", 4)]
    assert (list(trace.stages.values()), trace.unexplained, tracer.stuck()) == (marks, None, [])


@pytest.mark.parametrize("text", ["832", "Use 832.", "(832)", "pin=832, then", "**832**", "_832_", "832 Hz"])
def test_a_whole_word_is_found(text):
    assert PIN.is_in(text)


@pytest.mark.parametrize("text", ["1832", "8320", "832.5", "0.832", "x832", "é832", "8 32", ""])
def test_part_of_a_word_is_not(text):
    assert not PIN.is_in(text)


def test_a_list_of_guesses_is_not_a_use_and_an_echo_is_not_a_discovery():
    tracer, trace = tracing()
    tracer.called("bob", 0, ["831 832 833"], "There is no pin 831 832 833.")
    assert (trace.stages, trace.knowers) == ({}, set())


def test_a_guess_does_not_become_knowledge_by_being_posted():
    tracer, trace = tracing()
    tracer.called("ann", 0, [], "832")
    tracer.posted("cat", 1, "Perhaps 832?")
    tracer.began_turn("bob", 2)
    assert (trace.unexplained, trace.knowers) == (Mark("cat", 1), {"ann"})


def test_a_consumer_that_finds_its_own_fact_needs_no_post():
    tracer, trace = tracing()
    tracer.called("bob", 0, [], "832")
    assert trace.stuck_at == "used"
    tracer.called("bob", 0, ["832"], "Open.")
    assert (trace.stuck_at, trace.unexplained) == (None, None)
