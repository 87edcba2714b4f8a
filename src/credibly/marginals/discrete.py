"""Discrete distributions, exactly, from a table of their values and probabilities."""

from collections.abc import Sequence

import numpy as np

from .base import MOST_SEGMENTS, Marginal, Shape
from .caching import cached_property
from .continuous import Exact
from .laws import Law
from .transformed import NEGLIGIBLE
from .weighted import weighted_shares

_SLIP = 1e-12
_MOST_TABLED = 20_000_000


class Tabled(Marginal):
    """Rows of ascending values, and the probability of each."""

    def __init__(self, values: np.ndarray, probabilities: np.ndarray) -> None:
        self.size = len(values)
        self._table = values, probabilities

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray) -> "Tabled":
        """From rows of values in any order, with repeats, and weights of any sum."""
        order = values.argsort(axis=1)
        values, weights = (np.take_along_axis(a, order, axis=1) for a in (values, weights))
        merged_values, merged = values[:, -1:].repeat(values.shape[1], 1), np.zeros(values.shape)
        for i, row in enumerate(values):
            distinct, starts = np.unique(row, return_index=True)
            merged_values[i, : len(starts)] = distinct
            merged[i, : len(starts)] = np.add.reduceat(weights[i], starts)
        return cls(merged_values, merged / merged.sum(axis=1, keepdims=True))

    @property
    def discrete(self) -> np.ndarray:
        return np.ones(self.size, bool)

    @property
    def constant(self) -> np.ndarray:
        return self.moments()[1] == 0

    def quantile(self, levels: Sequence[float]) -> np.ndarray:
        values, probabilities = self._table
        cumulative = probabilities.cumsum(axis=1)
        ranks = [(cumulative < max(level - _SLIP, 1e-300)).sum(axis=1) for level in levels]
        return np.take_along_axis(values, np.stack(ranks, 1).clip(max=values.shape[1] - 1), 1)

    def masses(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return weighted_shares(*self._table, low, high)

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        values, probabilities = self._table
        values = np.where(probabilities > 0, values, 0.0)
        mean = np.vecdot(values, probabilities)
        return mean, np.sqrt(np.vecdot((values - mean[:, None]) ** 2, probabilities))

    def mode(self) -> np.ndarray:
        values, probabilities = self._table
        top = probabilities >= probabilities.max(axis=1, keepdims=True) * (1 - _SLIP)
        return values[np.arange(self.size), top.argmax(axis=1)]

    def shortest(self, prob: float) -> np.ndarray:
        """Of the narrowest intervals that hold `prob`, the one that holds the most."""
        limits = np.empty((self.size, 2))
        for i, (values, probabilities) in enumerate(zip(*self._table, strict=True)):
            through = probabilities.cumsum()
            before = through - probabilities
            last = through.searchsorted(before + min(prob, through[-1]) - _SLIP)
            last = last[last < len(values)]
            widths, held = values[last] - values[: len(last)], through[last] - before[: len(last)]
            widths[values[last] == values[: len(last)]] = 0  # inf - inf
            first = np.where(widths <= widths.min() * (1 + _SLIP), held.round(12), 0).argmax()
            limits[i] = values[first], values[last[first]]
        return limits

    def shape(self) -> Shape:
        probabilities = self._table[1]
        from_left = np.maximum.accumulate(probabilities, axis=1)
        from_right = np.maximum.accumulate(probabilities[:, ::-1], axis=1)[:, ::-1]
        dips = np.minimum(from_left, from_right) > probabilities * (1 + 1e-6) + NEGLIGIBLE
        return Shape(dips.any(axis=1), self.no_atoms())

    def split_region(self, prob: float) -> np.ndarray:
        result, (values, probabilities) = self.no_segments(), self._table
        for i in np.flatnonzero(self.shape().multimodal):
            likeliest = np.argsort(-probabilities[i].round(14), kind="stable")
            needed = probabilities[i, likeliest].cumsum().searchsorted(prob - _SLIP) + 1
            taken = np.sort(likeliest[:needed])
            gaps = np.diff(taken)
            widest = np.argsort(-gaps, kind="stable")[: MOST_SEGMENTS - 1]
            breaks = np.sort(widest[gaps[widest] > 1])
            if len(breaks):
                result[i, : len(breaks) + 1, 0] = values[i, taken[np.append(0, breaks + 1)]]
                result[i, : len(breaks) + 1, 1] = values[i, taken[np.append(breaks, -1)]]
        return result


class Discrete(Exact, Tabled):
    """A distribution on the whole numbers, tabled only for the answers that need it."""

    @cached_property
    def _table(self) -> tuple[np.ndarray, np.ndarray]:  # type: ignore[override]
        return tabulate(self.law)

    def quantile(self, levels: Sequence[float]) -> np.ndarray:
        # SciPy puts the zero quantile one below the support.
        return super().quantile([max(level, 1e-300) for level in levels])


def tabulate(law: Law) -> tuple[np.ndarray, np.ndarray]:
    """The values and their probabilities, as far into the tails as a table of fair size goes."""
    if law.listed is not None:
        return law.listed[0][None].astype(float), law.listed[1][None]
    median = law.ppf(np.array([0.5]))
    # SciPy finds a far quantile of a heavy tail by summing up to it, so widen step by step.
    reach = 16
    while True:
        low, high = median - reach, median + reach
        outside = (law.cdf(low - 1) + law.sf(high)).max()
        full = 8 * reach * law.size > _MOST_TABLED
        if outside < _SLIP or (outside < 1e-4 and reach > 1 << 17) or full:
            break
        reach *= 2
    if outside > 1e-3:
        raise ValueError(
            f"The distribution spreads over more than {_MOST_TABLED // 4:,} whole numbers, too "
            'many for an exact shortest interval. Use `eti` or ci_kind="eti", or pass draws.'
        )
    values = low + np.arange(2 * reach + 1)
    return values, law.density(values)
