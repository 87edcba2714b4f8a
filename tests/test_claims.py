"""Printed figures claim no more than the draws show, and stay with their rows."""

import numpy as np
import pytest
import xarray as xr
from arviz_stats.base import array_stats
from scipy import stats
from support import cells, chains, labelled

import credibly as cr
from credibly.display.styles import factor_in_words


@pytest.mark.parametrize("call", [cr.hdi, cr.best, cr.band, cr.rank])
def test_rows_without_labels_keep_their_names_when_picked(call, rng):
    draws = xr.DataArray(rng.normal(size=(4, 1000, 3)), dims=("chain", "draw", "arm"), name="b")
    shown = cr.table(call(draws).isel(arm=[2, 0])).to_pandas()["Parameter"]
    assert [name.rstrip("])")[-1] for name in shown] == ["2", "0"]


@pytest.mark.filterwarnings("ignore::credibly.CrediblyWarning")
@pytest.mark.parametrize("call", [cr.best, cr.band])
def test_one_stuck_arm_puts_its_whole_contest_in_doubt(call, rng):
    values = rng.normal(size=(4, 1000, 2, 3))
    values[0, :, 0, 0] += 3
    notes = cr.table(call(labelled(values), "d1")).to_pandas()["Notes"]
    assert notes.tolist() == ["not converged", *["others not converged"] * 2] + [""] * 3


def test_a_density_beyond_the_draws_is_only_bounded(rng):
    draws = labelled(rng.normal(size=(4, 1000)).clip(-3.2, 3.2))
    assert cells(draws, null=3.5, columns=["p_map"])["p (MAP)"] == "<0.008"  # It is 0.0022.
    shown = float(cells(draws, null=2, columns=["p_map"])["p (MAP)"])
    assert shown == pytest.approx(np.exp(-2), abs=0.03)
    assert cells(stats.norm(), null=3.5, columns=["p_map"])["p (MAP)"] == "0.002"


@pytest.mark.parametrize(
    ("factor", "bound", "words"),
    [
        (14.55, "lower", ("at least 14", "> 14")),
        (14.2, "upper", ("at most 15", "< 15")),
        (0.0643, "upper", ("at least 15", "< 0.065")),
        (0.1, "upper", ("at least 10", "< 0.10")),
        (14.56, "", ("14.6", "= 14.6")),
    ],
)
def test_a_bound_is_rounded_outward(factor, bound, words):
    assert factor_in_words(factor, bound) == words


def test_a_header_of_your_own_does_not_hide_the_level():
    text = cr.table(stats.norm(), ci_prob=0.89, headers={"interval": "CrI"}).render("markdown")
    assert "the parameter lies in it with 89% probability." in text


@pytest.mark.parametrize("expression", ["1 - exp(x)", "0.3 - x", "1 - b[0] / b[1]"])
def test_a_difference_from_a_number_has_the_null_0(expression, rng):
    draws = xr.merge(
        [labelled(rng.normal(size=(4, 500)), "x"), labelled(rng.gamma(9, size=(4, 500, 2)), "b")]
    )
    derived = cr.derive(draws, {"y": expression})
    above = (derived["y"] > 0).mean().item()
    assert cr.summary(derived)["pd"].item() == pytest.approx(max(above, 1 - above))


def test_simulations_that_all_agree_still_have_an_error():
    def study(truth, n, rng):
        return stats.norm(rng.normal(truth, n**-0.5), n**-0.5)

    found = cr.assurance(study, 100, 5.0, simulations=50)
    assert found["p_excludes_null"].item() == 1
    assert found["mcse_p_excludes_null"].item() == 1 / 50
    assert found["mcse_mean_width"].item() == 0


def test_a_one_sided_limit_needs_an_open_rope_to_accept():
    with pytest.raises(ValueError, match=r"Give rope=\(-np.inf, 0.1\)"):
        cr.sample_size("binomial", 0.02, "accept", rope=(0, 0.1), ci_kind="upper")
    assert cr.sample_size("binomial", 0.02, "accept", rope=(-np.inf, 0.1), ci_kind="upper") < 100


def test_derived_draws_are_not_the_whole_fit(rng):
    fit = xr.merge([labelled(rng.normal(size=(4, 500)), name) for name in "abc"])
    derived = cr.derive(fit, {"p": "exp(a)", "q": "exp(b)"})
    assert "of the fit" not in cr.report(derived, var_names="p")
    assert "Among all 3 parameters of the fit" in cr.report(fit.merge(derived), var_names="p")


@pytest.mark.parametrize("end", [36, 1000])
def test_a_censored_outcome_lies_in_its_interval_with_at_least_the_level(end, rng):
    times = labelled(np.minimum(end, 30 * rng.weibull(1.3, (4, 1000))), "t")
    for result in (cr.predictive_interval(times, 0.8), cr.summary(times, ci_prob=0.8)):
        assert ("with at least 80% probability" in cr.report(result)) == (end == 36)
        assert ("at least the stated" in cr.table(result).render("markdown")) == (end == 36)


def test_for_a_ratio_a_rope_from_0_is_open(rng):
    draws = labelled(rng.normal(-0.5, 0.2, (4, 1000)), "b")
    for data, keywords in [(draws, {"transform": np.exp}), (cr.derive(draws, "exp(b)"), {})]:
        closed, opened = (cr.report(data, rope=(low, 1.25), **keywords) for low in (0, -np.inf))
        assert closed == opened
        assert "non-inferior at a margin of 1.25" in closed
        assert "open side" in cr.table(data, rope=(0, 1.25), **keywords).render("markdown")
    assert "practical equivalence is accepted" in cr.report(np.exp(draws), rope=(0, 1.25))


def test_a_reference_level_has_no_direction_and_no_prior(rng):
    draws = labelled(rng.normal(size=(4, 1000, 2)) * [0, 1], "b")
    assert not cells(draws)["pd"].strip("–—")
    with pytest.raises(ValueError, match="This is constant"):
        cr.hypothesis(draws, "b[1] == b[0]", prior=stats.norm(0, 2))
    found = cr.hypothesis(draws, "b[1] == 0", prior=stats.norm(0, 2))
    assert found["bayes_factor"].item() == pytest.approx(2, rel=0.1)


def test_a_folded_distribution_has_no_monte_carlo_error():
    errors = cr.mc_error(stats.norm(1, 1), transform=np.square)
    assert not errors[:3].any()


def test_a_claim_that_no_draw_bears_out_has_the_error_of_one_effective_draw(rng):
    x = chains(rng, 0.98)
    found = cr.hypothesis(labelled(x), ["x > 9", "-9 < x < 9"])
    assert found["probability"].values.tolist() == [0, 1]
    effective = array_stats.ess(x, method="tail", prob=(0.05, 0.95))
    assert effective < 400
    assert found["mcse"].values == pytest.approx(1 / effective)


@pytest.mark.parametrize(("centre", "median"), [(0.002, "0.00200"), (0.006, "0.01")])
def test_fixed_digits_give_way_where_a_whole_row_would_read_zero(centre, median):
    assert cells(stats.norm(centre, 1e-4), digits=2)["Median"] == median
