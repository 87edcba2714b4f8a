"""The shortest interval, placed by a fit to each tail and not by the narrowest window.

A tail is a row of draws in rising order from the outermost; the upper tail is negated. `logits`
has the logit of each rank's share of the draws. Against it, the log of a tail's slope is close to
a straight line, as it is in a generalised Pareto tail.
"""

import math

import numpy as np

from .compiler import kernel

_BLOCKS = 8
#: Half the span of a fit around rank 100, in logits.
_SPAN = 1.8
#: A χ² on about six degrees of freedom, past which a fit is rejected.
_MISFIT = 20.0
#: The same on one degree of freedom.
_TILT = 12.0
#: Windows this many typical gaps wider than the narrowest, times ∛windows, are as good as it.
_SLACK = 1.0
#: The share of a span over which a limit is averaged with its neighbours.
_SMOOTH = 0.4


@kernel(allocates=True)
def steady_limits(
    low: np.ndarray,
    high: np.ndarray,
    logits: np.ndarray,
    log_steps: np.ndarray,
    windows: int,
    outward: float,
    dispersion: float,
    clumps: np.ndarray,
    limits: np.ndarray,
) -> None:
    """Overwrite `limits`, except where a tail is infinite or has a point mass.

    Window i runs from rank i of the lower tail to rank `windows` - 1 - i of the upper. Both ends
    then move `outward` ranks, and further by what chance has flattered the window. Weights make
    `dispersion` draws count as one, and a sticky chain `clumps` of them.
    """
    depth = low.shape[1]
    lower, upper, work = np.empty(depth), np.empty(depth), np.empty((3, _BLOCKS))
    for j in range(len(low)):
        for i in range(depth):
            lower[i], upper[i] = low[j, i], -high[j, depth - 1 - i]
        if not np.isfinite(lower[0] + upper[0]):
            continue
        repeats = max(_repeats(lower), _repeats(upper))
        if repeats > depth / 8:
            continue
        noise = max(dispersion * max(clumps[j], repeats), _roughness(lower, upper))
        # Beyond the r-th of draws that come in clumps of c lies a share (r + (c - 1) / 2) / n.
        out = outward + (clumps[j] - 1) / 2
        if _flat(lower, upper, noise, clumps[j]):
            first = (windows - 1) / 2
            limits[j, 0] = _between(lower, max(first - out, 0.0))
            limits[j, 1] = -_between(upper, max(first - out, 0.0))
            continue
        best = _narrowest(lower, upper, windows)
        reach = max(int(math.sqrt(windows * noise)), 2)
        gaps = _gap(lower, best, reach), _gap(upper, windows - 1 - best, reach)
        slack = _SLACK * min(gaps) * (windows * noise**2) ** (1 / 3)
        first = _pilot(lower, upper, windows, best, slack)
        left = _fit(lower, logits, first, noise, work)
        right = _fit(upper, logits, windows - 1 - first, noise, work)
        fitted = int(first), int(first)
        if left[3] and right[3]:
            fitted = max(left[2], windows - 1 - right[3]), min(left[3], windows - 1 - right[2])
            first = _balance(left, right, logits, log_steps, windows, fitted, first)
        last = windows - 1 - first
        out += _luck(lower, upper, windows, int(first + 0.5), fitted) / 2
        # An end at the outermost draw cannot move, so the other moves for both.
        start = max(first - out - max(out - last, 0.0), 0.0)
        stop = max(last - out - max(out - first, 0.0), 0.0)
        limits[j, 0] = _smoothed(lower, logits, start, left)
        limits[j, 1] = -_smoothed(upper, logits, stop, right)
        # A window that is wider than chance allows has stepped into a gap that the fits missed.
        plain = lower[best], -upper[windows - 1 - best]
        chance = 6 * max(gaps) * math.sqrt(noise * (abs(first - best) + reach))
        if (limits[j, 1] - plain[1]) - (limits[j, 0] - plain[0]) > chance:
            limits[j, 0], limits[j, 1] = plain


@kernel(inner=True)
def _between(values: np.ndarray, rank: float) -> float:
    below = min(int(rank), len(values) - 2)
    return values[below] + (rank - below) * (values[below + 1] - values[below])


@kernel(inner=True)
def _repeats(tail: np.ndarray) -> float:
    """How many times the average draw occurs, as when a sampler rejects its proposals."""
    ties = 0
    for i in range(len(tail) - 1):
        ties += tail[i] == tail[i + 1]
    if not ties:
        return 1.0
    run = pairs = 0
    for i in range(len(tail) - 1):
        run = run + 1 if tail[i] == tail[i + 1] else 0
        pairs += run
    return 1 + 2 * pairs / len(tail)


@kernel(inner=True)
def _roughness(lower: np.ndarray, upper: np.ndarray) -> float:
    """How much more neighbouring stretches differ than independent draws' do: 2 if resampled."""
    size = 8
    total = count = 8.0  # Short tails say little, and stay near 1.
    for tail in (lower, upper):
        for i in range(2 * size, len(tail) - size, size):
            both = tail[i + size] - tail[i - size]
            if both > 0:
                total += (2 * size + 1) * (2 * (tail[i] - tail[i - size]) / both - 1) ** 2
                count += 1
    return total / count


@kernel(inner=True)
def _flat(lower: np.ndarray, upper: np.ndarray, noise: float, clumps: float) -> bool:
    """Whether both tails have one even density, so that no window is shorter than another."""
    size = (len(lower) - 1) // 4
    left, right = lower[4 * size] - lower[0], upper[4 * size] - upper[0]
    mean = (left + right) / 8
    misfit = 0.0
    for start in range(0, 4 * size, size):
        misfit += ((lower[start + size] - lower[start]) / mean - 1) ** 2
        misfit += ((upper[start + size] - upper[start]) / mean - 1) ** 2
    tilt = 8 * size * ((left - right) / (left + right)) ** 2
    # With fewer draws, one tail could be twice as dense as the other and pass. A sticky chain is
    # let off, since its narrowest window would hold far too little.
    enough = size >= noise * max(40 / clumps, 10)
    return enough and size * misfit < _MISFIT * noise and tilt < _TILT * noise


@kernel(inner=True)
def _gap(tail: np.ndarray, rank: int, reach: int) -> float:
    """The typical distance between draws at `rank`, on its denser side."""
    inner = min(rank + reach, len(tail) - 1)
    gap = (tail[inner] - tail[rank]) / (inner - rank) if inner > rank else np.inf
    return min(gap, (tail[rank] - tail[rank - reach]) / reach) if rank >= reach else gap


@kernel(inner=True)
def _narrowest(lower: np.ndarray, upper: np.ndarray, windows: int) -> int:
    best, narrowest = 0, np.inf
    for i in range(windows):
        width = -upper[windows - 1 - i] - lower[i]
        if width < narrowest:
            best, narrowest = i, width
    return best


@kernel(inner=True)
def _pilot(lower: np.ndarray, upper: np.ndarray, windows: int, best: int, slack: float) -> float:
    """The centre of the windows around the narrowest that are within `slack` of its width."""
    last = windows - 1
    narrowest = -upper[last - best] - lower[best]
    if not slack > 0:
        return float(best)
    total, moment = 1.0, 0.0
    for step in (-1, 1):
        i = best + step
        while 0 <= i <= last:
            excess = (-upper[last - i] - lower[i] - narrowest) / slack
            if excess > 3:  # Another basin may lie beyond.
                break
            weight = max(1 - excess, 0.0)
            total, moment = total + weight, moment + weight * (i - best)
            i += step
    return best + moment / total


@kernel(inner=True)
def _span(rank: float) -> float:
    """More draws allow a more local fit."""
    return _SPAN * (100 / (rank + 1)) ** 0.2


@kernel(inner=True)
def _rank_at(logits: np.ndarray, logit: float) -> float:
    """The inverse of `logits`, whose first entry tells the number of draws."""
    draws = (1 + math.exp(-logits[0])) / 2
    return min(max(draws / (1 + math.exp(-logit)) - 0.5, 0.0), len(logits) - 1.0)


@kernel(inner=True)
def _fit(
    tail: np.ndarray, logits: np.ndarray, rank: float, noise: float, work: np.ndarray
) -> tuple[float, float, int, int]:
    """The line of log slope on logit, and its ranks: the widest span near `rank` that fits.

    Both ranks are 0 if none does.
    """
    centre, span = _between(logits, rank), _span(rank)
    x, y, sizes = work[0], work[1], work[2]
    for _ in range(3):
        outer, inner = max(centre - span, logits[0]), min(centre + span, logits[-1])
        span /= 2
        start = edge = int(_rank_at(logits, outer) + 0.5)
        count = 0
        for block in range(1, _BLOCKS + 1):
            stop = int(_rank_at(logits, outer + (inner - outer) * block / _BLOCKS) + 0.5)
            if stop - edge < 3 * noise or tail[stop] == tail[edge]:
                continue
            sizes[count] = size = (stop - edge) / noise
            x[count] = (logits[stop] + logits[edge]) / 2
            # The log of a sum of `size` exponential gaps falls short by 1 / (2 size).
            y[count] = math.log((tail[stop] - tail[edge]) / (logits[stop] - logits[edge]))
            y[count] += 0.5 / size
            edge, count = stop, count + 1
        if count < 4:
            break
        level, slope, misfit = _line(x, y, sizes, count)
        if misfit < _MISFIT * (count + 4) / (_BLOCKS + 4):
            return level, slope, start, edge
    return 0.0, 0.0, 0, 0


@kernel(inner=True)
def _line(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, count: int
) -> tuple[float, float, float]:
    """Weighted least squares: the intercept, the slope, and the residual sum of squares."""
    total = mean_x = mean_y = xx = xy = yy = 0.0
    for i in range(count):
        total += weights[i]
        mean_x += weights[i] * x[i]
        mean_y += weights[i] * y[i]
    mean_x, mean_y = mean_x / total, mean_y / total
    for i in range(count):
        xx += weights[i] * (x[i] - mean_x) ** 2
        xy += weights[i] * (x[i] - mean_x) * (y[i] - mean_y)
        yy += weights[i] * (y[i] - mean_y) ** 2
    return mean_y - xy / xx * mean_x, xy / xx, yy - xy**2 / xx


@kernel(inner=True)
def _balance(
    left: tuple[float, float, int, int],
    right: tuple[float, float, int, int],
    logits: np.ndarray,
    log_steps: np.ndarray,
    windows: int,
    fitted: tuple[int, int],
    pilot: float,
) -> float:
    """Slide the window from `pilot` until the fitted densities at its ends are equal."""
    last, (least, most) = windows - 1, fitted

    def gain(i: int) -> float:
        """The log of the gap dropped at the lower end over the gap added at the upper."""
        dropped = left[0] + left[1] * logits[i] + log_steps[i]
        return dropped - (right[0] + right[1] * logits[last - i] + log_steps[last - i])

    if least >= most:
        return pilot
    i = min(max(int(pilot + 0.5), least), most)
    here = gain(i)
    step = 1 if here > 0 else -1
    while least <= i + step <= most:
        there = gain(i + step)
        if there * step <= 0:
            return i + step * here / (here - there)
        i, here = i + step, there
    return float(i)


@kernel(inner=True)
def _luck(
    lower: np.ndarray, upper: np.ndarray, windows: int, chosen: int, fitted: tuple[int, int]
) -> float:
    """How many draws' worth of mass a window lacks, on average, for having won by its width.

    Of two windows that are about as narrow, the one that holds less tends to win. By Stein's lemma
    it then lacks the covariance of their differences in mass and in width, times the density of
    the latter at zero. Within the `fitted` windows, widths did not decide.
    """
    last, most, unit = windows - 1, 0.0, 1 / (-upper[0] - lower[0])
    for step in (-1, 1):
        excess = total = squares = 0.0
        for i in range(chosen + step, last + 1 if step > 0 else -1, step):
            dropped = abs(lower[i] - lower[i - step]) * unit
            added = abs(upper[last - i + step] - upper[last - i]) * unit
            excess += step * (added - dropped)
            total, squares = total + dropped + added, squares + (dropped**2 + added**2) / 2
            if excess**2 < 9 * squares and not fitted[0] <= i <= fitted[1]:
                spread = math.sqrt(squares)
                most = max(most, total / spread * math.exp(-((excess / spread) ** 2) / 2))
    # The observed excess is itself noisy. With √π for √(2π), a true tie gets its due on average.
    return most / math.sqrt(math.pi)


@kernel(inner=True)
def _smoothed(
    tail: np.ndarray, logits: np.ndarray, rank: float, fit: tuple[float, float, int, int]
) -> float:
    """The draw at `rank`, averaged with its neighbours as far as the fit allows."""
    centre, slope = _between(logits, rank), fit[1]
    reach = min(centre - logits[fit[2]], logits[fit[3]] - centre, _SMOOTH * _span(rank))
    value = _between(tail, rank)
    if reach <= 0:
        return value
    shift = 0.0
    for share in (1 / 3, 2 / 3, 1.0):
        outer = _between(tail, _rank_at(logits, centre - share * reach))
        inner = _between(tail, _rank_at(logits, centre + share * reach))
        # In the fitted tail, this mixture of the two is exactly the value between them.
        inner_share = 1 / (1 + math.exp(slope * share * reach))
        shift += (outer - value) + inner_share * (inner - outer)
    return value + shift * 2 / 7
