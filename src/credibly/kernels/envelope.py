"""How far out each curve lies, judged by the draws of the other folds.

Everything is written for an upper tail; a lower tail is negated. A value's depth is -log of the
share of draws beyond it. Past the outermost anchor, where draws are too sparse to count, depth
follows a generalised Pareto tail through three anchors at evenly spaced depths.
"""

import math
from typing import NamedTuple

import numpy as np

from .compiler import kernel

#: Once limits may pass the outermost draw, they catch up with the fitted tail this much faster.
_CATCH_UP = 3.0


class Depths(NamedTuple):
    """Where the tail is fitted."""

    anchor: float  # Of the outermost anchor.
    step: float  # From one anchor to the next.
    edge: float  # Up to here, limits stay among the draws.


@kernel(inner=True)
def _stretch(value: float, pole: float) -> float:
    """A scale on which a finite `pole` is out of reach."""
    return value if pole == np.inf else -math.log(pole - value)


@kernel(inner=True)
def _pareto(
    extreme: float, outer: float, middle: float, inner: float, step: float
) -> tuple[float, float]:
    """The scale and shape at `outer`. No tail is taken to be lighter than the exponential."""
    rise, before = outer - middle, middle - inner
    if not 0 < rise < np.inf:
        return ((extreme - outer) / step if extreme < np.inf else 0.0), 0.0
    if not 0 < before < rise:
        return rise / step, 0.0
    shape = min(math.log(rise / before) / step, 1.0)
    return rise * shape / -math.expm1(-shape * step), shape


@kernel(inner=True)
def _rise(scale: float, shape: float, depth: float) -> float:
    return scale * (math.expm1(shape * depth) / shape if shape else depth)


@kernel(inner=True)
def _depth_of(value: float, anchors: np.ndarray, pole: float, depths: Depths) -> float:
    """The least depth at which `fitted_limits` reaches a value past the outermost anchor."""
    extreme, outer, scale, shape = _tail(anchors, pole, depths.step)
    value = _stretch(value, pole)
    rise = value - outer
    if value > extreme:
        at_edge = _rise(scale, shape, depths.edge - depths.anchor)
        rise = max(rise, at_edge + (value - extreme) / _CATCH_UP)
    depth = depths.anchor + (math.log1p(shape * rise / scale) / shape if shape else rise / scale)
    return min(depth, depths.edge) if extreme == np.inf else depth


@kernel(inner=True)
def _tail(anchors: np.ndarray, pole: float, step: float) -> tuple[float, float, float, float]:
    extreme, outer = _stretch(anchors[0], pole), _stretch(anchors[1], pole)
    middle, inner = _stretch(anchors[2], pole), _stretch(anchors[3], pole)
    scale, shape = _pareto(extreme, outer, middle, inner, step)
    return extreme, outer, scale, shape


@kernel()
def fitted_limits(
    anchors: np.ndarray, poles: np.ndarray, depths: Depths, depth: float, limits: np.ndarray
) -> None:
    """The value at `depth`. A row of `anchors` is the outermost draw, then the three anchors."""
    for j in range(len(anchors)):
        if not np.isfinite(anchors[j, 1]):
            limits[j] = anchors[j, 0] if depth >= depths.edge else anchors[j, 1]
            continue
        extreme, outer, scale, shape = _tail(anchors[j], poles[j], depths.step)
        rise = _rise(scale, shape, depth - depths.anchor)
        past_edge = max(rise - _rise(scale, shape, depths.edge - depths.anchor), 0.0)
        limit = min(outer + rise, extreme + _CATCH_UP * past_edge)
        limit = limit if poles[j] == np.inf else poles[j] - math.exp(-limit)
        if depth < depths.edge:
            limit = min(limit, anchors[j, 0])
        elif extreme == np.inf:
            limit = np.inf
        limits[j] = max(limit, anchors[j, 1])


@kernel(inner=True)
def _quantile(values: np.ndarray, shares: np.ndarray, count: int, share: float) -> float:
    i = 0
    while i < count - 1 and shares[i + 1] <= share:
        i += 1
    if i == count - 1 or not np.isfinite(values[i] - values[i + 1]):
        return values[i]
    part = (share - shares[i]) / (shares[i + 1] - shares[i])
    return values[i] + part * (values[i + 1] - values[i])


@kernel(allocates=True)
def deepen(
    ordered: np.ndarray,
    order: np.ndarray,
    sign: int,
    inner: np.ndarray,
    poles: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
    others: np.ndarray,
    depths: Depths,
    reach: float,
    deepest: np.ndarray,
) -> None:
    """Raise each curve's `deepest` to its depth in the upper (`sign` 1) or lower (-1) tails.

    `others` is the weight outside each fold. Only the outer share `reach` of a tail is looked at.
    The `inner` anchor rests on so many draws that it serves all folds.
    """
    n = ordered.shape[1]
    kept, shares, held, anchors = np.empty(n), np.empty(n), np.empty(n, np.int64), np.empty(4)
    outer_share, middle_share = math.exp(-depths.anchor), math.exp(depths.step - depths.anchor)
    reach = max(reach, middle_share)
    start, stop = (n - 1, -1) if sign > 0 else (0, n)
    for j in range(len(ordered)):
        row, whose = ordered[j], order[j]
        for fold in range(len(others)):
            # As in a quantile, each draw stands at the middle of its weight, and the first at 0.
            count = waiting = 0
            share, half, unit = 0.0, 0.0, 0.5 / others[fold]
            for i in range(start, stop, -sign):
                if folds[whose[i]] == fold:
                    held[waiting] = i
                    waiting += 1
                    continue
                previous, half = half, weights[whose[i]] * unit
                share += previous + half if count else 0.0
                kept[count], shares[count] = sign * row[i], share
                count += 1
                if share > reach:
                    break
            anchors[0], anchors[3] = kept[0], inner[j]
            anchors[1] = _quantile(kept, shares, count, outer_share)
            anchors[2] = _quantile(kept, shares, count, middle_share)
            k = 0
            for i in held[:waiting]:
                value = sign * row[i]
                if value > anchors[1]:
                    depth = _depth_of(value, anchors, poles[j], depths)
                    depth = np.inf if np.isnan(depth) else depth
                else:
                    while k < count - 1 and kept[k + 1] >= value:
                        k += 1
                    if k == count - 1:
                        break
                    part = (kept[k] - value) / (kept[k] - kept[k + 1])
                    part = 1.0 if np.isnan(part) else part  # Next to an infinite draw.
                    depth = -math.log(shares[k] + part * (shares[k + 1] - shares[k]))
                deepest[whose[i]] = max(deepest[whose[i]], depth)
