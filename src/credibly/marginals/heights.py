"""The density at a point, for every form of marginal, as far as its draws can show it."""

import numpy as np

from .base import Marginal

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
    crowded = (held * marginal.draws >= 20) & (at > least - reach / 10) & (at < most + reach / 10)
    return np.where(rough, held / np.where(crowded, inside, 2 * reach), height), rough & ~crowded
