"""Row labels as ArviZ writes them, and matching by label."""

import itertools
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..messages import unknown


def as_names(names: Any) -> list[Any]:
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def texts(index: pd.Index) -> list[str]:
    """Dates lose a time of midnight, and the levels of a MultiIndex are joined."""
    if isinstance(index, pd.MultiIndex):
        levels = [texts(index.get_level_values(i)) for i in range(index.nlevels)]
        return [", ".join(parts) for parts in zip(*levels, strict=True)]
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        return [str(text) for text in index.astype(str)]
    if index.dtype.kind in "iu":
        return list(map(str, index.tolist()))
    values = index.to_numpy() if index.dtype.kind == "f" else index.tolist()
    return [v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values]


def index_of(dataset: xr.Dataset | xr.DataArray, dim: Hashable) -> pd.Index:
    if dim in dataset.xindexes:
        return dataset.xindexes[dim].to_pandas_index()
    return pd.RangeIndex(dataset.sizes[dim])


def are_positions(index: pd.Index) -> bool:
    """Whether the labels are 0, 1, 2, ..., which say nothing of what stands there."""
    return index.dtype.kind in "iu" and index.equals(pd.RangeIndex(len(index)))


def numbered(labels: xr.Dataset, dataset: xr.Dataset, dims: Iterable[Hashable]) -> xr.Dataset:
    """Positions label the dims that have no labels, so that rows keep their names when sorted."""
    bare = [dim for dim in dims if dim in dataset.dims and dim not in dataset.variables]
    positions = {dim: np.arange(dataset.sizes[dim]) for dim in bare}
    return labels.assign_coords(positions) if bare else labels


def labels_along(
    parts: Iterable[tuple[xr.Dataset, set[Hashable]]], unnumbered: Iterable[Hashable] = ()
) -> xr.Dataset:
    """The coordinates of some datasets that lie on the dims which are kept of each."""
    kept = []
    for dataset, dims in parts:
        coords = dataset.coords
        gone = [name for name, variable in coords.variables.items() if set(variable.dims) - dims]
        to_number = sorted(dims.difference(unnumbered), key=str)
        kept.append(numbered(coords.to_dataset().drop_vars(gone), dataset, to_number))
    try:
        return kept[0] if len(kept) == 1 else xr.merge(kept, join="exact", compat="minimal")
    except ValueError as error:
        raise ValueError(
            f"The variables have different labels along a dim of the same name: {error}. "
            "Rename that dim in one of them, or take them one at a time."
        ) from error


def row_labels(name: Hashable, labels_by_dim: Sequence[Sequence[str]]) -> list[str]:
    if not labels_by_dim:
        return [str(name)]
    *outer, inner = labels_by_dim
    starts = (f"{name}[{', '.join((*cell, ''))}" for cell in itertools.product(*outer))
    return [f"{start}{label}]" for start in starts for label in inner]


def variable_of(label: Hashable, known: Container[Hashable]) -> Hashable | None:
    """The variable that a label stands for, whole or as one of its rows: "effect[Boston]"."""
    if label in known:
        return label
    text = str(label)
    # A variable's own name may hold brackets, so the longest name is tried first.
    names = (text[:end] for end in reversed(range(len(text))) if text[end] == "[")
    return next((name for name in names if name in known), None)


def positions_of(index: pd.Index, labels: Any, dim: Hashable) -> np.ndarray:
    """Where each label stands, every time that it does. A label may be given as its text."""
    every, found = np.arange(len(index)), []
    one = np.ndim(labels) == 0 or (isinstance(labels, tuple) and isinstance(index, pd.MultiIndex))
    for label in [labels] if one else labels:
        label = label.values[()] if isinstance(label, xr.DataArray) else label
        try:
            found.append(np.atleast_1d(every[index.get_loc(label)]))
        except (KeyError, TypeError, pd.errors.InvalidIndexError):
            names = texts(index)
            if str(label) not in names:
                raise unknown(f"label of {dim!r}:", label, names) from None
            found.append(every[np.array(names) == str(label)])
    return np.concatenate(found) if found else every[:0]


def subset(dataset: xr.Dataset, coords: Mapping[Hashable, Any]) -> xr.Dataset:
    """Select by label. A single label keeps its dim, so that rows keep their names."""
    for name, labels in coords.items():
        if name in dataset.dims:
            dim, index = name, index_of(dataset, name)
            if name not in dataset.coords and not isinstance(labels, slice):
                # Positions serve as labels, or the rows that are kept would be numbered anew.
                dataset = dataset.assign_coords({dim: index.to_numpy()})
        elif name in dataset.coords and dataset[name].ndim == 1:
            dim, index = dataset[name].dims[0], pd.Index(dataset[name].values)
        elif name in dataset.coords and dataset[name].ndim == 0 and not isinstance(labels, slice):
            # An earlier selection left this one label, so any other is an error.
            positions_of(pd.Index(dataset[name].values.reshape(1)), labels, name)
            continue
        elif name in dataset.coords:
            raise ValueError(f"The coord {name!r} lies along no single dim, so it cannot select.")
        else:
            continue
        if isinstance(labels, slice):
            if name not in dataset.coords:
                # A slice of positions leaves out its stop, as in xarray.
                dataset = dataset.assign_coords({dim: index.to_numpy()}).isel({dim: labels})
            else:
                dataset = dataset.sel({name: labels})
            continue
        if np.ndim(labels) == 1 and np.asarray(labels).dtype == bool and index.dtype != bool:
            picked = np.flatnonzero(labels)
        else:
            picked = positions_of(index, labels, name)
        unbroken = len(picked) and (np.diff(picked) == 1).all()
        dataset = dataset.isel({dim: slice(picked[0], picked[-1] + 1) if unbroken else picked})
    return dataset


def matched(
    given: xr.DataArray, target: xr.Dataset, whole: xr.Dataset, what: str, partial: bool = False
) -> xr.Variable:
    """`given` in the order of `target`, a subset of `whole`.

    If it is `partial`, it may have other labels too, and is NaN where it lacks one.
    """
    variable = given.variable
    for dim in given.dims:
        own, wanted = index_of(given, dim), index_of(target, dim)
        if dim not in given.xindexes:
            if len(own) == whole.sizes[dim]:
                own = index_of(whole, dim)
            elif len(own) == len(wanted):
                own = wanted
            else:
                raise ValueError(
                    f"{what} has {len(own)} values along {dim!r}, and the data has {len(wanted)}. "
                    "Give one for each label."
                )
        if own.equals(wanted):
            continue
        own_texts = pd.Index(texts(own))
        if own_texts.has_duplicates:
            raise ValueError(
                f"{what} repeats the label {own_texts[own_texts.duplicated()][0]!r} of {dim!r}, "
                "so it cannot be matched. Give each label once."
            )
        if own.dtype.kind in "iuf" and wanted.dtype.kind in "iuf":
            own_texts = pd.Index(texts(own.astype(np.result_type(own.dtype, wanted.dtype))))
            wanted = wanted.astype(np.result_type(own.dtype, wanted.dtype))
        known = texts(index_of(whole, dim).astype(wanted.dtype))
        strangers = own_texts.difference(known, sort=False)
        if len(strangers) and not partial:
            raise unknown(f"label of {dim!r} in {what}:", strangers[0], known)
        found = own_texts.get_indexer(pd.Index(texts(wanted)))
        if (found < 0).all() or ((found < 0).any() and not partial):
            raise ValueError(
                f"{what} has no value for the label {texts(wanted)[(found < 0).argmax()]!r} of "
                f"{dim!r}. Give one for each label, or leave labels out with `coords`."
            )
        variable = variable.isel({dim: found})
        if (found < 0).any():
            variable = variable.astype(float).where(xr.Variable([dim], found >= 0))
    return variable
