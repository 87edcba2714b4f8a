"""Bands are NumPy's quantiles, and every point stands at its own x."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from marks import NONE, drawn, words
from scipy import stats
from support import as_trace, labelled

import credibly as cr

AGES = np.array([20.0, 30.0, 45.0, 70.0])


@pytest.fixture
def curve(rng):
    slope = labelled(rng.normal([0.5, 1], 0.1, (4, 500, 2)), sex=["f", "m"])
    return (labelled(rng.normal(size=(4, 500))) + slope * xr.DataArray(AGES, {"age": AGES})).rename(
        "mu"
    )


@pytest.fixture
def people():
    columns = {"age": [25, 80, 30, 30], "sex": list("mfmf"), "bp": [1.0, 2.0, 3.0, 4.0]}
    return pd.DataFrame(columns, index=[7, 3, 5, 1])


def ends(band):
    return np.array([band["y_bottom"], band["y_top"]])


def points(figure, role="outcome", **labels):
    return [list(zip(a["x"], a["y"], strict=True)) for a in drawn(figure, role, **labels)]


def legend(figure):
    return figure.viz["figure"].item()["legend"]


@pytest.mark.parametrize("stacked", [False, True])
def test_each_group_has_its_bands_and_its_points(stacked, curve, people):
    rows = curve.stack(row=["age", "sex"]).reset_index("row").isel(row=slice(None, None, -1))
    figure = cr.plot_curve(rows if stacked else curve, "age", "sex", people, **NONE)
    sexes = ["m", "f"] if stacked else ["f", "m"]
    bands = drawn(figure, "band")
    for sex, wide, narrow in zip(sexes, bands[::2], bands[1::2], strict=True):
        np.testing.assert_array_equal(wide["x"], AGES)
        for band, shares in ((wide, [0.025, 0.975]), (narrow, [0.25, 0.75])):
            np.testing.assert_allclose(ends(band), np.quantile(curve.sel(sex=sex), shares, (0, 1)))
    by_sex = {"f": [(80, 2), (30, 4)], "m": [(25, 1), (30, 3)]}
    assert points(figure) == [by_sex[sex] for sex in sexes]
    assert [a["facecolor"] for a in drawn(figure, "outcome")] == [b["color"] for b in bands[::2]]
    assert not drawn(figure, "miss")
    assert drawn(figure, "xlim")[0]["lims"][1] > 80
    assert legend(figure) == [
        *(f"sex: {sex}" for sex in sexes),
        "posterior median of mu",
        "50% ETI, pointwise",
        "95% ETI, pointwise",
        "observed",
    ]
    assert words(figure, "ylabel") == ["bp"]


def test_points_go_to_their_panel_and_a_selection_leaves_groups_out(curve, people):
    figure = cr.plot_curve(curve, "age", observed=people, **NONE)
    assert points(figure, sex="m") == [[(25, 1), (30, 3)]]
    only = cr.plot_curve(curve, "age", "sex", people, coords={"sex": "f"}, **NONE)
    assert points(only) == [[(80, 2), (30, 4)]]
    stray = cr.plot_curve(curve, "age", observed=people.replace({"m": "M"}), **NONE)
    assert "2 of 4 observations belong to no panel here" in " ".join(words(stray))


def test_all_forms_of_the_observations_agree(curve, people):
    expected = [(25, 1), (80, 2), (30, 3), (30, 4)]
    line, along = curve.sel(sex="f", drop=True), xr.Dataset.from_dataframe(people)
    forms = [
        {"observed": people, "y": "bp"},
        {"observed": people.set_index("age")["bp"]},
        {"observed": people[["age", "bp"]].to_dict("list")},
        {"observed": (people["age"].to_numpy(), people["bp"].to_numpy())},
        {"observed": along.set_coords("age")["bp"]},
        {"observed": along[["age", "bp"]]},
        {"x": people["age"], "observed": people["bp"].iloc[::-1]},
    ]
    for form in forms:
        figure = cr.plot_curve(line, **{"x": "age"} | form, **NONE)
        assert sorted(points(figure)[0]) == sorted(expected)
        np.testing.assert_array_equal(drawn(figure, "median")[0]["x"], AGES)


def test_outcomes_are_never_paired_with_a_grid_by_position(curve, people):
    line = curve.sel(sex="f", drop=True)
    numbered = line.drop_vars("age").rename(age="row").assign_coords(age=("row", AGES))
    for draws in (line, numbered):
        for outcomes in (people["bp"].to_numpy(), people["bp"].reset_index(drop=True)):
            with pytest.raises(ValueError, match="at which 'age' each outcome lies"):
                cr.plot_curve(draws, observed=outcomes, **NONE)
    stored = xr.Dataset({"mu": ("row", people["bp"].to_numpy())})
    trace = as_trace(predictions=numbered.to_dataset(), observed_data=stored)
    assert not drawn(cr.plot_curve(trace, **NONE), "outcome")
    with pytest.raises(ValueError, match="at which 'age'"):
        cr.plot_curve(trace, observed="mu", **NONE)
    with pytest.raises(ValueError, match="which column of `observed` is the outcome"):
        cr.plot_curve(line, observed=people, **NONE)


def test_a_trace_gives_its_constants_and_only_outcomes_are_transformed(rng):
    dose, outcomes = np.array([2.0, 1.0, 2.0, 3.0]), np.array([1.0, 0.0, 0.0, 1.0])
    slope = labelled(rng.normal(1, 0.1, (4, 200)))
    eta = slope * xr.DataArray(dose, {"obs": range(4)})
    trace = as_trace(
        posterior=xr.Dataset({"slope": slope, "eta": eta}),
        posterior_predictive=xr.Dataset({"y": eta}),
        constant_data=xr.Dataset({"dose": ("obs", dose)}, {"obs": range(4)}),
        observed_data=xr.Dataset({"y": ("obs", outcomes)}, {"obs": range(4)}),
    )
    for observed in ("y", outcomes):
        figure = cr.plot_curve(trace, "dose", observed=observed, transform=np.exp, **NONE)
        assert list(figure.data) == ["eta"]
        assert points(figure) == [list(zip(dose, outcomes, strict=True))]
        assert words(figure, "ylabel") == ["exp(eta)"]
    band = drawn(figure, "band")[0]
    truth = np.quantile(np.exp(slope.values[..., None] * [1, 2, 3]), [0.025, 0.975], (0, 1))
    np.testing.assert_allclose(ends(band), truth)
    assert words(figure) == ["widest band: 95% ETI, pointwise"]
    new = cr.plot_curve(trace, "dose", group="posterior_predictive", transform=np.exp, **NONE)
    assert points(new) == [list(zip(dose, np.exp(outcomes), strict=True))]


@pytest.mark.parametrize("plot", [cr.plot_curve, cr.plot_predictive])
def test_repeated_measures_are_pooled_into_one_band(plot, rng):
    week = np.array([0, 1, 2, 0, 1, 2, 1])
    values = rng.normal(week + np.arange(7), 1, (4, 250, 7))
    draws = labelled(values, obs=range(7)).assign_coords(week=("obs", week))
    counts = rng.integers(1, 3, (4, 250))
    for weights, times in ((None, 1), (labelled(counts), counts.ravel())):
        figure = plot(draws, x="week", prob=0.9, weights=weights, **NONE)
        (band,) = drawn(figure, "band")
        every = values.reshape(-1, 7).repeat(times, axis=0)
        truth = [np.quantile(every[:, week == own], [0.05, 0.95]) for own in range(3)]
        assert band["x"].tolist() == [0, 1, 2]
        np.testing.assert_allclose(ends(band).T, truth, atol=1e-9 if weights is None else 0.03)
        assert "rows with the same week are pooled" in words(figure)


def test_a_tied_outcome_is_judged_by_its_own_interval(rng):
    draws = labelled(rng.normal([0, 10, 0], 1, (4, 250, 3)), obs=range(3))
    figure = cr.plot_predictive(draws, x=np.array([1, 1, 2]), observed=[5.0, 10.0, 0.0], **NONE)
    assert points(figure, "miss") == [[(1, 5)]]
    assert words(figure)[0] == "2 of 3 inside their own 95% ETI"


def test_a_simultaneous_band_holds_whole_curves(curve, rng):
    figure = cr.plot_curve(curve, "age", "sex", simultaneous=True, **NONE)
    limits = cr.band(curve, "age").transpose("sex", "ci_bound", "age")
    np.testing.assert_allclose([ends(band) for band in drawn(figure, "band")], limits)
    assert "95% simultaneous band" in legend(figure)
    noise = labelled(rng.normal(size=(4, 1000, 20)), t=np.arange(20.0))
    low, high = ends(drawn(cr.plot_curve(noise, simultaneous=True, **NONE), "band")[0])
    assert np.prod(stats.norm.cdf(high) - stats.norm.cdf(low)) == pytest.approx(0.95, abs=0.015)


def test_a_forecast_shows_its_history(forecasts):
    trace, later = forecasts
    past = trace["observed_data"]["cases"].sel(region="south")
    for figure, role in (
        (cr.plot_predictive(trace, observed=later, history=True, **NONE), "history"),
        (cr.plot_curve(trace, group="predictions", **NONE), "outcome"),
    ):
        (earlier,) = drawn(figure, role, region="south")
        np.testing.assert_array_equal(earlier["y"], past)
        weeks = np.r_[earlier["x"], drawn(figure, "band", region="south")[0]["x"]]
        np.testing.assert_allclose(np.diff(weeks), 7)


def test_doubts_about_a_curve_are_printed(curve):
    stuck = curve + xr.DataArray([0, 0, 0, 50], dims="chain") * (curve["age"] > 40)
    assert words(cr.plot_curve(stuck.rename("mu"), "age", **NONE))[0] == "not converged for 2 of 4"


def test_bambis_predictions_lie_over_the_raw_data():
    bmb = pytest.importorskip("bambi")
    from regressions import DATA, made_up

    model, trace = made_up("y ~ age + sex")
    grid = {"age": np.linspace(30, 70, len(DATA) // 2), "sex": ["f", "m"]}
    results = [cr.marginal_means(trace, model, grid)]
    if hasattr(bmb.interpret.predictions(model, trace, "age"), "draws"):
        results.append(bmb.interpret.predictions(model, trace, grid))
    posterior = trace["posterior"]
    women = (
        posterior["Intercept"].values[..., None] + posterior["age"].values[..., None] * grid["age"]
    )
    for result in results:
        figure = cr.plot_curve(result, "age", "sex", DATA, y="y", **NONE)
        np.testing.assert_allclose(drawn(figure, "median")[0]["y"], np.median(women, (0, 1)))
        assert points(figure)[1] == list(DATA.query("sex == 'm'")[["age", "y"]].itertuples(False))
        with pytest.raises(ValueError, match="at which 'age'"):
            cr.plot_curve(result, "age", "sex", DATA["y"], **NONE)


def test_counts_of_one_group_do_not_hide_those_of_another(rng):
    coords = {"dose": [0, 1, 2], "arm": ["a", "b"]}
    curve = xr.DataArray(rng.normal(size=(400, 3, 2)), coords, ("draw", *coords), "mu")
    data = {"dose": [0, 0, 2, 2], "arm": ["a", "b"] * 2, "y": [1, 1, 3, 3]}
    figure = cr.plot_curve(curve, x="dose", by="arm", observed=data, dim="draw", backend="none")
    first, second = (own["x"] for own in figure.viz["outcome"]["mu"].values.ravel()[:2])
    assert (first < second).all()
    np.testing.assert_allclose((first + second) / 2, [0, 2], atol=1e-12)
