"""A PyMC or Bambi model in words."""

from typing import Any

from ..display.names import literal
from ..display.words import joined, missing


def model_terms(model: Any) -> tuple[str, str]:
    """The likelihood and the priors, as PyMC prints them."""
    model = getattr(getattr(model, "backend", None), "model", model)  # Bambi wraps one.
    if not hasattr(model, "free_RVs"):
        raise TypeError(
            f"`model` is your own words, or a PyMC or built Bambi model; got {type(model)}."
        )
    terms = {}
    for line in model.str_repr().splitlines():
        name, sign, rest = " ".join(line.split()).partition(" ~ ")
        terms[name] = f"{name}{sign}{rest}".replace("<constant>", "constants")
    likelihood, priors = (
        [
            literal(terms.get(variable.name) or missing(f"the distribution of {variable.name}"))
            for variable in variables
        ]
        for variables in (model.observed_RVs, model.free_RVs)
    )
    likelihood += [f"a potential, {literal(term.name)}" for term in model.potentials]
    return joined(likelihood), joined(priors)
