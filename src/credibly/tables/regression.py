"""`regression_table`: coefficients, variance components and fit, for one model or several."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import xarray as xr

from ..display.arrangement import merged
from ..display.names import literal, marked
from ..display.words import joined
from ..inputs import bambi
from ..inputs.containers import as_trace, group_of, names_in, unpack
from ..inputs.labels import as_names, row_labels, variable_of
from ..inputs.options import SummaryOptions, takes_options
from ..inputs.select import choose_names
from ..inputs.types import Data
from ..measures.custom import with_measures
from ..messages import listed, unknown
from ..results.account import is_result, read_account
from ..stats.fits import is_several, keywords_for_each
from ..stats.summary import summary
from ..wording import read
from . import terms
from .fit_rows import Fitted, fit_rows
from .layout import Fit, attributed
from .look import Look, laid_out, sections_of
from .table import Table
from .terms import AS_FITTED, AUXILIARY, EFFECTS, OTHERS, SPREADS, Role, TermNaming

Roles = dict[str, Role]
_LIKE_A_SCALE = re.compile(r"(?i)(^|[^a-z])(sigma|sds?|stds?|tau|scale|corr?)([^a-z]|$)")


class RegressionOptions(Look, SummaryOptions, total=False):
    """The keywords of `table`."""


@takes_options
def regression_table(
    fits: Data,
    model: bambi.Model | Mapping[str, bambi.Model] = None,
    exponentiate: bool | str | Sequence[str] = False,
    **keywords: Unpack[RegressionOptions],
) -> Table:
    """The table of a regression paper, for one model or for several side by side.

    It has the population-level effects with their reference levels, the group-level SDs and the
    auxiliary parameters; and below a rule the observations, groups, R² and ELPD, as far as the fit
    allows. Each group's own effect is left out.

    Parameters
    ----------
    fits
        A trace, or a dict of them. For a PyMC or Stan trace, name the rows with `sections`.
    model : Bambi model or dict of them, optional
        Gives the reference levels, the link and R², which a trace does not hold.
    exponentiate : bool, str or list of str, default False
        Show exp(coefficient), headed OR or IRR by the link. No SD is moved. Without Bambi, the
        coefficients are the variables named here, or else those of the first section.
    **keywords
        Those of `table`. A single `rope`, `null` or `threshold` applies to the coefficients, on
        the scale that is shown.

    Examples
    --------
    >>> import credibly as cr
    >>> from arviz_base import load_arviz_data
    >>> trace = load_arviz_data("non_centered_eight")
    >>> shown = cr.regression_table(trace, sections={"Mean": "mu", "Spread": "tau"})
    >>> shown.to_pandas()["Parameter"].tolist()
    ['mu', 'tau', 'Observations', 'ELPD (SE)']
    """
    look: Any = {name: own for name, own in keywords.items() if name in Look.__annotations__}
    options: Any = {name: own for name, own in keywords.items() if name not in look}
    traces = fits if isinstance(fits, dict) and is_several(fits) else {"": fits}
    if any(map(is_result, traces.values())):
        raise TypeError("`regression_table` needs the fits, not their summaries. Use `table`.")
    traces = {name: as_trace(trace) for name, trace in traces.items()}
    models, sections = _paired(traces, model), sections_of(look)
    roles = {name: _roles(traces[name], models[name], sections, options) for name in traces}
    names, style = options.pop("var_names", None), options.pop("filter_vars", None)
    roles, order = _selected(roles, names, style, traces)
    if exponentiate:
        roles = {name: _with_coefficients(own, exponentiate) for name, own in roles.items()}
        # One kind of interval for all the fits, as for any transform.
        options["ci_kind"] = options.get("ci_kind") or "eti"
    if look.get("columns"):
        options["extra"] = with_measures(options.get("extra"), as_names(look["columns"]))
    each, fitted, events, math = {}, {}, {}, look.get("math", False)
    ratios: dict[tuple[str, str], list[Role]] = {}
    for name, own in keywords_for_each(traces, options).items():
        if not roles[name]:
            continue
        regression = models[name] if bambi.is_bambi_model(models[name]) else None
        headers = {}
        if exponentiate and regression is not None:
            header, words = terms.ratio_name(regression)
            headers = {"median": header, "mean": f"Mean {header}"}
            ratios.setdefault((header, words), []).extend(roles[name].values())
        events[marked(name, math)] = [] if regression is None else terms.event_of(regression)
        marks = bool(headers), bool(headers and sections)
        naming = TermNaming(look.get("labels"), look.get("labeller"), math, roles[name], *marks)
        result = _summary(traces[name], roles[name], bool(exponentiate), sections, own)
        each[name] = Fit(read(result), naming, headers)
        fitted[marked(name, math)] = Fitted(traces[name], regression, options)
    kinds = {fit.records.details["ci_kind"] for fit in each.values()}
    statistics, notes, cautions = fit_rows(fitted, kinds.pop() if len(kinds) == 1 else "eti")
    definitions = [_exponentiated(*ratio, own, look) for ratio, own in ratios.items()]
    definitions += attributed(events)
    every = _in_order(roles)
    headed = sections or _sections({name: every[name] for name in order}, bool(exponentiate))
    look = {"group_rows": True, **look, "sections": headed}
    return Table(laid_out(each, look, order, statistics, definitions + notes, cautions))


def _paired(traces: Mapping[str, Data], model: bambi.Model) -> dict[str, bambi.Model]:
    if hasattr(model, "free_RVs") or bambi.is_bambi_model(model) or model is None:
        if model is not None and len(traces) > 1:
            raise ValueError(f"Give `model` as a dict, with the keys {listed(traces)}.")
        return dict.fromkeys(traces, model)
    if not isinstance(model, Mapping):
        raise TypeError(f"`model` is a Bambi model, or a dict of them; got {type(model)}.")
    for name in model.keys() - traces.keys():
        raise unknown("fit in `model`:", name, filter(None, traces))
    return {name: model.get(name) for name in traces}


def _variables(trace: Data, group: str | None = None) -> list[Hashable]:
    return names_in(unpack(trace, group)[0])


def _roles(
    trace: Data, model: bambi.Model, sections: Mapping[str, list[str]], options: SummaryOptions
) -> Roles:
    """The variables to show, in order."""
    present = dict.fromkeys(_variables(trace, options.get("group")))
    if model is not None and not hasattr(model, "free_RVs"):
        bambi.check_fit(model, trace)
        found = dict(terms.roles_in(model))
    elif bambi.made_by_bambi(trace):
        found = dict(terms.roles_by_name(group_of(trace, "posterior")))
    else:
        found = dict(terms.roles_by_section(trace, model, sections, list(map(str, present))))
    if sections:
        named = (variable_of(name, present) for own in sections.values() for name in own)
        found = {str(name): found.get(str(name), Role("")) for name in named if name is not None}
    return {name: role for name, role in found.items() if name in present}


def _selected(
    roles: dict[str, Roles], var_names: Any, filter_vars: str | None, traces: Mapping[str, Data]
) -> tuple[dict[str, Roles], list[str]]:
    """The variables of each fit, and those of all in the order of the table."""
    chosen = list(_in_order(roles))
    if var_names is not None:
        present = {fit: set(_variables(trace)) for fit, trace in traces.items()}
        named = [n for n in as_names(var_names) if any(n in own for own in present.values())]
        pool = list(dict.fromkeys([*chosen, *named]))
        chosen = list(map(str, choose_names(pool, var_names, filter_vars)[0]))
        roles = {
            fit: {name: own.get(name, Role(OTHERS)) for name in chosen if name in present[fit]}
            for fit, own in roles.items()
        }
    if not any(roles.values()):
        raise ValueError("No variable of these fits is left to show. Check `sections`.")
    return roles, chosen


def _in_order(roles: Mapping[str, Roles]) -> dict[Any, Role]:
    order: list[Hashable] = []
    for own in roles.values():
        order = merged(order, list(own))
    first = {name: role for own in reversed(list(roles.values())) for name, role in own.items()}
    return {name: first[str(name)] for name in order}


def _with_coefficients(roles: Roles, exponentiate: bool | str | Sequence[str]) -> Roles:
    named = None if isinstance(exponentiate, bool | np.bool_) else as_names(exponentiate)
    if named is not None:
        roles = {name: role._replace(coefficient=name in named) for name, role in roles.items()}
    moved = [name for name, role in roles.items() if role.coefficient]
    guessed = [name for name in moved if named is None and not roles[name].section]
    scales = [n for n in moved if roles[n].positive or (n in guessed and _LIKE_A_SCALE.search(n))]
    if scales or (roles and not moved):
        raise ValueError(
            (f"{scales[0]!r} seems to be a scale, and no coefficient. " if scales else "")
            + f"Say which of {listed(roles)} are coefficients, as in exponentiate=['a', 'b']."
        )
    return roles


def _summary(
    trace: Data,
    roles: Roles,
    exponentiate: bool,
    sections: Mapping[str, list[str]],
    options: dict[str, Any],
) -> xr.Dataset:
    coefficients = [name for name, role in roles.items() if role.coefficient]
    options = options | {"var_names": list(roles)}
    # An exponentiated intercept is an odds or a rate, and no ratio.
    ratios = [name for name in coefficients if roles[name].name != "Intercept"]
    judged = ratios if exponentiate and ratios else coefficients
    for keyword, names in (("rope", judged), ("null", coefficients), ("threshold", coefficients)):
        if names and not isinstance(options.get(keyword), Mapping | None):
            options[keyword] = dict.fromkeys(names, options[keyword])
    if exponentiate:
        if options.get("transform") is not None:
            raise ValueError("Give `exponentiate` or `transform`, not both.")
        options["transform"] = dict.fromkeys(coefficients, np.exp)
    result = summary(trace, **options).compute()
    labels, variables = result["parameter"].values, result["variable"].values.tolist()
    named = {name for own in sections.values() for name in own}
    shown = [not named or a in named or b in named for a, b in zip(labels, variables, strict=True)]
    kept = np.array(shown) & ~np.isin(labels, _repeated_correlations(result))
    # A scale cannot cross a null of 0, so its pd is no finding.
    entries = read_account(result).variables
    positive = [roles[name].positive and not entries[name].quantity.scale for name in variables]
    bounded = xr.DataArray(positive, dims="parameter") & (result["null"] <= 0)
    supported = result.coords.get("null_in_support", True) & ~bounded
    return result.assign_coords(null_in_support=supported.variable).isel(parameter=kept)


def _repeated_correlations(result: xr.Dataset) -> list[str]:
    """The diagonal of each correlation matrix, and what mirrors the part above it."""
    found = []
    for name, entry in read_account(result).variables.items():
        if len(entry.labels) == 2 and 1 < (size := len(entry.labels[0])) == len(entry.labels[1]):
            labels = np.reshape(row_labels(name, entry.labels), (size, size))
            means = result["mean"].sel(parameter=labels.ravel()).values.reshape(size, size, -1)
            if np.allclose(means.diagonal(), 1) and np.allclose(means, means.swapaxes(0, 1)):
                found += labels[np.tril_indices(size)].tolist()
    return found


def _exponentiated(header: str, words: str, roles: list[Role], look: Look) -> str:
    baseline = {"OR": "odds", "IRR": "rate"}.get(header, "value")
    shown = marked((look.get("headers") or {}).get("median", header), look.get("math", False))
    by_median = "median" in as_names(look.get("columns") or "median")
    text = f"{shown}: {words}" + (", as its posterior median" if by_median else "")
    if any(role.coefficient and role.name == "Intercept" for role in roles):
        text += f"; for the intercept, the {baseline} where all predictors are 0"
    if factors := [literal(role.name) for role in roles if role.coefficient and role.baseline]:
        text += (
            f"; for {joined(list(dict.fromkeys(factors)))} in a model with no intercept, the "
            f"{baseline} at each level, where all other predictors are 0"
        )
    return f"{text}."


def _sections(every: Roles, exponentiate: bool) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    later = {EFFECTS: -1, SPREADS: 1, AUXILIARY: 2, OTHERS: 3}
    for name, role in sorted(every.items(), key=lambda item: later.get(item[1].section, 0)):
        if role.section:
            left = exponentiate and not role.coefficient
            found.setdefault(role.section + (f" ({AS_FITTED})" if left else ""), []).append(name)
    return found
