"""The peak and the height of the density of continuous draws, by local likelihood (Loader 1996).

A polynomial is fitted to the log density on the widest window where it fits. Unlike a kernel
estimate, that neither flattens a peak nor halves the density at a bound.
"""

import numpy as np

from .base import Marginal

_BINS = 12
_CENTRES = (np.arange(_BINS) + 0.5) / _BINS
_CANDIDATES = np.linspace(0, 1, 401)
#: Fewer draws than this near a point give only a bound on its density.
NEAR = 10
#: The 95% upper limit of a Poisson mean after a count of NEAR.
NEAR_AT_MOST = 17.0


def _fit(
    marginal: Marginal, low: np.ndarray, high: np.ndarray, degree: int
) -> tuple[np.ndarray, np.ndarray]:
    """Poisson regression of binned counts on position (0 to 1): coefficients, and chi-squared."""
    edges = np.linspace(low, high, _BINS + 1)
    below = np.stack([marginal.masses(edge, edge)[:, 0] for edge in edges], axis=1)
    counts = np.nan_to_num(np.diff(below) * marginal.draws)
    design, fitted = np.vander(_CENTRES, degree + 1), counts + 0.5
    for _ in range(6):
        information = np.einsum("bi,mb,bj->mij", design, fitted, design) + 1e-9 * np.eye(degree + 1)
        working = (fitted * np.log(fitted) + counts - fitted) @ design
        coefficients = np.linalg.solve(information, working[..., None])[..., 0]
        fitted = np.exp((coefficients @ design.T).clip(-30, 30))
    return coefficients, ((counts - fitted) ** 2 / np.maximum(fitted, 1)).sum(axis=1)


def fitted_peak(marginal: Marginal) -> np.ndarray:
    """The windows are shortest intervals, so the peak lies among the draws, or at their bound."""
    densest = marginal.shortest(min(0.5, max(0.03, NEAR / marginal.draws)))
    peak = densest.mean(axis=1)
    for share in (0.1, 0.2, 0.4, 0.8):
        if share * marginal.draws < 8 * _BINS:
            continue
        low, high = marginal.shortest(share).T
        cubic, misfit = _fit(marginal, low, high, 3)
        holds_densest = (low <= densest[:, 1]) & (densest[:, 0] <= high)
        top = _CANDIDATES[(cubic @ np.vander(_CANDIDATES, 4).T).argmax(axis=1)]
        fits = misfit < 22  # The 99.5% point on eight degrees of freedom.
        # A spike and an empty stretch fit a steep cubic too, and say nothing of the peak.
        fits &= (high > low) & (high - low < np.inf)
        fits &= np.ptp(cubic @ np.vander(_CENTRES, 4).T, axis=1) < 3
        peak = np.where(fits & holds_densest, low + top * (high - low), peak)
    return peak


def fitted_height(
    marginal: Marginal, distances: Marginal, at: np.ndarray, side: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`Marginal.height`, given the marginal of each draw's distance from the point."""
    n = marginal.draws
    shares = [share for share in 0.6 / 2.0 ** np.arange(8, -1, -1) if share * n >= 4 * NEAR]
    nearest, *reaches = distances.quantile([min(NEAR / n, 1.0), *shares]).T
    crude = NEAR / (n * nearest * np.where(side, 1, 2))
    height, position = crude, (1 - side) / 2
    for i, reach in enumerate(reaches):
        low, high = at - reach * (side <= 0), at + reach * (side >= 0)
        quadratic, misfit = _fit(marginal, low, high, 2)
        count = np.exp(np.vecdot(quadratic, np.vander(position, 3)))
        fits = (misfit < 17) | (i == 0)  # The 95% point on nine degrees of freedom.
        height = np.where(fits, count * _BINS / (n * (high - low)), height)
    below, _, above = marginal.masses(at, at).T * n
    in_a_tail = (side == 0) & (np.minimum(below, above) < NEAR / 2)
    extrapolated = ~((height > crude / 3) & (height < crude * 3))
    # Where draws are this sparse, the density rises from the point towards the nearest of them.
    bounded = in_a_tail | extrapolated
    return np.where(bounded, NEAR_AT_MOST / (n * nearest), height), bounded
