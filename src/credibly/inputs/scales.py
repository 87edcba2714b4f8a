"""Apply `transform` and `circular` to the variables that they name."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from numbers import Real

import numpy as np

from ..messages import spelt, unknown
from .labels import as_names
from .options import Options
from .quantity import Quantity
from .source import Source, Treatment
from .types import Transform


def rescale(sources: Iterable[Source], known: list[Hashable], options: Options) -> None:
    periods, transforms = _periods(known, options), _transforms(known, options)
    every = set(known)
    for keyword, names in (("circular", periods), ("transform", transforms)):
        for name in names:
            if name not in every:
                raise unknown(f"variable in {spelt(keyword)}:", name, known)

    # Variables that were treated alike still are, and so can travel in one block.
    @cache
    def treated(
        treatment: Treatment, quantity: Quantity, transform: Transform | None, period: float
    ) -> tuple[Treatment, Quantity]:
        quantity = quantity if transform is None else quantity.transformed(transform)
        quantity = replace(quantity, period=period or quantity.period)
        return replace(treatment, transform=transform, circular=quantity.period), quantity

    for source in sources:
        transform, period = transforms.get(source.name), periods.get(source.name, 0.0)
        if transform is not None or period or source.quantity.period:
            source.treatment, source.quantity = treated(
                source.treatment, source.quantity, transform, period
            )
        if source.quantity.period and source.treatment.on_grid:
            source.law = None  # As points, a grid can be cut where it is emptiest.


def _periods(known: list[Hashable], options: Options) -> dict[Hashable, float]:
    circular = options.get("circular") or ()
    if not isinstance(circular, Mapping):
        return dict.fromkeys(known if circular is True else as_names(circular), math.tau)
    for name, period in circular.items():
        if (
            not isinstance(period, Real)
            or isinstance(period, bool)
            or not 0 < float(period) < math.inf
        ):
            raise ValueError(
                f"The period of {name!r} must be a positive number, such as 360; got {period!r}."
            )
    return {name: float(period) for name, period in circular.items()}


def _transforms(known: list[Hashable], options: Options) -> dict[Hashable, Transform]:
    given = options.get("transform")
    if given is None:
        return {}
    by_name: dict[Hashable, Transform] = (
        dict(given.items()) if isinstance(given, Mapping) else dict.fromkeys(known, given)
    )
    for function in set(by_name.values()):
        _check_elementwise(function)
    return by_name


def _check_elementwise(function: Transform) -> None:
    """Draws are transformed a block at a time, so a draw's result must not depend on the others."""
    probe = np.array([[0.25, 0.5, 0.125], [2.0, -3.0, 7.0]])
    advice = "`transform` must map a NumPy array to an array, value by value, as np.exp does."
    try:
        with np.errstate(all="ignore"):
            together = np.asarray(function(probe.copy()), float)
            apart = np.reshape([function(np.array([[value]])) for value in probe.flat], probe.shape)
    except (TypeError, AttributeError, ValueError, IndexError, KeyError) as error:
        raise TypeError(f"{advice} On such an array it raised: {error}") from error
    if together.shape != probe.shape or not np.allclose(together, apart, equal_nan=True):
        raise ValueError(f"{advice} For anything else, compute the variable first and pass that.")
