"""The shortest interval, estimated with less noise than the narrowest window of draws has."""

import math

import numpy as np

from ..kernels.rows import count_outside
from ..kernels.steady import steady_limits
from .base import Marginal
from .circular import Circular
from .draws import Draws
from .sample import SLIP, Sample
from .weighted import WeightedDraws

#: With fewer effective draws than this outside the interval, or inside, there is nothing to fit.
_LEAST_DRAWS = 10
_PROBE = 128
_LEAST_ATOM = 0.02
#: Batches miss the clumps that cross their ends.
_BATCH_SHORTFALL = 4 / 3


@np.errstate(invalid="ignore", divide="ignore")  # Draws may be infinite, or all alike.
def steady_shortest(marginal: Marginal, prob: float) -> np.ndarray:
    """The interval that holds `prob` and has equal fitted densities at its ends: (size, 2).

    It is `marginal.shortest(prob)` where there is no density to fit: for distributions, whole
    numbers, constants, point masses, infinite draws and very few draws.
    """
    if isinstance(marginal, Circular):
        return marginal.wrapped(steady_shortest(marginal.line, prob))
    if isinstance(marginal, WeightedDraws) and marginal.written_out and not marginal.discrete.any():
        marginal = marginal.written_out
    if not isinstance(marginal, Sample) or marginal.discrete.all():
        return marginal.shortest(prob)
    if min(prob, 1 - prob) * marginal.draws < _LEAST_DRAWS - SLIP:
        return marginal.shortest(prob)

    n = marginal.n
    windows = n - math.floor(prob * n + SLIP)
    depth = min(2 * windows, (n + windows) // 2)
    shares = (np.arange(depth) + 0.5) / n
    logits, log_steps = np.log(shares / (1 - shares)), -np.log(shares * (1 - shares))
    # On average, a share r / (n + 1) of the posterior lies beyond the r-th draw from an end.
    outward = (windows + 1 - (1 - prob) * (n + 1)) / 2
    low, high = _tails(marginal, depth)
    limits = np.full((marginal.size, 2), np.nan)
    clumps = _clumps(marginal, low[:, windows // 2], high[:, -1 - windows // 2])
    dispersion = n / marginal.draws
    steady_limits(low, high, logits, log_steps, windows, outward, dispersion, clumps, limits)

    plain = ~np.isfinite(limits).all(axis=1) | marginal.discrete | marginal.constant
    plain |= _has_point_mass(marginal)
    if plain.any():
        limits[plain] = marginal.shortest(prob)[plain]
    return limits


def _tails(sample: Sample, depth: int) -> tuple[np.ndarray, np.ndarray]:
    """The least and greatest draws in order, or the quantiles that stand for them under weights."""
    if isinstance(sample, Draws):
        return sample.tails(depth)
    levels = np.arange(depth) / (sample.n - 1)
    return sample.quantile(levels.tolist()), sample.quantile((1 - levels[::-1]).tolist())


def _clumps(sample: Sample, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """How many draws outside the limits are worth one independent draw, by batch means."""
    clumps = np.ones(sample.size)
    if not sample.chains:
        return clumps
    length = 1 << (sample.n.bit_length() // 2)
    counts = np.empty((sample.size, sample.n // length))
    count_outside(sample.rows, low.copy(), high.copy(), counts)
    mean = counts.mean(axis=1)
    ratio = counts.var(axis=1, ddof=1) / (mean * (1 - mean / (sample.n // counts.shape[1])))
    # Independent draws stay at 1, so that their order does not matter.
    sticky = np.flatnonzero(ratio > 1 + 5 * math.sqrt(2 / counts.shape[1]))
    # Values that were sorted, as quantiles or a grid are, are no chain.
    steps = np.sign(np.diff(sample.rows[sticky, : _PROBE * 2], axis=1))
    sticky = sticky[np.abs(steps.sum(axis=1)) < 0.8 * np.abs(steps).sum(axis=1)]
    clumps[sticky] += _BATCH_SHORTFALL * (ratio[sticky] - 1)
    return clumps


def _has_point_mass(sample: Sample) -> np.ndarray:
    """Whether a value that recurs in a probe of the draws holds a real share of them all."""
    probe = np.sort(sample.rows[:, :: max(sample.n // _PROBE, 1)], axis=1)
    recurs = probe[:, 2:] == probe[:, :-2]
    if not recurs.any():
        return np.zeros(sample.size, bool)
    value = probe[np.arange(sample.size), recurs.argmax(axis=1)]
    return recurs.any(axis=1) & (sample.masses(value, value)[:, 1] >= _LEAST_ATOM)
