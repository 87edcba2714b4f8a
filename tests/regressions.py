"""Bambi models with draws that are made up, since nothing here depends on their being a fit."""

import bambi as bmb
import numpy as np
import pandas as pd
import xarray as xr
from support import as_trace

from credibly.inputs.bambi import response_of

_rng = np.random.default_rng(3)
DATA = pd.DataFrame(
    {
        "age": _rng.normal(50, 10, 60).round(),
        "sex": _rng.choice(["f", "m"], 60),
        "arm": _rng.choice(["a", "b", "c"], 60),
        "site": _rng.choice(list("uvwx"), 60),
        "z": _rng.integers(0, 2, 60),
        "count": _rng.poisson(3, 60),
    }
)
DATA["y"] = 1 + 0.1 * DATA["age"] + 0.5 * (DATA["sex"] == "m") + _rng.normal(size=60)
#: The centre and the spread of the draws.
_USUAL = {"Intercept": (1, 0.1), "age": (0.1, 0.002), "sigma": (1, 0.05), "sex": (0.5, 0.1)}
_LINKED = {"Intercept": (-1, 0.1), "age": (0.03, 0.002)}


def made_up(formula, family="gaussian", data=DATA, aliases=None, **keywords):
    """A model, and a trace with the variables, dims and attributes that its fit would have."""
    model, rng = bmb.Model(formula, data, family=family, **keywords), np.random.default_rng(5)
    if aliases:
        model.set_alias(aliases)
    model.build()
    built, variables = model.backend.model, {}
    centres = _USUAL | ({} if family == "gaussian" else _LINKED)
    for variable in built.free_RVs + built.deterministics:
        dims = built.named_vars_to_dims.get(variable.name, ())
        if "__obs__" not in dims and not variable.name.endswith("_offset"):
            coords = {"chain": [0, 1], "draw": range(500)}
            coords |= {dim: list(built.coords[dim]) for dim in dims}
            draws = rng.normal(
                *centres.get(variable.name, (0.3, 0.05)), list(map(len, coords.values()))
            )
            variables[variable.name] = xr.DataArray(draws, coords)
    attrs, response = {"modeling_interface": "bambi"}, response_of(model)
    outcomes = np.reshape(response.data, (len(response.data), -1))[:, 0]
    observed = {response.alias or response.name: ("__obs__", outcomes)}
    return model, as_trace(
        posterior=xr.Dataset(variables, attrs=attrs),
        observed_data=xr.Dataset(observed, {"__obs__": range(len(outcomes))}, attrs),
    )


def draws(trace, name, **labels):
    return trace["posterior"][name].sel(labels).values.ravel()
