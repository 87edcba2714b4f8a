"""Normal scores of ranks, plain and folded about the median, from one ordering."""

from functools import lru_cache

import numpy as np
from numba import uint64
from scipy.special import ndtri

from .compiler import kernel


def normal_scores(values: np.ndarray, order: np.ndarray, folded: bool) -> np.ndarray:
    """Blom's scores in the order of the draws. Ties share a rank; the row length is even."""
    n = values.shape[1]
    scores = np.empty_like(values)
    _score_rows(
        values, order, _score_table(n), folded, scores, np.empty((2, n)), np.empty(n, np.uint32)
    )
    return scores


@lru_cache(maxsize=2)
def _score_table(n: int) -> np.ndarray:
    """The score of each whole rank (first row) and of the half rank after it (second row)."""
    return ndtri((np.arange(1, n + 1) + np.array([[0.0], [0.5]]) - 0.375) / (n + 0.25))


@kernel()
def _fold(
    values: np.ndarray, order: np.ndarray, distances: np.ndarray, folded_order: np.ndarray
) -> None:
    """Order by distance from the median: two branch-free merges, outwards and inwards.

    `distances[0]` is scratch, and `distances[1]` gets them in order.
    """
    one, n = uint64(1), uint64(len(values))
    half = n >> one
    median = (values[half - one] + values[half]) / 2
    for i in range(n):
        distances[0, i] = abs(values[i] - median)
    # The bits of positive floats are in the same order, and integers compare sooner.
    bits, merged = distances[0].view(np.int64), distances[1].view(np.int64)
    inner, outer = half - one, uint64(0)
    for i in range(half):
        # Only the left pointers are kept: any choice made here would be compiled to a branch.
        from_left = uint64(bits[inner] - bits[inner + i + one]) >> uint64(63)
        merged[i] = inner + inner + from_left
        inner -= from_left
        from_left = one - (uint64(bits[outer] - bits[outer + n - one - i]) >> uint64(63))
        merged[n - one - i] = outer + outer + from_left
        outer += from_left
    for i in range(n):
        left, from_left = merged[i] >> 1, merged[i] & 1
        merged[i] = left if from_left else left + np.int64(i) + (i < half)
    for i in range(n):
        taken = uint64(merged[i])
        merged[i], folded_order[i] = bits[taken], order[taken]


@kernel()
def _score_rows(
    all_values: np.ndarray,
    all_orders: np.ndarray,
    table: np.ndarray,
    folded: bool,
    all_scores: np.ndarray,
    distances: np.ndarray,
    folded_order: np.ndarray,
) -> None:
    one, n = uint64(1), uint64(all_values.shape[1])
    for j in range(len(all_values)):
        values, order, scores = all_values[j], all_orders[j], all_scores[j]
        if folded:
            _fold(values, order, distances, folded_order)
            values, order = distances[1], folded_order
        first = uint64(0)
        while first < n:
            if first + one == n or values[first + one] != values[first]:
                scores[order[first]] = table[0, first]
                first += one
                continue
            last = first + one
            while last + one < n and values[last + one] == values[first]:
                last += one
            score = table[(first + last) & one, (first + last) >> one]
            for i in range(first, last + one):
                scores[order[i]] = score
            first = last + one
