"""Find the outcomes that predictions are to be judged by, and match them by label."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ..inputs.containers import group_of, groups_of
from ..inputs.labels import index_of, matched
from ..inputs.options import Options
from ..inputs.select import select
from ..inputs.source import Selection, Source
from ..messages import listed, unknown
from .intervals import predictive_options

TRAINING, HELD_OUT, LEFT_OUT, BEFORE_FITTING = "training", "held out", "leave-one-out", "prior"


class Judged(NamedTuple):
    """The predictions that have outcomes, each row's outcome (NaN: none), and of what kind."""

    selection: Selection
    values: np.ndarray
    kind: str
    options: Options


def with_outcomes(data: Any, observed: Any, options: Options) -> Judged:
    """Match `observed`, or else the trace's training data, to its predictions."""
    groups = groups_of(data)
    if observed is not None and options.get("group") is None:
        candidates = [group for group in ("posterior_predictive", "predictions") if group in groups]
        if len(candidates) == 2:
            return _by_labels(data, observed, options, candidates)
    options = predictive_options(data, options)
    stored = group_of(data, "observed_data") if "observed_data" in groups else None
    if observed is None and (stored is None or options.get("group") == "predictions"):
        raise ValueError(
            "Give the outcomes with `observed=`. Forecasts are never matched to `observed_data`, "
            "which holds the training data."
            if options.get("group") == "predictions"
            else "There is no `observed_data` group here: give the outcomes with `observed=`."
        )
    selection = select(data, **options)
    values = _per_row(selection, stored if observed is None else observed, observed is not None)
    selection, rows = selection.having(~np.isnan(values), "`observed`")
    values = values[rows]
    kind = HELD_OUT
    if options.get("group") == "prior_predictive":
        kind = BEFORE_FITTING
    elif observed is None or (stored is not None and _same(selection, stored, values)):
        kind = TRAINING
    return Judged(selection, values, kind, options)


def _by_labels(data: Any, observed: Any, options: Options, groups: Sequence[str]) -> Judged:
    """The outcomes' labels say which group they belong to."""
    found, errors = [], []
    for group in groups:
        try:
            found.append(with_outcomes(data, observed, options | {"group": group}))
        except ValueError as error:
            errors.append(error)
    if not found:
        raise errors[-1]
    if len(found) > 1 and found[0].kind != TRAINING:
        raise ValueError(f"`observed` matches both {listed(groups)}. Choose with `group=`.")
    return found[0]


def _same(selection: Selection, stored: xr.Dataset, values: np.ndarray) -> bool:
    try:
        known = ~np.isnan(values)
        return np.array_equal(_per_row(selection, stored, False)[known], values[known])
    except ValueError:
        return False


def _per_row(selection: Selection, observed: Any, strict: bool) -> np.ndarray:
    names = [source.name for source in selection]
    if isinstance(observed, xr.DataTree):
        observed = observed.to_dataset()
    if not isinstance(observed, Mapping):
        name = getattr(observed, "name", None)
        if name not in names and len(names) > 1:
            raise ValueError(f"Say which of {listed(names)} `observed` is: give a dict.")
        observed = {name if name in names else names[0]: observed}
    if strict and not set(observed) & set(names):
        raise unknown("variable in `observed`:", next(iter(observed), ""), names)
    values = np.full(selection.size, np.nan)
    for source in selection:
        if source.name in observed:
            own = _matched(source, observed[source.name])
            transform = source.treatment.transform
            values[source.rows] = own if transform is None else transform(own.copy())
    return values


def _matched(source: Source, given: Any) -> np.ndarray:
    dims = [dim for dim in source.dims if dim != "chain"]
    if hasattr(given, "to_xarray") and set(given.index.names) == set(dims):
        given = given.to_xarray()
    if not isinstance(given, xr.DataArray):
        shape = tuple(source.whole.sizes[dim] for dim in dims)
        if np.shape(given) not in (shape, tuple(source.dataset.sizes[dim] for dim in dims)):
            raise ValueError(
                f"`observed` has the shape {np.shape(given)}, and {str(source.name)!r} has {shape} "
                f"along {listed(dims)}. Give a DataArray, to match by label."
            )
        given = xr.DataArray(np.asarray(given, float), dims=dims)
    if set(given.dims) != set(dims):
        raise ValueError(
            f"`observed` has the dims {given.dims}, and {str(source.name)!r} has {tuple(dims)}. "
            "Rename them to match."
        )
    return source.per_row(matched(given, source.dataset, source.whole, "`observed`", partial=True))


def covariate(
    data: Any, source: Source, name: Any, group: str | None, keyword: str
) -> xr.DataArray:
    """Values along the predictions' dims: given, or a coordinate or constant data by name."""
    if isinstance(name, xr.DataArray):
        return name
    if isinstance(name, pd.Series | np.ndarray):
        return _column(source, name, keyword)
    if not isinstance(name, Hashable):
        raise TypeError(f"`{keyword}` is a name, a DataArray, or a column of the data.")
    constants = "predictions_" * (group == "predictions") + "constant_data"
    places = [*(group_of(data, g) for g in groups_of(data) if g == constants), source.dataset]
    usable = {
        own: place
        for place in places
        for own, variable in place.variables.items()
        if variable.ndim and set(variable.dims) <= set(source.dims)
    }
    if name not in usable:
        known = dict.fromkeys([*source.dims, *usable])
        raise unknown(f"dim or coordinate of {str(source.name)!r} in `{keyword}`:", name, known)
    return usable[name][name]


def _column(source: Source, values: pd.Series | np.ndarray, keyword: str) -> xr.DataArray:
    """A column of the model's data: by its index if that holds the labels, else in order."""
    dims = [dim for dim in source.dims if dim != "chain"]
    if len(dims) != 1 or values.shape != (source.whole.sizes[dims[0]],):
        raise ValueError(
            f"`{keyword}` has the shape {values.shape}, and {str(source.name)!r} lies along "
            f"{listed(dims)} with {source.shape}. Give a DataArray, to match by label."
        )
    column = xr.DataArray(np.asarray(values), dims=dims, name=getattr(values, "name", None))
    if isinstance(values, pd.Series) and set(values.index) == set(index_of(source.whole, dims[0])):
        return column.assign_coords({dims[0]: values.index.to_numpy()})
    return column
