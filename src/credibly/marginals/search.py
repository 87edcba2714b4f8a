"""A vectorised search to the last bit, in few calls: a call to SciPy costs more than its points."""

from collections.abc import Callable

import numpy as np

_POINTS_A_CALL = 2048
_MAGNITUDE = np.int64(2**63 - 1)


def _key(bits: np.ndarray) -> np.ndarray:
    """Map a float's bits to an integer of the same order, and back."""
    return bits ^ ((bits >> 63) & _MAGNITUDE)


def crossing(
    passed: Callable[[np.ndarray], np.ndarray], low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The neighbouring floats between `low` and `high` at which `passed` turns true.

    `passed` gets points with a trailing axis added. The search is even in the floats' bits, so
    it is as exact near zero as elsewhere, and either end may be infinite.
    """
    start, stop = (_key(np.array(end, float).view(np.int64))[..., None] for end in (low, high))
    cuts = np.arange(1, np.clip(_POINTS_A_CALL // start.size, 1, 31) + 1, dtype=np.uint64)
    while ((span := (stop - start).view(np.uint64)) > 1).any():
        step = np.maximum(span // np.uint64(len(cuts) + 1), 1)
        inner = start + np.minimum(step * cuts, span).view(np.int64)
        verdict = passed(_key(inner).view(float)) | (inner == stop)
        first = np.where(verdict.any(-1), verdict.argmax(-1), len(cuts))[..., None]
        points = np.concatenate([start, inner, stop], axis=-1)
        start, stop = (np.take_along_axis(points, first + side, -1) for side in (0, 1))
    return _key(start).view(float)[..., 0], _key(stop).view(float)[..., 0]


def secant_root(
    function: Callable[[np.ndarray], np.ndarray], first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """Where a smooth function rises through zero, from two guesses; NaN where it was not found."""
    root, before = np.full(first.shape, np.nan), function(first)
    for _ in range(8):
        now = function(second)
        slope = (now - before) / (second - first)
        following = second - now / slope
        root = np.where(np.isnan(root) & (np.abs(now) < 1e-11) & (slope > 0), following, root)
        going = np.isnan(root) & np.isfinite(following)
        if not going.any():
            break
        first, second, before = second, np.where(going, following, second), now
    return root


def extreme(
    height: Callable[[np.ndarray], np.ndarray], low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """Where a function with one peak between finite ends is highest; mid-way along a plateau."""
    for _ in range(14):
        points = np.linspace(low, high, 17, axis=-1)
        heights = height(points)
        top = heights == heights.max(axis=-1, keepdims=True)
        best = ((top.argmax(-1) + 16 - top[..., ::-1].argmax(-1)) // 2)[..., None]
        low, found, high = (
            np.take_along_axis(points, np.clip(best + side, 0, 16), -1)[..., 0]
            for side in (-1, 0, 1)
        )
    return found
