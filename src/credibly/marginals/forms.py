"""Which implementation serves a distribution or a grid."""

import numpy as np

from .base import Marginal
from .caching import cached_property
from .continuous import Continuous
from .discrete import Discrete, Tabled, tabulate
from .draws import Draws
from .laws import Function, Law
from .transformed import NEGLIGIBLE, NotMonotoneError, TransformedLaw, refuse_undefined

_QUANTILES = 1 << 16
MOST_FOLDED = 256


def of_law(law: Law, transform: Function | None) -> Marginal:
    if law.discrete:
        return _of_discrete(law, transform)
    if transform is None:
        return Continuous(law)
    if np.isnan(Continuous(law).atoms[:, 0]).all():
        try:
            return Continuous(TransformedLaw(law, transform))
        except NotMonotoneError:
            pass
    return Folded(law, transform)


def _of_discrete(law: Law, transform: Function | None) -> Marginal:
    if transform is None and law.listed is None:
        return Discrete(law)
    values, probabilities = tabulate(law)
    if transform is not None:
        values = np.asarray(transform(values.copy()), float)
        refuse_undefined(np.vecdot(np.isnan(values), probabilities).max())
        # The table reaches past the support, where the function need have no value.
        idle = np.isnan(values) | (np.isinf(values) & (probabilities < NEGLIGIBLE))
        probabilities = np.where(idle, 0.0, probabilities)
        likeliest = np.take_along_axis(values, probabilities.argmax(axis=1)[:, None], axis=1)
        values = np.where(probabilities > 0, values, likeliest)
    return Tabled.of(values, probabilities)


class Folded(Draws):
    """A law under a function that is not monotone: the images of its evenly spaced quantiles."""

    def __init__(self, law: Law, function: Function) -> None:
        if law.size > MOST_FOLDED:
            raise ValueError(
                f"A `transform` that both rises and falls takes at most {MOST_FOLDED} "
                "distributions at once. Pass fewer, or take draws from them."
            )
        points = law.ppf((np.arange(_QUANTILES) + 0.5) / _QUANTILES)
        rows = np.ascontiguousarray(function(points), float) + 0.0
        refuse_undefined(np.isnan(rows).mean(axis=1).max())
        super().__init__(rows, ())
        self.draws = np.inf

    @cached_property
    def _as_draws(self) -> Draws:
        return self.like(self.rows)

    def log_height(self, at: np.ndarray, side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._as_draws.log_height(at, side)


class GridLaw(Law):
    """Each point's mass is spread evenly over its cell."""

    def __init__(self, axis: np.ndarray, mass: np.ndarray) -> None:
        from scipy import stats

        edges = cell_edges(axis)
        super().__init__(stats.rv_histogram((mass, edges), density=False))
        self._axis, self._edges, self._held = axis, edges, np.flatnonzero(mass)[[0, -1]]
        self._through = np.append(0, mass.cumsum()), np.append(0, mass[::-1].cumsum())

    def ppf(self, mass: np.ndarray) -> np.ndarray:
        return self._within_cells(np.interp(mass, self._through[0], self._edges))

    def isf(self, mass: np.ndarray) -> np.ndarray:
        return self._within_cells(np.interp(mass, self._through[1], self._edges[::-1]))

    def _within_cells(self, x: np.ndarray) -> np.ndarray:
        return np.atleast_2d(x).clip(self._edges[self._held[0]], self._edges[self._held[1] + 1])

    def density(self, x: np.ndarray) -> np.ndarray:
        return super().density(np.where(x == self._edges[-1], np.nextafter(x, -np.inf), x))

    def knots(self) -> np.ndarray:
        return self._axis[None, self._held[0] : self._held[1] + 1].astype(float)


def law_of_grid(points: np.ndarray, weights: np.ndarray, discrete: bool) -> Law:
    """The marginal of one axis of a grid."""
    from scipy import stats

    axis, position = np.unique(points, return_inverse=True)
    mass = np.bincount(position, weights) / weights.sum()
    if discrete or len(axis) == 1:
        return Law(stats.rv_discrete(values=(axis.astype(float), mass)))
    return GridLaw(axis, mass)


def cell_edges(axis: np.ndarray) -> np.ndarray:
    """Cells reach half-way to the next point, and no further than the ends of the grid."""
    return np.concatenate([axis[:1], (axis[1:] + axis[:-1]) / 2, axis[-1:]])
