"""The tails of very long runs, read from where the draws lie, without a copy of the rest."""

import math

import numpy as np
from numba import types, uint64

from .compiler import kernel_for_draws
from .instructions import prefetch

_PROBED = 8192
#: A cut lies so many standard errors inside the probe's guess, so that it hardly ever fails.
_MARGIN = 3.5
_RUN = 256
_KEPT = types.float64[::1], types.float64[::1], types.float64[:, ::1], uint64[::1]


def outer_tails(columns: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray] | None:
    """The `k` least and greatest of each column, in sorted rows. None after NaN or a bad guess."""
    n, m = columns.shape
    probe = np.array(columns[:: n // _PROBED | 1].T, float, order="C")
    probe.sort()
    guess = math.ceil(k * probe.shape[1] / n)
    rank = guess + math.ceil(_MARGIN * math.sqrt(guess)) + 3
    low, high = probe[:, rank].copy(), probe[:, -1 - rank].copy()
    if not ((probe[:, guess] < low) & (probe[:, -1 - guess] > high)).all():
        return None  # Ties reach the cut.
    outer, counts = np.empty((m, 4 * rank * n // probe.shape[1] + _RUN)), np.zeros(m, np.uint64)
    if not kernel_for_draws(_keep_outer, columns.dtype, *_KEPT)(columns, low, high, outer, counts):
        return None
    tails = np.empty((2, m, k))
    for j, count in enumerate(counts.tolist()):
        (kept := outer[j, :count]).sort()
        if count < 2 * k or not kept[k - 1] < low[j] or not high[j] < kept[-k] <= kept[-1]:
            return None
        tails[0, j], tails[1, j] = kept[:k], kept[-k:]
    return tails[0], tails[1]


def _keep_outer(
    columns: np.ndarray, low: np.ndarray, high: np.ndarray, outer: np.ndarray, counts: np.ndarray
) -> bool:
    """Copy the draws that do not lie between the cuts. Returns whether they had room."""
    n, m = columns.shape
    address, (down, across) = np.int64(columns.ctypes.data), columns.strides
    for start in range(0, n, _RUN):
        for j in range(m):
            kept, count, lowest, highest = outer[j], counts[j], low[j], high[j]
            if count + _RUN > len(kept):
                return False
            for i in range(uint64(start), uint64(start + _RUN if start + _RUN < n else n)):
                prefetch(address + np.int64(i + uint64(_RUN)) * down + j * across)
                kept[count] = value = columns[i, j] + 0.0
                count += uint64(not ((value >= lowest) & (value <= highest)))
            counts[j] = count
    return True
