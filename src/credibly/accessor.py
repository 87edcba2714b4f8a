"""The `.credibly` accessor: the public functions, bound to the data."""

import importlib
from types import MethodType, ModuleType
from typing import Any

import wrapt

METHODS = (
    "bayes_factor",
    "compare",
    "compare_intervals",
    "contrast",
    "density",
    "direction",
    "eti",
    "hdi",
    "hdr",
    "mc_error",
    "mode",
    "plot_comparison",
    "plot_coverage",
    "plot_forest",
    "plot_posterior",
    "plot_predictive",
    "plot_rope_curve",
    "predictive_coverage",
    "predictive_interval",
    "predictive_spread",
    "probability",
    "report",
    "rope",
    "rope_curve",
    "rope_decision",
    "sensitivity",
    "summary",
    "table",
)


class _Method:
    """Binding the function itself keeps its docstring and signature, and imports it late."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, accessor: "Accessor | None", owner: type) -> Any:
        function = getattr(importlib.import_module(__package__), self.name)
        return function if accessor is None else MethodType(function, accessor._data)


class Accessor:
    """credibly's functions with this object as their data: `idata.credibly.summary()`."""

    def __init__(self, data: Any) -> None:
        self._data = data

    def __repr__(self) -> str:
        return f"<credibly accessor: {', '.join(METHODS)}>"


for _name in METHODS:
    setattr(Accessor, _name, _Method(_name))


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
