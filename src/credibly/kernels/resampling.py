"""A block bootstrap, as the number of times that each draw is picked.

Limits need only the tails of a resample, and those follow from the counts without any sorting.
"""

import numpy as np
from numba import uint64

from .compiler import kernel

#: So many copies of a draw are written whatever its count, which saves a branch.
SPARE = 3
#: Ascending uniform numbers, by a phase, by how many there are, and by their place.
_PHASES, _LISTED = 16, 4
_SIZE = _PHASES * _LISTED**2
SHARES = np.random.default_rng(0).random((_PHASES, _LISTED, _LISTED))
SHARES = np.sort(np.where(np.arange(_LISTED) < np.arange(_LISTED)[:, None], SHARES, 1.0)).ravel()


@kernel(allocates=True)
def count_picks(starts: np.ndarray, length: int, counts: np.ndarray) -> None:
    """Each row of `counts` from the starts of its blocks, which wrap round."""
    n = counts.shape[1]
    steps = np.empty(2 * n + 1, np.int32)
    for r in range(len(starts)):
        steps[:] = 0
        for b in range(starts.shape[1]):
            steps[starts[r, b]] += 1
            steps[starts[r, b] + min(length, n - b * length)] -= 1
        running = 0
        for i in range(n):
            running += steps[i]
            counts[r, i] = running
        for i in range(length):
            running += steps[n + i]
            counts[r, i] += running


@kernel(sums=True)
def fill_tails(
    values: np.ndarray,
    gaps: np.ndarray,
    positions: np.ndarray,
    counts: np.ndarray,
    shares: np.ndarray,
    tails: np.ndarray,
) -> None:
    """The first draws of each resample of each row, walking from one end of the sorted draws.

    Copies of a draw are spread over its gap. `tails` has the axes (row, resample, k + SPARE).
    """
    k, one, two = uint64(tails.shape[2] - SPARE), uint64(1), uint64(2)
    for j in range(len(values)):
        row, gap, position = values[j], gaps[j], positions[j]
        for r in range(len(counts)):
            picked, tail = counts[r], tails[j, r]
            i = filled = uint64(0)
            while filled < k:
                count, value, step = uint64(picked[position[i]]), row[i], gap[i]
                at = (((i + uint64(r)) * uint64(_LISTED) + count) * uint64(_LISTED)) % uint64(_SIZE)
                tail[filled] = value + step * shares[at]
                tail[filled + one] = value + step * shares[at + one]
                tail[filled + two] = value + step * shares[at + two]
                if count > SPARE:
                    for copy in range(min(count, k - filled)):
                        tail[filled + uint64(copy)] = value + step * (copy + 0.5) / count
                filled += count
                i += one


@kernel()
def count_first(
    positions: np.ndarray, firsts: np.ndarray, by_draw: np.ndarray, totals: np.ndarray
) -> None:
    """How often each resample picks any of the `firsts` least draws of each row."""
    n = positions.shape[1]
    for j in range(len(positions)):
        from_below = 2 * firsts[j] < n
        total = totals[j]
        for r in range(len(total)):
            total[r] = 0
        start, stop = (0, firsts[j]) if from_below else (firsts[j], n)
        position = positions[j]
        # Four at a time, since the sum is held in memory.
        for i in range(start, stop - 3, 4):
            a, b = by_draw[position[i]], by_draw[position[i + 1]]
            c, d = by_draw[position[i + 2]], by_draw[position[i + 3]]
            for r in range(len(total)):
                total[r] += np.uint8(a[r] + b[r] + c[r] + d[r])
        for i in range(stop - (stop - start) % 4, stop):
            picked = by_draw[position[i]]
            for r in range(len(total)):
                total[r] += picked[r]
        if not from_below:
            for r in range(len(total)):
                total[r] = n - total[r]


@kernel()
def resample(
    row: np.ndarray, gaps: np.ndarray, picks: np.ndarray, shares: np.ndarray, rows: np.ndarray
) -> None:
    """Fill `rows` with the picked draws, each moved by its share of the gap above it."""
    for j in range(len(rows)):
        for i in range(rows.shape[1]):
            pick = uint64(picks[j, i])
            rows[j, i] = row[pick] + shares[j, i] * gaps[pick]
