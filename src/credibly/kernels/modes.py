"""Find point masses, and the valleys between modes that the draws give evidence for.

Every window of sorted draws, at every scale, bounds the mean density inside it from both sides.
A valley is a window whose upper bound lies under the lower bound of a window on each side of it.
There is no bandwidth, so heavy tails, bounds and modes of any width need no special care.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from .compiler import kernel
from .instructions import greater, lesser

MOST_MODES = 16
MOST_ATOMS = 4
_CELLS = 192
# Half the width of a density bound, in standard errors; Poisson counts have 1/2 on the root scale.
_REACH = 3.5 / 2
LEAST_ATOM_SHARE = 0.01
# So many different values show whether they are evenly spaced, and how their weights scatter.
_LEAST_TO_JUDGE = 20

_MOST_KNOTS = 8 * _CELLS


def _windows() -> np.ndarray:
    """Their first and last knots, by the last. Long ones start at every half of their length."""
    stops, spans = np.broadcast_arrays(
        np.arange(_MOST_KNOTS)[:, None], 2 ** np.arange(_MOST_KNOTS.bit_length())
    )
    kept = (spans <= stops) & (stops % np.maximum(spans // 2, 1) == 0)
    return np.array([(stops - spans)[kept], stops[kept]], np.uint16)


_STARTS, _STOPS = _windows()
_WINDOWS_WITHIN = _STOPS.searchsorted(np.arange(_MOST_KNOTS + 1))


class Survey(NamedTuple):
    """What the sorted draws of each row show."""

    valleys: np.ndarray  # The first value of each mode but the first, NaN-padded.
    atoms: np.ndarray  # The values of the heaviest point masses among continuous draws.
    commonest: np.ndarray
    distinct: np.ndarray
    step: np.ndarray  # The spacing of whole numbers, and 0 for other draws.
    noise: np.ndarray  # The weight, in draws, that counts as one independent draw.
    copied: np.ndarray  # Whether equal draws are copies of one, as after resampling.


def survey(
    values: np.ndarray, order: np.ndarray, weights: np.ndarray, whole: np.ndarray, chained: bool
) -> Survey:
    """`weights` follow `values` and average 1; a single row of them serves all rows."""
    m, n = values.shape
    valleys, atoms = np.full((m, MOST_MODES - 1), np.nan), np.full((m, MOST_ATOMS), np.nan)
    facts = np.zeros((5, m))
    tallies, knots = np.empty((3, n + 1)), np.empty((6, _MOST_KNOTS))
    scratch = tallies, knots, np.empty((2, len(_STOPS))), np.empty(MOST_MODES - 1, np.int64)
    _survey_rows(values, order, weights, whole, chained, valleys, atoms, facts, *scratch)
    return Survey(valleys, atoms, *facts)


@kernel(inner=True)
def _tally(
    values: np.ndarray, order: np.ndarray, weights: np.ndarray, chained: bool, tallies: np.ndarray
) -> int:
    """List each finite value once, with its weight and that weight's variance.

    A value that a chain repeats at once is a single observation with a large weight.
    """
    value, mass, variance = tallies[0], tallies[1], tallies[2]
    one, start, stop = uint64(1), uint64(0), uint64(len(values))
    while start < stop and values[start] == -np.inf:
        start += one
    while start < stop and values[stop - one] == np.inf:
        stop -= one
    presorted = 0
    for i in range(len(order)):
        presorted += order[i] == i
    chained &= presorted < len(order)
    count, i = uint64(0), start
    while i < stop:
        run = total = weights[i]
        squares = run * run
        i += one
        while i < stop and values[i] == values[i - one]:
            run *= chained & (order[i] == order[i - one] + 1)
            squares += weights[i] * (2 * run + weights[i])
            run += weights[i]
            total += weights[i]
            i += one
        value[count], mass[count], variance[count] = values[i - one], total, squares
        count += one
    return int64(count)


@kernel(inner=True)
def _are_copies(value: np.ndarray, count: int) -> bool:
    """Whether ties come from resampling. Counts and rounded draws are evenly spaced instead."""
    even = 0
    for i in range(2, count):
        middle = value[uint64(i - 1)]
        before, after = middle - value[uint64(i - 2)], value[uint64(i)] - middle
        even += abs(after - before) < 0.1 * (after + before)
    # Among continuous draws, one pair of gaps in ten is this even.
    return count >= _LEAST_TO_JUDGE and even < 0.3 * count


@kernel(inner=True)
def _dispersion(tallies: np.ndarray, count: int) -> float:
    """How much more the weights of neighbouring values scatter than chance allows.

    Resampled counts do so. A few real peaks and dips do not, as each one's say is capped.
    """
    mass, variance = tallies[1], tallies[2]
    dispersion = 1.0
    for _ in range(6 if count >= _LEAST_TO_JUDGE else 0):
        total = 0.0
        for i in range(1, count - 1):
            bend = mass[i - 1] - 2 * mass[i] + mass[i + 1]
            chance = 2 * (variance[i - 1] + variance[i] + variance[i + 1])
            total += lesser(bend * bend / chance, 4 * dispersion)
        # 0.92 is the mean of chi-squared, capped at 4.
        dispersion = greater(total / (count - 2) / 0.92, 1.0)
    return dispersion


@kernel(inner=True)
def _is_atom(
    values: np.ndarray, masses: np.ndarray, variances: np.ndarray, i: int, count: int, n: int
) -> bool:
    """Whether a value is far commoner than the rest, and no place where a chain stuck."""
    value, mass, variance = values[i], masses[i], variances[i]
    if mass < greater(LEAST_ATOM_SHARE * n, 5):
        return False
    left = masses[i - 1] if i else np.inf
    right = masses[i + 1] if i + 1 < count else np.inf
    revisited = mass * mass > 2 * variance
    stands_out = count <= 3 or mass >= 8 * greater(lesser(left, right), (n - mass) / (count - 1))
    return stands_out and (revisited or value == np.floor(value) or 3 * mass > n)


@kernel(inner=True)
def _place_knots(
    value: np.ndarray,
    mass: np.ndarray,
    variance: np.ndarray,
    count: int,
    n: int,
    step: float,
    copied: bool,
    even: bool,
    origin: float,
    knots: np.ndarray,
) -> tuple[int, bool]:
    """Thin the empirical distribution to knots: position, weight so far, variance so far.

    `even` says that every value weighs 1. Positions count from the `origin`, since far from 0
    there may be no float between two draws. Returns how many there are, and whether they weigh
    the same as those that they replace.
    """
    cell = greater(n / _CELLS, 6.0)
    placed, last_atom, same = 0, False, True
    total = squares = last_edge = last_total = 0.0
    i, whole_cell = int64(0), int64(np.ceil(cell))
    while True:
        # Between values i - 1 and i: a knot at the facing edge of each.
        left = value[uint64(greater(i - 1, 0))] - origin
        right = value[uint64(lesser(i, count - 1))] - origin
        atom = not even and i < count and step == 0 and _is_atom(value, mass, variance, i, count, n)
        margin = step / 2 if step or atom or last_atom else right / 2 - left / 2
        for edge in (left + margin if i else right - margin, right - margin):
            apart = edge - last_edge > 1e-6 * margin and i < count
            if placed == 0 or total > last_total or apart:
                at = uint64(placed)
                same &= (knots[1, at] == total) & (knots[2, at] == squares)
                knots[0, at], knots[1, at], knots[2, at] = edge, total, squares
                placed, last_edge, last_total = placed + 1, edge, total
        if i == count:
            return placed, same
        held = 1.0 if even else mass[i]
        spread = held if atom or even else held**2 if copied else variance[i]
        i += 1
        if even:
            more = lesser(whole_cell - 1, count - i)
            held, spread, i = held + more, spread + more, i + more
        while held < cell and i < count and mass[uint64(i)] < cell:
            held += mass[uint64(i)]
            spread += mass[uint64(i)] ** 2 if copied else variance[uint64(i)]
            i += 1
        total, squares, last_atom = total + held, squares + spread, atom


@kernel(inner=True)
def _bound_windows(knots: np.ndarray, placed: int, stickiness: float, bounds: np.ndarray) -> None:
    """The lower and the upper bound of the mass in each window."""
    mass, variance, lower, upper = knots[1], knots[2], bounds[0], bounds[1]
    count, usual = _WINDOWS_WITHIN[placed], stickiness * variance[placed - 1] / mass[placed - 1]
    for i in range(count):
        a, b = _STARTS[i], _STOPS[i]
        lower[i], upper[i] = mass[b] - mass[a], variance[b] - variance[a]
    # In a loop of their own, the roots take vector instructions.
    for i in range(count):
        held, spread = lower[i], upper[i]
        unit = stickiness * spread / (held + 1e-300)
        one = unit if unit > usual else usual
        # The squares of √held - reach √unit, and of √(held + one) + reach √one.
        low = held + _REACH**2 * unit - 2 * _REACH * np.sqrt(held * unit)
        lower[i] = low if held > _REACH**2 * unit else 0.0
        upper[i] = held + (1 + _REACH**2) * one + 2 * _REACH * np.sqrt((held + one) * one)


@kernel(inner=True)
def _find_valleys(knots: np.ndarray, placed: int, bounds: np.ndarray, valleys: np.ndarray) -> int:
    """Sweep from left to right for peak, valley, peak. Writes each valley's window."""
    peak, floor, floor_window = knots[3], knots[4], knots[5]
    highest, lowest, deepest = 0.0, np.inf, 0
    peak[0], floor[0] = highest, lowest
    found, origin = 0, 0
    for i in range(_WINDOWS_WITHIN[placed]):
        start, stop = _STARTS[i], _STOPS[i]
        if start >= origin:
            per_width = 1 / (knots[0, stop] - knots[0, start])
            lower, upper = bounds[0, i] * per_width, bounds[1, i] * per_width
            depth = upper if upper < peak[start] else np.inf
            deepest, lowest = i if depth < lowest else deepest, depth if depth < lowest else lowest
            highest = lower if lower > highest else highest
            if lower > floor[start] and found < len(valleys):
                valleys[found] = floor_window[start]
                found, origin, highest, lowest = found + 1, int64(start), lower, np.inf
                for k in range(origin, stop):
                    peak[k], floor[k] = 0.0, np.inf
        peak[stop], floor[stop], floor_window[stop] = highest, lowest, deepest
    return found


@kernel(sums=True, inner=True)
def _stickiness(values: np.ndarray, order: np.ndarray, rank: np.ndarray) -> float:
    """How many moves a chain takes to cross its mode, from the size of its steps in rank.

    The ESS would not do: chains that never leave their modes have none, yet leave no doubt
    about the gap between them.
    """
    one, n, first = uint64(1), uint64(len(values)), uint64(0)
    for i in range(one, n + one):
        if i == n or values[i] != values[i - one]:
            rank[order[first]] = middle = (first + i) / 2
            for k in range(first + one, i):
                rank[order[k]] = middle
            first = i
    moves, distance = 0, 0.0
    for i in range(one, n):
        moves += rank[i] != rank[i - one]
        distance += abs(rank[i] - rank[i - one])
    if distance <= n:  # Sorted draws are no chain.
        return 1.0
    return greater(1.0, (moves * n / (3 * distance)) ** 2)


@kernel()
def _survey_rows(
    values: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    whole: np.ndarray,
    chained: bool,
    valleys: np.ndarray,
    atoms: np.ndarray,
    facts: np.ndarray,
    tallies: np.ndarray,
    knots: np.ndarray,
    bounds: np.ndarray,
    windows: np.ndarray,
) -> None:
    n, bounded = values.shape[1], 0
    unweighted = len(weights) == 1
    for i in range(n):
        unweighted &= weights[0, i] == 1
    for j in range(len(values)):
        value, mass, variance, count = values[j], weights[j % len(weights)], weights[0], n
        ties = 0
        for i in range(n - 1):
            ties += value[i] == value[uint64(i + 1)]
        if ties or not value[n - 1] - value[0] < np.inf:
            count = _tally(value, order[j], mass, chained, tallies)
            value, mass, variance = tallies[0], tallies[1], tallies[2]
        elif not unweighted:
            variance = tallies[2]
            for i in range(n):
                variance[i] = mass[i] * mass[i]
        even = unweighted and count == n
        facts[0, j], facts[1, j] = value[0] if count else values[j, 0], count
        if count < 2:
            continue
        step = 0.0
        if whole[j]:
            step = np.inf
            for i in range(1, count):
                step = lesser(step, value[i] - value[i - 1] if count > 4 else 1.0)
            neighbours = 0
            for i in range(1, count):
                neighbours += value[i] - value[i - 1] == step
            if count > 4 and neighbours == 1:  # Squares of counts, say, keep to no one step.
                step = 0.0
        heaviest, kept, most, least_atom = 0, 0, mass[0], LEAST_ATOM_SHARE * n
        for i in range(count if count < n else 0):
            own = mass[uint64(i)]
            if own <= most and own < least_atom:
                continue
            if own > most:
                heaviest, most = i, own
            if own >= least_atom and step == 0 and _is_atom(value, mass, variance, i, count, n):
                # When the list is full, its last place goes to the heaviest so far.
                if kept < MOST_ATOMS or heaviest == i:
                    atoms[j, lesser(kept, MOST_ATOMS - 1)] = value[i]
                kept += 1
        facts[0, j], facts[2, j] = value[heaviest], step
        facts[4, j] = copied = count < n and _are_copies(value, count)
        origin = lesser(greater(0.0, value[0]), value[count - 1])
        placed, same = _place_knots(
            value, mass, variance, count, n, step, copied, even, origin, knots
        )
        stickiness = dispersion = 1.0
        if placed != bounded or not same:  # Rows without ties or weights share their bounds.
            _bound_windows(knots, placed, stickiness, bounds)
        bounded, found = placed, _find_valleys(knots, placed, bounds, windows)
        if found and count < n and not copied:
            dispersion = _dispersion(tallies, count)
        if found and chained:
            stickiness = _stickiness(values[j], order[j], tallies[2])
        # Independent draws come out at 1, give or take this much.
        if greater(stickiness, dispersion) > 1.1:
            _bound_windows(knots, placed, greater(stickiness, dispersion), bounds)
            bounded, found = 0, _find_valleys(knots, placed, bounds, windows)
        facts[3, j] = np.sqrt(stickiness) * knots[2, placed - 1] / knots[1, placed - 1]
        i = 1
        for v in range(found):
            # Modes part at the widest spacing in the valley.
            start, stop = knots[0, _STARTS[windows[v]]], knots[0, _STOPS[windows[v]]]
            while i < count - 1 and value[i] - origin <= start:
                i += 1
            widest = i
            while i < count - 1 and value[i] - origin < stop:
                i += 1
                if value[i] - value[i - 1] > value[widest] - value[widest - 1]:
                    widest = i
            valleys[j, v] = value[widest]
