import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import settings
from support import SITES, as_trace, chains, labelled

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


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture
def write(tmp_path):
    def write(text, name="draws.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def forecasts(rng):
    """A trace with 20 weeks of training data and 6 of forecasts, and the later outcomes."""
    dates, regions = pd.date_range("2024-01-01", periods=26, freq="7D"), ["north", "south"]
    rate = np.linspace(3, 12, 26)[:, None] * [1, 2]
    draws = labelled(rng.poisson(rate, (4, 250, 26, 2)), "cases", date=dates, region=regions)
    cases = xr.DataArray(rng.poisson(rate), {"date": dates, "region": regions}, name="cases")
    cases[23, 0] = 40
    past, future = {"date": slice(20)}, {"date": slice(20, None)}
    trace = as_trace(
        posterior_predictive=draws[past].to_dataset(),
        predictions=draws[future].to_dataset(),
        observed_data=cases[past].to_dataset(),
    )
    return trace, cases[future]
