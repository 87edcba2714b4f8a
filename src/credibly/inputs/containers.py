"""Turn each kind of input into Datasets and distributions."""

import os
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..marginals.laws import is_distribution
from ..messages import UnknownNameError, unknown
from .frames import from_frame

UNNAMED = "x"
_HOW_TO_MAKE = {
    "posterior_predictive": (
        "pm.sample_posterior_predictive(idata, extend_inferencedata=True); in Bambi, with "
        'model.predict(idata, kind="response")'
    ),
    "predictions": (
        "pm.sample_posterior_predictive(idata, predictions=True, extend_inferencedata=True)"
    ),
    "prior": "pm.sample_prior_predictive(), merged into the trace",
    "prior_predictive": "pm.sample_prior_predictive(), merged into the trace",
    "log_likelihood": "pm.compute_log_likelihood(idata)",
    "log_prior": "pm.stats.compute_log_prior(idata)",
}


class Labelled:
    """A distribution with array parameters, and the dims and coords that those stand on.

    Every other attribute is the distribution's own: `mean()`, `cdf(x)`, `rvs()`.

    Parameters
    ----------
    distribution
        From SciPy or PreliZ.
    like : DataArray
        Any array with the parameters' shape, whose name, dims and coords are taken.
    """

    def __init__(self, distribution: Any, like: xr.DataArray) -> None:
        self.distribution, self.like = distribution, like

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "distribution":
            raise AttributeError(name)
        return getattr(self.distribution, name)

    def __repr__(self) -> str:
        return f"Labelled({self.distribution!r}, over {dict(self.like.sizes)})"


class ExactModel(ABC):
    """A model whose groups are distributions. It goes wherever a trace does."""

    @abstractmethod
    def groups(self) -> dict[str, Any]:
        """For each group that exists, a distribution or a dict of them."""


def is_exact(data: object) -> bool:
    return isinstance(data, Labelled) or is_distribution(data)


def is_trace(data: object) -> bool:
    """Whether the data has groups: a DataTree with children, an InferenceData, a model."""
    if isinstance(data, xr.DataTree):
        return bool(data.children)
    inference_data = any(kind.__name__ == "InferenceData" for kind in type(data).__mro__)
    return inference_data or isinstance(data, ExactModel)


def as_trace(data: Any) -> Any:
    """The trace that a table of draws holds. Anything else is returned as it is."""
    if isinstance(data, pd.DataFrame):
        return xr.DataTree.from_dict({"posterior": from_frame(data)})
    return data


def is_several_fits(data: object) -> bool:
    """Whether the data is a dict of whole fits, not a dict of single variables."""
    wholes = (xr.DataTree, xr.Dataset, pd.DataFrame, dict)
    return isinstance(data, dict) and any(
        is_trace(value) or isinstance(value, wholes) for value in data.values()
    )


def groups_of(data: Any) -> list[str]:
    if not is_trace(data):
        return []
    return list(data.children if isinstance(data, xr.DataTree) else data.groups())


def group_of(trace: Any, group: str) -> Any:
    groups = groups_of(trace)
    if group not in groups:
        advice = f" In PyMC, make it with {_HOW_TO_MAKE[group]}." if group in _HOW_TO_MAKE else ""
        if advice and not isinstance(trace, ExactModel):
            raise UnknownNameError(
                f"There is no group {group!r}. The groups are: {', '.join(groups)}.{advice}"
            )
        raise unknown("group", group, groups)
    found = (trace.groups() if isinstance(trace, ExactModel) else trace)[group]
    return found.to_dataset() if isinstance(found, xr.DataTree) else found


def unpack(data: Any, group: str | None) -> tuple[list[xr.Dataset | tuple[Hashable, Any]], bool]:
    """The Datasets and named distributions in `data`, and whether it was a single variable."""
    if is_trace(data):
        return unpack(group_of(data, group or "posterior"), None)
    if isinstance(data, xr.DataTree):
        if group and data.name and group != data.name:
            raise ValueError(
                f"This is the group {data.name!r}. For {group!r}, pass the whole trace."
            )
        return [data.to_dataset()], False
    if isinstance(data, xr.Dataset):
        return [data], False
    if isinstance(data, pd.DataFrame):
        return [from_frame(data)], False
    if is_several_fits(data):
        raise TypeError(
            "This is a dict of whole fits. Pass one of them, or use `table`, `plot_forest` or "
            "`sensitivity`, which set several side by side."
        )
    if isinstance(data, Mapping):
        return [_single(name, value) for name, value in data.items()], False
    named = data.like if isinstance(data, Labelled) else data
    name = named.name if isinstance(named, xr.DataArray | pd.Series) else None
    return [_single(UNNAMED if name is None else name, data)], True


def names_in(parts: list[xr.Dataset | tuple[Hashable, Any]]) -> list[Hashable]:
    """The variables among the parts that `unpack` gives."""
    return [name for p in parts for name in (p.data_vars if isinstance(p, xr.Dataset) else p[:1])]


def _single(name: Hashable, data: Any) -> xr.Dataset | tuple[Hashable, Any]:
    if is_exact(data):
        return name, data
    if isinstance(data, xr.DataArray):
        if name in data.coords:
            data = data.drop_vars([name])
        return data.to_dataset(name=name).assign_attrs(data.attrs)
    if isinstance(data, str | os.PathLike):
        raise TypeError(f"Expected draws, got the text {str(data)!r}. Open a file with `load`.")
    if np.ma.isMaskedArray(data):
        data = np.ma.filled(data.astype(float), np.nan)
    draws = data if hasattr(data, "dask") else np.asarray(data)
    if draws.ndim > 1:
        raise ValueError(
            f"An array of shape {draws.shape} does not say which axes are draws. Label it: "
            'xr.DataArray(array, dims=("chain", "draw", ...)).'
        )
    if draws.ndim == 0:
        raise TypeError(
            f"Expected a trace, a Dataset, a DataFrame, draws or a distribution, got {type(data)}."
        )
    return xr.Dataset({name: ("draw", draws)})
