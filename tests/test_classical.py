"""Confidence intervals, long-run coverage, the comparison, and screening."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import credibly as cr


def test_the_seed_lot():
    found = cr.classical_proportion(26, 40, alternative="greater")
    assert (found["estimate"], found["se"]) == (0.65, pytest.approx(0.07542, abs=5e-6))
    wald, wilson, exact = (found.sel(recipe=method) for method in ("wald", "wilson", "exact"))
    assert_allclose([wald["ci_lower"], wald["ci_upper"]], [0.5022, 0.7978], atol=5e-5)
    assert wilson["test_statistic"] == pytest.approx(1.897, abs=5e-4)
    assert exact["p_value"] == pytest.approx(0.040345, abs=5e-7)
    assert exact["ci_lower"] == pytest.approx(stats.beta(26, 15).ppf(0.025))
    assert_allclose(cr.long_run_coverage(40, [0.65, 0.5]), [0.952465, 0.919310], atol=5e-7)


def test_the_drug_trial_p_values():
    found = cr.classical_proportion(15, 20, [0.65, 0.5], alternative="greater")
    assert_allclose(found["p_value"].sel(recipe="exact"), [0.245396, 0.020695], atol=5e-7)


def test_a_slope():
    found = cr.classical_estimate(0.0724, 0.00857, df=18).sel(recipe="t")
    assert_allclose([found["ci_lower"], found["ci_upper"]], [0.0544, 0.0904], atol=5e-5)
    assert found["test_statistic"] == pytest.approx(8.45, abs=5e-3)
    assert_allclose(
        cr.eti(cr.normal_known_variance(0.0724, 1, 0.00857)), [0.0556, 0.0892], atol=5e-5
    )


def test_a_mean_is_scipys(rng):
    y = rng.normal(1, 2, 15)
    found, test = cr.classical_mean(y, null=0.2).sel(recipe="t"), stats.ttest_1samp(y, 0.2)
    assert_allclose([found["ci_lower"], found["ci_upper"]], test.confidence_interval())
    assert found["p_value"] == pytest.approx(test.pvalue)


@pytest.mark.parametrize("method", ["credible", "predictive"])
def test_long_run_coverage_agrees_with_simulation(rng, method):
    k = rng.binomial(30, 0.7, 200_000)
    if method == "credible":
        law, truth = stats.beta(4 + np.arange(31), 46 - np.arange(31)), 0.7
    else:
        law, truth = (
            stats.betabinom(30, 4 + np.arange(31), 46 - np.arange(31)),
            rng.binomial(30, 0.7, len(k)),
        )
    simulated = ((law.ppf(0.025)[k] <= truth) & (truth <= law.ppf(0.975)[k])).mean()
    assert cr.long_run_coverage(30, 0.7, method, prior=(4, 16)) == pytest.approx(
        simulated, abs=0.004
    )


def test_a_comparison_points_out_the_disagreement():
    model = cr.beta_binomial(26, 40, (2, 2))
    found = cr.compare(model, ci_kind="eti", alternative="greater")
    assert found["approach"].values.tolist() == ["Bayesian", "wald", "wilson", "exact"]
    assert found["excludes_null"].values.tolist() == [False, True, False, False]
    assert found["disagree"]
    assert found["p_greater"][0] == pytest.approx(0.967003, abs=5e-7)
    assert not cr.compare(model.posterior, cr.classical_proportion(26, 40).sel(recipe="exact"))[
        "disagree"
    ]
    with pytest.raises(ValueError, match="null=0.5"):
        cr.compare(model, cr.classical_proportion(26, 40), null=0.6)


def test_a_positive_screen():
    found = cr.screening(0.004, 0.98, 0.95, "++-")
    assert_allclose(found["probability"][:2], [0.0730, 0.6067], atol=5e-5)
    assert_allclose(found["p_value"][:2], [0.05, 0.0025])
    assert_allclose(found["likelihood_ratio"], [19.6, 19.6, 0.02 / 0.95])
    assert_allclose([found["true_positives"][0], found["false_positives"][0]], [392, 4980])
    last = found.isel(test=2)
    assert last["probability"] == pytest.approx(
        last["false_negatives"] / (last["false_negatives"] + last["true_negatives"])
    )
    with pytest.raises(ValueError, match="from 0 to 1"):
        cr.screening(0.4, 98, 95)


def test_a_poisson_rate_gets_the_exact_interval_and_test():
    found = cr.gamma_poisson(3, 10, (1, 1)).classical(null=0.1).squeeze()
    assert_allclose(
        [found["ci_lower"], found["ci_upper"]], stats.chi2.ppf([0.025, 0.975], [6, 8]) / 20
    )
    assert found["p_value"] == pytest.approx(2 * stats.poisson.sf(2, 1))
    assert cr.compare(cr.gamma_poisson(3, 10, (1, 1)))["p_value"][1] == 0
    assert cr.gamma_poisson(0, 10, (1, 1)).classical()["ci_upper"] == pytest.approx(
        -np.log(0.025) / 10
    )
