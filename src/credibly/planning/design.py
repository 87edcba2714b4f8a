"""From the arguments of `assurance` to a study."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inputs.arguments import lower_end, one_level, ropes
from ..inputs.options import Options
from ..inputs.select import select
from ..inputs.types import Data, Ends, Kind, Seed
from ..measures.interval import interval_kind, kind_for
from ..messages import choice, unknown
from ..models.conjugate_means import NormalInverseGamma, NormalKnownVariance
from ..models.validation import parts, swept
from .counts import Binomial, Poisson
from .normal import Normal
from .posteriors import SCALES
from .question import Details, Question, Study
from .reading import ARMS, is_value, read_truth
from .simulation import MOST_SIMULATIONS, Experiment, Rehearsals, Simulated, true_values
from .truth import Spread, Truth

_FAMILIES: dict[str, type[Binomial | Poisson | Normal]] = {
    "binomial": Binomial,
    "poisson": Poisson,
    "normal": Normal,
}
_COMPARISONS = {"binomial": SCALES, "poisson": ["difference", "ratio"], "normal": ["difference"]}
_SPELLING = re.compile(rf"(?P<before>.*?)(?P<family>{'|'.join(_FAMILIES)})(?P<after>.*)")
_ARM_WORDS = re.compile(r"(?P<count>|1|one|single|2|two)(arm|armed|sample|group)?s?")
#: How much of a distribution of `truth` may lie outside a rate's range, and be moved to its end.
_STRAY_MASS = 1e-4
_LINE = -np.inf, np.inf

Prior = tuple[float, float] | tuple[tuple[float, float], tuple[float, float]]


def one_number(name: str, value: Any, rule: str) -> float:
    if not is_value(value):
        raise ValueError(f"`{name}` must be one number, got {value!r}.")
    return float(swept(**{name: (float(value), rule)})[0])


def _family(text: object) -> tuple[str, int | None]:
    """The family, and the number of arms if its name has one."""
    found = _SPELLING.fullmatch(re.sub(r"[\W_]", "", str(text).lower()))
    arms = found and _ARM_WORDS.fullmatch(found["before"] + found["after"])
    if not (found and arms):
        raise unknown("family", text, [*_FAMILIES, *(f"two-arm {name}" for name in _FAMILIES)])
    return found["family"], {"": None, "2": 2, "two": 2}.get(arms["count"], 1)


@dataclass(frozen=True)
class Design:
    family: str | Experiment
    truth: Data | None
    rope: Ends | None
    prior: Prior | None
    ci_prob: float
    ci_kind: Kind | None
    null: float | None
    compare: str | None
    sigma: float | None
    simulations: int
    rng: Seed
    options: Options

    def study(self, first_size: float) -> Study:
        if callable(self.family):
            return self._simulated(self.family, first_size)
        family, arms = _family(self.family)
        truth = read_truth(self.truth, arms == 2, self.options)
        arms = arms or len(truth.arms)
        if arms != len(truth.arms) and (family, arms) != ("normal", 2):
            wanted = "a pair (control, treatment)" if arms == 2 else "one quantity"
            raise ValueError(f"For the family {self.family!r}, `truth` must be {wanted}.")
        compare = self._comparison(family, arms)
        priors = self._priors(family, arms)
        details: Details = {
            "family": family,
            "arms": arms,
            "compare": compare if arms == 2 else None,
            "truth": truth.words,
            "true_difference": 1 if arms > len(truth.arms) else None,
            "prior": _prior_words(family, priors),
        }
        kind = interval_kind(self.ci_kind or ("eti" if SCALES[compare].ratio else "hdi"))
        model = _FAMILIES[family]
        if issubclass(model, Normal):
            sigma = self._sigma(details)
            question = self._question(kind, _LINE, 0.0, details)
            return Normal(truth, priors[0], sigma, arms, question, details)
        self._refuse("sigma", "the normal family")
        _check_rates(truth, model.top)
        null, support = None, (0.0, model.top)
        if arms == 2:
            null, support = (
                (1.0, (0.0, np.inf)) if SCALES[compare].ratio else (0.0, (-model.top, model.top))
            )
        question = self._question(kind, support, null, details)
        return model(truth, priors, SCALES[compare], support, question, details)

    def _refuse(self, keyword: str, place: str) -> None:
        if getattr(self, keyword) is not None:
            raise ValueError(f"`{keyword}` applies only to {place}. Leave it out.")

    def _comparison(self, family: str, arms: int) -> str:
        if arms == 1:
            self._refuse("compare", "two arms")
        asked = re.sub(r"[\s-]", "_", self.compare or "difference")
        return choice(f"`compare` for a {family} study:", asked, _COMPARISONS[family])

    def _priors(self, family: str, arms: int) -> list[tuple[float, float]]:
        model = _FAMILIES[family]
        given: Any = model.usual_prior if self.prior is None else self.prior
        each = [given] * arms
        if arms == 2 and family != "normal" and np.ndim(np.array(given, object)) == 2:
            each = list(parts(given, *ARMS))
        rules = model.prior_parts.items()

        def checked(prior: Any) -> tuple[float, float]:
            first, second = (
                one_number(f"prior_{name}", value, rule)
                for (name, rule), value in zip(rules, parts(prior, *model.prior_parts), strict=True)
            )
            return first, second

        return list(map(checked, each))

    def _sigma(self, details: Details) -> float:
        """As given; else a pilot's; else 1, which puts everything in standard deviations."""
        sigma, pilot = self.sigma, self.truth
        pilots = pilot if isinstance(pilot, tuple | list) else [pilot]
        if sigma is None and (
            known := [p for p in pilots if isinstance(p, NormalKnownVariance | NormalInverseGamma)]
        ):
            sds = {
                float(sd)
                for own in known
                for sd in np.ravel(own.sigma if isinstance(own, NormalKnownVariance) else own.sd)
            }
            if len(sds) > 1 or any((own.n <= 1).any() for own in known):
                raise ValueError(
                    "This pilot does not settle the sd of one observation. Give it as `sigma`."
                )
            sigma, details["sigma_from"] = sds.pop(), "pilot"
        elif sigma is None:
            sigma, details["sigma_from"] = 1.0, "default"
        details["sigma"] = sigma = one_number("sigma", sigma, "positive")
        return sigma

    def _question(
        self, kind: str, support: tuple[float, float], usual_null: float | None, details: Details
    ) -> Question:
        """A quantity without a null of its own takes the middle of the ROPE, or has none."""
        low, high = self._rope(support)
        low = float(lower_end(low, usual_null == 1, kind))
        null = usual_null if self.null is None else one_number("null", self.null, "finite")
        if null is None and support[0] < low <= high < support[1]:
            null, details["null_from"] = float(f"{(low + high) / 2:.14g}"), "rope"
        if null is not None and not support[0] < null < support[1]:
            raise ValueError(
                f"`null` must lie between {support[0]:g} and {support[1]:g}, got {null:g}."
            )
        details["ci_kind"] = kind
        prob = one_level(self.ci_prob, "ci_prob")
        return Question(low, high, np.nan if null is None else null, prob, kind)

    def _rope(self, support: tuple[float, float] = _LINE) -> tuple[float, float]:
        low, high = (end.item() for end in ropes(select({"effect": [0.0]}), self.rope))
        least, most = support
        covers, misses = low <= least and high >= most, high <= least or low >= most
        meant_for_a_difference = support == (0, np.inf) and -np.inf < low < 0
        if covers or misses or meant_for_a_difference:
            raise ValueError(
                f"The ROPE ({low:g}, {high:g}) does not suit a quantity that runs from {least:g} "
                f"to {most:g}. Give it on that scale."
            )
        return low, high

    def _simulated(self, experiment: Experiment, first_size: float) -> Simulated:
        for keyword in ("prior", "compare", "sigma"):
            self._refuse(keyword, "a named family, since a function makes its own posterior")
        count = int(one_number("simulations", self.simulations, "whole"))
        if not 10 <= count <= MOST_SIMULATIONS:
            raise ValueError(
                f"`simulations` must be from 10 to {MOST_SIMULATIONS:,}, got {count:,}."
            )
        rng, of_posterior = np.random.default_rng(self.rng), self.options.copy()
        of_truth = Options(
            weights=of_posterior.pop("weights", None), skipna=of_posterior.pop("skipna", False)
        )
        truths, words = true_values(self.truth, count, rng, of_truth)
        rehearsals = Rehearsals(
            experiment, truths, rng.integers(2**63, size=count).tolist(), of_posterior
        )
        selection = rehearsals.selected(rehearsals.posterior(0, first_size))
        (source,) = selection
        name = getattr(experiment, "__name__", "")
        details: Details = {
            "function": name if name.isidentifier() else "",
            "truth": words,
            "simulations": count,
            "seed": int(self.rng) if isinstance(self.rng, int | np.integer) else None,
        }
        support, (low, high) = _LINE, self._rope()
        if source.law and not (source.sample_dims or source.treatment.transform):
            least, most = source.law.ppf(np.array([0.0, 1.0]))[0]
            support = (least, most) if least == 0 and most in (1, np.inf) else _LINE
        # Such as a proportion, of which 0 is no null.
        elsewhere = np.isfinite([low, high]).all() and not low <= source.null <= high
        null = None if elsewhere or source.null <= support[0] else source.null
        question = self._question(kind_for(selection, self.ci_kind), support, null, details)
        return Simulated(rehearsals, question, details)


def _prior_words(family: str, priors: list[tuple[float, float]]) -> str:
    words = [_FAMILIES[family].prior_words(*prior) for prior in priors]
    if len(set(words)) == 1:
        return words[0] + (" in each arm" if len(words) == 2 else "")
    return f"{words[0]} under control and {words[1]} under treatment"


def _check_rates(truth: Truth, top: float) -> None:
    for arm in truth.arms:
        rates, weights = arm.nodes()
        if weights[(rates < 0) | (rates > top)].sum() > (
            _STRAY_MASS if isinstance(arm, Spread) else 0
        ):
            span = "from 0 to 1" if top == 1 else "0 or more"
            raise ValueError(
                f"A true rate must be {span}, and `truth` is {truth.words}. For draws on another "
                "scale, give `transform`."
            )
