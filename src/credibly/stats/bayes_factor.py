"""Bayes factors from a prior and a posterior."""

from typing import Any, Unpack

import numpy as np
import xarray as xr
from scipy.special import gammaincinv

from ..engine.counterpart import map_counterparts, with_counterparts
from ..engine.evaluate import Columns
from ..engine.mapper import map_rows
from ..inputs.arguments import nulls
from ..inputs.containers import group_of, is_trace
from ..inputs.options import Options, takes_options
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data, PerRow, Result, Rope
from ..marginals.base import Marginal
from ..marginals.local_fit import NEAR
from ..messages import listed, warn
from ..results.account import account_of
from ..results.labelling import as_text, relabel
from .rope import rope_facts, with_rope

_BOUNDS = ("", "lower", "upper", "")


def _support(marginal: Marginal, low: np.ndarray, high: np.ndarray, side: Any = None) -> Columns:
    """What a marginal gives to the null, as odds and as a density.

    Each comes with whether it is only an upper bound ("at most") or a lower one ("at least").
    """
    masses = marginal.masses(low, high)
    inside, outside = masses[:, 1], masses[:, 0] + masses[:, 2]
    found: Columns = {"held": inside * min(marginal.draws, 1e300)}
    shares = []
    for name, share in (("at most", inside), ("at least", outside)):
        count = share * marginal.draws if marginal.draws < np.inf else np.full(len(share), np.inf)
        found[name] = count < NEAR / 2
        shares.append(np.where(found[name], gammaincinv(count + 1, 0.95) / marginal.draws, share))
    found["odds"] = shares[0] / shares[1]
    own_side = (masses[:, 0] == 0) * 1.0 - (masses[:, 2] == 0)
    found["side"] = own_side if side is None else np.where(own_side == side, side, 0.0)
    found["log height"], found["height at most"] = (np.full(marginal.size, np.nan),) * 2
    if (low == high).any():
        found["log height"], found["height at most"] = marginal.log_height(low, found["side"])
    return found


def factors_of(selection: Selection, prior: Any, ends: Columns) -> tuple[Any, Any]:
    """Each row's BF10 against `ends["low"]` to `ends["high"]`, and its word for being a bound.

    Rows that the prior lacks are NaN.
    """
    low, high = ends["low"], ends["high"]
    every = np.ones(selection.size, bool)
    before, has_prior = map_counterparts(selection, prior, _support, ends, every)
    if not before:
        return np.full(selection.size, np.nan), np.full(selection.size, "")
    after = map_rows(selection, _support, ends | {"side": before["side"]})

    by_odds = (low < high) | (before["held"] > 1.5)
    with np.errstate(all="ignore"):
        by_height = np.exp(before["log height"] - after["log height"])
        factor = np.where(by_odds, before["odds"] / after["odds"], by_height)
    at_least = np.where(by_odds, after["at most"] + before["at least"], after["height at most"]) > 0
    at_most = np.where(by_odds, after["at least"] + before["at most"], before["height at most"]) > 0
    at_least, at_most = at_least & has_prior, at_most & has_prior
    factor = np.where((at_least & at_most) | ~has_prior, np.nan, factor)
    if isinstance(factor, np.ndarray):
        asked = has_prior & ~np.isnan(low) & (after["draws"] > 0)
        rough = at_least | at_most | (np.isnan(factor) & asked)
        if names := [source.name for source in selection if rough[source.rows].any()]:
            warn(
                f"Too few draws lie near the null of {listed(names)}, so the Bayes factor is only "
                "a bound (see the `bound` coords), or NaN if the prior has none there either."
            )
    return factor, as_text(at_least + 2 * at_most, _BOUNDS.__getitem__, 5)


@takes_options
def bayes_factor(
    data: Data,
    null: PerRow | None = None,
    rope: Rope | None = None,
    prior: Any = None,
    **options: Unpack[Options],
) -> Result:
    """BF10: how much the data favour an effect over a point null, or over a ROPE.

    Against a point it is the prior's density there over the posterior's (Savage-Dickey;
    Wagenmakers et al. 2010). Against a ROPE, or a point where the prior has mass, it is the change
    in the odds of lying outside (Morey and Rouder 2011).

    Parameters
    ----------
    data
        A trace with a `prior` group, a conjugate model, or any posterior if `prior` is given.
    null : float, DataArray or dict, optional
        As in `direction`.
    rope : (low, high) or dict, optional
        As in `rope`. It replaces the null, and only the variables that have one are returned.
    prior : optional
        The prior as a distribution, draws, or a dict of them by variable.

    Returns
    -------
    Dataset or DataArray
        Where too few draws lie near the null, the value is a bound, with a warning. The coord
        `bound` (in a Dataset, `<variable>_bound`) is then "lower" or "upper", and else "".

    Examples
    --------
    >>> import credibly as cr
    >>> round(float(cr.bayes_factor(cr.beta_binomial(26, 40), null=0.5)), 2)
    1.16
    """
    if prior is None and not is_trace(data):
        raise ValueError("A Bayes factor needs the prior too: give `prior=`, or a whole trace.")
    prior = data if prior is None else prior
    prior = group_of(prior, "prior") if is_trace(prior) else prior
    selection = select(data, **options)
    if rope is None:
        ends = dict.fromkeys(("low", "high"), nulls(selection, null))
    else:
        selection, ends = with_rope(selection, rope)

    kept = {source.name for source in with_counterparts(selection, prior, "the prior", options)}
    rows = np.repeat([s.name in kept for s in selection], [s.size for s in selection])
    selection, rows = selection.having(rows, "the prior")
    low, high = ends["low"][rows], ends["high"][rows]
    factor, words = factors_of(selection, prior, {"low": low, "high": high})
    facts = {"null": low} if rope is None else rope_facts({"low": low, "high": high})
    result = relabel(selection, factor, account=account_of(selection, "bayes_factor", facts))
    bounds = relabel(selection, words)
    if isinstance(bounds, xr.DataArray):
        return result.assign_coords(bound=bounds.variable)
    return result.assign_coords({f"{name}_bound": bounds[name].variable for name in bounds})
