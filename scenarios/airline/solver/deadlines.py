"""Cohorts that differ only in their deadlines share one set of route columns.

Those count every party as late. A column for each cohort then counts its parties that are in time after all, and a
chain of rows lets them have only journeys that arrive by their deadline.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from scenarios.airline.domain.case import Journey
from scenarios.airline.solver.components import TripGroup
from scenarios.airline.solver.program import Builder, Floats, Ints

FEWEST_COHORTS = 4  # Fewer are as quickly solved with columns of their own.


def families_of(cohorts: Sequence[TripGroup]) -> list[list[int]]:
    """The places of each family's cohorts, the earliest deadline first. The first holds the columns."""
    families: dict[Hashable, list[int]] = defaultdict(list)
    for place, cohort in enumerate(cohorts):
        if cohort.family:
            families[cohort.family].append(place)
    large = (family for family in families.values() if len(family) >= FEWEST_COHORTS)
    return [sorted(family, key=lambda place: cohorts[place].trip.deadline or 0) for family in large]


def add_chain(builder: Builder, members: Sequence[TripGroup], routes: Ints, arrivals: Ints, gain: Floats) -> Ints:
    """`routes` are the family's columns, and `gain` is what a party saves by being in time. Gives the new columns."""
    deadlines, parties = np.array([[each.trip.deadline, each.parties] for each in members], np.int64).T
    rows = builder.add_rows(len(members), -np.inf, 0)
    first_met = np.searchsorted(deadlines, arrivals)
    builder.put(rows[first_met[first_met < len(rows)]], routes[first_met < len(rows)], -1)
    can_be_met = deadlines >= arrivals.min(initial=np.iinfo(np.int64).max)
    in_time = builder.add_columns(parties * can_be_met, np.repeat(gain[:, None], len(rows), axis=1))
    builder.put(rows, in_time, 1)
    passed_on = builder.add_columns(np.full(len(rows) - 1, parties.sum()))
    builder.put(rows[:-1], passed_on, 1)
    builder.put(rows[1:], passed_on, -1)
    return in_time


def share_out(
    journeys: list[Journey | None], parties: Sequence[int], in_time: Sequence[int]
) -> list[list[Journey | None]]:
    """`journeys` come soonest first. They go to those who are to be in time, and the rest to whoever is left."""
    queue = iter(journeys)
    shares = [[next(queue) for _ in range(count)] for count in in_time]
    for share, count in zip(shares, parties, strict=True):
        share += [next(queue, None) for _ in range(count - len(share))]
    return shares
