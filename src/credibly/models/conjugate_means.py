"""Conjugate models of a normal mean (Gelman et al. 2013, chapters 2 and 3)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from scipy import stats

from ..inputs.containers import Labelled
from .classical import classical_estimate
from .conjugate import Conjugate, in_group, labelled_law
from .validation import parts, swept


def _inverse_gamma(shape: Any, scale: Any) -> Any:
    return stats.invgamma(shape, scale=scale)


@dataclass(frozen=True, eq=False)
class NormalKnownVariance(Conjugate):
    words = "normal with sd {sigma}", "mu ~ Normal({centre}, sd {spread})", "n = {n}, mean {mean}"
    parameter = "mu"
    n: xr.DataArray
    mean: xr.DataArray
    sigma: xr.DataArray
    centre: xr.DataArray
    spread: xr.DataArray

    @property
    def proper(self) -> bool:
        return bool(np.isfinite(self.spread).all())

    @property
    def _updated(self) -> tuple[xr.DataArray, xr.DataArray]:
        of_prior, of_data = self.spread**-2, self.n / self.sigma**2
        variance = 1 / (of_prior + of_data)
        return (of_prior * self.centre + of_data * self.mean) * variance, variance

    @property
    def prior(self) -> Labelled:
        self._need_proper()
        return in_group("prior", labelled_law("mu", stats.norm, self.centre, self.spread))

    @property
    def posterior(self) -> Labelled:
        centre, variance = self._updated
        return labelled_law("mu", stats.norm, centre, variance**0.5)

    def _predictive(self, n_new: Any) -> Labelled:
        centre, variance = self._updated
        return labelled_law("y", stats.norm, centre, (variance + self.noise_variance(n_new)) ** 0.5)

    def _plug_in(self, n_new: Any) -> Labelled:
        return labelled_law("y", stats.norm, self.mean, self.noise_variance(n_new) ** 0.5)

    def noise_variance(self, n_new: Any = None) -> xr.DataArray:
        return self.sigma**2 / self._size(n_new, "positive")

    def classical(self, **keywords: Any) -> xr.Dataset:
        return classical_estimate(self.mean, self.sigma / self.n**0.5, **keywords)


@dataclass(frozen=True, eq=False)
class NormalInverseGamma(Conjugate):
    words = (
        "normal",
        "variance ~ InvGamma({shape}, {scale}), mu ~ Normal({centre}, variance / {strength})",
        "n = {n}, mean {mean}, sd {sd}",
    )
    parameter = "mu"
    n: xr.DataArray
    mean: xr.DataArray
    sd: xr.DataArray
    centre: xr.DataArray
    strength: xr.DataArray
    shape: xr.DataArray
    scale: xr.DataArray

    @property
    def proper(self) -> bool:
        return bool(((self.strength > 0) & (self.shape > 0) & (self.scale > 0)).all())

    @property
    def _updated(self) -> tuple[xr.DataArray, ...]:
        strength = self.strength + self.n
        centre = (self.strength * self.centre + self.n * self.mean) / strength
        conflict = self.strength * self.n / strength * (self.mean - self.centre) ** 2
        scale = self.scale + ((self.n - 1) * self.sd**2 + conflict) / 2
        return centre, strength, self.shape + self.n / 2, scale

    @staticmethod
    def _marginals(*parameters: xr.DataArray) -> dict[str, Labelled]:
        centre, strength, shape, scale = parameters
        return {
            "mu": labelled_law("mu", stats.t, 2 * shape, centre, (scale / shape / strength) ** 0.5),
            "variance": labelled_law("variance", _inverse_gamma, shape, scale),
        }

    @property
    def prior(self) -> dict[str, Labelled]:
        self._need_proper()
        laws = self._marginals(self.centre, self.strength, self.shape, self.scale)
        return {name: in_group("prior", law) for name, law in laws.items()}

    @property
    def posterior(self) -> dict[str, Labelled]:
        return self._marginals(*self._updated)

    def _predictive(self, n_new: Any) -> Labelled:
        centre, strength, shape, scale = self._updated
        variance = scale / shape * (1 / strength + 1 / self._size(n_new, "positive"))
        return labelled_law("y", stats.t, 2 * shape, centre, variance**0.5)

    def _plug_in(self, n_new: Any) -> Labelled:
        return labelled_law(
            "y", stats.norm, self.mean, self.sd / self._size(n_new, "positive") ** 0.5
        )

    def noise_variance(self, n_new: Any = None) -> xr.DataArray:
        _, _, shape, scale = self._updated
        return (scale / (shape - 1)).where(shape > 1, np.inf) / self._size(n_new, "positive")

    def classical(self, **keywords: Any) -> xr.Dataset:
        return classical_estimate(self.mean, self.sd / self.n**0.5, self.n - 1, **keywords)


def normal_known_variance(
    mean: Any, n: Any, sigma: Any, prior: Any = (0, np.inf)
) -> NormalKnownVariance:
    """A mean from the `mean` of `n` observations with known sd `sigma`.

    The prior is Normal(centre, sd); the default is flat. For an estimate with its standard error,
    give n=1. `predictive(n_new)` is the mean of `n_new` new observations (1 by default).
    Otherwise as `beta_binomial`.

    Examples
    --------
    >>> import credibly as cr
    >>> cr.hdi(cr.normal_known_variance(2.1, n=1, sigma=0.57)).values.round(2)
    array([0.98, 3.22])
    """
    centre, spread = parts(prior, "centre", "sd")
    return NormalKnownVariance(
        *swept(
            n=(n, "positive"),
            mean=(mean, "finite"),
            sigma=(sigma, "positive"),
            prior_centre=(centre, "finite"),
            prior_sd=(spread, "scale"),
        )
    )


def normal_inverse_gamma(
    mean: Any, n: Any, sd: Any, prior: Any = (0, 0, -0.5, 0)
) -> NormalInverseGamma:
    """A mean and a variance from the `mean` and sample `sd` of `n` observations.

    The prior (centre, strength, shape, scale) says variance ~ InvGamma(shape, scale) and
    mean ~ Normal(centre, variance / strength). The default is the reference prior 1 / variance,
    whose intervals are the classical ones. `prior` and `posterior` are dicts of the marginals of
    "mu" and "variance".
    Otherwise as `normal_known_variance`.

    Examples
    --------
    >>> import credibly as cr
    >>> cr.eti(cr.normal_inverse_gamma(100.5, n=16, sd=0.5))["mu"].values.round(2)
    array([100.23, 100.77])
    """
    centre, strength, shape, scale = parts(prior, "centre", "strength", "shape", "scale")
    model = NormalInverseGamma(
        *swept(
            n=(n, "positive"),
            mean=(mean, "finite"),
            sd=(sd, "non-negative"),
            prior_centre=(centre, "finite"),
            prior_strength=(strength, "non-negative"),
            prior_shape=(shape, "finite"),
            prior_scale=(scale, "non-negative"),
        )
    )
    if any((value <= 0).any() for value in model._updated[2:]):
        raise ValueError("These data and this prior give no posterior. Give a proper `prior`.")
    return model
