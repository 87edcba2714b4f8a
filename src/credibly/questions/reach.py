"""The range that an expression cannot leave, whatever the draws are."""

import itertools
from collections.abc import Hashable, Iterable, Mapping

import numpy as np

from ..inputs.source import Source
from ..marginals.forms import of_law
from .operations import FUNCTIONS, OPERATORS, PREFIXES
from .syntax import Node

Range = tuple[float, float]
_ANYWHERE = (-np.inf, np.inf)
_TURNING = ("abs", "sin", "cos", "tan")


@np.errstate(all="ignore")
def reach_of(node: Node, sources: Mapping[Hashable, Source]) -> Range:
    """It may be wider than the true range, and is never narrower."""
    if node.kind == "number":
        return node.value, node.value
    if node.kind == "reference":
        source = sources[node.reference.variable]
        if source.law is None or source.quantity.period:
            return _ANYWHERE
        return _around(of_law(source.law, source.treatment.transform).extent().flat)
    parts = [reach_of(part, sources) for part in node.parts]
    if node.kind in ("mean", "median", "min", "max"):
        return _around(itertools.chain(*parts))
    if node.kind == "chain" and set(node.operators) <= set("+-*/"):
        found = parts[0]
        for operator, part in zip(node.operators, parts[1:], strict=True):
            corners = itertools.starmap(OPERATORS[operator], itertools.product(found, part))
            found = _ANYWHERE if operator == "/" and part[0] <= 0 <= part[1] else _around(corners)
        return found
    function = None if node.kind in _TURNING else (FUNCTIONS | PREFIXES).get(node.kind)
    return _ANYWHERE if function is None else _around(map(function, parts[0]))


def _around(ends: Iterable[float]) -> Range:
    values = np.fromiter(ends, float)
    return _ANYWHERE if np.isnan(values).any() else (values.min(), values.max())
