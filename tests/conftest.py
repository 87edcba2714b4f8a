import matplotlib
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import settings
from support import SITES, as_trace, chains

import credibly  # noqa: F401  (registers the accessor)

matplotlib.use("Agg")
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def posterior(rng):
    dims = ("chain", "draw")
    return xr.Dataset(
        {
            "mu": (dims, 0.3 + 0.2 * chains(rng, 0.4)),
            "tau": (dims, np.abs(chains(rng, 0.2))),
            "effect": (
                (*dims, "site"),
                rng.normal([0.0, 0.15, 0.6], [0.02, 0.1, 0.1], (4, 1000, 3)),
            ),
            "b": ((*dims, "site", "date"), rng.normal(size=(4, 1000, 3, 2))),
        },
        {
            "chain": range(4),
            "draw": range(1000),
            "site": SITES,
            "date": pd.date_range("2024-10-07", periods=2),
        },
    )


@pytest.fixture
def trace(posterior, rng):
    """The installed ArviZ's own container: InferenceData or DataTree."""
    dims = ("chain", "draw")
    prior = xr.Dataset(
        {"mu": (dims, rng.normal(size=(1, 2000))), "tau": (dims, rng.exponential(size=(1, 2000)))}
    )
    return as_trace(posterior=posterior, prior=prior)
