"""Put the labels back on the mapper's rows."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from ..inputs.labels import labels_along
from ..inputs.source import Selection
from ..inputs.types import Result
from .account import Account


def relabel(
    selection: Selection,
    values: Any,
    added: Mapping[str, Sequence[Any] | np.ndarray] | None = None,
    *,
    prob: np.ndarray | None = None,
    account: Account | None = None,
) -> Result:
    """A result in the shape of the input.

    `values` has the axes (rows, levels, *added); the levels are there only if `prob` is.
    """
    new = {name: xr.Variable(name, np.asarray(labels)) for name, labels in (added or {}).items()}
    if prob is not None:
        new = {"ci_prob": xr.Variable(("ci_prob",) * prob.ndim, prob)} | new
    sizes = {dim: size for variable in new.values() for dim, size in variable.sizes.items()}
    coords = _kept_coords(selection)
    _refuse_clashes(selection, coords, new)
    variables = {
        source.name: xr.Variable(
            (*source.dims, *sizes),
            values[source.rows].reshape((*source.shape, *sizes.values())),
        )
        for source in selection
    }
    # They share no name, so the alignment that `assign` does would be wasted.
    more = xr.Coordinates(new)
    both = {**coords.variables, **more.variables}, {**coords.xindexes, **more.xindexes}
    result = xr.Dataset(variables, xr.Coordinates(*both))
    if squeezed := [dim for dim in selection.squeezed if result.sizes.get(dim) == 1]:
        result = result.squeeze(squeezed)
    shaped = result[selection.sources[0].name] if selection.single else result
    return shaped if account is None else account.on_variables(shaped)


def _kept_coords(selection: Selection) -> xr.Coordinates:
    """The coordinates that lie on the dims that are left."""
    dims: dict[int, tuple[xr.Dataset, set[Hashable]]] = {}
    for source in selection:
        dims.setdefault(id(source.dataset), (source.dataset, set()))[1].update(source.dims)
    return labels_along(dims.values()).coords


def _refuse_clashes(selection: Selection, coords: xr.Coordinates, new: Mapping[str, Any]) -> None:
    taken = {name for source in selection for name in (source.name, *source.dims)} | set(coords)
    for name in new:
        if name in taken:
            raise ValueError(
                f"The name {name!r} in your data clashes with the dim {name!r} of the result. "
                f'Rename it, as in .rename({name}="{name}_"), or use `summary`.'
            )


def as_text(codes: Any, word: Callable[[int], str], longest: int) -> Any:
    """Turn the numeric codes that pass through the mapper into words."""

    def convert(block: np.ndarray, dtype: Any = str) -> np.ndarray:
        distinct, position = np.unique(block.astype(int), return_inverse=True)
        words = np.array([word(code) for code in distinct.tolist()], dtype)
        return words[position].reshape(block.shape)

    if isinstance(codes, np.ndarray):
        return convert(codes)
    dtype = np.dtype(f"U{longest}")
    return codes.map_blocks(lambda block: convert(block, dtype), meta=np.empty((), dtype))


def used_segments(limits: Any) -> int:
    """How many segments the rows need, of (..., segments, k). Lazy results keep them all."""
    if not isinstance(limits, np.ndarray):
        return int(limits.shape[-2])
    return max(1, int((~np.isnan(limits[..., 0])).sum(axis=-1).max()))
