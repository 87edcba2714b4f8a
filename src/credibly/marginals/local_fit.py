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
    height, position = crude, (1 - side) / 2
    powers = np.vander(position, 3, increasing=True)
    for i, reach in enumerate(reaches):
        low, high = at - reach * (side <= 0), at + reach * (side >= 0)
        counts = n * shares_between(np.linspace(low, high, BINS + 1, axis=1))
        quadratic, misfit = log_polynomials(counts, 2)  # On position, from 0 to 1.
        count = np.exp(np.vecdot(quadratic, powers))
        fits = (misfit < 17) | (i == 0)  # The 95% point on nine degrees of freedom.
        height = np.where(fits, count * BINS / (n * (high - low)), height)
    below, _, above = marginal.masses(at, at).T * n
    in_a_tail = (side == 0) & (np.minimum(below, above) < NEAR / 2)
    # That all draws lie on one side does not show that they reach the point.
    in_a_tail |= (side != 0) & ((first > nearest / 2) | (not reaches))
    extrapolated = ~((height > crude / 3) & (height < crude * 3))
    # Where draws are this sparse, the density rises from the point towards the nearest of them.
    bounded = in_a_tail | extrapolated
    return np.where(bounded, NEAR_AT_MOST / (n * nearest), height), bounded
