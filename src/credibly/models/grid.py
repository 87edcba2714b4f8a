"""Posteriors on a grid."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from ..inputs.reserved import GRID_WEIGHT
from ..inputs.weights import GRID_AXES, GRID_DISCRETE, axis_mark
from ..marginals.forms import cell_edges

MOST_GRID_POINTS = 50_000_000


def from_grid(density: Any, grid: Any = None, *, log: bool = False) -> xr.Dataset:
    """A posterior on a grid, ready for any other call.

    Parameters
    ----------
    density : DataArray or array
        The density at each point; it need not be normalised. A DataArray's coords are the grid.
    grid : array or dict of arrays, optional
        For a plain array: the points of each axis, by parameter name, in the order of the axes.
        They may be uneven. An axis of integer type is a discrete parameter: along it,
        `density` holds probabilities, whatever the gaps between its values.
    log : bool, default False
        Whether `density` is a log density.

    Returns
    -------
    Dataset
        One variable a parameter along `sample`, with each point's probability in the coord
        `grid_weight`. The joint posterior is kept, so `result["a"] - result["b"]` works too.

    Examples
    --------
    >>> import credibly as cr
    >>> cr.from_grid([1, 1, 1, 2], {"k": [1, 2, 3, 10]})["grid_weight"].values
    array([0.2, 0.2, 0.2, 0.4])
    """
    axes = _axes(density, grid)
    shape = tuple(len(axis) for axis in axes.values())
    if math.prod(shape) > MOST_GRID_POINTS:
        raise ValueError(f"A grid may have {MOST_GRID_POINTS:,} points. Use a coarser one.")
    heights = np.ma.filled(np.ma.array(density, float, copy=True), np.nan)
    if heights.shape != shape:
        raise ValueError(
            f"The density has the shape {heights.shape} and the grid {shape}. Give the axes in "
            'the order of the array\'s; for np.meshgrid that takes indexing="ij".'
        )
    if np.isnan(heights).any() or (heights == np.inf).any():
        raise ValueError("The density holds NaN or inf. Move the grid's points off the pole.")
    if not log and (heights < 0).any():
        raise ValueError("The density is negative in places. For a log density, pass log=True.")
    if heights.max() == (-np.inf if log else 0):
        raise ValueError("The density is zero everywhere. If it underflowed, use log=True.")
    mass = np.exp(heights - heights.max()) if log else heights / heights.max()
    for i, axis in enumerate(axes.values()):
        if axis.dtype.kind != "f":
            continue
        ascending = np.sort(axis)
        widths = np.diff(cell_edges(ascending))
        mass *= widths[ascending.searchsorted(axis)].reshape(-1, *[1] * (len(shape) - i - 1))
    points = np.meshgrid(*axes.values(), indexing="ij")
    discrete = all(axis.dtype.kind != "f" for axis in axes.values())
    attrs = {GRID_AXES: [*map(axis_mark, axes.values())], GRID_DISCRETE: int(discrete)}
    weight = ("sample", (mass / mass.sum()).ravel(), attrs)
    variables = {name: ("sample", at.ravel()) for name, at in zip(axes, points, strict=True)}
    return xr.Dataset(variables, {GRID_WEIGHT: weight})


def _axes(density: Any, grid: Any) -> dict[str, np.ndarray]:
    if grid is None:
        if not isinstance(density, xr.DataArray) or set(density.dims) - set(density.coords):
            raise ValueError(
                'Give the points, as in from_grid(density, {"a": points}), or as coords.'
            )
        grid = {dim: density[dim].values for dim in density.dims}
    elif not isinstance(grid, Mapping):
        grid = {"x": grid}
    axes = {str(name): np.asarray(points) for name, points in grid.items()}
    for name, axis in axes.items():
        usable = axis.ndim == 1 and axis.dtype.kind in "iuf" and np.isfinite(axis).all()
        if not usable or len(np.unique(axis)) < max(len(axis), 2):
            raise ValueError(f"The axis {name!r} must list two or more different, finite numbers.")
    return axes
