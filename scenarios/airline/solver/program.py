"""An integer programme with several objectives, in arrays. All its data are whole numbers."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Score = tuple[int, ...]
WHOLE = 1e-6  # A column this close to a whole number is one.
PROHIBITIVE = 1e12


@dataclass(frozen=True)
class Program:
    """Minimise each row of `base + costs @ x` in turn, over whole `0 <= x <= upper` within the rows' bounds."""

    base: Ints
    costs: Floats
    upper: Floats
    party_sizes: Floats  # For a column that is a journey. Otherwise 0.
    row_lower: Floats
    row_upper: Floats
    row_flights: Ints  # For the row of a cabin or a pool, a number for its flight. Otherwise -1.
    # The matrix, sorted by column and then row. A journey's first row is that of its cohort.
    columns: Ints
    rows: Ints
    values: Floats

    @cached_property
    def balances(self) -> tuple[Ints, Ints, Floats]:
        """The columns, rows and values of the cells in rows that sum to zero: uses (1) against supplies (-1)."""
        cells = ((self.row_lower == 0) & (self.row_upper == 0))[self.rows]
        return self.columns[cells], self.rows[cells], self.values[cells]

    @cached_property
    def starts(self) -> Ints:
        return np.searchsorted(self.columns, np.arange(len(self.upper) + 1))

    @cached_property
    def supplies(self) -> tuple[Ints, Ints]:
        """Each column that puts a pool's parties in a cabin, and the pool's row."""
        columns, rows, values = self.balances
        cells = (values < 0) & (self.row_flights[rows] >= 0)
        return columns[cells], rows[cells]

    @cached_property
    def indispensable(self) -> Ints:
        """The columns that are neither journeys nor cabins, and those of rows that an empty plan would break."""
        is_needed = self.party_sizes == 0
        is_needed[self.supplies[0]] = False
        is_needed[self.columns[((self.row_upper < 0) | (self.row_lower > 0))[self.rows] & (self.values < 0)]] = True
        return np.flatnonzero(is_needed)

    @cached_property
    def openers(self) -> Ints:
        """The columns that say whether an extra flies."""
        is_seat_cell = ((self.row_flights >= 0) & (self.row_lower < 0))[self.rows]
        found: Ints = self.columns[is_seat_cell & (self.values < 0) & (self.party_sizes[self.columns] == 0)]
        return found

    @cached_property
    def weights(self) -> Floats:
        """For each measure, what a unit counts in one sum of them all. That guides a search, and proves nothing."""
        heads = 10 * max(1.0, abs(self.costs[-1]).max(initial=0)) * 3.0 ** np.arange(len(self.costs) - 1)
        return np.append(heads[::-1], 1)

    def summed_from(self, measure: int) -> "Program":
        """With this measure and all after it as one."""
        weights = self.weights[measure:]
        costs, base = weights @ self.costs[measure:], weights @ self.base[measure:]
        return replace(self, costs=np.vstack((self.costs[:measure], costs)), base=np.append(self.base[:measure], base))

    def least_of_each(self) -> list[int]:
        """A bound on each measure by itself: every cohort takes its best journey, and all else that helps is had."""
        journeys, others = np.flatnonzero(self.party_sizes), self.party_sizes == 0
        best = np.zeros((len(self.row_upper), len(self.costs)))
        np.minimum.at(best, self.rows[self.starts[journeys]], (self.costs[:, journeys] * self.upper[journeys]).T)
        least = self.base + best.sum(axis=0) + np.minimum(0, self.costs[:, others]) @ self.upper[others]
        return [int(each) for each in least]

    def bears_on(self, measure: int) -> Mask:
        """The columns that can better this measure or an earlier one, themselves or by making room for others."""
        bears: Mask = self.costs[: measure + 1].any(axis=0) | (self.party_sizes == 0)
        bears[self.columns[self.values < 0]] = True
        return bears

    def cells_of(self, columns: Ints) -> tuple[Ints, Ints]:
        """For each cell of these columns: which of them it is in, and its place in the matrix."""
        lengths = self.starts[columns + 1] - self.starts[columns]
        owners = np.repeat(np.arange(len(columns)), lengths)
        return owners, np.arange(len(owners)) + (self.starts[columns] - lengths.cumsum() + lengths)[owners]

    def with_cabins(self, columns: Ints) -> Ints:
        """These columns, and those that supply their pools."""
        is_wanted = np.zeros(len(self.row_upper), bool)
        is_wanted[self.rows[self.cells_of(columns)[1]]] = True
        return np.union1d(columns, self.supplies[0][is_wanted[self.supplies[1]]])

    def without_idle_cabins(self, upper: Floats) -> Floats:
        """These upper bounds, with 0 for the cabins of pools that they let no journey use."""
        columns, rows, values = self.balances
        is_wanted = np.bincount(rows, upper[columns] * (values > 0), len(self.row_upper)) > 0
        upper = upper.copy()
        upper[self.supplies[0][~is_wanted[self.supplies[1]]]] = 0
        return upper

    def with_cabin_prices(self, reduced_costs: Floats, point: Floats, upper: Floats) -> Floats:
        """Equally valid reduced costs, in which a route through an empty pool bears the cost of its best cabin.

        Otherwise many dear routes look free, and none of them could be ruled out.
        """
        (columns, rows, values), (cabins, pools) = self.balances, self.supplies
        least = np.where(self.row_flights >= 0, PROHIBITIVE, 0)
        np.minimum.at(least, pools, np.where(upper[cabins] > 0, np.maximum(0, reduced_costs[cabins]), PROHIBITIVE))
        least[rows[point[columns] > 0]] = 0
        passed_on = reduced_costs + np.bincount(columns, least[rows] * values, len(point))
        passed_on[cabins[upper[cabins] == 0]] = 0
        return passed_on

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
            self.row_flights[binds],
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

    def add_rows(self, count: int, lower: ArrayLike, upper: ArrayLike, flights: ArrayLike = -1) -> Ints:
        bounds = np.empty((3, count))
        bounds[0], bounds[1], bounds[2] = lower, upper, flights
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
        row_lower, row_upper, flights = np.hstack(self._row_bounds)
        costs, upper, party_sizes = np.hstack(self._costs), np.hstack(self._upper), np.hstack(self._party_sizes)
        matrix = *np.divmod(places[values != 0], max(1, self._height)), values[values != 0]
        return Program(base, costs, upper, party_sizes, row_lower, row_upper, flights.astype(np.int64), *matrix)
