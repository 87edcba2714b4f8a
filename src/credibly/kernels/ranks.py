"""Normal scores of ranks, plain and folded about the median, and their R-hat."""

from functools import lru_cache

import numpy as np
from numba import uint64
from scipy.special import ndtri

from .compiler import kernel
from .instructions import MERGED_AT_ONCE, bits_of, merge_step

#: Ties are looked for in stretches of so many draws, most of which have none.
_STRETCH = 256


def normal_scores(
    values: np.ndarray, order: np.ndarray, chains: int
) -> tuple[np.ndarray, np.ndarray]:
    """Blom's scores in the order of the draws; and a row's R-hat of those, and of the folded ones.

    Ties share a rank. The rows hold an even number of equally long chains, end to end.
    """
    m, n = values.shape
    scores, r_hats = np.empty_like(values), np.empty((m, 2))
    sides, merged = np.full((2, n + 2 * MERGED_AT_ONCE), 2**64 - 1, np.uint64)
    scratch = np.empty(n), sides, merged, merged.view(float)[:n], np.empty(n, np.uint32)
    _score_rows(values, order, _score_table(n), chains, scores, r_hats, *scratch)
    return scores, r_hats


@lru_cache(maxsize=2)
def _score_table(n: int) -> np.ndarray:
    """The score of each whole rank (first row) and of the half rank after it (second row)."""
    return ndtri((np.arange(1, n + 1) + np.array([[0.0], [0.5]]) - 0.375) / (n + 0.25))


@kernel(inner=True)
def _fold(
    values: np.ndarray, order: np.ndarray, sides: np.ndarray, merged: np.ndarray, origins: np.ndarray
) -> None:
    """Merge the two sides by their distance from the median. `sides` comes filled with ones."""
    one, n = uint64(1), uint64(len(values))
    half, second = n >> one, uint64(len(sides)) >> one
    below, above = values[half - one], values[half]
    median = below if below == above else below / 2 + above / 2
    for i in range(half):
        # The bits of positive floats are in the same order, and leave one over to tell the side.
        below, above = values[half - one - i], values[half + i]
        sides[i] = bits_of(median - below) << 1 if below != median else 0
        sides[second + i] = bits_of(above - median) << 1 | 1 if above != median else 1
    lefts = uint64(0)
    for i in range(0, n, MERGED_AT_ONCE):
        lefts += merge_step(sides, lefts, second + uint64(i) - lefts, merged, i)
    left = half - one  # The place on the left tells that on the right.
    for i in range(n):
        is_right = merged[i] & one
        origins[i] = order[left + ((i + one) & -is_right)]
        left += is_right - one
    for i in range(n):
        merged[i] >>= one


@kernel(sums=True, inner=True)
def _r_hat(scores: np.ndarray, chains: int) -> float:
    length = uint64(len(scores) // chains)
    within = means = squared_means = 0.0
    for c in range(uint64(chains)):
        origin, total, squares = scores[c * length], 0.0, 0.0
        for i in range(length):
            step = scores[c * length + i] - origin
            total += step
            squares += step * step
        within += (squares - total * total / length) / (length - 1) / chains
        mean = origin - scores[0] + total / length
        means += mean
        squared_means += mean * mean
    between = (squared_means - means * means / chains) / (chains - 1)
    return np.sqrt(between / within + (length - 1) / length)


@kernel()
def _score_rows(
    all_values: np.ndarray,
    all_orders: np.ndarray,
    table: np.ndarray,
    chains: int,
    all_scores: np.ndarray,
    r_hats: np.ndarray,
    scores: np.ndarray,
    sides: np.ndarray,
    merged: np.ndarray,
    distances: np.ndarray,
    origins: np.ndarray,
) -> None:
    """Scores are scattered over one row, which stays in the cache, and then copied out."""
    one, n, untied = uint64(1), uint64(all_values.shape[1]), table[0]
    for j in range(len(all_values)):
        values, order = all_values[j], all_orders[j]
        for folded in range(2):
            if folded:
                for i in range(n):
                    all_scores[j, i] = scores[i]
                _fold(values, order, sides, merged, origins)
                values, order = distances, origins
            for i in range(n):
                scores[order[i]] = untied[i]
            first = uint64(0)
            while first + one < n:
                stop, ties = first + uint64(_STRETCH) if first + _STRETCH < n else n - one, 0
                for i in range(first, stop):
                    ties += values[i] == values[i + one]
                while ties and first < stop:
                    if values[first] != values[first + one]:
                        first += one
                        continue
                    last = first + one
                    while last + one < n and values[last + one] == values[first]:
                        last += one
                    score = table[(first + last) & one, (first + last) >> one]
                    for i in range(first, last + one):
                        scores[order[i]] = score
                    first = last + one
                first = first if first > stop else stop
            r_hats[j, folded] = _r_hat(scores, chains)
