"""Any result as rows and columns, which is what a table or a sentence is made from."""

import json
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from ..inputs.labels import index_of, row_labels, texts
from ..results.labelling import RESULT
from ..results.rows import LAYOUT
from .names import literal
from .numbers import MARKS, RowDigits, even_out, interval_name, level

#: Results whose data variables are columns already. The others keep the shape of the trace.
_IN_COLUMNS = ("summary", "sensitivity", "classical", "comparison", "screening")
_RENAMED = {"lower": "ci_lower", "upper": "ci_upper", "p_inside": "p_rope"}
_RENAMED_BY_RESULT = {
    "rope": {"p_below": "p_below_rope", "p_above": "p_above_rope"},
    "mc_error": {name: f"mcse_{name}" for name in ("lower", "upper", "pd", "p_rope")},
}


class Records:
    """A result with its dims flattened into rows. Levels and segments stay within a row."""

    def __init__(self, result: xr.Dataset | xr.DataArray) -> None:
        self.kind: str = result.attrs[RESULT]
        data = _in_columns(result.compute())
        self.attrs = result.attrs
        across = ("segment", "ci_prob") if "ci_lower" in data else ()
        used = dict.fromkeys(dim for column in data.values() for dim in column.dims)
        scalar = [name for name in ("parameter", "approach", "recipe") if name in data.coords]
        data = data.expand_dims([name for name in scalar if name not in data.dims])
        #: The dims that tell rows apart.
        self.keys = sorted(
            (str(dim) for dim in dict.fromkeys([*used, *data.dims]) if dim not in across),
            key=lambda dim: dim != "parameter",
        )
        shape = [data.sizes[dim] for dim in self.keys]
        self.size = int(np.prod(shape))
        self._places = dict(
            zip(self.keys, np.indices(shape).reshape(len(shape), self.size), strict=True)
        )
        self.data = data
        self.levels: list[float] = np.ravel(data.get("ci_prob", [])).tolist()
        self.columns = [str(name) for name in data.data_vars]

    def __contains__(self, name: str) -> bool:
        return name in self.data.variables

    def by_level(self, name: str) -> bool:
        return "ci_prob" in self.data[name].dims and "ci_prob" not in self.keys

    def values(self, name: str, at: int = 0, absent: Any = np.nan) -> np.ndarray:
        """One value for each row, at the level numbered `at`; with segments, a row of them."""
        if name not in self:
            return np.full(self.size, absent)
        variable = self.data.variables[name]
        if self.by_level(name):
            variable = variable.isel(ci_prob=at)
        keys = [dim for dim in self.keys if dim in variable.dims]
        values = variable.transpose(*keys, ...).values
        if not keys:
            return np.broadcast_to(values, (self.size, *values.shape))
        return values[tuple(self._places[dim] for dim in keys)]

    def limits(self, at: int = 0, prefix: str = "ci") -> np.ndarray:
        """For each row: lower, upper, lower, upper, ..."""
        ends = [self.values(f"{prefix}_{end}", at) for end in ("lower", "upper")]
        return np.stack(ends, axis=-1).reshape(self.size, -1 if self.size else 2)

    def key_texts(self, dim: str) -> list[str]:
        index = index_of(self.data, dim)
        names = [level(p) for p in index] if dim == "ci_prob" else texts(index)
        if dim == "prior" and "pareto_k" in self:
            names = ["as fitted" if power == 1 else f"power {power:g}" for power in index]
        return [literal(names[place]) for place in self._places[dim].tolist()]

    def spread(self, per_parameter: list[Any]) -> list[Any]:
        """One value for each row, from one for each parameter."""
        return [per_parameter[place] for place in self._places["parameter"].tolist()]

    @property
    def of(self) -> str:
        """The distribution that the figures describe."""
        group = self.attrs.get("group", "posterior")
        return (
            "posterior predictive" if group == "predictions" else literal(group).replace("_", " ")
        )

    def interval_name(self, at: int = 0) -> str:
        kind = self.attrs.get("ci_kind", "")
        if self.kind in ("classical", "comparison"):
            return f"{level(self.levels[at])} {'CI' if kind == 'confidence' else 'interval'}"
        return interval_name(self.levels[at], kind)

    @cached_property
    def marks(self) -> np.ndarray:
        return np.stack([self.values(name) for name in MARKS], axis=1)

    def digits(self, rows: np.ndarray, decimals: list[int | None] | None = None) -> list[RowDigits]:
        centre = next((n for n in ("median", "estimate", "mode") if n in self), "")
        every = [self.limits(at) for at in range(len(self.levels) if "ci_lower" in self else 1)]
        if "hdi_lower" in self:
            every = [self.limits(0, "hdi")]
        columns = (self.values(centre), np.hstack(every), self.marks, self.values("sd"))
        fixed = decimals or [None] * len(rows)
        found = [
            RowDigits(middle, limits, marks, own, sd)
            for (middle, limits, marks, sd), own in zip(
                zip(*(column[rows].tolist() for column in columns), strict=True), fixed, strict=True
            )
        ]
        even_out(zip(self.values("variable", absent="")[rows].tolist(), found, strict=True))
        return found


def _in_columns(result: xr.Dataset | xr.DataArray) -> xr.Dataset:
    kind = result.attrs[RESULT]
    if kind in _IN_COLUMNS or kind == "long_run_coverage":
        return result if isinstance(result, xr.Dataset) else result.to_dataset()
    data = result if isinstance(result, xr.Dataset) else result.to_dataset(name=result.name or "x")
    across = next((dim for dim in ("ci_bound", "statistic") if dim in data.coords), None)
    if across is not None and across not in data.dims:
        data = data.expand_dims(across)
    inner = [dim for dim in ("chain", "ci_prob", "segment", across) if dim in data.dims]
    layout: dict[str, Any] = {}
    labels: list[str] = []
    variables: list[str] = []
    blocks, bounds = [], []
    for name, array in data.items():
        dims = [dim for dim in array.dims if dim not in inner]
        layout[str(name)] = {str(dim): texts(index_of(data, dim)) for dim in dims}
        own = row_labels(name, list(layout[str(name)].values()))
        labels += own
        variables += [str(name)] * len(own)
        sizes = {dim: data.sizes[dim] for dim in (*dims, *inner)}
        values = array.variable.set_dims(sizes).transpose(*sizes).values
        blocks.append(values.reshape(len(own), *values.shape[len(dims) :]))
        for mark in (
            {f"{name}_bound", "bound"} & set(array.coords) if kind == "bayes_factor" else ()
        ):
            bounds.append(array[mark].transpose(*dims).values.ravel())
    coords: dict[Hashable, Any] = {"parameter": labels, "variable": ("parameter", variables)}
    coords |= {dim: data[dim].values for dim in (*inner, "ci_prob") if dim in data.coords}
    coords |= {"bound": ("parameter", np.concatenate(bounds))} if bounds else {}
    flat = xr.DataArray(np.concatenate(blocks), coords, ("parameter", *inner))
    columns = flat.to_dataset(name=kind) if across is None else flat.to_dataset(across)
    renamed = _RENAMED | _RENAMED_BY_RESULT.get(kind, {})
    columns = columns.rename({old: new for old, new in renamed.items() if old in columns})
    return columns.assign_attrs({LAYOUT: json.dumps({k: v for k, v in layout.items() if v})})
