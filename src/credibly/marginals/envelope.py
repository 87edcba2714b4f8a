"""A band that holds whole curves, including curves that were not among the draws."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ..kernels.envelope import Depths, deepen, fitted_limits
from ..kernels.rows import gather
from .draws import Draws
from .sample import SLIP, Sample
from .weighted import WeightedDraws

#: A band is trusted if at least this many effective draws fall outside it.
LEAST_OUTSIDE = 20
_FOLDS = 20
#: Past this many draws from an end, a fitted tail takes over from counting.
_ANCHOR_DRAWS = 10
_INNER_SHARE = 0.25
#: Where supports commonly end: correlations, scales, probabilities and percentages.
_BOUNDS = np.array([-1.0, 0.0, 1.0, 100.0])
_BLOCK_VALUES = 1 << 18
_SIGNS = (-1, 1)


class Envelope(NamedTuple):
    limits: np.ndarray  # (points, levels, 2)
    too_few: np.ndarray  # (levels,): whether the draws were too few to trust the band.


class _Tails(NamedTuple):
    """One side of each point of a block, as an upper tail."""

    anchors: np.ndarray  # (points, 4): the outermost draw, then the three anchors.
    bounds: np.ndarray  # Where the support ends, or inf.
    poles: np.ndarray  # The bound, if the draws come near it and never reach it, or inf.


@np.errstate(invalid="ignore", divide="ignore", over="ignore")  # Draws may be infinite.
def envelope(
    draws: np.ndarray,
    levels: float | Sequence[float] | np.ndarray,
    chains: tuple[int, ...],
    weights: np.ndarray | None = None,
) -> Envelope:
    """Limits that hold each share in `levels` of fresh curves, from `draws` (draws, points).

    Every limit leaves the same share of its point's posterior outside. That share is the one at
    which the band holds enough curves when each is judged by the draws of the other folds.
    `chains` holds their lengths, and is empty where the order of the draws means nothing.
    """
    probs = np.atleast_1d(np.asarray(levels, float))
    curves = _Curves(draws, chains, weights)
    anchor = -math.log(min(_ANCHOR_DRAWS / curves.effective, _INNER_SHARE / 4))
    edge = max(math.log(curves.effective), anchor)
    depths = Depths(anchor, (anchor + math.log(_INNER_SHARE)) / 2, edge)

    folds = curves.folds()
    others = np.array([curves.weights[folds != fold].sum() for fold in range(folds.max() + 1)])
    reach = (1 - probs.min()) / 2
    deepest = np.zeros(len(folds))
    fits = []
    for block in curves.blocks():
        values, order = block.ordered
        fits.append([_fit_tails(block, sign, depths, curves.extent) for sign in _SIGNS])
        for sign, tails in zip(_SIGNS, fits[-1], strict=True):
            if len(others) > 1:
                inner = tails.anchors[:, 3].copy()
                judges = (curves.weights, folds, others)
                deepen(values, order, sign, inner, tails.poles, *judges, depths, reach, deepest)

    needed = _needed_depths(deepest, curves, probs)
    reached = np.minimum(needed, deepest.max(initial=edge, where=np.isfinite(deepest)))
    limits = [
        np.stack(
            [_limits(block, fit, depths, *pair) for pair in zip(reached, probs, strict=True)], 1
        )
        for block, fit in zip(curves.blocks(), fits, strict=True)
    ]
    outside = (1 - probs) * curves.effective / curves.memory(deepest >= needed[:, None])
    return Envelope(np.concatenate(limits), np.isinf(needed) | (outside < LEAST_OUTSIDE - SLIP))


class _Curves:
    """The draws that have any weight."""

    def __init__(
        self, draws: np.ndarray, chains: tuple[int, ...], weights: np.ndarray | None
    ) -> None:
        weights = np.ones(len(draws)) if weights is None else weights / weights.max()
        self.draws, self.used = draws, weights > 0
        self.weights = weights[self.used]
        self.weighted = bool((self.weights < 1).any())
        self.effective = float(self.weights.sum() ** 2 / (self.weights**2).sum())
        parts = np.split(self.used, np.cumsum(chains, dtype=int)[:-1])
        self.chains = tuple(int(part.sum()) for part in parts if part.any())
        self.serial = bool(chains)
        used = True if self.used.all() else self.used[:, None]
        self.extent = (
            draws.min(initial=np.inf, where=used),
            draws.max(initial=-np.inf, where=used),
        )
        if np.isnan(self.extent[0]):
            raise ValueError("A band needs whole curves. Drop the draws that have missing values.")

    def blocks(self) -> Iterator[Sample]:
        n, points = self.draws.shape
        size = max(_BLOCK_VALUES // n, 1)
        for start in range(0, points, size):
            rows = np.empty((min(size, points - start), n))
            gather(self.draws[:, start : start + size], rows)
            if len(self.weights) < n:
                rows = rows.compress(self.used, axis=1)
            if self.weighted:
                yield WeightedDraws(rows, self.weights[None], self.chains)
            else:
                yield Draws(rows, self.chains)

    def folds(self) -> np.ndarray:
        """Stretches of a chain, so that a curve is not judged by the neighbours it resembles."""
        n = len(self.weights)
        count = min(_FOLDS, n)
        return np.arange(n) * count // n if self.serial else np.arange(n) % count

    def memory(self, outside: np.ndarray) -> np.ndarray:
        """The autocorrelation time of each row of flags, and at least 1."""
        if not self.serial:
            return np.ones(len(outside))
        effective = Draws(outside.astype(float), self.chains).diagnostics().ess_bulk
        return np.fmax(outside.shape[1] / effective, 1.0)


def _fit_tails(block: Sample, sign: int, depths: Depths, extent: tuple[float, float]) -> _Tails:
    outer = math.exp(-depths.anchor)
    shares = np.array([0, outer, outer * math.exp(depths.step), _INNER_SHARE, 0.5])
    found = sign * block.quantile((1 - shares if sign > 0 else shares).tolist())
    found[:, 0] = sign * block.ordered[0][:, -1 if sign > 0 else 0]
    extreme, anchor, _, quartile, median = found.T[:, :, None]

    # A bound is believed if the whole curve keeps to it, or if a normal tail with this point's
    # quartile would put many draws past it. One point can keep to a bound by chance.
    candidates = sign * _BOUNDS
    spread = NormalDist().inv_cdf(outer) / NormalDist().inv_cdf(_INNER_SHARE)
    pressed = (extreme <= candidates) & (candidates < median + spread * (quartile - median))
    believed = pressed | (sign * extent[sign > 0] <= candidates)
    bounds = np.where(believed, candidates, np.inf).min(axis=1, keepdims=True)
    near = (extreme < bounds) & (bounds - anchor < 4 * (anchor - quartile))
    poles = np.where(near[:, 0] & ~block.discrete, bounds[:, 0], np.inf)
    return _Tails(found[:, :4].copy(), bounds[:, 0], poles)


def _needed_depths(deepest: np.ndarray, curves: _Curves, probs: np.ndarray) -> np.ndarray:
    """The depth that a fresh curve stays within. It counts as one more draw among them."""
    order = np.argsort(deepest)
    held = curves.weights[order].cumsum() / curves.weights.sum() * curves.effective
    ranks = held.searchsorted(probs * (curves.effective + 1) - SLIP)
    return np.append(deepest[order], np.inf)[ranks]


def _limits(
    block: Sample, fit: list[_Tails], depths: Depths, depth: float, prob: float
) -> np.ndarray:
    """The lower and upper limits at a depth, shape (points, 2)."""
    if depth <= depths.anchor:
        share = min(math.exp(-depth), (1 - prob) / 2)
        outward = block.quantile((share, 1 - share)).T * np.array(_SIGNS)[:, None]
    else:
        outward = np.empty((2, block.size))
        for tails, side in zip(fit, outward, strict=True):
            fitted_limits(tails.anchors, tails.poles, depths, depth, side)
            np.minimum(side, tails.bounds, out=side)
    outward = np.where(block.discrete, np.floor(outward), outward).T
    return np.maximum(outward, block.equal_tailed(prob) * _SIGNS) * _SIGNS + 0.0
