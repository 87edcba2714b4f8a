"""Single passes over a block: gather it into rows, count, and take moments."""

import numpy as np
from numba import types, uint64

from .compiler import kernel, kernel_for_draws
from .instructions import prefetch

GATHERED_TYPES = (np.dtype(np.float64), np.dtype(np.float32), np.dtype(np.int64))
_TILE = 8
_ROWS = types.float64[:, ::1]


def gather(source: np.ndarray, rows: np.ndarray) -> bool:
    """Returns whether any draw is NaN."""
    return bool(kernel_for_draws(_gather, source.dtype, _ROWS)(source, rows))


def _gather(source: np.ndarray, rows: np.ndarray) -> int:
    """Transpose (draws, parameters) into float64 rows, a cache line at a time."""
    n, m = source.shape
    # A narrow block gains nothing from tiles, and goes in long runs instead.
    tiled = n - n % _TILE if m >= _TILE else 0
    address, (down, across) = np.int64(source.ctypes.data), source.strides
    missing = 0
    for start in range(0, tiled, _TILE):
        for j in range(m):
            if down >= 512:  # The processor does not foresee the jump from one draw to the next.
                prefetch(address + (start + 2 * _TILE + (j & 7)) * down + (j & ~7) * across)
            for step in range(_TILE):
                i = uint64(start + step)
                rows[j, i] = value = source[i, j] + 0.0  # Adding zero turns -0.0 into 0.0.
                missing += value != value
    for start in range(tiled, n, 256):
        for j in range(m):
            for i in range(uint64(start), uint64(start + 256 if start + 256 < n else n)):
                prefetch(address + np.int64(i + uint64(256)) * down + j * across)
                rows[j, i] = value = source[i, j] + 0.0
                missing += value != value
    return missing


@kernel()
def flag_whole(rows: np.ndarray, whole: np.ndarray) -> None:
    for j in range(len(rows)):
        fractions = 0
        for start in range(0, rows.shape[1], 256):
            part = rows[j, start : start + 256]
            for i in range(len(part)):
                fractions += part[i] != np.floor(part[i])
            if fractions:
                break
        whole[j] = fractions == 0


@kernel()
def flag_constant(rows: np.ndarray, tolerance: float, constant: np.ndarray) -> None:
    """Flag rows whose draws all lie within a relative `tolerance` of the first."""
    for j in range(len(rows)):
        row = rows[j]
        reach = tolerance * abs(row[0]) if np.isfinite(row[0]) else 0.0
        constant[j] = True
        for i in range(len(row)):
            if row[i] != row[0] and not abs(row[i] - row[0]) <= reach:
                constant[j] = False
                break


@kernel()
def count_sides(rows: np.ndarray, low: np.ndarray, high: np.ndarray, counts: np.ndarray) -> None:
    """Count the draws below `low`, in the closed interval, and above `high`."""
    for j in range(len(rows)):
        row, lowest, highest = rows[j], low[j], high[j]
        below = above = 0
        for i in range(len(row)):
            below += row[i] < lowest
            above += row[i] > highest
        counts[j, 0], counts[j, 2] = below, above
        counts[j, 1] = max(len(row) - below - above, 0)


@kernel()
def count_outside(rows: np.ndarray, low: np.ndarray, high: np.ndarray, counts: np.ndarray) -> None:
    """Count the draws outside the limits, in each of some equally long stretches of a row."""
    length = rows.shape[1] // counts.shape[1]
    for j in range(len(rows)):
        lowest, highest = low[j], high[j]
        for k in range(counts.shape[1]):
            stretch, outside = rows[j, k * length : (k + 1) * length], 0
            for i in range(length):
                outside += (stretch[i] < lowest) | (stretch[i] > highest)
            counts[j, k] = outside


@kernel(sums=True)
def moments(rows: np.ndarray, unit: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> None:
    """Mean and sd, summed in multiples of `unit` so that squares cannot overflow."""
    n = rows.shape[1]
    for j in range(len(rows)):
        row, scale = rows[j], 1 / unit[j]
        origin = row[0] if np.isfinite(row[0]) else 0.0
        total = 0.0
        for i in range(n):
            total += (row[i] - origin) * scale
        centre = origin + total / n * unit[j]
        squares = 0.0
        for i in range(n):
            squares += ((row[i] - centre) * scale) ** 2
        mean[j], sd[j] = centre, np.sqrt(squares / (n - 1)) * unit[j]
