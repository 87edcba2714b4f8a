"""Running sums over simulated outcomes, of the shape (draws, outcomes)."""

import numpy as np

from .compiler import kernel


@kernel(sums=True)
def add_replicate(
    values: np.ndarray, less: np.ndarray, weights: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> None:
    """Add `values - less` to each draw's sum, and its weighted square to each outcome's."""
    for i in range(len(values)):
        row, origin, weight = values[i], less[i % len(less)], weights[i % len(weights)]
        for j in range(len(row)):
            step = row[j] - origin[j]
            sums[i, j] += step
            squares[j] += weight[j] * step * step if step == step else 0.0


@kernel(sums=True)
def weighted_totals(sums: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> None:
    """Over the draws that are not NaN: the weight, the weighted sum, and that of the squares."""
    for i in range(len(sums)):
        row, weight = sums[i], weights[i % len(weights)]
        for j in range(len(row)):
            value, own = (row[j], weight[j]) if row[j] == row[j] else (0.0, 0.0)
            totals[0, j] += own
            totals[1, j] += own * value
            totals[2, j] += own * value * value
