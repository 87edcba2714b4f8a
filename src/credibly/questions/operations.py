"""All that an expression can do. True is 1 and false is 0, and NaN stays NaN through both."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import special

Operation = Callable[..., Any]

COMPARISONS: dict[str, Operation] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
OPERATORS: dict[str, Operation] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "and": np.multiply,
    "or": lambda a, b: a + b - a * b,
}
FUNCTIONS: dict[str, Operation] = {
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "logit": special.logit,
    "invlogit": special.expit,
    "inv_logit": special.expit,
    "expit": special.expit,
    "probit": special.ndtri,
    "invprobit": special.ndtr,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "expm1": np.expm1,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "tanh": np.tanh,
    "sign": np.sign,
    "floor": np.floor,
    "ceil": np.ceil,
    "round": np.rint,
}
PREFIXES: dict[str, Operation] = {"negative": np.negative, "not": lambda claim: 1 - claim}
#: Over the labels of one argument, or across several arguments.
REDUCTIONS: dict[str, Operation] = {
    "mean": np.mean,
    "median": np.median,
    "sum": np.sum,
    "min": np.min,
    "max": np.max,
    "sd": partial(np.std, ddof=1),
    "any": np.max,
    "all": np.min,
}
