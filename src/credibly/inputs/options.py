"""The keywords that every statistic shares, declared and documented once."""

import functools
import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, ParamSpec, TypedDict, TypeVar, get_args

from numpy.typing import ArrayLike

from ..messages import unknown
from .types import Extra, Kind, Levels, Names, PerRow, Result, Rope, Transform

P = ParamSpec("P")
R = TypeVar("R")


class Options(TypedDict, total=False):
    group: str | None
    var_names: Names | None
    filter_vars: str | None
    coords: Mapping[Hashable, Any] | None
    dim: Names | None
    skipna: bool
    weights: ArrayLike | Result | str | None
    chained: bool | None
    circular: str | Iterable[str] | Mapping[str, float] | bool
    transform: Transform | Mapping[str, Transform] | None


class SummaryOptions(Options, total=False):
    """The keywords of `summary`, which the calls that are built on it pass on."""

    ci_prob: Levels
    ci_kind: Kind | None
    null: PerRow | None
    threshold: PerRow | None
    rope: Rope | None
    diagnostics: bool
    mc_error: bool
    extra: Extra | None


DEFAULT_PROB = 0.95
_DEFAULTS = {
    "skipna": False,
    "circular": (),
    "ci_prob": DEFAULT_PROB,
    "diagnostics": True,
    "mc_error": False,
}

_SHARED_DOC = """
Other Parameters
----------------
group : str, optional
    The group of a trace to read: by default "posterior", or as said above.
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
circular : str, list of str or dict, optional
    Variables that are angles in radians; or a period for each, such as {"hour": 24}.
transform : callable or dict of callables, optional
    Applied to each draw before anything is computed, for all variables or by name.
"""


def takes_options(function: Callable[P, R]) -> Callable[P, R]:
    """Show the shared keywords in the signature and the docstring, and catch misspelt ones."""
    signature = inspect.signature(function)
    own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
    (rest,) = (p for p in signature.parameters.values() if p.kind == p.VAR_KEYWORD)
    (options,) = get_args(rest.annotation) or (Options,)
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=_DEFAULTS.get(name))
        for name in options.__annotations__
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
    text, heading, examples = inspect.cleandoc(function.__doc__ or "").partition("\nExamples\n")
    checked.__doc__ = f"{text.rstrip()}\n{_SHARED_DOC}{heading}{examples}"
    return checked
