"""Read a Bambi model, of either generation. Bambi itself is never imported."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import xarray as xr

from .containers import OF_FAMILIES, group_of, groups_of

#: Bambi is optional, so its classes cannot be named here.
Model: TypeAlias = Any
Term: TypeAlias = Any
Trace: TypeAlias = Any

OBSERVATION = "__obs__"
#: Predictions are made for so many values at a time.
_BLOCK = 10_000_000


def is_bambi_model(model: object) -> bool:
    return all(hasattr(model, name) for name in ("formula", "family", "backend"))


def made_by_bambi(trace: Trace) -> bool:
    groups = (group_of(trace, name) for name in groups_of(trace))
    return any(getattr(own, "attrs", {}).get("modeling_interface") == "bambi" for own in groups)


def is_group_sd(name: str) -> bool:
    return "|" in name and name.endswith("_sigma")


def is_sd(name: str) -> bool:
    """Whether Bambi names a standard deviation so: the residuals', or a group-level effect's."""
    return name == "sigma" or is_group_sd(name)


def without_fitted_means(trace: Trace) -> list[str] | None:
    """The parameters of a fit that also holds a value for each observation; else None."""
    if "posterior" not in groups_of(trace) or not made_by_bambi(trace):
        return None
    posterior = group_of(trace, "posterior")
    names = [str(n) for n in posterior if OBSERVATION not in posterior.variables[n].dims]
    return names if 0 < len(names) < len(posterior) else None


def name_of(part: Term) -> str:
    """The name that a term or a parameter has in the trace."""
    return part.alias or part.name


def response_of(model: Model) -> Term:
    return model.response_term if hasattr(model, "response_term") else model.response_component.term


def modelled(model: Model) -> dict[str, Term]:
    """The likelihood's parameters that have a formula, the main one first."""
    newer = hasattr(model, "conditional_parameters")
    return model.conditional_parameters if newer else model.distributional_components


def auxiliary(model: Model) -> dict[str, Term]:
    """Those that have none, such as sigma."""
    newer = hasattr(model, "marginal_parameters")
    return model.marginal_parameters if newer else model.constant_components


def main_parameter(model: Model) -> Term:
    return modelled(model)[model.family.likelihood.parent]


def groups_in(model: Model) -> dict[str, int]:
    """Each grouping factor, with the number of its groups."""
    terms = (t for part in modelled(model).values() for t in part.group_specific_terms.values())
    return {term.name.rpartition("|")[2]: len(term.groups) for term in terms}


def predictors_of(model: Model) -> list[str]:
    terms = (term.term for part in modelled(model).values() for term in part.terms.values())
    names = {name for term in terms for name in term.var_names}
    return [name for name in model.data if name in names]


def training_data(model: Model) -> pd.DataFrame:
    """The rows that were fitted."""
    outcomes = [name for name in response_of(model).term.var_names if name in model.data]
    return model.data.dropna(subset=predictors_of(model) + outcomes)


def centred(model: Model) -> list[Term]:
    """The parameters whose intercept was sampled, and has its prior, at the predictors' means."""
    parts = modelled(model).values() if model.center_predictors else ()
    return [part for part in parts if part.intercept_term and part.common_terms]


def centred_intercept(part: Term, posterior: xr.Dataset) -> xr.DataArray:
    intercept = posterior[name_of(part.intercept_term)]
    for term in part.common_terms.values():
        slopes = posterior[name_of(term)]
        own = [dim for dim in slopes.dims if dim not in intercept.dims]
        means = np.mean(term.data, axis=0).reshape([slopes.sizes[dim] for dim in own])
        intercept = intercept + (slopes * xr.DataArray(means, dims=own)).sum(own)
    return intercept


def check_fit(model: Model, trace: Trace) -> None:
    """Refuse a model that did not make this trace."""
    if not is_bambi_model(model):
        raise TypeError(f"`model` is the Bambi model that was fitted; got {type(model)}.")
    posterior, response = group_of(trace, "posterior"), response_of(model)
    advice = f"Pass the model that was fitted; this one is {model.formula.main!r}."
    needed = [part for part in auxiliary(model).values() if hasattr(part.prior, "args")]
    for part in modelled(model).values():
        needed += filter(None, [part.intercept_term, *part.common_terms.values()])
        needed += part.group_specific_terms.values()
    for name in (name for name in map(name_of, needed) if name not in posterior):
        raise ValueError(f"The trace lacks the model's term {name!r}. {advice}")
    ours = {name_of(term) for part in modelled(model).values() for term in part.terms.values()}
    ours |= set(map(name_of, needed))
    for name in map(str, posterior):
        # The user may have added variables, but not ones that look like terms of the data.
        like_a_term = {*re.findall(r"[\w.]+", name), name} & {*model.data, "Intercept"}
        like_a_term |= {name} & {*OF_FAMILIES} - {*model.family.likelihood.params}
        belongs = name in ours or name.startswith(tuple(f"{own}_" for own in ours))
        if like_a_term and not belongs and OBSERVATION not in posterior.variables[name].dims:
            raise ValueError(f"The model lacks the trace's term {name!r}. {advice}")
    if "observed_data" in groups_of(trace):
        stored = group_of(trace, "observed_data").get(name_of(response))
        given = np.reshape(response.data, (len(response.data), -1))
        # A response such as p(y, n) or censored(y, status) has further columns.
        if stored is None or not any(
            np.array_equal(np.ravel(stored), own) for own in (given.ravel(), given[:, 0])
        ):
            raise ValueError(f"The trace was fitted to other outcomes than the model's. {advice}")


@contextmanager
def _scratch(posterior: xr.Dataset) -> Iterator[Trace]:
    """A trace for Bambi to write in, which is not the user's."""
    import arviz

    posterior = posterior.drop_dims(OBSERVATION, errors="ignore").compute()
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        if arviz.__version__.startswith("0."):
            yield arviz.InferenceData(posterior=posterior)
        else:
            yield xr.DataTree.from_dict({"posterior": posterior})


def fitted(
    model: Model, posterior: xr.Dataset, data: pd.DataFrame | None = None
) -> Iterator[xr.Dataset]:
    """The posterior with the likelihood's parameters at each row, a block of draws at a time."""
    step = max(_BLOCK // (len(model.data if data is None else data) * posterior.sizes["chain"]), 1)
    for start in range(0, posterior.sizes["draw"], step):
        with _scratch(posterior.isel(draw=slice(start, start + step))) as trace:
            model.predict(trace, data=data)
        yield group_of(trace, "posterior")


def parameters_in(model: Model, block: xr.Dataset) -> dict[str, xr.DataArray]:
    """The likelihood's parameters in a block of `fitted`. A fixed one is in the model alone."""
    parts = modelled(model) | auxiliary(model)
    found = {n: block.get(name_of(p), getattr(p, "prior", None)) for n, p in parts.items()}
    return {name: xr.DataArray(own) for name, own in found.items()}


def has_extra_zeros(model: Model) -> bool:
    return bool(model.family.name.startswith(("zero_inflated_", "hurdle_")))


def replicated(model: Model, posterior: xr.Dataset) -> xr.DataArray:
    """New outcomes for the training data, one set for each draw."""
    with _scratch(posterior) as trace:
        model.predict(trace, kind="response", random_seed=0)
    return group_of(trace, "posterior_predictive")[name_of(response_of(model))]


def log_likelihood(model: Model, posterior: xr.Dataset) -> xr.DataArray:
    with _scratch(posterior) as trace:
        model.compute_log_likelihood(trace)
    return group_of(trace, "log_likelihood")[name_of(response_of(model))]


def predicted_elsewhere(model: Model, posterior: xr.Dataset) -> bool:
    """Whether Bambi's last prediction, which it leaves in the posterior, was for other data."""
    few = posterior.isel(chain=[0], draw=slice(3))
    (again,) = fitted(model, few)
    names = [name_of(part) for part in modelled(model).values() if name_of(part) in few]
    return not all(agree(few[name], again[name]) for name in names)


def agree(stored: xr.DataArray, again: xr.DataArray) -> bool:
    return dict(stored.sizes) == dict(again.sizes) and np.allclose(
        stored.transpose(*again.dims), again, rtol=1e-5, equal_nan=True
    )
