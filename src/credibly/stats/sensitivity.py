"""How much of a result is the prior?"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..inputs.containers import group_of, is_trace
from ..inputs.select import choose_names, sample_dims_of
from ..messages import listed, warn
from ..results.labelling import RESULT
from .fits import summarise_each
from .reweighting import smoothed, trusted_k
from .rope import excludes
from .summary import summary

POWERS = (0.5, 0.8, 1.0, 1.25, 2.0)


def sensitivity(
    data: Any,
    powers: Sequence[float] | None = None,
    *,
    prior_var_names: str | Sequence[str] | None = None,
    **keywords: Any,
) -> xr.Dataset:
    """The summary, decision included, under several priors.

    Parameters
    ----------
    data
        A dict from each prior's name to its fit, posterior distribution or conjugate model. Or one
        trace with a `log_prior` group, whose prior is raised to `powers` by reweighting the draws
        (Kallioinen et al. 2024).
    powers : list of float, default (0.5, 0.8, 1, 1.25, 2)
        Below 1 the prior is weaker, above 1 stronger.
    prior_var_names : str or list of str, optional
        The variables of `log_prior` to scale; all unless told. In a hierarchical model, name the
        top-level ones.
    **keywords
        Those of `summary`.

    Returns
    -------
    Dataset
        The summary of the parameters that all fits have, along `prior`. `decision_changes` marks
        those whose decision depends on the prior; without a ROPE, those whose interval excludes
        the null under some priors only. A power whose Pareto k is too high has NaN for every
        figure, the note `unreliable weights`, and a warning.
    """
    facts: dict[str, Any] = {}
    summaries: dict[Any, xr.Dataset]
    if is_trace(data):
        summaries, pareto_k = _power_scaled(data, powers, prior_var_names, keywords)
        facts["pareto_k"] = "prior", pareto_k
    elif not isinstance(data, dict) or len(data) < 2:
        raise TypeError("Give a trace, or a dict of two or more fits keyed by the prior's name.")
    elif powers is not None or prior_var_names is not None:
        raise ValueError("`powers` and `prior_var_names` are for one trace, not a dict of fits.")
    else:
        summaries = {str(name): fit for name, fit in summarise_each(data, **keywords).items()}
    result = along(summaries, "prior").assign_coords(facts)
    verdict = excludes(result).where(result["median"].notnull())
    if "decision" in result:
        decision = result["decision"]
        coded = ((decision == "accept") * 2 + (decision == "reject")).where(
            decision != "unavailable"
        )
        verdict = coded.where(decision != "", verdict)
    result["decision_changes"] = verdict.fillna(-1).max("prior") > verdict.fillna(3).min("prior")
    result.attrs.pop("weighted", None)
    return result.assign_attrs({RESULT: "sensitivity"})


def along(summaries: Mapping[Any, xr.Dataset], dim: str) -> xr.Dataset:
    """The rows that all summaries have, along a new dim."""
    parts = list(summaries.values())
    rows = [part.get_index("parameter") for part in parts]
    if not all(own.equals(rows[0]) for own in rows):
        shared = [name for name in rows[0] if all(name in own for own in rows)]
        if not shared:
            raise ValueError(f"The fits {listed(summaries)} have no parameter's name in common.")
        parts = [part.sel(parameter=shared) for part in parts]
    varying = [name for name in ("pd_side", "n_draws") if name in parts[0].coords]
    joined = xr.concat(
        parts, pd.Index(list(summaries), name=dim), "all", varying, "override", join="outer"
    )
    return joined.assign_coords({dim: np.array(list(summaries))}).transpose("parameter", dim, ...)


def _power_scaled(
    trace: Any, powers: Any, names: Any, keywords: dict[str, Any]
) -> tuple[dict[float, xr.Dataset], list[float]]:
    powers = np.atleast_1d(np.asarray(POWERS if powers is None else powers, float))
    if not len(powers) or not ((powers > 0) & (powers < np.inf)).all():
        raise ValueError("`powers` must be positive numbers, such as (0.5, 1, 2).")
    if keywords.pop("weights", None) is not None:
        raise ValueError("Power-scaling sets the weights itself, so it takes no `weights`.")
    log_prior = group_of(trace, "log_prior")
    dims = sample_dims_of(log_prior)
    terms = [log_prior[name] for name in choose_names(list(log_prior), names, None)[0]]
    total: Any = sum(term.sum(set(term.dims) - set(dims), skipna=False) for term in terms)
    as_fitted = summary(trace, **keywords)
    summaries, ks = {}, {}
    limit = trusted_k(total.size)
    for power in powers.tolist():
        if power == 1:
            summaries[power], ks[power] = as_fitted, np.nan
            continue
        weights, k = smoothed((power - 1) * total, dims)
        ks[power] = float(k)
        if ks[power] <= limit:
            summaries[power] = summary(trace, weights=weights, **keywords)
        else:
            summaries[power] = _withheld(as_fitted)
    if untrusted := {power: k for power, k in ks.items() if k > limit}:
        found = ", ".join(f"{k:.2f} at the power {power:g}" for power, k in untrusted.items())
        warn(
            f"Pareto k is {found}. Above {limit:.2f} the weights cannot be trusted, so no figure "
            "is given. Refit with that prior, or scale fewer variables with `prior_var_names`."
        )
    return summaries, list(ks.values())


def _withheld(like: xr.Dataset) -> xr.Dataset:
    given = ("rope_lower", "rope_upper", "decision", "notes")
    blank = like.assign({name: like[name] * np.nan for name in like if name not in given})
    blank["notes"] = like["notes"].copy(data=np.full(like["notes"].shape, "unreliable weights"))
    if "decision" in like:
        blank["decision"] = xr.where(like["decision"] == "", "", "unavailable")
    return blank.assign_coords(pd_side=like["pd_side"] * np.nan, n_draws=like["n_draws"] * 0)
