"""Join the cells of a variable, such as b[1] and b[2], into one array with dims."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..labels import texts
from .columns import IN_GROUP

_BRACKETS = re.compile(r"([^\[]*[^\[\s])\[(.+)\]")
#: Stan writes b.1.2, and R's read.csv makes b.1.2. of b[1,2].
_DOTS = re.compile(r"(.+?)\.(\d+(?:\.\d+)*)\.?")
_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")


@dataclass
class Parameter:
    """One variable of a table."""

    name: str
    values: np.ndarray  # (*dims, draws)
    labels: dict[str, pd.Index] = field(default_factory=dict)


def from_cells(name: str, values: np.ndarray, cells: dict[str, pd.Index]) -> Parameter:
    """`values` has a row for each cell, and `cells` has each row's label along each dim."""
    if not cells:
        return Parameter(name, values[0])
    coded = {dim: labels.factorize() for dim, labels in cells.items()}
    shape = [len(labels) for _, labels in coded.values()]
    if math.prod(shape) != len(values):
        # A triangle, or nested labels: the cells that exist stand along one dim.
        joined = pd.Index(texts(pd.MultiIndex.from_arrays(list(cells.values()))))
        return Parameter(name, values, {f"{name.rpartition(IN_GROUP)[2]}_dim_0": joined})
    place = np.ravel_multi_index([codes for codes, _ in coded.values()], shape)
    values = _in_order(values, np.argsort(place)).reshape(*shape, -1)
    return Parameter(name, values, {dim: labels for dim, (_, labels) in coded.items()})


def _in_order(values: np.ndarray, rows: Sequence[int] | np.ndarray) -> np.ndarray:
    """Those rows, without a copy if they follow one another."""
    return values[rows[0] : rows[-1] + 1] if (np.diff(rows) == 1).all() else values[rows]


def typed(labels: Sequence[str]) -> pd.Index:
    """Labels as numbers, if that changes no label's text: "1" and "0.5", but not "01"."""
    if all(map(_INTEGER.fullmatch, labels)):
        return pd.Index([int(label) for label in labels])
    try:
        if all(str(float(label)) == label != "nan" for label in labels):
            return pd.Index([float(label) for label in labels])
    except ValueError:
        pass
    return pd.Index(labels, dtype=object)


def gathered(
    blocks: Iterable[tuple[list[str], np.ndarray]], order: Sequence[str], dotted: bool
) -> list[Parameter]:
    """The variables among named rows of draws. In a `dotted` table, b.1 stands for b[1]."""
    where = {name: (values, row) for names, values in blocks for row, name in enumerate(names)}
    members: dict[str, dict[str, str]] = {}
    for name in order:
        match = _BRACKETS.fullmatch(name) if name[-1] == "]" else None
        base, index = match.groups() if match else (name, "")
        if dotted and not match and (match := _DOTS.fullmatch(name)):
            base, index = match[1], match[2].replace(".", ",")
        if base in where:
            base, index = name, ""
        members.setdefault(base, {})[name] = index
    found = []
    for base, indices in members.items():
        if base in where:
            values, row = where[base]
            found.append(Parameter(base, values[row]))
        else:
            found.append(_indexed(base, indices, [where[name] for name in indices]))
    return found


def _indexed(name: str, indices: dict[str, str], rows: list[tuple[np.ndarray, int]]) -> Parameter:
    parts = [[part.strip() for part in index.split(",")] for index in indices.values()]
    if len(set(map(len, parts))) > 1:
        parts = [[index] for index in indices.values()]  # The commas belong to the labels.
    axes = [typed(labels) for labels in zip(*parts, strict=True)]
    if (twice := pd.MultiIndex.from_arrays(axes).duplicated()).any():
        raise ValueError(
            f"The column {list(indices)[twice.argmax()]!r} appears twice, in two spellings. "
            "Give each parameter its own name."
        )
    # An export in alphabetical order has b[10] before b[2].
    numbered = all(axis.dtype.kind == "i" for axis in axes)
    order = np.lexsort(axes[::-1]) if numbered else np.arange(len(rows))
    if all(block is rows[0][0] for block, _ in rows):
        values = _in_order(rows[0][0], [rows[i][1] for i in order])
    else:
        values = np.stack([rows[i][0][rows[i][1]] for i in order])
    stem = name.rpartition(IN_GROUP)[2]
    return from_cells(name, values, {f"{stem}_dim_{i}": a[order] for i, a in enumerate(axes)})
