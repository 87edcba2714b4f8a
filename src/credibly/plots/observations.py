"""The observed points under a curve. They need not lie on its grid."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import xarray as xr

from ..engine.together import label_dims
from ..inputs.bambi import made_by_bambi
from ..inputs.containers import group_of, groups_of
from ..inputs.labels import are_positions, index_of, matched
from ..inputs.types import Data
from ..messages import listed, unknown
from ..prediction.outcomes import covariate
from .spread import Covariate, Spread

#: A name; outcomes; a table or a dict of columns; or a pair of x and y.
Observed: TypeAlias = Covariate | pd.DataFrame | Mapping[Hashable, Any] | tuple[Any, Any]


class UnplacedError(ValueError):
    """Outcomes whose x is not known."""


@dataclass
class Observations:
    name: str
    y: np.ndarray
    #: By name: x, and where they are known, the group and the labels of the panel.
    columns: dict[str, pd.Index]


@dataclass
class Finder:
    """`data` is the caller's, and `trace` what it was read as. `given` holds x and by as typed."""

    data: Data
    trace: Data | None
    group: str | None
    spread: Spread
    given: tuple[Covariate | None, Covariate | None] = (None, None)
    _trusts_rows: bool = True

    @property
    def _names(self) -> list[str]:
        by = self.spread.by
        return [self.spread.x.name, *([by.name] if by else []), *map(str, self.spread.dims)]

    def _stored(self, group: str) -> xr.Dataset:
        # A result of Bambi's `interpret` keeps the trace that it came from as its `draws`.
        for trace in (self.trace, getattr(self.data, "draws", None)):
            if group in groups_of(trace):
                return group_of(trace, group)
        return xr.Dataset()

    def has_own(self) -> bool:
        """Whether the trace holds outcomes of the variable that is drawn."""
        return self.spread.source.name in self._stored("observed_data")

    def find_if_placed(self, name: str) -> Observations:
        """No points, where the trace does not say at which x they lie."""
        try:
            return self.find(name)
        except UnplacedError:
            return Observations(name, np.empty(0), {self.spread.x.name: self.spread.x.values[:0]})

    def find(self, observed: Observed, y: Hashable | None = None) -> Observations:
        source = self.spread.source
        if isinstance(observed, xr.DataTree):
            observed = observed.to_dataset()
        if isinstance(observed, tuple) and len(observed) == 2:
            y = getattr(observed[1], "name", None) or "y"
            y = f"{y} observed" if y == self.spread.x.name else y
            observed = {self.spread.x.name: observed[0], y: observed[1]}
        if isinstance(observed, pd.Series) and self.spread.x.name in observed.index.names:
            y = observed.name or "y"
            observed = observed.to_frame(y)
        if isinstance(observed, pd.DataFrame):
            observed = observed.reset_index([n for n in observed.index.names if n in self._names])
        if isinstance(observed, xr.Dataset):
            found = self._labelled(observed[self._outcome(list(observed), y)], observed)
        elif isinstance(observed, Mapping) or hasattr(observed, "columns"):
            found = self._tabled(observed, y)
        elif isinstance(observed, xr.DataArray):
            found = self._labelled(observed, self._stored("constant_data"))
        elif isinstance(observed, str):
            # A Bambi trace does not show whether its rows are the training data or a grid.
            self._trusts_rows = not made_by_bambi(self.trace)
            found = self._labelled(self._named(observed), self._stored("constant_data"))
        else:
            found = self._column(observed)
        # Any other variable, such as a linear predictor, is on a scale of its own.
        if source.treatment.transform is not None and found.name == str(source.name):
            found.y = source.treatment.transform(found.y.copy())
        return found

    def _named(self, name: str) -> xr.DataArray:
        places = [*map(self._stored, ("observed_data", "constant_data")), self.spread.source.whole]
        known = {own: p for p in reversed(places[:2]) for own in p.data_vars}
        known = dict.fromkeys(places[2].coords, places[2]) | known
        if name not in known:
            raise unknown("name in `observed`:", name, known)
        return known[name][name]

    def _outcome(self, columns: list[Hashable], y: Hashable | None) -> Hashable:
        if y is not None:
            if y not in columns:
                raise unknown("column in `y`:", y, columns)
            return y
        rest = [name for name in columns if name not in self._names]
        fitted = [name for name in rest if name in self._stored("observed_data").data_vars]
        for likely in ([name for name in rest if name == self.spread.source.name], fitted, rest):
            if len(likely) == 1:
                return likely[0]
        raise ValueError(f"Say with `y` which column of `observed` is the outcome: {listed(rest)}.")

    def _tabled(self, table: Any, y: Hashable | None) -> Observations:
        columns = list(getattr(table, "column_names", getattr(table, "columns", table)))
        if self.spread.x.name not in columns:
            if isinstance(table, Mapping) and self.spread.source.name in table:
                return self.find(table[self.spread.source.name])
            raise unknown("column for `x` in `observed`:", self.spread.x.name, columns)
        y = self._outcome(columns, y)
        return _checked(y, table[y], {name: table[name] for name in self._names if name in columns})

    def _labelled(self, outcomes: xr.DataArray, beside: xr.Dataset) -> Observations:
        """They carry their own x, or find it in the Dataset `beside` them, or are the rows'."""
        own, columns = outcomes.coords.to_dataset().assign({"": outcomes}), {}
        for name in self._names:
            if name in own.coords or name in own.dims:
                columns[name] = own[name].variable
            elif name in beside.variables and set(beside[name].dims) <= set(outcomes.dims):
                dims = beside[name].dims
                labels = {d: own[d].values for d in dims if d in own.coords and d in beside.coords}
                if not all(np.array_equal(beside[d], labels[d]) for d in labels):
                    columns[name] = beside[name].sel(labels).variable
                elif all(beside.sizes[dim] == own.sizes[dim] for dim in dims):
                    columns[name] = beside[name].variable
        x, by = self.spread.x, self.spread.by
        if x.name not in columns or (by and by.name not in columns and self._are_rows(outcomes)):
            return self._paired(outcomes)
        flat = {
            name: column.set_dims(dict(outcomes.sizes)).transpose(*outcomes.dims).values.ravel()
            for name, column in columns.items()
        }
        return _checked(outcomes.name, outcomes.values.ravel(), flat)

    def _are_rows(self, outcomes: xr.DataArray) -> bool:
        """Whether the rows of the draws are these observations, and not a grid."""
        source = self.spread.source
        if set(outcomes.dims) != set(source.dims) - {"chain"}:
            return False
        numbered = [d for d in outcomes.dims if are_positions(index_of(source.whole, d))]
        numbered += [dim for dim in outcomes.dims if dim not in outcomes.coords]
        if numbered and (self.group == "predictions" or not self._trusts_rows):
            return False
        return all(outcomes.sizes[dim] == source.whole.sizes[dim] for dim in numbered)

    def _paired(self, outcomes: xr.DataArray) -> Observations:
        spread, source = self.spread, self.spread.source
        if not self._are_rows(outcomes):
            raise self._unplaced()
        own = matched(outcomes, source.dataset, source.whole, "`observed`", partial=True)
        columns = {c.name: c.values for c in (spread.x, spread.by) if c is not None}
        for dim in spread.dims:
            places = source.per_row(xr.Variable([dim], np.arange(source.dataset.sizes[dim])))
            columns[str(dim)] = index_of(source.dataset, dim)[places.astype(int)]
        return _checked(outcomes.name, source.per_row(own), columns)

    def _column(self, outcomes: Any) -> Observations:
        """A bare column goes with x as a column; or with rows that are known to be the data's."""
        spread, source, name = self.spread, self.spread.source, getattr(outcomes, "name", None)
        if isinstance(self.given[0], pd.Series | np.ndarray):
            columns = {
                own.name: _aligned(column, outcomes)
                for own, column in zip((spread.x, spread.by), self.given, strict=True)
                if own is not None and isinstance(column, pd.Series | np.ndarray)
            }
            grid = getattr(self.given[0], "name", None) in source.dataset.coords
            if grid or len(outcomes) != len(self.given[0]):
                return _checked(name, outcomes, columns)
            if isinstance(outcomes, pd.Series):
                outcomes = _aligned(outcomes, self.given[0])
        elif not self._rows_are_data(outcomes):
            raise self._unplaced()
        outcomes = outcomes if isinstance(outcomes, pd.Series) else np.asarray(outcomes)
        return self._paired(covariate(self.data, source, outcomes, self.group, "observed"))

    def _rows_are_data(self, outcomes: Any) -> bool:
        source = self.spread.source
        dims = list(label_dims(source))
        if len(dims) != 1 or made_by_bambi(self.trace):
            return False
        labels = index_of(source.whole, dims[0])
        named = isinstance(outcomes, pd.Series) and not are_positions(labels)
        if named and set(outcomes.index) == set(labels):
            return True
        return self._stored("observed_data").sizes.get(dims[0]) == len(labels) == len(outcomes)

    def _unplaced(self) -> UnplacedError:
        x = self.spread.x.name
        return UnplacedError(
            f"`observed` does not say at which {x!r} each outcome lies, and the curve's rows may "
            f"be a grid. Give a DataFrame with the column {x!r}, or a pair (x, y)."
        )


def _aligned(column: Any, like: Any) -> Any:
    """Two Series go together by their index."""
    if not (isinstance(column, pd.Series) and isinstance(like, pd.Series)):
        return column
    if column.index.equals(like.index):
        return column
    if column.index.has_duplicates or set(column.index) != set(like.index):
        raise ValueError("The columns have different indexes. Take them from one DataFrame.")
    return column.loc[like.index]


def _checked(name: Hashable | None, y: Any, columns: Mapping[str, Any]) -> Observations:
    try:
        values = pd.Series(np.asarray(y)).astype("Float64").to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise ValueError(
            f"The outcomes {str(name or 'in `observed`')!r} must be one column of numbers. Code "
            "two categories as 0 and 1."
        ) from None
    found = {key: pd.Index(np.asarray(own)).infer_objects() for key, own in columns.items()}
    for key, own in found.items():
        if len(own) != len(values):
            raise ValueError(f"There are {len(values)} outcomes, but {len(own)} values of {key!r}.")
    return Observations("" if name is None else str(name), values, found)
