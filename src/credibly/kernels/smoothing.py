"""Gaussian kernel estimates from ordered quantiles of equal mass."""

import numpy as np

from .compiler import kernel
from .instructions import greater, lesser
from .searching import first_above

_REACH, _STEPS = 6.0, 512
_BELL = np.exp(-0.5 * np.linspace(0, _REACH, _STEPS + 1) ** 2)
#: Quantiles this close, in bandwidths, and of about one bandwidth, are pooled in one kernel.
_POOLED = 0.4
#: So many quantiles at an end are set against as many after them.
_AT_AN_END = 30
#: They thin out if they are wider by this log ratio, and by so many standard errors.
_THINNER, _CLEAR = 0.35, 2.5


def smoothed(
    points: np.ndarray, valleys: np.ndarray, turns: np.ndarray, draws: float, x: np.ndarray
) -> np.ndarray:
    """The density at `x`, for each row of `points`, whose unused places are NaN and come last.

    Each mode, as `valleys` parts them, has its own bandwidth. A row wraps round if it has a turn.
    """
    height, scratch = np.zeros(x.shape), np.empty(points.shape[1])
    _smooth_rows(points, valleys, turns, draws, x, _BELL, scratch, height)
    return height / (points.shape[1] * np.sqrt(2 * np.pi))


@kernel(sums=True, inner=True)
def _bandwidths(mode: np.ndarray, draws: float, span: float, widths: np.ndarray) -> None:
    """Silverman's rule, widened where the draws are sparse."""
    n = len(mode)
    total = squares = 0.0
    for i in range(n):
        step = (mode[i] - mode[n // 2]) / span
        total += step
        squares += step * step
    sd = span * np.sqrt(max(squares / n - (total / n) ** 2, 0.0))
    scale = min((mode[n - 1 - n // 4] - mode[n // 4]) / 1.349, sd)
    scale = scale if scale > 0 else sd if sd > 0 else span / 100
    usual, reach = 1.3 * scale * max(draws, 1.0) ** -0.2, max(n // 15, 1)
    for i in range(n):
        below, above = max(i - reach, 0), min(i + reach, n - 1)
        widths[i] = (mode[above] - mode[below]) / max(above - below, 1)
    typical = _median(widths[:n])
    for i in range(n):
        relative = widths[i] / typical if typical > 0 else 1.0
        # No kernel is so wide that one reflection at each end would lose its mass.
        widths[i] = min(usual * min(max(np.sqrt(relative), 0.1), 30.0), span / 3)


@kernel(inner=True)
def _median(values: np.ndarray) -> float:
    """Of positive numbers, to five digits, by a search among their bits."""
    bits, found = values.view(np.int64), 0
    for place in range(62, 35, -1):
        trial, below = found | 1 << place, 0
        for i in range(len(bits)):
            below += bits[i] < trial
        found = trial if 2 * below <= len(bits) else found
    return np.int64(found).view(np.float64)


@kernel(inner=True)
def _add_kernel(
    x: np.ndarray, centre: float, width: float, mass: float, bell: np.ndarray, height: np.ndarray
) -> None:
    scale, weight = _STEPS / _REACH / width, mass / width
    for i in range(first_above(x, centre - _REACH * width), len(x)):
        at = abs(x[np.uint64(i)] - centre) * scale
        if not at < _STEPS:
            if x[i] > centre:
                break
            continue
        step = np.uint32(at)
        value = bell[step] + (at - step) * (bell[step + np.uint32(1)] - bell[step])
        height[np.uint64(i)] += weight * value


@kernel(inner=True)
def _is_bound(
    points: np.ndarray, end: int, inwards: int, n: int, width: float, draws: float
) -> bool:
    """Draws crowd up to a bound. A tail that thins out is none, and a mirror would lift it."""
    if n <= 10 or not abs(points[end + 10 * inwards] - points[end]) < width:
        return False
    count = lesser(_AT_AN_END, (n - 1) >> 1)
    middle, stop = points[end + inwards * count], points[end + 2 * inwards * count]
    chance = _CLEAR * np.sqrt(2 * len(points) / (count * draws))
    return abs(middle - points[end]) <= abs(stop - middle) * np.exp(greater(chance, _THINNER))


@kernel()
def _smooth_rows(
    all_points: np.ndarray,
    valleys: np.ndarray,
    turns: np.ndarray,
    draws: float,
    all_x: np.ndarray,
    bell: np.ndarray,
    widths: np.ndarray,
    heights: np.ndarray,
) -> None:
    for j in range(len(all_points)):
        points, x, height, turn = all_points[j], all_x[j], heights[j], turns[j]
        n = len(points)
        while np.isnan(points[n - 1]):
            n -= 1
        start = 0
        for mode in range(valleys.shape[1] + 1):
            last = mode == valleys.shape[1] or np.isnan(valleys[j, mode])
            stop = n if last else start
            while stop < n and points[stop] < valleys[j, mode]:
                stop += 1
            if stop > start:
                own = draws * (stop - start) / len(points)
                _bandwidths(points[start:stop], own, x[-1] - x[0], widths[start:])
            start = stop
        least, most = points[0], points[n - 1]
        mirror_low = not turn and _is_bound(points, 0, 1, n, widths[0], draws)
        mirror_high = not turn and _is_bound(points, n - 1, -1, n, widths[n - 1], draws)
        i = 0
        while i < n:
            first, total, squares, variance = i, 0.0, 0.0, 0.0
            unit = widths[first]
            while i < n and points[i] - points[first] + 8 * abs(widths[i] - unit) <= _POOLED * unit:
                step = (points[i] - points[first]) / unit
                total, squares = total + step, squares + step * step
                variance += (widths[i] / unit) ** 2
                i += 1
            i = max(i, first + 1)
            mass = i - first
            centre = points[first] + unit * total / mass
            width = unit * np.sqrt((variance + squares) / mass - (total / mass) ** 2)
            for image in range(-2 if turn else 0, 2 if turn else 1):
                _add_kernel(x, centre + image * turn, width, float(mass), bell, height)
            if mirror_low:
                _add_kernel(x, 2 * least - centre, width, float(mass), bell, height)
            if mirror_high:
                _add_kernel(x, 2 * most - centre, width, float(mass), bell, height)
