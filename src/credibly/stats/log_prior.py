"""The log prior density of each draw, for power-scaling."""

from collections.abc import Hashable, Sequence

import xarray as xr

from ..inputs import bambi
from ..inputs.containers import group_of
from ..inputs.select import choose_names, sample_dims_of


def log_prior_of(
    trace: bambi.Trace, names: str | Sequence[str] | None, model: bambi.Model
) -> xr.DataArray:
    """The sum of the named variables of `log_prior`, along the sample dims."""
    stored = group_of(trace, "log_prior")
    dims = sample_dims_of(stored)
    terms = {name: stored.variables[name] for name in choose_names(list(stored), names, None)[0]}
    if model is not None:
        bambi.check_fit(model, trace)
        for part in bambi.centred(model):
            if (name := bambi.name_of(part.intercept_term)) in terms:
                draws = bambi.centred_intercept(part, group_of(trace, "posterior"))
                terms[name] = _log_density(model, name, draws).variable
    elif bambi.made_by_bambi(trace) and _may_hold_intercept(list(terms), list(stored)):
        raise ValueError(
            "Bambi puts the intercept's prior on the intercept at centred predictors, but "
            "`log_prior` may hold it at the uncentred one. Pass the Bambi model as `model=`, which "
            "corrects that."
        )
    first, *rest = (
        own.sum([d for d in own.dims if d not in dims], skipna=False) for own in terms.values()
    )
    labels = {dim: stored[dim] for dim in dims if dim in stored.coords}
    return xr.DataArray(sum(rest, first).transpose(*dims), labels)


def _may_hold_intercept(scaled: list[Hashable], stored: list[Hashable]) -> bool:
    intercepts = {name for name in stored if str(name).endswith("Intercept")}
    # If none has that name, any may be one under an alias.
    return "Intercept" not in intercepts or not intercepts.isdisjoint(scaled)


def _log_density(model: bambi.Model, name: str, draws: xr.DataArray) -> xr.DataArray:
    import pymc

    if model.backend is None:
        raise ValueError("The Bambi model is not built. Call `model.build()` first.")
    draws = draws.transpose("chain", "draw", ...)
    return draws.copy(data=pymc.logp(model.backend.model[name], draws.values).eval())
