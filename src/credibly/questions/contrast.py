"""Draws of the differences, ratios and weighted sums between labels."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, Unpack

import numpy as np
import pandas as pd
import xarray as xr

from ..engine.joint import Joint
from ..inputs.carried import RUN
from ..inputs.labels import index_of, positions_of, texts
from ..inputs.options import Options, takes_options
from ..inputs.quantity import Quantity
from ..inputs.select import select
from ..inputs.source import Selection
from ..inputs.types import Data, Result, Seed
from ..messages import choice
from .arms import arms_of, refuse_angles

MOST_CONTRAST_BYTES = 4 << 30
MOST_CONTRASTS = 1_000_000
_EARLIER = "first_contrast"

#: A weight for each label, by label or in their order.
Coefficients: TypeAlias = (
    Mapping[Any, float] | pd.Series | xr.DataArray | Sequence[float] | np.ndarray
)


class _Comparison(NamedTuple):
    label: str
    null: float
    #: It may write to its first argument.
    combine: Callable[[Any, Any], Any]


def _difference(first: Any, second: Any) -> Any:
    first -= second
    return first


def _ratio(first: Any, second: Any) -> Any:
    first /= second
    return first


_OPS = {
    "difference": _Comparison("{} - {}", 0.0, _difference),
    "ratio": _Comparison("{} / {}", 1.0, _ratio),
    "odds_ratio": _Comparison("odds({}) / odds({})", 1.0, _ratio),
    "lift": _Comparison("{} / {} - 1", 0.0, lambda a, b: _difference(_ratio(a, b), 1)),
}


@takes_options
def contrast(
    data: Data,
    over: Hashable | None = None,
    reference: Any = None,
    op: str = "difference",
    coefficients: Mapping[str, Coefficients] | None = None,
    rng: Seed = 0,
    **options: Unpack[Options],
) -> Result:
    """Draws of the differences or ratios between the labels of a dim, ready for any other call.

    Parameters
    ----------
    data
        A trace, Dataset, DataArray, conjugate model, or dict of draws or of distributions.
    over : str, optional
        The dim whose labels are compared. Variables without it are left out. It can be left out
        if there is one dim; with none, the variables are compared.
    reference : label, optional
        Compare each other label with this one. Without it, all pairs: "a - b", "a - c", "b - c".
    op : {"difference", "ratio", "odds_ratio", "lift"}, default "difference"
        a − b; a / b; (a / (1 − a)) / (b / (1 − b)), of probabilities; or a / b − 1. The two ratios
        carry a null of 1 with them, and all but the difference get the ETI by default. A
        difference of `circular` variables stays an angle.
    coefficients : dict, optional
        Weighted sums instead, by name: {"drugs - placebo": {"A": 0.5, "B": 0.5, "placebo": -1}}.
        Weights are a dict, Series or DataArray by label, in which a label that is left out has 0;
        or a list in the order of the labels.
    rng : int or Generator, default 0
        Distributions are taken to be independent, and sampled with this seed.

    Returns
    -------
    Dataset or DataArray
        With the dim `contrast` in place of `over`. If `data` holds contrasts already, their dim
        becomes `first_contrast`. More than 4 GiB of contrasts are refused.

    Examples
    --------
    >>> import credibly as cr
    >>> lift = cr.contrast({"old": [2, 4], "new": [3, 5]}, reference="old", op="lift")
    >>> lift.sel(contrast="new / old - 1").values.tolist()
    [0.5, 0.25]
    """
    op = choice("`op`", op, _OPS)
    if coefficients is not None and (reference is not None or op != "difference"):
        raise ValueError("`coefficients` say what to compare, so leave out `reference` and `op`.")
    if _is_contrast(data):
        data, over = _set_aside(data), _EARLIER if over == "contrast" else over
        if coords := options.get("coords"):
            options["coords"] = {_EARLIER if d == "contrast" else d: v for d, v in coords.items()}
    selection, dim = arms_of(select(data, **options), over)
    if any("contrast" in (source.name, *source.dims) for source in selection):
        raise ValueError("The name 'contrast' in your data clashes with the result's. Rename it.")
    if op != "difference" or coefficients is not None:
        refuse_angles(selection, "ratio" if coefficients is None else "weighted sum")
    joint, index = Joint(selection, rng), _labels(selection, dim)
    if coefficients is None:
        count = math.comb(len(index), 2) if reference is None else len(index) - 1
        _refuse_too_many(joint, dim, len(index), count)
        first, second = _pairs(index, reference, dim or "variable")
        names = [f"({text})" if dim == _EARLIER else text for text in texts(index)]
        labels = [
            _OPS[op].label.format(names[a], names[b]) for a, b in zip(first, second, strict=True)
        ]
    else:
        weights = _weights(coefficients, index, dim or "variable")
        _refuse_too_many(joint, dim, len(index), len(weights))
        labels = list(map(str, coefficients))

    variables, quantities = {}, {}
    for source in selection.sources if dim is not None else selection.sources[:1]:
        own, name = source.quantity, source.name
        if dim is not None:
            draws = joint.values(source)
            draws = xr.Variable(["contrast" if d == dim else d for d in draws.dims], draws.data)
        else:
            name = op if coefficients is None else "sum"
            draws = xr.Variable.concat([joint.values(s) for s in selection], "contrast")
            draws = draws.transpose(..., "contrast")
        with np.errstate(all="ignore"):
            if coefficients is not None:
                variables[name], null = _weighted_sums(draws, weights), _null_of(weights, own.null)
            else:
                draws = _odds(draws, source.name) if op == "odds_ratio" else draws
                variables[name] = _compared(draws, first, second, _OPS[op], own.period)
                null = _OPS[op].null
        scales = own.inner + own.scale
        if dim is None:
            labels = [label + "".join(f", of {f}" for f in scales) for label in labels]
        quantities[name] = Quantity(
            () if dim is None else scales, (), null, op != "difference", own.period
        )
    derived = joint.labelled(variables, quantities, {"contrast": labels})
    return derived[name] if selection.single or dim is None else derived


def _is_contrast(data: Data) -> bool:
    if not isinstance(data, xr.Dataset | xr.DataArray) or "contrast" not in data.coords:
        return False
    variables = data.variables.values() if isinstance(data, xr.Dataset) else [data.variable]
    return _EARLIER not in data.coords and any(RUN in own.attrs for own in variables)


def _set_aside(contrasts: Any) -> Any:
    """So that contrasts can be compared in their turn, as in a difference of differences."""
    whole = contrasts if "contrast" in contrasts.dims else contrasts.expand_dims("contrast")
    return whole.rename(contrast=_EARLIER)


def _labels(selection: Selection, dim: Hashable | None) -> pd.Index:
    if dim is None:
        return pd.Index([source.name for source in selection])
    index = index_of(selection.sources[0].dataset, dim)
    if any(not index_of(source.dataset, dim).equals(index) for source in selection):
        raise ValueError(f"The variables have different labels along {dim!r}: contrast them apart.")
    return index


def _pairs(index: pd.Index, reference: Any, dim: Hashable) -> tuple[np.ndarray, np.ndarray]:
    if reference is None:
        return np.triu_indices(len(index), 1)
    found = positions_of(index, reference, dim)
    if len(found) != 1:
        raise ValueError(f"`reference` must be a single label that occurs once in {dim!r}.")
    return np.delete(np.arange(len(index)), found), np.repeat(found, len(index) - 1)


def _odds(draws: xr.Variable, name: Hashable) -> xr.Variable:
    if ((draws < 0) | (draws > 1)).any():
        raise ValueError(
            f"An odds ratio is of probabilities, and {str(name)!r} has values outside [0, 1]. If "
            "they are log odds, take the difference, and give `transform=np.exp` to the next call."
        )
    return draws.astype(float) / (1.0 - draws)


def _compared(
    draws: xr.Variable, first: np.ndarray, second: np.ndarray, op: _Comparison, period: float
) -> xr.Variable:
    sides = (draws.isel(contrast=side).astype(float, copy=False).data for side in (first, second))
    result = op.combine(*sides)
    return xr.Variable(
        draws.dims, (result + period / 2) % period - period / 2 if period else result
    )


def _weights(
    coefficients: Mapping[str, Coefficients], index: pd.Index, dim: Hashable
) -> np.ndarray:
    """Shape (contrasts, labels)."""
    form = '`coefficients` is a dict of contrasts, as in {"b - a": {"a": -1, "b": 1}}.'
    if not isinstance(coefficients, Mapping) or not coefficients:
        raise ValueError(form)
    weights = np.zeros((len(coefficients), len(index)))
    for row, (name, given) in zip(weights, coefficients.items(), strict=True):
        if isinstance(given, xr.DataArray):
            if given.dims != (dim,):
                raise ValueError(f"The coefficients of {name!r} must lie along {dim!r} alone.")
            given = given.to_series() if dim in given.coords else given.values
        if isinstance(given, Mapping | pd.Series):
            places = [positions_of(index, label, dim) for label, _ in given.items()]
            if any(len(own) != 1 for own in places) or len(np.unique(places)) < len(places):
                raise ValueError(f"Each label in {name!r} must occur once, there and in {dim!r}.")
            row[np.ravel(places).astype(int)] = [value for _, value in given.items()]
        elif np.ndim(given) != 1:
            raise ValueError(form)
        elif len(given) != len(index):
            raise ValueError(
                f"{name!r} has {len(given)} coefficients, and {dim!r} has {len(index)} labels. "
                "Give one for each, or a dict by label."
            )
        else:
            row[:] = given
        if not np.isfinite(row).all() or not row.any():
            raise ValueError(f"The coefficients of {name!r} must be finite, and not all 0.")
    return weights


def _weighted_sums(draws: xr.Variable, weights: np.ndarray) -> xr.Variable:
    """A label with no weight takes no part, even if its draws are NaN."""
    sums = []
    for row in weights:
        used = np.flatnonzero(row)
        terms = draws.isel(contrast=used) * xr.Variable("contrast", row[used])
        sums.append(terms.sum("contrast", skipna=False))
    return xr.Variable.concat(sums, "contrast").transpose(*draws.dims)


def _null_of(weights: np.ndarray, null: float) -> float:
    """What the sums are if every label is at its null; NaN if they differ in that."""
    totals = weights.sum(axis=1).round(12)
    found = np.unique(np.where(totals == 0, 0.0, totals * null))
    return float(found[0]) + 0.0 if len(found) == 1 else np.nan


def _refuse_too_many(joint: Joint, dim: Hashable | None, labels: int, count: int) -> None:
    eager = [s for s in joint.selection if s.variable is not None and s.variable.chunks is None]
    chains = joint.sizes["chain"] if joint.chains_apart else 1
    size = 8 * joint.count * sum(source.size for source in eager) // (labels * chains) * count
    if size > MOST_CONTRAST_BYTES or count > MOST_CONTRASTS:
        raise ValueError(
            f"All {count:,} pairs of {dim or 'variables'!r} are too many: the limits are "
            f"{MOST_CONTRAST_BYTES >> 30} GiB of draws and {MOST_CONTRASTS:,} pairs. Compare with "
            "one label by `reference=`, or keep fewer labels with `coords=`."
        )
