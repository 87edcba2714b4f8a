"""How the rows of a variable lie in a figure of bands: along x, in groups, and in panels."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.dates import date2num

from ..display.names import literal
from ..inputs.bambi import Model
from ..inputs.labels import index_of, matched, texts
from ..inputs.source import Selection, Source
from ..prediction.outcomes import covariate
from .scene import Axis, padded

#: The name of a dim, a coord or constant data; or the values themselves.
Covariate: TypeAlias = Hashable | xr.DataArray | pd.Series | np.ndarray
_FEW_DATES = 14


@dataclass
class Covariates:
    """One value for each row of a variable, and the same along only the dims where it varies."""

    name: str
    values: pd.Index
    compact: xr.Variable


@dataclass
class Spread:
    source: Source
    x: Covariates
    by: Covariates | None
    #: The dims that give panels.
    dims: list[Hashable]
    #: The rows of each panel.
    rows: np.ndarray

    def cell(self, panel: int) -> dict[Hashable, int]:
        """A panel's position along each of `dims`."""
        shape = [self.source.dataset.sizes[dim] for dim in self.dims]
        return dict(zip(self.dims, map(int, np.unravel_index(panel, shape)), strict=True))


def spread_of(
    selection: Selection,
    source: Source,
    x: Covariate | None,
    by: Covariate | None,
    model: Model = None,
) -> Spread:
    """With a Bambi `model`, the rows are its training data, whose columns can be named."""
    find = partial(covariate, selection.trace, source, group=selection.group, model=model)
    if not source.dims:
        along = Covariates("", pd.Index([""]), xr.Variable((), ""))
    else:
        along = _covariates(find, source, _usual_x(source) if x is None else x, "x")
    groups = None if by is None else _covariates(find, source, by, "by")
    within = {*along.compact.dims, *(groups.compact.dims if groups else ())}
    dims = [dim for dim in source.dims if dim not in within]
    rows = xr.Variable(source.dims, np.arange(source.size).reshape(source.shape))
    count = int(np.prod([rows.sizes[dim] for dim in dims]))
    return Spread(source, along, groups, dims, rows.transpose(*dims, ...).values.reshape(count, -1))


def _usual_x(source: Source) -> Hashable:
    indexes = {dim: index_of(source.dataset, dim) for dim in source.dims}
    return max(indexes, key=lambda d: (isinstance(indexes[d], pd.DatetimeIndex), len(indexes[d])))


def _covariates(
    find: Callable[..., xr.DataArray], source: Source, given: Covariate, keyword: str
) -> Covariates:
    if isinstance(given, pd.Series) and given.name in source.dataset.coords:
        # The draws have their own grid of this column, which need not be the data's.
        given = given.name
    if isinstance(given, Hashable) and given in source.dims:
        name, flat = given, index_of(source.dataset, given)
        compact = xr.Variable([given], flat.to_numpy())
    else:
        found = find(given, keyword=keyword)
        if not found.ndim or not set(found.dims) <= set(source.dims):
            raise ValueError(
                f"`{keyword}` must lie along the dims of {str(source.name)!r}: {source.dims}."
            )
        compact = matched(found, source.dataset, source.whole, f"`{keyword}`")
        name, flat = found.name or keyword, pd.Index(compact.values.ravel())
    if isinstance(flat, pd.MultiIndex):
        flat = pd.Index(texts(flat))
    if flat.hasnans:
        raise ValueError(f"{str(name)!r} has missing values, so it cannot be `{keyword}`.")
    places = source.per_row(xr.Variable(compact.dims, np.arange(len(flat)).reshape(compact.shape)))
    return Covariates(str(name), flat[places.astype(int)], compact)


def places_among(labels: pd.Index, values: pd.Index) -> np.ndarray:
    """Where each value stands among the labels, by its value or else by its text; -1 if nowhere."""
    if labels.dtype.kind in "biuf" and values.dtype.kind in "biuf":
        exact = np.float32 if np.float32 in (labels.dtype, values.dtype) else float
        return labels.astype(exact).get_indexer(values.astype(exact))
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return pd.Index(texts(labels)).get_indexer(pd.Index(texts(distinct)))[codes]


class Ruler:
    """Puts numbers, dates or categories on the horizontal axis."""

    def __init__(self, x: Covariates) -> None:
        self.name, self.categories = x.name, None
        self.dates = isinstance(x.values, pd.DatetimeIndex)
        if not self.dates and x.values.dtype.kind not in "iuf":
            self.categories = x.values.unique()
        self._whole = x.values.dtype.kind in "iu"

    def places(self, values: pd.Index) -> np.ndarray:
        """NaN for a category that the axis lacks."""
        if self.categories is not None:
            codes = places_among(self.categories, values)
            return np.where(codes < 0, np.nan, codes)
        if self.dates and values.dtype.kind not in "iuf":
            return date2num(pd.DatetimeIndex(values).tz_localize(None).values)
        if not self.dates and values.dtype.kind not in "Mm":
            try:
                return values.astype(float).to_numpy()
            except (TypeError, ValueError):
                pass
        raise ValueError(
            f"{self.name!r} holds {'dates' if self.dates else 'numbers'} in the draws, but "
            f"{values.dtype} values in the observations. Convert one to match the other."
        )

    def axis(self, places: Sequence[np.ndarray], reach: float, label: str) -> Axis:
        if self.categories is not None:
            names = list(map(literal, texts(self.categories)))
            return Axis((-0.6, len(names) - 0.4), "categories", label, names)
        at = np.unique(np.concatenate(places))
        limits = padded([at[0] - 2 * reach, at[-1] + 2 * reach], 0.025)
        if not self.dates:
            whole = self._whole and (at == at.round()).all()
            return Axis(limits, "whole" if whole else "numbers", label)
        steps = np.diff(at)
        few = len(steps) < _FEW_DATES and np.allclose(steps, steps[:1], rtol=0.15)
        return Axis(limits, "dates", label, dates=at.tolist() if few else ())
