"""The region of practical equivalence (ROPE): its mass, the decision, and conventions."""

from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..engine.evaluate import Columns
from ..engine.mapper import LIGHT_BLOCK, least_draws, map_rows
from ..inputs.arguments import levels, ropes
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.run import run_of
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data, Kind, Levels, Result, Rope
from ..marginals.base import Marginal
from ..measures.diagnostics import doubted, not_converged
from ..measures.interval import kind_for, limits_of, mass_within
from ..measures.rope import decide, decision_words, overlaps
from ..messages import choice
from ..results.account import account_of
from ..results.labelling import relabel
from ..results.notes import health


def with_rope(
    selection: Selection, rope: Any, kind: str | None = None
) -> tuple[Selection, Columns]:
    """The variables that were given a ROPE, and its ends in each of their rows."""
    if rope is None:
        raise ValueError("There is no default ROPE. Give one, such as rope=(-0.1, 0.1).")
    low, high = ropes(selection, rope, kind)
    selection, rows = selection.having(~np.isnan(low), "`rope`")
    return selection, {"low": low[rows], "high": high[rows]}


def rope_facts(ends: Columns) -> Columns:
    return {"rope_lower": ends["low"], "rope_upper": ends["high"]}


@takes_options
def rope(
    data: Data,
    rope: Rope,
    ci_prob: Levels = DEFAULT_PROB,
    ci_kind: Kind | None = None,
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
    ci_kind : str, optional
        As in `summary`. The interval that `ci_inside` speaks of.

    Returns
    -------
    Dataset or DataArray
        The variables that were given a ROPE, with the dim `statistic`: p_below, p_inside, p_above,
        and ci_inside, the share of the interval's mass that is inside the ROPE.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> cr.rope(stats.beta(16, 6), (0.45, 0.65)).sel(statistic="p_inside").round(3).item()
    0.197
    """
    selection, ends = with_rope(select(data, **options), rope)
    prob, kind = levels(ci_prob, "ci_prob"), kind_for(selection, ci_kind)

    def statistic(marginal: Marginal, low: np.ndarray, high: np.ndarray) -> Columns:
        found = np.empty((marginal.size, prob.size, 4))
        found[..., :3] = marginal.masses(low, high)[:, None]
        for i, limits in enumerate(limits_of(marginal, prob, kind).swapaxes(0, 1)):
            own, shared = (
                np.nansum(mass_within(marginal, part), axis=(1, 2))
                for part in overlaps(marginal, limits, low, high)
            )
            found[:, i, 3] = np.where(np.isnan(low), np.nan, shared / own)
        return {"found": found}

    found = map_rows(selection, statistic, ends, enough=least_draws(prob), block_values=LIGHT_BLOCK)
    added = {"statistic": ["p_below", "p_inside", "p_above", "ci_inside"]}
    account = account_of(selection, "rope", rope_facts(ends) | health(found, prob), ci_kind=kind)
    return relabel(selection, found["found"], added, prob=prob, account=account)


@takes_options
def rope_decision(
    data: Data,
    rope: Rope,
    ci_prob: Levels = DEFAULT_PROB,
    ci_kind: Kind | None = None,
    **options: Unpack[Options],
) -> Result:
    """Decide by the interval and the ROPE (Kruschke 2018).

    "accept": the interval lies inside the ROPE. "reject": they have no point in common.
    "undecided": otherwise. "unavailable": there is no interval. Chains that have not
    converged (R-hat above 1.01) get a warning, as do divergences.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    rope : (low, high), or a dict of them
        Keyed by variable or by row, such as "effect[Boston]". An end may be infinite, or a
        DataArray that is matched by label.
    ci_prob : float or list of float, default 0.95
    ci_kind : str, optional
        As in `summary`.

    Returns
    -------
    Dataset or DataArray
        The decisions of the variables that were given a ROPE; "" in a row that has none.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> cr.rope_decision(stats.beta(76, 26), (0.45, 0.65)).item()
    'reject'
    """
    selection, ends = with_rope(select(data, **options), rope, ci_kind)
    prob, kind = levels(ci_prob, "ci_prob"), kind_for(selection, ci_kind)

    def statistic(marginal: Marginal, low: np.ndarray, high: np.ndarray) -> Columns:
        codes = decide(marginal, limits_of(marginal, prob, kind), low, high)
        return {"decision": codes, "r_hat": marginal.r_hat()}

    found = map_rows(selection, statistic, ends, enough=least_draws(prob), block_values=LIGHT_BLOCK)
    run = run_of(selection)
    stuck = not_converged(selection, run, found["r_hat"]) & ~np.isnan(ends["low"])
    words = decision_words(doubted(selection, run, found["decision"], stuck), ends["low"])
    facts = rope_facts(ends) | health(found, prob, {"not converged": stuck})
    account = account_of(selection, "decision", facts, ci_kind=kind)
    return relabel(selection, words, prob=prob, account=account)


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

    Examples
    --------
    >>> import numpy as np
    >>> import credibly as cr
    >>> np.round(cr.conventional_rope("odds_ratio"), 3)
    array([0.834, 1.199])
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
        values = np.ma.asarray(outcome, float).compressed()
        values = values[np.isfinite(values)]
        if len(values) < 2 or values.min() == values.max():
            raise ValueError("`outcome` does not vary, so it has no sd to take a tenth of.")
        fixed[scale] = 0.1 * values.std(ddof=1)
    return -float(fixed[scale]), float(fixed[scale])
