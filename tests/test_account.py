"""What is printed about a result is what was computed."""

import csv
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from scipy import special, stats
from support import as_trace, cells, chains, changed_or_bare, labelled, printed, reopened, texts_in

import credibly as cr
from credibly.cli import main

ROPE = (-0.1, 0.1)
FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture
def ratio(rng):
    arms = labelled(rng.lognormal(0, 0.3, (4, 1000, 3)), "rate", arm=list("abc"))
    return cr.contrast(arms, "arm", "a", "ratio")


def lowered_in_place(ratio):
    ratio -= 1
    return ratio


@pytest.mark.parametrize("change", [np.log, lambda r: r - 1, lowered_in_place])
@pytest.mark.parametrize("saved", [False, True])
def test_arithmetic_drops_the_null_of_a_ratio(ratio, change, saved, tmp_path):
    changed = change(ratio)
    found = cr.summary(reopened(changed, tmp_path) if saved else changed)
    assert found["null"].values.tolist() == [0, 0]
    assert (found["pd"] < 0.55).all()


@pytest.mark.parametrize(
    "keep",
    [
        lambda r: r.sel(contrast="b / a"),
        lambda r: r.isel(chain=[1], draw=slice(0, None, 7)).T.copy(),
        lambda r: r.where(r < 3),
        lambda r: r.astype("float32"),
        lambda r: r.stack(sample=("chain", "draw")),
        lambda r: r.chunk(draw=100),
    ],
)
def test_selecting_keeps_the_null_of_a_ratio(ratio, keep):
    assert set(cr.summary(keep(ratio), skipna=True)["null"].values) == {1}


def test_a_saved_or_lazy_ratio_keeps_its_null(ratio, rng, tmp_path):
    assert set(cr.summary(reopened(ratio, tmp_path))["null"].values) == {1}
    lazy = cr.contrast(labelled(rng.lognormal(size=(4, 1000, 2))).chunk(), "d0", op="ratio")
    assert [cr.summary(draws)["null"].item() for draws in (lazy, np.log(lazy))] == [1, 0]


@pytest.mark.parametrize("present", [cr.table, cr.report, cr.tidy])
def test_a_changed_result_is_refused(posterior, present, tmp_path):
    hdi, found = cr.hdi(posterior), cr.summary(posterior)
    changed = [np.exp(hdi), 100 * hdi["mu"], reopened(hdi + 1, tmp_path), found[["mean", "sd"]] * 2]
    for result in [*changed, found.assign(median=found["mean"])]:
        with pytest.raises(ValueError, match=changed_or_bare(result)):
            present(result)
    with pytest.raises(ValueError, match="different calls"):
        present(xr.merge([hdi["mu"], cr.eti(posterior["tau"])], compat="override"))


def test_what_has_sample_dims_is_draws(posterior):
    centred = posterior["mu"] - cr.mode(posterior["mu"])
    assert cells(centred)["Median"] == f"{float(centred.median()):z.2f}"


@pytest.mark.parametrize("transform", [np.log, special.logit, lambda x: 1 / x - 2])
def test_a_null_that_is_moved_to_infinity_is_zero(rng, transform):
    draws = rng.lognormal(0, 0.3, 4000) if transform is np.log else rng.beta(20, 20, 4000)
    found = cr.summary(draws, transform=transform)
    assert found["null"] == 0
    assert found["pd"] == max((transform(draws) > 0).mean(), (transform(draws) < 0).mean())


def test_every_output_names_the_scale(posterior, tmp_path):
    asked = {"var_names": ["mu", "tau"], "transform": {"mu": np.exp}}
    for result in (cr.summary(posterior, **asked), reopened(cr.hdi(posterior, **asked), tmp_path)):
        assert cr.table(result).to_pandas()["Parameter"].tolist() == ["exp(mu)", "tau"]
        assert "exp(mu)" in cr.report(result)
    for plot in (cr.plot_posterior, cr.plot_forest, cr.plot_rope_curve):
        assert "exp(mu)" in texts_in(plot(posterior, **asked))
    assert cells(posterior, labels={"mu": "Odds ratio"}, **asked)["Parameter"] == "Odds ratio"
    assert cells(posterior["mu"], transform=lambda x: x**3)["Parameter"] == "transformed(mu)"
    gap = cr.contrast(posterior["effect"], "site", "Ōsaka", "ratio", transform=np.exp)
    assert cells(gap, transform=np.log)["Parameter"] == "log(exp(effect)[Boston / Ōsaka])"


def test_no_verdict_depends_on_the_reference_arm(rng):
    draws = rng.normal(1, 0.45, 4000)
    rope = tuple(np.exp([-0.05, 0.05]))
    one, other = (cr.summary(sign * draws, rope=rope, transform=np.exp) for sign in (1, -1))
    assert one.attrs["ci_kind"] == "eti"
    assert one["decision"].item() == other["decision"].item() == "reject"
    assert one["ci_lower"].item() == pytest.approx(1 / other["ci_upper"].item(), rel=1e-5)
    assert cr.rope_decision(draws, rope, transform=np.exp) == "reject"
    assert cr.summary(draws, ci_kind="hdi", rope=rope, transform=np.exp)["decision"] == "undecided"
    assert cr.hdi(draws, transform=np.exp).equals(cr.hdi(np.exp(draws)))
    assert cr.summary(draws).attrs["ci_kind"] == "hdi"


@pytest.fixture
def troubled(posterior):
    """All of chain 0 and a fifth of chain 1 diverged."""
    flags = {"diverging": np.arange(4000) < 1200, "reached_max_treedepth": np.arange(4000) >= 40}
    statistics = xr.Dataset({name: labelled(own) for name, own in flags.items()})
    return as_trace(
        posterior=posterior, sample_stats=statistics.assign_coords(posterior["mu"].coords)
    )


def test_divergences_reach_every_output(troubled):
    counts = ("1,200 divergences in 4,000 draws", "3,960 of 4,000 draws at the maximum tree depth")
    table = cr.table(troubled, var_names="mu", footnote=False)
    outputs = [table.render(format) for format in ("text", "csv", "latex", "html", "markdown")]
    outputs += [cr.report(troubled, methods=False), cr.report(troubled, style="inline")]
    outputs += [printed(cr.hdi(troubled)["mu"]), printed(cr.contrast(troubled, "site"))]
    for plot in (cr.plot_posterior, cr.plot_forest, cr.plot_rope_curve):
        shown = " ".join(texts_in(plot(troubled, var_names="mu")))
        assert "1,200 divergences" in shown
        assert "3,960 of 4,000" in shown
    for output in outputs:
        assert all(count in " ".join(output.split()) for count in counts)
    with pytest.warns(cr.CrediblyWarning, match=counts[0]):
        cr.rope_decision(troubled, ROPE)


def test_divergences_are_counted_among_the_draws_used(troubled):
    assert "100 divergences in 1,800 draws" in printed(
        troubled, coords={"chain": [1, 2], "draw": slice(100, None)}
    )
    assert "divergence" not in printed(troubled, coords={"chain": [2, 3]})
    assert "200 divergences in 1,000 draws" in printed(cr.contrast(troubled, "site").sel(chain=1))
    assert "Sampler warning for B: 1,200" in printed(
        {"A": troubled["posterior"]["mu"].to_dataset(), "B": troubled}
    )


@pytest.mark.parametrize(("shift", "converged"), [(0.0, True), (0.15, True), (0.45, False)])
@pytest.mark.parametrize("one_chain", [False, True])
def test_one_rule_for_convergence(shift, converged, one_chain, recwarn):
    values = chains(np.random.default_rng(1))
    values[2:] += shift
    draws = values.ravel() if one_chain else labelled(values)
    found = cr.summary(draws)
    assert 1.0 - 1e-3 < found["r_hat"] < 1.06
    assert (found["r_hat"] <= 1.01) == converged
    assert found["notes"] == ("" if converged else "not converged")
    decision = cr.rope_decision(draws, ROPE)
    assert len([w for w in recwarn if "not converged" in str(w.message)]) == (not converged)
    assert ("not converged" in printed(decision)) != converged


def test_a_lazy_decision_warns_when_it_is_computed(rng):
    lazy = cr.rope_decision(labelled(chains(rng) + np.arange(4)[:, None]).chunk(), ROPE)
    with pytest.warns(cr.CrediblyWarning, match="not converged"):
        lazy.compute(scheduler="synchronous")


def test_no_pd_is_shown_where_the_null_cannot_be_crossed(trace):
    assert cr.summary(trace, var_names="tau")["pd"] == 1
    for data, asked in (
        (trace, {"var_names": "tau"}),
        (stats.gamma(3), {}),
        (cr.beta_binomial(3, 9), {}),
    ):
        outputs = [
            printed(data, **asked),
            cr.report(data, **asked),
            cr.report(cr.direction(data, **asked)),
        ]
        outputs += [
            cr.report(data, style="inline", **asked),
            *texts_in(cr.plot_posterior(data, **asked)),
        ]
        assert not any("0.999" in output for output in outputs)
    assert cr.table(trace, var_names=["mu", "tau"]).to_pandas()["pd"][1] == ""
    assert cells(stats.norm(50, 1))["pd"] == ">0.999"


@pytest.mark.parametrize(("share", "shown"), [(0.8, "0.800"), (1.0, ">0.999")])
def test_an_indicator_keeps_its_probability(rng, share, shown):
    included = labelled(rng.permutation(4000) < 4000 * share).to_dataset()
    trace = as_trace(posterior=included, prior=labelled(rng.random(4000) < 0.5).to_dataset())
    assert cells(trace)["Probability"] == shown
    counts = as_trace(
        posterior=1.0 * included, prior=labelled(rng.integers(2, size=4000)).to_dataset()
    )
    assert cells(counts)["pd"] == shown


def test_what_was_given_is_printed_as_given():
    asked = {"null": 100.02, "threshold": 1000.25, "rope": (1000.2, 1000.4)}
    for output in (
        printed(stats.norm(1000.3, 0.1), **asked),
        cr.report(stats.norm(1000.3, 0.1), **asked),
    ):
        assert all(text in output for text in ("100.02", "1000.25", "[1000.2, 1000.4]"))
    assert "1234567 successes in 2345678 trials" in cr.report(cr.beta_binomial(1234567, 2345678))
    assert "[−0.1814, 0.1814]" in printed(stats.norm(), rope=cr.conventional_rope("log_odds"))
    assert "[0, 0.3]" in printed(stats.norm(), rope=(0, 0.1 + 0.2))


def test_each_data_set_has_its_own_row():
    model = cr.beta_binomial([5, 5, 7], [10, 20, 20])
    assert (
        "Data: 5 successes in 10 trials for rate[5 of 10]; 5 successes in 20 trials for "
        "rate[5 of 20]; 7 successes in 20 trials for rate[7 of 20]."
    ) in cr.report(model)
    assert "Data: 7 successes in 20 trials." in cr.report(model, coords={"trials": "7 of 20"})


def test_a_prediction_says_what_it_is_of():
    normal, counts = cr.normal_known_variance(1, 10, 2), cr.beta_binomial(15, 20)
    for call in (cr.predictive_interval, cr.predictive_spread):
        for model, subject in (
            (normal, "the mean of 100 new observations"),
            (counts, "the count of successes in 100 new trials"),
        ):
            for output in (printed(call(model, n_new=100)), cr.report(call(model, n_new=100))):
                assert subject in output
                assert "a new observation" not in output
        simulated = call(stats.norm(), likelihood=lambda mu, rng: rng.normal(mu), n_new=3, rng=0)
        assert "the mean of 3 new observations" in cr.report(simulated)
    assert "a new observation of y" in cr.report(cr.predictive_interval(normal))


def test_unlike_summaries_are_not_set_side_by_side(posterior):
    usual = cr.summary(posterior, var_names="mu")
    for keywords, what in (
        ({"ci_prob": 0.5}, "intervals"),
        ({"ci_kind": "eti"}, "intervals"),
        ({"null": 1}, "nulls"),
        ({"rope": ROPE}, "ROPEs"),
        ({"transform": np.negative, "ci_kind": "hdi"}, "scales"),
    ):
        with pytest.raises(ValueError, match=f"different {what}"):
            cr.sensitivity({"a": usual, "b": cr.summary(posterior, var_names="mu", **keywords)})
    with pytest.raises(TypeError, match="`ci_prob` cannot change it"):
        cr.plot_forest(cr.summary(posterior, 0.8), ci_prob=0.95)
    assert "95% HDI" in texts_in(cr.plot_forest(usual, ci_prob=0.95))


def test_compare_sets_like_beside_like():
    with pytest.raises(ValueError, match="only the Bayesian answer"):
        cr.compare(cr.beta_binomial(26, 40), transform=special.logit)
    with pytest.raises(ValueError, match="of the mean, not of 'variance'"):
        cr.compare(cr.normal_inverse_gamma(1, 10, 2), var_names="variance")


def test_what_a_table_is_asked_for_is_shown(posterior):
    assert {"MCSE lower", "MCSE upper"} <= set(cells(posterior["mu"], mc_error=True))
    assert "N = 944. Median: posterior median." in printed(posterior, footnote="N = 944")
    assert list(cells(cr.summary(posterior)[["mean", "sd"]])) == ["Parameter", "Mean", "SD"]


def test_a_picked_label_names_its_row(rng, tmp_path, capsys):
    draws = labelled(rng.normal([0, 10, 20], size=(4, 1000, 3)))
    draws.to_netcdf(tmp_path / "x.nc")
    main(["summary", str(tmp_path / "x.nc"), "--coord", "d0", "1", "--format", "csv"])
    assert capsys.readouterr().out.splitlines()[1].startswith("x[1],10.0,")
    assert cells(draws, coords={"d0": slice(2, None)})["Parameter"] == "x[2]"
    assert cells(cr.hdi(draws, coords={"d0": 1}))["Parameter"] == "x[1]"
    with pytest.raises(KeyError, match="Unknown label of 'd0': '2'"):
        cr.hdi(draws.assign_coords(d0=range(3)).sel(d0=1), coords={"d0": 2})


def test_a_row_keeps_its_own_facts_through_selection(posterior):
    ends = {"effect": ROPE, "effect[Ōsaka]": (0.5, 0.7)}
    found = cr.rope(posterior, ends)["effect"]
    assert "(ROPE) [0.5, 0.7]" in cr.report(found.sel(site="Ōsaka"))
    assert cr.table(found[::-1]).to_pandas()["ROPE"].tolist() == [
        "[0.5, 0.7]",
        "[-0.1, 0.1]",
        "[-0.1, 0.1]",
    ]
    assert "0.1" not in cr.report(found.sel(site="Ōsaka", drop=True)).partition("(ROPE)")[2][:12]


@pytest.mark.parametrize("name", sorted(path.stem for path in FORMAT_1.glob("*.nc")))
def test_a_result_of_format_1_gives_the_same_table(name):
    result = xr.load_dataset(FORMAT_1 / f"{name}.nc")
    if name in ("predictive_spread", "long_run_coverage"):
        result = xr.load_dataarray(FORMAT_1 / f"{name}.nc")
    # Draws follow the defaults of the day.
    keywords = {"ci_kind": "hdi"} if name in ("ratio", "grid") else {}
    before = (FORMAT_1 / f"{name}.csv").read_text("utf-8")
    now = cr.table(result, **keywords).to_csv()
    assert list(csv.reader(io.StringIO(now))) == list(csv.reader(io.StringIO(before)))
    assert len(cr.report(result)) > 30
    assert len(cr.tidy(result))
    assert len(cr.table(result).to_pandas()) == before.count("\n") - 1


def test_a_later_format_is_refused(posterior):
    with pytest.raises(ValueError, match="later version"):
        cr.table(cr.summary(posterior).assign_attrs(credibly_format=3))


def test_a_new_measure_takes_one_file_and_one_line(tmp_path):
    page = (Path(__file__).parents[1] / "docs/architecture.md").read_text("utf-8")
    package = shutil.copytree(Path(cr.__file__).parent, tmp_path / "credibly")
    (package / "measures/iqr.py").write_text(re.search(r"```py\n(.*?)```", page, re.S)[1])
    listing = package / "measures/__init__.py"
    listing.write_text(listing.read_text().replace('    "mad",\n', '    "mad",\n    "iqr",\n'))
    labelled(np.random.default_rng(0).permutation(4000) / 10).to_netcdf(tmp_path / "x.nc")
    script = (
        "import credibly as cr, credibly.cli as cli; x = cr.load('x.nc')\n"
        "print(round(cr.summary(x, extra=['iqr'])['iqr'].item(), 6))\n"
        "print(cr.table(x, columns=['iqr']), cr.report(x, extra=['iqr']))\n"
        "cli.main('summary x.nc --columns iqr --format csv'.split())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PYTHONUTF8": "1"},
        capture_output=True,
        check=True,
    )
    output = done.stdout.decode()
    assert output.startswith("199.95\n")
    assert "IQR: interquartile range of the posterior." in output
    assert "The interquartile range of x is 200." in output
    assert output.endswith("Parameter,IQR\nx,200\n")
