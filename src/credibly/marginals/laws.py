"""One face for the distributions of SciPy, old and new, and PreliZ."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .search import crossing

Function = Callable[[np.ndarray], np.ndarray]


def is_distribution(candidate: object) -> bool:
    return hasattr(type(candidate), "cdf") and (
        hasattr(candidate, "ppf") or hasattr(candidate, "icdf")
    )


class Law:
    """A distribution with its parameters flattened: functions map (size, k) to (size, k)."""

    def __init__(self, distribution: Any) -> None:
        self._distribution = distribution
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
        return np.where(np.isfinite(x), found, ends)

    def ppf(self, mass: np.ndarray) -> np.ndarray:
        return self._call(self._method("ppf", "icdf"), mass)

    def isf(self, mass: np.ndarray) -> np.ndarray:
        if not self._new_style and not hasattr(self._distribution, "isf"):
            return self.ppf(1 - mass)
        return self._call(self._method("isf", "iccdf"), mass)

    def density(self, x: np.ndarray) -> np.ndarray:
        """The density, or the probability of each value if discrete."""
        name = "pmf" if self.discrete and hasattr(self._distribution, "pmf") else "pdf"
        finite = np.isfinite(x)
        x = np.where(np.abs(x) < 1e-280, 0.0, x)  # Next to a pole, SciPy raises on overflow.
        found = self._call(getattr(self._distribution, name), np.where(finite, x, self._median))
        return np.where(finite & ~np.isnan(found), found, 0.0)

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        mean, sd = self._distribution.mean(), self._method("std", "standard_deviation")()
        return self._flat(mean), self._flat(sd)

    def _flat(self, values: Any) -> np.ndarray:
        return np.broadcast_to(np.asarray(values, float), self.shape).ravel()


class TransformedLaw(Law):
    """A continuous law seen through a strictly monotone function."""

    def __init__(self, law: Law, function: Function) -> None:
        self._law, self._function = law, function
        self.shape, self.size, self.discrete, self.listed = law.shape, law.size, False, None
        levels = np.concatenate([[1e-9, 1e-6], np.linspace(1e-3, 1 - 1e-3, 199), [1 - 1e-6]])
        steps = np.diff(function(law.ppf(levels)))
        self._rising = bool((steps >= 0).all())
        if not (self._rising or (steps <= 0).all()) or not steps[:, 50:-50].all():
            raise ValueError(
                "A distribution can be transformed exactly only by a function that rises or falls "
                "over its whole support. Take draws from it and transform those."
            )
        self._ends = law.ppf(np.array([0.0, 0.25, 0.75, 1.0]))

    def _inverse(self, y: np.ndarray) -> np.ndarray:
        y = np.broadcast_to(y, (self.size, y.shape[-1]))
        sign = 1 if self._rising else -1
        low, high = (np.broadcast_to(self._ends[:, [end]], y.shape) for end in (0, -1))
        found = crossing(lambda x: sign * self._function(x) >= sign * y[..., None], low, high)
        return np.where(np.isnan(y), np.nan, found[1])

    def cdf(self, x: np.ndarray) -> np.ndarray:
        found = (self._law.cdf if self._rising else self._law.sf)(self._inverse(x))
        return np.where(np.isinf(x), x > 0, found)

    def sf(self, x: np.ndarray) -> np.ndarray:
        found = (self._law.sf if self._rising else self._law.cdf)(self._inverse(x))
        return np.where(np.isinf(x), x < 0, found)

    def ppf(self, mass: np.ndarray) -> np.ndarray:
        return self._function((self._law.ppf if self._rising else self._law.isf)(mass))

    def isf(self, mass: np.ndarray) -> np.ndarray:
        return self._function((self._law.isf if self._rising else self._law.ppf)(mass))

    def density(self, x: np.ndarray) -> np.ndarray:
        source, f = self._inverse(x), self._function
        low, first, third, high = (self._ends[:, [i]] for i in range(4))
        h = 1e-3 * np.minimum(third - first, np.minimum(source - low, high - source))
        slope = (
            (8 * (f(source + h) - f(source - h)) - f(source + 2 * h) + f(source - 2 * h)) / 12 / h
        )
        return np.nan_to_num(self._law.density(source) / np.abs(slope), nan=0.0, posinf=np.inf)

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        # Over normal scores the integrand is smooth and dies fast, which suits the trapezoid rule.
        from scipy.special import ndtr

        scores = np.arange(0.005, 30, 0.01)
        tail = ndtr(-scores)
        values = np.concatenate([self.ppf(tail), self.isf(tail)], axis=1)
        weights = np.tile(np.exp(-(scores**2) / 2), 2)
        weights /= weights.sum()
        mean = values @ weights
        return mean, np.sqrt((values - mean[:, None]) ** 2 @ weights)
