"""A real sampler's output."""

import numpy as np
import pymc as pm
import pytest
from scipy import stats

import credibly as cr


@pytest.fixture(scope="module")
def fit():
    with pm.Model() as model:
        rate = pm.Beta("rate", 1, 1)
        pm.Binomial("responders", 20, rate, observed=15)
        return model, pm.sample(1000, chains=2, cores=1, random_seed=1, progressbar=False)


def test_a_pymc_fit_gives_the_exact_posterior(fit):
    found = fit[1].credibly.summary(rope=(0.45, 0.65)).sel(parameter="rate")
    exact = cr.summary(stats.beta(16, 6), rope=(0.45, 0.65)).isel(parameter=0)
    for name in ("median", "ci_lower", "ci_upper", "p_rope"):
        np.testing.assert_allclose(found[name], exact[name], atol=0.04)
    assert found["decision"] == "undecided"
    assert found["r_hat"] < 1.02


def test_the_report_reads_the_model(fit):
    text = cr.report(fit[1], model=fit[0], null=0.5)
    assert "Model: responders ~ Binomial(20, rate). Prior: rate ~ Beta(1, 1)." in text
    assert "2 chains of 1,000 draws" in text
    assert "missing" not in text
