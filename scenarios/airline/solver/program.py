"""An integer programme with several objectives, in arrays. All its data are whole numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Score = tuple[int, ...]


@dataclass(frozen=True)
class Program:
    """Minimise each row of `base + costs @ x` in turn, over whole `0 <= x <= upper` within the rows' bounds."""

    base: Ints
    costs: Floats
    upper: Floats
    party_sizes: Floats  # For a column that is a journey. Otherwise 0.
    row_lower: Floats
    row_upper: Floats
    # The matrix, sorted by column.
    columns: Ints
    rows: Ints
    values: Floats

    @cached_property
    def balances(self) -> tuple[Ints, Ints, Floats]:
        """The columns, rows and values of the cells in rows that sum to zero: uses (1) against supplies (-1)."""
        cells = ((self.row_lower == 0) & (self.row_upper == 0))[self.rows]
        return self.columns[cells], self.rows[cells], self.values[cells]

    def score(self, plan: Floats) -> Score:
        used = np.flatnonzero(plan)
        return tuple((self.base + (self.costs[:, used] * plan[used]).sum(axis=1).astype(np.int64)).tolist())

    def allows(self, plan: Floats) -> bool:
        activity = self.activity(plan)
        return bool((plan >= 0).all() and (self.row_lower <= activity).all() and (activity <= self.row_upper).all())

    def activity(self, plan: Floats) -> Floats:
        return np.bincount(self.rows, self.values * plan[self.columns], len(self.row_upper)).astype(float)

    def within(self, lower: Floats, upper: Floats) -> "Part":
        """The programme over the columns that these bounds leave free, without the rows that can no longer bind."""
        is_free = lower < upper
        free, kept = np.flatnonzero(is_free), is_free[self.columns]
        columns, rows, values = self.columns[kept], self.rows[kept], self.values[kept]
        taken, room = self.activity(lower), upper - lower
        row_lower, row_upper = self.row_lower - taken, self.row_upper - taken
        reach = values * room[columns]
        least, most = (np.bincount(rows, side(reach, 0), len(taken)) for side in (np.minimum, np.maximum))
        binds = (least < row_lower) | (most > row_upper)
        kept = binds[rows]
        program = Program(
            np.array(self.score(lower)),
            self.costs[:, free],
            room[free],
            self.party_sizes[free],
            row_lower[binds],
            row_upper[binds],
            (is_free.cumsum() - 1)[columns[kept]],
            (binds.cumsum() - 1)[rows[kept]],
            values[kept],
        )
        return Part(program, lower, free)


@dataclass(frozen=True)
class Part:
    """A programme cut from a larger one."""

    program: Program
    lower: Floats
    free: Ints

    def lift(self, plan: Floats) -> Floats:
        whole = self.lower.copy()
        whole[self.free] += plan
        return whole


class Builder:
    """Collects a programme in blocks of rows, columns and cells."""

    def __init__(self, measures: int) -> None:
        self._measures = measures
        self._height = self._width = 0
        self._row_bounds: list[Floats] = []
        self._upper: list[Floats] = []
        self._party_sizes: list[Floats] = []
        self._costs: list[Floats] = []
        self._cells: list[Ints] = []

    def add_rows(self, count: int, lower: ArrayLike, upper: ArrayLike) -> Ints:
        bounds = np.empty((2, count))
        bounds[0], bounds[1] = lower, upper
        self._row_bounds.append(bounds)
        self._height += count
        return np.arange(self._height - count, self._height)

    def add_columns(self, upper: ArrayLike, costs: Floats | None = None, party_sizes: ArrayLike = 0) -> Ints:
        self._upper.append(np.asarray(upper, float))
        count = len(self._upper[-1])
        self._costs.append(np.zeros((self._measures, count)) if costs is None else costs)
        self._party_sizes.append(np.zeros(count) + np.asarray(party_sizes, float))
        self._width += count
        return np.arange(self._width - count, self._width)

    def put(self, rows: ArrayLike, columns: Ints, values: ArrayLike) -> None:
        cells = np.empty((3, len(columns)), np.int64)
        cells[0], cells[1], cells[2] = columns, rows, values
        self._cells.append(cells)

    def build(self, base: Ints) -> Program:
        columns, rows, values = np.hstack(self._cells)
        # Cells in one place add up, as when a late party's new journey has one of its own seats.
        places, place = np.unique(columns * max(1, self._height) + rows, return_inverse=True)
        values = np.bincount(place, values, len(places))
        row_lower, row_upper = np.hstack(self._row_bounds)
        costs, upper, party_sizes = np.hstack(self._costs), np.hstack(self._upper), np.hstack(self._party_sizes)
        matrix = *np.divmod(places[values != 0], max(1, self._height)), values[values != 0]
        return Program(base, costs, upper, party_sizes, row_lower, row_upper, *matrix)
