"""Which implementation serves a distribution or a grid."""

import numpy as np

from .base import Marginal
from .continuous import Continuous
from .discrete import Discrete, Tabled, tabulate
from .laws import Function, Law, TransformedLaw


def of_law(law: Law, transform: Function | None) -> Marginal:
    if not law.discrete:
        return Continuous(law if transform is None else TransformedLaw(law, transform))
    if transform is None and law.listed is None:
        return Discrete(law)
    values, probabilities = tabulate(law)
    if transform is not None:
        # The table reaches past the support, where the function need have no value.
        likeliest = np.take_along_axis(values, probabilities.argmax(axis=1)[:, None], axis=1)
        values = np.asarray(transform(np.where(probabilities > 0, values, likeliest)), float)
    return Tabled.of(values, probabilities)


def law_of_grid(points: np.ndarray, weights: np.ndarray, discrete: bool) -> Law:
    """The marginal of one axis of a grid: each point's mass is spread over its cell."""
    from scipy import stats

    axis, position = np.unique(points, return_inverse=True)
    mass = np.bincount(position, weights) / weights.sum()
    if discrete or len(axis) == 1:
        return Law(stats.rv_discrete(values=(axis, mass)))
    return Law(stats.rv_histogram((mass, cell_edges(axis)), density=False))


def cell_edges(axis: np.ndarray) -> np.ndarray:
    """Cells reach half-way to the next point, and no further than the ends of the grid."""
    return np.concatenate([axis[:1], (axis[1:] + axis[:-1]) / 2, axis[-1:]])
