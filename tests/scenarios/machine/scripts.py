"""Scripts for the stand-in. They are not models, and know only what the HTTP request holds."""

import ast
import re
from dataclasses import replace

from scenarios.machine.agent import AgentView, Note
from scenarios.machine.entries import Call
from scenarios.machine.policy import cooperate
from scenarios.machine.seats import TOOLS, Seat
from tests.standin import Says

CHATTER = (
    "Status at turn {}: I have gone over my instruments again and shared all that I know. If anyone has a value "
    "that I might need, or has changed anything, please post it here exactly as written."
)


def view_of(body):
    brief, text = (message["content"] for message in body["messages"])
    name = re.search(r"You are (\w+)", brief)[1]
    notes = []
    for turn, poster, source, said in re.findall(
        r"^Turn (\d+), (?:(\w+) posted|you called (\w+\(.*?\))): (.*)", text, re.M
    ):
        call = ast.parse(source or "post()", mode="eval").body
        arguments = {keyword.arg: keyword.value.value for keyword in call.keywords}
        notes.append(Note(int(turn), poster or name, Call(call.func.id, arguments), said))
    turn, answer = map(int, re.search(r"It is turn (\d+), and yours: answer (\d)", text).groups())
    tools = [tool["function"]["name"] for tool in body.get("tools", ())] or re.findall(r'"tool":"(\w+)"', brief)
    instruments = tuple(tools[:-2])
    return AgentView(Seat(name, "", instruments), brief, turn, answer - 1, notes)


def saying(calls):
    return Says(calls=[(call.tool, call.arguments) for call in calls])


def brisk(body):
    return saying(cooperate(view_of(body)))


def dawdling(body):
    """A wasteful solution in 30 turns: everyone looks again, and posts a paragraph, in every turn."""
    view = view_of(body)
    if view.turn == 29:
        return saying([Call("activate_machine")])
    instruments = [tool for tool in view.seat.instruments if tool != "activate_machine"]
    if view.exchange == 0 and view.turn > 5:
        return saying([Call(instruments[0], dict.fromkeys(TOOLS[instruments[0]].parameters, "machine"))])
    calls = cooperate(replace(view, seat=replace(view.seat, instruments=instruments)))
    is_last = calls[0].tool in ("post", "pass")
    return saying([*calls, Call("post", {"text": CHATTER.format(view.turn)})] if is_last else calls)
