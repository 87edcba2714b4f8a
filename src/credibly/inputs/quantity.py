"""What a variable stands for: its scale, its null, and the other facts that give it meaning."""

from dataclasses import dataclass, replace

import numpy as np

from .types import Transform


@dataclass(frozen=True)
class Quantity:
    #: The functions applied before the draws were combined, as in "exp(effect)[a - b]".
    inner: tuple[str, ...] = ()
    #: Those applied since, the earliest first, as in "log(effect[a / b])".
    scale: tuple[str, ...] = ()
    null: float = 0.0
    #: Whether it is a ratio, whose HDI would depend on which side is the reference.
    ratio: bool = False
    #: Of an angle; 0 for a variable on a line.
    period: float = 0.0
    #: What a prediction is of, if not of one new observation: "the mean of 5 new observations".
    subject: str = ""

    def transformed(self, function: Transform) -> "Quantity":
        with np.errstate(all="ignore"):
            null = float(np.asarray(function(np.full((1, 1), self.null)), float).item())
        name = getattr(function, "__name__", "")
        return replace(
            self,
            scale=(*self.scale, name if name.isidentifier() else "transformed"),
            # The logarithm of 0 is no value that draws could lie on either side of.
            null=null if np.isfinite(null) else 0.0,
            period=0.0,
        )

    def named(self, variable: str, cell: str = "") -> str:
        """The name of a row, on its scale. `cell` holds its labels, in their brackets."""
        return _applied(self.scale, _applied(self.inner, variable) + cell)


def _applied(functions: tuple[str, ...], text: str) -> str:
    for function in functions:
        text = f"{function}({text})"
    return text
