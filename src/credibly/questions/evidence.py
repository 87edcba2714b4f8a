"""The probability of one hypothesis, and its Bayes factor. Arrays have a row for each answer."""

import math

import numpy as np
import xarray as xr
from scipy.special import gammaincinv

from ..engine.evaluate import DRAWS, Columns
from ..engine.joint import Joint
from ..engine.mapper import map_rows
from ..inputs.reserved import DRAW_WEIGHT
from ..marginals.base import Marginal
from ..marginals.local_fit import NEAR
from ..marginals.taking import rows_of
from ..stats.bayes_factor import bayes_factor
from .evaluation import Evaluator
from .syntax import Node, combined

#: What a Bayes factor is, where it is only a bound, by whether it is at least and at most.
_BOUNDS = np.array([["", "upper"], ["lower", ""]])


def chances(joint: Joint, name: str, truth: xr.Variable, quiet: bool = False) -> Columns:
    """The share of the draws in which it is true, with its Monte Carlo error."""

    def statistic(marginal: Marginal) -> Columns:
        probability = marginal.moments()[0].clip(0, 1)
        independent = np.sqrt(probability * (1 - probability) / marginal.draws)
        error = marginal.diagnostics().mcse_mean if joint.treatment.chained else independent
        # Where all draws agree, one more could still differ.
        error = np.where(marginal.constant, 1 / marginal.draws, error)
        return {"probability": probability, "mcse": error}

    found = map_rows(joint.selected({name: truth}), statistic, quiet=quiet)
    if joint.treatment.on_grid:
        found[DRAWS], found["mcse"] = np.where(found[DRAWS], np.inf, 0), found["mcse"] * np.nan
    return found


def _sides(found: Columns) -> tuple[np.ndarray, np.ndarray]:
    """The shares for and against, and whether each is only an upper 95% bound."""
    shares = np.array([found["probability"], 1 - found["probability"]])
    counts = shares * found[DRAWS]
    scarce = counts < NEAR / 2
    return np.where(scarce, gammaincinv(counts + 1, 0.95) / found[DRAWS], shares), scarce


def change_in_odds(after: Columns, before: Columns) -> Columns:
    """The Bayes factor of a hypothesis over its negation, and over the model without it."""
    with np.errstate(all="ignore"):
        (held, failed), (seldom, mostly) = _sides(after)
        (expected, unexpected), (rare, usual) = _sides(before)
        factor = (held / failed) / (expected / unexpected)
        unrestricted = after["probability"] / before["probability"]
    at_least, at_most = mostly | rare, seldom | usual
    return {
        "prior_probability": before["probability"],
        "bayes_factor": np.where(at_least & at_most, np.nan, factor),
        "bound": _BOUNDS[at_least * 1, at_most * 1],
        "bayes_factor_unrestricted": np.where(seldom | rare, np.nan, unrestricted),
    }


def density_of_gap(evaluator: Evaluator, tree: Node, text: str) -> np.ndarray | None:
    """The density of left minus right at 0, if one side is a distribution and the other is apart.

    It is then the mean of that distribution's density at the other side's values.
    """
    for side, other in (tree.parts, tree.parts[::-1]):
        name, at = side.reference
        source = evaluator.sources[name] if side.kind == "reference" else None
        if source is None or source.sample_dims or source.treatment.transform is not None:
            continue
        assert source.law is not None
        assert source.variable is not None
        same = [
            own for variable, own in (n.reference for n in other.references) if variable == name
        ]
        apart = all(any(own.get(dim, place) != place for dim, place in at.items()) for own in same)
        if not apart or any(s.sample_dims for s in evaluator.sources.values()):
            continue
        sizes = {dim: s.dataset.sizes[dim] for dim, s in evaluator.owners(tree, text).items()}
        law = rows_of(source.law, source.variable.isel(at).set_dims(sizes).values.ravel())
        if law is None or law.discrete:
            continue
        values = evaluator.draws(other, text).set_dims(sizes | evaluator.joint.sizes).values
        heights = law.density(values.reshape(law.size, -1))
        # Otherwise it rests on a few draws in a tail.
        if (heights.max(axis=1) < heights.sum(axis=1) / 100).all():
            return heights.mean(axis=1)
    return None


def point_test(name: str, text: str, tree: Node, after: Evaluator, before: Evaluator) -> Columns:
    """The Savage-Dickey ratio, in favour of the equality or the difference that `tree` states."""
    equal, gap = tree.operators[0] == "==", combined("-", *tree.parts)
    posterior, prior = (density_of_gap(own, tree, text) for own in (after, before))
    if posterior is not None and prior is not None:
        return {"bayes_factor": posterior / prior if equal else prior / posterior}
    drawn = ((own.joint, own.draws(gap, text)) for own in (after, before))
    return _from_draws(name, equal, *drawn)


def _from_draws(
    name: str, equal: bool, after: tuple[Joint, xr.Variable], before: tuple[Joint, xr.Variable]
) -> Columns:
    def as_draws(joint: Joint, gap: xr.Variable) -> xr.DataArray:
        rows = math.prod(gap.shape[len(joint.sizes) :])
        dims = ("chain", "draw") if joint.chains_apart else ("draw",)
        shape = (joint.sizes["chain"], -1) if joint.chains_apart else (-1,)
        weights = joint.weights
        coords = {} if weights is None else {DRAW_WEIGHT: (dims, weights.values.reshape(shape))}
        return xr.DataArray(gap.values.reshape(*shape, rows), coords, (*dims, " row"), name)

    found = bayes_factor(
        as_draws(*after),
        null=0,
        prior=as_draws(*before),
        dim="draw",
        skipna=after[0].treatment.skipna,
    )
    assert isinstance(found, xr.DataArray)
    factor, bound = found.values.ravel(), found["bound"].values.ravel()
    if not equal:
        return {"bayes_factor": factor, "bound": bound}
    with np.errstate(divide="ignore"):
        reverse = _BOUNDS[(bound == "upper") * 1, (bound == "lower") * 1]
        return {"bayes_factor": 1 / factor, "bound": reverse}
