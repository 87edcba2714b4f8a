"""`density`: the shape of a posterior, in numbers."""

from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..engine.mapper import map_rows
from ..inputs.arguments import levels
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data, Kind
from ..measures.interval import kind_for
from ..results.account import account_of
from ..results.rows import as_rows
from .outline import MOST_BARS, POINTS, described


@takes_options
def density(
    data: Data,
    ci_prob: float = DEFAULT_PROB,
    ci_kind: Kind | None = None,
    **options: Unpack[Options],
) -> xr.Dataset:
    """What `plot_posterior` draws: the probability of single values, and the density of the rest.

    Counts, constants and point masses get exact probabilities. A distribution's density is the
    slope of its distribution function. Other draws get a Gaussian kernel estimate with a bandwidth
    for each mode (Silverman 1986), widened where draws are sparse (Abramson 1982) and reflected at
    a bound. The curve ends with the draws, so nothing spills past one.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    ci_prob : float, default 0.95
    ci_kind : str, optional
        As in `summary`. A heavy tail is followed past this interval's end for three quarters of its
        width.

    Returns
    -------
    Dataset
        Along `parameter`, padded with NaN. `x` and `density` (along `point`) are the curve.
        `value` and `mass` (along `bar`) are the bars and spikes. `bar_step` is the distance
        between bars: over 1 where whole numbers are pooled, and 0 for spikes. `left_out` is the
        mass that none of them shows: far tails and infinite draws.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> cr.density(stats.binom(2, 0.5))["mass"].values.round(2)
    array([[0.25, 0.5 , 0.25]])
    """
    selection = select(data, **options)
    return density_of(
        selection, float(levels(ci_prob, "ci_prob").max()), kind_for(selection, ci_kind)
    )


def density_of(selection: Selection, prob: float, kind: str, quiet: bool = False) -> xr.Dataset:
    found = map_rows(selection, lambda marginal: described(marginal, prob, kind), quiet=quiet)
    bars = MOST_BARS
    if isinstance(found["value"], np.ndarray):
        bars = max(1, (~np.isnan(found["value"])).sum(axis=1).max())
    columns: dict[str, tuple[tuple[str, ...], Any]] = {
        **{name: (("point",), found[name]) for name in ("x", "density")},
        **{name: (("bar",), found[name][:, :bars]) for name in ("value", "mass")},
        **{name: ((), found[name]) for name in ("bar_step", "left_out")},
    }
    added = {"point": np.arange(POINTS), "bar": np.arange(bars)}
    return as_rows(selection, columns, {}, added, account_of(selection, "density"))
