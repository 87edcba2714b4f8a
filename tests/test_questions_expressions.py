"""`derive` and `hypothesis`."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import special, stats
from support import AWKWARD, as_trace, chains, labelled, one_line, words

import credibly as cr
from credibly.engine import joint


def cells(result):
    return cr.table(result).to_pandas()


@pytest.fixture
def pair(rng):
    return xr.merge([labelled(1 + chains(rng), "a"), labelled(chains(rng), "b")])


@pytest.mark.parametrize(
    ("expression", "formula"),
    [
        ("mu - 2*tau/3 + 1e-1", lambda d: d.mu - 2 * d.tau / 3 + 0.1),
        ("-tau^2", lambda d: -(d.tau**2)),
        ("2 ** -tau ** 2 − mu", lambda d: 2 ** -(d.tau**2) - d.mu),
        ("mu - tau - 1", lambda d: d.mu - d.tau - 1),
        ("effect[A&E Leeds] - effect[ Ōsaka ]", lambda d: d.effect[..., 1] - d.effect[..., 2]),
        ("b[Boston, 2024-10-08]", lambda d: d.b[..., 0, 1]),
        ("`b[Boston,2024-10-08]`", lambda d: d.b[..., 0, 1]),
        ("b['Boston'] + mu", lambda d: d.b[..., 0, :] + d.mu),
        ("b[:, 2024-10-07] * effect", lambda d: d.b[..., 0] * d.effect),
        ("effect - mean(effect)", lambda d: d.effect - d.effect.mean("site")),
        ("max(b) + sd(effect)", lambda d: d.b.max(["site", "date"]) + d.effect.std("site", ddof=1)),
        ("median(b, over=site)", lambda d: d.b.median("site")),
        ("min(mu, tau, 0.2)", lambda d: np.minimum(d.mu, d.tau).clip(max=0.2)),
        ("invlogit(mu) * sqrt(tau)", lambda d: special.expit(d.mu) * d.tau**0.5),
        ("tau > mu >= 0.2", lambda d: (d.tau > d.mu) & (d.mu >= 0.2)),
        (
            "not mu > .3 or tau > 1 and mu > .5",
            lambda d: ~(d.mu > 0.3) | (d.tau > 1) & (d.mu > 0.5),
        ),
        ("mu > 0.3 & tau < 1", lambda d: (d.mu > 0.3) & (d.tau < 1)),
        ("sum(effect > 0)", lambda d: (d.effect > 0).sum("site")),
        ("all(effect > 0)", lambda d: (d.effect > 0).all("site")),
    ],
)
@pytest.mark.parametrize("chunks", [None, {"draw": 400, "site": 1}])
def test_expressions_match_numpy(posterior, monkeypatch, expression, formula, chunks):
    monkeypatch.setattr(joint, "STRETCH_VALUES", 3000)
    data = posterior if chunks is None else posterior.chunk(chunks)
    found = data.credibly.derive(expression)
    assert (found.chunks is None) == (chunks is None)
    np.testing.assert_allclose(found, formula(posterior), atol=1e-14)


def test_any_label_and_any_name(rng):
    labels = [*AWKWARD, "St. Mary's", "Paris, TX", "Paris", "(0, 10]", "[0, 10)", 'a"b', ":"]
    x = labelled(rng.normal(size=(2, 50, len(labels))), site=labels)
    for i, label in enumerate(labels):
        found = cr.derive(x, f"x[{label}] - x[Paris]")
        np.testing.assert_array_equal(found, x[..., i] - x.sel(site="Paris"))
    for name in ("1|g", "C(x)", "a:b", "a`b", "and", "x[1]", "two words"):
        quoted = name.replace("`", "``")
        np.testing.assert_array_equal(cr.derive(x.rename(name), f"`{quoted}`[50%]"), x[..., 2])


def test_numbers_in_brackets_are_labels(rng):
    beta = labelled(rng.normal(size=(2, 50, 3)), "beta", k=[3, 1, 2])
    np.testing.assert_array_equal(cr.derive(beta, "beta[3]"), beta[..., 0])
    np.testing.assert_array_equal(
        cr.derive(beta.assign_coords(k=[1.0, 0.1, 2]), "beta[1]"), beta[..., 0]
    )
    with pytest.raises(ValueError, match=r"Unknown name in the expression: 'beta\[0\]'"):
        cr.derive(beta, "beta[0]")
    with pytest.raises(ValueError, match="could be several rows"):
        cr.derive(beta.assign_coords(k=[1, 1, 2]), "beta[1]")
    with pytest.raises(ValueError, match=r"`coords` left out beta\[3\]"):
        cr.derive(beta, "beta[3]", coords={"k": [1, 2]})
    with pytest.raises(ValueError, match="different labels along 'k'"):
        cr.derive({"a": beta, "b": beta.sortby("k")}, "sum(a * b)")


@pytest.mark.parametrize(
    ("expression", "message", "place"),
    [
        ("mu + * tau", "Expected a number, a name", 5),
        ("2 * (mu + tau", "never closed", 4),
        ("mu tau", "Expected an operator", 3),
        ("mu + efect[Boston]", "Did you mean 'effect'", 5),
        ("mu + effect[Bostn]", "Did you mean 'effect[Boston]'", 5),
        ("effect[Boston", "never closed", 0),
        ("mu[0]", "has no labels", 0),
        ("1 + logg(mu)", "Did you mean 'log'", 4),
        ("mu > 0 and tau", "Expected a comparison", 11),
        ("__import__('os')", "Unknown function", 0),
        ("mu.__class__", "Unknown variable", 0),
        ("mu * 9**9**9", "no finite number", 5),
        ("1 + 2", "names no variable", 0),
        ("-" * 40 + "mu", "nest 30 deep", 31),
        ("(" * 40 + "mu", "nest 30 deep", 31),
    ],
)
def test_errors_point_at_the_place(posterior, expression, message, place):
    with pytest.raises(ValueError, match=r"\^$") as caught:
        cr.derive(posterior, expression)
    first, _, caret = str(caught.value).split("\n")
    assert message in first
    assert caret.index("^") - 4 == place


def test_long_expressions(pair):
    np.testing.assert_allclose(cr.derive(pair, {"x": "+".join("a" * 1200)})["x"], 1200 * pair["a"])
    with pytest.raises(ValueError, match="the limit is 10,000"):
        cr.derive(pair, "a+" * 5000 + "a")


@pytest.mark.parametrize(
    ("expression", "null", "kind"),
    [
        ("mu - tau", 0, "hdi"),
        ("mu - 5", 0, "hdi"),
        ("mu / 2", 0, "hdi"),
        ("mean(effect)", 0, "hdi"),
        ("exp(mu - tau)", 1, "eti"),
        ("invlogit(mu)", 0.5, "eti"),
        ("effect[Boston] / effect[Ōsaka]", 1, "eti"),
        ("100 * effect[Boston] / effect[Ōsaka]", 100, "eti"),
        ("effect[Boston] / effect[Ōsaka] - 1", 0, "eti"),
        ("log(tau / exp(mu))", 0, "hdi"),
        ("mu / tau", np.nan, "eti"),
        ("abs(mu)", np.nan, "hdi"),
        ("mu ** 2", np.nan, "hdi"),
        ("max(effect)", np.nan, "hdi"),
        ("max(effect) - min(effect)", np.nan, "hdi"),
        ("max(effect) - mu", 0, "hdi"),
        ("sum(effect > 0)", np.nan, "hdi"),
    ],
)
def test_the_null_of_an_expression(posterior, expression, null, kind):
    summary = cr.summary(cr.derive(posterior, expression))
    np.testing.assert_equal(summary["null"].item(), null)
    assert summary.attrs["ci_kind"] == kind
    assert ("pd" in cells(summary)) == (null == null)


def test_a_ratio_has_a_direction_once_it_has_a_null(pair):
    ratio = cr.derive(pair, {"r": "a / b"})
    assert words(ratio).endswith("No null was given for r, so there is no pd.")
    assert "probability that it is below 1" in words(ratio, null=1)
    assert "No null" not in words(ratio, null=1)


def test_an_event_shows_its_probability(pair, tmp_path):
    share = f"{(pair['a'] > pair['b']).mean():.3f}"
    cr.derive(pair, {"wins": "a > b", "gap": "a - b"}).to_netcdf(tmp_path / "derived.nc")
    derived = xr.load_dataset(tmp_path / "derived.nc")
    for events in (derived[["wins"]], (pair["a"] > pair["b"]).rename("wins")):
        assert list(cells(events))[-3:] == ["Probability", "ESS", "R-hat"]
        assert "Median" not in cells(events)
        assert words(events) == f"The posterior probability that wins is true is {share}."
        assert words(events, style="inline") == f"wins: Probability = {share}"
    both = cells(derived)
    assert both["Probability"].tolist() == [share, ""]
    assert both["Median"].iloc[0] == ""


def test_scales_and_angles(pair):
    found = cr.derive(pair, "a / b", transform={"a": np.exp})
    assert found.name == "exp(a) ÷ b"
    np.testing.assert_allclose(found, np.exp(pair["a"]) / pair["b"])
    angles = {"a": np.full(200, 350.0), "b": np.full(200, 10.0)}
    degrees = dict.fromkeys(angles, 360)
    assert (cr.derive(angles, "b - a", circular=degrees) == 20).all()
    assert cr.hypothesis(angles, "abs(a - b) < 30", circular=degrees)["probability"] == 1
    with pytest.raises(ValueError, match="They have no order"):
        cr.hypothesis(angles, "a > b", circular=degrees)


def test_a_hypothesis_matches_brute_force(pair, rng):
    a, b, weights = pair["a"].values, pair["b"].values, rng.random((4, 1000))
    claims = {"one": "a > b", "chain": "a > b > 0", "either": "a < 0 or not b < 1"}
    truths = np.array([a > b, (a > b) & (b > 0), (a < 0) | (b >= 1)])
    found = cr.hypothesis(pair, claims)
    shares = truths.mean(axis=(1, 2))
    assert found["hypothesis"].values.tolist() == list(claims)
    np.testing.assert_allclose(found["probability"], shares)
    np.testing.assert_allclose(found["odds"], shares / (1 - shares))
    np.testing.assert_allclose(found["median"], [np.median(a - b), np.nan, np.nan])
    np.testing.assert_allclose(
        [found["ci_lower"][0], found["ci_upper"][0]], cr.hdi((a - b).ravel())
    )
    assert "bayes_factor" not in found
    weighted = cr.hypothesis(pair, claims, weights=weights, dim="draw")["probability"]
    np.testing.assert_allclose(weighted, (truths * weights).sum(axis=2) / weights.sum(axis=1))
    carried = cr.hypothesis(cr.derive(pair, {"gap": "a - b"}, weights=weights), "gap > 0")
    assert carried["probability"] == pytest.approx(np.average(a > b, weights=weights))


def test_a_whole_variable_gives_a_row_for_each_label(posterior):
    found = cr.hypothesis(posterior, "effect > mu")
    assert found["hypothesis"].values[1] == "effect > mu [A&E Leeds]"
    expected = (posterior["effect"] > posterior["mu"]).mean(["chain", "draw"])
    np.testing.assert_allclose(found["probability"], expected)


@pytest.mark.parametrize(("rho", "weighted"), [(0.0, False), (0.9, False), (0.9, True)])
def test_the_error_is_that_of_reruns(rng, rho, weighted):
    reruns = labelled(chains(rng, rho, (4 * 150, 1000)).reshape(150, 4, -1).transpose(1, 2, 0))
    weights = rng.exponential(size=(4, 1000)) ** 2 if weighted else None
    found = cr.hypothesis(reruns, "x > 0.5", weights=weights)
    assert found["mcse"].mean() == pytest.approx(found["probability"].values.std(), rel=0.17)


def test_missing_draws(pair):
    pair["b"][0, 0] = np.nan
    with pytest.warns(cr.CrediblyWarning, match="NaN among the draws of 'a > 0 or b > 0'"):
        found = cr.hypothesis(pair, ["a > 0 or b > 0", "a > 0"])
    assert found["probability"].isnull().values.tolist() == [True, False]
    skipped = cr.hypothesis(pair, "a > b", skipna=True)
    assert skipped["probability"] == pytest.approx((pair["a"] > pair["b"]).values.sum() / 3999)
    assert skipped["notes"] == "missing draws"


def test_bayes_factors_favour_the_hypothesis_as_written(pair, rng):
    before = xr.merge([labelled(2 * rng.normal(size=40_000), name) for name in "ab"])
    claims = ["a > b > 0", "a == b", "a != b"]
    laws = dict.fromkeys("ab", stats.norm(0, 2))
    share = ((pair["a"] > pair["b"]) & (pair["b"] > 0)).mean().item()
    point = stats.norm(1, 2**0.5).pdf(0) / stats.norm(0, 8**0.5).pdf(0)
    for found in (
        cr.hypothesis(as_trace(posterior=pair, prior=before), claims),
        cr.hypothesis(pair, claims, prior=laws),
    ):
        expected = [7 * share / (1 - share), point, 1 / point]
        np.testing.assert_allclose(found["bayes_factor"], expected, rtol=0.06)
        assert found["bayes_factor_unrestricted"][0] == pytest.approx(8 * share, rel=0.04)
        assert found["probability"][1:].isnull().all()


def test_a_prior_is_matched_by_label(rng):
    x = labelled(rng.normal(size=(4, 1000, 2)), arm=["a", "b"])
    before = labelled(rng.normal([5, 1, 0], 1, (4, 5000, 3)), arm=["c", "b", "a"])
    found = cr.hypothesis(x, "x[a] > x[b]", prior=before)
    assert found["prior_probability"] == pytest.approx(stats.norm.cdf(-(0.5**0.5)), abs=0.01)
    each = cr.hypothesis(x, "x[a] > x[b]", prior=stats.norm())
    assert each["prior_probability"] == pytest.approx(0.5, abs=0.01)
    with pytest.raises(ValueError, match="`prior` has no 'x'"):
        cr.hypothesis(x, "x[a] > x[b]", prior=before.isel(arm=[0, 1]))


@pytest.mark.parametrize(
    ("claim", "bound", "phrase"),
    [
        ("a > -6", "lower", "at least 1300 times as likely under this hypothesis as under its neg"),
        ("a < -6", "upper", "at least 1300 times as likely under the negation of this hypothesis"),
        ("a == -6", "upper", "(BF < "),
        ("a != -6", "lower", "(BF > "),
    ],
)
def test_bounds_where_the_draws_run_out(pair, claim, bound, phrase):
    with pytest.warns(cr.CrediblyWarning, match="only a bound"):
        found = cr.hypothesis(pair, claim, prior={"a": stats.norm(-6, 5)})
    assert found["bound"] == bound
    assert phrase in words(found)
    assert cells(found)["BF"].iloc[0][0] == {"lower": ">", "upper": "<"}[bound]


def test_equality(pair, rng):
    with pytest.raises(ValueError, match="needs the prior"):
        cr.hypothesis(pair, "a == b")
    with pytest.raises(ValueError, match="must stand alone"):
        cr.hypothesis(pair, "a == 0 and b > 0", prior=pair)
    with pytest.raises(ValueError, match="is a comparison"):
        cr.hypothesis(pair, "a - b")
    counts = rng.poisson(3, 4000)
    assert cr.hypothesis({"k": counts}, "k = 3")["probability"] == pytest.approx(
        (counts == 3).mean()
    )


def test_conjugate_arms():
    counts = xr.DataArray(np.r_[30, 40, np.full(1998, 7)], dims="arm")
    claims = ["rate[1] > rate[0]", "rate[0] == rate[1]", "rate[1] == 0.5"]
    found = cr.hypothesis(cr.beta_binomial(counts, 100), claims)
    assert found["probability"][0] == pytest.approx(0.92985, abs=0.003)
    pooled = special.beta(71, 131) / special.beta(31, 71) / special.beta(41, 61)
    np.testing.assert_allclose(
        found["bayes_factor"][1:], [pooled, stats.beta(41, 61).pdf(0.5)], 1e-3
    )
    model = cr.normal_inverse_gamma(1.0, 5, 2.0)
    expected = model.posterior["mu"].sf(0)
    assert cr.hypothesis(model, "mu > 0")["probability"] == pytest.approx(expected, abs=1e-4)
    with pytest.raises(ValueError, match="not independent"):
        cr.derive(model, "mu / sqrt(variance)")


def test_the_words_on_a_hypothesis(tmp_path):
    a = (np.arange(1000) - 199.5) / 100
    found = cr.hypothesis(
        pd.DataFrame({"a": a}), {"H1": "a > 0"}, {"a": stats.norm()}, 0.9, "eti", chained=False
    )
    found.to_netcdf(tmp_path / "found.nc")
    for result in (found, xr.load_dataset(tmp_path / "found.nc"), found.sel(hypothesis="H1")):
        assert words(result) == (
            "Given the model and prior, the probability that a > 0 (H1) is 0.800 (MCSE 0.013). The "
            "data are 4.00 times as likely under this hypothesis as under its negation (BF = "
            "4.00). This depends on the prior. The left side minus the right has the median 3.0, "
            "90% ETI [−1.5, 7.5]."
        )
        assert one_line(cr.table(result)).endswith("where the draws run out. H1: a > 0.")
    assert words(found, style="inline") == (
        "a > 0 (H1): Probability = 0.800, MCSE = 0.013, BF = 4.00, Difference = 3.0, 90% ETI "
        "[−1.5, 7.5]"
    )
    assert cr.tidy(found)["probability"].tolist() == pytest.approx([0.8])


def test_only_the_hypotheses_on_a_stuck_parameter_are_noted(rng):
    x = labelled(rng.normal(size=(4, 1000, 3)), arm=list("abc"))
    x[0, :, 2] += 3
    found = cr.hypothesis(x, ["x[a] > x[b]", "x[a] > x[c]", "max(x) > 0", "x > 0"])
    stuck = (found["notes"] == "not converged").values.tolist()
    assert stuck == [False, True, True, False, False, True]


@pytest.mark.parametrize(
    ("expression", "has_pd"),
    [
        ("1 - invlogit(b)", False),
        ("log(exp(b) + 1)", False),
        ("100 * rate", False),
        ("log(rate)", False),
        ("0.5 - invlogit(b)", True),
        ("1 - exp(b)", True),
        ("logit(rate)", True),
        ("rate - 0.3", True),
        ("b / rate", False),
        ("b * rate", True),
    ],
)
def test_no_pd_against_a_null_that_the_expression_cannot_cross(expression, has_pd):
    derived = cr.derive({"b": stats.norm(), "rate": stats.beta(3, 5)}, expression)
    assert np.isfinite(cr.summary(derived)["pd"].item()) == has_pd


def test_a_missing_prior_draw_is_not_called_too_few(rng):
    prior = {"b": np.append(np.nan, rng.normal(size=999))}
    with pytest.warns(UserWarning, match="NaN among") as caught:
        cr.hypothesis({"b": rng.normal(size=1000)}, "b > 0", prior=prior)
    assert not any("Too few" in str(own.message) for own in caught)
