"""The probability of an effect that is large enough to matter, in its likelier direction."""

import numpy as np

from .base import Asked, Measure


def p_significance(asked: Asked) -> np.ndarray:
    """Without a ROPE, the negligible values reach as far as the threshold on both sides."""
    reach, no_rope = np.abs(asked.threshold - asked.null), np.isnan(asked.low)
    low = np.where(no_rope, asked.null - reach, asked.low)
    high = np.where(no_rope, asked.null + reach, asked.high)
    below, _, above = asked.marginal.masses(low, high).T
    return np.maximum(below, above)


MEASURES = [
    Measure(
        name="p_significance",
        compute=p_significance,
        needs=("rope", "threshold"),
        header="ps",
        style="probability",
        meaning="probability of practical significance, the larger of the probabilities above and "
        "below the negligible values",
        sentence="The probability of practical significance of {name} is {value}.",
    )
]
