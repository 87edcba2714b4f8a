"""Draws made from other things: contrasts, and posteriors on a grid."""

import math
from collections.abc import Hashable, Mapping
from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..labelled.arguments import CARRIED_NULL
from ..labelled.labels import index_of, positions_of, texts
from ..labelled.options import Options, takes_options
from ..labelled.results import Result
from ..labelled.select import select
from ..labelled.weights import GRID_AXES, GRID_WEIGHT, axis_mark
from ..marginals.circular import TURN
from ..marginals.forms import cell_edges
from ..messages import choice, unknown

MOST_CONTRAST_BYTES = 4 << 30
MOST_CONTRASTS = 1_000_000
MOST_GRID_POINTS = 50_000_000


@takes_options
def contrast(
    data: Any,
    over: Hashable,
    reference: Any = None,
    op: str = "difference",
    **options: Unpack[Options],
) -> Result:
    """Draws of the differences or ratios between the labels of a dim, ready for any other call.

    Parameters
    ----------
    data
        A trace, Dataset or DataArray. Variables without the dim `over` are left out.
    over : str
        The dim whose labels are compared.
    reference : label, optional
        Compare each other label with this one. Without it, all pairs: "a - b", "a - c", "b - c".
    op : {"difference", "ratio"}, default "difference"
        A ratio carries a null of 1 with it. A difference of `circular` variables lies within ±π.

    Returns
    -------
    Dataset or DataArray
        With the dim `contrast` in place of `over`. More than 4 GiB of contrasts are refused.
    """
    ratio = choice("`op`", op, ("difference", "ratio")) == "ratio"
    if options.get("weights") is not None:
        raise ValueError("Contrasts keep every draw: give `weights` to the call that takes them.")
    selection = select(data, **options)
    sources = [source for source in selection if over in source.dims]
    if not sources:
        raise unknown("dim in `over`:", over, {d: 0 for source in selection for d in source.dims})
    if any(source.law is not None for source in sources):
        raise TypeError("A contrast needs joint draws, which a distribution does not have.")
    dataset = sources[0].dataset
    if any("contrast" in (source.name, *source.dims) for source in sources):
        raise ValueError("The name 'contrast' in your data clashes with the result's. Rename it.")
    index = index_of(dataset, over)
    if any(not index_of(source.dataset, over).equals(index) for source in sources):
        raise ValueError(
            f"The variables have different labels along {over!r}: contrast them apart."
        )
    if len(index) < 2:
        raise ValueError(f"{over!r} has one label, and a contrast needs two.")
    if reference is None:
        _refuse_too_many(sources, over, len(index))
        first, second = np.triu_indices(len(index), 1)
    else:
        found = positions_of(index, reference, over)
        if len(found) != 1:
            raise ValueError(f"`reference` must be a single label that occurs once in {over!r}.")
        first = np.delete(np.arange(len(index)), found)
        second = np.repeat(found, len(first))
    names, sign = texts(index), "/" if ratio else "-"
    labels = [f"{names[a]} {sign} {names[b]}" for a, b in zip(first, second, strict=True)]

    variables = {}
    for source in sources:
        assert source.variable is not None
        draws = source.variable.astype(float)
        with np.errstate(all="ignore"):
            if transform := source.treatment.transform:
                draws = xr.apply_ufunc(transform, draws, dask="parallelized", output_dtypes=[float])
            result, other = (draws.isel({over: side}).data for side in (first, second))
            if ratio:
                result /= other
            else:
                result -= other
            if source.treatment.circular:
                result = (result + np.pi) % TURN - np.pi
        dims = ["contrast" if dim == over else dim for dim in draws.dims]
        variables[source.name] = xr.Variable(dims, result, {CARRIED_NULL: 1.0} if ratio else {})
    used = {dim for variable in variables.values() for dim in variable.dims}
    coords = dataset.coords.to_dataset()
    coords = coords.drop_vars([n for n, v in coords.variables.items() if set(v.dims) - used])
    result = xr.Dataset(variables, coords.assign_coords(contrast=labels).coords, dataset.attrs)
    return result[sources[0].name] if selection.single else result


def _refuse_too_many(sources: list[Any], over: Hashable, labels: int) -> None:
    pairs = math.comb(labels, 2)
    size = sum(8 * s.variable.size // labels * pairs for s in sources if s.variable.chunks is None)
    if size > MOST_CONTRAST_BYTES or pairs > MOST_CONTRASTS:
        raise ValueError(
            f"All {pairs:,} pairs of {over!r} are too many: the limits are "
            f"{MOST_CONTRAST_BYTES >> 30} GiB of draws and {MOST_CONTRASTS:,} pairs. Compare with "
            "one label by `reference=`, or keep fewer labels with `coords=`."
        )


def from_grid(density: Any, grid: Any = None, *, log: bool = False) -> xr.Dataset:
    """A posterior on a grid, ready for any other call.

    Parameters
    ----------
    density : DataArray or array
        The density at each point; it need not be normalised. A DataArray's coords are the grid.
    grid : array or dict of arrays, optional
        For a plain array: the points of each axis, by parameter name, in the order of the axes.
        They may be uneven. An axis of integer type is a discrete parameter.
    log : bool, default False
        Whether `density` is a log density.

    Returns
    -------
    Dataset
        One variable a parameter along `sample`, with each point's probability in the coord
        `grid_weight`. The joint posterior is kept, so `result["a"] - result["b"]` works too.
    """
    axes = _axes(density, grid)
    shape = tuple(len(axis) for axis in axes.values())
    if math.prod(shape) > MOST_GRID_POINTS:
        raise ValueError(f"A grid may have {MOST_GRID_POINTS:,} points. Use a coarser one.")
    heights = np.array(density, float)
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
        ascending = np.sort(axis)
        widths = (
            np.diff(cell_edges(ascending)) if axis.dtype.kind == "f" else np.gradient(ascending)
        )
        mass *= widths[ascending.searchsorted(axis)].reshape(-1, *[1] * (len(shape) - i - 1))
    points = np.meshgrid(*axes.values(), indexing="ij")
    weight = ("sample", (mass / mass.sum()).ravel(), {GRID_AXES: [*map(axis_mark, axes.values())]})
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
