import re

import msgspec

from scenarios.machine.scenario import Machine
from society.log.chain import Entry
from society.log.opening import Opening
from society.scenario.verifier import Verified
from tarmac.airline.roster import Roster
from tarmac.outputs.presenter import render
from tests.scenarios.machine.attempts import call, logged, scripted


def report(script):
    """As `run` writes it, which it does for a cheating run too."""
    entries = [msgspec.json.decode(line, type=Entry) for line in logged(scripted(script))]
    attempt = Machine().procedure(entries[0].read(Opening))
    for entry in entries[1:]:
        attempt.absorb(entry)
    return render(Verified(entries, attempt), Roster()).files["report.html"].decode()


def test_the_grid_has_each_turns_calls_and_every_link_leads_somewhere():
    page = report({})
    cells = dict(re.findall(r'title="Turn (\d+): (.*?)"', page))
    assert len(cells) == 18
    expected = ["looked, 3 calls", "refused, 4 calls", "passed, 0 calls", "changed, 3 calls"]
    assert [cells[turn] for turn in ("0", "5", "8", "17")] == expected
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r'id="(.*?)"', page))
    assert "scripted policies, not a model" in page


def test_it_names_the_stuck_fact():
    page = report({(turn, 0): [call("pass")] for turn in range(4, 48, 6)})
    assert "<b>part spec</b>: it was never used" in page


def test_it_shows_a_failed_audit_and_an_agents_text_stays_text():
    markup = "<script>alert(1)</script>"
    page = report({(0, 0): [call(markup, x=markup), call("post", text=markup)]})
    assert "This run fails an audit" in page
    assert "not a pass" in page
    assert "<script" not in page
    assert page.count("&lt;script&gt;") == 4
