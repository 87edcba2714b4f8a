"""Bisections of sorted draws. None branches on a draw, as no processor could foresee that."""

import numpy as np
from numba import uint64

from .compiler import kernel
from .instructions import greater


@kernel(inner=True)
def first_above(values: np.ndarray, bound: float) -> int:
    low, size = 0, len(values)
    while size:
        low += 0 if values[uint64(low + (size >> 1))] > bound else size + 1 >> 1
        size >>= 1
    return low


def places_in(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """How many of each row's sorted values lie below each of its edges; and how many not above."""
    places = np.zeros((2, *edges.shape), np.int64)
    _places(values, np.array(edges, float, order="C"), places)
    return places


@kernel()
def _places(values: np.ndarray, edges: np.ndarray, places: np.ndarray) -> None:
    for j in range(len(values)):
        row, size = values[j], values.shape[1]
        while size:  # All the edges take each step together, so their waits for memory overlap.
            for k in range(edges.shape[1]):
                value = row[uint64(places[0, j, k] + (size >> 1))]
                places[0, j, k] += (size + 1 >> 1) * (value < edges[j, k])
            size >>= 1
        for k in range(edges.shape[1]):
            below, edge = places[0, j, k], edges[j, k]
            tied = below < len(row) and row[below] == edge
            places[1, j, k] = first_above(row, edge) if tied else below


@kernel()
def ranked_distances(
    values: np.ndarray, at: np.ndarray, ranks: np.ndarray, distances: np.ndarray
) -> None:
    """The distances from `at` that have these ranks: the nearest draws are a sorted stretch."""
    for j in range(len(values)):
        row, point = values[j], at[j]
        for k in range(len(ranks)):
            rank = ranks[k]
            first, size = 0, len(row) - rank - 1
            while size:
                i = first + (size >> 1)
                moves = point - row[uint64(i)] > row[uint64(i + rank + 1)] - point
                first, size = first + (size + 1 >> 1) * moves, size >> 1
            distances[j, k] = greater(abs(row[first] - point), abs(row[first + rank] - point))
