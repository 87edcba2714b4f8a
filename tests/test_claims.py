"""Printed figures claim no more than the draws show, and stay with their rows."""

import numpy as np
import pytest
import xarray as xr
from scipy import stats
from support import cells, labelled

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
    assert notes.tolist() == ["not converged"] * 3 + [""] * 3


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
