"""Draws of the ranks of several arms."""

from collections.abc import Hashable
from typing import Unpack

import numpy as np
import xarray as xr

from ..engine.joint import Joint
from ..engine.together import Together
from ..engine.workers import run_all
from ..inputs.options import Options, takes_options
from ..inputs.quantity import RANKS, Quantity
from ..inputs.select import select
from ..inputs.types import Data, Result, Seed
from ..kernels.ordering import sort_rows
from ..kernels.standings import place_ranks
from .arms import arms_of, refuse_angles

#: A block and its sorted copies fit the cache.
BLOCK_VALUES = 1 << 15


def standings(draws: np.ndarray, higher: bool, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fill in the ranks along the last axis. Returns scores, least for the best, and NaN flags."""
    scores = np.multiply(draws, -1.0 if higher else 1.0, dtype=float, order="C")
    rows = scores.reshape(-1, scores.shape[-1])
    missing = np.isnan(rows).any(axis=1)
    rows[missing] = 0
    place_ranks(*sort_rows(rows), ranks.reshape(rows.shape))
    missing = missing.reshape(scores.shape[:-1])
    ranks[missing] = np.nan
    return scores, missing


def _fill(draws: np.ndarray, higher: bool, ranks: np.ndarray) -> np.ndarray:
    step = max(BLOCK_VALUES // max(draws[:1].size, 1), 1)

    def work(start: int) -> None:
        standings(draws[start : start + step], higher, ranks[start : start + step])

    run_all(work, range(0, len(draws), step))
    return ranks


def _ranks(group: Together, higher: bool) -> np.ndarray:
    ranks = np.empty((group.joint.count, group.cells, group.members))
    for at, span in group.joint.stretches(group.cells * group.members):
        _fill(group.draws(at), higher, ranks[span])
    return ranks


def _lazy_ranks(draws: xr.Variable, over: Hashable, higher: bool) -> xr.Variable:
    def of_chunk(chunk: np.ndarray) -> np.ndarray:
        ranks = np.empty(chunk.shape)
        standings(chunk, higher, ranks)
        return ranks

    whole = draws.chunk({dim: -1 if dim == over else "auto" for dim in draws.dims})
    return xr.apply_ufunc(
        of_chunk,
        whole,
        input_core_dims=[[over]],
        output_core_dims=[[over]],
        dask="parallelized",
        output_dtypes=[float],
    )


@takes_options
def rank(
    data: Data,
    over: Hashable | None = None,
    higher: bool = True,
    rng: Seed = 0,
    **options: Unpack[Options],
) -> Result:
    """Draws of each arm's rank, ready for `table`, `plot_ranks` or any other call. 1 is best.

    In each draw, an arm's rank is 1 plus the number of arms that beat it. Tied arms share the mean
    of their ranks. A draw in which any arm is NaN has NaN for all of them.

    Parameters
    ----------
    data, over, higher, rng
        As in `best`. Distributions are taken to be independent, and sampled.

    Returns
    -------
    Dataset or DataArray
        In the shape of the draws. Ranks have no null, and their interval is the ETI by default.

    Examples
    --------
    >>> import credibly as cr
    >>> ranks = cr.rank({"a": [1, 5, 3], "b": [2, 4, 3], "c": [0, 6, 1]})
    >>> ranks["a"].values.tolist()
    [2.0, 2.0, 1.5]
    """
    selection, over = arms_of(select(data, **options), over)
    refuse_angles(selection, "order")
    joint, variables, members = Joint(selection, rng), {}, 0
    if over is None:
        found = _ranks(Together(joint, selection.sources), higher)
        members = len(selection.sources)
        for i, source in enumerate(selection):
            own = found[:, 0, i].reshape(tuple(joint.sizes.values()))
            variables[source.name] = xr.Variable(tuple(joint.sizes), own)
    for source in selection if over is not None else ():
        assert source.variable is not None
        group = Together(joint, [source], [over])
        members = max(members, group.members)
        if source.variable.chunks is None:
            sizes = joint.sizes | {dim: source.dataset.sizes[dim] for dim in (*group.kept, over)}
            ranks = xr.Variable(tuple(sizes), _ranks(group, higher).reshape(tuple(sizes.values())))
        else:
            ranks = _lazy_ranks(joint.values(source), over, higher)
        variables[source.name] = ranks.transpose(..., *source.variable.dims)
    quantities = {source.name: _of_ranks(source.quantity, higher) for source in selection}
    result = joint.labelled(variables, quantities, possible=np.arange(2, 2 * members + 1) / 2)
    return result[selection.sources[0].name] if selection.single else result


def _of_ranks(own: Quantity, higher: bool) -> Quantity:
    form = RANKS["highest" if higher else "lowest"]
    return Quantity(own.inner, (*own.scale, "rank"), np.nan, form=form)
