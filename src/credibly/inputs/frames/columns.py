"""Any library's table as a pandas frame whose columns have plain names."""

import ast
import re
import sys
from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..labels import texts

#: A frame of pandas, polars or Arrow. Only pandas need be installed, so the type is open.
Table: TypeAlias = Any

_OTHER_LIBRARIES = ("polars", "pyarrow")
_GROUP = re.compile(
    r"(warmup_)?(posterior|prior|sample_stats)(_predictive|_prior)?|log_(likelihood|prior)"
    r"|predictions"
)
_PRINTED_TUPLE = re.compile(r"\('[^']*', .+\)")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
#: Parts a group from a name in a column's name. No table's header holds it.
IN_GROUP = "\x1f"


def is_table(data: object) -> bool:
    if isinstance(data, pd.DataFrame):
        return True
    library = type(data).__module__.partition(".")[0]
    if library not in _OTHER_LIBRARIES:
        return False
    kinds = ("DataFrame", "LazyFrame", "Table")
    return isinstance(data, tuple(getattr(sys.modules[library], kind, ()) for kind in kinds))


def as_pandas(table: Table) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    import narwhals

    return narwhals.from_native(table).lazy().collect().to_pandas()


def flattened(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The frame with text for names and its named index levels as columns, and those levels."""
    names = pd.Index([_plain_name(name) for name in frame.columns.tolist()], dtype=object)
    # Several columns without a name are told apart as pandas does it.
    names = names.where(names != "", [f"Unnamed: {i}" for i in range(len(names))])
    if names.has_duplicates:
        twice = names[names.duplicated()][0].rpartition(IN_GROUP)[2]
        raise ValueError(f"The column {twice!r} appears twice. Give each parameter its own name.")
    levels = {
        str(name): frame.index.get_level_values(place)
        for place, name in enumerate(frame.index.names)
        if name is not None and str(name) not in names
    }
    flat = frame.copy(deep=False)
    flat.columns, flat.index = names, pd.RangeIndex(len(flat))
    if levels:
        flat = pd.concat([pd.DataFrame(levels), flat], axis=1)
    return flat, list(levels)


def _plain_name(name: Hashable) -> str:
    """ArviZ 0 names a column ("posterior", "theta[0]", "Choate"), which a CSV file prints."""
    if isinstance(name, str) and _PRINTED_TUPLE.fullmatch(name):
        try:
            name = ast.literal_eval(_NUMPY_SCALAR.sub(r"\1", name))
        except (ValueError, SyntaxError):
            return str(name)
    if not isinstance(name, tuple):
        return str(name).strip()
    parts = [str(part) for part in name if part != ""] or [""]
    group = parts.pop(0) + IN_GROUP if parts[1:] and _GROUP.fullmatch(parts[0]) else ""
    variable, *labels = parts
    if labels:
        variable = f"{variable.partition('[')[0]}[{', '.join(labels)}]"
    return group.removeprefix(f"posterior{IN_GROUP}") + variable


def index_labels(index: pd.Index) -> np.ndarray | None:
    """Each row's label in a form that netCDF can hold, or None if rows are just numbered."""
    if index.equals(pd.RangeIndex(len(index))):
        return None
    if isinstance(index.dtype, np.dtype) and index.dtype.kind in "iufM":
        return index.to_numpy()
    return np.array(texts(index), object)


def is_numeric(dtype: Any) -> bool:
    return dtype.kind in "biuf"


def values_of(column: pd.Series) -> np.ndarray:
    """A column as a NumPy array, in which a missing number is NaN."""
    if is_numeric(column.dtype) and not isinstance(column.dtype, np.dtype) and column.hasnans:
        return column.to_numpy(float, na_value=np.nan)
    return column.to_numpy()


def rows_of(frame: pd.DataFrame, names: Sequence[str]) -> list[tuple[list[str], np.ndarray]]:
    """The named columns, as one array of (columns, rows) for each dtype."""
    places, dtypes = frame.columns.get_indexer(names), frame.dtypes.to_numpy()
    by_dtype: dict[Any, list[int]] = {}
    for place in places.tolist():
        by_dtype.setdefault(dtypes[place], []).append(place)
    blocks = []
    for dtype, own in by_dtype.items():
        if isinstance(dtype, np.dtype):
            blocks.append((frame.columns[own].tolist(), frame.iloc[:, own].to_numpy().T))
        else:
            blocks += [([frame.columns[i]], values_of(frame.iloc[:, i])[None]) for i in own]
    return blocks


def ranked(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each value's place among the distinct values, and those in order."""
    if values.dtype.kind != "i" or values.min() < 0 or values.max() > 2 * len(values):
        return pd.factorize(values, sort=True)
    # Small integers need no hashing, and often are their own ranks.
    present = np.zeros(values.max() + 1, bool)
    present[values] = True
    ranks = values if present.all() else (np.cumsum(present) - 1)[values]
    return ranks.astype(np.intp, copy=False), np.flatnonzero(present)
