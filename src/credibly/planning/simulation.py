"""Studies of the user's own model, by simulation."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
from scipy import stats

from ..display.words import given, joined
from ..engine.evaluate import DRAWS, Columns
from ..engine.joint import Joint
from ..engine.mapper import least_draws, map_rows
from ..engine.workers import Progress
from ..inputs.containers import Labelled
from ..inputs.options import Options
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data
from ..marginals.base import Marginal
from ..measures.interval import holds, limits_of
from ..measures.rope import DECISIONS, decide
from ..messages import listed, warn
from ..models.conjugate import Conjugate
from ..models.conjugate_means import NormalInverseGamma
from .counts import MOST_TRIALS
from .question import COLUMNS, Details, Figures, Question, Study
from .reading import ARMS, draws_of, in_words, is_pair, is_value
from .truth import Values

#: Takes a true value, a size and a generator; simulates data; and returns their posterior.
Experiment: TypeAlias = Callable[[Any, int, np.random.Generator], Data]
SIMULATIONS, MOST_SIMULATIONS = 1000, 1_000_000


def true_values(
    truth: Any, count: int, rng: np.random.Generator, options: Options
) -> tuple[list[Any], str]:
    """One for each study, in the form of `truth` (a value, a pair or a dict); and its words."""
    if truth is None or is_value(truth):
        return [truth] * count, "" if truth is None else given(truth)
    if is_pair(truth, options):
        pairs, words = true_values(dict(zip(ARMS, truth, strict=True)), count, rng, options)
        return [tuple(pair.values()) for pair in pairs], words
    if not isinstance(truth, dict):
        drawn, said = _drawn(truth, count, rng, options)
        if len(drawn) > 1:
            return _by_study(
                drawn
            ), f"uncertain ({', '.join(map(str, drawn))}; drawn for each study)"
        return list(drawn.popitem()[1]), said.popitem()[1]
    fixed = {name: own for name, own in truth.items() if is_value(own)}
    uncertain = {
        name: own.posterior if isinstance(own, Conjugate) else own
        for name, own in truth.items()
        if name not in fixed
    }
    drawn, said = _drawn(uncertain, count, rng, options) if uncertain else ({}, {})
    each = {name: [fixed[name]] * count if name in fixed else drawn[name] for name in truth}
    said |= {name: given(value) for name, value in fixed.items()}
    return _by_study(each), joined([f"{said[name]} for {name}" for name in truth])


def _drawn(
    data: Any, count: int, rng: np.random.Generator, options: Options
) -> tuple[dict[Any, np.ndarray], dict[Any, str]]:
    """For each variable, its value in each study, and its words."""
    selection = select(data, **options)
    joint = Joint(selection, rng)
    found = {own.name: draws_of(joint, own, options.get("skipna", False)) for own in selection}
    weights = np.min([weights for _, weights in found.values()], axis=0)
    picked = rng.choice(len(weights), count, p=weights / weights.sum())
    return (
        {name: values[picked] for name, (values, _) in found.items()},
        {
            name: _words(values[weights > 0], weights[weights > 0])
            for name, (values, _) in found.items()
        },
    )


def _by_study(values: dict[Any, Any]) -> list[dict[Any, Any]]:
    return [dict(zip(values, own, strict=True)) for own in zip(*values.values(), strict=True)]


def _words(values: np.ndarray, weights: np.ndarray) -> str:
    if values.ndim > 1:
        return "uncertain"
    return in_words(Values(values.astype(float), weights), "drawn for each study")


@dataclass
class Rehearsals:
    """Every size meets the same truths and the same random numbers, so sizes compare well."""

    experiment: Experiment
    truths: list[Any]
    seeds: list[int]
    #: The shared keywords that apply to each posterior.
    options: Options

    def posterior(self, turn: int, n: float) -> Any:
        found = self.experiment(self.truths[turn], int(n), np.random.default_rng(self.seeds[turn]))
        if found is None:
            raise TypeError("The function returned None. Return the posterior of the study.")
        return found.posterior["mu"] if isinstance(found, NormalInverseGamma) else found

    def selected(self, posterior: Any) -> Selection:
        selection = select(posterior, **self.options)
        if selection.size != 1:
            raise ValueError(
                f"The function returned {selection.size:,} quantities, in "
                f"{listed(own.name for own in selection)}. Return the one that decides the study, "
                "or choose it with `var_names` or `coords`."
            )
        return selection

    def batches(self, n: float) -> Iterator[Selection]:
        with closing(Progress(len(self.seeds))) as progress:
            waiting: list[Any] = []
            for turn in range(len(self.seeds)):
                posterior = self.posterior(turn, n)
                progress.computed += 1
                progress.show()
                frozen = None if self.options else _frozen(posterior)
                if frozen is None:
                    yield self.selected(posterior)
                else:
                    waiting.append(frozen)
        for _, alike in groupby(waiting, lambda own: (own.dist.name, len(own.args), *own.kwds)):
            yield select(_stacked(list(alike)))


def _frozen(posterior: Any) -> Any:
    """A single one of SciPy's named distributions, which are far quicker taken together."""
    found = posterior.posterior if isinstance(posterior, Conjugate) else posterior
    found = found.distribution if isinstance(found, Labelled) else found
    if not isinstance(found, stats.distributions.rv_frozen):
        return None
    named = type(getattr(stats, found.dist.name, None)) is type(found.dist)
    return found if named and not any(map(np.ndim, (*found.args, *found.kwds.values()))) else None


def _stacked(alike: list[Any]) -> Any:
    keywords = {name: np.array([own.kwds[name] for own in alike]) for name in alike[0].kwds}
    if not (keywords or alike[0].args):
        keywords = {"loc": np.zeros(len(alike))}
    return alike[0].dist(*np.array([own.args for own in alike]).T, **keywords)


def _error(column: str, values: np.ndarray) -> float:
    with np.errstate(invalid="ignore"):
        error = values.std(ddof=1) / len(values) ** 0.5
    if column == "mean_width":
        return 0.0 if error < 1e-13 * values.mean() else error
    # Where all simulations agree, the error is still that of one dissenting.
    return np.maximum(error, 1 / len(values))


@dataclass
class Simulated(Study):
    rehearsals: Rehearsals
    question: Question
    details: Details
    most = MOST_TRIALS

    def figures(self, n: float) -> Figures:
        parts = [map_rows(own, self._answers, quiet=True) for own in self.rehearsals.batches(n)]
        found = {name: np.concatenate([part[name] for part in parts]) for name in COLUMNS}
        count = len(found["mean_width"])
        if failed := np.isnan(found["mean_width"]).sum():
            raise ValueError(
                f"At n = {n:,g}, {failed:,} of the {count:,} simulated posteriors have NaN draws, "
                "and so no interval. Mend the function, or start from a greater n."
            )
        if (fewest := min(part[DRAWS].min() for part in parts)) < least_draws(self.question.prob):
            warn(f"A simulated posterior has only {fewest:.0f} draws, too few for this interval.")
        errors = {f"mcse_{name}": _error(name, own) for name, own in found.items()}
        return Figures({name: own.mean() for name, own in found.items()} | errors)

    def _answers(self, marginal: Marginal) -> Columns:
        asked = self.question
        limits = limits_of(marginal, np.array(asked.prob), asked.kind)[:, 0]
        codes = decide(marginal, limits, *np.outer([asked.low, asked.high], np.ones(len(limits))))
        found = {
            f"p_{word}": np.where(np.isnan(asked.low), np.nan, codes == DECISIONS.index(word))
            for word in ("accept", "reject", "undecided")
        }
        held = holds(limits[..., 0], limits[..., 1], asked.null).any(axis=1)
        found["p_excludes_null"] = np.where(np.isnan(asked.null), np.nan, ~held)
        return found | {"mean_width": np.nansum(np.diff(limits), axis=(1, 2))}
