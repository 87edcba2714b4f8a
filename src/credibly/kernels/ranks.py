"""Normal scores of ranks, plain and folded about the median, from one ordering."""

from functools import lru_cache

import numpy as np
from numba import uint64
from scipy.special import ndtri

from .compiler import kernel

_LARGEST = 2**63 - 1
#: Ties are looked for in stretches of so many draws, most of which have none.
_STRETCH = 256


def normal_scores(values: np.ndarray, order: np.ndarray, folded: bool) -> np.ndarray:
    """Blom's scores in the order of the draws. Ties share a rank; the row length is even."""
    n = values.shape[1]
    scores = np.empty_like(values)
    keys, merged, origins = np.empty(n + 3), np.empty(n, np.int64), np.empty(n, np.uint32)
    _score_rows(values, order, _score_table(n), folded, scores, keys, merged, origins)
    return scores


@lru_cache(maxsize=2)
def _score_table(n: int) -> np.ndarray:
    """The score of each whole rank (first row) and of the half rank after it (second row)."""
    return ndtri((np.arange(1, n + 1) + np.array([[0.0], [0.5]]) - 0.375) / (n + 0.25))


@kernel(inner=True)
def _fold(
    values: np.ndarray, order: np.ndarray, keys: np.ndarray, merged: np.ndarray, origins: np.ndarray
) -> None:
    """Order by distance from the median: the distances' bits in `merged`, and their `origins`.

    It merges the two sides without a branch. Each step waits for the last, so four merges run at
    once: outwards from the centre, inwards from the ends, and both ways from half-way.
    """
    one, sign, n = uint64(1), uint64(63), uint64(len(values))
    half = n >> one
    median = values[half - one] / 2 + values[half] / 2
    for i in range(half):
        left, right = values[i], values[half + i]
        keys[i + one] = 0.0 if left == median else abs(left - median)
        keys[half + i + uint64(2)] = 0.0 if right == median else abs(right - median)
    # The bits of positive floats are in the same order. No merge passes an end or the centre.
    bits = keys.view(np.int64)
    bits[0], bits[half + one], bits[n + uint64(2)] = _LARGEST, -1, _LARGEST
    # The nearer half lies between `cut` and `cut + half + 2`. Of equals, the right one is nearer.
    cut, high = uint64(0), half
    while cut < high:
        middle = (cut + high) >> one
        if bits[middle + one] < bits[middle + half + uint64(2)]:
            high = middle
        else:
            cut = middle + one
    # Only the left pointers are kept: any choice made here would be compiled to a branch.
    centre_out, cut_in, cut_out, ends_in = half, cut + one, cut, one
    # With an odd half, two merges meet in one place, and the inward one must write last.
    for i in range((half + one) >> one):
        left_one = uint64(bits[centre_out] - bits[centre_out + i + uint64(2)]) >> sign
        merged[i] = centre_out + centre_out + left_one
        centre_out -= left_one
        left_one = one - (uint64(bits[cut_in] - bits[cut_in + half - i]) >> sign)
        merged[half - one - i] = cut_in + cut_in + left_one
        cut_in += left_one
        left_one = uint64(bits[cut_out] - bits[cut_out + half + i + uint64(2)]) >> sign
        merged[half + i] = cut_out + cut_out + left_one
        cut_out -= left_one
        left_one = one - (uint64(bits[ends_in] - bits[ends_in + n - i]) >> sign)
        merged[n - one - i] = ends_in + ends_in + left_one
        ends_in += left_one
    quarter = half >> one
    for part, outwards in (
        (uint64(0), True),
        (quarter, False),
        (half, True),
        (half + quarter, False),
    ):
        for i in range(part, part + (quarter if outwards else half - quarter)):
            place, from_left = merged[i] >> 1, merged[i] & 1
            merged[i] = place if from_left else place + np.int64(i) + 1 + outwards
    for i in range(n):
        taken = uint64(merged[i])
        merged[i], origins[i] = bits[taken], order[taken - one - uint64(taken > half)]


@kernel()
def _score_rows(
    all_values: np.ndarray,
    all_orders: np.ndarray,
    table: np.ndarray,
    folded: bool,
    all_scores: np.ndarray,
    keys: np.ndarray,
    merged: np.ndarray,
    origins: np.ndarray,
) -> None:
    one, n, untied = uint64(1), uint64(all_values.shape[1]), table[0]
    for j in range(len(all_values)):
        values, order, scores = all_values[j], all_orders[j], all_scores[j]
        if folded:
            _fold(values, order, keys, merged, origins)
            values, order = merged.view(np.float64), origins
        for i in range(n):
            scores[order[i]] = untied[i]
        first = uint64(0)
        while first + one < n:
            stop, ties = min(first + uint64(_STRETCH), n - one), 0
            for i in range(first, stop):
                ties += values[i] == values[i + one]
            while ties and first < stop:
                last = first
                while last + one < n and values[last + one] == values[first]:
                    last += one
                score = table[(first + last) & one, (first + last) >> one]
                for i in range(first, last + one):
                    scores[order[i]] = score
                first = last + one
            first = max(first, stop)
