"""The smallest union of intervals, at most one in each mode, that holds a given weight.

For a density level, each mode keeps the interval with the most weight in excess of that level
(Müller and Sawitzki 1991, JASA 86, 738-746). The level is then searched for the weight.
"""

import numpy as np

from .compiler import kernel
from .searching import first_above

# The excess that a gap needs before two intervals stay apart: so many draws, and so many
# independent draws more. The valley has been shown already; this asks if it is below the level.
_GAP_DRAWS, _GAP_INDEPENDENT_DRAWS = 4.0, 3.0
_LOOK_AHEAD = 16


@kernel(inner=True)
def _make_cells(
    values: np.ndarray, before: np.ndarray, valleys: np.ndarray, target: float, cells: np.ndarray
) -> int:
    """Cut the finite draws into cells: each one's first draw, and its mode.

    No limit can lie deeper in a mode than the weight that is left out, so each core is one cell.
    """
    left_out = len(values) - target
    size = min(target, left_out) / 50
    count, i = 0, first_above(values, -np.inf)
    for mode in range(len(valleys) + 1):
        last = mode == len(valleys) or np.isnan(valleys[mode])
        end = first_above(values, np.nextafter(np.inf if last else valleys[mode], -np.inf))
        core_start, core_stop = before[i] + left_out, before[end] - left_out
        while i < end:
            cells[0, count], cells[1, count] = i, mode
            count += 1
            reach = max(before[i] + size, core_stop if before[i] > core_start else 0.0)
            stop = min(max(first_above(before, reach) - 1, i + 1), end)
            # Equal draws stay together, in this cell if they are all of it and else in the next.
            if stop < end and values[stop] == values[i]:
                stop = first_above(values, values[i])
            elif stop < end and values[stop] == values[stop - 1]:
                stop = first_above(values, np.nextafter(values[stop], -np.inf))
            i = stop
        if last:
            break
    cells[0, count], cells[1, count] = i, -1
    return count


@kernel(inner=True)
def _at_level(
    values: np.ndarray,
    before: np.ndarray,
    cells: np.ndarray,
    count: int,
    level: float,
    step: float,
    evidence: float,
    segments: np.ndarray,
) -> int:
    """Write each segment's first draw and the draw after its last. Returns their number."""
    found = start = best_start = best_stop = 0
    excess, best = -np.inf, 0.0
    for c in range(count):
        first, stop = cells[0, c], cells[0, c + 1]
        excess -= level * (values[first] - values[max(first - 1, 0)])
        if not excess > -level * step:
            excess, start = -level * step, first
        excess += before[stop] - before[first] - level * (values[stop - 1] - values[first])
        if excess > best:
            best, best_start, best_stop = excess, start, stop
        if cells[1, c + 1] == cells[1, c]:
            continue
        if best > 0:
            apart = found == 0
            if found:
                end = segments[found - 1, 1]
                gap = values[best_start] - values[end - 1] - step
                apart = level * gap - (before[best_start] - before[end]) > evidence
            if apart:
                segments[found, 0] = best_start
                found += 1
            segments[found - 1, 1] = best_stop
        excess, best = -np.inf, 0.0
    return found


@kernel(inner=True)
def _trim(
    values: np.ndarray, before: np.ndarray, segments: np.ndarray, found: int, spare: float
) -> None:
    """Give up less than `spare` weight, a value at a time, from the end that is thinnest."""
    closed = 0  # A bit for each end whose outermost value weighs too much.
    while True:
        thinnest, chosen = -1.0, -1
        for end in range(2 * found):
            first, stop = segments[end // 2, 0], segments[end // 2, 1]
            if first == stop or closed >> end & 1:
                continue
            reach = min(_LOOK_AHEAD, stop - first - 1)
            low = stop - 1 - reach if end & 1 else first
            sparseness = (values[low + reach] - values[low]) / (
                before[low + reach + 1] - before[low]
            )
            if sparseness > thinnest:
                thinnest, chosen = sparseness, end
        if chosen < 0:
            return
        first, stop = segments[chosen // 2, 0], segments[chosen // 2, 1]
        low = high = stop - 1 if chosen & 1 else first
        while low > first and values[low - 1] == values[low]:
            low -= 1
        while high + 1 < stop and values[high + 1] == values[low]:
            high += 1
        weight = before[high + 1] - before[low]
        if weight < spare:
            spare -= weight
            segments[chosen // 2, chosen & 1] = low if chosen & 1 else high + 1
        else:
            closed |= 1 << chosen


@kernel(allocates=True)
def find_regions(
    values: np.ndarray,
    weights: np.ndarray,
    valleys: np.ndarray,
    step: np.ndarray,
    noise: np.ndarray,
    target: float,
    limits: np.ndarray,
) -> None:
    """Write the limits of the rows whose region has several segments; leave the others."""
    n = values.shape[1]
    before, cells = np.zeros(n + 1), np.empty((2, n + 1), np.int64)
    segments = np.empty((limits.shape[1], 2), np.int64)
    for j in range(len(values)):
        if np.isnan(valleys[j, 0]):
            continue
        row, weight = values[j], weights[j % len(weights)]
        evidence = _GAP_DRAWS + _GAP_INDEPENDENT_DRAWS * noise[j]
        if len(weights) > 1 or not before[n]:  # Weights that all rows share are summed once.
            total = 0.0
            for i in range(n):
                total += weight[i]
                before[i + 1] = total
        count = _make_cells(row, before, valleys[j], target, cells)
        even = n / (row[cells[0, count] - 1] - row[cells[0, 0]])
        low, high = -20.0, 100.0  # The level's logarithm, against an even spread of the draws.
        found, held = 0, 0.0
        for rounds_left in range(16, -1, -1):
            middle = (low + high) / 2 if rounds_left else low
            level = even * np.exp(middle)
            found = _at_level(row, before, cells, count, level, step[j], evidence, segments)
            held = 0.0
            for s in range(found):
                held += before[segments[s, 1]] - before[segments[s, 0]]
            low, high = (middle, high) if held > target else (low, middle)
        if held <= target:
            continue
        _trim(row, before, segments, found, held - target)
        kept = 0
        for s in range(found):
            if segments[s, 0] < segments[s, 1]:
                segments[kept, 0], segments[kept, 1] = segments[s, 0], segments[s, 1]
                kept += 1
        for s in range(kept if kept > 1 else 0):
            limits[j, s, 0], limits[j, s, 1] = row[segments[s, 0]], row[segments[s, 1] - 1]
