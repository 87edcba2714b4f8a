"""Give unlabelled arrays their dims."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr


def labelled_array(name: Hashable, data: Any, dim: Hashable | Sequence[Hashable]) -> xr.Variable:
    """`dim` names the leading axes, which hold the draws. The others get ArviZ's names."""
    if np.ma.isMaskedArray(data):
        data = np.ma.filled(data.astype(float), np.nan)
    draws = data if hasattr(data, "dask") else np.asarray(data)
    if draws.ndim == 0:
        raise TypeError(
            f"Expected a trace, a Dataset, a DataFrame, draws or a distribution, got {type(data)}."
        )
    if dim is None and draws.ndim > 1:
        raise ValueError(
            f"An array of shape {draws.shape} does not say which axes are draws. Name its "
            'leading axes, with dim="draw" or dim=("chain", "draw"), or label it: '
            'xr.DataArray(array, dims=("chain", "draw", ...)).'
        )
    leading = list(dim) if isinstance(dim, list | tuple) else [dim or "draw"]
    if name in leading:
        raise ValueError(f"The variable {name!r} has the name of a dim of its draws. Rename it.")
    if draws.ndim < len(leading):
        raise ValueError(
            f"{str(name)!r} has the shape {draws.shape}, and `dim` names {len(leading)} axes. "
            "Name only the axes that hold the draws."
        )
    own = [f"{name}_dim_{axis}" for axis in range(draws.ndim - len(leading))]
    return xr.Variable(leading + own, draws)


def labelled_arrays(arrays: Mapping[Hashable, Any], dim: Any) -> xr.Dataset:
    variables = {name: labelled_array(name, data, dim) for name, data in arrays.items()}
    try:
        return xr.Dataset(variables)
    except ValueError as error:
        raise ValueError(
            f"The arrays do not have the same draws ({error}). `dim` must name axes that all share."
        ) from None
