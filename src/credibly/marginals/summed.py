"""Wide beta-binomial distributions, whose distribution function SciPy sums from zero every time."""

from typing import Any

import numpy as np

_WIDE = 10_000
MOST_SUMMED = 8_000_000
_TAIL = 1e-14


def summed_if_wide(distribution: Any) -> Any:
    frozen = getattr(getattr(distribution, "dist", None), "name", None) == "betabinom"
    wide = frozen and np.max(distribution.support()[1]) > _WIDE
    return Summed(distribution) if wide else distribution


class Summed:
    """A frozen beta-binomial, summed once over the values that have any mass."""

    kind = "discrete"

    def __init__(self, distribution: Any) -> None:
        from scipy import stats

        given = dict(zip(("n", "a", "b", "loc"), distribution.args, strict=False))
        given = {"loc": 0} | given | distribution.kwds
        n, a, b, loc = np.broadcast_arrays(*(given[name] for name in ("n", "a", "b", "loc")))
        floats = stats.betabinom(n.astype(float), a.astype(float), b.astype(float), loc)
        self.pmf, self.mean, self.std, self._shape = floats.pmf, floats.mean, floats.std, n.shape
        margin = 4 * np.sqrt(n)  # Eight times the largest sd of a binomial.
        first = np.floor(n * stats.beta.ppf(_TAIL, a, b) - margin).clip(0).ravel()
        last = np.ceil(n * stats.beta.isf(_TAIL, a, b) + margin).clip(max=n).ravel()
        if not (last - first).sum() < MOST_SUMMED:
            raise ValueError(
                f"The beta-binomial distribution spreads over more than {MOST_SUMMED:,} whole "
                "numbers. At that size it is the number of trials times the rate: take the "
                "interval of the rate, predict fewer trials, or pass draws."
            )
        self._first, self._through = first + loc.ravel(), []
        for i, own in enumerate(zip(n.flat, a.flat, b.flat, strict=True)):
            mass = stats.betabinom.pmf(np.arange(first[i], last[i] + 1), *own)
            self._through.append(np.append(0, mass.cumsum() / mass.sum()).clip(max=1))

    def _each(self, function: Any, x: Any) -> np.ndarray:
        x = np.broadcast_to(x, np.broadcast_shapes(np.shape(x), self._shape))
        columns = x.reshape(-1, len(self._first)).T
        found = [function(*own) for own in zip(columns, self._first, self._through, strict=True)]
        return np.transpose(found).reshape(x.shape)

    def cdf(self, x: Any) -> np.ndarray:
        def looked_up(values: np.ndarray, first: float, through: np.ndarray) -> np.ndarray:
            return through[(np.floor(values) - first + 1).clip(0, len(through) - 1).astype(int)]

        return self._each(looked_up, x)

    def sf(self, x: Any) -> np.ndarray:
        return 1 - self.cdf(x)

    def ppf(self, mass: Any) -> np.ndarray:
        def searched(levels: np.ndarray, first: float, through: np.ndarray) -> np.ndarray:
            return first + through[1:-1].searchsorted(levels)

        return self._each(searched, mass)
