"""Put a table's variables into the groups of a trace."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .columns import IN_GROUP, is_numeric
from .draws import Draws
from .samplers import sampler_stat
from .variables import Parameter

#: Columns that only one of Stan's approximations writes.
_METHODS = {"lp_approx": "pathfinder", "log_g": "variational", "log_q": "laplace"}


def as_groups(
    parameters: list[Parameter], draws: Draws, along: dict[str, np.ndarray], weights: str | None
) -> dict[str, xr.Dataset]:
    members: dict[str, dict[str, Parameter]] = {"posterior": {}}
    cobaya = any(parameter.name.casefold() == "minuslogpost" for parameter in parameters)
    for parameter in parameters:
        group, _, name = parameter.name.rpartition(IN_GROUP)
        if parameter.name == weights:
            group = "sample_stats"
        elif not parameter.labels and (stat := sampler_stat(name, parameter.values, cobaya)):
            group, name, parameter.values = "sample_stats", *stat
        members.setdefault(group or "posterior", {})[name] = parameter
    sizes, coords = draws.layout({name for own in members.values() for name in own})
    shape = tuple(sizes.values())
    rows = {name: xr.Variable(sizes, values.reshape(shape)) for name, values in along.items()}
    attrs: dict[str, Any] = {"sample_dims": list(sizes)} if "draw_" in sizes else {}
    for stat_name in members.get("sample_stats", {}).keys() & _METHODS.keys():
        attrs["inference_method"] = _METHODS[stat_name]
    return {
        group: _dataset(own, sizes, coords | rows if group == "posterior" else coords, attrs)
        for group, own in members.items()
    }


def _dataset(
    parameters: dict[str, Parameter],
    sizes: dict[str, int],
    coords: dict[str, xr.Variable],
    attrs: dict[str, Any],
) -> xr.Dataset:
    sample_dims, shape = tuple(sizes), tuple(sizes.values())
    variables, indexes = {}, dict[str, pd.Index]()
    for name, parameter in parameters.items():
        dims, values = [], parameter.values
        for dim, labels in parameter.labels.items():
            # tidybayes calls every index i, whatever its length.
            shared = dim not in indexes or indexes[dim].equals(labels)
            free = dim not in parameters and dim not in (*sizes, *coords)
            dims.append(dim if shared and free else f"{name}_{dim}")
            indexes[dims[-1]] = labels.rename(None)
        if dims:
            values = np.moveaxis(values, -1, 0)
        values = values.reshape(shape + values.shape[1:])
        fast = is_numeric(values.dtype)
        variables[name] = xr.Variable((*sample_dims, *dims), values, fastpath=fast)
    labels_by_dim = {dim: (dim, np.asarray(index)) for dim, index in indexes.items()}
    return xr.Dataset(variables, {**coords, **labels_by_dim}, attrs)
