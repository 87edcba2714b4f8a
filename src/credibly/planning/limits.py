"""The limits of the interval after every result of a study of counts, and where they pass a mark.

The limits are smooth in the counts. So they are computed at a few, interpolated between those, and
computed again wherever the interpolation is too close to call.
"""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from scipy import sparse

from ..marginals.base import Marginal
from ..marginals.kinds import KINDS
from .posteriors import Contrasts, Posteriors, Rates, Scale
from .question import LIMITS, Question

_STENCIL, _SPACING = 8, 0.25
#: As a share of the step from one count to the next.
_TOO_CLOSE = 0.03
_HUGE = 1e300


class Stencils(NamedTuple):
    """Local polynomials that carry values from the `nodes` to every count."""

    nodes: np.ndarray
    places: np.ndarray
    weights: np.ndarray

    @classmethod
    def over(cls, position: np.ndarray) -> "Stencils":
        wanted = max(_STENCIL, int(np.ptp(position) / _SPACING) + 2)
        spaced = np.linspace(position[0], position[-1], min(wanted, 1000))
        nodes = np.unique(position.searchsorted(spaced).clip(max=len(position) - 1))
        size = min(_STENCIL, len(nodes))
        first = (nodes.searchsorted(np.arange(len(position))) - size // 2).clip(
            0, len(nodes) - size
        )
        places = first[:, None] + np.arange(size)
        at, weights = position[nodes][places], np.ones(places.shape)
        for other in range(size):
            factor = (position - at[:, other])[:, None] / (at - at[:, [other]])
            factor[:, other] = 1
            weights *= factor
        return cls(nodes, places, weights)

    @property
    def matrix(self) -> sparse.csr_array:
        return banded(self.places, self.weights, len(self.nodes))


def banded(places: np.ndarray, values: np.ndarray, width: int) -> sparse.csr_array:
    starts = np.arange(0, places.size + 1, places.shape[1])
    return sparse.csr_array((values.ravel(), places.ravel(), starts), (len(places), width))


class Cuts(NamedTuple):
    """For each mark and each count of the control: where the treatment's count passes the mark."""

    first: np.ndarray
    #: How far the crossing lies from the count before `first` towards it, from 0 to 1.
    fraction: np.ndarray


class Limits:
    """Rows stand for the control's counts, and columns for the treatment's or the only arm's."""

    def __init__(self, arms: Sequence[Rates], scale: Scale, question: Question) -> None:
        self.arms, self.scale, self.question = arms, scale, question
        self.rows = Stencils.over(arms[0].position if len(arms) == 2 else np.zeros(1))
        self.columns = Stencils.over(arms[-1].position)
        rows, columns = np.meshgrid(self.rows.nodes, self.columns.nodes, indexing="ij")
        self.at_nodes = self._computed(rows.ravel(), columns.ravel()).reshape(*rows.shape, 2)
        by_row = self.rows.matrix @ self.at_nodes.reshape(len(rows), -1)
        self._by_row = by_row.reshape(len(by_row), -1, 2)

    def _computed(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        found: Posteriors = self.arms[-1][columns]
        if len(self.arms) == 2:
            found = Contrasts(self.arms[0][rows], self.arms[1][columns], self.scale)
        # With a single hump and no draws, these are all one interval.
        kind = "hdi" if self.question.kind in ("hdr", "spi") else self.question.kind
        return KINDS[kind].find(cast(Marginal, found), self.question.prob).clip(-_HUGE, _HUGE)

    def _beyond(self, columns: np.ndarray) -> np.ndarray:
        """By how much the limit is past its mark, at columns of shape (marks, rows)."""
        columns = columns.clip(0, self.arms[-1].size - 1)
        rows = np.arange(columns.shape[1])[:, None]
        near = self._by_row[rows, self.columns.places[columns], LIMITS[:, None, None]]
        return (near * self.columns.weights[columns]).sum(axis=-1) - self.question.marks[:, None]

    def cuts(self) -> Cuts:
        """By bisection, since both limits rise with the treatment's count."""
        size = self.arms[-1].size
        low = np.zeros((len(LIMITS), len(self._by_row)), int)
        high = np.full_like(low, size)
        while (open_ := low < high).any():
            middle = (low + high) // 2
            passed = self._beyond(middle) >= 0
            low, high = np.where(open_ & ~passed, middle + 1, low), np.where(passed, middle, high)
        before, after = self._beyond(low - 1), self._beyond(low)
        inner = (low > 0) & (low < size)
        return Cuts(low, np.where(inner, before / (before - after), 0.5))

    def corrections(self, cuts: Cuts, before: np.ndarray, at: np.ndarray) -> np.ndarray:
        """-1, 0 or 1 for each cut. `before` and `at` flag the results beside it that matter."""
        late = before & (cuts.fraction < _TOO_CLOSE)
        marks, rows = np.nonzero(late | (at & (cuts.fraction > 1 - _TOO_CLOSE)))
        found, late = np.zeros_like(cuts.first), late[marks, rows]
        if marks.size:
            limits = self._computed(rows, cuts.first[marks, rows] - late)
            passed = limits[np.arange(len(rows)), LIMITS[marks]] >= self.question.marks[marks]
            found[marks, rows] = 1 - late.astype(int) - passed
        return found
