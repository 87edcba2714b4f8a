"""What a measure is, and what it is asked."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np

from ..display.spec import Spec
from ..engine.evaluate import Columns
from ..inputs.source import Selection
from ..marginals.base import Marginal

T = TypeVar("T")


@dataclass
class Asked:
    """A block of marginals, the interval that was asked for, and each row's own values."""

    marginal: Marginal
    prob: np.ndarray
    kind: str
    null: np.ndarray
    low: np.ndarray  # The ends of the ROPE; NaN where there is none.
    high: np.ndarray
    threshold: np.ndarray
    answers: dict[Any, Any] = field(default_factory=dict, init=False)


def shared(function: Callable[[Asked], T]) -> Callable[[Asked], T]:
    """Work that several measures need is done once a block."""

    @functools.wraps(function)
    def once(asked: Asked) -> T:
        if function not in asked.answers:
            asked.answers[function] = function(asked)
        return asked.answers[function]

    return once


@dataclass
class Call:
    """A whole call of `summary`. `given` has a value for every row; `facts` become coords."""

    selection: Selection
    given: Columns
    facts: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Measure(Spec):
    name: str
    #: One float for each marginal, and for each of `dims`.
    compute: Callable[[Asked], np.ndarray] | None = None
    dims: tuple[str, ...] = ()
    #: Keywords of `summary`, without one of which it has no meaning.
    needs: tuple[Literal["rope", "threshold"], ...] = ()
    #: What includes it, besides `extra`.
    comes_with: Literal["always", "diagnostics", "mc_error"] | None = None
    #: Makes the column from the answers for all rows, as words for codes.
    finish: Callable[[Any, Call], Any] | None = None
