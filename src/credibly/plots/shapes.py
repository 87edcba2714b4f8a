"""The marks for one row of `density`. The tallest stands 1 high."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .scene import MAIN, Area, Line, Mark, Points, strokes

PALE, STRONG = 0.16, 0.42
#: A curve that climbs at a bound is cut at so many times its height elsewhere.
_POLE = 4.0


def span_of(shape: Mapping[str, Any]) -> np.ndarray:
    """Values that the axis must hold."""
    half = shape["bar_step"] / 2
    return np.concatenate([shape["x"][[0, -1]], shape["value"] - half, shape["value"] + half])


def spikes_of(shape: Mapping[str, Any]) -> list[tuple[float, float]]:
    pairs = zip(shape["value"].tolist(), shape["mass"].tolist(), strict=True)
    return [pair for pair in pairs if pair[1] > 0 and shape["bar_step"] == 0]


def shape_marks(shape: Mapping[str, Any], shaded: np.ndarray, color: str = MAIN) -> list[Mark]:
    """`shaded` holds the stretches to draw darker, shape (k, 2)."""
    if shape["bar_step"] > 0:
        return _bars(shape, shaded, color)
    spikes = np.reshape(spikes_of(shape), (-1, 2))
    # Mass and density share no scale, so each part stands as high as its share of the posterior.
    rest = 1 - spikes[:, 1].sum()
    tallest = max([rest, *spikes[:, 1]])
    marks = _curve(shape, shaded, color, max(rest / tallest, 0.25))
    if len(spikes):
        at, tops = spikes[:, 0], spikes[:, 1] / tallest
        marks.append(Line("spike", strokes(at, at), strokes(0, tops), color, 0.22))
        marks.append(Points("spike_top", at, tops, color))
    return marks


def _curve(shape: Mapping[str, Any], shaded: np.ndarray, color: str, top: float) -> list[Mark]:
    x, y = shape["x"], shape["density"]
    if np.isnan(x[0]):
        return []
    inner = np.abs(x - (x[0] + x[-1]) / 2) <= 0.49 * (x[-1] - x[0])
    peak = y.max()
    if y[[0, -1]].max() > 0.9 * peak and y[inner].max() > 0:
        peak = min(peak, _POLE * y[inner].max())
    y = np.minimum(y / peak, 1.0) * top
    marks: list[Mark] = [Area("density_area", x, 0, y, color, PALE)]
    for low, high in shaded.clip(x[0], x[-1]):
        if low < high:
            under = np.concatenate([[low], x[(x > low) & (x < high)], [high]])
            marks.append(Area("shaded", under, 0, np.interp(under, x, y), color, STRONG - PALE))
    return [*marks, Line("density", x, y, color, 0.14)]


def _bars(shape: Mapping[str, Any], shaded: np.ndarray, color: str) -> list[Mark]:
    occurs = shape["mass"] > 0
    at, tops = shape["value"][occurs], shape["mass"][occurs] / np.nanmax(shape["mass"])
    # However uneven the values, a bar stays wide enough to see.
    half = max(shape["bar_step"] * (0.42 if len(at) < 60 else 0.5), np.ptp(at) / 300)
    inside = ((at[:, None] >= shaded[:, 0]) & (at[:, None] <= shaded[:, 1])).any(axis=1)
    return [
        Area(
            role,
            (at[own, None] + [-half, -half, half, half]).ravel(),
            0,
            (tops[own, None] * [0, 1, 1, 0]).ravel(),
            color,
            alpha,
        )
        for role, own, alpha in (("bars", ~inside, 0.33), ("shaded", inside, 0.8))
    ]
