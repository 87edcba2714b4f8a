"""How independent distributions stand against each other, exactly.

With F the distribution functions, P(arm i is best) = ∫ Π_{j≠i} F_j dF_i. The line is cut into
panels, which are halved until every F and their product are polynomials on each. A point mass is a
panel too, across which F rises evenly: that breaks ties at random, and so shares them.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import legendre

from ..engine.together import Together
from ..inputs.source import Source
from ..marginals.continuous import Continuous
from ..marginals.discrete import tabulate
from ..marginals.forms import of_law

MOST_WORK, _MOST_ROUNDS = 50_000_000, 2000
_TAIL, _NARROWEST = 1e-13, 1e-280
_TOLERANCE, _ROUNDING = 1e-8, 1e-13
_BATCH_VALUES = 1 << 19

# Gauss-Lobatto nodes on [0, 1]; their weights; and matrices from values there to the two highest
# Legendre coefficients and to the slope times the weight.
_DEGREE = 12
_POINTS = np.r_[-1, np.sort(legendre.Legendre.basis(_DEGREE).deriv().roots().real), 1]
_NODES = (_POINTS + 1) / 2
_BASIS = legendre.legvander(_POINTS, _DEGREE)
_WEIGHTS = 1 / (_DEGREE * (_DEGREE + 1) * _BASIS[:, -1] ** 2)
_COEFFICIENTS = np.linalg.inv(_BASIS)
_ROUGHNESS = _COEFFICIENTS[-2:].T
_RISE = legendre.legval(_POINTS, legendre.legder(_COEFFICIENTS)) * 2 * _WEIGHTS


def can_integrate(source: Source) -> bool:
    """Not draws, a censored distribution, or one that a transform folds."""
    if source.sample_dims or source.law is None:
        return False
    if source.law.discrete:
        return True
    marginal = of_law(source.law, source.treatment.transform)
    return isinstance(marginal, Continuous) and bool(np.isnan(marginal.atoms[:, 0]).all())


class _Continuous:
    """The rows of one variable, mirrored if the lowest is best."""

    def __init__(self, source: Source, sign: int) -> None:
        assert source.law is not None
        assert source.variable is not None
        marginal = of_law(source.law, source.treatment.transform)
        assert isinstance(marginal, Continuous)
        law = marginal.law
        self._size, self._rows = law.size, source.variable.values.ravel()
        self._cdf: Callable[[np.ndarray], np.ndarray] = (
            law.cdf if sign > 0 else lambda x: law.sf(-x)
        )
        marks = np.hstack([law.ppf(np.array([_TAIL, 0.25])), law.isf(np.array([0.25, _TAIL]))])
        #: For each row: where it starts, its quartiles, and where it ends.
        self.marks = np.sort(sign * marks[self._rows]).clip(-1e300, 1e300)
        self.atoms = np.empty(0)

    def at(self, x: np.ndarray, share: np.ndarray | None) -> np.ndarray:
        """F at ascending points (panels, nodes). Each row is asked only within its own range."""
        points = x.ravel()
        first = points.searchsorted(self.marks[:, 0])
        last = points.searchsorted(self.marks[:, -1], "right")
        found = (np.arange(len(points)) >= last[:, None]).astype(float)
        within = np.arange((last - first).max()) < (last - first)[:, None]
        rows, steps = np.nonzero(within)
        if len(rows):
            asked = np.zeros((self._size, within.shape[1]))
            asked[self._rows[rows], steps] = points[first[rows] + steps]
            found[rows, first[rows] + steps] = self._cdf(asked)[self._rows[rows], steps]
        return found.reshape(-1, *x.shape)


class _Discrete:
    def __init__(self, source: Source, sign: int) -> None:
        assert source.law is not None
        assert source.variable is not None
        rows, transform = source.variable.values.ravel(), source.treatment.transform
        self._tables, marks = [], []
        for values, masses in zip(*(table[rows] for table in tabulate(source.law)), strict=True):
            values, masses = values[masses > _TAIL / 100], masses[masses > _TAIL / 100]
            values = sign * np.asarray(values if transform is None else transform(values), float)
            order = np.argsort(values)
            through = np.r_[0, masses[order].cumsum()] / masses.sum()
            self._tables.append((values[order], through))
            marks.append(values[order[[0, 0, -1, -1]]])
        self.marks = np.array(marks)
        self.atoms = np.unique(np.concatenate([values for values, _ in self._tables]))
        if not np.isfinite(self.atoms).all():
            raise ValueError(f"`transform` is not finite on all values of {str(source.name)!r}.")

    def at(self, x: np.ndarray, share: np.ndarray | None) -> np.ndarray:
        """F on panels with no atom inside. `share` is how much counts of a panel's own atom."""
        middle = x[:, x.shape[1] // 2, None]
        before, through = (
            np.array([sums[values.searchsorted(middle, side)] for values, sums in self._tables])
            for side in ("left", "right")
        )
        return before + (through - before) * (np.ones(x.shape) if share is None else share)


def exact_standings(group: Together, higher: bool, margin: float) -> np.ndarray:
    """The statistics of `best`, in the shape (cells, members, 4)."""
    with np.errstate(all="ignore"):
        contest = _Contest(group, 1 if higher else -1, margin)
        totals, pending = np.zeros((4, group.cells, group.members)), contest.first_panels()
        batch = max(_BATCH_VALUES // (totals[0].size * len(_NODES)), 1)
        work = 0
        while len(pending):
            work += max(len(pending) * totals[0].size, MOST_WORK // _MOST_ROUNDS)
            if work > MOST_WORK:
                raise ValueError(
                    f"These {totals[0].size:,} distributions spread over too many different "
                    "values for an exact answer. Keep fewer with `coords`, or pass draws."
                )
            starts = range(0, len(pending), batch)
            pending = np.vstack([contest.add(pending[i : i + batch], totals) for i in starts])
    first, near, loss, behind = totals.clip(min=0)
    first /= first.sum(axis=1, keepdims=True)
    near = near.clip(first, 1) if margin or contest.tied else first
    loss[contest.heavy_tailed] = np.nan
    return np.stack([first, near, loss, (1 + behind).clip(max=group.members)], axis=-1)


class _Contest:
    """A panel is a row (from, to, share from, share to). That of an atom has from = to."""

    def __init__(self, group: Together, sign: int, margin: float) -> None:
        self._laws = [
            (_Discrete if source.law and source.law.discrete else _Continuous)(source, sign)
            for source in group.sources
        ]
        self._order, self._margin = group.rows[0] - group.rows.min(), margin
        self._marks = np.vstack([law.marks for law in self._laws])[self._order]
        self._atoms = np.unique(np.concatenate([law.atoms for law in self._laws]))
        self.tied = bool(len(self._atoms))
        spread = self._marks[..., 2] - self._marks[..., 1]
        self._scale = spread.max() or 1.0
        #: The cells in which the tails that we leave out would add to the loss.
        reach = self._marks[..., 3] - self._marks[..., 0]
        self.heavy_tailed = (_TAIL * reach > 1e-3 * spread.max(axis=1, keepdims=True)).any(axis=1)

    def first_panels(self) -> np.ndarray:
        low, high = self._marks.min(), self._marks.max()
        room = (high - low) * 1e-3 + np.spacing(max(-low, high))
        jumps = np.r_[self._atoms, self._atoms - self._margin]
        edges = np.unique(np.r_[low - room, jumps.clip(low, high), high + room])
        ends = np.vstack([np.c_[self._atoms, self._atoms], np.c_[edges[:-1], edges[1:]]])
        ends = ends[np.lexsort(ends.T[::-1])]
        return np.c_[ends, np.zeros(len(ends)), np.ones(len(ends))]

    def _at(self, x: np.ndarray, share: np.ndarray | None) -> np.ndarray:
        """F in the shape (cells, members, panels, nodes)."""
        return np.vstack([law.at(x, share) for law in self._laws])[self._order]

    def add(self, panels: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """Add the integrals over the panels that are smooth, and return the halves of the rest."""
        low, high, start, stop = panels.T[:, :, None]
        x = (low + (high - low) * _NODES).clip(low, high)
        x[:, -1:] = high
        own = self._at(x, start + (stop - start) * _NODES)
        reached = self._at(x + self._margin, None) if self._margin or self.tied else None
        top = own.prod(axis=1, keepdims=True)
        curves = [own, top] + ([] if reached is None else [reached, reached.prod(1, keepdims=True)])
        error = np.max([np.abs(f @ _ROUGHNESS).max(axis=(0, 1, 3)) for f in curves], axis=0)
        width = (high - low)[:, 0]
        # Over a wide panel, a small error in F is a large one in the loss.
        allowed = np.maximum(_TOLERANCE / np.maximum(width / self._scale, 1), _ROUNDING)
        # The nodes themselves are rounded, which no halving would mend.
        grain = np.spacing(np.abs(x).max(axis=1) + self._margin * (reached is not None))
        steepest = (own[..., -1] - own[..., 0]).max(axis=(0, 1))
        allowed += np.where(width > 0, 4 * steepest * grain / width, 0)
        divisible = width > np.maximum(4 * grain, _NARROWEST)
        divisible = np.where(width > 0, divisible, (stop - start)[:, 0] > 1e-9)
        rough = (error > allowed) & divisible
        # Mass that floats cannot tell apart, as at the pole of Gamma(0.001), is a tie.
        crowded = own[:, :, ~divisible]
        own[:, :, ~divisible] = crowded[..., :1] * (1 - _NODES) + crowded[..., -1:] * _NODES

        own = own[:, :, ~rough]
        top = own.prod(axis=1, keepdims=True)
        rise = (own - own[..., :1]) @ _RISE
        totals[0] += _integral(_others(own), rise)
        if reached is not None:
            totals[1] += _integral(_others(reached[:, :, ~rough]), rise)
        totals[2] += (own - top) @ _WEIGHTS @ width[~rough]
        above = 1 - own
        totals[3] += _integral(above.sum(axis=1, keepdims=True) - above, rise)
        return _halves(panels[rough])


def _integral(values: np.ndarray, rise: np.ndarray) -> np.ndarray:
    return np.einsum("cmpn,cmpn->cm", values, rise)


def _others(values: np.ndarray) -> np.ndarray:
    """For each member, the product over all the others."""
    zero = values == 0
    values = np.where(zero, 1.0, values)
    other_zeros = zero.sum(axis=1, keepdims=True) - zero
    return np.where(other_zeros, 0.0, values.prod(axis=1, keepdims=True) / values)


def _halves(panels: np.ndarray) -> np.ndarray:
    low, high, start, stop = panels.T
    # A pole at 0 and a heavy tail span many decades, so those are halved instead.
    near, far = np.sort(np.abs([low, high]), axis=0)
    decades = (np.sign(low) * np.sign(high) >= 0) & (far > 16 * near)
    geometric = np.sign(low + high) * np.sqrt(np.maximum(near, far * 1e-4)) * np.sqrt(far)
    middle = np.where(decades, geometric, low + (high - low) / 2)
    middle = np.where((low < 0) & (high > 0), 0.0, middle)
    atom, half = low == high, (start + stop) / 2
    left = np.c_[low, middle, start, np.where(atom, half, stop)]
    right = np.c_[middle, high, np.where(atom, half, start), stop]
    return np.stack([left, right], axis=1).reshape(-1, 4)
