"""The interface that every statistic is written against."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..kernels.modes import MOST_ATOMS, MOST_MODES

MOST_SEGMENTS = MOST_MODES


class Shape(NamedTuple):
    """What sets each marginal apart from a plain hump."""

    multimodal: np.ndarray
    atoms: np.ndarray  # (marginals, MOST_ATOMS): point masses among continuous values, NaN-padded.


class Diagnostics(NamedTuple):
    ess_bulk: np.ndarray
    ess_tail: np.ndarray
    r_hat: np.ndarray
    mcse_mean: np.ndarray


class Marginal(ABC):
    """`size` marginals. Every answer is an array whose first axis runs over them."""

    size: int
    #: How many draws each rests on: the weights' effective size, or inf where it is exact.
    draws: float = np.inf

    @abstractmethod
    def quantile(self, levels: Sequence[float]) -> np.ndarray:
        """Shape (size, levels)."""

    @abstractmethod
    def shortest(self, prob: float) -> np.ndarray:
        """The narrowest interval that holds `prob`, shape (size, 2)."""

    @abstractmethod
    def masses(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The mass below `low`, from `low` to `high` inclusive, and above `high`: (size, 3)."""

    @abstractmethod
    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the standard deviation."""

    @abstractmethod
    def mode(self) -> np.ndarray:
        """The most probable value."""

    @abstractmethod
    def shape(self) -> Shape: ...

    @abstractmethod
    def split_region(self, prob: float) -> np.ndarray:
        """(size, MOST_SEGMENTS, 2): regions of several segments, and NaN for the others."""

    @property
    @abstractmethod
    def discrete(self) -> np.ndarray:
        """Whether each takes whole numbers only, or the values of a table."""

    @property
    def constant(self) -> np.ndarray:
        return np.zeros(self.size, bool)

    def between(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        """The mass strictly between. An infinite end is no bound, so infinite draws count."""
        low = np.where(low == -np.inf, low, np.nextafter(low, np.inf))
        high = np.where(high == np.inf, high, np.nextafter(high, -np.inf))
        return self.masses(low, high)[:, 1]

    def log_height(self, at: np.ndarray, side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log density at a point, and whether so few draws lie near that it is an upper bound.

        `side` is 1 or -1 where the point is the lower or upper bound of the support, else 0.
        Draws give NaN at a pole.
        """
        return np.full(self.size, np.nan), np.zeros(self.size, bool)

    def power_at(self, at: np.ndarray, side: np.ndarray, log_height: np.ndarray) -> np.ndarray:
        """The power of the distance from a bound that an exact density follows there; else NaN."""
        return np.full(self.size, np.nan)

    def height(self, at: np.ndarray, side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `log_height`, but the density itself."""
        log_height, bounded = self.log_height(at, side)
        return np.exp(log_height), bounded

    def extent(self) -> np.ndarray:
        """The least and the greatest value, shape (size, 2)."""
        return self.quantile((0.0, 1.0))

    def offset(self, values: np.ndarray, origin: np.ndarray) -> np.ndarray:
        """How far `values` lie above `origin`."""
        return np.where(values == origin, 0.0, values - origin)

    def equal_tailed(self, prob: float) -> np.ndarray:
        """The interval that leaves the same mass on each side, shape (size, 2)."""
        return self.quantile(tail_levels(prob))

    def region(self, prob: float) -> np.ndarray:
        """The smallest union of intervals that holds `prob`, shape (size, MOST_SEGMENTS, 2)."""
        limits = self.split_region(prob)
        single = np.isnan(limits[:, 1, 0])
        if single.any():
            limits[single, 0] = self.shortest(prob)[single]
        return limits

    def stretches(self, limits: np.ndarray) -> np.ndarray:
        """Intervals (..., segments, 2) as stretches of a line. An arc can make two."""
        return limits

    def r_hat(self) -> np.ndarray:
        return np.full(self.size, np.nan)

    def diagnostics(self) -> Diagnostics:
        return Diagnostics(*np.full((4, self.size), np.nan))

    def no_atoms(self) -> np.ndarray:
        return np.full((self.size, MOST_ATOMS), np.nan)

    def no_segments(self) -> np.ndarray:
        return np.full((self.size, MOST_SEGMENTS, 2), np.nan)


def tail_levels(prob: float) -> tuple[float, float]:
    """0.95 gives 0.025, which (1 - 0.95) / 2 misses."""
    return round((1 - prob) / 2, 15), round((1 + prob) / 2, 15)
