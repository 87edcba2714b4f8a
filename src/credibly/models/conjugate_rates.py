"""Conjugate models of a rate: binomial and Poisson (Gelman et al. 2013, chapters 2 and 3)."""

from dataclasses import dataclass
from typing import Any

import xarray as xr
from scipy import stats

from ..inputs.containers import Labelled
from .classical import classical_proportion, poisson_rate
from .conjugate import Conjugate, in_group, labelled_law
from .validation import parts, refuse_excess, swept


def _gamma(shape: Any, rate: Any) -> Any:
    return stats.gamma(shape, scale=1 / rate)


def _need_data(amount: xr.DataArray) -> None:
    if (amount == 0).any():
        raise ValueError("With no data there is no classical estimate to plug in or to test.")


@dataclass(frozen=True, eq=False)
class BetaBinomial(Conjugate):
    words = "binomial", "rate ~ Beta({a}, {b})", "{successes} successes in {trials} trials"
    predicts = "the count of successes in 1 new trial", "the count of successes in {} new trials"
    trials: xr.DataArray
    successes: xr.DataArray
    a: xr.DataArray
    b: xr.DataArray

    @property
    def usual_size(self) -> xr.DataArray:
        return self.trials.round().clip(min=1)

    @property
    def _updated(self) -> tuple[xr.DataArray, xr.DataArray]:
        return self.a + self.successes, self.b + self.trials - self.successes

    @property
    def prior(self) -> Labelled:
        return in_group("prior", labelled_law("rate", stats.beta, self.a, self.b))

    @property
    def posterior(self) -> Labelled:
        return labelled_law("rate", stats.beta, *self._updated)

    def _predictive(self, n_new: Any) -> Labelled:
        size = self._size(n_new).astype(int)
        return labelled_law("new_successes", stats.betabinom, size, *self._updated)

    def _plug_in(self, n_new: Any) -> Labelled:
        _need_data(self.trials)
        return labelled_law(
            "new_successes",
            stats.binom,
            self._size(n_new).astype(int),
            self.successes / self.trials,
        )

    def noise_variance(self, n_new: Any = None) -> xr.DataArray:
        a, b = self._updated
        return self._size(n_new) * a * b / ((a + b) * (a + b + 1))

    def classical(self, **keywords: Any) -> xr.Dataset:
        return classical_proportion(self.successes, self.trials, **keywords)


@dataclass(frozen=True, eq=False)
class GammaPoisson(Conjugate):
    words = "Poisson", "rate ~ Gamma({shape}, rate {rate})", "{count} in an exposure of {exposure}"
    predicts = "the count in 1 new unit of exposure", "the count in {} new units of exposure"
    exposure: xr.DataArray
    count: xr.DataArray
    shape: xr.DataArray
    rate: xr.DataArray

    @property
    def prior(self) -> Labelled:
        return in_group("prior", labelled_law("rate", _gamma, self.shape, self.rate))

    @property
    def posterior(self) -> Labelled:
        return labelled_law("rate", _gamma, self.shape + self.count, self.rate + self.exposure)

    def _predictive(self, n_new: Any) -> Labelled:
        rate = self.rate + self.exposure
        size = self._size(n_new, "positive")
        return labelled_law(
            "new_count", stats.nbinom, self.shape + self.count, rate / (rate + size)
        )

    def _plug_in(self, n_new: Any) -> Labelled:
        _need_data(self.exposure)
        return labelled_law(
            "new_count", stats.poisson, self._size(n_new, "positive") * self.count / self.exposure
        )

    def noise_variance(self, n_new: Any = None) -> xr.DataArray:
        return (
            self._size(n_new, "positive") * (self.shape + self.count) / (self.rate + self.exposure)
        )

    def classical(self, **keywords: Any) -> xr.Dataset:
        _need_data(self.exposure)
        return poisson_rate(self.count, self.exposure, **keywords)


def beta_binomial(successes: Any, trials: Any, prior: Any = (1, 1)) -> BetaBinomial:
    """A rate from `successes` in `trials`, under the prior Beta(a, b).

    The model has `prior` and `posterior`, and `predictive(n_new)` and `plug_in(n_new)` for the
    successes in `n_new` new trials (as many as before, by default). Any argument may be a list or
    a DataArray, which gives labelled results.

    Examples
    --------
    >>> import credibly as cr
    >>> print(cr.report(cr.beta_binomial(15, 20), null=0.5, style="inline"))
    rate = 0.73, 95% CrI [0.54, 0.90], pd = 0.987 against 0.5
    """
    a, b = parts(prior, "a", "b")
    model = BetaBinomial(
        *swept(
            trials=(trials, "non-negative"),
            successes=(successes, "non-negative"),
            prior_a=(a, "positive"),
            prior_b=(b, "positive"),
        )
    )
    refuse_excess(model.successes, model.trials)
    return model


def gamma_poisson(count: Any, exposure: Any, prior: Any) -> GammaPoisson:
    """A rate from a total `count` over an `exposure`, under the prior Gamma(shape, rate).

    `predictive(n_new)` is the count over a new exposure of `n_new` (1 by default). Otherwise as
    `beta_binomial`.

    Examples
    --------
    >>> import credibly as cr
    >>> cr.gamma_poisson(36, 12, prior=(2, 1)).posterior.mean().round(3).item()
    2.923
    """
    shape, rate = parts(prior, "shape", "rate")
    return GammaPoisson(
        *swept(
            exposure=(exposure, "non-negative"),
            count=(count, "non-negative"),
            prior_shape=(shape, "positive"),
            prior_rate=(rate, "positive"),
        )
    )
