"""What a variable stands for: its scale, its null, and the other facts that give it meaning."""

from dataclasses import dataclass, replace

import numpy as np

from .types import Transform

#: The forms of draws that are true or false; and of ranks, by the value that has rank 1.
EVENT = "event"
RANKS = {"highest": "rank from the highest", "lowest": "rank from the lowest"}


@dataclass(frozen=True)
class Quantity:
    #: The functions applied before the draws were combined, as in "exp(effect)[a - b]".
    inner: tuple[str, ...] = ()
    #: Those applied since, the earliest first, as in "log(effect[a / b])".
    scale: tuple[str, ...] = ()
    #: NaN if no value stands for no effect.
    null: float = 0.0
    #: Whether it is a ratio, whose HDI would depend on which side is the reference.
    ratio: bool = False
    #: Of an angle; 0 for a variable on a line.
    period: float = 0.0
    #: What a prediction is of, if not of one new observation: "the mean of 5 new observations".
    subject: str = ""
    #: `EVENT` or one of `RANKS`, if the draws are no plain amounts.
    form: str = ""

    @property
    def exponentiated(self) -> bool:
        return self.scale[-1:] == ("exp",)

    def transformed(self, function: Transform) -> "Quantity":
        with np.errstate(all="ignore"):
            null = float(np.asarray(function(np.full((1, 1), self.null)), float).item())
        name = getattr(function, "__name__", "")
        return replace(
            self,
            scale=(*self.scale, name if name.isidentifier() else "transformed"),
            # The logarithm of 0 is no value that draws could lie on either side of.
            null=null if np.isfinite(null) or self._lacks_null(name) else 0.0,
            period=0.0,
            form="",
        )

    def _lacks_null(self, function: str) -> bool:
        """A ratio with no null gains one in its logarithm."""
        return bool(np.isnan(self.null)) and not (self.ratio and function.startswith("log"))

    def named(self, variable: str, cell: str = "") -> str:
        """The name of a row, on its scale. `cell` holds its labels, in their brackets."""
        return _applied(self.scale, _applied(self.inner, variable) + cell)


def _applied(functions: tuple[str, ...], text: str) -> str:
    for function in functions:
        text = f"{function}({text})"
    return text
