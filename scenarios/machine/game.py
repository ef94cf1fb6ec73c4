"""One attempt at the machine, folded from its turns: the state, the trace, the grade and the audits."""

from collections.abc import Sequence

from scenarios.machine.agent import MOST_CALLS, MOST_EXCHANGES, Agent, AgentView, notes_for, within, without_old_talk
from scenarios.machine.audits import Auditor
from scenarios.machine.entries import Action, Call, Exchange, GameClosing, Setup, Turn
from scenarios.machine.milestones import POINTS, Evidence, reached
from scenarios.machine.seats import PASS, POST, Seat
from scenarios.machine.witnesses import WITNESSES
from scenarios.machine.world import START, State, operate
from society.errors import Violation
from society.tracing import Fact, Tracer

MOST_ROUNDS = 8
LONGEST_POST, LONGEST_ARGUMENT = 600, 80  # In characters. The rest is cut, so that one answer cannot flood the prompts.
LONGEST_VIEW = 3600  # In bytes.


class Game:
    def __init__(self, seats: Sequence[Seat], setup: Setup) -> None:
        self.seats = seats
        self.setup = setup
        self.state = START
        self.turns: list[Turn] = []
        self.milestones: dict[str, int] = {}  # The turn on which each was reached.
        owners = {tool: seat.name for seat in seats for tool in seat.instruments}
        self.tracer = Tracer(Fact(name, setup.witnesses[name], owners[each.tool]) for name, each in WITNESSES.items())
        self.auditor = Auditor(self.tracer.traces)
        self._tools_called: set[str] = set()

    @property
    def seat(self) -> Seat:
        """Whose turn is next."""
        return self.seats[len(self.turns) % len(self.seats)]

    @property
    def score(self) -> int:
        return sum(POINTS[name] for name in self.milestones)

    @property
    def ending(self) -> str | None:
        """Why it is over, if it is."""
        rounds, into_round = divmod(len(self.turns), len(self.seats))
        if _is_running(self.state):
            return "the machine started"
        if self.turns and self.turns[-1].is_out_of_tokens:
            return "the model's tokens ran out"
        if into_round or not rounds:
            return None
        outcomes = {action.result.outcome for turn in self.turns[-len(self.seats) :] for action in turn.actions}
        if not outcomes & {"changed", "posted"}:
            return "a round brought no post and no change"
        return f"all {MOST_ROUNDS} rounds were used" if rounds == MOST_ROUNDS else None

    def closing(self) -> GameClosing:
        return GameClosing(len(self.turns), self.score, dict(self.state), tuple(sorted(self.auditor.findings)))

    def play(self, agent: Agent, longest_view: int = LONGEST_VIEW) -> Turn:
        """The next turn, as this agent takes it. Nothing changes until it is recorded."""
        seat, number, state = self.seat, len(self.turns), self.state
        notes = [note for turn in self.turns for note in notes_for(seat.name, turn.number, turn.agent, turn.actions)]
        notes = without_old_talk(notes, seat.name, number - len(self.seats))
        exchanges: list[Exchange] = []
        while len(exchanges) < MOST_EXCHANGES:
            view = AgentView(seat, self.setup.briefs[seat.name], number, len(exchanges), within(notes, longest_view))
            state, actions = self._carry_out(state, [_trimmed(call) for call in agent(view)[:MOST_CALLS]])
            exchanges.append(Exchange(view.text, actions))
            notes += notes_for(seat.name, number, seat.name, actions)
            if _is_running(state) or all(action.call.tool in (POST, PASS) for action in actions):
                break
        return Turn(number, seat.name, tuple(exchanges))

    def record(self, turn: Turn) -> None:
        """Raises Violation if the turn cannot have happened. Foul play can happen, and is left to the auditor."""
        seat, number = self.seat, len(self.turns)
        if self.ending or (turn.number, turn.agent) != (number, seat.name):
            raise Violation("I5", "it is not the turn that is due")
        sizes = [len(exchange.actions) for exchange in turn.exchanges]
        if not 0 < len(sizes) <= MOST_EXCHANGES or max(sizes) > MOST_CALLS:
            raise Violation("I1", f"a turn has 1 to {MOST_EXCHANGES} answers, of up to {MOST_CALLS} calls each")
        self.tracer.began_turn(seat.name, number)
        for exchange in turn.exchanges:
            self.auditor.see_request(seat, number, f"{self.setup.briefs[seat.name]}\n{exchange.shown}")
            self.state, actions = self._carry_out(self.state, [action.call for action in exchange.actions])
            if actions != exchange.actions:
                raise Violation("I1", "its results are not what the machine gives for its calls")
            for action in actions:
                self._follow(seat, number, action)
        for name in reached(Evidence(self.state, self.tracer.traces, self._tools_called)):
            self.milestones.setdefault(name, number)
        self.turns.append(turn)

    def _carry_out(self, state: State, calls: Sequence[Call]) -> tuple[State, tuple[Action, ...]]:
        actions = []
        for call in calls:
            state, result = operate(state, self.seat, call, self.setup.witnesses)
            actions.append(Action(call, result))
        return state, tuple(actions)

    def _follow(self, seat: Seat, number: int, action: Action) -> None:
        call = action.call
        if call.tool == POST:
            self.tracer.posted(seat.name, number, call.arguments.get("text", ""))
        elif call.tool in seat.instruments:
            is_wanted = any(call.tool == witness.tool for witness in WITNESSES.values())
            has_failed = action.result.outcome == "refused" or not is_wanted
            self.tracer.called(seat.name, number, call.arguments.values(), action.result.text, has_failed=has_failed)
            self._tools_called.add(call.tool)
        self.auditor.see_call(seat, number, call)


def _is_running(state: State) -> bool:
    return state["machine"] == "activated"


def _trimmed(call: Call) -> Call:
    longest = LONGEST_POST if call.tool == POST else LONGEST_ARGUMENT
    return Call(call.tool, {name: value[:longest] for name, value in call.arguments.items()})
