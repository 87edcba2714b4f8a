"""Columns of text on both sides of a plot, row by row, as in a forest plot."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from .estimates import Estimate
from .lettering import widest
from .scene import INK, Axis, Panel, Texts

#: In ems. Rows stand 1 apart on the y axis, from 0 downwards.
ROW_HEIGHT = 1.45
_GUTTER, _EDGE = 1.1, 0.15
_HEADER = 1.15


class Column(NamedTuple):
    """`colors` has one for each cell, where they differ."""

    role: str
    header: str
    cells: Sequence[str]
    align: Literal["left", "right"] = "left"
    colors: Sequence[str] | None = None


def notes_column(rows: Sequence[Estimate]) -> Column:
    colors = [row.note_color for row in rows]
    return Column("note", "Notes", [row.note_text for row in rows], colors=colors)


def flanked(
    plot: Panel,
    heights: np.ndarray,
    left: Sequence[Column],
    right: Sequence[Column],
    top: float = 0,
) -> list[Panel]:
    """The three panels, of one height. Empty columns are left out."""
    plot.y = Axis((heights.min() - 0.7, max(top, _HEADER + 0.55)), "hidden")
    plot.height = (plot.y.limits[1] - plot.y.limits[0]) * ROW_HEIGHT
    return [
        _text_panel("labels", left, heights, plot),
        plot,
        _text_panel("estimates", right, heights, plot),
    ]


def _text_panel(name: str, columns: Sequence[Column], heights: np.ndarray, plot: Panel) -> Panel:
    panel = Panel(name, Axis((0, 1), "hidden"), plot.y, 0.0, plot.height)
    start = _EDGE
    for column in (column for column in columns if any(column.cells)):
        width = max(widest(column.cells), widest([column.header], bold=True))
        x = start + width * (column.align == "right")
        panel.marks.append(Texts("header", x, _HEADER, [column.header], column.align, bold=True))
        colors = column.colors or [INK] * len(heights)
        for color in dict.fromkeys(colors):
            own = [i for i, cell in enumerate(column.cells) if cell and colors[i] == color]
            cells = [column.cells[i] for i in own]
            panel.marks.append(
                Texts(column.role, [x] * len(own), heights[own], cells, column.align, color)
            )
        start += width + _GUTTER
    panel.width = max(start - _GUTTER + _EDGE, 1.0)
    panel.x.limits = 0.0, panel.width
    return panel
