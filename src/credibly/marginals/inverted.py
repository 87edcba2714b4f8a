"""Quantiles of the SciPy distributions that have no formula for them, such as the von Mises."""

from typing import Any

import numpy as np

#: SciPy solves for one quantile at a time, which is quicker for fewer than these.
_MANY = 20


def lacks_quantiles(distribution: Any) -> bool:
    family = getattr(distribution, "dist", None)
    methods = (getattr(family, name, None) for name in ("_ppf", "_isf"))
    inherited = (getattr(own, "__qualname__", "").startswith("rv_generic.") for own in methods)
    return hasattr(family, "pdf") and all(inherited)


def quantiles(frozen: Any, mass: np.ndarray) -> np.ndarray:
    """`frozen.ppf(mass)`, solved for all at once."""
    if mass.size < _MANY:
        return frozen.ppf(mass)
    from scipy.optimize import elementwise

    def excess(x: np.ndarray, mass: np.ndarray, *parameters: np.ndarray) -> np.ndarray:
        named = dict(zip(frozen.kwds, parameters[len(frozen.args) :], strict=True))
        return frozen.dist.cdf(x, *parameters[: len(frozen.args)], **named) - mass

    inside = (mass > 0) & (mass < 1)
    given = (np.where(inside, mass, 0.5), *frozen.args, *frozen.kwds.values())
    around = elementwise.bracket_root(excess, frozen.ppf(0.25), frozen.ppf(0.75), args=given)
    found = elementwise.find_root(excess, around.bracket, args=given, tolerances={"fatol": 0})
    if (inside & ~found.success).any():
        return frozen.ppf(mass)
    return np.where(inside, found.x, frozen.ppf(np.where(inside, 0.0, mass)))
