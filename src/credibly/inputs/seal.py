"""Tell values as we computed them from the outcome of arithmetic on them.

xarray keeps attributes through `np.log(x)`, so a label there may no longer be true. A seal is a
set of hashes of the values. Selecting, reordering, masking and saving keep every value in the set.
"""

import base64
import zlib
from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr

SEAL = "credibly_seal"
#: Of a long row, such as one of draws, about so many values are kept, chosen by their hashes.
_KEPT_A_ROW = 64
_MOST_CHECKED = 1 << 18


def _hashes(values: np.ndarray) -> np.ndarray:
    """Of the values rounded as float32 rounds them, so that a compact copy keeps its seal."""
    bits = (np.asarray(values, float).ravel() + 0.0).view(np.uint64)
    rounded = (bits + np.uint64(0x0FFFFFFF) + (bits >> np.uint64(29) & np.uint64(1))) >> 29
    mixed = (rounded + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return (((mixed ^ mixed >> 32) * np.uint64(0xD6E8FEB86659FD93)) >> 32).astype("<u4")


def _text(hashes: np.ndarray, every: int) -> str:
    return f"{every}:{base64.b64encode(hashes.tobytes()).decode()}"


def _sampled(values: np.ndarray, every: int, name: str) -> np.ndarray:
    """The `name` sets the values of one column apart from the same values in another."""
    hashes = _hashes(values)
    hashes = hashes if every == 1 else pd.unique(hashes[hashes <= 0xFFFFFFFF // every])
    return hashes ^ np.uint32(zlib.crc32(name.encode()))


def seal_of(arrays: Mapping[str, np.ndarray], rows: int) -> str:
    """One seal for all the arrays, which hold so many rows between them."""
    every = max(1, sum(array.size for array in arrays.values()) // (_KEPT_A_ROW * max(rows, 1)))
    pieces = [
        _sampled(array.flat[start : start + _MOST_CHECKED], every, name)
        for name, array in arrays.items()
        for start in range(0, array.size, _MOST_CHECKED)
    ]
    return _text(np.concatenate([np.empty(0, "<u4"), *pieces]), every)


def seals_of(arrays: list[np.ndarray]) -> list[str]:
    """A seal for each of many small arrays, from one pass."""
    hashes = _hashes(np.concatenate([np.empty(0), *(array.ravel() for array in arrays)]))
    stops = np.cumsum([array.size for array in arrays]).tolist()
    return [_text(hashes[a:b], 1) for a, b in zip([0, *stops], stops, strict=False)]


def mark_as_computed(variable: xr.Variable) -> None:
    """For values that no seal can speak for, such as lazy ones: arithmetic drops the encoding."""
    variable.encoding = {"source": "credibly"}


def unchanged(variables: Mapping[str, xr.Variable], seal: str | None) -> bool:
    """The variables go by the names that `seal_of` had, and one of `seals_of` by ""."""
    variables = {name: own for name, own in variables.items() if own.dtype.kind in "biuf"}
    if seal is not None and variables:
        every, _, text = seal.partition(":")
        corners = {name: _corner(own).ravel() for name, own in variables.items()}
        known = {name: values[values == values] for name, values in corners.items()}
        found = np.concatenate([_sampled(own, int(every), name) for name, own in known.items()])
        if len(found):
            return bool(np.isin(found, np.frombuffer(base64.b64decode(text), "<u4")).all())
        if not any(map(len, known.values())):
            return True
    return all(variable.encoding for variable in variables.values())


def _corner(variable: xr.Variable) -> np.ndarray:
    """Enough values to judge by, without reading a large file."""
    index, room = {}, _MOST_CHECKED
    for dim, size in sorted(variable.sizes.items(), key=lambda item: item[1]):
        index[dim], room = slice(room), max(1, room // max(size, 1))
    return (variable if variable.size <= _MOST_CHECKED else variable.isel(index)).values
