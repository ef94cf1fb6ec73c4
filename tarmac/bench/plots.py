"""The report's plots, as SVG. Each is as wide as a phone, with a row's name above its mark, so nothing is shrunk."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

from tarmac.bench.intervals import Estimate
from tarmac.outputs.page import render_page

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#555555", "#56b4e9", "#d55e00", "#f0e442")  # Okabe and Ito's.
WIDTH, MARGIN = 330, 28  # In pixels.
MOST_STEPS = 4


@dataclass(frozen=True)
class Intervals:
    """A dot and its interval for each row."""

    title: str
    estimates: Sequence[Estimate | None]


@dataclass(frozen=True)
class Stacks:
    """A bar for each row, made of these parts."""

    title: str
    parts: Mapping[str, Sequence[float]]


def ticks_for(values: Sequence[float]) -> list[float]:
    """Round numbers that span the values and zero."""
    low, high = min([0, *values]), max([0, *values])
    rough = (high - low) / MOST_STEPS or 1
    power = 10 ** math.floor(math.log10(rough))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= rough)
    first, last = math.floor(low / step), math.ceil(high / step)
    return [round(n * step, 12) for n in range(first, max(last, first + 1) + 1)]


def _short(number: float) -> str:
    size, letter = next(each for each in ((1e6, "M"), (1e3, "k"), (1, "")) if abs(number) >= each[0] or each[0] == 1)
    return f"{number / size:g}{letter}"


def draw(rows: Sequence[str], panel: Intervals | Stacks) -> str:
    is_stacked = isinstance(panel, Stacks)
    if isinstance(panel, Stacks):
        edges = [[0, *accumulate(amounts)] for amounts in zip(*panel.parts.values(), strict=True)]
    else:
        edges = [[each.mean + n * (each.margin or 0) for n in (-1, 0, 1)] if each else [] for each in panel.estimates]
    ticks = ticks_for([edge for row in edges for edge in row])

    def x(value: float) -> float:
        return round(MARGIN + (WIDTH - 2 * MARGIN) * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    places = [list(map(x, row)) for row in edges]
    return render_page(
        Path(__file__).with_name("plot.svg"),
        width=WIDTH,
        title=panel.title,
        rows=list(zip(rows, [list(pairwise(row)) for row in places] if is_stacked else places, strict=True)),
        ticks=[(x(tick), _short(tick)) for tick in ticks],
        parts=list(panel.parts) if isinstance(panel, Stacks) else [],
        colours=COLOURS,
    ).decode()
