"""The outline of a marginal: a curve, bars, spikes, or a curve with spikes."""

import numpy as np

from ..inputs.options import DEFAULT_PROB
from ..kernels.smoothing import smoothed
from ..marginals.base import Marginal
from ..marginals.circular import Circular
from ..marginals.kinds import KINDS
from ..measures.interval import limits_of, mass_within

POINTS = 400
MOST_BARS = 120
#: So many quantiles, of equal mass, stand in for the posterior.
_PIECES = 1000
_EVEN_POINTS = 250
_MARGIN = 0.75
#: Exact quantiles crowd towards the ends, where a density can change fastest.
_EXACT_LEVELS = np.sin(np.linspace(0.005, np.pi / 2 - 0.005, 2 * _PIECES)) ** 2


def described(marginal: Marginal, prob: float, kind: str) -> dict[str, np.ndarray]:
    """The columns of `density`."""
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
    spread = np.isfinite(quantiles)
    least = quantiles.min(axis=1, where=spread, initial=np.inf)
    most = quantiles.max(axis=1, where=spread, initial=-np.inf)
    spans = np.stack([np.maximum(windows[:, 0], least), np.minimum(windows[:, 1], most)], axis=1)
    bars, step = np.full((size, MOST_BARS, 2), np.nan), np.zeros(size)
    tied = (quantiles[:, 1:] == quantiles[:, :-1]).mean(axis=1) > 0.4
    for i in np.flatnonzero(
        (tied | discrete | constant | ~np.isnan(atoms[:, 0])) & (least <= most)
    ):
        own, values, reach = quantiles[i], atoms[i][~np.isnan(atoms[i])], 0.0
        if constant[i]:
            values, spread[i] = own[[len(own) // 2]], False
        elif counted := _bars(own[spread[i]], spans[i], discrete[i], marginal.draws):
            (values, step[i], reach), spread[i] = counted, False
        else:
            spread[i] &= ~np.isin(own, values)
        bars[i, : len(values)] = values[:, None] + [-reach, reach]
    x, height = np.full((2, size, POINTS), np.nan)
    if len(rows := np.flatnonzero(spread.sum(axis=1) > 1)):
        x[rows], height[rows] = _curves(
            marginal, rows, quantiles[rows], spread[rows], at, spans[rows]
        )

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
    # The valley beside a point mass is none in the density of the rest.
    limits[~np.isnan(marginal.shape().atoms[:, 0])] = np.nan
    return (limits[:, :-1, 1] + limits[:, 1:, 0]) / 2


def _bars(
    quantiles: np.ndarray, span: np.ndarray, discrete: bool, draws: float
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


def _curves(
    marginal: Marginal,
    rows: np.ndarray,
    quantiles: np.ndarray,
    spread: np.ndarray,
    at: np.ndarray,
    spans: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The places and the heights of the density of the `spread` quantiles of these rows."""
    counts, points = spread.sum(axis=1), quantiles
    if not spread.all():
        first = np.argsort(~spread, axis=1, kind="stable")
        points = np.take_along_axis(np.where(spread, quantiles, np.nan), first, axis=1)
    least, most = np.fmin.reduce(points, axis=1), np.fmax.reduce(points, axis=1)
    low, high = np.maximum(spans[:, 0], least), np.minimum(spans[:, 1], most)
    low, high = np.where(low < high, low, least), np.where(low < high, high, most)
    # Even steps alone would miss a narrow mode.
    picks = (np.linspace(0, 1, POINTS - _EVEN_POINTS) * (counts[:, None] - 1)).astype(int)
    by_mass, turns = np.take_along_axis(points, picks, axis=1), np.zeros(len(rows))
    valleys = (
        _valleys(marginal)[rows] if marginal.draws < np.inf else np.full((len(rows), 1), np.nan)
    )
    if isinstance(marginal, Circular):
        # An arc through the seam is unrolled, and drawn over the whole turn.
        laps = (np.diff(points, axis=1, prepend=points[:, :1]) < 0).cumsum(axis=1)
        turns[laps[:, -1] > 0], points = marginal.period, points + marginal.period * laps
        origin = marginal.origin[rows]
        low, high = np.where(turns, origin, low), np.where(turns, origin + turns, high)
        valleys = np.sort(points[:, :1] + (valleys - points[:, :1]) % marginal.period)
    even = np.linspace(low, high, _EVEN_POINTS, axis=1)
    x = np.sort(np.hstack([even, by_mass.clip(low[:, None], high[:, None])]))
    if marginal.draws < np.inf:
        return x, smoothed(points, valleys, turns, float(marginal.draws), x)
    own = zip(points, counts, spread, x, turns, strict=True)
    return x, np.array([_slopes(p[:n], at[kept], places, turn) for p, n, kept, places, turn in own])


def _slopes(points: np.ndarray, levels: np.ndarray, x: np.ndarray, turn: float) -> np.ndarray:
    """Of a distribution function, from its exact quantiles."""
    points, first = np.unique(points, return_index=True)
    middles, slopes = (points[1:] + points[:-1]) / 2, np.diff(levels[first]) / np.diff(points)
    if not turn:
        return np.interp(x, middles, slopes)
    return np.sum(
        [np.interp(x + lap * turn, middles, slopes, 0, 0) for lap in range(-1, 3)], axis=0
    )
