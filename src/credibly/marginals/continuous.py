"""Continuous distributions, exactly: a scan brackets each answer and a search finishes it."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import expit, logit

from .base import MOST_SEGMENTS, Marginal, Shape
from .caching import cached_property
from .laws import Law
from .search import crossing, extreme, secant_root

_FLAT = 1e-9
#: A mode with less mass of its own than this is rounding error, or too slight to speak of.
SLIGHT_MODE = 1e-4
_TAIL_LEVELS = np.array([0, 1e-12, 1e-9, 1e-7, 1e-5, 1e-4, 3e-4])


class Exact(Marginal):
    """What every distribution answers from its own functions."""

    def __init__(self, law: Law) -> None:
        self.law, self.size = law, law.size

    @property
    def discrete(self) -> np.ndarray:
        return np.full(self.size, self.law.discrete)

    def quantile(self, levels: Sequence[float]) -> np.ndarray:
        return self.law.ppf(np.array(levels, float))

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        return self.law.moments()

    def masses(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        ends = np.stack([low, high], axis=1)
        if self.law.discrete:
            ends = np.stack([np.ceil(low) - 1, np.floor(high)], axis=1)
        (below, up_to_high), (from_low, above) = self.law.cdf(ends).T, self.law.sf(ends).T
        if self.law.may_jump and not self.law.discrete:
            # A censored or hurdle distribution jumps, and the jump at `low` lies inside.
            before, after = self.law.cdf(np.nextafter(low[:, None], [-np.inf, np.inf])).T
            jump = np.where(below - before > 10 * (after - below) + 1e-12, below - before, 0.0)
            below, from_low = below - jump, from_low + jump
        # The difference of the smaller pair keeps its digits in a far tail.
        inside = np.where(up_to_high < from_low, up_to_high - below, from_low - above)
        return np.stack([below, inside, above], axis=1).clip(0, 1)


def _without_slight_modes(
    edges: list[int], points: np.ndarray, heights: np.ndarray, through: np.ndarray
) -> list[int]:
    """The positions that part the modes, once those with next to no mass of their own are gone.

    A mode's own mass is what lies above the higher of its valleys. `through` is the mass so far.
    """
    masses, widths = np.diff(through), np.diff(points)

    def floors(mode: int) -> tuple[float, float]:
        left = heights[edges[mode]] if mode else -1.0
        return left, heights[edges[mode + 1]] if mode + 2 < len(edges) else -1.0

    def own_mass(mode: int) -> float:
        within = slice(edges[mode], edges[mode + 1])
        return (masses[within] - max(floors(mode)) * widths[within]).clip(0).sum()

    own = [own_mass(mode) for mode in range(len(edges) - 1)]
    while len(own) > 1 and (min(own) < SLIGHT_MODE or len(own) > MOST_SEGMENTS):
        mode = int(np.argmin(own))
        left, right = floors(mode)
        merged = mode - 1 if left > right else mode
        if mode in (0, len(own) - 1):  # Left out, so that a pole there is not taken for the peak.
            del edges[-1 if mode else 0]
        else:
            del edges[merged + 1]
        own[merged : merged + 2] = [own_mass(merged)]
    return edges


class Continuous(Exact):
    def _over(self, function: Callable[..., np.ndarray], x: np.ndarray) -> np.ndarray:
        return function(x.reshape(self.size, -1)).reshape(x.shape)

    def _density(self, x: np.ndarray) -> np.ndarray:
        return self._over(self.law.density, x)

    def log_height(self, at: np.ndarray, side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # At a bound, two densities may both be 0 or inf and still have a ratio just inside it.
        inside = at + side * 1e-12 * np.where(at == 0, 1e-6, np.abs(at))
        return self._over(self.law.log_density, inside), np.zeros(self.size, bool)

    def power_at(self, at: np.ndarray, side: np.ndarray, log_height: np.ndarray) -> np.ndarray:
        if self.law.knots() is not None:  # A grid shows nothing finer than its cells.
            return super().power_at(at, side, log_height)
        farther = self.log_height(at, side * 100)[0] if side.any() else log_height
        return np.where(np.isinf(log_height), -log_height, (farther - log_height) / np.log(100))

    @cached_property
    def atoms(self) -> np.ndarray:
        """Point masses, heaviest first: the values that several of the percentiles share."""
        atoms = self.no_atoms()
        if not self.law.may_jump:
            return atoms
        quantiles = self.law.ppf(np.linspace(0.0025, 0.9975, 200))
        for i, row in enumerate(quantiles):
            values, counts = np.unique(row, return_counts=True)
            heaviest = np.argsort(-counts, kind="stable")[: min((counts > 1).sum(), atoms.shape[1])]
            atoms[i, : len(heaviest)] = values[heaviest]
        return atoms

    def shortest(self, prob: float) -> np.ndarray:
        """Search the mass left below, for the least width: there the ends are equally dense."""
        outside, law = 1 - prob, self.law

        def densities(below: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return law.density_at_quantile(below), law.density_at_quantile(outside - below, True)

        def widening(below: np.ndarray) -> np.ndarray:
            return np.greater_equal(*densities(below))

        def imbalance(log_odds: np.ndarray) -> np.ndarray:
            return np.log(np.divide(*densities(outside * expit(log_odds[:, None]))))[:, 0]

        middle = 32 if self.size < 100 else 8
        last = 2 * middle
        scan = np.linspace(0, outside, last + 1)
        widths = law.isf(outside - scan) - law.ppf(scan)
        level = widths[:, middle] <= widths.min(axis=1) * (1 + 1e-13)
        best = np.where(level, middle, widths.argmin(axis=1))
        low, high = scan[(best - 1).clip(0)], scan[(best + 1).clip(max=last)]
        # Most are settled by a few secant steps, or lie at a bound. The search takes the rest.
        guesses = (logit((low + share * (high - low)) / outside) for share in (0.3, 0.7))
        settled = outside * expit(secant_root(imbalance, *guesses))
        first, final = widening(np.array([1e-30, outside * (1 - 1e-15)])).T
        settled = np.select([(best == 0) & first, (best == last) & ~final], [0, outside], settled)
        found = (low <= settled) & (settled <= high)
        before, after = crossing(widening, *np.where(found, settled, [low, high]))
        # A density that is flat keeps the central interval, and one that peaks at a bound keeps it.
        candidates = np.stack([np.where(before == 0, 0, after), scan[best]], axis=1)
        limits = np.stack([law.ppf(candidates), law.isf(outside - candidates)], axis=-1)
        searched, scanned = np.diff(limits)[..., 0].T
        flat = np.ptp(widths[:, middle - 1 : middle + 2], axis=1) <= 1e-13 * scanned
        at_bound = (best % last == 0) & (scanned <= searched)
        keep = (level & flat) | at_bound | (scanned < searched * (1 - _FLAT))
        return limits[np.arange(self.size), keep.astype(int)]

    @cached_property
    def _scan(self) -> tuple[np.ndarray, np.ndarray]:
        """Points spread by mass, with those between them, which find an empty valley."""
        knots = self.law.knots()
        if knots is not None and np.isfinite(knots).sum() > 1:
            knots = np.unique(knots[np.isfinite(knots)])[None]
            return knots, self._density(knots)
        count = int(np.clip(50_000 // self.size, 24, 512))
        levels = np.concatenate([_TAIL_LEVELS, np.linspace(0.001, 0.4995, count)])
        quantiles = np.concatenate([self.law.ppf(levels), self.law.isf(levels[::-1])], axis=1)
        for end, inner in ((0, 1), (-1, -2)):
            unbounded = ~np.isfinite(quantiles[:, end])
            quantiles[unbounded, end] = quantiles[unbounded, inner]
        points = np.empty((self.size, 2 * quantiles.shape[1] - 1))
        points[:, ::2], points[:, 1::2] = quantiles, (quantiles[:, 1:] + quantiles[:, :-1]) / 2
        heights = self._density(points)
        # Libraries differ on the density at a bound itself.
        heights[:, 0] = np.where(heights[:, 0] > 0, heights[:, 0], heights[:, 1])
        heights[:, -1] = np.where(heights[:, -1] > 0, heights[:, -1], heights[:, -2])
        return points, heights

    @cached_property
    def _turns(self) -> tuple[np.ndarray, np.ndarray]:
        """Scan positions of the peaks and of the valleys around them, padded with the last."""
        points, heights = self._scan
        last = heights.shape[1] - 1
        rises = heights[:, 1:] > heights[:, :-1] * (1 + _FLAT) + 1e-300
        falls = heights[:, :-1] > heights[:, 1:] * (1 + _FLAT) + 1e-300
        found, through = [], None
        for i, slope in enumerate(rises.astype(int) - falls):
            row, moving = heights[i], np.flatnonzero(slope)
            valleys = moving[:-1][np.diff(slope[moving]) > 0] + 1
            edges = [0, *valleys.tolist(), last]
            if len(valleys):
                through = self.law.cdf(points) if through is None else through
                edges = _without_slight_modes(edges, points[i], row, through[i])
            peaks = [a + row[a : b + 1].argmax() for a, b in pairwise(edges)]
            found.append((peaks, [0, *edges[1:-1], last]))
        most = max(len(peaks) for peaks, _ in found)
        all_peaks, all_edges = (
            np.full((self.size, most), last),
            np.full((self.size, most + 1), last),
        )
        for i, (peaks, edges) in enumerate(found):
            all_peaks[i, : len(peaks)], all_edges[i, : len(edges)] = peaks, edges
        return all_peaks, all_edges

    @cached_property
    def _refined(self) -> tuple[np.ndarray, np.ndarray]:
        """The peaks and the valleys around them. The outer valleys are the ends of the support."""
        points, each = self._scan[0], np.arange(self.size)[:, None]

        def around(positions: np.ndarray) -> list[np.ndarray]:
            return [points[each, (positions + by).clip(0, points.shape[1] - 1)] for by in (-2, 2)]

        peak_positions, edge_positions = self._turns
        edges = extreme(lambda x: -self._density(x), *around(edge_positions))
        last = edge_positions == edge_positions[:, -1:]
        edges = np.where(last, points[:, -1:], np.where(edge_positions, edges, points[:, :1]))
        brackets = (end.clip(edges[:, :-1], edges[:, 1:]) for end in around(peak_positions))
        peaks, support = extreme(self._density, *brackets), self.extent()
        return peaks, np.where(
            last, support[:, 1:], np.where(edge_positions, edges, support[:, :1])
        )

    def shape(self) -> Shape:
        edges = self._turns[1]
        return Shape(edges[:, 1] < edges[:, -1], self.atoms)

    def mode(self) -> np.ndarray:
        (points, heights), each = self._scan, np.arange(self.size)
        positions, peaks = self._turns[0], self._refined[0]
        real = self._turns[1][:, :-1] < self._turns[1][:, 1:]
        tops = np.where(real, self._density(peaks), -1.0)
        best = tops.argmax(axis=1)
        mode, top = peaks[each, best], tops[each, best] * (1 - 1e-12)
        if self.law.knots() is not None:
            mode = points[each, positions[each, best]]
        for end in (-1, 0):
            near = np.abs(positions[each, best] - end % heights.shape[1]) <= 2 * len(_TAIL_LEVELS)
            mode = np.where(near & (heights[:, end] >= top), points[:, end], mode)
        flat = heights.min(axis=1) >= heights.max(axis=1) * (1 - 1e3 * _FLAT)
        mode = np.where(flat, self.quantile([0.5])[:, 0], mode)
        return np.where(np.isnan(self.atoms[:, 0]), mode, self.atoms[:, 0])

    def split_region(self, prob: float) -> np.ndarray:
        """The set where the density passes a level, with the level searched for the mass."""
        result, multimodal = self.no_segments(), self.shape().multimodal
        if not multimodal.any():
            return result
        (peaks, edges), edge_positions = self._refined, self._turns[1]
        real = edge_positions[:, :-1] < edge_positions[:, 1:]
        starts = np.stack([np.where(real, edges[:, :-1], peaks), peaks], axis=-1)
        stops = np.stack([peaks, np.where(real, edges[:, 1:], peaks)], axis=-1)

        def above(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """Limits (size, levels, modes, 2), and the mass that they hold."""
            low, high, height = np.broadcast_arrays(
                starts[:, None], stops[:, None], levels[:, :, None, None]
            )
            falling = np.array([[False], [True]])
            before, after = crossing(
                lambda x: (self._density(x) >= height[..., None]) != falling, low, high
            )
            limits = np.where(before == low, low, after)
            return limits, np.diff(self._over(self.law.cdf, limits)).sum(axis=(2, 3))

        levels = crossing(
            lambda level: above(level)[1] < prob, np.zeros(self.size), np.full(self.size, np.inf)
        )
        limits, held = above(np.stack(levels, axis=1))
        # Where the density is flat at the level, the mass jumps: take the share that is needed.
        share = np.nan_to_num((held[:, 0] - prob) / (held[:, 0] - held[:, 1])).clip(0, 1)
        wide, narrow = limits[:, 0], limits[:, 1]
        limits = np.where(wide == narrow, wide, wide + share[:, None, None] * (narrow - wide))
        holds = np.diff(self._over(self.law.cdf, limits))[..., 0] > 1e-13
        for i in np.flatnonzero(multimodal):
            kept = limits[i, holds[i]]
            apart = kept[1:, 0] > kept[:-1, 1]
            if apart.any():
                result[i, : apart.sum() + 1, 0] = kept[np.append(True, apart), 0]
                result[i, : apart.sum() + 1, 1] = kept[np.append(apart, True), 1]
        return result
