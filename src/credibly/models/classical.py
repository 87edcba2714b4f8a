"""Confidence intervals and p-values."""

from typing import Any

import numpy as np
import xarray as xr
from scipy import stats

from ..inputs.arguments import one_level
from ..inputs.options import DEFAULT_PROB
from ..messages import choice
from ..results.account import Account
from .validation import refuse_excess, swept

PROPORTION_METHODS = ("wald", "wilson", "exact")
_ALTERNATIVES = ("two-sided", "greater", "less")


def _p_value(reference: Any, statistic: np.ndarray, alternative: str) -> np.ndarray:
    above, below = reference.sf(statistic), reference.cdf(statistic)
    return {"greater": above, "less": below}.get(alternative, 2 * np.minimum(above, below))


def _answer(
    like: xr.DataArray, by_method: dict[str, tuple[Any, ...]], prob: float, **common: Any
) -> xr.Dataset:
    alternative = common.pop("alternative")
    columns = {name: values for name, values in common.items() if name != "null"}
    for i, name in enumerate(("ci_lower", "ci_upper", "test_statistic", "p_value")):
        stacked = np.stack([np.broadcast_to(row[i], like.shape) for row in by_method.values()], -1)
        columns[name] = (*like.dims, "recipe"), stacked
    coords = {"recipe": list(by_method), "ci_prob": prob, "null": common["null"].variable}
    account = Account("classical", {"ci_kind": "confidence", "alternative": alternative})
    return account.on_columns(xr.Dataset(columns, coords))


def proportion_limits(successes: Any, trials: Any, prob: float, method: str) -> tuple[Any, Any]:
    if method == "wald":
        share = successes / trials
        reach = stats.norm.isf((1 - prob) / 2) * np.sqrt(share * (1 - share) / trials)
        return share - reach, share + reach

    def limits(k: float, n: float) -> tuple[float, float]:
        return tuple(stats.binomtest(int(k), int(n)).proportion_ci(prob, method))

    return np.vectorize(limits, otypes=[float, float])(successes, trials)


def classical_proportion(
    successes: Any,
    trials: Any,
    null: Any = 0.5,
    prob: float = DEFAULT_PROB,
    alternative: str = "two-sided",
) -> xr.Dataset:
    """Wald, Wilson and exact (Clopper-Pearson) confidence intervals and tests for a proportion.

    Parameters
    ----------
    successes, trials : int, list or DataArray
    null : float, default 0.5
    prob : float, default 0.95
        The confidence level. The intervals are two-sided whatever the `alternative`.
    alternative : {"two-sided", "greater", "less"}

    Returns
    -------
    Dataset
        estimate and se; and along `recipe`: ci_lower, ci_upper, test_statistic (Wald's z, the
        score z, and the count) and p_value.

    Examples
    --------
    >>> import credibly as cr
    >>> found = cr.classical_proportion(26, 40, alternative="greater")
    >>> found["p_value"].sel(recipe="exact").round(4).item()
    0.0403
    """
    prob, alternative = one_level(prob), choice("`alternative`", alternative, _ALTERNATIVES)
    n, k, null = swept(
        trials=(trials, "whole"), successes=(successes, "whole"), null=(null, "probability")
    )
    refuse_excess(k, n)
    if (n == 0).any():
        raise ValueError("`trials` must be 1 or more: with no data there is no estimate.")
    share = k / n
    se = (share * (1 - share) / n) ** 0.5
    exact = np.vectorize(lambda k, n, p: stats.binomtest(int(k), int(n), p, alternative).pvalue)
    tests = {"exact": (k.values, exact(k.values, n.values, null.values))}
    for method, error in (("wald", se.where(se > 0)), ("wilson", (null * (1 - null) / n) ** 0.5)):
        z = ((share - null) / error).values
        tests[method] = z, _p_value(stats.norm, z, alternative)
    by_method = {
        method: (*proportion_limits(k.values, n.values, prob, method), *tests[method])
        for method in PROPORTION_METHODS
    }
    return _answer(n, by_method, prob, estimate=share, se=se, null=null, alternative=alternative)


def poisson_rate(
    count: xr.DataArray,
    exposure: xr.DataArray,
    null: Any = 0.0,
    prob: float = DEFAULT_PROB,
    alternative: str = "two-sided",
) -> xr.Dataset:
    """The exact (Garwood) interval and test for a rate. Two-sided, it doubles the smaller tail."""
    prob, alternative = one_level(prob), choice("`alternative`", alternative, _ALTERNATIVES)
    exposure, count, null = swept(
        exposure=(exposure, "positive"), count=(count, "whole"), null=(null, "non-negative")
    )
    k, tail, expected = count.values, (1 - prob) / 2, (null * exposure).values
    limits = (
        np.where(k > 0, stats.gamma.ppf(tail, np.maximum(k, 1)), 0),
        stats.gamma.isf(tail, k + 1),
    )
    above, below = stats.poisson.sf(k - 1, expected), stats.poisson.cdf(k, expected)
    both = np.minimum(2 * np.minimum(above, below), 1)
    p_value = {"greater": above, "less": below}.get(alternative, both)
    exact = {"exact": (*(limit / exposure.values for limit in limits), k, p_value)}
    estimate, se = count / exposure, count**0.5 / exposure
    return _answer(count, exact, prob, estimate=estimate, se=se, null=null, alternative=alternative)


def classical_estimate(
    estimate: Any,
    se: Any,
    df: Any = None,
    null: Any = 0.0,
    prob: float = DEFAULT_PROB,
    alternative: str = "two-sided",
) -> xr.Dataset:
    """The z interval and test for an estimate with standard error `se`; given `df`, also the t.

    The other arguments and the result are as in `classical_proportion`.

    Examples
    --------
    >>> import credibly as cr
    >>> cr.classical_estimate(0.0724, 0.00857, df=18)["ci_lower"].values.round(4)
    array([0.0556, 0.0544])
    """
    prob, alternative = one_level(prob), choice("`alternative`", alternative, _ALTERNATIVES)
    estimate, se, freedom, null = swept(
        estimate=(estimate, "finite"),
        se=(se, "positive"),
        df=(1 if df is None else df, "scale"),
        null=(null, "finite"),
    )
    references = {"z": stats.norm()} | ({} if df is None else {"t": stats.t(freedom.values)})
    statistic, by_method = ((estimate - null) / se).values, {}
    for method, reference in references.items():
        reach = reference.isf((1 - prob) / 2) * se.values
        limits = estimate.values - reach, estimate.values + reach
        by_method[method] = (*limits, statistic, _p_value(reference, statistic, alternative))
    return _answer(
        se, by_method, prob, estimate=estimate, se=se, null=null, alternative=alternative
    )


def classical_mean(
    sample: Any, null: Any = 0.0, prob: float = DEFAULT_PROB, alternative: str = "two-sided"
) -> xr.Dataset:
    """The z and t intervals and tests for the mean of a 1-D `sample`. See `classical_estimate`.

    Examples
    --------
    >>> import credibly as cr
    >>> cr.classical_mean([4.1, 5.2, 6.0, 4.7], null=4)["p_value"].sel(recipe="t").round(3).item()
    0.089
    """
    masked = np.ma.asarray(sample, float)
    values = masked.compressed() if masked.ndim == 1 else masked.data
    if values.ndim != 1 or len(values) < 2 or not np.isfinite(values).all() or not np.ptp(values):
        raise ValueError("`sample` must list two or more different, finite values. Drop any NaN.")
    return classical_estimate(
        values.mean(), stats.sem(values), len(values) - 1, null, prob, alternative
    )
