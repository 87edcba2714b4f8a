"""Forests for papers, and what posterior panels say of priors, scales and open ends."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from marks import NONE, drawn, strokes, words
from scipy import optimize, stats
from support import as_trace, labelled

import credibly as cr

STUDIES = ["Ames", "Berg", "Chen"]
ESTIMATES, ERRORS = pd.Series([0.9, 0.2, -0.3], STUDIES), pd.Series([0.5, 0.2, 0.4], STUDIES)


@pytest.fixture
def meta(rng):
    draws = {
        "mu": labelled(rng.normal(0.3, 0.2, (4, 500))),
        "tau": labelled(rng.gamma(4, 0.1, (4, 500))),
        "theta": labelled(rng.normal([0.5, 0.2, 0], 0.2, (4, 500, 3)), study=STUDIES),
    }
    stored = xr.Dataset({"y": ("study", ESTIMATES), "se": ("study", ERRORS)}, {"study": STUDIES})
    return as_trace(
        posterior=xr.Dataset(draws), observed_data=stored[["y"]], constant_data=stored[["se"]]
    )


def lines(figure):
    """The labels from the top down, each with a dash for each step of its indent."""
    marks = drawn(figure, "label")
    cells = [c for a in marks for c in zip(-a["y"], a["x"], np.ravel(a["string"]), strict=True)]
    return ["-" * int(x / 0.9) + text for _, x, text in sorted(cells)]


def axis_of(figure):
    ticks = drawn(figure, "xticks", "forest")[0]
    return ticks["labels"], words(figure, "xlabel", "forest")


def test_ratios_get_a_log_axis_with_plain_ticks(meta):
    asked = {"var_names": "theta", **NONE}
    ratios = cr.plot_forest(meta, transform=np.exp, **asked)
    assert axis_of(ratios) == (["0.7", "1", "1.5", "2"], ["log scale"])
    assert drawn(ratios, "null", "forest")[0]["x"][0] == 1
    assert words(ratios, "header", "estimates") == ["Median", "95% ETI"]
    plain = cr.plot_forest(meta, transform=np.exp, log=False, xlabel="OR", **asked)
    assert axis_of(plain) == (["1.0", "1.5", "2.0", "2.5"], ["OR"])
    assert axis_of(cr.plot_forest(meta, transform={"mu": np.exp}, **NONE))[1] == []
    wide = cr.plot_forest(stats.lognorm(4), ci_kind="eti", log=True, **NONE)
    assert axis_of(wide)[0] == ["0.01", "1", "100"]
    with pytest.raises(ValueError, match=r"positive.*np\.exp"):
        cr.plot_forest(meta, log=True, **asked)


def test_a_contrast_of_ratios_is_on_a_real_log_axis_everywhere(meta):
    ratio = cr.contrast(np.exp(meta["posterior"]["theta"]), "study", op="ratio")
    targets = {
        backend: cr.plot_forest(ratio, backend=backend).get_viz("plot", panel="forest")
        for backend in ("matplotlib", "plotly", "bokeh")
    }
    assert targets["matplotlib"].get_xscale() == "log"
    assert targets["plotly"].get_subplot().xaxis.type == "log"
    assert type(targets["bokeh"].x_scale).__name__ == "LogScale"
    plt.close("all")


def test_sections_and_groups(meta):
    sections = {"Spread": "tau", "Studies": ["theta[Chen]", "theta"]}
    figure = cr.plot_forest(meta, sections=sections, **NONE)
    inside = ["-theta[Chen]", "-theta[Ames]", "-theta[Berg]"]
    assert lines(figure) == ["Spread", "-tau", "Studies", *inside, "mu"]
    ends = strokes(drawn(figure, "interval", "forest"))[:, :2]
    np.testing.assert_allclose(ends[1], cr.hdi(meta)["theta"].sel(study="Chen"))
    grouped = cr.plot_forest(meta, group_rows=True, **NONE)
    assert lines(grouped) == ["mu", "tau", "theta", "-Ames", "-Berg", "-Chen"]
    with pytest.raises(ValueError, match="Did you mean 'tau'"):
        cr.plot_forest(meta, sections={"Spread": "tauu"}, **NONE)


def test_models_follow_var_names_or_their_own_order(rng):
    draws = xr.Dataset(
        {name: labelled(rng.normal(size=(2, 200))) for name in ("a", "b", "c", "sigma")}
    )
    fits = {"small": draws[["a", "sigma"]], "large": draws}
    assert lines(cr.plot_forest(fits, **NONE)) == ["a", "b", "c", "sigma"]
    assert lines(cr.plot_forest(fits, var_names=["c", "sigma", "a", "b"], **NONE)) == [
        *("c", "sigma", "a", "b")
    ]


def test_a_half_eye_on_a_log_axis_is_the_density_of_the_logarithm():
    figure = cr.plot_forest(stats.norm(1, 0.5), transform=np.exp, density=True, **NONE)
    (curve,) = drawn(figure, "density", "forest")
    height = curve["y"] - drawn(figure, "median", "forest")[0]["y"]
    truth = stats.norm(1, 0.5).pdf(np.log(curve["x"]))
    np.testing.assert_allclose(height / height.max(), truth / truth.max(), atol=0.005)
    with pytest.raises(TypeError, match="`density` needs the draws"):
        cr.plot_forest(cr.summary(stats.norm()), density=True, **NONE)


@pytest.mark.parametrize(
    "asked",
    [
        {"observed": "y", "se": "se"},
        {"observed": ESTIMATES[::-1], "se": ERRORS.to_numpy()},
        {"observed": ESTIMATES, "se": ERRORS[::-1], "var_names": "mu"},
    ],
)
def test_a_meta_analysis(asked, meta):
    overall = {"pooled": "mu", "prediction": ("mu", "tau"), "transform": np.exp}
    figure = cr.plot_forest(meta, **asked, **overall, **NONE)
    names = STUDIES if "var_names" in asked else [f"exp(theta[{name}])" for name in STUDIES]
    assert lines(figure) == [*names, "exp(mu)", "new study"]
    np.testing.assert_allclose(drawn(figure, "observed", "forest")[0]["x"], np.exp(ESTIMATES))
    limits = np.exp(stats.norm(ESTIMATES, ERRORS).interval(0.95)).T
    np.testing.assert_allclose(strokes(drawn(figure, "observed_interval", "forest"))[:, :2], limits)
    assert words(figure, "study", "estimates")[1] == "1.22 [0.83, 1.81]"
    mu, tau = (meta["posterior"][name].values.ravel() for name in ("mu", "tau"))
    diamond = drawn(figure, "pooled", "forest")[0]["x"]
    np.testing.assert_allclose(diamond, np.quantile(np.exp(mu), [0.025, 0.5, 0.975]))
    exact = [
        optimize.brentq(lambda x, p=share: stats.norm.cdf(x, mu, tau).mean() - p, -9, 9)
        for share in (0.025, 0.975)
    ]
    np.testing.assert_allclose(
        np.log(drawn(figure, "prediction", "forest")[0]["x"]), exact, atol=0.01
    )
    assert figure.viz["figure"].item()["legend"][-3:] == [
        "pooled, 95% ETI",
        "prediction, 95% ETI",
        "observed, 95% confidence interval",
    ]


def test_a_prediction_by_name_and_studies_that_do_not_match(meta):
    figure = cr.plot_forest(meta, var_names="theta", pooled="mu", prediction="tau", **NONE)
    np.testing.assert_allclose(drawn(figure, "prediction", "forest")[0]["x"], cr.hdi(meta)["tau"])
    for asked, message in (
        ({"observed": ESTIMATES.rename({"Berg": "Borg"})}, "Borg"),
        ({"observed": ESTIMATES, "se": -ERRORS}, "cannot be negative"),
        ({"se": ERRORS}, "Give both"),
        ({"pooled": "muu"}, "Did you mean 'mu'"),
        ({"prediction": ("tau", "mu")}, "'mu' has negative draws"),
    ):
        with pytest.raises(ValueError, match=message):
            cr.plot_forest(meta, **asked, **NONE)


def test_a_prior_lies_on_the_posteriors_scale():
    figure = cr.plot_posterior(cr.beta_binomial(14, 18, prior=(2, 3)), prior=True, **NONE)
    for role, law in (("prior", stats.beta(2, 3)), ("density", stats.beta(16, 7))):
        (curve,) = drawn(figure, role)
        np.testing.assert_allclose(curve["y"], law.pdf(curve["x"]), atol=0.02)
    moved = cr.plot_posterior(
        stats.norm(0, 0.2), prior=stats.norm(0, 0.5), transform=np.exp, **NONE
    )
    (curve,) = drawn(moved, "prior")
    np.testing.assert_allclose(curve["y"], stats.lognorm(0.5).pdf(curve["x"]), atol=0.01)


def test_priors_are_matched_by_label(meta, rng):
    prior = labelled(rng.normal([0, 0.2, 0.5], 0.4, (1, 8000, 3)), study=STUDIES[::-1])
    with pytest.warns(cr.CrediblyWarning, match="The prior has no 'mu', 'tau'"):
        figure = cr.plot_posterior(meta, prior={"theta": prior}, **NONE)
    (curve,) = drawn(figure, "prior", "theta", study="Ames")
    np.testing.assert_allclose(curve["y"], stats.norm(0.5, 0.4).pdf(curve["x"]), atol=0.06)
    with pytest.raises(ValueError, match="no group 'prior'"):
        cr.plot_posterior(meta, prior=True, **NONE)


@pytest.mark.parametrize(
    ("law", "asked", "captions"),
    [
        (
            stats.expon(),
            {"ci_kind": "upper", "rope": (-np.inf, 4)},
            [
                "median 0.7, 95% upper limit [−∞, 3.0]",
                "ROPE [−∞, 4]: accept",
                "98.2% in, 1.8% above",
            ],
        ),
        (stats.expon(), {}, ["median 0.7, 95% HDI [0.0, 3.0]"]),
        (
            stats.norm(1),
            {"transform": np.exp},
            ["median 2.7, 95% ETI [0.4, 19.3]", "P(above 1) = 0.841"],
        ),
        (
            stats.norm(),
            {"ci_kind": "spi", "threshold": 0.1234567},
            ["median 0.0, 95% SPI [−2.0, 2.0]", "P(above 0.1234567) = 0.451"],
        ),
    ],
)
def test_captions_say_what_the_summary_says(law, asked, captions):
    assert words(cr.plot_posterior(law, **asked, **NONE)) == captions


def test_divergences_are_counted_on_every_figure(meta):
    diverging = labelled(np.arange(2000).reshape(4, 500) < 3).to_dataset(name="diverging")
    groups = {"observed_data": meta["observed_data"], "sample_stats": diverging}
    predictions = meta["posterior"]["theta"].to_dataset(name="y")
    trace = as_trace(posterior=meta["posterior"], posterior_predictive=predictions, **groups)
    for plot in (cr.plot_posterior, cr.plot_rope_curve, cr.plot_predictive, cr.plot_curve):
        assert "3 divergences in 2,000 draws" in words(plot(trace, **NONE))
    assert "3 divergences in 2,000 draws" in words(cr.plot_coverage(trace, **NONE))
    assert words(cr.plot_forest(trace, **NONE), panel="forest") == ["3 divergences in 2,000 draws"]


def test_an_event_is_drawn_as_its_probability():
    event = {"won": np.arange(2000) % 10 < 3}
    figure = cr.plot_posterior(event, **NONE)
    assert words(figure) == ["P(true) = 0.300"]
    tops = [drawn(figure, role)[0]["y_top"].max() for role in ("bars", "shaded")]
    assert tops == pytest.approx([0.7, 0.3])
    forest = cr.plot_forest(event, **NONE)
    assert words(forest, "p_true", "estimates") == ["0.300"]
    assert drawn(forest, "probability", "forest")[0]["x"] == pytest.approx(0.3)
