"""Find the outcomes that predictions are to be judged by, and match them by label."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ..engine.together import label_dims
from ..inputs import bambi
from ..inputs.containers import as_trace, group_of, groups_of
from ..inputs.labels import are_positions, index_of, matched, texts
from ..inputs.options import Options
from ..inputs.select import select
from ..inputs.source import Selection, Source
from ..messages import listed, unknown
from .intervals import predictive_options
from .training import check_training

TRAINING, HELD_OUT, LEFT_OUT, BEFORE_FITTING = "training", "held out", "leave-one-out", "prior"


class Judged(NamedTuple):
    """The predictions that have outcomes, each row's outcome (NaN: none), and of what kind."""

    selection: Selection
    values: np.ndarray
    kind: str
    options: Options


def with_outcomes(data: Any, observed: Any, options: Options, model: bambi.Model = None) -> Judged:
    """Match `observed`, or else the trace's training data, to its predictions."""
    data = as_trace(data)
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
    if observed is None:
        check_training(selection, model)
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
    if isinstance(observed, pd.DataFrame) and set(observed) & set(names):
        observed = dict(observed.items())
    if not isinstance(observed, Mapping):
        name = getattr(observed, "name", None)
        if name not in names and len(names) > 1:
            raise ValueError(f"Say which of {listed(names)} `observed` is: give a dict.")
        observed = {name if name in names else names[0]: observed}
    if strict and not set(observed) & set(names):
        raise unknown("variable in `observed`:", next(iter(observed), ""), names)
    values = np.full(selection.size, np.nan)
    take = one_by_one(observed) if isinstance(observed, xr.Dataset) else observed.__getitem__
    for source in selection:
        if source.name in observed:
            own = _matched(source, take(source.name))
            transform = source.treatment.transform
            values[source.rows] = own if transform is None else transform(own.copy())
    return values


def one_by_one(dataset: xr.Dataset) -> Callable[[Hashable], xr.DataArray]:
    """`dataset[name]` without its cost, which grows with the number of other variables."""
    labels = dataset.coords.to_dataset()
    return lambda name: labels.assign({name: dataset.variables[name]})[name]


def _matched(source: Source, given: Any) -> np.ndarray:
    dims = list(label_dims(source))
    if not isinstance(given, xr.DataArray):
        given = _labelled(source, given, "observed")
    if set(given.dims) != set(dims):
        raise ValueError(
            f"`observed` has the dims {given.dims}, and {str(source.name)!r} has {tuple(dims)}. "
            "Rename them to match."
        )
    try:
        given = given.where(given.notnull(), np.nan).astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"`observed` must hold numbers, coded as the predictions are: {error}."
        ) from error
    return source.per_row(matched(given, source.dataset, source.whole, "`observed`", partial=True))


def covariate(
    data: Any, source: Source, name: Any, group: str | None, keyword: str, model: bambi.Model = None
) -> xr.DataArray:
    """Values along the predictions' dims: given, or by name.

    A name is that of a coordinate or of constant data; or of a column of the `model`'s data, which
    only a caller who knows that these are predictions of the training data may pass.
    """
    if isinstance(name, xr.DataArray):
        return name
    if isinstance(name, pd.Series | np.ndarray):
        return _labelled(source, name, keyword)
    if not isinstance(name, Hashable):
        raise TypeError(f"`{keyword}` is a name, a DataArray, or a column of the data.")
    if model is not None and name in model.data:
        return _labelled(source, bambi.training_data(model)[name].reset_index(drop=True), keyword)
    constants = "predictions_constant_data" if group == "predictions" else "constant_data"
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


def _labelled(source: Source, given: Any, keyword: str) -> xr.DataArray:
    """An array, Series or DataFrame along the predictions' dims, with the labels that it has."""
    dims = list(label_dims(source))
    is_pandas = isinstance(given, pd.Series | pd.DataFrame)
    if isinstance(given, pd.Series) and set(given.index.names) == set(dims):
        return given.to_xarray()
    if isinstance(given, pd.DataFrame) and [own.name for own in given.axes] == dims[::-1]:
        given = given.T
    if np.ma.isMaskedArray(given):
        given = np.ma.filled(given.astype(float if given.dtype.kind in "biuf" else object), np.nan)
    values = (
        given.to_numpy(na_value=np.nan) if is_pandas and pd.isna(given).any(axis=None) else given
    )
    values = np.asarray(values)
    shape = tuple(source.whole.sizes[dim] for dim in dims)
    fits = values.shape in (shape, tuple(source.dataset.sizes[dim] for dim in dims))
    if values.ndim != len(dims) or not (fits or is_pandas):
        raise ValueError(
            f"`{keyword}` has the shape {values.shape}, and {str(source.name)!r} has {shape} "
            f"along {listed(dims)}. Give a DataArray, to match by label."
        )
    axes = zip(dims, given.axes, strict=True) if is_pandas else ()
    coords = {
        dim: texts(index) if index.nlevels > 1 else index.rename(dim)
        for dim, index in axes
        if _holds_labels(index, source, dim, keyword)
    }
    return xr.DataArray(values, coords, dims, given.name if isinstance(given, pd.Series) else None)


def _holds_labels(index: pd.Index, source: Source, dim: Hashable, keyword: str) -> bool:
    """Whether to match by this index. The values go in order only where one side has no labels."""
    labels = index_of(source.whole, dim)
    known = index.isin(labels).all()
    as_long = len(index) == len(labels)
    if (
        are_positions(index)
        and not known
        and len(index) in (len(labels), source.dataset.sizes[dim])
    ):
        return False
    if not are_positions(labels) or index.equals(labels):
        return True
    if as_long and not (known and index.is_unique):
        return False
    # Bambi numbers the rows of whatever frame it predicts for, whatever their index.
    if not known or dim == bambi.OBSERVATION:
        raise ValueError(
            f"The predictions are numbered along {dim!r}, not labelled, so the index of "
            f"`{keyword}` cannot place its {len(index)} values among {len(labels)}. Put them in "
            "the order of the rows that were predicted, and pass `.to_numpy()`."
        )
    return True
