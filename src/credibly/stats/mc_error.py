"""Monte Carlo error: would a rerun of this length say the same?"""

from typing import Any, Unpack

import numpy as np

from ..engine.mapper import least_draws, map_rows
from ..inputs.arguments import levels, nulls, ropes
from ..inputs.options import Options, takes_options
from ..inputs.select import select
from ..marginals.base import Marginal
from ..results.labelling import RESULT, Result, relabel
from .direction import sides_of
from .intervals import DEFAULT_PROB, interval_kind, limits_of
from .rope import decisions_of

ERRORS = ("lower", "upper", "pd", "p_rope", "decision_stability")
_RERUNS = 200


def _outer(limits: np.ndarray) -> np.ndarray:
    """The first lower and the last upper limit of (rows, levels, segments, 2)."""
    last = (~np.isnan(limits[..., 1])).sum(axis=-1, keepdims=True) - 1
    return np.stack([limits[..., 0, 0], np.take_along_axis(limits[..., 1], last, -1)[..., 0]], -1)


def errors_of(
    marginal: Marginal,
    prob: np.ndarray,
    kind: str,
    null: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
) -> np.ndarray:
    """ERRORS for each row and level, from the spread of imitated reruns."""
    limits = limits_of(marginal, prob, kind)
    sides, inside = sides_of(marginal, null), marginal.masses(low, high)[:, 1]
    decided = decisions_of(marginal, limits, low, high)
    extent = marginal.extent()
    totals = np.zeros((marginal.size, prob.size, len(ERRORS)))
    spread: dict[int, list[np.ndarray]] = {}
    for i, rerun, widening in marginal.reruns(_RERUNS):
        own_null, own_low, own_high = (np.full(rerun.size, a[i]) for a in (null, low, high))
        again = limits_of(rerun, prob, kind)
        side = rerun.masses(own_null, own_null)[:, 0 if sides[i, 0] > sides[i, 2] else 2]
        shifts = np.empty((rerun.size, prob.size, 4))
        shifts[..., :2] = rerun.offset(_outer(again), _outer(limits)[i])
        shifts[..., 2] = (side - sides[i, 3])[:, None]
        shifts[..., 3] = (rerun.masses(own_low, own_high)[:, 1] - inside[i])[:, None]
        spread.setdefault(i, []).append(shifts * widening)
        if not marginal.discrete[i]:
            # This run and the next both miss the truth, so they differ by √2 standard errors,
            # as often up as down. No limit passes the end of the draws, which may be a bound.
            signs = (-1) ** (np.arange(rerun.size) + len(spread[i]))[:, None, None, None]
            moved = limits[i] + signs * np.sqrt(2) * widening * rerun.offset(again, limits[i])
            alike = (np.isnan(again) == np.isnan(limits[i])).all(axis=(2, 3), keepdims=True)
            again = np.where(alike & np.isfinite(moved), moved.clip(*extent[i]), again)
        totals[i, :, 4] += (decisions_of(rerun, again, own_low, own_high) != decided[i]).sum(axis=0)
    for i, batches in spread.items():
        totals[i, :, :4] = np.concatenate(batches).std(axis=0, ddof=1)
    totals[..., 4] = 1 - totals[..., 4] / _RERUNS
    totals[np.isnan(low), :, 3:] = np.nan
    return totals


@takes_options
def mc_error(
    data: Any,
    rope: Any = None,
    ci_prob: Any = DEFAULT_PROB,
    ci_kind: str = "hdi",
    null: Any = None,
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
    ci_kind : {"hdi", "eti", "hdr"}, default "hdi"
        For a region, `lower` and `upper` are its outermost limits.
    null : float, DataArray or dict, optional
        As in `direction`.

    Returns
    -------
    Dataset or DataArray
        With the dim `statistic`: the errors of lower, upper, pd and p_rope, and
        decision_stability, a probability.
    """
    prob, kind = levels(ci_prob, "ci_prob"), interval_kind(ci_kind)
    selection = select(data, **options)
    low, high = ropes(selection, rope)
    found = map_rows(
        selection,
        lambda marginal, **given: {"errors": errors_of(marginal, prob, kind, **given)},
        {"null": nulls(selection, null), "low": low, "high": high},
        enough=least_draws(prob),
    )
    added = {"statistic": ERRORS}
    return relabel(
        selection, found["errors"], added, prob=prob, attrs={RESULT: "mc_error", "ci_kind": kind}
    )
