"""The marks for intervals that lie across the page, and the axis that holds them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .estimates import Estimate
from .scene import Axis, Line, Mark, Points, Shape, padded, strokes

#: A ROPE or a null may stretch the axis by so many times the estimates' own span.
_FARTHEST = 3.0
_INSET = 0.012
INTERVAL_ROLES = ("interval", "inner_interval", "median", "arrow", "single_value")


def axis_limits(own: ArrayLike, references: ArrayLike, log: bool = False) -> tuple[float, float]:
    """Limits that hold `own`, and such `references` as would not squeeze it out of sight."""
    own, references = np.ravel(own).astype(float), np.ravel(references).astype(float)
    if log:
        low, high = np.exp(axis_limits(np.log(own[own > 0]), np.log(references[references > 0])))
        return float(low), float(high)
    low, high = padded(own, 0.0)
    reach = _FARTHEST * (high - low)
    return padded([*own, *references[(references > low - reach) & (references < high + reach)]])


def stroke_width(level: int, levels: int) -> float:
    """The widest interval, level 0, is the thinnest."""
    return 0.2 if levels == 1 else 0.13 + 0.23 * level / (levels - 1)


def interval_marks(
    rows: Sequence[Estimate],
    heights: ArrayLike,
    axis: Axis,
    look: tuple[str, Shape, bool],
) -> list[Mark]:
    """Nested intervals and medians. An arrowhead ends an interval that is infinite."""
    (color, shape, hollow), heights = look, np.asarray(heights, float)
    low, high = axis.at(_INSET), axis.at(1 - _INSET)
    marks: list[Mark] = []
    levels = max(len(row.probs) for row in rows)
    for level in range(levels):
        own = [row.stretches(row.nested[level : level + 1]) for row in rows]
        ends, y = np.concatenate(own), heights.repeat([len(stretches) for stretches in own])
        role, x = "inner_interval" if level else "interval", strokes(*ends.clip(low, high).T)
        marks.append(Line(role, x, strokes(y, y), color, stroke_width(level, levels)))
        if level == 0:
            for side, past in ((0, ends[:, 0] < low), (1, ends[:, 1] > high)):
                head: Shape = "right" if side else "left"
                marks.append(
                    Points("arrow", np.full(past.sum(), (low, high)[side]), y[past], color, head)
                )
            # A segment of a region can be a single value, which a line would not show.
            split = np.repeat([len(s) > 1 for s in own], [len(s) for s in own])
            single = split & (ends[:, 0] == ends[:, 1])
            marks.append(Points("single_value", ends[single, 0], y[single], color, size=0.25))
    medians = np.array([row["median" if "median" in row.records else "estimate"] for row in rows])
    finite = np.isfinite(medians)
    return [*marks, Points("median", medians[finite], heights[finite], color, shape, hollow, 0.55)]
