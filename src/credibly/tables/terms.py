"""What each variable of a regression is, and what its rows are called."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import xarray as xr

from ..display.names import Cell, Name, Naming, literal
from ..inputs import bambi
from ..inputs.bambi import Model, Term, name_of
from ..inputs.containers import group_of, groups_of
from ..inputs.labels import variable_of
from ..inputs.quantity import Quantity

EFFECTS, SPREADS = "Population-level effects", "Group-level SDs"
AUXILIARY, OTHERS = "Auxiliary parameters", "Other parameters"
AS_FITTED = "not exponentiated"
#: The names that Bambi's families give their positive parameters.
_POSITIVE = ("alpha", "b", "kappa", "lam", "nu", "psi", "q", "sigma")
_COUNTS = ("poisson", "negativebinomial")
_PLAIN = Quantity()


class Role(NamedTuple):
    section: str
    #: In place of the variable's own name.
    name: str = ""
    #: The level that a factor's coefficients are measured from.
    reference: str = ""
    coefficient: bool = False
    positive: bool = False
    #: A factor that takes the intercept's place, with a coefficient for every level.
    baseline: bool = False


def roles_in(model: Model) -> Iterator[tuple[str, Role]]:
    """The variables that a table shows. Each group's own effect is not among them."""
    main = bambi.main_parameter(model)
    parts = sorted(bambi.modelled(model).values(), key=lambda part: part is not main)
    for part in parts:
        link = model.family.link[part.name].name
        scale = part.name if link == "identity" else f"{link}({part.name})"
        section = EFFECTS if part is main else f"Effects on {scale}"
        for term in filter(None, [part.intercept_term, *part.common_terms.values()]):
            name = term.alias or _plain(term)
            reference = _reference(term)
            baseline = term.term.kind == "categoric" and not (reference or part.intercept_term)
            yield name_of(term), Role(section, name, reference, part is main, baseline=baseline)
    for part in parts:
        for term in part.group_specific_terms.values():
            for key in term.prior.args:
                variable = f"{name_of(term)}_{term.hyperprior_alias.get(key, key)}"
                name = _spread(term.term.name) + ("" if part is main else f", in {part.name}")
                # The scale of any other distribution is not its SD.
                is_sd = key == "sigma" and term.prior.name == "Normal"
                yield variable, Role(SPREADS, name, positive=True) if is_sd else Role(OTHERS)
        for term in part.hsgp_terms.values():
            yield from (
                (f"{name_of(term)}_{key}", Role(OTHERS, positive=True)) for key in term.prior
            )
    for name, part in sorted(bambi.auxiliary(model).items(), reverse=True):
        residual = name == "sigma" and model.family.name == "gaussian" and not part.alias
        words = "Residual SD (sigma)" if residual else ""
        yield name_of(part), Role(AUXILIARY, words, positive=name in _POSITIVE)


def roles_by_name(posterior: xr.Dataset) -> Iterator[tuple[str, Role]]:
    """The same, as far as the names in a Bambi trace show it."""
    for name in sorted(map(str, posterior), key=lambda name: name != "Intercept"):
        draws = posterior.variables[name]
        if any(d == bambi.OBSERVATION or str(d).endswith("__factor_dim") for d in draws.dims):
            continue
        if bambi.is_group_sd(name):
            yield name, Role(SPREADS, _spread(name.removesuffix("_sigma")), positive=True)
        elif name.endswith(("_sigma", "_ell")) or "|" in name:
            yield name, Role(OTHERS)
        elif name == "threshold" or (name in _POSITIVE and (draws > 0).all()):
            yield name, Role(AUXILIARY, positive=name != "threshold")
        elif f"{name.partition('_')[0]}_Intercept" in posterior:
            yield name, Role(f"Effects on {name.partition('_')[0]}, on its link's scale")
        elif not name.endswith(("_weights", "_weights_raw")):
            yield name, Role(EFFECTS, coefficient=True)


def roles_by_section(
    trace: bambi.Trace, model: Model, sections: Mapping[str, list[str]], variables: list[str]
) -> Iterator[tuple[str, Role]]:
    """Of any other trace. `model` is PyMC's, or None; the first section holds the coefficients."""
    first = {variable_of(name, variables) for name in next(iter(sections.values()), ())}
    transforms = model.rvs_to_transforms.items() if model is not None else ()
    positive = {own.name for own, how in transforms if getattr(how, "name", "") == "log"}
    if not sections and "observed_data" in groups_of(trace):
        posterior, observed = group_of(trace, "posterior"), group_of(trace, "observed_data")
        per_outcome = set(observed.dims)
        variables = [n for n in variables if per_outcome.isdisjoint(posterior.variables[n].dims)]
    for name in variables:
        yield name, Role("", coefficient=name in first, positive=name in positive)


def _spread(term: str) -> str:
    effect, _, factor = term.rpartition("|")
    return f"SD of {'intercept' if effect == '1' else f'{effect} slope'} by {factor}"


def _baselines(term: Term) -> Iterator[tuple[Term, str]]:
    """Each factor of the term that has a level whose indicators are all 0, with that level."""
    for factor in getattr(term.term, "components", ()):
        coding = getattr(factor, "contrast_matrix", None)
        for at in () if coding is None else np.flatnonzero(~coding.matrix.any(axis=1)):
            yield factor, str(factor.levels[at])


def _reference(term: Term) -> str:
    return ", ".join(level for _, level in _baselines(term))


def _plain(term: Term) -> str:
    """With the reference said, "C(arm, Treatment('b'))" is just "arm"."""
    name = term.term.name
    for factor, _ in _baselines(term):
        if match := re.fullmatch(r"[CT]\((\w+)(,.*)?\)", factor.name):
            name = name.replace(factor.name, match[1])
    return name


def event_of(model: Model) -> list[str]:
    """Which of two named outcomes counts, since the other would turn every effect around."""
    response = bambi.response_of(model)
    if model.family.name != "bernoulli" or not response.categorical:
        return []
    outcome = re.sub(r"\[.*\]$", "", response.name)
    return [literal(f"The event that is modelled is {outcome} = {response.success}.")]


def ratio_name(model: Model) -> tuple[str, str]:
    """The header and the words for an exponentiated coefficient."""
    header, words = _ratio_name(model)
    return header, words + (", apart from the extra zeros" if bambi.has_extra_zeros(model) else "")


def _ratio_name(model: Model) -> tuple[str, str]:
    family = model.family
    link = family.link[family.likelihood.parent].name
    if link == "log" and family.name.endswith(_COUNTS):
        return "IRR", "incidence rate ratio"
    if link == "cloglog" and family.name in ("bernoulli", "binomial"):
        return "HR", "hazard ratio"
    names = {
        "logit": ("OR", "odds ratio"),
        "softmax": ("RRR", "relative risk ratio, against the first category"),
        "log": ("Ratio", f"factor on {family.likelihood.parent}"),
        "identity": ("exp(b)", "exponential of the coefficient"),
    }
    if link not in names:
        raise ValueError(
            f"With the {link} link, the exponential of a coefficient is no ratio. Leave out "
            "`exponentiate`, or table `marginal_means`."
        )
    return names[link]


@dataclass(frozen=True)
class TermNaming(Naming):
    """Plain names, and reference levels. The user's `labels` go before them."""

    roles: Mapping[str, Role] = field(default_factory=dict)
    #: Whether the column's header says that coefficients are exponentiated, so names need not.
    headed: bool = False
    #: Whether rows must say that they are not, since the user's sections do not.
    marks_others: bool = False

    def of_row(self, label: str, variable: str, quantity: Quantity, cell: Cell) -> Name:
        role = self.roles[variable]
        quantity = _PLAIN if self.headed and role.coefficient else quantity
        labels = dict(self.labels or {})
        name = Naming(labels, self.labeller, self.math).of_row(label, variable, quantity, cell)
        if role.name and self.labeller is None and variable not in labels:
            # These words come from the data, so they are never maths.
            plain = Naming().of_row(role.name + label[len(variable) :], role.name, quantity, cell)
            name = name._replace(heading=plain.heading) if label in labels else plain
        remarks = [f"reference: {literal(role.reference)}"] if role.reference else []
        remarks += [AS_FITTED] if self.marks_others and not role.coefficient else []
        if not remarks:
            return name
        added = f" ({'; '.join(remarks)})"
        return Name(name.full + added, name.heading and name.heading + added, name.member)
