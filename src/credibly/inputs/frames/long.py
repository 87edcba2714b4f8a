"""The long form: each draw has several rows, which labels tell apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...messages import listed, spelt
from .columns import is_numeric, values_of
from .conventions import Roles, is_marked, remedy
from .draws import Draws, crossed, first_rows
from .variables import Parameter, from_cells

#: Rows of draws, each with its column's name.
Blocks = list[tuple[list[str], np.ndarray]]


class Labels(NamedTuple):
    """A column of labels."""

    codes: np.ndarray  # -1 where the label is missing.
    labels: pd.Index


def labels_in(column: pd.Series) -> Labels:
    codes, labels = pd.factorize(column)
    labels = pd.Index(np.asarray(labels)) if labels.dtype.kind != "M" else labels
    if labels.dtype == object:
        labels = labels.infer_objects()
    # A gap turns a column of integers into floats.
    degraded = column.dtype == np.float64 and codes.min() < 0
    if degraded and np.isfinite(labels).all() and not (labels.to_numpy() % 1).any():
        labels = labels.astype(int)
    return Labels(codes, labels)


def cells_of(columns: Sequence[Labels], rows: int) -> tuple[np.ndarray, int]:
    """A code for each combination of labels, in the order of first appearance."""
    cells, count = np.zeros(rows, np.intp), 1
    for column in columns:
        if len(column.labels) == 1 and column.codes.min() == 0:
            continue
        cells, count = crossed(cells, column.codes)
    return cells, count


def _tells_apart(cells: np.ndarray, count: int, draws: Draws) -> bool:
    if count * len(draws) < len(cells) or _is_sparse(count, draws):
        return False
    filled = np.zeros(count * len(draws), bool)
    filled.reshape(count, -1)[cells, draws.of_row] = True
    return np.count_nonzero(filled) == len(cells)


def _is_sparse(cells: int, draws: Draws) -> bool:
    """Whether most cells would be missing from most draws, so that they are no labels."""
    return cells * len(draws) > 2 * len(draws.of_row)


def is_per_draw(values: np.ndarray, draws: Draws) -> bool:
    """Whether all rows of a draw have the same value."""
    return np.array_equal(values[draws.first_row][draws.of_row], values, equal_nan=True)


def find_dims(
    frame: pd.DataFrame, names: list[str], levels: list[str], roles: Roles, draws: Draws
) -> dict[str, Labels]:
    """The columns among `names` that say which parameter a row holds."""
    ranked = []
    for name in names:
        stated = name in levels or not is_numeric(frame[name].dtype)
        # The first rows show most columns of draws for what they are.
        most = 2 * len(frame) // len(draws)
        if not stated and frame[name].iloc[: 4 * most].nunique() > most:
            continue
        column = labels_in(frame[name])
        times = np.bincount(column.codes + 1 if column.codes.min() < 0 else column.codes)
        if not len(column.labels) or _is_sparse(len(column.labels), draws):
            continue
        if np.count_nonzero(times) > 1 and is_per_draw(column.codes, draws):
            continue
        # Text is surely a label, and numbers likely so if each occurs in all draws alike.
        doubt = 0 if stated else 2 if (times % len(draws)).any() else 1
        ranked.append((doubt, name, column))
    chosen = {} if roles.variable is None else {roles.variable: labels_in(frame[roles.variable])}
    cells, count = cells_of(list(chosen.values()), len(frame))
    for doubt, name, column in sorted(ranked, key=lambda entry: entry[0]):
        # A dim with a single label tells no rows apart, and still belongs in a row's name.
        kept_anyway = name in levels or (roles.variable is not None and doubt < 2)
        if not kept_anyway and _tells_apart(cells, count, draws):
            continue
        finer, more = crossed(cells, column.codes)
        single = len(column.labels) == 1 or column.codes.min() < 0
        if not _is_sparse(more, draws) and (more > count or (kept_anyway and single)):
            chosen[name], cells, count = column, finer, more
    return {name: chosen[name] for name in frame.columns if name in chosen}


def long_parameters(
    frame: pd.DataFrame, names: list[str], dims: dict[str, Labels], roles: Roles, draws: Draws
) -> tuple[list[Parameter], Blocks, list[str]]:
    """The variables that have dims, the draws of those that have none, and the order of all."""
    cells, count = cells_of(list(dims.values()), len(frame))
    if not _tells_apart(cells, count, draws):
        raise _unexplained(frame, list(dims), roles, cells, count, draws)
    if not names:
        raise ValueError(
            f"The table has no column of draws: {listed(dims)} only label its rows. Add the values."
        )
    first = first_rows(cells, count)
    of_cell = {dim: Labels(column.codes[first], column.labels) for dim, column in dims.items()}
    place = cells, draws.of_row
    found: list[Parameter] = []
    for name in names:
        if name != roles.value and len(names) > 1 and is_per_draw(values_of(frame[name]), draws):
            found.append(Parameter(name, values_of(frame[name])[draws.first_row]))
            continue
        if name == roles.weights:
            raise ValueError(
                f"The weights in {name!r} differ between the rows of one draw. Give each draw "
                "one weight."
            )
        values = _spread(values_of(frame[name]), place, count, len(draws))
        if name == roles.value:
            in_order = int(np.count_nonzero(draws.of_row[1:] < draws.of_row[:-1])) <= count
            from_tidy = roles.variable == frame.columns[0] == "variable" and in_order
            found += _by_variable(values, of_cell, str(roles.variable), from_tidy)
        else:
            found.append(_on_own_dims(name, values, of_cell, alone=len(names) == 1))
    if (order := pd.Index([parameter.name for parameter in found])).has_duplicates:
        raise ValueError(
            f"{order[order.duplicated()][0]!r} is both a column and a label in "
            f"{roles.variable!r}. Give each parameter its own name."
        )
    scalars = [([q.name], q.values[None]) for q in found if not q.labels]
    return [parameter for parameter in found if parameter.labels], scalars, order.tolist()


def _spread(
    values: np.ndarray, place: tuple[np.ndarray, np.ndarray], cells: int, draws: int
) -> np.ndarray:
    """The values as (cells, draws), with NaN where the table has no row."""
    if values.dtype == object and not any(isinstance(value, str) for value in values):
        values = pd.Series(values).astype(float).to_numpy()  # Booleans among numbers.
    if len(values) == cells * draws:
        spread = np.empty(len(values), values.dtype)
    else:
        spread = np.full(cells * draws, np.nan, float if is_numeric(values.dtype) else object)
    spread = spread.reshape(cells, draws)
    spread[place] = values
    return spread


def _by_variable(
    values: np.ndarray, of_cell: dict[str, Labels], variable: str, from_tidy: bool
) -> list[Parameter]:
    codes, names = of_cell[variable]
    if codes.min() < 0:
        raise ValueError(f"The column {variable!r} has an empty cell. Name each row's variable.")
    dims = {dim: column for dim, column in of_cell.items() if dim != variable}
    ends = np.cumsum(np.bincount(codes))[:-1]
    found = []
    for name, own in zip(names, np.split(np.argsort(codes, kind="stable"), ends), strict=True):
        used = [dim for dim, column in dims.items() if column.codes[own].max() >= 0]
        if from_tidy:
            # The columns serve all variables, so only the rows show the order of one's dims.
            used = _slowest_first({dim: dims[dim].codes[own] for dim in used})
        cells = {dim: _cell_labels(dims[dim], own) for dim in used}
        whole = len(own) == len(values)
        found.append(from_cells(str(name), values if whole else values[own], cells))
    return found


def _slowest_first(codes: dict[str, np.ndarray]) -> list[str]:
    changes = {dim: np.count_nonzero(np.diff(own)) for dim, own in codes.items()}
    moving = iter(sorted((dim for dim in codes if changes[dim]), key=changes.__getitem__))
    return [next(moving) if changes[dim] else dim for dim in codes]


def _cell_labels(column: Labels, cells: np.ndarray) -> pd.Index:
    codes = column.codes[cells]
    if codes.min() >= 0:
        return column.labels[codes]
    # Where a variable has the dim, a gap is the label that pandas and R read as missing.
    return pd.Index([*map(str, column.labels), "NA"])[codes]


def _on_own_dims(
    name: str, values: np.ndarray, of_cell: dict[str, Labels], alone: bool
) -> Parameter:
    """Variables that share a table are repeated along each other's dims. That is undone."""
    every = np.arange(len(values))
    kept, rows = dict(of_cell), every
    for dim in () if alone or not is_numeric(values.dtype) else of_cell:
        rest = {other: column for other, column in kept.items() if other != dim}
        cells, count = cells_of(list(rest.values()), len(values))
        first = first_rows(cells, count)
        if count < len(rows) and np.array_equal(values[first][cells], values, equal_nan=True):
            kept, rows = rest, first
    cells_by_dim = {dim: _cell_labels(column, rows) for dim, column in kept.items()}
    return from_cells(name, values if rows is every else values[rows], cells_by_dim)


def _unexplained(
    frame: pd.DataFrame, dims: list[str], roles: Roles, cells: np.ndarray, count: int, draws: Draws
) -> ValueError:
    if _is_sparse(count, draws):
        return ValueError(
            f"Most labels in {listed(dims)} have no row in most draws. Give every parameter the "
            f"same draws. If no column counts the draws, give {remedy('draw', False)}."
        )
    row = pd.Series(crossed(draws.of_row, cells)[0]).duplicated().argmax()
    keys = [name for name in (roles.chain, roles.counter, *dims) if name is not None]
    which = ", ".join(f"{name} {frame[name].iloc[row]}" for name in keys)
    advice = (
        f"Several rows have {which}, and no column tells them apart. Name the column of chains "
        f"with {remedy('chain')}, or those that label the parameters with {spelt('dims')}, or "
        "drop the repeated rows."
    )
    if roles.counter is not None and not is_marked(roles.counter):
        advice += f" If {roles.counter!r} is a parameter, give {remedy('draw', False)}."
    return ValueError(advice)
