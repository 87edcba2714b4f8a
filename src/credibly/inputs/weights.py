"""The weights of draws, from an argument or from a grid, checked and matched."""

import zlib
from collections.abc import Hashable
from typing import Any

import numpy as np
import xarray as xr

from ..marginals.forms import law_of_grid
from ..marginals.laws import Law
from ..messages import listed, unknown
from .containers import group_of, groups_of
from .labels import matched
from .reserved import DRAW_WEIGHT, FRAME_ROW, GRID_WEIGHT

#: The attribute of a grid's weights with the `axis_mark` of each axis.
GRID_AXES = "grid_axes"


def axis_mark(points: np.ndarray) -> int:
    """A checksum by which an axis of a grid is told from a quantity derived from the axes."""
    return zlib.crc32(np.unique(points).astype("<f8").tobytes())


def axis_law(weights: Any, variable: xr.Variable, mass: np.ndarray | None) -> Law | None:
    """The marginal of a variable that is an axis of a grid, and None for any other."""
    axes = np.ravel(getattr(weights, "attrs", {}).get(GRID_AXES, ())).tolist()
    if mass is None or not axes or axis_mark(variable.values) not in axes:
        return None
    return law_of_grid(variable.values, np.ravel(mass), variable.dtype.kind != "f")


def labelled_weights(
    weights: Any, data: Any, whole: xr.Dataset, sample_dims: tuple[Hashable, ...]
) -> xr.DataArray | xr.Dataset | None:
    """The weights in force for a Dataset, with dims."""
    if GRID_WEIGHT in whole.coords:
        if weights is not None:
            raise ValueError("A grid has its own weights. Multiply the density by yours instead.")
        return whole[GRID_WEIGHT]
    if DRAW_WEIGHT in whole.coords:
        if weights is not None:
            raise ValueError(
                f"These draws carry their own weights, in the coord {DRAW_WEIGHT!r}. Leave "
                "`weights` out, or drop that coord and give the product."
            )
        return whole[DRAW_WEIGHT]
    if weights is None or isinstance(weights, xr.DataArray | xr.Dataset):
        return weights
    if isinstance(weights, str):
        places = [whole] + [group_of(data, g) for g in groups_of(data) if g == "sample_stats"]
        for place in places:
            if weights in place.variables:
                return place[weights]
        raise unknown("variable for `weights`:", weights, [n for p in places for n in p.data_vars])
    values = np.asarray(weights, float)
    dims: list[Hashable] = [dim for dim in whole.dims if dim == "chain" and dim not in sample_dims]
    dims = [*dims, *sample_dims] if values.size != _count(whole, sample_dims) else [*sample_dims]
    shape = tuple(whole.sizes[dim] for dim in dims)
    if values.shape not in (shape, (_count(whole, dims),)):
        raise ValueError(
            f"`weights` has the shape {values.shape}, and the draws have {shape} along "
            f"{listed(dims)}. Give one weight for each draw."
        )
    if FRAME_ROW in whole.coords and values.shape == (whole[FRAME_ROW].size,):
        values = values[whole[FRAME_ROW].values]
    return xr.DataArray(values.reshape(shape), dims=dims)


def _count(dataset: xr.Dataset, dims: Any) -> int:
    return int(np.prod([dataset.sizes[dim] for dim in dims]))


def weight_rows(
    weights: xr.DataArray,
    dataset: xr.Dataset,
    whole: xr.Dataset,
    sample_dims: tuple[Hashable, ...],
    dims: tuple[Hashable, ...],
) -> np.ndarray:
    """One row of weights for all parameters or, if they vary along `dims`, one for each."""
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
    if not np.isfinite(rows).all():
        raise ValueError("`weights` holds NaN or inf. Give finite weights; 0 leaves a draw out.")
    if (rows < 0).any():
        raise ValueError(
            "`weights` holds a negative value. If these are log weights, pass np.exp(w - w.max())."
        )
    if not rows.any(axis=1).all():
        raise ValueError(
            "`weights` are all zero. If they underflowed, pass np.exp(log_w - log_w.max())."
        )
    return rows
