"""What is taken to be true while planning: values, distributions or draws, for one arm or two."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from ..marginals.laws import Function
from .posteriors import Scale
from .question import LIMITS, Question

_POINTS, _WEIGHTS = special.roots_sh_legendre(8)
_LAST_SCORE = 5.5
_NO_BREAKS = np.empty(0)
_NOTHING = np.zeros(1), np.ones(1)


class Belief(ABC):
    """About one number."""

    @abstractmethod
    def nodes(self, breaks: np.ndarray = _NO_BREAKS, step: float = 0.5) -> tuple[np.ndarray, ...]:
        """Values and weights that average any function which is smooth between the `breaks`."""


@dataclass
class Values(Belief):
    values: np.ndarray
    weights: np.ndarray

    def nodes(self, breaks: np.ndarray = _NO_BREAKS, step: float = 0.5) -> tuple[np.ndarray, ...]:
        return self.values, self.weights


@dataclass
class Spread(Belief):
    """A continuous distribution."""

    ppf: Function
    cdf: Function

    def nodes(self, breaks: np.ndarray = _NO_BREAKS, step: float = 0.5) -> tuple[np.ndarray, ...]:
        """Gauss-Legendre over the quantiles, in panels that end every `step` normal scores."""
        edges = special.ndtr(np.arange(-_LAST_SCORE, _LAST_SCORE + step / 2, step))
        own = self.cdf(breaks).clip(edges[0], edges[-1]) if breaks.size else breaks
        edges = np.unique(np.concatenate([[0], edges, own, [1]]))
        widths = np.diff(edges)[:, None]
        return self.ppf((edges[:-1, None] + widths * _POINTS).ravel()), (widths * _WEIGHTS).ravel()


@dataclass
class Truth:
    #: One, or the control's and the treatment's.
    arms: Sequence[Belief]
    #: Whether the arms' values are joint draws. Otherwise they are independent.
    paired: bool
    words: str

    @np.errstate(all="ignore")
    def below(self, marks: np.ndarray, scale: Scale, noise: float = 0.0) -> np.ndarray:
        """The chance that the value, or the contrast, lies below each mark.

        `noise` is the sd of a normal error that is added. The widest of the independent terms
        gives its distribution function, which is then smooth over the nodes of the others.
        """
        signs = (-1.0, 1.0)[-len(self.arms) :]
        terms = [_on_scale(arm, scale, sign) for arm, sign in zip(self.arms, signs, strict=True)]
        if self.paired:
            (control, weights), (treatment, _) = (term.nodes() for term in terms)
            terms = [Values(control + treatment, weights)]
        if noise:
            terms.append(
                Spread(lambda p: noise * special.ndtri(p), lambda x: special.ndtr(x / noise))
            )
        *others, widest = sorted(terms, key=_width)
        step = 0.05 if sum(_size(term) > 1 for term in others) < 2 else 0.5
        nodes = sorted((term.nodes(step=step) for term in others), key=lambda own: -len(own[0]))
        (values, weights), outer, *_ = *nodes, _NOTHING, _NOTHING
        cdf, marks = _cdf(widest), scale.difference(marks)
        finite = np.isfinite(marks)
        found = (marks > 0).astype(float)
        found[finite] = sum(
            weight * (cdf(marks[finite, None] - values - value) @ weights)
            for value, weight in zip(*outer, strict=True)
        )
        return found

    @np.errstate(all="ignore")
    def ceilings(
        self, question: Question, scale: Scale, support: tuple[float, float] = (-np.inf, np.inf)
    ) -> dict[str, float]:
        """The chances in an endless study. A truth that lies on a mark is never decided."""
        marks = question.marks
        slack = 1e-12 * np.maximum(np.abs(marks), np.abs(self.arms[0].nodes()[0]).min())
        beside = np.where(np.isfinite(marks), marks + slack * np.where(LIMITS, -1, 1), marks)
        beside = np.select([marks <= support[0], marks > support[1]], [-np.inf, np.inf], beside)
        return question.chances(question.with_open_ends(self.below(beside, scale)))


def _size(term: Belief) -> float:
    return len(term.values) if isinstance(term, Values) else np.inf


def _width(term: Belief) -> float:
    """Values come before any distribution, and the fewest first."""
    if isinstance(term, Spread):
        return float(np.ptp(term.ppf(np.array([0.1, 0.9]))))
    return -1 / _size(term)


def _cdf(term: Belief) -> Function:
    if isinstance(term, Spread):
        return term.cdf
    values, weights = term.nodes()
    order = values.argsort()
    totals = np.append(0, weights[order].cumsum())
    return lambda x: totals[values[order].searchsorted(x)]


def _on_scale(arm: Belief, scale: Scale, sign: float) -> Belief:
    if not isinstance(arm, Spread):
        values, weights = arm.nodes()
        return Values(sign * scale.to(values), weights)
    if sign > 0:
        return Spread(lambda p: scale.to(arm.ppf(p)), lambda x: arm.cdf(scale.inverse(x)))
    return Spread(lambda p: -scale.to(arm.ppf(1 - p)), lambda x: 1 - arm.cdf(scale.inverse(-x)))
