"""The ROPE's mass and decision at every width."""

from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..engine.evaluate import Columns
from ..engine.mapper import least_draws, map_rows
from ..inputs.arguments import nulls, one_level
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data, Kind, PerRow
from ..marginals.base import Marginal
from ..marginals.circular import Circular
from ..measures.interval import kind_for, limits_of
from ..measures.rope import DECISIONS, decide
from ..results.account import account_of
from ..results.notes import health
from ..results.rows import as_rows

_SHARES = np.linspace(0, 1, 161)
#: How far the curve runs past the last width that matters.
_BEYOND = 1.3


@takes_options
def rope_curve(
    data: Data,
    null: PerRow | None = None,
    ci_prob: float = DEFAULT_PROB,
    ci_kind: Kind | None = None,
    half_widths: Any = None,
    **options: Unpack[Options],
) -> xr.Dataset:
    """The mass inside the ROPE null ± w against w, and the widths where the decision changes.

    It lets readers apply a ROPE of their own (Kruschke 2018).

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, DataFrame, 1-D array, distribution, or a dict of the last
        three.
    null : float, DataArray or dict, optional
        The ROPE's centre. By default, it is 0 (1 for a ratio `contrast`), moved by `transform`.
    ci_prob : float, default 0.95
    ci_kind : str, optional
        As in `summary`. The interval that decides.
    half_widths : list of float, optional
        The values of w. By default, each row gets its own, from 0 to past its `accept_from`.

    Returns
    -------
    Dataset
        Along `parameter`: `half_width` and `p_rope` (along `point`), `reject_below` and
        `accept_from`. The decision is "reject" where w < reject_below, "accept" where
        w >= accept_from, and "undecided" between.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> cr.rope_curve(stats.norm(3, 1))["reject_below"].values.round(2)
    array([1.04])
    """
    selection = select(data, **options)
    prob, kind = np.array(one_level(ci_prob, "ci_prob")), kind_for(selection, ci_kind)
    if half_widths is not None:
        half_widths = np.atleast_1d(np.asarray(half_widths, float))
        if half_widths.ndim > 1 or not half_widths.size or not (half_widths >= 0).all():
            raise ValueError("`half_widths` must list numbers from 0 up, such as [0.05, 0.1].")
    return rope_curve_of(selection, nulls(selection, null), prob, kind, half_widths)


def rope_curve_of(
    selection: Selection,
    null: np.ndarray,
    prob: np.ndarray,
    kind: str,
    half_widths: np.ndarray | None = None,
    least_reach: np.ndarray | None = None,
    quiet: bool = False,
) -> xr.Dataset:
    """Each row's own widths run past `least_reach`, where it has one."""

    def statistic(marginal: Marginal, null: np.ndarray, least_reach: np.ndarray) -> Columns:
        found = _changes(marginal, limits_of(marginal, prob, kind)[:, 0], null)
        if half_widths is None:
            reach = _reach(marginal, null, np.fmax(found["accept_from"], least_reach))
            widths = reach[:, None] * _SHARES
        else:
            widths = np.tile(half_widths, (marginal.size, 1))
        inside = [marginal.masses(null - w, null + w)[:, 1] for w in widths.T]
        return found | {"half_width": widths, "p_rope": np.stack(inside, axis=1)}

    given = {
        "null": null,
        "least_reach": np.zeros(len(null)) if least_reach is None else least_reach,
    }
    found = map_rows(selection, statistic, given, enough=least_draws(prob), quiet=quiet)
    columns: dict[str, tuple[tuple[str, ...], Any]] = {
        **{name: (("point",), found[name]) for name in ("half_width", "p_rope")},
        **{name: ((), found[name]) for name in ("reject_below", "accept_from")},
    }
    added = {"point": np.arange(found["p_rope"].shape[1]), "ci_prob": prob}
    widths = "own" if half_widths is None else "given"
    account = account_of(selection, "rope_curve", ci_kind=kind, half_widths=widths)
    return as_rows(selection, columns, {"null": null} | health(found, prob), added, account)


def _changes(marginal: Marginal, limits: np.ndarray, null: np.ndarray) -> Columns:
    """The decision can change only where the ROPE meets a limit, so ask `decide` between those."""
    farthest = marginal.period / 2 if isinstance(marginal, Circular) else np.inf
    ends = limits.reshape(marginal.size, -1)
    meetings = np.abs(marginal.offset(ends, null[:, None]))[:, ~np.isnan(ends).all(axis=0)]
    meetings = np.sort(np.where(np.isnan(meetings), farthest, meetings))
    meetings = np.pad(meetings, ((0, 0), (1, 1)), constant_values=(0, farthest))
    before, after = meetings[:, :-1], meetings[:, 1:]
    between = np.where(
        after == np.inf, 2 * before + 1 + np.abs(null[:, None]), (before + after) / 2
    )
    codes = np.stack([decide(marginal, limits, null - w, null + w) for w in between.T], axis=1)
    reject, accept = (codes == DECISIONS.index(word) for word in ("reject", "accept"))
    return {
        "reject_below": np.where(reject, after, 0.0).max(axis=1),
        "accept_from": np.where(accept, before, farthest).min(axis=1),
    }


def _reach(marginal: Marginal, null: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The widest ROPE worth showing: past `last`, or over the finite values if that is 0 or inf."""
    values = marginal.quantile(np.linspace(0.01, 0.99, 25).tolist())
    distances = np.abs(marginal.offset(values, null[:, None]))
    bulk = np.where(np.isfinite(distances), distances, 0.0).max(axis=1)
    reach = np.where((last > 0) & (last < np.inf), last, np.where(bulk > 0, bulk, 1.0)) * _BEYOND
    return reach.clip(max=marginal.period / 2) if isinstance(marginal, Circular) else reach
