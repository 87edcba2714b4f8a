"""The weights of draws, from an argument or from a grid, checked and matched."""

import zlib
from collections.abc import Hashable
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..marginals.forms import law_of_grid
from ..marginals.laws import Law
from ..messages import listed, unknown
from .containers import group_of, groups_of
from .labels import index_of, matched, texts
from .reserved import DRAW_WEIGHT, FRAME_LABEL, FRAME_ROW, GRID_WEIGHT

#: The attribute of a grid's weights with the `axis_mark` of each axis.
GRID_AXES = "grid_axes"
#: The attribute that is 1 where every axis of the grid is discrete.
GRID_DISCRETE = "grid_discrete"


def axis_mark(points: np.ndarray) -> int:
    """A checksum by which an axis of a grid is told from a quantity derived from the axes."""
    return zlib.crc32(np.unique(points).astype("<f8").tobytes())


def axis_law(weights: Any, variable: xr.Variable, mass: np.ndarray | None) -> Law | None:
    """The marginal of an axis of a grid, or of any quantity on a wholly discrete grid.

    A quantity that only rises or falls along a grid of one axis is as good as that axis.
    """
    attrs, points = getattr(weights, "attrs", {}), variable.values
    axes = np.ravel(attrs.get(GRID_AXES, ())).tolist()
    if mass is None or not axes:
        return None
    finite = np.isfinite(points)
    if np.ravel(mass)[~finite].any():
        return None
    points, mass = points[finite], np.ravel(mass)[finite]
    if attrs.get(GRID_DISCRETE):
        return law_of_grid(points, mass, discrete=True)
    steps = np.diff(points.astype(float))
    monotone = len(axes) == 1 and ((steps > 0).all() or (steps < 0).all())
    if monotone or axis_mark(points) in axes:
        return law_of_grid(points, mass, points.dtype.kind != "f")
    return None


def labelled_weights(
    weights: Any, data: Any, whole: xr.Dataset, sample_dims: tuple[Hashable, ...]
) -> xr.DataArray | xr.Dataset | None:
    """The weights in force for a Dataset, with dims."""
    if GRID_WEIGHT in whole.coords:
        if weights is not None:
            raise ValueError("A grid has its own weights. Multiply the density by yours instead.")
        return whole[GRID_WEIGHT]
    if DRAW_WEIGHT not in whole.coords:
        return _given_weights(weights, data, whole, sample_dims)
    own = whole[DRAW_WEIGHT]
    if weights is not None:
        given = _given_weights(weights, data, whole, sample_dims)
        if not isinstance(given, xr.DataArray) or not _proportional(given, own):
            raise ValueError(
                f"These draws carry their own weights, in the coord {DRAW_WEIGHT!r}. Leave "
                "`weights` out, or drop that coord and give the product."
            )
    return own


def _proportional(first: xr.DataArray, second: xr.DataArray) -> bool:
    if first.sizes != second.sizes:
        return False
    shares = first.transpose(*second.dims).values / first.values.sum()
    return np.allclose(shares, second.values / second.values.sum(), atol=0)


def _given_weights(
    weights: Any, data: Any, whole: xr.Dataset, sample_dims: tuple[Hashable, ...]
) -> xr.DataArray | xr.Dataset | None:
    if weights is None or isinstance(weights, xr.DataArray | xr.Dataset):
        return weights
    if isinstance(weights, str):
        places = [whole] + [group_of(data, g) for g in groups_of(data) if g == "sample_stats"]
        for place in places:
            if weights in place.variables:
                return place[weights]
        raise unknown("variable for `weights`:", weights, [n for p in places for n in p.data_vars])
    dims: list[Hashable] = [dim for dim in whole.dims if dim == "chain" and dim not in sample_dims]
    dims = (
        [*sample_dims] if np.size(weights) == _count(whole, sample_dims) else [*dims, *sample_dims]
    )
    if isinstance(weights, pd.Series):
        return _by_label(weights, data, whole, dims)
    return _by_position(np.ma.filled(np.ma.asarray(weights, float), np.nan), whole, dims)


def _by_position(values: np.ndarray, whole: xr.Dataset, dims: list[Hashable]) -> xr.DataArray:
    """An array of weights runs as the array of draws does, or as the rows of their table."""
    if FRAME_ROW in whole.coords and values.shape == (whole[FRAME_ROW].size,):
        rows = whole[FRAME_ROW]
        return xr.DataArray(
            values[rows.values.argsort(None).argsort()].reshape(rows.shape), dims=rows.dims
        )

    def shape(order: tuple[Hashable, ...]) -> tuple[int, ...]:
        return tuple(whole.sizes[dim] for dim in order)

    stored = {tuple(d for d in own.dims if d in dims) for own in whole.data_vars.values()}
    orders = [order for order in stored if len(order) == len(dims)] or [tuple(dims)]
    if values.shape != (_count(whole, dims),):
        fitting = [order for order in orders if shape(order) == values.shape]
        fitting = fitting or [o for o in permutations(dims) if shape(o) == values.shape]
        if not fitting:
            raise ValueError(
                f"`weights` has the shape {values.shape}, and the draws have {shape(orders[0])} "
                f"along {listed(orders[0])}. Give one weight for each draw."
            )
        orders = fitting
    if len({tuple(dim for dim in order if whole.sizes[dim] > 1) for order in orders}) > 1:
        raise ValueError(
            f"The variables hold {listed(dims)} in different orders, so the order of `weights` "
            f"is unclear. Label them: xr.DataArray(weights, dims={tuple(dims)})."
        )
    return xr.DataArray(values.reshape(shape(orders[0])), dims=orders[0])


def _by_label(
    weights: pd.Series, data: Any, whole: xr.Dataset, dims: list[Hashable]
) -> xr.DataArray:
    values, given = weights.to_numpy(float, na_value=np.nan), weights.index
    wanted = _draw_labels(given, data, whole, dims)
    if wanted is None:
        if not given.is_monotonic_increasing:
            raise ValueError(
                "`weights` is a Series whose labels are out of order, and the draws have no such "
                "labels. Give the draws as a Series too or, if both are in the same order, pass "
                "weights.to_numpy()."
            )
        return _by_position(values, whole, dims)
    if given.nlevels > 1 and set(given.names) == set(wanted.names) and None not in given.names:
        given = given.reorder_levels(wanted.names)
    if wanted.inferred_type == "string":  # A table keeps labels other than numbers as text.
        given = pd.Index(texts(given))
    if given.equals(wanted):
        return _by_position(values, whole, dims)
    remedy = "Give one weight for each label or, to match by position, pass weights.to_numpy()."
    if given.has_duplicates or wanted.has_duplicates:
        raise ValueError(f"`weights` cannot be matched to the draws, as a label repeats. {remedy}")
    found = given.to_flat_index().get_indexer(wanted.to_flat_index())
    if (found < 0).any():
        lacking = wanted[found < 0].tolist()[0]
        raise ValueError(f"`weights` has no value for the draw labelled {lacking!r}. {remedy}")
    if len(given) > len(wanted):
        stranger = given.delete(found).tolist()[0]
        raise ValueError(f"`weights` has the label {stranger!r}, which no draw has. {remedy}")
    return _by_position(values[found], whole, dims)


def _draw_labels(
    given: pd.Index, data: Any, whole: xr.Dataset, dims: list[Hashable]
) -> pd.Index | None:
    """The labels of the draws, in the order of `_by_position`; None if they have none."""
    own = data.get(next(iter(whole.data_vars))) if isinstance(data, dict) else data
    if isinstance(own, pd.Series | pd.DataFrame) and len(own) == _count(whole, dims):
        return own.index
    if FRAME_ROW in whole.coords and (given.nlevels == 1 or FRAME_LABEL in whole.coords):
        labels = whole[FRAME_LABEL if FRAME_LABEL in whole.coords else FRAME_ROW]
        return pd.Index(labels.values.ravel()[whole[FRAME_ROW].values.argsort(None)])
    stacked = [dim for dim in ("chain", "draw") if dim in whole.coords and len(dims) == 1]
    names = stacked if given.nlevels == len(stacked) == 2 else dims
    if given.nlevels != len(names) or given.nlevels < index_of(whole, dims[0]).nlevels:
        return None
    if given.nlevels == 1:
        labelled = dims[0] in whole.xindexes or given.name == dims[0]
        return index_of(whole, dims[0]) if labelled else None
    positions = _by_position(np.arange(_count(whole, dims)), whole, dims)
    order = positions.values.argsort(None)
    levels = [
        whole[name].variable.set_dims(dict(positions.sizes)).values.ravel()[order] for name in names
    ]
    return pd.MultiIndex.from_arrays(levels, names=names)


def _count(dataset: xr.Dataset, dims: Any) -> int:
    return int(np.prod([dataset.sizes[dim] for dim in dims]))


def weight_rows(
    weights: xr.DataArray,
    dataset: xr.Dataset,
    whole: xr.Dataset,
    sample_dims: tuple[Hashable, ...],
    dims: tuple[Hashable, ...],
    skipna: bool = False,
) -> np.ndarray | None:
    """One row of weights for all parameters or, if they vary along `dims`, one for each.

    Equal weights are no weights, and give None.
    """
    foreign = [dim for dim in weights.dims if dim not in sample_dims + dims]
    if foreign:
        raise ValueError(
            f"`weights` has the dim {foreign[0]!r}, which the draws lack. Give it only the dims "
            f"{listed(sample_dims + dims)}."
        )
    own = (dims if set(dims) & set(weights.dims) else ()) + sample_dims
    variable = matched(weights, dataset, whole, "`weights`")
    variable = variable.set_dims({dim: dataset.sizes[dim] for dim in own}).transpose(*own)
    rows = np.asarray(variable.values, float).reshape(-1, _count(dataset, sample_dims))
    if skipna:
        rows = np.where(np.isnan(rows), 0.0, rows)
    if not np.isfinite(rows).all():
        raise ValueError(
            "`weights` holds NaN, inf or a masked value. Give finite weights; 0 leaves a draw "
            "out, as skipna=True does with a missing weight."
        )
    if (rows < 0).any():
        raise ValueError(
            "`weights` holds a negative value. If these are log weights, pass np.exp(w - w.max())."
        )
    if not rows.any(axis=1).all():
        raise ValueError(
            "`weights` are all zero. If they underflowed, pass np.exp(log_w - log_w.max())."
        )
    return None if GRID_WEIGHT not in whole.coords and (rows == rows[:, :1]).all() else rows
