"""A real sampler's output."""

import numpy as np
import pymc as pm
import pytest
from scipy import stats

import credibly as cr
from credibly.prose.model_terms import model_terms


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
    assert (
        "Model: responders ~ Binomial(n=20, p=rate). Prior: rate ~ Beta(alpha=1, beta=1)." in text
    )
    assert "2 chains of 1,000 draws" in text
    assert "missing" not in text


@pytest.mark.parametrize(
    "prior",
    [
        "Normal(mu=1987, sigma=12.25)",
        "Normal(mu=-0.1, sigma=1234567.125)",
        "Normal(mu=[1, 2.5], sigma=3)",
        "Exponential(lam=3)",
        "Exponential(scale=3)",
        "Gamma(alpha=2, beta=0.3)",
        "HalfNormal(sigma=10)",
        "HalfCauchy(beta=2.5)",
        "HalfStudentT(nu=4, sigma=2)",
        "StudentT(nu=3, mu=1, sigma=2.5)",
        "AsymmetricLaplace(b=1, kappa=2, mu=3)",
        "BetaBinomial(n=9, alpha=2, beta=3)",
        "Cauchy(alpha=1, beta=2)",
        "Categorical(p=[0.5, 0.5])",
        "Censored(dist=Normal(mu=1, sigma=2), lower=0)",
        "Dirichlet(a=[1, 1, 1])",
        "DirichletMultinomial(n=4, a=[1, 2])",
        "DiscreteUniform(lower=1, upper=6)",
        "ExGaussian(mu=1, sigma=2, nu=3)",
        "Flat()",
        "Geometric(p=0.2)",
        "Gumbel(mu=1, beta=2)",
        "InverseGamma(alpha=2, beta=3)",
        "Kumaraswamy(a=2, b=3)",
        "LKJCorr(n=3, eta=2)",
        "Laplace(mu=1, b=2)",
        "LogNormal(mu=1, sigma=2)",
        "Logistic(mu=1, s=2)",
        "Mixture(w=[0.3, 0.7], comp_dists=[Normal(mu=0, sigma=1), Normal(mu=2, sigma=3)])",
        "Multinomial(n=4, p=[0.25, 0.75])",
        "MvNormal(mu=[0, 1], cov=[[2, 0.5], [0.5, 1]])",
        "MvStudentT(nu=4, mu=[0, 1], scale=[[2, 0.5], [0.5, 1]])",
        "NegativeBinomial(n=3, p=0.2)",
        "Pareto(alpha=1, m=2)",
        "SkewNormal(mu=1, sigma=2, alpha=3)",
        "Triangular(lower=0, c=1, upper=3)",
        "Truncated(dist=Gamma(alpha=2, beta=4), upper=3)",
        "TruncatedNormal(mu=1, sigma=2, lower=0)",
        "Uniform(lower=-1, upper=2)",
        "VonMises(mu=1, kappa=2)",
        "Wald(mu=1, lam=2, alpha=3)",
        "Weibull(alpha=2, beta=3)",
    ],
)
def test_a_prior_is_written_as_it_was_given(prior):
    name, _, arguments = prior.partition("(")
    inner = {"Normal": pm.Normal.dist, "Gamma": pm.Gamma.dist}
    with pm.Model() as model:
        getattr(pm, name)("x", **eval(f"dict({arguments}", inner))
    assert model_terms(model)[1] == f"x ~ {prior}"


def test_a_hierarchical_model(rng):
    with pm.Model() as model:
        x = pm.Data("x", rng.normal(size=30))
        tau = pm.Gamma("tau", mu=2, sigma=0.5)
        a = pm.Normal("a", 0, tau=4)
        b = pm.Normal("b", a - (tau - 1), 2 * tau)
        z = pm.ZeroSumNormal("z", tau, shape=3)
        pm.Normal("many", rng.normal(size=30), 1)
        pm.Normal("cuts", [0, 1], 2, transform=pm.distributions.transforms.ordered)
        pm.LKJCholeskyCov("chol", n=2, eta=2, sd_dist=pm.Exponential.dist(3, shape=2))
        mu = pm.Deterministic("mu", pm.math.exp(a + b * x))
        pm.NegativeBinomial("y", mu=mu, alpha=tau, observed=np.ones(30))
        pm.Bernoulli("w", logit_p=a + z[np.arange(30) % 3], observed=np.ones(30))
    assert model_terms(model) == (
        "y ~ NegativeBinomial(mu=mu, alpha=tau), w ~ Bernoulli(p=f(a, z)) and mu = exp(a + b * x)",
        "tau ~ Gamma(alpha=16, beta=8), a ~ Normal(mu=0, sigma=0.5), "
        "b ~ Normal(mu=a - (tau - 1), sigma=2 * tau), z ~ ZeroSumNormal(sigma=tau), "
        "[missing: the distribution of many], cuts ~ Normal(mu=[0, 1], sigma=2) (ordered) and "
        "chol ~ LKJCholeskyCov(n=2, eta=2, sd_dist=Exponential(lam=3))",
    )
