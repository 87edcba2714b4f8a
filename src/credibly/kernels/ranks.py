"""Normal scores of ranks, plain and folded about the median, and their R-hat."""

from functools import lru_cache

import numpy as np
from numba import uint64
from scipy.special import ndtri

from .compiler import kernel
from .instructions import bits_of, float_of, opaque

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
    scratch = np.empty(n), np.empty(n, np.int64), np.empty(n), np.empty(n, np.uint32)
    _score_rows(values, order, _score_table(n), chains, scores, r_hats, *scratch)
    return scores, r_hats


@lru_cache(maxsize=2)
def _score_table(n: int) -> np.ndarray:
    """The score of each whole rank (first row) and of the half rank after it (second row)."""
    return ndtri((np.arange(1, n + 1) + np.array([[0.0], [0.5]]) - 0.375) / (n + 0.25))


@kernel(inner=True)
def _fold(
    values: np.ndarray,
    order: np.ndarray,
    untied: np.ndarray,
    scores: np.ndarray,
    distances: np.ndarray,
    merged: np.ndarray,
    origins: np.ndarray,
) -> None:
    """Merge the two sides by their distance from the median, and score them as if none were tied.

    Each step of a merge waits for the last, so two run at once: from the centre, and from the ends.
    """
    one, sign, n = uint64(1), uint64(63), uint64(len(values))
    half = n >> one
    median = values[half - one] / 2 + values[half] / 2
    for i in range(n):
        # The bits of positive floats are in the same order.
        distances[i] = 0 if values[i] == median else bits_of(abs(values[i] - median))
    near, far = half - one, uint64(0)  # Each merge's place on the left tells that on the right.
    for i in range(half):
        left = opaque(uint64(distances[near] - distances[near + i + one]) >> sign)
        taken = near + ((i + one) & (left - one))
        merged[i], origins[i] = float_of(distances[taken]), order[taken]
        scores[origins[i]] = untied[i]
        near -= left
        k = n - one - i
        left = opaque(one - (uint64(distances[far] - distances[far + k]) >> sign))
        taken = far + (k & (left - one))
        merged[k], origins[k] = float_of(distances[taken]), order[taken]
        scores[origins[k]] = untied[k]
        far += left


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
    distances: np.ndarray,
    merged: np.ndarray,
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
                _fold(values, order, untied, scores, distances, merged, origins)
                values, order = merged, origins
            else:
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
