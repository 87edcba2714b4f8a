"""What a figure shows, whatever draws it. Lengths are in ems of the style's font.

All text is marked text (see `display.names`). Colours are ArviZ's aliases, so styles apply.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

MAIN, SECOND = "C0", "C1"
PAPER, INK, MUTED, FAINT = "B0", "B1", "B2", "B3"
ALERT = "#d62f1f"

Shape = Literal["circle", "square", "diamond", "left", "right", "cross"]
Dash = Literal["solid", "dashed", "dotted"]
AxisKind = Literal["numbers", "whole", "log", "percent", "dates", "categories", "hidden"]


@dataclass
class Line:
    """NaN breaks it. `role` is the name under which the artist is kept in `viz`."""

    role: str
    x: ArrayLike
    y: ArrayLike
    color: str = INK
    width: float = 0.12
    dash: Dash = "solid"


@dataclass
class Area:
    role: str
    x: ArrayLike
    bottom: ArrayLike
    top: ArrayLike
    color: str = MAIN
    alpha: float = 0.25


@dataclass
class Points:
    role: str
    x: ArrayLike
    y: ArrayLike
    color: str = INK
    shape: Shape = "circle"
    hollow: bool = False
    size: float = 0.6


@dataclass
class Texts:
    role: str
    x: ArrayLike
    y: ArrayLike
    texts: Sequence[str]
    align: Literal["left", "center", "right"] = "left"
    color: str = INK
    bold: bool = False
    #: Whether `y` is the top of the text, not its middle.
    hangs: bool = False


Mark = Line | Area | Points | Texts
#: A mark, of which only the look counts, and what it stands for.
Key = tuple[Line | Area | Points, str]


@dataclass
class Caption:
    """A line of text above a panel."""

    text: str
    color: str = INK
    bold: bool = False


@dataclass
class Axis:
    """Dates are matplotlib's day numbers, and `categories` stand at 0, 1, 2, ..."""

    limits: tuple[float, float]
    kind: AxisKind = "numbers"
    label: str = ""
    categories: Sequence[str] = ()
    #: The dates to label, if they are few.
    dates: Sequence[float] = ()

    def share(self, values: ArrayLike) -> np.ndarray:
        """How far along the axis the values stand, from 0 to 1."""
        scaled = np.log if self.kind == "log" else np.asarray
        low, high = scaled(self.limits)
        return (scaled(values) - low) / (high - low)

    def at(self, share: float) -> float:
        low, high = self.limits
        return low * (high / low) ** share if self.kind == "log" else low + (high - low) * share


@dataclass
class Facet:
    """The part of a collection's data that a panel shows."""

    variable: str
    #: Its position along each dim that tells panels apart.
    place: Mapping[Hashable, int]
    #: The title of a frame that several facets of the variable share.
    heading: str = ""


@dataclass
class Panel:
    """`width` and `height` are those of the frame. One with no visible axis holds text only."""

    name: str
    x: Axis
    y: Axis
    width: float
    height: float
    marks: list[Mark] = field(default_factory=list)
    title: str = ""
    captions: list[Caption] = field(default_factory=list)
    facet: Facet | None = None

    @property
    def bare(self) -> bool:
        return self.x.kind == self.y.kind == "hidden"


def strokes(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """One coordinate of many separate strokes, as a single `Line` takes it."""
    return np.stack(np.broadcast_arrays(first, second, np.nan), axis=-1).ravel()[:-1]


def box(role: str, x: ArrayLike, y: tuple[float, float], color: str, alpha: float) -> Area:
    return Area(role, x, [y[0]] * 2, [y[1]] * 2, color, alpha)


def padded(values: ArrayLike, share: float = 0.05) -> tuple[float, float]:
    """Limits that hold the finite values with room to spare."""
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    if not values.size:
        return -1.0, 1.0
    low, high = float(values.min()), float(values.max())
    margin = share * (high - low)
    if high - low <= 1e-13 * abs(high):
        margin = abs(high) / 2 or 1.0
    return low - margin, high + margin
