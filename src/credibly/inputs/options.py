"""The keywords that every statistic shares, declared and documented once."""

import functools
import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, ParamSpec, TypedDict, TypeVar

from ..messages import unknown

P = ParamSpec("P")
R = TypeVar("R")


class Options(TypedDict, total=False):
    group: str | None
    var_names: Hashable | Sequence[Hashable] | None
    filter_vars: str | None
    coords: Mapping[Hashable, Any] | None
    dim: Hashable | Sequence[Hashable] | None
    skipna: bool
    weights: Any
    chained: bool | None
    circular: str | Iterable[str] | bool
    transform: Callable[[Any], Any] | Mapping[str, Callable[[Any], Any]] | None


_DEFAULTS: dict[str, Any] = dict.fromkeys(Options.__annotations__) | {
    "skipna": False,
    "circular": (),
}

_SHARED_DOC = """
Other Parameters
----------------
group : str, optional
    The group of a trace to read: "posterior", unless said otherwise above.
var_names, filter_vars, coords
    Which variables and labels to keep, as in ArviZ. "~name" leaves a variable out.
dim : str or list of str, optional
    The dims that hold the draws. `dim="draw"` gives a result for each chain.
skipna : bool, default False
    Use the draws that are not NaN. Otherwise one NaN makes that parameter's result NaN.
weights : array, DataArray or str, optional
    A weight for each draw (not its logarithm), or the name of the variable that holds them.
chained : bool, optional
    False says that the draws are no Markov chain, as in nested or importance sampling.
circular : str or list of str, optional
    Variables that are angles in radians.
transform : callable or dict of callables, optional
    Applied to each draw before anything is computed, for all variables or by name.
"""


def takes_options(function: Callable[P, R]) -> Callable[P, R]:
    """Show the shared keywords in the signature and the docstring, and catch misspelt ones."""
    signature = inspect.signature(function)
    own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in _DEFAULTS.items()
        if name not in signature.parameters
    ]
    names = dict.fromkeys(p.name for p in own + shared)

    @functools.wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        for name in kwargs:
            if name not in names:
                raise TypeError(str(unknown(f"keyword of {function.__name__}:", name, names)))
        return function(*args, **kwargs)

    checked.__signature__ = signature.replace(parameters=own + shared)  # type: ignore[attr-defined]
    checked.__doc__ = inspect.cleandoc(function.__doc__ or "") + "\n" + _SHARED_DOC
    return checked
