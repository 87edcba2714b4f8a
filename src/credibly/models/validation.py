"""The numbers that closed-form models take: checked, labelled and broadcast."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import xarray as xr

from ..display.numbers import as_given

#: Where these come first, the count comes second.
_COUNTED_IN = ("trials", "exposure")
_RULES: dict[str, tuple[Callable[[np.ndarray], np.ndarray], str]] = {
    "finite": (np.isfinite, "a finite number"),
    "positive": (lambda x: (x > 0) & (x < np.inf), "positive and finite"),
    "scale": (lambda x: x > 0, "positive"),
    "non-negative": (lambda x: (x >= 0) & (x < np.inf), "zero or more"),
    "whole": (lambda x: (x >= 0) & (x < np.inf) & (x == np.round(x)), "a whole number, 0 or more"),
    "probability": (lambda x: (x >= 0) & (x <= 1), "a probability from 0 to 1"),
}


def swept(**given: tuple[Any, str]) -> list[xr.DataArray]:
    """Each (value, rule) as a DataArray, all with the same dims.

    DataArrays keep their labels. Plain arrays run in step along one dim, which the first of them
    names and labels.
    """
    arrays, along = [], None
    for name, (value, rule) in given.items():
        if not isinstance(value, xr.DataArray):
            values = np.asarray(
                np.ma.filled(value.astype(float), np.nan) if np.ma.is_masked(value) else value
            )
            if values.ndim > 1 or values.dtype.kind not in "biuf":
                raise ValueError(f"`{name}` takes a number, a list of them, or a DataArray.")
            if values.ndim:
                along = along or (name, values)
                if len(values) != len(along[1]):
                    raise ValueError(
                        f"`{name}` has {len(values)} values and `{along[0]}` has {len(along[1])}. "
                        "To cross them, give each as a DataArray with its own dim."
                    )
            value = xr.DataArray(values, [along] if values.ndim and along else None)
        allowed, wanted = _RULES[rule]
        value = value.astype(float)
        if not (fine := allowed(value.values)).all():
            raise ValueError(f"`{name}` must be {wanted}, got {value.values[~fine].flat[0]:g}.")
        arrays.append(value)
    aligned = xr.align(*arrays, join="outer")
    if any(array.isnull().any() for array in aligned):
        raise ValueError("The arguments have different labels along a dim. Give each the same.")
    return list(xr.broadcast(*_told_apart(aligned, along)))


def _told_apart(arrays: Sequence[xr.DataArray], along: Any) -> Sequence[xr.DataArray]:
    """Arms of one size would share a label, so they are named as "30 of 100"."""
    if along is None or along[0] not in _COUNTED_IN or len(set(along[1].tolist())) == len(along[1]):
        return arrays
    dim, counts = along[0], arrays[1]
    if counts.dims != (dim,):
        return arrays
    labels = [
        f"{as_given(k)} of {as_given(n)}" for k, n in zip(counts.values, along[1], strict=True)
    ]
    return [own.assign_coords({dim: labels}) if dim in own.dims else own for own in arrays]


def parts(prior: Any, *names: str) -> tuple[Any, ...]:
    if not isinstance(prior, tuple | list) or len(prior) != len(names):
        raise ValueError(f"`prior` is ({', '.join(names)}), got {prior!r}.")
    return tuple(prior)


def refuse_excess(successes: xr.DataArray, trials: xr.DataArray) -> None:
    if (successes > trials).any():
        raise ValueError("There are more `successes` than `trials`. Give the successes first.")
