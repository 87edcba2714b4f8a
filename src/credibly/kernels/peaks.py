"""The peak of the density of sorted draws, by local likelihood (Loader 1996).

A cubic is fitted to the log density on the widest shortest-interval where it fits. Unlike a kernel
estimate, that neither flattens a peak nor moves it off a bound.
"""

import numpy as np
from numba import uint64

from .compiler import kernel

BINS = 12
_KNOTS = 512
_SHARES = (0.8, 0.4, 0.2, 0.1)
_MISFIT = 22.0  # The 99.5% point of chi-squared on eight degrees of freedom.
_CLEAR = 2.5  # Standard errors.
#: A value with this share of the draws has too few neighbours for a curve.
_COARSE = 0.1


def fitted_peaks(
    values: np.ndarray, weights: np.ndarray, noise: np.ndarray, by_rank: np.ndarray
) -> np.ndarray:
    """The peak of each row. `noise` is the weight that counts as one independent draw.

    Rows flagged `by_rank` take few different values, and get the most probable of those.
    """
    found, n = np.empty(len(values)), values.shape[1]
    scratch = np.empty((2, n)), np.empty((2, _KNOTS + 3)), np.empty((3, BINS)), np.empty((4, 5))
    _peaks(values, weights, noise, by_rank, found, *scratch)
    return found


def log_polynomials(counts: np.ndarray, degree: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row of binned counts, the coefficients from the constant up, and chi-squared."""
    coefficients, misfit = np.empty((len(counts), degree + 1)), np.empty(len(counts))
    scratch = np.empty((2, BINS)), np.empty((degree + 1, degree + 2))
    _regress_rows(np.ascontiguousarray(counts), coefficients, misfit, *scratch)
    return coefficients, misfit


@kernel()
def _regress_rows(
    counts: np.ndarray, found: np.ndarray, misfit: np.ndarray, fits: np.ndarray, system: np.ndarray
) -> None:
    for j in range(len(counts)):
        misfit[j] = _regress(counts[j], fits[0], fits[1], system)
        for power in range(len(system)):
            found[j, power] = system[power, -1]


@kernel()
def flag_tied(values: np.ndarray, tied: np.ndarray) -> None:
    for j in range(len(values)):
        row, ties = values[j], 0
        for i in range(1, len(row)):
            ties += row[uint64(i)] == row[uint64(i - 1)]
        tied[j] = ties > 0


@kernel(inner=True)
def _polynomial(system: np.ndarray, x: float) -> float:
    total = 0.0
    for power in range(len(system) - 1, -1, -1):
        total = total * x + system[power, -1]
    return total


@kernel(inner=True)
def _regress(counts: np.ndarray, fitted: np.ndarray, logs: np.ndarray, system: np.ndarray) -> float:
    """Poisson regression on position (0 to 1). Returns chi-squared.

    The coefficients are left in the last column of `system`, and the log counts in `logs`.
    """
    size = len(system)
    for b in range(BINS):
        fitted[b] = counts[b] + 0.5
        logs[b] = np.log(fitted[b])
    for _ in range(6):
        system.fill(0.0)
        for b in range(BINS):
            x, working = (b + 0.5) / BINS, fitted[b] * logs[b] + counts[b] - fitted[b]
            power = 1.0
            for i in range(size):
                term = fitted[b] * power
                for k in range(size):
                    system[i, k] += term
                    term *= x
                system[i, size] += working * power
                power *= x
        for i in range(size):  # Gauss-Jordan: the matrix is positive definite.
            pivot = system[i, i] + 1e-9
            for k in range(size + 1):
                system[i, k] /= pivot
            for other in range(size):
                factor = system[other, i] if other != i else 0.0
                for k in range(size + 1):
                    system[other, k] -= factor * system[i, k]
        moved = 0.0
        for b in range(BINS):
            log = min(max(_polynomial(system, (b + 0.5) / BINS), -30.0), 30.0)
            moved = max(moved, abs(log - logs[b]))
            logs[b], fitted[b] = log, np.exp(log)
        if moved < 1e-2:
            break
    misfit = 0.0
    for b in range(BINS):
        misfit += (counts[b] - fitted[b]) ** 2 / max(fitted[b], 1.0)
    return misfit


@kernel(inner=True)
def _top_of_cubic(system: np.ndarray) -> float:
    """Where between 0 and 1 the fitted cubic is highest."""
    slope, bend, twist = system[1, -1], system[2, -1], system[3, -1]
    top = 0.0 if _polynomial(system, 0.0) >= _polynomial(system, 1.0) else 1.0
    root = np.sqrt(bend * bend - 3 * slope * twist)
    inner = slope / (root - bend) if bend < 0 else -(bend + root) / (3 * twist)
    higher = 0 < inner < 1 and _polynomial(system, inner) > _polynomial(system, top)
    return inner if higher else top


@kernel(inner=True)
def _narrowest(knots: np.ndarray, placed: int, weight: float) -> tuple[int, int]:
    """The knots at the ends of the densest stretch that just holds `weight`."""
    position, height = knots[0], knots[1]
    best, ends, last = np.inf, (0, placed - 1), 0
    for first in range(placed):
        while last < placed and height[last] - height[first] < weight:
            last += 1
        if last == placed:
            break
        width = (position[last] - position[first]) / (height[last] - height[first])
        if width < best:
            best, ends = width, (first, last)
    return ends


@kernel(inner=True)
def _rises(knots: np.ndarray, end: int, inwards: int, reach: int) -> bool:
    """Whether some stretch at this end is clearly thinner than the three times as much after it."""
    position, height = knots[0], knots[1]
    size = 1
    while 4 * size <= reach // 2:
        middle, stop = end + inwards * size, end + inwards * 4 * size
        outer, inner = abs(height[middle] - height[end]), abs(height[stop] - height[middle])
        widths = (position[middle] - position[end]) / (position[stop] - position[middle])
        if np.log(widths * inner / outer) > _CLEAR * np.sqrt(1 / outer + 1 / inner):
            return True
        size *= 2
    return False


@kernel(allocates=True)
def _peak_of_knots(
    knots: np.ndarray, placed: int, draws: float, bins: np.ndarray, system: np.ndarray
) -> float:
    """`knots` hold positions and the weight below each, in independent draws."""
    position, height = knots[0], knots[1]
    left, right = _narrowest(knots, placed, min(0.5 * draws, max(0.03 * draws, 10.0)))
    for share in _SHARES:
        if share * draws < 8 * BINS:
            break
        first, last = _narrowest(knots, placed, share * draws)
        if first > right or last < left:
            continue
        low, width = position[first], position[last] - position[first]
        k, below = first, height[first]
        for b in range(BINS):
            edge = low + width * (b + 1) / BINS
            while k + 1 < last and position[k + 1] < edge:
                k += 1
            part = (edge - position[k]) / (position[k + 1] - position[k])
            reached = height[k] + part * (height[k + 1] - height[k])
            bins[0, b], below = reached - below, reached
        misfit = _regress(bins[0], bins[1], bins[2], system)
        # A spike and an empty stretch fit a steep cubic too, and say nothing of the peak.
        if misfit < _MISFIT and bins[2].max() - bins[2].min() < 3:
            top = _top_of_cubic(system)
            end, inwards = (first, 1) if top < 0.5 else (last, -1)
            # A peak close to a bound can hide in the outermost bin.
            if 1 / BINS < top < 1 - 1 / BINS or not _rises(knots, end, inwards, last - first):
                return low + top * width
    return position[left] / 2 + position[right] / 2


@kernel(allocates=True)
def _likeliest(mass: np.ndarray, count: int, fitted: int, noise: float) -> int:
    """The fitted value, unless the commonest is clearly commoner than it or than its neighbours."""
    top = int(mass[:count].argmax())
    beside = max(mass[top - 1] if top else 0.0, mass[top + 1] if top + 1 < count else 0.0)
    rival = min(mass[fitted], beside)
    clear = mass[top] - rival > 4 * np.sqrt((mass[top] + rival) * noise)
    return top if clear or mass[top] > _COARSE * mass[:count].sum() else fitted


@kernel(allocates=True)
def _peaks(
    values: np.ndarray,
    weights: np.ndarray,
    noise: np.ndarray,
    by_rank: np.ndarray,
    found: np.ndarray,
    tallies: np.ndarray,
    knots: np.ndarray,
    bins: np.ndarray,
    system: np.ndarray,
) -> None:
    n, one = uint64(values.shape[1]), uint64(1)
    value, mass = tallies[0], tallies[1]
    for j in range(len(values)):
        row, weight = values[j], weights[j % len(weights)]
        count, held = uint64(0), 0.0
        for i in range(n):
            held += weight[i]
            if i + one == n or row[i + one] != row[i]:
                if abs(row[i]) < np.inf:
                    value[count], mass[count] = row[i], held
                    count += one
                held = 0.0
        if count < 2:
            found[j] = value[0] if count else row[0]
            continue
        placed, total, due = 0, 0.0, 0.0
        for i in range(count):
            middle = total + mass[i] / 2
            total += mass[i]
            if middle >= due or i + one == count:
                knots[0, placed], knots[1, placed] = (
                    i if by_rank[j] else value[i],
                    middle / noise[j],
                )
                placed, due = placed + 1, middle + n / _KNOTS
        found[j] = _peak_of_knots(knots, placed, total / noise[j], bins, system)
        if by_rank[j]:
            found[j] = value[_likeliest(mass, int(count), int(found[j] + 0.5), noise[j])]
