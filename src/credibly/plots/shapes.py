"""The marks for one row of `density`. The tallest stands 1 high."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from .scene import MAIN, Area, Line, Mark, Points, strokes

#: The columns of one row of `density`.
Density: TypeAlias = Mapping[str, Any]
SHAPE_ROLES = ("density", "density_area", "shaded", "bars", "spike", "spike_top")
PALE, STRONG = 0.16, 0.42
#: A curve that climbs at a bound is cut at so many times its height elsewhere.
_POLE = 4.0


def span_of(shape: Density) -> np.ndarray:
    """Values that the axis must hold."""
    half = shape["bar_step"] / 2
    return np.concatenate([shape["x"][[0, -1]], shape["value"] - half, shape["value"] + half])


def spikes_of(shape: Density) -> list[tuple[float, float]]:
    pairs = zip(shape["value"].tolist(), shape["mass"].tolist(), strict=True)
    return [pair for pair in pairs if pair[1] > 0 and shape["bar_step"] == 0]


def shape_marks(shape: Density, shaded: np.ndarray, color: str = MAIN) -> list[Mark]:
    """`shaded` holds the stretches to draw darker, shape (k, 2)."""
    if shape["bar_step"] > 0:
        return _bars(shape, shaded, color)
    top, tops = _heights(shape)
    marks = _curve(shape, shaded, color, top)
    if len(tops):
        at = [value for value, _ in spikes_of(shape)]
        marks.append(Line("spike", strokes(at, at), strokes(0, tops), color, 0.22))
        marks.append(Points("spike_top", at, tops, color))
    return marks


def unit_of(shape: Density) -> float:
    """The density for which a height of 1 stands."""
    if shape["bar_step"] > 0:
        return float(np.nanmax(shape["mass"]) / shape["bar_step"])
    return 1.0 if np.isnan(shape["x"][0]) else _peak(shape) / _heights(shape)[0]


def raised(mark: Mark, scale: float, base: float = 0.0) -> Mark:
    """The mark with a height of 1 made `scale`, and standing on `base`."""
    if isinstance(mark, Area):
        bottom, top = (base + scale * np.asarray(ends) for ends in (mark.bottom, mark.top))
        return replace(mark, bottom=bottom, top=top)
    return replace(mark, y=base + scale * np.asarray(mark.y))


def _heights(shape: Density) -> tuple[float, np.ndarray]:
    """Of the curve and of the spikes. They share no scale, so each is as high as its share."""
    masses = np.array([mass for _, mass in spikes_of(shape)])
    rest = 1 - masses.sum()
    tallest = max([rest, *masses])
    return max(rest / tallest, 0.25), masses / tallest


def _peak(shape: Density) -> float:
    x, y = shape["x"], shape["density"]
    inner = np.abs(x - (x[0] + x[-1]) / 2) <= 0.49 * (x[-1] - x[0])
    if y[[0, -1]].max() > 0.9 * y.max() and y[inner].max() > 0:
        return min(y.max(), _POLE * y[inner].max())
    return y.max()


def _curve(shape: Density, shaded: np.ndarray, color: str, top: float) -> list[Mark]:
    x, y = shape["x"], shape["density"]
    if np.isnan(x[0]):
        return []
    y = np.minimum(y / _peak(shape), 1.0) * top
    marks: list[Mark] = [Area("density_area", x, 0, y, color, PALE)]
    for low, high in shaded.clip(x[0], x[-1]):
        if low < high:
            under = np.concatenate([[low], x[(x > low) & (x < high)], [high]])
            marks.append(Area("shaded", under, 0, np.interp(under, x, y), color, STRONG - PALE))
    return [*marks, Line("density", x, y, color, 0.14)]


def _bars(shape: Density, shaded: np.ndarray, color: str) -> list[Mark]:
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
