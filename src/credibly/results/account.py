"""The account of a result: what was computed, of what, and from which draws.

It is made where the result is, travels in the result's attributes, and is all that tables, prose
and figures know of it. docs/results.md describes the stored form.
"""

import json
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import xarray as xr

from ..inputs.carried import RUN, restored, stored
from ..inputs.quantity import Quantity
from ..inputs.reserved import KIND
from ..inputs.run import Run, run_of
from ..inputs.seal import SEAL, mark_as_computed, seal_of, seals_of, unchanged
from ..inputs.source import Selection, Source
from ..inputs.types import Result

FORMAT = "credibly_format"
_ENTRY, _ENTRIES, _COLUMNS = "credibly_variable", "credibly_variables", "credibly_columns"
_FORMAT_1_LABELS = "layout"
_VERSION = 2
#: These say nothing about the quantity, so users may put their own in their place.
_UNSEALED = ("r_hat", "ess_bulk", "ess_tail")

R = TypeVar("R", bound=Result)


@dataclass(frozen=True)
class Entry:
    """One variable of the input."""

    quantity: Quantity = field(default_factory=Quantity)
    dims: tuple[str, ...] = ()
    #: The text of the labels along each of `dims`, where the result itself does not keep them.
    labels: tuple[list[str], ...] = ()
    #: NumPy's letter for the type that those labels had.
    types: tuple[str, ...] = ()
    #: Such as the null or the notes: one value for all rows, or a list in the order of `labels`.
    facts: Mapping[str, Any] = field(default_factory=dict)

    def stored(self) -> dict[str, Any]:
        parts = vars(self) | {"quantity": _stored_quantity(self.quantity)}
        return {name: value for name, value in parts.items() if value}

    @classmethod
    def restored(cls, values: dict[str, Any]) -> "Entry":
        return restored(cls, values | {"quantity": restored(Quantity, values.get("quantity", {}))})


_stored_quantity = lru_cache(maxsize=64)(stored)


@dataclass(frozen=True)
class Account:
    kind: str
    #: Plain attributes, such as `ci_kind`, `group` and `outcomes`.
    details: Mapping[str, Any] = field(default_factory=dict)
    variables: Mapping[str, Entry] = field(default_factory=dict)
    run: Run | None = None
    #: Where the result's variables are columns: those that were computed.
    columns: tuple[str, ...] = ()

    def but(self, kind: str, **details: Any) -> "Account":
        return replace(self, kind=kind, details={**self.details, **details})

    def _attrs(self) -> dict[str, Any]:
        run = {} if self.run is None else {RUN: json.dumps(stored(self.run))}
        details = {name: value for name, value in self.details.items() if value is not None}
        return {KIND: self.kind, **details, FORMAT: _VERSION, **run}

    def on_columns(self, result: xr.Dataset) -> xr.Dataset:
        """Put the account on a new Dataset whose variables are the columns of a table."""
        entries = {name: entry.stored() for name, entry in self.variables.items()}
        result.attrs = self._attrs() | {
            _ENTRIES: json.dumps(entries, ensure_ascii=False),
            _COLUMNS: json.dumps(list(map(str, result.data_vars))),
        }
        sealed = _sealed_columns(result, tuple(map(str, result.data_vars)))
        for variable in sealed.values():
            mark_as_computed(variable)
        if sealed and all(variable.chunks is None for variable in sealed.values()):
            rows = result.sizes.get("parameter", max(own.size for own in sealed.values()))
            result.attrs[SEAL] = seal_of({name: own.data for name, own in sealed.items()}, rows)
        return result

    def on_variables(self, result: R) -> R:
        """Put the account on a new result in the shape of the input, and on each variable."""
        shared, variables = self._attrs(), _variables(result)
        result.attrs = dict(shared)
        for name, variable in variables.items():
            entry = self.variables.get(str(name), Entry())
            variable.attrs = shared | {_ENTRY: json.dumps(entry.stored(), ensure_ascii=False)}
            mark_as_computed(variable)
        sealed = [v for v in variables.values() if v.dtype.kind == "f" and v.chunks is None]
        for variable, seal in zip(sealed, seals_of([v.data for v in sealed]), strict=True):
            variable.attrs[SEAL] = seal
        return result


def account_of(
    selection: Selection, kind: str, facts: Mapping[str, Any] | None = None, **details: Any
) -> Account:
    """`facts` hold a value for each row of the selection. Lazy ones are left out."""
    facts = {name: own for name, own in (facts or {}).items() if isinstance(own, np.ndarray)}
    shared = {name: own[0].item() for name, own in facts.items() if _uniform(own)}
    varying = {name: own for name, own in facts.items() if name not in shared}
    shared = {name: value for name, value in shared.items() if value == value and value != ""}
    entries = {str(source.name): _entry(source, shared, varying) for source in selection}
    run = run_of(selection)
    group = run.group if run and run.group else selection.group
    return Account(kind, {"group": None if group == "posterior" else group} | details, entries, run)


def _uniform(values: np.ndarray) -> bool:
    return bool(((values == values[0]) | ((values != values) & (values[0] != values[0]))).all())


def _entry(source: Source, shared: dict[str, Any], varying: dict[str, np.ndarray]) -> Entry:
    own = {name: values[source.rows] for name, values in varying.items()}
    facts = {name: v[0].item() if _uniform(v) else v.tolist() for name, v in own.items()}
    by_row = any(isinstance(value, list) for value in facts.values())
    labels = tuple(source.dim_labels().values()) if by_row else ()
    return Entry(source.quantity, tuple(map(str, source.dims)), labels, facts=shared | facts)


def _variables(result: Result) -> dict[Hashable, xr.Variable]:
    if isinstance(result, xr.DataArray):
        return {"x" if result.name is None else result.name: result.variable}
    return {name: result.variables[name] for name in result.data_vars}


def _sealed_columns(result: xr.Dataset, computed: tuple[str, ...]) -> dict[str, xr.Variable]:
    present = {n: result.variables[n] for n in computed if n in result and n not in _UNSEALED}
    return {name: variable for name, variable in present.items() if variable.dtype.kind == "f"}


def in_columns(result: Result) -> bool:
    """Whether the result's variables are columns, and not the variables of the input."""
    return all(KIND not in variable.attrs for variable in _variables(result).values())


def is_result(data: object) -> bool:
    """Whether this came out of one of our statistics, and so holds no draws."""
    if not isinstance(data, xr.Dataset | xr.DataArray) or (
        KIND not in data.attrs and in_columns(data)
    ):
        return False
    # Draws less their mode keep the mode's attributes.
    return not {"draw", "sample"} & set(data.dims) or is_intact(data)


def is_intact(result: Result) -> bool:
    """Whether the values are still those that the account speaks of."""
    if not in_columns(result):
        return all(
            KIND in variable.attrs and unchanged({"": variable}, variable.attrs.get(SEAL))
            for variable in _variables(result).values()
        )
    assert isinstance(result, xr.Dataset)
    if _COLUMNS not in result.attrs and FORMAT in result.attrs:
        return False  # Arithmetic has stripped the variables of their accounts.
    computed = json.loads(result.attrs.get(_COLUMNS, "null")) or list(result.data_vars)
    return unchanged(_sealed_columns(result, tuple(computed)), result.attrs.get(SEAL))


def read_account(result: Result) -> Account:
    """The account of a result of any format so far."""
    if not is_intact(result):
        raise ValueError(
            "The values of this result were changed after it was computed, so its labels are no "
            "longer true. Give `transform=` to the call that made it, or `digits=` to round. To "
            "set results side by side, pass a dict of them."
        )
    variables = {} if in_columns(result) else _variables(result)
    own = [_without(variable.attrs, _ENTRY, SEAL) for variable in variables.values()]
    for name in (KIND, "ci_kind", "group", RUN):
        if len({attrs.get(name) for attrs in own}) > 1:
            raise ValueError("These variables come from different calls. Pass a dict of results.")
    attrs = result.attrs | (own[0] if own else {})
    if attrs.get(FORMAT, 1) > _VERSION:
        raise ValueError(
            "This result was saved by a later version of credibly. Upgrade to read it."
        )
    entries = json.loads(attrs.get(_ENTRIES, "{}"))
    entries |= {str(n): json.loads(v.attrs.get(_ENTRY, "{}")) for n, v in variables.items()}
    for name, labels in json.loads(attrs.get(_FORMAT_1_LABELS, "{}")).items():
        entries[name] = {"dims": list(labels), "labels": list(labels.values())}
    return Account(
        attrs[KIND],
        _without(attrs, KIND, FORMAT, RUN, SEAL, _ENTRY, _ENTRIES, _COLUMNS, _FORMAT_1_LABELS),
        {name: Entry.restored(entry) for name, entry in entries.items()},
        restored(Run, json.loads(attrs[RUN])) if RUN in attrs else None,
        tuple(json.loads(attrs.get(_COLUMNS, "[]"))),
    )


def _without(attrs: Mapping[Any, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in attrs.items() if name not in names}
