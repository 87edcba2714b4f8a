"""Read `truth`: a value, a distribution or draws, or a pair of them."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from ..display.numbers import RowDigits, typeset
from ..display.words import counted, given
from ..engine.joint import Joint
from ..inputs.options import Options
from ..inputs.select import select
from ..inputs.source import Source
from ..marginals.discrete import tabulate
from ..marginals.laws import Function
from ..marginals.transformed import TransformedLaw
from ..messages import listed
from ..models.conjugate_means import NormalInverseGamma
from .truth import Belief, Spread, Truth, Values

ARMS = ("control", "treatment")


class _Found(NamedTuple):
    belief: Belief
    words: str
    label: str = ""
    drawn: bool = False


def is_value(truth: object) -> bool:
    return isinstance(truth, Real) or (
        isinstance(truth, np.ndarray | xr.DataArray) and truth.ndim == 0
    )


def is_pair(truth: Any, options: Options) -> bool:
    """Two numbers with weights are draws."""
    if not isinstance(truth, tuple | list) or len(truth) != 2:
        return False
    return options.get("weights") is None or not all(map(is_value, truth))


def draws_of(joint: Joint, source: Source, skipna: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """The draws, along the first axis, and their weights. One with a NaN gets no weight."""
    values = joint.values(source).transpose(*joint.sizes, ...).values
    values = values.reshape(-1, *values.shape[len(joint.sizes) :])
    weights = np.ones(len(values)) if joint.weights is None else joint.weights.values.ravel()
    finite = np.isfinite(values).reshape(len(values), -1).all(axis=1)
    if not (weights * finite).any() or (weights[~finite].any() and not skipna):
        raise ValueError(
            "Some draws of `truth` are NaN or infinite. Mend them, or plan on the others with "
            "skipna=True."
        )
    return values, weights * finite


def read_truth(truth: Any, two_arms: bool, options: Options) -> Truth:
    if truth is None:
        raise ValueError("Give `truth`: the value, or the distribution, that the study is to find.")
    if isinstance(truth, dict) and set(truth) == set(ARMS):
        truth = [truth[arm] for arm in ARMS]
    elif two_arms and isinstance(truth, np.ndarray) and truth.shape == (2,):
        truth = truth.tolist()
    if is_pair(truth, options):
        found = [own for part in truth for own in _read(part, options, most=1)]
    else:
        found = _read(truth, options, most=2)
        found = _as_arms(found, two_arms, options) if len(found) == 2 else found
    if len(found) == 1:
        return Truth([found[0].belief], False, found[0].words)
    control, treatment = found
    weights = [own.belief.nodes()[1] for own in found if own.drawn]
    paired = len(weights) == 2 and np.array_equal(weights[0], weights[1])
    words = f"{control.words} under control and {treatment.words} under treatment"
    if paired:
        words += ", paired draw by draw"
    return Truth([control.belief, treatment.belief], paired, words)


def _as_arms(found: list[_Found], two_arms: bool, options: Options) -> list[_Found]:
    """The control first: by its label, or else in an order that the user wrote."""
    first, second = (own.label.lower() for own in found)
    for ordered, labels in ((found, (first, second)), (found[::-1], (second, first))):
        if all(arm in label for arm, label in zip(ARMS, labels, strict=True)):
            return ordered
    chosen = options.get("var_names") or options.get("coords")
    alike = first.partition("[")[0] == second.partition("[")[0]
    if (two_arms and chosen) or (alike and not any(own.drawn for own in found)):
        return found
    raise ValueError(
        f"`truth` holds {listed(own.label for own in found)}. For one arm, choose with `var_names` "
        "or `coords`. For two, give the pair (control, treatment)."
    )


def _read(truth: Any, options: Options, most: int) -> list[_Found]:
    if is_value(truth):
        if not np.isfinite(value := float(truth)):
            raise ValueError(f"`truth` must be finite, got {value}.")
        if options.get("transform") is not None:
            raise ValueError("`transform` is for draws. Give a value of `truth` on its own scale.")
        return [_Found(Values(np.array([value]), np.ones(1)), given(value))]
    if isinstance(truth, NormalInverseGamma):
        truth = truth.posterior["mu"]
    selection = select(truth, **options)
    if any("chain" in source.dims for source in selection):
        raise ValueError("A plan averages over all the draws of `truth`. Leave `dim` out.")
    if selection.size > most:
        raise ValueError(
            f"`truth` holds {selection.size:,} quantities, in {listed(s.name for s in selection)}. "
            "Choose one with `var_names` or `coords`, or give a pair (control, treatment)."
        )
    joint, found = Joint(selection), []
    for source in selection:
        for row, label in enumerate(source.labels()):
            if source.sample_dims:
                values, weights = draws_of(joint, source, options.get("skipna", False))
                values = values.reshape(len(values), -1)[weights > 0, row].astype(float)
                belief: Belief = Values(values, weights[weights > 0] / weights.sum())
                what = counted(len(values), "draw" if joint.weights is None else "weighted draw")
            else:
                belief, what = _of_law(source, row), "a distribution"
            # Two grids that came apart are no joint draws, however alike their weights.
            drawn = bool(source.sample_dims) and not (source.treatment.on_grid and most == 1)
            found.append(_Found(belief, in_words(belief, what), label, drawn))
    return found


def _of_law(source: Source, row: int) -> Belief:
    assert source.law is not None
    assert source.variable is not None
    law, transform, place = source.law, source.treatment.transform, source.variable.values.flat[row]
    if law.discrete:
        values, weights = (own[place] for own in tabulate(law))
        values = values[weights > 0]
        return Values(transform(values) if transform else values, weights[weights > 0])
    law = TransformedLaw(law, transform) if transform else law

    def own(function: Function) -> Function:
        return lambda x: function(x.reshape(1, -1))[place].reshape(x.shape)

    return Spread(own(law.ppf), own(law.cdf))


def in_words(belief: Belief, what: str) -> str:
    levels = np.array([0.025, 0.5, 0.975])
    if isinstance(belief, Spread):
        low, median, high = belief.ppf(levels)
    else:
        values, weights = belief.nodes()
        low, median, high = np.quantile(values, levels, weights=weights, method="inverted_cdf")
    digits = RowDigits(median, [low, high])
    centre, interval = typeset(digits.number(median)), typeset(digits.interval([low, high]))
    return f"uncertain ({what}: median {centre}, 95% ETI {interval})"
