"""The mode of continuous draws."""

import numpy as np

from .base import Marginal

_BINS = 12
_CENTRES = (np.arange(_BINS) + 0.5) / _BINS
_CANDIDATES = np.linspace(0, 1, 401)
_FIT = np.linalg.pinv(np.vander(_CENTRES, 4))
# The 99.5% point of chi-squared on the fit's eight degrees of freedom.
_POOR_FIT = 22.0
_LEAST_DRAWS = 8 * _BINS


def fitted_peak(marginal: Marginal) -> np.ndarray:
    """The top of a cubic fitted to the log density, on the widest dense window that it fits.

    The windows are shortest intervals, so the answer lies among the draws, and a density that
    falls from a bound peaks at that bound.
    """
    densest = marginal.shortest(min(0.5, max(0.03, 10 / marginal.draws)))
    peak = densest.mean(axis=1)
    for share in (0.1, 0.2, 0.4, 0.8):
        if share * marginal.draws < _LEAST_DRAWS:
            continue
        low, high = marginal.shortest(share).T
        edges = np.linspace(low, high, _BINS + 1)
        below = np.stack([marginal.masses(edge, edge)[:, 0] for edge in edges], axis=1)
        counts = np.diff(below) * marginal.draws + 0.5
        cubic = np.log(counts) @ _FIT.T
        fitted = np.exp(cubic @ np.vander(_CENTRES, 4).T)
        fits = ((counts - fitted) ** 2 / fitted).sum(axis=1) < _POOR_FIT
        holds_densest = (low <= densest[:, 1]) & (densest[:, 0] <= high)
        top = _CANDIDATES[(cubic @ np.vander(_CANDIDATES, 4).T).argmax(axis=1)]
        peak = np.where(fits & holds_densest, low + top * (high - low), peak)
    return peak
