"""The values that the data have made more probable."""

from collections.abc import Callable
from typing import Unpack

import numpy as np
from scipy.special import ndtr, ndtri

from ..engine.counterpart import caution_of_prior, map_counterparts, with_counterparts
from ..engine.evaluate import DRAWS, MISSING, Columns
from ..engine.mapper import map_rows
from ..inputs.arguments import nulls
from ..inputs.containers import is_trace, prior_of
from ..inputs.options import Options, takes_options
from ..inputs.select import select
from ..inputs.types import Data, Result
from ..marginals.base import Marginal
from ..marginals.heights import density_at
from ..messages import listed, warn
from ..results.account import account_of
from ..results.labelling import relabel
from ..results.notes import health
from .intervals import BOUNDS

_SCANNED = 21
#: Halvings of the step in which a limit lies: for draws, and for distributions.
_ROUNDS, _EXACT_ROUNDS = 2, 16
#: With less of the prior than this beyond the draws, they end at a bound of the support.
_NO_PRIOR_BEYOND = 0.005

_Excess = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@takes_options
def support_interval(
    data: Data, bayes_factor: float = 1, prior: Data | None = None, **options: Unpack[Options]
) -> Result:
    """The least and the greatest value whose density the data raised `bayes_factor` times or more.

    At each limit, the Savage-Dickey Bayes factor in favour of that value equals `bayes_factor`
    (as in bayestestR's `si`). It is no credible interval: it has no level, and
    depends strongly on the prior's width.

    Parameters
    ----------
    data
        A trace with a `prior` group, a conjugate model, or any posterior if `prior` is given.
    bayes_factor : float, default 1
    prior : optional
        The prior as a distribution, draws, or a dict of them by variable.

    Returns
    -------
    Dataset or DataArray
        With the dim `ci_bound`; NaN where no value has that much support. Where a limit lies past
        the draws, the last draw stands for it, with a warning and the note `few draws`.

    Examples
    --------
    >>> from scipy import stats
    >>> import credibly as cr
    >>> cr.support_interval(stats.norm(0, 0.5), prior=stats.norm(0, 1)).values.round(3)
    array([-0.68,  0.68])
    """
    if not isinstance(bayes_factor, int | float | np.number) or not 0 < bayes_factor < np.inf:
        raise ValueError(
            f"`bayes_factor` must be one positive number, such as 3; got {bayes_factor!r}."
        )
    if prior is None and not is_trace(data):
        raise ValueError("A support interval needs the prior too: give `prior=`, or a whole trace.")
    before = prior_of(data if prior is None else prior)
    selection = with_counterparts(select(data, **options), before, "the prior", options)
    every = np.ones(selection.size, bool)

    def excess(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log of the support over what is asked, and where the prior's draws cannot show it."""
        given = {f"x{i}": column for i, column in enumerate(points.T)}
        after = map_rows(selection, _heights, given, quiet=True)
        at_first = map_counterparts(selection, before, _prior_heights, given, every)[0]
        with np.errstate(all="ignore"):
            ratio = np.log(np.asarray(after["height"] / at_first["height"]) / bayes_factor)
        return np.nan_to_num(ratio, nan=-700.0).clip(-700, 700), np.asarray(at_first["rough"]) == 1

    found = {name: np.asarray(own) for name, own in map_rows(selection, _scan).items()}
    if (found["counted"] == 1).any():
        raise ValueError(
            "A support interval compares densities, which counts and constants do not have. Leave "
            "them out with `var_names`."
        )
    rounds = _EXACT_ROUNDS if np.isinf(found[DRAWS]).all() else _ROUNDS
    limits, open_ends, rough = _limits(found["points"], excess, rounds)
    limits = np.where(open_ends, found["extent"], limits)
    ends = {"low": found["extent"][:, 0], "high": found["extent"][:, 1]}
    beyond = map_counterparts(selection, before, _beyond, ends, every)[0]
    caution_of_prior(selection, beyond, every)
    cut_short = open_ends & (np.asarray(beyond["mass"]) > _NO_PRIOR_BEYOND)
    unsure = (cut_short.any(axis=1) | rough) & (found[DRAWS] > 0)
    if names := [source.name for source in selection if unsure[source.rows].any()]:
        warn(
            f"Too few draws lie near a limit of the support interval of {listed(names)}, so it is "
            "only rough. Sample more, or give the prior as a distribution."
        )
    missing = (found[MISSING] == 1) | (np.asarray(beyond[MISSING]) == 1)
    facts = {"null": nulls(selection, None)} | health(
        found, raised={"few draws": unsure, "missing draws": missing}
    )
    account = account_of(selection, "support_interval", facts, bayes_factor=float(bayes_factor))
    return relabel(selection, limits, BOUNDS, account=account)


def _scan(marginal: Marginal) -> Columns:
    """Points evenly spaced in normal scores, as far out as the density can be told."""
    reach = min(-ndtri(min(8 / marginal.draws, 0.25)), 8.0)
    points = marginal.quantile(ndtr(np.linspace(-reach, reach, _SCANNED)).tolist())
    counted = marginal.discrete | marginal.constant
    return {"points": points, "extent": marginal.extent(), "counted": counted}


def _heights(marginal: Marginal, **points: np.ndarray) -> Columns:
    heights, rough = zip(*(density_at(marginal, at) for at in points.values()), strict=True)
    return {"height": np.stack(heights, axis=1), "rough": np.stack(rough, axis=1)}


def _prior_heights(marginal: Marginal, **points: np.ndarray) -> Columns:
    """That no draw lies near a point does not make its support infinite: a bound stands in."""
    found = _heights(marginal, **points)
    for own, at in zip(found["height"].T, points.values(), strict=True):
        if not own.all():
            np.copyto(own, marginal.height(at, np.zeros(marginal.size))[0], where=own == 0)
    return found


def _beyond(marginal: Marginal, low: np.ndarray, high: np.ndarray) -> Columns:
    return {"mass": marginal.masses(low, high)[:, ::2]}


def _with_peak(
    points: np.ndarray, values: np.ndarray, excess: _Excess, rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    """Where no point has support, values between two may. The best point moves to their peak."""
    each, best = np.arange(len(points)), values.argmax(axis=1)
    around = points[each[:, None], (best[:, None] + [-1, 0, 1]).clip(0, points.shape[1] - 1)]
    top = values[each, best]
    for _ in range(rounds):
        halfway = (around[:, :2] + around[:, 1:]) / 2
        heights = np.insert(excess(halfway)[0], 1, top, axis=1)
        pick = np.where((top < 0) & (heights.max(axis=1) > top), heights.argmax(axis=1), 1)
        five = np.insert(around, [1, 2], halfway, axis=1)
        around, top = five[each[:, None], pick[:, None] + [0, 1, 2]], heights[each, pick]
    points, values = points.copy(), values.copy()
    points[each, best], values[each, best] = around[:, 1], top
    return points, values


def _limits(
    points: np.ndarray, excess: _Excess, rounds: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The outermost crossings of zero; which ends have none in reach; and which rows are rough."""
    values, rough = excess(points)
    if (values.max(axis=1) < 0).any():
        points, values = _with_peak(points, values, excess, rounds)
    supported, each, last = values >= 0, np.arange(len(points))[:, None], points.shape[1] - 1
    inner = np.stack([supported.argmax(axis=1), last - supported[:, ::-1].argmax(axis=1)], axis=1)
    outer = (inner + np.array([-1, 1])).clip(0, last)
    inside, outside = points[each, inner], points[each, outer]
    above, below = values[each, inner], values[each, outer]
    for _ in range(rounds):
        middle = (inside + outside) / 2
        value = excess(middle)[0]
        inside, above = np.where(value >= 0, middle, inside), np.where(value >= 0, value, above)
        outside, below = np.where(value < 0, middle, outside), np.where(value < 0, value, below)
    with np.errstate(all="ignore"):
        limits = inside + (outside - inside) * above / (above - below)
    some = supported.any(axis=1)
    open_ends = (inner == outer) & some[:, None]
    return np.where(some[:, None], limits, np.nan), open_ends, some & rough[each, inner].any(axis=1)
