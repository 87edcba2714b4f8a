"""The rows below the rule, such as the number of observations."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..display.names import marked
from ..display.numbers import as_given
from ..messages import unknown
from .cells import ExtraRow, Figures

Value: TypeAlias = str | float | None
ExtraRows: TypeAlias = Mapping[str, Value | Sequence[Value] | Mapping[str, Value]]


def extra_rows_of(given: ExtraRows | None, fits: Sequence[str], math: bool) -> list[ExtraRow]:
    if not isinstance(given, Mapping | None):
        raise TypeError('`extra_rows` is a dict, such as {"Observations": 944}.')
    return [
        ExtraRow(
            marked(label, math),
            {marked(fit, math): _cell(own, math) for fit, own in _each(label, row, fits).items()},
        )
        for label, row in (given or {}).items()
    ]


def _each(label: str, row: object, fits: Sequence[str]) -> dict[str, object]:
    if isinstance(row, Mapping | pd.Series):
        values = dict(row.items())
        for name in values.keys() - set(fits):
            raise unknown(f"model in the extra row {label!r}:", name, filter(None, fits))
        return values
    if np.ndim(row) == 0:  # type: ignore[arg-type]
        return dict.fromkeys(fits, row)
    if len(row) != len(fits):  # type: ignore[arg-type]
        raise ValueError(
            f"The extra row {label!r} needs one value, or one for each of the {len(fits)} models."
        )
    return dict(zip(fits, row, strict=True))  # type: ignore[call-overload]


def _cell(value: object, math: bool) -> str:
    value = np.asarray(value)[()] if hasattr(value, "shape") else value
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Real):
        return Figures(as_given(float(value)))
    return "" if value is None else marked(value, math)
