"""Simulated traces for the benchmarks, and a timer."""

import time

import numpy as np
import xarray as xr
from scipy import signal, special


def autocorrelated(shape, rho=0.5, seed=0):
    """Stationary AR(1) draws with standard normal marginals; the draws are the second axis."""
    noise = np.random.default_rng(seed).normal(size=shape)
    noise[:, 0] /= np.sqrt(1 - rho**2)
    return np.ascontiguousarray(signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], noise, axis=1))


def reshaped(draws, distribution):
    """The same chains with another marginal distribution."""
    return distribution.ppf(special.ndtr(draws))


def trace(draws, group="posterior"):
    dims = ("chain", "draw", *(f"dim{i}" for i in range(draws.ndim - 2)))
    coords = {dim: np.arange(size) for dim, size in zip(dims, draws.shape, strict=True)}
    return xr.DataTree.from_dict({group: xr.Dataset({"theta": (dims, draws)}, coords)})


def seconds(call, budget=1.5):
    """The best warm time of as many calls as fit the budget, and of at least two."""
    times, end = [], time.perf_counter() + budget
    while len(times) < 2 or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)
