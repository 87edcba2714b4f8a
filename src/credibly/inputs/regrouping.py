"""Move variables, such as Stan's log_lik and y_rep, to the groups that ArviZ has for them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from ..messages import spelt, unknown

Groups: TypeAlias = dict[str, xr.Dataset]


def regrouped(
    groups: Groups, named: Mapping[str, str | Sequence[str] | Mapping[str, str]]
) -> Groups:
    posterior, moved, gone = groups["posterior"], dict[str, xr.Dataset](), set[str]()
    for group, names in named.items():
        if group in groups:
            raise ValueError(f"The trace has a group {group!r} already. Leave {spelt(group)} out.")
        names = [names] if isinstance(names, str) else names
        present = names if isinstance(names, Mapping) else {name: name for name in names}
        for name in present.values():
            if name not in posterior.data_vars:
                raise unknown(f"variable in {spelt(group)}:", name, posterior.data_vars)
        gone |= set(present.values())
        own = {new: _renamed(posterior[old], new) for new, old in present.items()}
        moved[group] = xr.Dataset(own, attrs=posterior.attrs)
    if {"log_likelihood", "posterior_predictive"} <= moved.keys():
        moved["log_likelihood"] = _paired(moved["log_likelihood"], moved["posterior_predictive"])
    posterior = posterior.drop_vars(gone)
    used = {dim for variable in posterior.data_vars.values() for dim in variable.dims}
    unused = [dim for dim in posterior.dims if dim not in used]
    return groups | moved | {"posterior": posterior.drop_dims(unused)}


def _renamed(variable: xr.DataArray, name: Hashable) -> xr.DataArray:
    """Dims that are named after the variable follow its name."""
    stem = f"{variable.name}_dim_"
    own = [str(dim) for dim in variable.dims if str(dim).startswith(stem) and name != variable.name]
    return variable.rename({dim: f"{name}_dim_{dim.removeprefix(stem)}" for dim in own})


def _paired(log_likelihood: xr.Dataset, predictive: xr.Dataset) -> xr.Dataset:
    """A model's only outcome and its log likelihood share a name, as leave-one-out needs."""
    if len(log_likelihood.data_vars) != 1 or len(predictive.data_vars) != 1:
        return log_likelihood
    (pointwise,), (outcome,) = log_likelihood.data_vars.values(), predictive.data_vars.values()
    renamed = _renamed(pointwise, outcome.name)
    if renamed.sizes != outcome.sizes:
        return log_likelihood
    return xr.Dataset({outcome.name: renamed}, attrs=log_likelihood.attrs)


def with_outcomes(groups: Groups, outcomes: Mapping[str, ArrayLike]) -> Groups:
    """Stan's files hold no data. The fitted outcomes take the labels of their replicates."""
    if "observed_data" in groups:
        raise ValueError("The trace has a group 'observed_data' already. Leave that keyword out.")
    if "posterior_predictive" not in groups:
        raise ValueError("`observed_data` needs its replicates: name `posterior_predictive` too.")
    predictive, observed = groups["posterior_predictive"], {}
    for name, given in outcomes.items():
        if name not in predictive.data_vars:
            raise unknown("variable in `observed_data`:", name, predictive.data_vars)
        first_draw = dict.fromkeys(("chain", "draw", "sample"), 0)
        like = predictive[name].isel(first_draw, drop=True, missing_dims="ignore")
        values = np.ma.filled(np.ma.asarray(given, float), np.nan)
        if values.shape != like.shape:
            raise ValueError(
                f"`observed_data` for {name!r} has the shape {values.shape}, and its replicates "
                f"{like.shape}. Give the outcomes that the model was fitted to, in their order."
            )
        observed[name] = like.copy(data=values)
    return groups | {"observed_data": xr.Dataset(observed)}
