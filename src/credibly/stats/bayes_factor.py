"""Bayes factors from a prior and a posterior."""

from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..engine.counterpart import with_counterparts
from ..inputs.arguments import nulls
from ..inputs.containers import is_trace, prior_of
from ..inputs.options import Options, takes_options
from ..inputs.select import select
from ..inputs.types import Data, PerRow, Result, Rope
from ..measures.bayes_factor import factors_of
from ..results.account import account_of
from ..results.labelling import relabel
from .rope import rope_facts, with_rope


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
    prior = prior_of(data if prior is None else prior)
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
    return result.assign_coords({f"{name}_bound": bounds.variables[name] for name in bounds})
