"""Columns of text on both sides of a plot, row by row, as in a forest plot."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from .estimates import Estimate
from .lettering import widest, width_of
from .scene import INK, Axis, Panel, Texts

#: In ems. Rows stand 1 apart on the y axis, from 0 downwards.
ROW_HEIGHT = 1.45
_GUTTER, _EDGE = 1.1, 0.15
_HEADER = 1.15


class Column(NamedTuple):
    """`colors`, `bold` and `indents` have one for each cell, where they differ."""

    role: str
    header: str
    cells: Sequence[str]
    align: Literal["left", "right"] = "left"
    colors: Sequence[str] | None = None
    bold: Sequence[bool] | None = None
    indents: Sequence[float] | None = None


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
        count = len(column.cells)
        bold, indents = column.bold or [False] * count, np.array(column.indents or [0.0] * count)
        widths = [width_of(cell, bold=own) for cell, own in zip(column.cells, bold, strict=True)]
        width = max((indents + widths).max(), widest([column.header], bold=True))
        x = start + width if column.align == "right" else start
        panel.marks.append(Texts("header", x, _HEADER, [column.header], column.align, bold=True))
        looks = list(zip(column.colors or [INK] * count, bold, strict=True))
        for look in dict.fromkeys(looks):
            own = [i for i, cell in enumerate(column.cells) if cell and looks[i] == look]
            cells = [column.cells[i] for i in own]
            panel.marks.append(
                Texts(column.role, x + indents[own], heights[own], cells, column.align, *look)
            )
        start += width + _GUTTER
    panel.width = max(start - _GUTTER + _EDGE, 1.0)
    panel.x.limits = 0.0, panel.width
    return panel
