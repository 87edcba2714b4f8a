"""Single passes over weighted draws. `weights` have a row for each row of draws, or one for all."""

import numpy as np

from .compiler import kernel


@kernel()
def accumulate(weights: np.ndarray, so_far: np.ndarray) -> None:
    """As `cumsum` along the rows, which takes several times as long."""
    for j in range(len(weights)):
        total = 0.0
        for i in range(weights.shape[1]):
            so_far[j, i] = total = total + weights[j, i]


@kernel(sums=True)
def weigh_sides(
    rows: np.ndarray, weights: np.ndarray, low: np.ndarray, high: np.ndarray, sides: np.ndarray
) -> None:
    """The weight below `low`, in the closed interval, and above `high`."""
    for j in range(len(rows)):
        row, own, lowest, highest = rows[j], weights[j % len(weights)], low[j], high[j]
        below = within = above = 0.0
        for i in range(len(row)):
            value, weight = row[i], own[i]
            below += weight if value < lowest else 0.0
            within += 0.0 if (value < lowest) | (value > highest) else weight
            above += weight if value > highest else 0.0
        sides[j, 0], sides[j, 1], sides[j, 2] = below, within, above
