"""Studies of a mean with a known sd, whose interval has the same width whatever the data."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import stats

from ..display.words import given
from ..marginals.continuous import Continuous
from ..marginals.kinds import KINDS
from ..marginals.laws import Law
from .posteriors import SCALES
from .question import LIMITS, Details, Figures, Question, Study
from .truth import Truth


@dataclass
class Normal(Study):
    truth: Truth
    #: The centre and the sd, for the mean of each arm.
    prior: tuple[float, float]
    sigma: float
    arms: int
    question: Question
    details: Details
    most = 10**12
    usual_prior, prior_parts = (0, np.inf), {"centre": "finite", "sd": "scale"}

    def __post_init__(self) -> None:
        self._worth = (self.sigma / self.prior[1]) ** 2
        self.settled = max(Study.settled, 20 * self._worth)
        standard = Continuous(Law(stats.norm()))
        self._scores = KINDS[self.question.kind].find(standard, self.question.prob).ravel()[:2]

    @staticmethod
    def prior_words(centre: float, sd: float) -> str:
        return "flat" if sd == np.inf else f"Normal({given(centre)}, sd {given(sd)})"

    def ceilings(self) -> Mapping[str, float]:
        return self.truth.ceilings(self.question, SCALES["difference"])

    @np.errstate(invalid="ignore")  # An open end of the ROPE may meet an infinite limit.
    def figures(self, n: float) -> Figures:
        """The posterior's centre is `trust` times the estimate, plus the prior's `pull`."""
        trust = n / (n + self._worth)
        pull = (1 - trust) * self.prior[0] if self.arms == 1 else 0.0
        error = self.sigma * np.sqrt(self.arms / n)
        reach = self._scores * error * np.sqrt(trust)
        estimates = (self.question.marks - reach[LIMITS] - pull) / trust
        short = self.truth.below(estimates, SCALES["difference"], error)
        chances = self.question.chances(self.question.with_open_ends(short))
        return Figures(chances | {"mean_width": reach[1] - reach[0]})
