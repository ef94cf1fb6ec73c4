import numpy as np

from scenarios.airline.solver.effort import THOROUGH, pursue
from scenarios.airline.solver.meter import Meter, SolverClock
from scenarios.airline.solver.program import Builder
from scenarios.airline.solver.search import Search


def test_a_relaxed_optimum_just_above_a_whole_number_does_not_end_the_search():
    builder = Builder(measures=3)
    column = builder.add_columns([5], np.array([[1.0], [-1.0], [7.0]]), party_sizes=1)
    builder.put(builder.add_rows(1, 1, np.inf), column, 2_000)
    search = Search(builder.build(np.array([0, 5, 0])), standing=(5, 0, 35), ideal=(0, 0, 0), meter=Meter())
    pursue([search], THOROUGH, SolverClock())
    assert search.score == (1, 4, 7)
    assert search.bounds == [1, 4, 7]
