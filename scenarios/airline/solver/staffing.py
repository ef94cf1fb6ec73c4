"""Crews and gates for extras: who may serve which, and the rows that keep them apart."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np

from scenarios.airline.domain.case import Crew, Flight, Gate
from scenarios.airline.domain.rules import Rules
from scenarios.airline.solver.problem import Problem, Staffing
from scenarios.airline.solver.program import Builder, Floats


@dataclass(frozen=True, slots=True)
class Extra:
    flight: Flight
    crews: list[Crew]
    gates: list[Gate]
    must_fly: bool


def find_extras(problem: Problem, wanted: Set[str]) -> list[Extra]:
    """The extras that someone could take or that must fly, each with the crews and gates that may serve it."""
    fixed = {staffing.flight: staffing for staffing in problem.staffed if staffing.flight in problem.fixed}
    flights, rules = problem.timetable.flights, problem.timetable.rules
    extras = []
    for name in sorted(problem.must_fly.union(name for name in wanted if flights[name].status == "extra")):
        flight = flights[name]
        if name in fixed:
            crews = [crew for crew in problem.crews if crew.id == fixed[name].crew]
            gates = [gate for gate in problem.gates if gate.id == fixed[name].gate]
        else:
            crews = [crew for crew in problem.crews if not rules.crew_breach(crew, flight)]
            gates = [gate for gate in problem.gates if not rules.gate_breach(gate, flight)]
        extras.append(Extra(flight, crews, gates, name in problem.must_fly))
    return extras


class CrewsAndGates:
    """For each extra, a column that says whether it flies, and one for each crew and gate that it could have."""

    def __init__(self, builder: Builder, extras: Sequence[Extra], rules: Rules) -> None:
        self.flies: dict[str, int] = {}
        self._crews: dict[str, dict[int, str]] = {}
        self._gates: dict[str, dict[int, str]] = {}
        duties: dict[str, list[int]] = defaultdict(list)
        turns: dict[str, list[tuple[Flight, int]]] = defaultdict(list)
        for extra in extras:
            name = extra.flight.id
            flies = self.flies[name] = builder.add_columns([1]).item()
            if extra.must_fly:
                _add_sum(builder, [flies], 1, 1)
            self._crews[name] = _add_choice(builder, flies, [crew.id for crew in extra.crews])
            self._gates[name] = _add_choice(builder, flies, [gate.id for gate in extra.gates])
            for column, crew in self._crews[name].items():
                duties[crew].append(column)
            for column, gate in self._gates[name].items():
                turns[gate].append((extra.flight, column))
        for columns in duties.values():
            _add_sum(builder, columns, 0, 1)
        for at_gate in turns.values():
            # Turns are equally long, so those that start during one turn all overlap each other.
            for first, _ in at_gate:
                later = (turn for turn in at_gate if turn[0].departs >= first.departs)
                during = [column for other, column in later if rules.turns_overlap(first, other)]
                if len(during) > 1:
                    _add_sum(builder, during, 0, 1)

    def read(self, plan: Floats) -> list[Staffing]:
        def chosen(choice: dict[int, str]) -> str:
            return next(name for column, name in choice.items() if plan[column])

        return [
            Staffing(flight, chosen(self._crews[flight]), chosen(self._gates[flight]))
            for flight, column in self.flies.items()
            if plan[column]
        ]


def _add_choice(builder: Builder, flies: int, names: list[str]) -> dict[int, str]:
    """Exactly one of `names` if the extra flies, else none."""
    columns = builder.add_columns(np.ones(len(names)))
    builder.put(builder.add_rows(1, 0, 0), np.append(columns, flies), [*[1] * len(names), -1])
    return dict(zip(columns.tolist(), names, strict=True))


def _add_sum(builder: Builder, columns: list[int], lower: int, upper: int) -> None:
    builder.put(builder.add_rows(1, lower, upper), np.array(columns), 1)
