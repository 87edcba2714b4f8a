"""Directional probabilities."""

from typing import Unpack

import numpy as np

from ..engine.evaluate import DRAWS, Columns
from ..engine.mapper import LIGHT_BLOCK, map_rows
from ..inputs.arguments import nulls, per_row
from ..inputs.options import Options, takes_options
from ..inputs.select import select
from ..inputs.types import Data, PerRow, Result
from ..marginals.base import Marginal
from ..measures.direction import in_support, one_sided_prior, sides_of
from ..results.account import account_of
from ..results.labelling import relabel
from ..results.notes import health


@takes_options
def probability(
    data: Data, above: PerRow | None = None, below: PerRow | None = None, **options: Unpack[Options]
) -> Result:
    """The posterior probability P(above < θ < below). Both bounds are strict.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    above, below : float, DataArray or dict, optional
        Give one or both. A dict is keyed by variable or by row, such as "effect[Boston]".

    Returns
    -------
    Dataset or DataArray
        The variables that were given a bound, without the dims of the draws.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> cr.probability(stats.beta(16, 6), above=0.65).round(3).item()
    0.799
    """
    if above is None and below is None:
        raise ValueError("Give `above`, `below` or both, as in probability(data, above=0).")
    selection = select(data, **options)
    low, high = per_row(selection, above, "above"), per_row(selection, below, "below")
    given = ~(np.isnan(low) & np.isnan(high))
    low, high = (
        np.where(given & np.isnan(low), -np.inf, low),
        np.where(np.isnan(high), np.inf, high),
    )
    for source in selection:
        if (low[source.rows] > high[source.rows]).any() and not source.treatment.circular:
            raise ValueError(
                f"`above` exceeds `below` for {str(source.name)!r}, so no value lies between them. "
                "For the mass in both tails, add the results of two calls."
            )
    selection, rows = selection.having(given, "`above` or `below`")

    def statistic(marginal: Marginal, low: np.ndarray, high: np.ndarray) -> Columns:
        return {"mass": marginal.between(low, high)}

    bounds = {"low": low[rows], "high": high[rows]}
    found = map_rows(selection, statistic, bounds, block_values=LIGHT_BLOCK)
    facts = {"above": bounds["low"], "below": bounds["high"]} | health(found)
    return relabel(selection, found["mass"], account=account_of(selection, "probability", facts))


@takes_options
def direction(data: Data, null: PerRow | None = None, **options: Unpack[Options]) -> Result:
    """The probability on each side of the null, and the probability of direction.

    pd = max(P(θ < null), P(θ > null)) (Makowski, Ben-Shachar, Chen and Lüdecke 2019). Mass exactly
    at the null is on neither side, so pd can fall below one half.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    null : float, DataArray or dict, optional
        On the reported scale. By default, it is 0 (1 for a ratio `contrast`), moved by `transform`.

    Returns
    -------
    Dataset or DataArray
        With the dim `statistic`: p_below, p_equal, p_above, pd.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> cr.direction(stats.beta(16, 6), null=0.5).sel(statistic="pd").round(4).item()
    0.9867
    """
    selection = select(data, **options)

    def statistic(marginal: Marginal, null: np.ndarray) -> Columns:
        sides = sides_of(marginal, null)
        return {"sides": sides, "null_in_support": in_support(marginal, null, sides)}

    given = {"null": nulls(selection, null)}
    found = map_rows(selection, statistic, given, block_values=LIGHT_BLOCK)
    one_sided = one_sided_prior(selection, given["null"], found["sides"], found[DRAWS])
    facts = given | health(found, raised={"one-sided prior": one_sided})
    account = account_of(
        selection, "direction", facts | {"null_in_support": found["null_in_support"]}
    )
    added = {"statistic": ["p_below", "p_equal", "p_above", "pd"]}
    return relabel(selection, found["sides"], added, account=account)
