"""A PyMC or Bambi model in words."""

from collections.abc import Iterator, Mapping

import numpy as np

from ..display.names import literal
from ..display.words import counted, joined, missing
from ..inputs import bambi
from ..inputs.bambi import Model, Term, name_of
from ..inputs.containers import group_of, groups_of
from ..inputs.types import Data
from ..messages import listed
from .pymc_terms import UnwrittenError, pymc_terms, written

_FAMILIES = {
    "bernoulli": "Bernoulli",
    "gaussian": "Gaussian",
    "negativebinomial": "negative binomial",
    "poisson": "Poisson",
    "t": "Student t",
}


def model_terms(model: Model) -> tuple[str, str]:
    """The words for the model, and for its priors."""
    if bambi.is_bambi_model(model):
        return literal(_regression(model)), literal(_priors(model))
    if not hasattr(model, "free_RVs"):
        raise TypeError(f"`model` is your own words, or a PyMC or Bambi model; got {type(model)}.")
    likelihood, priors = pymc_terms(model)
    return literal(joined(likelihood)), literal(joined(priors))


def check_model(model: Model, data: Data) -> None:
    """Refuse a model that did not make this fit. Draws without their data cannot show that."""
    if not {"posterior", "observed_data"} <= set(groups_of(data)):
        return
    if bambi.is_bambi_model(model):
        bambi.check_fit(model, data)
    elif hasattr(model, "free_RVs"):
        outcomes = {own.name for own in model.observed_RVs}
        fitted = set(map(str, group_of(data, "observed_data")))
        known = set(model.named_vars) & set(group_of(data, "posterior"))
        if not known or (outcomes and outcomes.isdisjoint(fitted)):
            raise ValueError(
                f"The trace is of {listed(group_of(data, 'posterior'))}, fitted to "
                f"{listed(sorted(fitted))}, and this model is not. Pass the model that was "
                "fitted, or describe it in words."
            )


def _regression(model: Model) -> str:
    family, response = model.family, bambi.response_of(model)
    links = [f"the {family.link[name].name} link for {name}" for name in bambi.modelled(model)]
    if family.name == "bernoulli" and response.categorical:
        links[0] += f", the probability of {response.success}"
    parts = [f"the {_FAMILIES.get(family.name, family.name.replace('_', ' '))} family", *links]
    text = f"{joined(model.formula.get_all_formulas())}, with {joined(parts)}"
    groups = [f"{name} ({counted(n, 'group')})" for name, n in bambi.groups_in(model).items()]
    text += f"; effects vary by {joined(groups)}" if groups else ""
    return text + (f"; {counted(len(model.potentials), 'potential')}" if model.potentials else "")


def _priors(model: Model) -> str:
    statements = []
    for name, prior in _each_prior(model):
        try:
            statements.append(f"{name} {'~' if hasattr(prior, 'args') else '='} {_value(prior)}")
        except UnwrittenError:
            statements.append(missing(f"the prior of {name}"))
    text = joined(statements)
    if centred := [name_of(part.intercept_term) for part in bambi.centred(model)]:
        text += (
            f". The prior of {joined(centred)} applies with the predictors centred at their means; "
            "its estimate is for predictors of 0"
        )
    return text


def _each_prior(model: Model) -> Iterator[tuple[str, object]]:
    built = model.backend.model.named_vars if model.backend else {}
    for part in bambi.modelled(model).values():
        for term in part.terms.values():
            name, prior = name_of(term), term.prior
            if term in part.offset_terms.values():
                continue
            if isinstance(prior, Mapping):  # Of a Gaussian process.
                yield from ((f"{name}_{key}", own) for key, own in prior.items())
            elif f"{name}_offset" in built:
                # Bambi's non-centred form has a mean of 0, whatever the prior says.
                yield name, type(prior)(prior.name, mu=0, sigma=prior.args["sigma"])
            else:
                yield name, prior
    yield from ((name_of(part), part.prior) for _, part in sorted(bambi.auxiliary(model).items()))


def _value(value: Term) -> str:
    if hasattr(value, "args"):
        arguments = (f"{key}={_value(own)}" for key, own in value.args.items())
        return f"{value.name}({', '.join(arguments)})"
    if isinstance(value, int | float | list | tuple | np.ndarray | np.number):
        return written(value)
    if isinstance(name := getattr(value, "name", value), str):
        return name
    raise UnwrittenError
