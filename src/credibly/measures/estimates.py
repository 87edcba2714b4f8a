"""The mean, the standard deviation and the median."""

import numpy as np

from .base import Asked, Measure, shared


@shared
def _moments(asked: Asked) -> tuple[np.ndarray, np.ndarray]:
    return asked.marginal.moments()


MEASURES = [
    Measure(
        name="mean",
        compute=lambda asked: _moments(asked)[0],
        comes_with="always",
        header="Mean",
        meaning="{of} mean",
        sentence="The {of} mean of {name} is {value}.",
    ),
    Measure(
        name="sd",
        compute=lambda asked: _moments(asked)[1],
        comes_with="always",
        header="SD",
        meaning="{of} standard deviation",
        sentence="The {of} standard deviation of {name} is {value}.",
    ),
    Measure(
        name="median",
        compute=lambda asked: asked.marginal.quantile([0.5])[:, 0],
        comes_with="always",
        header="Median",
        meaning="{of} median",
        sentence="The {of} median of {name} is {value}.",
    ),
]
