"""Conjugate models, whose prior, posterior and predictive are exact distributions.

Gelman et al. (2013), Bayesian Data Analysis, chapters 2 and 3.
"""

import re
from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import xarray as xr
from scipy import stats

from ..display.numbers import as_given, typeset
from ..inputs.containers import ExactModel, Labelled
from ..inputs.labels import index_of, row_labels, subset, texts
from ..inputs.reserved import PLUG_IN
from .classical import classical_estimate, classical_proportion, poisson_rate
from .validation import parts, refuse_excess, swept

_MOST_DESCRIBED = 30
#: The default priors, which are no distributions.
_IMPROPER = (
    (r"mu ~ Normal\(.*, sd ∞\)", "flat on mu"),
    (
        r"variance ~ InvGamma\(−0.5, 0\), .* / 0\)",
        "the reference prior, proportional to 1 / variance",
    ),
)


def _law(name: str, family: Callable[..., Any], *parameters: xr.DataArray) -> Labelled:
    arrays = xr.broadcast(*parameters)
    return Labelled(family(*(array.values[()] for array in arrays)), arrays[0].rename(name))


def _in(group: str, law: Labelled, **more: str) -> Labelled:
    """Say which distribution it is, so that no table calls it the posterior."""
    return Labelled(law.distribution, law.like.assign_attrs(group=group, **more))


def _by_row(words: list[str], rows: list[str]) -> str:
    if len(set(words)) == 1:
        return words[0]
    named = [f"{own} for {row}" for own, row in zip(words, rows, strict=True)]
    rest = len(named) - _MOST_DESCRIBED
    return "; ".join(named[:_MOST_DESCRIBED] + ([f"and {rest:,} more"] if rest > 0 else []))


def _gamma(shape: Any, rate: Any) -> Any:
    return stats.gamma(shape, scale=1 / rate)


def _inverse_gamma(shape: Any, scale: Any) -> Any:
    return stats.invgamma(shape, scale=scale)


def _new(n_new: Any, rule: str = "whole") -> xr.DataArray:
    return swept(n_new=(n_new, rule))[0]


class Conjugate(ExactModel):
    """Pass it to any call in place of a trace, or take its distributions.

    `prior` and `posterior` are distributions, or dicts of them where there are two parameters.
    """

    #: The size of the new sample that `predictive()` speaks of by default.
    usual_size: Any = 1
    words: ClassVar[tuple[str, str, str]]
    parameter: ClassVar[str] = "rate"
    #: What a prediction is of: for a new sample of size 1, and of any other.
    predicts: ClassVar[tuple[str, str]] = "a new observation", "the mean of {} new observations"

    @property
    @abstractmethod
    def prior(self) -> Any: ...

    @property
    @abstractmethod
    def posterior(self) -> Any: ...

    @abstractmethod
    def _predictive(self, n_new: Any) -> Labelled: ...

    @abstractmethod
    def _plug_in(self, n_new: Any) -> Labelled: ...

    def predictive(self, n_new: Any = None) -> Labelled:
        """The exact posterior predictive of a new sample's count, or of its mean."""
        return _in("posterior_predictive", self._predictive(n_new), subject=self._subject(n_new))

    def plug_in(self, n_new: Any = None) -> Labelled:
        """The same if the classical estimate were the truth, which is too narrow."""
        return _in(PLUG_IN, self._plug_in(n_new), subject=self._subject(n_new))

    def _subject(self, n_new: Any) -> str:
        sizes = np.unique(self._size(n_new, "non-negative"))
        if sizes.tolist() == [1]:
            return self.predicts[0]
        return self.predicts[1].format(as_given(sizes[0]) if len(sizes) == 1 else "each row's")

    @abstractmethod
    def noise_variance(self, n_new: Any = None) -> xr.DataArray:
        """The part of the predictive variance that knowing the parameters would leave."""

    @abstractmethod
    def classical(self, **keywords: Any) -> xr.Dataset:
        """The classical analysis of the same data. Takes `null`, `prob` and `alternative`."""

    def described(self, coords: Mapping[Hashable, Any] | None = None) -> tuple[str, str, str]:
        """The likelihood, the prior and the data, in words, for the rows that `coords` keeps."""
        first = next(iter(vars(self).values()))
        numbers = first.copy(data=np.arange(first.size).reshape(first.shape))
        kept = subset(numbers.to_dataset(name=" "), coords or {})[" "]
        rows = row_labels("", [texts(index_of(kept, dim)) for dim in kept.dims])
        values = {name: own.values.ravel()[kept.values.ravel()] for name, own in vars(self).items()}
        each = [{name: as_given(own[i]) for name, own in values.items()} for i in range(len(rows))]
        model, prior, data = (
            _by_row(
                [self._worded(words, own) for own in each], [self.parameter + row for row in rows]
            )
            for words in self.words
        )
        return model, prior, data

    def _worded(self, words: str, values: dict[str, str]) -> str:
        text = words.format_map({name: typeset(value) for name, value in values.items()})
        text = next((plain for improper, plain in _IMPROPER if re.fullmatch(improper, text)), text)
        return re.sub(r"(?<![\d.])1 (success|trial)(es|s)", r"1 \1", text)

    @property
    def proper(self) -> bool:
        return True

    def groups(self) -> dict[str, Any]:
        groups = {"posterior": self.posterior, "posterior_predictive": self.predictive()}
        return groups | ({"prior": self.prior} if self.proper else {})

    def _size(self, n_new: Any, rule: str = "whole") -> xr.DataArray:
        return _new(self.usual_size if n_new is None else n_new, rule)

    def _need_proper(self) -> None:
        if not self.proper:
            raise ValueError("This prior is flat, so it is no distribution. Give a proper `prior`.")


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
        return _in("prior", _law("rate", stats.beta, self.a, self.b))

    @property
    def posterior(self) -> Labelled:
        return _law("rate", stats.beta, *self._updated)

    def _predictive(self, n_new: Any) -> Labelled:
        size = self._size(n_new).astype(int)
        return _law("new_successes", stats.betabinom, size, *self._updated)

    def _plug_in(self, n_new: Any) -> Labelled:
        _need_data(self.trials)
        return _law(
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
        return _in("prior", _law("rate", _gamma, self.shape, self.rate))

    @property
    def posterior(self) -> Labelled:
        return _law("rate", _gamma, self.shape + self.count, self.rate + self.exposure)

    def _predictive(self, n_new: Any) -> Labelled:
        rate = self.rate + self.exposure
        size = self._size(n_new, "positive")
        return _law("new_count", stats.nbinom, self.shape + self.count, rate / (rate + size))

    def _plug_in(self, n_new: Any) -> Labelled:
        _need_data(self.exposure)
        return _law(
            "new_count", stats.poisson, self._size(n_new, "positive") * self.count / self.exposure
        )

    def noise_variance(self, n_new: Any = None) -> xr.DataArray:
        return (
            self._size(n_new, "positive") * (self.shape + self.count) / (self.rate + self.exposure)
        )

    def classical(self, **keywords: Any) -> xr.Dataset:
        _need_data(self.exposure)
        return poisson_rate(self.count, self.exposure, **keywords)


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
        return _in("prior", _law("mu", stats.norm, self.centre, self.spread))

    @property
    def posterior(self) -> Labelled:
        centre, variance = self._updated
        return _law("mu", stats.norm, centre, variance**0.5)

    def _predictive(self, n_new: Any) -> Labelled:
        centre, variance = self._updated
        return _law("y", stats.norm, centre, (variance + self.noise_variance(n_new)) ** 0.5)

    def _plug_in(self, n_new: Any) -> Labelled:
        return _law("y", stats.norm, self.mean, self.noise_variance(n_new) ** 0.5)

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
            "mu": _law("mu", stats.t, 2 * shape, centre, (scale / shape / strength) ** 0.5),
            "variance": _law("variance", _inverse_gamma, shape, scale),
        }

    @property
    def prior(self) -> dict[str, Labelled]:
        self._need_proper()
        laws = self._marginals(self.centre, self.strength, self.shape, self.scale)
        return {name: _in("prior", law) for name, law in laws.items()}

    @property
    def posterior(self) -> dict[str, Labelled]:
        return self._marginals(*self._updated)

    def _predictive(self, n_new: Any) -> Labelled:
        centre, strength, shape, scale = self._updated
        variance = scale / shape * (1 / strength + 1 / self._size(n_new, "positive"))
        return _law("y", stats.t, 2 * shape, centre, variance**0.5)

    def _plug_in(self, n_new: Any) -> Labelled:
        return _law("y", stats.norm, self.mean, self.sd / self._size(n_new, "positive") ** 0.5)

    def noise_variance(self, n_new: Any = None) -> xr.DataArray:
        _, _, shape, scale = self._updated
        return (scale / (shape - 1)).where(shape > 1, np.inf) / self._size(n_new, "positive")

    def classical(self, **keywords: Any) -> xr.Dataset:
        return classical_estimate(self.mean, self.sd / self.n**0.5, self.n - 1, **keywords)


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
