"""Studies that count successes or events: a sum over every result that can arise."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import special

from ..display.words import given
from .limits import Limits, banded
from .posteriors import Betas, Gammas, Rates, Scale
from .question import GOALS, MARKS_OF, Details, Figures, Question, Study
from .truth import Belief, Truth

MOST_TRIALS = 10_000_000
#: How many different counts an arm may come to, for one arm and for two.
_MOST_COUNTS = 500_000, 50_000
_MOST_TERMS, _TERMS_A_BLOCK = 400_000_000, 1 << 19
_NEGLIGIBLE = 1e-12
#: Under a smaller shape, the mass of a posterior lies nearer to 0 or 1 than floats can tell.
_LEAST_SHAPE = 0.25
_PHASES = np.arange(8)[:, None, None] / 8


class Chances(NamedTuple):
    """For each of some true values, the chance of a stretch of counts."""

    counts: np.ndarray
    chances: np.ndarray

    def from_(self, least: int) -> "Chances":
        return Chances(self.counts - least, self.chances)


_NO_CONTROL = Chances(np.zeros((1, 1), int), np.ones((1, 1)))
Block = tuple[np.ndarray, Chances, Chances]


@dataclass
class Counts(Study):
    truth: Truth
    priors: Sequence[tuple[float, float]]
    scale: Scale
    #: Of the rate, or of the contrast.
    support: tuple[float, float]
    question: Question
    details: Details
    top: ClassVar[float]

    def __post_init__(self) -> None:
        nodes = [arm.nodes()[0].clip(0, self.top) for arm in self.truth.arms]
        self._greatest = max(max(own.max() for own in nodes), 1e-9)
        span = max(np.ptp(own) for own in nodes)
        variance = min(self._greatest, self.top / 4)
        most = min(
            MOST_TRIALS / (self._greatest if self.top > 1 else 1),
            _MOST_COUNTS[len(nodes) - 1] / max(span, 1e-300),
            (_MOST_TERMS / max(map(len, nodes)) / 16) ** 2 / variance,
        )
        self.most = max(int(float(f"{most:.2g}")), 1)
        self.settled = max(Study.settled, 20 * max(map(self._worth, self.priors)))

    @abstractmethod
    def _worth(self, prior: tuple[float, float]) -> float:
        """The size of a study that says as much as the prior."""

    @abstractmethod
    def _posteriors(self, prior: tuple[float, float], counts: np.ndarray, n: float) -> Rates: ...

    @abstractmethod
    def _log_chances(self, rates: np.ndarray, counts: np.ndarray, n: float) -> np.ndarray: ...

    @abstractmethod
    def _breaks(self, n: float) -> np.ndarray:
        """Rates that lie two standard errors apart."""

    def ceilings(self) -> Mapping[str, float]:
        return self.truth.ceilings(self.question, self.scale, self.support)

    def _reach(self, rates: np.ndarray, n: float) -> int:
        return int(7.5 * np.sqrt(n * rates * (1 - rates / self.top)).max() + 12)

    def _window(self, rates: np.ndarray, n: float) -> tuple[int, int]:
        """The least count that any of these rates can give, and the one past the greatest."""
        reach = self._reach(rates, n)
        least, most = int(n * rates.min()) - reach, int(n * rates.max()) + reach
        return max(least, 0), int(min(most, n * self.top)) + 1

    def _chances(self, rates: np.ndarray, n: float, window: tuple[int, int]) -> Chances:
        reach = self._reach(rates, n)
        width = min(2 * reach + 1, window[1] - window[0])
        starts = ((n * rates).astype(int) - reach).clip(window[0], window[1] - width)
        counts = starts[:, None] + np.arange(width)
        chances = np.exp(self._log_chances(rates[:, None], counts, n))
        return Chances(counts, chances / chances.sum(axis=1, keepdims=True))

    def _slices(self, rates: np.ndarray, n: float) -> Iterator[slice]:
        step = max(_TERMS_A_BLOCK // (2 * self._reach(rates, n)), 1)
        return (slice(start, start + step) for start in range(0, len(rates), step))

    def _predictive(self, arm: Belief, n: float) -> Chances:
        rates, weights = arm.nodes(self._breaks(n))
        rates = rates.clip(0, self.top)
        least, end = window = self._window(rates, n)
        total = np.zeros(end - least)
        for own in self._slices(rates, n):
            counts, chances = self._chances(rates[own], n, window).from_(least)
            total += np.bincount(counts.ravel(), (weights[own, None] * chances).ravel(), len(total))
        kept = (total.cumsum() > _NEGLIGIBLE) & (total[::-1].cumsum()[::-1] > _NEGLIGIBLE)
        return Chances(least + np.flatnonzero(kept)[None], total[None, kept] / total[kept].sum())

    def _results(self, n: float) -> tuple[list[np.ndarray], Iterator[Block]]:
        """Each arm's counts; and blocks of weighted truths, under which they are independent."""
        if not self.truth.paired:
            arms = [self._predictive(arm, n) for arm in self.truth.arms]
            *_, control, treatment = _NO_CONTROL, *(own.from_(own.counts[0, 0]) for own in arms)
            return [own.counts[0] for own in arms], iter([(np.ones(1), control, treatment)])
        rates = [arm.nodes()[0].clip(0, self.top) for arm in self.truth.arms]
        weights, windows = self.truth.arms[0].nodes()[1], [self._window(own, n) for own in rates]

        def block(part: slice) -> Block:
            control, treatment = (
                self._chances(own[part], n, window).from_(window[0])
                for own, window in zip(rates, windows, strict=True)
            )
            return weights[part], control, treatment

        return [np.arange(*own) for own in windows], map(block, self._slices(rates[0], n))

    @np.errstate(all="ignore")
    def figures(self, n: float) -> Figures:
        counts, blocks = self._results(n)
        arms = [self._posteriors(*own, n) for own in zip(self.priors, counts, strict=True)]
        if len(arms) == 2 and min(arm.least_shape.min() for arm in arms) < _LEAST_SHAPE:
            raise ValueError(
                f"At n = {n:,g} an arm may have no events, or nothing else, and this prior then "
                f"leaves no posterior that can be compared. Give shapes of {_LEAST_SHAPE} or more."
            )
        limits = Limits(arms, self.scale, self.question)
        cuts = limits.cuts()
        short, whole, width = _totals(limits, cuts.first, blocks)
        before, at = np.diff(short, axis=0)
        moved = limits.corrections(cuts, before > _NEGLIGIBLE * 100, at > _NEGLIGIBLE * 100)
        columns = self.question.chances(np.choose(moved + 1, short), whole)
        columns["mean_width"] = np.inf if self.question.one_sided else width
        # The cuts drift across the whole numbers as n grows. Rows that do so in step make teeth.
        drift = (np.maximum(before, at) * ((cuts.fraction + _PHASES) % 1)).sum(axis=-1)
        teeth = {goal: 1.5 * np.ptp(drift, axis=0)[MARKS_OF[goal]].sum() for goal in GOALS}
        if len(arms) == 2:
            return Figures(columns, teeth)
        critical = (counts[0][0] + cuts.first + moved)[:, 0]
        return Figures(columns, teeth, {g: tuple(critical[MARKS_OF[g]].tolist()) for g in GOALS})


def _totals(
    limits: Limits, cuts: np.ndarray, blocks: Iterator[Block]
) -> tuple[np.ndarray, np.ndarray, float]:
    """For each count of the control, its chance together with a count of the treatment below each
    cut, moved by -1, 0 and 1; its own chance; and the mean width."""
    rows, columns = limits.rows.matrix, limits.columns.matrix
    widths = np.diff(limits.at_nodes)[..., 0]
    short, whole, width = np.zeros((3, *cuts.shape)), np.zeros(cuts.shape[1]), 0.0
    for weights, control, treatment in blocks:
        places, shares = control.counts.ravel(), weights[:, None] * control.chances
        whole += np.bincount(places, shares.ravel(), len(whole))
        below = np.pad(treatment.chances.cumsum(axis=1), ((0, 0), (1, 0)))
        for move, mark in np.ndindex(short.shape[:2]):
            own = cuts[mark][control.counts] - treatment.counts[:, :1] + move - 1
            under = np.take_along_axis(below, own.clip(0, below.shape[1] - 1), axis=1)
            short[move, mark] += np.bincount(places, (shares * under).ravel(), len(whole))
        left = banded(control.counts, shares, rows.shape[0]) @ rows
        width += ((left.T @ (banded(*treatment, columns.shape[0]) @ columns)) * widths).sum()
    return short, whole, width


class Binomial(Counts):
    top = 1.0
    usual_prior, prior_parts = (1, 1), {"a": "positive", "b": "positive"}

    @staticmethod
    def prior_words(a: float, b: float) -> str:
        return f"Beta({given(a)}, {given(b)})"

    def _worth(self, prior: tuple[float, float]) -> float:
        return sum(prior) - 2

    def _posteriors(self, prior: tuple[float, float], counts: np.ndarray, n: float) -> Rates:
        return Betas(prior[0] + counts, prior[1] + (n - counts))

    def _log_chances(self, rates: np.ndarray, counts: np.ndarray, n: float) -> np.ndarray:
        every = np.arange(counts.min(), counts.max() + 1)
        ways = -special.betaln(every + 1, n - every + 1) - np.log(n + 1)
        powers = special.xlogy(counts, rates) + special.xlog1py(n - counts, -rates)
        return ways[counts - every[0]] + powers

    def _breaks(self, n: float) -> np.ndarray:
        return np.sin(np.arange(0, np.pi / 2, n**-0.5)) ** 2


class Poisson(Counts):
    top, whole_sizes = np.inf, False
    usual_prior, prior_parts = (0.5, 0), {"shape": "positive", "rate": "non-negative"}

    @staticmethod
    def prior_words(shape: float, rate: float) -> str:
        return f"Gamma({given(shape)}, rate {given(rate)})"

    def _worth(self, prior: tuple[float, float]) -> float:
        return max(prior[1], prior[0] / self._greatest)

    def _posteriors(self, prior: tuple[float, float], counts: np.ndarray, n: float) -> Rates:
        return Gammas(prior[0] + counts, np.array(prior[1] + n))

    def _log_chances(self, rates: np.ndarray, counts: np.ndarray, n: float) -> np.ndarray:
        every = np.arange(counts.min(), counts.max() + 1)
        orders = special.gammaln(every + 1)[counts - every[0]]
        return special.xlogy(counts, n * rates) - n * rates - orders

    def _breaks(self, n: float) -> np.ndarray:
        return np.arange(0, self._greatest**0.5, n**-0.5) ** 2
