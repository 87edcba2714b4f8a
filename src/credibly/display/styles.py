"""How the cells of a column are written. The results are ASCII; `typeset` is for the eye."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from ..results.notes import R_HAT_LIMIT
from . import numbers
from .numbers import RowDigits
from .records import Records

Style = Literal[
    "estimate",  # On the parameter's scale, with the digits of its row.
    "interval",
    "given_pair",
    "probability",  # As fine as the draws support.
    "percent",
    "height_share",
    "exact_probability",
    "probabilities",
    "bayes_factor",
    "text",
    "yes",
    "given",
    "error",
    "ratio",
    "count",
    "two",
    "share",
    "r_hat",
]
#: The names that stand for two columns of a result, and the prefix of those.
PAIRS = {"interval": "ci", "rope": "rope"} | {f"{p}_interval": p for p in ("eti", "hdi", "plug_in")}
BOUND_SIGNS = {"lower": ">", "upper": "<"}


_BY_VALUE: dict[str, Callable[[Any], str]] = {
    "text": lambda value: value if isinstance(value, str) else "",
    "yes": lambda value: "" if value != value else "yes" if value else "no",
    "given": numbers.as_given,
    "error": numbers.significant,
    "ratio": lambda value: numbers.significant(value, 3),
    "count": lambda value: numbers.fixed(value, 0),
    "two": lambda value: numbers.fixed(value, 2),
    "share": lambda value: numbers.fixed(value, 3),
    "exact_probability": numbers.probability,
    "probabilities": lambda row: ", ".join(numbers.probability(p) for p in np.ravel(row) if p == p),
    "r_hat": lambda value: numbers.past(value, R_HAT_LIMIT, 2),
}


def styled(
    records: Records, name: str, style: Style, at: int, rows: Any, digits: Sequence[RowDigits]
) -> list[str]:
    """The cells of one column in these `rows`, at the level numbered `at`."""
    if style in ("interval", "given_pair"):
        limits = records.limits(at, PAIRS[name])[rows].tolist()
        if style == "given_pair":
            return [numbers.given_pair(*ends) for ends in limits]
        return [own.interval(ends) for own, ends in zip(digits, limits, strict=True)]
    values = records.values(name, at)[rows].tolist()
    if style == "estimate":
        return [own.number(value) for own, value in zip(digits, values, strict=True)]
    if style in ("probability", "percent", "height_share"):
        draws = records.values("n_draws", absent=np.inf)[rows].tolist()
        if style == "height_share":
            return list(map(numbers.height_share, values, draws))
        percent = style == "percent"
        return [numbers.probability(p, n, percent) for p, n in zip(values, draws, strict=True)]
    if style == "bayes_factor":
        pairs = zip(values, records.values("bound", absent="")[rows], strict=True)
        return [BOUND_SIGNS.get(b, "") + _factor(v, b) if v == v else "" for v, b in pairs]
    return list(map(_BY_VALUE[style], values))


def _factor(value: float, bound: str) -> str:
    return numbers.outward(value, bound) if bound in BOUND_SIGNS else numbers.significant(value, 3)


def factor_in_words(factor: float, bound: str) -> tuple[str, str]:
    """How many times as likely the data are on the side that they favour, and the factor itself."""
    stated = f"{BOUND_SIGNS.get(bound, '=')} {numbers.typeset(_factor(factor, bound))}"
    if factor < 1:
        factor = 1 / factor if factor else np.inf
        bound = {"lower": "upper", "upper": "lower"}.get(bound, "")
    times = {"lower": "at least ", "upper": "at most "}.get(bound, "")
    return times + numbers.typeset(_factor(factor, bound)), stated
