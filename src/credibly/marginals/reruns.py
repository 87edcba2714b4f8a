"""Imitate reruns of a sampler by a circular block bootstrap (Politis and Romano 1992)."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..kernels import resampling
from .base import Marginal
from .caching import cached_property
from .circular import Circular
from .draws import Draws
from .sample import Sample
from .weighted import GridPoints, WeightedDraws

_VALUES_A_BATCH = 1 << 20
_ROWS_A_BATCH = 4


class Reruns(NamedTuple):
    """For each of some `rows` in turn, `marginal` holds the reruns that `numbers` picks out."""

    rows: np.ndarray
    numbers: slice
    marginal: Marginal
    #: By how much their spread falls short of that of real reruns, for each of the rows.
    widening: np.ndarray


def reruns_of(marginal: Marginal, count: int) -> Iterator[Reruns]:
    """Nothing for a distribution or a grid. The same draws always give the same reruns."""
    if isinstance(marginal, Circular):
        for own in reruns_of(marginal.line, count):
            rows = own.rows.repeat(own.marginal.size // len(own.rows))
            centre, origin = marginal.centre[rows], marginal.origin[rows]
            yield own._replace(marginal=Circular(own.marginal, centre, origin, marginal.period))
    elif isinstance(marginal, GridPoints) or marginal.draws == np.inf:
        return
    elif isinstance(marginal, Sample):
        yield from _of_sample(marginal, count)


def _of_sample(sample: Sample, count: int) -> Iterator[Reruns]:
    n, times = sample.n, np.maximum(np.nan_to_num(sample.memory(), nan=1.0), 1.0)
    # Few different lengths, so that rows share their random picks.
    lengths = (
        (1.5 ** np.round(np.log(4 * times - 3) / np.log(1.5))).clip(1, max(n / 8, 1)).astype(int)
    )
    # Blocks miss the correlation across their ends, and share the run's own mean.
    kept = (1 - lengths / n) / (1 + (times - 1 / times) / (2 * lengths))
    widening, batch = np.maximum(kept, 1e-9) ** -0.5, max(1, _VALUES_A_BATCH // n)
    together = _ROWS_A_BATCH if isinstance(sample, Draws) else 1
    for length in np.unique(lengths).tolist():
        alike = np.flatnonzero(lengths == length)
        for first in range(0, count, batch):
            numbers = slice(first, min(first + batch, count))
            blocks = _blocks(n, length, first, numbers.stop - first)
            for rows in np.array_split(alike, -(-len(alike) // together)):
                resamples = _Resamples(sample, rows, blocks)
                if isinstance(sample, WeightedDraws):
                    weights = sample.weights[rows[0] % len(sample.weights)].take(resamples.picks(0))
                    rerun: Marginal = WeightedDraws(resamples.rows(), weights, sample.chains)
                else:
                    rerun = _ResampledDraws(resamples)
                yield Reruns(rows, numbers, rerun, widening[rows])


class _Blocks:
    """Some resamples of the positions 0 to n - 1."""

    def __init__(self, n: int, length: int, seed: int, count: int) -> None:
        self.n, self.length, self.count, self.seed = n, length, count, seed
        self.starts = np.random.default_rng(seed).integers(
            n, size=(count, -(-n // length)), dtype=np.int32
        )

    @cached_property
    def by_resample(self) -> np.ndarray:
        counts = np.empty((self.count, self.n), np.uint8)
        resampling.count_picks(self.starts, self.length, counts)
        return counts

    @cached_property
    def by_draw(self) -> np.ndarray:
        # Padded to whole vectors of the processor.
        return np.pad(
            self.by_resample, ((0, -self.count % 64 if self.count > 64 else 0), (0, 0))
        ).T.copy()

    @cached_property
    def picks(self) -> np.ndarray:
        runs = self.starts[:, :, None] + np.arange(self.length, dtype=np.int32)
        return runs.reshape(self.count, -1)[:, : self.n] % np.int32(self.n)

    @cached_property
    def shares(self) -> np.ndarray:
        return np.random.default_rng([self.seed, 1]).random(self.picks.shape, np.float32)


_blocks = lru_cache(maxsize=8)(_Blocks)


class _Resamples:
    """Those resamples of some rows of a sample.

    Each pick moves part-way to the next draw, since exact repeats would unsettle the HDI.
    """

    def __init__(self, sample: Sample, rows: np.ndarray, blocks: _Blocks) -> None:
        self.sample, self.which, self.blocks = sample, rows, blocks
        self.values, self.order = (part[rows] for part in sample.ordered)
        self.gaps = np.zeros(self.values.shape)
        np.subtract(self.values[:, 1:], self.values[:, :-1], out=self.gaps[:, :-1])
        self.gaps[~np.isfinite(self.gaps) | sample.discrete[rows, None]] = 0
        #: Where each sorted draw stands in the chain. Without one, its rank serves.
        self.positions = self.order
        if not sample.chains:
            self.positions = np.tile(np.arange(sample.n, dtype=np.uint32), (len(rows), 1))

    def picks(self, i: int) -> np.ndarray:
        return self.blocks.picks if self.sample.chains else self.order[i].take(self.blocks.picks)

    def rows(self) -> np.ndarray:
        rows = np.empty((len(self.which), self.blocks.count, self.sample.n))
        for i, row in enumerate(self.which):
            gaps = np.empty(self.sample.n)
            gaps[self.order[i]] = self.gaps[i]
            resampling.resample(
                self.sample.rows[row], gaps, self.picks(i), self.blocks.shares, rows[i]
            )
        return rows.reshape(-1, self.sample.n)

    def tail(self, k: int, upper: bool) -> np.ndarray:
        values, gaps, positions = self.values, self.gaps, self.positions
        if upper:
            values, gaps, positions = (
                (values + gaps)[:, ::-1].copy(),
                -gaps[:, ::-1],
                positions[:, ::-1].copy(),
            )
        tails = np.empty((len(values), self.blocks.count, k + resampling.SPARE))
        resampling.fill_tails(
            values, gaps, positions, self.blocks.by_resample, resampling.SHARES, tails
        )
        tails = tails.reshape(-1, tails.shape[2])[:, :k]
        return tails[:, ::-1] if upper else tails

    def count_first(self, firsts: np.ndarray) -> np.ndarray:
        totals = np.empty((len(firsts), self.blocks.by_draw.shape[1]), np.uint32)
        resampling.count_first(self.positions, firsts, self.blocks.by_draw, totals)
        return totals[:, : self.blocks.count].ravel().astype(float)


class _ResampledDraws(Draws):
    """Their rows are written out only for an answer that needs more than tails and counts."""

    def __init__(self, resamples: _Resamples) -> None:
        sample, each = resamples.sample, resamples.blocks.count
        self._resamples, self._each = resamples, each
        self.size, self.n, self.draws = len(resamples.which) * each, sample.n, sample.n
        self.chains, self.single = sample.chains, sample.single
        self.discrete = sample.discrete[resamples.which].repeat(each)
        self.constant = sample.constant[resamples.which].repeat(each)
        self._known_tails = (np.empty((self.size, 0)),) * 2

    @cached_property
    def rows(self) -> np.ndarray:  # type: ignore[override]
        return self._resamples.rows()

    def _find_tails(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        if "rows" in self.__dict__:
            return super()._find_tails(k)
        return self._resamples.tail(k, upper=False), self._resamples.tail(k, upper=True)

    def masses(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        ends = np.stack([low, high]).reshape(2, -1, self._each)
        if self.constant.any() or not np.array_equal(
            ends.min(axis=2), ends.max(axis=2), equal_nan=True
        ):
            return super().masses(low, high)
        values, (lowest, highest) = self._resamples.values, ends[:, :, :1]
        under, up_to = (values < lowest).sum(axis=1), (values <= highest).sum(axis=1)
        below = self._resamples.count_first(under)
        through = below if (under == up_to).all() else self._resamples.count_first(up_to)
        shares = np.stack([below, (through - below).clip(min=0), self.n - through], axis=1) / self.n
        shares[np.isnan(low) | np.isnan(high)] = np.nan
        return shares
