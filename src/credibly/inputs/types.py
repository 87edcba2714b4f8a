"""The types of the arguments that many calls share."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike


class Grouped(Protocol):
    """ArviZ's `InferenceData`, or a conjugate model."""

    def groups(self) -> Any: ...


class Distribution(Protocol):
    """From SciPy or PreliZ."""

    def cdf(self, x: Any, /) -> Any: ...


Result: TypeAlias = xr.Dataset | xr.DataArray
#: A trace, draws in any container, a distribution, or a dict of variables or of fits.
Data: TypeAlias = (
    xr.DataTree | Grouped | Result | pd.DataFrame | ArrayLike | Distribution | Mapping[str, Any]
)
#: One level, such as 0.95, or several.
Levels: TypeAlias = float | Sequence[float] | np.ndarray
Kind: TypeAlias = Literal["hdi", "eti", "hdr", "spi", "lower", "upper"] | str
Value: TypeAlias = float | xr.DataArray
#: One value for all, or a dict keyed by variable or by row.
PerRow: TypeAlias = Value | Mapping[str, Value | None]
Ends: TypeAlias = tuple[Value, Value] | Sequence[Value] | xr.DataArray
Rope: TypeAlias = Ends | Mapping[str, Ends | None]
Names: TypeAlias = Hashable | Sequence[Hashable]
Transform: TypeAlias = Callable[[np.ndarray], np.ndarray]
#: A function of one parameter's draws.
Reducer: TypeAlias = Callable[[np.ndarray], float]
#: Further columns of a summary: measures by name, or functions under names of your own.
Extra: TypeAlias = str | Sequence[str | Reducer] | Mapping[str, str | Reducer]
Seed: TypeAlias = int | np.random.Generator | None
