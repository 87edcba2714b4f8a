"""Which of several arms is best, and what choosing each would cost."""

from collections.abc import Hashable
from numbers import Real
from typing import Unpack

import numpy as np

from ..engine.together import Together
from ..engine.workers import run_all
from ..inputs.options import Options, takes_options
from ..inputs.run import run_of
from ..inputs.select import select
from ..inputs.types import Data, Result, Seed
from ..kernels.standings import add_standings
from ..measures.diagnostics import doubted
from ..results.account import account_of
from ..results.labelling import relabel
from .arms import Support, arms_of, doubts, groups_in, refuse_angles, unconverged
from .quadrature import can_integrate, exact_standings
from .rank import BLOCK_VALUES, standings

STATISTICS = ("p_best", "p_within_margin", "expected_loss", "mean_rank")
#: Each part has sums of its own, so that the answer does not depend on the number of threads.
_PARTS = 4


@takes_options
def best(
    data: Data,
    over: Hashable | None = None,
    higher: bool = True,
    margin: float = 0,
    rng: Seed = 0,
    **options: Unpack[Options],
) -> Result:
    """The probability that each arm is best, and the expected loss of choosing it.

    With the gap g = max(θ) − θᵢ: p_best is P(g = 0), with ties shared equally, so that it sums to
    1; p_within_margin is P(g ≤ margin); expected_loss is E[g]; and mean_rank is the mean of `rank`.
    Distributions are taken to be independent, and integrated by quadrature, to about 1e-8.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, conjugate model, or dict of draws or of distributions.
    over : str, optional
        The dim of the arms. Variables without it are left out, and any other dim gets a contest
        for each label. It can be left out if there is one dim; with none, the variables are the
        arms.
    higher : bool, default True
        False says that the lowest value is best.
    margin : float, default 0
        How far behind the best an arm may be and still count as good as it.
    rng : int or Generator, default 0
        For distributions that must be sampled: those set against draws, censored, or folded by a
        `transform` that is not monotone.

    Returns
    -------
    Dataset or DataArray
        With the dim `statistic`: p_best, p_within_margin, expected_loss, mean_rank. The loss is
        NaN for distributions with tails too heavy to have one.

    Examples
    --------
    >>> import credibly as cr
    >>> test = cr.beta_binomial([30, 40], [100, 100])
    >>> cr.best(test).sel(statistic="p_best").values.round(4).tolist()
    [0.0702, 0.9298]
    """
    if not isinstance(margin, Real) or not 0 <= float(margin) < np.inf:
        raise ValueError(f"`margin` is a distance from the best, 0 or more; got {margin!r}.")
    selection, over = arms_of(select(data, **options), over)
    refuse_angles(selection, "order")
    found, support = np.empty((selection.size, len(STATISTICS))), Support(selection)
    arms = np.empty(selection.size, int)
    for group in (groups := groups_in(selection, [] if over is None else [over], rng)):
        arms[group.rows] = group.members
        if all(map(can_integrate, group.sources)):
            found[group.rows[0]] = exact_standings(group, higher, float(margin))
        else:
            found[group.rows] = _counted(group, higher, float(margin), support)
    stuck = unconverged(selection, run_of(selection))
    account = account_of(
        selection,
        "best",
        support.facts(doubts(groups, stuck)) | {"arms": arms},
        over=None if over is None else str(over),
        best="highest" if higher else "lowest",
        margin=float(margin),
    )
    found = doubted(selection, account.run, found, stuck)
    return relabel(selection, found, {"statistic": STATISTICS}, account=account)


class _Sums:
    def __init__(self, group: Together) -> None:
        chains, cells, members = group.rows.shape
        self.standings = np.zeros((chains, cells, len(STATISTICS), members))
        self.weights = np.zeros((chains, 2, cells))
        self.absent = np.zeros((chains, cells), bool)

    def add(
        self, chain: int, draws: np.ndarray, weights: np.ndarray, higher: bool, margin: float
    ) -> None:
        step = max(BLOCK_VALUES // max(draws[:1].size, 1), 1)
        for start in range(0, len(draws), step):
            block, own = draws[start : start + step], weights[start : start + step, None]
            ranks = np.empty(block.shape)
            scores, missing = standings(block, higher, ranks)
            self.absent[chain] |= (missing & (own > 0)).any(axis=0)
            own = np.where(missing, 0.0, own)
            self.weights[chain] += own.sum(axis=0), (own**2).sum(axis=0)
            add_standings(scores, ranks, own, margin, self.standings[chain])


def _counted(group: Together, higher: bool, margin: float, support: Support) -> np.ndarray:
    """Shape (chains, cells, members, statistics)."""
    weights, sums = group.weights(), [_Sums(group) for _ in range(_PARTS)]
    for at, span in group.joint.stretches(group.cells * group.members):
        chain = span.start // weights.shape[1]
        parts = zip(
            sums,
            np.array_split(group.draws(at), _PARTS),
            np.array_split(weights.ravel()[span], _PARTS),
            strict=True,
        )
        tasks = [(own, chain, draws, share) for own, draws, share in parts]
        run_all(lambda task: task[0].add(*task[1:], higher, margin), tasks)
    totals = np.sum([own.standings for own in sums], axis=0)
    for chain, rows in enumerate(group.rows):
        weight = np.sum([own.weights[chain] for own in sums], axis=0)
        absent = np.any([own.absent[chain] for own in sums], axis=0)
        answered = support.count(group, rows, weight, absent)
        totals[chain] /= np.where(answered, weight[0], np.nan)[:, None, None]
    return totals.swapaxes(2, 3)
