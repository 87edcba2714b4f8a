"""The median absolute deviation, scaled to equal the standard deviation of a normal."""

import numpy as np

from ..marginals.circular import Circular
from ..marginals.sample import Sample
from ..marginals.search import crossing
from .base import Asked, Measure

_NORMAL_SCALE = 1.4826


def mad(asked: Asked) -> np.ndarray:
    marginal = asked.marginal.line if isinstance(asked.marginal, Circular) else asked.marginal
    median = marginal.quantile([0.5])
    if isinstance(marginal, Sample):
        distances = np.where(marginal.rows == median, 0.0, np.abs(marginal.rows - median))
        return _NORMAL_SCALE * marginal.like(distances).quantile([0.5])[:, 0]

    def holds_half(reaches: np.ndarray) -> np.ndarray:
        held = [marginal.masses(median[:, 0] - r, median[:, 0] + r)[:, 1] for r in reaches.T]
        return np.stack(held, axis=1) >= 0.5

    below, reach = crossing(holds_half, np.zeros(marginal.size), np.full(marginal.size, np.inf))
    # For whole numbers, rounding lets a reach just short of one count as reaching it.
    reach = np.where(marginal.discrete & np.isclose(reach, reach.round()), reach.round(), reach)
    return _NORMAL_SCALE * np.where(below == 0, 0.0, reach)


MEASURES = [
    Measure(
        name="mad",
        compute=mad,
        header="MAD",
        meaning=f"median absolute deviation of the {{of}}, times {_NORMAL_SCALE}",
        sentence="The scaled median absolute deviation of {name} is {value}.",
    )
]
