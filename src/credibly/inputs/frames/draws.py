"""Find the draw that each row belongs to, and lay the draws out by chain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from .columns import ranked
from .conventions import Roles, bare

#: So many rows' numbers stay in the processor's cache.
_ROWS_AT_ONCE = 2**16


def chain_order(
    chain: np.ndarray | None, draw: np.ndarray | None, n: int
) -> tuple[np.ndarray | None, tuple[int, ...]]:
    """The order that puts stacked draws chain after chain (None if they are), and the lengths."""
    if chain is None or n == 0:
        return None, (n,)
    codes = pd.factorize(chain, sort=True, use_na_sentinel=False)[0]
    order = np.lexsort((codes,) if draw is None else (draw, codes))
    return None if (np.diff(order) == 1).all() else order, tuple(np.bincount(codes).tolist())


def crossed(outer: np.ndarray, inner: np.ndarray, sort: bool = False) -> tuple[np.ndarray, int]:
    """A code for each pair of codes that occurs, by first appearance, and how many there are."""
    least = inner.min()
    keys = outer * (inner.max() - least + 1)
    keys += inner
    keys -= least
    codes, pairs = ranked(keys)
    if not sort and (np.diff(first := first_rows(codes, len(pairs))) < 0).any():
        codes = np.argsort(np.argsort(first))[codes]
    return codes, len(pairs)


def first_rows(codes: np.ndarray, count: int) -> np.ndarray:
    """The row in which each code first occurs."""
    first = np.full(count, len(codes))
    for start in range(0, len(codes), _ROWS_AT_ONCE):
        part = codes[start : start + _ROWS_AT_ONCE]
        np.minimum.at(first, part, np.arange(start, start + len(part)))
    return first


def occurrences(codes: np.ndarray) -> np.ndarray:
    """For each row, how many earlier rows have its code."""
    return pd.Series(codes).groupby(codes).cumcount().to_numpy()


@dataclass
class Draws:
    """The draws of a table, chain after chain, each chain in its own order."""

    of_row: np.ndarray  # The draw that each row belongs to.
    first_row: np.ndarray  # Of each draw.
    chain: np.ndarray | None  # Of each draw.
    label: np.ndarray | None  # Of each draw, if a column named draw gives it.

    def __len__(self) -> int:
        return len(self.first_row)

    def layout(self, taken: set[str]) -> tuple[dict[str, int], dict[str, xr.Variable]]:
        """The sample dims and their coords, under names that no parameter has `taken`."""

        def free(*names: str) -> str:
            return next(name for name in names if name not in taken)

        sizes, coords = {free("draw", "sample", "draw_"): len(self)}, {}
        if self.chain is not None:
            if "chain" in taken:
                raise ValueError(
                    "A parameter is named 'chain', and the draws have chains. Rename that column."
                )
            codes, chains = pd.factorize(self.chain)
            lengths = np.bincount(codes)
            if lengths.min() != lengths.max():
                dim = free("sample", "draw_")
                coords["chain"] = xr.Variable(dim, self.chain)
                if self.label is not None and "draw" not in taken:
                    coords["draw"] = xr.Variable(dim, self.label)
                return {dim: len(self)}, coords
            sizes = {"chain": len(chains)} | dict.fromkeys(sizes, int(lengths[0]))
            coords["chain"] = xr.Variable("chain", chains)
        if self.label is not None and "draw" in sizes:
            labels = self.label.reshape(-1, sizes["draw"])
            if (labels == labels[0]).all():
                coords["draw"] = xr.Variable("draw", labels[0])
        return sizes, coords


def find_draws(frame: pd.DataFrame, roles: Roles, cells: np.ndarray | None = None) -> Draws:
    """Without a counter, the rows of a chain are in order: of each of the `cells`, if given."""
    chain = np.zeros(len(frame), np.intp)
    if roles.chain is not None:
        chain = _ranks(frame[roles.chain])
    counter = roles.counter or (roles.row_number if cells is None else None)
    if counter is not None:
        step = _ranks(frame[counter])
    else:
        step = occurrences(chain if cells is None else crossed(chain, cells)[0])
    of_row, count = crossed(chain, step, sort=True)
    first = first_rows(of_row, count)
    labelled = roles.counter is not None and bare(roles.counter) == "draw"
    return Draws(
        of_row,
        first,
        None if roles.chain is None else _labels(frame[roles.chain].iloc[first]),
        _labels(frame[roles.counter].iloc[first]) if labelled else None,
    )


def _ranks(column: pd.Series) -> np.ndarray:
    plain = isinstance(column.dtype, np.dtype)
    return ranked(column.to_numpy())[0] if plain else pd.factorize(column, sort=True)[0]


def _labels(column: pd.Series) -> np.ndarray:
    values = column.to_numpy()
    return values.astype(int) if values.dtype.kind == "f" and not (values % 1).any() else values
