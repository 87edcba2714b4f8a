"""Containers, dims, labels and arguments."""

import inspect
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from support import SITES, labelled, row

import credibly as cr


def test_results_keep_the_shape(trace):
    found = trace.credibly.hdi()
    assert list(found.data_vars) == ["mu", "tau", "effect", "b"]
    assert found["b"].dims == ("site", "date", "ci_bound")
    assert (found["ci_prob"], found.attrs["ci_kind"]) == (0.95, "hdi")
    several = cr.eti(trace, [0.5, 0.9], dim="draw")["effect"]
    assert several.dims == ("chain", "site", "ci_prob", "ci_bound")
    draws = trace["posterior"]["effect"][2, :, 1]
    assert_array_equal(several[2, 1, 0], np.quantile(draws, [0.25, 0.75]))


def test_summary_layout(trace):
    found = cr.summary(trace, [0.5, 0.9], rope={"effect": (-0.1, 0.1)}, threshold=0.2, dim="draw")
    assert found["decision"].dims == ("parameter", "chain", "ci_prob")
    assert found["parameter"].values[[0, 3, 6]].tolist() == [
        "mu",
        "effect[A&E Leeds]",
        "b[Boston, 2024-10-08]",
    ]
    draws = trace["posterior"]["b"][3, :, 0, 1].values
    cell = found.isel(parameter=6, chain=3)
    assert (cell["mean"], cell["p_greater"]) == (pytest.approx(draws.mean()), (draws > 0.2).mean())
    decisions = found["decision"][:5, 0, 1].values.tolist()
    assert decisions == ["", "", "accept", "undecided", "reject"]


def test_the_accessor_is_the_function(trace, posterior):
    for data in (
        trace,
        posterior,
        posterior["mu"],
        xr.DataTree.from_dict({"posterior": posterior}),
    ):
        xr.testing.assert_identical(data.credibly.summary(), cr.summary(data))
    assert "summary" in dir(trace.credibly)
    assert "narrowest" in trace.credibly.hdi.__doc__
    assert list(inspect.signature(trace.credibly.hdi).parameters)[:3] == [
        "prob",
        "group",
        "var_names",
    ]


@pytest.mark.parametrize("imports", ["credibly, arviz", "arviz, credibly"])
def test_either_import_order(imports):
    code = (
        f"import {imports}; print(arviz.load_arviz_data('centered_eight').credibly.hdi().mu.size)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split()[-1] == "2"


def test_selection(trace):
    def names(**keywords):
        return list(cr.hdi(trace, **keywords).data_vars)

    assert names(var_names=["tau", "mu"]) == ["tau", "mu"]
    assert names(var_names="~b") == ["mu", "tau", "effect"]
    assert names(var_names="u", filter_vars="like") == ["mu", "tau"]
    assert names(var_names="~^[bm]", filter_vars="regex") == ["tau", "effect"]
    assert names(group="prior") == ["mu", "tau"]
    coords = {"site": "Ōsaka", "date": ["2024-10-08"]}
    expected = cr.hdi(trace)["b"].isel(site=2, date=[1])
    xr.testing.assert_equal(cr.hdi(trace, coords=coords)["b"], expected)
    assert cr.summary(trace, coords=coords)["parameter"][-1] == "b[Ōsaka, 2024-10-08]"


def test_repeated_labels(rng):
    x = labelled(rng.normal([0, 10, 20], 0.1, (4, 500, 3)), k=["a", "a", "b"])
    found = cr.summary(x, rope={"x[a]": (-1, 1)})
    assert_allclose(found["mean"], [0, 10, 20], atol=0.02)
    assert found["decision"].values.tolist() == ["accept", "reject", ""]


def test_any_layout_gives_the_same(posterior, rng):
    expected = cr.summary(posterior)
    stacked = posterior.stack(sample=("chain", "draw"))
    frozen = posterior.map(lambda v: v.copy(data=np.asfortranarray(v.values)))
    for variable in frozen.values():
        variable.values.flags.writeable = False
    doubled = posterior.isel(draw=np.arange(2000) // 2).isel(draw=slice(None, None, 2))
    for data in (
        stacked,
        stacked.isel(sample=rng.permutation(4000)),
        posterior.transpose("site", "draw", "date", "chain"),
        frozen,
        doubled,
        posterior.rename(chain="c", draw="d")
        .rename(c="chain")
        .assign_attrs(sample_dims=["chain", "d"]),
    ):
        xr.testing.assert_allclose(cr.summary(data), expected)
    assert_array_equal(cr.hdi(posterior.isel(chain=0))["mu"], cr.hdi(posterior["mu"].values[0]))


def test_the_input_is_never_changed(posterior):
    posterior["mu"][0, 0] = np.nan
    before = posterior.copy(deep=True)
    cr.summary(posterior, skipna=True, transform=lambda x: np.multiply(x, 2, out=x))
    cr.contrast(posterior, "site", transform=lambda x: np.multiply(x, 2, out=x))
    xr.testing.assert_identical(posterior, before)


def test_a_data_frame(posterior, rng):
    frame = posterior[["mu", "tau"]].to_dataframe()
    expected, weights = cr.summary(posterior[["mu", "tau"]]), rng.random(4000)
    order = rng.permutation(4000)
    shuffled = frame.reset_index().rename(columns={"chain": ".chain", "draw": ".draw"}).iloc[order]
    for data in (frame, shuffled):
        xr.testing.assert_allclose(cr.summary(data), expected)
    weighted = cr.hdi(shuffled, weights=weights[order])
    xr.testing.assert_allclose(weighted, cr.hdi(posterior[["mu", "tau"]], weights=weights))
    assert cr.summary(frame.iloc[:3500])["mean"][0] == pytest.approx(frame["mu"][:3500].mean())


def test_an_odd_variable_is_skipped(posterior):
    odd = posterior.assign(name=posterior["mu"].astype(str), fixed=("site", [1.0, 2, 3]))
    with pytest.warns(cr.CrediblyWarning, match="'name'.*'fixed' has no draws"):
        assert list(cr.hdi(odd).data_vars) == list(posterior.data_vars)
    with pytest.raises(ValueError, match="'name' holds"):
        cr.hdi(odd, var_names=["mu", "name"])


@pytest.mark.filterwarnings("ignore:Duplicate dimension names")
def test_a_dim_used_twice_is_skipped(posterior):
    odd = posterior.assign(corr=(("chain", "draw", "site", "site"), np.zeros((4, 1000, 3, 3))))
    with pytest.warns(cr.CrediblyWarning, match="'corr' has a dim twice"):
        assert_array_equal(cr.summary(odd)["mean"], cr.summary(posterior)["mean"])


def test_a_multi_index(posterior):
    stacked = posterior[["b"]].stack(cell=("site", "date"))
    assert cr.summary(stacked)["parameter"][1] == "b[Boston, 2024-10-08]"
    xr.testing.assert_equal(
        cr.hdi(stacked)["b"].sel(site="Ōsaka", drop=True),
        cr.hdi(posterior)["b"].sel(site="Ōsaka", drop=True),
    )


@pytest.mark.parametrize("name", ["mean", "hdi", "statistic", "parameter", "ci_bound", "variable"])
def test_clashing_names(posterior, name):
    for data in (posterior.rename(mu=name), posterior.rename(site=name)):
        assert_array_equal(cr.summary(data)["mean"], cr.summary(posterior)["mean"])
        if name == "ci_bound":
            with pytest.raises(ValueError, match="'ci_bound' in your data clashes"):
                cr.hdi(data)
        else:
            assert len(cr.hdi(data)) == 4


def test_values_are_matched_by_label(trace, posterior):
    null = xr.DataArray([0.6, 0.15, 0.0], {"site": SITES[::-1]})
    found = cr.direction(trace, {"effect": null, "effect[Boston]": 0.01})["effect"]
    expected = (posterior["effect"] > np.array([0.01, 0.15, 0.6])).mean(("chain", "draw"))
    assert_allclose(found.sel(statistic="p_above"), expected)
    decided = cr.rope_decision(trace, (null - 0.3, np.inf))
    assert list(decided.data_vars) == ["effect", "b"]
    assert decided["effect"].values.tolist() == ["accept"] * 3
    one = cr.rope(trace, {"effect": (null - 1, null + 1)}, coords={"site": ["Ōsaka"]})
    assert one["effect"].sel(statistic="p_inside") == 1


def test_the_rope_is_closed():
    x = np.tile([0.0, 1.0], 100)
    verdicts = [cr.rope_decision(x, rope).item() for rope in [(0, 1), (1, 2), (1.1, 2)]]
    assert verdicts == ["accept", "undecided", "reject"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"ci_prob": 95}, "0.95"),
        ({"rope": (1, -1)}, "reversed"),
        ({"rope": (np.nan, 1)}, "NaN"),
        ({"rope": 0.1}, "pair"),
        ({"rope": {"efect": (0, 1)}}, "Did you mean 'effect'"),
        ({"rope": {"effect[Bostn]": (0, 1)}}, r"Did you mean 'effect\[Boston\]'"),
        ({"null": {"effect": xr.DataArray([0], {"site": ["Bostn"]})}}, "Did you mean 'Boston'"),
        ({"null": xr.DataArray([0], {"site": ["Boston"]})}, "no value for the label"),
        ({"null": xr.DataArray([0], {"sit": ["Boston"]})}, "no variable has that"),
        ({"null": [1, 2, 3]}, "DataArray with labels"),
        ({"var_names": "Mu"}, "Did you mean 'mu'"),
        ({"var_names": "~taux"}, "Did you mean 'tau'"),
        ({"coords": {"site": ["Osaka"]}}, "Did you mean 'Ōsaka'"),
        ({"coords": {"sites": ["Boston"]}}, "Did you mean 'site'"),
        ({"ci_kind": "hpd"}, "'hdi'"),
        ({"group": "posterior_predictive"}, "posterior, prior.*sample_posterior_predictive"),
        ({"weights": -np.ones(4000)}, "negative"),
        ({"weights": np.zeros(4000)}, "all zero"),
        ({"weights": np.full(4000, np.nan)}, "NaN"),
        ({"weights": np.ones(10)}, "one weight for each draw"),
        ({"transform": lambda x: x - x.mean()}, "value by value"),
        ({"circular": "muu"}, "Did you mean 'mu'"),
    ],
)
def test_bad_arguments(trace, keywords, message):
    with pytest.raises(ValueError, match=message):
        cr.summary(trace, **keywords)


def test_bad_data_and_keywords(trace):
    with pytest.raises(ValueError, match="xr.DataArray"):
        cr.hdi(np.zeros((4, 1000)))
    with pytest.raises(TypeError, match="Did you mean 'prob'"):
        cr.hdi(trace, ci_prob=0.9)


def test_any_letter_case(posterior):
    assert (
        row(cr.summary(posterior["tau"], ci_kind="ETI"))["ci_lower"] == cr.eti(posterior["tau"])[0]
    )


def test_many_blocks_and_many_variables(rng):
    x = rng.normal(size=(2, 150, 7, 500))
    expected = np.moveaxis(np.quantile(x, [0.025, 0.975], axis=(0, 1)), 0, -1)
    assert_array_equal(cr.eti(labelled(x)), expected)
    scalars = xr.Dataset({f"v{i}": labelled(x[..., 0, i]) for i in range(500)})
    assert_array_equal(cr.eti(scalars).to_dataarray(), expected[0])


def test_memory_does_not_grow_with_the_parameters(rng):
    x = labelled(rng.random((4, 1000, 6000), np.float32))
    cr.summary(x[..., :2])
    tracemalloc.start()
    cr.summary(x, rope=(0, 1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # The draws as float64 would take 192 MB.


def total_ess(x):
    return float(cr.summary(x)["ess_bulk"].sum())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forks(rng):
    x = labelled(rng.normal(size=(4, 1000, 200)))
    cr.set_threads(1)
    expected = total_ess(x)
    cr.set_threads(None)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(total_ess, [x] * 8)) == [expected] * 8
    with get_context("fork").Pool(2) as pool:
        assert pool.map_async(total_ess, [x] * 2).get(60) == [expected] * 2


def test_dates_with_a_time_keep_it(rng):
    x = labelled(rng.normal(size=(4, 50, 2)), t=pd.date_range("2024-10-07", periods=2, freq="h"))
    assert cr.summary(x)["parameter"][1] == "x[2024-10-07 01:00:00]"


def test_a_dict_keeps_a_variable_called_draw(rng):
    shares = {"home": rng.beta(5, 5, 500), "draw": rng.beta(3, 8, 500)}
    for data in (shares, {name: pd.Series(own) for name, own in shares.items()}):
        assert_allclose(cr.summary(data)["mean"], [own.mean() for own in shares.values()])
    with pytest.raises(ValueError, match="'draw' has the name of a dim"):
        cr.summary({"draw": np.zeros((4, 100))}, dim=("chain", "draw"))


def test_conventional_ropes():
    assert cr.conventional_rope("outcome", [1, 3, 5]) == pytest.approx((-0.2, 0.2))
    assert cr.conventional_rope("log odds") == pytest.approx((-0.18138, 0.18138), abs=1e-5)
    assert cr.conventional_rope("correlation") == (-0.05, 0.05)
    with pytest.raises(ValueError, match="outcome"):
        cr.conventional_rope("outcome")


def test_an_editor_sees_every_keyword(posterior):
    for function in (cr.table, cr.report, cr.sensitivity, posterior.credibly.table):
        assert {"rope", "ci_prob", "var_names", "extra"} <= set(
            inspect.signature(function).parameters
        )
    with pytest.raises(TypeError, match="Did you mean 'rope'"):
        cr.table(posterior, ropes=(0, 1))


def test_masked_values_are_missing():
    values = np.ma.masked_equal([1.0, 2, 3, 4, -999], -999)
    assert cr.classical_mean(values)["estimate"] == 2.5
    assert cr.conventional_rope("outcome", values) == cr.conventional_rope("outcome", [1, 2, 3, 4])
    with pytest.raises(ValueError, match="got nan"):
        cr.beta_binomial(values, 10)
