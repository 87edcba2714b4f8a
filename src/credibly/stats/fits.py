"""Summarise one fit, or each of several with the same arguments. Finished results pass through."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from ..inputs.containers import as_trace, is_several_fits, names_in, unpack
from ..inputs.labels import as_names, variable_of
from ..inputs.types import Data, Result
from ..results.account import is_intact, is_result
from .summary import summary

_BY_VARIABLE = ("rope", "null", "threshold", "transform", "circular")


def is_several(data: object) -> bool:
    """Whether this is a dict of fits or of results, and not a dict of variables."""
    return is_several_fits(data) or (isinstance(data, dict) and any(map(is_result, data.values())))


def summarised(data: Any, **keywords: Any) -> Result:
    if not is_result(data) or ("dim" in keywords and not is_intact(data)):
        return summary(data, **keywords)
    made_with = {"ci_kind": data.attrs.get("ci_kind"), "ci_prob": data.coords.get("ci_prob")}
    for name, value in keywords.items():
        if made_with.get(name) is None or not np.array_equal(made_with[name], value):
            raise TypeError(
                f"This is a finished result, so `{name}` cannot change it. "
                "Give that to the call that made it, or pass the draws."
            )
    return data


def summarise_each(fits: Mapping[Any, Data], **keywords: Any) -> dict[Any, Any]:
    """A variable that an argument names may be missing from some fits, though not from all."""
    fits = {name: as_trace(fit) for name, fit in fits.items()}
    own = keywords_for_each(fits, keywords)
    found = {name: summarised(fits[name], **own[name]) for name in own}
    fresh = [name for name in found if found[name] is not fits[name]]
    # Where the default is the ETI for one fit, it is for all.
    if len({found[name].attrs["ci_kind"] for name in fresh}) > 1:
        found |= {name: summarised(fits[name], **own[name] | {"ci_kind": "eti"}) for name in fresh}
    return found


def keywords_for_each(
    fits: Mapping[Any, Any], keywords: Mapping[str, Any]
) -> dict[Any, dict[str, Any]]:
    """Each fit's keywords, less the variables that only others have. One with none is left out."""
    variables: dict[Any, set[Hashable]] = {
        name: set()
        if is_result(fit)
        else set(names_in(unpack(fit, keywords.get("group"), keywords.get("dim"))[0]))
        for name, fit in fits.items()
    }
    anywhere, found = set().union(*variables.values()), {}
    for name, present in variables.items():

        def applies(key: Any, present: set[Hashable] = present) -> bool:
            negated = isinstance(key, str) and key.startswith("~") and key not in anywhere
            variable = variable_of(key[1:] if negated else key, anywhere)
            return variable is None or variable in present or not present

        own = dict(keywords)
        for keyword, value in keywords.items():
            if keyword in _BY_VARIABLE and isinstance(value, Mapping):
                own[keyword] = {key: part for key, part in value.items() if applies(key)}
            elif keyword in ("var_names", "circular") and not isinstance(value, bool | None):
                own[keyword] = [key for key in as_names(value) if applies(key)]
        if own.get("var_names") == []:
            if not all(str(key).startswith("~") for key in as_names(keywords["var_names"])):
                continue
            own["var_names"] = None
        found[name] = own
    return found
