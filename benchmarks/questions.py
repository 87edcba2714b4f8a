"""`best`, `rank` and `band` against the obvious NumPy and SciPy lines: time and memory."""

import tracemalloc

import numpy as np
import xarray as xr
from inputs import seconds
from scipy import stats

import credibly as cr

SHAPE = (4, 1000, 2000)


def plain_best(x):
    gap = x.max(axis=1, keepdims=True) - x
    p_best = np.bincount(x.argmax(axis=1), minlength=x.shape[1]) / len(x)
    return p_best, (gap <= 0).mean(axis=0), gap.mean(axis=0), plain_rank(x).mean(axis=0)


def plain_rank(x):
    return stats.rankdata(-x, axis=1)


def plain_band(x):
    """The envelope of the curves whose most extreme rank is least extreme."""
    ranks = stats.rankdata(x, axis=0)
    depth = np.minimum(ranks, len(x) + 1 - ranks).min(axis=1)
    inner = x[depth >= np.quantile(depth, 0.05)]
    return inner.min(axis=0), inner.max(axis=0)


def megabytes(call):
    tracemalloc.start()
    result = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return (peak - result.nbytes) / 1e6


def main():
    rng = np.random.default_rng(0)
    draws = xr.DataArray(rng.normal(size=SHAPE), dims=("chain", "draw", "arm"), name="effect")
    flat = draws.values.reshape(-1, SHAPE[-1])
    print("| call | credibly | NumPy and SciPy | speed-up | extra memory |\n|---|---|---|---|---|")
    for ours, peer in ((cr.best, plain_best), (cr.rank, plain_rank), (cr.band, plain_band)):
        own, other = seconds(lambda f=ours: f(draws, "arm")), seconds(lambda f=peer: f(flat))
        memory = megabytes(lambda f=ours: f(draws, "arm"))
        print(
            f"| `{ours.__name__}` | {own * 1e3:.0f} ms | {other * 1e3:.0f} ms | "
            f"{other / own:.1f}× | {memory:.0f} MB |"
        )
    for arms, trials in ((2, 100), (2000, 1000), (2000, 10**6)):
        counts = xr.DataArray(rng.binomial(trials, 0.1, arms), dims="arm")
        time = seconds(lambda model=cr.beta_binomial(counts, trials): cr.best(model))  # noqa: B008
        print(f"Exact `best` of {arms:,} arms of {trials:,} trials: {time * 1e3:.0f} ms")


if __name__ == "__main__":
    main()
