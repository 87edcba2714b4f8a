"""Limits that hold a whole curve, or all the parameters, at once."""

from typing import Unpack

import numpy as np

from ..engine.evaluate import Columns
from ..engine.mapper import map_rows
from ..engine.together import Together
from ..inputs.arguments import levels, nulls
from ..inputs.labels import as_names
from ..inputs.options import DEFAULT_PROB, Options, takes_options
from ..inputs.run import run_of
from ..inputs.select import select
from ..inputs.types import Data, Levels, Names, PerRow, Result, Seed
from ..kernels.rows import GATHERED_TYPES
from ..marginals.base import Marginal
from ..marginals.envelope import LEAST_OUTSIDE, envelope
from ..messages import listed, warn
from ..results.account import account_of
from ..results.labelling import relabel
from .arms import (
    Support,
    along,
    doubts,
    groups_in,
    refuse_angles,
    refuse_dependent,
    unconverged,
)

MOST_BYTES = 4 << 30


@takes_options
def band(
    data: Data,
    over: Names | None = None,
    prob: Levels = DEFAULT_PROB,
    null: PerRow | None = None,
    rng: Seed = 0,
    **options: Unpack[Options],
) -> Result:
    """A simultaneous band: limits within which all points lie at once, with probability `prob`.

    Every limit leaves the same share of its point's posterior outside. That share is the one at
    which the band holds `prob` of curves that took no part in making it. For k independent
    distributions, each interval is the ETI at the level prob ** (1 / k).

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, conjugate model, or dict of draws or of distributions.
    over : str or list of str, optional
        The dims that a curve runs over. Variables without them are left out; each other variable,
        and each label of any other dim, gets a band of its own. By default, one band holds all the
        parameters. The draws of one band must fit in 4 GiB.
    prob : float or list of float, default 0.95
        A list adds the dim `ci_prob`.
    null : float, DataArray or dict, optional
        As in `direction`. Tables and reports say where the band excludes it.
    rng : int or Generator, default 0
        Used only where distributions are banded together with draws.

    Returns
    -------
    Dataset or DataArray
        With the dim `ci_bound`. Where fewer than 20 effective draws fall outside the band, it may
        hold less than it says: there is a warning, and the note "few draws".

    Examples
    --------
    >>> import credibly as cr
    >>> from scipy import stats
    >>> cr.band({"a": stats.norm(0, 1), "b": stats.norm(3, 1)})["a"].values.round(3).tolist()
    [-2.236, 2.236]
    """
    selection, probs = select(data, **options), levels(prob)
    dims = [] if over is None else as_names(over)
    selection = along(selection, dims)
    if not dims:
        refuse_dependent(selection)
    refuse_angles(selection, "band")
    given = nulls(selection, null)
    limits, support = np.empty((selection.size, probs.size, 2)), Support(selection)
    points, too_few = np.empty(selection.size, int), np.zeros(selection.size, bool)
    for group in (groups := groups_in(selection, dims, rng)):
        points[group.rows] = group.members
        if not any(source.sample_dims for source in group.sources):
            first = group.rows.min()
            limits[first : first + group.rows.size] = _of_independent(group, probs.ravel())
        else:
            _of_draws(group, probs.ravel(), limits, too_few, support)
    stuck = unconverged(selection, run_of(selection))
    facts = support.facts({"few draws": too_few, **doubts(groups, stuck)}, 1)
    if names := [source.name for source in selection if too_few[source.rows].any()]:
        warn(
            f"Too few draws for the band of {listed(names)}: under {LEAST_OUTSIDE} effective draws "
            "fall outside it, so it may hold less than it says. Sample for longer, or lower `prob`."
        )
    facts |= {"null": given, "points": points}
    account = account_of(selection, "band", facts, over=", ".join(map(str, dims)) or None)
    return relabel(selection, limits, {"ci_bound": ["lower", "upper"]}, prob=probs, account=account)


def _of_independent(group: Together, probs: np.ndarray) -> np.ndarray:
    def statistic(marginal: Marginal) -> Columns:
        each = (probs ** (1 / group.members)).tolist()
        return {"limits": np.stack([marginal.equal_tailed(prob) for prob in each], axis=1)}

    return map_rows(group.joint.selection, statistic)["limits"]


def _of_draws(
    group: Together, probs: np.ndarray, limits: np.ndarray, too_few: np.ndarray, support: Support
) -> None:
    treatment, every = group.joint.treatment, group.weights()
    if 8 * every.shape[1] * group.members > MOST_BYTES:
        raise ValueError(
            f"A band over {group.members:,} points of {every.shape[1]:,} draws is past the limit "
            f"of {MOST_BYTES >> 30} GiB. Keep fewer of either with `coords`."
        )
    chains = treatment.chains if treatment.chained else ()
    order = slice(None) if treatment.order is None else treatment.order
    for chain, cell, draws in group.cells_whole():
        draws, weights, rows = draws[order], every[chain][order], group.rows[chain, cell]
        draws = draws if draws.dtype in GATHERED_TYPES[:2] else draws.astype(float)
        missing = np.isnan(draws.min(axis=1)) & (weights > 0)
        weights = np.where(missing, 0.0, weights)
        sums = np.array([[weights.sum()], [weights @ weights]])
        limits[rows] = np.nan
        if support.count(group, rows[None], sums, missing.any(keepdims=True)).all():
            found = envelope(draws, probs, chains, weights)
            limits[rows], too_few[rows] = found.limits, found.too_few.any()
