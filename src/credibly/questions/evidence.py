"""The probability of one hypothesis, and its Bayes factor. Arrays have a row for each answer."""

import math

import numpy as np
import xarray as xr
from scipy.special import gammaincinv

from ..engine.evaluate import DRAWS, Columns
from ..engine.joint import Joint
from ..engine.mapper import map_rows
from ..marginals.base import Marginal
from ..marginals.local_fit import NEAR
from ..stats.bayes_factor import bayes_factor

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
    """The shares for and against; and whether each is only an upper 95% bound, for want of draws."""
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


def point_test(
    name: str, equal: bool, after: tuple[Joint, xr.Variable], before: tuple[Joint, xr.Variable]
) -> Columns:
    """The Savage-Dickey ratio of a difference at 0, in favour of equality or of a difference."""

    def as_draws(joint: Joint, gap: xr.Variable) -> xr.DataArray:
        rows = math.prod(gap.shape[len(joint.sizes) :])
        flat = xr.Variable((*joint.sizes, " row"), gap.values.reshape(*joint.sizes.values(), rows))
        return joint.labelled({name: flat})[name]

    joint = after[0]
    found = bayes_factor(
        as_draws(*after),
        null=0,
        prior=as_draws(*before),
        dim=list(joint.sizes)[joint.chains_apart :],
        skipna=joint.treatment.skipna,
    )
    assert isinstance(found, xr.DataArray)
    factor, bound = found.values.ravel(), found["bound"].values.ravel()
    if not equal:
        return {"bayes_factor": factor, "bound": bound}
    with np.errstate(divide="ignore"):
        reverse = _BOUNDS[(bound == "upper") * 1, (bound == "lower") * 1]
        return {"bayes_factor": 1 / factor, "bound": reverse}
