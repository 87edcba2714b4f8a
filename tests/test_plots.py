"""What is drawn is what the statistics say. The backend "none" returns the coordinates."""

import arviz_base
import numpy as np
import pytest
import xarray as xr
from arviz_base.labels import MapLabeller
from marks import NONE, drawn, strokes, words
from scipy import stats
from support import SITES, labelled, two_modes

import credibly as cr


def test_a_posterior_panel_shows_the_worked_example():
    figure = cr.plot_posterior(stats.beta(16, 6), rope=(0.45, 0.65), **NONE)
    np.testing.assert_allclose(drawn(figure, "interval")[0]["x"], [0.544276, 0.898804], atol=1e-6)
    np.testing.assert_allclose(
        drawn(figure, "shaded")[0]["x"][[0, -1]], [0.544276, 0.898804], atol=1e-6
    )
    np.testing.assert_allclose(drawn(figure, "rope")[0]["x"], [0.45, 0.65])
    curve = drawn(figure, "density")[0]
    truth = stats.beta(16, 6).pdf(curve["x"])
    np.testing.assert_allclose(curve["y"], truth, atol=0.01)
    assert words(figure) == [
        "median 0.73, 95% HDI [0.54, 0.90]",
        "ROPE [0.45, 0.65]: undecided",
        "0.4% below, 19.7% in, 79.9% above",
    ]


def test_a_threshold_shades_the_mass_above_it(rng):
    figure = cr.plot_posterior(stats.beta(16, 6), threshold=0.65, **NONE)
    assert drawn(figure, "shaded")[0]["x"][0] == pytest.approx(0.65)
    assert "P(above 0.65) = 0.799" in words(figure)
    counts = cr.plot_posterior(rng.poisson(3, 4000), threshold=4, **NONE)
    assert 4.5 < drawn(counts, "shaded")[0]["x"].min() < 5
    assert 4 < drawn(counts, "bars")[0]["x"].max() < 4.5
    assert not drawn(counts, "density")


def test_regions_spikes_constants_and_infinite_limits(rng):
    noise = rng.normal(size=4000)
    data = {
        "theta": two_modes(rng),
        "slope": np.where(np.arange(4000) % 5 < 2, 0, noise + 3),
        "one": np.ones(4000),
        "open": np.where(noise > 1, np.inf, noise),
    }
    figure = cr.plot_posterior(data, ci_kind="hdr", rope={"theta": (-0.1, 0.1)}, **NONE)
    region = cr.hdr(data["theta"]).values[:, :2]
    np.testing.assert_allclose(strokes(drawn(figure, "interval", "theta"))[:, :2], region)
    assert "ROPE [−0.1, 0.1]: reject" in words(figure, panel="theta")
    assert drawn(figure, "spike_top", "slope")[0]["x"] == 0
    assert words(figure, "spike_label", "slope") == ["40.0% at exactly 0"]
    assert drawn(figure, "median", "one")[0]["x"] == 1
    assert not drawn(figure, "density", "one")
    assert len(drawn(figure, "arrow", "open")) == 1
    assert any("beyond the plot" in line for line in words(figure, panel="open"))


@pytest.mark.parametrize(("plot", "panel"), [(cr.plot_posterior, "x"), (cr.plot_forest, "forest")])
def test_an_arc_and_its_rope_run_through_the_seam(plot, panel, rng):
    angles = rng.vonmises(np.pi, 8, 4000)
    figure = plot(angles, rope=(3, 3.3), circular=True, **NONE)
    lower, upper = cr.hdi(angles, circular=True).values
    ends = strokes(drawn(figure, "interval", panel))[:, :2]
    np.testing.assert_allclose(ends, [[lower, np.pi], [-np.pi, upper]])
    bands = [band["x"] for band in drawn(figure, "rope", panel)]
    np.testing.assert_allclose(bands, [[3, np.pi], [-np.pi, 3.3 - 2 * np.pi]])


@pytest.mark.parametrize("plot", [cr.plot_posterior, cr.plot_rope_curve, cr.plot_forest])
def test_doubts_are_printed_and_warned_of_once(plot, rng):
    stuck = rng.normal(size=(4, 500)) + np.arange(4)[:, None]
    data = xr.Dataset({"stuck": labelled(stuck), "gone": labelled(stuck * np.nan), "name": "text"})
    with pytest.warns(cr.CrediblyWarning) as caught:
        figure = plot(data, **NONE)
    assert [str(w.message)[:3] for w in caught] == ["Ski", "NaN"]
    if plot is cr.plot_forest:
        assert words(figure, "note", "estimates") == ["not converged", "missing draws"]
    else:
        assert "not converged" in words(figure, panel="stuck")
        assert words(figure, panel="gone")[:2] == ["no estimate", "missing draws"]


def test_shared_options_reach_the_plot(posterior, rng):
    options = {"var_names": "mu", "transform": np.exp, "weights": rng.random((4, 1000))}
    figure = cr.plot_posterior(posterior.chunk(draw=400), **options, **NONE)
    np.testing.assert_allclose(
        drawn(figure, "interval")[0]["x"], cr.eti(posterior, **options)["mu"]
    )
    apart = cr.plot_posterior(posterior, var_names=["mu", "tau"], dim="draw", **NONE)
    limits = cr.hdi(posterior["tau"], dim="draw").sel(chain=1)
    np.testing.assert_allclose(drawn(apart, "interval", "tau", chain=1)[0]["x"], limits)
    assert drawn(apart, "density", "tau", chain=1)[0]["x"].min() >= 0


def test_repeated_labels_keep_their_own_draws(rng):
    data = labelled(rng.normal([0, 10, 20], 0.1, (4, 100, 3)), k=["a", "a", "b"])
    medians = drawn(cr.plot_forest(data, **NONE), "median", "forest")[0]["x"]
    assert medians.round().tolist() == [0, 10, 20]
    figure = cr.plot_posterior(data, **NONE)
    assert drawn(figure, "median", k="a (2)")[0]["x"].round() == 10
    assert figure.data["x"].sel(k="a (2)").mean().round() == 10


@pytest.mark.parametrize(
    ("law", "labels"),
    [
        (stats.norm(), {"−2", "0", "2"}),
        (stats.norm(0, 1e-12), {"2e−12"}),
        (stats.beta(16, 6), {"0.4", "0.8"}),
    ],
)
def test_ticks_have_the_digits_of_their_step(law, labels):
    figure = cr.plot_forest(law, ci_prob=0.999, **NONE)
    assert labels <= set(drawn(figure, "xticks", "forest")[0]["labels"])


def test_too_many_panels_or_rows(rng):
    data = labelled(rng.normal(size=(4, 25, 1001)))
    for plot in (cr.plot_posterior, cr.plot_rope_curve):
        with pytest.raises(ValueError, match=r"1,001 panels.*var_names.*plot\.max_subplots"):
            plot(data, **NONE)
    with pytest.raises(ValueError, match=r"1,001 rows.*var_names"):
        cr.plot_forest(data, **NONE)
    with arviz_base.rc_context({"plot.max_subplots": None, "plot.backend": "none"}):
        assert cr.plot_posterior(data[..., :41]).viz["plot"]["x"].size == 41


def test_a_forest_nests_intervals_and_marks_decisions(trace):
    rope = {"effect": (-0.1, 0.1), "effect[Ōsaka]": (-0.2, 0.2)}
    figure = trace.credibly.plot_forest(var_names="effect", rope=rope, **NONE)
    for role, prob in (("interval", 0.95), ("inner_interval", 0.5)):
        limits = cr.hdi(trace, prob)["effect"]
        np.testing.assert_allclose(strokes(drawn(figure, role, "forest"))[:, :2], limits)
    bands = drawn(figure, "rope", "forest")
    assert [band["x"].tolist() for band in bands] == [[-0.1, 0.1], [-0.2, 0.2]]
    assert [(band["y_bottom"][0], band["y_top"][0]) for band in bands] == [
        (-1.5, 0.5),
        (-2.5, -1.5),
    ]
    assert words(figure, "decision", "estimates") == ["accept", "undecided", "reject"]
    assert len({median["marker"] for median in drawn(figure, "median", "forest")}) == 3
    assert words(figure, "label") == [f"effect[{site}]" for site in SITES]


def test_a_forest_of_models_chains_priors_and_ready_summaries(posterior):
    models = {"full": posterior[["mu", "tau"]], "shifted": posterior[["mu"]] + 5}
    figure = cr.plot_forest(models, rope={"tau": (0, 0.1)}, **NONE)
    assert words(figure, "label") == ["mu", "tau"]
    assert words(figure, "part") == ["full", "shifted", "full"]
    ends = strokes(drawn(figure, "interval", "forest"))[:, :2]
    np.testing.assert_allclose(ends[1], cr.hdi(posterior["mu"]) + 5)

    chains = cr.plot_forest(posterior["mu"], dim="draw", **NONE)
    ends = strokes(drawn(chains, "interval", "forest"))[:, :2]
    np.testing.assert_allclose(ends, cr.hdi(posterior["mu"], dim="draw"))

    priors = {"flat": stats.beta(76, 26), "sceptical": stats.beta(96, 46)}
    sensitive = cr.plot_forest(cr.sensitivity(priors, rope=(0.45, 0.65)), **NONE)
    assert words(sensitive, "part") == list(priors)
    assert words(sensitive, "decision_changes", "estimates") == ["depends on it"]

    ready = cr.summary(posterior, rope=(-0.1, 0.1))
    rejected = cr.plot_forest(ready.where(ready["decision"] == "reject", drop=True), **NONE)
    assert words(rejected, "label") == ["effect[Ōsaka]"]
    assert words(cr.plot_forest(ready.sel(parameter="mu"), **NONE), "label") == ["mu"]
    with pytest.raises(TypeError, match="finished result"):
        cr.plot_forest(ready, rope=(0, 1))


def test_labels_and_labellers_rename(posterior):
    options = {"var_names": ["mu", "effect"], "coords": {"site": ["Boston"]}, **NONE}
    labeller = MapLabeller({"effect": "Effect"})
    figure = cr.plot_forest(
        posterior, labels={"mu": r"$\mu$"}, labeller=labeller, math=True, **options
    )
    assert words(figure, "label") == ["μ", "Effect[Boston]"]
    with pytest.raises(ValueError, match="Did you mean 'mu'"):
        cr.plot_posterior(posterior, labels={"muu": "m"}, **options)


def test_the_rope_curve_has_its_zones_and_the_given_rope():
    law = stats.beta(76, 26)
    figure = cr.plot_rope_curve(law, rope=(0.45, 0.65), **NONE)
    curve = drawn(figure, "curve")[0]
    np.testing.assert_allclose(
        curve["y"], law.cdf(0.55 + curve["x"]) - law.cdf(0.55 - curve["x"]), atol=1e-12
    )
    assert drawn(figure, "reject")[0]["x"][1] == pytest.approx(0.660095 - 0.55, abs=1e-6)
    assert drawn(figure, "accept")[0]["x"][0] == pytest.approx(0.827411 - 0.55, abs=1e-6)
    assert drawn(figure, "given_rope")[0]["y"] == pytest.approx(0.017986, abs=1e-6)
    assert words(figure) == [
        "reject below 0.110, accept from 0.277",
        "1.8% in [0.45, 0.65]: reject",
        "decided by the 95% HDI",
    ]


def test_forecasts_are_drawn_against_held_out_outcomes(forecasts):
    trace, later = forecasts
    figure = cr.plot_predictive(trace, observed=later[::-1], **NONE)
    limits = cr.predictive_interval(trace, [0.95, 0.8, 0.5], group="predictions")["cases"]
    for band, own in zip(
        drawn(figure, "band"), limits.sel(region="north").transpose("ci_prob", ...), strict=True
    ):
        np.testing.assert_array_equal(np.column_stack([band["y_bottom"], band["y_top"]]), own)
    assert 40 in drawn(figure, "miss", "cases", region="north")[0]["y"]
    share = cr.predictive_coverage(trace, by="region", observed=later)["cases"].sel(
        statistic="observed"
    )
    assert words(figure)[0] == f"{share[0].item() * 6:.0f} of 6 inside the 95% ETI"
    assert "held-out outcomes" in figure.viz["figure"].item()["legend"]
    assert "training data" in cr.plot_predictive(trace, **NONE).viz["figure"].item()["legend"]
    assert not drawn(cr.plot_predictive(trace, group="predictions", **NONE), "outcome")


def test_predictions_along_a_predictor_or_categories(rng):
    dose = np.array([3.0, 1.0, 2.0])
    draws = labelled(rng.normal(dose, 0.01, (4, 100, 3)), site=SITES).assign_coords(
        dose=("site", dose)
    )
    median = drawn(cr.plot_predictive(draws, x="dose", **NONE), "median")[0]
    np.testing.assert_allclose([median["x"], median["y"]], [[1, 2, 3]] * 2, atol=0.01)
    bars = strokes(drawn(cr.plot_predictive(draws, **NONE), "median"))
    np.testing.assert_allclose(bars[:, :2].mean(axis=1), [0, 2, 1])
    with pytest.raises(ValueError, match="Did you mean 'dose'"):
        cr.plot_predictive(draws, x="dos")


def test_coverage_by_level_and_by_group(forecasts):
    trace, later = forecasts
    figure = cr.plot_coverage(trace, [0.5, 0.9], **NONE)
    found = cr.predictive_coverage(trace, [0.5, 0.9])["cases"]
    points = drawn(figure, "observed")[0]
    np.testing.assert_allclose(points["x"], found.sel(statistic="expected"))
    np.testing.assert_allclose(points["y"], found.sel(statistic="observed"))
    assert words(figure) == ["training data (optimistic)", "n = 40"]
    found = cr.predictive_coverage(trace, by="region", observed=later)
    for figure in (
        cr.plot_coverage(trace, by="region", observed=later, **NONE),
        cr.plot_coverage(found, **NONE),
    ):
        shares = drawn(figure, "observed")[0]["x"][::-1]
        np.testing.assert_allclose(shares, found["cases"].sel(statistic="observed"))
        assert words(figure) == ["held-out outcomes"]


def test_a_comparison_of_the_seed_lot():
    priors = {
        "mild": cr.beta_binomial(26, 40, (2, 2)),
        "sceptical": cr.beta_binomial(26, 40, (4, 16)),
    }
    figure = cr.plot_comparison(priors, ci_kind="eti", **NONE)
    ends = strokes(drawn(figure, "interval", "comparison"))[:3, :2]
    np.testing.assert_allclose(
        ends, [[0.4907, 0.7702], [0.3750, 0.6250], [0.5022, 0.7978]], atol=1e-4
    )
    peaks = [curve["x"][curve["y"].argmax()] for curve in drawn(figure, "density", "comparison")]
    np.testing.assert_allclose(peaks, [27 / 42, 0.5], atol=0.002)
    assert words(figure, "label") == ["mild", "sceptical", "Wald", "Wilson", "Exact"]
    assert words(figure, panel="comparison") == ["only some intervals exclude 0.5"]


@pytest.mark.parametrize(
    ("plot", "keywords", "message"),
    [
        (cr.plot_posterior, {"backend": "ploty"}, "Did you mean 'plotly'"),
        (cr.plot_posterior, {"col_wrap": 0}, "number of columns"),
        (cr.plot_posterior, {"figsize": 7}, "in inches"),
        (cr.plot_forest, {"figsize": (1, 1)}, "no room"),
        (cr.plot_forest, {"inner_prob": 50}, "Did you mean 0.5"),
        (cr.plot_rope_curve, {"rope": (0, np.inf)}, "finite ends"),
        (cr.plot_rope_curve, {"rope": (0, 1), "null": 0}, "not centred"),
    ],
)
def test_bad_arguments_name_their_remedy(plot, keywords, message):
    with pytest.raises(ValueError, match=message):
        plot(stats.norm(), **NONE | keywords)


def test_a_forest_orders_models_and_sections_as_a_table_does(rng):
    def fit(*names):
        return {name: rng.normal(size=400) for name in names}

    fits = {"small": fit("a", "d"), "large": fit("b", "a", "c", "d")}
    order = [line.split()[0] for line in str(cr.table(fits)).splitlines() if line[1:2] == " "]
    figure = cr.plot_forest(fits, backend="matplotlib").viz["figure"].item()
    texts = sorted(figure.axes[0].texts, key=lambda text: -text.get_position()[1])
    assert [text.get_text() for text in texts if len(text.get_text()) == 1] == list("abcd")
    assert [name for name in order if name in tuple("abcd")] == list("abcd")
    with pytest.raises(ValueError, match="`sections` has 'a' twice"):
        cr.plot_forest(fits, sections={"One": "a", "Two": ["a", "b"]})
