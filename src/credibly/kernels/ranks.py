"""Normal scores of ranks, plain and folded about the median, with their R-hat and ESS."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import int64, uint64
from scipy.special import ndtri

from .compiler import kernel
from .instructions import MERGED_AT_ONCE, bits_of, merge_step, prefetch_next
from .mixing import Lags, lagged_products

#: Ties are looked for in stretches of so many draws, most of which have none.
_STRETCH = 256


class Scored(NamedTuple):
    r_hats: np.ndarray  # Of each row's scores, and of its folded ones.
    scores: np.ndarray  # In the order of the draws; of the last row alone, unless all were kept.
    sizes: np.ndarray  # The ESS of the scores' mean, if it was asked for.


def normal_scores(
    values: np.ndarray, order: np.ndarray, chains: int, *, keep: bool = False, size: bool = False
) -> Scored:
    """Blom's scores of rows that hold an even number of equally long chains. Ties share a rank.

    No value may be -0.0. Scores that nobody keeps never leave the cache, so their `size` is
    found here too.
    """
    m, n = values.shape
    scores, r_hats = np.empty((m if keep else 1, n)), np.empty((m, 2))
    lags = Lags(m if size else 0, n, chains)
    sides, merged = np.full((2, n + 2 * MERGED_AT_ONCE), 2**64 - 1, np.uint64)
    given = values, values.view(np.uint64), order, _score_table(n)
    scratch = np.empty(n), sides, merged, lags.scratch()
    _score_rows(*given, scores, r_hats, lags.products, lags.between, *scratch)

    def again(j: int) -> np.ndarray:
        return normal_scores(values[j : j + 1], order[j : j + 1], chains).scores[0]

    return Scored(r_hats, scores, lags.sizes(again))


@lru_cache(maxsize=2)
def _score_table(n: int) -> np.ndarray:
    """The score of each whole rank (first row) and of the half rank after it (second row)."""
    return ndtri((np.arange(1, n + 1) + np.array([[0.0], [0.5]]) - 0.375) / (n + 0.25))


@kernel(inner=True)
def _fold(values: np.ndarray, sides: np.ndarray, merged: np.ndarray) -> None:
    """Merge the distances from the median, each followed by a bit that is set on the right.

    The bits of positive floats are in the same order. Each half of `sides` ends in greater ones.
    """
    one, n = uint64(1), uint64(len(values))
    half, second = n >> one, uint64(len(sides)) >> one
    below, above = values[half - one], values[half]
    median = below if below == above else below / 2 + above / 2
    for i in range(half):
        below, above = values[half - one - i], values[half + i]
        sides[i] = bits_of(median - below) << 1 if below != median else 0
        sides[second + i] = bits_of(above - median) << 1 | 1 if above != median else 1
    lefts = uint64(0)
    for i in range(0, n, MERGED_AT_ONCE):
        lefts += merge_step(sides, lefts, second + uint64(i) - lefts, merged, i)


@kernel(inner=True)
def _score_ranks(
    bits: np.ndarray, slack: int, table: np.ndarray, ranked: np.ndarray, untied_from: int
) -> int:
    """Score sorted draws, which are tied where their `bits` differ only within the `slack`.

    Most of the scores already stand in `ranked`. Takes and returns the end of those that are tied.
    """
    for i in range(untied_from):
        ranked[i] = table[0, i]
    one, n, first, untied_from = uint64(1), uint64(len(ranked)), uint64(0), uint64(0)
    while first + one < n:
        stop, ties = first + uint64(_STRETCH) if first + _STRETCH < n else n - one, 0
        for i in range(first, stop):
            ties += bits[i] ^ bits[i + one] <= slack
        while ties and first < stop:
            if bits[first] ^ bits[first + one] > slack:
                first += one
                continue
            last = first + one
            while last + one < n and bits[last + one] ^ bits[first] <= slack:
                last += one
            score = table[(first + last) & one, (first + last) >> one]
            for i in range(first, last + one):
                ranked[i] = score
            ties -= int64(last - first)
            first = untied_from = last + one
        first = first if first > stop else stop
    return untied_from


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
    values: np.ndarray,
    bits: np.ndarray,
    orders: np.ndarray,
    table: np.ndarray,
    all_scores: np.ndarray,
    r_hats: np.ndarray,
    products: np.ndarray,
    between: np.ndarray,
    ranked: np.ndarray,
    sides: np.ndarray,
    merged: np.ndarray,
    centred: np.ndarray,
) -> None:
    one, n, chains = uint64(1), uint64(values.shape[1]), len(centred)
    untied_from = n
    for j in range(len(values)):
        order, scores = orders[j], all_scores[j % len(all_scores)]
        _fold(values[j], sides, merged)
        untied_from = _score_ranks(merged, one, table, ranked, untied_from)
        right = n >> one  # The next draw on the left is i + 1 places before it.
        for start in range(uint64(0), n, uint64(_STRETCH)):
            prefetch_next(values[j], start, _STRETCH)
            prefetch_next(order, start, _STRETCH)
            for i in range(start, start + uint64(_STRETCH) if start + _STRETCH < n else n):
                is_right = merged[i] & one
                scores[order[right if is_right else right + ~i]] = ranked[i]
                right += is_right
        r_hats[j, 1] = _r_hat(scores, chains)
        untied_from = _score_ranks(bits[j], uint64(0), table, ranked, untied_from)
        for i in range(n):
            scores[order[i]] = ranked[i]
        r_hats[j, 0] = _r_hat(scores, chains)
        if j < len(products):
            between[j] = lagged_products(scores, 1.0, centred, products[j])
