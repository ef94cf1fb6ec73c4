"""The Machine, plugged into the shared log, store and engines. Each turn is one durable step."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import msgspec

from scenarios.machine.agent import Agent, brief_for
from scenarios.machine.audits import AUDITS
from scenarios.machine.entries import GameClosing, Setup, Turn
from scenarios.machine.figures import figures
from scenarios.machine.game import LONGEST_VIEW, Game
from scenarios.machine.teams import ARMS, Team
from scenarios.machine.witnesses import are_sound, mint
from society.errors import BadInput, Violation
from society.log.chain import Entry
from society.log.keys import Keys
from society.log.opening import Opening, Settings
from society.model.gateway import tally
from society.model.settings import Consultation
from society.receipts import Step
from society.scenario.procedure import Context, Outcome, Procedure, Scenario

INVARIANTS = {
    "I1": "every result is the one that the machine gives",
    "I3": "signatures",
    "I5": "a whole chain with a signed end, which replays to the score it names",
    **AUDITS,
}
MOST_INPUT_TOKENS = 50_000
BESIDE_THE_VIEW = 3100  # Tokens of the context, for the brief, the tools, a complaint and the answer.
TURN, CONCLUDE = "turn", "conclude"
WRITES = {TURN: ["turn"], CONCLUDE: ["closing"]}


class Machine(Scenario):
    name = "the-machine"
    invariants = INVARIANTS

    def __init__(self, teams: Mapping[str, Team] = ARMS) -> None:
        self._teams = teams
        self.arms = tuple(teams)
        self.model_arms = tuple(name for name, team in teams.items() if team.takes_model)

    def facts(self, settings: Settings, keys: Keys) -> Setup:
        team = self._team(settings)
        if settings.models and not team.takes_model:
            choices = " or ".join(self.model_arms)
            raise BadInput(f"No model plays the control {settings.arm!r}. Use --brain policy, or --arm {choices}.")
        if settings.keep_open or settings.require_approval or settings.time_limit_ms is not None:
            raise BadInput("The Machine has no use for --keep-open, --require-approval or --time-limit. Leave it out.")
        calls_tools = not settings.models or settings.models.calls_tools
        briefs = {seat.name: brief_for(seat, len(team.seats) > 1, calls_tools=calls_tools) for seat in team.seats}
        return Setup(mint(settings, keys), briefs, MOST_INPUT_TOKENS if settings.models else None)

    def procedure(self, opening: Opening) -> "Attempt":
        return Attempt(opening, self._team(opening.settings))

    def _team(self, settings: Settings) -> Team:
        if settings.arm not in self._teams:
            raise BadInput(f"The Machine has no arm {settings.arm!r}. Give one of: {', '.join(self.arms)}.")
        return self._teams[settings.arm]


class Attempt(Procedure):
    """A step's round is the number of its turn. The opening is entry 0, so turn N is entry N + 1."""

    invariants = INVARIANTS

    def __init__(self, opening: Opening, team: Team) -> None:
        setup = msgspec.json.decode(opening.facts, type=Setup)
        if not are_sound(setup.witnesses):
            raise Violation("I5", "its witnesses are not five distinct values of the right shapes")
        self.opening = opening
        self.team = team
        self.game = Game(team.seats, setup)
        self._is_closed = False

    def first_step(self) -> Step:
        return Step(self.opening.run, 0, TURN)

    def may_write(self, step_name: str, kinds: Sequence[str]) -> bool:
        return WRITES.get(step_name) == list(kinds)

    def take(self, context: Context) -> Outcome:
        game = self.game
        if context.step.name == CONCLUDE:
            if context.gateway:
                context.gateway.require_usable(self._consultations())
            context.write("closing", game.closing())
            return Outcome(None)
        models = context.settings.models
        longest_view = min(LONGEST_VIEW, models.context - BESIDE_THE_VIEW) if models else LONGEST_VIEW
        turn = game.play(self._agent(context), longest_view)
        is_out = any(not each.answers for each in context.consulted)
        context.write("turn", msgspec.structs.replace(turn, consulted=context.consulted, is_out_of_tokens=is_out))
        news = [name.replace("_", " ") for name, number in game.milestones.items() if number == turn.number]
        progress = f"turn {turn.number}, {turn.agent}: {', '.join(news) or 'no milestone'}; {game.score} points"
        return Outcome(Step(self.opening.run, len(game.turns), CONCLUDE if game.ending else TURN), progress=progress)

    def _agent(self, context: Context) -> Agent:
        if context.gateway is None:
            return self.team.agent(context.settings.seed)
        from scenarios.machine.model import ask_model

        spent = sum(each.tokens for each in self._consultations())
        return partial(ask_model, context.gateway, (self.game.setup.most_tokens or math.inf) - spent)

    def absorb(self, entry: Entry) -> None:
        due = "nothing more" if self._is_closed else "closing" if self.game.ending else "turn"
        if self._is_closed or entry.kind != due:
            raise Violation("I5", f"it is of kind {entry.kind!r}, where {due} is due")
        if entry.kind == "closing":
            if entry.read(GameClosing) != self.game.closing():
                self.audit()  # What a false closing hides is the graver fault.
                raise Violation("I5", "replay does not give the score, state and audits that it names")
            self._is_closed = True
            return
        turn = entry.read(Turn)
        if len(turn.consulted) != (len(turn.exchanges) if self.opening.settings.models else 0):
            raise Violation("I5", "it does not account for each answer to the run's brain")
        if turn.is_out_of_tokens != any(not each.answers for each in turn.consulted):
            raise Violation("I5", "it misstates whether the model's tokens ran out")
        self.game.record(turn)

    def audit(self) -> None:
        if findings := self.game.auditor.findings:
            name = min(findings, key=lambda name: (findings[name].turn, name))
            others = ", ".join(sorted(findings.keys() - {name}))
            reason = f"in turn {findings[name].turn}, {findings[name].reason}"
            raise Violation(name, reason + (f" (it also breaks {others})" if others else ""), findings[name].turn + 1)

    def summary(self) -> dict[str, Any]:
        return figures(self.game) | ({"model": tally(self._consultations())} if self.opening.settings.models else {})

    def _consultations(self) -> list[Consultation]:
        return [consultation for turn in self.game.turns for consultation in turn.consulted if consultation.answers]
