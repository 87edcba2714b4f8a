"""How much two distributions have in common."""

from typing import Unpack

import numpy as np

from ..engine.counterpart import map_counterparts, with_counterparts
from ..engine.evaluate import MISSING, Columns
from ..engine.mapper import map_rows
from ..inputs.containers import as_trace, group_of, is_trace
from ..inputs.options import Options, takes_options
from ..inputs.select import select
from ..inputs.types import Data, Result
from ..marginals.base import Marginal
from ..results.account import account_of
from ..results.labelling import relabel
from ..results.notes import health

#: A swing of the difference between two distribution functions is real past so many times 1/√n.
_REAL_SWING = 1.5


@takes_options
def overlap(a: Data, b: Data, **options: Unpack[Options]) -> Result:
    """The area that two densities share: the integral of min(f, g), from 0 to 1.

    That is 1 less half the rises and falls of the difference of the distribution functions, which
    needs no bandwidth and serves counts and point masses too. Swings within Monte Carlo error are
    not counted.

    Parameters
    ----------
    a, b
        Anything that `summary` takes. Variables and rows are matched by label; two single variables
        need not share a name. `weights` are those of `a`.

    Returns
    -------
    Dataset or DataArray
        The variables of `a` that `b` has too.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> round(float(cr.overlap(stats.norm(0, 1), stats.norm(1, 1))), 3)
    0.617
    """
    b = as_trace(b)
    b = group_of(b, options.get("group") or "posterior") if is_trace(b) else b
    selection = with_counterparts(select(a, **options), b, "`b`", options)
    count = int(np.clip(400_000 // selection.size, 1000, 20_000))
    levels = ((np.arange(count) + 0.5) / count).tolist()

    def statistic(marginal: Marginal) -> Columns:
        effective = np.fmin(marginal.diagnostics().ess_bulk, marginal.draws)
        return {"quantiles": np.sort(marginal.quantile(levels)), "effective": effective}

    first = {name: np.asarray(own) for name, own in map_rows(selection, statistic).items()}
    found = map_counterparts(selection, b, statistic, {}, np.ones(selection.size, bool))[0]
    second = {name: np.asarray(own) for name, own in found.items()}
    if (second[MISSING] == 1).any() and not options.get("skipna"):
        raise ValueError("`b` has NaN among its draws. Pass skipna=True to use the others.")
    noise = _REAL_SWING * np.sqrt(1 / first["effective"] + 1 / second["effective"])
    shared = list(map(_shared_area, first["quantiles"], second["quantiles"], noise + 2 / count))
    account = account_of(selection, "overlap", health(first))
    return relabel(selection, np.array(shared), account=account)


def _shared_area(a: np.ndarray, b: np.ndarray, least_swing: float) -> float:
    """From equally spaced quantiles of each."""
    if np.isnan(a[0]) or np.isnan(b[0]):
        return np.nan
    points = np.union1d(a, b)
    gap = np.append(0, a.searchsorted(points, "right") - b.searchsorted(points, "right")) / len(a)
    swings = _swings(gap, least_swing)
    return float(1 - max(swings / 2, np.abs(gap).max()))


def _swings(path: np.ndarray, least: float) -> float:
    """The rises and falls of a path from 0 back to 0, without those under `least`."""
    total, turn, farthest = 0.0, 0.0, 0.0
    for value in path.tolist():
        if abs(value - turn) > abs(farthest - turn) and (value - turn) * (farthest - turn) >= 0:
            farthest = value
        elif abs(value - farthest) > least:
            if abs(farthest - turn) > least:
                total, turn = total + abs(farthest - turn), farthest
            farthest = value
    return total + abs(farthest - turn) + abs(farthest)
