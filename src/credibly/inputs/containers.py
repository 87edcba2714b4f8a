"""Turn each kind of input into Datasets and distributions."""

import os
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import pandas as pd
import xarray as xr

from ..marginals.laws import is_distribution
from ..messages import UnknownNameError, unknown
from .arrays import labelled_array, labelled_arrays
from .frames import is_table, table_groups
from .frames.columns import index_labels, values_of
from .interpreted import from_interpreted, is_interpreted
from .reserved import FRAME_LABEL, FRAME_ROW

UNNAMED = "x"
#: The parameters of Bambi's usual families, which are no predictors.
OF_FAMILIES = ("mu", "p", "sigma", "nu", "alpha", "kappa")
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
#: What a Stan program must hold for each group, and that variable's usual name.
_HOW_TO_MAKE_IN_STAN = {
    "posterior_predictive": ("replicates of the outcomes in generated quantities", "y_rep"),
    "predictions": ("new outcomes in generated quantities", "y_new"),
    "prior": ("draws from the prior in generated quantities", "prior_mu"),
    "log_likelihood": ("each outcome's log likelihood in generated quantities", "log_lik"),
    "log_prior": ("the sum of the log priors in transformed parameters", "lprior"),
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

    Examples
    --------
    >>> import xarray as xr
    >>> from scipy import stats
    >>> import credibly as cr
    >>> arms = xr.DataArray([0, 0], {"arm": ["old", "new"]}, name="rate")
    >>> rates = cr.Labelled(stats.beta([31, 41], [71, 61]), arms)
    >>> cr.hdi(rates).sel(arm="new").values.round(3)
    array([0.308, 0.497])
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


class TableTrace:
    """The groups of a table, read as those of an InferenceData are.

    A DataTree would refuse a column such as "mg/L", and check thousands of columns again.
    """

    def __init__(self, groups: dict[str, xr.Dataset]) -> None:
        self._groups = groups

    def groups(self) -> list[str]:
        return list(self._groups)

    def __getitem__(self, group: str) -> xr.Dataset:
        return self._groups[group]


def is_exact(data: object) -> bool:
    return isinstance(data, Labelled) or is_distribution(data)


def is_trace(data: object) -> bool:
    """Whether the data has groups: a DataTree with children, an InferenceData, a model."""
    if isinstance(data, xr.DataTree):
        return bool(data.children)
    inference_data = any(kind.__name__ == "InferenceData" for kind in type(data).__mro__)
    return inference_data or isinstance(data, ExactModel | TableTrace)


def as_trace(data: Any) -> Any:
    """The trace in a table of draws, or in a result of Bambi's. Anything else stays as it is."""
    if is_interpreted(data):
        return from_interpreted(data)
    return TableTrace(table_groups(data, {})) if is_table(data) else data


def is_several_fits(data: object) -> bool:
    """Whether the data is a dict of whole fits, not a dict of single variables."""
    wholes = (xr.DataTree, xr.Dataset, dict)
    return isinstance(data, dict) and any(
        is_trace(value) or is_table(value) or is_interpreted(value) or isinstance(value, wholes)
        for value in data.values()
    )


def groups_of(data: Any) -> list[str]:
    if not is_trace(data):
        return []
    return list(data.children if isinstance(data, xr.DataTree) else data.groups())


def group_of(trace: Any, group: str) -> Any:
    groups = groups_of(trace)
    if group not in groups:
        if group in _HOW_TO_MAKE and not isinstance(trace, ExactModel):
            advice = _how_to_make(group, trace["posterior"] if "posterior" in groups else None)
            raise UnknownNameError(
                f"There is no group {group!r}. The groups are: {', '.join(groups)}. {advice}"
            )
        raise unknown("group", group, groups)
    found = (trace.groups() if isinstance(trace, ExactModel) else trace)[group]
    return found.to_dataset() if isinstance(found, xr.DataTree) else found


def _how_to_make(group: str, posterior: xr.Dataset | xr.DataTree | None) -> str:
    library = "" if posterior is None else str(posterior.attrs.get("inference_library"))
    from_stan = "stan" in library.casefold()
    if not from_stan and (posterior is None or FRAME_ROW not in posterior.coords):
        return f"In PyMC, make it with {_HOW_TO_MAKE[group]}."
    if group not in _HOW_TO_MAKE_IN_STAN:
        return "Run the model without its likelihood, and read those draws."
    what, usual = _HOW_TO_MAKE_IN_STAN[group]
    if from_stan:
        return (
            f'In Stan, compute {what}, and name that variable: cr.load(files, {group}="{usual}").'
        )
    return f'Name the variable that holds it: {group}="{usual}" in cr.from_table or cr.load.'


def prior_of(data: Any) -> Any:
    """A trace's prior of the posterior's own variables. Anything else is a prior already.

    Bambi's prior of an intercept is that at centred predictors, and its posterior is not. So where
    there may be predictors, the intercept is left out.
    """
    if not is_trace(data):
        return data
    prior = group_of(data, "prior")
    if not isinstance(prior, xr.Dataset) or prior.attrs.get("modeling_interface") != "bambi":
        return prior
    names = [str(name) for name in prior.data_vars if "|" not in str(name)]
    intercepts = [name for name in names if name.endswith("Intercept")]
    return prior if set(names) <= {*intercepts, *OF_FAMILIES} else prior.drop_vars(intercepts)


def why_no_prior(names: Iterable[Hashable]) -> str:
    if any(str(name).endswith("Intercept") for name in names):
        return " (Bambi's prior is of the intercept at centred predictors, and is not used)"
    return ""


def unpack(
    data: Any, group: str | None, dim: Any = None
) -> tuple[list[xr.Dataset | tuple[Hashable, Any]], bool]:
    """The Datasets and named distributions in `data`, and whether it was a single variable.

    `dim` names the leading axes of arrays that have no labels.
    """
    data = as_trace(data)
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
    if is_several_fits(data):
        raise TypeError(
            "This is a dict of whole fits. Pass one of them, or use `table`, `plot_forest` or "
            "`sensitivity`, which set several side by side."
        )
    if isinstance(data, Mapping):
        if dim is not None and all(map(_is_bare_array, data.values())):
            return [labelled_arrays(data, dim)], False
        if dim is None and "draw" in data and not is_exact(data["draw"]):
            dim = "sample"  # Home, draw and away: a variable cannot share its dim's name.
        return [_single(name, value, dim) for name, value in data.items()], False
    named = data.like if isinstance(data, Labelled) else data
    name = named.name if isinstance(named, xr.DataArray | pd.Series) else None
    return [_single(UNNAMED if name is None else name, data, dim)], True


def names_in(parts: list[xr.Dataset | tuple[Hashable, Any]]) -> list[Hashable]:
    """The variables among the parts that `unpack` gives."""
    return [name for p in parts for name in (p.data_vars if isinstance(p, xr.Dataset) else p[:1])]


def _is_bare_array(data: object) -> bool:
    return hasattr(data, "ndim") and not isinstance(data, xr.DataArray | pd.Series)


def _single(name: Hashable, data: Any, dim: Any) -> xr.Dataset | tuple[Hashable, Any]:
    if is_exact(data):
        return name, data
    if isinstance(data, xr.DataArray):
        if name in data.coords:
            data = data.drop_vars([name])
        return data.to_dataset(name=name).assign_attrs(data.attrs)
    if isinstance(data, str | os.PathLike):
        raise TypeError(f"Expected draws, got the text {str(data)!r}. Open a file with `load`.")
    if isinstance(data, pd.Series):
        return _from_series(name, data, dim)
    return xr.Dataset({name: labelled_array(name, data, dim)})


def _from_series(name: Hashable, series: pd.Series, dim: Any) -> xr.Dataset:
    """An index of chains, draws and labels means what it does in a frame."""
    if series.index.nlevels > 1 and None not in series.index.names:
        column = "the series"  # Its own name might be that of a sampler's column.
        return table_groups(series.to_frame(column), {})["posterior"].rename({column: name})
    labels, along = (
        index_labels(series.index),
        "sample" if name == "draw" or dim == "sample" else "draw",
    )
    coords = {} if labels is None else {FRAME_LABEL: (along, labels)}
    return xr.Dataset({name: (along, values_of(series))}, coords)
