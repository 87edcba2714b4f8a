"""Draws of the differences and ratios between labels."""

import math
from collections.abc import Hashable
from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..engine.joint import Joint
from ..inputs.labels import index_of, positions_of, texts
from ..inputs.options import Options, takes_options
from ..inputs.quantity import Quantity
from ..inputs.select import select
from ..inputs.types import Data, Result
from ..messages import choice, unknown

MOST_CONTRAST_BYTES = 4 << 30
MOST_CONTRASTS = 1_000_000


@takes_options
def contrast(
    data: Data,
    over: Hashable,
    reference: Any = None,
    op: str = "difference",
    **options: Unpack[Options],
) -> Result:
    """Draws of the differences or ratios between the labels of a dim, ready for any other call.

    Parameters
    ----------
    data
        A trace, Dataset or DataArray. Variables without the dim `over` are left out.
    over : str
        The dim whose labels are compared.
    reference : label, optional
        Compare each other label with this one. Without it, all pairs: "a - b", "a - c", "b - c".
    op : {"difference", "ratio"}, default "difference"
        A ratio carries a null of 1 with it. A difference of `circular` variables stays an angle.

    Returns
    -------
    Dataset or DataArray
        With the dim `contrast` in place of `over`. More than 4 GiB of contrasts are refused.
    """
    ratio = choice("`op`", op, ("difference", "ratio")) == "ratio"
    selection = select(data, **options)
    sources = [source for source in selection if over in source.dims]
    if not sources:
        raise unknown("dim in `over`:", over, {d: 0 for source in selection for d in source.dims})
    if any(source.law is not None for source in sources):
        raise TypeError("A contrast needs joint draws, which a distribution does not have.")
    dataset = sources[0].dataset
    if any("contrast" in (source.name, *source.dims) for source in sources):
        raise ValueError("The name 'contrast' in your data clashes with the result's. Rename it.")
    index = index_of(dataset, over)
    if any(not index_of(source.dataset, over).equals(index) for source in sources):
        raise ValueError(
            f"The variables have different labels along {over!r}: contrast them apart."
        )
    if len(index) < 2:
        raise ValueError(f"{over!r} has one label, and a contrast needs two.")
    if reference is None:
        _refuse_too_many(sources, over, len(index))
        first, second = np.triu_indices(len(index), 1)
    else:
        found = positions_of(index, reference, over)
        if len(found) != 1:
            raise ValueError(f"`reference` must be a single label that occurs once in {over!r}.")
        first = np.delete(np.arange(len(index)), found)
        second = np.repeat(found, len(first))
    names, sign = texts(index), "/" if ratio else "-"
    labels = [f"{names[a]} {sign} {names[b]}" for a, b in zip(first, second, strict=True)]

    joint, variables, quantities = Joint(selection), {}, {}
    for source in sources:
        own, draws = source.quantity, joint.values(source)
        if ratio and own.period:
            raise ValueError(f"{str(source.name)!r} is an angle, and angles have no ratio.")
        result, other = (
            draws.isel({over: side}).astype(float, copy=False).data for side in (first, second)
        )
        with np.errstate(all="ignore"):
            if ratio:
                result /= other
            else:
                result -= other
            if own.period:
                result = (result + own.period / 2) % own.period - own.period / 2
        dims = ["contrast" if dim == over else dim for dim in draws.dims]
        variables[source.name] = xr.Variable(dims, result)
        quantities[source.name] = Quantity(
            own.inner + own.scale, (), float(ratio), ratio, own.period
        )
    derived = joint.labelled(variables, quantities, {"contrast": labels})
    return derived[sources[0].name] if selection.single else derived


def _refuse_too_many(sources: list[Any], over: Hashable, labels: int) -> None:
    pairs = math.comb(labels, 2)
    size = sum(8 * s.variable.size // labels * pairs for s in sources if s.variable.chunks is None)
    if size > MOST_CONTRAST_BYTES or pairs > MOST_CONTRASTS:
        raise ValueError(
            f"All {pairs:,} pairs of {over!r} are too many: the limits are "
            f"{MOST_CONTRAST_BYTES >> 30} GiB of draws and {MOST_CONTRASTS:,} pairs. Compare with "
            "one label by `reference=`, or keep fewer labels with `coords=`."
        )
