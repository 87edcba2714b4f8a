"""The `.credibly` accessor: the public functions, bound to the data."""

from collections.abc import Callable
from types import MethodType, ModuleType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

import wrapt

import credibly as cr

P = ParamSpec("P")
R = TypeVar("R")


class _Method(Generic[P, R]):
    """Binding the function itself keeps its docstring and signature, and imports it late."""

    def __init__(self, function: Callable[[], Callable[Concatenate[Any, P], R]]) -> None:
        self._function = function

    def __get__(self, accessor: "Accessor | None", owner: type) -> Callable[P, R]:
        function: Any = self._function()
        return function if accessor is None else MethodType(function, accessor.data)


class Accessor:
    """credibly's functions with this object as their data: `idata.credibly.summary()`.

    A type checker cannot see what is added to xarray's classes. For it, write `Accessor(idata)`.

    Examples
    --------
    >>> import numpy as np
    >>> import xarray as xr
    >>> import credibly as cr
    >>> draws = xr.DataArray(np.arange(1000), dims="draw")
    >>> cr.Accessor(draws).probability(above=899).item()
    0.1
    """

    def __init__(self, data: object) -> None:
        self.data = data

    def __repr__(self) -> str:
        return f"<credibly accessor: {', '.join(METHODS)}>"

    band = _Method(lambda: cr.band)
    bayes_factor = _Method(lambda: cr.bayes_factor)
    best = _Method(lambda: cr.best)
    compare = _Method(lambda: cr.compare)
    compare_intervals = _Method(lambda: cr.compare_intervals)
    contrast = _Method(lambda: cr.contrast)
    density = _Method(lambda: cr.density)
    derive = _Method(lambda: cr.derive)
    direction = _Method(lambda: cr.direction)
    eti = _Method(lambda: cr.eti)
    hdi = _Method(lambda: cr.hdi)
    hdr = _Method(lambda: cr.hdr)
    hypothesis = _Method(lambda: cr.hypothesis)
    marginal_means = _Method(lambda: cr.marginal_means)
    mc_error = _Method(lambda: cr.mc_error)
    mode = _Method(lambda: cr.mode)
    overlap = _Method(lambda: cr.overlap)
    plot_comparison = _Method(lambda: cr.plot_comparison)
    plot_coverage = _Method(lambda: cr.plot_coverage)
    plot_curve = _Method(lambda: cr.plot_curve)
    plot_forest = _Method(lambda: cr.plot_forest)
    plot_posterior = _Method(lambda: cr.plot_posterior)
    plot_predictive = _Method(lambda: cr.plot_predictive)
    plot_ranks = _Method(lambda: cr.plot_ranks)
    plot_rope_curve = _Method(lambda: cr.plot_rope_curve)
    predictive_coverage = _Method(lambda: cr.predictive_coverage)
    predictive_interval = _Method(lambda: cr.predictive_interval)
    predictive_spread = _Method(lambda: cr.predictive_spread)
    probability = _Method(lambda: cr.probability)
    rank = _Method(lambda: cr.rank)
    regression_table = _Method(lambda: cr.regression_table)
    report = _Method(lambda: cr.report)
    rope = _Method(lambda: cr.rope)
    rope_curve = _Method(lambda: cr.rope_curve)
    rope_decision = _Method(lambda: cr.rope_decision)
    sensitivity = _Method(lambda: cr.sensitivity)
    spi = _Method(lambda: cr.spi)
    summary = _Method(lambda: cr.summary)
    support_interval = _Method(lambda: cr.support_interval)
    table = _Method(lambda: cr.table)
    tidy = _Method(lambda: cr.tidy)


METHODS = tuple(name for name, member in vars(Accessor).items() if isinstance(member, _Method))


def _extend_xarray(xarray: ModuleType) -> None:
    xarray.register_dataarray_accessor("credibly")(Accessor)
    xarray.register_dataset_accessor("credibly")(Accessor)
    xarray.register_datatree_accessor("credibly")(Accessor)


def _extend_arviz(module: ModuleType) -> None:
    module.InferenceData.credibly = property(Accessor, doc=Accessor.__doc__)


def register() -> None:
    """Attach to each library as soon as it is imported, so that we need not import it."""
    wrapt.register_post_import_hook(_extend_xarray, "xarray")
    wrapt.register_post_import_hook(_extend_arviz, "arviz.data.inference_data")
