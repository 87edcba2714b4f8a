"""The smallest and largest draws, which are all that an interval needs."""

import math

import numpy as np
from numba import types, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from .compiler import kernel


def sorted_tails(rows: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last `k` columns of the sorted rows, without sorting the rest."""
    m, n = rows.shape
    probe = np.sort(rows[:, :: max(1, math.isqrt(n) // 2) | 1], axis=1)
    cuts = np.empty((m, 2))
    width = _find_cuts(rows, probe, k, cuts)
    tails = np.empty((m, 2, max(width + 1, k)))  # `_collect` writes one place ahead.
    _collect(rows, cuts, tails)
    tails.sort(axis=2)
    return tails[:, 0, :k], tails[:, 1, -k:]


@kernel(inner=True)
def _count_past(row: np.ndarray, low: float, high: float) -> tuple[int, int]:
    below = above = 0
    for i in range(len(row)):
        below += row[i] < low
        above += row[i] > high
    return below, above


@kernel()
def _find_cuts(rows: np.ndarray, probe: np.ndarray, k: int, cuts: np.ndarray) -> int:
    """Guess each cut from the probe and move it inwards until `k` draws reach it.

    Returns the most draws that lie strictly past any cut.
    """
    n, size = rows.shape[1], probe.shape[1]
    expected = k * size / n
    width = 0
    for j in range(len(rows)):
        left = right = max(int(expected + 0.5 * expected**0.6) - 1, 0)
        boost = size / n
        while True:
            low = probe[j, left] if left < size else np.inf
            high = probe[j, size - 1 - right] if right < size else -np.inf
            below, above = _count_past(rows[j], low, high)
            reach_low, reach_high = below, above
            # Draws equal to a cut count too. They matter only if the probe shows ties there.
            if _tied(probe[j], left) or _tied(probe[j], size - 1 - right):
                over_high, over_low = _count_past(rows[j], high, low)
                reach_low, reach_high = n - over_low, n - over_high
            if reach_low >= k and reach_high >= k:
                break
            left += 1 + int(boost * (k - reach_low)) if reach_low < k else 0
            right += 1 + int(boost * (k - reach_high)) if reach_high < k else 0
            boost *= 1.5
        cuts[j, 0], cuts[j, 1] = low, high
        width = max(width, below, above)
    return width


@kernel(inner=True)
def _tied(probe: np.ndarray, rank: int) -> bool:
    if not 0 < rank < len(probe) - 1:
        return True
    return probe[rank] == probe[rank - 1] or probe[rank] == probe[rank + 1]


@kernel()
def _collect(rows: np.ndarray, cuts: np.ndarray, tails: np.ndarray) -> None:
    """Copy the draws past each cut, and fill the rest with the cut itself."""
    one = uint64(1)
    for j in range(len(rows)):
        row, low, high = rows[j], cuts[j, 0], cuts[j, 1]
        left, right = tails[j, 0], tails[j, 1]
        in_left = in_right = uint64(0)
        for start in range(0, len(row), 64):
            # A mask of 64 comparisons takes vector instructions and no branch.
            past = uint64(0)
            for i in range(min(64, len(row) - start)):
                value = row[uint64(start + i)]
                past |= uint64((value < low) | (value > high)) << uint64(i)
            while past:
                left[in_left] = right[in_right] = value = row[uint64(start) + trailing_zeros(past)]
                in_left += uint64(value < low)
                in_right += uint64(value > high)
                past &= past - one
        for i in range(in_left, uint64(len(left))):
            left[i] = low
        for i in range(in_right, uint64(len(right))):
            right[i] = high


_TAIL = types.Array(types.float64, 2, "A", readonly=True)


@kernel(types.void(_TAIL, _TAIL, types.float64[:, ::1]))
def narrowest(low: np.ndarray, high: np.ndarray, limits: np.ndarray) -> None:
    """The first narrowest of the windows from `low[j, i]` to `high[j, i]`."""
    for j in range(len(low)):
        best, first = np.inf, 0
        for i in range(low.shape[1]):
            lower, upper = low[j, uint64(i)], high[j, uint64(i)]
            width = 0.0 if upper == lower else upper - lower  # inf - inf
            first, best = (i, width) if width < best else (first, best)
        limits[j, 0], limits[j, 1] = low[j, first], high[j, first]


@kernel()
def narrowest_weighted(
    values: np.ndarray, cumulative: np.ndarray, target: float, limits: np.ndarray
) -> None:
    """The first narrowest window of sorted draws whose weight exceeds `target`."""
    n = values.shape[1]
    for j in range(len(values)):
        row, mass = values[j], cumulative[j]
        limits[j, 0], limits[j, 1] = row[0], row[n - 1]
        best, last = np.nan, 0
        for first in range(n):
            needed = target + (mass[first - 1] if first else 0.0)
            while last < n and mass[last] <= needed:
                last += 1
            if last == n:
                break
            width = 0.0 if row[last] == row[first] else row[last] - row[first]
            if not width >= best:
                best, limits[j, 0], limits[j, 1] = width, row[first], row[last]
