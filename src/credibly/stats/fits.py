"""Summarise each of several fits with the same arguments."""

from collections.abc import Hashable, Mapping
from typing import Any

import xarray as xr

from ..inputs.containers import names_in, unpack
from ..inputs.select import as_names
from ..results.labelling import RESULT
from .summary import summary


def is_result(data: object) -> bool:
    """Whether this came out of one of our statistics, and so holds no draws."""
    return isinstance(data, xr.Dataset | xr.DataArray) and RESULT in data.attrs


def summarised(data: Any, **keywords: Any) -> xr.Dataset | xr.DataArray:
    """The summary of draws or distributions. A ready result passes through."""
    if not is_result(data):
        return summary(data, **keywords)
    if keywords:
        raise TypeError(
            f"This is a finished result, so `{next(iter(keywords))}` cannot change it. "
            "Give that to the call that made it, or pass the draws."
        )
    return data


def summarise_each(fits: Mapping[Any, Any], **keywords: Any) -> dict[Any, Any]:
    """A variable that an argument names may be missing from some fits, though not from all."""
    variables: dict[Any, set[Hashable]] = {}
    for name, fit in fits.items():
        parts = [] if is_result(fit) else unpack(fit, keywords.get("group"))[0]
        variables[name] = set(names_in(parts))
    anywhere = set().union(*variables.values())
    found = {}
    for name, fit in fits.items():
        elsewhere = anywhere - variables[name]

        def applies(key: Any, elsewhere: set[Hashable] = elsewhere) -> bool:
            return not {key, str(key).lstrip("~"), str(key).partition("[")[0]} & elsewhere

        own = dict(keywords)
        for keyword, value in keywords.items():
            if keyword in ("rope", "null", "threshold", "transform") and isinstance(value, Mapping):
                own[keyword] = {key: part for key, part in value.items() if applies(key)}
            elif keyword in ("var_names", "circular") and value not in (None, True, False):
                own[keyword] = [key for key in as_names(value) if applies(key)]
        if own.get("var_names") == []:
            if not all(str(key).startswith("~") for key in as_names(keywords["var_names"])):
                continue
            own["var_names"] = None
        found[name] = summarised(fit, **own)
    return found
