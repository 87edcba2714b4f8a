"""The shape of a posterior: a curve, bars, spikes, or a curve with spikes."""

from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..engine.evaluate import Columns
from ..engine.mapper import map_rows
from ..inputs.arguments import levels
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data, Kind
from ..marginals.base import Marginal
from ..marginals.circular import Circular
from ..marginals.kinds import KINDS
from ..measures.interval import kind_for, limits_of, mass_within
from ..results.account import account_of
from ..results.rows import as_rows

POINTS = 400
MOST_BARS = 120
#: So many quantiles, of equal mass, stand in for the posterior.
_PIECES = 1000
_EVEN_POINTS = 250
_MARGIN = 0.75
#: Exact quantiles crowd towards the ends, where a density can change fastest.
_EXACT_LEVELS = np.sin(np.linspace(0.005, np.pi / 2 - 0.005, 2 * _PIECES)) ** 2


@takes_options
def density(
    data: Data,
    ci_prob: float = DEFAULT_PROB,
    ci_kind: Kind | None = None,
    **options: Unpack[Options],
) -> xr.Dataset:
    """What `plot_posterior` draws: the probability of single values, and the density of the rest.

    Counts, constants and point masses get exact probabilities. A distribution's density is the
    slope of its distribution function. Other draws get a Gaussian kernel estimate with a bandwidth
    for each mode (Silverman 1986), widened where draws are sparse (Abramson 1982) and reflected at
    a bound. The curve ends with the draws, so nothing spills past one.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    ci_prob : float, default 0.95
    ci_kind : str, optional
        As in `summary`. A heavy tail is followed past this interval's end for three quarters of its
        width.

    Returns
    -------
    Dataset
        Along `parameter`, padded with NaN. `x` and `density` (along `point`) are the curve.
        `value` and `mass` (along `bar`) are the bars and spikes. `bar_step` is the distance
        between bars: over 1 where whole numbers are pooled, and 0 for spikes. `left_out` is the
        mass that none of them shows: far tails and infinite draws.
    """
    selection = select(data, **options)
    return density_of(
        selection, float(levels(ci_prob, "ci_prob").max()), kind_for(selection, ci_kind)
    )


def density_of(selection: Selection, prob: float, kind: str, quiet: bool = False) -> xr.Dataset:
    found = map_rows(selection, lambda marginal: _describe(marginal, prob, kind), quiet=quiet)
    bars = MOST_BARS
    if isinstance(found["value"], np.ndarray):
        bars = max(1, (~np.isnan(found["value"])).sum(axis=1).max())
    columns: dict[str, tuple[tuple[str, ...], Any]] = {
        **{name: (("point",), found[name]) for name in ("x", "density")},
        **{name: (("bar",), found[name][:, :bars]) for name in ("value", "mass")},
        **{name: ((), found[name]) for name in ("bar_step", "left_out")},
    }
    added = {"point": np.arange(POINTS), "bar": np.arange(bars)}
    return as_rows(selection, columns, {}, added, account_of(selection, "density"))


def _describe(marginal: Marginal, prob: float, kind: str) -> Columns:
    size, exact = marginal.size, marginal.draws == np.inf
    at = (np.arange(_PIECES) + 0.5) / _PIECES
    if exact:
        at = _EXACT_LEVELS
    elif marginal.draws < _PIECES:
        at = np.linspace(0, 1, _PIECES)
    else:
        # A quantile between two draws could fall into an empty valley.
        at = np.round(at * (marginal.draws - 1)) / (marginal.draws - 1)
    quantiles, windows = marginal.quantile(at.tolist()), _windows(marginal, prob, kind)
    atoms, constant, discrete = marginal.shape().atoms, marginal.constant, marginal.discrete
    valleys = np.full((size, 1), np.nan) if exact else _valleys(marginal)
    # The valley beside a point mass is none in the density of the rest.
    valleys[~np.isnan(atoms[:, 0])] = np.nan
    x, height = np.full((2, size, POINTS), np.nan)
    bars, step = np.full((size, MOST_BARS, 2), np.nan), np.zeros(size)
    for i, own in enumerate(quantiles):
        finite = own[np.isfinite(own)]
        if not len(finite):
            continue
        span = max(windows[i, 0], finite.min()), min(windows[i, 1], finite.max())
        values, reach = atoms[i][~np.isnan(atoms[i])], 0.0
        if constant[i]:
            values = own[[len(own) // 2]]
        elif counted := _bars(finite, span, discrete[i], marginal.draws):
            values, step[i], reach = counted
        elif (spread := np.isfinite(own) & ~np.isin(own, values)).sum() > 1:
            circle = (
                (marginal.origin[i], marginal.period) if isinstance(marginal, Circular) else None
            )
            x[i], height[i] = _curve(own, at, spread, span, circle, marginal.draws, valleys[i])
        bars[i, : len(values)] = values[:, None] + [-reach, reach]

    mass = mass_within(marginal, bars)
    mass[constant, 0] = 1.0
    curved = ~np.isnan(x[:, 0])
    shown = np.nansum(mass, axis=1)
    if curved.any():
        under = (bars[..., 0] >= x[:, :1]) & (bars[..., 0] <= x[:, -1:])
        area = marginal.masses(x[:, 0], x[:, -1])[:, 1] - np.nansum(mass * under, axis=1)
        shown += np.where(curved, area, 0.0)
        if not exact:  # The outermost kernels reach past the ends of the curve.
            height *= (area / np.trapezoid(height, x))[:, None]
    # Values that never occur go to the end, as padding.
    order = np.argsort(~(mass > 0), axis=1, kind="stable")
    value, mass = (
        np.take_along_axis(np.where(mass > 0, column, np.nan), order, axis=1)
        for column in (bars.mean(axis=-1), mass)
    )
    curve = {"x": x, "density": height}
    return curve | {"value": value, "mass": mass, "bar_step": step, "left_out": (1 - shown).clip(0)}


def _windows(marginal: Marginal, prob: float, kind: str) -> np.ndarray:
    """The interval and any minor modes, with a margin on each side."""
    kind = "eti" if KINDS[kind].one_sided else kind
    ends = limits_of(marginal, np.array(max(prob, DEFAULT_PROB)), kind).reshape(marginal.size, -1)
    ends = np.hstack([ends, marginal.split_region(0.99).reshape(marginal.size, -1)])
    low, high = np.fmin.reduce(ends, axis=1), np.fmax.reduce(ends, axis=1)
    margin = np.where((high > low) & (high - low < np.inf), (high - low) * _MARGIN, np.inf)
    return np.nan_to_num(np.stack([low - margin, high + margin], axis=1), nan=np.inf)


def _valleys(marginal: Marginal) -> np.ndarray:
    """A value between each two modes. A high level finds minor modes, a low one shallow dips."""
    high, low = (marginal.split_region(prob) for prob in (0.99, 0.8))
    more = np.isnan(low).sum(axis=(1, 2)) < np.isnan(high).sum(axis=(1, 2))
    limits = np.where(more[:, None, None], low, high)
    return (limits[:, :-1, 1] + limits[:, 1:, 0]) / 2


def _bars(
    quantiles: np.ndarray, span: tuple[float, float], discrete: bool, draws: float
) -> tuple[np.ndarray, float, float] | None:
    """The bars' centres, their distance, and how far each reaches. None calls for a curve."""
    whole = discrete and (draws < np.inf or (quantiles == quantiles.round()).all())
    first, last = np.ceil(span[0] - 1e-6), np.floor(span[1] + 1e-6)
    if whole and last - first < MOST_BARS:
        return np.arange(first, last + 1), 1.0, 0.0
    values, counts = np.unique(quantiles, return_counts=True)
    # Values on a lattice, such as shares of 20, are counts in all but name.
    kept = (counts > 1) & (values >= span[0]) & (values <= span[1])
    few = 1 < kept.sum() <= min(MOST_BARS, draws / 20)
    if few and counts[counts > 1].sum() > 0.98 * len(quantiles):
        return values[kept], float(np.diff(values[kept]).min()), 0.0
    if not whole:
        return None
    step = np.ceil((last - first + 1) / (MOST_BARS // 2))
    return np.arange(first, last + 1, step) + (step - 1) / 2, step, (step - 1) / 2


def _curve(
    quantiles: np.ndarray,
    at: np.ndarray,
    spread: np.ndarray,
    span: tuple[float, float],
    circle: tuple[float, float] | None,
    draws: float,
    valleys: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The density of the `spread` quantiles. A circle has an origin and a period."""
    points = quantiles[spread]
    drops = np.diff(points, prepend=points[0]) < 0
    origin, turn = circle or (0.0, 0.0)
    wraps = bool(turn) and drops.any()
    low, high = max(span[0], points.min()), min(span[1], points.max())
    if wraps:
        low, high, points = origin, origin + turn, points + turn * drops.cumsum()
        valleys = points[0] + (valleys - points[0]) % turn
    elif not low < high:
        low, high = points.min(), points.max()
    # Even steps alone would miss a narrow mode.
    picks = np.linspace(0, len(points) - 1, POINTS - _EVEN_POINTS).astype(int)
    x = np.append(np.linspace(low, high, _EVEN_POINTS), quantiles[spread][picks].clip(low, high))
    x.sort()
    places = [x - turn, x, x + turn, x + 2 * turn] if wraps else [x]
    if draws == np.inf:
        points, first = np.unique(points, return_index=True)
        middles, slopes = (
            (points[1:] + points[:-1]) / 2,
            np.diff(at[spread][first]) / np.diff(points),
        )
        beyond = 0.0 if wraps else None
        return x, np.sum([np.interp(p, middles, slopes, beyond, beyond) for p in places], axis=0)
    modes = np.split(points, points.searchsorted(np.sort(valleys[~np.isnan(valleys)])))
    widths = np.concatenate([_bandwidths(mode, draws, high - low) for mode in modes if len(mode)])
    if not wraps:
        # Draws crowd up to a bound. A tail that thins out is none, and a mirror would lift it.
        crowded = [(np.abs(points - points[end]) < widths[end]).sum() > 10 for end in (0, -1)]
        places += [2 * points[end] - x for end in (0, -1) if crowded[end]]
    height = np.zeros(POINTS)
    for place in places:
        near = (points + 6 * widths > place.min()) & (points - 6 * widths < place.max())
        distance = ((place[:, None] - points[near]) / widths[near]).clip(-8, 8)
        height += np.exp(-0.5 * distance**2) @ (1 / widths[near])
    return x, height / (_PIECES * np.sqrt(2 * np.pi))


def _bandwidths(points: np.ndarray, draws: float, span: float) -> np.ndarray:
    """A kernel's width for each of the ordered quantiles of one mode."""
    first, third = np.quantile(points, [0.25, 0.75])
    scale = min((third - first) / 1.349, points.std()) or points.std() or span / 100
    usual = 1.3 * scale * max(draws * len(points) / _PIECES, 1.0) ** -0.2
    rank, reach = np.arange(len(points)), max(len(points) // 15, 1)
    below, above = (rank - reach).clip(0), (rank + reach).clip(max=len(points) - 1)
    sparsity = (points[above] - points[below]) / np.maximum(above - below, 1)
    relative = np.nan_to_num(sparsity / np.median(sparsity), nan=1.0, posinf=1.0)
    # No kernel is so wide that one reflection at each end would lose its mass.
    return np.minimum(usual * np.sqrt(relative).clip(0.1, 30), span / 3)
