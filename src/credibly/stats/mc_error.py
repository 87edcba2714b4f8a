"""Monte Carlo error: would a rerun of this length say the same?"""

from typing import Unpack

from ..engine.mapper import least_draws, map_rows
from ..inputs.arguments import levels, nulls, ropes
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.select import select
from ..inputs.types import Data, Kind, Levels, PerRow, Result, Rope
from ..measures.interval import kind_for
from ..measures.mc_error import ERRORS, errors_of
from ..results.account import account_of
from ..results.labelling import relabel
from ..results.notes import health
from .rope import rope_facts


@takes_options
def mc_error(
    data: Data,
    rope: Rope | None = None,
    ci_prob: Levels = DEFAULT_PROB,
    ci_kind: Kind | None = None,
    null: PerRow | None = None,
    **options: Unpack[Options],
) -> Result:
    """Monte Carlo standard errors, and the chance that a rerun would decide the same.

    The statistics are recomputed on 200 block-bootstrap resamples whose block length follows the
    autocorrelation. That catches the slow convergence of HDI limits, which a formula for
    quantiles misses. The same draws always give the same answer. A distribution has no error.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    rope : (low, high) or dict, optional
        As in `rope`. Without one, the last two statistics are NaN.
    ci_prob : float or list of float, default 0.95
    ci_kind : str, optional
        As in `summary`. For a region, `lower` and `upper` are its outermost limits.
    null : float, DataArray or dict, optional
        As in `direction`.

    Returns
    -------
    Dataset or DataArray
        With the dim `statistic`: the errors of lower, upper, pd and p_rope, and
        decision_stability, a probability.

    Examples
    --------
    >>> import numpy as np
    >>> import credibly as cr
    >>> draws = np.random.default_rng(0).normal(size=4000)
    >>> cr.mc_error(draws, ci_kind="eti").sel(statistic="upper").round(2).item()
    0.04
    """
    selection = select(data, **options)
    prob, kind = levels(ci_prob, "ci_prob"), kind_for(selection, ci_kind)
    low, high = ropes(selection, rope, kind)
    found = map_rows(
        selection,
        lambda marginal, **given: {"errors": errors_of(marginal, prob, kind, **given)},
        {"null": nulls(selection, null), "low": low, "high": high},
        enough=least_draws(prob),
    )
    added = {"statistic": ERRORS}
    facts = rope_facts({"low": low, "high": high}) | health(found, prob)
    account = account_of(selection, "mc_error", facts, ci_kind=kind)
    return relabel(selection, found["errors"], added, prob=prob, account=account)
