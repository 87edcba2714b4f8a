"""How much of a result is the prior?"""

import warnings
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..inputs import bambi
from ..inputs.containers import as_trace, is_trace
from ..inputs.options import SummaryOptions, takes_options
from ..inputs.types import Data
from ..measures.rope import conclusions, differ
from ..messages import CrediblyWarning, warn
from ..results.account import is_result, read_account
from .fits import keywords_for_each, summarise_each
from .log_prior import log_prior_of
from .reweighting import smoothed, trusted_k
from .side_by_side import along
from .summary import summary

POWERS = (0.5, 0.8, 1.0, 1.25, 2.0)
#: A limit must move by so many standard errors before the prior is blamed.
_ERRORS_APART = 2.0
_ROPE_ENDS = ("rope_lower", "rope_upper")


@takes_options
def sensitivity(
    data: Data,
    powers: Sequence[float] | None = None,
    *,
    prior_var_names: str | Sequence[str] | None = None,
    model: bambi.Model = None,
    **keywords: Unpack[SummaryOptions],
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
        The variables of `log_prior` to scale; all by default. In a hierarchical model, name the
        top-level ones.
    model : Bambi model, optional
        Needed to scale the prior of a Bambi intercept, which applies with centred predictors.
    **keywords
        Those of `summary`.

    Returns
    -------
    Dataset
        The summary of the parameters that all fits have, along `prior`. `decision_differs` marks
        those whose decision or its side differs between the priors; without a ROPE, those whose
        interval excludes the null under some priors only. `decision_changes` marks those of them
        whose deciding limit moves by more than two Monte Carlo standard errors. A power whose
        Pareto k is too high has NaN for every figure, the note `unreliable weights`, and a warning.

    Examples
    --------
    >>> import credibly as cr
    >>> priors = {"flat": (1, 1), "sceptical": (4, 16)}
    >>> fits = {name: cr.beta_binomial(32, 40, prior) for name, prior in priors.items()}
    >>> cr.sensitivity(fits, null=0.5)["decision_changes"].item()
    True
    """
    facts: dict[str, Any] = {}
    data = as_trace(data)
    #: For each prior, the fit and the keywords that give its summary.
    calls: dict[Any, tuple[Any, dict[str, Any]]]
    if is_trace(data):
        log_prior = log_prior_of(data, prior_var_names, model)
        summaries, calls, pareto_k = _power_scaled(data, powers, log_prior, dict(keywords))
        facts["pareto_k"] = "prior", pareto_k
    elif not isinstance(data, dict) or len(data) < 2:
        raise TypeError(
            "Give a trace, or a dict of two or more fits keyed by the prior's name. Draws alone "
            "have no `log_prior`: add derived ones to the trace's posterior."
        )
    elif powers is not None or prior_var_names is not None or model is not None:
        raise ValueError(
            "`model`, `powers` and `prior_var_names` are for one trace, not a dict of fits."
        )
    else:
        fits = {str(name): as_trace(fit) for name, fit in data.items()}
        summaries = summarise_each(fits, **keywords)
        calls = {name: (fits[name], own) for name, own in keywords_for_each(fits, keywords).items()}
    result, account = along(summaries, "prior")
    result = result.compute().assign_coords(facts)
    verdicts = conclusions(result)
    differs = differ(verdicts, "prior")
    result["decision_differs"] = result["decision_changes"] = differs
    if differs.any():
        errors = _errors(result, differs, calls, account.details["ci_kind"])
        result["decision_changes"] = differs & _beyond_error(result, verdicts, errors)
    return account.but("sensitivity").on_columns(result)


def _errors(
    result: xr.Dataset,
    differs: xr.DataArray,
    calls: dict[Any, tuple[Any, dict[str, Any]]],
    kind: str,
) -> xr.Dataset:
    """The Monte Carlo errors of the limits: by the bootstrap, wherever the draws are at hand."""
    names = ["mcse_lower", "mcse_upper"]
    if set(names) <= set(result):
        return result[names].fillna(0)
    # A finished summary shows only its width and its ESS. This is the error of a normal's HDI.
    width = _outer(result["ci_upper"], "upper") - _outer(result["ci_lower"], "lower")
    rough = (1.2 * width / np.sqrt(result.get("ess_tail", result["n_draws"]))).fillna(0)
    errors = xr.Dataset({name: rough.where(np.isfinite(rough), 0) for name in names})
    wanted = differs.any([dim for dim in differs.dims if dim != "parameter"])
    variables = list(dict.fromkeys(result["variable"].values[wanted.values].tolist()))
    rows = result.get_index("parameter")
    for prior, (fit, keywords) in calls.items():
        if is_result(fit) or rows.has_duplicates:
            continue
        asked = {name: keywords[name] for name in keywords.keys() - {"rope", "threshold", "extra"}}
        asked |= {"var_names": variables, "filter_vars": None, "ci_kind": kind, "mc_error": True}
        with warnings.catch_warnings(action="ignore", category=CrediblyWarning):
            again = summary(fit, **asked).compute()
        shared = again.get_index("parameter").intersection(rows)
        for name in names:
            own = again[name].sel(parameter=shared).fillna(0)
            errors[name].loc[{"prior": prior, "parameter": shared}] = own.variable
    return errors


def _outer(limits: xr.DataArray, end: str) -> xr.DataArray:
    if "segment" not in limits.dims:
        return limits
    return limits.min("segment") if end == "lower" else limits.max("segment")


def _beyond_error(result: xr.Dataset, verdicts: xr.DataArray, errors: xr.Dataset) -> xr.DataArray:
    """Whether two priors that conclude differently move a deciding limit by more than noise."""

    def other(values: Any) -> xr.DataArray:
        return values.reset_coords(drop=True).rename(prior="other prior")

    marks = [result.get(name, result["null"]).fillna(result["null"]) for name in _ROPE_ENDS]
    crossings, moves = [], []
    for end in ("lower", "upper"):
        limit, error = _outer(result[f"ci_{end}"], end), errors[f"mcse_{end}"]
        crossed = [np.sign(limit - mark) != other(np.sign(limit - mark)) for mark in marks]
        crossings.append(crossed[0] | crossed[1])
        moves.append(abs(limit - other(limit)) > _ERRORS_APART * np.hypot(error, other(error)))
    real = (crossings[0] & moves[0]) | (crossings[1] & moves[1])
    # A region can change its verdict by an inner limit, for which there is no error.
    real |= ~(crossings[0] | crossings[1])
    return (real & (abs(verdicts - other(verdicts)) > 0)).any(["prior", "other prior"])


def _power_scaled(
    trace: Any, powers: Any, log_prior: xr.DataArray, keywords: dict[str, Any]
) -> tuple[dict[Any, Any], dict[Any, tuple[Any, dict[str, Any]]], list[float]]:
    powers = np.atleast_1d(np.asarray(POWERS if powers is None else powers, float))
    if not len(powers) or not ((powers > 0) & (powers < np.inf)).all():
        raise ValueError("`powers` must be positive numbers, such as (0.5, 1, 2).")
    if keywords.pop("weights", None) is not None:
        raise ValueError("Power-scaling sets the weights itself, so it takes no `weights`.")
    as_fitted = summary(trace, **keywords)
    summaries, calls, ks = {}, {}, {}
    limit = trusted_k(log_prior.size)
    for power in powers.tolist():
        if power == 1:
            summaries[power], calls[power], ks[power] = as_fitted, (trace, keywords), np.nan
            continue
        weights, k = smoothed((power - 1) * log_prior, log_prior.dims)
        ks[power] = float(k)
        if ks[power] <= limit:
            calls[power] = trace, keywords | {"weights": weights}
            summaries[power] = summary(trace, **calls[power][1])
        else:
            summaries[power] = _withheld(as_fitted)
    if untrusted := {power: k for power, k in ks.items() if k > limit}:
        found = ", ".join(f"{k:.2f} at the power {power:g}" for power, k in untrusted.items())
        warn(
            f"Pareto k is {found}. Above {limit:.2f} the weights cannot be trusted, so no figure "
            "is given. Refit with that prior, or scale fewer variables with `prior_var_names`."
        )
    return summaries, calls, list(ks.values())


def _withheld(like: xr.Dataset) -> xr.Dataset:
    given = ("rope_lower", "rope_upper", "decision", "notes")
    blank = like.assign({name: like[name] * np.nan for name in like if name not in given})
    blank["notes"] = like["notes"].copy(data=np.full(like["notes"].shape, "unreliable weights"))
    if "decision" in like:
        blank["decision"] = xr.where(like["decision"] == "", "", "unavailable")
    blank = blank.assign_coords(pd_side=like["pd_side"] * np.nan, n_draws=like["n_draws"] * 0)
    return read_account(like).on_columns(blank)
