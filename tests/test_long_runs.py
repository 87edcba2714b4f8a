"""Runs so long that their tails are read where they lie, against NumPy and ArviZ."""

import tracemalloc

import arviz as az
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

import credibly as cr
from credibly.engine.mapper import map_rows
from credibly.inputs.select import select
from credibly.kernels.outer import outer_tails
from credibly.marginals.uncopied import LEAST_UNCOPIED

N = LEAST_UNCOPIED + 1000
#: The probe sees every 17th of so many draws.
PROBED = np.arange(N)[:, None] % 17 == 0
SHAPES = {
    "normal": lambda x: x,
    "float32": lambda x: x.astype(np.float32),
    "sorted": lambda x: np.sort(x, axis=0),
    "counts": lambda x: np.floor(np.exp(x)),
    "large counts": lambda x: np.round(1e7 * x),
    "zeros": lambda x: np.maximum(x, 0),
    "infinite": lambda x: np.where(x > 3, np.inf, x),
    "wider where probed": lambda x: x * (1 + 9 * PROBED),
    "narrower where probed": lambda x: x / (1 + 9 * PROBED),
}


def run(x):
    return xr.DataArray(x.reshape(4, -1, x.shape[1]), dims=("chain", "draw", "k"), name="x")


@pytest.mark.parametrize("shape", SHAPES)
def test_intervals_are_those_of_a_full_sort(shape, rng):
    x = SHAPES[shape](rng.normal(size=(N, 3)))
    x.flags.writeable = False
    method = "inverted_cdf" if "counts" in shape else "linear"
    for prob, tails in ((0.5, (0.25, 0.75)), (0.875, (0.0625, 0.9375)), (0.99, (0.005, 0.995))):
        assert_array_equal(cr.hdi(run(x), prob), [az.hdi(column, prob) for column in x.T])
        expected = np.quantile(x.astype(float), tails, axis=0, method=method)
        assert_array_equal(cr.eti(run(x), prob), expected.T)


@pytest.mark.parametrize(
    ("shape", "read"),
    [("normal", True), ("sorted", True), ("counts", False), ("wider where probed", False)],
)
def test_the_tails_are_read_in_place_only_where_the_probe_is_right(shape, read, rng):
    assert (outer_tails(SHAPES[shape](rng.normal(size=(N, 2))), N // 20) is not None) == read


def test_an_interval_copies_no_more_than_the_tails(rng):
    data = run(rng.normal(size=(8 * N, 2)))
    cr.hdi(data)
    tracemalloc.start()
    cr.hdi(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.nbytes / 2


@pytest.mark.parametrize("place", [0, 17, 100_001, N - 1])
def test_one_missing_draw_is_seen(place, rng):
    x = rng.normal(size=(N, 2))
    x[place, 1] = np.nan
    with pytest.warns(cr.CrediblyWarning, match="NaN"):
        found = cr.eti(run(x))
    assert_array_equal(found, np.quantile(x, (0.025, 0.975), axis=0).T)
    assert_array_equal(cr.eti(run(x), skipna=True), np.nanquantile(x, (0.025, 0.975), axis=0).T)
    summary = cr.summary(run(x), skipna=True)
    assert summary["notes"].values.tolist() == ["", "missing draws"]
    assert_allclose(summary["mean"], np.nanmean(x, axis=0))


def test_a_missing_draw_is_seen_by_a_statistic_that_reads_none(rng):
    x = rng.normal(size=(N, 2))
    x[5, 0] = np.nan
    assert map_rows(select(run(x)), lambda marginal: {}, quiet=True)["missing"].tolist() == [1, 0]


def test_a_transform_and_weights_still_count(rng):
    x = rng.normal(size=(N, 1))
    assert_array_equal(cr.hdi(run(x), transform=np.exp)[0], az.hdi(np.exp(x[:, 0]), 0.95))
    above = cr.eti(run(x), weights=(x > 0).reshape(4, -1) * 1.0)
    assert_array_equal(above[0], np.quantile(x[x > 0], (0.025, 0.975)))
