"""The columns of `summary`. Each is declared once, beside the function that computes it."""

from importlib import import_module

from .base import Measure

#: The files that hold a list of `MEASURES`, in the order of their columns.
_FILES = (
    "estimates",
    "interval",
    "direction",
    "rope",
    "diagnostics",
    "mc_error",
    "mode",
    "mad",
    "p_map",
    "p_two_sided",
    "p_significance",
    "bayes_factor",
)

MEASURES: dict[str, Measure] = {
    measure.name: measure
    for file in _FILES
    for measure in import_module(f".{file}", __name__).MEASURES
}
