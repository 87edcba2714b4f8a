"""A PyMC model's distributions, read from its graph and written as a user would write them."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..display.numbers import as_given
from ..display.words import missing

#: PyMC is optional, so its classes cannot be named here.
Model: TypeAlias = Any
Tensor: TypeAlias = Any

#: The arguments of each distribution, in the order of its graph. "" is one that users do not give.
_ARGUMENTS = {
    "AsymmetricLaplace": ("b", "kappa", "mu"),
    "Bernoulli": ("p",),
    "Beta": ("alpha", "beta"),
    "BetaBinomial": ("n", "alpha", "beta"),
    "Binomial": ("n", "p"),
    "Categorical": ("p",),
    "Cauchy": ("alpha", "beta"),
    "Censored": ("dist", "lower", "upper"),
    "DiracDelta": ("c",),
    "Dirichlet": ("a",),
    "DirichletMultinomial": ("n", "a"),
    "DiscreteUniform": ("lower", "upper"),
    "ExGaussian": ("mu", "sigma", "nu"),
    "Exponential": ("scale",),
    "Flat": (),
    "Gamma": ("alpha", "scale"),
    "Geometric": ("p",),
    "Gumbel": ("mu", "beta"),
    "HalfCauchy": ("beta",),
    "HalfFlat": (),
    "HalfNormal": ("", "sigma"),
    "HalfStudentT": ("nu", "sigma"),
    "InverseGamma": ("alpha", "beta"),
    "Kumaraswamy": ("a", "b"),
    "LKJCholeskyCov": ("n", "eta", "sd_dist"),
    "LKJCorr": ("n", "eta"),
    "Laplace": ("mu", "b"),
    "LogNormal": ("mu", "sigma"),
    "Logistic": ("mu", "s"),
    "Multinomial": ("n", "p"),
    "MvNormal": ("mu", "cov"),
    "MvStudentT": ("nu", "mu", "scale"),
    "NegativeBinomial": ("n", "p"),
    "Normal": ("mu", "sigma"),
    "Pareto": ("alpha", "m"),
    "Poisson": ("mu",),
    "RandomWalk": ("init_dist", "innovation_dist", "steps"),
    "SkewNormal": ("mu", "sigma", "alpha"),
    "StudentT": ("nu", "mu", "sigma"),
    "Triangular": ("lower", "c", "upper"),
    "TruncatedNormal": ("mu", "sigma", "lower", "upper"),
    "Uniform": ("lower", "upper"),
    "VonMises": ("mu", "kappa"),
    "Wald": ("mu", "lam", "alpha"),
    "Weibull": ("alpha", "beta"),
    "ZeroSumNormal": ("sigma", ""),
}
_RENAMED = {"InvGamma": "InverseGamma", "NegBinomial": "NegativeBinomial", "WeibullBeta": "Weibull"}
#: Each sign, and how tightly it binds.
_SIGNS = {"Add": ("+", 1), "Sub": ("-", 1), "Mul": ("*", 2), "TrueDiv": ("/", 2), "Pow": ("**", 3)}
_FUNCTIONS = {"Exp": "exp", "Log": "log", "Sqrt": "sqrt", "Sigmoid": "invlogit", "Abs": "abs"}
_MOST_VALUES, _DEEPEST = 20, 12


class UnwrittenError(Exception):
    """A part of the model that cannot be written exactly in a line."""


def written(values: ArrayLike) -> str:
    """A number or an array, as in Python. Equal values are written once, as they broadcast."""
    array = np.asarray(values, float)
    if array.size and (array == array.flat[0]).all():
        return as_given(array.flat[0])
    if array.size > _MOST_VALUES:
        raise UnwrittenError
    return _in_full(array)


def _in_full(array: np.ndarray) -> str:
    return f"[{', '.join(map(_in_full, array))}]" if array.ndim else as_given(float(array))


def pymc_terms(model: Model) -> tuple[list[str], list[str]]:
    """The likelihood with the definitions that it needs, and the priors."""
    writer = _Writer(model)
    priors = [writer.statement(variable, exact=True) for variable in model.free_RVs]
    likelihood = [writer.statement(variable, exact=False) for variable in model.observed_RVs]
    for variable in writer.mentioned:  # Grows as definitions mention others.
        likelihood.append(f"{variable.name} = {writer.loosely(variable, define=True)}")
    return likelihood + [f"a potential, {term.name}" for term in model.potentials], priors


def _operation(tensor: Tensor) -> str:
    op = tensor.owner and tensor.owner.op
    return type(getattr(op, "scalar_op", op)).__name__


def _is_random(tensor: Tensor) -> bool:
    return _operation(tensor).endswith("RV")


class _Writer:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.named = {*model.basic_RVs, *model.deterministics}
        #: The deterministic variables that have been written by name.
        self.mentioned: list[Tensor] = []

    def statement(self, variable: Tensor, exact: bool) -> str:
        try:
            text = self.distribution(variable, self.exactly if exact else self.loosely)
        except UnwrittenError:
            return missing(f"the distribution of {variable.name}")
        transform = self.model.rvs_to_transforms.get(variable)
        parts = getattr(transform, "transform_list", [transform])
        ordered = any(getattr(part, "name", "") == "ordered" for part in parts)
        return f"{variable.name} ~ {text}" + (" (ordered)" if ordered else "")

    def distribution(self, variable: Tensor, write: Callable[[Tensor], str]) -> str:
        node = variable.owner
        if hasattr(node.op, "base_rv_op"):
            *inner, lower, upper = node.inputs
            base = node.op.base_rv_op.make_node(*inner[: len(node.inputs) - 2]).outputs[-1]
            name, arguments = "Truncated", {"dist": base, "lower": lower, "upper": upper}
        elif _operation(variable) == "MixtureRV":
            weights, *parts = node.op.dist_params(node)
            listed = ", ".join(self.distribution(self.bare(part), write) for part in parts)
            return f"Mixture(w={write(weights)}, comp_dists=[{listed}])"
        else:
            name, arguments = self.arguments(variable)
        texts = {
            key: self.distribution(self.bare(own), write) if key.endswith("dist") else write(own)
            for key, own in arguments.items()
        }
        unbounded = {("lower", "-inf"), ("upper", "inf")}
        return f"{name}({', '.join('='.join(p) for p in texts.items() if p not in unbounded)})"

    def arguments(self, variable: Tensor) -> tuple[str, dict[str, Tensor]]:
        name = _operation(variable).strip("_").removesuffix("RV")
        name, node = _RENAMED.get(name, name), variable.owner
        if name not in _ARGUMENTS or len(given := node.op.dist_params(node)) != len(
            _ARGUMENTS[name]
        ):
            raise UnwrittenError
        found = {
            key: self.bare(own) for key, own in zip(_ARGUMENTS[name], given, strict=True) if key
        }
        # The graph holds a scale where users give a rate.
        if name in ("Exponential", "Gamma"):
            if self.parts(found["scale"], "Reciprocal"):
                rate = found.pop("scale").owner.inputs[0]
                found["lam" if name == "Exponential" else "beta"] = rate
            elif name == "Gamma":
                found["beta"] = 1 / found.pop("scale").astype("float64")
        if name == "NegativeBinomial" and (mean := self.mean(found["n"], found["p"])):
            found = {"mu": mean[0], "alpha": found["n"]}
        return name, found

    def mean(self, n: Tensor, p: Tensor) -> list[Tensor]:
        """mu, if p is n / (mu + n) or invlogit(log(n) - log(mu))."""
        if ratio := self.parts(p, "TrueDiv"):
            total = self.parts(ratio[1], "Add")
            return total[:1] if len(total) == 2 and ratio[0] is total[1] is n else []
        logs = [own for odds in self.parts(p, "Sigmoid") for own in self.parts(odds, "Sub")]
        return self.parts(logs[1], "Log") if logs and self.parts(logs[0], "Log") == [n] else []

    def parts(self, tensor: Tensor, operation: str) -> list[Tensor]:
        matches = tensor not in self.named and _operation(tensor) == operation
        return [self.bare(own) for own in tensor.owner.inputs] if matches else []

    def bare(self, tensor: Tensor) -> Tensor:
        """Without the steps that only cast or broadcast it."""
        while tensor not in self.named:
            operation = _operation(tensor)
            widens = operation == "Cast" and tensor.dtype.startswith("float")
            pads = operation == "DimShuffle" and tensor.owner.op.is_left_expand_dims
            if operation == "Second":
                tensor = tensor.owner.inputs[1]
            elif widens or pads or operation in ("Alloc", "SpecifyShape", "CheckParameterValue"):
                tensor = tensor.owner.inputs[0]
            else:
                break
        return tensor

    def sources(self, tensor: Tensor) -> list[Tensor]:
        """The random variables, and the named ones, that it is made from."""
        found, seen, waiting = [], set(), list(tensor.owner.inputs if tensor.owner else ())
        for own in waiting:
            if own not in seen:
                seen.add(own)
                if own in self.named or _is_random(own):
                    found.append(own)
                elif own.owner:
                    waiting += own.owner.inputs
        return found

    def loosely(self, tensor: Tensor, define: bool = False) -> str:
        """Exactly if possible; else as data, or as a function of its parameters."""
        try:
            return self.formula(tensor.owner.inputs[0] if define else tensor)[0]
        except UnwrittenError:
            sources = self.sources(tensor)
            if not set(sources) <= self.named:
                raise
            return f"f({', '.join(map(self.exactly, sources))})" if sources else "data"

    def exactly(self, tensor: Tensor) -> str:
        return self.formula(tensor)[0]

    def formula(self, tensor: Tensor, depth: int = 0) -> tuple[str, int]:
        """The text, and how tightly its outermost sign binds."""
        tensor = self.bare(tensor)
        if tensor in self.named:
            if tensor in self.model.deterministics and tensor not in self.mentioned:
                self.mentioned.append(tensor)
            return tensor.name, 4
        if _is_random(tensor) or depth > _DEEPEST:
            raise UnwrittenError
        if not self.sources(tensor):
            return self.constant(tensor)
        operation = _operation(tensor)
        parts = [self.formula(own, depth + 1) for own in tensor.owner.inputs]
        if operation in _FUNCTIONS:
            return f"{_FUNCTIONS[operation]}({parts[0][0]})", 4
        if operation == "MakeVector":
            return f"[{', '.join(text for text, _ in parts)}]", 4
        if operation not in _SIGNS:
            raise UnwrittenError
        return _joined(parts, *_SIGNS[operation])

    def constant(self, tensor: Tensor) -> tuple[str, int]:
        values = tensor.data if hasattr(tensor, "data") else tensor.eval(mode="FAST_COMPILE")
        if tensor.name in self.model.named_vars and np.size(values) > _MOST_VALUES:
            return tensor.name, 4
        text = written(values)
        # The shape of a vector of probabilities or concentrations is part of its meaning.
        if 1 < np.size(values) <= _MOST_VALUES:
            text = _in_full(np.asarray(values, float))
        return text, 0 if text.startswith("-") else 4


def _joined(parts: Sequence[tuple[str, int]], sign: str, binding: int) -> tuple[str, int]:
    texts = [
        text if own > binding or (own == binding and not at and sign != "**") else f"({text})"
        for at, (text, own) in enumerate(parts)
    ]
    return f" {sign} ".join(texts), binding
