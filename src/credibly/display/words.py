"""Small pieces of English."""

import math
from collections.abc import Sequence

from . import numbers


def joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}" if count == 1 else f"{count:,.0f} {noun}s"


def missing(what: str) -> str:
    return f"[missing: {what}]"


def given(value: float) -> str:
    return numbers.typeset(numbers.as_given(value))


def relation(figure: str) -> str:
    """A figure as it follows its name: "= 0.31" or "< 0.001"."""
    return f"{figure[0]} {figure[1:]}" if figure[0] in "<>" else f"= {figure}"


def chance(p: float, draws: float = math.inf, percent: bool = False) -> str:
    text = numbers.probability(p, draws, percent)
    text = text.replace(">", "more than ").replace("<", "less than ")
    return f"{text}%" if percent else text
