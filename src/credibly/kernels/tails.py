"""The smallest and largest draws, which are all that an interval needs."""

import math

import numpy as np
from numba import uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from .compiler import kernel


def sorted_tails(rows: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last `k` columns of the sorted rows, without sorting the rest."""
    m, n = rows.shape
    probe = np.sort(rows[:, :: max(1, math.isqrt(n) // 2) | 1], axis=1)
    cuts = np.empty((m, 2))
    width = _find_cuts(rows, probe, k, cuts)
    tails = np.empty((m, 2, max(width, k)))
    _collect(rows, cuts, tails)
    tails.sort(axis=2)
    return tails[:, 0, :k], tails[:, 1, -k:]


@kernel()
def _find_cuts(rows: np.ndarray, probe: np.ndarray, k: int, cuts: np.ndarray) -> int:
    """Guess each cut from the probe and move it inwards until `k` draws reach it.

    Returns the most draws that lie strictly past any cut.
    """
    n, size = rows.shape[1], probe.shape[1]
    expected = k * size / n
    width = 0
    for j in range(len(rows)):
        row = rows[j]
        for side in range(2):
            sign = 1.0 - 2 * side
            rank, boost = int(expected + 0.1 * expected**0.75), 1.0
            while True:
                cut = np.inf
                if rank < size:
                    cut = sign * probe[j, size - 1 - rank if side else rank]
                past = reached = 0
                for i in range(n):
                    past += sign * row[i] < cut
                    reached += sign * row[i] <= cut
                if reached >= k or rank >= size:
                    break
                rank += 1 + int(boost * (k - reached) * size / n)
                boost *= 1.5
            cuts[j, side] = sign * cut
            width = max(width, past)
    return width


@kernel()
def _collect(rows: np.ndarray, cuts: np.ndarray, tails: np.ndarray) -> None:
    """Copy the draws past each cut, and fill the rest with the cut itself."""
    one = uint64(1)
    for j in range(len(rows)):
        row, low, high = rows[j], cuts[j, 0], cuts[j, 1]
        left, right = tails[j, 0], tails[j, 1]
        for i in range(len(left)):
            left[i], right[i] = low, high
        in_left = in_right = uint64(0)
        for start in range(0, len(row), 64):
            # A mask of 64 comparisons takes vector instructions and no branch.
            below = above = uint64(0)
            for i in range(min(64, len(row) - start)):
                value = row[uint64(start + i)]
                below |= uint64(value < low) << uint64(i)
                above |= uint64(value > high) << uint64(i)
            while below:
                left[in_left] = row[uint64(start) + trailing_zeros(below)]
                in_left += one
                below &= below - one
            while above:
                right[in_right] = row[uint64(start) + trailing_zeros(above)]
                in_right += one
                above &= above - one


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
