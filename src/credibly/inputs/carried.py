"""What derived draws, such as a contrast, carry from the call that made them to the next."""

import json
from dataclasses import asdict, fields
from typing import Any, TypeVar

import numpy as np
import xarray as xr

from .quantity import EVENT, Quantity
from .seal import SEAL, mark_as_computed, seal_of, unchanged

QUANTITY, RUN = "credibly_quantity", "credibly_run"
#: The plain attribute that shows a null other than 0. Format 1 has no other mark of a ratio.
NULL = "null"
#: Marks draws that were derived with `skipna`, whose NaN the next call skips too.
SKIPNA = "credibly_skipna"
_PLAIN, _EVENT = Quantity(), Quantity(form=EVENT)

T = TypeVar("T")


def stored(record: Any) -> dict[str, Any]:
    """The fields of a dataclass that differ from their defaults."""
    defaults = {field.name: field.default for field in fields(record)}
    return {name: value for name, value in asdict(record).items() if value != defaults[name]}


def restored(kind: type[T], values: dict[str, Any]) -> T:
    """The reverse of `stored`, after JSON has made lists of the tuples."""
    return kind(**{name: tuple(v) if isinstance(v, list) else v for name, v in values.items()})


def describe(
    variable: xr.Variable, quantity: Quantity, draws: int, possible: np.ndarray | None = None
) -> None:
    """Mark new draws as this quantity. `possible` lists all the values that they can take."""
    if quantity == _PLAIN:
        return
    variable.attrs[QUANTITY] = json.dumps(stored(quantity))
    if quantity.null and np.isfinite(quantity.null):
        variable.attrs[NULL] = quantity.null
    mark_as_computed(variable)
    if possible is not None:
        variable.attrs[SEAL] = seal_of({"": possible}, len(possible))
    elif variable.chunks is None:
        variable.attrs[SEAL] = seal_of({"": variable.values}, variable.size // draws)


def carried_by(variable: xr.Variable) -> Quantity:
    """What these draws stand for, unless arithmetic has made something else of them."""
    attrs = variable.attrs
    if (QUANTITY not in attrs and NULL not in attrs) or not unchanged(
        {"": variable}, attrs.get(SEAL)
    ):
        return _EVENT if variable.dtype == bool else _PLAIN
    if QUANTITY in attrs:
        return restored(Quantity, json.loads(attrs[QUANTITY]))
    return Quantity(null=float(attrs[NULL]), ratio=bool(attrs[NULL] == 1))
