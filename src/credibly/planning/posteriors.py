"""The intervals of many beta or gamma posteriors, and of the contrast between two of them.

Each has a single hump, so a few Newton steps do what `marginals.continuous` must search for.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from ..marginals.base import tail_levels
from ..marginals.laws import Function

_SCORES, _WEIGHTS = special.roots_hermitenorm(32)
_LEVELS, _WEIGHTS = special.ndtr(_SCORES), _WEIGHTS / _WEIGHTS.sum()
#: From this shape on, a density leaves the end of its support so smoothly that quadrature may
#: pass over that point.
_SMOOTH_SHAPE = 10
#: The log odds of one tail against the other at which the shortest interval touches a bound.
_AT_BOUND = 20.0


class Scale(NamedTuple):
    """A contrast is a difference on this scale: `back(to(treatment) - to(control))`."""

    to: Function
    inverse: Function
    #: Of `inverse`, as a function of its value.
    slope: Function
    ratio: bool

    def back(self, difference: np.ndarray) -> np.ndarray:
        return np.exp(difference) if self.ratio else difference

    def difference(self, contrast: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(contrast, 0)) if self.ratio else contrast


SCALES = {
    "difference": Scale(np.positive, np.positive, np.ones_like, ratio=False),
    "ratio": Scale(np.log, np.exp, np.positive, ratio=True),
    "odds_ratio": Scale(special.logit, special.expit, lambda x: x * (1 - x), ratio=True),
}


def _root(
    function: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]],
    start: np.ndarray,
    ends: np.ndarray,
    tolerance: np.ndarray,
) -> np.ndarray:
    """Newton's method within a bracket. `function(x, rows)` gives a rising value and its slope."""
    x, (low, high), rows = start.clip(*ends), ends.copy(), np.arange(len(start))
    for turn in range(200):
        value, slope = function(x[rows], rows)
        low[rows] = np.where(value <= 0, x[rows], low[rows])
        high[rows] = np.where(value >= 0, x[rows], high[rows])
        new = (x[rows] - value / slope).clip(*ends[:, rows])
        trusted = (low[rows] <= new) & (new <= high[rows]) & (turn < 12 or turn % 2 == 0)
        new = np.where(trusted, new, (low[rows] + high[rows]) / 2)
        moving = np.abs(new - x[rows]) > tolerance[rows] * np.where(trusted, 1, 1e-3)
        x[rows], rows = new, rows[moving]
        if not rows.size:
            break
    return x


class Posteriors(ABC):
    """They answer what the table of interval kinds asks of a `Marginal`."""

    size: int

    @abstractmethod
    def limit(self, mass: np.ndarray, rows: np.ndarray, near: np.ndarray | None) -> np.ndarray:
        """The quantile of each of these rows, which lies `near` these values."""

    @abstractmethod
    def height(self, x: np.ndarray, rows: np.ndarray) -> np.ndarray: ...

    def equal_tailed(self, prob: float) -> np.ndarray:
        rows = np.arange(self.size)
        ends = [self.limit(np.full(self.size, mass), rows, None) for mass in tail_levels(prob)]
        return np.stack(ends, axis=1)

    def shortest(self, prob: float) -> np.ndarray:
        """Share the mass outside between the tails, by secants, until the ends are as dense."""
        limits, score = self.equal_tailed(prob), special.ndtri((1 + prob) / 2)
        normal_slope = (1 - prob) / 2 * score * np.sqrt(2 * np.pi) * np.exp(score**2 / 2)
        last = np.full((2, self.size), np.nan)

        def move(odds: np.ndarray, rows: np.ndarray) -> None:
            below = np.where(np.abs(odds) < _AT_BOUND, special.expit(odds), odds > 0) * (1 - prob)
            for end, mass in enumerate((below, np.minimum(below + prob, 1))):
                limits[rows, end] = self.limit(mass, rows, limits[rows, end])

        def imbalance(odds: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            if odds.any():
                move(odds.clip(1e-6 - _AT_BOUND, _AT_BOUND - 1e-6), rows)
            lower, upper = (self.height(limits[rows, end], rows) for end in (0, 1))
            value = np.log(lower.clip(1e-300, 1e300)) - np.log(upper.clip(1e-300, 1e300))
            slope = (value - last[1, rows]) / (odds - last[0, rows])
            last[:, rows] = odds, value
            return value, np.where(np.isnan(slope), normal_slope, np.maximum(slope, 1e-9))

        ends = np.outer([-_AT_BOUND, _AT_BOUND], np.ones(self.size))
        odds = _root(imbalance, np.zeros(self.size), ends, np.full(self.size, 1e-5))
        move(odds, np.arange(self.size))
        return limits


class Rates(Posteriors):
    """The posteriors of one arm. Its functions take and give arrays of shape (size, points)."""

    top: float

    def __init__(self, a: np.ndarray, b: np.ndarray) -> None:
        self.a, self.b = (own.reshape(-1, 1) for own in np.broadcast_arrays(a, b))
        self.size = len(self.a)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.a[rows], self.b[rows])

    def where(self, kept: np.ndarray, other: "Rates") -> Self:
        kept = kept[:, None]
        return type(self)(np.where(kept, self.a, other.a), np.where(kept, self.b, other.b))

    def limit(self, mass: np.ndarray, rows: np.ndarray, near: np.ndarray | None) -> np.ndarray:
        return self[rows].ppf(mass[:, None])[:, 0]

    def height(self, x: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self[rows].density(self.inside(x[:, None]))[:, 0]

    def inside(self, x: np.ndarray) -> np.ndarray:
        return x.clip(1e-300, np.nextafter(self.top, 0))

    def density(self, x: np.ndarray) -> np.ndarray:
        return np.where((x > 0) & (x < self.top), np.exp(self._log_density(x)), 0.0)

    def quantiles(self, levels: np.ndarray) -> np.ndarray:
        """At levels that all rows share. Rows repeat, since each count meets many others."""
        _, first, which = np.unique(self.a[:, 0] + 1j * self.b[:, 0], True, True)
        return self.inside(self[first].ppf(levels))[which]

    @property
    @abstractmethod
    def least_shape(self) -> np.ndarray: ...

    @property
    @abstractmethod
    def position(self) -> np.ndarray:
        """A coordinate in which the limits are smooth, also near the ends of the support."""

    @abstractmethod
    def cdf(self, x: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def ppf(self, mass: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _log_density(self, x: np.ndarray) -> np.ndarray: ...


class Betas(Rates):
    top = 1.0

    @property
    def least_shape(self) -> np.ndarray:
        return np.minimum(self.a, self.b)[:, 0]

    @property
    def position(self) -> np.ndarray:
        return np.log(self.a / self.b)[:, 0]

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return special.betainc(self.a, self.b, x.clip(0, 1))

    def ppf(self, mass: np.ndarray) -> np.ndarray:
        return special.betaincinv(self.a, self.b, mass)

    def _log_density(self, x: np.ndarray) -> np.ndarray:
        a, b = self.a, self.b
        return (a - 1) * np.log(x) + (b - 1) * np.log1p(-x) - special.betaln(a, b)


class Gammas(Rates):
    """With the shape `a` and the rate `b`."""

    top = np.inf

    @property
    def least_shape(self) -> np.ndarray:
        return self.a[:, 0]

    @property
    def position(self) -> np.ndarray:
        return np.log(self.a[:, 0])

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return special.gammainc(self.a, self.b * np.maximum(x, 0))

    def ppf(self, mass: np.ndarray) -> np.ndarray:
        return special.gammaincinv(self.a, mass) / self.b

    def _log_density(self, x: np.ndarray) -> np.ndarray:
        return self.a * np.log(self.b * x) - self.b * x - np.log(x) - special.gammaln(self.a)


class Contrasts(Posteriors):
    """Treatment against control, row by row.

    The gap is the wider arm less the narrower one, on the scale. Its distribution function is the
    wider arm's, averaged over the narrower arm's quantiles at Gauss-Hermite scores.
    """

    def __init__(self, control: Rates, treatment: Rates, scale: Scale) -> None:
        self.size, self.scale = control.size, scale
        levels = np.array([1e-15, 0.025, 0.5, 0.975, 1 - 1e-15])
        first, second = (scale.to(arm.quantiles(levels)).T for arm in (control, treatment))
        plain = second[3] - second[1] >= first[3] - first[1]
        self.sign = np.where(plain, 1.0, -1.0)
        self.wide, self.narrow = treatment.where(plain, control), control.where(plain, treatment)
        self.nodes = scale.to(self.narrow.quantiles(_LEVELS))
        wide, narrow = np.where(plain, second, first), np.where(plain, first, second)
        self.ends = np.stack([wide[0] - narrow[4], wide[4] - narrow[0]])
        self.centre = wide[2] - narrow[2]
        #: About the standard deviation of the gap, on its lower and on its upper side.
        self.reach = np.hypot(wide[[1, 3]] - wide[2], narrow[[3, 1]] - narrow[2]) / 1.96

    def _partners(self, gap: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """The wide arm's values at each node; the mass that the nodes stand for; that above."""
        scale, nodes = self.scale, self.nodes[rows]
        masses = np.tile([0.0, 1.0], (len(rows), 1))
        # Keep to the stretch where both arms are inside their support, since its ends are kinks.
        rough = np.flatnonzero(self.wide[rows].least_shape < _SMOOTH_SHAPE)
        support = scale.inverse(scale.to(np.array([0, self.wide.top])) - gap[rough, None])
        masses[rough] = self.narrow[rows[rough]].cdf(support)
        share = masses[:, 1] - masses[:, 0]
        cut = share < 1 - 1e-12
        inner = self.narrow[rows[cut]].ppf(masses[cut, :1] + share[cut, None] * _LEVELS)
        nodes[cut] = scale.to(self.narrow.inside(inner))
        return scale.inverse(nodes + gap[:, None]), share, 1 - masses[:, 1]

    def _density(self, partners: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return (
            np.nan_to_num(self.wide[rows].density(partners) * self.scale.slope(partners)) @ _WEIGHTS
        )

    def limit(self, mass: np.ndarray, rows: np.ndarray, near: np.ndarray | None) -> np.ndarray:
        sign = self.sign[rows]
        score = sign * special.ndtri(mass.clip(1e-13, 1 - 1e-13))
        reach = np.where(score < 0, *self.reach[:, rows])
        start = self.centre[rows] + score * reach
        start = start if near is None else sign * self.scale.difference(near)

        def excess(gap: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """In normal scores, where it is nearly a straight line."""
            partners, share, above = self._partners(gap, rows[own])
            below = share * (self.wide[rows[own]].cdf(partners) @ _WEIGHTS) + above
            found = special.ndtri(below.clip(0, 1))
            slope = share * self._density(partners, rows[own]) * np.exp(found**2 / 2)
            return found - score[own], slope * np.sqrt(2 * np.pi)

        gap = _root(excess, start, self.ends[:, rows], 1e-5 * self.reach[:, rows].min(axis=0))
        return self.scale.back(sign * gap)

    def height(self, x: np.ndarray, rows: np.ndarray) -> np.ndarray:
        partners, share, _ = self._partners(self.sign[rows] * self.scale.difference(x), rows)
        density = share * self._density(partners, rows)
        return density / x.clip(1e-300) if self.scale.ratio else density
