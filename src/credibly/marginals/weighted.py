"""Weighted draws. Each definition gives the unweighted one when the weights are equal."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..kernels.tails import narrowest_weighted
from .base import Diagnostics
from .draws import Draws
from .sample import SLIP, Sample, interpolate


class WeightedDraws(Sample):
    """`weights` are positive: one row for each row of draws, or one for all."""

    def __init__(
        self, rows: np.ndarray, weights: np.ndarray, chains: tuple[int, ...], single: bool = False
    ) -> None:
        super().__init__(rows, chains, single)
        weights = weights / weights.max(axis=1, keepdims=True)
        self.weights = weights / weights.mean(axis=1, keepdims=True)
        self._effective = np.broadcast_to(self.n**2 / (self.weights**2).sum(axis=1), self.size)
        self.draws = float(self._effective.min())

    def like(self, rows: np.ndarray) -> "WeightedDraws":
        copies = rows.shape[1] // self.n
        return WeightedDraws(rows, np.tile(self.weights, copies), self.chains)

    def _resampled(self, index: int, picks: np.ndarray, rows: np.ndarray) -> "WeightedDraws":
        weights = self.weights[index % len(self.weights)].take(picks)
        return WeightedDraws(rows, weights, self.chains)

    @cached_property
    def _sorted_weights(self) -> np.ndarray:
        order = self.ordered[1]
        if len(self.weights) == 1:
            return self.weights[0].take(order)
        return np.take_along_axis(self.weights, order, axis=1)

    @cached_property
    def _cumulative(self) -> np.ndarray:
        return self._sorted_weights.cumsum(axis=1)

    def _first_reaching(self, ladder: np.ndarray, heights: np.ndarray) -> np.ndarray:
        found = [row.searchsorted(height) for row, height in zip(ladder, heights, strict=True)]
        return np.minimum(found, self.n - 1)

    def quantile(self, levels: Sequence[float]) -> np.ndarray:
        """Each draw stands at the middle of its weight, the first at 0 and the last at 1."""
        middles = self._cumulative - self._sorted_weights / 2
        wanted = middles[:, :1] + np.multiply(levels, middles[:, -1:] - middles[:, :1])
        above = self._first_reaching(middles, wanted)
        below, each = np.maximum(above - 1, 0), np.arange(self.size)[:, None]
        start, stop = middles[each, below], middles[each, above]
        share = np.where(stop > start, (wanted - start) / (stop - start), 0.0).clip(0, 1)
        values = self.ordered[0]
        return interpolate(values[each, below], values[each, above], share)

    def _stepped_quantile(self, levels: Sequence[float]) -> np.ndarray:
        wanted = np.broadcast_to(np.multiply(levels, self.n) - SLIP, (self.size, len(levels)))
        ranks = self._first_reaching(self._cumulative, wanted)
        return np.take_along_axis(self.ordered[0], ranks, axis=1)

    def shortest(self, prob: float) -> np.ndarray:
        limits = np.empty((self.size, 2))
        narrowest_weighted(self.ordered[0], self._cumulative, prob * self.n + SLIP, limits)
        return limits

    def _shares(self, rows: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return weighted_shares(rows, self.weights, low, high)

    def _deviations(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean, and each draw's distance from it in multiples of `_unit`."""
        unit, first = self._unit[:, None], self._steady_rows[:, :1]
        origin = np.where(np.isfinite(first), first, 0.0)
        offsets = (self._steady_rows - origin) / unit
        shift = np.vecdot(offsets, self.weights)[:, None] / self.n
        return (origin + shift * unit)[:, 0], offsets - shift

    def _root_of_unbiased(self, squares: np.ndarray) -> np.ndarray:
        return np.sqrt(squares / (1 - 1 / self._effective)) * self._unit

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        mean, deviations = self._deviations()
        return mean, self._root_of_unbiased(np.vecdot(deviations**2, self.weights) / self.n)

    @cached_property
    def _unweighted(self) -> Draws:
        plain = Draws(self.rows, self.chains, self.single)
        plain.ordered = self.ordered
        return plain

    def r_hat(self) -> np.ndarray:
        # One run of weighted draws need be no chain: nested sampling climbs the likelihood.
        return self._unweighted.r_hat() if len(self.chains) > 1 else super().r_hat()

    def diagnostics(self) -> Diagnostics:
        terms = self._deviations()[1] * self.weights / self.n
        error = self._root_of_unbiased(np.vecdot(terms, terms)) * np.sqrt(self._memory())
        effective = np.where(self.constant, np.nan, self._effective)
        return Diagnostics(
            effective, effective, self.r_hat(), np.where(effective > 0, error, np.nan)
        )

    def _memory(self) -> np.ndarray:
        return self._unweighted._memory() if len(self.chains) > 1 else np.ones(self.size)


def weighted_shares(
    values: np.ndarray, weights: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """The share of the weight below `low`, from `low` to `high`, and above `high`."""
    below, above = values < low[:, None], values > high[:, None]
    sides = np.stack([np.vecdot(side, weights) for side in (below, ~(below | above), above)], 1)
    sides[np.isnan(low) | np.isnan(high)] = np.nan
    return sides / sides.sum(axis=1, keepdims=True)
