"""Means and paired differences over seeds, with 95% intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, stdev

from scipy.special import betaincinv, stdtrit  # scipy.stats takes a second to import.

from tarmac.bench.figures import Figures

TAIL = 0.025  # On each side of a 95% interval.

Series = Mapping[int, Figures]  # One arm's figures on one scenario, by seed.


@dataclass(frozen=True)
class Estimate:
    mean: float
    margin: float | None  # Half the interval's width. One run gives none.

    @property
    def excludes_zero(self) -> bool:
        return self.margin is not None and abs(self.mean) > self.margin

    def text(self, *, is_difference: bool = False) -> str:
        size = max(abs(self.mean), self.margin or 0)
        places = 0 if size >= 100 or not size else 1 if size >= 1 else 2 if size >= 0.1 else 3 if size >= 0.01 else 5
        mean = f"{self.mean:{'+' if is_difference and self.mean else ''},.{places}f}"
        margin = "" if self.margin is None else f" ± {self.margin:,.{places if self.margin else 0}f}"
        return mean + margin + (" †" if is_difference and self.excludes_zero else "")


@cache
def _t(runs: int) -> float:
    return float(stdtrit(runs - 1, 1 - TAIL))


def estimate(values: Sequence[float]) -> Estimate | None:
    """Student's interval."""
    if len(values) < 2:
        return Estimate(values[0], None) if values else None
    margin = _t(len(values)) * stdev(values) / len(values) ** 0.5
    return Estimate(round(fmean(values), 9), round(margin, 9))


def mean_of(series: Series, name: str) -> Estimate | None:
    return estimate([figures[name] for figures in series.values() if name in figures])


def pairs(first: Series, second: Series) -> list[tuple[Figures, Figures]]:
    """A seed on which either arm failed to run is left out."""
    return [(first[seed], second[seed]) for seed in first if seed in second]


def difference(first: Series, second: Series, name: str) -> Estimate | None:
    """The first less the second, seed by seed."""
    return estimate([a[name] - b[name] for a, b in pairs(first, second) if name in a and name in b])


@cache
def share(hits: int, runs: int) -> str:
    """With Clopper and Pearson's interval, which stays honest when every seed agrees."""
    if runs == 1:
        return "yes, on the one case" if hits else "no, on the one case"
    low = betaincinv(hits, runs - hits + 1, TAIL) if hits else 0
    high = betaincinv(hits + 1, runs - hits, 1 - TAIL) if hits < runs else 1
    return f"{hits} of {runs} seeds ({low:.0%} to {high:.0%})"
