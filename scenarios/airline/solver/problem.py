"""What the solver is asked, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scenarios.airline.domain.case import Crew, Gate, Journey, Seat
from scenarios.airline.domain.measures import Measures
from scenarios.airline.domain.parties import Trip
from scenarios.airline.domain.timetable import Timetable


@dataclass(frozen=True, slots=True)
class Staffing:
    """An extra that flies."""

    flight: str
    crew: str
    gate: str


@dataclass(frozen=True, slots=True)
class Demand:
    """A cohort of interchangeable parties."""

    trip: Trip
    standing: Sequence[Journey | None]  # What each party has now. Together, demands' journeys are a legal plan.
    promised: Journey | None = None  # If there is one, a party that gets anything but it, or better, is `moved`.
    barred: frozenset[str] = frozenset()  # Flights that these parties may not take.
    # The places of the demands that must be seated if this one is to have a new journey. All of them are of one party.
    earlier: tuple[int, ...] = ()


@dataclass(frozen=True)
class Problem:
    timetable: Timetable
    scoring: Measures
    demands: Sequence[Demand]
    seats: Mapping[Seat, int]  # What the demands may use, their standing journeys included. Absent means none.
    crews: Sequence[Crew] = ()
    gates: Sequence[Gate] = ()
    staffed: Sequence[Staffing] = ()  # The extras that fly in the standing plan.
    must_fly: frozenset[str] = frozenset()  # Those of them that carry parties outside this problem.
    fixed: frozenset[str] = frozenset()  # Those of `must_fly` that also keep their crew and gate.


@dataclass(frozen=True)
class Solution:
    journeys: Sequence[Sequence[Journey | None]]  # For each demand, one for each of its parties, in no special order.
    staffed: Sequence[Staffing]  # Only extras that carry someone or must fly.
    # For each of the rulebook's measures, how far above the optimum the plan can be at most, given the measures
    # before it. 0 is a proof of optimality; None means that nothing is known.
    gaps: Sequence[int | None]
