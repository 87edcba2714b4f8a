"""The density at the null as a share of the density at the mode (Makowski et al. 2019)."""

import numpy as np

from ..marginals.heights import density_at
from .base import Asked, Measure


def p_map(asked: Asked) -> np.ndarray:
    """Where the mode is a value with a probability of its own, probabilities are compared."""
    marginal, points = asked.marginal, (asked.null, asked.marginal.mode())
    counted = marginal.discrete | marginal.constant | ~np.isnan(marginal.shape().atoms[:, 0])
    at_null, at_mode = (marginal.masses(at, at)[:, 1] for at in points)
    ratio = at_null / at_mode
    if not counted.all():
        at_null, at_mode = (density_at(marginal, at)[0] for at in points)
        ratio = np.where(counted, ratio, at_null / at_mode)
    return np.where(points[0] == points[1], 1.0, np.minimum(ratio, 1))


MEASURES = [
    Measure(
        name="p_map",
        compute=p_map,
        header="p (MAP)",
        style="height_share",
        meaning="{of} density at {null}, as a share of that at the mode",
        sentence="The {of} density of {name} at {null} is {value} times that at its mode.",
    )
]
