"""pd on the scale of a two-sided p-value (Makowski, Ben-Shachar, Chen and Lüdecke 2019)."""

import numpy as np

from .base import Asked, Measure
from .direction import sides


def p_two_sided(asked: Asked) -> np.ndarray:
    """2 (1 - pd), from the smaller side so that a far tail keeps its digits."""
    below, at, above, _ = sides(asked).T
    return np.minimum(2 * (np.minimum(below, above) + at), 1)


MEASURES = [
    Measure(
        name="p_two_sided",
        compute=p_two_sided,
        header="2(1 − pd)",
        style="probability",
        meaning=(
            "twice the {of} probability of not lying on the likelier side of {null}; no p-value"
        ),
        sentence=(
            "For {name}, twice the {of} probability of not lying on the likelier side of {null}, "
            "2(1 − pd), is {value}."
        ),
    )
]
