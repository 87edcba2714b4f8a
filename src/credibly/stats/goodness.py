"""How well a regression fits: its R², and its expected log predictive density."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import xarray as xr

from ..inputs import bambi

#: The variance of an outcome about its mean, which is the family's main parameter.
_VARIANCES: dict[str, Callable[..., xr.DataArray]] = {
    "bernoulli": lambda p: p * (1 - p),
    "beta": lambda mu, kappa: mu * (1 - mu) / (1 + kappa),
    "exponential": lambda mu: mu**2,
    "gamma": lambda mu, alpha: mu**2 / alpha,
    "gaussian": lambda mu, sigma: sigma**2,
    "laplace": lambda mu, b: 2 * b**2,
    "negativebinomial": lambda mu, alpha: mu + mu**2 / alpha,
    "poisson": lambda mu: mu,
    "t": lambda mu, sigma, nu: (sigma**2 * nu / (nu - 2)).where(nu > 2),
    "wald": lambda mu, lam: mu**3 / lam,
}
OTHER_LIKELIHOOD = (
    "The trace's `log_likelihood` is not that of the model's training data. Run "
    "model.compute_log_likelihood(trace)."
)


def r_squared(model: bambi.Model, posterior: xr.Dataset) -> xr.DataArray | None:
    """Draws of var(mean) / (var(mean) + modelled residual variance), for the training data.

    The means are computed anew, since those in a trace may be of other data.
    """
    from arviz_stats.base import array_stats

    variance = _VARIANCES.get(model.family.name)
    if variance is None or _partly_seen(model):
        return None
    blocks = []
    for block in bambi.fitted(model, posterior):
        mean = block[bambi.name_of(bambi.main_parameter(model))].transpose("chain", "draw", ...)
        residual = variance(**bambi.parameters_in(model, block))
        residual = residual.broadcast_like(mean).mean(bambi.OBSERVATION, skipna=False)
        flat = residual.transpose("chain", "draw").values.ravel()
        if np.isnan(flat).any():
            return None
        found = array_stats.bayesian_r2(mean.values.reshape(len(flat), -1), flat, "var")
        blocks.append(np.reshape(found, mean.shape[:2]))
    return xr.DataArray(np.hstack(blocks), dims=("chain", "draw"))


class Elpd(NamedTuple):
    pointwise: np.ndarray
    error: float
    #: The number of outcomes whose Pareto k is above the limit.
    doubtful: int
    limit: float


def difference(own: Elpd, best: Elpd) -> tuple[float, float]:
    """In ELPD, with its standard error."""
    gaps = own.pointwise - best.pointwise
    return float(gaps.sum()), float(np.sqrt(gaps.size * gaps.var()))


def elpd(posterior: xr.Dataset, log_likelihood: xr.DataArray) -> Elpd:
    from arviz_stats import loo

    # A DataTree cannot hold every name that a term can have.
    numbered = posterior.rename({name: f"v{at}" for at, name in enumerate(posterior)})
    groups = {"posterior": numbered, "log_likelihood": log_likelihood.to_dataset(name="y")}
    with warnings.catch_warnings(action="ignore"):  # The table says what is doubtful.
        found = loo(xr.DataTree.from_dict(groups), pointwise=True)
    doubtful = int((~(found.pareto_k <= found.good_k)).sum())
    return Elpd(found.elpd_i.values.ravel(), float(found.se), doubtful, found.good_k)


def of_training_data(pointwise: xr.DataArray, posterior: xr.Dataset, model: bambi.Model) -> bool:
    """Whether a stored log-likelihood is the model's own.

    Bambi stores that of new data in the same place, and PyMC's function misreads the intercept.
    """
    if _partly_seen(model):  # Bambi cannot compute all of these again.
        return not bambi.predicted_elsewhere(model, posterior)
    few = {"chain": [0], "draw": slice(3)}
    return bambi.agree(pointwise.isel(few), bambi.log_likelihood(model, posterior.isel(few)))


def _partly_seen(model: bambi.Model) -> bool:
    kinds = ("is_censored", "is_constrained", "is_truncated", "is_weighted")
    return any(getattr(bambi.response_of(model), kind) for kind in kinds)
