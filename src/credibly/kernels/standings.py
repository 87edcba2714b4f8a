"""How the members of each sorted row stand against each other. The least value is the best."""

import numpy as np

from .compiler import kernel


@kernel(inner=True)
def _end_of_tie(values: np.ndarray, start: int) -> int:
    stop = start + 1
    while stop < len(values) and values[stop] == values[start]:
        stop += 1
    return stop


@kernel()
def place_ranks(all_values: np.ndarray, all_orders: np.ndarray, all_ranks: np.ndarray) -> None:
    """Tied members share the mean of their ranks."""
    for j in range(len(all_values)):
        values, order, ranks = all_values[j], all_orders[j], all_ranks[j]
        tied = 0
        for i in range(1, len(values)):
            tied += values[i] == values[i - 1]
        for i in range(len(values)):
            ranks[order[i]] = i + 1.0
        start = 0
        while tied and start < len(values):
            stop = _end_of_tie(values, start)
            for i in range(start, stop):
                ranks[order[i]] = (start + stop + 1) / 2
            start = stop


@kernel()
def add_standings(
    scores: np.ndarray, ranks: np.ndarray, weights: np.ndarray, margin: float, totals: np.ndarray
) -> None:
    """Add (draws, cells, members) to `totals` (cells, 4, members), by `weights` (draws, cells).

    The four are: the share of first place, being within the margin of it, the gap to it, the rank.
    """
    for draw in range(scores.shape[0]):
        for cell in range(scores.shape[1]):
            weight, row, places = weights[draw, cell], scores[draw, cell], ranks[draw, cell]
            if weight == 0:
                continue
            least, winners = np.inf, 0
            for i in range(len(row)):
                least = row[i] if row[i] < least else least
            for i in range(len(row)):
                winners += row[i] == least
            first, near, gaps, rank = (
                totals[cell, 0],
                totals[cell, 1],
                totals[cell, 2],
                totals[cell, 3],
            )
            share = weight / winners
            for i in range(len(row)):
                wins = row[i] == least
                gap = 0.0 if wins else row[i] - least
                first[i] += share if wins else 0.0
                near[i] += weight if gap <= margin else 0.0
                gaps[i] += weight * gap
                rank[i] += weight * places[i]
