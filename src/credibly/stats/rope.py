"""The region of practical equivalence (ROPE), and the one rule that decides by it."""

from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..engine.evaluate import Columns
from ..engine.mapper import least_draws, map_rows
from ..inputs.arguments import levels, ropes
from ..inputs.options import Options, takes_options
from ..inputs.select import select
from ..inputs.source import Selection
from ..marginals.base import Marginal
from ..messages import choice, listed, warn
from ..results.labelling import RESULT, Result, as_text, relabel
from .intervals import DEFAULT_PROB, LIGHT_BLOCK, holds, interval_kind, limits_of, mass_within

DECISIONS = ("undecided", "accept", "reject", "unavailable", "")
#: A decision without a table of diagnostics beside it warns from this R-hat on.
_GROSS_R_HAT = 1.1


def _paired(
    marginal: Marginal, limits: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each stretch of the interval, and its overlap with each stretch of the ROPE."""
    own = marginal.stretches(limits)[:, :, None]
    rope = marginal.stretches(np.stack([low, high], axis=-1)[:, None])[:, None]
    lower, upper = np.maximum(own[..., 0], rope[..., 0]), np.minimum(own[..., 1], rope[..., 1])
    return own, np.where((lower <= upper)[..., None], np.stack([lower, upper], axis=-1), np.nan)


def decide(marginal: Marginal, limits: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The place in DECISIONS of the verdict on limits of shape (rows, segments, 2)."""
    own, shared = _paired(marginal, limits, low, high)
    inside = ((shared == own).all(axis=-1).any(axis=2) | np.isnan(own[:, :, 0, 0])).all(axis=1)
    apart = np.isnan(shared[..., 0]).all(axis=(1, 2))
    return np.where(np.isnan(limits[:, 0, 0]), 3.0, np.where(apart, 2.0, inside))


def decisions_of(
    marginal: Marginal, limits: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """`decide` at each level of limits of shape (rows, levels, segments, 2)."""
    return np.stack([decide(marginal, level, low, high) for level in limits.swapaxes(0, 1)], axis=1)


def decision_words(codes: Any, low: np.ndarray) -> Any:
    """Codes of shape (rows, levels) as words; a row without a ROPE has none."""
    codes = np.where(np.isnan(low)[:, None], 4, np.where(np.isnan(codes), 3, codes))
    return as_text(codes, DECISIONS.__getitem__, max(map(len, DECISIONS)))


def excludes(result: xr.Dataset) -> xr.DataArray:
    """Whether each interval of a finished result leaves out its null."""
    held = holds(result["ci_lower"], result["ci_upper"], result["null"])
    return ~(held.any("segment") if "segment" in held.dims else held)


def with_rope(selection: Selection, rope: Any) -> tuple[Selection, Columns]:
    """The variables that were given a ROPE, and its ends in each of their rows."""
    if rope is None:
        raise ValueError("There is no default ROPE. Give one, such as rope=(-0.1, 0.1).")
    low, high = ropes(selection, rope)
    selection, rows = selection.having(~np.isnan(low), "`rope`")
    return selection, {"low": low[rows], "high": high[rows]}


@takes_options
def rope(
    data: Any,
    rope: Any,
    ci_prob: Any = DEFAULT_PROB,
    ci_kind: str = "hdi",
    **options: Unpack[Options],
) -> Result:
    """The posterior mass below, inside and above a region of practical equivalence.

    The ROPE is closed, and the three probabilities sum to 1 (Kruschke 2018).

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    rope : (low, high), or a dict of them
        Keyed by variable or by row, such as "effect[Boston]". An end may be infinite, or a
        DataArray that is matched by label.
    ci_prob : float or list of float, default 0.95
    ci_kind : {"hdi", "eti", "hdr"}, default "hdi"
        The interval that `ci_inside` speaks of.

    Returns
    -------
    Dataset or DataArray
        The variables that were given a ROPE, with the dim `statistic`: p_below, p_inside, p_above,
        and ci_inside, the share of the interval's mass that is inside the ROPE.
    """
    prob, kind = levels(ci_prob, "ci_prob"), interval_kind(ci_kind)
    selection, ends = with_rope(select(data, **options), rope)

    def statistic(marginal: Marginal, low: np.ndarray, high: np.ndarray) -> Columns:
        found = np.empty((marginal.size, prob.size, 4))
        found[..., :3] = marginal.masses(low, high)[:, None]
        for i, limits in enumerate(limits_of(marginal, prob, kind).swapaxes(0, 1)):
            own, shared = (
                np.nansum(mass_within(marginal, part), axis=(1, 2))
                for part in _paired(marginal, limits, low, high)
            )
            found[:, i, 3] = np.where(np.isnan(low), np.nan, shared / own)
        return {"found": found}

    found = map_rows(selection, statistic, ends, enough=least_draws(prob), block_values=LIGHT_BLOCK)
    added = {"statistic": ["p_below", "p_inside", "p_above", "ci_inside"]}
    return relabel(
        selection, found["found"], added, prob=prob, attrs={RESULT: "rope", "ci_kind": kind}
    )


@takes_options
def rope_decision(
    data: Any,
    rope: Any,
    ci_prob: Any = DEFAULT_PROB,
    ci_kind: str = "hdi",
    **options: Unpack[Options],
) -> Result:
    """Decide by the interval and the ROPE (Kruschke 2018).

    "accept": the interval lies inside the ROPE. "reject": they have no point in common.
    "undecided": otherwise. "unavailable": there is no interval. Chains that plainly disagree
    (R-hat above 1.1) get a warning.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    rope : (low, high), or a dict of them
        Keyed by variable or by row, such as "effect[Boston]". An end may be infinite, or a
        DataArray that is matched by label.
    ci_prob : float or list of float, default 0.95
    ci_kind : {"hdi", "eti", "hdr"}, default "hdi"

    Returns
    -------
    Dataset or DataArray
        The decisions of the variables that were given a ROPE; "" in a row that has none.
    """
    prob, kind = levels(ci_prob, "ci_prob"), interval_kind(ci_kind)
    selection, ends = with_rope(select(data, **options), rope)

    def statistic(marginal: Marginal, low: np.ndarray, high: np.ndarray) -> Columns:
        codes = decisions_of(marginal, limits_of(marginal, prob, kind), low, high)
        return {"decision": codes, "stuck": marginal.chains_disagree(_GROSS_R_HAT)}

    found = map_rows(selection, statistic, ends, enough=least_draws(prob), block_values=LIGHT_BLOCK)
    if isinstance(found["stuck"], np.ndarray):
        stuck = (found["stuck"] == 1) & ~np.isnan(ends["low"])
        if names := [source.name for source in selection if stuck[source.rows].any()]:
            warn(
                f"The chains of {listed(names)} have not converged (R-hat above {_GROSS_R_HAT}), "
                "so the decision cannot be trusted. See `summary`, and sample again."
            )
    words = decision_words(found["decision"], ends["low"])
    return relabel(selection, words, prob=prob, attrs={RESULT: "decision", "ci_kind": kind})


def conventional_rope(scale: str, outcome: Any = None) -> tuple[float, float]:
    """The conventional ROPE for a scale: half of Cohen's small effect (Kruschke 2018).

    A convention is a last resort. Prefer the smallest effect that would matter in your field.

    Parameters
    ----------
    scale : str
        "outcome": ±0.1 sd of `outcome`. "standardised": ±0.1. "log_odds": ±0.1·π/√3, a tenth of
        the logistic's sd. "odds_ratio": exp of that. "correlation": ±0.05.
    outcome : array, optional
        The observed outcome, for the scale "outcome".
    """
    log_odds = 0.1 * np.pi / np.sqrt(3)
    fixed = {"standardised": 0.1, "standardized": 0.1, "log_odds": log_odds, "correlation": 0.05}
    scale = choice("scale", str(scale).replace(" ", "_"), ("outcome", "odds_ratio", *fixed))
    if (scale == "outcome") != (outcome is not None):
        raise ValueError(
            'Give `outcome`, the observed values, with the scale "outcome" and only then.'
        )
    if scale == "odds_ratio":
        return float(np.exp(-log_odds)), float(np.exp(log_odds))
    if scale == "outcome":
        if isinstance(outcome, xr.Dataset | xr.DataTree):
            raise TypeError('`outcome` is one variable, such as idata["observed_data"]["y"].')
        values = np.asarray(outcome, float).ravel()
        values = values[np.isfinite(values)]
        if len(values) < 2 or values.min() == values.max():
            raise ValueError("`outcome` does not vary, so it has no sd to take a tenth of.")
        fixed[scale] = 0.1 * values.std(ddof=1)
    return -float(fixed[scale]), float(fixed[scale])
