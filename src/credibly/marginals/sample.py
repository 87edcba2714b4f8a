"""What plain and weighted draws have in common."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from ..kernels import modes, peaks, regions
from ..kernels import rows as passes
from ..kernels.ordering import sort_rows
from ..kernels.searching import places_in
from ..kernels.weighing import accumulate
from .base import Marginal, Shape, tail_levels
from .caching import cached_property
from .local_fit import fitted_height

#: Counts of draws closer than this are equal: 0.57 * 100 is 57.
SLIP = 1e-7


class Sample(Marginal):
    """Rows of float64 draws, none of them NaN or -0.0, with the chains end to end.

    `chains` holds their lengths. It is empty where the order of the draws means nothing.
    """

    def __init__(self, rows: np.ndarray, chains: tuple[int, ...], single: bool = False) -> None:
        self.rows = rows
        self.size, self.n = rows.shape
        self.chains = chains
        #: Whether the draws were float32, whose rounding is coarser.
        self.single = single

    @abstractmethod
    def like(self, rows: np.ndarray) -> "Sample":
        """Other values of the same draws."""

    @abstractmethod
    def _stepped_quantile(self, levels: Sequence[float]) -> np.ndarray:
        """The least draw at which the distribution function reaches each level."""

    @abstractmethod
    def _distances(self, at: np.ndarray, levels: Sequence[float]) -> np.ndarray:
        """The quantiles of the draws' distances from a point."""

    @abstractmethod
    def _shares(self, rows: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray: ...

    @property
    @abstractmethod
    def _sorted_weights(self) -> np.ndarray:
        """Weights that average 1, for each row or one row for all."""

    @abstractmethod
    def memory(self) -> np.ndarray:
        """The autocorrelation time of each row, in draws."""

    @cached_property
    def ordered(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted rows, and where each value came from."""
        return sort_rows(self.rows)

    @cached_property
    def discrete(self) -> np.ndarray:
        whole = np.empty(self.size, bool)
        passes.flag_whole(self.rows, whole)
        return whole

    @cached_property
    def constant(self) -> np.ndarray:
        constant = np.empty(self.size, bool)
        passes.flag_constant(self.rows, 4e-7 if self.single else 2e-15, constant)
        return constant

    @cached_property
    def _unit(self) -> np.ndarray:
        """A scale on which squares neither overflow nor vanish."""
        values = self.ordered[0]
        reach = np.maximum(-values[:, 0], values[:, -1])
        return np.where((reach > 1e-300) & (reach < np.inf), reach, 1.0)

    @cached_property
    def _steady_rows(self) -> np.ndarray:
        """Rounding error must not put half of a constant on each side of itself."""
        if not self.constant.any():
            return self.rows
        rows = self.rows.copy()
        rows[self.constant] = np.sort(rows[self.constant])[:, self.n // 2, None]
        return rows

    @cached_property
    def _survey(self) -> modes.Survey:
        found = modes.survey(*self.ordered, self._sorted_weights, self.discrete, bool(self.chains))
        found.valleys[self.constant] = found.atoms[self.constant] = np.nan
        return found

    def masses(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return self._shares(self._steady_rows, np.array(low, float), np.array(high, float))

    def equal_tailed(self, prob: float) -> np.ndarray:
        levels = tail_levels(prob)
        if self.discrete.all():
            return self._stepped_quantile(levels)
        limits = self.quantile(levels)
        if self.discrete.any():
            limits[self.discrete] = self._stepped_quantile(levels)[self.discrete]
        return limits

    def shape(self) -> Shape:
        return Shape(~np.isnan(self._survey.valleys[:, 0]), self._survey.atoms)

    def split_region(self, prob: float) -> np.ndarray:
        limits, found = self.no_segments(), self._survey
        if self.shape().multimodal.any():
            values, weights, target = self.ordered[0], self._sorted_weights, prob * self.n + SLIP
            regions.find_regions(
                values, weights, found.valleys, found.step, found.noise, target, limits
            )
            # With point masses, the search can end on a union that one interval beats.
            lower, upper = self.shortest(prob).T
            limits[np.nansum(np.diff(limits), axis=(1, 2)) > self.offset(upper, lower)] = np.nan
        return limits

    def _sorted(self) -> np.ndarray:
        return self.ordered[0]

    def mode(self) -> np.ndarray:
        values, weights = self._sorted(), self._sorted_weights
        noise = np.broadcast_to((weights**2).mean(axis=1), self.size).copy()
        by_rank, counted, tied = np.zeros((3, self.size), bool)
        commonest = values[:, 0]
        peaks.flag_tied(values, tied)
        if self.constant.any() or tied.any():
            found = self._survey
            commonest, noise = found.commonest, np.maximum(noise, found.noise * tied)
            few = found.distinct <= self.n / np.where(self.discrete, 8, 20)
            by_rank = few & (found.copied == 0)
            counted = ~np.isnan(found.atoms[:, 0]) | self.constant | (found.distinct < 2)
        peak = peaks.fitted_peaks(values, weights, noise, by_rank)
        peak = np.where(self.discrete, peak.round(), peak)
        # At a bound, chance decides at which of the outermost draws an interval starts.
        edge = self.n // 50
        outermost = ~by_rank & ((peak < values[:, edge]) | (peak > values[:, -1 - edge]))
        for prob in (0.8, 0.9, 0.95) if outermost.any() else ():
            low, high = self.shortest(prob).T
            inside = peak.clip(low, high)
            peak = np.where(outermost & (abs(inside - peak) < (high - low) / 20), inside, peak)
        return np.where(counted, commonest, peak)

    def log_height(self, at: np.ndarray, side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        height, bounded = fitted_height(self, self._distances, self._shares_between, at, side)
        return np.log(height), bounded

    @cached_property
    def _cumulative(self) -> np.ndarray:
        so_far = np.empty(self._sorted_weights.shape)
        accumulate(self._sorted_weights, so_far)
        return so_far

    @cached_property
    def _shares_so_far(self) -> np.ndarray:
        return np.pad(self._cumulative, ((0, 0), (1, 0))) / self.n

    def _shares_between(self, edges: np.ndarray) -> np.ndarray:
        places = places_in(self.ordered[0], edges)[0]
        return np.diff(np.take_along_axis(self._shares_so_far, places, axis=1))


def interpolate(low: np.ndarray, high: np.ndarray, share: np.ndarray) -> np.ndarray:
    """NumPy's rule for a quantile between two draws, with inf as an ordered value."""
    step, nearer_high = high - low, share >= 0.5
    between = np.where(nearer_high, high, low) + step * (share - nearer_high)
    if np.isfinite(step).all():
        return between
    unbounded = np.where(low == -np.inf, low, low * (1 - share) + high * share)
    return np.where(
        (share == 0) | (low == high), low, np.where(np.isfinite(step), between, unbounded)
    )
