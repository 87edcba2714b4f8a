"""The sort, the tails and the ranks, against NumPy and SciPy."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import credibly as cr
from credibly.kernels.ordering import sort_rows
from credibly.kernels.ranks import normal_scores
from credibly.kernels.searching import places_in, ranked_distances
from credibly.kernels.tails import sorted_tails


def assert_sorts(x):
    values, order = sort_rows(x)
    assert_array_equal(order, np.argsort(x, axis=1, kind="stable"))
    assert_array_equal(values, np.sort(x, axis=1))


@given(
    st.lists(st.floats(allow_nan=False), min_size=1, max_size=40),
    st.integers(1, 3000),
    st.booleans(),
)
def test_the_sort_is_stable_on_any_floats(pool, n, jitter):
    rng = np.random.default_rng(n)
    x = rng.choice(pool, (2, n)) * (rng.uniform(0.5, 1, (2, n)) if jitter else 1) + 0.0
    assert_sorts(x)


@given(
    st.lists(st.floats(allow_nan=False), min_size=1, max_size=40), st.integers(3, 3000), st.data()
)
def test_the_tails_are_those_of_a_full_sort(pool, n, data):
    rng, k = np.random.default_rng(n), data.draw(st.integers(1, n // 3))
    share = data.draw(st.sampled_from([0, 0.05, 0.5, 1]))
    x = np.where(rng.random((3, n)) < share, rng.choice(pool, (3, n)), rng.normal(size=(3, n)))
    low, high = sorted_tails(x, k)
    assert_array_equal(low, np.sort(x)[:, :k])
    assert_array_equal(high, np.sort(x)[:, -k:])


@pytest.mark.parametrize("n", [4000, 8192, 8193, 70_000])
def test_the_sort_falls_back_where_rounding_cannot_tell_draws_apart(n, rng):
    z, half = rng.normal(size=n), rng.random(n) < 0.5
    x = np.array([z, z + 1e6 * half, z + 1e14 * half, np.exp(90 * z), np.where(half, np.inf, z)])
    assert_sorts(x)


@pytest.mark.parametrize("n", [511, 512, 513, 1025, 4095, 4096, 4097, 8191])
def test_the_sort_joins_any_number_of_runs(n, rng):
    z = rng.normal(size=(3, n))
    x = np.array([*z, np.sort(z[0]), -np.sort(z[1]), z[2].round(1) + 0.0])
    assert_sorts(x)


@pytest.mark.parametrize("hard", ["110000", "111111", "010101", "100000"])
def test_the_sort_takes_hard_rows_among_easy_ones(hard, rng):
    apart = 1e6 * np.array(list(hard), int)[:, None] * rng.integers(2, size=(6, 4000))
    x = rng.normal(size=(6, 4000)) + apart
    assert_sorts(x)


@pytest.mark.parametrize("n", [2, 4, 6, 10, 258, 1030])
def test_scores_are_those_of_scipys_ranks(rng, n):
    normal = rng.normal(size=n)
    for row in (
        normal,
        np.exp(3 * normal),
        rng.poisson(0.7, n) * 1.0,
        np.ones(n),
        np.where(normal > 0.5, np.inf, normal),
    ):
        median = np.median(row)
        distances = np.abs(np.where(row == median, 0, row) - np.where(row == median, 0, median))
        true = special.ndtri((stats.rankdata([row, distances], axis=1) - 0.375) / (n + 0.25))
        r_hats, scores, _ = normal_scores(*sort_rows(row[None]), 2)
        assert_allclose(scores[0], true[0], atol=1e-12)
        if n == 2:  # Chains of one draw have no R-hat.
            continue
        halves = true.reshape(2, 2, -1)
        within = halves.var(axis=2, ddof=1).mean(axis=1)
        if (within > 1e-20).all():
            between = halves.mean(axis=2).var(axis=1, ddof=1)
            assert_allclose(r_hats[0], np.sqrt(between / within + 1 - 2 / n))


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=40), st.integers(1, 300))
def test_places_are_those_of_searchsorted(pool, n):
    rng = np.random.default_rng(n)
    values, edges = np.sort(rng.choice(pool, (2, n))), rng.choice([*pool, 0.5], (2, 9))
    for side, found in zip(("left", "right"), places_in(values, edges), strict=True):
        assert_array_equal(
            found, [v.searchsorted(e, side) for v, e in zip(values, edges, strict=True)]
        )


@pytest.mark.parametrize("n", [1, 2, 3, 64, 257])
@pytest.mark.parametrize("point", [-9.0, 0.0, 0.25, 1.0, 9.0])
def test_the_nearest_draws_are_those_of_a_full_sort(n, point, rng):
    z = rng.normal(size=n)
    values = np.sort([z, z.round(), np.exp(z), np.where(abs(z) > 1, z * np.inf, z)])
    found = np.empty(values.shape)
    ranked_distances(values, np.full(4, point), np.arange(n), found)
    assert_array_equal(found, np.sort(abs(values - point)))


def test_a_row_does_not_depend_on_the_row_before_it(rng):
    """The kernels keep scores and bounds from one row to the next."""
    z, side = rng.normal(size=(4, 500)), rng.random((4, 500)) < 0.5
    sticky = np.repeat(z[:, :50], 10, axis=1) + z / 20 + 4 * (np.arange(500) < 250)
    kinds = [z, z + 5 * side, z.round(1), z.round(3), z * side, sticky, z * 0, np.exp(4 * z)]
    dipped = [0.22, 0.22, 0.04, 0.04, 0.04, 0.22, 0.22]
    kinds += [sticky + 4 * (np.arange(500) < 250)]
    kinds += [rng.choice(7, z.shape, p=p) for p in (None, dipped)]

    def results(picked):
        draws = xr.DataArray([kinds[i] for i in picked], dims=("row", "chain", "draw"), name="x")
        return cr.summary(draws, extra=["mode", "p_map"])[
            ["ess_bulk", "r_hat", "notes", "mode", "p_map"]
        ]

    every_pair = np.indices((len(kinds),) * 2).T.ravel()
    together, alone = results(every_pair), [results([i]) for i in range(len(kinds))]
    assert "multimodal" in alone[1]["notes"].item()
    for name, column in together.items():
        assert_array_equal(column, [alone[i][name].item() for i in every_pair])
