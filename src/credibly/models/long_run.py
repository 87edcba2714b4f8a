"""How often an interval really covers the truth."""

from typing import Any

import numpy as np
import xarray as xr
from scipy import stats

from ..inputs.arguments import one_level
from ..inputs.options import DEFAULT_PROB
from ..inputs.select import select
from ..inputs.types import Kind
from ..messages import choice
from ..results.account import Account
from ..stats.intervals import interval
from .classical import PROPORTION_METHODS, proportion_limits
from .conjugate_rates import beta_binomial
from .validation import refuse_excess, swept

MOST_TRIALS = 20_000


def long_run_coverage(
    trials: int,
    rate: Any,
    method: str = "wald",
    prob: float = DEFAULT_PROB,
    *,
    prior: Any = (1, 1),
    kind: Kind = "eti",
    n_new: int | None = None,
    successes: int | None = None,
) -> xr.DataArray:
    """The exact share of binomial experiments in which an interval covers, given the true rate.

    Parameters
    ----------
    trials : int
        The size of each experiment, at most 20,000.
    rate : float, list or DataArray
        The true rate.
    method : {"wald", "wilson", "exact", "credible", "predictive"}
        A confidence recipe or the credible interval, which should cover the rate; or the
        predictive interval, which should cover the successes in `n_new` new trials.
    prob : float, default 0.95
    prior : (a, b), default (1, 1)
    kind : {"eti", "hdi"}, default "eti"
        The Beta prior and the kind of interval, for the last two methods.
    n_new : int, optional
        As many as `trials` by default.
    successes : int, optional
        Judge the interval that this result gave, not the recipe over all results.

    Examples
    --------
    >>> import credibly as cr
    >>> cr.long_run_coverage(40, rate=0.5, method="wald").round(3).item()
    0.919
    """
    method = choice("`method`", method, (*PROPORTION_METHODS, "credible", "predictive"))
    prob, kind = one_level(prob), choice("`kind`", kind, ("eti", "hdi"))
    (rate,) = swept(rate=(rate, "probability"))
    n, new, seen = swept(
        trials=(trials, "whole"),
        n_new=(n_new or trials, "whole"),
        successes=(successes or 0, "whole"),
    )
    refuse_excess(seen, n)
    if n.ndim or not 0 < n <= MOST_TRIALS or (method == "predictive" and n * new > 4e6):
        raise ValueError(
            f"`trials` must be one number from 1 to {MOST_TRIALS:,}, and for a predictive interval "
            "`trials` × `n_new` at most 4,000,000."
        )
    k = np.arange(int(n) + 1) if successes is None else np.array([int(seen)])
    if method in PROPORTION_METHODS:
        lower, upper = proportion_limits(k, int(n), prob, method)
    else:
        model = beta_binomial(k, int(n), prior)
        law = model.posterior if method == "credible" else model.predictive(int(new))
        lower, upper = np.asarray(interval(select(law), prob, kind)).T

    def covered(true: float) -> float:
        chance = stats.binom.pmf(k, int(n), true) if successes is None else np.ones(1)
        if method != "predictive":
            return chance @ ((lower <= true) & (true <= upper))
        later = stats.binom(int(new), true)
        return chance @ (later.cdf(upper) - later.cdf(lower - 1))

    coverage = rate.copy(data=np.vectorize(covered, otypes=[float])(rate.values)).rename("coverage")
    details = {"method": method, "trials": int(n), "successes": successes}
    return Account("long_run_coverage", details).on_variables(coverage.assign_coords(ci_prob=prob))
