"""One face for the distributions of SciPy, old and new, and PreliZ."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .caching import cached_property
from .inverted import lacks_quantiles, quantiles
from .summed import summed_if_wide

Function = Callable[[np.ndarray], np.ndarray]


def is_distribution(candidate: object) -> bool:
    return hasattr(type(candidate), "cdf") and (
        hasattr(candidate, "ppf") or hasattr(candidate, "icdf")
    )


class Law:
    """A distribution with its parameters flattened: functions map (size, k) to (size, k)."""

    def __init__(self, distribution: Any) -> None:
        self._distribution = distribution = summed_if_wide(distribution)
        self._new_style = not hasattr(distribution, "ppf")
        try:
            median = np.asarray(self._method("ppf", "icdf")(0.5), float)
        except TypeError as error:
            raise TypeError(
                f"{distribution!r} has no parameters yet. Give them, as in stats.beta(16, 6)."
            ) from error
        if np.isnan(median).any():
            raise ValueError(
                "The distribution has no median, so its parameters are invalid. "
                "Check for a NaN, or a scale or shape that is not positive."
            )
        self.shape, self.size = median.shape, median.size
        self._median = median.reshape(-1, 1)
        family = getattr(distribution, "dist", distribution)
        if self._new_style:
            # Continuous ones have a `pmf` too, and some of them fail when it is called.
            self.discrete = any(c.__name__ == "DiscreteDistribution" for c in type(family).__mro__)
        else:
            self.discrete = getattr(distribution, "kind", "") == "discrete" or hasattr(
                family, "pmf"
            )
        #: Whether a continuous law may have point masses, as PreliZ's censored ones do.
        self.may_jump = isinstance(getattr(distribution, "support", None), tuple)
        #: The values and probabilities of SciPy's `rv_discrete(values=...)`, else None.
        self.listed = None
        if hasattr(family, "xk"):
            self.listed = family.xk + (distribution.support()[0] - family.xk[0]), family.pk

    def _method(self, old: str, new: str) -> Any:
        return getattr(self._distribution, new if self._new_style else old)

    def _call(self, function: Function, x: np.ndarray) -> np.ndarray:
        x = np.broadcast_to(x, (self.size, x.shape[-1]))
        points = np.ascontiguousarray(x.T, float).reshape(-1, *self.shape)
        return np.asarray(function(points), float).reshape(-1, self.size).T

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return self._unbounded(self._distribution.cdf, x, 1.0)

    def sf(self, x: np.ndarray) -> np.ndarray:
        return self._unbounded(self._method("sf", "ccdf"), x, 0.0)

    def _unbounded(self, function: Function, x: np.ndarray, at_infinity: float) -> np.ndarray:
        """Not every library takes inf and NaN."""
        found = self._call(function, np.where(np.isfinite(x), x, self._median))
        ends = np.select([x == np.inf, x == -np.inf], [at_infinity, 1 - at_infinity], np.nan)
        found = np.where(np.isfinite(x), found, ends)
        return np.where(x < self._least, 1 - at_infinity, found)

    @cached_property
    def _least(self) -> np.ndarray | float:
        """PreliZ's hurdle distributions count their mass at zero below zero too."""
        return self.ppf(np.zeros(1)) if self.may_jump else -np.inf

    def ppf(self, mass: np.ndarray) -> np.ndarray:
        if lacks_quantiles(self._distribution):
            return self._call(partial(quantiles, self._distribution), mass)
        return self._call(self._method("ppf", "icdf"), mass)

    def isf(self, mass: np.ndarray) -> np.ndarray:
        own = self._distribution
        if not self._new_style and (not hasattr(own, "isf") or lacks_quantiles(own)):
            return self.ppf(1 - mass)
        return self._call(self._method("isf", "iccdf"), mass)

    def density(self, x: np.ndarray) -> np.ndarray:
        """The density, or the probability of each value if discrete."""
        name = "pmf" if self.discrete and hasattr(self._distribution, "pmf") else "pdf"
        return self._where_finite(name, x, 0.0)

    def log_density(self, x: np.ndarray) -> np.ndarray:
        """Of a continuous law. It keeps its digits where the density underflows."""
        if not hasattr(self._distribution, "logpdf"):
            return np.log(self.density(x))
        return self._where_finite("logpdf", x, -np.inf)

    def _where_finite(self, name: str, x: np.ndarray, elsewhere: float) -> np.ndarray:
        finite = np.isfinite(x)
        x = np.where(np.abs(x) < 1e-280, 0.0, x)  # Next to a pole, SciPy raises on overflow.
        found = self._call(getattr(self._distribution, name), np.where(finite, x, self._median))
        return np.where(finite & ~np.isnan(found), found, elsewhere)

    def density_at_quantile(self, mass: np.ndarray, upper: bool = False) -> np.ndarray:
        """The density where `mass` lies below or, if `upper`, above."""
        return self.density(self.isf(mass) if upper else self.ppf(mass))

    def knots(self) -> np.ndarray | None:
        """The points at which alone the density is known, if it is not known everywhere."""
        return None

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        mean, sd = self._distribution.mean(), self._method("std", "standard_deviation")()
        return self._flat(mean), self._flat(sd)

    def _flat(self, values: Any) -> np.ndarray:
        return np.broadcast_to(np.asarray(values, float), self.shape).ravel()
