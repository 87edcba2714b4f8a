"""Weighted draws. Each definition gives the unweighted one when the weights are equal."""

from collections.abc import Sequence

import numpy as np

from ..kernels import mixing
from ..kernels.searching import places_in
from ..kernels.tails import narrowest_weighted
from ..kernels.weighing import weigh_sides
from .base import Diagnostics
from .caching import cached_property
from .draws import Draws
from .sample import SLIP, Sample, interpolate

#: A chain with repeat counts is written out to at most this many times its rows, by thinning.
_MOST_WRITTEN_OUT = 16
#: A draw pulls on quantiles within so many times its weight, so one of next to none pulls on none.
_MOST_PULL = 100
#: In mean weights. To start from the middle of a heavier end would shift every level.
_HEAVIEST_END = 10


class WeightedDraws(Sample):
    """`weights` are positive: one row for each row of draws, or one for all."""

    def __init__(
        self, rows: np.ndarray, weights: np.ndarray, chains: tuple[int, ...], single: bool = False
    ) -> None:
        super().__init__(rows, chains, single)
        self._given_weights = weights
        weights = weights / weights.max(axis=1, keepdims=True)
        self.weights = weights / weights.mean(axis=1, keepdims=True)
        self._effective = np.broadcast_to(self.n**2 / (self.weights**2).sum(axis=1), self.size)
        self.draws = float(self._effective.min())

    def like(self, rows: np.ndarray) -> "WeightedDraws":
        copies = rows.shape[1] // self.n
        return WeightedDraws(rows, np.tile(self._given_weights, copies), self.chains)

    @cached_property
    def _sorted_weights(self) -> np.ndarray:
        order = self.ordered[1]
        if len(self.weights) == 1:
            return self.weights[0].take(order)
        return np.take_along_axis(self.weights, order, axis=1)

    @cached_property
    def _middles(self) -> np.ndarray:
        return self._cumulative - self._sorted_weights / 2

    def _first_reaching(self, ladder: np.ndarray, heights: np.ndarray) -> np.ndarray:
        return np.minimum(places_in(ladder, heights)[0], self.n - 1)

    @cached_property
    def _total_count(self) -> float:
        """How many draws the rows stand for, if the weights are whole numbers; else 0."""
        counts = self._given_weights
        return float(counts.sum()) if len(counts) == 1 and (counts == counts.round()).all() else 0.0

    def quantile(self, levels: Sequence[float]) -> np.ndarray:
        """Each draw stands at the middle of its weight, the first at 0 and the last at 1.

        With repeat counts, each of its copies does.
        """
        each, values = np.arange(self.size)[:, None], self.ordered[0]
        if 0 < self._total_count < 2**40:
            positions = np.multiply(levels, self._total_count - 1)
            ranks = (np.floor(positions) + np.array([[0.5], [1.5]])) * self.n / self._total_count
            low, high = (
                values[each, self._first_reaching(self._cumulative, np.tile(own, (self.size, 1)))]
                for own in ranks
            )
            return interpolate(low, high, positions % 1)
        middles = self._middles
        first, last = np.minimum(self._sorted_weights[:, [0, -1]], _HEAVIEST_END).T[..., None] / 2
        wanted = first + np.multiply(levels, self._cumulative[:, -1:] - last - first)
        above = self._first_reaching(middles, wanted)
        below = np.maximum(above - 1, 0)
        border, weights = self._cumulative[each, below], self._sorted_weights
        start = np.maximum(middles[each, below], border - _MOST_PULL * weights[each, above])
        stop = np.minimum(middles[each, above], border + _MOST_PULL * weights[each, below])
        share = np.where(stop > start, (wanted - start) / (stop - start), wanted > stop).clip(0, 1)
        return interpolate(values[each, below], values[each, above], share)

    def _distances(self, at: np.ndarray, levels: Sequence[float]) -> np.ndarray:
        return self.like(np.abs(self.rows - at[:, None])).quantile(levels)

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

    @cached_property
    def _deviations(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean, and each draw's distance from it in multiples of `_unit`."""
        unit, first = self._unit[:, None], self._steady_rows[:, :1]
        origin = np.where(np.isfinite(first), first, 0.0)
        offsets = self._steady_rows - origin
        offsets /= unit
        shift = np.vecdot(offsets, self.weights)[:, None] / self.n
        offsets -= shift
        return (origin + shift * unit)[:, 0], offsets

    def _root_of_unbiased(self, squares: np.ndarray) -> np.ndarray:
        return np.sqrt(squares / (1 - 1 / self._effective)) * self._unit

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        mean, deviations = self._deviations
        return mean, self._root_of_unbiased(np.vecdot(deviations**2, self.weights) / self.n)

    @cached_property
    def _unweighted(self) -> Draws:
        plain = Draws(self.rows, self.chains, self.single)
        plain.ordered = self.ordered
        return plain

    @cached_property
    def written_out(self) -> Draws | None:
        """The chains that the rows stand for, if the weights are repeat counts."""
        if len(self.weights) > 1 or not self.chains:
            return None
        counts = self._given_weights[0]
        if (counts != counts.round()).any():
            counts = counts / counts.min()
        if counts.max() > 1e9 or np.abs(counts - counts.round()).max() > 1e-6:
            return None
        ends = counts.round().cumsum()
        steps = np.arange(0, ends[-1], np.ceil(ends[-1] / self.n / _MOST_WRITTEN_OUT))
        lengths = np.diff(steps.searchsorted(ends[np.cumsum(self.chains) - 1]), prepend=0)
        rows = self.rows.take(ends.searchsorted(steps, side="right"), axis=1)
        return Draws(rows, tuple(lengths.tolist()), self.single)

    def r_hat(self) -> np.ndarray:
        """Importance weights are no part of the run, so the chains are judged without them."""
        return (self.written_out or self._unweighted).r_hat()

    def diagnostics(self) -> Diagnostics:
        if self.written_out:
            return self.written_out.diagnostics()
        deviations = self._deviations[1]
        terms = deviations * (self.weights / self.n)
        error = self._root_of_unbiased(np.vecdot(terms, terms))
        bulk = tail = self._effective
        plain = self._unweighted
        if plain._halves[0]:
            error = error / np.sqrt(self._efficiency(plain._in_halves(terms)))
            bulk = np.fmin(bulk, self._size_for_mean_of(plain._score(keep=True).scores))
            for cut in self.quantile((0.05, 0.95)).T:
                tail = np.fmin(tail, self._size_for_mean_of(plain._split.rows <= cut[:, None]))
        found = np.array([bulk, tail, self.r_hat(), error])
        found[:, self.constant] = np.nan
        return Diagnostics(*found)

    def _efficiency(self, terms: np.ndarray) -> np.ndarray:
        """What one term of a sum along the half chains is worth, in independent terms."""
        return mixing.effective_size(terms, self._unweighted._halves[0]) / terms.shape[1]

    def _size_for_mean_of(self, values: np.ndarray) -> np.ndarray:
        """How many independent, unweighted draws would give this weighted mean as precisely."""
        weights = self._unweighted._in_halves(self.weights)
        weights = weights / weights.sum(axis=1, keepdims=True)
        # From the first value, so that an event that always happens leaves no rounding error.
        deviations = np.subtract(values, values[:, :1], dtype=float)
        deviations -= np.vecdot(deviations, weights)[:, None]
        terms = deviations * weights
        return np.vecdot(deviations, terms) / np.vecdot(terms, terms) * self._efficiency(terms)

    def memory(self) -> np.ndarray:
        return self._unweighted.memory()


class GridPoints(WeightedDraws):
    """A quantity derived from the axes of a grid. Nothing in it is random, so nothing is rerun."""


def weighted_shares(
    values: np.ndarray, weights: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """The share of the weight below `low`, from `low` to `high`, and above `high`."""
    sides = np.empty((len(values), 3))
    low, high = np.broadcast_to([low, high], (2, len(values)))
    weigh_sides(
        *(np.require(own, float, ("C", "W")) for own in (values, weights, low, high)), sides
    )
    sides[np.isnan(low) | np.isnan(high)] = np.nan
    return sides / sides.sum(axis=1, keepdims=True)
