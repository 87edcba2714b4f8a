"""The density at a point, for every form of marginal, as far as its draws can show it."""

import numpy as np

from .base import Marginal
from .local_fit import NEAR, distances_from_bound, trend_at_bound

#: Where no curve can be fitted, draws are counted within this share of the interquartile range.
_REACH = 0.1


def density_at(marginal: Marginal, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The density, and whether it is only a count of the few draws nearby."""
    height, rough = marginal.height(at, np.zeros(marginal.size))
    if not rough.any():
        return height, rough
    least, first, third, most = marginal.quantile([0.0, 0.25, 0.75, 1.0]).T
    reach = _REACH * np.abs(marginal.offset(third, first))
    held = marginal.masses(at - reach, at + reach)[:, 1]
    # At a bound the draws crowd, and fill only the part of the window that lies inside it.
    inside = np.minimum(at + reach, most) - np.maximum(at - reach, least)
    many = held * marginal.draws >= 20
    crowded = many & (at > least - reach / 10) & (at < most + reach / 10)
    counted = held / np.where(crowded, inside, 2 * reach)
    side = np.select([at < first, at > third], [1, -1])
    if (falls := rough & many & (side != 0)).any():
        falls &= trend_at_bound(marginal, at, side) < 0
        counted = np.where(falls, np.minimum(counted, _extrapolated(marginal, at, side)), counted)
    return np.where(rough, counted, height), rough & (falls | ~crowded)


def _extrapolated(marginal: Marginal, at: np.ndarray, side: np.ndarray) -> np.ndarray:
    """The density at a bound, on the line through its means over the nearest draws."""
    shares = np.minimum(np.array([NEAR, 4 * NEAR]) / marginal.draws, 1)
    near, far = distances_from_bound(marginal, at, side, shares).T
    return np.fmax((shares[0] * far / near - shares[1] * near / far) / (far - near), 0)
