"""A stable sort that gives both the order and the sorted draws, in linear time."""

import numpy as np
from numba import int64, uint32, uint64

from .compiler import kernel

_MOST_BUCKETS = 8192
_SMALL_BUCKET = 16
_MAGNITUDE = 0x7FFFFFFFFFFFFFFF


def sort_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted rows, and the position that each value had. No draw may be NaN."""
    n = rows.shape[1]
    values, order = np.empty_like(rows), np.empty(rows.shape, np.uint32)
    _sort_rows(
        rows,
        np.arange(n, dtype=np.uint32),
        values,
        order,
        np.empty(n),
        np.empty(n, np.uint32),
        np.empty(n, np.uint32),
        np.empty(_MOST_BUCKETS + 1, np.uint32),
        np.empty((n // _SMALL_BUCKET + 2, 3), np.int64),
    )
    return values, order


@kernel(inner=True)
def _key(bits: int) -> int:
    """Map a float's bits to an integer of the same order, and back."""
    return bits ^ ((bits >> 63) & _MAGNITUDE)


@kernel(inner=True)
def _assign_buckets(draws: np.ndarray, depth: int, bucket: np.ndarray) -> int:
    """Number the buckets in order of value. Returns how many there are."""
    bits = draws.view(np.int64)
    least = most = _key(bits[0])
    for i in range(len(bits)):
        least, most = min(least, _key(bits[i])), max(most, _key(bits[i]))
    if least == most:
        for i in range(len(bits)):
            bucket[i] = 0
        return 1
    low = np.int64(_key(least)).view(np.float64)
    high = np.int64(_key(most)).view(np.float64)
    count = min(len(bits) + len(bits) // 4, _MOST_BUCKETS)
    scale = (count - 1) / (high - low)
    many_decades = low * high > 0 and not 1e-4 < low / high < 1e4
    if depth < 2 and 0 < scale < np.inf and not many_decades:
        for i in range(len(draws)):
            bucket[i] = np.int32((draws[i] - low) * scale)
        return count
    # Steps that are even in the bits shrink any range by a fixed factor, which bounds the depth.
    span, shift = uint64(most - least), uint64(0)
    while span >> shift >= count:
        shift += uint64(1)
    for i in range(len(bits)):
        bucket[i] = uint64(_key(bits[i]) - least) >> shift
    return int64(span >> shift) + 1


@kernel(inner=True)
def _finish(values: np.ndarray, order: np.ndarray) -> None:
    """Insertion sort, for draws that are at most a small bucket from their place."""
    one, n = uint64(1), uint64(len(values))
    # Swapping neighbours first takes no branch, and leaves few for the insertion to mispredict.
    for phase in range(4):
        for pair in range((n - uint64(phase & 1)) >> one):
            i = pair + pair + uint64(phase & 1)
            a, b, from_a, from_b = values[i], values[i + one], order[i], order[i + one]
            swap = a > b
            values[i], values[i + one] = b if swap else a, a if swap else b
            order[i], order[i + one] = from_b if swap else from_a, from_a if swap else from_b
    for i in range(one, n):
        value = values[i]
        if value < values[i - one]:
            position, k = order[i], i
            while k > 0 and values[k - one] > value:
                values[k], order[k] = values[k - one], order[k - one]
                k -= one
            values[k], order[k] = value, position


@kernel()
def _sort_rows(
    rows: np.ndarray,
    positions: np.ndarray,
    all_values: np.ndarray,
    all_orders: np.ndarray,
    spare_values: np.ndarray,
    spare_order: np.ndarray,
    bucket: np.ndarray,
    slots: np.ndarray,
    crowded: np.ndarray,
) -> None:
    for j in range(len(rows)):
        values, order = all_values[j], all_orders[j]
        crowded[0, 0], crowded[0, 1], crowded[0, 2] = 0, len(values), 0
        pending = 1
        while pending:
            pending -= 1
            start, size, depth = crowded[pending, 0], crowded[pending, 1], crowded[pending, 2]
            draws = values[start : start + size] if depth else rows[j]
            count = _assign_buckets(draws, depth, bucket)
            came_from = positions
            if depth:
                if count == 1:
                    continue
                for i in range(size):
                    spare_values[i], spare_order[i] = draws[i], order[uint64(start + i)]
                draws, came_from = spare_values, spare_order
            for b in range(count):
                slots[b] = 0
            for i in range(size):
                slots[bucket[i]] += uint32(1)
            filled = start
            for b in range(count):
                held = slots[b]
                if held > _SMALL_BUCKET:
                    crowded[pending, 0], crowded[pending, 1] = filled, held
                    crowded[pending, 2] = depth + 1
                    pending += 1
                slots[b] = filled
                filled += held
            for i in range(size):
                slot = slots[bucket[i]]
                slots[bucket[i]] = slot + uint32(1)
                values[slot], order[slot] = draws[i], came_from[i]
        _finish(values, order)
