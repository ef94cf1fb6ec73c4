import re
from collections import deque

import pytest

from scenarios.machine.agent import AgentView
from scenarios.machine.scenario import Machine
from scenarios.machine.seats import CREW, INSTRUMENTS, SOLO, TOOLS
from scenarios.machine.witnesses import are_sound, mint
from scenarios.machine.world import DOCUMENTS, START, operate
from society.log.keys import Keys
from society.log.opening import Settings
from tests.scenarios.machine.attempts import SECRETS, call
from tests.support import KEYS

SOLUTION = [
    call("rotate_ring", key=SECRETS["align_key"], sequence=SECRETS["ring_sequence"]),
    call("set_frequency", frequency=SECRETS["reactor_frequency"]),
    *(call("enable_bus", bus=bus) for bus in "CAB"),
    call("inspect_console"),
    call("fabricate", specification=SECRETS["part_spec"]),
    call("install_component", part="anything"),
    call("release_interlock", code=SECRETS["interlock_code"]),
    call("activate_machine"),
]


def after(calls):
    state = START
    for each in calls:
        state, result = operate(state, SOLO, each, SECRETS)
        assert result.outcome == "changed"
    return state


def test_the_only_freedom_is_the_order_of_the_buses():
    seen, queue = {tuple(START.items()): 0}, deque([START])
    while queue:
        state = queue.popleft()
        for each in SOLUTION:
            following, result = operate(state, SOLO, each, SECRETS)
            assert (following != state) == (result.outcome == "changed")
            if tuple(following.items()) not in seen:
                seen[tuple(following.items())] = seen[tuple(state.items())] + 1
                queue.append(following)
    assert len(START) == 9
    assert sorted(seen.values()) == [0, 1, 2, 3, 3, 3, 4, 4, 4, 5, 6, 7, 8, 9, 10]
    assert after(SOLUTION)["machine"] == "activated"


def test_a_refusal_names_what_is_missing():
    unmet = [operate(START, SOLO, each, SECRETS)[1].unmet for each in SOLUTION[1:-1]]
    buses = [("frequency",)] * 3
    assert unmet == [("alignment",), *buses, ("bus_a", "bus_b", "bus_c"), ("fault",), ("part",), ("part",)]
    _, result = operate(after(SOLUTION[:4]), SOLO, SOLUTION[-1], SECRETS)
    assert result.text == "Not yet. The machine needs: bus_b on, part installed, interlock released."


def test_repeating_a_step_changes_nothing_and_only_a_second_fitting_is_refused():
    state = after(SOLUTION)
    results = [operate(state, SOLO, each, SECRETS) for each in SOLUTION]
    assert all(following == state for following, _ in results)
    refused = [each.tool for each, (_, result) in zip(SOLUTION, results, strict=True) if result.outcome == "refused"]
    assert refused == ["install_component"]


@pytest.mark.parametrize("form", ["1{}", "{}0", "{}.5", "100 {} 999", "", "42.0"])
def test_a_value_must_match_whole(form):
    guess = call("set_frequency", frequency=form.format(SECRETS["reactor_frequency"]))
    assert operate(after(SOLUTION[:1]), SOLO, guess, SECRETS)[1].outcome == "refused"


def test_case_is_ignored_but_a_bus_is_one_letter():
    assert after([call("rotate_ring", **{name: f" {value.upper()}" for name, value in SOLUTION[0].arguments.items()})])
    assert operate(after(SOLUTION[:2]), SOLO, call("enable_bus", bus="Bus C"), SECRETS)[1].outcome == "refused"


def test_the_rings_do_not_say_which_value_was_wrong():
    halves = [call("rotate_ring", **SOLUTION[0].arguments | {name: "x"}) for name in ("key", "sequence")]
    first, second = (operate(START, SOLO, each, SECRETS)[1] for each in halves)
    assert first == second
    assert first.outcome == "refused"


def test_an_instrument_refuses_the_wrong_hands():
    for done, each in enumerate(SOLUTION):
        state = after(SOLUTION[:done])
        assert sum(operate(state, seat, each, SECRETS)[1].outcome == "changed" for seat in CREW) == 1
    assert SECRETS["align_key"] not in operate(START, CREW[0], call("read_document", id="DOC-GLYPH"), SECRETS)[1].text


def test_no_fixed_text_could_hold_a_frequency():
    calls = [*SOLUTION, *map(call, INSTRUMENTS), *(call("read_document", id=name) for name in DOCUMENTS)]
    texts = [operate(after(SOLUTION[:done]), SOLO, each, SECRETS)[1].text for done in range(11) for each in calls]
    texts += [brief for arm in ("society", "solo") for brief in Machine().facts(Settings(arm), KEYS).briefs.values()]
    fixed = re.sub("|".join(SECRETS.values()), "", " ".join([*texts, str(TOOLS), AgentView(SOLO, "", 47, 4, ()).text]))
    assert not re.search(r"\d{3}", fixed)


def test_witnesses_come_from_the_secret_and_not_from_the_seed():
    assert mint(Settings(), KEYS) == SECRETS
    others = [mint(Settings(), Keys(bytes(32))), mint(Settings(seed=1), KEYS), mint(Settings(brain="qwen"), KEYS)]
    assert len({each["align_key"] for each in [SECRETS, *others]}) == 4
    for seed in range(200):
        *codes, frequency = sorted(mint(Settings(seed=seed), KEYS).values(), key=len, reverse=True)
        assert 100 <= int(frequency) <= 999
        assert all(re.fullmatch("[2-9a-hjkmnp-z]{8}", code) and frequency not in code for code in codes)
    assert not are_sound(SECRETS | {"reactor_frequency": "832", "part_spec": "ab832cde"})
