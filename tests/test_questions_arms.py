"""`best`, `rank`, `contrast` and `band`, against NumPy, SciPy and closed forms."""

import itertools

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_array_equal
from scipy import integrate, stats
from support import SITES, as_trace, chains, labelled, one_line, words

import credibly as cr
from credibly.engine import joint, together


def brute(values, weights=None, higher=True, margin=0.0):
    """From (draws, ..., arms) to (..., arms, statistics)."""
    values = values if higher else -values
    gap = values.max(axis=-1, keepdims=True) - values
    wins = (gap == 0) / (gap == 0).sum(axis=-1, keepdims=True)
    each = [wins, gap <= margin, gap, stats.rankdata(-values, axis=-1)]
    return np.average(np.stack(each, -1), axis=0, weights=weights)


def flat(draws):
    return draws.values.reshape(-1, *draws.shape[2:])


@pytest.fixture
def tied(rng):
    """Two regions of five arms, rounded so that many tie."""
    values = (rng.normal(size=(4, 1000, 2, 5)) + np.arange(5) / 4).round(1)
    return labelled(values, region=["N", "S"], arm=list("abcde"))


@pytest.fixture
def test():
    return cr.beta_binomial(xr.DataArray([30, 40, 36], {"arm": ["old", "new", "other"]}), 100)


@pytest.fixture
def short_stretches(monkeypatch):
    monkeypatch.setattr(joint, "STRETCH_VALUES", 3000)
    monkeypatch.setattr(together, "STRETCH_VALUES", 3000)


@pytest.mark.parametrize("higher", [True, False])
@pytest.mark.parametrize("weighted", [True, False])
def test_best_and_rank_match_brute_force(tied, rng, higher, weighted, short_stretches):
    weights = rng.random(4000) if weighted else None
    found = cr.best(tied, "arm", higher, 0.25, weights=weights)
    np.testing.assert_allclose(found, brute(flat(tied), weights, higher, 0.25), rtol=1e-12)
    turned = tied.transpose("arm", "draw", "region", "chain")
    ranks = cr.rank(turned, "arm", higher, weights=labelled(weights) if weighted else None)
    expected = stats.rankdata(-tied if higher else tied, axis=-1)
    np.testing.assert_array_equal(ranks.transpose(*tied.dims), expected)
    means = cr.summary(ranks.transpose(*tied.dims), diagnostics=False)["mean"]
    np.testing.assert_allclose(means, found.sel(statistic="mean_rank").values.ravel())


def test_more_arms_than_a_block_holds(rng):
    draws = labelled(rng.normal(size=(2, 50, 40_000)).astype("f4"))
    found = cr.best(draws, chained=False)
    np.testing.assert_allclose(found, brute(flat(draws).astype(float)), rtol=1e-10)


def test_each_chain_apart(tied, rng, short_stretches):
    weights = rng.random((4, 1000))
    found = cr.best(tied, "arm", dim="draw", weights=weights)
    limits = cr.band(tied, "arm", dim="draw")
    for chain in range(4):
        np.testing.assert_allclose(found[chain], brute(tied.values[chain], weights[chain]))
        np.testing.assert_array_equal(limits[chain], cr.band(tied[chain], "arm"))


def test_one_missing_draw_spoils_its_contest_unless_skipped(tied):
    tied[1, 7, 0, 2] = np.nan
    for call in (cr.best, cr.band):
        with pytest.warns(cr.CrediblyWarning, match="NaN among the draws of 'x'"):
            found = call(tied, "arm")
        assert found.sel(region="N").isnull().all()
        assert found.sel(region="S").notnull().all()
        assert "missing draws" in words(found)
    whole = np.delete(flat(tied)[:, 0], 1007, axis=0)
    np.testing.assert_allclose(cr.best(tied, "arm", skipna=True)[0], brute(whole))
    assert cr.band(tied, "arm", skipna=True).notnull().all()
    assert cr.rank(tied, "arm")[1, 7, 0].isnull().all()
    with pytest.warns(cr.CrediblyWarning, match="NaN among"):
        cr.summary(cr.rank(tied, "arm"))
    means = cr.summary(cr.rank(tied, "arm", skipna=True))["mean"][:5]
    np.testing.assert_allclose(means, brute(whole)[:, 3])
    # A draw with no weight is not missed.
    assert cr.best(tied, "arm", weights=np.arange(4000) != 1007).notnull().all()


@pytest.mark.parametrize("chunks", [None, {"draw": 300, "arm": 2}])
@pytest.mark.parametrize("call", [cr.best, cr.rank, cr.band, cr.contrast])
def test_files_give_the_same(tied, tmp_path, call, chunks, short_stretches):
    tied.to_netcdf(tmp_path / "draws.nc")
    with xr.open_dataarray(tmp_path / "draws.nc", chunks=chunks) as lazy:
        found = getattr(lazy.credibly, call.__name__)("arm").compute()
    expected = call(tied, "arm")
    xr.testing.assert_allclose(found, expected)
    expected.to_netcdf(tmp_path / "result.nc")
    reopened = xr.load_dataarray(tmp_path / "result.nc")
    assert str(cr.table(reopened)) == str(cr.table(expected))
    assert words(reopened) == words(expected)
    assert len(cr.tidy(reopened)) >= 10


def test_stacked_draws_and_variables_as_arms(tied):
    north = tied.sel(region="N", drop=True)
    expected = cr.best(north)
    xr.testing.assert_allclose(cr.best(north.stack(sample=("draw", "chain"))), expected)
    apart = north.to_dataset("arm")
    np.testing.assert_allclose(cr.best(apart).to_dataarray(), expected)
    np.testing.assert_array_equal(cr.rank(apart)["c"], cr.rank(north).sel(arm="c"))
    np.testing.assert_array_equal(cr.contrast(apart), cr.contrast(north))
    np.testing.assert_array_equal(cr.band(apart).to_dataarray(), cr.band(north))


def test_a_grid_keeps_its_dependence():
    axis = np.linspace(-6, 6, 241)
    grid = xr.DataArray(np.zeros((241, 241)), {"a": axis, "b": axis})
    law = stats.multivariate_normal([0.5, 0], [[1, 0.8], [0.8, 1]])
    posterior = cr.from_grid(grid + law.pdf(np.stack(np.meshgrid(axis, axis, indexing="ij"), -1)))
    expected = stats.norm.cdf(0.5 / 0.4**0.5)
    assert cr.best(posterior)["a"][0] == pytest.approx(expected, abs=1e-3)
    assert cr.hypothesis(posterior, "a > b")["probability"] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("higher", [True, False])
def test_exact_arms_match_quadrature(test, higher):
    laws = [stats.beta(1 + k, 101 - k) for k in (30, 40, 36)]
    found = cr.best(test, higher=higher, margin=0.02).values

    def beaten(x, i, by=0.0):
        others = laws[:i] + laws[i + 1 :]
        return np.array([own.cdf(x + by) if higher else own.sf(x - by) for own in others])

    def mean_of(function, i):
        return integrate.fixed_quad(lambda x: laws[i].pdf(x) * function(x), 0, 1, n=200)[0]

    top = sum(mean_of(lambda x, i=i: x * beaten(x, i).prod(0), i) for i in range(3))
    for i in range(3):
        expected = [
            mean_of(lambda x, i=i: beaten(x, i).prod(0), i),
            mean_of(lambda x, i=i: beaten(x, i, 0.02).prod(0), i),
            abs(top - laws[i].mean()),
            3 - mean_of(lambda x, i=i: beaten(x, i).sum(0), i),
        ]
        np.testing.assert_allclose(found[i], expected, atol=1e-9)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (stats.norm(0, 1), stats.norm(1, 1e-7), stats.norm.cdf(-1)),
        (stats.norm(1e6, 1e-3), stats.norm(1e6 + 1e-3, 1e-3), stats.norm.cdf(-(0.5**0.5))),
        (stats.beta(0.05, 1), stats.beta(0.1, 1), 1 / 3),
        (stats.beta(1, 0.5), stats.beta(1, 1.5), 0.75),
        (stats.cauchy(0), stats.cauchy(2), 0.25),
        (stats.uniform(0, 2), stats.bernoulli(0.6), 0.7),
        (stats.poisson(5), stats.poisson(7), stats.skellam(5, 7).sf([-1, 0]).mean()),
    ],
)
def test_exact_arms_of_hard_shapes(a, b, expected):
    found = cr.best({"a": a, "b": b}).sel(statistic="p_best")
    assert found["a"] == pytest.approx(expected, abs=1e-7)
    assert found["a"] + found["b"] == pytest.approx(1, abs=1e-14)


def test_exact_discrete_arms_share_ties():
    laws = {"a": stats.binom(3, 0.5), "b": stats.binom(3, 0.6), "c": stats.binom(3, 0.3)}
    outcomes = np.array(list(itertools.product(range(4), repeat=3)))
    masses = np.prod([law.pmf(outcomes[:, i]) for i, law in enumerate(laws.values())], axis=0)
    for higher, margin in itertools.product([True, False], [0, 1, 1.5]):
        found = cr.best(laws, higher=higher, margin=margin).to_dataarray()
        np.testing.assert_allclose(found, brute(outcomes, masses, higher, margin), atol=1e-10)


def test_exact_cells_selections_and_transforms():
    centres = xr.DataArray([[0, 1, 9], [50, 48, 9]], {"region": ["N", "S"], "arm": list("abc")})
    model = cr.normal_known_variance(centres.T, 1, 1)
    found = cr.best(model, "arm", coords={"arm": ["b", "a"]}).sel(arm="a", statistic="p_best")
    np.testing.assert_allclose(found, stats.norm.cdf(np.array([-1, 2]) / 2**0.5))
    found = cr.best({"a": stats.norm(0, 1), "b": stats.norm(0, 1)}, transform=np.exp)
    loss = np.exp(0.5) * (2 * stats.norm.cdf(0.5**0.5) - 1)
    np.testing.assert_allclose(found["a"], [0.5, 0.5, loss, 1.5], rtol=1e-6)


def test_two_thousand_narrow_arms(rng):
    counts = rng.binomial(10**6, 0.1, 2000)
    found = cr.best(cr.beta_binomial(xr.DataArray(counts, dims="arm"), 10**6)).values
    assert found[:, 0].sum() == pytest.approx(1, abs=1e-12)
    assert found[:, 3].sum() == pytest.approx(2000 * 2001 / 2, rel=1e-9)
    x = np.linspace(0.0995, 0.1035, 801)[:, None]
    law = stats.beta(1 + counts, 1 + 10**6 - counts)
    below = law.cdf(x)
    expected = np.trapezoid(law.pdf(x) * below.prod(1, keepdims=True) / below, x, axis=0)
    np.testing.assert_allclose(found[:, 0], expected, atol=1e-8)


def test_the_words_on_the_best_arm(test):
    found = cr.best(test, higher=False, margin=0.02)
    assert words(found) == (
        "Given the model and prior, the probability of being the lowest of the 3 is 0.782 for "
        "rate[old], 0.171 for rate[other] and 0.046 for rate[new]. The probability that rate[old] "
        "is within 0.02 of the lowest is 0.865. Choosing rate[old] has an expected loss of 0.0078: "
        "that is how far it is from the lowest on average."
    )
    assert list(cr.table(found).to_pandas().columns)[-4:] == [
        *("P(best)", "P(within 0.02)", "Expected loss", "Mean rank")
    ]
    assert "within" not in str(cr.table(cr.best(test)))
    assert "rate[new]" in words(found.sel(statistic="mean_rank"))
    assert "of the 3 is 0.046 for rate[new]." in words(found.sel(arm="new"))


def test_each_contest_has_a_paragraph(tied):
    found = cr.best(tied, "arm")
    north, south = words(found).split("\n\n")
    assert "x[S" not in north
    assert "x[N" not in south
    assert "Only rows that differ in arm alone are compared." in one_line(cr.table(found))


def test_bad_sampling_is_noted(rng):
    draws = labelled(rng.normal(size=(4, 1000, 2)), arm=["a", "b"])
    draws[0, :, 1] += 3
    flags = labelled(np.arange(4000) < 7, "diverging")
    trace = as_trace(posterior=draws.to_dataset(), sample_stats=flags.to_dataset())
    with pytest.warns(cr.CrediblyWarning) as caught:
        found = cr.best(trace)
    assert len(caught) == 2
    for result in (found, cr.band(trace, prob=0.5)):
        assert "The chains have not converged for x[b], so this is provisional." in words(result)
        assert "7 divergences in 4,000 draws" in one_line(cr.table(result))
    assert "7 divergences" in words(cr.rank(trace))


def test_ranks_have_no_direction(test):
    ranks = cr.rank(test, higher=False)
    frame = cr.table(ranks).to_pandas().reset_index()
    assert list(frame.columns)[-2:] == ["Median", "95% ETI"]
    assert "Rank 1 is the lowest value." in one_line(cr.table(ranks))
    assert words(ranks.sel(arm=["new"])) == (
        "The posterior median of rank(rate[new]) is 3. Given the model and prior, it lies in "
        "[1, 3] with at least 95% probability (95% ETI).\n\nRank 1 is the lowest value."
    )


def test_what_cannot_be_compared_is_refused(posterior):
    with pytest.raises(ValueError, match="Say with `over`"):
        cr.best(posterior)
    with pytest.raises(ValueError, match="Did you mean 'site'"):
        cr.rank(posterior, "sites")
    with pytest.raises(ValueError, match="needs two"):
        cr.best(posterior, "site", coords={"site": "Boston"})
    with pytest.raises(ValueError, match="0 or more"):
        cr.best(posterior, "site", margin=-1)
    model = cr.normal_inverse_gamma(1.0, 5, 2.0)
    for call in (cr.best, cr.rank, cr.band, cr.contrast):
        for data in (model, model.posterior):
            with pytest.raises(ValueError, match="not independent"):
                call(data)
    for call in (cr.best, cr.rank, cr.band):
        with pytest.raises(ValueError, match="is an angle"):
            call(posterior, "site", circular="effect")


@pytest.mark.parametrize(
    ("op", "null", "formula"),
    [
        ("difference", 0, lambda a, b: a - b),
        ("ratio", 1, lambda a, b: a / b),
        ("lift", 0, lambda a, b: a / b - 1),
        ("odds_ratio", 1, lambda a, b: a * (1 - b) / (b * (1 - a))),
    ],
)
def test_each_op_and_its_null(rng, test, op, null, formula):
    draws = labelled(rng.random((4, 1000, 2)), arm=["a", "b"])
    before = draws.copy()
    found = cr.contrast(draws, reference="a", op=op)
    np.testing.assert_allclose(found[..., 0], formula(draws[..., 1], draws[..., 0]), atol=1e-12)
    xr.testing.assert_identical(draws, before)
    exact = cr.contrast(test, reference="old", op=op)
    xr.testing.assert_identical(exact, cr.contrast(test, reference="old", op=op))
    assert not exact.equals(cr.contrast(test, reference="old", op=op, rng=1))
    summary = cr.summary(exact).isel(parameter=0)
    assert summary["null"] == null
    assert summary["pd"] == pytest.approx(0.92985, abs=0.003)
    assert summary.attrs["ci_kind"] == ("hdi" if op == "difference" else "eti")


def test_odds_need_probabilities(posterior):
    with pytest.raises(ValueError, match=r"outside \[0, 1\]"):
        cr.contrast(posterior, "site", op="odds_ratio")


def test_coefficients_match_by_label(posterior):
    effect = posterior["effect"]
    backwards = pd.Series([1.0, -0.5, -0.5], SITES[::-1])
    forms = {
        "list": [-0.5, -0.5, 1],
        "dict": backwards.to_dict(),
        "series": backwards,
        "array": xr.DataArray(backwards.rename_axis("site")),
    }
    found = cr.contrast(effect, coefficients=forms)
    for name in forms:
        np.testing.assert_allclose(found.sel(contrast=name), effect.values @ [-0.5, -0.5, 1])
    effect[..., 1] = np.nan
    assert cr.contrast(effect, coefficients={"c": {"Boston": 1, "Ōsaka": -1}}).notnull().all()
    for bad, message in [([1, -1], "has 2 coeff"), ({"Bostn": 1}, "Boston"), ([0, 0, 0], "all 0")]:
        with pytest.raises(ValueError, match=message):
            cr.contrast(effect, coefficients={"c": bad})
    with pytest.raises(ValueError, match="leave out `reference` and `op`"):
        cr.contrast(effect, op="ratio", coefficients=forms)


def test_a_band_holds_fresh_curves(rng):
    def curves(count):
        return np.exp(chains(rng, 0.98, (count, 100)))

    limits = cr.band(labelled(curves(4000).reshape(4, 1000, 100)), "d0").values
    fresh = curves(20_000)
    assert 0.94 < ((limits[:, 0] <= fresh) & (fresh <= limits[:, 1])).all(axis=1).mean() < 0.96
    assert limits.min() > 0


def test_what_a_band_covers(tied, test):
    each = cr.band(tied, "arm")
    np.testing.assert_array_equal(each.sel(region="S"), cr.band(tied.sel(region="S")))
    np.testing.assert_array_equal(cr.band(tied), cr.band(tied, ["arm", "region"]))
    assert (cr.band(tied).diff("ci_bound") >= each.diff("ci_bound")).all()
    limits = cr.band(test, prob=[0.5, 0.9]).transpose("ci_bound", "ci_prob", "arm").values
    held = np.diff(test.posterior.cdf(limits), axis=0)[0].prod(axis=1)
    np.testing.assert_allclose(held, [0.5, 0.9])


def test_the_words_on_a_band(test):
    found = cr.band(test, "arm", null=0.25)
    assert words(found) == (
        "Given the model and prior, all 3 points along arm lie within a simultaneous band at once "
        "with 95% probability: rate[old] [0.20, 0.42]; rate[new] [0.29, 0.52]; rate[other] "
        "[0.255, 0.48]. The band lies wholly above 0.25 for rate[new] and rate[other]."
    )
    assert one_line(cr.table(found)).endswith(
        "all 3 points along arm lie within their limits at once, with the stated probability. The "
        "95% band excludes 0.25 in 2 of these 3 rows."
    )
    assert words(cr.band(test, null=0.35)).endswith("The band excludes 0.35 at none of these.")


def test_a_band_says_when_the_draws_are_too_few(rng):
    with pytest.warns(cr.CrediblyWarning, match="Too few draws for the band"):
        found = cr.band(labelled(rng.normal(size=(2, 100, 30))))
    for output in (words(found), one_line(cr.table(found))):
        assert "The draws are too few for this band" in output
    assert "too few" not in words(cr.band(labelled(rng.normal(size=(2, 1000, 30)))))


def printed(figure, panel, role):
    drawn = figure.viz[role].sel(panel=panel).item()
    return [text for own in drawn for text in own["string"]]


def test_a_league_table_is_in_order_of_rank(tied):
    north = tied.sel(region="N", drop=True)
    ranks = stats.rankdata(-flat(north), axis=1)[:, ::-1]
    for data in (north, cr.rank(north)):
        figure = cr.plot_ranks(data, backend="none", top=4)
        assert printed(figure, "labels", "label") == ["x[e]", "x[d]", "x[c]", "x[b]"]
        firsts = [f"{share:.3f}" for share in (ranks == 1).mean(axis=0)[:4]]
        assert printed(figure, "estimates", "first") == firsts
    bars = figure.viz["bars"].sel(panel="ranks").item()[0]
    heights = (bars["y_top"] - bars["y_bottom"])[1::4]
    shares = np.clip(1 - np.abs(ranks[:, :1] - np.arange(1, 6)), 0, 1).mean(axis=0)
    np.testing.assert_allclose(heights / heights.sum(), shares)
    figure = cr.plot_ranks(tied, "arm", False, top=1, backend="none", dim="draw")
    assert printed(figure, "labels", "label") == ["x[N, a]"] * 4 + ["x[S, a]"] * 4
    with pytest.raises(TypeError, match="from the other end"):
        cr.plot_ranks(cr.rank(north), higher=False)


@pytest.mark.parametrize("backend", ["matplotlib", "bokeh", "plotly"])
def test_a_league_table_on_each_backend(test, backend):
    figure = cr.plot_ranks(test, backend=backend)
    assert len(figure.viz["bars"].sel(panel="ranks").item()) == 3


def test_arms_with_no_events_under_a_vague_prior():
    """Half of Gamma(0.001) lies below the least float. Equal arms must still share equally."""
    model = cr.gamma_poisson([0, 0, 0, 9], [10, 10, 10, 11], (0.001, 0.001))
    found = cr.best(model, higher=False).values
    np.testing.assert_allclose(found[:, 0], [1 / 3, 1 / 3, 1 / 3, 0], atol=1e-7)
    np.testing.assert_allclose(found[:, 3], [2, 2, 2, 4], atol=1e-4)


@pytest.mark.parametrize("tied", [True, False])
def test_ties_among_ranks_are_named(rng, tied):
    rates = {"a": 0.3, "b": 0.4, "c": 2}
    arms = {
        name: rng.poisson(rate, 1000) + (0 if tied else rng.random(1000))
        for name, rate in rates.items()
    }
    ranks = cr.rank(arms)
    assert cr.report(ranks, methods=False).count("with at least 95% probability") == 3
    assert "with at least the stated probability" in " ".join(str(cr.table(ranks)).split())
    figure = cr.plot_ranks(arms, backend="none")
    legend = figure.viz["figure"].item()["legend"][0]
    assert legend == "probability of each rank" + (", with ties shared" if tied else "")


def test_contrasts(trace, posterior):
    effect = posterior["effect"].values
    pairs = cr.contrast(trace, "site")
    assert list(pairs.data_vars) == ["effect", "b"]
    labels = ["Boston - A&E Leeds", "Boston - Ōsaka", "A&E Leeds - Ōsaka"]
    assert pairs["contrast"].values.tolist() == labels
    assert_array_equal(pairs["effect"][..., 2], effect[..., 1] - effect[..., 2])
    ratios = cr.contrast(trace, "site", "Ōsaka", "ratio", var_names="effect", transform=np.exp)
    found = cr.summary(ratios).sel(parameter="effect[Boston / Ōsaka]")
    assert found["median"] == pytest.approx(np.median(np.exp(effect[..., 0] - effect[..., 2])))
    assert (found["null"], found["pd_side"]) == (1, -1)
    assert cr.summary(ratios, transform=np.log)["null"].values.tolist() == [0, 0]


def test_too_many_pairs_are_refused():
    wide = labelled(np.broadcast_to(0.0, (4, 1000, 2000)))
    with pytest.raises(ValueError, match="reference="):
        cr.contrast(wide, "d0")


def test_quantiles_that_underflow_make_no_point_mass():
    vague = cr.gamma_poisson(0, 10, (0.001, 0.001))
    assert cr.hypothesis(vague.posterior, "rate > 0")["probability"].item() == 1
