"""Equally weighted draws."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..kernels import mixing
from ..kernels import rows as passes
from ..kernels.ranks import Scored, normal_scores
from ..kernels.searching import places_in, ranked_distances
from ..kernels.tails import narrowest, sorted_tails
from .base import Diagnostics
from .caching import cached_property
from .sample import SLIP, Sample, interpolate

_LEAST_CHAIN = 4


@lru_cache(maxsize=8)
def _neighbours(levels: tuple[float, ...], n: int) -> tuple[np.ndarray, np.ndarray]:
    """The ranks below the quantiles and those above them; and how far between each lies."""
    positions = np.multiply(levels, n - 1)
    return np.concatenate([np.floor(positions), np.ceil(positions)]).astype(int), positions % 1


def _between(around: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return interpolate(around[:, : len(shares)], around[:, len(shares) :], shares)


class Draws(Sample):
    def __init__(self, rows: np.ndarray, chains: tuple[int, ...], single: bool = False) -> None:
        super().__init__(rows, chains, single)
        self.draws = self.n
        self._known_tails = (rows[:, :0], rows[:, :0])

    def like(self, rows: np.ndarray) -> "Draws":
        return Draws(rows, self.chains)

    def _sorted(self) -> np.ndarray:
        """Sorting is quicker where nobody asks where each value came from."""
        values = self.ordered[0] if "ordered" in self.__dict__ else np.sort(self.rows, axis=1)
        self._known_tails = (values, values)
        return values

    def tails(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The `k` least and the `k` greatest draws, in order."""
        if k > self._known_tails[0].shape[1]:
            self._known_tails = self._find_tails(k)
        low, high = self._known_tails
        return low[:, :k], high[:, -k:]

    def _find_tails(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """At least so many."""
        if "ordered" in self.__dict__ or 3 * k > self.n:
            return self.ordered[0], self.ordered[0]
        return sorted_tails(self.rows, k)

    def _ranked(self, ranks: np.ndarray) -> np.ndarray:
        if "ordered" in self.__dict__:
            return self.ordered[0].take(ranks, axis=1)
        low, high = self.tails(int(np.minimum(ranks + 1, self.n - ranks).max()))
        if self._known_tails[0].shape[1] == self.n:
            return self._known_tails[0].take(ranks, axis=1)
        in_low, picked = ranks < low.shape[1], np.empty((self.size, len(ranks)))
        picked[:, in_low], picked[:, ~in_low] = (
            low[:, ranks[in_low]],
            high[:, ranks[~in_low] - self.n],
        )
        return picked

    def quantile(self, levels: Sequence[float]) -> np.ndarray:
        ranks, shares = _neighbours(tuple(levels), self.n)
        return _between(self._ranked(ranks), shares)

    def _distances(self, at: np.ndarray, levels: Sequence[float]) -> np.ndarray:
        ranks, shares = _neighbours(tuple(levels), self.n)
        around = np.empty((self.size, len(ranks)))
        ranked_distances(self.ordered[0], np.array(at, float), ranks, around)
        return _between(around, shares)

    def _stepped_quantile(self, levels: Sequence[float]) -> np.ndarray:
        return self._ranked(np.ceil(np.multiply(levels, self.n) - SLIP).astype(int).clip(min=1) - 1)

    def shortest(self, prob: float) -> np.ndarray:
        low, high = self.tails(max(self.n - math.floor(prob * self.n + SLIP), 1))
        limits = np.empty((self.size, 2))
        narrowest(low, high, limits)
        return limits

    def _shares(self, rows: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        counts = np.empty((self.size, 3))
        if "ordered" in self.__dict__ and rows is self.rows:
            below, up_to = places_in(self.ordered[0], np.array([low, high]).T)
            counts[:, 0], counts[:, 2] = below[:, 0], self.n - up_to[:, 1]
            counts[:, 1] = np.maximum(up_to[:, 1] - below[:, 0], 0)
        else:
            passes.count_sides(rows, low, high, counts)
        counts[np.isnan(low) | np.isnan(high)] = np.nan
        return counts / self.n

    @cached_property
    def _sorted_weights(self) -> np.ndarray:
        return np.ones((1, self.n))

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        mean, sd = np.empty(self.size), np.empty(self.size)
        passes.moments(self._steady_rows, self._unit, mean, sd)
        return mean, sd

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        return self._moments

    @cached_property
    def _halves(self) -> tuple[int, np.ndarray | None]:
        """How many equal half chains there are, and their draws if some are left out."""
        usable = [length for length in self.chains if length >= _LEAST_CHAIN]
        if not usable:
            return 0, None
        length = min(usable)
        if length * len(usable) == self.n and length % 2 == 0:
            return 2 * len(usable), None
        half = np.arange(length // 2)
        starts = (np.cumsum(self.chains) - self.chains)[np.array(self.chains) >= _LEAST_CHAIN]
        kept = starts[:, None] + np.concatenate([half, half + length - len(half)])
        return 2 * len(usable), kept.ravel()

    def _in_halves(self, values: np.ndarray) -> np.ndarray:
        kept = self._halves[1]
        return values if kept is None else values.take(kept, axis=1)

    @cached_property
    def _trimmed(self) -> "Draws":
        return Draws(self._in_halves(self.rows), ())

    @property
    def _split(self) -> "Draws":
        # Not cached: a cycle would keep every block alive until the next collection.
        return self if self._halves[1] is None else self._trimmed

    def _score(self, *, keep: bool = False, size: bool = False) -> Scored:
        values, order = self._split.ordered
        found = normal_scores(values, order, self._halves[0], keep=keep, size=size)
        self._r_hats = found.r_hats
        return found

    @cached_property
    def _r_hats(self) -> np.ndarray:
        return self._score().r_hats

    @cached_property
    def _bulk_size(self) -> np.ndarray:
        return self._score(size=True).sizes

    def r_hat(self) -> np.ndarray:
        if not self._halves[0]:
            return super().r_hat()
        bulk, tail = self._r_hats.T
        return np.where(self.constant, np.nan, np.fmax(np.fmax(bulk, tail), self._thinned_r_hat()))

    def _thinned_r_hat(self) -> np.ndarray | float:
        """Cut to the shortest, longer chains could hide a drift. Thinned to it, they cannot."""
        least = min(length for length in self.chains if length >= _LEAST_CHAIN)
        if least == max(self.chains):
            return np.nan
        lengths = np.array(self.chains)
        starts, lengths = (own[lengths >= least] for own in (lengths.cumsum() - lengths, lengths))
        kept = starts[:, None] + np.arange(least) * lengths[:, None] // least
        return Draws(self.rows.take(kept.ravel(), axis=1), (least,) * len(kept)).r_hat()

    def _tail_size(self) -> np.ndarray:
        values, order = self._split.ordered
        counts = places_in(values, self.quantile((0.05, 0.95)))[1]
        return mixing.size_of_lowest(order, self._halves[0], counts).min(axis=1)

    def diagnostics(self) -> Diagnostics:
        halves = self._halves[0]
        if not halves:
            return super().diagnostics()
        of_mean = mixing.effective_size(self._split.rows, halves, unit=self._unit)
        found = np.array(
            [
                self._bulk_size,
                self._tail_size(),
                self.r_hat(),
                self.moments()[1] / np.sqrt(of_mean),
            ]
        )
        found[:, self.constant] = np.nan
        return Diagnostics(*found)

    def memory(self) -> np.ndarray:
        if not self._halves[0]:
            return np.ones(self.size)
        return self.n / np.minimum(self._bulk_size, self._tail_size())
