"""A stable sort that gives both the order and the sorted draws.

NumPy sorts integers with vector instructions, many times faster than it finds a stable order. So
each draw becomes an integer: a rounded value, followed by its position. Short rows are sorted in
runs, and merged. The few draws that the rounding could not tell apart are put right by insertion.
"""

import numpy as np
from numba import uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from .compiler import kernel
from .instructions import MERGED_AT_ONCE, bits_of, greater, merge_step, prefetch_next

#: Up to so many draws, 32 bits leave enough for the value.
_SHORT_ROW = 8192
#: NumPy sorts so many keys without a branch. Merging such runs beats its sort of a short row.
_RUN = 512
_PROBED = 64
_LARGEST = 2**63 - 1


def sort_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted rows, and the position that each value had. No draw may be NaN."""
    short = rows.shape[1] <= _SHORT_ROW
    values, order, failed = _by_keys(rows, short)
    if not failed.any():
        return values, order
    if short and failed.all():
        values, order, failed = _by_keys(rows, short=False)
    elif short:
        values[failed], order[failed], failed[failed] = _by_keys(rows[failed], short=False)
    if failed.any():
        order[failed] = rows[failed].argsort(axis=1, kind="stable")
        values[failed] = np.sort(rows[failed], axis=1)
    return values, order


def _by_keys(rows: np.ndarray, short: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Also the rows that failed, since their keys would have needed too many insertions."""
    m, n = rows.shape
    positions, failed = (1 << n.bit_length()) - 1, np.ones(m, bool)
    runs = 1 << ((n - 1) // _RUN).bit_length() if short else 1
    keys = np.empty((m, -(-n // runs) * runs), np.uint32 if short else np.uint64)
    if short:
        _pack(rows, rows[:, n // 2].copy(), _PROBED, 4, 32, positions, keys)
    else:
        _pack(rows, np.clip(0, rows.min(axis=1), rows.max(axis=1)), 0, 11, 64, positions, keys)
    keys.reshape(m, runs, keys.shape[1] // runs).sort()
    values = np.empty_like(rows)
    order = keys if short and keys.shape[1] == n else np.empty(rows.shape, np.uint32)
    scratch = np.empty((2, keys.shape[1] + runs * MERGED_AT_ONCE), keys.dtype)
    _unpack(rows, keys, runs, positions, scratch, values, order, failed)
    return values, order, failed


@kernel()
def _pack(
    rows: np.ndarray,
    centre: np.ndarray,
    probed: int,
    exponent_bits: int,
    key_bits: int,
    positions: int,
    keys: np.ndarray,
) -> None:
    """Round each distance from the `centre` on a log scale. With none `probed`, it starts at 0."""
    shift, spare, sign = 11 - exponent_bits, uint64(64 - key_bits), uint64(1) << uint64(63)
    for j in range(len(rows)):
        origin, unit = centre[j], 0.0
        # Of the 16 doublings that short keys span, 3 lie past the farthest draw of the probe.
        for i in range(probed):
            unit = greater(unit, abs(rows[j, i * rows.shape[1] // probed] - origin) * 2.0**-13)
        for i in range(rows.shape[1]):
            offset = rows[j, i] - origin
            # The bits of positive floats are in the same order, and about their logarithms.
            steps = bits_of(abs(offset) + unit) - bits_of(unit)
            steps = steps << shift if steps <= _LARGEST >> shift else _LARGEST
            rounded = uint64(steps if offset > 0 else -steps) ^ sign
            keys[j, i] = (rounded >> spare) & uint64(~positions) | uint64(i)
        for i in range(rows.shape[1], keys.shape[1]):
            keys[j, i] = -1


@kernel(inner=True)
def _merge(keys: np.ndarray, runs: int, scratch: np.ndarray) -> int:
    """Merge sorted runs in pairs, to and fro. Returns the row of `scratch` that holds the last."""
    length, stride = uint64(len(keys) // runs), uint64(scratch.shape[1] // runs)
    for run in range(uint64(runs)):
        for i in range(length):
            scratch[0, run * stride + i] = keys[run * length + i]
    level = 0
    while runs > 1:
        source, target = scratch[level & 1], scratch[~level & 1]
        for run in range(uint64(runs)):
            for i in range(MERGED_AT_ONCE):
                source[run * stride + length + uint64(i)] = -1  # Greater than any draw's key.
        for run in range(uint64(runs >> 1)):
            left = first = (run + run) * stride
            for i in range(first, first + length + length, uint64(MERGED_AT_ONCE)):
                left += merge_step(source, left, first + stride + i - left, target, i)
        level, runs, length, stride = level + 1, runs >> 1, length + length, stride + stride
    return level & 1


@kernel(inner=True)
def _put_right(values: np.ndarray, order: np.ndarray) -> bool:
    """An insertion sort that goes from one descent to the next. It gives up on too many moves."""
    one, n, moves = uint64(1), uint64(len(values)), uint64(0)
    for start in range(one, n, uint64(64)):
        descents = uint64(0)
        for i in range(uint64(64) if start + 64 < n else n - start):
            descents |= uint64(values[start + i] < values[start + i - one]) << i
        while descents:
            i, descents = start + trailing_zeros(descents), descents & descents - one
            while i < n and values[i] < values[i - one]:
                k, value, position = i, values[i], order[i]
                while k and values[k - one] > value:
                    values[k], order[k] = values[k - one], order[k - one]
                    k -= one
                values[k], order[k] = value, position
                i, moves = i + one, moves + i - k
                if moves > n + n:
                    return False
    return True


@kernel()
def _unpack(
    rows: np.ndarray,
    keys: np.ndarray,
    runs: int,
    positions: int,
    scratch: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    failed: np.ndarray,
) -> None:
    n, stretch = uint64(rows.shape[1]), uint64(256)
    for j in range(len(rows)):
        row, own_values, own_order = rows[j], values[j], order[j]
        own_keys = scratch[_merge(keys[j], runs, scratch)] if runs > 1 else keys[j]
        for start in range(uint64(0), n, stretch):
            prefetch_next(row, start, stretch)
            prefetch_next(keys[j], start, stretch)
            prefetch_next(own_values, start, stretch)
            for i in range(start, start + stretch if start + stretch < n else n):
                own_order[i] = position = own_keys[i] & uint64(positions)
                own_values[i] = row[position]
        failed[j] = not _put_right(own_values, own_order)
        if runs > 1 and j == 1 and failed[0] and failed[1]:
            break  # Neighbours tend to be alike, so the rest would fail too.
