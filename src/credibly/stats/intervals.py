"""Credible intervals and regions, and the mode."""

from collections.abc import Callable
from typing import Any, Unpack

import numpy as np

from ..engine.evaluate import Columns
from ..engine.mapper import LIGHT_BLOCK, least_draws, map_rows
from ..inputs.arguments import levels
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data, Levels, Result
from ..marginals.base import Marginal
from ..marginals.circular import Circular
from ..marginals.kinds import KINDS
from ..measures.interval import holds, limits_of, mass_within
from ..results.account import Account, account_of
from ..results.labelling import relabel, used_segments
from ..results.notes import health

BOUNDS = {"ci_bound": ["lower", "upper"]}


def interval(
    selection: Selection,
    prob: Levels,
    kind: str,
    of_outcomes: Callable[[Account], Account] | None = None,
) -> Result:
    """Where the draws are outcomes, `of_outcomes` makes the account that of a prediction."""
    prob, segmented = levels(prob), KINDS[kind].segmented

    def statistic(marginal: Marginal) -> Columns:
        limits = limits_of(marginal, prob, kind)
        if segmented:
            limits = np.concatenate([limits, mass_within(marginal, limits)[..., None]], axis=-1)
        if of_outcomes is None:
            return {"limits": limits}
        # Outcomes are often censored, and a limit on that point mass takes in all of it.
        if np.all(marginal.discrete):
            return {"limits": limits, "heaped": np.zeros(marginal.size)}
        held = np.nansum(mass_within(marginal, limits[..., :2]), axis=-1)
        beyond = (held - prob).max(axis=1) > 0.005 + 10 / marginal.draws
        return {"limits": limits, "heaped": beyond & ~marginal.discrete & ~marginal.constant}

    found = map_rows(selection, statistic, enough=least_draws(prob), block_values=LIGHT_BLOCK)
    limits = found["limits"]
    added: dict[str, Any] = BOUNDS
    if segmented:
        limits = limits[:, :, : used_segments(limits)]
        added = {"segment": range(limits.shape[2]), "statistic": ["lower", "upper", "mass"]}
    facts = health(found, prob, {"point mass": found.get("heaped", 0) == 1})
    own = account_of(selection, "interval", facts, ci_kind=kind)
    own = of_outcomes(own) if of_outcomes else own
    return relabel(selection, limits, added, prob=prob, account=own)


@takes_options
def eti(data: Data, prob: Levels = DEFAULT_PROB, **options: Unpack[Options]) -> Result:
    """The equal-tailed interval: the quantiles at (1 - prob) / 2 and (1 + prob) / 2.

    Draws follow `np.quantile` (type 7 of Hyndman and Fan 1996). Whole numbers follow its
    "inverted_cdf" rule, so that each limit is a value that can occur.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    prob : float or list of float, default 0.95
        The level. A list adds the dim `ci_prob`.

    Returns
    -------
    Dataset or DataArray
        The input's variables, with the dim `ci_bound` (lower, upper) in place of the draws.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> cr.eti(stats.beta(16, 6)).values.round(3)
    array([0.528, 0.887])
    """
    return interval(select(data, **options), prob, "eti")


@takes_options
def hdi(data: Data, prob: Levels = DEFAULT_PROB, **options: Unpack[Options]) -> Result:
    """The highest density interval: the narrowest single interval that holds `prob`.

    Of n sorted draws it is the first narrowest [x(i), x(i + k)] with k = floor(prob * n)
    (Chen and Shao 1999). For a posterior with several modes, see `hdr`.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    prob : float or list of float, default 0.95
        The level. A list adds the dim `ci_prob`.

    Returns
    -------
    Dataset or DataArray
        The input's variables, with the dim `ci_bound` (lower, upper) in place of the draws.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> cr.hdi(stats.beta(16, 6)).values.round(3)
    array([0.544, 0.899])
    """
    return interval(select(data, **options), prob, "hdi")


@takes_options
def spi(data: Data, prob: Levels = DEFAULT_PROB, **options: Unpack[Options]) -> Result:
    """The shortest probability interval: the HDI's target, estimated with less noise.

    `hdi` takes the narrowest of many windows of draws, and so fits their noise. This places the
    window where densities fitted to the two tails are equal. Of a distribution, it is the HDI.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    prob : float or list of float, default 0.95
        The level. A list adds the dim `ci_prob`.

    Returns
    -------
    Dataset or DataArray
        The input's variables, with the dim `ci_bound` (lower, upper) in place of the draws.

    Examples
    --------
    >>> import numpy as np
    >>> import credibly as cr
    >>> draws = np.random.default_rng(0).normal(size=4000)
    >>> cr.spi(draws).values.round(1)
    array([-1.9,  2. ])
    """
    return interval(select(data, **options), prob, "spi")


@takes_options
def hdr(data: Data, prob: Levels = DEFAULT_PROB, **options: Unpack[Options]) -> Result:
    """The highest density region: the smallest union of intervals that holds `prob`.

    Draws are split only where they show a valley between two modes; with one segment the region
    is the HDI (Hyndman 1996).

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    prob : float or list of float, default 0.95
        The level. A list adds the dim `ci_prob`.

    Returns
    -------
    Dataset or DataArray
        With the dims `segment` (left to right, padded with NaN) and `statistic`: lower, upper, and
        the mass that the segment really holds.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> cr.hdr(stats.beta(0.5, 0.5), 0.5).values.round(3)
    array([[0.   , 0.146, 0.25 ],
           [0.854, 1.   , 0.25 ]])
    """
    return interval(select(data, **options), prob, "hdr")


@takes_options
def mode(data: Data, **options: Unpack[Options]) -> Result:
    """The most probable value, always inside the support.

    It is the commonest value of counts, the heaviest point mass if there is one, and otherwise
    the peak of a local fit to the log density.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> cr.mode(stats.beta(16, 6)).round(3).item()
    0.75
    """
    selection = select(data, **options)
    found = map_rows(selection, lambda marginal: {"mode": marginal.mode()})
    return relabel(selection, found["mode"], account=account_of(selection, "mode", health(found)))


@takes_options
def compare_intervals(
    data: Data, prob: Levels = DEFAULT_PROB, **options: Unpack[Options]
) -> Result:
    """The ETI beside the HDI: how much shorter is the HDI, and does each hold the mode?

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or dict of variables.
    prob : float or list of float, default 0.95
        The level. A list adds the dim `ci_prob`.

    Returns
    -------
    Dataset or DataArray
        With the dim `statistic`: eti_lower, eti_upper, eti_width, eti_holds_mode (1 or 0), the
        same four for the HDI, and hdi_shorter_by, a share of the ETI's width.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> cr.compare_intervals(stats.gamma(3)).sel(statistic="hdi_shorter_by").round(3).item()
    0.077
    """
    selection, prob = select(data, **options), levels(prob)

    def statistic(marginal: Marginal) -> Columns:
        peak, columns = marginal.mode()[:, None], []
        for kind in ("eti", "hdi"):
            lower, upper = np.moveaxis(limits_of(marginal, prob, kind)[:, :, 0], -1, 0)
            width = upper - lower
            if isinstance(marginal, Circular):
                width %= marginal.period
            columns += [lower, upper, width, holds(lower, upper, peak)]
        shorter = np.where(columns[2] == columns[6], 0.0, 1 - columns[6] / columns[2])
        return {"found": np.stack([*columns, shorter], axis=-1)}

    parts = ("lower", "upper", "width", "holds_mode")
    names = [f"{kind}_{part}" for kind in ("eti", "hdi") for part in parts] + ["hdi_shorter_by"]
    found = map_rows(selection, statistic, enough=least_draws(prob))
    account = account_of(selection, "compare_intervals", health(found, prob))
    return relabel(selection, found["found"], {"statistic": names}, prob=prob, account=account)
