"""The height of the density of continuous draws, by local likelihood (Loader 1996).

A polynomial is fitted to the log density on the widest window where it fits. Unlike a kernel
estimate, that neither flattens a peak nor halves the density at a bound.
"""

from collections.abc import Callable

import numpy as np

from ..kernels.peaks import BINS, log_polynomials
from .base import Marginal

#: Fewer draws than this near a point give only a bound on its density.
NEAR = 10
#: The 95% upper limit of a Poisson mean after a count of NEAR.
NEAR_AT_MOST = 17.0
_EDGES = np.linspace(0, 1, BINS + 1)
_CLEAR = 3.5  # Standard errors.


def fitted_height(
    marginal: Marginal,
    distances: Callable[[np.ndarray, list[float]], np.ndarray],
    shares_between: Callable[[np.ndarray], np.ndarray],
    at: np.ndarray,
    side: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """`Marginal.height`, given the quantiles of each draw's distance from the point."""
    n = marginal.draws
    shares = [share for share in 0.6 / 2.0 ** np.arange(8, -1, -1) if share * n >= 4 * NEAR]
    first, nearest, *reaches = distances(at, [0.0, min(NEAR / n, 1.0), *shares]).T
    crude = NEAR / (n * nearest * np.where(side, 1, 2))
    height, (least, most) = crude, marginal.extent().T
    for i, reach in enumerate(reaches):
        # Bins past the last draw may lie past a bound, where the curve does not go on.
        low, high = np.fmax(at - reach, np.fmin(least, at)), np.fmin(at + reach, np.fmax(most, at))
        counts = n * shares_between(low[:, None] + (high - low)[:, None] * _EDGES)
        (constant, slope, bend), misfit = (own.T for own in log_polynomials(counts, 2))
        position = (at - low) / (high - low)
        count = np.exp(constant + position * (slope + position * bend))
        fits = (misfit < 17) | (i == 0)  # The 95% point on nine degrees of freedom.
        height = np.where(fits, count * BINS / (n * (high - low)), height)
    below, _, above = marginal.masses(at, at).T * n
    in_a_tail = (side == 0) & (np.minimum(below, above) < NEAR / 2)
    # That all draws lie on one side does not show that they reach the point.
    in_a_tail |= (side != 0) & ((first > nearest / 2) | (not reaches))
    extrapolated = ~((height > crude / 3) & (height < crude * 3))
    # Where draws are this sparse, the density rises from the point towards the nearest of them.
    bounded = in_a_tail | extrapolated
    if side.any():
        trend = trend_at_bound(marginal, at, side)
        bounded = np.where(trend, trend < 0, bounded)
        height = np.where(trend > 0, np.nan, height)
    return np.where(bounded, NEAR_AT_MOST / (n * nearest), height), bounded


def trend_at_bound(marginal: Marginal, at: np.ndarray, side: np.ndarray) -> np.ndarray:
    """-1 where the density clearly falls away towards a bound, 1 where it has a pole, else 0.

    Where it is level, the nearest draws' log distances average 1 less than the next one's (Hill
    1975).
    """
    n = marginal.draws
    count = int(min(max(8 * NEAR, np.sqrt(n)), n / 8))
    if count < NEAR:
        return np.zeros(marginal.size)
    distances = distances_from_bound(marginal, at, side, np.arange(count + 1) / n)
    # The cap keeps a draw that was rounded onto the bound from making a pole.
    logs = np.fmin(np.log(distances[:, -1:] / distances[:, :-1]), np.log(count) + 4)
    score = (np.cbrt(logs.mean(axis=1)) - 1) * 3 * np.sqrt(count)  # That root is about normal.
    return np.sign(score) * (abs(score) > _CLEAR) * (side != 0)


def distances_from_bound(
    marginal: Marginal, at: np.ndarray, side: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """Those within which these shares of the draws lie."""
    low, high = np.hsplit(marginal.quantile([*shares, *(1 - shares)]), 2)
    return abs(np.where(side[:, None] > 0, low, high) - at[:, None])
