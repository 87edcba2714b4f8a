"""Parameters that are judged together, such as the arms of a trial or the points of a curve."""

import math
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import xarray as xr

from ..inputs.source import Source
from .blocks import spans
from .joint import STRETCH_VALUES, Joint, Place


def label_dims(source: Source) -> tuple[Hashable, ...]:
    return tuple(dim for dim in source.dims if dim != "chain")


class Together:
    """The members are one variable's labels along `over`, and its other labels make cells.

    With no `over`, all rows of all the variables are members of one cell.
    """

    def __init__(
        self, joint: Joint, sources: Sequence[Source], over: Sequence[Hashable] = ()
    ) -> None:
        if joint.chains_apart and any("chain" not in source.dims for source in sources):
            raise ValueError("A distribution has no chains to keep apart. Leave `dim` out.")
        self.joint, self.sources = joint, sources
        #: The dims that tell cells apart.
        self.kept = [dim for dim in label_dims(sources[0]) if over and dim not in over]
        self.cells = math.prod(sources[0].dataset.sizes[dim] for dim in self.kept)
        numbers = (
            xr.Variable(s.dims, np.arange(s.start, s.start + s.size).reshape(s.shape))
            for s in sources
        )
        #: The row of the selection for each (chain, cell, member). Pooled chains count as one.
        self.rows = self._arranged(list(numbers), ["chain"] if joint.chains_apart else [])
        self.members = self.rows.shape[2]

    def _arranged(self, variables: list[xr.Variable], leading: list[Hashable]) -> np.ndarray:
        parts = []
        for variable in variables:
            sizes = [math.prod(variable.sizes[d] for d in dims) for dims in (leading, self.kept)]
            order = [*leading, *self.kept]
            order += [dim for dim in variable.dims if dim not in order]
            axes = variable.get_axis_num(order)
            parts.append(variable.values.transpose(axes).reshape(*sizes, -1))
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2)

    def draws(self, at: Place) -> np.ndarray:
        """Shape (draws, cells, members). They may be the caller's own: never write."""
        variables = [self.joint.values(source, at) for source in self.sources]
        return self._arranged(variables, list(self.joint.sizes))

    def cells_whole(self) -> Iterator[tuple[int, int, np.ndarray]]:
        """The number of each chain and cell, and all its draws in the shape (draws, members)."""
        shape = tuple(self.sources[0].dataset.sizes[dim] for dim in self.kept)
        most = max(STRETCH_VALUES * len(self.rows) // (self.joint.count * self.members), 1)
        for chain in range(len(self.rows)):
            own: Place = {"chain": slice(chain, chain + 1)} if self.joint.chains_apart else {}
            for index, start, stop in spans(shape, most):
                draws = self.draws({**own, **dict(zip(self.kept, index, strict=False))})
                yield from ((chain, cell, draws[:, cell - start]) for cell in range(start, stop))

    def weights(self) -> np.ndarray:
        """Shape (chains, draws), with the greatest of each chain at 1."""
        given = self.joint.weights
        flat = np.ones(self.joint.count) if given is None else given.values
        flat = flat.reshape(len(self.rows), -1)
        return flat / flat.max(axis=1, keepdims=True)
