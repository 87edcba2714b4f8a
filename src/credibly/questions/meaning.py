"""What the draws of an expression stand for: their null, and whether they are a ratio or an angle.

A null of NaN says that no value is plainly "no effect", so that no pd is given against a guess.
"""

from collections.abc import Hashable, Mapping

import numpy as np

from ..inputs.quantity import EVENT, Quantity
from ..inputs.source import Source
from .operations import FUNCTIONS, OPERATORS, PREFIXES, REDUCTIONS
from .syntax import Node

_CLAIM = Quantity(null=np.nan, form=EVENT)
_NO_NULL = Quantity(null=np.nan)
_LOGARITHMS = ("log", "log2", "log10", "logit", "probit")
#: These cannot take values on both sides of what they make of a null.
_FOLDING = ("abs", "sqrt", "cos", "sd")
#: These bend the scale, so an HDI of the outcome would not be that of the argument.
_BENDING = ("exp", "expm1", "invlogit", "inv_logit", "expit", "invprobit", "tanh")
_OF_ANGLES = ("sin", "cos", "tan", "abs", "negative")


def quantity_of(node: Node, sources: Mapping[Hashable, Source]) -> Quantity:
    if node.kind == "number":
        return Quantity(null=node.value)
    if node.kind == "reference":
        own = sources[node.reference.variable].quantity
        ratio = own.ratio or bool(own.scale)
        return Quantity(null=own.null, ratio=ratio, period=own.period, form=own.form)
    parts = [quantity_of(part, sources) for part in node.parts]
    if periods := {part.period for part in parts} - {0.0}:
        if node.kind == "chain" and node.operators[0] in ("+", "-") and len(periods) == 1:
            return Quantity(period=periods.pop())
        if node.kind == "negative":
            return parts[0]
        # A difference of angles is the shorter way round, which has a sign.
        raw = any(q.period and p.kind != "chain" for p, q in zip(node.parts, parts, strict=True))
        if node.kind not in _OF_ANGLES and (raw or node.kind != "chain"):
            raise ValueError(
                "Angles can be added and subtracted, and given to sin, cos, tan and abs. They have "
                "no order: compare their difference with a number, as in a - b > 0."
            )
    if node.is_claim:
        return _CLAIM
    with np.errstate(all="ignore"):
        return _of_chain(node, parts) if node.kind == "chain" else _of_call(node, parts)


def _of_call(node: Node, parts: list[Quantity]) -> Quantity:
    null, ratio = parts[0].null, any(part.ratio for part in parts)
    if node.kind in _FOLDING and node.references and not (node.kind == "sqrt" and null > 0):
        return _NO_NULL
    if node.kind in REDUCTIONS:
        # The greatest of several effects lies above their null even if none is real.
        agreed = all(part.null == null for part in parts)
        kept = node.kind in ("mean", "median") or (node.kind == "sum" and null == 0)
        return Quantity(null=null if agreed and kept else np.nan, ratio=ratio)
    null = float((FUNCTIONS | PREFIXES)[node.kind](null))
    if node.kind in _LOGARITHMS:
        return Quantity(null=null if np.isfinite(null) else 0.0)
    return Quantity(null=null, ratio=ratio or node.kind in _BENDING)


def _of_chain(node: Node, parts: list[Quantity]) -> Quantity:
    null = parts[0].null
    for operator, part in zip(node.operators, parts[1:], strict=True):
        null = float(OPERATORS[operator](null, part.null))
    varying = [i for i, part in enumerate(node.parts) if part.references]
    ratio = len(varying) == 1 and parts[varying[0]].ratio
    signs = ("", *node.operators)
    if not varying:
        return Quantity(null=null)
    if "-" in signs and _against_own_extreme(node):
        return _NO_NULL
    if "-" in signs or "+" in signs:
        centred = "-" in signs or not any(part.null for part in parts)
        return Quantity(null=0.0 if centred else np.nan, ratio=ratio)
    if "**" in signs:
        base_varies = varying[0] == 0
        folds = base_varies and parts[0].null == 0
        return Quantity(null=np.nan if folds else null, ratio=ratio or not base_varies)
    if any(signs[i] == "/" for i in varying):
        # Two rows of one variable are alike at a ratio of 1. Other ratios have no such value.
        shapes = [_shape(node.parts[i]) for i in varying]
        if len(varying) == 2 and signs[varying[0]] != "/" and shapes[0] == shapes[1]:
            null = 1.0
            for i, part in enumerate(parts):
                null = null if i in varying else float(OPERATORS[signs[i] or "*"](null, part.null))
        return Quantity(null=null if np.isfinite(null) else np.nan, ratio=True)
    return Quantity(null=null + 0.0, ratio=ratio)


def _against_own_extreme(node: Node) -> bool:
    """max(x) - min(x) and x[a] - max(x) cannot cross 0."""
    if not any(part.kind in ("max", "min") for part in node.parts):
        return False
    names = [{n.reference.variable for n in p.references} for p in node.parts if p.references]
    return len(names) > 1 and bool(set.intersection(*names))


def _shape(node: Node) -> list[object]:
    """An expression without its labels."""
    return [(n.kind, n.operators, n.value, n.reference.variable) for n in node.walk()]
