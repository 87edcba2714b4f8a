"""Choose the measures of a summary, the user's own functions among them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ..display.spec import unknown_column
from ..display.styles import PAIRS
from ..engine.evaluate import DRAWS, MISSING
from ..inputs.labels import as_names
from ..inputs.types import Extra, Reducer
from ..marginals.base import Marginal
from ..marginals.circular import Circular
from ..marginals.sample import Sample
from ..marginals.weighted import WeightedDraws
from ..messages import spelt, unknown
from . import MEASURES
from .base import Asked, Measure

_QUANTILES_OF_A_LAW = 20_000
#: What a summary has besides its measures.
_TAKEN = {"parameter", "variable", "chain", "ci_prob", "segment", "prior", "notes", "shown"}
_TAKEN |= {"null", "threshold", "pd_side", "n_draws", "null_in_support", "bound", DRAWS, MISSING}
_TAKEN |= set(PAIRS)


def extra_measures(extra: Extra | None) -> list[Measure]:
    found = []
    for name, own in _named(extra):
        if callable(own):
            found.append(_of_function(name, own))
        elif not isinstance(own, str) or own not in MEASURES:
            raise unknown(f"measure in {spelt('extra')}:", own, MEASURES)
        elif name != own:
            raise ValueError(f"The measure {own!r} keeps its name. Rename it in `table(headers=)`.")
        else:
            found.append(MEASURES[own])
    return found


def with_measures(extra: Extra | None, columns: Sequence[str]) -> Extra:
    """`extra`, and such of the `columns` as a summary computes only when asked."""
    wanted = {n: n for n in columns if n in MEASURES and MEASURES[n].comes_with != "always"}
    return {**wanted, **dict(_named(extra))}


def _named(extra: Extra | None) -> list[tuple[Any, Any]]:
    if isinstance(extra, Mapping):
        return list(extra.items())
    return [
        (getattr(own, "__name__", own), own) for own in as_names(() if extra is None else extra)
    ]


def chosen_measures(extra: list[Measure], given: Collection[str]) -> list[Measure]:
    """`given` names the keywords of `summary` that are set."""

    def possible(measure: Measure) -> bool:
        return not measure.needs or any(keyword in given for keyword in measure.needs)

    for measure in extra:
        if not possible(measure):
            needed = " or ".join(map(spelt, measure.needs))
            raise ValueError(f"The measure {measure.name!r} needs {needed}.")
    usual = [
        own for own in MEASURES.values() if own.comes_with in ("always", *given) and possible(own)
    ]
    return list({measure.name: measure for measure in usual + extra}.values())


def _of_function(name: object, function: Reducer) -> Measure:
    if not isinstance(name, str) or name == "<lambda>":
        raise ValueError('Give each function in `extra` a name, as in extra={"skew": f}.')
    if name in MEASURES or name in _TAKEN:
        raise ValueError(f"A summary has its own {name!r}. Give your function another name.")

    def compute(asked: Asked) -> np.ndarray:
        found = [function(row) for row in _plain_draws(asked.marginal)]
        if any(
            np.size(value) != 1 or np.asarray(value).dtype.kind not in "biuf" for value in found
        ):
            raise TypeError(f"The function {name!r} in `extra` must return one number.")
        return np.array(found, float).reshape(len(found))

    return Measure(name=name, compute=compute, header=unknown_column(name).header)


def _plain_draws(marginal: Marginal) -> np.ndarray:
    """Rows of equally weighted draws, ours to give away."""
    marginal = marginal.line if isinstance(marginal, Circular) else marginal
    if not isinstance(marginal, Sample):
        return marginal.quantile(
            ((np.arange(_QUANTILES_OF_A_LAW) + 0.5) / _QUANTILES_OF_A_LAW).tolist()
        )
    if not isinstance(marginal, WeightedDraws):
        return marginal.rows.copy()
    # Systematic resampling in order of value keeps every quantile to within one draw.
    values, order = marginal.ordered
    weights = np.take_along_axis(np.broadcast_to(marginal.weights, values.shape), order, axis=1)
    steps = np.arange(marginal.n) + 0.5
    picks = [
        ladder.searchsorted(steps).clip(max=marginal.n - 1) for ladder in weights.cumsum(axis=1)
    ]
    positions = np.sort(np.take_along_axis(order, np.array(picks), axis=1), axis=1)
    return np.take_along_axis(marginal.rows, positions, axis=1)
